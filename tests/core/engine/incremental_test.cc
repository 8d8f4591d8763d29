#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/fixture.h"
#include "tests/support/oracles.h"
#include "tests/support/samples.h"

namespace graphdef::testing {
namespace {

TEST(Incremental, RunsOfGarbageFormAndBreakUpAsInAFreshOpen) {
  const std::vector<std::string> pieces = {
      "[", "a:1 ", "library{]}", "node[1]", "node{a}", "library {\n", "}", "node { name: 'n' }\n"};
  std::mt19937 random(1);
  std::string text;
  Analysis analysis(text, {.kind = FileKind::kGraph});
  for (int round = 0; round < 400; ++round) {
    std::string inserted;
    const std::string& piece = pieces[random() % pieces.size()];
    for (size_t count = random() % 13; count > 0; --count) inserted += piece;
    const size_t begin = random() % (text.size() + 1);
    const size_t removed = std::min<size_t>(random() % (text.size() / 4 + 1), text.size() - begin);
    analysis.Edit({static_cast<Offset>(begin), static_cast<Offset>(begin + removed)}, inserted);
    text.replace(begin, removed, inserted);
    Analysis fresh(text, {.kind = FileKind::kGraph});
    ASSERT_EQ(Snapshot(analysis), Snapshot(fresh)) << text;
  }
}

TEST(Incremental, SuppressionsFollowEditsAsInAFreshOpen) {
  const std::vector<std::string> pieces = {"",
                                           "\n",
                                           "\n",
                                           "# graphdef-ls: ignore[unknown-op]\n",
                                           "# graphdef-ls: ignore[unknown-op]\n",
                                           "# graphdef-ls: ignore-file[duplicate-node]\n",
                                           "node { name: 'a' op: 'X' } ",
                                           "node { name: 'b' op: 'X' } ",
                                           "library { function { ",
                                           "node_def { name: 'c'\nop: 'X' } ",
                                           "} } "};
  std::mt19937 random(1);
  std::vector<std::string> parts(14);
  Analysis analysis("", {.kind = FileKind::kGraph});
  for (int round = 0; round < 1500; ++round) {
    const size_t changed = random() % parts.size();
    Offset begin = 0;
    for (size_t i = 0; i < changed; ++i) begin += parts[i].size();
    const Span replaced = {begin, static_cast<Offset>(begin + parts[changed].size())};
    analysis.Edit(replaced, parts[changed] = pieces[random() % pieces.size()]);
    Analysis fresh(analysis.document().Text(), {.kind = FileKind::kGraph});
    ASSERT_EQ(Snapshot(analysis), Snapshot(fresh)) << analysis.document().Text();
  }
}

TEST(Incremental, AnEditAmongManySuppressedFindingsRechecksOnlyItsNeighbours) {
  std::string text;
  for (int n = 0; n < 1000; ++n)
    text += fmt::format("# graphdef-ls: ignore[unknown-op]\nnode {{ name: 'n{}' op: 'X' }}\n", n);
  Analysis analysis(text);
  ASSERT_EQ(Findings(analysis), "");
  const uint64_t before = analysis.counters().nodes_checked;
  const auto at = static_cast<Offset>(text.find("unknown-op", text.size() / 2));
  analysis.Edit({at + 8, at + 10}, "attr");
  EXPECT_EQ(std::ranges::count(Findings(analysis), '\n'), 1);
  EXPECT_LE(analysis.counters().nodes_checked - before, 5);
}

TEST(Incremental, AQuickDiagnosisHasTheRightSuggestionOrNone) {
  std::string text = "node { name: 'faraway' op: 'NoOp' }\n";
  for (int n = 0; n < 1100; ++n) text += fmt::format("node {{ name: 'n{}' op: 'NoOp' }}\n", n);
  Analysis analysis(text + "node { name: 'faraway12' op: 'NoOp' }\n" +
                    "node { name: 'last' op: 'NoOp' input: '^faraway_' }\n");
  const auto suggestion = [](const Report& report) {
    const std::string& message = report.findings.at(0).message;
    return message.substr(std::min(message.size(), message.find("did you mean")));
  };
  EXPECT_EQ(suggestion(analysis.DiagnoseQuickly(10)), "");
  EXPECT_EQ(suggestion(analysis.Diagnose()), "did you mean \"faraway\"?");
  EXPECT_EQ(suggestion(analysis.DiagnoseQuickly(10)), "did you mean \"faraway\"?");
}

TEST(Incremental, RandomEditsEndAsAFreshOpenDoes) {
  // Run with --gtest_shuffle and --gtest_repeat to try other seeds.
  std::mt19937 random(::testing::UnitTest::GetInstance()->random_seed() *
                      ::testing::GTEST_FLAG(shuffle));
  for (std::string text : Samples()) {
    Analysis analysis(text);
    std::vector<TextEdit> undo;
    for (int round = 0; round < 750; ++round) {
      const bool undoes = !undo.empty() && (undo.size() > 6 || random() % 2 == 0);
      const TextEdit edit = undoes ? undo.back() : RandomEdit(text, random);
      if (undoes) {
        undo.pop_back();
      } else {
        undo.push_back({{edit.span.begin, static_cast<Offset>(edit.span.begin + edit.text.size())},
                        text.substr(edit.span.begin, edit.span.size())});
      }
      text = ApplyEdits(text, {edit});
      analysis.Edit(edit.span, edit.text);
      ASSERT_EQ(analysis.document().Text(), text);
      if (random() % 4 == 0) analysis.Diagnose(2);  // with passes pending, as a server does
      if (random() % 5 == 0) continue;              // edits also come in bursts
      Analysis fresh(text);
      ASSERT_EQ(Snapshot(analysis), Snapshot(fresh))
          << "after putting '" << edit.text << "' at " << edit.span.begin << " in\n"
          << text;
    }
  }
}

class LargeModel : public ::testing::Test {
 protected:
  static std::string Text() {
    std::string text = "meta_graphs {\ngraph_def {\nlibrary {\n";
    for (int f = 0; f < 10; ++f) {
      text += fmt::format(
          "function {{\nsignature {{ name: \"f{}\" }}\nnode_def {{ name: \"f{}n0\" op: \"NoOp\" "
          "}}\n",
          f, f);
      for (int n = 1; n < 300; ++n) {
        text += fmt::format("node_def {{ name: \"f{}n{}\" op: \"NoOp\" input: \"^f{}n{}\" }}\n", f,
                            n, f, n - 1);
      }
      text += "}\n";
    }
    return text + "}\n}\n}\n";
  }

