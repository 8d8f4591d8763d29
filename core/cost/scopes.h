// Adds up a Cost by name scope, and puts its figures into words.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/cost/cost.h"

namespace graphdef::cost {

// Returns the node's name within the name scopes of the calls that lead to it.
std::string PathOf(const Cost& cost, const Node& node, uint32_t call);

struct ScopeCost {
  std::string name;  // a name scope, or a node
  int depth = 1;     // how many parts the name has
  Amount amount;
  const Node* first = nullptr;  // the first node in it that has a share
};

// Returns the name scopes and nodes that have a share, down to `depth`. Each comes before those in
// it, and otherwise in the order in which they run.
std::vector<ScopeCost> CostByScope(const Cost& cost, int depth);

// Returns the least depth at which the model falls into several parts, which are usually layers.
int LayerDepth(const Cost& cost);

std::string WithCommas(int64_t count);
// Returns "1,234", or for a partial count "at least 1,234" or "unknown".
std::string CountText(int64_t count, bool is_partial);
std::string BytesText(int64_t bytes, bool is_partial = false);  // such as "1.5 MiB"
// Returns "12%", or "" if either count is partial or the total is 0.
std::string PercentText(int64_t part, int64_t total, bool is_partial);

// Returns, for example, "112 parameters (22%), 6,912 multiply-adds (72%)". Empty without a share.
std::string ShareText(const Amount& share, const Amount& total);

}  // namespace graphdef::cost
