// The picture of a whole graph or function body, with its name scopes collapsed.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "core/analysis/analysis.h"
#include "core/view/picture.h"

namespace graphdef {

struct OverviewOptions {
  // Show what is directly in this name scope, and the boxes outside it that an edge joins to it.
  std::string_view name_scope;
  const Node* focus = nullptr;
  size_t max_boxes = kDefaultMaxBoxes;
};

// A name scope that holds all the nodes is opened. The picture is empty if none is in
// `name_scope`. Where boxes must go, faults are kept first, then name scopes.
Picture DrawOverview(const Analysis& analysis, std::span<const Finding> findings,
                     const Scope& scope, const OverviewOptions& options = {});

}  // namespace graphdef
