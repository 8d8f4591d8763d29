#include "core/syntax/field_parser.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/syntax/field_checks.h"
#include "core/syntax/scan.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

constexpr size_t kMaxRecalledLength = 2048;
constexpr size_t kProblemLimit = 100;

bool HasRole(const MessageInfo* message, MessageRole role) {
  return message != nullptr && message->role == role;
}

// The fields that may not be set together share a bit.
uint64_t SlotOf(const FieldInfo& info) {
  return uint64_t{1} << (info.oneof >= 0 ? 63 - info.oneof : info.index);
}

const MessageInfo* FindAnyType(const MessageInfo& any, std::string_view url) {
  for (const std::string_view host : {"type.googleapis.com/", "type.googleprod.com/"}) {
    if (!url.starts_with(host)) continue;
    for (const MessageInfo* type : any.any_types) {
      if (type->full_name == url.substr(host.size())) return type;
    }
  }
  return nullptr;
}

}  // namespace

// A message of the block that is being parsed.
struct FieldParser::Open {
  const Open* outer = nullptr;  // null for the tree's root
  const MessageInfo* message = nullptr;
  uint32_t index = 0;
  int depth = 0;
  uint64_t set_slots = 0;
  uint32_t map_entries = 0;
  uint32_t run_length = 0;
};

FieldParser::FieldParser(std::string_view text, const Frame& frame, const MessageInfo* root,
                         const ParseOptions& options, Tree& tree)
    : tokens_(text), frame_(&frame), options_(options), tree_(tree) {
  tree.text = text;
  tree.base = 0;
  tree.records.assign(1, {.message = root, .kind = ValueKind::kMessage});
  tree.problems.clear();
  tree.damaged = false;
}

void FieldParser::ParseField() {
  Open root{.message = MessageFrame(*frame_).message};
  ParseField(root);
}

void FieldParser::ParseElement(const FieldInfo& list) {
  Open root{.message = MessageFrame(*frame_).message};
  const Offset start = tokens_.current().span.begin;
  ParseValue(root, &list, {start, start}, true);
}

void FieldParser::ParseAll() {
  Open root{.message = tree_.records[0].message};
  while (!tokens_.At(TokenKind::kEnd)) {
    if (tokens_.At(TokenKind::kIdentifier) || tokens_.At('[')) {
      ParseField(root);
    } else {
      FailUnexpected("a field name");
      tokens_.Advance();
    }
  }
}

void FieldParser::AddOpener(const FieldInfo& info, Span name, bool in_list) {
  FieldRecord& record = tree_.records[AddRecord({}, &info, name, in_list)];
  record.value = tokens_.current().span;
  record.kind = tokens_.At('[') ? ValueKind::kMissing : ValueKind::kMessage;
  record.message = info.message;
  tokens_.Advance();
}

uint32_t FieldParser::AddRecord(const Open& open, const FieldInfo* info, Span name, bool in_list) {
  const auto index = static_cast<uint32_t>(tree_.records.size());
  FieldRecord& record = tree_.records.emplace_back();
  record.info = info;
  record.name = name;
  record.value = {tokens_.previous().end, tokens_.previous().end};
  record.parent = open.index;
  record.end = index + 1;
  record.in_list = in_list;
  return index;
}

void FieldParser::ParseField(Open& open) {
  if (tokens_.At('[')) return ParseBracketedField(open);
  ParseNamedField(open, CurrentField(open));
}

const FieldInfo* FieldParser::CurrentField(const Open& open) const {
  return open.message != nullptr ? open.message->Find(tokens_.Text(tokens_.current())) : nullptr;
}

void FieldParser::ParseNamedField(Open& open, const FieldInfo* info) {
  const Span name = tokens_.current().span;
  const std::string_view text = tokens_.Text(tokens_.current());

  if (info != nullptr && info->is_map && open.message->role == MessageRole::kNode &&
      Recall(open, *info)) {
    return;
  }
  if (name.end == tree_.text.size()) FailAtEnd(name);
  if (info == nullptr && open.message != nullptr) {
    has_calculator_ |= text == "calculator" && open.message->role == MessageRole::kNode;
    const auto& reserved = open.message->reserved_names;
    if (std::find(reserved.begin(), reserved.end(), text) == reserved.end() && !failed_) {
      Reject(UnknownField(*open.message, text, name));
    }
  }
  tokens_.Advance();
  const bool has_colon = tokens_.Take(':');
  if (tokens_.At('[')) {
    ParseList(open, info, name, has_colon);
  } else {
    const bool takes_message = info != nullptr && info->message != nullptr;
    if (!has_colon && !tokens_.AtOpener() && !takes_message && !tokens_.At(TokenKind::kEnd)) {
      // An unknown word by itself is one slip, not two.
      if (info == nullptr && open.message != nullptr && tree_.damaged) failed_ = true;
      Fail(name, fmt::format("a ':' must follow {}", Quoted(text)));
    }
    ParseValue(open, info, name, false);
  }
  if (!tokens_.Take(';')) tokens_.Take(',');
}

