// The features that show a document's structure.
#include <gtest/gtest.h>

#include <array>

#include "core/features/call_hierarchy.h"
#include "core/features/folding.h"
#include "core/features/inlay_hints.h"
#include "core/features/outline.h"
#include "core/features/selection.h"
#include "core/features/semantic_tokens.h"
#include "tests/support/fixture.h"

namespace graphdef {
namespace {

using testing::Expand;

constexpr std::string_view kSavedModel = R"(meta_graphs {
  graph_def {
    node { name: "x" op: "Placeholder" @dtype=DT_FLOAT }
    node { name: "call" op: "PartitionedCall" input: "x" @f={ func { name: "outer" } } }
    library {
      function {
        signature { name: "outer" input_arg { name: "a" type: DT_FLOAT } }
        node_def { name: "s/one" op: "inner" input: "a" }
        node_def { name: "s/two" op: "Case" @branches={ list { func { name: "inner" }
                                                               func { name: "gone" } } } }
      }
      function { signature { name: "inner" input_arg { name: "b" type: DT_FLOAT } } }
    }
  }
  signature_def { key: "serve" value { inputs { key: "in" value { name: "x:0" } } } }
})";

bool Holds(Span outer, Span inner) { return outer.begin <= inner.begin && inner.end <= outer.end; }

std::string Show(const std::vector<OutlineItem>& items, Span parent) {
  std::string shown;
  for (const OutlineItem& item : items) {
    EXPECT_TRUE(Holds(parent, item.span) && Holds(item.span, item.name_span)) << item.name;
    shown += (shown.empty() ? "" : " ") + item.name;
    if (!item.children.empty()) shown += "(" + Show(item.children, item.span) + ")";
  }
  return shown;
}

std::string OutlineOf(std::string_view text, size_t limit = 100) {
  const Analysis analysis(Expand(text));
  return Show(Outline(analysis, limit), {0, analysis.document().size()});
}

std::string Nodes(std::initializer_list<std::string> names) {
  std::string text;
  for (const std::string& name : names) text += "node { name: '" + name + "' }\n";
  return text;
}

TEST(Outline, NestsByNameScopeAndFunction) {
  EXPECT_EQ(OutlineOf(Nodes({"a/b/c", "a/b/d/e", "a/b/d/f", "a", "ab/c", "a/g", "a/h/i"})),
            "a/b(a/b/c d(a/b/d/e a/b/d/f)) a ab/c a(a/g a/h/i)");
  EXPECT_EQ(OutlineOf(kSavedModel), "x call outer(s(s/one s/two)) inner serve");
  EXPECT_EQ(OutlineOf("meta_graphs { graph_def { node { name: 'a' } } } meta_graphs { graph_def {"),
            "graph 1(a) graph 2");
  EXPECT_EQ(OutlineOf("signature { name: 'f' } node_def: [{ name: 'a' }, {}]"), "f(a (unnamed))");
  EXPECT_EQ(OutlineOf("node { name: 'a' op:\nnode { name: ' ' }"), "a \" \"");
  EXPECT_EQ(OutlineOf(Nodes({"a", "b", "c", "d"}), 2), "a b 2 more nodes");
  EXPECT_EQ(OutlineOf("item { name: 'a' }"), "");
}

TEST(Symbols, AreFoundAcrossDocumentsBestFirst) {
  const Analysis first(Nodes({"o/u/t", "layout", "x"}));
  const Analysis second(Expand(kSavedModel));
  const std::array documents = {&first, &second};
  const auto find = [&](std::string_view query, size_t limit) {
    std::string shown;
    for (const FoundSymbol& found : FindSymbols(documents, query, limit)) {
      shown += std::to_string(found.document) + ":" + found.function + ":" + found.item.name + " ";
    }
    return shown;
  };
  EXPECT_EQ(find("OUT", 9), "1::outer 0::layout 0::o/u/t ");
  EXPECT_EQ(find("two", 9), "1:outer:s/two ");
  EXPECT_EQ(find("", 2), "1::outer 1::inner ");
}

