#include "core/features/outline.h"

#include <algorithm>
#include <utility>

#include "core/features/support/blocks.h"
#include "core/features/support/shortlist.h"
#include "core/graph/node_syntax.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

constexpr int kDeepestNameScope = 24;

using Nodes = std::span<const Node* const>;

std::string Label(std::string_view name) {
  if (name.empty()) return "(unnamed)";
  // Editors reject a blank name. A name with no visible ASCII character is quoted, since it may
  // consist of Unicode spaces.
  const bool visible = std::ranges::any_of(name, [](char c) { return c > ' ' && c < '\x7f'; });
  return visible ? Printable(name) : Quoted(name);
}

// Returns the span of the string value of `field`'s child `child`, or else of the field's own name.
Span NameSpan(Field field, std::string_view child) {
  const Field name = field.Child(child);
  if (name.kind() == ValueKind::kString) return name.value_span();
  return field.record().in_list ? Span{field.span().begin, field.span().begin} : field.name_span();
}

// Returns an outline item for a container. Its name span is in the container's opening block.
OutlineItem ContainerItem(const Document& document, const Container& container) {
  OutlineItem item{.kind = OutlineKind::kGraph, .span = WrittenSpanOf(document, container)};
  if (container.opener != nullptr) {
    const Tree tree = document.Parse(*container.opener);
    item.name_span = NameSpan(tree.field(), "name");
  }
  return item;
}

// Returns the index just past the first `/` after position `from` in `name`, or 0 if there is none.
size_t ScopeEnd(std::string_view name, size_t from) {
  const size_t slash = name.find('/', from + 1);
  return slash == std::string_view::npos ? 0 : slash + 1;
}

size_t CountWithPrefix(Nodes nodes, std::string_view prefix, size_t known) {
  size_t count = 0;
  while (count < nodes.size() && nodes[count]->name().size() > prefix.size() &&
         nodes[count]->name().substr(known).starts_with(prefix.substr(known))) {
    ++count;
  }
  return count;
}

OutlineItem Omission(OutlineItem first, size_t count, std::string_view noun) {
  first.name = Counted(count, noun);
  first.detail = "not listed";
  first.kind = OutlineKind::kOmission;
  return first;
}

class Outliner {
 public:
  Outliner(const Model& model, size_t limit, const Interrupt& interrupt)
      : model_(model), interrupt_(interrupt), nodes_left_(limit), functions_left_(limit) {}

  std::vector<OutlineItem> Contents(const Graph& graph) {
    std::vector<OutlineItem> items = Contents(graph.scope);
    const size_t listed = std::min(graph.functions.size(), functions_left_);
    functions_left_ -= listed;
    for (const Function* function : std::span(graph.functions).first(listed)) {
      items.push_back(ItemOf(*function));
      items.back().children = Contents(function->scope);
    }
    if (const size_t rest = graph.functions.size() - listed; rest > 0) {
      items.push_back(Omission(ItemOf(*graph.functions[listed]), rest, "more function"));
    }
    if (graph.meta_graph != nullptr) AddSignatures(*graph.meta_graph, items);
    std::ranges::stable_sort(items, {}, [](const OutlineItem& item) { return item.span.begin; });
    return items;
  }

 private:
  std::vector<OutlineItem> Contents(const Scope& scope) {
    std::vector<OutlineItem> items;
    const size_t listed = std::min(scope.nodes.size(), nodes_left_);
    nodes_left_ -= listed;
    AddNodes(Nodes(scope.nodes).first(listed), 0, 0, items);
    if (const size_t rest = scope.nodes.size() - listed; rest > 0) {
      items.push_back(Omission(ItemOf(*scope.nodes[listed]), rest, "more node"));
    }
    return items;
  }

  // The names of `nodes` share a prefix of `known` bytes, which the parent items already show. A
  // node's item has its full name all the same, since that is all that an editor's search matches.
  void AddNodes(Nodes nodes, size_t known, int depth, std::vector<OutlineItem>& items) const {
    while (!nodes.empty()) {
      interrupt_.Poll();
      const std::string_view name = nodes.front()->name();
      size_t end = depth < kDeepestNameScope ? ScopeEnd(name, known) : 0;
      const size_t count = end == 0 ? 0 : CountWithPrefix(nodes, name.substr(0, end), known);
      if (count < 2) {
        items.push_back(ItemOf(*nodes.front()));
        nodes = nodes.subspan(1);
        continue;
      }
      const Nodes members = nodes.first(count);
      nodes = nodes.subspan(count);
      // A name scope that contains only one other scope is merged with it into one item, `a/b`.
      for (size_t next = ScopeEnd(name, end);
           next != 0 && CountWithPrefix(members, name.substr(0, next), end) == count;
           next = ScopeEnd(name, end)) {
        end = next;
      }
      OutlineItem scope{.name = Label(name.substr(known, end - 1 - known)),
                        .detail = Counted(count, "node"),
                        .kind = OutlineKind::kNameScope};
      AddNodes(members, end, depth + 1, scope.children);
      scope.span = {scope.children.front().span.begin, scope.children.back().span.end};
      scope.name_span = scope.children.front().name_span;
      items.push_back(std::move(scope));
    }
  }

