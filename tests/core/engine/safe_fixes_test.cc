// Checks which fixes are applied unseen, and what they leave. safe_fixes_random_test.cc has the
// properties that hold for any text.
#include "core/features/safe_fixes.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "tests/support/fixture.h"

namespace graphdef::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::string_view kSources = R"(node { name: "x" op: "Placeholder" @dtype=DT_FLOAT }
node { name: "i" op: "Placeholder" @dtype=DT_INT32 }
node { name: "go" op: "NoOp" }
)";

std::string WithSources(std::string_view text) {
  return Expand(fmt::format("{}{}", kSources, text));
}

std::string WithCrLf(std::string text) {
  for (size_t at = 0; (at = text.find('\n', at)) != std::string::npos; at += 2)
    text.insert(at, "\r");
  return text;
}

std::string SafelyFixed(const std::string& text, const Options& options = {}) {
  return ApplySafeFixes(text, options).analysis->document().Text();
}

void ExpectFixed(std::string_view before, std::string_view after) {
  EXPECT_EQ(SafelyFixed(WithSources(before)), WithSources(after));
  EXPECT_EQ(SafelyFixed(WithCrLf(WithSources(before))), WithCrLf(WithSources(after)));
}

// Expects a finding of the rule `code`, and that no fix is safe.
void ExpectLeftAlone(std::string_view text, std::string_view code, const Options& options = {}) {
  const FixedText fixed = ApplySafeFixes(WithSources(text), options);
  EXPECT_EQ(fixed.analysis->document().Text(), WithSources(text));
  EXPECT_THAT(fixed.undone, ElementsAre()) << text;
  EXPECT_THAT(Findings(*fixed.analysis), HasSubstr(fmt::format(" {} «", code))) << text;
}

TEST(SafeFixes, NeverDropAColocation) {
  const std::string user = R"(node { name: "u" op: "NoOp" @_class=["loc:@weights"] })";
  for (const std::string_view owner :
       {R"(node { name: "weihgts" op: "NoOp" })", R"(node { nmae: "weights" op: "NoOp" })",
        R"(nod { name: "weights" op: "NoOp" })", ""}) {
    const std::string text = WithSources(fmt::format("{}\n{}", owner, user));
    EXPECT_EQ(SafelyFixed(text), text);
  }
}

TEST(SafeFixes, LeaveAStringWithAQuoteFault) {
  for (const std::string_view value :
       {R"(gs://bucket/x")", "gs://bucket/x", R"("gs:"//bucket/x")", R"("a" //b")", "'a' //b'",
        R"(//bucket/x")", R"("say "//" twice")", "\"one\n// two\nthree\"", "\"one\"\n//two\"",
        "two\u00a0words\"", "\"one\ntwo\u00a0words\"", "“a // b”"}) {
    ExpectLeftAlone(
        fmt::format(
            "node {{ name: \"n\" op: \"NoOp\" attr {{ key: \"_p\" value {{\n s: {}\n}} }} }}\n",
            value),
        "syntax");
  }
  for (const std::string text : {"url: gs://bucket/x\n", "path: a//b\n", "size: 8//2\n",
                                 "code: \"f\na: 1\n// g\nb: 2\n\"\n", "// old Mac\rnode { }\r"}) {
    EXPECT_EQ(SafelyFixed(text), text);
  }
}

TEST(SafeFixes, ReportTheQuoteAndNotAComment) {
  EXPECT_EQ(Findings("node {\n name: gs://bucket/x\"\n op: \"NoOp\"\n}"),
            "error syntax «gs»: a quote is missing: a URL must be written as a string\n");
}

TEST(SafeFixes, ChangeTheCommentsAroundAFault) {
  ExpectFixed(
      "/* a */\nnode {\n name: gs://b\"\n}\n// it's \"c\"\nnode { name: \"d\" op: \"NoOp\" }// e",
      "/* a */\nnode {\n name: gs://b\"\n}\n# it's \"c\"\nnode { name: \"d\" op: \"NoOp\" }# e");
}

