#include "core/function_item/bindings.h"
#include "core/function_item/function_body.h"
#include "core/function_item/function_item.h"
#include "core/names/lookup.h"
#include "core/refactor/remove_outputs.h"
#include "core/refactor/replace_input.h"
#include "core/refactor/swap_body.h"
#include "tests/core/refactor/graphs.h"

namespace graphdef::refactor {
namespace {

std::string Example() { return testing::ReadSource("examples/functions.pbtxt"); }

std::string Replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string BodyOf(const std::string& text, std::string_view name,
                   const std::vector<std::string>& attrs = {},
                   DefaultAttrs defaults = DefaultAttrs::kAsWritten) {
  const Analysis analysis(testing::Expand(text));
  const Function& function = FunctionNamed(*analysis.model().main_graph(), name);
  Arena arena;
  return FunctionBodyText(Instantiation(function, ParseBindings(function, attrs, arena)), defaults);
}

Refactor Replacing(const std::string& function, const std::string& input,
                   const std::string& value) {
  return [=](const Analysis& analysis, const Graph& graph) {
    return ReplaceInput(analysis, FunctionNamed(graph, function), input, value);
  };
}

Refactor Removing(const std::string& function, const std::string& output) {
  return [=](const Analysis& analysis, const Graph& graph) {
    return RemoveOutputs(analysis, FunctionNamed(graph, function), {output});
  };
}

Refactor Swapping(const std::string& function, const std::string& body) {
  return [=](const Analysis& analysis, const Graph& graph) {
    return SwapBody(analysis, FunctionNamed(graph, function), testing::Expand(body));
  };
}

TEST(FunctionItem, DescribesAFunctionAndACall) {
  const Analysis analysis(Example());
  const Graph& graph = *analysis.model().main_graph();
  EXPECT_EQ(DescribeFunction(FunctionNamed(graph, "square")),
            "function square\ninputs:\n  value: T\noutputs:\n  result: T\nattrs:\n  T: type\n"
            "nodes: 1\nstateful: no\nparametrised: types and body\n");
  EXPECT_NE(DescribeCall(CallsOf(NodeNamed(graph.scope, "y")).front()).find("value: T = DT_FLOAT"),
            std::string::npos);
}

TEST(FunctionBody, ExpandsListsAndPlaceholders) {
  const std::string function = R"(
signature { name: "f" input_arg { name: "xs" type_attr: "T" number_attr: "N" }
            output_arg { name: "y" type_attr: "T" }
            attr { name: "T" type: "type" } attr { name: "N" type: "int" } }
node_def { name: "_sum" op: "AddN" input: "xs" @T=$T @N=$N @_class={ list { s: "loc:@outer" } } }
ret { key: "y" value: "_sum:sum" })";
  const std::string body = BodyOf(function, "f", {"T=DT_INT32", "N=2"});
  EXPECT_EQ(testing::Findings(body), "");
  EXPECT_NE(body.find(testing::Expand(
                R"(name: "body_sum" op: "AddN" input: "xs_0" input: "xs_1" @T=DT_INT32 @N=2)")),
            std::string::npos)
      << body;
  EXPECT_NE(body.find("name: \"y_RetVal\"\n  op: \"_Retval\"\n  input: \"body_sum\""),
            std::string::npos);
  EXPECT_THROW(BodyOf(function, "f", {"T=DT_INT32"}), InputError);
  EXPECT_THROW(BodyOf(function, "f", {"T=DT_NONE", "N=2"}), InputError);
  EXPECT_THROW(BodyOf(function, "f", {"T=DT_INT32", "N=2000000000"}), InputError);
}

TEST(FunctionBody, CarriesOnlyTheFunctionsThatItNeeds) {
  const Analysis body(BodyOf(Example(), "doubled"));
  ASSERT_EQ(body.model().main_graph()->functions.size(), 1);
  EXPECT_EQ(body.model().main_graph()->functions.front()->name(), "scale");
}

TEST(FunctionBody, AddsDefaultsOnRequest) {
  const std::string function = R"(
signature { name: "f" input_arg { name: "x" type: DT_FLOAT } }
node_def { name: "m" op: "LeakyRelu" input: "x" @alpha={ f: 0.5 }})";
  const std::string node = R"(name: "m" op: "LeakyRelu" input: "x" @alpha={ f: 0.5 })";
  EXPECT_NE(BodyOf(function, "f").find(testing::Expand(node + "}")), std::string::npos);
  EXPECT_NE(BodyOf(function, "f", {}, DefaultAttrs::kAdded)
                .find(testing::Expand(node + " @T=DT_FLOAT }")),
            std::string::npos);
}

