#include "core/syntax/lexer.h"

#include <algorithm>
#include <bit>

#include "core/syntax/characters.h"
#include "core/syntax/literal.h"
#include "core/syntax/scan.h"
#include "core/text/bytes.h"
#include "core/text/encoding.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

// In this table and the next, the one-byte entries are the Windows-1252 encodings.
constexpr std::string_view kCurlyQuotes[] = {"“",    "”",    "‘",    "’",    "„",
                                             "\x91", "\x92", "\x93", "\x94", "\x84"};
// No-break, narrow no-break, thin, en, em, zero-width and ideographic spaces.
constexpr std::string_view kUnicodeSpaces[] = {"\xC2\xA0",     "\xE2\x80\xAF", "\xE2\x80\x89",
                                               "\xE2\x80\x82", "\xE2\x80\x83", "\xE2\x80\x8B",
                                               "\xE3\x80\x80", "\xA0"};
constexpr std::string_view kConflictMarkers[] = {"<<<<<<< ", "=======", "||||||| ", ">>>>>>> "};
constexpr size_t kProblemLimit = 64;

template <size_t N>
size_t MatchLength(std::string_view text, const std::string_view (&choices)[N]) {
  for (const std::string_view choice : choices) {
    if (text.starts_with(choice)) return choice.size();
  }
  return 0;
}

constexpr auto kSpaceLanes = [](Bytes b) { return (b == ' ') | ((b >= '\t') & (b <= '\r')); };
constexpr auto kWordLanes = [](Bytes b) {
  const Bytes lower = b | 0x20;
  return ((lower >= 'a') & (lower <= 'z')) | ((b >= '0') & (b <= '9')) | (b == '_');
};

// Returns the end of the run of characters of one class that starts at `at`. A loop over single
// bytes would mispredict its exit for nearly every token.
template <typename Lanes>
size_t SkipRun(std::string_view text, size_t at, Lanes in_class_lanes, bool (*in_class)(char)) {
  for (; at + kLanes <= text.size(); at += kLanes) {
    const size_t run = std::countr_one(SignBits(in_class_lanes(LoadBytes(text.data() + at))));
    if (run < kLanes) return at + run;
  }
  while (at < text.size() && in_class(text[at])) ++at;
  return at;
}

}  // namespace

// Most tokens are a short word or one of `{}:`, after one space or an indented line break. This
// function reads those without a loop or a call, and leaves the others to ReadAnyToken.
void Lexer::Read(Token& token) {
  if (at_ + 4 * kLanes > text_.size()) return ReadAnyToken(token);
  const char* const text = text_.data();
  Offset at = at_;
  if (text[at] == '\n') {
    const uint32_t spaces = SignBits(LoadBytes(text + at + 1) == ' ') |
                            SignBits(LoadBytes(text + at + 1 + kLanes) == ' ') << kLanes;
    at += 1 + std::countr_one(spaces);
  } else if (text[at] == ' ') {
    ++at;
  }
  const char c = text[at];
  if (c == '{' || c == '}' || c == ':') {
    at_ = at + 1;
    token = {.kind = TokenKind::kSymbol, .symbol = c, .span = {at, at + 1}};
    return;
  }
  if (IsLetter(c)) {
    const Offset length = std::countr_one(SignBits(kWordLanes(LoadBytes(text + at))));
    if (length < kLanes) {
      at_ = at + length;
      token = {.kind = TokenKind::kIdentifier, .span = {at, at + length}};
      return;
    }
  }
  at_ = at;
  if (c != '"') return ReadAnyToken(token);
  token = {.span = {at, at}};
  LexString(token);
  token.span.end = at_;
}

void Lexer::ReadAnyToken(Token& token) {
  const char* const text = text_.data();
  const size_t size = text_.size();
  token = {};
  while (true) {
    const size_t at = SkipRun(text_, at_, kSpaceLanes, IsSpace);
    at_ = at;
    token.span = {at_, at_};
    if (at >= size) return;
    const char c = text[at];
    if (IsLetter(c) || c == '_') {
      at_ = SkipRun(text_, at, kWordLanes, IsWordCharacter);
      token.kind = TokenKind::kIdentifier;
    } else if (c == '{' || c == '}' || c == ':' || c == '-') {
      token.kind = TokenKind::kSymbol;
      token.symbol = c;
      ++at_;
    } else if (c == '"' || c == '\'') {
      LexString(token);
    } else if (IsDigit(c) || (c == '.' && IsDigit(Peek(1)))) {
      LexNumber(token);
    } else if (c == '#') {
      SkipComment();
      continue;
    } else if (SkipForeignTrivia()) {
      continue;
    } else if (c == '<' && AtHeredoc()) {
      LexHeredoc(token);
    } else if (c > ' ' && c <= '~') {
      token.kind = TokenKind::kSymbol;
      token.symbol = c;
      ++at_;
    } else {
      LexJunk(token);
    }
    token.span.end = at_;
    return;
  }
}

