if(FANECU_FUZZ)
  file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/fuzz_*.c)
  foreach(source IN LISTS fuzz_sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE fanecu_host)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
  return()
endif()

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS unit/support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC unit)
target_link_libraries(test_support PUBLIC fanecu_host PkgConfig::CMOCKA)

# Each test_*.c is a cmocka program. Its label is core or, for the other folders, host.
add_custom_target(core_tests)
add_custom_target(host_tests)
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*/test_*.c)
foreach(source IN LISTS unit_sources)
  get_filename_component(name ${source} NAME_WE)
  set(label host)
  if(source MATCHES "/unit/core/[^/]*$")
    set(label core)
  endif()
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 300)
  add_dependencies(${label}_tests ${name})
endforeach()

add_test(NAME scenarios COMMAND fanecu test tests/scenarios examples/hot-idle.scenario
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(scenarios PROPERTIES LABELS scenarios TIMEOUT 300)

# Each of these folders is a pytest suite, and its own label. Debian's Python has the modules.
set(FANECU_PYTHON /usr/bin/python3 CACHE FILEPATH "The Python that runs the pytest suites")
function(add_pytest name label paths)
  add_test(NAME ${name}
    COMMAND ${ARGN} env FANECU=$<TARGET_FILE:fanecu> ${FANECU_PYTHON} -B -m pytest -q ${paths}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 900)
endfunction()
function(add_pytest_suite folder)
  add_pytest(${folder} ${folder} tests/${folder} ${ARGN})
endfunction()

# The longest suite is cut in two, so that it keeps two cores busy.
add_pytest(cli_a_to_p cli "tests/cli;--ignore-glob=*/test_[q-z]*.py")
add_pytest(cli_q_to_z cli "tests/cli;--ignore-glob=*/test_[a-p]*.py")
add_pytest_suite(corpus)
# Sanitized code is slow in the guest, so there only the socket code's own tests run. The whole
# suite runs with the heavy tests instead, and first, as it takes longest.
set(bus_tests tests/bus)
if(FANECU_SANITIZE)
  set(bus_tests tests/bus/test_socketcan.py)
endif()
add_pytest(bus bus ${bus_tests} env -u FANECU_ONLY_HEAVY ${PROJECT_SOURCE_DIR}/scripts/can-guest)
set_tests_properties(bus PROPERTIES COST 1000 TIMEOUT 1500)
add_pytest_suite(browser)
add_pytest_suite(package)

add_library(refuse_sends MODULE bus/refuse_sends.c)
target_link_libraries(refuse_sends PRIVATE fanecu_host)
