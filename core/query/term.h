// The parsed form of a pattern.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/query/condition.h"

namespace graphdef::query {

struct Term;

struct ListItem {
  std::shared_ptr<const Term> term;  // null for `...`
  std::optional<int64_t> port;       // the producer's output, for a data input
};

// A constraint on a node's neighbours of one kind, in their order.
struct NeighbourList {
  enum Kind : uint8_t { kDataInputs, kControlInputs, kConsumers };

  Kind kind = kDataInputs;
  std::optional<int64_t> output;  // the output whose consumers are matched; nullopt for all
  std::vector<ListItem> items;
};

// A node matches a term if it satisfies all of the term's non-empty fields.
struct Term {
  std::vector<std::string> ops;
  std::vector<std::shared_ptr<const Term>> alternatives;
  std::vector<Condition> conditions;
  std::vector<NeighbourList> lists;
  int capture = -1;  // an index into Pattern::capture_names(), or -1
  bool negated = false;
  // Whether this term or a nested one has a capture name that appears more than once in the
  // pattern. If so, which nodes it captures affects whether other terms match.
  bool tied = false;
};

}  // namespace graphdef::query
