# Reading the standard library's headers is half the time of a first build, so it is done once.
# clang-tidy cannot read GCC's precompiled headers: configure for it with
# -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON.

function(graphdef_precompile target)
  if(CMAKE_BUILD_TYPE MATCHES "^(Release|Sanitize)$")
    target_precompile_headers(${target} PRIVATE
      <algorithm> <array> <deque> <functional> <map> <memory> <optional> <set> <span> <string>
      <string_view> <unordered_map> <unordered_set> <vector> <fmt/core.h> ${ARGN})
  endif()
endfunction()
