// The nodes of a graph or of a function body in a form that can be changed, like Grappler's
// MutableGraphView. GraphEditor (core/refactor/graph_editor.h) turns the changes into text.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/graph/instantiation.h"
#include "core/graph/scope.h"
#include "core/syntax/tree.h"

namespace graphdef {

class MutableNode;
class MutableScope;
struct Source;

// One tensor. `port` is flattened in function bodies too.
struct Output {
  MutableNode* node = nullptr;
  int64_t port = 0;

  DataType dtype() const;
  bool operator==(const Output&) const = default;
};

// Pairs of a key and the contents of `value { ... }` on one line, such as {"T", "type: DT_FLOAT"}.
using AttrTexts = std::vector<std::pair<std::string, std::string>>;
std::string TypeAttrText(DataType type);
std::string TypeListAttrText(std::span<const DataType> types);

struct NewNode {
  std::string name;  // It gets a suffix if it is taken.
  std::string op;
  std::vector<Output> inputs;
  std::vector<MutableNode*> controls;
  AttrTexts attrs;
  std::string device;
};

// Fields that are not changed through this class keep their text and their comments.
class MutableNode {
 public:
  enum class Role : uint8_t {
    kNode,
    // The others stand for a function's signature. They are not in MutableScope::nodes().
    kArgument,       // Its op is `_Arg`.
    kResult,         // Its op is `_Retval`, and its input is the value of a `ret`.
    kControlResult,  // Its op is `_Retval`, and its control input is the value of a `control_ret`.
  };

  MutableNode(MutableScope& scope, uint32_t id) : scope_(&scope), id_(id) {}
  MutableNode(const MutableNode&) = delete;
  MutableNode& operator=(const MutableNode&) = delete;

  MutableScope& scope() const { return *scope_; }
  uint32_t id() const { return id_; }  // Consecutive from 0 within the scope.
  Role role() const { return role_; }
  bool is_removed() const { return is_removed_; }
  const std::string& name() const { return name_; }
  std::string_view op() const { return type_->op_name; }
  const NodeType& type() const { return *type_; }  // It follows SetOp, SetAttr and SetDevice.
  // The node that this one was loaded or copied from, for example to look up its shapes. Null for a
  // new node.
  const Node* origin() const { return origin_; }
  bool is_copy() const { return is_copy_; }
  // Whether a signature, a collection, the saver or a saved object names the node, or Pin was
  // called. Such a node must keep its name and its outputs.
  bool is_pinned() const { return is_pinned_; }
  void Pin() { is_pinned_ = true; }

  const std::vector<Output>& inputs() const { return inputs_; }
  const std::vector<MutableNode*>& controls() const { return controls_; }
  // Returns each node that has a data or control edge from this one, once.
  std::vector<MutableNode*> users() const;
  bool has_users() const { return !users_.empty(); }

  void SetInputs(std::vector<Output> inputs);
  void SetInput(size_t index, Output input);
  void SetControls(const std::vector<MutableNode*>& controls);  // Duplicates are dropped.
  void AddControl(MutableNode& control);

  void SetOp(std::string_view op);  // Keeps the attrs.
  void SetDevice(std::string_view device);
  void SetAttr(std::string_view key, std::string value);  // See AttrTexts for `value`.
  void RemoveAttr(std::string_view key);
  // Turns the node into another op in place. It keeps its name, device, control edges, colocations
  // and debug info, and loses all other attrs.
  void Become(std::string_view op, std::vector<Output> inputs, const AttrTexts& attrs);
  // Adds to `experimental_debug_info`. `function` may be empty.
  void AddDebugInfo(std::string_view node, std::string_view function);

  // Calls `read` with the AttrValue of `key`, which is a null Field if the attr is not written. The
  // Field reads through handles, and is valid only during the call.
  void ReadAttr(std::string_view key, const std::function<void(Field)>& read) const;
  // Returns the attr in the form that SetAttr takes. A handle stays a handle.
  std::string AttrText(std::string_view key) const;

 private:
  friend class MutableScope;
  friend class ScopeWriter;

  void Link(MutableNode& producer) const;
  void Unlink(MutableNode& producer) const;
  void ChangeType(const std::function<void(NodeType&, std::vector<const Attr*>&)>& change);

  MutableScope* scope_;
  uint32_t id_;
  Role role_ = Role::kNode;
  bool is_removed_ = false;
  bool is_copy_ = false;
  bool is_pinned_ = false;
  std::string name_;
  const NodeType* type_ = nullptr;
  const Node* origin_ = nullptr;
  std::list<MutableNode*>::iterator place_;
  std::vector<Output> inputs_;
  std::vector<MutableNode*> controls_;
  std::vector<MutableNode*> colocations_;  // One for each of the origin's. Null if it is unknown.
  std::map<uint32_t, uint32_t> users_;     // The number of edges to each user, by id.
  std::map<std::string, std::optional<std::string>, std::less<>> changed_attrs_;
  std::vector<std::pair<std::string, std::string>> added_debug_info_;
  std::vector<std::string> loaded_inputs_;  // What SpelledInputs returned before any change.
};

// A removed node stays readable, so the pointers to nodes are valid as long as the scope is.
class MutableScope {
 public:
  // `binary` is what the handles in new attrs refer to. WhyNotLoadable must have no reason.
  MutableScope(const Scope& scope, const ByteSource* binary);
  MutableScope(const MutableScope&) = delete;
  MutableScope& operator=(const MutableScope&) = delete;

