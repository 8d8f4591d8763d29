// What the evaluator's kernels share. Each table of kernels is defined in the file of its name.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/evaluator/constant.h"
#include "core/graph/node_type.h"

namespace graphdef::evaluator {

struct KernelContext {
  const NodeType& type;
  std::span<const Constant> inputs;
  std::vector<Constant> outputs;  // start as zeros, with their final dtypes and sizes
  bool is_exact = true;

  std::string_view op() const { return type.op_name; }
  const Constant& in(size_t index) const { return inputs[index]; }
  Constant& out() { return outputs.front(); }
  bool Flag(std::string_view attr) const { return type.Bool(attr).value_or(false); }
};

struct Kernel {
  std::string_view ops;                 // op names, separated by spaces
  bool (*run)(KernelContext& context);  // returns false to leave the node to TensorFlow
};
using Kernels = std::span<const Kernel>;

Kernels ElementwiseKernels();
Kernels MatrixKernels();
Kernels RearrangingKernels();
Kernels ReductionKernels();

// Checks an operand or a result of real arithmetic. Returns false for a NaN. A subnormal number
// becomes zero, as in TensorFlow's CPU kernels, and makes the result inexact: other devices keep
// it.
bool AcceptReal(double& value, DataType dtype, KernelContext& context);

// Returns `axis` in [0, rank), or -1 if it is out of range.
inline int64_t NormalizedAxis(int64_t axis, int64_t rank) {
  return axis < -rank || axis >= rank ? -1 : (axis + rank) % rank;
}

// Visits the elements of a tensor with the sizes `to` in order, and tracks the position of the
// corresponding element in another tensor.
class StridedIndex {
 public:
  // A step along axis `i` of `to` moves the position by `strides[i]`.
  StridedIndex(Sizes to, Sizes strides)
      : sizes_(std::move(to)), strides_(std::move(strides)), index_(sizes_.size()) {}
  // The other tensor has the sizes `from`, for which BroadcastsTo(from, to) must hold.
  static StridedIndex Broadcasting(std::span<const int64_t> from, const Sizes& to);

  int64_t position() const { return position_; }
  void Next() {
    for (size_t axis = sizes_.size(); axis-- > 0;) {
      position_ += strides_[axis];
      if (++index_[axis] < sizes_[axis]) return;
      position_ -= strides_[axis] * sizes_[axis];
      index_[axis] = 0;
    }
  }

 private:
  Sizes sizes_;
  Sizes strides_;
  Sizes index_;
  int64_t position_ = 0;
};

bool BroadcastsTo(std::span<const int64_t> from, std::span<const int64_t> to);
// Returns the distance between neighbouring elements along each axis.
Sizes StridesOf(std::span<const int64_t> sizes);

}  // namespace graphdef::evaluator
