# The build type Sanitize: AddressSanitizer, UndefinedBehaviorSanitizer and the standard library's
# bounds checks, with the coverage that libFuzzer steers by. It needs Clang.

if(CMAKE_BUILD_TYPE STREQUAL "Sanitize")
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    message(FATAL_ERROR "The build type Sanitize needs Clang: add -DCMAKE_CXX_COMPILER=clang++")
  endif()
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow,fuzzer-no-link)
  # Tracing comparisons would take a third of a fuzzer's time, and the mutator knows the numbers.
  add_compile_options(-O2 -gline-tables-only -fno-omit-frame-pointer ${sanitizers}
                      -fno-sanitize-recover=all -fno-sanitize-coverage=trace-cmp,stack-depth)
  add_compile_definitions(_GLIBCXX_ASSERTIONS GRAPHDEF_SANITIZE)
  add_link_options(${sanitizers})
endif()
