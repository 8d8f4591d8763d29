find_package(GTest REQUIRED)
include(GoogleTest)

# Test code is slow to optimise and gains nothing by it.
if(NOT CMAKE_BUILD_TYPE STREQUAL "SanitizeLightly")
  add_compile_options(-O0)
endif()

file(GLOB support CONFIGURE_DEPENDS support/*.cc)
add_library(graphdef_test_support STATIC ${support})
target_link_libraries(graphdef_test_support PUBLIC graphdef_core GTest::gtest)
target_compile_definitions(graphdef_test_support PUBLIC
                           GRAPHDEF_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
graphdef_group_by_folder(graphdef_test_support)
graphdef_precompile(graphdef_test_support <filesystem> <random> <gmock/gmock.h> <gtest/gtest.h>)

# Each folder of C++ tests is one program: tests/core/rules builds core_rules_test.
file(GLOB_RECURSE tests RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *_test.cc)
list(TRANSFORM tests REPLACE "/[^/]*$" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder ${folders})
  string(REPLACE "/" "_" name ${folder}_test)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_executable(${name} ${sources})
  graphdef_group_by_folder(${name})
  target_precompile_headers(${name} REUSE_FROM graphdef_test_support)
  target_link_libraries(${name} PRIVATE graphdef_test_support GTest::gtest_main)
  if(folder MATCHES "^(protocol|server)")
    target_link_libraries(${name} PRIVATE graphdef_${CMAKE_MATCH_1})
  endif()
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endforeach()

add_subdirectory(fuzz)

# Each tests/end_to_end/NAME_test.py drives the built program, whose path is in GRAPHDEF_LS.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB scripts CONFIGURE_DEPENDS end_to_end/*_test.py)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  set(only_if_asked "")
  if(name STREQUAL "clone_test")
    set(only_if_asked CONFIGURATIONS full)  # it compiles everything again
  endif()
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${script} ${only_if_asked})
  set_tests_properties(${name} PROPERTIES
                       ENVIRONMENT GRAPHDEF_LS=${PROJECT_BINARY_DIR}/graphdef-ls
                       SKIP_RETURN_CODE 77)
endforeach()

# The clone test compiles on every core.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
set_tests_properties(clone_test PROPERTIES PROCESSORS ${cores})
# A real editor misses its deadlines on a machine that is busy compiling or testing.
set_tests_properties(vscode_test PROPERTIES RUN_SERIAL ON)
