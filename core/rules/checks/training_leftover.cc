#include <cctype>
#include <map>
#include <optional>
#include <set>

#include "core/graph/calls.h"
#include "core/graph/deadness.h"
#include "core/graph/device.h"
#include "core/graph/dropout.h"
#include "core/graph/outputs.h"
#include "core/rules/remedies.h"
#include "core/rules/rule_kit.h"

namespace graphdef::rules::training_leftover {
namespace {

using Nodes = std::vector<const Node*>;

constexpr Remedy kRemoveDropout{
    .help = "`graphdef-ls edit rewire --dropout` removes every dropout, with its scaling",
    .action = "Remove every dropout",
    .refactor = "rewire"};
constexpr Remedy kSetTrainingFlag{
    .help =
        "`graphdef-ls edit set-input NAME=false` makes the input a constant, and removes the "
        "training branches"};

bool NameHas(const Node& node, std::initializer_list<std::string_view> words) {
  std::string name(node.name());
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<uint8_t>(letter)));
  return std::ranges::any_of(
      words, [&](std::string_view word) { return name.find(word) != std::string::npos; });
}

bool IsTrainingBatchNorm(const NodeType& type) {
  return type.op_name.starts_with("FusedBatchNorm") &&
         type.op_name.find("Grad") == std::string_view::npos &&
         type.Bool("is_training").value_or(false);
}

bool IsFlag(const NodeType& type) {
  return IsInputOp(type.op_name) && type.Type("dtype") == DataType::kBool;
}

// The graph of a `tf.function` has a Placeholder for the handle of each variable.
bool IsCapturedVariable(const NodeType& type) {
  return type.op_name == "Placeholder" && type.Type("dtype") == DataType::kResource;
}

// A graph that was split over GPUs or machines asks for devices that one machine may lack.
bool IsPinned(const NodeType& type, const Options& options) {
  const std::optional<Device> device = ParseDevice(type.device);
  if (!device || options.placement.ignore_user_placement) return false;
  // With --device, no-kernel reports the devices that the machine is sure to lack.
  if (!device->job.empty() && device->job != "localhost") return !options.device;
  return device->type == "GPU" && device->id > 0 && !options.placement.soft_placement &&
         options.device != DeviceType::kCpu;
}

// Layer and instance normalisation use the training mode of a fused batch norm on purpose.
bool IsOtherNormalization(const Node& node) {
  const Node* scale = node.input_count > 1 ? node.inputs()[1].target() : nullptr;
  return (scale != nullptr && scale->op() == "Fill") ||
         NameHas(node, {"layer_norm", "layernorm", "instance_norm", "instancenorm"});
}

struct Leftovers {
  Nodes dropouts;
  Nodes batch_norms;
  bool some_are_in_branches = false;
};

// Returns the functions that run whichever branches are taken. Null stands for the graph.
std::set<const Function*> UnconditionalFunctions(const Execution& execution) {
  std::multimap<const Function*, const Function*> callees;
  for (const ExecutedScope& executed : execution.scopes) {
    for (const Node* node : executed.scope->nodes) {
      if (!executed.nodes[node->position] || !node->type->refers_to_functions()) continue;
      for (const Call& call : CallsOf(*node)) {
        if (call.attr.find("branch") == std::string_view::npos)
          callees.emplace(executed.scope->function, call.callee);
      }
    }
  }
  std::set<const Function*> reached = {nullptr};
  for (std::vector<const Function*> pending = {nullptr}; !pending.empty();) {
    auto [edge, end] = callees.equal_range(pending.back());
    pending.pop_back();
    for (; edge != end; ++edge) {
      if (reached.insert(edge->second).second) pending.push_back(edge->second);
    }
  }
  return reached;
}

Leftovers FindLeftovers(const Execution& execution, const RuleContext& context) {
  const std::set<const Function*> unconditional = UnconditionalFunctions(execution);
  std::set<const Scope*> seen;
  Leftovers found;
  for (const ExecutedScope& executed : execution.scopes) {
    const Scope& scope = *executed.scope;
    if (!seen.insert(&scope).second) continue;
    NodeSet in_branch;
    for (const Node* node : scope.nodes) {
      context.interrupt().Poll();
      if (!executed.nodes[node->position]) continue;
      const bool is_dropout = DropoutOf(*node).has_value();
      if (!is_dropout && (!IsTrainingBatchNorm(*node->type) || IsOtherNormalization(*node)))
        continue;
      if (in_branch.empty()) in_branch = NodesInBranches(scope, context.OrderOf(scope));
      if (in_branch[node->position] || !unconditional.contains(scope.function)) {
        found.some_are_in_branches = true;
      } else {
        (is_dropout ? found.dropouts : found.batch_norms).push_back(node);
      }
    }
  }
  return found;
}

