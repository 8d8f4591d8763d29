#include "core/names/lookup.h"
#include "core/refactor/bypass.h"
#include "core/refactor/extract.h"
#include "core/refactor/fix_ref_ops.h"
#include "core/refactor/sort.h"
#include "core/refactor/strip.h"
#include "tests/core/refactor/graphs.h"

namespace graphdef::refactor {
namespace {

const std::string kInput = R"(node { name: "x" op: "Placeholder" @dtype=DT_FLOAT })";

Refactor Extracting(const ExtractRequest& request) {
  return [=](const Analysis& analysis, const Graph& graph) {
    return Extract(analysis, graph, request);
  };
}

Refactor Bypassing(const std::string& node) {
  return [=](const Analysis& analysis, const Graph& graph) {
    return Bypass(analysis, {&NodeNamed(graph.scope, node)});
  };
}

Refactor BypassingAll(const std::string& pattern) {
  return [=](const Analysis& analysis, const Graph& graph) {
    return BypassMatches(analysis, {&graph.scope}, Pattern(pattern));
  };
}

Refactor Stripping(const std::vector<std::string>& what,
                   const std::vector<std::string>& outputs = {}) {
  return [=](const Analysis& analysis, const Graph& graph) {
    return Strip(analysis, graph, what, outputs);
  };
}

TEST(Extract, CutsAtAnyPortAndDropsWhatNoLongerApplies) {
  ExpectEdit(Extracting({{"pair:1"}, {"y"}}), R"(
# The header stays.
«node { name: "x" op: "Placeholder" @dtype=DT_FLOAT @shape={ shape { dim { size: 2 } dim { size: 3 } } } }
»node { name: «"pair" op: "Unpack" input: "x" @T=DT_FLOAT @num=2→"pair_1" op: "Placeholder" @dtype=DT_FLOAT @shape={ shape { dim { size: 3 } } }» }
node {
  name: "y" op: "Neg" @T=DT_FLOAT
  input: "«pair:1→pair_1»"  # the second
«  input: "^pair"
  @_class={ list { s: "loc:@x" } }
»}
«  # graphdef-ls: ignore[unknown-op]
»# Other comments stay.
«node { name: "call" op: "f" }
»library {
«  function {
    signature { name: "f" }
  }
  gradient { function_name: "f" gradient_func: "g" }
  function { signature { name: "g" } }
»}
)");
}

TEST(Extract, KeepsANodeWhoseOtherOutputIsNeeded) {
  ExpectEdit(Extracting({{"pair"}, {"y"}}), kInput + R"(
node { name: "pair" op: "Unpack" input: "x" @T=DT_FLOAT @num=2 }«→
node { name: "pair_0" op: "Placeholder" @dtype=DT_FLOAT @shape={ shape { unknown_rank: true } } }»
node { name: "y" op: "Add" input: ["«pair→pair_0»", "pair:1"] @T=DT_FLOAT }
)");
}

TEST(Extract, PrunesTheMetaGraph) {
  ExpectEdit(Extracting({{"h"}, {"y"}}), R"(
graph_def {
«  node { name: "x" op: "Placeholder" @dtype=DT_FLOAT }
»  node { name: "h" op: «"Neg" input: "x" @T=DT_FLOAT→"Placeholder" @dtype=DT_FLOAT @shape={ shape { unknown_rank: true } }» }
  node { name: "y" op: "Neg" input: "h" @T=DT_FLOAT }
}
«saver_def { save_tensor_name: "x:0" restore_op_name: "x" }
collection_def { key: "gone" value { node_list { value: "x" } } }
collection_def { key: "queue_runners" value { bytes_list { value: "\n\001h" } } }
»collection_def { key: "some" value { node_list { value: ["h:0", "y"«, "x", "x:0"»] } } }
«signature_def { key: "old" value { inputs { key: "i" value { name: "x:0" } } } }
signature_def { key: "unfed" value { outputs { key: "o" value { name: "y:0" } } } }
»signature_def { key: "fits" value { inputs { key: "i" value { name: "h:0" } }
                                    outputs { key: "o" value { name: "y:0" } } } }
)");
}

TEST(Extract, KeepsWhatFillsATable) {
  const std::string marked = R"(
node { name: "k" op: "Placeholder" @dtype=DT_INT32 }
node { name: "t" op: "HashTableV2" @key_dtype=DT_INT32 @value_dtype=DT_INT32 }
node { name: "fill" op: "LookupTableImportV2" input: ["t", "k", "k"] @Tin=DT_INT32 @Tout=DT_INT32 }
node { name: "y" op: "LookupTableSizeV2" input: "t" }
«node { name: "u" op: "HashTableV2" @key_dtype=DT_INT32 @value_dtype=DT_INT32 }
node { name: "fill_u" op: "LookupTableImportV2" input: ["u", "k", "k"] @Tin=DT_INT32 @Tout=DT_INT32 }
»)";
  ExpectEdit(Extracting({{}, {"y"}, /*keep_initializers=*/true}), marked);
  ExpectNote(Extracting({{}, {"y"}}), Side(marked, 0), "--keep-initializers");
}

TEST(Extract, KeepsTheSaverOfVariablesThatNoCollectionLists) {
  ExpectEdit(Extracting({{}, {"y"}, /*keep_initializers=*/true}), R"(
graph_def {
  node { name: "v" op: "VarHandleOp" @dtype=DT_FLOAT @shape={ shape {} } }
  node { name: "y" op: "ReadVariableOp" input: "v" @dtype=DT_FLOAT }
  node { name: "restore" op: "NoOp" input: "^v" }
«  node { name: "other" op: "NoOp" }
»}
saver_def { restore_op_name: "restore" }
)");
}

TEST(Extract, Refusals) {
  const std::string assign = kInput + R"(
node { name: "v" op: "VariableV2" @dtype=DT_FLOAT @shape={ shape {} } }
node { name: "set" op: "Assign" input: ["v", "x"] @T=DT_FLOAT })";
  ExpectRefusal(Extracting({{"v"}, {"set"}}), assign, "would add 1 error: type-mismatch");
  ExpectRefusal(Extracting({{"v:1"}, {"set"}}), assign, "has 1 output");
  ExpectRefusal(Extracting({{}, {"sett"}}), assign, R"(did you mean "set")");
  ExpectRefusal(Extracting({{}, {"set"}}), assign + "\nnode { name: }",
                "line 4 has a syntax error");
}

