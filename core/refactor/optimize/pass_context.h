// One scope as the passes of `optimize` see it: which nodes must stay, what is known of each
// tensor, and the rewrites that several passes need.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/evaluator/constant.h"
#include "core/refactor/graph_editor.h"
#include "core/shapes/node_inference.h"

namespace graphdef::refactor::passes {

using Nodes = std::vector<MutableNode*>;

class PassContext : private shapes::CallResolver {
 public:
  PassContext(GraphEditor& editor, MutableScope& scope);

  GraphEditor& editor() const { return editor_; }
  MutableScope& scope() const { return scope_; }

  // Keeps the node's name and the value of its first output, unless it is in a dead branch.
  void Keep(MutableNode& node) { kept_.insert(&node); }
  // Keeps the node exactly as it is, and assumes nothing about its outputs: a caller may feed them.
  void Protect(MutableNode& node);
  // Keeps each node that has no users.
  void KeepSinks();
  bool IsKept(const MutableNode& node) const { return node.is_pinned() || kept_.contains(&node); }
  // False for a protected node, and for one whose op is unknown or whose inputs do not fit its op.
  bool MayChange(const MutableNode& node) const;

  // Brings the facts below up to date, and returns the nodes in topological order.
  Nodes Analyze();
  // Does the same for one node, whose inputs must be up to date.
  void Update(const MutableNode& node);

  // Whether running the node may do more than compute its outputs, or give different outputs for
  // the same inputs.
  bool HasEffects(const MutableNode& node);
  // The same for any inputs that are not variables. `depth` counts the calls that led here.
  bool TypeHasEffects(const NodeType& type, int depth = 0);
  // Whether waiting for the node makes no difference: it does not depend on a node with effects, on
  // a branch or on a loop. Every tensor in a branch or a loop depends on the Switch or the Enter.
  bool IsPure(const MutableNode& node) const;
  shapes::Views ViewsOf(Output tensor) const;
  shapes::Dims ShapeOf(Output tensor) const { return shapes::Dims(ViewsOf(tensor).best->shape); }
  // Whether ValueOf can give the tensor without evaluating a node.
  bool IsKnown(Output tensor) const;
  // Returns the value of a Const, of a tensor that shape inference knows, or of a small expression
  // of those.
  std::optional<evaluator::Constant> ValueOf(Output tensor) const;
  // Returns the sizes of the node's outputs, if all are known.
  std::optional<std::vector<evaluator::Sizes>> OutputSizes(const MutableNode& node) const;

  // Returns the control inputs that make a node run after `tensors` are computed, and only if they
  // are. A control edge cannot name one side of a Switch, so this may add an Identity.
  Nodes ControlsFor(const std::vector<Output>& tensors);
  // Returns the attrs of a Const.
  AttrTexts ConstantAttrs(evaluator::Constant value);
  // Turns the node into an Identity of `input`, which still waits for its former inputs.
  void BecomeIdentity(MutableNode& node, Output input);
  // Removes an Identity or an IdentityN if its users can read its inputs instead.
  bool RemoveIdentity(MutableNode& node);
  // Removes the nodes that no kept node needs, and returns their number.
  size_t RemoveUnneeded();

 private:
  struct Facts {
    const shapes::NodeResult* result = nullptr;
    bool is_pure = false;
  };

  shapes::CallResult Call(const Graph&, const FuncValue&, const shapes::Values&) override {
    return {};
  }
  bool FunctionHasEffects(const Function* function, int depth);
  bool HasReliableShapes(const MutableNode& node) const;
  std::optional<evaluator::Constant> ValueWithin(Output tensor, int& budget) const;

  GraphEditor& editor_;
  MutableScope& scope_;
  std::unordered_set<const MutableNode*> kept_;
  std::unordered_set<const MutableNode*> protected_;
  std::unordered_map<const Function*, bool> function_effects_;
  shapes::ValueTable values_;
  shapes::NodeInference inference_;
  std::vector<Facts> facts_;  // by MutableNode::id
};

bool IsSwitch(const MutableNode& node);
bool IsMerge(const MutableNode& node);
// Returns whether a node reads the tensor. A control edge does not count.
bool IsRead(Output tensor);
// Returns the node that has the only edge of any kind from `node`, or null.
MutableNode* OnlyUser(const MutableNode& node);

}  // namespace graphdef::refactor::passes
