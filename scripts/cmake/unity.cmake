# Most of a source file's compile time goes to the headers and templates that its neighbours use
# too. So the files of one folder are compiled as one unit, and the standard library's headers are
# precompiled. A name in an anonymous namespace must therefore be unique within its folder.
# -DCMAKE_UNITY_BUILD=OFF compiles each file alone, as clangd needs.

option(CMAKE_UNITY_BUILD "Compile the files of each folder as one unit" ON)

# GCC takes every included .cc file for a header, where this warning would be right.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

# A Release build compiles the folders after COLD, whose code takes little of a run's time, with -O1,
# which is a quarter quicker than -O2. It compiles those after HOT, which see every token, with -O3.
function(graphdef_group_by_folder target)
  cmake_parse_arguments(PARSE_ARGV 1 folders "" "" "COLD;HOT")
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(IS_PREFIX PROJECT_BINARY_DIR ${folder} is_generated)
    if(is_generated)
      set(folder generated)
    else()
      cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    endif()
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    set(unit ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_${group}_cxx.cxx)
    if(folder IN_LIST folders_COLD)
      set_source_files_properties(${unit} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
    elseif(folder IN_LIST folders_HOT)
      set_source_files_properties(${unit} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
    endif()
  endforeach()
endfunction()

# Further arguments are more headers to precompile.
function(graphdef_precompile target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <deque> <functional> <map> <memory> <optional> <set> <span> <string>
    <string_view> <unordered_map> <unordered_set> <vector> <fmt/core.h> ${ARGN})
endfunction()
