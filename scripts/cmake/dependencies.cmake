# The libraries of graphdef_core. Protobuf and RE2 are linked statically where the system has
# archives of them: the program then starts faster, and outlives an upgrade of either.

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

# Newer releases depend on Abseil, which only their own CMake files know.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_library(PROTOBUF_ARCHIVE libprotobuf.a)
  if(PROTOBUF_ARCHIVE)
    set(Protobuf_USE_STATIC_LIBS ON)
  endif()
  find_package(Protobuf REQUIRED)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
find_library(RE2_ARCHIVE libre2.a PATHS ${RE2_LIBDIR} NO_DEFAULT_PATH)
if(RE2_ARCHIVE)
  list(TRANSFORM RE2_LINK_LIBRARIES REPLACE ".*/libre2\\.so$" ${RE2_ARCHIVE})
  set_target_properties(PkgConfig::RE2 PROPERTIES INTERFACE_LINK_LIBRARIES "${RE2_LINK_LIBRARIES}")
endif()

# Since fmt 12, <fmt/core.h> declares fmt::format only on request.
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE)
endif()

# Debian has no archive of fmt, and each release names its shared library differently. Its
# header-only mode would add seconds to every file, so one file holds all of that code for TARGET.
function(graphdef_link_fmt_statically target)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    file(CONFIGURE OUTPUT generated/fmt.cc CONTENT "#include <fmt/format.h>\n")
    add_library(graphdef_fmt OBJECT ${CMAKE_CURRENT_BINARY_DIR}/generated/fmt.cc)
    target_link_libraries(graphdef_fmt PRIVATE fmt::fmt-header-only)
    target_compile_options(graphdef_fmt PRIVATE -fkeep-inline-functions -ffunction-sections)
    target_link_libraries(${target} PRIVATE graphdef_fmt)
    target_link_options(${target} PRIVATE LINKER:--as-needed)
  endif()
endfunction()

# Loading libstdc++ takes a fifth of the time that a small file does. It stays shared if a shared
# protobuf or RE2 needs it anyway.
function(graphdef_link_runtime_statically target)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND PROTOBUF_ARCHIVE AND RE2_ARCHIVE)
    include(CheckLinkerFlag)
    check_linker_flag(CXX -static-libstdc++ HAS_STATIC_LIBSTDCXX)
    if(HAS_STATIC_LIBSTDCXX)
      target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
    endif()
  endif()
endfunction()
