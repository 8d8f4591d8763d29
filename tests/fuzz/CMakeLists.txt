# Each NAME_fuzzer.cc is a libFuzzer target in a Sanitize or SanitizeLightly build. Other builds give
# it a main() that only replays files, so the inputs in findings/NAME are tests everywhere.

# The linker keeps the first copy of an inline function, so a target without optimisation would slow
# down the JSON library in the server too.
add_compile_options($<$<CONFIG:Sanitize>:-O1>)

add_library(graphdef_fuzz_support STATIC checks.cc requests.cc watched_server.cc)
target_link_libraries(graphdef_fuzz_support PUBLIC graphdef_test_support graphdef_server)
graphdef_group_by_folder(graphdef_fuzz_support)

if(CMAKE_BUILD_TYPE MATCHES "^Sanitize(Lightly)?$")
  add_library(graphdef_fuzz_main OBJECT mutator.cc)
  target_compile_options(graphdef_fuzz_main PRIVATE -fno-sanitize=all)
  target_link_options(graphdef_fuzz_main INTERFACE -fsanitize=fuzzer)
else()
  add_library(graphdef_fuzz_main OBJECT replay.cc)
  # Nothing links this target. It gives the linters a compile command for the mutator.
  add_library(graphdef_fuzz_mutator OBJECT EXCLUDE_FROM_ALL mutator.cc)
  target_link_libraries(graphdef_fuzz_mutator PRIVATE graphdef_fuzz_support)
endif()
target_link_libraries(graphdef_fuzz_main PUBLIC graphdef_fuzz_support)

add_executable(write_seeds write_seeds.cc op_graphs.cc)
target_link_libraries(write_seeds PRIVATE graphdef_fuzz_support)
add_custom_target(fuzzers DEPENDS write_seeds)

file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cc)
foreach(source ${sources})
  get_filename_component(target ${source} NAME_WE)
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE graphdef_fuzz_main)
  add_dependencies(fuzzers ${target})

  string(REPLACE "_fuzzer" "" name ${target})
  file(GLOB findings CONFIGURE_DEPENDS findings/${name}/*)
  if(findings)
    add_test(NAME ${name}_findings_test COMMAND ${target} ${findings})
  endif()
endforeach()
