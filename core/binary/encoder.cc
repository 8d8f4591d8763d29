#include "core/binary/encoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "core/document/document.h"
#include "core/support/input_error.h"
#include "core/syntax/characters.h"
#include "core/syntax/lexer.h"
#include "core/syntax/literal.h"
#include "core/syntax/parser.h"
#include "core/syntax/wire.h"
#include "core/text/encoding.h"

namespace graphdef {
namespace {

[[noreturn]] void RefuseAt(std::string_view text, Offset offset, std::string_view fault) {
  throw InputError(
      fmt::format("line {}: {}", Measure(text.substr(0, offset)).line_breaks + 1, fault));
}

class Encoder {
 public:
  explicit Encoder(std::string_view text) : text_(text) {}

  EncodedMessage Encode(Field root) {
    EncodeFields(root, 0);
    return std::move(encoded_);
  }

 private:
  // A field with the values that decide its place in the message.
  struct SortedField {
    int32_t number = INT32_MAX;  // Unknown fields come last.
    int64_t number_key = 0;
    std::string string_key;
    Field field;
  };

  static std::vector<SortedField> SortedChildren(Field message) {
    std::vector<SortedField> children;
    for (const Field field : message.children()) {
      if (field.kind() == ValueKind::kMissing) continue;
      SortedField& child = children.emplace_back();
      child.field = field;
      if (field.info() == nullptr) continue;
      child.number = field.info()->number;
      if (!field.info()->is_map) continue;
      const Field key = field.Child("key");
      child.number_key = wire::SortKeyOf(key.Int(), field.message()->fields.front());
      child.string_key = key.String();
    }
    const auto order = [](const SortedField& child) {
      return std::tie(child.number, child.number_key, child.string_key);
    };
    if (!std::ranges::is_sorted(children, {}, order)) std::ranges::stable_sort(children, {}, order);
    return children;
  }

  void EncodeFields(Field message, int depth) {
    if (depth > wire::kMaxNesting) {
      RefuseAt(text_, message.value_span().begin,
               fmt::format("a binary file cannot hold messages nested more than {} deep",
                           wire::kMaxNesting));
    }
    const bool is_map_entry = message.info() != nullptr && message.info()->is_map;
    if (is_map_entry) {
      // Protobuf writes both fields of a map entry, even if they are missing or have the default.
      for (const FieldInfo& info : message.info()->message->fields) {
        EncodeValue(info, message.Child(info.name), depth);
      }
      for (const Field field : message.children(kUnknownFieldsName)) EncodeUnknown(field, depth);
      return;
    }
    const std::vector<SortedField> children = SortedChildren(message);
    for (auto first = children.begin(); first != children.end();) {
      auto last = first;
      while (last != children.end() && last->number == first->number) ++last;
      EncodeField({first, last}, depth);
      first = last;
    }
  }

  // Encodes all the values of one field.
  void EncodeField(std::span<const SortedField> values, int depth) {
    const FieldInfo* info = values.front().field.info();
    if (info == nullptr) {
      for (const SortedField& value : values) EncodeUnknown(value.field, depth);
    } else if (!info->repeated) {
      const Field last = values.back().field;
      if (info->has_presence || !IsDefault(last)) EncodeValue(*info, last, depth);
    } else if (wire::TypeOf(*info) == wire::Type::kDelimited) {
      for (const SortedField& value : values) EncodeValue(*info, value.field, depth);
    } else {
      EncodeDelimited(info->number, [&] {
        for (const SortedField& value : values) AppendContents(*info, value.field, depth);
      });
    }
  }

  // Handles a field that has no FieldInfo: a handle, the expansion of an Any, or a reserved name,
  // which protobuf ignores.
  void EncodeUnknown(Field field, int depth) {
    if (const std::optional<Handle> handle = field.handle()) return Insert(*handle);
    if (field.message() == nullptr) return;
    const MessageInfo& any = *field.parent().message();
    EncodeDelimited(any.Find("type_url")->number, [&] {
      Lexer lexer(field.name().substr(1, field.name().size() - 2));
      for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next()) {
        encoded_.bytes += lexer.Text(token);
      }
    });
    const size_t start = encoded_.bytes.size();
    if (EncodeDelimited(any.Find("value")->number, [&] { EncodeFields(field, depth); }) == 0) {
      encoded_.bytes.resize(start);
    }
  }

  static uint64_t BitsOf(const FieldInfo& info, std::string_view number) {
    if (number.empty()) return 0;
    return info.is_real() ? wire::BitsOfReal(DecodeFloat(number).value_or(0), info)
                          : wire::BitsOfInteger(DecodeInteger(number, info).value_or(0), info);
  }

  static bool IsDefault(Field value) {
    const FieldInfo& info = *value.info();
    if (value.record().folded) return false;
    return info.is_string() ? value.record().count == 0 : BitsOf(info, value.value_text()) == 0;
  }

