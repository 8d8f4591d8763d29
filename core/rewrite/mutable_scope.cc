#include "core/rewrite/mutable_scope.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/graph/edges.h"
#include "core/graph/returns.h"
#include "core/names/lookup.h"
#include "core/names/tensor_spelling.h"
#include "core/support/input_error.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

using Role = MutableNode::Role;

// At the top level a port is only a number, so the producer's op need not be known.
Source SourceOfEdge(const Reference& input, const Instantiation* instantiation) {
  if (input.user->scope->function != nullptr) return Resolve(input, instantiation);
  if (input.target() == nullptr) return {};
  return {.status = Source::kFound, .node = input.target(), .first = std::max(input.index, 0)};
}

std::string WhyEdgeIsUnclear(const Reference& input, const Instantiation* instantiation) {
  const std::string_view name = input.symbol->name();
  if (input.malformed || !input.symbol->is_defined()) {
    return fmt::format("{} has the input {}, which names no node", Quoted(input.user->name()),
                       Quoted(name));
  }
  if (input.is_control()) return "";
  const Source source = SourceOfEdge(input, instantiation);
  if (source.found() && source.count <= kMaxExpandedInputs) return "";
  return fmt::format("which outputs of {} the node {} reads is not known", Quoted(name),
                     Quoted(input.user->name()));
}

}  // namespace

std::string MutableScope::WhyNotLoadable(const Scope& scope, const Instantiation* instantiation) {
  for (const Node* node : scope.nodes) {
    if (node->symbol->node != node || node->symbol->argument >= 0) {
      return fmt::format("the name {} is defined twice", Quoted(node->name()));
    }
    for (const Reference& input : node->inputs()) {
      if (std::string why = WhyEdgeIsUnclear(input, instantiation); !why.empty()) return why;
    }
    if (instantiation == nullptr || !node->type->has_placeholders) continue;
    for (const Attr* attr : node->type->attrs) {
      if (!attr->value.HasPlaceholder()) continue;
      if (AttrValueText(instantiation->Substitute(attr->value))) continue;
      return fmt::format("the attr {} of {} is bound to a tensor", Quoted(attr->name),
                         Quoted(node->name()));
    }
  }
  if (scope.function == nullptr) return "";
  const Ports& arguments =
      instantiation != nullptr ? instantiation->arguments() : scope.function->arguments;
  if (!arguments.known || arguments.size() > kMaxExpandedInputs * kMaxExpandedInputs) {
    return "the number of its arguments is not known";
  }
  for (const Return& entry : ReturnsOf(*scope.function)) {
    if (entry.superseded) continue;
    const Source source = Resolve(scope, ParseInput(entry.value, true), instantiation);
    if (entry.is_control ? scope.FindNode(entry.value) == nullptr
                         : !source.found() || source.count > kMaxExpandedInputs) {
      return fmt::format("what it returns as {} is not known", Quoted(entry.key));
    }
  }
  return "";
}

MutableScope::MutableScope(const Scope& scope, const ByteSource* binary)
    : origin_(&scope), binary_(binary) {
  std::vector<Output> arguments;
  if (scope.function != nullptr) arguments = LoadArguments(*scope.function);
  for (const Node* node : scope.nodes) {
    loaded_.push_back(&Create(std::string(node->name()), node->type, Role::kNode, nullptr));
    loaded_.back()->origin_ = node;
  }
  Connect(scope, loaded_, nullptr, arguments);
  if (scope.function != nullptr) LoadResults(*scope.function, arguments);
  for (const auto& node : storage_) node->loaded_inputs_ = SpelledInputs(*node);
}

std::vector<Output> MutableScope::LoadArguments(const Function& function) {
  std::vector<Output> tensors;
  for (const ArgRange& range : function.arguments.args) {
    NodeType& type = arena_.New<NodeType>();
    type.op_name = "_Arg";
    ArgRange& output = arena_.New<ArgRange>() = range;
    output.begin = 0;
    type.outputs = {.args = {&output, 1}, .known = true};
    arguments_.push_back(&Create(std::string(range.def->name), &type, Role::kArgument, nullptr));
    for (int64_t port = 0; port < range.count; ++port) tensors.push_back({arguments_.back(), port});
  }
  return tensors;
}

void MutableScope::LoadResults(const Function& function, std::span<const Output> arguments) {
  NodeType& type = arena_.New<NodeType>();
  type.op_name = "_Retval";
  std::map<std::string, std::string, std::less<>> values;
  for (const Return& entry : ReturnsOf(function)) {
    if (entry.superseded) continue;
    if (!entry.is_control) {
      values[entry.key] = entry.value;
      continue;
    }
    control_results_.push_back(&Create(entry.key, &type, Role::kControlResult, nullptr));
    control_results_.back()->AddControl(*Find(entry.value));
  }
  for (const ArgDef& output : function.signature.outputs) {
    results_.push_back(&Create(std::string(output.name), &type, Role::kResult, nullptr));
    if (const auto value = values.find(output.name); value != values.end()) {
      const Source source = Resolve(function.scope, ParseInput(value->second, true));
      results_.back()->SetInputs(OutputsOf(source, loaded_, arguments));
    }
  }
}

