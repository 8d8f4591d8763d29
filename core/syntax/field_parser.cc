#include "core/syntax/field_parser.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/syntax/field_checks.h"
#include "core/syntax/literal.h"
#include "core/syntax/map_keys.h"
#include "core/syntax/scan.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

void CheckMapKeys(Field message, ProblemLog& problems) {
  MapKeys keys;
  for (const Field entry : message.children()) {
    if (entry.message() == nullptr || entry.info() == nullptr || !entry.info()->is_map) continue;
    if (std::optional<IgnoredEntry> ignored = keys.Add(entry))
      problems.Reject(std::move(ignored->problem));
  }
}

// Returns false if the field holds no integer, bool or enum, or if its value is invalid.
bool StoreInteger(FieldRecord& record, const Tree& tree) {
  const FieldInfo& info = *record.info;
  if (info.is_string() || info.is_real() || info.type == FieldType::kMessage) return false;
  const std::optional<int64_t> integer =
      DecodeInteger(tree.text.substr(record.value.begin, record.value.size()), info);
  record.integer = integer.value_or(0);
  return integer.has_value();
}

// Returns whether the field's value is meant as a handle, valid or not.
bool IsWrittenAsHandle(Field field) {
  if (field.info() == nullptr) {
    return field.name() == kUnknownFieldsName && field.parent().message() != nullptr;
  }
  return field.kind() == ValueKind::kScalar && field.value_text().starts_with(kHandlePrefix);
}

}  // namespace

FieldParser::FieldParser(std::string_view text, const Frame& frame, const MessageInfo* root,
                         const ParseOptions& options, Tree& tree)
    : tokens_(text), frame_(&frame), options_(options), tree_(tree), problems_(tokens_, tree) {
  tree.binary = options.binary;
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
      problems_.FailUnexpected("a field name");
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
  if (name.end == tree_.text.size()) problems_.FailAtEnd(name);
  if (info == nullptr && open.message != nullptr) {
    has_calculator_ |= text == "calculator" && open.message->role == MessageRole::kNode;
    const auto& reserved = open.message->reserved_names;
    const bool holds_handle = text == kUnknownFieldsName && options_.binary != nullptr;
    if (std::find(reserved.begin(), reserved.end(), text) == reserved.end() && !holds_handle &&
        !problems_.failed()) {
      problems_.Reject(UnknownField(*open.message, text, name));
    }
  }
  tokens_.Advance();
  const bool has_colon = tokens_.Take(':');
  if (tokens_.At('[')) {
    ParseList(open, info, name, has_colon);
  } else {
    const bool takes_message = info != nullptr && info->message != nullptr;
    if (!has_colon && !tokens_.AtOpener() && !takes_message && !tokens_.At(TokenKind::kEnd)) {
      // The word was already reported as an unknown field, so do not report the missing ':' too.
      if (info == nullptr && open.message != nullptr && tree_.damaged) problems_.FailQuietly();
      problems_.Fail(name, fmt::format("a ':' must follow {}", Quoted(text)));
    }
    ParseValue(open, info, name, false);
  }
  if (!tokens_.Take(';')) tokens_.Take(',');
}

bool FieldParser::Recall(Open& open, const FieldInfo& info) {
  if (options_.memo == nullptr) return false;
  const Span name = tokens_.current().span;
  const std::string_view rest = tree_.text.substr(name.begin, AttrMemo::kLongestText);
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

void FieldParser::ParseList(Open& open, const FieldInfo* info, Span name, bool has_colon) {
  const Span bracket = tokens_.current().span;
  if (info != nullptr && !info->repeated) {
    problems_.Fail(bracket, fmt::format("\"{}\" holds one value, not a list", info->name));
  }
  tokens_.Advance();
  const bool of_messages =
      info != nullptr ? info->message != nullptr : tokens_.AtOpener() || tokens_.At(']');
  if (!has_colon && !of_messages) problems_.Fail(name, "a ':' must come before a list of values");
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
      if (tokens_.At(']')) problems_.Fail(tokens_.previous(), "a list cannot end with a comma");
      continue;
    }
    problems_.FailUnexpected("',' or ']'");
    if (tokens_.previous().end == before || tokens_.AtCloser() || AtFieldName()) return;
  }
}

