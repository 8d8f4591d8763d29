// Bypassing a node removes it and connects its consumers to its input.
#pragma once

#include <vector>

#include "core/query/pattern.h"
#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

// Consumers get the data input at `kept_input`. Throws Refusal if any of `nodes` cannot be
// bypassed.
Refactoring Bypass(const Analysis& analysis, const std::vector<const Node*>& nodes,
                   size_t kept_input = 0);

// Bypasses the nodes in `scopes` that match `pattern`. Matches that cannot be bypassed are kept,
// with a note that gives the reason. Throws Refusal if there are matches but none can be bypassed.
Refactoring BypassMatches(const Analysis& analysis, const std::vector<const Scope*>& scopes,
                          const Pattern& pattern, size_t kept_input = 0);

}  // namespace graphdef::refactor
