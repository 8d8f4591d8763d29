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
  kOmission,  // stands for what the limit left out
};

// The texts are printable, and the name is never blank.
struct OutlineItem {
  std::string name;
  std::string detail;
  OutlineKind kind = OutlineKind::kNode;
  Span span;
  Span name_span;  // inside `span`
  std::vector<OutlineItem> children;
};

OutlineItem ItemOf(const Node& node);          // under its full name
OutlineItem ItemOf(const Function& function);  // without children
OutlineItem ItemOf(const Graph& graph);        // likewise

inline constexpr size_t kMaxOutlineItems = 20'000;

// In file order. Neighbouring nodes that share a name scope are nested in it. Lists at most
// `limit` nodes, and as many functions.
std::vector<OutlineItem> Outline(const Analysis& analysis, size_t limit = kMaxOutlineItems,
                                 const Interrupt& interrupt = {});

struct FoundSymbol {
  size_t document = 0;  // an index into those searched
  OutlineItem item;
  std::string function;  // that holds the node, if one does
};

// The nodes and functions whose names match `query`, best first.
std::vector<FoundSymbol> FindSymbols(std::span<const Analysis* const> documents,
                                     std::string_view query, size_t limit = 256);

}  // namespace graphdef