TEST(Bypass, CarriesControlEdgesAndDebugInfoThroughAChain) {
  ExpectEdit(BypassingAll("Identity"), kInput + R"(
node { name: "first" op: "NoOp" }
«node { name: "a" op: "Identity" input: ["x", "^first"] @T=DT_FLOAT
       experimental_debug_info { original_node_names: "p" } }
node { name: "b" op: "Identity" input: "a:0" @T=DT_FLOAT }
»node {
  name: "y"
  op: "Neg"
  input: "«b→x»"  # stays here«→
  input: "^first"»
  @T=DT_FLOAT
  experimental_debug_info { «→original_node_names: "p" »original_node_names: "q" }
}
node { name: "after" op: "NoOp"«→ experimental_debug_info { original_node_names: "p" }» input: ["^«b→first", "^x»"] }
node { name: "output" op: "Identity" input: "y" @T=DT_FLOAT }
)");
}

TEST(Bypass, MapsThePortsOfIdentityN) {
  const std::string marked = kInput + R"(
node { name: "n" op: "Neg" input: "x" @T=DT_FLOAT }
«node { name: "both" op: "IdentityN" input: ["x", "n"] @T=[DT_FLOAT,DT_FLOAT] }
»node { name: "y" op: "Sub" input: ["«both:1→n»", "«both→x»"] @T=DT_FLOAT }
)";
  ExpectEdit(Bypassing("both"), marked);
  ExpectNote(Bypassing("both"), Side(marked, 0), "no longer wait for its other inputs");
}

const std::string kSwitch = kInput + R"(
node { name: "p" op: "Placeholder" @dtype=DT_BOOL }
node { name: "s" op: "Switch" input: ["x", "p"] @T=DT_FLOAT }
)";

TEST(Bypass, LeavesOneAnchorAfterASwitch) {
  ExpectEdit(BypassingAll("Identity"), kSwitch + R"(
«node { name: "a" op: "Identity" input: "s:1" @T=DT_FLOAT }
»node { name: "b" op: "Identity" input: "«a→s:1»" @T=DT_FLOAT }
node { name: "c" op: "NoOp" input: "^b" }
)");
}

