#include "core/refactor/rename.h"

#include "core/names/lookup.h"
#include "tests/core/refactor/graphs.h"

namespace graphdef::refactor {
namespace {

Refactor Renaming(NameKind kind, const std::string& from, const std::string& to,
                  const std::string& function = "") {
  return [=](const Analysis& analysis, const Graph& graph) {
    return Rename(
        analysis,
        {kind, function.empty() ? &graph.scope : &FunctionNamed(graph, function).scope, from}, to);
  };
}

Refactor RenamingScope(const std::string& from, const std::string& to) {
  return [=](const Analysis& analysis, const Graph& graph) {
    return RenameScope(analysis, graph.scope, from, to);
  };
}

TEST(Rename, ReachesEverySpellingAndSparesLookalikes) {
  ExpectEdit(Renaming(NameKind::kNode, "Split", "s"), R"(
node { name: "«Split→s»" op: "Split" }  # Split
node { name: "Split/x" op: "Const" @dtype=DT_STRING @value={ tensor { string_val: "Split" } } }
node { name: "u" op: "AddN" input: ['«Split→s»:1', «"Sp" "l\151t:0"→"s:0"», "^«Split→s»"]
       @_class={ list { s: "loc:@«Split→s»" } } }
library { function { signature { name: "f" } node_def { name: "Split" op: "NoOp" } } }
debug_info { name_to_trace_id { key: "«Split→s»@" value: 1 } name_to_trace_id { key: "Split@f" } }
)");
}

TEST(Rename, ReachesTheMetaGraphAndItsSerializedEntries) {
  ExpectEdit(Renaming(NameKind::kNode, "w", "long"), R"(
graph_def { node { name: "«w→long»" op: "VariableV2" @dtype=DT_FLOAT @shape={ shape {} } } }
saver_def { filename_tensor_name: "«w→long»:0" restore_op_name: "«w→long»" }
signature_def { key: "w" value { inputs { key: "w" value { name: "«w→long»:0" } }
  outputs { key: "s" value { coo_sparse { values_tensor_name: "«w→long»:0" } } } } }
collection_def { key: "w" value { node_list { value: "«w→long»" } } }
collection_def { key: "variables" value { bytes_list {
  value: "\n«\003w→\006long»:0\"\003\n\001w8\001" } } }
collection_def { key: "queue_runners" value { bytes_list { value: "\n«\001w→\004long»" } } }
collection_def { key: "cond_context" value { bytes_list {
  value: "\n\001w2«\t\n\007*\005\n\003w→\014\n\n*\010\n\006long»:0" } } }
collection_def { key: "saved_model_assets" value { any_list { value {
  type_url: "type.googleapis.com/tensorflow.AssetFileDef"
  value: "\n«\005\n\003w→\010\n\006long»:0" } } } }
collection_def { key: "notes" value { bytes_list { value: "a word" } } }
object_graph_def { nodes { constant { operation: "«w→long»" } } }
)");
}

TEST(Rename, AFunction) {
  ExpectEdit(Renaming(NameKind::kFunction, "f", "g"), R"(
meta_info_def { function_aliases { key: "«f→g»" value: "f" } }
graph_def {
  node { name: "f" op: "«f→g»" }
  node { name: "p" op: "PartitionedCall" @Tin=[] @Tout=[] @f={ func { name: "«f→g»" } } }
  library {
    function { signature { name: "«f→g»" } }
    function { signature { name: "h" } @forward_function_name="«f→g»" }
    gradient { function_name: "«f→g»" gradient_func: "h" }
  }
}
object_graph_def {
  nodes { function { concrete_functions: "«f→g»" } }
  concrete_functions { key: "«f→g»" value { } }
}
)");
}

TEST(Rename, ArgumentsKeepInputsAndOutputsApart) {
  constexpr std::string_view kTemplate = R"(
function {
  signature { name: "f" input_arg { name: "IN" type: DT_FLOAT }
              output_arg { name: "OUT" type: DT_FLOAT } }
  node_def { name: "n" op: "NoOp" input: "^IN" }
  ret { key: "OUT" value: "IN" }
}
function {
  signature { name: "g" input_arg { name: "x" type: DT_FLOAT }
              output_arg { name: "y" type: DT_FLOAT } }
  node_def { name: "c" op: "f" input: "x" }
  node_def { name: "d" op: "f" input: "c:OUT:0" }
  ret { key: "y" value: "d:OUT" }
}
)";
  for (const NameKind kind : {NameKind::kNode, NameKind::kResult}) {
    std::string text(kTemplate);
    for (const std::string_view word : {"IN", "OUT"}) {
      const bool changes = (word == "IN") == (kind == NameKind::kNode);
      for (size_t at = text.find(word); at != std::string::npos; at = text.find(word)) {
        text.replace(at, word.size(), changes ? "«x→z»" : "x");
      }
    }
    ExpectEdit(Renaming(kind, "x", "z", "f"), text);
  }
}

TEST(Rename, ANameScope) {
  ExpectEdit(RenamingScope("a/", "a/b"), R"(
node { name: "«a→a/b»" op: "NoOp" }
node { name: "«a→a/b»/b" op: "NoOp" input: "^«a→a/b»" }
node { name: "ab/c" op: "NoOp" input: "^«a→a/b»/b" }
)");
  ExpectEdit(RenamingScope("import", ""), R"(node { name: "«import/»x" op: "NoOp" })");
  ExpectRefusal(RenamingScope("a", "b"),
                R"(node { name: "a/x" op: "NoOp" } node { name: "b/x" op: "NoOp" })",
                R"("b/x" is taken)");
}

TEST(Rename, WorksBesideHalfTypedText) {
  ExpectEdit(Renaming(NameKind::kNode, "a", "b"), R"(
node { name: "«a→b»" op: "NoOp" }
node { name: "c" input: "^«a→b»" op:
node { name: "d" op: "NoOp" input: "^«a→b»" }
)");
}

TEST(Rename, Refusals) {
  const std::string two = R"(node { name: "a" op: "NoOp" } node { name: "b" op: "NoOp" } )";
  const auto to = [](const std::string& name) { return Renaming(NameKind::kNode, "a", name); };
  ExpectRefusal(to("b"), two, "is taken");
  ExpectRefusal(to("a b"), two, "not a valid name");
  ExpectRefusal(to(""), two, "not a valid name");
  ExpectRefusal(to("_c"), two, "importer");
  ExpectRefusal(to("c"), two + two, "defined 2 times");
  ExpectRefusal(to("c"), two + R"(node { name: "u" inptu: "^a" })", "syntax error and mentions");
  ExpectRefusal(to("c"), "graph_def {" + two + R"(} collection_def { key: "mine"
                   value { bytes_list { value: "\n\001a2\000" } } })",
                R"(collection_def "mine" holds "a")");
  ExpectRefusal(to("c"), two + R"(node { name: "u" op: "Neg" input: "c" @T=DT_FLOAT })",
                "would add 1 error: output-index");
  ExpectRefusal(Renaming(NameKind::kFunction, "f", "Relu"),
                R"(function { signature { name: "f" } })", "taken by an op");
}

TEST(Rename, FindsTheNodesOfAScopeInBytesOfUnknownFormat) {
  const auto holding = [](const std::string& bytes) {
    return R"(graph_def { node { name: "«a→b»/v" op: "NoOp" } }
              collection_def { key: "mine" value { bytes_list { value: ")" +
           bytes + "\" } } }";
  };
  for (const char* bytes : {"see a/v.x, a/v", R"(\003a/vx)", R"(\005a/v:0x)"}) {
    ExpectRefusal(RenamingScope("a", "b"), Side(holding(bytes), 0), R"(holds "a/v")");
  }
  ExpectEdit(RenamingScope("a", "b"), holding("data/v a/vv a/w a"));
}

TEST(Rename, WarnsThatCheckpointsKeepAVariablesName) {
  const auto rename = [](const Analysis& analysis, const Graph& graph) {
    return RenameScope(analysis, graph.scope, "a", "b");
  };
  ExpectNote(rename, R"(node { name: "a/v" op: "VariableV2" @dtype=DT_FLOAT @shape={ shape {} } })",
             "checkpoints keep the old");
}

}  // namespace
}  // namespace graphdef::refactor
