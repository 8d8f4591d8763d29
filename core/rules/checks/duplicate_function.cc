#include <map>

#include "core/graph/returns.h"
#include "core/rules/gradients.h"
#include "core/rules/rule_kit.h"
#include "core/schema/attr_equality.h"
#include "core/support/input_error.h"

namespace graphdef::rules::duplicate_function {
namespace {

Tree ParseInFull(const Block& block, const Scope& scope) {
  return scope.model->document().Parse(block, {.collapse_runs = false});
}

bool SameAttrs(const Node& a, const Node& b) {
  const auto is_known_equal = [](const Attr* x, const Attr* y) {
    return x->name == y->name && x->value == y->value;
  };
  if (std::ranges::equal(a.type->attrs, b.type->attrs, is_known_equal)) return true;
  // The model does not keep the elements of large tensors, so read the nodes again.
  const Tree of_a = ParseInFull(*a.block, *a.scope);
  const Tree of_b = ParseInFull(*b.block, *b.scope);
  return SameAttrMap(of_a.field(), of_b.field());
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

bool SameFunctionAttrs(const Function& a, const Function& b) {
  const auto read = [](const Function& function) {
    std::map<std::string, Tree> attrs;
    for (const Block* block : function.scope.model->FieldsOf(*function.scope.container, "attr")) {
      Tree tree = ParseInFull(*block, function.scope);
      const std::string key = tree.field().Child("key").String();
      if (tree.field().Child("value").children().size() > 0) attrs[key] = std::move(tree);
    }
    return attrs;
  };
  return std::ranges::equal(read(a), read(b), [](const auto& x, const auto& y) {
    return x.first == y.first &&
           SameAttrValue(x.second.field().Child("value"), y.second.field().Child("value"));
  });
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
        !SameAttrs(*node, *twin) || ReferencesOf(*node) != ReferencesOf(*twin)) {
      return "node " + Quoted(node->name());
    }
  }
  if (!SameFunctionAttrs(a, b)) return "their attrs";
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
      std::string difference;
      try {
        difference = Difference(*first, *function);
      } catch (const InputError&) {
        continue;  // The binary file has changed, and whoever opened it reports that.
      }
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
    .remedy = {.help = "remove one definition, or give it another name and change its callers"},
    .explanation =
        "Identical copies are fine, whatever the order of their nodes and however their tensors "
        "are encoded. A function cannot be "
        "named like a registered op, nor have two different gradients.",
    .example = R"(function { signature { name: "Relu" } }
)",
    .check_graph = CheckGraph,
};

}  // namespace graphdef::rules::duplicate_function
