// The lexer for protobuf text format.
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
  kString,  // A quoted string, or a heredoc from `<<END` to `END`.
  kSymbol,  // One punctuation character.
  kJunk,    // Invalid characters, which the lexer reports as a problem.
};

struct Token {
  TokenKind kind = TokenKind::kEnd;
  char symbol = 0;            // The character of a kSymbol token, otherwise 0.
  bool plain = false;         // The token is a terminated ASCII string without escapes.
  bool faulty = false;        // The lexer has reported an error in this token.
  uint32_t decoded_size = 0;  // The size in bytes of a string token's value.
  Span span;                  // Relative to the start of the lexer's text.
};

// Splits text into tokens. White space and comments are skipped and produce no tokens.
class Lexer {
 public:
  // Lexical errors are appended to `problems`, unless it is null.
  explicit Lexer(std::string_view text, std::vector<Problem>* problems = nullptr)
      : text_(text), problems_(problems) {}

  Token Next() {
    Token token;
    Read(token);
    return token;
  }
  // Does the same as Next. The parser uses it to avoid a copy of each token.
  void Read(Token& token);

  // Makes Next append to `spans` each `//` comment and each run of Unicode spaces that it skips.
  // Unlike the list of problems, this list is complete.
  void RecordForeignTrivia(std::vector<Span>* spans) { foreign_trivia_ = spans; }

  void Seek(Offset offset) { at_ = offset; }
  std::string_view Text(const Token& token) const {
    return {text_.data() + token.span.begin, token.span.size()};
  }
  // Returns the offset at which Next resumes. The lexer has read at most kLookahead bytes past it.
  Offset offset() const { return at_; }
  static constexpr Offset kLookahead = 16;

 private:
  char Peek(Offset ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  bool StartsWith(std::string_view prefix) const { return text_.substr(at_).starts_with(prefix); }
  void ReadAnyToken(Token& token);
  bool SkipForeignTrivia();
  void SkipComment();
  void LexNumber(Token& token);
  void LexString(Token& token);
  bool AtHeredoc() const;
  void LexHeredoc(Token& token);
  void LexJunk(Token& token);
  void Report(Span span, std::string message, Cause cause = Cause::kOwn,
              std::optional<std::string> replacement = std::nullopt);

  std::string_view text_;
  std::vector<Problem>* problems_;
  std::vector<Span>* foreign_trivia_ = nullptr;
  Offset at_ = 0;
};

}  // namespace graphdef
