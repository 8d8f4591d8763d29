// Builds a Picture from the nodes and edges that the overview or neighbourhood view selects.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/view/picture.h"

namespace graphdef {

// A Canvas is valid only until the document is next edited. The Add methods that return an index
// return that of the box in Picture::boxes.
class Canvas {
 public:
  Canvas(const Analysis& analysis, std::span<const Finding> findings, const Scope& scope,
         size_t max_boxes);

  size_t max_boxes() const { return max_boxes_; }
  bool is_full() const { return picture_.boxes.size() >= max_boxes_; }
  Box& box(size_t index) { return picture_.boxes[index]; }

  size_t AddNode(const Node& node, std::string_view label);
  size_t AddNameScope(std::string_view name, std::string_view label, const Node& first,
                      size_t node_count);
  // Returns the box for an input that refers to a function argument or an undefined name, and adds
  // it if needed. Returns nullopt if a new box is needed and the canvas is full.
  std::optional<size_t> AddArgumentOrUndefined(const Reference& input);
  // Attaches a box to `neighbour` that says how many of its inputs or consumers are not shown.
  void AddMore(size_t neighbour, size_t count, bool upstream);

  bool IsMarked(const Node& node) const;
  // Marks the box at `index` if `node` has an error or warning, or is on a cycle.
  void Mark(size_t index, const Node& node);
  void Connect(size_t from, size_t to, const Reference& input);

  // Returns the picture, whose caption starts with `subject`. `boxes_left_out` is the number of
  // boxes that the view had no room for.
  Picture Finish(std::string subject, size_t boxes_left_out) &&;

 private:
  struct Bundle {
    Arrow arrow;
    std::vector<const Reference*> edges;
  };

  size_t Add(Box box);
  std::vector<std::string> LabelsOf(const Bundle& bundle) const;

  const Analysis& analysis_;
  const Scope& scope_;
  size_t max_boxes_;
  Picture picture_;
  std::unordered_map<const Node*, const Finding*> worst_finding_;
  std::unordered_set<const Node*> cycle_nodes_;
  std::unordered_set<const Reference*> cycle_edges_;
  std::unordered_map<const Symbol*, size_t> box_of_symbol_;
  std::map<std::tuple<size_t, size_t, bool>, Bundle> bundles_;  // keyed by (from, to, is_control)
};

}  // namespace graphdef
