// The interface through which a shape function reads a node and sets its output shapes, like
// TensorFlow's InferenceContext.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/graph/node_type.h"
#include "core/shapes/fault.h"
#include "core/shapes/value.h"

namespace graphdef {
struct Graph;
}

namespace graphdef::shapes {

using Ints = std::vector<int64_t>;
using Values = std::vector<const Value*>;

struct CallResult {
  std::vector<Views> results;  // empty if the callee cannot be inferred
  // The first shape error in the function's body that TensorFlow's importer detects, and the first
  // error of any kind in a node that runs whenever the function does.
  const ShapeFault* refused = nullptr;
  const ShapeFault* deduced = nullptr;
  std::string_view limit;  // the limit that left some shapes in the call unknown, if any
};

// The shapes of a loop's variables are given up as unknown after this many rounds of inference.
inline constexpr int kMaxLoopRounds = 6;
std::string LoopRoundsLimit();

class CallResolver {
 public:
  virtual ~CallResolver() = default;
  virtual CallResult Call(const Graph& graph, const FuncValue& callee, const Values& arguments) = 0;
};

// A shape function can assume that the node has all its inputs, and all its attrs with their
// declared types. Only the first failure is recorded, and it discards the outputs, so a shape
// function need not return after a failure.
class OpContext {
 public:
  struct Environment {
    ValueTable& values;
    CallResolver& calls;
    const Graph& graph;
  };

  OpContext(const Environment& environment, const NodeType& type, Values inputs, bool as_importer)
      : environment_(environment),
        type_(type),
        inputs_(std::move(inputs)),
        as_importer_(as_importer),
        other_outputs_(environment.values.unknown()) {}

  const NodeType& type() const { return type_; }
  std::string_view name() const { return type_.op_name; }
  ValueTable& values() const { return environment_.values; }
  int32_t producer() const;

  // Whether this run may infer more than TensorFlow's importer does. Call it only where the answer
  // matters, because a call makes the shape function run a second time to imitate the importer.
  bool MayDeduce() {
    asked_to_deduce_ = true;
    return !as_importer_;
  }

  // Attr accessors. An attr that the op does not have reads as zero, false, empty or unknown.
  int64_t IntAttr(std::string_view attr) const { return type_.Int(attr).value_or(0); }
  bool BoolAttr(std::string_view attr) const { return type_.Bool(attr).value_or(false); }
  std::string_view StringAttr(std::string_view attr) const {
    return type_.String(attr).value_or("");
  }
  std::span<const int64_t> IntsAttr(std::string_view attr) const;
  Dims ShapeAttr(std::string_view attr) const;
  std::span<const Shape> ShapesAttr(std::string_view attr) const;

  // Input accessors. Inputs are indexed with list arguments expanded, and an index that is out of
  // range reads as unknown.
  int64_t input_count() const { return std::ssize(inputs_); }
  int64_t output_count() const { return type_.outputs.size(); }
  const Value* Input(int64_t input) const;
  Values InputsFrom(int64_t first) const;
  Dims In(int64_t input) const;
  Dims In(int64_t input, int64_t rank) { return WithRank(In(input), rank); }
  Dims InAtLeast(int64_t input, int64_t rank) { return WithRankAtLeast(In(input), rank); }
  Dims InAtMost(int64_t input, int64_t rank);
  // Returns the shape of the tensor that a resource or variant input refers to. For any other
  // input, returns the input's own shape.
  Dims Contents(int64_t input) const;

  // Returns the elements of a small input, any of which may be kUnknownElement. Returns nullopt if
  // the number of elements is unknown or exceeds kMaxElements.
  std::optional<Ints> Elements(int64_t input) const;
  std::optional<Ints> Constant(int64_t input) const;   // nullopt unless all elements are known
  std::optional<int64_t> Number(int64_t input) const;  // the value of a one-element input
  Dim AsDim(int64_t input);                            // reads a non-negative scalar as a size
  Dims AsShape(int64_t input);                         // reads a vector as a shape; -1 is unknown

