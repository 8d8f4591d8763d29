#include "core/graph/resources.h"

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>

#include "core/graph/calls.h"
#include "core/graph/edges.h"
#include "core/graph/model.h"
#include "core/graph/outputs.h"
#include "core/graph/returns.h"

namespace graphdef {
namespace {

// What happens to a handle that is passed through more calls than this counts as unknown.
constexpr int kMaxHandleDepth = 64;

// A set of the things that a node does with a handle.
using HandleEffects = uint8_t;
constexpr HandleEffects kReadsResource = 1;
constexpr HandleEffects kFillsResource = 2;
constexpr HandleEffects kUnknownEffect = 4;

std::optional<ResourceKind> ResourceKindOf(const NodeType& type) {
  if (type.origin != OpOrigin::kRegistered) return std::nullopt;
  std::string_view op = type.op_name;
  if (IsVariableOp(op)) return ResourceKind::kVariable;
  if (op.ends_with("V2")) op.remove_suffix(2);
  if (op == "HashTable") return ResourceKind::kTable;
  if (op == "Iterator") return ResourceKind::kIterator;
  if (op.ends_with("FIFOQueue") || op == "RandomShuffleQueue" || op == "PriorityQueue")
    return ResourceKind::kQueue;
  return std::nullopt;
}

HandleEffects EffectsOfOp(const NodeType& type) {
  if (type.origin != OpOrigin::kRegistered) return kUnknownEffect;
  const auto is_one_of = [&](std::initializer_list<std::string_view> families) {
    return std::ranges::any_of(
        families, [&](std::string_view family) { return type.op_name.starts_with(family); });
  };
  if (IsAssignOp(type.op_name) || is_one_of({"DeserializeIterator", "InitializeTable",
                                             "LookupTableImport", "MakeIterator", "QueueEnqueue"}))
    return kFillsResource;
  if (is_one_of({"Apply", "AssignAdd", "AssignSub", "CountUpTo", "IteratorGetNext",
                 "LookupTableExport", "LookupTableFind", "QueueDequeue", "ReadVariable",
                 "ResourceApply", "ResourceCountUpTo", "ResourceGather", "ResourceScatter",
                 "ResourceSparseApply", "RngReadAndSkip", "RngSkip", "Scatter", "SparseApply",
                 "VariableShape"}))
    return kReadsResource;
  return is_one_of({"DestroyResourceOp", "DisableCopyOnRead", "IsVariableInitialized",
                    "LookupTableSize", "QueueClose", "QueueIsClosed", "QueueSize",
                    "VarIsInitializedOp"})
             ? 0
             : kUnknownEffect;
}

// Follows handles from where they are made to the ops that use them.
class HandleTracer {
 public:
  explicit HandleTracer(const Interrupt& interrupt) : interrupt_(interrupt) {}

  // Calls `visit(node, effects)` for each node of `scope` that uses the handle `symbol`, directly
  // or through nodes that pass it on.
  template <typename Visit>
  void Trace(const Scope& scope, const Symbol& symbol, const Visit& visit) {
    const Handle start = {&symbol, kAnyPort};
    std::set<Handle> seen;  // Without `start`, since few handles are passed on.
    std::vector<Handle> pending;
    const auto follow = [&](const Symbol* name, int64_t port) {
      if (scope.function != nullptr && BodyOf(*scope.function).returned.contains(name))
        visit(nullptr, kUnknownEffect);
      for (const Reference* use = name->first_use; use != nullptr; use = use->next_use) {
        interrupt_.Poll();
        if (!use->is_data() || (port != kAnyPort && use->index >= 0 && use->index != port) ||
            (port > 0 && use->index < 0 && scope.function == nullptr))
          continue;
        std::optional<int64_t> passed_to;
        visit(use->user, EffectsOfUse(*use, passed_to));
        if (!passed_to) continue;
        const Handle next = {use->user->symbol, *passed_to};
        if (next != start && seen.insert(next).second) pending.push_back(next);
      }
    };
    follow(start.first, start.second);
    while (!pending.empty()) {
      const auto [name, port] = pending.back();
      pending.pop_back();
      follow(name, port);
    }
  }

 private:
  static constexpr int64_t kAnyPort = -1;
  using Handle = std::pair<const Symbol*, int64_t>;

