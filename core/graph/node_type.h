// What nodes have in common apart from names and edges: op, device and attrs, and the inputs and
// outputs that follow from them. Equal nodes share one, so work on it can be cached by address.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/schema/op_def.h"

namespace graphdef {

struct Function;

// One argument of a signature, expanded: TensorFlow's NameRangesForNode.
struct ArgRange {
  const ArgDef* def = nullptr;
  int64_t begin = 0;  // the flat position of its first tensor
  int64_t count = 0;
  DataType type = DataType::kUnknown;  // of each tensor, unless `types` is set
  const DataType* types = nullptr;

  DataType TypeAt(int64_t index) const;  // counted within the argument
};

// All the inputs or all the outputs of a node. A file can claim billions, so never expand them
// without a bound.
struct Ports {
  std::span<const ArgRange> args;
  bool known = false;  // false without an op, or if an attr that gives a count is unusable

  int64_t size() const {
    return known && !args.empty() ? args.back().begin + args.back().count : 0;
  }
  const ArgRange* ArgAt(int64_t position) const;
  const ArgRange* Find(std::string_view arg_name) const;
  DataType TypeAt(int64_t position) const;  // kUnknown if out of range or not known
};

enum class FlowRole : uint8_t { kNone, kEnter, kExit, kMerge, kSwitch, kNextIteration, kLoopCond };

enum class OpOrigin : uint8_t {
  kUnknown,
  kRegistered,
  kFunction,
  kDeclaredInFile,  // only the meta graph's `stripped_op_list` has it
};

struct NodeType {
  std::string_view op_name;
  std::string_view device;
  // Sorted by name, the last of duplicates. A well-typed `_class` is in Node::colocations instead.
  std::span<const Attr* const> attrs;
  const OpDef* op = nullptr;
  const Function* callee = nullptr;  // when the op names a library function
  Ports inputs;
  Ports outputs;
  OpOrigin origin = OpOrigin::kUnknown;
  FlowRole flow = FlowRole::kNone;
  bool has_placeholders = false;
  bool has_func_attrs = false;
  bool has_handle_inputs = false;  // a ref, resource or variant, which may tie devices together
  mutable bool attrs_checked_clean = false;  // a cache for the rules
  // Unique among a model's types, and dense. 0 for those that an Instantiation makes.
  uint32_t id = 0;

  const AttrValue* FindWritten(std::string_view name) const;
  const AttrValue* Find(std::string_view name) const;  // or else the op's default

  // Of Find, if the value is a scalar of that kind.
  std::optional<int64_t> Int(std::string_view name) const;
  std::optional<bool> Bool(std::string_view name) const;
  std::optional<std::string_view> String(std::string_view name) const;
  DataType Type(std::string_view name) const;
  const Shape* ShapeAttr(std::string_view name) const;
  const Tensor* TensorAttr(std::string_view name) const;
  const FuncValue* Func(std::string_view name) const;

  bool refers_to_functions() const { return callee != nullptr || has_func_attrs; }
};

// Fills in all that follows from `op_name`, `attrs` and `op`.
void DeriveFacts(NodeType& type, Arena& arena);

}  // namespace graphdef
