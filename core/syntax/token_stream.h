// Wraps the lexer for the parser: holds the current token, and tracks how far the text was read.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "core/syntax/lexer.h"

namespace graphdef {

class TokenStream {
 public:
  explicit TokenStream(std::string_view text) : text_(text), lexer_(text, &problems_) {
    lexer_.Read(current_);
  }
  TokenStream(const TokenStream&) = delete;
  TokenStream& operator=(const TokenStream&) = delete;

  const Token& current() const { return current_; }
  Span previous() const { return previous_; }
  std::string_view Text(const Token& token) const { return lexer_.Text(token); }
  bool At(char symbol) const { return current_.symbol == symbol; }
  bool At(TokenKind kind) const { return current_.kind == kind; }
  bool AtOpener() const { return At('{') || At('<'); }
  bool AtCloser() const { return At('}') || At('>'); }

  void Advance() {
    previous_ = current_.span;
    lexer_.Read(current_);
  }
  bool Take(char symbol) {
    if (!At(symbol)) return false;
    Advance();
    return true;
  }
  // Skips the rest of a message, and resumes at `end`, the offset just past its closing brace.
  void SkipTo(Offset end) {
    lexer_.Seek(end);
    current_.span = {end - 1, end};
    Advance();
  }

  // Peeks at the token after `token`, which must be the current token or a later one.
  Token After(const Token& token) {
    Lexer lexer(text_);
    lexer.Seek(token.span.end);
    const Token next = lexer.Next();
    furthest_ = std::max(furthest_, lexer.offset());
    return next;
  }

  Offset examined() const { return std::max(furthest_, lexer_.offset()) + Lexer::kLookahead; }
  std::vector<Problem>& problems() { return problems_; }

 private:
  std::string_view text_;
  std::vector<Problem> problems_;
  Lexer lexer_;
  Token current_;
  Span previous_;
  Offset furthest_ = 0;
};

}  // namespace graphdef
