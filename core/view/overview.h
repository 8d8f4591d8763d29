// Draws a whole graph or function body, with each name scope collapsed into one box.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "core/analysis/analysis.h"
#include "core/view/picture.h"

namespace graphdef {

struct OverviewOptions {
  // The picture shows the direct children of this name scope, and their neighbours outside it.
  std::string_view name_scope;
  const Node* focus = nullptr;
  size_t max_boxes = kDefaultMaxBoxes;
};

// Whether `name` is in `name_scope`. A name counts as being in the name scope equal to it, so that
// a variable `w` is grouped with `w/read` and `w/Assign`.
bool IsInNameScope(std::string_view name, std::string_view name_scope);

// If one name scope contains all the nodes to draw, it is expanded. The picture is empty if no node
// is in `name_scope`. If there are too many boxes, those with an error, a warning or a cycle are
// kept first, then name scopes.
Picture DrawOverview(const Analysis& analysis, std::span<const Finding> findings,
                     const Scope& scope, const OverviewOptions& options = {});

}  // namespace graphdef
