#include "core/document/unfolding.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "core/document/document.h"
#include "core/support/input_error.h"
#include "core/syntax/handle.h"
#include "core/syntax/lexer.h"
#include "core/syntax/wire.h"

namespace graphdef {
namespace {

struct WrittenHandle {
  std::string_view field_name;
  std::string_view word;
  Span span;
  bool in_list = false;
};

// Returns the words of `text` that look like handles, whether or not they are valid.
std::vector<WrittenHandle> WrittenHandles(std::string_view text) {
  std::vector<WrittenHandle> handles;
  if (text.find(kHandlePrefix) == std::string_view::npos) return handles;
  Lexer lexer(text);
  std::string_view field_name;
  Token previous;
  for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next()) {
    if (token.symbol == ':') field_name = lexer.Text(previous);
    if (token.kind == TokenKind::kIdentifier && lexer.Text(token).starts_with(kHandlePrefix)) {
      handles.push_back({field_name, lexer.Text(token), token.span, previous.symbol != ':'});
    }
    previous = token;
  }
  return handles;
}

const FieldInfo* TensorField(std::string_view name) {
  static const MessageInfo& tensor = *FindMessage("TensorProto");
  return tensor.Find(name);
}

[[noreturn]] void RefuseToLose(std::string_view what) {
  throw InputError(fmt::format(
      "the text format cannot represent {}, so that would be lost; write a binary file instead",
      what));
}

void RequireTextWithinLimit(const std::string& text) {
  if (text.size() <= kMaxDocumentSize) return;
  throw InputError(
      "as text it would be larger than the limit of 2 GiB; write a binary file instead");
}

void AppendUnfoldedString(const Handle& handle, std::string& out) {
  out += '"';
  handle.CopyTo([&](std::string_view piece) {
    wire::AppendEscaped(piece, out);
    RequireTextWithinLimit(out);
  });
  out += '"';
}

// Returns what goes between two values of a folded list: a new line with the field's name, if the
// handle has a line to itself.
std::string ValueSeparator(std::string_view text, const WrittenHandle& written) {
  if (written.in_list) return ", ";
  const std::string_view before = text.substr(0, written.field_name.data() - text.data());
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  const bool starts_line = line.find_first_not_of(" \t") == std::string_view::npos;
  return fmt::format("{}{}{}: ", starts_line ? "\n" : " ", starts_line ? line : "",
                     written.field_name);
}

void AppendUnfoldedList(const Handle& handle, const FieldInfo& field, std::string_view separator,
                        std::string& out) {
  bool is_first = true;
  handle.ForEachNumber(field, SIZE_MAX, [&](uint64_t bits) {
    if (wire::IsNanWithPayload(bits, field)) RefuseToLose("a NaN with a payload");
    out.append(is_first ? "" : separator).append(wire::NumberText(bits, field));
    RequireTextWithinLimit(out);
    is_first = false;
  });
}

// Returns the length of the first value that `handle` stands for, as text.
size_t FirstValueLength(const Handle& handle, std::string_view field_name) {
  const FieldInfo* field = TensorField(field_name);
  if (field == nullptr) return std::string_view("nan").size();
  size_t length = 0;
  if (handle.count != 0) {
    handle.ForEachNumber(*field, 1,
                         [&](uint64_t bits) { length = wire::NumberText(bits, *field).size(); });
    return length;
  }
  std::string escaped;
  handle.CopyTo([&](std::string_view piece) {
    escaped.clear();
    wire::AppendEscaped(piece, escaped);
    length += escaped.size();
  });
  return length + std::string_view(R"("")").size();
}

}  // namespace

std::string Unfold(std::string_view text, const ByteSource* source) {
  uint64_t budget = UINT64_MAX;
  return UnfoldOthers(text, source, nullptr, budget).value_or("");
}

std::optional<std::string> UnfoldOthers(std::string_view text, const ByteSource* source,
                                        const ByteSource* kept, uint64_t& budget) {
  if (source == nullptr) return std::string(text);
  std::string out;
  Offset done = 0;
  for (const WrittenHandle& written : WrittenHandles(text)) {
    const bool is_unknown = written.field_name == kUnknownFieldsName;
    if (kept != nullptr && (is_unknown || ParseHandle(written.word, written.field_name, kept))) {
      continue;
    }
    if (is_unknown) RefuseToLose("a field that the schema lacks");
    const std::optional<Handle> handle = ParseHandle(written.word, written.field_name, source);
    if (!handle) throw InputError(WhyInvalidHandle(written.word, source));
    if (handle->size > budget) return std::nullopt;
    budget -= handle->size;
    const FieldInfo* field = TensorField(written.field_name);
    if (field == nullptr) RefuseToLose("a NaN with a payload");
    out += text.substr(done, written.span.begin - done);
    done = written.span.end;
    if (field->is_string()) {
      AppendUnfoldedString(*handle, out);
    } else {
      AppendUnfoldedList(*handle, *field, ValueSeparator(text, written), out);
    }
  }
  out += text.substr(done);
  RequireTextWithinLimit(out);
  return out;
}

UnfoldedPositions::UnfoldedPositions(const Document& document) : document_(document) {
  int64_t added_lines = 0;
  for (const Block* block : document.blocks()) {
    const Offset base = document.SpanOf(*block).begin;
    for (const WrittenHandle& written : WrittenHandles(document.TextOf(*block))) {
      const std::optional<Handle> handle =
          ParseHandle(written.word, written.field_name, document.binary());
      if (written.field_name == kUnknownFieldsName) --added_lines;
      if (handle && handle->count != 0) added_lines += handle->count - 1;
      folds_.push_back({std::string(written.field_name),
                        {base + written.span.begin, base + written.span.end},
                        added_lines});
    }
  }
}

Position UnfoldedPositions::PositionOf(Offset offset) const {
  Position position = document_.PositionOf(offset, ColumnUnit::kCharacter);
  const auto next = std::ranges::partition_point(
      folds_, [&](const Fold& fold) { return fold.span.end < offset; });
  if (next != folds_.begin()) position.line += std::prev(next)->added_lines;
  // The printer puts each handle at the end of a line, so no other column moves.
  if (next != folds_.end() && next->span.end == offset) {
    if (const std::optional<Handle> handle =
            ParseHandle(document_.Text(next->span), next->field_name, document_.binary())) {
      position.column += FirstValueLength(*handle, next->field_name) - next->span.size();
    }
  }
  return position;
}

}  // namespace graphdef
