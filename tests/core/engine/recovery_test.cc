// One typo in the syntax gives one error, near it, and the rest of the file still works.
#include <gtest/gtest.h>

#include <algorithm>

#include "core/rewrite/source_edits.h"
#include "core/syntax/lexer.h"
#include "tests/support/fixture.h"
#include "tests/support/samples.h"

namespace graphdef::testing {
namespace {

// As TensorFlow prints it, with a fault in the last node that must still be found.
std::string Printed() {
  return Unfolded(Expand(R"(
    node { name: "a" op: "Placeholder" @dtype=DT_FLOAT @shape={ shape { dim { size: 2 } dim { size: 2 } } } }
    node { name: "b/c" op: "Const" @dtype=DT_FLOAT
           @value={ tensor { dtype: DT_FLOAT tensor_shape { dim { size: 2 } } float_val: 1 } } }
    node { name: "sum" op: "AddV2" input: "a" input: "b/c" @T=DT_FLOAT }
    node { name: "last" op: "NoOp" input: "^sum" input: "^gone" })"),
                  "", "\n");
}

void ExpectOneErrorNear(const std::string& text, Offset typo, uint32_t lines) {
  Analysis analysis(text);
  analysis.RunPendingPasses();
  const std::vector<Finding> findings = analysis.Diagnose().findings;
  ASSERT_EQ(findings.size(), 2) << Findings(analysis) << text;
  EXPECT_EQ(findings[1].code, "unknown-input");
  const auto line = [&](Offset at) {
    return int64_t{analysis.document().PositionOf(at, ColumnUnit::kByte).line};
  };
  EXPECT_LE(std::abs(line(findings[0].span.begin) - line(typo)), lines)
      << Findings(analysis) << text;
}

TEST(Recovery, EachLostOrDoubledBraceAndEachLostQuoteOrColon) {
  const std::string text = Printed();
  for (Offset at = 0; at < text.rfind("node"); ++at) {
    const char c = text[at];
    if (c == '}' || c == '{') ExpectOneErrorNear(std::string(text).erase(at, 1), at, 4);
    if (c == '"' || c == ':') ExpectOneErrorNear(std::string(text).erase(at, 1), at, 0);
    if (c == '}') ExpectOneErrorNear(std::string(text).insert(at, "}"), at, 4);
  }
}

TEST(Recovery, AFileCutAnywhereGetsOneMessage) {
  const std::string text = Samples()[4];
  for (size_t size = text.find("graph_def"); size + 2 < text.size(); size += 7) {
    const std::string findings = Findings(text.substr(0, size));
    EXPECT_NE(findings.find("cut short"), std::string::npos) << size << findings;
    EXPECT_EQ(std::ranges::count(findings, '\n'), 1) << findings;
  }
}

TEST(Recovery, ACauseIsNamedOnce) {
  const std::pair<std::string, std::string> cases[] = {
      {"// one\nnode { name: \"a\" op: \"NoOp\" } // two\n/* three */",
       "error syntax «//»: comments in text format start with #, not // or /*\n"},
      {"node { name: “a” op: “NoOp” }\nnode { name: “b” op: \"NoOp\" }\nnode { name: \"c\" op: "
       "\"NoOp\" input: \"^b\" }",
       "error syntax «“a”»: curly quotes, as a word processor writes them; use straight ones\n"},
      {"node {\u00A0name: \"a\" op:\u00A0\"NoOp\" }",
       "error syntax «\u00A0»: a no-break or other Unicode space, where only a plain space will "
       "do\n"},
      {"node {\n<<<<<<< ours\nname: \"a\"\n=======\nname: \"b\"\n>>>>>>> theirs\n}\nnode { name: "
       "\"c\" }",
       "error syntax «<<<<<<<»: a merge conflict is not resolved\n"},
      {"# old Mac\rnode { }\r",
       "warning syntax «# old Mac»: a lone CR does not end this comment, so the lines after it are "
       "ignored; save the file with LF or CRLF line ends\n"},
      {"\uFEFFnode { name: \"a\" op: \"NoOp\" }",
       "warning syntax «\uFEFF»: TensorFlow refuses a byte order mark; save as UTF-8 without "
       "one\n"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(Findings(text), expected);
}

TEST(Recovery, DeepNestingIsRefusedWithoutRecursing) {
  std::string text = "node { experimental_type { ";
  for (int i = 0; i < 100000; ++i) text += "args { ";
  EXPECT_EQ(Findings(text + std::string(100002, '}')),
            "error syntax «{»: messages are nested more than 200 deep\n");
}

TEST(Kinds, FollowTheContent) {
  const std::pair<std::string, FileKind> cases[] = {
      {"", FileKind::kGraph},
      {"typo { } ret { }", FileKind::kFunction},
      {"gradient { }", FileKind::kLibrary},
      {"saver_def { }", FileKind::kMetaGraph},
      {"saved_model_schema_version: 1", FileKind::kSavedModel},
      {"item { node: 1 } kind: version", FileKind::kForeign},
      {"node { name: \"a\" } node { calculator: \"C\" }", FileKind::kForeign},
      {"# proto-message: tensorflow.SavedModel\n", FileKind::kSavedModel},
      {"# proto-message: my.Config\nnode { }", FileKind::kForeign},
  };
  for (const auto& [text, kind] : cases) EXPECT_EQ(Analysis(text).document().kind(), kind) << text;
  EXPECT_EQ(Findings("item { id: 1 [a.b] { c: [1, D] } }"), "");
  EXPECT_EQ(Findings("item { id 1 }"), "error syntax «id»: a ':' must follow \"id\"\n");
}

}  // namespace
}  // namespace graphdef::testing
