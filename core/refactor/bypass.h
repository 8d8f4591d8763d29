// Taking nodes out of the flow: their consumers read their input instead.
#pragma once

#include <vector>

#include "core/query/pattern.h"
#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

// Throws Refusal if any of them cannot go.
Refactoring Bypass(const Analysis& analysis, const std::vector<const Node*>& nodes);

// Bypasses the matches in `scopes` that can go, and notes why the others stay. Throws Refusal if
// they all stay.
Refactoring BypassMatches(const Analysis& analysis, const std::vector<const Scope*>& scopes,
                          const Pattern& pattern);

}  // namespace graphdef::refactor
