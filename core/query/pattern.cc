#include "core/query/pattern.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <utility>

#include "core/query/term.h"
#include "core/text/encoding.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

using query::Condition;
using query::ListItem;
using query::Literal;
using query::NeighbourList;
using query::Term;

// Limits the size of a pattern, because parsing and matching recurse over it.
constexpr int kMaxParts = 200;
constexpr int kMaxListNesting = 2;  // enough for a list of shapes

bool IsSpace(char c) { return std::isspace(static_cast<unsigned char>(c)) != 0; }
bool IsDigit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }
bool IsWordCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }
bool IsValueCharacter(char c) {
  return IsWordCharacter(c) || std::string_view("+-.?$").find(c) != std::string_view::npos;
}

template <typename T>
std::optional<T> ParseWhole(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

int Intern(std::vector<std::string>& names, std::string_view name) {
  auto found = std::ranges::find(names, name);
  if (found == names.end()) found = names.emplace(found, name);
  return static_cast<int>(found - names.begin());
}

std::string OnOneLine(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, IsSpace, ' ');
  return Printable(line);
}

std::string Underlined(std::string_view pattern, Span span) {
  const std::string before = OnOneLine(pattern.substr(0, span.begin));
  const std::string inside = OnOneLine(pattern.substr(span.begin, span.size()));
  const size_t indent = CountColumns(before, ColumnUnit::kCharacter);
  const size_t width = std::max<size_t>(CountColumns(inside, ColumnUnit::kCharacter), 1);
  return fmt::format("  {}{}{}\n  {}{}", before, inside, OnOneLine(pattern.substr(span.end)),
                     std::string(indent, ' '), std::string(width, '^'));
}

class PatternParser {
 public:
  explicit PatternParser(std::string_view text) : text_(text) { SkipSpace(); }

  std::shared_ptr<Term> ParseAll() {
    std::shared_ptr<Term> root = ParseChoice();
    if (Peek() == '|') Fail("`|` joins op names; join whole patterns with `or`");
    if (Peek() == ':') Fail("an output index can only follow a data input");
    if (at_ < text_.size()) Fail("expected the end of the pattern");
    for (const std::shared_ptr<Term>& term : terms_) MarkIfTied(*term);
    return root;
  }

  std::vector<std::string> capture_names;
  std::vector<std::string> op_names;

