#include "core/refactor/freeze_handles.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "core/graph/calls.h"
#include "core/graph/fetches.h"
#include "core/graph/ref_ops.h"
#include "core/refactor/constant.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

using Role = MutableNode::Role;

bool IsLoopOp(std::string_view op) { return op == "While" || op == "StatelessWhile"; }

bool IsBranchOp(std::string_view op) {
  return op == "If" || op == "StatelessIf" || op == "Case" || op == "StatelessCase";
}

// Replaces one item of a list attr, if the list has that item.
template <typename Item>
void SetListItem(MutableNode& node, std::string_view key, size_t index, AttrKind kind, Item item) {
  const AttrValue* written = node.type().FindWritten(key);
  if (written == nullptr || index >= written->As<Item>(kind).size()) return;
  std::vector<Item> items(written->As<Item>(kind).begin(), written->As<Item>(kind).end());
  items[index] = item;
  AttrValue changed = *written;
  changed.items = items.data();
  node.SetAttr(key, AttrValueText(changed).value_or(""));
}

class HandleReplacer {
 public:
  explicit HandleReplacer(GraphEditor& editor) : editor_(editor) {}

  std::vector<VariableUse> Run(const std::vector<FrozenVariable>& variables) {
    for (const FrozenVariable& variable : variables) Reach(variable.tensor, variable);
    for (; !pending_.empty(); pending_.pop_front()) {
      const auto [tensor, variable] = pending_.front();
      for (MutableNode* user : tensor.node->users()) {
        for (size_t index = 0; index < user->inputs().size(); ++index) {
          if (user->inputs()[index] == tensor) Visit(*user, index, *variable);
        }
      }
    }
    for (MutableNode* read : reads_) RemoveRead(*read);
    for (const auto& [function, changes] : functions_) WriteSignature(*function, changes);
    return std::move(unreplaced_);
  }

 private:
  using Variables = std::map<size_t, const FrozenVariable*>;  // By argument or result index.
  struct FunctionChanges {
    Variables arguments;
    Variables results;
    std::vector<MutableNode*> callers;  // Those whose outputs are the function's results.
    bool has_many_shapes = false;       // Its callers pass variables of different shapes.
  };

  void Reach(Output tensor, const FrozenVariable& variable) {
    if (reached_.emplace(tensor.node, tensor.port).second) pending_.emplace_back(tensor, &variable);
  }

  void Visit(MutableNode& user, size_t index, const FrozenVariable& variable) {
    if (user.role() == Role::kResult) return Return(user, variable);
    const DataType expected = user.type().inputs.TypeAt(static_cast<int64_t>(index));
    const DataType given = user.inputs()[index].dtype();
    const bool takes_value = expected == DataType::kUnknown
                                 ? given != DataType::kResource
                                 : expected != DataType::kResource && !IsRef(expected);
    if (takes_value) return;
    if (!Forward(user, index, variable) && !Read(user, variable) && !Pass(user, index, variable)) {
      unreplaced_.push_back({variable.tensor.node, &user});
    }
  }

  // Each of the next three returns false if `user` is not of its kind.
  bool Forward(MutableNode& user, size_t index, const FrozenVariable& variable) {
    if (user.op() == "IdentityN") {
      SetListItem(user, "T", index, AttrKind::kType, variable.dtype);
      SetOutput(user, index, variable);
      return true;
    }
    if (user.op().starts_with("Ref") && !NonRefEquivalent(user.op()).empty()) {
      user.SetOp(NonRefEquivalent(user.op()));
    }
    if (user.op() != "Identity" && user.type().flow == FlowRole::kNone) return false;
    user.SetAttr("T", TypeAttrText(variable.dtype));
    SetOutput(user, 0, variable);
    if (user.type().flow == FlowRole::kSwitch) SetOutput(user, 1, variable);
    return true;
  }

