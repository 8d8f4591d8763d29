// Tokens of protobuf text format.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/syntax/problem.h"
#include "core/text/span.h"

namespace graphdef {

enum class TokenKind : uint8_t {
  kEnd,
  kIdentifier,
  kInteger,
  kFloat,
  kString,
  kSymbol,  // one character of punctuation
  kJunk,    // anything else; a problem says why
};

struct Token {
  TokenKind kind = TokenKind::kEnd;
  char symbol = 0;            // for kSymbol, else 0
  bool plain = false;         // a closed string of ASCII characters without escapes
  bool faulty = false;        // the lexer has reported it
  uint32_t decoded_size = 0;  // of a string
  Span span;                  // counted from the start of the lexer's text
};

// Skips white space and comments; they are whatever lies between two tokens.
class Lexer {
 public:
  // Lexical faults go to `problems`, unless that is null.
  explicit Lexer(std::string_view text, std::vector<Problem>* problems = nullptr)
      : text_(text), problems_(problems) {}

  Token Next();

  void Seek(Offset offset) { at_ = offset; }
  std::string_view Text(const Token& token) const {
    return {text_.data() + token.span.begin, token.span.size()};
  }
  // Where the next token's search starts. No byte past a few more than this has been read.
  Offset offset() const { return at_; }
  static constexpr Offset kLookahead = 16;

 private:
  char Peek(Offset ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  bool StartsWith(std::string_view prefix) const { return text_.substr(at_).starts_with(prefix); }
  bool SkipForeignTrivia();
  void SkipComment();
  void LexNumber(Token& token);
  void LexString(Token& token);
  void LexJunk(Token& token);
  void Report(Span span, std::string message, Cause cause = Cause::kOwn,
              std::optional<std::string> replacement = std::nullopt);

  std::string_view text_;
  std::vector<Problem>* problems_;
  Offset at_ = 0;
};

}  // namespace graphdef