TEST(Bypass, Refusals) {
  const std::string copy = R"(node { name: "n" op: "Identity" input: "s:1" @T=DT_FLOAT })";
  const std::string user = R"(node { name: "u" op: "Neg" input: "n" @T=DT_FLOAT })";
  const auto expect = [](const std::string& text, std::string_view reason) {
    ExpectRefusal(Bypassing("n"), text, reason);
  };
  expect(kSwitch + copy + R"(node { name: "c" op: "NoOp" input: "^n" })", "branch of the Switch");
  expect(kSwitch + copy, "nothing consumes it");
  expect("graph_def {" + kSwitch + copy + user +
             R"(} signature_def { key: "s" value { outputs { value { name: "n:0" } } } })",
         R"(fetched by signature_def "s")");
  expect(
      kSwitch + R"(node { name: "n" op: "Cast" input: "p" @SrcT=DT_BOOL @DstT=DT_FLOAT })" + user,
      "from DT_BOOL to DT_FLOAT");
  expect(kSwitch + R"(node { name: "n" op: "Identity" input: ["s:1", "^p"] @T=DT_FLOAT }
                      node { name: "m" op: "Merge" input: ["s", "n"] @T=DT_FLOAT @N=2 })",
         "Merge");
  expect(R"(node { name: "n" op: "Identity" input: "u" @T=DT_FLOAT })" + user, "cycle");
  ExpectRefusal(Bypassing("x"), kSwitch, "no data input");
}

TEST(Strip, Fields) {
  ExpectEdit(Stripping({"devices", "colocations", "output-shapes", "debug-info", "default-attrs"}),
             kInput + R"(
node {
  name: "m" op: "MatMul" «device: "/cpu:0", »input: ["x", "x"]
«  @_class={ list { s: "loc:@x" } }
  @transpose_a=false
»  # Why b is transposed.
  attr: [{ key: "transpose_b" value { b: true } }«, { key: "_output_shapes" value { list { shape { unknown_rank: true } } } }»]
  @T=DT_FLOAT« experimental_debug_info { original_node_names: "a" }»
}
«debug_info {
  files: "a.py"
}
»)");
}

TEST(Strip, UnusedNodesAndFunctions) {
  ExpectEdit(Stripping({"unused-nodes", "unused-functions"}, {"call"}), R"(
node: [
  { name: "call" op: "f" }«,»
«  { name: "other" op: "g" },
  { name: "last" op: "NoOp" }
»]
library {
  function {
    signature { name: "f" }
«    node_def { name: "dead" op: "NoOp" }
»    node_def { name: "stateful" op: "Timestamp" }
  }
«  function { signature { name: "g" } }
»}
)");
  ExpectRefusal(Stripping({"unused-nodes"}), kInput, "which nodes are outputs");
  ExpectRefusal(Stripping({"unused-functions"}), R"(function { signature { name: "f" } })",
                "all of them would be removed");
}

TEST(Strip, KeepsTheOtherImplementationsOfAFunction) {
  ExpectEdit(Stripping({"unused-functions"}), R"(
node { name: "call" op: "plain" }
library {
  function { signature { name: "plain" } @api_implements="lstm_1" }
  function { signature { name: "cudnn" } @api_implements="lstm_1" }
«  function { signature { name: "other" } @api_implements="lstm_2" }
»}
)");
}

TEST(Sort, StartsALineForCommentsThatHadOne) {
  ExpectEdit(Sort, R"(
«# About b.
node { name: "b" op: "NoOp" input: ["^a", "^c"] }→node { name: "a" op: "NoOp" }»
node { name: "«a→c»" op: "NoOp" } «node { name: "c" op: "NoOp" }→
# About b.
node { name: "b" op: "NoOp" input: ["^a", "^c"] }»
)");
}

TEST(Sort, MovesCommentsWithTheirNodes) {
  ExpectEdit(Sort, R"(# proto-message: GraphDef
«# About b.
node { name: "b" op: "NoOp" input: "^a" }  # b→node { name: "a" op: "NoOp" }»

«node { name: "a" op: "NoOp" }→# About b.
node { name: "b" op: "NoOp" input: "^a" }  # b»
)");
  ExpectRefusal(Sort, R"(node { name: "a" op: "NoOp" input: "^a" })", "cycle");
}

TEST(FixRefOps, FollowsTheRefAndSparesRealVariables) {
  ExpectEdit(FixRefOps, kInput + R"(
node { name: "p" op: "Placeholder" @dtype=DT_BOOL }
node { name: "s" op: "«Ref»Switch" input: ["x", "p"] @T=DT_FLOAT }
node { name: "d" op: "«Assign»Sub" input: ["s:1", "x"] «@use_locking=false »@T=DT_FLOAT }
node { name: "e" op: "«Assign→Identity»" input: [«"d", »"x"] @T=DT_FLOAT }
node { name: "v" op: "VariableV2" @dtype=DT_FLOAT @shape={ shape {} } }
node { name: "real" op: "AssignAdd" input: ["v", "x"] @T=DT_FLOAT }
)");
}

}  // namespace
}  // namespace graphdef::refactor