  void AddSignatures(const MetaGraph& meta_graph, std::vector<OutlineItem>& items) const {
    for (const Block* block : model_.FieldsOf(*meta_graph.container, "signature_def")) {
      if (block->role != BlockRole::kField) continue;
      const Tree tree = model_.document().Parse(*block);
      items.push_back({.name = Label(tree.field().Child("key").String()),
                       .detail = "signature",
                       .kind = OutlineKind::kSignature,
                       .span = tree.field().span(),
                       .name_span = NameSpan(tree.field(), "key")});
    }
  }

  const Model& model_;
  const Interrupt& interrupt_;
  size_t nodes_left_;
  size_t functions_left_;
};

}  // namespace

OutlineItem ItemOf(const Node& node) {
  const NodeSyntax syntax(node);
  return {.name = Label(node.name()),
          .detail = Printable(node.op()),
          .kind = node.op() == "Const" ? OutlineKind::kConstant : OutlineKind::kNode,
          .span = syntax.field().span(),
          .name_span = NameSpan(syntax.field(), "name")};
}

OutlineItem ItemOf(const Function& function) {
  const Document& document = function.scope.model->document();
  OutlineItem item = ContainerItem(document, *function.scope.container);
  item.name = Label(function.name());
  item.detail = Counted(function.scope.nodes.size(), "node");
  item.kind = OutlineKind::kFunction;
  if (function.signature_block != nullptr) {
    const Tree tree = document.Parse(*function.signature_block);
    item.name_span = NameSpan(tree.field(), "name");
  }
  return item;
}

OutlineItem ItemOf(const Graph& graph) {
  const Model& model = *graph.scope.model;
  const Container* container =
      graph.meta_graph != nullptr ? graph.meta_graph->container : graph.scope.container;
  OutlineItem item = ContainerItem(model.document(), *container);
  item.name = "graph";
  if (const auto graphs = model.graphs(); graphs.size() > 1) {
    item.name += " " + std::to_string(std::ranges::find(graphs, &graph) - graphs.begin() + 1);
  }
  item.detail = Counted(graph.scope.nodes.size(), "node");
  return item;
}

std::vector<OutlineItem> Outline(const Analysis& analysis, size_t limit,
                                 const Interrupt& interrupt) {
  const auto graphs = analysis.model().graphs();
  Outliner outliner(analysis.model(), limit, interrupt);
  if (graphs.size() == 1) return outliner.Contents(*graphs.front());
  std::vector<OutlineItem> items;
  for (const Graph* graph : graphs.first(std::min(graphs.size(), limit))) {
    items.push_back(ItemOf(*graph));
    items.back().children = outliner.Contents(*graph);
  }
  return items;
}

std::vector<FoundSymbol> FindSymbols(std::span<const Analysis* const> documents,
                                     std::string_view query, size_t limit) {
  struct Candidate {
    size_t document;
    const Function* function;
    const Node* node;
  };
  const NameMatcher matcher(query);
  Shortlist<Candidate> shortlist(limit);
  const auto consider = [&](std::string_view name, const Candidate& candidate) {
    if (const auto closeness = matcher.Match(name); closeness && !name.empty()) {
      shortlist.Add({.closeness = *closeness, .order = candidate.node != nullptr}, candidate);
    }
  };
  for (size_t document = 0; document < documents.size(); ++document) {
    for (const Graph* graph : documents[document]->model().graphs()) {
      for (const Node* node : graph->scope.nodes) consider(node->name(), {document, nullptr, node});
      for (const Function* function : graph->functions) {
        consider(function->name(), {document, function, nullptr});
        for (const Node* node : function->scope.nodes) {
          consider(node->name(), {document, function, node});
        }
      }
    }
  }

  std::vector<FoundSymbol> found;
  for (const auto& [document, function, node] : shortlist.Take()) {
    found.push_back({document, node != nullptr ? ItemOf(*node) : ItemOf(*function)});
    if (node != nullptr && function != nullptr) found.back().function = Label(function->name());
  }
  return found;
}

}  // namespace graphdef
