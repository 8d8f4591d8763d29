#include "core/binary/conversion.h"

#include <fmt/core.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/stubs/common.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/unknown_field_set.h>
#if GOOGLE_PROTOBUF_VERSION < 4022000
#include <google/protobuf/stubs/logging.h>
#endif

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "core/binary/message.h"
#include "core/support/input_error.h"
#include "core/syntax/characters.h"
#include "core/text/encoding.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

namespace pb = google::protobuf;

// Protobuf refuses to parse binary messages that are nested deeper than this.
constexpr int kMaxBinaryNesting = 100;

// Prints a negative NaN (which x86 arithmetic produces) as `-nan`, so that its sign survives a
// round trip. Protobuf parses `-nan`, but by default prints every NaN as `nan`.
class SignedNanPrinter : public pb::TextFormat::FastFieldValuePrinter {
 public:
  void PrintFloat(float value, pb::TextFormat::BaseTextGenerator* out) const override {
    if (std::isnan(value) && std::signbit(value)) out->PrintLiteral("-");
    FastFieldValuePrinter::PrintFloat(value, out);
  }
  void PrintDouble(double value, pb::TextFormat::BaseTextGenerator* out) const override {
    if (std::isnan(value) && std::signbit(value)) out->PrintLiteral("-");
    FastFieldValuePrinter::PrintDouble(value, out);
  }
};

class FirstError : public pb::io::ErrorCollector {
 public:
#if GOOGLE_PROTOBUF_VERSION >= 4022000
  void RecordError(int line, int /*column*/, absl::string_view message) override {
#else
  void AddError(int line, int /*column*/, const std::string& message) override {
#endif
    if (text.empty()) text = fmt::format("line {}: {}", line + 1, Printable(message));
  }

  std::string text;
};

// An output stream that fails once the text reaches 2 GiB. Indentation can make the text of deeply
// nested messages a hundred times their binary size.
class BoundedText : public pb::io::CopyingOutputStream {
 public:
  explicit BoundedText(std::string& text) : text_(text) {}

  bool Write(const void* buffer, int size) override {
    if (text_.size() + size > std::numeric_limits<int>::max()) return false;
    text_.append(static_cast<const char*>(buffer), size);
    return true;
  }

 private:
  std::string& text_;
};

template <typename Bits, typename Float>
bool IsNanWithPayload(Float value) {
  return std::isnan(value) && std::bit_cast<Bits>(std::fabs(value)) !=
                                  std::bit_cast<Bits>(std::numeric_limits<Float>::quiet_NaN());
}

// A value that would not survive conversion between the text and binary formats.
struct UnconvertibleValue {
  std::string what;
  std::string path;

  std::string ToString() const { return path.empty() ? what : fmt::format("{} at {}", what, path); }
};

std::optional<UnconvertibleValue> FindUnconvertible(const pb::Message& message, int depth);

// `index` is -1 for a field that is not repeated.
std::optional<UnconvertibleValue> FindUnconvertible(const pb::Message& message,
                                                    const pb::FieldDescriptor* field, int index,
                                                    int depth) {
  const pb::Reflection& in = *message.GetReflection();
  const bool single = index < 0;
  bool has_payload = false;
  switch (field->type()) {
    case pb::FieldDescriptor::TYPE_MESSAGE:
      return FindUnconvertible(
          single ? in.GetMessage(message, field) : in.GetRepeatedMessage(message, field, index),
          depth + 1);
    case pb::FieldDescriptor::TYPE_STRING:
      if (IsValidUtf8(single ? in.GetString(message, field)
                             : in.GetRepeatedString(message, field, index))) {
        return std::nullopt;
      }
      return UnconvertibleValue{"a string that is not UTF-8"};
    case pb::FieldDescriptor::TYPE_FLOAT:
      has_payload = IsNanWithPayload<uint32_t>(single ? in.GetFloat(message, field)
                                                      : in.GetRepeatedFloat(message, field, index));
      break;
    case pb::FieldDescriptor::TYPE_DOUBLE:
      has_payload = IsNanWithPayload<uint64_t>(
          single ? in.GetDouble(message, field) : in.GetRepeatedDouble(message, field, index));
      break;
    default:
      break;
  }
  if (has_payload) return UnconvertibleValue{"a NaN with a payload"};
  return std::nullopt;
}

std::optional<UnconvertibleValue> FindUnconvertible(const pb::Message& message, int depth) {
  if (depth > kMaxBinaryNesting) return UnconvertibleValue{"messages nested more than 100 deep"};
  const pb::Reflection& in = *message.GetReflection();
  if (const pb::UnknownFieldSet& unknown = in.GetUnknownFields(message); !unknown.empty()) {
    return UnconvertibleValue{fmt::format("the unknown field {} of {}", unknown.field(0).number(),
                                          std::string(message.GetDescriptor()->name()))};
  }
  std::vector<const pb::FieldDescriptor*> fields;
  in.ListFields(message, &fields);
  for (const pb::FieldDescriptor* field : fields) {
    const int end = field->is_repeated() ? in.FieldSize(message, field) : 0;
    for (int i = field->is_repeated() ? 0 : -1; i < end; ++i) {
      std::optional<UnconvertibleValue> found = FindUnconvertible(message, field, i, depth);
      if (!found) continue;
      std::string step(field->name());
      if (i >= 0 && !field->is_map()) step += fmt::format("[{}]", i);
      found->path = Printable(found->path.empty() ? step : step + "." + found->path);
      return found;
    }
  }
  return std::nullopt;
}

}  // namespace

PrintedMessage BinaryToText(std::string_view bytes, const MessageInfo& type) {
  pb::Arena arena;
  const pb::Message& message = ParseBinary(bytes, type, arena);
  pb::TextFormat::Printer printer;
  printer.SetHideUnknownFields(true);
  printer.SetDefaultFieldValuePrinter(new SignedNanPrinter());
  PrintedMessage printed;
  BoundedText text(printed.text);
  pb::io::CopyingOutputStreamAdaptor stream(&text);
  if (!printer.Print(message, &stream) || !stream.Flush()) {
    throw InputError("as text it would be larger than the limit of 2 GiB");
  }
  if (const auto found = FindUnconvertible(message, 0)) printed.loss = found->ToString();
  return printed;
}

std::string TextToBinary(std::string_view text, const MessageInfo& type) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  pb::Arena arena;
  pb::Message& message = NewMessage(type, arena);
  FirstError error;
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.SetRecursionLimit(2 * kMaxBinaryNesting);
  pb::io::ArrayInputStream input(text.data(), static_cast<int>(text.size()));
  if (!parser.Parse(&input, &message)) throw InputError(error.text);
  if (const auto found = FindUnconvertible(message, 0)) {
    throw InputError(fmt::format("a binary file cannot hold {}", found->ToString()));
  }

  std::string bytes;
  {
#if GOOGLE_PROTOBUF_VERSION < 4022000
    // Protobuf would log a warning about duplicate map keys, which are harmless: they are written
    // in order.
    const pb::LogSilencer quiet;
#endif
    pb::io::StringOutputStream stream(&bytes);
    pb::io::CodedOutputStream coded(&stream);
    coded.SetSerializationDeterministic(true);
    if (!message.SerializeToCodedStream(&coded)) {
      throw InputError("in binary it would be larger than the limit of 2 GiB");
    }
  }
  return bytes;
}

}  // namespace graphdef