TEST(Folding, FollowsBracketsAndComments) {
  const Analysis analysis(R"(# 0
# 1
library {  # 2
  # 3
  function {
    node_def {
      input: [
        "7"
      ]
      attr {
        key: "10"
    node_def {
      name: "12"
    }
  }
})");
  EXPECT_EQ(
      Folds(analysis.document(), 99),
      (std::vector<Fold>{{0, 1, true}, {2, 14}, {4, 13}, {5, 10}, {6, 7}, {9, 10}, {11, 12}}));
  EXPECT_EQ(Folds(analysis.document(), 6),
            (std::vector<Fold>{{0, 1, true}, {2, 14}, {4, 13}, {5, 10}, {11, 12}}));
  EXPECT_EQ(Folds(analysis.document(), 2), (std::vector<Fold>{{0, 1, true}, {2, 14}}));
  EXPECT_EQ(Folds(Analysis("a {\r\n b: 1\r\n}\r\nc {\r\n}").document(), 9),
            (std::vector<Fold>{{0, 1}}));
}

TEST(Selection, GrowsFromANameSegmentToTheText) {
  const auto [text, cursor] =
      testing::WithCursor("node{} library{function{node_def{input:'^a/b$0c:1' op:'X'}}}");
  std::vector<std::string> steps;
  for (const Span span : SelectionSpans(Analysis(text).document(), cursor)) {
    steps.push_back(text.substr(span.begin, span.size()));
  }
  const std::string node = "node_def{input:'^a/bc:1' op:'X'}";
  EXPECT_EQ(steps, (std::vector<std::string>{"bc", "a/bc", "^a/bc:1", "'^a/bc:1'",
                                             "input:'^a/bc:1'", node, "function{" + node + "}",
                                             "library{function{" + node + "}}", text}));
}

std::string TokensOf(std::string_view marked) {
  constexpr std::array kKinds = {"node", "arg", "fn", "attr", "device", "type", "enum"};
  const std::string text = Expand(marked);
  std::string shown;
  for (const SemanticToken& token : SemanticTokens(Analysis(text), {0, Offset(text.size())})) {
    shown += text.substr(token.span.begin, token.span.size()) + "=" +
             kKinds[static_cast<size_t>(token.kind)] + (token.is_definition ? "!" : "") +
             (token.is_constant ? "c" : "") + (token.is_registered_op ? "r" : "") +
             (token.is_deprecated ? "d" : "") + " ";
  }
  return shown;
}

TEST(SemanticTokens, TellNamesApart) {
  EXPECT_EQ(TokensOf("node { name: 'c' op: 'Const' device: '/cpu:0' }"
                     "node { name: '\\x61' op: 'TopK' input: ['c:1', '^gone', 'c'\n''] "
                     "attr { key: '_class' value { list { s: 'loc:@a' } } } }"
                     "node { op: 'Nope' name:"),
            "c=node!c Const=fnr /cpu:0=device '\\x61'=node! TopK=fnrd c=nodec _class=attr a=node ");
  EXPECT_EQ(TokensOf(kSavedModel),
            "x=node! Placeholder=fnr dtype=attr DT_FLOAT=type call=node! PartitionedCall=fnr "
            "x=node f=attr outer=fn outer=fn! a=arg! DT_FLOAT=type s/one=node! inner=fn a=arg "
            "s/two=node! Case=fnr branches=attr inner=fn inner=fn! b=arg! DT_FLOAT=type x=node ");
}

// The last line of the text, with its hints written in.
std::string Hinted(std::string_view marked, const Options& options = {}) {
  const std::string text = Expand(marked);
  const auto line = static_cast<Offset>(text.rfind('\n') + 1);
  std::vector<TextEdit> edits;
  for (const InlayHint& hint : InlayHints(Analysis(text, options), {line, Offset(text.size())})) {
    edits.push_back({{hint.offset, hint.offset}, "<" + hint.label + ">"});
  }
  return ApplyEdits(text, edits).substr(line);
}

TEST(InlayHints, NameArgumentsAndTensors) {
  EXPECT_EQ(Hinted("node { name: 'f' op: 'Placeholder' @dtype=DT_FLOAT "
                   "@shape={ shape { dim { size: -1 } dim { size: 3 } } } }"
                   "node { name: 'i' op: 'Placeholder' @dtype=DT_INT32 }"
                   "node { name: 'n' op: 'Neg' input: 'f' @T=DT_FLOAT }"
                   "node { op: 'ConcatV2' @N=2\ninput: ['f', 'gone', 'i', 'i', '^n'] }"),
            "input: [<values[0]:>'f'<float[?,3]>, <values[1]:>'gone', <axis:>'i'<int32>, "
            "'i'<int32>, '^n'] }");
  EXPECT_EQ(Hinted("signature { name: 'f' input_arg { name: 'k' type: DT_INT32 } }"
                   "node_def { name: 'u' op: 'Unpack' @T=DT_FLOAT @num=2 }"
                   "node_def { op: 'ConcatV2' @N=2\ninput: 'u:output' input: 'k' device: "),
            "input: <values:>'u:output'<2 tensors> input: <axis:>'k'<int32> device: ");
}

TEST(InlayHints, NameTheParametersOfACallee) {
  const auto hinted = [](const std::string& node) {
    return Hinted(
        "library { function { signature { name: 'f' input_arg { name: 'image' type: DT_FLOAT } } } "
        "}"
        "node { name: 'v' op: 'VarHandleOp' @dtype=DT_FLOAT @shape={ shape { dim { size: 3 } } } }"
        "node { " +
        node + " }");
  };
  const std::string f = "={ func { name: 'f' } } ";
  const std::string two = "={ list { type: [DT_FLOAT, DT_RESOURCE] } }";
  EXPECT_EQ(hinted("op: 'PartitionedCall' @f" + f + "@Tin" + two + "\ninput: ['a', 'v']"),
            "input: [<image:>'a', <args[1]:>'v'<resource of [3]>] }");
  EXPECT_EQ(hinted("op: 'If' @then_branch" + f + "\ninput: ['a', 'b']"),
            "input: [<cond:>'a', <image:>'b'] }");
  EXPECT_EQ(hinted("op: 'Case' @branches={ list { func { name: 'f' } } }\ninput: ['a', 'b']"),
            "input: [<branch_index:>'a', <image:>'b'] }");
  EXPECT_EQ(hinted("op: 'While' @body" + f + "\ninput: 'a'"), "input: <image:>'a' }");
  // A dataset's inputs are not the first arguments of its function.
  EXPECT_EQ(hinted("op: 'MapDataset' @f" + f + "\ninput: 'a'"), "input: <input_dataset:>'a' }");
}

TEST(InlayHints, ShowShapesFromOpenCvWeights) {
  const auto weights = std::make_shared<Weights>(
      Weights{{"w", {"Const", true, DataType::kFloat, {1, 1, 3, 8}, 24, true}}});
  EXPECT_EQ(Hinted("node { name: 'x' op: 'Placeholder' }"
                   "node { name: 'c' op: 'Conv2D' input: ['x', 'w'] }"
                   "node { name: 'f' op: 'Flatten' input: 'c' }"
                   "node { name: 'm' op: 'Mine'\ninput: ['c', 'f', 'w'] }",
                   {.dialect = Dialect::kOpenCv, .weights = weights}),
            "input: ['c'<[?,?,?,8]>, 'f'<[?,?]>, 'w'<float[1,1,3,8]>] }");
}

TEST(CallHierarchy, FollowsOpsAndFuncAttrs) {
  const std::string text = Expand(kSavedModel);
  const Analysis analysis(text);
  const auto name = [](const Scope* scope) {
    return scope->function != nullptr ? std::string(scope->function->name()) : "graph";
  };
  const auto show = [&](const std::vector<CallSites>& calls) {
    std::string shown;
    for (const CallSites& sites : calls) {
      shown += name(sites.other) + ":";
      for (const Span span : sites.spans) shown += text.substr(span.begin, span.size());
    }
    return shown;
  };
  const Scope* graph = CallableAt(analysis, text.find("call"));
  const Scope* outer = CallableAt(analysis, text.find("s/one"));
  const Scope* inner = CallableAt(analysis, text.find("inner"));
  EXPECT_EQ(name(graph) + name(outer) + name(inner), "graphouterinner");
  EXPECT_EQ(CallableAt(analysis, text.find("outer")), outer);
  EXPECT_EQ(show(OutgoingCalls(*graph)), "outer:\"outer\"");
  EXPECT_EQ(show(OutgoingCalls(*outer)), "inner:\"inner\"\"inner\"");
  EXPECT_EQ(show(IncomingCalls(*outer)), "graph:\"outer\"");
  EXPECT_EQ(show(IncomingCalls(*inner, 1)), "outer:\"inner\"");
  EXPECT_EQ(show(IncomingCalls(*graph)), "");
}

TEST(Structure, LongAnswersCanBeCancelled) {
  std::string text;
  for (int i = 0; i < 2000; ++i) text += "node {}\n";
  const Analysis analysis(text);
  const Span all{0, analysis.document().size()};
  const Interrupt cancelled([] { return true; });
  EXPECT_THROW(Outline(analysis, SIZE_MAX, cancelled), Interrupted);
  EXPECT_THROW(Folds(analysis.document(), SIZE_MAX, cancelled), Interrupted);
  EXPECT_THROW(SemanticTokens(analysis, all, SIZE_MAX, cancelled), Interrupted);
  EXPECT_THROW(InlayHints(analysis, all, SIZE_MAX, cancelled), Interrupted);
}

TEST(Structure, SpansStayInOrderInTextCutAnywhere) {
  const std::string whole = Expand(kSavedModel);
  for (Offset cut = 0; cut <= whole.size(); ++cut) {
    for (const std::string& text : {whole.substr(0, cut), std::string(whole).erase(cut, 1)}) {
      SCOPED_TRACE(text);
      const Analysis analysis(text);
      const Span all{0, analysis.document().size()};
      Show(Outline(analysis), all);
      Offset end = 0;
      for (const SemanticToken& token : SemanticTokens(analysis, all)) {
        ASSERT_TRUE(Holds({end, all.end}, token.span));
        end = token.span.end;
      }
      for (const InlayHint& hint : InlayHints(analysis, all)) ASSERT_LE(hint.offset, all.end);
      for (const Fold& fold : Folds(analysis.document(), 99)) {
        ASSERT_LT(fold.last_line, analysis.document().line_count());
      }
      Span inner{cut, cut};
      for (const Span span : SelectionSpans(analysis.document(), cut)) {
        ASSERT_TRUE(Holds(span, inner));
        inner = span;
      }
    }
  }
}

}  // namespace
}  // namespace graphdef