  LargeModel() { EXPECT_EQ(Findings(analysis_), ""); }

  // Returns the work that it took.
  WorkCounters Replace(std::string_view old_text, std::string_view new_text) {
    const WorkCounters before = analysis_.counters();
    const auto at = static_cast<Offset>(analysis_.document().Text().find(old_text));
    analysis_.Edit({at, static_cast<Offset>(at + old_text.size())}, new_text);
    findings_ = Findings(analysis_);
    const WorkCounters after = analysis_.counters();
    return {after.bytes_parsed - before.bytes_parsed, after.nodes_checked - before.nodes_checked,
            after.scopes_checked - before.scopes_checked, after.sorts - before.sorts};
  }

  Analysis analysis_{Text()};
  std::string findings_;
};

TEST_F(LargeModel, BreakingAnInputRedoesOneNodeAndItsScope) {
  const WorkCounters work = Replace("^f5n100", "^f5n100x");
  EXPECT_NE(findings_.find("unknown-input"), std::string::npos);
  EXPECT_LT(work.bytes_parsed, 100);
  EXPECT_EQ(work.nodes_checked, 1);
  EXPECT_EQ(work.scopes_checked, 1);
  EXPECT_EQ(work.sorts, 1);
}

TEST_F(LargeModel, RenamingANodeAlsoRechecksItsUser) {
  const WorkCounters work = Replace("f5n100\" op", "other\" op");
  EXPECT_EQ(findings_,
            "error unknown-input «\"^f5n100\"»: no node or argument of function \"f5\" is named "
            "\"f5n100\"; did you mean \"f5n10\"?\n");
  EXPECT_LE(work.nodes_checked, 3);
}

TEST_F(LargeModel, WhiteSpaceRechecksNoScope) {
  const WorkCounters work = Replace("input: \"^f5n100", "  input: \"^f5n100");
  EXPECT_EQ(work.scopes_checked, 0);
  EXPECT_EQ(work.sorts, 0);
}

TEST_F(LargeModel, AnEditedOpenerKeepsItsContents) {
  const WorkCounters work = Replace("library {", "library: {");
  EXPECT_EQ(findings_, "");
  EXPECT_LT(work.bytes_parsed, 100);
  EXPECT_EQ(work.nodes_checked, 0);
}

TEST_F(LargeModel, ALostBraceCostsOnlyItsNode) {
  const WorkCounters work = Replace("^f5n100\" }", "^f5n100\"");
  EXPECT_EQ(std::ranges::count(findings_, '\n'), 1);
  EXPECT_LT(work.bytes_parsed, 300);
  EXPECT_LE(work.nodes_checked, 3);
}

TEST_F(LargeModel, AnInterruptedPassIsTakenUpAgain) {
  std::string chain = "node { name: \"n0\" op: \"NoOp\" input: \"^n2999\" }\n";
  for (int n = 1; n < 3000; ++n)
    chain += fmt::format("node {{ name: \"n{}\" op: \"NoOp\" input: \"^n{}\" }}\n", n, n - 1);
  Analysis analysis(chain);
  EXPECT_FALSE(analysis.RunPendingPasses(Analysis::Stage::kShapes, Interrupt([] { return true; })));
  EXPECT_TRUE(analysis.Diagnose().findings.empty());
  EXPECT_NE(Findings(analysis).find("n5 -> (2988 more) -> n2994"), std::string::npos);
}

TEST(Incremental, AGraphIsOneAgainOnceItsCalculatorIsGone) {
  Analysis analysis("node { name: \"a\" } node { calculator: 1 }");
  analysis.Edit({26, 40}, "");
  EXPECT_EQ(analysis.document().kind(), FileKind::kGraph);
}

TEST(Incremental, EndlessTypingDoesNotPileUpNames) {
  Analysis analysis("node { name: \"a\" op: \"NoOp\" }");
  size_t length = 1;
  for (int round = 0; round < 3000; ++round) {
    const std::string name = std::to_string(round) + std::string(2000, 'n');
    analysis.Edit({14, static_cast<Offset>(14 + length)}, name);
    length = name.size();
  }
  EXPECT_LT(analysis.model().bytes_allocated(), 2 << 20);
  EXPECT_EQ(Findings(analysis), "");
}

TEST(Diagnose, TheCapKeepsErrorsFirstAndCountsTheRest) {
  std::string text;
  for (int n = 0; n < 6; ++n)
    text += fmt::format("node {{ name: \"n{}\" op: \"NoOp\" {} }}\n", n,
                        n < 4 ? "@x=1" : "input: \"^gone\"");
  Analysis analysis(Expand(text));
  for (int round = 0; round < 2; ++round) {  // the second uses the remembered counts
    const Report report = analysis.Diagnose(3);
    ASSERT_EQ(report.findings.size(), 3);
    EXPECT_EQ(report.findings[0].node, "n0");
    EXPECT_EQ(report.findings[2].node, "n5");
    EXPECT_EQ(report.omitted, 3);
  }
}

TEST(Diagnose, TheCapNeverHidesTheCauseBehindItsFollowOnErrors) {
  std::string nodes;
  for (int n = 0; n < 6; ++n)
    nodes += fmt::format("node {{ name: \"n{}\" op: \"NoOp\" input: \"^gone\" }}\n", n);
  for (const char* tail : {"node { name: \"cu", "<<<<<<< ours\n"}) {
    Analysis analysis(nodes);
    EXPECT_EQ(analysis.Diagnose(2).omitted, 4);
    analysis.Edit({analysis.document().size(), analysis.document().size()}, tail);
    const Report report = analysis.Diagnose(2);
    ASSERT_EQ(report.findings.size(), 1);
    EXPECT_EQ(report.findings[0].code, "syntax");
    EXPECT_EQ(report.omitted, 0);
  }
}

TEST(Positions, AgreeWithCountingFromTheStart) {
  const std::string text =
      "node { name: \"é😀\" } node { op: \"é\" }\r\n# a\rb 😀\n\nnode {\n  name: \"x\" }";
  const std::vector<std::string> characters = {"é", "😀", "\r\n"};
  const Analysis analysis(text);
  for (const ColumnUnit unit : {ColumnUnit::kByte, ColumnUnit::kUtf16, ColumnUnit::kCharacter}) {
    std::vector<std::pair<Offset, Position>> expected;
    Position position;
    for (Offset at = 0; at < text.size();) {
      expected.emplace_back(at, position);
      const auto wide = std::ranges::find_if(
          characters, [&](const std::string& c) { return text.substr(at).starts_with(c); });
      const uint32_t size = wide != characters.end() ? wide->size() : 1;
      position.column += unit == ColumnUnit::kByte                 ? size
                         : unit == ColumnUnit::kUtf16 && size == 4 ? 2
                                                                   : 1;
      if (text[at] == '\r' || text[at] == '\n') position = {position.line + 1, 0};
      at += size;
    }
    std::shuffle(expected.begin(), expected.end(), std::mt19937(3));
    for (const auto& [offset, place] : expected) {
      EXPECT_EQ(analysis.document().PositionOf(offset, unit), place) << offset;
      EXPECT_EQ(analysis.document().OffsetOf(place, unit), offset);
    }
  }
  EXPECT_EQ(analysis.document().OffsetOf({0, 999}, ColumnUnit::kUtf16), text.find('\r'));
  EXPECT_EQ(analysis.document().OffsetOf({99, 0}, ColumnUnit::kUtf16), text.size());
  EXPECT_EQ(analysis.document().OffsetOf({0, 16}, ColumnUnit::kUtf16), text.find("😀"));
  EXPECT_EQ(analysis.document().line_end(), "\r\n");
}

}  // namespace
}  // namespace graphdef::testing