  // A null `value` stands for the field's default.
  void EncodeValue(const FieldInfo& info, Field value, int depth) {
    const wire::Type type = wire::TypeOf(info);
    if (type == wire::Type::kDelimited) {
      EncodeDelimited(info.number, [&] { AppendContents(info, value, depth); });
    } else {
      AppendTag(info.number, type);
      AppendContents(info, value, depth);
    }
  }

  // Appends a value without its tag and length.
  void AppendContents(const FieldInfo& info, Field value, int depth) {
    if (const std::optional<Handle> handle = value.handle()) {
      Insert(*handle);
    } else if (info.message != nullptr) {
      EncodeFields(value, depth + 1);
    } else if (info.is_string()) {
      const std::string_view bytes = value.StringView(scratch_);
      if (info.must_be_utf8 && !IsValidUtf8(bytes)) {
        RefuseAt(text_, value.value_span().begin,
                 "a binary file cannot hold a string that is not UTF-8");
      }
      encoded_.bytes += bytes;
    } else {
      AppendNumbers(info, value);
    }
  }

  // To save memory, the parser only counts the later numbers of a long list in a tensor, so they
  // are read from the text here.
  void AppendNumbers(const FieldInfo& info, Field first) {
    const wire::Type type = wire::TypeOf(info);
    wire::AppendNumber(BitsOf(info, first.value_text()), type, encoded_.bytes);
    Lexer lexer(text_);
    lexer.Seek(first.value_span().end);
    for (uint32_t left = first.record().count - 1; left > 0;) {
      const Token token = lexer.Next();
      const bool is_negative = token.symbol == '-';
      if ((token.symbol != 0 && !is_negative) || lexer.Text(token) == info.name) continue;
      const Offset end = is_negative ? lexer.Next().span.end : token.span.end;
      const std::string_view number = text_.substr(token.span.begin, end - token.span.begin);
      wire::AppendNumber(BitsOf(info, number), type, encoded_.bytes);
      --left;
    }
  }

  // Appends a tag, a length, and what `append_contents` appends. Returns the length.
  template <typename Append>
  uint64_t EncodeDelimited(int32_t number, const Append& append_contents) {
    AppendTag(number, wire::Type::kDelimited);
    const size_t start = encoded_.bytes.size();
    const size_t first_insertion = encoded_.insertions.size();
    append_contents();
    const auto insertions = std::span(encoded_.insertions).subspan(first_insertion);
    uint64_t size = encoded_.bytes.size() - start;
    for (const EncodedMessage::Insertion& insertion : insertions) size += insertion.handle.size;
    std::string length;
    wire::AppendNumber(size, wire::Type::kVarint, length);
    encoded_.bytes.insert(start, length);
    for (EncodedMessage::Insertion& insertion : insertions) insertion.offset += length.size();
    return size;
  }

  void AppendTag(int32_t number, wire::Type type) {
    wire::AppendNumber(static_cast<uint64_t>(number) << 3 | static_cast<uint64_t>(type),
                       wire::Type::kVarint, encoded_.bytes);
  }

  void Insert(const Handle& handle) {
    encoded_.insertions.push_back({encoded_.bytes.size(), handle});
  }

  std::string_view text_;
  EncodedMessage encoded_;
  std::string scratch_;
};

}  // namespace

uint64_t EncodedMessage::size() const {
  uint64_t total = bytes.size();
  for (const Insertion& insertion : insertions) total += insertion.handle.size;
  return total;
}

void EncodedMessage::CopyTo(const ByteSink& sink) const {
  // Small pieces are joined, because each call of `sink` may be a system call.
  constexpr size_t kSmallestPiece = 64 << 10;
  std::string pending;
  const ByteSink append = [&](std::string_view piece) {
    if (pending.size() + piece.size() < kSmallestPiece) {
      pending += piece;
      return;
    }
    sink(pending);
    pending.clear();
    sink(piece);
  };
  size_t done = 0;
  for (const Insertion& insertion : insertions) {
    append(std::string_view(bytes).substr(done, insertion.offset - done));
    insertion.handle.CopyTo(append);
    done = insertion.offset;
  }
  append(std::string_view(bytes).substr(done));
  sink(pending);
}

EncodedMessage EncodeText(std::string_view text, const MessageInfo& type,
                          const ByteSource* source) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  const Tree tree = ParseMessage(text, &type, ParseOptions{.binary = source});
  for (const Problem& problem : tree.problems) {
    if (problem.is_error()) RefuseAt(text, problem.span.begin, problem.message);
  }
  EncodedMessage encoded = Encoder(text).Encode(tree.root());
  if (encoded.size() > kMaxDocumentSize) {
    throw InputError("in binary it would be larger than the limit of 2 GiB");
  }
  return encoded;
}

}  // namespace graphdef
