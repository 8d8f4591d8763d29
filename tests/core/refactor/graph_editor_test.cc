#include "core/refactor/graph_editor.h"

#include "core/document/unfolding.h"
#include "core/names/lookup.h"
#include "core/refactor/inline.h"
#include "tests/core/refactor/graphs.h"

namespace graphdef::refactor {
namespace {

Refactor WithEditor(const std::function<void(GraphEditor&)>& edit) {
  return [=](const Analysis& analysis, const Graph& graph) {
    GraphEditor editor(analysis, graph);
    edit(editor);
    return editor.Finish();
  };
}

Refactor InliningAll() {
  return WithEditor([](GraphEditor& editor) { InlineAllCalls(editor); });
}

// One line for each top-level node after the refactor, such as `b = Neg(a, ^c)`.
std::string NodesAfter(std::string_view text, const Refactor& refactor) {
  std::string after = After(testing::Expand(text), refactor);
  if (after.starts_with("refused: ")) return after;
  const Analysis analysis(after);
  std::string lines = "\n";
  for (const Node* node : analysis.model().main_graph()->scope.nodes) {
    const NodeSyntax syntax(*node);
    std::vector<std::string> inputs;
    for (const Reference& input : node->inputs()) inputs.push_back(syntax.Of(input).String());
    lines +=
        std::string(node->name()) + " = " + std::string(node->op()) + "(" + Joined(inputs) + ")\n";
  }
  return lines;
}

TEST(GraphEditor, KeepsWhatItDoesNotChangeOverSeveralSteps) {
  const auto edit = [](GraphEditor& editor) {
    MutableScope& first = editor.top();
    first.ReplaceUses(first.TensorNamed("b"), first.TensorNamed("a"));
    first.Remove(*first.Find("b"));
    ASSERT_TRUE(editor.Commit());
    MutableScope& second = editor.top();
    MutableNode& c = *second.Find("c");
    c.SetInput(0, {&second.Add({"a", "Abs", c.inputs(), {}, {{"T", "type: DT_FLOAT"}}}, &c)});
    second.Rename(*second.Find("a"), "x");
    ASSERT_TRUE(editor.Commit());
    editor.top().Find("c")->SetOp("Exp");
  };
  ExpectEdit(WithEditor(edit), R"(# The input.
node { name: «"a"→"x"» op: 'Placeholder' @dtype=DT_FLOAT }  # fed
«node { name: "b" op: "Identity" input: "a" @T=DT_FLOAT }
»«→node { name: "a_1" op: "Abs" input: "x" @T=DT_FLOAT }
»# The output.
node { name: "c" op: «"Neg"→"Exp"» input: [«"b"→"a_1"»] @T=DT_FLOAT }
)");
}

TEST(GraphEditor, RenamesInSignaturesAndKeepsWhatTheyName) {
  const auto edit = [](GraphEditor& editor) {
    editor.top().Rename(*editor.top().Find("a"), "x");
    EXPECT_EQ(editor.top().RemoveUnneeded(), 1);
  };
  ExpectEdit(WithEditor(edit), R"(graph_def {
  node { name: «"a"→"x"» op: "Placeholder" @dtype=DT_FLOAT }
«  node { name: "unused" op: "NoOp" }
»}
signature_def { key: "s" value { outputs { key: "o" value { name: "«a→x»:0" dtype: DT_FLOAT } } } }
)");
}

TEST(GraphEditor, ChangesTheReturnsOfAFunction) {
  const auto edit = [](GraphEditor& editor) {
    MutableScope& body = editor.Edit(editor.graph().functions.front()->scope);
    body.ReplaceUses(body.TensorNamed("i"), body.TensorNamed("n"));
    body.Remove(*body.Find("i"));
  };
  ExpectEdit(WithEditor(edit), R"(library { function {
  signature { name: "f" input_arg { name: "x" type: DT_FLOAT } output_arg { name: "y" type: DT_FLOAT } «control_output: "done" »}
  node_def { name: "n" op: "Neg" input: "x" @T=DT_FLOAT }
«  node_def { name: "i" op: "Identity" input: "n:y:0" @T=DT_FLOAT }
»  ret { key: "y" value: «"i:output:0"→"n:y:0"» }
«  control_ret { key: "done" value: "i" }
»} }
)");
}