std::vector<Output> MutableScope::OutputsOf(const Source& source,
                                            std::span<MutableNode* const> nodes,
                                            std::span<const Output> arguments) {
  std::vector<Output> outputs;
  for (int64_t port = source.first; port < source.first + source.count; ++port) {
    outputs.push_back(source.node != nullptr ? Output{nodes[source.node->position], port}
                                             : arguments[port]);
  }
  return outputs;
}

void MutableScope::Connect(const Scope& from, std::span<MutableNode* const> nodes,
                           const Instantiation* instantiation, std::span<const Output> arguments) {
  for (const Node* node : from.nodes) {
    std::vector<Output> inputs;
    std::vector<MutableNode*> controls;
    for (const Reference& input : node->inputs()) {
      if (input.is_data()) {
        const auto outputs = OutputsOf(SourceOfEdge(input, instantiation), nodes, arguments);
        inputs.insert(inputs.end(), outputs.begin(), outputs.end());
      } else if (input.target() != nullptr) {
        controls.push_back(nodes[input.target()->position]);
      } else {
        const Source source = Resolve(from, {.name = input.symbol->name()}, instantiation);
        for (const Output output : OutputsOf(source, nodes, arguments)) {
          controls.push_back(output.node);
        }
      }
    }
    MutableNode& copy = *nodes[node->position];
    copy.SetInputs(std::move(inputs));
    copy.SetControls(controls);
    for (const Reference& colocation : node->colocations()) {
      const Node* target = colocation.target();
      copy.colocations_.push_back(target != nullptr ? nodes[target->position] : nullptr);
    }
  }
}

MutableNode& MutableScope::Create(std::string name, const NodeType* type, Role role,
                                  const MutableNode* before) {
  MutableNode& node = *storage_.emplace_back(std::make_unique<MutableNode>(*this, storage_.size()));
  node.name_ = std::move(name);
  node.type_ = type;
  node.role_ = role;
  if (type != nullptr) NoteFlow(*type);
  if (role == Role::kNode || role == Role::kArgument) by_name_.emplace(node.name_, &node);
  if (role != Role::kNode) return node;
  const bool is_placed = before != nullptr && before->role_ == Role::kNode;
  node.place_ = order_.insert(is_placed ? before->place_ : order_.end(), &node);
  return node;
}

void MutableScope::NoteFlow(const NodeType& type) {
  has_dataflow_control_ |= type.flow == FlowRole::kSwitch || type.flow == FlowRole::kEnter;
}

std::vector<std::string> MutableScope::SpelledInputs(const MutableNode& node) const {
  std::vector<std::string> spelled;
  for (const auto [producer, port] : node.inputs_) {
    const Ports& outputs = producer->type().outputs;
    if (producer->is_removed_) {
      throw InputError(fmt::format("{} was removed, but {} reads it", Quoted(producer->name_),
                                   Quoted(node.name_)));
    }
    if (origin_->function == nullptr) {
      spelled.push_back(SpellInGraph(producer->name_, port));
    } else if (producer->role_ == Role::kArgument) {
      const bool is_list = outputs.args.front().def->is_list();
      spelled.push_back(is_list ? fmt::format("{}:{}", producer->name_, port) : producer->name_);
    } else if (port < outputs.size()) {
      spelled.push_back(SpellInBody(producer->name_, outputs, port));
    } else {
      throw InputError(fmt::format("{} has no output {}, which {} reads", Quoted(producer->name_),
                                   port, Quoted(node.name_)));
    }
  }
  for (const MutableNode* control : node.controls_) spelled.push_back("^" + control->name_);
  return spelled;
}

std::vector<MutableNode*> MutableScope::nodes() const {
  std::vector<MutableNode*> nodes;
  for (MutableNode* node : order_) {
    if (!node->is_removed_) nodes.push_back(node);
  }
  return nodes;
}

std::vector<MutableNode*> MutableScope::SortedNodes() const {
  std::vector<MutableNode*> sorted;
  std::vector<bool> entered(storage_.size());
  std::vector<std::pair<MutableNode*, size_t>> path;  // Each node with its next edge.
  const auto enter = [&](MutableNode* node) {
    if (entered[node->id_] || node->role_ != Role::kNode || node->is_removed_) return;
    entered[node->id_] = true;
    path.emplace_back(node, 0);
  };
  for (MutableNode* root : order_) {
    for (enter(root); !path.empty();) {
      MutableNode& node = *path.back().first;
      const size_t edge = path.back().second++;
      if (edge < node.inputs_.size()) {
        MutableNode* producer = node.inputs_[edge].node;
        const bool is_back_edge = node.type().flow == FlowRole::kMerge &&
                                  producer->type().flow == FlowRole::kNextIteration;
        if (!is_back_edge) enter(producer);
      } else if (edge < node.inputs_.size() + node.controls_.size()) {
        enter(node.controls_[edge - node.inputs_.size()]);
      } else {
        sorted.push_back(&node);
        path.pop_back();
      }
    }
  }
  return sorted;
}

