// Shape functions, one node at a time.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <set>

#include "core/shapes/pattern.h"
#include "core/shapes/probed_patterns.h"
#include "core/shapes/shape_function.h"
#include "core/text/split.h"
#include "tests/core/shapes/graph_text.h"

namespace graphdef::testing {
namespace {

struct Case {
  std::string_view op;
  std::string_view inputs;  // see SourceText
  std::string_view attrs;   // beside T, which is float
  std::string_view expected;
};

std::string TextOf(const Case& test) {
  std::string text;
  std::string names;
  int count = 0;
  for (std::string_view rest = test.inputs; !rest.empty(); ++count) {
    const std::string name(1, static_cast<char>('a' + count));
    text += SourceText(name, TakeUntil(rest, ' '));
    names += name + ' ';
  }
  return GraphText(text + NodeText("n", test.op, names, fmt::format("@T=DT_FLOAT {}", test.attrs)));
}

constexpr std::string_view kValid = R"(@strides=[1,2,2,1] @padding="VALID")";

TEST(ShapeFunctions, GiveShapes) {
  const Case cases[] = {
      {"Relu", "[?,3]", "", "[?,3]"},
      {"AddV2", "[?,1,3] [4,1]", "", "[?,4,3]"},
      {"AddV2", "[?] [1]", "", "[?]"},
      {"AddV2", "[?] [5]", "", "[5]"},
      {"AddV2", "<unknown> [5]", "", "<unknown>"},
      {"AddN", "[?,2] [3,?]", "@N=2", "[3,2]"},
      {"MatMul", "[3,?] [5,3]", "@transpose_a=true @transpose_b=true", "[?,5]"},
      {"BatchMatMulV2", "[7,1,2,3] [4,3,5]", "", "[7,4,2,5]"},
      {"Einsum", "[9,2,3] [3,4]", R"(@N=2 @equation="...ab,bc->...ca")", "[9,4,2]"},
      {"Conv2D", "[?,9,8,3] [3,3,3,16]", kValid, "[?,4,3,16]"},
      {"Conv2D", "[1,3,9,8] [3,3,3,16]",
       R"(@strides=[1,1,2,2] @padding="SAME" @data_format="NCHW")", "[1,16,5,4]"},
      {"Conv2D", "[1,9,9,3] [3,3,3,1]",
       R"(@strides=[1,1,1,1] @dilations=[1,2,3,1] @padding="VALID")", "[1,5,3,1]"},
      {"DepthwiseConv2dNative", "[1,5,5,3] [3,3,3,2]", kValid, "[1,2,2,6]"},
      {"MaxPool", "[1,5,6,3]", R"(@ksize=[1,2,2,1] @strides=[1,2,2,1] @padding="SAME")",
       "[1,3,3,3]"},
      {"BiasAdd", "[2,?] [7]", "", "[2,7]"},
      {"Reshape", "[2,3,4] -1,6", "", "[4,6]"},
      {"Reshape", "[?,3,4] -1,6", "", "[?,6]"},
      {"Reshape", "[2,3] i[3]", "", "[?,?,?]"},
      {"ExpandDims", "[2,3] -1", "", "[2,3,1]"},
      {"Squeeze", "[1,2,1]", "", "[2]"},
      {"Squeeze", "[?,2,1]", "", "<unknown>"},
      {"Transpose", "[2,3,4] 2,0,1", "", "[4,2,3]"},
      {"Pad", "[2,?] 1,2,3,4/2", "", "[5,?]"},
      {"Tile", "[2,3] 2,1", "", "[4,3]"},
      {"SpaceToBatchND", "[1,4,4,3] 2,2 0,0,1,1/2", "", "[4,2,3,3]"},
      {"Pack", "[2,3] [?,3]", "@N=2 @axis=1", "[2,2,3]"},
      {"Unpack", "[2,3]", "@num=2", "[3] [3]"},
      {"ConcatV2", "[2,?] [3,4] 0", "@N=2", "[5,4]"},
      {"Split", "1 [2,6]", "@num_split=2", "[2,3] [2,3]"},
      {"SplitV", "[2,6] 1,-1 1", "@num_split=2 @Tlen=DT_INT32", "[2,1] [2,5]"},
      {"Slice", "[5,6] 1,2 2,-1", "@Index=DT_INT32", "[2,4]"},
      {"StridedSlice", "[5,6,7] 0,-1 0,0 1,-2", "@Index=DT_INT32 @shrink_axis_mask=1 @end_mask=2",
       "[3,7]"},
      {"StridedSlice", "[5,6] 0,0 0,0 1,1", "@Index=DT_INT32 @ellipsis_mask=1 @new_axis_mask=2",
       "[5,6,1]"},
      {"GatherV2", "[5,6,7] i[2,3] 1", "@Tparams=DT_FLOAT @Tindices=DT_INT32 @Taxis=DT_INT32",
       "[5,2,3,7]"},
      {"Sum", "[2,3,4] 0,-1", "", "[3]"},
      {"Mean", "[2,3,4] 1", "@keep_dims=true", "[2,1,4]"},
      {"ArgMax", "[2,3,4] 1", "", "[2,4]"},
      {"TopKV2", "[2,9] 3", "", "[2,3] [2,3]"},
      {"OneHot", "i[?] 10 [] []", "@TI=DT_INT32", "[?,10]"},
      {"OneHot", "i[2,3] 4 [] []", "@TI=DT_INT32 @axis=4", "[2,4,3]"},
      {"Range", "2 11 4", "", "[3]"},
      {"Fill", "2,3 []", "", "[2,3]"},
      {"ReadVariableOp", "v[4,5]", "@dtype=DT_FLOAT", "[4,5]"},
      {"ResourceGather", "v[9,5] i[?,2]", "@dtype=DT_FLOAT @Tindices=DT_INT32", "[?,2,5]"},
      {"ResizeBilinear", "[?,4,4,3] 8,9", "", "[?,8,9,3]"},
      {"SparseSoftmaxCrossEntropyWithLogits", "[?,9] i[4]", "@Tlabels=DT_INT32", "[4] [4,9]"},
      {"MatrixSolve", "[7,3,?] [?,?,2]", "", "[7,3,2]"},
      {"Conv", "[2,5,9,9,6] [3,3,3,4]",
       R"(@strides=[1,2,2,1] @padding="VALID" @batch_dims=2 @groups=2)", "[2,5,4,4,4]"},
      {"MatrixDiagPartV3", "[7,3,4] -1,1 []", "", "[7,3,3]"},
      {"BoostedTreesBucketize", "[5] [2]", "@num_features=1", "[5]"},
      {"DenseToCSRSparseMatrix", "[2,3] l[?,2]", "", "[]"},
      // These have only probed patterns.
      {"Softmax", "[?,3]", "", "[?,3]"},
      {"GRUBlockCellGrad", "[2,3] [?,4] [?,8] [] [] [] [] [] [] []", "", "[2,3] [2,4] [2,4] [2,8]"},
      // The rules of these depend on an attr, so a probed pattern must not repeat them.
      {"AvgPool", "[1,3,8,8]",
       R"(@ksize=[1,1,2,2] @strides=[1,1,2,2] @padding="SAME" @data_format="NCHW")", "[1,3,4,4]"},
      {"EnsureShape", "[1,2,3,4,5,6,7]", "@shape={ shape { unknown_rank: true } }",
       "[1,2,3,4,5,6,7]"},
      {"QuantizeAndDequantizeV2", "[2,3] [3] [3]", "@axis=1", "[2,3]"},
      // TensorFlow compares the first size with each of the others, but not those with each other.
      {"NonMaxSuppressionWithOverlaps", "[?,3] [2] 1 [] []", "", "[?]"},
      // A placeholder without elements is still not a constant.
      {"Split", "i[0,2] [4]", "@num_split=2", "[?] [?]"},
      {"Split", "0 [?]", "@num_split=2000000000", "[?] [?] [?] [?] [?] [?] [?] [?]"},
      {"Tile", "[4611686018427387904] 4,", "", "[?]"},
  };
  for (const Case& test : cases) {
    Analysis analysis(TextOf(test));
    EXPECT_EQ(ShapesOf(analysis, "n"), test.expected) << test.op << ' ' << test.inputs;
    EXPECT_EQ(Mismatches(analysis), "");
  }
}

TEST(ShapeFunctions, SayWhatDoesNotFit) {
  const Case cases[] = {
      {"MatMul", "[2,3] [2,3]", "",
       R"(needs equal inner dimensions, but gets 3 and 2: a is [2,3] from "a", b is [2,3] from "b")"},
      {"AddV2", "[2,3] [4]", "",
       R"(cannot broadcast 3 with 4: x is [2,3] from "a", y is [4] from "b")"},
      {"Conv2D", "[9,9,3] [3,3,3,1]", kValid,
       R"(needs rank 4, but gets rank 3: input is [9,9,3] from "a")"},
      {"Conv2D", "[1,1,9,3] [3,3,3,1]", kValid, "cannot fit a window of 3 into a dimension of 1"},
      {"Conv2D", "[1,9,9,4] [3,3,3,1]", kValid, "needs the input's depth 4 to be a multiple"},
      {"Reshape", "[2,3] -1,4", "", "cannot arrange 6 elements as [-1,4]"},
      {"ConcatV2", "[2,3] [2,4] 0", "@N=2",
       "needs equal dimensions, but gets 3 and 4: values[0] is"},
      {"Sum", "[2,3] 2", "", "cannot use axis 2 at rank 2"},
      {"Split", "0 [5]", "@num_split=2", "cannot divide 5 into 2 equal parts"},
      {"Softmax", "[]", "", "needs rank 1 or more, but gets rank 0"},
      {"NonMaxSuppressionWithOverlaps", "[3,?] [2] 1 [] []", "", "needs equal dimensions"},
      {"DenseToCSRSparseMatrix", "<unknown> l[?,2]", "", "needs to know the rank of the matrix"},
      {"ReadVariableOp", "v[4]", "@dtype=DT_INT32",
       "has dtype DT_INT32, but its variable holds DT_FLOAT"},
      {"ResourceApplyGradientDescent", "v[4] [] [5]", "",
       R"(needs equal shapes, but gets [4] and [5]: var holds [4] from "a", delta is [5] from "c")"},
  };
  for (const Case& test : cases) {
    Analysis analysis(TextOf(test));
    const std::string found = Mismatches(analysis);
    EXPECT_TRUE(found.starts_with(fmt::format("error n: {} {}", test.op, test.expected))) << found;
  }
}

TEST(ShapeFunctions, TakeAScalarOnlyForTheFirstSizeOfARaggedTensor) {
  constexpr std::string_view kAttrs =
      R"(@Tindex=DT_INT64 @Tshape=DT_INT32 @num_row_partition_tensors=2 )"
      R"(@row_partition_types={ list { s: ["FIRST_DIM_SIZE", "VALUE_ROWIDS"] } })";
  Analysis valid(TextOf({"RaggedTensorToTensor", "-1 [3] [] l[] l[3]", kAttrs}));
  EXPECT_EQ(ShapesOf(valid, "n"), "[?,?]");
  EXPECT_EQ(Mismatches(valid), "");
  for (const std::string_view inputs : {"-1 [3] [] l[1] l[3]", "-1 [3] [] l[] l[]"}) {
    Analysis invalid(TextOf({"RaggedTensorToTensor", inputs, kAttrs}));
    EXPECT_TRUE(Mismatches(invalid).starts_with("error n: RaggedTensorToTensor needs rank"));
  }
}

TEST(ShapeFunctions, WarnOfAGradientThatTheImporterDoesNotCompare) {
  Analysis analysis(TextOf({"ResourceApplyMomentum", "v[4] v[4] [] [5] []"}));
  EXPECT_TRUE(Mismatches(analysis).starts_with("warning n: ResourceApplyMomentum needs equal"));
}

TEST(ShapeFunctions, FollowACsrMatrixThroughItsHandle) {
  const std::string matrix = SourceText("a", "[2,3]") + SourceText("i", "l[?,2]") +
                             NodeText("m", "DenseToCSRSparseMatrix", "a i") +
                             NodeText("t", "SparseMatrixTranspose", "m", "@type=DT_FLOAT") +
                             NodeText("n", "SparseMatrixMatMul", "t b");
  Analysis fitting(GraphText(matrix + SourceText("b", "[2,5]")));
  EXPECT_EQ(ShapesOf(fitting, "n"), "[3,5]");
  Analysis clashing(GraphText(matrix + SourceText("b", "[3,5]")));
  EXPECT_TRUE(Mismatches(clashing).starts_with("error n: SparseMatrixMatMul needs equal dim"));
}

// The importer may know the rank that a node other than a Placeholder gives.
TEST(ShapeFunctions, DemandAKnownRankOnlyOfAPlaceholder) {
  Analysis analysis(GraphText(SourceText("a", "<unknown>") + SourceText("i", "l[?,2]") +
                              NodeText("b", "Identity", "a") +
                              NodeText("n", "DenseToCSRSparseMatrix", "b i")));
  EXPECT_EQ(ShapesOf(analysis, "n"), "[]");
  EXPECT_EQ(Mismatches(analysis), "");
}

TEST(ShapeFunctions, WarnOfAPushThatTheImporterDoesNotCompare) {
  Analysis analysis(
      GraphText(SourceText("shape", "2,") + SourceText("size", "-1") + SourceText("item", "[3]") +
                NodeText("list", "EmptyTensorList", "shape size",
                         "@element_dtype=DT_FLOAT @shape_type=DT_INT32") +
                NodeText("n", "TensorListPushBack", "list item", "@element_dtype=DT_FLOAT")));
  EXPECT_TRUE(Mismatches(analysis).starts_with("warning n: TensorListPushBack needs equal"));
}

TEST(ShapeFunctions, LeaveOtherRulesTheirFaults) {
  const Case cases[] = {
      {"MatMul", "[2,3]", "", "an input too few"},
      {"MatMul", "[2,3] i[2,3]", "", "a wrong dtype"},
      {"MatMul", "[2,3] [2,3]", "@transpose_a=1", "an attr of the wrong kind"},
      {"MatMul", "[2,3] [2,3]", "colour: 1", "a damaged node"},
      {"MatMul", "[2,3] [2,-3]", "", "an invalid shape"},
      {"Unpack", "[2,3]", "", "a missing attr"},
  };
  for (const Case& test : cases) {
    Analysis analysis(TextOf(test));
    EXPECT_EQ(Mismatches(analysis), "") << test.expected;
    EXPECT_FALSE(analysis.Diagnose().findings.empty()) << test.expected;
  }
}

void ExpectPatternsFit(std::string_view name, std::string_view patterns) {
  const OpDef* op = OpRegistry::Builtin()->Find(name);
  ASSERT_NE(op, nullptr) << name;
  while (!patterns.empty()) {
    std::string_view words = TakeUntil(patterns, ';');
    if (words.starts_with(' ')) words.remove_prefix(1);
    ASSERT_NE(words.find("->"), std::string_view::npos) << name;
    size_t inputs = 0;
    size_t outputs = 0;
    while (TakeUntil(words, ' ') != "->") ++inputs;
    for (; !words.empty(); TakeUntil(words, ' ')) ++outputs;
    EXPECT_LE(inputs, op->inputs.size()) << name;
    EXPECT_LE(outputs, std::max<size_t>(op->outputs.size(), 1)) << name;
  }
}

TEST(ShapeFunctions, NameEachOpOnceAndFitItsSignature) {
  std::set<std::string_view> seen;
  for (const shapes::ShapeFunctions family : shapes::AllFamilies()) {
    for (const shapes::ShapeFunction& function : family) {
      for (std::string_view names = function.ops; !names.empty();) {
        const std::string_view name = TakeUntil(names, ' ');
        EXPECT_TRUE(seen.insert(name).second) << name;
        ExpectPatternsFit(name, function.pattern);
      }
    }
  }
}

TEST(ProbedPatterns, AreFoundAndFitTheirSignatures) {
  std::string_view lines = EmbeddedShapePatterns();
  TakeUntil(lines, '\n');
  ASSERT_FALSE(lines.empty());
  while (!lines.empty()) {
    std::string_view patterns = TakeUntil(lines, '\n');
    const std::string_view name = TakeUntil(patterns, ' ');
    EXPECT_EQ(shapes::ProbedPatterns(name), patterns);
    ExpectPatternsFit(name, patterns);
  }
  for (const std::string_view name : {"", "A", "Ab", "Absent", "zeta"}) {
    EXPECT_EQ(shapes::ProbedPatterns(name), "") << name;
  }
}

}  // namespace
}  // namespace graphdef::testing
