#include <map>

#include "core/graph/returns.h"
#include "core/rules/gradients.h"
#include "core/rules/rule_kit.h"

namespace graphdef::rules::duplicate_function {
namespace {

bool SameAttrs(const NodeType& a, const NodeType& b) {
  return std::ranges::equal(a.attrs, b.attrs, [](const Attr* x, const Attr* y) {
    return x->name == y->name && x->value == y->value;
  });
}

// Returns the node's inputs and colocations as text, for comparing nodes. Control inputs are
// sorted, because their order does not matter.
std::vector<std::string> ReferencesOf(const Node& node) {
  std::vector<std::string> texts;
  for (const Reference& input : node.inputs()) texts.push_back(ToString(SpellingOf(input)));
  std::sort(
      std::ranges::find_if(texts, [](const std::string& text) { return text.starts_with('^'); }),
      texts.end());
  for (const Reference& entry : node.colocations()) texts.emplace_back(entry.symbol->name());
  return texts;
}

std::map<std::pair<bool, std::string>, std::string> ReturnMap(const Function& function) {
  std::map<std::pair<bool, std::string>, std::string> map;
  for (const Return& entry : ReturnsOf(function)) map[{entry.is_control, entry.key}] = entry.value;
  return map;
}

std::map<std::string_view, AttrValue> FunctionAttrs(const Function& function, Arena& arena) {
  const Model& model = *function.scope.model;
  std::map<std::string_view, AttrValue> attrs;
  for (const Block* block : model.FieldsOf(*function.scope.container, "attr")) {
    const Tree tree = model.document().Parse(*block);
    const Attr attr = DecodeAttr(tree.field(), arena);
    if (attr.value.kind != AttrKind::kNone || attr.value.is_list) attrs[attr.name] = attr.value;
  }
  return attrs;
}

// Returns a phrase that names the first difference between two functions. Returns "" if they are
// equal, or if a syntax error prevents the comparison.
std::string Difference(const Function& a, const Function& b) {
  const auto is_damaged = [](const Function& f) {
    return f.signature_damaged ||
           std::ranges::any_of(f.scope.nodes, [](const Node* node) { return node->damaged; });
  };
  if (is_damaged(a) || is_damaged(b)) return "";
  if (ToString(a.signature) != ToString(b.signature) ||
      a.signature.is_stateful != b.signature.is_stateful ||
      a.signature.attrs.size() != b.signature.attrs.size()) {
    return "their signatures";
  }
  if (a.scope.nodes.size() != b.scope.nodes.size()) return "their number of nodes";
  for (const Node* node : a.scope.nodes) {
    const Node* twin = b.scope.FindNode(node->name());
    if (twin == nullptr || node->op() != twin->op() || node->type->device != twin->type->device ||
        !SameAttrs(*node->type, *twin->type) || ReferencesOf(*node) != ReferencesOf(*twin)) {
      return "node " + Quoted(node->name());
    }
  }
  Arena arena;
  if (FunctionAttrs(a, arena) != FunctionAttrs(b, arena)) return "their attrs";
  return ReturnMap(a) != ReturnMap(b) ? "what they return" : "";
}

void CheckGraph(const Graph& graph, RuleContext& context) {
  for (const Function* function : graph.functions) {
    context.interrupt().Poll();
    const Function* first = graph.FindFunction(function->name());
    if (context.model().ops().Find(function->name()) != nullptr) {
      context.Report(function, context.SignatureSpan(*function),
                     Quoted(function->name()) + " is already the name of a registered op");
    } else if (first != nullptr && first != function) {
      const std::string difference = Difference(*first, *function);
      if (difference.empty()) continue;
      context
          .Report(function, context.SignatureSpan(*function),
                  fmt::format("another function is already named {}, and the two differ in {}",
                              Quoted(function->name()), difference))
          .WithNote(context.SignatureSpan(*first), "the first is here");
    }
  }
  std::map<std::string, Gradient::Name> gradients;
  for (const Gradient& entry : GradientsOf(graph)) {
    const Gradient::Name& first =
        gradients.try_emplace(entry.function.text, entry.gradient).first->second;
    if (first.text == entry.gradient.text) continue;
    context
        .Report(entry.gradient.span, fmt::format("{} already has the gradient {}",
                                                 Quoted(entry.function.text), Quoted(first.text)))
        .WithNote(first.span, "the first is here");
  }
}

}  // namespace

extern const Rule kRule{
    .code = "duplicate-function",
    .summary = "Two different functions have the same name.",
    .explanation =
        "Identical copies are fine, whatever the order of their nodes. A function cannot be "
        "named like a registered op, nor have two different gradients.",
    .example = R"(function { signature { name: "Relu" } }
)",
    .check_graph = CheckGraph,
};

}  // namespace graphdef::rules::duplicate_function
