// A model's cost as text and as JSON, for `inspect cost` and for the editors' `graphdef.cost`.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/cost/cost.h"
#include "server/cli/inspection.h"

namespace graphdef {

// Like cost::CostOf, but also throws InputError if the graph has no outputs.
cost::Cost CostToReport(const Graph& graph, const cost::Request& request,
                        const Interrupt& interrupt = {});

// `depth` is how many levels of name scopes to list; by default, down to the layers.
std::string CostText(const cost::Cost& cost, std::optional<int64_t> depth);

// `add_place` may add keys to each object that stands for a node.
OrderedJson CostJson(const cost::Cost& cost, std::optional<int64_t> depth,
                     const std::function<void(const Node&, OrderedJson&)>& add_place = {});

}  // namespace graphdef