  // Shape checks. Each records a failure on a mismatch, and still returns a shape that is safe to
  // use as if it had the requested rank.
  Dims WithRank(const Dims& shape, int64_t rank);
  Dims WithRankAtLeast(const Dims& shape, int64_t rank);
  Dims Merge(const Dims& a, const Dims& b);
  Dim MergeDim(const Dims& a, int64_t a_axis, const Dims& b, int64_t b_axis);
  void ExpectDim(const Dims& shape, int64_t axis, Dim size);
  // TensorFlow's importer refuses some ops unless it knows `what` of an input. It may know more
  // than we do, so `is_known` being false is a failure only if the input is a Placeholder.
  void ExpectKnown(bool is_known, int64_t input, std::string_view what);
  Dims Broadcast(const Dims& a, const Dims& b);
  // Divides `size`, which belongs to input `input` and must be a multiple of `divisor`.
  Dim Quotient(Dim size, Dim divisor, int64_t input = 0);
  // Normalizes `axis` to [0, rank). Records a failure and returns nullopt if it is out of range.
  std::optional<int64_t> Axis(int64_t axis, int64_t rank, int64_t input);

  // Records a shape error. `reason` is printed after the op's name. `inputs` are the indices of the
  // inputs involved; negative indices are ignored.
  void Fail(std::string_view reason, std::initializer_list<int64_t> inputs = {});
  void FailAttr(std::string_view attr, std::string_view reason,
                std::initializer_list<int64_t> inputs = {});
  // Reads an int attr, and records an error if it is less than `minimum`.
  int64_t IntAttrAtLeast(std::string_view attr, int64_t minimum);
  bool failed() const { return fault_ != nullptr; }
  // Records that a limit left some shapes unknown. `limit` is printed after "because".
  void ReachLimit(std::string_view limit);

  // Returns how many outputs can be set individually; an output that is not set is unknown. A node
  // can declare billions of outputs, so the limit is proportional to its inputs and attrs.
  int64_t settable_outputs() const;
  void Set(int64_t output, const Value* value);
  void Set(int64_t output, const Dims& shape) { Set(output, values().Get(shape)); }
  void Set(int64_t output, const Dims& shape, const Ints& elements) {
    Set(output, values().Get(shape, elements));
  }
  void SetHandle(int64_t output, const Dims& contents, DataType type,
                 const Dims& handle = Dims::Scalar());
  void SetOthers(const Dims& shape) { other_outputs_ = values().Get(shape); }
  // These add `shape` to what is known of an output, or of all outputs from `first` on. An output
  // that contradicts it stays as it is. RefineFrom requires that the earlier outputs are set.
  void Refine(int64_t output, const Dims& shape);
  void RefineFrom(int64_t first, const Dims& shape);
  // Whether to constant-fold an output from the inputs `operands`. TensorFlow's importer folds only
  // when all their elements are known.
  bool MayFold(std::initializer_list<int64_t> operands);

  // Infers the results of a function call. Errors in the callee are recorded only if `is_direct`,
  // which is false for a branch or a loop body.
  Values Call(const FuncValue& callee, const Values& arguments, bool is_direct);
  // Returns the error that a branch or a loop body is sure to raise if it runs, or null.
  const ShapeFault* FaultWhenRun(const FuncValue& callee, const Values& arguments) const;
  // Records an error of a callee. Does nothing if `fault` is null.
  void FailInCallee(const ShapeFault* fault);

  // The accessors below are for the code that runs a shape function, not for the function itself.
  const Value* Output(int64_t output) const;
  int64_t outputs_set() const { return std::ssize(outputs_); }
  const Value* other_outputs() const { return other_outputs_; }
  ShapeFault* fault() const { return fault_; }
  const ShapeFault* limit() const { return limit_; }
  bool asked_to_deduce() const { return asked_to_deduce_; }

 private:
  Values Forwarded(Values arguments) const;

  Environment environment_;
  const NodeType& type_;
  Values inputs_;
  bool as_importer_;
  bool asked_to_deduce_ = false;
  Values outputs_;
  const Value* other_outputs_;
  ShapeFault* fault_ = nullptr;
  const ShapeFault* limit_ = nullptr;
};

std::string ToString(const Ints& elements);  // such as "[2,?,-1]"

}  // namespace graphdef::shapes
