cmake_minimum_required(VERSION 3.22)
project(graphdef-ls VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Language server and linter for TensorFlow graphs in text format")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(GRAPHDEF_TESTS "Build the tests" ON)
option(GRAPHDEF_WERROR "Treat warnings as errors" OFF)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    $<$<BOOL:${GRAPHDEF_WERROR}>:-Werror>)
# GCC 12 can specialise a recursive function for the constant that only one of its callers passes.
# In the binary printer, that drops all but the first part of a message.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fno-ipa-cp>)

include(scripts/cmake/dependencies.cmake)
include(scripts/cmake/explorer.cmake)
include(scripts/cmake/generate.cmake)
include(scripts/cmake/sanitize.cmake)
include(scripts/cmake/unity.cmake)

add_subdirectory(core)
add_subdirectory(protocol)
add_subdirectory(server)

if(GRAPHDEF_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
