// Fuzzes the parser, every rule, shape inference, the fixes and the formatter with arbitrary text.
#include <google/protobuf/message.h>
#include <google/protobuf/text_format.h>

#include "core/features/format.h"
#include "core/syntax/characters.h"
#include "core/syntax/lexer.h"
#include "core/text/encoding.h"
#include "tests/fuzz/checks.h"
#include "tests/fuzz/target.h"
#include "tests/support/oracles.h"

namespace graphdef::fuzz {
namespace {

void CheckFindings(const std::string& text, Options options) {
  Analysis analysis(text, std::move(options));
  analysis.RunPendingPasses();
  for (const Finding& finding : analysis.Diagnose().findings) {
    RequireWithin(finding.span, text);
    Require(IsValidUtf8(finding.message) &&
                finding.message.find_first_of("\n\r\x1b") == std::string::npos,
            "a message is one line of plain text", finding.message);
    for (const Note& note : finding.notes) RequireWithin(note.span, text);
    for (const Fix& fix : finding.fixes) Applied(fix.edits, text);
  }
}

bool IsNestedTooDeeply(const std::string& text) {
  int depth = 0;
  Lexer lexer(text);
  for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next()) {
    if ((token.symbol == '{' || token.symbol == '<') && ++depth > kMaxNesting) return true;
    if (token.symbol == '}' || token.symbol == '>') --depth;
  }
  return false;
}

// Whether we may disagree with protobuf on purpose: a byte order mark is only a warning, nesting
// depth is limited, and comments can suppress findings.
bool DiffersByDesign(const std::string& text) {
  return text.starts_with(kByteOrderMark) || IsNestedTooDeeply(text) ||
         text.find("graphdef-ls") != std::string::npos;
}

std::string Printed(const google::protobuf::Message& message) {
  std::string text;
  Require(google::protobuf::TextFormat::PrintToString(message, &text), "a message prints");
  return text;
}

void CompareWithProtobuf(const std::string& text) {
  const FileKind kind = Analysis(text).document().kind();
  if (RootMessage(kind) == nullptr || DiffersByDesign(text)) return;
  const std::string& type = RootMessage(kind)->full_name;
  Analysis analysis(text, {.kind = kind, .fixes = false});
  const auto message = testing::ParseWithProtobuf(text, type);
  Require(testing::HasFormatError(analysis) == (message == nullptr),
          message ? "text that protobuf accepts has no format error"
                  : "text that protobuf rejects has a format error");

  const std::string formatted = Applied(Format(analysis.document()).edits, text);
  if (message == nullptr) return;
  const auto after = testing::ParseWithProtobuf(formatted, type);
  Require(after != nullptr && Printed(*after) == Printed(*message), "formatting keeps the message",
          formatted);
  Require(Format(Analysis(formatted, {.kind = kind}).document()).edits.empty(),
          "formatting again changes nothing", formatted);
}

}  // namespace

const Grammar kGrammar = Grammar::kGraph;

void Try(const std::string& input) {
  Options options{.editor_hints = true};
  if (input.size() % 8 == 0) options.dialect = Dialect::kOpenCv;
  CheckFindings(input, std::move(options));
  CompareWithProtobuf(input);
}

}  // namespace graphdef::fuzz