TEST(SwapBody, NeedsCallsToAgreeOnAttrs) {
  const std::string text = R"(
node { name: "x" op: "Placeholder" @dtype=DT_FLOAT }
node { name: "a" op: "f" input: "x" @slope={ f: 0.5 } }
library { function {
  signature { name: "f" input_arg { name: "x" type: DT_FLOAT } attr { name: "slope" type: "float" } }
  node_def { name: "r" op: "LeakyRelu" input: "x" @alpha=$slope }
} })";
  const Refactor swap = Swapping("f", BodyOf(text, "f", {"slope=0.5"}));
  ExpectNote(swap, text, R"("slope" no longer has an effect)");
  ExpectRefusal(swap, text + R"(node { name: "b" op: "f" input: "x" @slope={ f: 0.25 } })",
                R"(node "b" may pass a different value)");
}

TEST(SwapBody, WarnsOfNewState) {
  ExpectNote(Swapping("f", R"(node { name: "now" op: "Timestamp" })"), R"(signature { name: "f" })",
             "lacks is_stateful");
}

TEST(SwapBody, AnUneditedBodyChangesNothing) {
  for (const std::string name : {"scale", "doubled", "negated"}) {
    EXPECT_EQ(After(Example(), Swapping(name, BodyOf(Example(), name))), Example());
  }
}

TEST(SwapBody, RespellsForTheNewOps) {
  const std::string body = Replaced(BodyOf(Example(), "scale"), "Relu", "Tanh");
  EXPECT_EQ(After(Example(), Swapping("scale", body)),
            Replaced(Replaced(Example(), "Relu", "Tanh"), "clip:activations", "clip:y"));
}

TEST(SwapBody, AddsAndRemovesNodesAndFunctions) {
  ExpectEdit(Swapping("f", R"(
node { name: "in" op: "_Arg" @T=DT_FLOAT @index=0 }
# New.
node { name: "call" op: "g" input: "^in" }
node { name: "out" op: "_Retval" input: "in" @T=DT_FLOAT @index=0 }
library { function { signature { name: "g" } } })"),
             R"(
function {
  signature { name: "f" input_arg { name: "x" type: DT_FLOAT } output_arg { name: "y" type: DT_FLOAT } }
«  node_def { name: "old" op: "Neg" input: "x" @T=DT_FLOAT }→  # New.
  node_def { name: "call" op: "g" input: "^x" }»
  ret { key: "y" value: "«old:y:0→x»" }
}«→
function { signature { name: "g" } }»
)");
}

TEST(SwapBody, Refusals) {
  const std::string body = BodyOf(Example(), "doubled");
  ExpectRefusal(Swapping("scale", body), Example(), "needs 2 _Arg nodes");
  ExpectRefusal(Swapping("doubled", Replaced(body, "input: \"two\"", "input: \"too\"")), Example(),
                "of the body has an error");
  ExpectRefusal(Swapping("doubled", Replaced(body, "Multiplies", "Scales")), Example(),
                R"(its own version of "scale")");
}

