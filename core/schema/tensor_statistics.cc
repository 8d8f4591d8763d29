#include "core/schema/tensor_statistics.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>

namespace graphdef {
namespace {

float Bfloat16ToFloat(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }

struct NumberWriter {
  double* next;

  void Add(double value) { *next++ = value; }
};

template <typename Element, auto kDecode = std::identity{}, typename Sink>
void AddElements(std::string_view content, Sink& sink) {
  Sink local = sink;  // A local copy can stay in registers.
  for (Element element; content.size() >= sizeof element; content.remove_prefix(sizeof element)) {
    std::memcpy(&element, content.data(), sizeof element);
    local.Add(static_cast<double>(kDecode(element)));
  }
  sink = local;
}

template <typename Sink>
using ContentAdder = void (*)(std::string_view content, Sink& sink);

template <typename Sink = TensorStatistics>
ContentAdder<Sink> AdderOf(DataType dtype) {
  switch (dtype) {
    case DataType::kFloat:
      return AddElements<float>;
    case DataType::kDouble:
      return AddElements<double>;
    case DataType::kHalf:
      return AddElements<uint16_t, HalfToFloat>;
    case DataType::kBfloat16:
      return AddElements<uint16_t, Bfloat16ToFloat>;
    case DataType::kInt8:
    case DataType::kQint8:
      return AddElements<int8_t>;
    case DataType::kInt16:
    case DataType::kQint16:
      return AddElements<int16_t>;
    case DataType::kInt32:
    case DataType::kQint32:
      return AddElements<int32_t>;
    case DataType::kInt64:
      return AddElements<int64_t>;
    case DataType::kBool:
    case DataType::kUint8:
    case DataType::kQuint8:
      return AddElements<uint8_t>;
    case DataType::kUint16:
    case DataType::kQuint16:
      return AddElements<uint16_t>;
    case DataType::kUint32:
      return AddElements<uint32_t>;
    case DataType::kUint64:
      return AddElements<uint64_t>;
    default:
      return nullptr;
  }
}

// Without its sign bit, a NaN is greater than infinity as an integer.
template <typename Bits>
uint64_t CountAbove(Bits infinity, std::string_view content) {
  // Compilers vectorize a loop of a fixed length at lower optimisation levels than other loops.
  Bits batch[64];
  uint64_t total = 0;
  while (!content.empty()) {
    if (content.size() >= sizeof batch) {
      std::memcpy(batch, content.data(), sizeof batch);
    } else {
      std::memset(batch, 0, sizeof batch);
      std::memcpy(batch, content.data(), content.size());
    }
    content.remove_prefix(std::min(content.size(), sizeof batch));
    Bits count = 0;
    for (const Bits bits : batch) count += (bits & std::numeric_limits<Bits>::max()) > infinity;
    total += count;
  }
  return total;
}

}  // namespace

void TensorStatistics::Add(double value, uint64_t times) {
  if (times == 0) return;
  if (std::isfinite(value)) {
    finite_count += times;
    minimum = std::min(minimum, value);
    maximum = std::max(maximum, value);
    sum += value * static_cast<double>(times);
  } else {
    (std::isnan(value) ? nan_count : infinity_count) += times;
  }
}

void TensorStatistics::AddContent(DataType dtype, std::string_view content) {
  if (const auto add = AdderOf(dtype)) add(content, *this);
}

std::string ToString(const TensorStatistics& statistics) {
  const std::string range =
      statistics.finite_count == 0
          ? ""
          : fmt::format("min {:.6g}, max {:.6g}, mean {:.6g}, ", statistics.minimum,
                        statistics.maximum, statistics.mean());
  return fmt::format("{}{} NaN, {} infinite", range, statistics.nan_count,
                     statistics.infinity_count);
}

bool HasStatistics(DataType dtype) { return AdderOf(dtype) != nullptr; }

std::vector<double> NumbersOf(DataType dtype, std::string_view content) {
  if (!HasStatistics(dtype)) return {};
  std::vector<double> numbers(content.size() / ElementSize(dtype));
  NumberWriter writer{numbers.data()};
  AdderOf<NumberWriter>(dtype)(content, writer);
  return numbers;
}

uint64_t CountNans(DataType dtype, std::string_view content) {
  switch (dtype) {
    case DataType::kHalf:
      return CountAbove<int16_t>(0x7c00, content);
    case DataType::kBfloat16:
      return CountAbove<int16_t>(0x7f80, content);
    case DataType::kFloat:
    case DataType::kComplex64:
      return CountAbove<int32_t>(0x7f800000, content);
    case DataType::kDouble:
    case DataType::kComplex128:
      return CountAbove<int64_t>(0x7ff0000000000000, content);
    default:
      return 0;
  }
}

float HalfToFloat(uint16_t bits) {
  const int exponent = bits >> 10 & 0x1f;
  const int fraction = bits & 0x3ff;
  float magnitude = std::bit_cast<float>((exponent + 112) << 23 | fraction << 13);
  if (exponent == 0) magnitude = static_cast<float>(fraction) * 0x1p-24F;
  if (exponent == 0x1f) magnitude = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

}  // namespace graphdef
