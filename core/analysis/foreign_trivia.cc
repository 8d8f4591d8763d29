#include "core/analysis/foreign_trivia.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "core/syntax/characters.h"
#include "core/syntax/lexer.h"

namespace graphdef {
namespace {

struct TriviaScan {
  std::vector<Span> trivia;  // Relative to the block.
  bool has_faulty_string = false;
};

TriviaScan ScanTrivia(std::string_view text) {
  TriviaScan scan;
  Lexer lexer(text);
  lexer.RecordForeignTrivia(&scan.trivia);
  for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next()) {
    scan.has_faulty_string |= token.kind == TokenKind::kString && token.faulty;
  }
  return scan;
}

// Returns whether `comment`, which starts with `//` at `offset`, may be something else even though
// the text around it parses: the rest of a value, as in `"a"//b"`, `"gs:"//b` or `8//2`, or several
// lines that end in a lone CR.
bool MayNotBeComment(const Document& document, Offset offset, std::string_view comment) {
  constexpr Offset kReach = 8;
  const std::string before = ' ' + document.Text({offset - std::min(offset, kReach), offset});
  const size_t quotes = std::ranges::count(comment, '"');
  const size_t last_word = before.find_last_not_of(" \t");
  const bool follows_single_quote = last_word != std::string::npos && before[last_word] == '\'';
  const bool touches_string = before.back() == '"' || before.back() == '\'';
  const bool starts_with_text = comment.substr(2, 1).find_first_not_of(" \t\r") == 0;
  return IsWordCharacter(before.back()) || before.back() == ':' || quotes % 2 == 1 ||
         (touches_string && (quotes > 0 || starts_with_text)) ||
         (follows_single_quote && comment.find('\'') != std::string_view::npos) ||
         comment.find_first_not_of(" \t\r", comment.find('\r')) != std::string_view::npos;
}

}  // namespace

std::vector<TextEdit> SafeTriviaEdits(const Document& document, Cause cause) {
  std::vector<TextEdit> edits;
  bool continues_damaged_line = false;
  for (const Block* block : document.blocks()) {
    const std::string_view text = document.TextOf(*block);
    const TriviaScan scan = block->has_problems || block->damaged ? ScanTrivia(text) : TriviaScan();
    // A string that is not closed may be meant to go on for any number of lines.
    if (scan.has_faulty_string) break;
    if (block->damaged) {
      continues_damaged_line = !text.ends_with('\n');
      continue;
    }
    const size_t sound_from = continues_damaged_line ? text.find('\n') : 0;
    continues_damaged_line = sound_from == std::string_view::npos;
    const Offset base = document.SpanOf(*block).begin;
    for (const Span span : scan.trivia) {
      const std::string_view trivia = text.substr(span.begin, span.size());
      const bool is_comment = trivia.starts_with("//");
      if (span.begin < sound_from || is_comment != (cause == Cause::kForeignComment)) continue;
      const Offset begin = base + span.begin;
      if (!is_comment) {
        edits.push_back({{begin, base + span.end}, " "});
      } else if (!MayNotBeComment(document, begin, trivia)) {
        edits.push_back({{begin, begin + 2}, "#"});
      }
    }
  }
  return edits;
}

}  // namespace graphdef
