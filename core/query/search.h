// Finds the nodes that match a pattern.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/model.h"
#include "core/query/pattern.h"
#include "core/support/interrupt.h"

namespace graphdef {

struct Capture {
  std::string_view label;      // the capture's name; points into the Pattern
  std::string_view name;       // the name of the captured node, argument or input
  const Node* node = nullptr;  // null for a function argument or an undefined input
};

struct Match {
  const Node* node = nullptr;
  std::vector<Capture> captures;
};

struct SearchResult {
  std::vector<Match> matches;  // ordered by scope, then by position in the file
  size_t omitted = 0;          // the number of matches beyond the limit
  // Whether the search stopped at its step budget, which is proportional to the size of the graph.
  // Only a pattern that uses a capture name more than once can exceed the budget.
  bool gave_up = false;
};

inline constexpr std::string_view kSearchGaveUp =
    "the search stopped early, because a repeated capture gives too many combinations to try; "
    "make the pattern more specific";

// Searches every graph and function body.
SearchResult Search(const Pattern& pattern, const Model& model, size_t limit = SIZE_MAX,
                    const Interrupt& interrupt = {});

// Returns every match in `scope`. Throws InputError if the search exceeds its step budget, because
// rules and refactors cannot use a partial result.
std::vector<const Node*> MatchingNodes(const Pattern& pattern, const Scope& scope);

// Returns a warning for each op in the pattern that is not a registered op, a function in the file
// or the op of any node, and one if the inputs of some node are too many to be matched.
std::vector<std::string> SearchWarnings(const Pattern& pattern, const Model& model);

}  // namespace graphdef
