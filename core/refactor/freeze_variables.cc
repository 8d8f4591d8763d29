#include "core/refactor/freeze_variables.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/checkpoint/restored_value.h"
#include "core/checkpoint/tensor_data.h"
#include "core/graph/fetches.h"
#include "core/graph/resources.h"
#include "core/names/name_sites.h"
#include "core/refactor/constant.h"
#include "core/refactor/freeze_handles.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

using Lookup = RestoredTensor::Lookup;

constexpr size_t kNamedVariables = 5;

std::string_view SharedName(const Node& variable) {
  constexpr std::string_view kAnonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";  // TensorFlow's.
  const std::string_view shared = variable.type->String("shared_name").value_or("");
  return shared.empty() || shared == kAnonymous ? variable.name() : shared;
}

// Nodes with the same container and shared name are one variable.
std::string ResourceName(const Node& variable) {
  return fmt::format("{}\n{}", variable.type->String("container").value_or(""),
                     SharedName(variable));
}

std::vector<const Node*> NodesWhere(const Graph& graph, bool (*is_wanted)(std::string_view op)) {
  std::vector<const Node*> nodes;
  for (const Scope* scope : ScopesOf(graph)) {
    for (const Node* node : scope->nodes) {
      if (is_wanted(node->op())) nodes.push_back(node);
    }
  }
  return nodes;
}

std::set<std::string> VariablesSetByInitOp(const Graph& graph) {
  std::vector<const Node*> init_ops;
  for (const Endpoint& endpoint : EndpointsAround(graph)) {
    if (endpoint.place == Endpoint::kSaver || !IsRunByLoader(endpoint)) continue;
    const Node* node = FindEndpointNode(graph.scope, endpoint.text);
    if (node != nullptr && node->input_count > 0) init_ops.push_back(node);
  }
  if (init_ops.empty()) return {};
  const NodeSet runs = AncestryOf(graph.scope, init_ops).nodes;
  std::set<std::string> names;
  for (const Resource& resource : ResourcesOf(graph)) {
    if (std::ranges::any_of(resource.fillers,
                            [&](const Node* node) { return runs[node->position]; })) {
      names.insert(ResourceName(*resource.handles.front()));
    }
  }
  return names;
}

bool FitsDeclaredShape(const Node& variable, std::span<const int64_t> dims) {
  const Shape* declared = variable.type->ShapeAttr("shape");
  // The old op `Variable` cannot tell a scalar from an unknown shape.
  if (declared == nullptr || declared->unknown_rank || variable.op() == "Variable") return true;
  return std::ranges::equal(declared->dims, dims, [](int64_t size, int64_t stored) {
    return size < 0 || size == stored;
  });
}

void RefuseUses(const std::vector<VariableUse>& uses) {
  if (uses.empty()) return;
  std::vector<std::string> phrases;
  for (const auto& [variable, user] : uses) {
    const Function* function = user->scope().origin().function;
    phrases.push_back(fmt::format("{} ({} {}{})", Quoted(variable->name()), Printable(user->op()),
                                  Quoted(user->name()),
                                  function != nullptr ? " in " + Quoted(function->name()) : ""));
  }
  throw Refusal(fmt::format(
      "a constant cannot replace a variable that the outputs update or need the handle of: {}; "
      "if no output reads it, pass --drop-updates; otherwise remove the training step with "
      "`graphdef-ls edit set-input` or `graphdef-ls edit rewire --dropout`, or export the state as "
      "inputs and outputs",
      Joined(phrases, ", ", kNamedVariables)));
}

// Returns the variable that `node` reads or updates directly, or null.
const Node* VariableUsedBy(const MutableNode& node) {
  const std::string_view op = node.op();
  if (node.inputs().empty() || (op != "ReadVariableOp" && !op.starts_with("Assign")))
    return nullptr;
  const MutableNode& source = *node.inputs().front().node;
  return IsVariableOp(source.op()) ? source.origin() : nullptr;
}

}  // namespace

