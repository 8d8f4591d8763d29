// Damages graphs at random, and checks what must hold for the safe fixes on any text.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "core/features/safe_fixes.h"
#include "tests/support/fixture.h"
#include "tests/support/samples.h"

namespace graphdef::testing {
namespace {

using Lines = std::vector<std::string>;

Lines SplitIntoLines(const std::string& text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

// Makes the mistakes that safe fixes are for, and those that look like them.
class Damager {
 public:
  Damager(std::string text, std::mt19937& random) : text_(std::move(text)), random_(random) {}

  std::string Run() {
    for (size_t i = 1 + random_() % 4; i > 0; --i) DamageFields();
    for (size_t i = random_() % 8; i > 0; --i) AddComment(i);
    if (random_() % 3 == 0) AddQuoteFault();
    if (random_() % 4 == 0) RE2::GlobalReplace(&text_, "\n", "\r\n");
    return (random_() % 8 == 0 ? "\uFEFF" : "") + text_;
  }

 private:
  // Replaces the first match after a random place, or else the first match in the text.
  void Rewrite(const std::string& pattern, const std::string& replacement) {
    const RE2 expression("(?m)" + pattern);
    for (const size_t from : {text_.rfind('\n', random_() % text_.size()) + 1, size_t{0}}) {
      std::string rest = text_.substr(from);
      if (!RE2::Replace(&rest, expression, replacement)) continue;
      text_.replace(from, std::string::npos, rest);
      return;
    }
  }

  void DamageFields() {
    const std::string value = R"re("\s+value \{\s+\w+: \w+\s+\}\s+\})re";
    const std::string attr = R"re(attr \{\s+key: "\w+)re" + value;
    const std::pair<std::string, std::string> mistakes[] = {
        {attr, ""},
        {R"re(attr \{\s+key: "T)re" + value, ""},
        {"^ *" + attr + "$", "\\0\n\\0"},
        {attr, "\\0 \\0"},
        {R"re(^( *)input: "([\w/]+).*)re", "\\1input: \"^\\2\"\n\\0"},
        {R"re(^( *)input: "([\w/]+).*)re", "\\1input: \"^\\2\"\n\\0"},
        {R"re(input: "([\w/]+))re", R"(input: "^\1" \0)"},
        {"DT_FLOAT", "DT_INT32"},
        {R"re((loc:@|input: ")(\w)(\w))re", R"(\1\3\2)"},
        {"name:", "nmae:"},
        {"node \\{", "nod {"},
        {"^ ", "\u00a0"}};
    const auto& [pattern, replacement] = mistakes[random_() % std::size(mistakes)];
    Rewrite(pattern, replacement);
  }

  void AddComment(size_t number) {
    std::string comment = fmt::format("{} note {}{}", random_() % 2 == 0 ? "#" : "//", number,
                                      random_() % 4 == 0 ? " graphdef-ls: ignore" : "");
    if (random_() % 3 == 0) comment += fmt::format("\n{:40}# continued", "");
    const std::string line =
        random_() % 2 == 0 ? R"(^ *input: "[^"\n]*"$)" : R"(^[^#/\n]*[^#/\s]$)";
    Rewrite(line, random_() % 2 == 0 ? "\\0  " + comment : comment + "\n\\0");
  }

  void AddQuoteFault() {
    constexpr const char* kFaults[] = {R"(gs://kept")", R"("gs://kept)",  R"("gs:"//kept")",
                                       R"(//kept")",    "a\u00a0kept\"",  "\"a\n//kept\"",
                                       "gs://kept",     R"("a" //kept")", R"("gs:"//kept)"};
    Rewrite(R"re(^([^#\n]*?: )"\w+")re",
            std::string("\\1") + kFaults[random_() % std::size(kFaults)]);
  }

  std::string text_;
  std::mt19937& random_;
};

std::multiset<std::string> AllMatches(const std::string& text, const RE2& pattern) {
  std::multiset<std::string> matches;
  re2::StringPiece rest(text);
  for (std::string match; RE2::FindAndConsume(&rest, pattern, &match);) matches.insert(match);
  return matches;
}