bool FieldParser::Recall(Open& open, const FieldInfo& info) {
  if (options_.memo == nullptr) return false;
  const Span name = tokens_.current().span;
  const std::string_view rest = tree_.text.substr(name.begin, kMaxRecalledLength);
  const auto length = static_cast<Offset>(GuessMessageLength(rest));
  const void* recalled = length != 0 ? options_.memo->Recall(rest.substr(0, length)) : nullptr;
  if (recalled == nullptr) return false;
  FieldRecord& record = tree_.records[AddRecord(open, &info, name, false)];
  record.recalled = recalled;
  record.kind = ValueKind::kMessage;
  record.value = {name.end, name.begin + length};
  record.closed = true;
  tokens_.SkipTo(record.value.end);
  if (!tokens_.Take(';')) tokens_.Take(',');
  return true;
}

// `[an.extension]`, or `[type.googleapis.com/pkg.Message]` in an Any.
void FieldParser::ParseBracketedField(Open& open) {
  Span name = tokens_.current().span;
  std::string path;
  do {
    if (!path.empty()) path += tokens_.current().symbol;
    tokens_.Advance();
    if (!tokens_.At(TokenKind::kIdentifier)) return FailUnexpected("a type name");
    path += tokens_.Text(tokens_.current());
    tokens_.Advance();
  } while (tokens_.At('.') || tokens_.At('/'));
  if (!tokens_.Take(']')) return FailUnexpected("']'");
  name.end = tokens_.previous().end;

  const bool in_any = HasRole(open.message, MessageRole::kAny);
  const MessageInfo* type = in_any ? FindAnyType(*open.message, path) : nullptr;
  if (type == nullptr && open.message != nullptr) {
    Reject({.kind = ProblemKind::kUnknownField,
            .span = name,
            .message = in_any ? "TensorFlow's schema has no type " + Quoted(path)
                              : open.message->name + " has no extension " + Quoted(path)});
  } else if (in_any && open.set_slots != 0) {
    Reject(
        {.kind = ProblemKind::kDuplicateField, .span = name, .message = "an Any holds one value"});
  }
  const bool has_colon = tokens_.Take(':');
  if (type != nullptr && tokens_.AtOpener()) {
    const uint32_t index = AddRecord(open, nullptr, name, false);
    ParseMessage(open, index, type);
    open.set_slots |= SlotOf(open.message->fields[0]);
    if (tree_.records.size() > index + 1) open.set_slots |= SlotOf(open.message->fields[1]);
    return;  // protobuf takes no separator here
  }
  if (type != nullptr || (!has_colon && !tokens_.AtOpener())) FailUnexpected("'{'");
  if (tokens_.At('[')) {
    ParseList(open, nullptr, name, has_colon);
  } else {
    ParseValue(open, nullptr, name, false);
  }
  if (!tokens_.Take(';')) tokens_.Take(',');
}

void FieldParser::ParseList(Open& open, const FieldInfo* info, Span name, bool has_colon) {
  const Span bracket = tokens_.current().span;
  if (info != nullptr && !info->repeated) {
    Fail(bracket, fmt::format("\"{}\" holds one value, not a list", info->name));
  }
  tokens_.Advance();
  const bool of_messages =
      info != nullptr ? info->message != nullptr : tokens_.AtOpener() || tokens_.At(']');
  if (!has_colon && !of_messages) Fail(name, "a ':' must come before a list of values");
  if (tokens_.Take(']')) {
    tree_.records[AddRecord(open, info, name, false)].value = {bracket.begin,
                                                               tokens_.previous().end};
    return;
  }
  while (true) {
    const Offset before = tokens_.previous().end;
    ParseValue(open, info, name, true);
    if (tokens_.Take(']')) return;
    if (tokens_.Take(',')) {
      if (tokens_.At(']')) Fail(tokens_.previous(), "a list cannot end with a comma");
      continue;
    }
    FailUnexpected("',' or ']'");
    if (tokens_.previous().end == before || tokens_.AtCloser() || AtFieldName()) return;
  }
}

