# What `cmake --install` lays out, and the .deb that `cpack` makes of it.
include(GNUInstallDirs)
set(data_folder ${CMAKE_INSTALL_DATADIR}/fanecu)

install(TARGETS fanecu)
install(DIRECTORY dbc ecu/profiles DESTINATION ${data_folder})
install(DIRECTORY examples DESTINATION ${data_folder} PATTERN __pycache__ EXCLUDE
  REGEX "/firmware/(fan_ecu|relay_box)$" EXCLUDE)
install(DIRECTORY tests/scenarios DESTINATION ${data_folder})
install(PROGRAMS scripts/setup-adapter scripts/setup-vcan DESTINATION ${data_folder}/scripts)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)

# The manual's links name the checkout's folders, so those names lead to the installed copies.
set(doc_links ${PROJECT_BINARY_DIR}/doc_links)
file(MAKE_DIRECTORY ${doc_links}/tests)
file(CREATE_LINK ../../fanecu/dbc ${doc_links}/dbc SYMBOLIC)
file(CREATE_LINK ../../fanecu/examples ${doc_links}/examples SYMBOLIC)
file(CREATE_LINK ../../../fanecu/scenarios ${doc_links}/tests/scenarios SYMBOLIC)
install(DIRECTORY ${doc_links}/ TYPE DOC)

install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES packaging/fanecu@.service DESTINATION lib/systemd/system)

# The man page comes from the program's own --help, which a cross build cannot run.
if(NOT CMAKE_CROSSCOMPILING)
  set(man_page ${PROJECT_BINARY_DIR}/fanecu.1)
  add_custom_command(OUTPUT ${man_page}
    COMMAND ${PROJECT_SOURCE_DIR}/packaging/make-man-page $<TARGET_FILE:fanecu> ${man_page}
    DEPENDS fanecu packaging/make-man-page
    VERBATIM)
  add_custom_target(man ALL DEPENDS ${man_page})
  install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The fanecu project")
set(CPACK_PACKAGE_DESCRIPTION
  "Behaves as a vehicle's fan control does, on SocketCAN or over TCP, with a
failsafe, trouble codes, OBD-II and UDS. It also replays CAN logs.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "can-utils, iproute2")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
include(CPack)
