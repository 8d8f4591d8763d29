// Finding the nodes that a pattern describes.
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
  std::string_view label;      // views the pattern
  std::string_view name;       // of what it caught
  const Node* node = nullptr;  // null for a function's argument, or an input that names nothing
};

struct Match {
  const Node* node = nullptr;
  std::vector<Capture> captures;
};

struct SearchResult {
  std::vector<Match> matches;  // by scope, then in file order
  size_t omitted = 0;          // by the limit
  // Work is bounded in proportion to the graph. Only a repeated capture can exceed the bound.
  bool gave_up = false;
};

inline constexpr std::string_view kSearchGaveUp =
    "the search stopped early, as a repeated capture left too many ways to match; narrow the "
    "pattern";

// Searches every graph and function body.
SearchResult Search(const Pattern& pattern, const Model& model, size_t limit = SIZE_MAX,
                    const Interrupt& interrupt = {});

// For rules and edits, which need every match: throws InputError if the search gives up.
std::vector<const Node*> MatchingNodes(const Pattern& pattern, const Scope& scope);

// One sentence for each op in the pattern that neither TensorFlow nor the file knows.
std::vector<std::string> UnknownOpWarnings(const Pattern& pattern, const Model& model);

}  // namespace graphdef