  // Returns why the scope's edges cannot be followed, or "" if they can. An input may name no node,
  // or in a function the output of an unknown op or a list whose length the caller decides.
  static std::string WhyNotLoadable(const Scope& scope,
                                    const Instantiation* instantiation = nullptr);

  const Scope& origin() const { return *origin_; }
  std::vector<MutableNode*> nodes() const;  // In file order, without the removed ones.
  // Producers come before their users, except along the back edge of a loop.
  std::vector<MutableNode*> SortedNodes() const;
  const std::vector<MutableNode*>& arguments() const { return arguments_; }
  const std::vector<MutableNode*>& results() const { return results_; }
  const std::vector<MutableNode*>& control_results() const { return control_results_; }
  size_t id_limit() const { return storage_.size(); }
  // Whether the scope has ever had a Switch or an Enter. A node may then be dead or in a frame, and
  // a node without inputs needs a control edge to be so too.
  bool has_dataflow_control() const { return has_dataflow_control_; }

  MutableNode* Find(std::string_view name) const;  // Also finds an argument.
  MutableNode& Of(const Node& node) const { return *loaded_[node.position]; }
  // Looks up `node` or `node:1`. Throws InputError if there is no such tensor.
  Output TensorNamed(std::string_view name) const;
  std::string UniqueName(std::string_view wanted) const;

  // Each puts a node above `before`, or last if that is null.
  MutableNode& Add(NewNode node, const MutableNode* before = nullptr);
  // Copies all nodes of `from`, which may be in another file, with their comments and the edges
  // between them. `prefix` is put in front of each name. If `from` is a function body,
  // `instantiation` binds its attrs and `arguments` are its flattened inputs. Returns the copies by
  // Node::position.
  std::vector<MutableNode*> Import(const Scope& from, std::string_view prefix,
                                   const MutableNode* before = nullptr,
                                   const Instantiation* instantiation = nullptr,
                                   std::span<const Output> arguments = {});
  // Returns the tensors that `source` stands for, given what Import returned and was passed.
  static std::vector<Output> OutputsOf(const Source& source, std::span<MutableNode* const> nodes,
                                       std::span<const Output> arguments);

  // Signatures, collections and returns follow. Throws InputError if the name is taken.
  void Rename(MutableNode& node, std::string name);
  // These two also change a function's returns, but not a signature or a collection.
  void ReplaceUses(Output from, Output to, const MutableNode* except = nullptr);
  void ReplaceControlUses(MutableNode& from, const std::vector<MutableNode*>& to);
  // The node's data users must be rewired or removed before the next commit. Control edges from it
  // and colocations with it are dropped.
  void Remove(MutableNode& node);
  // Returns, by id, whether a node is one of `roots` or one that they depend on.
  std::vector<bool> NeededBy(std::vector<MutableNode*> roots) const;
  // Removes the nodes that neither `roots`, the pinned nodes nor the results depend on. Returns
  // their number.
  size_t RemoveUnneeded(std::vector<MutableNode*> roots = {});

 private:
  friend class MutableNode;
  friend class ScopeWriter;

  MutableNode& Create(std::string name, const NodeType* type, MutableNode::Role role,
                      const MutableNode* before);
  std::vector<Output> LoadArguments(const Function& function);  // Returns them flattened.
  void LoadResults(const Function& function, std::span<const Output> arguments);
  // Gives `nodes` the edges that the nodes of `from` have.
  static void Connect(const Scope& from, std::span<MutableNode* const> nodes,
                      const Instantiation* instantiation, std::span<const Output> arguments);
  void NoteFlow(const NodeType& type);
  // Returns the values of the node's `input` fields.
  std::vector<std::string> SpelledInputs(const MutableNode& node) const;

  const Scope* origin_;
  const ByteSource* binary_;
  Arena arena_;
  std::vector<std::unique_ptr<MutableNode>> storage_;  // By id.
  std::list<MutableNode*> order_;                      // Includes the removed nodes.
  std::vector<MutableNode*> loaded_;                   // By Node::position.
  std::vector<MutableNode*> arguments_;
  std::vector<MutableNode*> results_;
  std::vector<MutableNode*> control_results_;
  std::unordered_map<std::string_view, MutableNode*> by_name_;
  mutable std::unordered_map<std::string, int> last_suffixes_;  // For UniqueName.
  bool has_dataflow_control_ = false;
};

}  // namespace graphdef