// Returns whether the current token is an identifier followed by ':', '{' or '<'. Such a token is
// probably a field name and not a value.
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
      problems_.Fail(tokens_.current().span,
                     fmt::format("\"{}\" takes a plain value, not a message", info->name));
    }
    ParseMessage(open, index, message);
  } else if (message != nullptr && HasField(message, tokens_, tokens_.current()) && AtFieldName()) {
    problems_.Fail(name, fmt::format("a '{{' must follow \"{}\"", info->name));
    ParseMessage(open, index, message);
  } else {
    ParseScalar(index);
  }
  if (info == nullptr || tree_.records[index].kind == ValueKind::kMissing) return;
  if (!info->repeated) return NoteSingular(open, index);
  open.map_entries += info->is_map;
  if (options_.collapse_runs && open.Is(MessageRole::kTensor)) {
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
      if (!record.plain) RefuseHeredocInGraph();
      tokens_.Advance();
    }
  } else {
    tokens_.Take('-');
    const Token token = tokens_.current();
    const bool is_number = token.kind == TokenKind::kInteger || token.kind == TokenKind::kFloat;
    const bool is_known_word = !is_number && record.info != nullptr &&
                               record.info->enumeration != nullptr &&
                               record.info->enumeration->Find(tokens_.Text(token)) != nullptr;
    if (!is_number && !is_known_word && (token.kind != TokenKind::kIdentifier || AtFieldName())) {
      if (token.kind != TokenKind::kIdentifier && !tokens_.AtCloser())
        problems_.FailUnexpected("a value");
      if (tree_.text.substr(token.span.end).starts_with("://"))
        problems_.Fail(token.span, "a quote is missing: a URL must be written as a string");
      return problems_.Fail(record.name, Quoted(Field(&tree_, index).name()) + " has no value");
    }
    record.kind = ValueKind::kScalar;
    faulty = token.faulty;
    tokens_.Advance();
  }
  record.value = {begin, tokens_.previous().end};
  if (faulty) problems_.FailQuietly();
  if (IsWrittenAsHandle(Field(&tree_, index))) return ResolveHandle(index);
  if (record.info == nullptr || (record.plain && record.info->is_string())) return;
  const bool is_valid_integer = record.kind == ValueKind::kScalar && StoreInteger(record, tree_);
  if (is_valid_integer || problems_.failed()) return;
  if (std::optional<Problem> problem = CheckValue(Field(&tree_, index))) {
    // A token that touches a bad value, like the `/` in `name: a/b`, is part of the same mistake
    // and gets no error of its own.
    const bool runs_on =
        tokens_.current().span.begin == record.value.end &&
        (tokens_.At('/') || tokens_.At(':') || tokens_.At('.') || tokens_.At(TokenKind::kString));
    if (record.value.end == tree_.text.size() && problem->is_error())
      return problems_.FailAtEnd(record.value);
    const bool ends_checks = runs_on && problem->is_error();
    if (ends_checks) problem->replacement.reset();
    problems_.Reject(std::move(*problem));
    if (ends_checks) problems_.FailQuietly();
  }
}

// TensorFlow expands heredocs only when it reads api_def files, which are parsed without a schema.
void FieldParser::RefuseHeredocInGraph() {
  const Token token = tokens_.current();
  const std::string_view text = tokens_.Text(token);
  if (tree_.records[0].message == nullptr || token.faulty || !text.starts_with("<<")) return;
  const auto opener_size = static_cast<Offset>(text.find_first_of(" \t\r\n"));
  problems_.Fail({token.span.begin, token.span.begin + opener_size},
                 "TensorFlow reads a << string only in api_def files; write it in quotes, with "
                 "\\n for each line break");
}

void FieldParser::ResolveHandle(uint32_t index) {
  FieldRecord& record = tree_.records[index];
  const Field field(&tree_, index);
  record.folded = true;  // Otherwise Field::handle would not look at the value.
  if (const std::optional<Handle> handle = field.handle()) {
    record.kind = handle->count != 0 ? ValueKind::kScalar : ValueKind::kString;
    record.count = handle->count != 0 ? handle->count : handle->size;
    return;
  }
  record.folded = false;
  problems_.Reject({.kind = ProblemKind::kInvalidValue,
                    .span = record.value,
                    .message = WhyInvalidHandle(field.value_text(), options_.binary)});
}

