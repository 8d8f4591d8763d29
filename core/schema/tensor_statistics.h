// The minimum, maximum and mean of a tensor's elements, and how many are NaN or infinite.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "core/schema/data_type.h"

namespace graphdef {

struct TensorStatistics {
  uint64_t finite_count = 0;
  uint64_t nan_count = 0;
  uint64_t infinity_count = 0;
  // These three describe the finite elements only.
  double minimum = std::numeric_limits<double>::infinity();
  double maximum = -std::numeric_limits<double>::infinity();
  double sum = 0;

  uint64_t count() const { return finite_count + nan_count + infinity_count; }
  double mean() const { return sum / static_cast<double>(finite_count); }

  void Add(double value, uint64_t times = 1);
  // Adds whole elements of `dtype`, encoded as in `tensor_content`.
  void AddContent(DataType dtype, std::string_view content);
};

// Returns text such as "min -1, max 2.5, mean 0.25, 0 NaN, 0 infinite".
std::string ToString(const TensorStatistics& statistics);

// Returns whether the elements of `dtype` are real numbers or bools, in an encoding that is known.
bool HasStatistics(DataType dtype);

// Decodes `tensor_content`. Returns nothing unless HasStatistics(dtype).
std::vector<double> NumbersOf(DataType dtype, std::string_view content);

// Counts the NaNs in `content`, several times faster than AddContent. Both parts of a complex
// number count.
uint64_t CountNans(DataType dtype, std::string_view content);

float HalfToFloat(uint16_t bits);

}  // namespace graphdef