 private:
  char Peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }

  void SkipSpace() {
    while (IsSpace(Peek())) ++at_;
  }

  void Advance(size_t bytes) {
    at_ += static_cast<Offset>(bytes);
    last_end_ = at_;
    SkipSpace();
  }

  bool Take(std::string_view symbol) {
    if (!text_.substr(at_).starts_with(symbol)) return false;
    Advance(symbol.size());
    return true;
  }

  std::string_view PeekRun(bool (*belongs)(char)) const {
    const std::string_view rest = text_.substr(at_);
    return rest.substr(0, std::ranges::find_if_not(rest, belongs) - rest.begin());
  }

  std::string_view TakeRun(bool (*belongs)(char), std::string_view expected) {
    const std::string_view run = PeekRun(belongs);
    if (run.empty()) Fail(fmt::format("expected {}", expected));
    Advance(run.size());
    return run;
  }

  // Throws a PatternError that underlines the next word or character.
  [[noreturn]] void Fail(std::string reason) const {
    const size_t size = std::max({PeekRun(IsWordCharacter).size(),
                                  CharacterLength(text_.substr(at_)), size_t{at_ < text_.size()}});
    throw PatternError(text_, {at_, static_cast<Offset>(at_ + size)}, std::move(reason));
  }

  // Throws a PatternError that underlines the text parsed since `begin`.
  [[noreturn]] void FailSince(Offset begin, std::string reason) const {
    throw PatternError(text_, {begin, last_end_}, std::move(reason));
  }

  void CountPart() {
    if (++parts_ > kMaxParts) Fail(fmt::format("a pattern may have at most {} parts", kMaxParts));
  }

  // Parses comma-separated items, up to and including `closer`.
  template <typename ParseItem>
  void ParseItems(std::string_view closer, const ParseItem& parse_item) {
    while (!Take(closer)) {
      parse_item();
      if (Take(closer)) return;
      if (!Take(",")) Fail(fmt::format("expected `,` or `{}`", closer));
    }
  }

  std::shared_ptr<Term> Finish(Term term) {
    return terms_.emplace_back(std::make_shared<Term>(std::move(term)));
  }

  // Relies on nested terms being marked already; `terms_` lists them before their parent.
  void MarkIfTied(Term& term) const {
    term.tied = std::ranges::count(written_captures_, term.capture) > 1;
    for (const auto& alternative : term.alternatives) term.tied |= alternative->tied;
    for (const NeighbourList& list : term.lists) {
      for (const ListItem& item : list.items) term.tied |= item.term && item.term->tied;
    }
  }

  std::shared_ptr<Term> ParseChoice() {
    std::shared_ptr<Term> first = ParseTerm();
    if (PeekRun(IsWordCharacter) != "or") return first;
    Term choice{.alternatives = {first}};
    while (PeekRun(IsWordCharacter) == "or" && Take("or")) {
      choice.alternatives.push_back(ParseTerm());
    }
    return Finish(std::move(choice));
  }

  std::shared_ptr<Term> ParseTerm() {
    CountPart();
    Term term;
    term.capture = ParseCapture();
    term.negated = Take("!");
    negations_ += term.negated;
    if (Take("(")) {
      term.alternatives.push_back(ParseChoice());
      if (!Take(")")) Fail("expected `or` or `)`");
    } else {
      ParseOps(term);
    }
    while (ParseConstraint(term)) CountPart();
    negations_ -= term.negated;
    return Finish(std::move(term));
  }

  int ParseCapture() {
    const Offset begin = at_;
    const std::string_view name = PeekRun(IsWordCharacter);
    Advance(name.size());
    if (name.empty() || !Take("@")) {
      at_ = begin;
      return -1;
    }
    if (negations_ > 0) FailSince(begin, "nothing can be captured inside `!`");
    return written_captures_.emplace_back(Intern(capture_names, name));
  }

  void ParseOps(Term& term) {
    if (PeekRun(IsWordCharacter) == "_" && Take("_")) return;
    if (Peek() == '^') Fail("control inputs go in a separate list, as in `NoOp^(Assign)`");
    if (Peek() == '"' || Peek() == '\'' || Peek() == '/') {
      Fail("expected an op name or `_`; search names with `_[name~\"regex\"]`");
    }
    do {
      if (!term.ops.empty() && PeekRun(IsWordCharacter) == "_") Fail("expected an op name");
      const std::string_view op =
          TakeRun(IsWordCharacter, term.ops.empty() ? "an op name or `_`" : "an op name");
      term.ops.emplace_back(op);
      Intern(op_names, op);
    } while (Take("|"));
  }

  bool ParseConstraint(Term& term) {
    if (Take("[")) {
      ParseItems("]", [&] { term.conditions.push_back(ParseCondition()); });
      return true;
    }
    NeighbourList list;
    if (Take("^")) {
      list.kind = NeighbourList::kControlInputs;
    } else if (Take("->")) {
      list.kind = NeighbourList::kConsumers;
      if (IsDigit(Peek())) list.output = ParseIndex();
    } else if (Peek() != '(') {
      return false;
    }
    if (!Take("(")) Fail("expected `(`");
    ParseItems(")", [&] { list.items.push_back(ParseListItem(list.kind)); });
    term.lists.push_back(std::move(list));
    return true;
  }

  ListItem ParseListItem(NeighbourList::Kind kind) {
    if (Take("...")) {
      CountPart();
      return {};
    }
    ListItem item{.term = ParseChoice()};
    if (Peek() == '|') Fail("`|` joins op names; join whole patterns with `or`");
    if (Peek() == ':' && kind != NeighbourList::kDataInputs) {
      Fail("an output index can only follow a data input");
    }
    if (Take(":")) item.port = ParseIndex();
    return item;
  }

  int64_t ParseIndex() {
    const Offset begin = at_;
    const auto index = ParseWhole<int32_t>(TakeRun(IsDigit, "an output index"));
    if (!index) FailSince(begin, "this output index is too large");
    return *index;
  }

  bool AtString() const { return Peek() == '"' || Peek() == '\''; }

  // Strings have no escape sequences, so that a regex needs no extra backslashes.
  std::string_view TakeString() {
    const size_t close = text_.find(Peek(), at_ + 1);
    if (close == std::string_view::npos) Fail("this string is not closed");
    const std::string_view contents = text_.substr(at_ + 1, close - at_ - 1);
    Advance(contents.size() + 2);
    return contents;
  }

  Condition ParseCondition() {
    CountPart();
    Condition condition;
    const Offset begin = at_;
    condition.negated = Take("!");
    if (AtString()) {
      condition.attr = TakeString();
    } else {
      condition.attr = TakeRun(IsWordCharacter, "an attr's name, `name`, `op` or `device`");
      if (condition.attr == "name") condition.subject = Condition::kName;
      if (condition.attr == "op") condition.subject = Condition::kOp;
      if (condition.attr == "device") condition.subject = Condition::kDevice;
    }
    ParseOperator(condition);
    if (condition.test == Condition::kPresent) return condition;
    if (condition.test == Condition::kSearch) {
      condition.regex = ParseRegex();
      return condition;
    }
    const bool orders = condition.test != Condition::kEqual;
    if (orders && condition.subject != Condition::kAttr) {
      FailSince(begin, fmt::format("`{}` is text; test it with `=` or `~`", condition.attr));
    }
    const Offset value_begin = at_;
    condition.value = ParseLiteral(0);
    if (orders && !condition.value.number) FailSince(value_begin, "expected a number");
    return condition;
  }

  void ParseOperator(Condition& condition) {
    static constexpr std::array<std::pair<std::string_view, Condition::Test>, 9> kOperators = {{
        {"==", Condition::kEqual},
        {"=", Condition::kEqual},
        {"!=", Condition::kEqual},
        {"~", Condition::kSearch},
        {"!~", Condition::kSearch},
        {"<=", Condition::kAtMost},
        {"<", Condition::kLess},
        {">=", Condition::kAtLeast},
        {">", Condition::kGreater},
    }};
    for (const auto& [symbol, test] : kOperators) {
      if (!Take(symbol)) continue;
      condition.test = test;
      condition.negated ^= symbol.starts_with('!');
      return;
    }
  }

  std::shared_ptr<const RE2> ParseRegex() {
    if (!AtString()) Fail("expected a regex in quotes");
    const Offset begin = at_;
    auto regex = std::make_shared<const RE2>(std::string(TakeString()), RE2::Quiet);
    if (!regex->ok()) FailSince(begin, "bad regex: " + Printable(regex->error()));
    return regex;
  }

  Literal ParseLiteral(int depth) {
    if (AtString()) return {.text = std::string(TakeString())};
    if (depth < kMaxListNesting && Take("[")) {
      Literal list{.is_list = true};
      ParseItems("]", [&] { list.items.push_back(ParseLiteral(depth + 1)); });
      return list;
    }
    const std::string_view word = TakeRun(IsValueCharacter, "a value");
    if (Peek() == '/' || Peek() == ':') Fail("put a value with this character in quotes");
    return {.text = std::string(word),
            .integer = ParseWhole<int64_t>(word),
            .number = ParseWhole<double>(word)};
  }

  std::string_view text_;
  Offset at_ = 0;  // the parse position, which is always past any whitespace
  Offset last_end_ = 0;
  int parts_ = 0;
  int negations_ = 0;
  std::vector<int> written_captures_;
  std::vector<std::shared_ptr<Term>> terms_;
};

}  // namespace

PatternError::PatternError(std::string_view pattern, Span where, std::string why)
    : InputError(fmt::format("bad pattern: {}\n{}", why, Underlined(pattern, where))),
      span(where),
      reason(std::move(why)) {}

Pattern::Pattern(std::string_view text) {
  PatternParser parser(text);
  root_ = parser.ParseAll();
  capture_names_ = std::move(parser.capture_names);
  op_names_ = std::move(parser.op_names);
}

}  // namespace graphdef