  bool Read(MutableNode& user, const FrozenVariable& variable) {
    const std::string_view op = user.op();
    const std::string dtype = TypeAttrText(variable.dtype);
    const std::string indices = TypeAttrText(user.type().Type("Tindices"));
    const std::string shapes = user.AttrText("_output_shapes");
    std::vector<Output> inputs = user.inputs();
    if (op == "ReadVariableOp") {
      user.Become("Identity", inputs, {{"T", TypeAttrText(user.type().Type("dtype"))}});
      reads_.push_back(&user);
    } else if (op == "ResourceGather") {
      const int64_t batch_dims = user.type().Int("batch_dims").value_or(0);
      inputs.push_back({&AddAxis(user, batch_dims)});
      user.Become("GatherV2", inputs,
                  {{"Tparams", dtype}, {"Tindices", indices}, {"Taxis", "type: DT_INT32"}});
      if (batch_dims != 0) user.SetAttr("batch_dims", fmt::format("i: {}", batch_dims));
    } else if (op == "ResourceGatherNd") {
      user.Become("GatherNd", inputs, {{"Tparams", dtype}, {"Tindices", indices}});
    } else if (op == "VariableShape") {
      user.Become("Shape", inputs,
                  {{"T", dtype}, {"out_type", TypeAttrText(user.type().Type("out_type"))}});
    } else if (op == "VarIsInitializedOp" || op == "IsVariableInitialized") {
      user.AddControl(AnchorOf(user));
      user.Become("Const", {},
                  {{"dtype", "type: DT_BOOL"},
                   {"value", "tensor { dtype: DT_BOOL tensor_shape { } bool_val: true }"}});
    } else if (op == "DisableCopyOnRead") {
      user.AddControl(AnchorOf(user));
      user.Become("NoOp", {}, {});
    } else {
      return false;
    }
    if (!shapes.empty()) user.SetAttr("_output_shapes", shapes);
    return true;
  }

  bool Pass(MutableNode& user, size_t index, const FrozenVariable& variable) {
    const NodeType& type = user.type();
    const bool is_loop = IsLoopOp(user.op());
    const bool is_branch = IsBranchOp(user.op());
    if (type.callee != nullptr) return Enter(*type.callee, index, &user, variable);
    if (!is_loop && !is_branch && !IsPartitionedCall(user.op())) return false;
    const size_t argument = is_branch ? index - 1 : index;
    SetListItem(user, is_loop ? "T" : "Tin", argument, AttrKind::kType, variable.dtype);
    RemoveReadOnlyMark(user, index);
    if (is_loop) SetOutput(user, index, variable);
    for (const Attr* attr : type.attrs) {
      for (const FuncValue& func : attr->value.funcs()) {
        if (attr->name.starts_with('_')) continue;
        const Function* function = editor_.graph().FindFunction(func.name);
        MutableNode* caller = is_loop ? nullptr : &user;
        if (function == nullptr || !Enter(*function, argument, caller, variable)) return false;
      }
    }
    return true;
  }

  bool Enter(const Function& function, size_t index, MutableNode* caller,
             const FrozenVariable& variable) {
    if (IsGeneric(function) || index >= function.signature.inputs.size()) return false;
    FunctionChanges& changes = functions_[&function];
    const FrozenVariable& first = *changes.arguments.emplace(index, &variable).first->second;
    if (first.dtype != variable.dtype) return false;
    changes.has_many_shapes |= ToString(first.shape) != ToString(variable.shape);
    Reach({editor_.Edit(function.scope).arguments()[index]}, variable);
    if (caller != nullptr && std::ranges::count(changes.callers, caller) == 0) {
      changes.callers.push_back(caller);
      for (const auto& [result, returned] : changes.results) SetResult(*caller, result, *returned);
    }
    return true;
  }

  void Return(MutableNode& result, const FrozenVariable& variable) {
    const Function& function = *result.scope().origin().function;
    const std::vector<MutableNode*>& results = result.scope().results();
    const size_t index = std::ranges::find(results, &result) - results.begin();
    if (function.signature.outputs[index].type != DataType::kResource) return;
    FunctionChanges& changes = functions_[&function];
    changes.results.emplace(index, &variable);
    for (MutableNode* caller : changes.callers) SetResult(*caller, index, variable);
  }

  void SetResult(MutableNode& caller, size_t index, const FrozenVariable& variable) {
    SetListItem(caller, "Tout", index, AttrKind::kType, variable.dtype);
    SetOutput(caller, index, variable);
  }

  // The recorded shape was that of the handle. In a function, the value's depends on the caller.
  void SetOutput(MutableNode& node, size_t port, const FrozenVariable& variable) {
    const bool is_fixed = node.scope().origin().function == nullptr && IsLoopOp(node.op());
    for (const std::string_view key : {"_output_shapes", "output_shapes"}) {
      SetListItem(node, key, port, AttrKind::kShape, is_fixed ? variable.shape : Shape());
    }
    Reach({&node, static_cast<int64_t>(port)}, variable);
  }

