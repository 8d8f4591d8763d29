file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cc)
graphdef_table(sources server/cli/command.h AllCommands Command commands::k<File> cli/commands)
graphdef_table(sources server/lsp/feature.h AllFeatures Feature features::k<File> lsp/features)
graphdef_embed_explorer(sources)

find_package(nlohmann_json REQUIRED)
# Used as a header-only library, which spares the program a shared one.
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h REQUIRED)

add_library(graphdef_server STATIC ${sources})
graphdef_group_by_folder(graphdef_server COLD server/cli server/cli/commands server/config)
graphdef_precompile(graphdef_server <filesystem> <nlohmann/json.hpp>)
target_compile_definitions(graphdef_server PRIVATE GRAPHDEF_VERSION="${PROJECT_VERSION}")
target_include_directories(graphdef_server SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})
target_link_libraries(graphdef_server PUBLIC graphdef_core graphdef_protocol
                                             nlohmann_json::nlohmann_json)

add_executable(graphdef-ls main.cc)
target_compile_definitions(graphdef-ls PRIVATE GRAPHDEF_VERSION="${PROJECT_VERSION}")
target_link_libraries(graphdef-ls PRIVATE graphdef_server)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(graphdef-ls PRIVATE LINKER:--gc-sections)
  graphdef_link_fmt_statically(graphdef-ls)
  graphdef_link_runtime_statically(graphdef-ls)
endif()
set_target_properties(graphdef-ls PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(${PROJECT_SOURCE_DIR}/scripts/cmake/install.cmake)