  struct Body {
    NodeSet needed;
    // What the function returns, except the results that a loop would pass back in unchanged.
    std::set<const Symbol*> returned;
    std::set<int64_t> passed_through;  // The arguments that are also the result of that index.
    std::vector<std::optional<HandleEffects>> arguments;  // Those that have been traced.
  };

  // Sets `passed_to` if the user has an output that is the same handle.
  HandleEffects EffectsOfUse(const Reference& use, std::optional<int64_t>& passed_to) {
    const Node& user = *use.user;
    const NodeType& type = *user.type;
    if (user.damaged || !type.inputs.known) return kUnknownEffect;
    const DataType given = Resolve(use).TypeAt();
    const int64_t position = PositionOf(use);
    if (position < 0) return kUnknownEffect;
    if (IsRef(given) && !IsRef(type.inputs.TypeAt(position))) {
      // The input takes the value, which is a variable's content or an old-style handle.
      const bool is_variable = WithoutRef(given) != DataType::kString ||
                               (use.target() != nullptr && IsVariableOp(use.target()->op()));
      return is_variable ? kReadsResource : kUnknownEffect;
    }
    if (type.flow != FlowRole::kNone || user.op() == "Identity" || user.op() == "RefIdentity") {
      passed_to = type.flow == FlowRole::kMerge ? 0 : kAnyPort;
      return 0;
    }
    if (user.op() == "IdentityN") {
      passed_to = position;
      return 0;
    }
    if (!type.refers_to_functions()) {
      const auto [known, is_new] = effects_of_op_.try_emplace(type.op);
      if (is_new) known->second = EffectsOfOp(type);
      return known->second;
    }
    const bool is_loop = user.op() == "While" || user.op() == "StatelessWhile";
    const bool is_branch = user.op() == "If" || user.op() == "StatelessIf" || user.op() == "Case" ||
                           user.op() == "StatelessCase";
    if (!is_loop && !is_branch && type.callee == nullptr && !IsPartitionedCall(user.op()))
      return kUnknownEffect;
    if (is_loop) passed_to = position;
    HandleEffects effects = 0;
    for (const Call& call : CallsOf(user)) {
      if (call.attr.starts_with('_')) continue;
      if (call.callee == nullptr) return kUnknownEffect;
      const int64_t argument = is_branch ? position - 1 : position;
      effects |= EffectsOfArgument(*call.callee, argument);
      if (!is_loop && BodyOf(*call.callee).passed_through.contains(argument))
        effects |= kUnknownEffect;
    }
    return effects;
  }

  HandleEffects EffectsOfArgument(const Function& function, int64_t position) {
    const ArgRange* argument = function.arguments.ArgAt(position);
    if (argument == nullptr || argument->def->is_list() || function.signature_damaged ||
        depth_ == kMaxHandleDepth)
      return kUnknownEffect;
    // A recursive call finds the entry that is made here.
    Body& body = BodyOf(function);
    std::optional<HandleEffects>& known = body.arguments[argument - function.arguments.args.data()];
    if (known) return *known;
    known = kUnknownEffect;
    HandleEffects all = 0;
    if (const Symbol* symbol = function.scope.FindSymbol(argument->def->name)) {
      const NodeSet& needed = body.needed;
      ++depth_;
      Trace(function.scope, *symbol, [&](const Node* user, HandleEffects effects) {
        // TensorFlow may prune a read that leads to no result.
        all |= user != nullptr && needed[user->position] ? effects : effects & ~kReadsResource;
      });
      --depth_;
    }
    known = all;
    return all;
  }

  // Returns the index of the tensor among its user's inputs, or -1 if that is uncertain.
  int64_t PositionOf(const Reference& use) {
    const Node& user = *use.user;
    if (user.scope->function == nullptr) return &use - user.references;
    const auto [entry, is_new] = positions_.try_emplace(&user);
    std::vector<int64_t>& positions = entry->second;
    if (is_new) {
      positions.assign(user.input_count, -1);
      std::vector<DataInput> inputs;
      if (!ExpandDataInputs(user, inputs)) inputs.clear();
      for (int64_t i = 0; i < std::ssize(inputs); ++i) {
        int64_t& position = positions[inputs[i].reference - user.references];
        position = i > 0 && inputs[i - 1].reference == inputs[i].reference ? -1 : i;
      }
    }
    return positions[&use - user.references];
  }

