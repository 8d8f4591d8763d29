// Bypassing a node removes it and connects its consumers to its input.
#pragma once

#include <vector>

#include "core/query/pattern.h"
#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

// Throws Refusal if any of `nodes` cannot be bypassed.
Refactoring Bypass(const Analysis& analysis, const std::vector<const Node*>& nodes);

// Bypasses the nodes in `scopes` that match `pattern`. Matches that cannot be bypassed are kept,
// with a note that gives the reason. Throws Refusal if there are matches but none can be bypassed.
Refactoring BypassMatches(const Analysis& analysis, const std::vector<const Scope*>& scopes,
                          const Pattern& pattern);

}  // namespace graphdef::refactor
