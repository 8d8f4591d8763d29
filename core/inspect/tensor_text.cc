#include "core/inspect/tensor_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#include "core/schema/tensor_statistics.h"
#include "core/shapes/dims.h"
#include "core/support/arena.h"
#include "core/syntax/wire.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

constexpr int64_t kSummaryElements = 3;
constexpr int64_t kValueElements = 32;
constexpr int64_t kMaxSummarizedBytes = int64_t{1} << 25;
constexpr size_t kMaxStringElement = 200;
constexpr size_t kMaxProtoText = 200;

enum class Style : uint8_t { kSummary, kValue };

std::string DoubleText(double value) {
  std::string text = fmt::format("{:.15g}", value);
  if (std::isnan(value)) return "nan";
  return std::strtod(text.c_str(), nullptr) == value ? text : fmt::format("{:.17g}", value);
}

std::string RealText(float value, Style style) {
  return style == Style::kSummary ? FloatText(value) : fmt::format("{}", value);
}

std::string RealText(double value, Style style) {
  return style == Style::kSummary ? DoubleText(value) : fmt::format("{}", value);
}

// `bits` is one element of `tensor_content`, or one entry of a value field such as `int_val`.
std::string NumberText(DataType type, uint64_t bits, Style style) {
  switch (type) {
    case DataType::kFloat:
      return RealText(std::bit_cast<float>(static_cast<uint32_t>(bits)), style);
    case DataType::kDouble:
      return RealText(std::bit_cast<double>(bits), style);
    case DataType::kHalf:
      return RealText(HalfToFloat(static_cast<uint16_t>(bits)), style);
    case DataType::kBfloat16:
      return RealText(std::bit_cast<float>(static_cast<uint32_t>(bits << 16)), style);
    case DataType::kBool:
      if (style == Style::kValue) return bits != 0 ? "true" : "false";
      return bits != 0 ? "1" : "0";
    case DataType::kInt8:
    case DataType::kQint8:
      return std::to_string(static_cast<int8_t>(bits));
    case DataType::kInt16:
    case DataType::kQint16:
      return std::to_string(static_cast<int16_t>(bits));
    case DataType::kInt32:
      return std::to_string(static_cast<int32_t>(bits));
    case DataType::kQint32:  // TensorFlow's summary prints "?" for this type
      return style == Style::kSummary ? "?" : std::to_string(static_cast<int32_t>(bits));
    case DataType::kInt4:
      return std::to_string(static_cast<int8_t>(bits << 4) / 16);
    case DataType::kUint4:
      return std::to_string(bits & 0xf);
    case DataType::kInt64:
      return std::to_string(static_cast<int64_t>(bits));
    case DataType::kUint8:
    case DataType::kQuint8:
      return std::to_string(static_cast<uint8_t>(bits));
    case DataType::kUint16:
    case DataType::kQuint16:
      return std::to_string(static_cast<uint16_t>(bits));
    case DataType::kUint32:
    case DataType::kUint64:
      return std::to_string(bits);
    default:
      return "?";
  }
}

std::string StringText(std::string_view bytes, Style style) {
  std::string text = "\"";
  for (const char c : bytes.substr(0, kMaxStringElement)) {
    // Non-ASCII bytes are kept, so that UTF-8 stays readable. Printable escapes invalid ones later.
    const std::string literal = StringLiteral({&c, 1});
    text += (c & 0x80) != 0 ? std::string(1, c) : literal.substr(1, literal.size() - 2);
  }
  if (bytes.size() > kMaxStringElement) text += "...";
  return style == Style::kSummary ? text.substr(1) : text + '"';
}

// The `tensor_content` of a string tensor holds all lengths as varints, followed by all strings.
std::vector<std::string> StringsInContent(std::string_view content, int64_t count, size_t wanted,
                                          Style style) {
  std::vector<uint64_t> lengths;
  for (int64_t i = 0; i < count && !content.empty(); ++i) {
    uint64_t length = 0;
    bool more = true;
    for (int shift = 0; more && shift < 64 && !content.empty(); shift += 7) {
      length |= uint64_t{content.front() & 0x7fU} << shift;
      more = (content.front() & 0x80) != 0;
      content.remove_prefix(1);
    }
    if (lengths.size() < wanted) lengths.push_back(length);
  }
  std::vector<std::string> elements;
  for (const uint64_t length : lengths) {
    const std::string_view element = content.substr(0, length);
    elements.push_back(StringText(element, style));
    content.remove_prefix(element.size());
  }
  return elements;
}

