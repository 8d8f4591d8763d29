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
  std::optional<int64_t> output;  // for consumers; absent means those of every output
  std::vector<ListItem> items;
};

// A node matches if it passes every part that is not empty.
struct Term {
  std::vector<std::string> ops;
  std::vector<std::shared_ptr<const Term>> alternatives;
  std::vector<Condition> conditions;
  std::vector<NeighbourList> lists;
  int capture = -1;  // in Pattern::capture_names()
  bool negated = false;
  // It or a term inside has a capture that is written twice, so the way it matches affects others.
  bool tied = false;
};

}  // namespace graphdef::query