TEST(GraphEditor, KeepsALargeConstantOutOfTheText) {
  const Analysis analysis("");
  GraphEditor editor(analysis, *analysis.model().main_graph());
  const std::string content(4000, 'a');
  const std::vector<int64_t> dims = {1000};
  editor.top().Add({.name = "c",
                    .op = "Const",
                    .attrs = {{"dtype", TypeAttrText(DataType::kFloat)},
                              {"value", editor.TensorAttrText(DataType::kFloat, dims, content)}}});
  editor.Commit();
  editor.top().Find("c")->ReadAttr("value", [&](Field value) {
    EXPECT_EQ(value.Child("tensor").Child("tensor_content").String(), content);
  });
  const Refactoring result = editor.Finish();
  const std::string text = ApplyEdits("", result.edits);
  EXPECT_LT(text.size(), 500);
  EXPECT_NE(Unfold(text, result.binary.get()).find(content), std::string::npos);
}

TEST(GraphEditor, RefusesAResultWithANewError) {
  const auto edit = [](GraphEditor& editor) { editor.top().Find("a")->RemoveAttr("dtype"); };
  ExpectRefusal(WithEditor(edit), R"(node { name: "a" op: "Placeholder" @dtype=DT_FLOAT })",
                "missing-attr");
}

constexpr std::string_view kInlinedLibrary = R"(
library {
  function {
    signature { name: "inc" input_arg { name: "x" type_attr: "T" } output_arg { name: "y" type_attr: "T" }
                attr { name: "T" type: "type" } }
    node_def { name: "one" op: "Const" @dtype=DT_FLOAT @value={ tensor { dtype: DT_FLOAT float_val: 1 } } }
    # The sum.
    node_def { name: "sum" op: "Add" input: "x" input: "one:output:0" @T=$T }
    ret { key: "y" value: "sum:z:0" }
  }
  function {
    signature { name: "checked" input_arg { name: "x" type: DT_BOOL } output_arg { name: "y" type: DT_BOOL } }
    node_def { name: "check" op: "Assert" input: "x" input: "x" @T=[DT_BOOL] }
    ret { key: "y" value: "x" }
  }
}
node { name: "a" op: "Placeholder" @dtype=DT_FLOAT }
node { name: "p" op: "Placeholder" @dtype=DT_BOOL }
)";

std::string InlinedWith(std::string_view nodes) {
  const std::string lines = NodesAfter(std::string(kInlinedLibrary).append(nodes), InliningAll());
  const std::string_view inputs = "\na = Placeholder()\np = Placeholder()";
  return lines.starts_with(inputs) ? lines.substr(inputs.size()) : lines;
}

TEST(Inline, BindsAttrsAndKeepsTheNameOfAnOutput) {
  const std::string_view nodes = R"(node { name: "b" op: "inc" input: "a" @T=DT_FLOAT }
node { name: "c" op: "inc" input: "b" input: "^p" device: "/cpu:0" @T=DT_FLOAT }
)";
  EXPECT_EQ(InlinedWith(nodes), R"(
b/one = Const()
b/sum = Add(a, b/one)
c/one = Const(^p)
c/sum = Add(b/sum, c/one)
c = Identity(c/sum)
)");
  const std::string text =
      After(testing::Expand(std::string(kInlinedLibrary).append(nodes)), InliningAll());
  EXPECT_NE(text.find("# The sum.\nnode { name: \"c/sum\""), std::string::npos) << text;
  EXPECT_NE(text.find(R"(original_node_names: "sum" original_func_names: "inc")"),
            std::string::npos);
  EXPECT_EQ(text.find(R"(name: "inc")"), std::string::npos);
  EXPECT_NE(text.find(R"(name: "checked")"), std::string::npos);  // It was unused before.
}

TEST(Inline, WaitsForSideEffects) {
  EXPECT_EQ(InlinedWith(R"(node { name: "b" op: "checked" input: "p" }
node { name: "c" op: "LogicalNot" input: "b" }
)"),
            R"(
b/check = Assert(p, p)
b = Identity(p, ^b/check)
c = LogicalNot(b)
)");
}

TEST(Inline, KeepsTheBodyOfADeadCallDead) {
  EXPECT_EQ(InlinedWith(R"(node { name: "s" op: "Switch" input: ["a", "p"] @T=DT_FLOAT }
node { name: "b" op: "inc" input: "s:1" @T=DT_FLOAT }
)"),
            R"(
s = Switch(a, p)
b/x = Identity(s:1)
b/one = Const(^b/x)
b/sum = Add(b/x, b/one)
b = Identity(b/sum)
)");
}

TEST(Inline, LeavesARecursiveCall) {
  EXPECT_EQ(NodesAfter(R"(node { name: "a" op: "f" }
library { function { signature { name: "f" } node_def { name: "again" op: "f" } } })",
                       InliningAll()),
            "\na = f()\n");
}

}  // namespace
}  // namespace graphdef::refactor