std::vector<std::string> DropUnreadUpdates(MutableScope& top) {
  if (top.has_dataflow_control()) return {};
  std::set<std::string> read;
  for (const Node* variable : NodesWhere(*top.origin().graph, IsVariableOp)) {
    if (variable->scope->function != nullptr) read.insert(ResourceName(*variable));
  }
  // A use of a variable that is only waited for passes none of its inputs on.
  enum class Need : uint8_t { kNone, kOrder, kValue };
  std::vector<Need> needs(top.id_limit());
  std::vector<MutableNode*> sorted = top.SortedNodes();
  std::ranges::reverse(sorted);
  for (const MutableNode* node : sorted) {
    Need& need = needs[node->id()];
    if (node->is_pinned() || (need == Need::kOrder && VariableUsedBy(*node) == nullptr)) {
      need = Need::kValue;
    }
    if (need == Need::kNone) continue;
    for (const MutableNode* control : node->controls()) {
      needs[control->id()] = std::max(needs[control->id()], Need::kOrder);
    }
    if (need != Need::kValue) continue;
    for (const Output input : node->inputs()) needs[input.node->id()] = Need::kValue;
    if (IsVariableOp(node->op())) read.insert(ResourceName(*node->origin()));
  }
  std::set<std::string> updated;
  for (MutableNode* node : sorted) {
    const Node* variable = needs[node->id()] == Need::kOrder ? VariableUsedBy(*node) : nullptr;
    if (variable == nullptr || read.contains(ResourceName(*variable))) continue;
    if (node->op() != "ReadVariableOp") updated.insert(Quoted(variable->name()));
    top.ReplaceControlUses(*node, node->controls());
  }
  return {updated.begin(), updated.end()};
}

VariableFreezer::VariableFreezer(const Graph& graph, std::shared_ptr<const Checkpoint> checkpoint)
    : checkpoint_(std::move(checkpoint)), set_by_init_op_(VariablesSetByInitOp(graph)) {
  if (checkpoint_ == nullptr) return;
  const Graph* const graphs[] = {&graph};
  std::vector<RestoredTensor> tensors = RestoredTensors(graphs, checkpoint_->index);
  if (graph.meta_graph == nullptr) {
    const auto restorers = NodesWhere(graph, [](std::string_view op) { return op == "RestoreV2"; });
    for (CheckpointEntry& entry : EntriesOfRestorers(graph, restorers)) {
      tensors.push_back(LookUpEntry(std::move(entry), checkpoint_->index));
    }
  }
  has_saver_ = !tensors.empty();
  for (RestoredTensor& tensor : tensors) {
    if (tensor.entry.variable == nullptr) continue;
    restored_.try_emplace(ResourceName(*tensor.entry.variable), std::move(tensor));
  }
}

RestoredTensor VariableFreezer::ValueOf(const Node& variable) const {
  if (const auto found = restored_.find(ResourceName(variable)); found != restored_.end()) {
    return found->second;
  }
  CheckpointEntry entry{.key = std::string(SharedName(variable)),
                        .dtype = variable.type->Type("dtype")};
  if (checkpoint_ == nullptr || has_saver_) return {std::move(entry), Lookup::kMissingKey};
  // A new Saver would restore the variable under its own name.
  return LookUpEntry(std::move(entry), checkpoint_->index);
}

std::string VariableFreezer::WhyUnusable(const Node& variable, const RestoredTensor& value) const {
  if (set_by_init_op_.contains(ResourceName(variable))) {
    return "gets its value from the init op, not from the checkpoint";
  }
  if (value.lookup == Lookup::kMissingKey && has_saver_ && value.entry.variable == nullptr) {
    return "is not restored by the graph's saver";
  }
  if (value.lookup == Lookup::kMissingKey) {
    return fmt::format("has no value: the checkpoint lacks {}", Quoted(value.entry.key));
  }
  if (value.lookup == Lookup::kIndexDamaged) return "lies in a damaged part of the index";
  const StoredTensor& stored = *value.stored;
  if (value.lookup != Lookup::kFound || stored.dtype != variable.type->Type("dtype") ||
      !FitsDeclaredShape(variable, RestoredDims(value))) {
    return fmt::format("does not match its stored value, which is {} {}",
                       DataTypeName(stored.dtype), ToString(stored.shape()));
  }
  const bool is_whole_string = stored.dtype == DataType::kString && value.parts.size() == 1 &&
                               value.parts.front()->dims == RestoredDims(value);
  if (ElementSize(stored.dtype) == 0 && !is_whole_string) {
    return fmt::format("is {}, which cannot be made a constant", DataTypeName(stored.dtype));
  }
  for (const StoredTensor* part : value.parts) {
    if (!part->has_bytes() || part->dtype != stored.dtype) {
      return "lies in a damaged part of the index";
    }
    if (checkpoint_->Holds(*part)) continue;
    const FolderFile& shard = checkpoint_->shards.at(part->shard).file;
    return fmt::format("lies in {}, which {}", Quoted(shard.name),
                       shard.is_readable() ? "is cut short" : shard.problem);
  }
  return "";
}