  Body& BodyOf(const Function& function) {
    const auto [entry, is_new] = bodies_.try_emplace(&function);
    Body& body = entry->second;
    if (!is_new) return body;
    body.arguments.resize(function.arguments.args.size());
    std::vector<const Node*> roots;
    for (const Return& result : ReturnsOf(function)) {
      const Symbol* symbol =
          function.scope.FindSymbol(ParseInput(result.value, /*in_function=*/true).name);
      if (symbol == nullptr) continue;
      roots.push_back(symbol->node);
      const ArgRange* output = result.is_control ? nullptr : function.results.Find(result.key);
      if (result.is_control || (output != nullptr && output->type != DataType::kResource &&
                                output->type != DataType::kUnknown))
        continue;
      if (output != nullptr && IsArgument(*symbol, function, output->begin)) {
        body.passed_through.insert(output->begin);
      } else {
        body.returned.insert(symbol);
      }
    }
    body.needed = AncestryOf(function.scope, roots, interrupt_).nodes;
    return body;
  }

  static bool IsArgument(const Symbol& symbol, const Function& function, int64_t position) {
    const Symbol* source = &symbol;
    if (const Node* node = symbol.node; node != nullptr && node->op() == "Identity") {
      if (node->input_count > 0) source = node->inputs().front().symbol;
    }
    const ArgRange* argument = function.arguments.ArgAt(position);
    return argument != nullptr && source->argument >= 0 && source->name() == argument->def->name;
  }

