file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cc)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/cli/command.h)
  graphdef_table(sources server/cli/command.h AllCommands Command commands cli/commands)
endif()
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/lsp/feature.h)
  graphdef_table(sources server/lsp/feature.h AllFeatures Feature features lsp/features)
endif()
if(NOT sources)
  return()
endif()

find_package(nlohmann_json REQUIRED)

add_library(graphdef_server STATIC ${sources})
target_compile_definitions(graphdef_server PRIVATE GRAPHDEF_VERSION="${PROJECT_VERSION}")
target_link_libraries(graphdef_server PUBLIC graphdef_core nlohmann_json::nlohmann_json
                                             $<TARGET_NAME_IF_EXISTS:graphdef_protocol>)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/main.cc)
  add_executable(graphdef-ls main.cc)
  target_link_libraries(graphdef-ls PRIVATE graphdef_server)
  set_target_properties(graphdef-ls PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
