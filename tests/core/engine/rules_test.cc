// Runs the fixtures in tests/fixtures/rules. tests/fixtures/rules/README.md has their format.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <re2/re2.h>

#include <algorithm>
#include <sstream>

#include "core/rules/rule.h"
#include "tests/support/fixture.h"
#include "tests/support/rule_cases.h"

namespace graphdef::testing {
namespace {

std::vector<Finding> Check(const std::string& text, const Options& options) {
  Analysis analysis(text, options);
  analysis.RunPendingPasses();
  return analysis.Diagnose().findings;
}

// Each fix must leave fewer findings of its kind, and text that still parses.
void CheckFixes(const std::string& text, const Options& options) {
  const std::vector<Finding> before = Check(text, options);
  for (const Finding& finding : before) {
    for (const Fix& fix : finding.fixes) {
      const std::string fixed = ApplyEdits(text, fix.edits);
      const std::vector<Finding> after = Check(fixed, options);
      const auto count = [](const std::vector<Finding>& findings, std::string_view code) {
        return std::ranges::count(findings, code, &Finding::code);
      };
      EXPECT_LT(count(after, finding.code), count(before, finding.code)) << fix.title << '\n'
                                                                         << fixed;
      EXPECT_LE(count(after, "syntax"), count(before, "syntax")) << fix.title << '\n' << fixed;
      if (fix.safe) {
        EXPECT_LT(after.size(), before.size()) << fix.title << '\n' << fixed;
      }
    }
  }
}

void Run(const RuleCase& test) {
  SCOPED_TRACE(test.title);
  const std::string findings = Findings(test.text, test.options);
  std::istringstream lines(findings);
  std::string line;
  for (const std::string& expected : test.expected) {
    std::getline(lines, line);
    EXPECT_EQ(line.substr(0, expected.size()), expected) << findings;
  }
  EXPECT_EQ(std::ranges::count(findings, '\n'), test.expected.size()) << findings;
  CheckFixes(Expand(test.text), test.options);

  std::string windows = test.text;
  RE2::GlobalReplace(&windows, "\n", "\r\n");
  EXPECT_EQ(Findings(windows, test.options), findings);
}

class EachRule : public ::testing::TestWithParam<std::string_view> {};

TEST_P(EachRule, FiresOnItsExample) {
  Options options = ReadRuleCases(GetParam()).front().options;
  options.editor_hints = true;
  const std::vector<Finding> findings = Check(std::string(FindRule(GetParam())->example), options);
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].code, GetParam());
}

TEST_P(EachRule, NamesARemedy) { EXPECT_NE(FindRule(GetParam())->remedy.help, ""); }

TEST_P(EachRule, HasFixturesThatFireAndStaySilent) {
  bool fires = false;
  bool silent = false;
  for (RuleCase& test : ReadRuleCases(GetParam())) {
    test.options.editor_hints = GetParam() == "unneeded-node";
    testing::Run(test);
    silent |= test.expected.empty();
    for (const std::string& line : test.expected)
      fires |= line.find(GetParam()) != std::string::npos;
  }
  EXPECT_TRUE(fires);
  EXPECT_TRUE(silent);
}

std::vector<std::string_view> Codes() {
  std::vector<std::string_view> codes;
  for (const Rule* rule : AllRules()) codes.push_back(rule->code);
  return codes;
}

INSTANTIATE_TEST_SUITE_P(Rules, EachRule, ::testing::ValuesIn(Codes()), [](const auto& test) {
  std::string name(test.param);
  std::ranges::replace(name, '-', '_');
  return name;
});

TEST(Suppressions, CoverALineANodeOrTheFile) {
  for (const RuleCase& test : ReadRuleCases("suppressions")) testing::Run(test);
}

TEST(OpenCvLayers, AreCheckedAgainstTheWeights) {
  for (const RuleCase& test : ReadRuleCases("opencv-layers")) testing::Run(test);
}

TEST(Severities, CanBeChangedOrTurnedOff) {
  const std::string text = R"(node { name: "a b" op: "Noop" })";
  const std::vector<Finding> findings = Check(
      text, {.severities = {{"invalid-name", Severity::kHint}, {"unknown-op", std::nullopt}}});
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].severity, Severity::kHint);
}

}  // namespace
}  // namespace graphdef::testing
