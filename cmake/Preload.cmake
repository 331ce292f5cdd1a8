# The library that gives users' programs the bench's clock and bus. It is loaded into programs that
# we did not build, so it needs libc alone, and takes no sanitizer.
include(GNUInstallDirs)
set(preload_folder ${CMAKE_INSTALL_LIBDIR}/fanecu)

file(GLOB preload_sources CONFIGURE_DEPENDS ecu/preload/*.c ecu/vtime/*.c)
add_library(fanecu-preload MODULE ${preload_sources})
set_target_properties(fanecu-preload PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(fanecu-preload PRIVATE ecu)
target_compile_definitions(fanecu-preload PRIVATE _GNU_SOURCE)
# A fortified header would define some of the functions that the library does.
target_compile_options(fanecu-preload PRIVATE -fno-sanitize=all -ftls-model=initial-exec
  -U_FORTIFY_SOURCE)
target_link_options(fanecu-preload PRIVATE -fno-sanitize=all LINKER:-Bsymbolic,-z,defs)
add_dependencies(fanecu fanecu-preload)
install(TARGETS fanecu-preload DESTINATION ${preload_folder})

file(RELATIVE_PATH preload_from_program ${CMAKE_INSTALL_FULL_BINDIR}
  ${CMAKE_INSTALL_FULL_LIBDIR}/fanecu)
set_property(SOURCE ecu/bench/programs/command.c PROPERTY
  COMPILE_DEFINITIONS FANECU_LIBRARY_FOLDER="${preload_from_program}")