  static void RemoveReadOnlyMark(MutableNode& call, size_t index) {
    constexpr std::string_view kKey = "_read_only_resource_inputs";
    const AttrValue* marks = call.type().FindWritten(kKey);
    if (marks == nullptr) return;
    std::string text = "list {";
    for (const int64_t mark : marks->ints()) {
      if (std::cmp_not_equal(mark, index)) text += fmt::format(" i: {}", mark);
    }
    call.SetAttr(kKey, text + " }");
  }

  // Returns a node that runs exactly when the first input of `user` is there. A node that waits for
  // it is in the same frame and branch as `user`.
  static MutableNode& AnchorOf(MutableNode& user) {
    const Output input = user.inputs().front();
    if (input.node->type().flow != FlowRole::kSwitch) return *input.node;
    return user.scope().Add({.name = user.name() + "/branch",
                             .op = "Identity",
                             .inputs = {input},
                             .attrs = {{"T", TypeAttrText(input.dtype())}}},
                            &user);
  }

  static MutableNode& AddAxis(MutableNode& gather, int64_t axis) {
    MutableScope& scope = gather.scope();
    const std::string value =
        fmt::format("tensor {{ dtype: DT_INT32 tensor_shape {{ }} int_val: {} }}", axis);
    MutableNode& node = scope.Add({.name = gather.name() + "/axis",
                                   .op = "Const",
                                   .attrs = {{"dtype", "type: DT_INT32"}, {"value", value}}},
                                  &gather);
    if (scope.has_dataflow_control()) node.AddControl(AnchorOf(gather));
    return node;
  }

  static void RemoveRead(MutableNode& read) {
    const Output value = read.inputs().front();
    if (read.is_pinned() || !read.has_users() || !read.controls().empty() ||
        value.node->type().flow != FlowRole::kNone) {
      return;
    }
    read.scope().ReplaceUses({&read}, value);
    read.scope().ReplaceControlUses(read, {value.node});
    read.scope().Remove(read);
  }

  void WriteSignature(const Function& function, const FunctionChanges& changes) {
    EditSet& edits = editor_.edits();
    const Tree signature = edits.document().Parse(*function.signature_block);
    for (const auto& [list, variables] :
         {std::pair("input_arg", &changes.arguments), std::pair("output_arg", &changes.results)}) {
      size_t index = 0;
      for (const Field argument : signature.field().children(list)) {
        const auto found = variables->find(index++);
        if (found == variables->end()) continue;
        edits.Replace(argument.Child("type").value_span(), DataTypeName(found->second->dtype));
        for (const Field data : argument.children("handle_data")) edits.Remove(data);
        edits.Remove(argument.Child("experimental_full_type"));
        edits.Remove(argument.Child("is_ref"));
      }
    }
    for (const Block* block : function.scope.model->FieldsOf(*function.scope.container)) {
      if (block->role != BlockRole::kField || block->field() == nullptr) continue;
      const Tree tree = edits.document().Parse(*block);
      WriteArgumentFacts(*block, tree.field(), changes);
    }
  }

  // Updates what a field of a function, other than its signature, says about the old handles.
  void WriteArgumentFacts(const Block& block, Field field, const FunctionChanges& changes) {
    EditSet& edits = editor_.edits();
    const std::string_view name = block.field()->name;
    if (name == "attr" && field.Child("key").String() == "_input_shapes") {
      size_t index = 0;
      for (const Field shape : field.Child("value").Child("list").children("shape")) {
        const auto found = changes.arguments.find(index++);
        if (found == changes.arguments.end()) continue;
        edits.SetContents(shape,
                          ShapeFields(changes.has_many_shapes ? Shape() : found->second->shape));
      }
    }
    if (name != "arg_attr" && name != "resource_arg_unique_id") return;
    if (!changes.arguments.contains(field.Child("key").Int())) return;
    if (name != "arg_attr") return edits.Remove(block);
    for (const Field attr : field.Child("value").children("attr")) {
      const std::string key = attr.Child("key").String();
      if (key == "_output_shapes" || key.starts_with("_handle_")) edits.Remove(attr);
    }
  }

  GraphEditor& editor_;
  std::set<std::pair<const MutableNode*, int64_t>> reached_;
  std::deque<std::pair<Output, const FrozenVariable*>> pending_;
  std::map<const Function*, FunctionChanges> functions_;
  std::vector<MutableNode*> reads_;
  std::vector<VariableUse> unreplaced_;
};

}  // namespace

std::vector<VariableUse> ReplaceHandlesWithValues(GraphEditor& editor,
                                                  const std::vector<FrozenVariable>& variables) {
  return HandleReplacer(editor).Run(variables);
}

}  // namespace graphdef::refactor