// Returns the bool inputs that the outputs need and that choose between training and inference.
Nodes FindFlags(const ExecutedScope& graph, bool has_training_branches) {
  Nodes named;
  Nodes scalars;
  for (const Node* node : graph.scope->nodes) {
    if (!graph.nodes[node->position] || !IsFlag(*node->type)) continue;
    const Shape* shape = node->type->ShapeAttr("shape");
    if (shape != nullptr && !shape->dims.empty()) continue;
    (NameHas(*node, {"train", "phase"}) ? named : scalars).push_back(node);
  }
  return named.empty() && has_training_branches && scalars.size() == 1 ? scalars : named;
}

void ReportFirst(const Nodes& nodes, std::string message, const Remedy* remedy,
                 RuleContext& context) {
  if (nodes.empty()) return;
  if (nodes.size() > 1) message += fmt::format(" ({} more like it)", nodes.size() - 1);
  context.Report(*nodes.front(), context.SpanOf(*nodes.front()), std::move(message)).remedy =
      remedy;
}

void CheckDevices(const Graph& graph, RuleContext& context) {
  const Node* first = nullptr;
  std::set<std::string_view> devices;
  for (const Node* node : graph.scope.nodes) {
    context.interrupt().Poll();
    if (node->damaged || !IsPinned(*node->type, context.options())) continue;
    if (first == nullptr) first = node;
    devices.insert(node->type->device);
  }
  if (first == nullptr) return;
  std::vector<std::string> names;
  names.reserve(devices.size());
  for (const std::string_view device : devices) names.push_back(Printable(device));
  context
      .Report(
          *first, context.Syntax(*first).device().value_span(),
          fmt::format("the model is pinned to {}, so it runs only where {}", Joined(names, ", ", 4),
                      names.size() == 1 ? "that device exists" : "those devices exist"))
      .WithRemedy(remedies::kStripDevices);
}

void CheckGraph(const Graph& graph, RuleContext& context) {
  const auto has = [&](const auto& predicate) {
    return std::ranges::any_of(context.model().types(), [&](const Model::TypeUse& use) {
      return use.nodes > 0 && predicate(*use.type);
    });
  };
  // A frozen graph has inputs and no variables. Ops such as `_Arg` mark a dump of the runtime.
  const bool is_frozen = context.document().kind() == FileKind::kGraph &&
                         has([](const NodeType& type) { return type.op_name == "Placeholder"; }) &&
                         !has([](const NodeType& type) {
                           return IsVariableOp(type.op_name) || IsCapturedVariable(type) ||
                                  type.op_name.starts_with('_');
                         });
  if (!is_frozen && !IsServed(graph)) return;
  const Options& options = context.options();
  if (has([&](const NodeType& type) { return IsPinned(type, options); }))
    CheckDevices(graph, context);
  if (!has(IsUniformRandom) && !has(IsTrainingBatchNorm) && !has(IsFlag)) return;

  const Execution execution =
      LikelyExecutionOf(graph, options.signature, options.fetches, context.interrupt());
  if (!execution.has_fetches) return;
  const Leftovers found = FindLeftovers(execution, context);
  const bool is_removable = std::ranges::all_of(
      found.dropouts, [](const Node* random) { return DropoutOf(*random)->input != nullptr; });
  ReportFirst(found.dropouts,
              "an output depends on this random op of a dropout, so it differs from run to run "
              "unless the rate is 0",
              is_removable ? &kRemoveDropout : nullptr, context);
  ReportFirst(found.batch_norms,
              "an output depends on this batch norm in training mode, which uses the statistics of "
              "each batch and not the learnt ones",
              nullptr, context);
  ReportFirst(FindFlags(execution.scopes.front(), found.some_are_in_branches),
              "an output depends on this switch between training and inference, so the model still "
              "has its training branches",
              &kSetTrainingFlag, context);
}

}  // namespace

extern const Rule kRule{
    .code = "training-leftover",
    .severity = Severity::kInfo,
    .summary = "A served or frozen graph still does something that is meant for training.",
    .remedy = {.help = "build the model with `training=False`, load the same weights, and export "
                       "that"},
    .explanation =
        "An output depends on dropout, on a batch norm with `is_training`, or on a bool input such "
        "as `is_training` or `keras_learning_phase`. Or nodes are pinned to a second GPU or to a "
        "job of a cluster. Each of these gives one finding.\n\n"
        "The rule applies to a SavedModel's `serve` graph, and to a GraphDef that has a "
        "Placeholder and no variables. Dropout and batch norms inside a branch are left to the "
        "finding on the switch.",
    .example =
        R"(node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "is_training" op: "Placeholder" attr { key: "dtype" value { type: DT_BOOL } } }
node {
  name: "gate" op: "Switch" input: "x" input: "is_training"
  attr { key: "T" value { type: DT_FLOAT } }
}
)",
    .check_graph = CheckGraph,
};

}  // namespace graphdef::rules::training_leftover