MutableNode* MutableScope::Find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found != by_name_.end() ? found->second : nullptr;
}

Output MutableScope::TensorNamed(std::string_view name) const {
  const InputSpelling spelling = ParseInput(name, /*in_function=*/false);
  if (spelling.malformed || spelling.is_control) {
    throw InputError(fmt::format("{} is not a tensor's name, such as `a` or `a:1`", Quoted(name)));
  }
  MutableNode* node = Find(spelling.name);
  if (node == nullptr) throw NoSuchNode(*origin_, spelling.name);
  const Ports& outputs = node->type().outputs;
  const int64_t port = std::max(spelling.index, 0);
  if (outputs.known && port >= outputs.size()) {
    throw InputError(fmt::format("there is no tensor {}: its node has {}", Quoted(name),
                                 Counted(outputs.size(), "output")));
  }
  return {node, port};
}

std::string MutableScope::UniqueName(std::string_view wanted) const {
  std::string name(wanted);
  while (by_name_.contains(name)) {
    name = fmt::format("{}_{}", wanted, ++last_suffixes_[std::string(wanted)]);
  }
  return name;
}

MutableNode& MutableScope::Add(NewNode node, const MutableNode* before) {
  MutableNode& added = Create(UniqueName(node.name), nullptr, Role::kNode, before);
  added.SetOp(node.op);
  added.SetDevice(node.device);
  for (auto& [key, value] : node.attrs) added.SetAttr(key, std::move(value));
  added.SetInputs(std::move(node.inputs));
  added.SetControls(node.controls);
  return added;
}

std::vector<MutableNode*> MutableScope::Import(const Scope& from, std::string_view prefix,
                                               const MutableNode* before,
                                               const Instantiation* instantiation,
                                               std::span<const Output> arguments) {
  std::vector<MutableNode*> copies;
  for (const Node* node : from.nodes) {
    const std::string name = std::string(prefix).append(node->name());
    MutableNode& copy = Create(UniqueName(name), node->type, Role::kNode, before);
    copy.origin_ = node;
    copy.is_copy_ = true;
    copies.push_back(&copy);
    if (instantiation == nullptr || !node->type->has_placeholders) continue;
    for (const Attr* attr : node->type->attrs) {
      if (!attr->value.HasPlaceholder()) continue;
      copy.SetAttr(attr->name, AttrValueText(instantiation->Substitute(attr->value)).value_or(""));
    }
  }
  Connect(from, copies, instantiation, arguments);
  return copies;
}

void MutableScope::Rename(MutableNode& node, std::string name) {
  if (name == node.name_) return;
  if (by_name_.contains(name)) {
    throw InputError(fmt::format("a node is already named {}", Quoted(name)));
  }
  by_name_.erase(node.name_);
  node.name_ = std::move(name);
  by_name_.emplace(node.name_, &node);
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it changes this scope's nodes.
void MutableScope::ReplaceUses(Output from, Output to, const MutableNode* except) {
  for (MutableNode* user : from.node->users()) {
    for (size_t index = 0; user != except && index < user->inputs_.size(); ++index) {
      if (user->inputs_[index] == from) user->SetInput(index, to);
    }
  }
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it changes this scope's nodes.
void MutableScope::ReplaceControlUses(MutableNode& from, const std::vector<MutableNode*>& to) {
  // A copy, because `to` may be the controls of a user.
  const std::vector<MutableNode*> replacements(to.begin(), to.end());
  for (MutableNode* user : from.users()) {
    if (std::erase(user->controls_, &from) == 0) continue;
    user->Unlink(from);
    for (MutableNode* control : replacements) {
      if (control != user) user->AddControl(*control);
    }
  }
}

void MutableScope::Remove(MutableNode& node) {
  if (node.is_removed_) return;
  node.SetInputs({});
  node.SetControls({});
  ReplaceControlUses(node, {});
  by_name_.erase(node.name_);
  node.is_removed_ = true;
}

std::vector<bool> MutableScope::NeededBy(std::vector<MutableNode*> roots) const {
  std::vector<bool> needed(storage_.size());
  while (!roots.empty()) {
    const MutableNode& node = *roots.back();
    roots.pop_back();
    if (needed[node.id_]) continue;
    needed[node.id_] = true;
    for (const Output input : node.inputs_) roots.push_back(input.node);
    roots.insert(roots.end(), node.controls_.begin(), node.controls_.end());
  }
  return needed;
}

size_t MutableScope::RemoveUnneeded(std::vector<MutableNode*> roots) {
  for (const auto& node : storage_) {
    if (node->is_pinned_ || node->role_ != Role::kNode) roots.push_back(node.get());
  }
  const std::vector<bool> needed = NeededBy(std::move(roots));
  std::vector<MutableNode*> unneeded = nodes();
  std::erase_if(unneeded, [&](const MutableNode* node) { return needed[node->id_]; });
  // Cutting all edges first spares Remove a search through the controls of each user.
  for (MutableNode* node : unneeded) node->SetControls({});
  for (MutableNode* node : unneeded) Remove(*node);
  return unneeded.size();
}

}  // namespace graphdef
