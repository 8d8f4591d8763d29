// What imports and then fails: kernel checks, tensor lists, and the loops and branches that run.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <set>

#include "core/shapes/kernels/kernel_checks.h"
#include "core/shapes/pattern.h"
#include "core/text/split.h"
#include "tests/core/shapes/graph_text.h"

namespace graphdef::testing {
namespace {

// Returns the errors and warnings as `severity node: message`, without the operands.
std::string Refusals(const std::string& nodes) {
  Analysis analysis(GraphText(nodes));
  analysis.RunPendingPasses();
  std::string text;
  for (const Finding& finding : analysis.Diagnose().findings) {
    if (finding.code != "invalid-argument" && finding.severity != Severity::kError &&
        finding.code != "shape-mismatch") {
      continue;
    }
    text += fmt::format("{} {}: {}", SeverityName(finding.severity), finding.node.value_or(""),
                        finding.message.substr(0, finding.message.find(':')));
  }
  return text;
}

// Returns a node "n" whose inputs are made by SourceText.
std::string OneNode(std::string_view op, std::string_view inputs, std::string_view attrs) {
  std::string text;
  std::string names;
  for (char name = 'a'; !inputs.empty(); ++name) {
    text += SourceText({&name, 1}, TakeUntil(inputs, ' '));
    names += {name, ' '};
  }
  return text + NodeText("n", op, names, fmt::format("@T=DT_FLOAT {}", attrs));
}

TEST(KernelChecks, RefuseOneOfTwoCloseCalls) {
  struct Pair {
    std::string_view op, attrs, runs, fails, message;
  };
  const Pair pairs[] = {
      {"Sum", "", "[2,3] 0,1", "[2,3] 0,-2", "gets axis 0 twice"},
      {"Sum", "", "<unknown> 0,-2", "<unknown> 1,1", "gets axis 1 twice"},
      {"Transpose", "", "[2,3] 1,0", "[2,3] 1,1", "gets axis 1 twice"},
      {"Cumsum", "", "[2,3] -2", "[2,3] 2", "cannot use axis 2 at rank 2"},
      {"OneHot", "@TI=DT_INT32", "i[2] 3 [] []", "i[2] 3 [] [1]", "needs rank 0, but gets rank 1"},
      {"Gather", "@Tparams=DT_FLOAT @Tindices=DT_INT32", "[3] 0,2", "[3] 0,3",
       "needs each index to be less than 3, but gets 3"},
      {"SegmentSum", "@Tindices=DT_INT32", "[2] 0,1", "[2] 1,0", "needs sorted segment ids"},
      {"MirrorPad", R"(@mode="REFLECT")", "[3] 0,2/1", "[3] 0,3/1",
       "can pad a dimension of size 3 by at most 2, but gets 3"},
      {"Conv2DBackpropInput", R"(@strides=[1,2,2,1] @padding="SAME")",
       "1,7,8,3 [3,3,3,5] [1,4,4,5]", "1,9,8,3 [3,3,3,5] [1,4,4,5]",
       "needs size 5 in dimension 1 of the gradient, but gets 4"},
  };
  for (const Pair& pair : pairs) {
    EXPECT_EQ(Refusals(OneNode(pair.op, pair.runs, pair.attrs)), "");
    EXPECT_EQ(Refusals(OneNode(pair.op, pair.fails, pair.attrs)),
              fmt::format("warning n: {} {}", pair.op, pair.message));
  }
}

TEST(KernelChecks, NameRegisteredOpsOnce) {
  std::set<std::string_view> seen;
  for (const shapes::ShapeFunctions checks :
       {shapes::IndexChecks(), shapes::OperandChecks(), shapes::WindowChecks()}) {
    for (const shapes::ShapeFunction& check : checks) {
      for (std::string_view names = check.ops; !names.empty();) {
        const std::string_view name = TakeUntil(names, ' ');
        EXPECT_TRUE(seen.insert(name).second && OpRegistry::Builtin()->Find(name) != nullptr)
            << name;
      }
    }
  }
}

TEST(KernelChecks, FindTheChannelsByTheDataFormat) {
  const auto conv = [](std::string_view format) {
    return Refusals(
        OneNode("Conv2D", "[1,4,4,4] [1,1,4,4]",
                fmt::format(R"(@strides=[1,1,2,2] @padding="SAME" @data_format="{}")", format)));
  };
  EXPECT_EQ(conv("NCHW"), "");
  EXPECT_EQ(conv("NHWC"),
            "warning n: Conv2D needs strides to be 1 in the channel dimension, which is the last, "
            "but gets [1,1,2,2]");
}

TEST(KernelChecks, FollowTheLengthOfAList) {
  constexpr std::string_view kList = "@element_dtype=DT_FLOAT @shape_type=DT_INT32";
  const std::string list =
      SourceText("x", "[3,2]") + SourceText("row", "[2]") + SourceText("shape", "2,") +
      SourceText("three", "3") + NodeText("list", "TensorListFromTensor", "x shape", kList) +
      NodeText("longer", "TensorListPushBack", "list row", "@element_dtype=DT_FLOAT");
  const auto stack = [&](std::string_view inputs) {
    return Refusals(
        list + NodeText("n", "TensorListStack", inputs, "@element_dtype=DT_FLOAT @num_elements=4"));
  };
  EXPECT_EQ(stack("longer shape"), "");
  EXPECT_EQ(stack("list shape"),
            "warning n: TensorListStack has num_elements 4, but its list has length 3");
  const auto get = [&](std::string_view inputs) {
    return Refusals(list + NodeText("n", "TensorListGetItem", inputs, "@element_dtype=DT_FLOAT"));
  };
  EXPECT_EQ(get("longer three shape"), "");
  EXPECT_EQ(get("list three shape"),
            "warning n: TensorListGetItem cannot use index 3 in a list of length 3");
}

constexpr std::string_view kClash =
    "warning m: MatMul needs equal inner dimensions, but gets 3 and 2";

// "square" fails for "x". "always" and "never" are loop conditions.
std::string Callees(std::string_view square_fields = "") {
  std::string text =
      SourceText("x", "[2,3]") + "library {\n" +
      FunctionText("square", "a", NodeText("m", "MatMul", "a a"), "m:product:0", square_fields) +
      FunctionText("same", "a", "", "a");
  for (const auto& [name, value] : {std::pair("always", true), std::pair("never", false)}) {
    text += fmt::format(
        R"(function {{ signature {{ name: "{}" input_arg {{ name: "a" type: DT_FLOAT }} output_arg {{ name: "r" type: DT_BOOL }} }}
           node_def {{ name: "c" op: "Const" @dtype=DT_BOOL @value={{ tensor {{ dtype: DT_BOOL bool_val: {} }} }} }} ret {{ key: "r" value: "c:output:0" }} }})",
        name, value);
  }
  return text + "}\n";
}

