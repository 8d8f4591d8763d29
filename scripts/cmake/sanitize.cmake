# Three more build types, all for Clang:
# - Sanitize has AddressSanitizer, UndefinedBehaviorSanitizer and the standard library's bounds
#   checks, with the coverage that guides libFuzzer.
# - SanitizeLightly is for long runs of libFuzzer. It keeps the bounds checks and the checks of
#   arithmetic, which cost little, and is optimised.
# - SanitizeThreads has ThreadSanitizer, which cannot be combined with AddressSanitizer.

if(CMAKE_BUILD_TYPE MATCHES "^Sanitize")
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    message(FATAL_ERROR "${CMAKE_BUILD_TYPE} needs Clang: add -DCMAKE_CXX_COMPILER=clang++")
  endif()
  if(CMAKE_BUILD_TYPE STREQUAL "SanitizeThreads")
    set(sanitizers -fsanitize=thread)
    add_compile_options(${sanitizers})
    add_compile_definitions(GRAPHDEF_SANITIZE GRAPHDEF_SANITIZE_THREADS)
  else()
    if(CMAKE_BUILD_TYPE STREQUAL "SanitizeLightly")
      set(sanitizers -fsanitize=signed-integer-overflow,integer-divide-by-zero,shift,bounds)
      add_compile_options(-O2)
    else()
      set(sanitizers -fsanitize=address,undefined)
      add_compile_options(-O1)
      add_compile_definitions(GRAPHDEF_SANITIZE)
    endif()
    list(APPEND sanitizers -fsanitize=float-cast-overflow,fuzzer-no-link)
    # Tracing comparisons would take a third of a fuzzer's time, and our mutator already inserts the
    # numbers that matter.
    add_compile_options(${sanitizers} -fno-sanitize-recover=all
                        -fno-sanitize-coverage=trace-cmp,stack-depth,indirect-calls)
  endif()
  add_compile_options(-gline-tables-only -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
endif()