// Whether the current token is followed by what follows a name, so is unlikely to be a value.
bool FieldParser::AtFieldName() {
  if (!tokens_.At(TokenKind::kIdentifier)) return false;
  const char next = tokens_.After(tokens_.current()).symbol;
  return next == ':' || next == '{' || next == '<';
}

void FieldParser::ParseValue(Open& open, const FieldInfo* info, Span name, bool in_list) {
  const uint32_t index = AddRecord(open, info, name, in_list);
  const MessageInfo* message = info != nullptr ? info->message : nullptr;
  if (tokens_.AtOpener()) {
    if (info != nullptr && message == nullptr) {
      Fail(tokens_.current().span,
           fmt::format("\"{}\" takes a plain value, not a message", info->name));
    }
    ParseMessage(open, index, message);
  } else if (message != nullptr && HasField(message, tokens_, tokens_.current()) && AtFieldName()) {
    Fail(name, fmt::format("a '{{' must follow \"{}\"", info->name));
    ParseMessage(open, index, message);
  } else {
    ParseScalar(index);
  }
  if (info == nullptr || tree_.records[index].kind == ValueKind::kMissing) return;
  if (!info->repeated) return NoteSingular(open, index);
  open.map_entries += info->is_map;
  if (options_.collapse_runs && HasRole(open.message, MessageRole::kTensor)) {
    CollapseRun(open, index);
  }
}

void FieldParser::ParseScalar(uint32_t index) {
  FieldRecord& record = tree_.records[index];
  const Offset begin = tokens_.current().span.begin;
  bool faulty = false;
  if (tokens_.At(TokenKind::kString)) {
    record.kind = ValueKind::kString;
    record.plain = tokens_.current().plain;
    record.count = 0;
    while (tokens_.At(TokenKind::kString)) {
      record.plain &= tokens_.current().span.begin == begin;
      record.count += tokens_.current().decoded_size;
      faulty |= tokens_.current().faulty;
      tokens_.Advance();
    }
  } else {
    tokens_.Take('-');
    const Token token = tokens_.current();
    const bool is_number = token.kind == TokenKind::kInteger || token.kind == TokenKind::kFloat;
    const bool is_known_word = record.info != nullptr && record.info->enumeration != nullptr &&
                               record.info->enumeration->Find(tokens_.Text(token)) != nullptr;
    if (!is_number && !is_known_word && (token.kind != TokenKind::kIdentifier || AtFieldName())) {
      if (token.kind != TokenKind::kIdentifier && !tokens_.AtCloser()) FailUnexpected("a value");
      return Fail(record.name, Quoted(Field(&tree_, index).name()) + " has no value");
    }
    record.kind = ValueKind::kScalar;
    faulty = token.faulty;
    tokens_.Advance();
  }
  record.value = {begin, tokens_.previous().end};
  if (faulty) tree_.damaged = failed_ = true;
  if (record.info == nullptr || failed_) return;
  if (record.plain && record.info->type == FieldType::kString) return;
  if (std::optional<Problem> problem = CheckValue(Field(&tree_, index))) {
    // What sticks to a bad value, as in `name: a/b`, is part of the same slip.
    const bool runs_on =
        tokens_.current().span.begin == record.value.end &&
        (tokens_.At('/') || tokens_.At(':') || tokens_.At('.') || tokens_.At(TokenKind::kString));
    if (record.value.end == tree_.text.size() && problem->is_error())
      return FailAtEnd(record.value);
    const bool ends_checks = runs_on && problem->is_error();
    if (ends_checks) problem->replacement.reset();
    Reject(std::move(*problem));
    failed_ |= ends_checks;
  }
}

