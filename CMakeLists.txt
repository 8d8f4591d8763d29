cmake_minimum_required(VERSION 3.22)
project(graphdef-ls VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Language server and linter for TensorFlow graphs in text format")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(GRAPHDEF_TESTS "Build the tests" ON)
option(GRAPHDEF_WERROR "Treat warnings as errors" OFF)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    $<$<BOOL:${GRAPHDEF_WERROR}>:-Werror>)

find_package(Threads REQUIRED)
find_package(Protobuf REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)

include(scripts/cmake/generate.cmake)

add_subdirectory(core)
foreach(part protocol server)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()

if(GRAPHDEF_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
