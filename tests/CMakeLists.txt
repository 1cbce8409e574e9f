find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB test_sources CONFIGURE_DEPENDS support.cpp */*_test.cpp */*/*_test.cpp)
add_executable(unit_tests ${test_sources})
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ${FLAMEDIFF_UNITY} UNITY_BUILD_BATCH_SIZE 7)
target_include_directories(unit_tests PRIVATE .)
target_compile_options(unit_tests PRIVATE -O0)  # They take longer to optimise than to run.
target_compile_definitions(unit_tests PRIVATE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(unit_tests PRIVATE flamediff_library GTest::gmock GTest::gtest_main)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST)

# Debian's jsonschema is installed for the system Python only.
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)
find_program(NODE node REQUIRED)

function(add_command_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "FLAMEDIFF_BUILD=${PROJECT_BINARY_DIR}")
endfunction()

add_command_test(cases ${PYTHON} tests/cases/check_cases.py ${PROJECT_BINARY_DIR}/libexec/flamediff
                 tests/cases/cases.json)
file(GLOB command_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(file IN LISTS command_tests)
  cmake_path(GET file STEM name)
  add_command_test(cli.${name} ${PYTHON} ${file})
endforeach()
file(GLOB browser_tests CONFIGURE_DEPENDS browser/*.test.js)
foreach(file IN LISTS browser_tests)
  cmake_path(GET file STEM name)
  add_command_test(browser.${name} ${NODE} ${file})
  set_tests_properties(browser.${name} PROPERTIES LABELS release-only)
endforeach()
# The sanitizers exceed the address space limits of test_limits, and test_docs tests the installation.
set_tests_properties(cli.test_limits cli.test_docs PROPERTIES LABELS release-only)