void FieldParser::ParseMessage(Open& outer, uint32_t index, const MessageInfo* message) {
  const Span opener = tokens_.current().span;
  const char closer = tokens_.At('<') ? '>' : '}';
  Open open{.outer = &outer, .message = message, .index = index, .depth = outer.depth + 1};
  tree_.records[index].kind = ValueKind::kMessage;
  tree_.records[index].message = message;
  bool closed = false;
  if (open.depth > kMaxNesting) {
    problems_.Fail(opener, fmt::format("messages are nested more than {} deep", kMaxNesting));
    SkipNested();
  } else {
    if (tokens_.AtOpener()) tokens_.Advance();
    closed = ParseFields(open, closer);
  }
  FieldRecord& record = tree_.records[index];
  record.value = {std::min(opener.begin, tokens_.previous().end), tokens_.previous().end};
  record.end = tree_.records.size();
  record.closed = closed;
  if (!closed && !problems_.failed()) {
    const std::string name = Quoted(Field(&tree_, index).name());
    if (tokens_.At(TokenKind::kEnd)) {
      problems_.Fail(
          tokens_.previous(),
          fmt::format("the file ends inside {}: a '{}' is missing, or the file is cut short", name,
                      closer),
          Cause::kEarlyEnd);
    } else {
      problems_.Fail(tokens_.previous(),
                     fmt::format("a '{}' is missing: {} is not closed before the next field, {}",
                                 closer, name, Quoted(tokens_.Text(tokens_.current()))));
    }
    tree_.problems.back().related = opener;
  }
  // Nodes are skipped: attrs found in the AttrMemo have no key in the tree, so the graph model
  // checks a node's attrs for duplicates.
  if (open.map_entries > 1 && !problems_.failed() && message->role != MessageRole::kNode) {
    CheckMapKeys(Field(&tree_, index), problems_);
  }
}

// Parses the fields of `open`. Returns whether the message's closing delimiter was found.
bool FieldParser::ParseFields(Open& open, char closer) {
  while (true) {
    if (tokens_.At(TokenKind::kIdentifier)) {
      const FieldInfo* info = CurrentField(open);
      if (info == nullptr && BelongsOutside(open)) return false;
      ParseNamedField(open, info);
    } else if (tokens_.AtCloser()) {
      if (!tokens_.At(closer)) problems_.FailUnexpected(fmt::format("'{}'", closer));
      tokens_.Advance();
      if (!ContinuesAfterCloser(open)) return true;
      problems_.Fail(tokens_.previous(),
                     fmt::format("one '{}' too many, here or just above", closer));
    } else if (tokens_.At(TokenKind::kEnd)) {
      return false;
    } else if (tokens_.At('[')) {
      ParseField(open);
    } else {
      problems_.FailUnexpected("a field name");
      if (tokens_.AtOpener()) {
        ParseValue(open, nullptr, tokens_.previous(), false);
      } else {
        tokens_.Advance();
      }
    }
  }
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
  if (problems_.failed() || problems_.is_full()) return;
  Field earlier = field;  // The loop finds no earlier field if an expanded Any set the slot.
  for (uint32_t i = open.index + 1; i < index; i = tree_.records[i].end) {
    const FieldInfo* info = tree_.records[i].info;
    if (info != nullptr && !info->repeated && SlotOf(*info) == slot) earlier = Field(&tree_, i);
  }
  problems_.Reject(DuplicateField(earlier, field));
}

void FieldParser::CollapseRun(Open& open, uint32_t index) {
  FieldRecord& previous = tree_.records[index - 1];
  const FieldRecord& record = tree_.records[index];
  const bool continues = record.kind == ValueKind::kScalar && previous.kind == record.kind &&
                         previous.info == record.info && previous.parent == record.parent &&
                         !previous.folded && !record.folded;
  open.run_length = continues ? open.run_length + 1 : 0;
  if (open.run_length <= ParseOptions::kKeptOfRun) return;
  ++previous.count;
  tree_.records.pop_back();
}

void FieldParser::Finish(Offset size, Offset base) {
  tree_.records[0].end = tree_.records.size();
  tree_.records[0].value = {0, size};
  tree_.text = tree_.text.substr(0, size);
  tree_.base = base;
  problems_.Finish();
}

}  // namespace graphdef
