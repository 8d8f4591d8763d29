# Two more build types, both for Clang:
# - Sanitize has AddressSanitizer, UndefinedBehaviorSanitizer and the standard library's bounds
#   checks, with the coverage that guides libFuzzer.
# - SanitizeThreads has ThreadSanitizer, which cannot be combined with AddressSanitizer.

if(CMAKE_BUILD_TYPE MATCHES "^Sanitize")
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    message(FATAL_ERROR "${CMAKE_BUILD_TYPE} needs Clang: add -DCMAKE_CXX_COMPILER=clang++")
  endif()
  if(CMAKE_BUILD_TYPE STREQUAL "SanitizeThreads")
    set(sanitizers -fsanitize=thread)
    add_compile_definitions(GRAPHDEF_SANITIZE_THREADS)
  else()
    set(sanitizers -fsanitize=address,undefined,float-cast-overflow,fuzzer-no-link)
    # Tracing comparisons would take a third of a fuzzer's time, and our mutator already inserts the
    # numbers that matter.
    add_compile_options(-O1 -fno-sanitize-recover=all -fno-sanitize-coverage=trace-cmp,stack-depth)
  endif()
  add_compile_options(-gline-tables-only -fno-omit-frame-pointer ${sanitizers})
  add_compile_definitions(_GLIBCXX_ASSERTIONS GRAPHDEF_SANITIZE)
  add_link_options(${sanitizers})
endif()