void Lexer::SkipComment() {
  const Offset begin = at_;
  while (Peek() != '\n' && Peek() != '\0') ++at_;
  const std::string_view comment = text_.substr(begin, at_ - begin);
  const size_t lone_return = comment.find('\r');
  if (comment.find_first_not_of(" \t\r", lone_return) == std::string_view::npos) return;
  Report({begin, static_cast<Offset>(begin + lone_return)},
         "a lone CR does not end this comment, so the lines after it are ignored; save the file "
         "with LF or CRLF line ends");
  if (problems_ != nullptr) problems_->back().kind = ProblemKind::kEncoding;
}

// Reports and skips text that looks like white space or a comment but is invalid in text format:
// C++ comments, merge conflict markers, byte order marks and Unicode spaces.
bool Lexer::SkipForeignTrivia() {
  const Offset begin = at_;
  const std::string_view rest = text_.substr(at_);
  if (StartsWith("//") || StartsWith("/*")) {
    const bool to_line_end = StartsWith("//");
    at_ += 2;
    if (to_line_end) {
      SkipComment();
      if (foreign_trivia_ != nullptr) foreign_trivia_->push_back({begin, at_});
    } else {
      at_ = std::min(text_.find("*/", at_), text_.size() - 2) + 2;
    }
    Report({begin, begin + 2}, "comments in text format start with #, not // or /*",
           Cause::kForeignComment, to_line_end ? std::optional<std::string>("#") : std::nullopt);
  } else if (const size_t marker = MatchLength(rest, kConflictMarkers)) {
    at_ += marker;
    SkipComment();
    Report({begin, begin + 7}, "a merge conflict is not resolved", Cause::kMergeConflict);
  } else if (StartsWith(kByteOrderMark)) {
    while (StartsWith(kByteOrderMark)) at_ += kByteOrderMark.size();
    Report({begin, at_}, "TensorFlow refuses a byte order mark; save as UTF-8 without one",
           Cause::kOwn, "");
    if (problems_ != nullptr) problems_->back().kind = ProblemKind::kEncoding;
  } else if (MatchLength(rest, kUnicodeSpaces) != 0) {
    while (const size_t length = MatchLength(text_.substr(at_), kUnicodeSpaces)) at_ += length;
    if (foreign_trivia_ != nullptr) foreign_trivia_->push_back({begin, at_});
    Report({begin, at_}, "a no-break or other Unicode space, where only a plain space will do",
           Cause::kUnicodeSpace, " ");
  }
  return at_ != begin;
}

void Lexer::LexNumber(Token& token) {
  const auto skip = [&](bool (*in_class)(char)) {
    const Offset begin = at_;
    while (in_class(Peek())) ++at_;
    return at_ != begin;
  };
  const auto take = [&](char a, char b) {
    const bool found = Peek() == a || Peek() == b;
    at_ += found;
    return found;
  };
  bool valid = true;
  token.kind = TokenKind::kInteger;
  if (Peek() == '0' && (Peek(1) | 0x20) == 'x') {
    at_ += 2;
    valid = skip(IsHexDigit);
  } else if (Peek() == '0' && IsDigit(Peek(1))) {
    skip(IsOctalDigit);
  } else {
    skip(IsDigit);
    const Offset integer_end = at_;
    if (take('.', '.')) skip(IsDigit);
    if (take('e', 'E')) {
      take('+', '-');
      valid = skip(IsDigit);
    }
    take('f', 'F');
    if (at_ != integer_end) token.kind = TokenKind::kFloat;
  }
  if (!skip([](char c) { return IsWordCharacter(c) || c == '.'; }) && valid) return;
  token.faulty = true;
  const Span span = {token.span.begin, at_};
  Report(span, Printable(text_.substr(span.begin, span.size()), 40) + " is not a number");
}

