#include <set>

#include "core/rewrite/older_forms.h"
#include "core/rules/opencv.h"
#include "core/rules/rule_kit.h"
#include "core/rules/targets.h"
#include "core/rules/traced_name.h"

namespace graphdef::rules::unknown_op {
namespace {

void Offer(Finding& finding, std::string_view suggestion, std::string_view otherwise) {
  finding.message += suggestion.empty() ? otherwise : DidYouMean(suggestion);
  if (!suggestion.empty()) finding.WithFix(ChangeTo(finding.span, suggestion));
}

// Returns true if the built-in op list has the op and the user replaced that list with
// --no-builtin-ops, presumably to target an older TensorFlow.
bool IsTooNew(const NodeType& type, const OpRegistry& ops) {
  return !ops.has_builtin_ops() && OpRegistry::Builtin()->Find(type.op_name) != nullptr;
}

std::optional<Refusal> FindTargetsWithoutOp(const NodeType& type, const RuleContext& context) {
  return FindRefusal(context.options(), [&](const Release& release) {
    return SignatureIn(release, type, context) == nullptr;
  });
}

// Reports an op that some TensorFlow has and a target lacks. Returns whether it did.
bool CheckTargets(const Node& node, const NodeType& type, RuleContext& context) {
  const std::optional<Refusal> refusal = FindTargetsWithoutOp(type, context);
  if (!refusal) return false;
  std::string way_out = refusal->WayOut("has it", type.op_name, [](const OpDef&) { return true; });
  if (way_out.empty() && type.op == nullptr) return false;
  if (way_out.empty()) {
    way_out = refusal->release->is_users_build
                  ? "; if the loader has a library for it, export the target again with --load"
                  : "; if the loader has a library for it, declare it with --ops";
  }
  if (HasOlderForm(type.op_name)) way_out += kRetargetAdvice;
  refusal->Grade(context.Report(
      node, context.Syntax(node).op().value_span(),
      fmt::format("there is no op {}{}{}", Quoted(type.op_name), refusal->where, way_out)));
  return true;
}

void CheckAttrs(const Node& node, const NodeType& type, RuleContext& context) {
  if (type.op_name.empty()) return;
  if (type.origin == OpOrigin::kFunction || CheckTargets(node, type, context)) return;
  if (type.origin == OpOrigin::kRegistered) return;
  if (IsLeftOutOfFile(type.op_name, context.model())) return;
  const OpRegistry& ops = context.model().ops();
  if (IsTooNew(type, ops)) {
    context
        .Report(node, context.Syntax(node).op().value_span(),
                fmt::format("the given op list lacks {}, though TensorFlow {} has it",
                            Quoted(type.op_name), OpRegistry::BuiltinTensorFlowVersion()))
        .AsSharedCause();
  } else if (type.origin == OpOrigin::kUnknown) {
    Offer(context
              .Report(node, context.Syntax(node).op().value_span(),
                      "no op or function is named " + Quoted(type.op_name))
              .AsSharedCause(),
          context.suggester().OpName(ops, *node.scope, type.op_name),
          "; declare a custom op with --ops");
  }
}

void CheckGraph(const Graph& graph, RuleContext& context) {
  if (graph.meta_graph == nullptr) return;
  std::set<std::string_view> reported;
  const auto check = [&](const Scope& scope) {
    for (const Node* node : scope.nodes) {
      if (node->type->origin != OpOrigin::kDeclaredInFile || node->damaged ||
          IsTooNew(*node->type, context.model().ops()) || !reported.insert(node->op()).second ||
          FindTargetsWithoutOp(*node->type, context)) {
        continue;
      }
      context
          .Report(*node, context.Syntax(*node).op().value_span(),
                  Quoted(node->op()) +
                      " is a custom op: it is checked against stripped_op_list, but loading the "
                      "model needs the library that implements it")
          .As(Severity::kInfo);
    }
  };
  check(graph.scope);
  for (const Function* function : graph.functions) check(function->scope);
}

}  // namespace

extern const Rule kRule{
    .code = "unknown-op",
    .summary = "An op is neither registered nor a function of the library.",
    .remedy =
        {.help = "correct the op's name, or make the op known to the program that loads the graph"},
    .explanation =
        "Op names are case-sensitive. Declare custom ops with `--ops`. An op that only the "
        "file's own `stripped_op_list` declares is checked against that signature, with one "
        "`info`, since the loader still needs its library. With `--target`, it also reports an op "
        "that the target lacks, and names the first release that has it. For OpenCV, whose users "
        "can register layers, this is a warning unless a target is set.",
    .example = R"(node { name: "a" op: "Noop" }
)",
    .check_attrs = CheckAttrs,
    .check_graph = CheckGraph,
    .check_opencv_net = ReportOpenCvFaults,
};

}  // namespace graphdef::rules::unknown_op
