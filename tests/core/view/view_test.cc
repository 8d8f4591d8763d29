#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "core/view/dot.h"
#include "core/view/neighbourhood.h"
#include "core/view/overview.h"
#include "core/view/subject.h"
#include "tests/support/fixture.h"

namespace graphdef {
namespace {

using Lines = std::vector<std::string>;

std::string Source(std::string_view name) {
  return fmt::format(R"(node {{ name: "{}" op: "Placeholder" @dtype=DT_FLOAT }})"
                     "\n",
                     name);
}

std::string Relu(std::string_view name, std::string_view input) {
  return fmt::format(R"(node {{ name: "{}" op: "Relu" input: "{}" @T=DT_FLOAT }})"
                     "\n",
                     name, input);
}

std::string Chain(int length) {
  std::string text = Source("n0");
  for (int i = 1; i < length; ++i) text += Relu(fmt::format("n{}", i), fmt::format("n{}", i - 1));
  return text;
}

class Drawing {
 public:
  explicit Drawing(std::string_view text) : analysis_(testing::Expand(text)) {
    analysis_.RunPendingPasses();
    findings_ = analysis_.Diagnose().findings;
  }

  const Scope& scope() const { return *DefaultSubject(analysis_.model()).scope; }
  std::string TextOf(const Box& box) const { return analysis_.document().Text(box.span); }

  Picture Around(std::string_view name, size_t depth = kDefaultDepth,
                 size_t max_boxes = kDefaultMaxBoxes) const {
    return DrawNeighbourhood(analysis_, findings_, *scope().FindNode(name), depth, max_boxes);
  }
  Picture Whole(const OverviewOptions& options = {}) const {
    return DrawOverview(analysis_, findings_, scope(), options);
  }

 private:
  Analysis analysis_;
  std::vector<Finding> findings_;
};

Lines Boxes(const Picture& picture) {
  Lines lines;
  for (const Box& box : picture.boxes) {
    lines.push_back(box.label + (box.severity ? " !" + box.code : "") +
                    (box.outside ? " (outside)" : ""));
  }
  std::ranges::sort(lines);
  return lines;
}

Lines Arrows(const Picture& picture) {
  Lines lines;
  for (const Arrow& arrow : picture.arrows) {
    std::string line = picture.boxes[arrow.from].label + (arrow.is_control ? " ^> " : " -> ") +
                       picture.boxes[arrow.to].label;
    for (const std::string& label : arrow.labels) line += " " + label;
    lines.push_back(line + (arrow.on_cycle ? " (cycle)" : "") +
                    (arrow.closes_loop ? " (loop)" : ""));
  }
  std::ranges::sort(lines);
  return lines;
}

TEST(Neighbourhood, GoesAsDeepAsAskedEachWay) {
  const Drawing drawing(Chain(9));
  EXPECT_EQ(Boxes(drawing.Around("n4", 0)), (Lines{"n4"}));
  const Picture picture = drawing.Around("n4");
  EXPECT_EQ(Boxes(picture), (Lines{"n2", "n3", "n4", "n5", "n6"}));
  EXPECT_EQ(drawing.TextOf(picture.boxes[picture.focus.value()]), R"("n4")");
}

TEST(Neighbourhood, LabelsDataEdgesWithPortTypeAndShape) {
  const Drawing drawing(R"(
node { name: "x" op: "Placeholder" @dtype=DT_FLOAT @shape={ shape { dim { size: -1 } dim { size: 3 } } } }
node { name: "p" op: "Placeholder" @dtype=DT_BOOL @shape={ shape { } } }
node { name: "s" op: "Switch" input: "x" input: "p" @T=DT_FLOAT }
node { name: "y" op: "Relu" input: "s:1" input: "^p" @T=DT_FLOAT }
versions { producer: 27 })");
  EXPECT_EQ(Arrows(drawing.Around("s")),
            (Lines{"p -> s bool[]", "p ^> y", "s -> y :1 float[?,3]", "x -> s float[?,3]"}));
}

TEST(Neighbourhood, ShowsAnUndefinedInputWhereItIsWritten) {
  const Drawing drawing(Relu("y", "gone:1"));
  const Picture picture = drawing.Around("y");
  EXPECT_EQ(Boxes(picture), (Lines{"gone", "y !unknown-input"}));
  EXPECT_EQ(picture.boxes[1].kind, BoxKind::kUndefined);
  EXPECT_EQ(drawing.TextOf(picture.boxes[1]), R"("gone:1")");
}

TEST(Neighbourhood, DrawsACycleWholeBeyondTheDepth) {
  const Drawing drawing(Relu("a", "d") + Relu("b", "a") + Relu("c", "b") + Relu("d", "c"));
  EXPECT_EQ(Arrows(drawing.Around("a", 1)),
            (Lines{"a -> b float (cycle)", "b -> c float (cycle)", "c -> d float (cycle)",
                   "d -> a float (cycle)"}));
}

TEST(Neighbourhood, ALoopIsNoCycle) {
  const Drawing drawing(Source("x") + R"(
node { name: "m" op: "Merge" input: "x" input: "n" @T=DT_FLOAT @N=2 }
node { name: "n" op: "NextIteration" input: "m" @T=DT_FLOAT })");
  EXPECT_EQ(Arrows(drawing.Around("m")),
            (Lines{"m -> n float", "n -> m float (loop)", "x -> m float"}));
}

TEST(Neighbourhood, CountsWhatAHubLeavesOut) {
  std::string text = Source("hub");
  for (int i = 0; i < 100; ++i) text += Relu(fmt::format("r{}", i), "hub");
  const Drawing drawing(text);
  const Picture picture = drawing.Around("hub");
  ASSERT_EQ(picture.boxes.size(), 14u);
  EXPECT_EQ(picture.boxes.back().label, "88 more uses");

  const Picture capped = drawing.Around("hub", 2, 5);
  EXPECT_EQ(capped.boxes.size(), 5u);
  EXPECT_EQ(capped.caption, R"(Around "hub"; 96 boxes left out)");
}

TEST(Neighbourhood, ShowsAFunctionsArguments) {
  const Drawing drawing(R"(library { function {
  signature { name: "f" input_arg { name: "a" type: DT_FLOAT } input_arg { name: "b" type: DT_FLOAT } }
  node_def { name: "r" op: "Relu" input: "b" @T=DT_FLOAT }
} })");
  const Picture picture = drawing.Around("r");
  EXPECT_EQ(picture.caption, R"(Around "r" in function "f")");
  ASSERT_EQ(Arrows(picture), (Lines{"b -> r float"}));
  EXPECT_EQ(picture.boxes[1].kind, BoxKind::kArgument);
  EXPECT_EQ(drawing.TextOf(picture.boxes[1]), R"("b")");
}