std::vector<std::string> NumbersInContent(Field content, DataType type, size_t wanted,
                                          Style style) {
  const size_t size = ElementSize(type);
  const std::string bytes = content.String(wanted * size);
  std::vector<std::string> elements;
  for (size_t i = 0; i < wanted && (i + 1) * size <= bytes.size(); ++i) {
    uint64_t bits = 0;
    std::memcpy(&bits, bytes.data() + i * size, std::min(size, sizeof bits));
    elements.push_back(NumberText(type, bits, style));
  }
  return elements;
}

// Formats one entry of a numeric value field.
std::string ValueText(const Number& value, DataType type, Style style) {
  switch (type) {
    case DataType::kString:
      return StringText("", style);
    case DataType::kFloat:
      return RealText(static_cast<float>(value.real), style);
    case DataType::kDouble:
      return RealText(value.real, style);
    default:
      return NumberText(type, value.integer, style);
  }
}

std::vector<std::string> FirstElements(Field field, const Tensor& tensor, int64_t count,
                                       size_t wanted, Style style) {
  std::vector<std::string> elements;
  if (const Field content = field.Child("tensor_content"); tensor.content_size > 0) {
    elements = tensor.dtype == DataType::kString
                   ? StringsInContent(content.String(), count, wanted, style)
                   : NumbersInContent(content, tensor.dtype, wanted, style);
  } else if (tensor.dtype == DataType::kString) {
    for (const Field value : field.children(ValueFieldOf(tensor.dtype))) {
      if (elements.size() == wanted) break;
      elements.push_back(StringText(value.String(kMaxStringElement + 1), style));
    }
  } else {
    for (const Number& value : field.Numbers(ValueFieldOf(tensor.dtype), wanted)) {
      elements.push_back(ValueText(value, tensor.dtype, style));
    }
  }
  // If a TensorProto has fewer values than elements, its last value repeats.
  const std::string filler =
      elements.empty() ? ValueText({}, tensor.dtype, style) : elements.back();
  elements.resize(wanted, filler);
  return elements;
}

// Returns how many of the innermost dimensions have coordinate 0 at the flat position `index`.
size_t DimensionsStartingAt(std::span<const int64_t> dims, int64_t index) {
  size_t count = 0;
  for (auto dim = dims.rbegin(); dim != dims.rend() && index % *dim == 0; ++dim, ++count) {
    index /= *dim;
  }
  return count;
}

// Joins `elements` into nested lists of the shape `dims`. The caller adds the final `]`s.
std::string Bracketed(const std::vector<std::string>& elements, std::span<const int64_t> dims,
                      std::string_view between_elements, std::string_view between_slices) {
  std::string text;
  for (size_t i = 0; i < elements.size(); ++i) {
    const size_t starting = DimensionsStartingAt(dims, static_cast<int64_t>(i));
    if (i > 0) text.append(starting, ']').append(starting > 0 ? between_slices : between_elements);
    text.append(starting, '[').append(elements[i]);
  }
  return text;
}

std::string NestedList(const std::vector<std::string>& elements, const Shape& shape) {
  return Bracketed(elements, shape.dims, ", ", ", ") +
         (std::ssize(elements) < shape.element_count() ? ", ..." : "") +
         std::string(shape.dims.size(), ']');
}

bool IsValidTensor(const Tensor& tensor, int64_t count) {
  if (!IsValueType(tensor.dtype) || std::ssize(tensor.shape.dims) > shapes::kMaxRank) return false;
  if (tensor.content_size == 0 || count == 0) return true;
  const int size = ElementSize(tensor.dtype);
  return !tensor.has_bad_content &&
         (size == 0 || (tensor.content_size % size == 0 && tensor.content_size / size == count));
}

void AppendFieldText(std::string_view name, std::string_view value, std::string& text) {
  if (text.size() > kMaxProtoText) return;
  text.append(" ").append(name).append(": ").append(value.substr(0, kMaxProtoText));
  if (value.size() > kMaxProtoText) text += "...";
}