TEST(ReplaceInput, UpdatesTheBodyAndEachCall) {
  ExpectEdit(Replacing("f", "a", "[1, 2]"), R"(
node { name: "i" op: "Placeholder" @dtype=DT_INT32 }
node { name: "x" op: "Placeholder" @dtype=DT_FLOAT }
node { name: "c" op: "f" «input: "i" »input: "x" }
node { name: "p" op: "PartitionedCall" input: [«"i", »"x"] @f={ func { name: "f" } }
       @Tin={ list { «type: DT_INT32 »type: DT_FLOAT } } @Tout=[DT_INT32] }
library { function {
  signature { name: "f" «input_arg { name: "a" type: DT_INT32 } »input_arg { name: "b" type: DT_FLOAT } output_arg { name: "y" type: DT_INT32 } }«→
  node_def { name: "a" op: "Const" @dtype=DT_INT32 @value={ tensor { dtype: DT_INT32 tensor_shape { dim { size: 2 } } int_val: [1, 2] } } }»
  node_def { name: "n" op: "Neg" input: ["a«→:output:0»", "^a"] @T=DT_INT32 }
  ret { key: "y" value: "a«→:output:0»" }
«  arg_attr { key: 0 value { } }
»  arg_attr { key: «1→0» value { } }
} }
)");
  ExpectRefusal(Replacing("negated", "0", "1"), Example(), R"(node "choice" (StatelessIf) relies)");
  ExpectRefusal(Replacing("scale", "factor", "two"), Example(),
                "not a valid value of type DT_FLOAT");
  ExpectRefusal(Replacing("scale", "2", "1"), Example(), "has no input");
  ExpectRefusal(Replacing("square", "0", "1"),
                Example() + R"(node { name: "n" op: "Placeholder" @dtype=DT_INT32 }
                               node { name: "other" op: "square" input: "n" @T=DT_INT32 })",
                "depends on the caller");
}

TEST(ReplaceInput, TakesTheShapeThatCallsPass) {
  const std::string text = R"(
node { name: "x" op: "Placeholder" @dtype=DT_FLOAT @shape={ shape { dim { size: 3 } } } }
node { name: "c" op: "f" input: "x" }
library { function { signature { name: "f" input_arg { name: "a" type: DT_FLOAT } } } })";
  EXPECT_NE(After(testing::Expand(text), Replacing("f", "a", "1"))
                .find("tensor_shape { dim { size: 3 } } float_val: 1"),
            std::string::npos);
  ExpectRefusal(Replacing("f", "a", "[1, 2]"), text, R"(shape [2], but node "c" passes [3])");
}

TEST(ReplaceInput, KeepsACallInItsBranch) {
  const std::string text = R"(
node { name: "p" op: "Placeholder" @dtype=DT_BOOL }
node { name: "s" op: "Switch" input: ["p", "p"] @T=DT_BOOL }
node { name: "c" op: "f" input: ["s:1", "p"] }
library { function { signature { name: "f" input_arg { name: "a" type: DT_BOOL }
                                           input_arg { name: "b" type: DT_BOOL } } } })";
  ExpectRefusal(Replacing("f", "a", "true"), text, R"(keeps node "c" in one branch)");
  ExpectNote(Replacing("f", "b", "true"), text, "updated 1 call");
}

TEST(RemoveOutputs, RenumbersPorts) {
  ExpectEdit(Removing("f", "0"), R"(
graph_def {
  node { name: "x" op: "Placeholder" @dtype=DT_FLOAT }
  node { name: "c" op: "f" input: "x" }
  node { name: "u" op: "Neg" input: ["c:«1→0»", "^c"] @T=DT_FLOAT }
  library {
    function {
      signature { name: "f" input_arg { name: "x" type: DT_FLOAT }
«                  output_arg { name: "a" type: DT_FLOAT }
»                  output_arg { name: "b" type: DT_FLOAT } }
«      ret { key: "a" value: "x" }
»      ret { key: "b" value: "x" }
    }
    function {
      signature { name: "g" input_arg { name: "x" type: DT_FLOAT } output_arg { name: "y" type: DT_FLOAT } }
      node_def { name: "c" op: "f" input: "x" }
      node_def { name: "p" op: "PartitionedCall" input: "c:b:0" @f={ func { name: "f" } }
                 @Tin=[DT_FLOAT] @Tout={ list { «type: DT_FLOAT »type: DT_FLOAT } } }
      ret { key: "y" value: "p:output:«1→0»" }
    }
  }
}
signature_def { key: "s" value { outputs { key: "o" value { name: "c:«1→0»" } } } }
)");
  ExpectRefusal(Removing("scale", "clipped"), Example(),
                R"(node "partitioned" reads the output "direct:1" of the call "direct")");
}

}  // namespace
}  // namespace graphdef::refactor
