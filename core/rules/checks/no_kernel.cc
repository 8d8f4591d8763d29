#include <map>
#include <set>

#include "core/graph/kernels.h"
#include "core/rules/placement.h"
#include "core/rules/remedies.h"
#include "core/rules/rule_kit.h"
#include "core/rules/targets.h"

namespace graphdef::rules::no_kernel {
namespace {

bool CallsPython(const NodeType& type) {
  return type.origin == OpOrigin::kRegistered &&
         (type.op_name == "PyFunc" || type.op_name == "PyFuncStateless" ||
          type.op_name == "EagerPyFunc");
}

void CheckPythonCalls(const Execution& execution, RuleContext& context) {
  if (!execution.has_fetches) return;
  std::set<const Node*> reported;
  for (const ExecutedScope& scope : execution.scopes) {
    for (const Node* node : scope.scope->nodes) {
      if (!scope.nodes[node->position] || node->damaged || !CallsPython(*node->type) ||
          !reported.insert(node).second)
        continue;
      context
          .Report(*node, context.Syntax(*node).op().value_span(),
                  fmt::format("the model needs this {}, whose Python function is not in the file, "
                              "so it runs only in the process that made it; write the function "
                              "with TensorFlow ops and export again",
                              node->op()))
          .As(Severity::kWarning)
          .WithRemedy(remedies::kInMessage)
          .AsSharedCause();
    }
  }
}

Span FaultSpan(const PlacementFault& fault, RuleContext& context) {
  const NodeSyntax& syntax = context.Syntax(*fault.node);
  const PlacementFault::Cause& cause = *fault.cause;
  if (cause.kind == PlacementFault::kAbsentDevice ||
      (cause.kind == PlacementFault::kNoKernelOnRequestedDevice && fault.partner == nullptr))
    return syntax.device().value_span();
  return !cause.attr.empty() && syntax.attr(cause.attr) ? syntax.AttrValueSpan(cause.attr)
                                                        : syntax.op().value_span();
}

const Remedy& RemedyFor(const PlacementFault::Cause& cause, const RuleContext& context) {
  static constexpr Remedy kOtherOps{.help =
                                        "build this part from other ops, or run the model where "
                                        "`graphdef-ls inspect compat` says that it loads"};
  const PlacementFault::Kind kind = cause.kind;
  if (kind == PlacementFault::kAbsentDevice || kind == PlacementFault::kNoKernelOnRequestedDevice)
    return remedies::kStripDevices;
  if (kind == PlacementFault::kDataFormat) return remedies::kInMessage;
  if (kind == PlacementFault::kNoCommonDevice && !context.options().placement.ignore_colocation)
    return remedies::kStripColocations;
  // A cast helps only if the op has a kernel for some other dtype.
  return cause.attr.empty() ? kOtherOps : context.rule->remedy;
}

// The same fault of one node, in each release that has it.
using FaultByRelease = std::map<const Release*, PlacementFault>;

void Report(const FaultByRelease& faults, RuleContext& context) {
  const NodeType& type = *faults.begin()->second.type;
  const auto refusal_at = [&](Severity severity) {
    return FindRefusal(context.options(), [&](const Release& release) -> std::optional<bool> {
      const auto it = faults.find(&release);
      if (it != faults.end()) return it->second.severity <= severity;
      return HasKernel(release, type, DeviceType::kCpu) ? std::optional(false) : std::nullopt;
    });
  };
  std::optional<Refusal> refusal = refusal_at(Severity::kError);
  if (!refusal) refusal = refusal_at(Severity::kWarning);
  const PlacementFault& fault = refusal ? faults.at(refusal->release) : faults.begin()->second;
  const PlacementFault::Cause& cause = *fault.cause;

  std::string message = cause.statement;
  if (refusal && cause.kind != PlacementFault::kAbsentDevice) message += refusal->where;
  message += cause.advice;
  if (refusal && cause.kind == PlacementFault::kNoKernel) {
    message += refusal->WayOut("has this kernel", [&](const Release& release) {
      return HasKernel(release, type, DeviceType::kCpu) == true ||
             HasKernel(release, type, *context.options().device) == true;
    });
  }
  Finding& finding = context.Report(*fault.node, FaultSpan(fault, context), std::move(message));
  finding.As(fault.severity).AsSharedCause().is_probable_error = fault.is_probable_error;
  finding.WithRemedy(RemedyFor(cause, context));
  if (refusal) refusal->Grade(finding);
  if (fault.partner != nullptr) {
    finding.WithNote(context.SpanOf(*fault.partner),
                     "it must share a device with " + Quoted(fault.partner->name()));
  }
}

void CheckPlacement(const Execution& execution, RuleContext& context) {
  const Options& options = context.options();
  std::set<const Release*> releases;
  for (const Target& target : options.targets) {
    for (const std::shared_ptr<const Release>& release : target.releases)
      releases.insert(release.get());
  }
  if (releases.empty()) releases.insert(BuiltinReleases().back().get());
  // Of the calls that give a generic function's node the same fault, the first is reported.
  std::map<std::pair<const Node*, PlacementFault::Kind>, FaultByRelease> faults;
  for (const Release* release : releases) {
    for (const PlacementFault& fault : PlacementFaults(execution, *release, *options.device,
                                                       options.placement, context.interrupt()))
      faults[{fault.node, fault.cause->kind}].try_emplace(release, fault);
  }
  for (const auto& [key, by_release] : faults) {
    context.interrupt().Poll();
    Report(by_release, context);
  }
}

void CheckGraph(const Graph& graph, RuleContext& context) {
  const Options& options = context.options();
  const bool calls_python = std::ranges::any_of(
      context.model().types(),
      [](const Model::TypeUse& use) { return use.nodes > 0 && CallsPython(*use.type); });
  if (!calls_python && !options.device) return;
  const Execution execution =
      ExecutionOf(graph, options.signature, options.fetches, context.interrupt());
  if (calls_python) CheckPythonCalls(execution, context);
  if (options.device) CheckPlacement(execution, context);
}

}  // namespace

extern const Rule kRule{
    .code = "no-kernel",
    .summary = "No kernel on the machine can run a node.",
    .remedy = {.help = "cast the inputs to a dtype that has a kernel, or run the model where "
                       "`graphdef-ls inspect compat` says that it loads"},
    .explanation =
        "With `--device cpu` or `--device gpu`, each node must have a kernel for its dtypes on a "
        "device that the machine has, that the node asks for, and that suits the rest of its "
        "colocation group. The kernels are those of each `--target`, or of the newest built-in "
        "release. All of a graph's nodes are checked, and of a function those that a call runs."
        "\n\nIt is a warning where TensorFlow may go on: a device request in a function body, a "
        "branch that may never be taken, or `NCHW` on a CPU, which only some builds run. A "
        "`PyFunc` that a signature or a fetch needs is a warning with or without `--device`, "
        "because its Python function is not in the file.",
    .example = R"(node { name: "a" op: "Placeholder" attr { key: "dtype" value { type: DT_HALF } } }
node { name: "b" op: "Cholesky" input: "a" attr { key: "T" value { type: DT_HALF } } }
)",
    .check_graph = CheckGraph,
};

}  // namespace graphdef::rules::no_kernel