std::string LoopOver(std::string_view condition) {
  return NodeText(
      "loop", "While", "x",
      fmt::format(
          R"(@T=[DT_FLOAT] @cond={{ func {{ name: "{}" }} }} @body={{ func {{ name: "square" }} }})",
          condition));
}

TEST(RunFailures, CountInALoopUnlessItNeverRuns) {
  EXPECT_EQ(Refusals(LoopOver("always") + Callees()), kClash);
  EXPECT_EQ(Refusals(LoopOver("same") + Callees()), kClash);
  EXPECT_EQ(Refusals(LoopOver("never") + Callees()), "");
}

TEST(RunFailures, AreNoErrorsWhereTheImporterDoesNotLook) {
  const std::string callees =
      Callees(fmt::format("@_input_shapes={{ list {{ {} }} }}", ShapeText("[2,3]")));
  EXPECT_EQ(Refusals(LoopOver("always") + callees), kClash);
  EXPECT_TRUE(Refusals(NodeText("call", "square", "x", "") + callees).starts_with("error m:"));
}

TEST(RunFailures, CountInABranchThatIsSureToBeTaken) {
  const auto choose = [](std::string_view selector, std::string_view otherwise) {
    return Refusals(
        SourceText("p", selector) + Callees() +
        NodeText(
            "if", "If", "p x",
            fmt::format(
                R"(@Tcond=DT_INT32 @Tin=[DT_FLOAT] @Tout=[DT_FLOAT] @then_branch={{ func {{ name: "square" }} }} @else_branch={{ func {{ name: "{}" }} }})",
                otherwise)));
  };
  EXPECT_EQ(choose("1", "same"), kClash);
  EXPECT_EQ(choose("0", "same"), "");
  EXPECT_EQ(choose("i[]", "same"), "");
  EXPECT_EQ(choose("i[]", "square"), kClash);
}

TEST(RunFailures, CountInTheBodyOfAFrame) {
  EXPECT_EQ(
      Refusals(SourceText("x", "[2,3]") +
               NodeText("enter", "Enter", "x", R"(@T=DT_FLOAT @frame_name="f")") +
               NodeText("head", "Merge", "enter next", "@T=DT_FLOAT @N=2") +
               NodeText("p", "Const", "^head",
                        "@dtype=DT_BOOL @value={ tensor { dtype: DT_BOOL bool_val: true } }") +
               NodeText("cond", "LoopCond", "p", "") + NodeText("switch", "Switch", "head cond") +
               NodeText("m", "MatMul", "switch:1 switch:1") +
               NodeText("next", "NextIteration", "switch:1")),
      kClash);
}

}  // namespace
}  // namespace graphdef::testing
