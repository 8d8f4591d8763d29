#include <gtest/gtest.h>

#include "core/analysis/analysis.h"
#include "core/names/name_at.h"

namespace graphdef {
namespace {

// `«` marks the string that defines a name, and each `»` a cursor that must lead there.
void CheckDefinition(std::string marked) {
  std::vector<Offset> cursors;
  std::optional<Offset> target;
  for (size_t at = 0; (at = marked.find('\xc2', at)) != std::string::npos; marked.erase(at, 2)) {
    if (marked.compare(at, 2, "«") == 0) {
      target = at;
    } else {
      cursors.push_back(at);
    }
  }
  const Analysis analysis(marked);
  ASSERT_FALSE(cursors.empty());
  for (const Offset cursor : cursors) {
    const std::optional<NameUse> use = NameAt(analysis.model(), cursor);
    const std::optional<Span> found = use ? DefinitionOf(*use) : std::nullopt;
    EXPECT_EQ(found ? std::optional(found->begin) : std::nullopt, target) << marked.substr(cursor);
  }
}

TEST(Definition, FromInputsAndColocations) {
  CheckDefinition(R"(node { name: «"»a" }
    node { name: "b" input: ["»a", "a:»1", »'^a', "»\141"]
           attr { key: "_class" value { list { s: "»loc:@a" } } } })");
}

TEST(Definition, NotFromUnknownNamesOrOtherStrings) {
  CheckDefinition(R"(node { name: "a" op: "»a" in»put: "a" input: "»c" device: "»a" } # "»a")");
}

TEST(Definition, StaysInItsFunction) {
  CheckDefinition(R"(node { name: "n" } library { function {
    node_def { name: «"n" } node_def { name: "m" input: "»n:y:0" input: "^»n" }
    ret { key: "y" value: "»n:y:0" } control_ret { key: "c" value: "»n" } } })");
}

TEST(Definition, OfArguments) {
  CheckDefinition(R"(signature { name: "f" input_arg { name: "w" } input_arg { name: «"»x" } }
    node_def { name: "n" input: "»x" } ret { key: "y" value: "»x" })");
  CheckDefinition(R"(signature { input_arg { name: "y" } output_arg { name: «"y" } }
    ret { key: "»y" value: "y" })");
  CheckDefinition(R"(signature { control_output: «"c" } control_ret { key: "»c" value: "n" })");
}

TEST(Definition, FromTheResultOfACallLeadsToTheCallingNode) {
  CheckDefinition(R"(library { function { signature { name: "f" output_arg { name: "y" } } }
    function { signature { name: "g" } node_def { name: «"n" op: "f" }
               ret { key: "z" value: "»n:»y:»0" } } })");
}

TEST(Definition, OfFunctions) {
  CheckDefinition(R"(meta_graphs { graph_def {
    node { name: "a" op: "»f" }
    node { name: "b" op: "Case" attr { key: "branches" value { list { func { name: "»f" } } } } }
    library { function { signature { name: «"f" } }
              gradient { function_name: "»f" gradient_func: "»f" } } }
    object_graph_def { nodes { function { concrete_functions: "»f" } }
                       concrete_functions { key: "»f" } } })");
}

TEST(Definition, FromTheEndpointsOfItsOwnMetaGraph) {
  CheckDefinition(R"(meta_graphs { graph_def { node { name: "a" } } }
    meta_graphs { graph_def { node { name: «"a" } }
      saver_def { filename_tensor_name: "»a:0" restore_op_name: "»a" }
      collection_def { key: "train_op" value { node_list { value: "»a" } } }
      collection_def { key: "variables" value { bytes_list { value: "»\n\003a:0" } } }
      signature_def { key: "s" value { inputs { key: "x" value { name: "»a:0" } } } } })");
}

TEST(Definition, FromTheObjectGraphAndTheDebugInfo) {
  CheckDefinition(R"(meta_graphs { graph_def { node { name: «"a" }
      debug_info { name_to_trace_id { key: "»a@" value: 1 } } }
    object_graph_def { nodes { constant { operation: "»a" } } } })");
  CheckDefinition(R"(meta_graphs { graph_def { node { name: "n" }
      library { function { signature { name: "f" } node_def { name: «"n" } } }
      debug_info { name_to_trace_id { key: "»n@f" value: 1 } } }
    object_graph_def { nodes { captured_tensor { name: "»n:0" concrete_function: "f" } } } })");
  CheckDefinition(R"(library { function { signature { name: «"f" } node_def { name: "n" } }
      function { signature { name: "g" }
                 attr { key: "backward_function_name" value { s: "»f" } } } }
    debug_info { name_to_trace_id { key: "n@»f" value: 1 } })");
}

}  // namespace
}  // namespace graphdef
