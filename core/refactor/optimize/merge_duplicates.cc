// Merges nodes that apply the same op to the same inputs, and constants with the same value.
#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "core/graph/outputs.h"
#include "core/refactor/optimize/passes.h"

namespace graphdef::refactor::passes {
namespace {

bool IsMergeable(const MutableNode& node, PassContext& context) {
  return context.MayChange(node) && !IsInputOp(node.op()) && node.type().flow == FlowRole::kNone &&
         !node.type().refers_to_functions() && !context.HasEffects(node);
}

// Describes all that decides the node's outputs, except the elements of a Const. Returns nullopt
// for another op with a tensor attr.
std::optional<std::string> DuplicateKey(const MutableNode& node) {
  const NodeType& type = node.type();
  std::string key = fmt::format("{} {}:{}", node.op(), type.device.size(), type.device);
  for (const Output input : node.inputs())
    key += fmt::format(" {}:{}", input.node->id(), input.port);
  Nodes controls = node.controls();
  std::ranges::sort(controls, {}, &MutableNode::id);
  for (const MutableNode* control : controls) key += fmt::format(" ^{}", control->id());
  for (const Attr* attr : type.attrs) {
    const AttrDef* def = type.op->FindAttr(attr->name);
    if (def != nullptr && def->default_value == attr->value) continue;
    if (node.op() == "Const" && attr->name == "_output_shapes") continue;
    const Tensor* tensor = node.op() == "Const" ? type.TensorAttr(attr->name) : nullptr;
    const std::optional<std::string> text =
        tensor != nullptr ? ToString(tensor->shape) : AttrValueText(attr->value);
    if (!text) return std::nullopt;
    key += fmt::format(" {}:{}{{{}}}", attr->name.size(), attr->name, *text);
  }
  return key;
}

std::string ElementsOf(MutableNode& constant, const PassContext& context) {
  std::optional<evaluator::Constant> value = context.ValueOf({&constant, 0});
  return value ? 'b' + std::move(value->bytes) : 't' + constant.AttrText("value");
}

class DuplicateFinder {
 public:
  explicit DuplicateFinder(const PassContext& context) : context_(context) {}

  // Returns an earlier node that equals `node`, or else remembers `node` and returns null.
  MutableNode* Find(MutableNode& node) {
    const std::optional<std::string> key = DuplicateKey(node);
    if (!key) return nullptr;
    const auto [entry, is_new] = groups_.try_emplace(*key, Group{.first = &node});
    if (is_new) return nullptr;
    Group& group = entry->second;
    if (node.op() != "Const") return group.first;

    // Elements are read only once two constants agree in everything else, and are not kept.
    const std::hash<std::string> hash;
    if (group.by_hash.empty())
      group.by_hash[hash(ElementsOf(*group.first, context_))] = group.first;
    const std::string elements = ElementsOf(node, context_);
    MutableNode* earlier = group.by_hash.emplace(hash(elements), &node).first->second;
    return earlier != &node && ElementsOf(*earlier, context_) == elements ? earlier : nullptr;
  }

 private:
  struct Group {
    MutableNode* first = nullptr;
    std::unordered_map<size_t, MutableNode*> by_hash;
  };

  const PassContext& context_;
  std::unordered_map<std::string, Group> groups_;
};

}  // namespace

size_t MergeDuplicates(PassContext& context) {
  DuplicateFinder finder(context);
  MutableScope& scope = context.scope();
  size_t count = 0;
  for (MutableNode* node : context.Analyze()) {
    MutableNode* original = IsMergeable(*node, context) ? finder.Find(*node) : nullptr;
    if (original == nullptr || context.IsKept(*node)) continue;
    for (const MutableNode* user : node->users()) {
      for (const Output input : std::vector(user->inputs())) {
        if (input.node == node) scope.ReplaceUses(input, {original, input.port});
      }
    }
    scope.ReplaceControlUses(*node, {original});
    scope.Remove(*node);
    ++count;
  }
  return count;
}

}  // namespace graphdef::refactor::passes