void Lexer::LexString(Token& token) {
  const char quote = text_[at_++];
  token.kind = TokenKind::kString;
  token.plain = true;
  Offset next_vector_scan = at_;
  while (true) {
    const size_t plain = SkipPlainRun(text_.substr(at_), quote);
    at_ += plain;
    token.decoded_size += plain;
    const char c = Peek();
    if (c == quote) {
      ++at_;
      return;
    }
    token.plain = false;
    if (c == '\n' || c == '\0') break;
    if (c != '\\') {
      ++at_;
      ++token.decoded_size;
    } else if (at_ >= next_vector_scan) {
      const StringRun run = SkipEscapedRun(text_.substr(at_), quote);
      at_ += run.length;
      token.decoded_size += run.decoded_size;
      next_vector_scan = at_ + 64;
    } else if (const Escape escape = DecodeEscape(text_.substr(at_)); escape.length != 0) {
      at_ += escape.length;
      token.decoded_size += escape.bytes.size();
    } else {
      if (!token.faulty && at_ + 1 < text_.size() && Peek(1) != '\n') {
        const auto length =
            static_cast<Offset>(std::max<size_t>(CharacterLength(text_.substr(at_ + 1)), 1));
        Report({at_, at_ + 1 + length}, Printable(text_.substr(at_, 1 + length)) +
                                            " is not a valid escape; a backslash is written \\\\");
        token.faulty = true;
      }
      ++at_;
    }
  }
  token.faulty = true;
  const Span span = {token.span.begin, at_ - (text_[at_ - 1] == '\r')};
  if (at_ == text_.size()) {
    Report(span, "the file ends inside a string; is it cut short?", Cause::kEarlyEnd);
  } else if (Peek() == '\0') {
    Report(span, "a NUL byte in a string must be written \\000");
  } else {
    Report(span, "a quote is missing: a string must end on the line where it starts");
  }
}

// Returns whether the text continues with `<<` and a word that ends its line. Only kLookahead bytes
// may be read, so a word that reaches that far is assumed to end its line.
bool Lexer::AtHeredoc() const {
  if (Peek(1) != '<' || !IsWordCharacter(Peek(2))) return false;
  Offset ahead = 2;
  while (ahead < kLookahead && IsWordCharacter(Peek(ahead))) ++ahead;
  while (ahead < kLookahead && IsSpace(Peek(ahead)) && Peek(ahead) != '\n') ++ahead;
  return ahead == kLookahead || Peek(ahead) == '\n';
}

// Reads the multi-line string of TensorFlow's api_def files. As in TensorFlow, it ends at the first
// line that starts with the word after `<<`, and the rest of that line is ordinary text format.
void Lexer::LexHeredoc(Token& token) {
  const Offset begin = at_;
  at_ += 2;
  while (IsWordCharacter(Peek())) ++at_;
  const Span opener = {begin, at_};
  const std::string_view word = text_.substr(begin + 2, opener.size() - 2);
  token.kind = TokenKind::kString;
  for (size_t end = text_.find('\n', at_); end != std::string_view::npos;
       end = text_.find('\n', end + 1)) {
    if (!text_.substr(end + 1).starts_with(word)) continue;
    at_ = end + 1 + word.size();
    return;
  }
  at_ = text_.size();
  token.faulty = true;
  Report(opener, "the file ends inside this string: no line starts with " + Quoted(word),
         Cause::kEarlyEnd);
}

void Lexer::LexJunk(Token& token) {
  const Offset begin = at_;
  token.faulty = true;
  if (const size_t opening = MatchLength(text_.substr(at_), kCurlyQuotes)) {
    at_ += opening;
    size_t closing = 0;
    while (closing == 0 && Peek() != '\n' && Peek() != '\0') {
      closing = Peek() == '"' ? 1 : MatchLength(text_.substr(at_), kCurlyQuotes);
      at_ += std::max<size_t>({closing, CharacterLength(text_.substr(at_)), 1});
    }
    token.kind = TokenKind::kString;
    const std::string_view inside = text_.substr(begin + opening, at_ - begin - opening - closing);
    Report({begin, at_}, "curly quotes, as a word processor writes them; use straight ones",
           Cause::kCurlyQuote, StringLiteral(inside));
    return;
  }
  token.kind = TokenKind::kJunk;
  do {
    ++at_;
  } while (at_ < text_.size() && !IsSpace(Peek()) && (Peek() < ' ' || Peek() > '~'));
  Report({begin, at_}, "unexpected " + Printable(text_.substr(begin, at_ - begin), 40) +
                           " outside a string or a comment");
}

void Lexer::Report(Span span, std::string message, Cause cause,
                   std::optional<std::string> replacement) {
  if (problems_ == nullptr) return;
  // A shared cause is reported once, so its repeats must not use up the limit.
  if (cause != Cause::kOwn && std::ranges::count(*problems_, cause, &Problem::cause) > 0) return;
  // At the limit, replace the latest problem, so that callers can still adjust the newest one. The
  // only error among warnings is kept, since the file would pass without it.
  if (problems_->size() == kProblemLimit) {
    const bool ends_in_only_error =
        std::ranges::find_if(*problems_, &Problem::is_error) == problems_->end() - 1;
    problems_->erase(problems_->end() - (ends_in_only_error ? 2 : 1));
  }
  problems_->push_back({.cause = cause,
                        .span = span,
                        .message = std::move(message),
                        .replacement = std::move(replacement)});
}

}  // namespace graphdef
