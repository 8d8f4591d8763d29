#include "core/refactor/sort.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/graph/edges.h"
#include "core/graph/order.h"
#include "core/names/name_sites.h"
#include "core/rewrite/surroundings.h"

namespace graphdef::refactor {
namespace {

// The parts of a node's text that move when it is sorted. The field name and separator stay in
// place, because they differ between a list element and an ordinary field.
struct Slot {
  Span above;
  Span value;
  Span beside;  // the comment at the end of the node's last line
  bool starts_line = false;
  bool ends_line = false;
};

Slot SlotOf(const Node& node, std::string_view text) {
  const NodeSyntax syntax(node);
  const Span value = syntax.field().value_span();
  const LineRest rest = RestAfter(text, value.end);
  const Offset begin = syntax.field().span().begin;
  return {CommentsAbove(text, begin),
          value,
          {rest.separator_end, rest.has_comment ? rest.next : rest.separator_end},
          IndentBefore(text, begin).has_value(),
          rest.ends_line};
}

bool IsSorted(const Scope& scope) {
  return std::ranges::all_of(scope.nodes, [](const Node* node) {
    return std::ranges::all_of(node->inputs(), [&](const Reference& edge) {
      return edge.target() == nullptr || edge.target()->position < node->position ||
             IsBackEdge(edge);
    });
  });
}

void SortScope(const Analysis& analysis, const Scope& scope, EditSet& edits) {
  const NodeOrder& order = analysis.OrderOf(scope);
  if (!order.cycles.empty()) {
    throw Refusal(
        fmt::format("{} is on a cycle, so no order puts producers first",
                    DescribeBlock(analysis.model(), *order.cycles.front().front()->user->block)));
  }
  const std::string_view text = edits.text();
  std::vector<Slot> slots;
  slots.reserve(scope.nodes.size());
  for (const Node* node : scope.nodes) slots.push_back(SlotOf(*node, text));

  const auto move = [&](Span from, Span to, std::string_view suffix = "") {
    if (from.empty() && to.empty()) return;
    edits.Replace(to, std::string(text.substr(from.begin, from.size())).append(suffix));
  };
  for (size_t position = 0; position < order.sorted.size(); ++position) {
    if (order.sorted[position]->position == position) continue;
    const Slot& from = slots[order.sorted[position]->position];
    const Slot& to = slots[position];
    // If the destination is mid-line, start a new line. Otherwise the moved comments would appear
    // to describe the previous node.
    if (!from.above.empty() && !to.starts_line) {
      edits.Replace(to.above, std::string(analysis.document().line_end()));
    }
    move(from.above, to.above);
    move(from.value, to.value);
    move(from.beside, to.beside, to.ends_line ? "" : analysis.document().line_end());
  }
}

}  // namespace

Refactoring Sort(const Analysis& analysis, const Graph& graph) {
  RequireSoundSyntax(analysis.document());
  EditSet edits(analysis.document());
  std::vector<std::string> notes = {"the nodes are already sorted"};
  for (const Scope* scope : ScopesOf(graph)) {
    if (IsSorted(*scope)) continue;
    SortScope(analysis, *scope, edits);
    notes.clear();
  }
  return Checked(analysis, edits, std::move(notes));
}

}  // namespace graphdef::refactor
