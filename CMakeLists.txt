cmake_minimum_required(VERSION 3.18)
project(fanecu VERSION 0.1.0 DESCRIPTION "Cooling-fan ECU emulator for the CAN bus" LANGUAGES C)

option(FANECU_TESTS "Build the tests" OFF)
option(FANECU_WERROR "Treat warnings as errors" OFF)
option(FANECU_SANITIZE "Build with ASan and UBSan" OFF)
option(FANECU_FUZZ "Build the libFuzzer targets (needs clang)" OFF)

include(cmake/Compiler.cmake)
include(cmake/Embed.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(LIBS REQUIRED IMPORTED_TARGET glib-2.0 jansson libmicrohttpd zlib)
find_library(EV_LIBRARY ev REQUIRED)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS ecu/core/*.c)
add_library(fanecu_core ${core_sources})
target_include_directories(fanecu_core PUBLIC ecu)
target_link_libraries(fanecu_core PUBLIC m)

file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS
  ecu/base/*.c ecu/vtime/*.c ecu/formats/*.c ecu/setup/*.c ecu/bus/*.c ecu/bench/*.c ecu/scenario/*.c
  ecu/replay/*.c ecu/verify/*.c ecu/views/*.c ecu/options/*.c ecu/jobs/*.c)
file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS
  ecu/profiles/*.ini dbc/*.dbc dbc/maps/*.ini ecu/views/*.html ecu/views/*.css ecu/views/*.js)
embed_files(${PROJECT_BINARY_DIR}/embedded_files.c ${embedded_files})
add_library(fanecu_host ${host_sources} ${PROJECT_BINARY_DIR}/embedded_files.c)
target_compile_definitions(fanecu_host PUBLIC _GNU_SOURCE _FILE_OFFSET_BITS=64
  FANECU_VERSION="${PROJECT_VERSION}" FANECU_DEFAULT_PROFILE="l29")
target_link_libraries(fanecu_host PUBLIC fanecu_core PkgConfig::LIBS ${EV_LIBRARY} Threads::Threads)

file(GLOB cli_sources CONFIGURE_DEPENDS ecu/cli/*.c)
add_executable(fanecu ${cli_sources})
target_link_libraries(fanecu PRIVATE fanecu_host)

include(cmake/Preload.cmake)
include(cmake/Package.cmake)

if(FANECU_TESTS OR FANECU_FUZZ)
  enable_testing()
  add_subdirectory(tests)
endif()
