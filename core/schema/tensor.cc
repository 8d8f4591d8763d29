// Decodes shapes and summarizes tensors. The functions are declared in attr_value.h.
#include <algorithm>
#include <cstring>
#include <vector>

#include "core/schema/attr_value.h"
#include "core/support/arena.h"
#include "core/support/input_error.h"
#include "core/syntax/parser.h"
#include "core/syntax/tree.h"

namespace graphdef {
namespace {

struct IntegerRange {
  int64_t least;
  int64_t most;
};

// Returns the range of an integer or bool type, or nullopt for other types.
std::optional<IntegerRange> RangeOf(DataType type) {
  using enum DataType;
  switch (type) {
    case kBool:
      return {{0, 1}};
    case kInt8:
    case kQint8:
      return {{INT8_MIN, INT8_MAX}};
    case kUint8:
    case kQuint8:
      return {{0, UINT8_MAX}};
    case kInt16:
    case kQint16:
      return {{INT16_MIN, INT16_MAX}};
    case kUint16:
    case kQuint16:
      return {{0, UINT16_MAX}};
    case kInt32:
    case kQint32:
      return {{INT32_MIN, INT32_MAX}};
    case kUint32:
      return {{0, UINT32_MAX}};
    case kInt64:
    case kUint64:
      return {{INT64_MIN, INT64_MAX}};
    default:
      return std::nullopt;
  }
}

int64_t LittleEndian(std::string_view bytes, bool is_signed) {
  uint64_t value = is_signed && (bytes.back() & 0x80) != 0 ? UINT64_MAX : 0;
  for (size_t i = bytes.size(); i-- > 0;) value = value << 8 | static_cast<unsigned char>(bytes[i]);
  return static_cast<int64_t>(value);
}

// Returns whether `content` is a valid encoding of `count` strings: one varint length for each
// string, followed by the bytes of all the strings.
bool StringsAddUp(std::string_view content, int64_t count) {
  uint64_t total = 0;
  size_t at = 0;
  for (; count > 0; --count) {
    for (int shift = 0;; shift += 7) {
      if (at == content.size() || shift > 28) return false;
      total += static_cast<uint64_t>(content[at] & 0x7F) << shift;
      if ((content[at++] & 0x80) == 0) break;
    }
  }
  return total == content.size() - at;
}

void KeepIntegers(Field proto, Field content, IntegerRange range, int64_t count, Tensor& tensor,
                  Arena& arena) {
  const size_t width = ElementSize(tensor.dtype);
  if (tensor.content_size != 0 && tensor.content_size != count * width) return;
  const std::span<int64_t> integers = arena.NewArray<int64_t>(count);
  if (tensor.content_size != 0) {
    const std::string bytes = content.String();
    if (bytes.size() != tensor.content_size) return;
    for (size_t i = 0; i < integers.size(); ++i) {
      integers[i] = LittleEndian(std::string_view(bytes).substr(i * width, width), range.least < 0);
    }
  } else {
    size_t filled = 0;
    for (const Number& value : proto.Numbers(ValueFieldOf(tensor.dtype), integers.size())) {
      integers[filled++] = value.integer;
    }
    if (filled > 0) std::fill(integers.begin() + filled, integers.end(), integers[filled - 1]);
  }
  tensor.integers = integers;
}

template <typename Real>
void KeepReals(Field proto, Field content, int64_t count, Tensor& tensor, Arena& arena) {
  Real values[Tensor::kMaxKeptReals] = {};
  if (tensor.content_size != 0) {
    if (tensor.content_size != count * sizeof(Real)) return;
    const std::string bytes = content.String();
    if (bytes.size() != tensor.content_size) return;
    std::memcpy(values, bytes.data(), bytes.size());
  } else {
    Real* rest = values;
    for (const Number& value : proto.Numbers(ValueFieldOf(tensor.dtype), count)) {
      std::fill(rest++, values + count, static_cast<Real>(value.real));
    }
  }
  const std::span<double> reals = arena.NewArray<double>(count);
  std::copy_n(values, count, reals.begin());
  tensor.reals = reals.data();
}

bool HoldsOnlyBools(Field content) {
  bool only_bools = true;
  const auto examine = [&](std::string_view bytes) {
    unsigned char all_bits = 0;
    for (const unsigned char byte : bytes) all_bits |= byte;
    only_bools &= all_bits <= 1;
  };
  if (const std::optional<Handle> handle = content.handle()) {
    handle->CopyTo(examine);
  } else {
    examine(content.String());
  }
  return only_bools;
}

// Sets the facts that depend on the elements' values. Only this step reads a binary file.
void ExamineElements(Field proto, Tensor& tensor, Arena& arena) {
  const std::optional<IntegerRange> range = RangeOf(tensor.dtype);
  if (range) {
    // Of a folded list, examine as many values as the parser keeps of one that is written out.
    const std::string_view name = ValueFieldOf(tensor.dtype);
    const size_t kept = std::max<size_t>(proto.children(name).size(), ParseOptions::kKeptOfRun + 1);
    for (const Number& value : proto.Numbers(name, kept)) {
      tensor.has_wide_value |= value.integer < range->least || value.integer > range->most;
    }
  }
  const Field content = proto.Child("tensor_content");
  const std::optional<int64_t> count = tensor.shape.element_count();
  if (tensor.content_size != 0 && count.value_or(0) != 0) {
    if (tensor.dtype == DataType::kString) {
      tensor.has_bad_content = !StringsAddUp(content.String(), *count);
    } else if (tensor.dtype == DataType::kBool) {
      tensor.has_bad_content = !HoldsOnlyBools(content);
    }
  }
  if (range && count && *count <= Tensor::kMaxKeptElements && !tensor.has_wide_value &&
      !tensor.has_bad_content) {
    KeepIntegers(proto, content, *range, *count, tensor, arena);
  }
  if (count > 0 && count <= Tensor::kMaxKeptReals) {
    if (tensor.dtype == DataType::kFloat) KeepReals<float>(proto, content, *count, tensor, arena);
    if (tensor.dtype == DataType::kDouble) KeepReals<double>(proto, content, *count, tensor, arena);
  }
}

}  // namespace

std::optional<int64_t> Shape::element_count() const {
  if (unknown_rank || std::any_of(dims.begin(), dims.end(), [](int64_t dim) { return dim < 0; })) {
    return std::nullopt;
  }
  int64_t count = 1;
  for (const int64_t dim : dims) {
    if (__builtin_mul_overflow(count, dim, &count)) return std::nullopt;
  }
  return count;
}

std::string ToString(const Shape& shape) {
  if (shape.unknown_rank) return "<unknown>";
  std::string out = "[";
  for (const int64_t dim : shape.dims) {
    if (out.size() > 1) out += ',';
    out += dim == -1 ? "?" : std::to_string(dim);
  }
  return out + ']';
}

Shape DecodeShape(Field shape, Arena& arena) {
  const std::span<int64_t> dims = arena.NewArray<int64_t>(shape.children("dim").size());
  size_t i = 0;
  for (const Field dim : shape.children("dim")) dims[i++] = dim.Child("size").Int();
  return {.unknown_rank = shape.Child("unknown_rank").Int() != 0, .dims = dims};
}

Tensor DecodeTensor(Field proto, Arena& arena) {
  Tensor tensor;
  tensor.dtype = static_cast<DataType>(proto.Child("dtype").Int());
  tensor.shape = DecodeShape(proto.Child("tensor_shape"), arena);
  if (const Field content = proto.Child("tensor_content"); content.kind() == ValueKind::kString) {
    tensor.content_size = content.record().count;
  }
  for (const Field value : proto.children()) {
    if (value.info() == nullptr || value.kind() == ValueKind::kMissing ||
        !value.name().ends_with("_val"))
      continue;
    if (value.name() != ValueFieldOf(tensor.dtype)) {
      tensor.has_foreign_values = true;
      continue;
    }
    // A scalar record may stand for a run of merged values, and `float8_val` is one string with a
    // byte per element. In both cases the record's `count` is the number of elements.
    const bool is_run = value.kind() == ValueKind::kScalar || !value.info()->repeated;
    tensor.value_count += is_run ? value.record().count : 1;
  }
  try {
    ExamineElements(proto, tensor, arena);
  } catch (const InputError&) {
    // The binary file has changed, and whoever opened it reports that. The elements stay unknown.
  }
  return tensor;
}

}  // namespace graphdef