std::string Layers() {
  return Source("x") + Relu("one/a/p", "x") + Relu("one/a/q", "one/a/p") +
         Relu("one/b", "one/a/q") + Relu("one_1", "one/b") + Relu("one_1/c", "one_1") +
         Relu("y", "one_1/c");
}

TEST(Overview, CollapsesNameScopes) {
  const Drawing drawing(Layers());
  const Picture picture = drawing.Whole({.focus = drawing.scope().FindNode("one/a/q")});
  EXPECT_EQ(Arrows(picture),
            (Lines{"one/ -> one_1/ float", "one_1/ -> y float", "x -> one/ float"}));
  EXPECT_EQ(picture.boxes[picture.focus.value()].detail, "3 nodes");
  EXPECT_EQ(ToDot(picture), ToDot(drawing.Whole()));
}

TEST(Overview, OpensANameScopeAmongItsNeighbours) {
  const Drawing drawing(Layers());
  EXPECT_EQ(Boxes(drawing.Whole({.name_scope = "one"})),
            (Lines{"a/", "b", "one_1/ (outside)", "x (outside)"}));
  EXPECT_EQ(Boxes(drawing.Whole({.name_scope = "one/a"})),
            (Lines{"one/b (outside)", "p", "q", "x (outside)"}));
  EXPECT_EQ(Boxes(drawing.Whole({.name_scope = "on"})), Lines{});
}

TEST(Overview, OpensANameScopeThatHoldsEverything) {
  const Picture picture = Drawing(Source("import/m/x") + Relu("import/m/xy", "import/m/x")).Whole();
  EXPECT_EQ(picture.caption, R"(2 nodes under "import/m")");
  EXPECT_EQ(Boxes(picture), (Lines{"x", "xy"}));
}

TEST(Overview, ANameScopeLeadsToTheFaultInIt) {
  const Drawing drawing(Source("x") + Relu("s/a", "x") + Relu("s/b", "gone"));
  const Picture picture = drawing.Whole();
  ASSERT_EQ(Boxes(picture), (Lines{"gone", "s/ !unknown-input", "x"}));
  EXPECT_NE(drawing.TextOf(picture.boxes[1]).find("gone"), std::string::npos);
}

TEST(Overview, KeepsFaultsWhenCapped) {
  const Picture picture =
      Drawing(Chain(1000) + R"(node { name: "last" op: "Rleu" })").Whole({.max_boxes = 3});
  EXPECT_EQ(Boxes(picture), (Lines{"last !unknown-op", "n0", "n1"}));
  EXPECT_EQ(picture.caption, "1001 nodes; 998 boxes left out");
}

TEST(Overview, CapsArrows) {
  std::string text;
  std::string inputs;
  for (int i = 0; i < 10; ++i) {
    text += fmt::format(R"(node {{ name: "n{}" op: "NoOp" {} }})", i, inputs);
    inputs += fmt::format(R"(input: "^n{}" )", i);
  }
  const Picture picture = Drawing(text).Whole({.max_boxes = 10});
  EXPECT_EQ(picture.arrows.size(), 30u);
  EXPECT_EQ(picture.caption, "10 nodes; 15 arrows left out");
}

TEST(Subject, IsTheNodeAtEitherEndOfItsLine) {
  const Lines texts = {
      "node { name: 'a' }\n$0node { name: 'b' }\nnode { name: 'c' }",
      "node { name: 'a' }\nnode { name: 'b' }$0\nnode { name: 'c' }",
      "node { name: 'a' }\r\nnode { name: 'b' }$0\r\nnode { name: 'c' }",
      "node { name: 'a' }\nnode { name: 'b' }$0",
  };
  for (const std::string& text : texts) {
    const testing::Marked marked = testing::WithCursor(text);
    const Analysis analysis(marked.text);
    const Subject subject = SubjectAt(analysis.model(), marked.cursor);
    ASSERT_NE(subject.node, nullptr) << text;
    EXPECT_EQ(subject.node->name(), "b") << text;
  }
}

}  // namespace
}  // namespace graphdef