TEST(SafeFixes, ChangeAllCommentsAndSpacesWithOneFixEach) {
  const auto graph = [](std::string_view comment, std::string_view space) {
    std::string text;
    for (int i = 0; i < 200; ++i) text += fmt::format("{}{}// header\n", space, comment);
    for (int i = 0; i < 200; ++i)
      text += fmt::format("node {{{}name: \"n{}\" op: \"NoOp\" }} {} c\n", space, i, comment);
    return text;
  };
  const FixedText fixed = ApplySafeFixes("\uFEFF\uFEFF" + graph("//", "\u00a0"), {});
  EXPECT_EQ(fixed.analysis->document().Text(), graph("#", " "));
  EXPECT_EQ(fixed.fixes, 3);
}

TEST(SafeFixes, MoveCommentsWithTheirInputs) {
  ExpectFixed(R"(node {
  name: "n" op: "AddV2" @T=DT_FLOAT
  # graphdef-ls: ignore[unknown-input]

  input: "^outside"
  input: "x";  // left
  input: "^go"  # wait
  # right
  input: "x"
})",
              R"(node {
  name: "n" op: "AddV2" @T=DT_FLOAT
  input: "x"  # left
  # right
  input: "x";
  # graphdef-ls: ignore[unknown-input]

  input: "^outside"
  input: "^go"  # wait
})");
  ExpectFixed("node { name: \"n\" op: \"Neg\" @T=DT_FLOAT input: [\n\"^go\", # a\n# b\n\"x\"\n] }",
              "node { name: \"n\" op: \"Neg\" @T=DT_FLOAT input: [\n# b\n\"x\",\n\"^go\" # a\n] }");
  ExpectFixed("# a\nnode { name: \"n\" op: \"Neg\" input: [\"^go\", \"x\"] @T=DT_FLOAT } # b",
              "# a\nnode { name: \"n\" op: \"Neg\" input: [\"x\", \"^go\"] @T=DT_FLOAT } # b");
}

TEST(SafeFixes, LeaveInputsWhoseCommentsCannotFollow) {
  for (const std::string_view inputs :
       {"input: \"^go\" input: \"x\" # a\n", "input: [\"^go\", # a\n\"x\"]",
        "input: # a\n\"^go\"\ninput: \"x\"\n", "input: \"^go\" /* a */\ninput: \"x\"\n"}) {
    ExpectLeftAlone(fmt::format("node {{ name: \"n\" op: \"Neg\" @T=DT_FLOAT\n{} }}", inputs),
                    "control-input-order");
  }
}

TEST(SafeFixes, LeaveAControlInputThatMayBeMeantAsData) {
  ExpectLeftAlone(R"(node { name: "n" op: "Sub" input: "^x" input: "x" @T=DT_FLOAT })",
                  "control-input-order");
}

TEST(SafeFixes, RemoveADuplicateAttrOnlyIfNothingIsLost) {
  const auto node = [](std::string_view attrs) {
    return fmt::format("node {{\n name: \"n\" op: \"NoOp\"\n{}}}", attrs);
  };
  ExpectFixed(node(" @_a=1\n @_a=1\n @_a=1 # kept\n"), node(" @_a=1 # kept\n"));
  for (const std::string_view attrs :
       {" @_a=1\n @_a=2\n", " # why\n @_a=1\n @_b=1\n @_a=1\n", " @_a=1 # why\n @_a=1\n",
        " @_a={ # why\n i: 1 }\n @_a=1\n"}) {
    ExpectLeftAlone(node(attrs), "duplicate-attr");
  }
}

TEST(SafeFixes, RemoveANewerAttrOnlyIfNothingIsLost) {
  auto ops = std::make_shared<OpRegistry>(false);
  ops->Add(R"(op { name: "Placeholder" attr { name: "dtype" type: "type" } } op { name: "NoOp" })");
  const auto node = [](std::string_view attrs) {
    return fmt::format("node {{\n name: \"n\" op: \"Placeholder\" @dtype=DT_FLOAT\n{}}}", attrs);
  };
  const std::string usual = " @shape={ shape { unknown_rank: true } }\n";
  EXPECT_EQ(SafelyFixed(Expand(node(usual)), {.ops = ops}), Expand(node("")));
  ExpectLeftAlone(node(" # why\n" + usual), "unknown-attr", {.ops = ops});
  ExpectLeftAlone(node(" @shape={ shape { } }\n" + usual), "unknown-attr", {.ops = ops});
}

