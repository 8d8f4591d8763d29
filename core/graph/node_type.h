// A NodeType is everything about a node except its name and edges: the op, device and attrs, and
// the resulting input and output types. Nodes that agree on these share one NodeType, so results
// can be cached by its address.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/schema/op_def.h"

namespace graphdef {

struct Function;

// The range of tensors that one argument of a signature expands to, as computed by TensorFlow's
// NameRangesForNode.
struct ArgRange {
  const ArgDef* def = nullptr;
  int64_t begin = 0;  // The index of the argument's first tensor, with lists flattened.
  int64_t count = 0;
  DataType type = DataType::kUnknown;  // The type of every tensor, unless `types` is set.
  const DataType* types = nullptr;

  DataType TypeAt(int64_t index) const;  // `index` is relative to this argument.
};

// All the inputs or all the outputs of a node. An attr can declare billions of tensors, so never
// loop over them without a limit.
struct Ports {
  std::span<const ArgRange> args;
  // False if the op is unknown, or an attr that gives a list's length is missing or invalid.
  bool known = false;
  // Some tensor is a ref, resource or variant. As an input, it may colocate the node with its
  // producer.
  bool has_handles = false;
  uint32_t list_count = 0;  // How many of `args` are lists.

  int64_t size() const {
    return known && !args.empty() ? args.back().begin + args.back().count : 0;
  }
  const ArgRange* ArgAt(int64_t position) const;
  const ArgRange* Find(std::string_view arg_name) const;
  DataType TypeAt(int64_t position) const;  // kUnknown if out of range or undetermined.
};

enum class FlowRole : uint8_t { kNone, kEnter, kExit, kMerge, kSwitch, kNextIteration, kLoopCond };

enum class OpOrigin : uint8_t {
  kUnknown,
  kRegistered,
  kFunction,
  kDeclaredInFile,  // The op is defined only in the meta graph's `stripped_op_list`.
};

struct NodeType {
  std::string_view op_name;
  std::string_view device;
  // Sorted by name. Of duplicate attrs, only the last is kept. A `_class` attr that is a list of
  // strings is stored in Node::colocations instead.
  std::span<const Attr* const> attrs;
  const OpDef* op = nullptr;
  const Function* callee = nullptr;  // Set if the op name is that of a library function.
  // This type without its device and its internal attrs, such as `_output_shapes`. Types that
  // differ only in those share its Ports and its inferred shapes. Null if there is nothing to
  // share.
  const NodeType* base = nullptr;
  Ports inputs;
  Ports outputs;
  OpOrigin origin = OpOrigin::kUnknown;
  FlowRole flow = FlowRole::kNone;
  bool has_placeholders = false;
  bool has_func_attrs = false;
  // Ids are consecutive and unique within a model. Types created by an Instantiation have id 0.
  uint32_t id = 0;

  const AttrValue* FindWritten(std::string_view name) const;
  const AttrValue* Find(std::string_view name) const;  // Falls back on the op's default value.

  // Typed versions of Find. They return a value only if the attr is a scalar of the requested kind.
  std::optional<int64_t> Int(std::string_view name) const;
  std::optional<bool> Bool(std::string_view name) const;
  std::optional<std::string_view> String(std::string_view name) const;
  DataType Type(std::string_view name) const;
  const Shape* ShapeAttr(std::string_view name) const;
  const Tensor* TensorAttr(std::string_view name) const;
  const FuncValue* Func(std::string_view name) const;

  bool refers_to_functions() const { return callee != nullptr || has_func_attrs; }
};

// A call shares the Ports of a function with more arguments than this, if memory is at stake.
inline constexpr size_t kWideFunction = 256;

// Returns whether `type` is such a call, and the sharing left the type or length of an argument
// unknown.
bool HasUnboundPorts(const NodeType& type);

// Computes the fields of `type` that are derived from `op_name`, `attrs` and `op`.
void DeriveFacts(NodeType& type, Arena& arena, const NodeType* base = nullptr);

}  // namespace graphdef
