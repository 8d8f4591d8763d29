// After edits, shapes equal those of a fresh open, and little is inferred again.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "core/shapes/shape_inference.h"
#include "tests/core/shapes/graph_text.h"
#include "tests/support/fixture.h"

namespace graphdef::testing {
namespace {

std::string Everything(Analysis& analysis) {
  std::string text = Mismatches(analysis);
  const Graph& graph = *analysis.model().main_graph();
  std::vector<const Scope*> scopes = {&graph.scope};
  for (const Function* function : graph.functions) scopes.push_back(&function->scope);
  for (const Scope* scope : scopes) {
    for (const Node* node : scope->nodes) {
      text +=
          fmt::format("{}={}\n", node->name(), ToString(analysis.shapes().OutputShape(*node, 0)));
    }
  }
  return text;
}

// A graph whose lines can each be drawn again: nodes, two function bodies and their fields.
class RandomGraph {
 public:
  explicit RandomGraph(unsigned seed) : random_(seed), lines_(kLines) {
    for (int line = 0; line < kLines; ++line) lines_[line] = Draw(line);
  }

  std::string Text() const {
    std::string text;
    for (const std::string& line : lines_) text += line;
    return text;
  }

  void Edit(Analysis& analysis) {
    const int line = Below(kLines);
    Offset begin = 0;
    for (int i = 0; i < line; ++i) begin += lines_[i].size();
    const Span span{begin, static_cast<Offset>(begin + lines_[line].size())};
    lines_[line] = Draw(line);
    analysis.Edit(span, lines_[line]);
  }

 private:
  static constexpr int kNodes = 20;
  static constexpr int kLines = kNodes + 10;

  int Below(int limit) { return static_cast<int>(random_() % limit); }
  std::string AnyOf(std::initializer_list<const char*> words) {
    return words.begin()[Below(static_cast<int>(words.size()))];
  }
  std::string AnyShape() { return AnyOf({"[2,2]", "[2,2]", "[?,2]", "[2,3]", "[2]"}); }
  // Now and then a later node, which may close a cycle.
  std::string Earlier(int line) {
    return fmt::format("n{}", Below(Below(30) == 0 ? kNodes : line));
  }

  std::string DrawNode(int line) {
    const std::string name = fmt::format("n{}", Below(40) == 0 ? Below(kNodes) : line);
    if (line < 3) return SourceText(name, AnyShape());
    const std::string one = Earlier(line);
    const std::string two = one + ' ' + Earlier(line);
    switch (Below(14)) {
      case 0:
        return Below(2) == 0 ? "" : NodeText(name, "Relu", one, "junk: 1");
      case 1:
        return NodeText(name, "Relu", one,
                        "@T=DT_FLOAT @_output_shapes={ list { " + ShapeText(AnyShape()) + " } }");
      case 2:
      case 3:
        return NodeText(name, AnyOf({"f", "g"}), one, "");
      case 4:
      case 5:
        return NodeText(name, "Merge", one + AnyOf({" back0", " back1"}), "@T=DT_FLOAT @N=2");
      case 6:
        return NodeText(name, "ConcatV2", two + " zero", "@T=DT_FLOAT @N=2");
      case 7:
      case 8:
      case 9:
        return NodeText(name, AnyOf({"MatMul", "AddV2"}), two);
      default:
        return NodeText(name, AnyOf({"Relu", "Identity"}), one);
    }
  }

  static std::string InBody(std::string node) { return node.insert(4, "_def"); }
  static std::string Opener(std::string_view name) {
    return fmt::format(
        R"(function {{ signature {{ name: "{}" input_arg {{ name: "a" type: DT_FLOAT }} )"
        R"(output_arg {{ name: "z" type: DT_FLOAT }} }} )",
        name);
  }