void FieldParser::ParseMessage(Open& outer, uint32_t index, const MessageInfo* message) {
  const Span opener = tokens_.current().span;
  const char closer = tokens_.At('<') ? '>' : '}';
  Open open{.outer = &outer, .message = message, .index = index, .depth = outer.depth + 1};
  tree_.records[index].kind = ValueKind::kMessage;
  tree_.records[index].message = message;
  bool closed = false;
  if (open.depth > kMaxNesting) {
    Fail(opener, fmt::format("messages are nested more than {} deep", kMaxNesting));
    SkipNested();
  } else {
    if (tokens_.AtOpener()) tokens_.Advance();
    closed = ParseFields(open, closer);
  }
  FieldRecord& record = tree_.records[index];
  record.value = {std::min(opener.begin, tokens_.previous().end), tokens_.previous().end};
  record.end = tree_.records.size();
  record.closed = closed;
  if (!closed && !failed_) {
    const std::string name = Quoted(Field(&tree_, index).name());
    if (tokens_.At(TokenKind::kEnd)) {
      Fail(tokens_.previous(),
           fmt::format("the file ends inside {}: a '{}' is missing, or the file is cut short", name,
                       closer),
           Cause::kEarlyEnd);
    } else {
      Fail(tokens_.previous(),
           fmt::format("a '{}' is missing: {} is not closed before the next field, {}", closer,
                       name, Quoted(tokens_.Text(tokens_.current()))));
    }
    tree_.problems.back().related = opener;
  }
  // A node's attrs may have been recalled, so the model compares their keys.
  if (open.map_entries > 1 && !failed_ && message->role != MessageRole::kNode) {
    CheckMapKeys(Field(&tree_, index), tree_.problems);
  }
}

// Returns whether the message's closer was there.
bool FieldParser::ParseFields(Open& open, char closer) {
  while (true) {
    if (tokens_.At(TokenKind::kIdentifier)) {
      const FieldInfo* info = CurrentField(open);
      if (info == nullptr && BelongsOutside(open)) return false;
      ParseNamedField(open, info);
    } else if (tokens_.AtCloser()) {
      if (!tokens_.At(closer)) FailUnexpected(fmt::format("'{}'", closer));
      tokens_.Advance();
      if (!ContinuesAfterCloser(open)) return true;
      Fail(tokens_.previous(), fmt::format("one '{}' too many, here or just above", closer));
    } else if (tokens_.At(TokenKind::kEnd)) {
      return false;
    } else if (tokens_.At('[')) {
      ParseField(open);
    } else {
      FailUnexpected("a field name");
      if (tokens_.AtOpener()) {
        ParseValue(open, nullptr, tokens_.previous(), false);
      } else {
        tokens_.Advance();
      }
    }
  }
}

// For a name that the open message lacks: whether that is because its closer is missing.
bool FieldParser::BelongsOutside(const Open& open) {
  const Token name = tokens_.current();
  if (name.span.end == tree_.text.size()) return false;
  for (const Open* outer = open.outer; outer->outer != nullptr; outer = outer->outer) {
    if (open.message != nullptr && HasField(outer->message, tokens_, name)) {
      return BalanceFrom(open) == Balance::kMissingCloser;
    }
  }
  if (!StartsBlock(*frame_, tokens_, name)) return false;
  // Inside an unknown field any name may occur.
  return open.message != nullptr || (failed_ && BalanceFrom(open) == Balance::kMissingCloser);
}

// Whether the next field only makes sense in the message that has just been closed.
bool FieldParser::ContinuesAfterCloser(const Open& open) {
  const Token name = tokens_.current();
  if (name.kind != TokenKind::kIdentifier || open.message == nullptr ||
      HasField(open.outer->message, tokens_, name)) {
    return false;
  }
  const FieldInfo* info = open.message->Find(tokens_.Text(name));
  if (info == nullptr || (!info->repeated && (open.set_slots & SlotOf(*info)) != 0)) return false;
  if (open.depth == 1) return FrameWithField(*frame_, tokens_, name) == nullptr;
  return BalanceFrom(*open.outer) == Balance::kExtraCloser;
}

Balance FieldParser::BalanceFrom(const Open& open) {
  if (!balance_) balance_ = BalanceAhead(*frame_, tree_.records[1].message, open.depth, tokens_);
  return *balance_;
}

void FieldParser::SkipNested() {
  int depth = 0;
  do {
    depth += static_cast<int>(tokens_.AtOpener()) - static_cast<int>(tokens_.AtCloser());
    tokens_.Advance();
  } while (depth > 0 && !tokens_.At(TokenKind::kEnd));
}

