// Shapes across nodes: folded constants, declarations, loops and calls.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "core/shapes/shape_inference.h"
#include "tests/core/shapes/graph_text.h"

namespace graphdef::testing {
namespace {

constexpr std::string_view kInt = "@T=DT_INT32";

std::string Declaring(std::string_view shapes) {
  return fmt::format("@T=DT_FLOAT @_output_shapes={{ list {{ {} }} }}", shapes);
}

std::string Library(const std::string& functions) { return "library {\n" + functions + "}\n"; }

// "flat" is [?,12], which the importer does not see: it does no arithmetic on a partial shape.
std::string Flattened() {
  return SourceText("x", "[?,3,4]") + SourceText("axes", "1,2") + SourceText("zero", "0") +
         SourceText("rest", "-1") + NodeText("shape", "Shape", "x") +
         NodeText("inner", "GatherV2", "shape axes zero",
                  "@Tparams=DT_INT32 @Tindices=DT_INT32 @Taxis=DT_INT32") +
         NodeText("width", "Prod", "inner zero", kInt) +
         NodeText("sizes", "Pack", "rest width", "@T=DT_INT32 @N=2") +
         NodeText("flat", "Reshape", "x sizes");
}

TEST(Folding, FollowsPartialShapes) {
  EXPECT_EQ(ShapesOf(Analysis(GraphText(Flattened())), "flat"), "[?,12]");
}

// "resized" has the height of "x", taken through floats: times 0.7, then through the op `rounding`.
std::string ScaledHeight(std::string_view rounding) {
  return SourceText("x", "[10]") + NodeText("shape", "Shape", "x") +
         NodeText("real", "Cast", "shape", "@SrcT=DT_INT32 @DstT=DT_FLOAT") +
         NodeText("scale", "Const", "",
                  "@dtype=DT_FLOAT @value={ tensor { dtype: DT_FLOAT float_val: 0.7 } }") +
         NodeText("scaled", "Mul", "real scale") + NodeText("rounded", rounding, "scaled") +
         NodeText("size", "Cast", "rounded", "@SrcT=DT_FLOAT @DstT=DT_INT32") +
         NodeText("resized", "Fill", "size scale");
}

TEST(Folding, FollowsFloatsWithTheirOwnRounding) {
  // In doubles, the product is just below 7.
  EXPECT_EQ(ShapesOf(Analysis(GraphText(ScaledHeight("Floor"))), "resized"), "[7]");
}

TEST(Folding, LeavesWhatKernelsOnlyApproximate) {
  EXPECT_EQ(ShapesOf(Analysis(GraphText(ScaledHeight("Exp"))), "resized"), "[?]");
}

TEST(Folding, WhatTheImporterMissesIsAWarning) {
  Analysis analysis(
      GraphText(Flattened() + SourceText("w", "[11,2]") + NodeText("m", "MatMul", "flat w")));
  EXPECT_TRUE(Mismatches(analysis).starts_with("warning m: MatMul needs equal inner"));
}

TEST(Folding, BehindASwitchOnlyTheImportersFaultsCount) {
  const std::string guarded = Flattened() + SourceText("w", "[11,2]") +
                              NodeText("p", "Placeholder", "", "@dtype=DT_BOOL") +
                              NodeText("s", "Switch", "w p");
  Analysis deduced(GraphText(guarded + NodeText("m", "MatMul", "flat s:1")));
  EXPECT_EQ(Mismatches(deduced), "");
  Analysis refused(GraphText(guarded + NodeText("m", "MatMul", "w s:1")));
  EXPECT_TRUE(Mismatches(refused).starts_with("error m:"));
}

TEST(Mismatch, IsReportedOnceWithTheOriginOfEachShape) {
  Analysis analysis(
      GraphText(SourceText("x", "[2,3]") + SourceText("v", "v[4,5]") + NodeText("r", "Relu", "x") +
                NodeText("w", "ReadVariableOp", "v", "@dtype=DT_FLOAT") +
                NodeText("m", "MatMul", "r w") + NodeText("next", "MatMul", "m x")),
      {.severities = {{"uninitialized-state", std::nullopt}}});
  analysis.RunPendingPasses();
  const std::vector<Finding> findings = analysis.Diagnose().findings;
  ASSERT_EQ(findings.size(), 1U);
  ASSERT_EQ(findings[0].notes.size(), 2U);
  EXPECT_EQ(findings[0].notes[0].message, R"(the shape [2,3] comes from "x" (Placeholder))");
  EXPECT_EQ(analysis.document().Text(findings[0].notes[1].span), R"("v")");
}

TEST(OutputShapes, AreMergedAndChecked) {
  const std::pair<std::string, std::string_view> cases[] = {
      {ShapeText("[5,?]"), ""},
      {ShapeText("[?,4]"),
       "error n: Relu gives [?,3] as output 0, but _output_shapes declares [?,4]\n"},
      {ShapeText("[-2,3]"), "error n: Relu has an invalid shape for output 0 in _output_shapes\n"},
      {"", "error n: Relu has 1 output, but _output_shapes lists 0 shapes\n"},
      {"shape { unknown_rank: true } shape {}",
       "warning n: Relu has 1 output, but _output_shapes lists 2 shapes\n"},
      {"i: 1", ""},
  };
  for (const auto& [declared, expected] : cases) {
    Analysis analysis(
        GraphText(SourceText("x", "[?,3]") + NodeText("n", "Relu", "x", Declaring(declared))));
    EXPECT_EQ(Mismatches(analysis), expected);
  }
  const Analysis analysis(GraphText(NodeText("n", "NoSuchOp", "", Declaring(ShapeText("[5,3]")))));
  EXPECT_EQ(ShapesOf(analysis, "n"), "[5,3]");
}

TEST(Placeholder, WithoutDimensionsIsUnknownInOldGraphs) {
  std::string text = GraphText(SourceText("x", "[]"));
  EXPECT_EQ(ShapesOf(Analysis(text), "x"), "[]");
  EXPECT_EQ(ShapesOf(Analysis(text.replace(text.find("2000"), 4, "21")), "x"), "<unknown>");
}

TEST(Loops, KeepWhatEveryIterationAgreesOn) {
  const auto loop = [](const std::string& body) {
    return GraphText(SourceText("x", "[2,3]") + SourceText("zero", "0") +
                     NodeText("enter", "Enter", "x", R"(@T=DT_FLOAT @frame_name="f")") +
                     NodeText("head", "Merge", "enter next", "@T=DT_FLOAT @N=2") + body +
                     NodeText("next", "NextIteration", "body"));
  };
  EXPECT_EQ(ShapesOf(Analysis(loop(NodeText("body", "Relu", "head"))), "head"), "[2,3] []");
  EXPECT_EQ(
      ShapesOf(Analysis(loop(NodeText("body", "ConcatV2", "head head zero", "@T=DT_FLOAT @N=2"))),
               "head"),
      "[?,3] []");
}

const std::string& Functions() {
  static const std::string text =
      Library(FunctionText("square", "a", NodeText("m", "MatMul", "a a"), "m:product:0") +
              FunctionText("outer", "a", NodeText("inner", "square", "a", ""), "inner:r:0") +
              FunctionText("same", "a", "", "a") +
              FunctionText("grow", "a",
                           SourceText("zero", "0") +
                               NodeText("c", "ConcatV2", "a a zero:output:0", "@T=DT_FLOAT @N=2"),
                           "c:output:0"));
  return text;
}

TEST(Calls, GiveEachCallerItsOwnShapes) {
  const Analysis analysis(GraphText(
      SourceText("x", "[2,2]") + SourceText("y", "[3,3]") + NodeText("first", "outer", "x", "") +
      NodeText("second", "PartitionedCall", "y",
               R"(@Tin=[DT_FLOAT] @Tout=[DT_FLOAT] @f={ func { name: "outer" } })") +
      NodeText(
          "either", "If", "x x",
          R"(@Tcond=DT_FLOAT @Tin=[DT_FLOAT] @Tout=[DT_FLOAT] @then_branch={ func { name: "same" } } @else_branch={ func { name: "grow" } })") +
      NodeText(
          "loop", "While", "x",
          R"(@T=[DT_FLOAT] @cond={ func { name: "same" } } @body={ func { name: "grow" } } @output_shapes={ list { shape { unknown_rank: true } } })") +
      Functions()));
  EXPECT_EQ(ShapesOf(analysis, "first"), "[2,2]");
  EXPECT_EQ(ShapesOf(analysis, "second"), "[3,3]");
  EXPECT_EQ(ShapesOf(analysis, "either"), "[?,2]");
  EXPECT_EQ(ShapesOf(analysis, "loop"), "[?,2]");
  EXPECT_EQ(ShapesOf(analysis, "m", "square"), "[?,?]");
}

TEST(Calls, NameTheCallThatExposesAFault) {
  Analysis analysis(GraphText(SourceText("x", "[2,3]") + NodeText("call", "outer", "x", "") +
                              NodeText("again", "square", "x", "") + Functions()));
  EXPECT_EQ(
      Mismatches(analysis),
      R"(error m: MatMul needs equal inner dimensions, but gets 3 and 2: a is [2,3] from "a", )"
      R"(b is [2,3] from "a" (when called by "call"))"
      "\n");
}

TEST(Calls, SpareABranchThatMayNeverRun) {
  Analysis analysis(GraphText(
      SourceText("x", "[2,3]") +
      NodeText(
          "either", "If", "x x",
          R"(@Tcond=DT_FLOAT @Tin=[DT_FLOAT] @Tout=[DT_FLOAT] @then_branch={ func { name: "same" } } @else_branch={ func { name: "square" } })") +
      Functions()));
  EXPECT_EQ(Mismatches(analysis), "");
}

TEST(Calls, BodiesUseDeclaredArguments) {
  const Analysis analysis(GraphText(Library(FunctionText(
      "f", "a b", NodeText("m", "MatMul", "a b"), "m:product:0",
      fmt::format(
          "@_input_shapes={{ list {{ {} shape {{ unknown_rank: true }} }} }} arg_attr {{ key: 1 "
          "value {{ @_output_shapes={{ list {{ {} }} }} }} }}",
          ShapeText("[2,3]"), ShapeText("[3,5]"))))));
  EXPECT_EQ(ShapesOf(analysis, "m", "f"), "[2,5]");
}

TEST(Calls, RecursionIsUnknown) {
  const Analysis analysis(
      GraphText(SourceText("x", "[2]") + NodeText("call", "f", "x", "") +
                Library(FunctionText("f", "a", NodeText("c", "f", "a", ""), "c:r:0"))));
  EXPECT_EQ(ShapesOf(analysis, "call"), "<unknown>");
}

TEST(Calls, WorkIsBoundedWhenEveryCallHasNewShapes) {
  std::string functions = FunctionText("f0", "a", "", "a");
  for (int level = 1; level <= 22; ++level) {
    const std::string callee = fmt::format("f{}", level - 1);
    functions += FunctionText(fmt::format("f{}", level), "a",
                              SourceText("pad", "0,1/1") + NodeText("p", "Pad", "a pad:output:0") +
                                  NodeText("b", callee, "p:output:0", "") +
                                  NodeText("c", callee, "b:r:0", ""),
                              "c:r:0");
  }
  const Analysis analysis(
      GraphText(SourceText("x", "[1]") + NodeText("call", "f22", "x", "") + Library(functions)));
  EXPECT_LT(analysis.shapes().nodes_inferred(), 100'000U);
}

}  // namespace
}  // namespace graphdef::testing