  std::string Draw(int line) {
    switch (line - kNodes) {
      case 0:
      case 1:
        return Expand(
            NodeText(fmt::format("back{}", line - kNodes), "NextIteration", Earlier(kNodes)));
      case 2:
        return Expand(SourceText("zero", AnyOf({"0", "1"})));
      case 3:
        return "library { " + Opener("f");
      case 4:
        return Expand(
            InBody(Below(2) == 0 ? NodeText("m", "AddV2", "a a") : NodeText("m", "g", "a", "")));
      case 5:
        return R"(ret { key: "z" value: ")" + AnyOf({"a", "m:z:0", "m:z:0"}) + "\" }\n";
      case 6:
        return Expand("@_input_shapes={ list { " + ShapeText(AnyShape()) + " } }\n");
      case 7:
        return "} " + Opener("g");
      case 8:
        return Expand(InBody(
            NodeText("m", AnyOf({"MatMul", "L2Loss", "Pow", "f"}), AnyOf({"a a", "a a", "a"}))));
      case 9:
        return "ret { key: \"z\" value: \"m:z:0\" } } }\n";
      default:
        return Expand(DrawNode(line));
    }
  }

  std::mt19937 random_;
  std::vector<std::string> lines_;
};

TEST(Incremental, RandomEditsMatchAFreshOpen) {
  uint64_t inferred_after_edits = 0;
  uint64_t inferred_afresh = 0;
  for (unsigned seed = 1; seed <= 8; ++seed) {
    RandomGraph graph(seed);
    Analysis edited(graph.Text());
    for (int step = 0; step < 100; ++step) {
      graph.Edit(edited);
      if (step % 3 == 0) graph.Edit(edited);
      Analysis fresh(graph.Text());
      ASSERT_EQ(Everything(edited), Everything(fresh)) << seed << ' ' << step << '\n'
                                                       << graph.Text();
      inferred_afresh += fresh.shapes().nodes_inferred();
    }
    inferred_after_edits += edited.shapes().nodes_inferred();
  }
  EXPECT_LT(inferred_after_edits, inferred_afresh * 2 / 3);
}

std::string Chain(int length) {
  std::string text = SourceText("n0", "[2,3]");
  for (int i = 1; i <= length; ++i) {
    text +=
        NodeText(fmt::format("n{}", i), i == 100 ? "L2Loss" : "Relu", fmt::format("n{}", i - 1));
  }
  return GraphText(text);
}

uint64_t InferredAfter(Analysis& analysis, std::string_view old_text, std::string_view new_text) {
  const uint64_t before = analysis.shapes().nodes_inferred();
  const auto begin = static_cast<Offset>(analysis.document().Text().find(old_text));
  analysis.Edit({begin, static_cast<Offset>(begin + old_text.size())}, new_text);
  return analysis.shapes().nodes_inferred() - before;
}

TEST(Incremental, StopsWhereAResultIsUnchanged) {
  Analysis analysis(Chain(500));
  EXPECT_EQ(analysis.shapes().nodes_inferred(), 501U);
  EXPECT_LE(InferredAfter(analysis, "Relu", "Tanh"), 2U);
  EXPECT_EQ(InferredAfter(analysis, "size: 3", "size: 4"), 101U);
  EXPECT_EQ(ShapesOf(analysis, "n99"), "[2,4]");
}

TEST(Incremental, GoesOnAfterAnInterruption) {
  const Analysis analysis(Chain(3000));
  OrderCache orders;
  orders.Get(analysis.model().main_graph()->scope);
  ShapeInference shapes(analysis.model(), orders);
  EXPECT_THROW(shapes.Run(Interrupt([] { return true; })), Interrupted);
  EXPECT_GT(shapes.nodes_inferred(), 0U);
  shapes.Run();
  EXPECT_EQ(shapes.nodes_inferred(), 3001U);
  EXPECT_EQ(ToString(shapes.OutputShape(*analysis.model().main_graph()->scope.nodes.back(), 0)),
            "[]");
}

}  // namespace
}  // namespace graphdef::testing
