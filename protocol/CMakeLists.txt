file(GLOB sources CONFIGURE_DEPENDS *.cc)

find_package(nlohmann_json REQUIRED)

add_library(graphdef_protocol STATIC ${sources})
graphdef_group_by_folder(graphdef_protocol)
target_include_directories(graphdef_protocol PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(graphdef_protocol PUBLIC nlohmann_json::nlohmann_json fmt::fmt)
