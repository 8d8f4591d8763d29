// libFuzzer's entry points. Random byte changes seldom get past the parser, so most mutations keep
// the graph's syntax valid: they replace names and numbers, and copy or delete whole fields.
#include <algorithm>
#include <cstring>
#include <random>
#include <vector>

#include "core/schema/op_registry.h"
#include "core/syntax/lexer.h"
#include "tests/fuzz/target.h"
#include "tests/support/samples.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t capacity);

namespace graphdef::fuzz {
namespace {

// clang-format off
constexpr std::string_view kNumbers[] = {
    "0", "1", "2", "3", "4", "5", "-1", "-2", "255", "257", "65536", "2000000000", "2147483647",
    "-2147483648", "4294967296", "1000000000000000", "4611686018427387904", "9223372036854775807",
    "-9223372036854775808", "1e30", "nan", "-inf"};
constexpr std::string_view kTypes[] = {
    "DT_FLOAT", "DT_INT32", "DT_INT64", "DT_BOOL", "DT_STRING", "DT_HALF", "DT_RESOURCE",
    "DT_VARIANT", "DT_FLOAT_REF", "DT_INVALID", "DT_COMPLEX64", "DT_UINT64", "DT_INT4", "99", "-1"};
// clang-format on

class Mutator {
 public:
  Mutator(std::string text, unsigned seed) : text_(std::move(text)), random_(seed) {
    Lexer lexer(text_);
    do {
      tokens_.push_back(lexer.Next());
    } while (tokens_.back().kind != TokenKind::kEnd);
  }

  std::string Mutated() {
    TextEdit edit = AnyEdit();
    if (kGrammar == Grammar::kGraphWithEdits && Below(2) == 0) {
      edit.text = kEditMark + Text(edit.span) + kEditMark + edit.text + kEditMark;
    } else if (kGrammar == Grammar::kGraphWithCursors && Below(3) == 0) {
      const Span token = tokens_[Below(tokens_.size())].span;
      const auto at = static_cast<Offset>(token.begin + Below(token.size() + 1));
      edit = {{at, at}, {kCursorMark, static_cast<char>('0' + Below(64))}};
    }
    return ApplyEdits(text_, {edit});
  }

 private:
  size_t Below(size_t limit) { return random_() % limit; }
  std::string Text(Span span) const { return text_.substr(span.begin, span.size()); }
  template <typename Words>
  std::string OneOf(const Words& words) {
    return std::string(words[Below(std::size(words))]);
  }

  // Returns the index of a random token that satisfies `wanted`, or of the end token if none does.
  template <typename Predicate>
  size_t AnyToken(Predicate wanted) {
    std::vector<size_t> found;
    for (size_t i = 0; i + 1 < tokens_.size(); ++i) {
      if (wanted(i)) found.push_back(i);
    }
    return found.empty() ? tokens_.size() - 1 : found[Below(found.size())];
  }

  // Returns the span of a random field, from its name to the end of its value.
  Span AnyField() {
    const size_t name = AnyToken([&](size_t i) {
      const char next = tokens_[i + 1].symbol;
      return tokens_[i].kind == TokenKind::kIdentifier && (next == ':' || next == '{');
    });
    size_t last = name;
    for (int depth = 0; last + 1 < tokens_.size();) {
      const char symbol = tokens_[++last].symbol;
      depth += static_cast<int>(symbol == '{' || symbol == '[') -
               static_cast<int>(symbol == '}' || symbol == ']');
      if (depth <= 0 && symbol != ':' && symbol != '-') break;
    }
    return {tokens_[name].span.begin, tokens_[last].span.end};
  }

  TextEdit AnyEdit() {
    static const std::vector<std::string_view> kOps = OpRegistry::Builtin()->Names();
    switch (Below(10)) {
      case 0:
      case 1:
      case 2: {
        const size_t at = AnyToken([&](size_t i) {
          return tokens_[i].kind == TokenKind::kInteger || tokens_[i].kind == TokenKind::kFloat;
        });
        const size_t first = at > 0 && tokens_[at - 1].symbol == '-' ? at - 1 : at;
        return {{tokens_[first].span.begin, tokens_[at].span.end}, OneOf(kNumbers)};
      }
      case 3: {
        const size_t at = AnyToken([&](size_t i) {
          const std::string_view word = std::string_view(text_).substr(tokens_[i].span.begin);
          return word.starts_with("DT_") || (i > 1 && Text(tokens_[i - 2].span) == "op");
        });
        const bool is_op = tokens_[at].kind == TokenKind::kString;
        return {tokens_[at].span, is_op ? '"' + OneOf(kOps) + '"' : OneOf(kTypes)};
      }
      case 4:
        return {AnyField(), ""};
      case 5: {
        const Span field = AnyField();
        return {{field.end, field.end}, ' ' + Text(field)};
      }
      case 6: {
        const Span replaced = AnyField();
        const std::string name = Text({replaced.begin, std::min(replaced.begin + 3, replaced.end)});
        for (int attempt = 0; attempt < 8; ++attempt) {
          if (std::string other = Text(AnyField()); other.starts_with(name)) {
            return {replaced, std::move(other)};
          }
        }
        return {replaced, ""};
      }
      default:
        return testing::RandomEdit(text_, random_);
    }
  }

  std::string text_;
  std::mt19937 random_;
  std::vector<Token> tokens_;
};

}  // namespace
}  // namespace graphdef::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  graphdef::fuzz::Try(std::string(data, data + size));
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity,
                                          unsigned seed) {
  using graphdef::fuzz::Grammar;
  if (graphdef::fuzz::kGrammar == Grammar::kBytes || seed % 5 == 0) {
    return LLVMFuzzerMutate(data, size, capacity);
  }
  const std::string text = graphdef::fuzz::Mutator(std::string(data, data + size), seed).Mutated();
  size = std::min(text.size(), capacity);
  std::copy_n(text.begin(), size, data);
  return size;
}
