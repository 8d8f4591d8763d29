#include <cctype>
#include <unordered_set>

#include "core/rules/remedies.h"
#include "core/rules/rule_kit.h"
#include "core/rules/traced_name.h"

namespace graphdef::rules::unknown_colocation {
namespace {

// This fix is never safe: the entry may be a typo, or name a node whose own text has one, and
// without it the node may be placed on another device.
Fix Drop(const Reference& entry, RuleContext& context) {
  return {"Drop the colocation", {RemoveColocation(context, entry)}};
}

Finding& Report(const Reference& entry, RuleContext& context) {
  return context.Report(entry,
                        fmt::format("{} is colocated with {}, but no node has that name",
                                    Quoted(entry.user->name()), Quoted(entry.symbol->name())));
}

// Returns the letters of `name` in lower case. Tracing numbers its nodes and respells the names of
// captured ones, so names with the same letters are no sign of a typo.
std::string Letters(std::string_view name) {
  std::string letters;
  for (const unsigned char c : name) {
    if (std::isalpha(c) != 0) letters += static_cast<char>(std::tolower(c));
  }
  return letters;
}

void CheckNode(const Node& node, const NodeType& /*type*/, RuleContext& context) {
  const Scope& scope = *node.scope;
  for (const Reference& entry : node.colocations()) {
    const std::string_view name = entry.symbol->name();
    if (entry.malformed || entry.symbol->is_defined() ||
        context.options().placement.ignore_colocation ||
        IsExternal(scope, name, context.options())) {
      continue;
    }
    // tf.function tracing copies the enclosing colocations into the function body, where they name
    // nodes outside the function. That is not an error.
    if (scope.function != nullptr && IsTracedName(scope.function->name())) return;
    Finding& finding = Report(entry, context);
    if (scope.function != nullptr) finding.As(Severity::kWarning);
    const std::string_view tensor_of = ParseInput(name, false).name;
    const std::string likely = !tensor_of.empty() && scope.FindNode(tensor_of) != nullptr
                                   ? std::string(tensor_of)
                                   : context.suggester().NodeName(scope, name, &node);
    Suggest(finding, context, scope, likely, std::string(kColocationPrefix) + likely);
    if (context.options().fixes) finding.WithFix(Drop(entry, context));
  }
}

bool IsDefinedInAnyFunction(const Graph& graph, std::string_view name) {
  return std::ranges::any_of(graph.functions, [&](const Function* function) {
    const Symbol* symbol = function->scope.FindSymbol(name);
    return symbol != nullptr && symbol->is_defined();
  });
}

// In a traced function, an unknown name is reported only if it looks like a typo: no other scope
// has it, and the body has a name close to it.
void CheckTracedBody(const Scope& scope, RuleContext& context) {
  std::unordered_set<const Symbol*> seen;
  for (const Node* node : scope.nodes) {
    context.interrupt().Poll();
    for (const Reference& entry : node->colocations()) {
      const std::string_view name = entry.symbol->name();
      if (node->damaged || entry.malformed || entry.symbol->is_defined() ||
          !seen.insert(entry.symbol).second || scope.graph->scope.FindNode(name) != nullptr) {
        continue;
      }
      const std::string likely = context.suggester().NodeName(scope, name, node);
      if (likely.empty() || Letters(likely) == Letters(name) ||
          IsDefinedInAnyFunction(*scope.graph, name)) {
        continue;
      }
      Suggest(Report(entry, context).As(Severity::kInfo), context, scope, likely,
              std::string(kColocationPrefix) + likely);
    }
  }
}

void CheckGraph(const Graph& graph, RuleContext& context) {
  if (context.options().placement.ignore_colocation) return;
  for (const Function* function : graph.functions) {
    if (IsTracedName(function->name())) CheckTracedBody(function->scope, context);
  }
}

}  // namespace

extern const Rule kRule{
    .code = "unknown-colocation",
    .summary = "A `loc:@` entry names no node.",
    .remedy = remedies::kStripColocations,
    .explanation =
        "Such an entry is often left behind when a node is renamed or removed. A colocation must "
        "name a node, never a tensor such as `a:0`. In a function body, where TensorFlow does not "
        "check colocations, this is a warning. TensorFlow writes the names of outer nodes into "
        "traced functions (`__inference_f_12`, "
        "`while_body_7`). There, a name is reported only if it is found nowhere in the graph and "
        "is close to one in the body, and then as an info.",
    .example = R"(node {
  name: "a" op: "NoOp"
  attr { key: "_class" value { list { s: "loc:@gone" } } }
}
)",
    .check_node = CheckNode,
    .check_graph = CheckGraph,
};

}  // namespace graphdef::rules::unknown_colocation
