// All that a shape function sees of a node, and where it puts its answer.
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
  // The first fault in the body that the importer sees, and the first that it does not.
  const ShapeFault* refused = nullptr;
  const ShapeFault* deduced = nullptr;
};

class CallResolver {
 public:
  virtual ~CallResolver() = default;
  virtual CallResult Call(const Graph& graph, const FuncValue& callee, const Values& arguments) = 0;
};

// The node's attrs are present and of their declared kinds, and its inputs are all there. The first
// failure is kept and the outputs are then discarded, so a shape function may carry on after one.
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

  // Whether to go beyond what TensorFlow's importer works out. Ask just before doing so.
  bool MayDeduce() {
    asked_to_deduce_ = true;
    return !as_importer_;
  }

  // Attrs. One that the op lacks reads as zero, false, empty or unknown.
  int64_t IntAttr(std::string_view attr) const { return type_.Int(attr).value_or(0); }
  bool BoolAttr(std::string_view attr) const { return type_.Bool(attr).value_or(false); }
  std::string_view StringAttr(std::string_view attr) const {
    return type_.String(attr).value_or("");
  }
  std::span<const int64_t> IntsAttr(std::string_view attr) const;
  Dims ShapeAttr(std::string_view attr) const;
  std::span<const Shape> ShapesAttr(std::string_view attr) const;

  // Inputs, by flat position. One that the op lacks reads as unknown.
  int64_t input_count() const { return std::ssize(inputs_); }
  int64_t output_count() const { return type_.outputs.size(); }
  const Value* Input(int64_t input) const;
  Values InputsFrom(int64_t first) const;
  Dims In(int64_t input) const;
  Dims In(int64_t input, int64_t rank) { return WithRank(In(input), rank); }
  Dims InAtLeast(int64_t input, int64_t rank) { return WithRankAtLeast(In(input), rank); }
  Dims InAtMost(int64_t input, int64_t rank);
  // What a handle holds, or the input itself if it is no handle.
  Dims Contents(int64_t input) const;

  // The elements of a small input, each perhaps kUnknownElement; absent if their number is unknown.
  std::optional<Ints> Elements(int64_t input) const;
  std::optional<Ints> Constant(int64_t input) const;   // only if all are known
  std::optional<int64_t> Number(int64_t input) const;  // the only element
  Dim AsDim(int64_t input);                            // a scalar that must not be negative
  Dims AsShape(int64_t input);                         // a vector in which -1 is unknown

  // Checks. Each returns something of the promised rank even when it fails.
  Dims WithRank(const Dims& shape, int64_t rank);
  Dims WithRankAtLeast(const Dims& shape, int64_t rank);
  Dims Merge(const Dims& a, const Dims& b);
  Dim MergeDim(const Dims& a, int64_t a_axis, const Dims& b, int64_t b_axis);
  void ExpectDim(const Dims& shape, int64_t axis, Dim size);
  Dims Broadcast(const Dims& a, const Dims& b);
  // Brings `axis` into [0, rank); absent, with a failure, if it is out of range.
  std::optional<int64_t> Axis(int64_t axis, int64_t rank, int64_t input);

  // `reason` follows the op's name. Negative `inputs` are skipped.
  void Fail(std::string_view reason, std::initializer_list<int64_t> inputs = {});
  void FailAttr(std::string_view attr, std::string_view reason,
                std::initializer_list<int64_t> inputs = {});
  bool failed() const { return fault_ != nullptr; }

  // Outputs that are not set are unknown. A node can claim billions, so only as many can be set one
  // by one as its inputs and attrs account for.
  int64_t settable_outputs() const;
  void Set(int64_t output, const Value* value);
  void Set(int64_t output, const Dims& shape) { Set(output, values().Get(shape)); }
  void Set(int64_t output, const Dims& shape, const Ints& elements) {
    Set(output, values().Get(shape, elements));
  }
  void SetHandle(int64_t output, const Dims& contents, DataType type,
                 const Dims& handle = Dims::Scalar());
  void SetOthers(const Dims& shape) { other_outputs_ = values().Get(shape); }
  // Whether to compute an output's elements from `operands`. The importer does so only when they
  // are all known.
  bool MayFold(std::initializer_list<int64_t> operands);

  // A call that may never happen, as to a branch, reports no fault of the callee.
  Values Call(const FuncValue& callee, const Values& arguments, bool always_runs);

  // For the code that runs shape functions.
  const Value* Output(int64_t output) const;
  int64_t outputs_set() const { return std::ssize(outputs_); }
  const Value* other_outputs() const { return other_outputs_; }
  ShapeFault* fault() const { return fault_; }
  bool asked_to_deduce() const { return asked_to_deduce_; }

 private:
  Environment environment_;
  const NodeType& type_;
  Values inputs_;
  bool as_importer_;
  bool asked_to_deduce_ = false;
  Values outputs_;
  const Value* other_outputs_;
  ShapeFault* fault_ = nullptr;
};

std::string ToString(const Ints& elements);  // [2,?,-1]

}  // namespace graphdef::shapes
