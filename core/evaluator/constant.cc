#include "core/evaluator/constant.h"

#include <Eigen/Core>
#include <cstring>
#include <functional>
#include <numeric>
#include <utility>

#include "core/schema/attr_value.h"
#include "core/support/arena.h"
#include "core/syntax/tree.h"

namespace graphdef::evaluator {
namespace {

template <typename T>
T Load(const std::string& bytes, int64_t index) {
  T value;
  std::memcpy(static_cast<void*>(&value), bytes.data() + index * sizeof(T), sizeof(T));
  return value;
}

template <typename T>
void Store(std::string& bytes, int64_t index, T value) {
  std::memcpy(bytes.data() + index * sizeof(T), &value, sizeof(T));
}

// Calls `visit` with a value of the C++ type that holds the elements of an integral `dtype`.
template <typename Visitor>
auto WithIntegerType(DataType dtype, const Visitor& visit) {
  switch (dtype) {
    case DataType::kInt8:
      return visit(int8_t{});
    case DataType::kInt16:
      return visit(int16_t{});
    case DataType::kInt32:
      return visit(int32_t{});
    case DataType::kInt64:
      return visit(int64_t{});
    case DataType::kUint16:
      return visit(uint16_t{});
    case DataType::kUint32:
      return visit(uint32_t{});
    default:
      return visit(uint8_t{});
  }
}

bool SetNumber(Constant& constant, int64_t index, const Number& number) {
  if (IsIntegral(constant.dtype)) return constant.SetInteger(index, number.integer);
  if (ElementSize(constant.dtype) == 2) {  // `half_val` holds the bits
    Store(constant.bytes, index, static_cast<uint16_t>(number.integer));
  } else {
    constant.SetReal(index, number.real);
  }
  return true;
}

}  // namespace

int64_t ElementCount(std::span<const int64_t> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), int64_t{1}, std::multiplies());
}

bool IsReal(DataType dtype) {
  using enum DataType;
  return dtype == kFloat || dtype == kDouble || dtype == kHalf || dtype == kBfloat16;
}

bool IsIntegral(DataType dtype) {
  using enum DataType;
  return dtype == kInt32 || dtype == kInt64 || dtype == kBool || dtype == kInt8 ||
         dtype == kInt16 || dtype == kUint8 || dtype == kUint16 || dtype == kUint32;
}

Constant Constant::Zeros(DataType dtype, Sizes sizes) {
  std::string bytes(ElementCount(sizes) * ElementSize(dtype), '\0');
  return {dtype, std::move(sizes), std::move(bytes)};
}

double Constant::Real(int64_t index) const {
  if (dtype == DataType::kFloat) return Load<float>(bytes, index);
  if (dtype == DataType::kDouble) return Load<double>(bytes, index);
  return dtype == DataType::kHalf ? static_cast<float>(Load<Eigen::half>(bytes, index))
                                  : static_cast<float>(Load<Eigen::bfloat16>(bytes, index));
}

void Constant::SetReal(int64_t index, double value) {
  // Like TensorFlow, this rounds to float on the way to a 16-bit type.
  const auto single = static_cast<float>(value);
  if (dtype == DataType::kFloat) {
    Store(bytes, index, single);
  } else if (dtype == DataType::kDouble) {
    Store(bytes, index, value);
  } else if (dtype == DataType::kHalf) {
    Store(bytes, index, Eigen::half(single));
  } else {
    Store(bytes, index, Eigen::bfloat16(single));
  }
}

int64_t Constant::Integer(int64_t index) const {
  return WithIntegerType(dtype, [&]<typename T>(T) -> int64_t { return Load<T>(bytes, index); });
}

bool Constant::SetInteger(int64_t index, int64_t value) {
  return WithIntegerType(dtype, [&]<typename T>(T) {
    Store(bytes, index, static_cast<T>(value));
    return std::in_range<T>(value) && (dtype != DataType::kBool || value <= 1);
  });
}

std::vector<int64_t> Constant::Integers() const {
  std::vector<int64_t> integers(count());
  for (int64_t i = 0; i < std::ssize(integers); ++i) integers[i] = Integer(i);
  return integers;
}

std::optional<Constant> ReadConstant(Field tensor, int64_t max_bytes) {
  Arena arena;
  const Tensor summary = DecodeTensor(tensor, arena);
  const DataType dtype = summary.dtype;
  const std::optional<int64_t> count = summary.shape.element_count();
  if (!(IsReal(dtype) || IsIntegral(dtype)) || !count || *count > max_bytes / ElementSize(dtype) ||
      summary.has_bad_content || summary.value_count > *count) {
    return std::nullopt;
  }
  Sizes sizes(summary.shape.dims.begin(), summary.shape.dims.end());
  if (summary.content_size != 0) {
    Constant constant{dtype, std::move(sizes), tensor.Child("tensor_content").String()};
    if (std::ssize(constant.bytes) != *count * ElementSize(dtype)) return std::nullopt;
    return constant;
  }
  Constant constant = Constant::Zeros(dtype, std::move(sizes));
  const std::vector<Number> numbers = tensor.Numbers(ValueFieldOf(dtype), *count);
  if (numbers.size() != summary.value_count) return std::nullopt;
  // TensorFlow fills the rest of the tensor with the last value that is written.
  for (int64_t i = 0; i < *count && !numbers.empty(); ++i) {
    const Number& number = numbers[std::min(i, std::ssize(numbers) - 1)];
    if (!SetNumber(constant, i, number)) return std::nullopt;
  }
  return constant;
}

}  // namespace graphdef::evaluator
