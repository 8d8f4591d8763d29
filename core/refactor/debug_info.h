// A node's `experimental_debug_info`, merged as TensorFlow's MergeDebugInfo does.
#pragma once

#include <set>
#include <string>

#include "core/rewrite/edit_set.h"

namespace graphdef::refactor {

struct DebugInfo {
  std::set<std::string> node_names;
  std::set<std::string> function_names;

  static DebugInfo Of(const NodeSyntax& node);

  // Merges these names into the node's debug info. Each of the node's two lists becomes the sorted
  // union, but stays unchanged if there are no names to add to it.
  void MergeInto(const NodeSyntax& node, EditSet& edits) const;
};

}  // namespace graphdef::refactor