TEST(SafeFixes, AddAnAttrOnlyIfItCanHaveOneValue) {
  ExpectFixed(
      "node {\n  name: \"n\" op: \"Neg\" input: \"i\"\n  # end\n}",
      "node {\n  name: \"n\" op: \"Neg\" input: \"i\"\n  attr {\n    key: \"T\"\n    value {\n"
      "      type: DT_INT32\n    }\n  }\n  # end\n}");
  for (const std::string_view node :
       {R"(op: "AddV2" input: ["x", "i"])", R"(op: "Sqrt" input: "i")", R"(op: "AddV2" input: "x")",
        R"(op: "ConcatV2" input: ["x", "i"] @T=DT_FLOAT)",
        R"(op: "Neg" input: "x" } node { name: "x" op: "Placeholder" @dtype=DT_INT32)",
        R"(op: "Neg" input: "m" } node { name: "m" op: "Neg" input: "n")"}) {
    ExpectLeftAlone(fmt::format("node {{ name: \"n\" {} }}", node), "missing-attr");
  }
}

TEST(SafeFixes, AreUndoneIfTheyAddAFinding) {
  const std::string text = WithSources(R"(node { name: "n" op: "Neg" input: "i" }
node { name: "m" op: "Neg" input: "n" @T=DT_FLOAT }
)");
  const FixedText fixed = ApplySafeFixes(text + "// end", {});
  EXPECT_EQ(fixed.analysis->document().Text(), text + "# end");
  EXPECT_THAT(fixed.undone, ElementsAre(HasSubstr("[type-mismatch]")));
  EXPECT_FALSE(fixed.reached_limit);
}

// Returns a chain of nodes without attrs, with each consumer above its producer.
std::string ChainWithoutAttrs(std::string_view op, int length) {
  std::string text;
  for (int i = length; i > 0; --i) {
    text += fmt::format("node {{ name: \"n{}\" op: \"{}\" input: \"{}\" }}\n", i, op,
                        i > 1 ? fmt::format("n{}", i - 1) : "x");
  }
  return WithSources(text);
}

TEST(SafeFixes, AddTheTypesOfALongChainInOneRun) {
  const FixedText fixed = ApplySafeFixes(ChainWithoutAttrs("AddN", 200), {});
  EXPECT_EQ(Findings(*fixed.analysis), "");
  EXPECT_FALSE(fixed.reached_limit);
}

// The outputs of an IdentityN are unknown until it has its attr, so each node takes one round.
TEST(SafeFixes, TellWhenTheRoundsRunOut) {
  EXPECT_FALSE(ApplySafeFixes(ChainWithoutAttrs("IdentityN", 32), {}).reached_limit);
  EXPECT_TRUE(ApplySafeFixes(ChainWithoutAttrs("IdentityN", 33), {}).reached_limit);
}

TEST(InputSuggestions, FollowEditsToOtherNodes) {
  const std::string text = R"(node { name: "a" op: "NoOp" input: "^step" }
node { name: "step1" op: "NoOp" input: "^a" })";
  Analysis analysis(text);
  EXPECT_THAT(Findings(analysis), Not(HasSubstr("did you mean")));
  const auto at = static_cast<Offset>(text.rfind("input"));
  analysis.Edit({at, at + 11}, "");
  EXPECT_THAT(Findings(analysis), HasSubstr("did you mean \"step1\""));
}

TEST(InputSuggestions, SkipADistantConsumer) {
  std::string text = R"(node { name: "n0" op: "NoOp" input: "^finish" })";
  for (int i = 1; i <= 1500; ++i)
    text += fmt::format("node {{ name: \"n{}\" op: \"NoOp\" input: \"^n{}\" }}\n", i, i - 1);
  EXPECT_THAT(Findings(text + R"(node { name: "finish1" op: "NoOp" input: "^n1500" })"),
              Not(HasSubstr("did you mean")));
  EXPECT_THAT(Findings(text + R"(node { name: "finish1" op: "NoOp" })"), HasSubstr("did you mean"));
}

}  // namespace
}  // namespace graphdef::testing
