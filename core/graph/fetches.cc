#include "core/graph/fetches.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <unordered_map>

#include "core/graph/model.h"
#include "core/graph/name_syntax.h"
#include "core/graph/returns.h"

namespace graphdef {
namespace {

using SendsByTensor = std::unordered_map<std::string_view, const Node*>;

SendsByTensor FindSends(const Scope& scope) {
  SendsByTensor sends;
  for (const Node* node : scope.nodes) {
    if (node->op() != "_Send" && node->op() != "_HostSend") continue;
    if (const auto tensor = node->type->String("tensor_name")) sends[*tensor] = node;
  }
  return sends;
}

bool IsInitOrSaverOp(std::string_view op) {
  static constexpr auto kFamilies = std::to_array<std::string_view>(
      {"InitializeTable", "IsVariableInitialized", "LookupTableImport", "MakeIterator", "MapStage",
       "MergeV2Checkpoints", "QueueClose", "QueueEnqueue", "Restore", "Save", "Stage",
       "VarIsInitializedOp"});
  return std::ranges::any_of(kFamilies,
                             [&](std::string_view family) { return op.starts_with(family); });
}

enum class InitRole : uint8_t { kNotYetKnown, kNone, kAlways, kAsInitializer };

InitRole InitRoleOf(std::string_view op) {
  if (IsAssignOp(op)) return InitRole::kAsInitializer;
  return IsInitOrSaverOp(op) ? InitRole::kAlways : InitRole::kNone;
}

// A worklist over a NodeSet: Add inserts a node, and Next returns each newly inserted node once.
class Frontier {
 public:
  explicit Frontier(NodeSet& members) : members_(members) {}

  void Add(const Node* node) {
    if (node == nullptr || members_[node->position]) return;
    members_[node->position] = true;
    pending_.push_back(node);
  }

  const Node* Next() {
    if (pending_.empty()) return nullptr;
    const Node* node = pending_.back();
    pending_.pop_back();
    return node;
  }

 private:
  NodeSet& members_;
  std::vector<const Node*> pending_;
};

}  // namespace

bool IsVariableOp(std::string_view op) {
  return op == "VarHandleOp" || op == "VariableV2" || op == "Variable";
}

bool IsAssignOp(std::string_view op) { return op == "Assign" || op == "AssignVariableOp"; }

std::vector<Endpoint> EndpointsAround(const Graph& graph) {
  if (graph.meta_graph == nullptr) return {};
  return EndpointsOf(*graph.scope.model, *graph.meta_graph);
}

bool IsFetch(const Endpoint& endpoint) {
  return endpoint.place == Endpoint::kSignatureOutput ||
         (endpoint.place == Endpoint::kCollection && endpoint.owner == "train_op");
}

bool IsRunByLoader(const Endpoint& endpoint) {
  if (endpoint.place == Endpoint::kSaver) return endpoint.key == "restore_op_name";
  return endpoint.place == Endpoint::kCollection
             ? endpoint.owner == "saved_model_main_op" || endpoint.owner == "legacy_init_op"
             : endpoint.place == Endpoint::kSignatureOutput &&
                   endpoint.owner == "__saved_model_init_op";
}

const Node* FindEndpointNode(const Scope& scope, std::string_view endpoint) {
  const InputSpelling spelling = ParseInput(endpoint, /*in_function=*/false);
  return spelling.malformed ? nullptr : scope.FindNode(spelling.name);
}

Ancestry AncestryOf(const Scope& scope, std::span<const Node* const> roots,
                    const Interrupt& interrupt) {
  Ancestry ancestry{.nodes = NodeSet(scope.nodes.size())};
  Frontier frontier(ancestry.nodes);
  for (const Node* root : roots) frontier.Add(root);
  std::optional<SendsByTensor> sends;
  while (const Node* node = frontier.Next()) {
    interrupt.Poll();
    for (const Reference& input : node->inputs()) {
      if (input.malformed || !input.symbol->is_defined()) ancestry.broken_input = &input;
      frontier.Add(input.target());
    }
    if (node->op() == "_Recv" || node->op() == "_HostRecv") {
      if (!sends) sends = FindSends(scope);
      const auto send = sends->find(node->type->String("tensor_name").value_or(""));
      if (send != sends->end()) frontier.Add(send->second);
    }
  }
  return ancestry;
}

NodeSet NodesThatRun(const Function& function, const Interrupt& interrupt) {
  std::vector<const Node*> roots;
  for (const Return& entry : ReturnsOf(function)) {
    if (entry.superseded) continue;
    roots.push_back(function.scope.FindNode(
        entry.is_control ? entry.value : ParseInput(entry.value, /*in_function=*/true).name));
  }
  return AncestryOf(function.scope, roots, interrupt).nodes;
}

NodeSet InitAndSaverNodes(const Scope& scope, std::span<const Endpoint> endpoints,
                          const Interrupt& interrupt) {
  NodeSet init_and_saver(scope.nodes.size());
  Frontier frontier(init_and_saver);
  for (const Endpoint& endpoint : endpoints) {
    if (endpoint.place == Endpoint::kSaver) frontier.Add(FindEndpointNode(scope, endpoint.text));
  }
  std::vector<InitRole> roles(scope.model->types().size());
  for (const Node* node : scope.nodes) {
    interrupt.Poll();
    InitRole& role = roles[node->type->id];
    if (role == InitRole::kNotYetKnown) role = InitRoleOf(node->op());
    // TensorFlow names a variable's initialiser `<variable>/Assign`.
    if (role == InitRole::kAlways ||
        (role == InitRole::kAsInitializer && node->name().ends_with("/Assign"))) {
      frontier.Add(node);
    }
  }
  while (const Node* node = frontier.Next()) {
    interrupt.Poll();
    for (const Reference* use = node->symbol->first_use; use != nullptr; use = use->next_use) {
      const std::string_view op = use->user->op();
      const bool passes_on = op == "NoOp" || op == "Identity" || IsAssignOp(op);
      if (passes_on && use->kind != ReferenceKind::kColocation) frontier.Add(use->user);
    }
  }
  return init_and_saver;
}

}  // namespace graphdef
