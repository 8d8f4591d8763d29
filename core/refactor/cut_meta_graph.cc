#include "core/refactor/cut_meta_graph.h"

#include <algorithm>
#include <set>

#include "core/graph/endpoints.h"
#include "core/graph/name_syntax.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

bool IsGone(const Cut& cut, const NameSite& site) {
  if (site.kind != NameKind::kNode || site.role != NameSite::kUse || site.scope != &cut.scope()) {
    return false;
  }
  const Node* node = cut.scope().FindNode(site.name);
  if (node == nullptr || cut.kept().Has(*node)) return false;
  // A Placeholder can replace a tensor, but not a variable, a queue or a part of a loop.
  return site.serialized != nullptr || !cut.IsReplaced(*node) ||
         cut.InputAt(site.text) == nullptr || ParseInput(site.text, false).index > 0;
}

// Whether the signature's outputs depend on a new Placeholder that the signature does not feed.
bool NeedsAnotherInput(const Cut& cut, const Block& signature) {
  if (cut.inputs().empty()) return false;
  const Scope& scope = cut.scope();
  std::set<std::string_view> fed;
  std::vector<const Node*> outputs;
  const std::vector<Endpoint> endpoints = EndpointsOf(*scope.model, signature);
  for (const Endpoint& endpoint : endpoints) {
    const std::string_view name = ParseInput(endpoint.text, false).name;
    if (endpoint.place == Endpoint::kSignatureInput) {
      fed.insert(name);
    } else if (const Node* node = scope.FindNode(name)) {
      outputs.push_back(node);
    }
  }
  bool needs = std::ranges::any_of(outputs, [&](const Node* output) {
    return cut.IsReplaced(*output) && !fed.contains(output->name());
  });
  NodeSubset(scope).AddWithProducers(outputs, [&](const Reference& edge) {
    const Cut::Input* input = cut.InputAt(edge);
    if (input != nullptr && !fed.contains(input->placeholder)) needs = true;
    return input == nullptr && cut.kept().Has(*edge.target()) && !fed.contains(edge.symbol->name());
  });
  return needs;
}

bool NamesWhatIsGone(const Cut& cut, const Block& block) {
  bool names = false;
  ForEachSite(*cut.scope().model, block,
              [&](const NameSite& site) { names = names || IsGone(cut, site); });
  return names;
}

}  // namespace

bool RemoveFromCollection(const Model& model, const Block& collection,
                          const std::function<bool(const NameSite&)>& is_gone, EditSet& edits) {
  std::set<Offset> removed;
  size_t count = 0;
  ForEachSite(model, collection, [&](const NameSite& site) {
    if (!is_gone(site)) return;
    Field value = site.field;
    while (value.parent() && !value.parent().name().ends_with("_list")) value = value.parent();
    if (!removed.insert(value.span().begin).second) return;
    edits.Remove(value);
    if (count == 0) count = value.parent().children("value").size();
  });
  return !removed.empty() && removed.size() == count;
}

std::vector<const Block*> CutMetaGraph(const Cut& cut, EditSet& edits,
                                       std::vector<std::string>& notes) {
  const Graph& graph = *cut.scope().graph;
  std::vector<const Block*> staying;
  std::vector<std::string> removed;
  // Saved objects are restored by the saver, so removing the saver also removes the object graph.
  bool objects_go = false;
  const auto is_gone = [&](const NameSite& site) { return IsGone(cut, site); };
  for (const Block* block : GraphLevelBlocks(graph)) {
    const std::string_view field = block->field()->name;
    bool goes = field == "collection_def"
                    ? RemoveFromCollection(*graph.scope.model, *block, is_gone, edits)
                    : NamesWhatIsGone(cut, *block);
    if (field == "signature_def") goes = goes || NeedsAnotherInput(cut, *block);
    const bool is_object = block->owner().role() == MessageRole::kObjectGraph;
    if (goes && (is_object || field == "saver_def")) objects_go = true;
    if (!goes || is_object) {
      staying.push_back(block);
      continue;
    }
    edits.Remove(*block);
    removed.push_back(DescribeBlock(*graph.scope.model, *block));
  }

  const Container* objects = graph.meta_graph != nullptr ? graph.meta_graph->object_graph : nullptr;
  if (objects != nullptr && objects_go) {
    edits.Remove(*objects);
    removed.emplace_back("object_graph_def");
    std::erase_if(staying, [&](const Block* block) { return &block->owner() == objects; });
  }
  if (!removed.empty()) {
    notes.push_back("removed entries that the cut makes invalid: " + Joined(removed));
  }
  return staying;
}

}  // namespace graphdef::refactor