  const Interrupt& interrupt_;
  int depth_ = 0;
  std::unordered_map<const OpDef*, HandleEffects> effects_of_op_;
  std::unordered_map<const Function*, Body> bodies_;
  std::unordered_map<const Node*, std::vector<int64_t>> positions_;
};

// Returns the name of the resource in the resource manager, or "" if it is private to its node.
std::string_view SharedNameOf(const Node& node) {
  const std::string_view name = node.type->String("shared_name").value_or("");
  const bool uses_node_name =
      IsVariableOp(node.op()) || node.type->Bool("use_node_name_sharing").value_or(false);
  return name.empty() && uses_node_name ? node.name() : name;
}

// Whether `use` only makes its user wait for a node, as the NoOp of `tf.group` does.
bool OnlyGroups(const Reference& use) {
  return use.kind != ReferenceKind::kColocation &&
         (use.user->op() == "NoOp" || use.user->op() == "Identity");
}

// Returns the last nodes of the groups that `filler` is in. A node that the loader runs is last.
std::set<const Node*> GroupsOf(const Node& filler, const std::set<const Node*>& run_by_loader) {
  std::set<const Node*> seen = {&filler};
  std::set<const Node*> last;
  for (std::vector<const Node*> pending = {&filler}; !pending.empty();) {
    const Node* node = pending.back();
    pending.pop_back();
    bool is_grouped = false;
    for (const Reference* use = node->symbol->first_use; use != nullptr; use = use->next_use) {
      if (!OnlyGroups(*use) || run_by_loader.contains(node)) continue;
      is_grouped = true;
      if (seen.insert(use->user).second) pending.push_back(use->user);
    }
    if (!is_grouped) last.insert(node);
  }
  return last;
}

// Returns the resources that `roots` use, and those that the nodes which fill them use in turn,
// such as the queue of file names behind a queue of batches. A variable's fillers are not followed,
// because training updates are among them.
std::set<const Resource*> ResourcesInUse(const Scope& scope, const std::vector<Resource>& resources,
                                         std::vector<const Node*> roots) {
  constexpr int kMaxPipelineStages = 8;
  std::set<const Resource*> in_use;
  size_t followed = 0;
  for (int stage = 0; stage < kMaxPipelineStages && followed < roots.size(); ++stage) {
    followed = roots.size();
    const NodeSet needed = AncestryOf(scope, roots).nodes;
    const auto is_needed = [&](const Node* node) { return needed[node->position]; };
    for (const Resource& resource : resources) {
      const bool is_used = std::ranges::any_of(resource.readers, is_needed) ||
                           std::ranges::any_of(resource.unknown_users, is_needed);
      if (is_used && in_use.insert(&resource).second && resource.kind != ResourceKind::kVariable)
        roots.insert(roots.end(), resource.fillers.begin(), resource.fillers.end());
    }
  }
  return in_use;
}

}  // namespace

std::string_view NounOf(ResourceKind kind) {
  constexpr auto kNouns =
      std::to_array<std::string_view>({"variable", "table", "iterator", "queue"});
  return kNouns.at(static_cast<size_t>(kind));
}

std::vector<Resource> ResourcesOf(const Graph& graph, const Interrupt& interrupt) {
  std::vector<std::optional<ResourceKind>> kinds;  // by NodeType::id
  for (const Model::TypeUse& use : graph.scope.model->types()) {
    kinds.push_back(use.nodes > 0 ? ResourceKindOf(*use.type) : std::nullopt);
  }
  if (std::ranges::none_of(kinds, [](const auto& kind) { return kind.has_value(); })) return {};

  std::vector<Resource> resources;
  std::unordered_map<std::string_view, size_t> by_shared_name;
  HandleTracer tracer(interrupt);
  for (const Node* node : graph.scope.nodes) {
    interrupt.Poll();
    const std::optional<ResourceKind> kind = kinds[node->type->id];
    if (!kind) continue;
    size_t index = resources.size();
    if (const std::string_view name = SharedNameOf(*node); !name.empty())
      index = by_shared_name.try_emplace(name, index).first->second;
    if (index == resources.size()) resources.push_back({.kind = *kind});
    Resource& resource = resources[index];
    resource.handles.push_back(node);
    tracer.Trace(graph.scope, *node->symbol, [&](const Node* user, HandleEffects effects) {
      if ((effects & kReadsResource) != 0) resource.readers.push_back(user);
      if ((effects & kFillsResource) != 0) resource.fillers.push_back(user);
      if ((effects & kUnknownEffect) != 0) resource.unknown_users.push_back(user);
    });
  }
  for (const Function* function : graph.functions) {
    for (const Node* node : function->scope.nodes) {
      interrupt.Poll();
      if (!kinds[node->type->id]) continue;
      const auto found = by_shared_name.find(SharedNameOf(*node));
      if (found != by_shared_name.end()) resources[found->second].is_named_in_function = true;
    }
  }
  return resources;
}

std::vector<GraphInitializer> InitializersOf(const Graph& graph) {
  const std::vector<Resource> resources = ResourcesOf(graph);
  if (resources.empty()) return {};
  std::vector<const Node*> outputs;
  std::set<const Node*> run_by_loader;
  const Node* restore_op = nullptr;
  for (const Endpoint& endpoint : EndpointsAround(graph)) {
    const Node* node = FindEndpointNode(graph.scope, endpoint.text);
    if (IsCallerOutput(endpoint)) outputs.push_back(node);
    if (!IsRunByLoader(endpoint)) continue;
    run_by_loader.insert(node);
    if (endpoint.place == Endpoint::kSaver) restore_op = node;
  }
  if (outputs.empty()) outputs = SinksOf(graph).outputs;
  const NodeSet needed = AncestryOf(graph.scope, outputs).nodes;
  const auto is_needed = [&](const Node* node) { return needed[node->position]; };
  const std::set<const Resource*> in_use = ResourcesInUse(graph.scope, resources, outputs);
  const bool has_loader = graph.scope.model->document().kind() == FileKind::kSavedModel;

  std::map<uint32_t, GraphInitializer> by_position;
  for (const Resource& resource : resources) {
    if (!in_use.contains(&resource)) continue;
    std::set<const Node*> groups;
    for (const Node* filler : resource.fillers) {
      if (!is_needed(filler)) groups.merge(GroupsOf(*filler, run_by_loader));
    }
    // What the loader fills needs no other initialiser, and running one would undo the restore.
    const auto is_loaded = [&](const Node* node) {
      return has_loader && run_by_loader.contains(node);
    };
    if (std::ranges::any_of(groups, is_loaded)) std::erase_if(groups, std::not_fn(is_loaded));
    for (const Node* node : groups) {
      GraphInitializer& initializer = by_position[node->position];
      initializer.node = node;
      initializer.is_restore_op = node == restore_op;
      initializer.is_run_by_loader = is_loaded(node);
      ++initializer.fills[resource.kind];
    }
  }
  std::vector<GraphInitializer> initializers;
  initializers.reserve(by_position.size());
  for (auto& [position, initializer] : by_position) initializers.push_back(std::move(initializer));
  return initializers;
}

}  // namespace graphdef