// Returns the string literals, and the marked contents of strings with a quote fault. A repeated
// attr may be removed and a missing one added, so attr keys and repeats are left out.
std::set<std::string> StringsIn(std::string text) {
  static const RE2 kKey(R"re(key: "\w+")re");
  static const RE2 kString(R"re(("(?:[^"\\\n]|\\.)*"|.{2}kept))re");
  RE2::GlobalReplace(&text, kKey, "");
  const std::multiset<std::string> strings = AllMatches(text, kString);
  return {strings.begin(), strings.end()};
}

// Maps each comment that Damager added to the first field of the line that it ends or stands
// above. The order of the inputs within one line does not count.
std::map<std::string, std::string> CommentOwners(const std::string& text) {
  static const RE2 kComment(R"((?:#|//) (note \d).*)");
  static const RE2 kField(R"re((\w+:? (?:\{ \w+: )?(?:"[^"]*"|[\w{]+)|\}))re");
  std::map<std::string, std::string> owners;
  Lines pending;
  for (std::string line : SplitIntoLines(text)) {
    if (std::string note; RE2::PartialMatch(line, kComment, &note)) pending.push_back(note);
    RE2::Replace(&line, kComment, "");
    std::string field;
    if (!RE2::PartialMatch(line, kField, &field)) continue;
    for (const std::string& note : std::exchange(pending, {})) owners[note] = field;
  }
  return owners;
}

std::multiset<std::string> ContinuedComments(const std::string& text) {
  static const RE2 kContinued(R"((note \d).*\n\s*# continued)");
  return AllMatches(text, kContinued);
}

std::multiset<std::string> FindingsOf(const Report& report) {
  std::multiset<std::string> findings;
  for (const Finding& finding : report.findings)
    findings.insert(fmt::format("{}: {}", finding.code, finding.message));
  return findings;
}

// Checks the properties that need no knowledge of the damage, and returns the fixed text.
std::string FixTwice(const std::string& text) {
  Analysis before(text);
  before.RunPendingPasses();
  const FixedText fixed = ApplySafeFixes(text, {});
  std::string after = fixed.analysis->document().Text();
  EXPECT_TRUE(std::ranges::includes(FindingsOf(before.Diagnose()), FindingsOf(fixed.report)))
      << Findings(before) << "became\n"
      << Findings(*fixed.analysis);
  EXPECT_EQ(ApplySafeFixes(after, {}).analysis->document().Text(), after);
  EXPECT_EQ(fixed.fixes == 0, after == text);
  return after;
}

// Two small graphs are listed twice, so that fewer trials go to the slow training graph.
std::vector<std::string> GraphsToDamage() {
  const std::string functions = ReadSource("examples/functions.pbtxt");
  const std::string sample = Samples().front();
  return {ReadSource("examples/training.pbtxt"),
          ReadSource("examples/broken.pbtxt"),
          functions,
          functions,
          sample,
          sample};
}

TEST(SafeFixesOnRandomDamage, KeepStringsAndCommentsAndAddNoFinding) {
  constexpr int kTrials = 200;
  const std::vector<std::string> graphs = GraphsToDamage();
  std::mt19937 random(1);
  int changed = 0;
  for (int trial = 0; trial < kTrials && !HasFailure(); ++trial) {
    const std::string text = Damager(graphs[trial % graphs.size()], random).Run();
    SCOPED_TRACE(text);
    const std::string fixed = FixTwice(text);
    EXPECT_EQ(StringsIn(fixed), StringsIn(text));
    EXPECT_EQ(CommentOwners(fixed), CommentOwners(text));
    EXPECT_EQ(ContinuedComments(fixed), ContinuedComments(text));
    changed += fixed != text;
  }
  EXPECT_GT(changed, kTrials / 2);
}

TEST(SafeFixesOnRandomDamage, AddNoFindingAfterArbitraryEdits) {
  const std::vector<std::string> graphs = Samples();
  std::mt19937 random(2);
  for (int trial = 0; trial < 120 && !HasFailure(); ++trial) {
    std::string text = Damager(graphs[trial % graphs.size()], random).Run();
    text = ApplyEdits(text, {RandomEdit(text, random)});
    SCOPED_TRACE(text);
    FixTwice(text);
  }
}

}  // namespace
}  // namespace graphdef::testing
