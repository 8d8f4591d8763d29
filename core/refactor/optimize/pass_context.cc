#include "core/refactor/optimize/pass_context.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/evaluator/evaluate.h"
#include "core/graph/calls.h"
#include "core/graph/outputs.h"
#include "core/refactor/constant.h"
#include "core/refactor/prune.h"
#include "core/schema/schema.h"
#include "core/shapes/real_folding.h"
#include "core/syntax/wire.h"

namespace graphdef::refactor::passes {
namespace {

using evaluator::Constant;

constexpr int64_t kMaxConstantBytes = int64_t{1} << 30;

// These ops write into the buffer of their input, though they are not marked as stateful.
bool WritesInPlace(std::string_view op) {
  return op.starts_with("Inplace") || op == "_ParallelConcatUpdate";
}

// Whether the node does nothing but run the functions that it names.
bool OnlyRunsFunctions(const NodeType& type) {
  std::string_view op = type.op_name;
  if (op.starts_with("Stateless")) op.remove_prefix(9);
  return type.callee != nullptr || IsPartitionedCall(type.op_name) || op == "While" || op == "If" ||
         op == "Case";
}

bool IsHandle(DataType type) { return type == DataType::kResource || type == DataType::kVariant; }

}  // namespace

bool IsSwitch(const MutableNode& node) { return node.type().flow == FlowRole::kSwitch; }
bool IsMerge(const MutableNode& node) { return node.type().flow == FlowRole::kMerge; }

bool IsRead(Output tensor) {
  return std::ranges::any_of(tensor.node->users(), [&](const MutableNode* user) {
    return std::ranges::count(user->inputs(), tensor) > 0;
  });
}

MutableNode* OnlyUser(const MutableNode& node) {
  const Nodes users = node.users();
  if (users.size() != 1) return nullptr;
  const auto edges = std::ranges::count(users[0]->inputs(), &node, &Output::node) +
                     std::ranges::count(users[0]->controls(), &node);
  return edges == 1 ? users[0] : nullptr;
}

PassContext::PassContext(GraphEditor& editor, MutableScope& scope)
    : editor_(editor), scope_(scope), inference_(values_, *this) {}

void PassContext::Protect(MutableNode& node) {
  node.Pin();
  protected_.insert(&node);
}

void PassContext::KeepSinks() {
  for (MutableNode* node : scope_.nodes()) {
    // `tf.cond` adds these two whether or not a branch needs them.
    const bool is_pivot = node->op() == "Identity" && (node->name().ends_with("/switch_t") ||
                                                       node->name().ends_with("/switch_f"));
    if (!node->has_users() && !is_pivot) Keep(*node);
  }
}

bool PassContext::MayChange(const MutableNode& node) const {
  const NodeType& type = node.type();
  if (node.role() != MutableNode::Role::kNode || node.is_removed() || protected_.contains(&node) ||
      type.op == nullptr || type.has_placeholders || !type.inputs.known || !type.outputs.known ||
      std::ssize(node.inputs()) != type.inputs.size()) {
    return false;
  }
  for (int64_t i = 0; i < type.inputs.size(); ++i) {
    const DataType given = node.inputs()[i].dtype();
    if (given != DataType::kUnknown && !Feeds(given, type.inputs.TypeAt(i))) return false;
  }
  return true;
}

Nodes PassContext::Analyze() {
  Nodes sorted = scope_.SortedNodes();
  for (MutableNode* node : sorted) {
    if (!WritesInPlace(node->op()) || node->inputs().empty()) continue;
    // The buffer must stay the node's own, and an Identity shares its input's.
    for (MutableNode* owner = node->inputs()[0].node; MayChange(*owner);) {
      Protect(*owner);
      if (owner->op() == "Identity") owner = owner->inputs()[0].node;
    }
  }
  facts_.assign(scope_.id_limit(), {});
  for (const MutableNode* node : sorted) Update(*node);
  return sorted;
}

// Some shapes are only claimed by an attr, as those of a variable, a dataset or a While are. The
// shape of a loop's variable is not that of its first value.
bool PassContext::HasReliableShapes(const MutableNode& node) const {
  const NodeType& type = node.type();
  if (IsInputOp(node.op())) return type.op != nullptr;
  const auto is_next_iteration = [](Output input) {
    return input.node->type().flow == FlowRole::kNextIteration;
  };
  return MayChange(node) && !type.refers_to_functions() &&
         (!type.op->is_stateful || node.op().starts_with("Random") ||
          node.op() == "CheckNumerics") &&
         !IsHandle(type.outputs.TypeAt(0)) &&
         std::ranges::none_of(node.inputs(), is_next_iteration);
}

void PassContext::Update(const MutableNode& node) {
  Facts facts;
  const auto is_pure = [&](const MutableNode* producer) { return IsPure(*producer); };
  facts.is_pure = node.type().flow == FlowRole::kNone && !HasEffects(node) &&
                  std::ranges::all_of(node.inputs(), is_pure, &Output::node) &&
                  std::ranges::all_of(node.controls(), is_pure);
  if (HasReliableShapes(node)) {
    std::vector<shapes::Views> inputs;
    for (const Output input : node.inputs()) inputs.push_back(ViewsOf(input));
    const shapes::NodeResult& result =
        inference_.Infer(editor_.graph(), node.type(), inputs, shapes::Declarations::kIgnored);
    if (result.fault == nullptr) facts.result = &result;
  }
  facts_.resize(scope_.id_limit());
  facts_[node.id()] = facts;
}

bool PassContext::FunctionHasEffects(const Function* function, int depth) {
  constexpr int kMaxDepth = 64;
  if (function == nullptr || depth > kMaxDepth) return true;
  // The first answer stands while the body is examined, so a recursive function has effects.
  if (const auto [known, is_new] = function_effects_.emplace(function, true); !is_new) {
    return known->second;
  }
  const bool has_effects = std::ranges::any_of(function->scope.nodes, [&](const Node* node) {
    return node->type->flow != FlowRole::kNone || TypeHasEffects(*node->type, depth + 1);
  });
  return function_effects_[function] = has_effects;
}

bool PassContext::TypeHasEffects(const NodeType& type, int depth) {
  if (!OnlyRunsFunctions(type) || type.has_placeholders) {
    return MayHaveEffects(type) || type.origin != OpOrigin::kRegistered ||
           WritesInPlace(type.op_name);
  }
  if (type.callee != nullptr) return FunctionHasEffects(type.callee, depth);
  return std::ranges::any_of(type.attrs, [&](const Attr* attr) {
    return std::ranges::any_of(attr->value.funcs(), [&](const FuncValue& callee) {
      return FunctionHasEffects(editor_.graph().FindFunction(callee.name), depth);
    });
  });
}

bool PassContext::HasEffects(const MutableNode& node) {
  // What a node reads from a ref variable depends on when it runs.
  const auto is_variable = [](Output input) {
    return IsRef(input.dtype()) || input.dtype() == DataType::kResource;
  };
  // An EnsureShape is not marked as stateful, but a node may wait for its check.
  return TypeHasEffects(node.type()) || node.op() == "EnsureShape" ||
         std::ranges::any_of(node.inputs(), is_variable);
}

bool PassContext::IsPure(const MutableNode& node) const {
  return node.role() == MutableNode::Role::kArgument ||
         (node.id() < facts_.size() && facts_[node.id()].is_pure);
}

shapes::Views PassContext::ViewsOf(Output tensor) const {
  const shapes::NodeResult* result =
      tensor.node->id() < facts_.size() ? facts_[tensor.node->id()].result : nullptr;
  return (result != nullptr ? *result : inference_.unknown()).Output(tensor.port);
}

std::optional<std::vector<evaluator::Sizes>> PassContext::OutputSizes(
    const MutableNode& node) const {
  constexpr int64_t kMaxOutputs = 4096;
  if (node.id() >= facts_.size() || facts_[node.id()].result == nullptr ||
      node.type().outputs.size() > kMaxOutputs) {
    return std::nullopt;
  }
  std::vector<evaluator::Sizes> sizes;
  for (int64_t port = 0; port < node.type().outputs.size(); ++port) {
    const Shape shape = facts_[node.id()].result->Output(port).best->shape;
    if (shape.element_count().value_or(INT64_MAX) > kMaxConstantBytes / 8) return std::nullopt;
    sizes.emplace_back(shape.dims.begin(), shape.dims.end());
  }
  return sizes;
}

bool PassContext::IsKnown(Output tensor) const {
  if (tensor.node->op() == "Const") return MayChange(*tensor.node);
  return shapes::KnownConstant(ViewsOf(tensor), tensor.dtype()).has_value();
}

std::optional<Constant> PassContext::ValueOf(Output tensor) const {
  int budget = 64;
  return ValueWithin(tensor, budget);
}

std::optional<Constant> PassContext::ValueWithin(Output tensor, int& budget) const {
  // A larger result than this is computed only from inputs that are as large.
  constexpr int64_t kSmallBytes = 64 << 10;
  const MutableNode& node = *tensor.node;
  if (auto known = shapes::KnownConstant(ViewsOf(tensor), tensor.dtype())) return known;
  if (--budget < 0 || !MayChange(node)) return std::nullopt;
  if (node.op() == "Const") {
    std::optional<Constant> value;
    node.ReadAttr("value", [&](Field attr) {
      value = evaluator::ReadConstant(attr.Child("tensor"), kMaxConstantBytes);
    });
    return value && value->dtype == tensor.dtype() ? std::move(value) : std::nullopt;
  }
  const auto sizes = evaluator::CanEvaluate(node.type()) ? OutputSizes(node) : std::nullopt;
  if (!sizes || tensor.port >= std::ssize(*sizes)) return std::nullopt;
  std::vector<Constant> inputs;
  int64_t input_bytes = 0;
  for (const Output input : node.inputs()) {
    std::optional<Constant> value = ValueWithin(input, budget);
    if (!value) return std::nullopt;
    input_bytes += std::ssize(value->bytes);
    inputs.push_back(std::move(*value));
  }
  const int64_t bytes =
      evaluator::ElementCount((*sizes)[tensor.port]) * ElementSize(tensor.dtype());
  if (bytes > std::max(input_bytes, kSmallBytes)) return std::nullopt;
  auto outputs = evaluator::Evaluate(node.type(), inputs, *sizes);
  return outputs ? std::optional(std::move((*outputs)[tensor.port])) : std::nullopt;
}

Nodes PassContext::ControlsFor(const std::vector<Output>& tensors) {
  Nodes controls;
  for (const Output tensor : tensors) {
    MutableNode& producer = *tensor.node;
    if (IsPure(producer)) continue;
    if (producer.op() == "Const" && MayChange(producer)) {
      std::ranges::copy(producer.controls(), std::back_inserter(controls));
    } else if (IsSwitch(producer)) {
      controls.push_back(&scope_.Add({.name = producer.name() + "/pivot",
                                      .op = "Identity",
                                      .inputs = {tensor},
                                      .attrs = {{"T", TypeAttrText(WithoutRef(tensor.dtype()))}}}));
    } else {
      controls.push_back(&producer);
    }
  }
  return controls;
}

AttrTexts PassContext::ConstantAttrs(Constant value) {
  const bool is_real = evaluator::IsReal(value.dtype);
  const std::pair<std::string, std::string> dtype{"dtype", TypeAttrText(value.dtype)};
  if (value.count() != 1 || (is_real && (value.bytes.size() == 2 || std::isnan(value.Real(0))))) {
    return {dtype,
            {"value", editor_.TensorAttrText(value.dtype, value.sizes, std::move(value.bytes))}};
  }
  // TensorFlow writes a single element as a number, and OpenCV reads an axis in no other form.
  const FieldInfo& field = *FindMessage("TensorProto")->Find(ValueFieldOf(value.dtype));
  const uint64_t bits = is_real ? wire::BitsOfReal(value.Real(0), field)
                                : wire::BitsOfInteger(value.Integer(0), field);
  return {dtype,
          {"value", fmt::format("tensor {{ dtype: {} tensor_shape {{ {}}} {}: {} }}",
                                DataTypeName(value.dtype),
                                ShapeFields({.unknown_rank = false, .dims = value.sizes}),
                                field.name, wire::NumberText(bits, field))}};
}

void PassContext::BecomeIdentity(MutableNode& node, Output input) {
  std::vector<Output> dropped = node.inputs();
  std::erase(dropped, input);
  for (MutableNode* control : ControlsFor(dropped)) node.AddControl(*control);
  const bool is_ref = IsRef(node.type().outputs.TypeAt(0));
  const DataType dtype = WithoutRef(node.type().outputs.TypeAt(0));
  node.Become(is_ref ? "RefIdentity" : "Identity", {input}, {{"T", TypeAttrText(dtype)}});
}

bool PassContext::RemoveIdentity(MutableNode& node) {
  if (IsKept(node) || !MayChange(node)) return false;
  const Nodes users = node.users();
  const bool has_waiting_users = std::ranges::any_of(
      users, [&](const MutableNode* user) { return std::ranges::count(user->controls(), &node); });
  const bool joins = node.inputs().size() > 1;
  for (const Output input : node.inputs()) {
    const std::string_view device = input.node->type().device;
    const bool copies =
        !device.empty() && !node.type().device.empty() && device != node.type().device;
    // An Identity of a ref variable is the moment at which the variable is read.
    if (IsRef(input.dtype()) || input.dtype() == DataType::kUnknown || copies) return false;
    if (IsSwitch(*input.node) && (has_waiting_users || joins)) return false;
  }

  Nodes controls = joins ? ControlsFor(node.inputs()) : Nodes();
  std::ranges::copy_if(node.controls(), std::back_inserter(controls),
                       [&](const MutableNode* control) { return !IsPure(*control); });
  if (controls.size() * users.size() > controls.size() + users.size()) return false;
  for (const MutableNode* user : users) {
    // A Merge runs even if a control input is dead, and a function's return has no control inputs.
    const bool is_return = user->role() != MutableNode::Role::kNode;
    if (!controls.empty() && (IsMerge(*user) || is_return)) return false;
    if (user->role() == MutableNode::Role::kControlResult) return false;
    if (is_return && std::ranges::any_of(node.inputs(), [](Output input) {
          return input.node->role() == MutableNode::Role::kArgument;
        })) {
      return false;
    }
  }

  for (int64_t port = 0; port < std::ssize(node.inputs()); ++port) {
    scope_.ReplaceUses({&node, port}, node.inputs()[port]);
  }
  if (has_waiting_users) scope_.ReplaceControlUses(node, ControlsFor(node.inputs()));
  for (MutableNode* user : users) {
    for (MutableNode* control : controls) user->AddControl(*control);
  }
  scope_.Remove(node);
  return true;
}

size_t PassContext::RemoveUnneeded() {
  // A function runs its nodes with effects even if no result depends on them.
  const bool is_function = scope_.origin().function != nullptr;
  Nodes roots = scope_.nodes();
  std::erase_if(roots, [&](const MutableNode* node) {
    return !IsKept(*node) && !(is_function && TypeHasEffects(node->type()));
  });
  return scope_.RemoveUnneeded(std::move(roots));
}

}  // namespace graphdef::refactor::passes
