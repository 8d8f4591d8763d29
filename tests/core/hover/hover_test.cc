#include "core/features/hover.h"

#include <gtest/gtest.h>

#include "core/inspect/node_summary.h"
#include "tests/support/fixture.h"

namespace graphdef {
namespace {

using Case = std::pair<std::string, std::string>;

std::string HoverText(std::string_view text, Options options = {}) {
  const testing::Marked marked = testing::WithCursor(text);
  const Analysis analysis(marked.text, std::move(options));
  const std::optional<Hover> hover = HoverAt(analysis, marked.cursor);
  return hover ? ToPlainText(hover->card) : "nothing";
}

void ExpectHovers(std::initializer_list<Case> cases) {
  for (const auto& [text, expected] : cases) {
    const std::string shown = HoverText(text);
    EXPECT_NE(shown.find(expected), std::string::npos) << text << "\ngives\n" << shown;
  }
}

#if __has_include(<farmhash.h>)
const std::string kHashOfThirty = "{attr_hash=6212846312491382606}";
#else
const std::string kHashOfThirty;
#endif

std::string Summary(const std::string& fields) {
  const Analysis analysis(testing::Expand(R"(node { name: "n" op: "X" )" + fields + " }"));
  return SummarizeNode(*analysis.model().main_graph()->scope.nodes[0]);
}

std::string Repeated(std::string_view text, int count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

std::string TensorOf(std::string_view type, std::initializer_list<int64_t> dims,
                     std::string_view values) {
  std::string text = "tensor { dtype: " + std::string(type) + " tensor_shape {";
  for (const int64_t dim : dims) text += " dim { size: " + std::to_string(dim) + " }";
  return text + " } " + std::string(values) + " }";
}

std::string Constant(const std::string& tensor) {
  return R"(node { name: "$0c" op: "Const" @value={ )" + tensor + " } }";
}

TEST(Hover, CountsAConsumerThatHasNoNameYet) {
  ExpectHovers(
      {{R"(node { name: "$0a" } node { input: "a" })", "Consumers: a node without a name"}});
}

TEST(Summary, SortsAttrsAndEndsThemWithTheDevice) {
  EXPECT_EQ(Summary(""), "{{node n}} = X[]()");
  EXPECT_EQ(
      Summary(R"(device: "/cpu:0" input: ["a", "b:1", "^c"] @z=true @T=DT_FLOAT
                       @_class=["loc:@a"])"),
      R"({{node n}} = X[T=DT_FLOAT, _class=["loc:@a"], z=true, _device="/cpu:0"](a, b:1, ^c))");
}

// The expected texts follow SummarizeNodeDef of TensorFlow 2.19.1.
TEST(Summary, WritesValuesAsTensorFlowDoes) {
  std::string thirty;
  for (int i = 0; i < 30; ++i) thirty += " i: " + std::to_string(i);
  const Case cases[] = {
      {"", "<Unknown AttrValue type>"},
      {"list {}", "[]"},
      {"type: 999", ""},
      {"list { f: [0.1, 1e-7, 1234567, 0.123456789] }", "[0.1, 1e-07, 1234567, 0.123456791]"},
      {"s: '" + Repeated("abcdefg\\n", 9) + "'", R"("abcdefg\na...nabcdefg\n")"},
      {R"(list { b: true s: "x'" })", R"(["x\'"])"},
      {"list { shape {} shape { unknown_rank: true } }", "[[], <unknown>]"},
      {"func { name: 'g' attr { key: 'T' value { placeholder: 'T' } }"
       "                 attr { key: 'T2' value { i: 1 } } }",
       "g[T2=1, T=$T]"},
      {"list {" + thirty + " }", "[0, 1, 2, 3, 4, ..., 25, 26, 27, 28, 29]" + kHashOfThirty},
      {TensorOf("DT_FLOAT", {5}, "float_val: [1, 2]"),
       "Tensor<type: float shape: [5] values: 1 2 2...>"},
      {TensorOf("DT_INT32", {2, 2, 2}, "int_val: [0, 1, 2]"),
       "Tensor<type: int32 shape: [2,2,2] values: [[0 1][2...]]...>"},
      {TensorOf("DT_INT32", {3, 1}, "int_val: [0, 1, 2]"),
       "Tensor<type: int32 shape: [3,1] values: [0][1][2]>"},
      {TensorOf("DT_INT32", {2, 0}, ""), "Tensor<type: int32 shape: [2,0] values: >"},
      {TensorOf("DT_HALF", {}, "half_val: 11878"),
       "Tensor<type: half shape: [] values: 0.0999755859>"},
      {TensorOf("DT_COMPLEX64", {2, 2}, ""),
       "Tensor<type: complex64 shape: [2,2] values: ? ? ?...>"},
      {TensorOf("DT_STRING", {2}, R"(tensor_content: "\001\002abc")"),
       "Tensor<type: string shape: [2] values: a bc>"},
      {R"(tensor { dtype: DT_FLOAT tensor_content: "abc" })",
       R"(<Invalid TensorProto: dtype: DT_FLOAT tensor_content: "abc">)"},
      {TensorOf("DT_FLOAT", {-1}, ""),
       "<TensorProto: dtype: DT_FLOAT tensor_shape { dim { size: -1 } }>"},
  };
  for (const auto& [value, expected] : cases) {
    EXPECT_EQ(Summary("attr { key: 'k' value { " + value + " } }"),
              "{{node n}} = X[k=" + expected + "]()");
  }
}

TEST(Hover, TellsAllAboutANode) {
  EXPECT_EQ(HoverText(R"(
    node { name: "x" op: "Placeholder" device: "/cpu:0" @dtype=DT_FLOAT
           @shape={ shape { dim { size: -1 } dim { size: 3 } } } }
    node { name: "sum" op: "AddN" input: ["x", "x:0", "^x"] device: "/job:a" @N=2 @T=DT_FLOAT
           @_class=["loc:@x"]
           experimental_debug_info { original_node_names: ["p", "q"] original_func_names: "f" } }
    node { name: "twice" op: "Add" input: ["$0sum", "sum"] @T=DT_FLOAT }
    node { name: "then" op: "NoOp" input: "^sum" })"),
            R"({{node sum}} = AddN[N=2, T=DT_FLOAT, _class=["loc:@x"], _device="/job:a"](x, x:0, ^x)
AddN(inputs: N * T) -> (sum: T)
Inputs:
  inputs[0] = x: float [?,3]
  inputs[1] = x:0: float [?,3]
Runs after: x
Outputs:
  :0 sum: float [?,3]
Device: /job:a
Colocated with: x on /cpu:0
Consumers: twice, then (control)
Originally: p in f, q
)");
}

TEST(Hover, DecodesConstants) {
  ExpectHovers({
      {Constant(TensorOf("DT_INT32", {2}, R"(tensor_content: "\377\377\377\377\034\0\0\0")")),
       "Value: [-1, 28]\n"},
      {Constant(TensorOf("DT_FLOAT", {2, 2}, "float_val: [0.1, 2, 3]")),
       "Value: [[0.1, 2], [3, 3]]\n"},
      {Constant(TensorOf("DT_BOOL", {}, "bool_val: true")), "Value: true\n"},
      {Constant(TensorOf("DT_STRING", {1}, R"(string_val: "é\n")")), R"(Value: ["é\n"])"},
      {Constant(TensorOf("DT_FLOAT", {1000000000000000}, "float_val: 7")), "Value: all 7\n"},
      {Constant(TensorOf("DT_INT8", {99}, "int_val: [1, 2]")), ", 2, ...]\n"},
      {"node { @value={ " + TensorOf("DT_INT8", {1}, R"(tensor_content: "$0\377")") + " } }",
       "Value: [-1]\n"},
  });
}

TEST(Hover, LinksOnlyTheOpsThatHaveAPage) {
  for (const std::string op : {"Relu", "XlaSort", "FloatOutput", "_Arg"}) {
    const auto [text, cursor] = testing::WithCursor("node { op: '$0" + op + "' }");
    const std::string link = HoverAt(Analysis(text), cursor).value_or(Hover()).card.link;
    EXPECT_EQ(link.empty(), op != "Relu") << op;
  }
}

TEST(Hover, ExplainsOpsAttrsAndFields) {
  ExpectHovers({
      {R"(node { op: "Conv$02D" })", "  dilations: list(int) = [1, 1, 1, 1]\n"},
      {R"(node { op: "Conv$02D" })", "/tf/raw_ops/Conv2D\n"},
      {R"(node { op: "Conv2D" attr { key: "pad$0ding" } })",
       R"(Allowed: "SAME", "VALID", "EXPLICIT")"},
      {R"(node { op: "AddN" attr { key: "N" value { i: $02 } } })",
       "N: int >= 1\nRequired attr of"},
      {R"(node { op: "Custom" attr { key: "_cl$0ass" } })", "same device"},
      {R"(node { in$0put: "a" })", "repeated string input = 3\n"},
      {R"(node { at$0tr {} })", "map<string, AttrValue> attr = 5\n"},
      {R"(node { attr { value { $0i: 1 } } })", "Excludes: s, f, b"},
      {R"(lib$0rary { })", "Field of: tensorflow.GraphDef"},
      {R"(no$0de { name: "a" op: "NoOp" })", "{{node a}}"},
      {R"(node { op: "Cus$0tom" })", "nothing"},
      {R"(node { name: "a" input: "$0b" })", "nothing"},
      {R"(node { name: "a" } # no$0de)", "nothing"},
      {R"(item { na$0me: "a" })", "nothing"},
      {"$0", "nothing"},
  });
}

TEST(Hover, WorksInFunctions) {
  const auto library = [](std::string_view cursor_after) {
    std::string text = R"(node { name: "call" op: "Halve" @T=DT_HALF } library { function {
      signature { name: "Halve" input_arg { name: "x" type_attr: "T" }
                  output_arg { name: "y" type_attr: "T" } attr { name: "T" type: "type" } }
      node_def { name: "split" op: "Split" input: ["x", "x"] @num_split=2 @T=DT_FLOAT }
      ret { key: "y" value: "split:output:1" } } })";
    return text.insert(text.find(cursor_after) + cursor_after.size(), "$0");
  };
  ExpectHovers({
      {library(R"(op: "Ha)"), "DT_HALF"},
      {library(R"(name: "Ha)"), "x: T"},
      {library(R"(input: [")"), "x: T\nInput of: Halve\nConsumers: split\n"},
      {library(R"(key: ")"), "Returns: split:output:1"},
      {library(R"(value: ")"), ":1 output[1]: float (this one)"},
  });
}

// Returns a SavedModel that serves through a wrapper, with the cursor after `cursor_after`.
std::string WrappedModel(std::string_view cursor_after) {
  std::string text = R"(meta_graphs { graph_def {
    node { name: "x" op: "Placeholder" @dtype=DT_FLOAT @shape={ shape { dim { size: 3 } } } }
    node { name: "v" op: "VarHandleOp" @dtype=DT_FLOAT @shape={ shape {} } }
    node { name: "idle" op: "NoOp" }
    node { name: "init" op: "NoOp" }
    node { name: "call" op: "StatefulPartitionedCall" input: ["v", "v", "v", "v", "x"]
           @Tin={ list { type: [DT_RESOURCE, DT_RESOURCE, DT_RESOURCE, DT_RESOURCE, DT_FLOAT] } }
           @Tout={ list { type: DT_FLOAT } } @config_proto={ s: "\n\007" }
           @f={ func { name: "wrapper" } } }
    library {
      function {
        signature { name: "wrapper" input_arg: [
          { name: "a" type: DT_RESOURCE }, { name: "b" type: DT_RESOURCE },
          { name: "c" type: DT_RESOURCE }, { name: "d" type: DT_RESOURCE },
          { name: "image" type: DT_FLOAT }] output_arg { name: "scores" type: DT_FLOAT } }
        node_def { name: "inner" op: "PartitionedCall" input: "image" @f={ func { name: "model" } }
                   @Tin={ list { type: DT_FLOAT } } @Tout={ list { type: DT_FLOAT } } }
        ret { key: "scores" value: "inner:output:0" } }
      function {
        signature { name: "model" input_arg { name: "in" type: DT_FLOAT }
                    output_arg { name: "out" type: DT_FLOAT } control_output: "done" }
        node_def { name: "effect" op: "NoOp" }
        ret { key: "out" value: "in" } control_ret { key: "done" value: "effect" } } } }
    collection_def { key: "main_op" value { node_list { value: "init" } } }
    signature_def { key: "serve" value { inputs { key: "pixels" value { name: "x:0" } }
                                         outputs { key: "y" value { name: "call:0" } } } } })";
  return text.insert(text.find(cursor_after) + cursor_after.size(), "$0");
}

TEST(Hover, LeadsACallWithItsCalleeAndOutputs) {
  EXPECT_EQ(HoverText(WrappedModel(R"(name: "call)")), R"({{node call}} = StatefulPartitionedCall
Calls: wrapper (1 node)
Which wraps: model (1 node)
Outputs:
  :0 scores: float [3]
Inputs:
  image = x: float [3]
Resources: v, v, v, and 1 more
Attrs: Tin, Tout, config_proto
Signature output: y of serve
)");
  ExpectHovers({
      {R"(node { name: "$0w" op: "While" @cond={ func { name: "c" } } @body={ func { name: "b" } } }
          library { function { signature { name: "b" } } })",
       "Calls:\n  body = b (0 nodes)\n  cond = c (not in the library)\n"},
      {R"(library { function { signature { name: "f" } node_def { name: "$0again" op: "f" } } })",
       "Calls: f (1 node)\n"},
      {WrappedModel(R"(name: "wrap)"),
       "  image: DT_FLOAT\n  a, b and 2 more: DT_RESOURCE\noutputs:"},
  });
}

TEST(Hover, CountsEndpointsAndReturnsAsUses) {
  const Case cases[] = {
      {R"(name: "x)", "Signature input: pixels of serve\nConsumers: call\n"},
      {R"(name: "init)", "Named in: collection main_op\n"},
      {R"(name: "inner)", "Returned as: scores\n"},
      {R"(input_arg { name: "in)", "Returned as: out\n"},
      {R"(name: "effect)", "Returned as: done (control)\n"},
      {R"(name: "idle)", "Consumers: no node\n"},
  };
  for (const auto& [cursor_after, ending] : cases) {
    const std::string shown = HoverText(WrappedModel(cursor_after));
    EXPECT_TRUE(shown.ends_with(ending)) << shown;
  }
}

TEST(Hover, KnowsTheWeightsFile) {
  const Options options{.weights = std::make_shared<Weights>(
                            Weights{{"w", {"Const", true, DataType::kFloat, {3, 8}}}})};
  EXPECT_EQ(HoverText(R"(node { name: "m" op: "MatMul" input: "$0w" })", options),
            "w = Const: float [3,8]\nDefined in the weights file.\n");
  EXPECT_NE(HoverText(R"(node { name: "$0m" op: "MatMul" input: "w" })", options)
                .find("a = w: float [3,8]"),
            std::string::npos);
}

TEST(Hover, IsBoundedWhateverTheNode) {
  const std::string huge(100000, 'x');
  std::string text = R"(node { name: "$0a" op: "Split" @num_split=2000000000 device: ")" + huge +
                     '"' + Repeated(R"( input: "b" input: "^b")", 5000);
  for (int i = 0; i < 2000; ++i) text += " @k" + std::to_string(i) + "=1";
  text += " }" + Repeated(R"( node { name: "b" input: "a" })", 5000);
  const std::string shown = HoverText(text);
  EXPECT_NE(shown.find("and 4988 more"), std::string::npos);
  EXPECT_LT(shown.size(), 5000U);
}

TEST(Card, KeepsTheAuthorsTextOutOfMarkdown) {
  Card card{.headings = {"```\n# big"}};
  card.Add("Device", "`![x](y)\n\n<b>");
  EXPECT_EQ(ToMarkdown(card),
            "````text\n```\\n# big\n````\n\n**Device:** `` `![x](y)\\n\\n<b> ``\n");
}

}  // namespace
}  // namespace graphdef