// Appends the fields of `message` on one line, and stops once `text` exceeds kMaxProtoText.
void AppendProtoText(Field message, std::string& text) {
  for (const Field field : message.children()) {
    if (text.size() > kMaxProtoText) return;
    const std::optional<Handle> handle = field.handle();
    if (field.kind() == ValueKind::kMessage) {
      AppendProtoText(field, text.append(" ").append(field.name()).append(" {"));
      text += " }";
    } else if (!handle) {
      AppendFieldText(field.name(), field.value_text(), text);
    } else if (handle->count != 0) {
      handle->ForEachNumber(*field.info(), kMaxProtoText, [&](uint64_t bits) {
        AppendFieldText(field.name(), wire::NumberText(bits, *field.info()), text);
      });
    } else if (field.info() != nullptr) {
      AppendFieldText(field.name(), StringLiteral(handle->Bytes(kMaxProtoText)), text);
    }
  }
}

std::string ProtoText(std::string_view label, Field tensor) {
  std::string text;
  AppendProtoText(tensor, text);
  return fmt::format("<{}:{}{}>", label, text, text.size() > kMaxProtoText ? " ..." : "");
}

}  // namespace

std::string FloatText(float value) {
  if (std::isnan(value)) return "nan";
  std::string text = fmt::format("{:.6g}", value);
  return std::strtof(text.c_str(), nullptr) == value ? text : fmt::format("{:.9g}", value);
}

std::string SummarizeTensor(Field field) {
  Arena arena;
  const Tensor tensor = DecodeTensor(field, arena);
  const std::optional<int64_t> count = tensor.shape.element_count();
  if (!count || *count > kMaxSummarizedBytes / std::max(ElementSize(tensor.dtype), 1)) {
    return ProtoText("TensorProto", field);
  }
  if (!IsValidTensor(tensor, *count)) return ProtoText("Invalid TensorProto", field);

  const int64_t shown = std::min(*count, kSummaryElements);
  const std::vector<std::string> elements =
      FirstElements(field, tensor, *count, shown, Style::kSummary);
  // TensorFlow brackets all but the outermost dimension, and none for a type that it cannot print.
  std::span<const int64_t> inner;
  if (shown > 0 && elements[0] != "?" && !tensor.shape.dims.empty()) {
    inner = tensor.shape.dims.subspan(1);
  }
  std::string values = Bracketed(elements, inner, " ", "");
  if (!inner.empty() && shown % inner.back() != 0) values += "...";
  values.append(inner.size(), ']');
  if (shown < *count) values += "...";
  return fmt::format("Tensor<type: {} shape: {} values: {}>", ShortDataTypeName(tensor.dtype),
                     ToString(tensor.shape), values);
}

std::string TensorValueText(Field field) {
  Arena arena;
  const Tensor tensor = DecodeTensor(field, arena);
  const std::optional<int64_t> count = tensor.shape.element_count();
  if (!count || !IsValidTensor(tensor, *count)) return "";
  if (*count == 0) return "[]";

  const int64_t shown = std::min(*count, kValueElements);
  const std::vector<std::string> elements =
      FirstElements(field, tensor, *count, shown, Style::kValue);
  if (elements[0] == "?") return "";
  if (shown < *count && tensor.content_size == 0 && tensor.value_count <= 1) {
    return "all " + elements[0];
  }
  return NestedList(elements, tensor.shape);
}

std::string ElementText(DataType dtype, std::string_view bytes) {
  if (dtype == DataType::kString) return StringText(bytes, Style::kValue);
  if (dtype == DataType::kComplex64 || dtype == DataType::kComplex128) {
    const DataType part = dtype == DataType::kComplex64 ? DataType::kFloat : DataType::kDouble;
    const std::string imaginary = ElementText(part, bytes.substr(bytes.size() / 2));
    return fmt::format("{}{}{}j", ElementText(part, bytes.substr(0, bytes.size() / 2)),
                       imaginary.starts_with('-') ? "" : "+", imaginary);
  }
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), std::min(bytes.size(), sizeof bits));
  return NumberText(dtype, bits, Style::kValue);
}

std::string ElementsText(DataType dtype, const Shape& shape, std::vector<std::string> elements) {
  if (elements.empty()) return "[]";
  for (std::string& element : elements) element = ElementText(dtype, element);
  return NestedList(elements, shape);
}

}  // namespace graphdef
