file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
set(data ${CMAKE_CURRENT_SOURCE_DIR}/schema/data)
graphdef_embed(sources core/schema/embedded.h EmbeddedSchema ${data}/schema.binpb)
graphdef_embed(sources core/schema/embedded.h EmbeddedOps ${data}/ops.pbtxt)
graphdef_embed(sources core/schema/embedded.h EmbeddedReleases ${data}/releases.txt)
graphdef_embed(sources core/shapes/probed_patterns.h EmbeddedShapePatterns
               ${CMAKE_CURRENT_SOURCE_DIR}/shapes/data/patterns.txt)
graphdef_embed(sources core/opencv/embedded.h EmbeddedOpenCvLayers
               ${CMAKE_CURRENT_SOURCE_DIR}/opencv/data/layers.txt)
graphdef_table(sources core/rules/rule.h AllRules Rule rules::<file>::kRule rules/checks)
graphdef_table(sources core/refactor/declaration.h AllRefactors refactor::Declaration
               refactor::<file>::kRefactor refactor/declarations)

find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
find_path(EIGEN_INCLUDE_DIR Eigen/Core PATH_SUFFIXES eigen3 REQUIRED)
find_path(SNAPPY_INCLUDE_DIR snappy.h REQUIRED)
find_library(SNAPPY_LIBRARY NAMES libsnappy.a snappy REQUIRED)

add_library(graphdef_core STATIC ${sources})
graphdef_group_by_folder(graphdef_core
  COLD core/features/completion core/features/hover core/function_item core/inspect core/refactor
       core/refactor/declarations core/refactor/resize core/refactor/optimize core/view
  HOT core/binary core/document core/graph core/schema core/syntax)
graphdef_precompile(graphdef_core)
# Without optimisation, GCC cannot compile Eigen's intrinsics after fmt's header, which is among the
# precompiled ones.
set_source_files_properties(
  ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/graphdef_core.dir/Unity/unity_core_evaluator_cxx.cxx
  PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
target_include_directories(graphdef_core PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(graphdef_core SYSTEM PRIVATE ${EIGEN_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR}
                           ${PROTOZERO_INCLUDE_DIR} ${SNAPPY_INCLUDE_DIR})
target_link_libraries(graphdef_core PUBLIC fmt::fmt protobuf::libprotobuf PkgConfig::RE2
                                           Threads::Threads ${SNAPPY_LIBRARY})

# FarmHash only gives the summary of a long list the hash that TensorFlow's messages have.
find_path(FARMHASH_INCLUDE_DIR farmhash.h)
find_library(FARMHASH_LIBRARY NAMES libfarmhash.a farmhash)
if(FARMHASH_INCLUDE_DIR AND FARMHASH_LIBRARY)
  target_compile_definitions(graphdef_core PRIVATE GRAPHDEF_HAS_FARMHASH)
  target_include_directories(graphdef_core SYSTEM PUBLIC ${FARMHASH_INCLUDE_DIR})
  target_link_libraries(graphdef_core PUBLIC ${FARMHASH_LIBRARY})
endif()
