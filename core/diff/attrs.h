// Decides which attrs of a node count in a comparison, and hashes their values.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/graph/node.h"

namespace graphdef::diff {

// How a node runs the functions that it names.
enum class CallKind : uint8_t { kNone, kDirect, kLoop, kBranch };
CallKind CallKindOf(const NodeType& type);

// Returns the op without what TensorFlow derives from a function: `If` for `StatelessIf`.
std::string_view ComparedOp(const NodeType& type);

// Returns whether the node is a variable, or a constant that looks like a frozen one.
bool IsWeight(const Node& node);

struct ComparedAttr {
  std::string_view name;
  uint64_t hash = 0;
};

// Hashes the nodes of one model. A tensor is read once, however many nodes have it.
class AttrHasher {
 public:
  // Returns the attrs by name, without those that have their default value or that the exporter
  // derives, and then those of the functions that it calls. A weight's attr has the hash of its
  // type only.
  std::vector<ComparedAttr> AttrsOf(const Node& node);
  uint64_t LabelOf(const Node& node);                   // Hashes the op, the device and AttrsOf.
  uint64_t HashOf(const Node& node, const Attr& attr);  // Hashes the whole value.

 private:
  std::vector<uint64_t> labels_;  // By NodeType::id, once for graphs and once for functions.
  std::unordered_map<const Attr*, uint64_t> tensors_;
  std::unordered_map<const Function*, std::vector<ComparedAttr>> function_attrs_;
};

// Formats the value that an attr has or defaults to, on one short line.
std::string AttrText(const Node& node, std::string_view name);

}  // namespace graphdef::diff
