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
