#include "core/features/completion.h"

#include <gtest/gtest.h>
#include <re2/re2.h>

#include <algorithm>

#include "tests/support/fixture.h"

namespace graphdef {
namespace {

const std::string kSources = R"(
node { name: "f" op: "Placeholder" device: "/job:ps" @dtype=DT_FLOAT
       @shape={ shape { dim { size: -1 } dim { size: 3 } } } }
node { name: "i" op: "Placeholder" @dtype=DT_INT32 }
node { name: "u" op: "Unique" input: "f" @T=DT_FLOAT }
node { name: "n" op: "NoOp" }
)";

std::string InFunction(const std::string& body) {
  return R"(meta_graphs { graph_def { node { name: "top" op: "Placeholder" @dtype=DT_FLOAT }
library { function {
  signature { name: "fn" input_arg { name: "x" type: DT_FLOAT } input_arg { name: "k" type: DT_INT32 }
              output_arg { name: "y" type: DT_INT32 } output_arg { name: "z" type: DT_FLOAT }
              attr { name: "U" type: "type" } control_output: "done" }
  node_def { name: "u" op: "Unique" input: "x" @T=DT_FLOAT }
)" + body +
         "\n} } } }";
}

// The first `count` labels.
std::string Labels(const std::string& marked, size_t count = SIZE_MAX) {
  const auto [text, cursor] = testing::WithCursor(marked);
  std::string labels;
  for (const CompletionItem& item : Complete(Analysis(text), cursor).items) {
    if (count-- == 0) break;
    labels += (labels.empty() ? "" : " ") + item.label;
  }
  return labels;
}

CompletionItem ItemIn(const Completions& completions, std::string_view label) {
  const auto item = std::ranges::find(completions.items, label, &CompletionItem::label);
  return item != completions.items.end() ? *item : CompletionItem{.edit = {.text = "NOT OFFERED"}};
}

std::string Accepted(const std::string& marked, std::string_view label, bool snippets = true) {
  const auto [text, cursor] = testing::WithCursor(marked);
  const Completions completions = Complete(Analysis(text), cursor, {.snippets = snippets});
  CompletionItem item = ItemIn(completions, label);
  item.other_edits.push_back(item.edit);
  return ApplyEdits(text, item.other_edits);
}

TEST(Completion, SetsTheTypeAttrToThatOfTheChosenInput) {
  const auto type_after = [](const std::string& fields, std::string_view label) {
    const std::string text = Accepted(kSources + "node { " + fields + " }", label);
    const size_t last = text.rfind("DT_");
    return text.substr(last, text.find(' ', last) - last);
  };
  EXPECT_EQ(type_after("op: 'Mul' input: ['x$0', 'y'] @T=DT_FLOAT", "i"), "DT_INT32");
  EXPECT_EQ(type_after("op: 'Mul' input: ['x', 'u:$0'] @T=DT_FLOAT", "u:1"), "DT_INT32");
  EXPECT_EQ(type_after("op: 'IdentityN' input: '$0' @T={ list { type: DT_FLOAT } }", "i"),
            "DT_INT32");
  // Another input needs the dtype, the op has no such dtype, or the input is no tensor.
  EXPECT_EQ(type_after("op: 'Mul' input: ['f', '$0'] @T=DT_FLOAT", "i"), "DT_FLOAT");
  EXPECT_EQ(type_after("op: 'Softmax' input: '$0' @T=DT_FLOAT", "i"), "DT_FLOAT");
  EXPECT_EQ(type_after("op: 'Neg' input: '^$0' @T=DT_FLOAT", "^i"), "DT_FLOAT");
}

TEST(Completion, HidesTheTestOpsOfATargetButNotAUsersOpOfThatName) {
  const auto offers_binary = [](const std::shared_ptr<OpRegistry>& ops) {
    const auto [text, cursor] = testing::WithCursor("node { op: 'Binar$0' }");
    return !ItemIn(Complete(Analysis(text, {.ops = ops}), cursor), "Binary").label.empty();
  };
  const auto ops = std::make_shared<OpRegistry>(true);
  ops->AddRelease(BuiltinTarget("tensorflow@2.19")->releases.front());
  EXPECT_FALSE(offers_binary(ops));
  ops->Add("op { name: 'Binary' output_arg { name: 'bits' type: DT_BOOL } }");
  EXPECT_TRUE(offers_binary(ops));
}

TEST(Completion, OffersWhatFitsThePlace) {
  const std::pair<std::string, const char*> cases[] = {
      // Fields.
      {"$0", "node versions version library debug_info"},
      {"nod$0", "node"},
      {"versions {}\nlibrary {}\n$0", "node version debug_info"},
      {"library {$0", "function gradient registered_gradients"},
      {"library {\n  fu$0\n}", "function"},
      {"node { name: 'a' op: 'X' de$0 }", "device experimental_debug_info"},
      {"node { name: 'a'\n  dev$0\nnode { name: 'b' }", "device"},
      {"node { name: 'a' attr { key: 'k' value { i: 1 $0 } } }", ""},
      {"node { op: 'Cast' @SrcT=DT_FLOAT attr$0 }", "attr attr DstT attr Truncate"},
      {"node: [{ name: 'a' }, { nam$0 }]", "name"},
      // Nowhere.
      {"node { # na$0\n}", ""},
      {"node {} # no$0", ""},
      {"node { op: 'Relu'$0 }", ""},
      {"node { name: '$0' }", ""},
      {"item { id: 1 $0 }", ""},
      // TensorFlow's test ops, only once the file uses them.
      {"node { op: 'TwoFloatOutp$0' }", ""},
      {"node { op: 'TwoRefsI$0' }", ""},
      {"node { op: 'TwoFloatOutputs' } node { op: 'TwoFloatOutp$0' }", "TwoFloatOutputs"},
      // Attrs and their values.
      {"node { op: 'BiasAdd' attr { key: '$0' } }", "T data_format _class"},
      {"node { attr { key: '$0' } op: 'BiasAdd' @T=DT_FLOAT }", "data_format _class"},
      {"node { op: 'BiasAdd' attr { key: 'data_format' value { s: $0 } } }", "NHWC NCHW"},
      {"node { op: 'Shape' attr { key: 'out_type' value { type: $0 } } }", "DT_INT32 DT_INT64"},
      {"node { op: 'MatMul' attr { key: 'transpose_a' value { b: $0", "true false"},
      {"node { experimental_type { type_id: TFT_PRO$0 } }", "TFT_PRODUCT"},
      // Inputs: the right dtype first, then the nearest.
      {kSources + "node { op: 'Neg' input: '$0' @T=DT_FLOAT }", "u f u:1 i"},
      {kSources + "node { op: 'Neg' input: $0 @T=DT_INT32 }", "u:1 i u f"},
      {kSources + "node { op: 'Mul' input: ['i', '$0'] }", "u:1 i u f"},
      {kSources + "node { op: 'Mul'\n input: '$0\n input: 'i' }", "u:1 i u f"},
      {kSources + "node { op: 'Neg' input: \"$0 attr { key: \"T\" value { type: DT_INT32 } } }",
       "u:1 i u f"},
      {kSources + "node { op: 'ConcatV2' input: ['f', 'f', '$0'] @N=2 @T=DT_FLOAT }", "u:1 i u f"},
      {kSources + "node { op: 'Neg' attr { key: 'T' value { type: DT_INT32 }\n input: '$0",
       "u:1 i u f"},
      {kSources + "node { op: 'Neg' input: 'u:$0' }", "u:0 u:1"},
      {kSources + "node { op: 'Neg' input: '^$0' }", "^n ^u ^i ^f"},
      {kSources + "node { op: 'Neg' input: 'f' input: 'n$0' }", "^n"},
      // A snippet's placeholder is the name of the op's argument, and hides no tensor.
      {kSources + "node { op: 'Relu' input: 'features$0' @T=DT_FLOAT }", "u f u:1 i"},
      {kSources + "node { op: 'Relu' input: 'feature$0' @T=DT_FLOAT }", ""},
      {InFunction("node_def { op: 'Mul' input: ['x', 'y$0'] @T=DT_INT32 }"), "k u:idx:0 x u:y:0"},
      // Cycles last, but for the back edge of a loop.
      {"node { name: 'a' op: 'Neg' input: '$0' @T=DT_FLOAT }"
       "node { name: 'b' op: 'Neg' input: 'a' @T=DT_FLOAT }"
       "node { name: 'c' op: 'Placeholder' input: '^b' @dtype=DT_FLOAT }"
       "node { name: 'd' op: 'Placeholder' @dtype=DT_INT32 }",
       "d b c"},
      {"node { name: 'm' op: 'Merge' input: '$0' @T=DT_FLOAT @N=2 }"
       "node { name: 'b' op: 'Neg' input: 'm' @T=DT_FLOAT }"
       "node { name: 'next' op: 'NextIteration' input: 'b' @T=DT_FLOAT }",
       "next b"},
      // Colocations and devices.
      {kSources + "node { name: 'c' attr { key: '_class' value { list { s: 'loc:@$0' } } } }",
       "loc:@n loc:@u loc:@i loc:@f"},
      {kSources + "node { device: '/$0' }", "/job:ps /device:CPU:0 /device:GPU:0"},
      // Functions and meta graphs.
      {InFunction("node_def { op: 'Neg' input: '$0' @T=DT_INT32 }"), "k u:idx:0 x u:y:0"},
      {InFunction("node_def { op: 'Neg' input: 'u:i$0' }"), "u:idx:0"},
      {InFunction("node_def { attr { key: 'T' value { placeholder: '$0' } } }"), "U"},
      {InFunction("node_def { attr { key: 'f' value { func { name: '$0' } } } }"), "fn"},
      {InFunction("node_def { attr { value { func { name: 'fn' attr { key: '$0' } } } } }"), "U"},
      {InFunction("ret { key: 'y' value: 'k' } ret { key: '$0' }"), "z"},
      {InFunction("ret { key: 'z' value: '$0' }"), "x u:y:0 k u:idx:0"},
      {InFunction("control_ret { key: '$0' }"), "done"},
      {InFunction("control_ret { key: 'done' value: '$0' }"), "u"},
      {"graph_def {" + kSources +
           "} signature_def { value { inputs { value { name: '$0' dtype: DT_INT32 } } } }",
       "u:1 i:0 u:0 f:0"},
      {"graph_def { node { name: 'a' op: 'Const' } } signature_def { value { inputs { value {"
       " coo_sparse { values_tensor_name: '$0' } } } } }",
       "a:0"},
      {"graph_def { node { name: 'a' } } object_graph_def { nodes { constant { operation: '$0'",
       "a"},
  };
  for (const auto& [text, labels] : cases) EXPECT_EQ(Labels(text), labels) << text;
}

TEST(Completion, PutsTheLikeliestFirst) {
  EXPECT_EQ(Labels("node { op: 'relu$0' }", 2), "Relu Relu6");
  EXPECT_EQ(Labels(InFunction("node_def { op: 'fn$0' }"), 1), "fn");
  EXPECT_EQ(Labels("node { op: 'Conv2D' attr { key: 'strides' value { $0 } } }", 1), "list");
  EXPECT_EQ(Labels("node { op: 'Conv2D' attr { key: 'strides' value { list { $0", 1), "i");
  EXPECT_EQ(Labels("node { attr { value { tensor { dtype: DT_INT64 $0 } } } }", 1), "int64_val");
  EXPECT_EQ(Labels(kSources + "node { op: 'Neg' input: 'i' attr { key: 'T' value { type: $0", 1),
            "DT_INT32");
}

TEST(Completion, WritesWhatIsMissing) {
  const char* const cases[][3] = {
      {"node { op: 'Ne$0x' input: 'a' }", "Neg", "node { op: 'Neg' input: 'a' }"},
      {"node { op: \"Ne$0 input: \"a\" }", "Neg", "node { op: \"Neg\" input: \"a\" }"},
      {"node { op: Ne$0 input: 'a' }", "Neg", "node { op: \"Neg\" input: 'a' }"},
      {"node { op:$0 } node { op: 'NoOp' }", "NoOp", "node { op: \"NoOp\" } node { op: 'NoOp' }"},
      {"node { na$0me: 'a' }", "name", "node { name: 'a' }"},
      {"n$0", "node", "node {\n\tname: \"${1}\"\n\top: ${2}\n}"},
      {"node {\r\n  op: \"Pac$0\"\r\n}", "Pack",
       "node {\r\n  op: \"Pack\"\ninput: \"${1:values}\"\nattr { key: \"N\" value { i: ${2:1} } }\n"
       "attr { key: \"T\" value { type: ${3:DT_FLOAT} } }\r\n}"},
      {"node { op: 'Conv2D' attr { key: 'pa$0' } }", "padding",
       "node { op: 'Conv2D' attr { key: 'padding' value { s: \"${1|SAME,VALID,EXPLICIT|}\" } } }"},
      // A file's own text never turns into snippet syntax.
      {"node { op: \"$0\" } library { function { signature { name: '${1:\"' "
       "input_arg { name: '$x}' } } } }",
       "${1:\"",
       "node { op: \"\\${1:\\\\\"\" input: \"${1:\\$x\\}}\" } library { function { signature { "
       "name: '${1:\"' input_arg { name: '$x}' } } } }"},
  };
  for (const auto& [text, label, expected] : cases) EXPECT_EQ(Accepted(text, label), expected);
  EXPECT_EQ(Accepted("node { op: 'Pac$0' }", "Pack", /*snippets=*/false), "node { op: 'Pack' }");
  EXPECT_EQ(Accepted("node { na$0 }", "name", /*snippets=*/false), "node { name:  }");
}

TEST(Completion, EveryOpGivesANodeWithAllItsInputsAndAttrs) {
  const RE2 stop(R"(\$\{\d+(?:[:|]([^,|}]*)[^}]*)?\})");
  const auto [text, cursor] = testing::WithCursor("node { name: 'a' op: '$0' }\n");
  const Completions all = Complete(Analysis(text), cursor, {.limit = 10'000});
  ASSERT_GT(all.items.size(), 1500U);
  std::string graph;
  for (CompletionItem item : all.items) {
    RE2::GlobalReplace(&item.edit.text, stop, "\\1");
    graph += ApplyEdits(text, {item.edit});
  }
  const Analysis analysis(graph);
  for (const Node* node : analysis.model().main_graph()->scope.nodes) {
    SCOPED_TRACE(node->op());
    ASSERT_FALSE(node->damaged);
    EXPECT_EQ(node->type->inputs.size(), node->input_count);
    for (const AttrDef& attr : node->type->op->attrs) {
      const AttrValue* value = node->type->Find(attr.name);
      EXPECT_TRUE(value != nullptr && attr.Accepts(*value)) << attr.name;
    }
  }
}

TEST(Completion, ShowsDtypeAndShape) {
  const auto [text, cursor] = testing::WithCursor(kSources + "node { input: '$0' }");
  EXPECT_EQ(ItemIn(Complete(Analysis(text), cursor), "f").detail, "float[?,3] Placeholder");
}

TEST(Completion, BoundsTheListButKeepsAnExactMatch) {
  std::string graph =
      "node { name: 'x' op: 'Placeholder' @dtype=DT_INT32 }\n"
      "node { name: 'many' op: 'Unpack' @T=DT_FLOAT @num=2000000000 }\n";
  for (int i = 0; i < 1000; ++i) {
    graph += "node { name: 'x" + std::to_string(i) + "' op: 'Placeholder' @dtype=DT_FLOAT }\n";
  }
  for (const auto& [typed, first, last] :
       {std::array{"x", "x999", "x"}, std::array{"many:", "many:0", "many:199"}}) {
    const auto [text, cursor] =
        testing::WithCursor(graph + "node { op: 'Neg' input: '" + typed + "$0' @T=DT_FLOAT }");
    const Completions completions = Complete(Analysis(text), cursor);
    EXPECT_TRUE(completions.incomplete);
    ASSERT_EQ(completions.items.size(), 200U);
    EXPECT_EQ(completions.items.front().label, first);
    EXPECT_EQ(completions.items.back().label, last);
  }
}

TEST(Completion, EditsTouchTheCursorAtEveryStageOfTyping) {
  const std::string whole = testing::Expand(InFunction("ret { key: \"y\" value: \"u:idx:0\" }"));
  const std::string tail = "\n} } } }";
  int offered = 0;
  for (Offset cursor = 0; cursor <= whole.size(); ++cursor) {
    for (const std::string& text :
         {whole, whole.substr(0, cursor), whole.substr(0, cursor) + tail}) {
      for (const CompletionItem& item : Complete(Analysis(text), cursor, {.limit = 2}).items) {
        ASSERT_TRUE(item.edit.span.Touches(cursor) && item.edit.span.end <= text.size()) << text;
        ++offered;
      }
    }
  }
  EXPECT_GT(offered, 1000);
}

}  // namespace
}  // namespace graphdef