void FieldParser::NoteSingular(Open& open, uint32_t index) {
  const Field field(&tree_, index);
  const uint64_t slot = SlotOf(*field.info());
  if ((open.set_slots & slot) == 0) {
    if (CountsAsSet(field)) open.set_slots |= slot;
    return;
  }
  if (failed_ || tree_.problems.size() >= kProblemLimit) return;
  Field earlier = field;  // stays so after the expansion of an Any
  for (uint32_t i = open.index + 1; i < index; i = tree_.records[i].end) {
    const FieldInfo* info = tree_.records[i].info;
    if (info != nullptr && !info->repeated && SlotOf(*info) == slot) earlier = Field(&tree_, i);
  }
  Reject(DuplicateField(earlier, field));
}

void FieldParser::CollapseRun(Open& open, uint32_t index) {
  FieldRecord& previous = tree_.records[index - 1];
  const FieldRecord& record = tree_.records[index];
  const bool continues = record.kind == ValueKind::kScalar && previous.kind == record.kind &&
                         previous.info == record.info && previous.parent == record.parent;
  open.run_length = continues ? open.run_length + 1 : 0;
  if (open.run_length <= ParseOptions::kKeptOfRun) return;
  ++previous.count;
  tree_.records.pop_back();
}

void FieldParser::Reject(Problem problem) {
  const bool is_first_error = problem.is_error() && !tree_.damaged;
  tree_.damaged |= problem.is_error();
  if (!failed_ && (is_first_error || tree_.problems.size() < kProblemLimit)) {
    tree_.problems.push_back(std::move(problem));
  }
}

void FieldParser::Fail(Span span, std::string message, Cause cause) {
  if (!failed_)
    tree_.problems.push_back({.cause = cause, .span = span, .message = std::move(message)});
  tree_.damaged = failed_ = true;
}

void FieldParser::FailAtEnd(Span word) {
  Fail(word, "the file ends in the middle of a field; is it cut short?", Cause::kEarlyEnd);
}

void FieldParser::FailUnexpected(std::string_view expected) {
  const Token& token = tokens_.current();
  if (failed_ || token.faulty) {
    tree_.damaged = failed_ = true;
  } else if (token.kind == TokenKind::kEnd) {
    Fail(tokens_.previous(),
         fmt::format("the file ends where {} should be; is it cut short?", expected),
         Cause::kEarlyEnd);
  } else {
    Fail(token.span,
         fmt::format("expected {}, not {}", expected, Printable(tokens_.Text(token), 40)));
  }
}

void FieldParser::Finish(Offset size, Offset base) {
  tree_.records[0].end = tree_.records.size();
  tree_.records[0].value = {0, size};
  tree_.text = tree_.text.substr(0, size);
  tree_.base = base;
  std::vector<Problem>& problems = tree_.problems;
  if (problems.empty() && tokens_.problems().empty()) return;
  for (Problem& problem : problems) {
    if (problem.span.end > size) problem.span = tokens_.previous();  // it was in the next block
  }
  bool has_lexical_error = false;
  for (Problem& problem : tokens_.problems()) {
    if (problem.span.begin >= size) break;
    if (base + problem.span.begin != 0 &&
        tree_.text.substr(problem.span.begin).starts_with("\uFEFF")) {
      problem.kind = ProblemKind::kSyntax;
      problem.message = "a byte order mark in the middle of the file, as joining two files leaves";
    }
    const bool stands_alone = problem.kind == ProblemKind::kSyntax &&
                              (problem.cause == Cause::kOwn || problem.cause == Cause::kEarlyEnd);
    if (stands_alone && has_lexical_error) continue;
    if (stands_alone) {
      // A lost quote garbles its line from there on, so other errors on it are consequences.
      const size_t line = tree_.text.rfind('\n', problem.span.begin) + 1;
      std::erase_if(problems, [&](const Problem& other) {
        return other.is_error() && other.span.begin >= line &&
               (other.cause == Cause::kOwn || other.cause == Cause::kEarlyEnd);
      });
      has_lexical_error = true;
    }
    problems.push_back(std::move(problem));
  }
  for (Problem& problem : problems) {
    problem.span = {base + problem.span.begin, base + problem.span.end};
    if (problem.related)
      problem.related = {base + problem.related->begin, base + problem.related->end};
  }
}

}  // namespace graphdef
