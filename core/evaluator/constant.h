// A tensor with all its elements in memory.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/schema/data_type.h"

namespace graphdef {
class Field;
}

namespace graphdef::evaluator {

using Sizes = std::vector<int64_t>;

int64_t ElementCount(std::span<const int64_t> sizes);

bool IsReal(DataType dtype);  // half, bfloat16, float or double
// Bool, or an integer type whose values all fit into an int64. Quantized types are not included.
bool IsIntegral(DataType dtype);

struct Constant {
  DataType dtype = DataType::kUnknown;
  Sizes sizes;
  std::string bytes;  // encoded as in `tensor_content`
  // False if TensorFlow's kernels may round an element differently, as they do for Exp or Sum.
  bool is_exact = true;

  static Constant Zeros(DataType dtype, Sizes sizes);

  int64_t rank() const { return std::ssize(sizes); }
  int64_t count() const { return ElementCount(sizes); }

  // These require IsReal(dtype). SetReal rounds to the nearest value of that type.
  double Real(int64_t index) const;
  void SetReal(int64_t index, double value);
  // These require IsIntegral(dtype). SetInteger returns false if `value` is out of range.
  int64_t Integer(int64_t index) const;
  bool SetInteger(int64_t index, int64_t value);
  std::vector<int64_t> Integers() const;
};

// Reads a TensorProto from a tree that was parsed with `collapse_runs` off. Returns nullopt if it
// is invalid, has more than `max_bytes`, or is neither real nor integral. Throws InputError if the
// value is in a binary file that has changed.
std::optional<Constant> ReadConstant(Field tensor, int64_t max_bytes);

}  // namespace graphdef::evaluator
