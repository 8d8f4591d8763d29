// The outline of a document, and the search for a node or function by name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphdef {

enum class OutlineKind : uint8_t {
  kGraph,
  kNameScope,
  kNode,
  kConstant,
  kFunction,
  kSignature,
  kOmission,  // a placeholder for the items omitted because of the limit
};

// `name` and `detail` contain only printable text, and `name` is never blank.
struct OutlineItem {
  std::string name;
  std::string detail;
  OutlineKind kind = OutlineKind::kNode;
  Span span;
  Span name_span;  // inside `span`
  std::vector<OutlineItem> children;
};

OutlineItem ItemOf(const Node& node);          // the item has the node's full name
OutlineItem ItemOf(const Function& function);  // the item has no children
OutlineItem ItemOf(const Graph& graph);        // the item has no children

inline constexpr size_t kMaxOutlineItems = 20'000;

// Returns the outline in file order. Consecutive nodes that share a name scope are nested under an
// item for that scope, and keep their full names. Lists at most `limit` nodes and `limit`
// functions.
std::vector<OutlineItem> Outline(const Analysis& analysis, size_t limit = kMaxOutlineItems,
                                 const Interrupt& interrupt = {});

inline constexpr size_t kMaxFoundSymbols = 256;

struct FoundSymbol {
  size_t document = 0;  // index into the `documents` passed to FindSymbols
  OutlineItem item;
  std::string function;  // name of the function that contains the node, if any
};

// Returns the nodes and functions whose names match `query`, best match first.
std::vector<FoundSymbol> FindSymbols(std::span<const Analysis* const> documents,
                                     std::string_view query, size_t limit = kMaxFoundSymbols);

}  // namespace graphdef
