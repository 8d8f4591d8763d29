#include "core/refactor/strip.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/graph/name_syntax.h"
#include "core/names/lookup.h"
#include "core/refactor/prune.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

bool HasDefaultValue(const NodeType& type, std::string_view key) {
  const AttrDef* attr = type.origin == OpOrigin::kRegistered ? type.op->FindAttr(key) : nullptr;
  const AttrValue* value = type.FindWritten(key);
  return attr != nullptr && value != nullptr && attr->default_value == *value;
}

bool IsConsumed(const Node& node) {
  for (const Reference* use = node.symbol->first_use; use != nullptr; use = use->next_use) {
    if (use->kind != ReferenceKind::kColocation) return true;
  }
  return false;
}

// Returns a warning that names the removed nodes without a consumer, or none if there are no such
// nodes. Any of them may be an output that the file does not name, such as a prediction.
std::vector<std::string> PossibleOutputsWarning(const Scope& scope, const NodeSubset& kept) {
  std::vector<const Node*> removed;
  std::ranges::copy_if(scope.nodes, std::back_inserter(removed),
                       [&](const Node* node) { return !kept.Has(*node) && !IsConsumed(*node); });
  if (removed.empty()) return {};
  // The list may be cut short, so the nodes that only compute a value come first.
  std::stable_partition(removed.begin(), removed.end(), [](const Node* node) {
    return !MayHaveEffects(*node) && !node->type->op->outputs.empty();
  });
  std::vector<std::string> names;
  names.reserve(removed.size());
  for (const Node* node : removed) names.push_back(Quoted(node->name()));
  constexpr size_t kMostNames = 30;
  return {
      fmt::format("no outputs were given, so this removes {} that nothing consumes and that may "
                  "be wanted: {}; to keep a node, name it with --outputs",
                  Counted(std::ssize(names), "node"), Joined(names, ", ", kMostNames))};
}

class Stripper {
 public:
  Stripper(const Analysis& analysis, const Graph& graph, const std::vector<std::string>& what)
      : analysis_(analysis), graph_(graph), what_(what), edits_(analysis.document()) {}

  Refactoring Run(const std::vector<std::string>& outputs) {
    if (Wants("unused-nodes")) named_outside_ = NodesNamedOutside(graph_);
    std::vector<std::string> warnings;
    for (const Scope* scope : ScopesOf(graph_)) {
      const NodeSubset kept = NodesInUse(*scope, outputs);
      if (scope->function == nullptr && outputs.empty()) {
        warnings = PossibleOutputsWarning(*scope, kept);
      }
      removed_["unused node"] += RemoveOtherNodes(*scope, kept, edits_);
      for (const Node* node : scope->nodes) {
        if (kept.Has(*node)) StripNode(NodeSyntax(*node));
      }
      if (scope->function == nullptr && Wants("unused-functions")) StripFunctions(kept);
    }
    if (Wants("debug-info") && graph_.scope.container != nullptr) {
      for (const Block* block : analysis_.model().FieldsOf(*graph_.scope.container, "debug_info")) {
        edits_.Remove(*block);
        ++removed_["debug info field"];
      }
    }
    std::vector<std::string> counts;
    for (const auto& [noun, count] : removed_) {
      if (count > 0) counts.push_back(Counted(count, noun));
    }
    return Checked(analysis_,
                   {edits_.Finish(),
                    {counts.empty() ? "there is nothing to strip" : "removed " + Joined(counts)},
                    std::move(warnings)});
  }

 private:
  bool Wants(std::string_view item) const { return std::ranges::count(what_, item) > 0; }

  NodeSubset NodesInUse(const Scope& scope, const std::vector<std::string>& outputs) const {
    NodeSubset kept(scope);
    kept.AddWithProducers(Wants("unused-nodes") ? Roots(scope, outputs) : scope.nodes);
    return kept;
  }

  std::vector<const Node*> Roots(const Scope& scope, std::vector<std::string> outputs) const {
    std::vector<const Node*> roots;
    std::ranges::copy_if(scope.nodes, std::back_inserter(roots), [&](const Node* node) {
      return named_outside_.contains(node) || (scope.function != nullptr && MayHaveEffects(*node));
    });
    if (scope.function != nullptr) return roots;
    std::ranges::copy(analysis_.options().fetches, std::back_inserter(outputs));
    for (const std::string& output : outputs) {
      roots.push_back(&NodeNamed(scope, ParseInput(output, false).name));
    }
    if (roots.empty() && !scope.nodes.empty()) {
      throw InputError("the file does not say which nodes are outputs; name them with --outputs");
    }
    return roots;
  }

  void StripNode(const NodeSyntax& syntax) {
    for (const Field field : syntax.field().children()) {
      const std::string_view noun = Unwanted(*syntax.node().type, field);
      if (noun.empty()) continue;
      edits_.Remove(field);
      ++removed_[noun];
    }
  }

  // Returns the noun for `field` in the summary of removals, or an empty string if the field is
  // kept.
  std::string_view Unwanted(const NodeType& type, Field field) const {
    if (field.name() == "device" && Wants("devices")) return "device";
    if (field.name() == "experimental_debug_info" && Wants("debug-info")) return "debug info field";
    if (field.name() != "attr") return "";
    const std::string key = field.Child("key").String();
    if (key == "_class" && Wants("colocations")) return "colocation";
    if (key == "_output_shapes" && Wants("output-shapes")) return "_output_shapes attr";
    return Wants("default-attrs") && HasDefaultValue(type, key) ? "default attr" : "";
  }

  void StripFunctions(const NodeSubset& kept) {
    if (graph_.scope.nodes.empty() && !graph_.functions.empty()) {
      throw Refusal("the file has no nodes to call its functions, so all of them would be removed");
    }
    std::vector<const Block*> roots = GraphLevelBlocks(graph_);
    std::ranges::copy(KeptCallers(graph_.scope, kept), std::back_inserter(roots));
    removed_["unused function"] += RemoveUnreachedFunctions(graph_, std::move(roots), edits_);
  }

  const Analysis& analysis_;
  const Graph& graph_;
  const std::vector<std::string>& what_;
  EditSet edits_;
  NamedNodes named_outside_;
  std::map<std::string_view, size_t> removed_;  // counts, keyed by the noun in the summary
};

}  // namespace

Refactoring Strip(const Analysis& analysis, const Graph& graph,
                  const std::vector<std::string>& what, const std::vector<std::string>& outputs) {
  std::vector<std::string> names;
  for (const Choice& choice : kStrippable) names.emplace_back(choice.name);
  const std::string choices = Joined(names);
  if (what.empty()) throw InputError("choose what to strip: " + choices);
  for (const std::string& item : what) {
    if (std::ranges::count(names, item) == 0) {
      throw InputError(fmt::format("cannot strip {}; choose from {}", Quoted(item), choices));
    }
    if (item == "default-attrs" && analysis.dialect() == Dialect::kOpenCv) {
      throw Refusal("cannot strip default attrs: OpenCV does not fill in TensorFlow's defaults");
    }
  }
  RequireSoundSyntax(analysis.document());
  return Stripper(analysis, graph, what).Run(outputs);
}

}  // namespace graphdef::refactor
