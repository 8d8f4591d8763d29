#include <map>
#include <set>

#include "core/graph/device.h"
#include "core/graph/outputs.h"
#include "core/graph/resources.h"
#include "core/names/name_sites.h"
#include "core/rules/rule_kit.h"

namespace graphdef::rules::uninitialized_state {
namespace {

constexpr Remedy kTrack{
    .help =
        "export a Keras 3 model with `model.export()` or `keras.export.ExportArchive`, and keep "
        "other state in an attribute of the exported object"};
constexpr Remedy kSaveOrInit{
    .help =
        "export again with these variables in the saver, or with their initialiser in `main_op`"};
constexpr Remedy kMainOp{
    .help = "export again with the initialiser in `main_op`, such as `tf.tables_initializer()`"};
constexpr Remedy kFeedInstead{
    .help =
        "`graphdef-ls edit extract --inputs` cuts the input pipeline off, so that you can feed "
        "the data"};

// Returns false if the nodes that fill the graph's state may be elsewhere or unreadable: it is a
// fragment, one partition of the runtime's, or is being edited.
bool IsWhole(const Graph& graph, const RuleContext& context) {
  if (!context.options().externals.empty()) return false;
  for (const Scope* scope : ScopesOf(graph)) {
    if (!scope->duplicates.empty()) return false;
    for (const Node* node : scope->nodes) {
      context.interrupt().Poll();
      if (node->damaged || node->op().starts_with('_')) return false;
      for (const Reference& input : node->inputs()) {
        if (input.malformed || !input.symbol->is_defined()) return false;
      }
    }
  }
  return std::ranges::none_of(EndpointsAround(graph), [&](const Endpoint& endpoint) {
    return IsRunByLoader(endpoint) && FindEndpointNode(graph.scope, endpoint.text) == nullptr;
  });
}

// In a cluster, another process may fill a resource that lives on a shared job.
bool IsOnOtherJob(const Node* handle) {
  const std::optional<Device> device = ParseDevice(handle->type->device);
  return device && !device->job.empty() && device->job != "localhost";
}

// Returns the nodes that the caller feeds, and the variables that Python's loaders restore with a
// saver of their own if the meta graph has none.
std::set<const Node*> FilledFromOutside(const Graph& graph) {
  const std::vector<Endpoint> endpoints = EndpointsAround(graph);
  const bool has_saver = std::ranges::count(endpoints, Endpoint::kSaver, &Endpoint::place) > 0;
  std::set<const Node*> nodes;
  for (const Endpoint& endpoint : endpoints) {
    if (endpoint.place == Endpoint::kSignatureInput ||
        (!has_saver && endpoint.owner == "variables"))
      nodes.insert(FindEndpointNode(graph.scope, endpoint.text));
  }
  return nodes;
}

const Remedy* RemedyFor(const Resource& resource, bool is_served) {
  const MetaGraph* meta_graph = resource.handles.front()->scope->graph->meta_graph;
  if (meta_graph != nullptr && meta_graph->object_graph != nullptr) return &kTrack;
  if (resource.kind == ResourceKind::kIterator || resource.kind == ResourceKind::kQueue)
    return &kFeedInstead;
  if (!is_served) return nullptr;
  return resource.kind == ResourceKind::kVariable ? &kSaveOrInit : &kMainOp;
}

const Node& FirstInFile(const std::vector<const Node*>& nodes) {
  return *std::ranges::min(nodes, {}, [](const Node* node) -> uint32_t { return node->position; });
}

// Reports `unfilled`, which are all of one kind. `reader` reads the first.
void Report(const std::vector<const Resource*>& unfilled, const Node& reader, bool is_served,
            RuleContext& context) {
  constexpr size_t kNamed = 3;
  const Resource& first = *unfilled.front();
  std::vector<std::string> names;
  names.reserve(unfilled.size());
  for (const Resource* resource : unfilled) names.push_back(Quoted(resource->handles[0]->name()));
  const std::string_view noun = NounOf(first.kind);
  const bool is_variable = first.kind == ResourceKind::kVariable;
  const std::string_view why =
      is_served ? (is_variable ? "the loader neither restores nor initialises"
                               : "the loader does not fill")
                : (is_variable ? "no saver restores and no node initialises" : "no node fills");
  const Node& handle = *first.handles.front();
  Finding& finding = context.Report(
      handle, context.SpanOf(handle),
      fmt::format("{} reads {} that {}, so a session {}: {}",
                  is_served ? "a signature" : "an output", Counted(std::ssize(names), noun), why,
                  first.kind == ResourceKind::kQueue ? "waits for ever" : "fails to run it",
                  Joined(names, ", ", kNamed)));
  finding.remedy = RemedyFor(first, is_served);
  finding.WithNote(context.SpanOf(reader),
                   fmt::format("{} reads {}", Quoted(reader.name()), names.front()));
  if (first.fillers.empty()) return;
  const Node& filler = FirstInFile(first.fillers);
  finding.WithNote(context.SpanOf(filler),
                   Quoted(filler.name()) + " would fill it, but the loader does not run this node");
}

void CheckGraph(const Graph& graph, RuleContext& context) {
  const Options& options = context.options();
  std::vector<Resource> resources = ResourcesOf(graph, context.interrupt());
  std::erase_if(resources, [](const Resource& resource) {
    return resource.readers.empty() || resource.is_named_in_function;
  });
  if (resources.empty()) return;

  // A server runs only what the loader and the signatures do. Elsewhere the user may run any node.
  const bool has_signature = std::ranges::any_of(EndpointsAround(graph), IsCallerOutput);
  if (!has_signature && graph.meta_graph != nullptr && graph.meta_graph->object_graph != nullptr)
    return;
  const bool is_served = has_signature && IsServed(graph);
  const NodeSet may_run =
      is_served ? ExecutionOf(graph, "", options.fetches, context.interrupt()).scopes[0].nodes
                : NodeSet(graph.scope.nodes.size(), true);
  const std::set<const Node*> from_outside = FilledFromOutside(graph);
  std::erase_if(resources, [&](const Resource& resource) {
    const auto runs = [&](const Node* node) { return may_run[node->position]; };
    return std::ranges::any_of(resource.fillers, runs) ||
           std::ranges::any_of(resource.unknown_users, runs) ||
           std::ranges::any_of(resource.handles, [&](const Node* handle) {
             return from_outside.contains(handle) || (!is_served && IsOnOtherJob(handle));
           });
  });
  if (resources.empty() || !IsWhole(graph, context)) return;

  const Execution execution =
      LikelyExecutionOf(graph, options.signature, options.fetches, context.interrupt());
  if (!execution.has_fetches) return;
  const auto is_needed = [&](const Node* node) {
    return execution.scopes[0].nodes[node->position];
  };
  std::map<ResourceKind, std::vector<const Resource*>> by_kind;
  for (const Resource& resource : resources) {
    if (std::ranges::any_of(resource.readers, is_needed) &&
        std::ranges::any_of(resource.handles, is_needed))
      by_kind[resource.kind].push_back(&resource);
  }
  for (const auto& [kind, unfilled] : by_kind) {
    std::vector<const Node*> readers = unfilled.front()->readers;
    std::erase_if(readers, std::not_fn(is_needed));
    Report(unfilled, FirstInFile(readers), is_served, context);
  }
}

}  // namespace

extern const Rule kRule{
    .code = "uninitialized-state",
    .severity = Severity::kWarning,
    .summary = "An output reads a variable, table, iterator or queue that nothing fills.",
    .remedy = {.help = "freezing and cutting drop initialisers; take the original graph to "
                       "`graphdef-ls edit freeze --keep-initializers` or "
                       "`graphdef-ls edit extract --keep-initializers`, and run them first"},
    .explanation =
        "Such a model loads, and fails on its first run. The outputs are those of the signatures "
        "and `--fetch`, or else the likely outputs of `inspect summary`. Handles are followed "
        "through calls, branches and loops, and each kind of state gives one finding.\n\n"
        "In a SavedModel with the tag `serve`, only the restore op, the init op and the signatures "
        "count as filling state, because a server runs nothing else. `tf.saved_model.load` may "
        "hide the fault, as it does for a Keras 3 model inside a `tf.Module`. In other graphs any "
        "node counts.",
    .example = R"(node {
  name: "w" op: "VariableV2"
  attr { key: "dtype" value { type: DT_FLOAT } } attr { key: "shape" value { shape {} } }
}
node { name: "y" op: "Neg" input: "w" attr { key: "T" value { type: DT_FLOAT } } }
)",
    .check_graph = CheckGraph,
};

}  // namespace graphdef::rules::uninitialized_state