void VariableFreezer::CheckBytes(const RestoredTensor& value, Result& result) const {
  uint64_t nans = 0;
  for (const StoredTensor* part : value.parts) {
    const DataCheck check = CheckData(*checkpoint_, *part, {});
    if (!check.matches_checksum) {
      throw Refusal(fmt::format("the value of {} in {} does not match its checksum; copy it again",
                                VariableLabel(value.entry),
                                Quoted(checkpoint_->shards.at(part->shard).file.name)));
    }
    nans += check.nan_count;
  }
  if (nans > 0 && result.warnings.size() < kNamedVariables) {
    result.warnings.push_back(fmt::format("{} has {}", VariableLabel(value.entry),
                                          Counted(static_cast<int64_t>(nans), "NaN")));
  }
}

std::string VariableFreezer::ValueText(GraphEditor& editor, const RestoredTensor& value) const {
  const std::vector<int64_t> dims = RestoredDims(value);
  if (value.stored->dtype != DataType::kString) {
    return editor.TensorAttrText(value.stored->dtype, dims, RestoredContent(checkpoint_, value));
  }
  const auto strings = ElementsOf(*checkpoint_, *value.parts.front(), INT64_MAX);
  if (!strings) throw Refusal(VariableLabel(value.entry) + " cannot be read from the checkpoint");
  std::string text = fmt::format("tensor {{ dtype: DT_STRING tensor_shape {{ {}}} ",
                                 ShapeFields({.unknown_rank = false, .dims = dims}));
  for (const std::string& each : *strings) text += "string_val: " + StringLiteral(each) + " ";
  return text + "}";
}

VariableFreezer::Result VariableFreezer::Freeze(GraphEditor& editor) const {
  const std::vector<const Node*> nodes = NodesWhere(editor.graph(), IsVariableOp);
  if (nodes.empty()) return {};
  if (checkpoint_ == nullptr) {
    throw InputError(
        "the graph has variables, but no checkpoint lies beside it; name one with "
        "--checkpoint");
  }
  if (const FolderFile& index = checkpoint_->index_file; !index.is_readable()) {
    throw Refusal(fmt::format("{} {}", Quoted(index.name), index.problem));
  }
  if (checkpoint_->index.big_endian) throw Refusal("the checkpoint is big-endian");

  Result result{.count = nodes.size()};
  std::vector<RestoredTensor> values;
  std::vector<std::string> unusable;
  std::vector<std::vector<int64_t>> dims;
  std::vector<FrozenVariable> variables;
  for (const Node* node : nodes) {
    const RestoredTensor& value = values.emplace_back(ValueOf(*node));
    const std::string why = WhyUnusable(*node, value);
    if (!why.empty()) unusable.push_back(Quoted(node->name()) + " " + why);
    dims.push_back(why.empty() ? RestoredDims(value) : std::vector<int64_t>());
    const Shape shape{.unknown_rank = !why.empty(), .dims = dims.back()};
    const DataType dtype = node->type->Type("dtype");
    variables.push_back({{&editor.Edit(*node->scope).Of(*node)}, dtype, shape});
    if (!why.empty()) continue;
    result.bytes += dtype == DataType::kString
                        ? value.parts.front()->size
                        : shape.element_count().value_or(0) * ElementSize(dtype);
  }
  RefuseUses(ReplaceHandlesWithValues(editor, variables));
  if (!unusable.empty()) {
    throw Refusal(fmt::format(
        "the variable {}; use the checkpoint that was saved with this graph, or cut the variable "
        "off with --inputs",
        Joined(unusable, "; ", kNamedVariables)));
  }
  if (result.bytes > kMaxDocumentSize) {
    throw Refusal(fmt::format(
        "the weights have {} bytes, and a GraphDef cannot exceed 2 GiB; deploy the SavedModel, or "
        "freeze it in parts with --inputs and --outputs",
        result.bytes));
  }
  for (size_t index = 0; index < nodes.size(); ++index) {
    CheckBytes(values[index], result);
    variables[index].tensor.node->Become("Const", {},
                                         {{"dtype", TypeAttrText(variables[index].dtype)},
                                          {"value", ValueText(editor, values[index])}});
  }
  return result;
}

}  // namespace graphdef::refactor
