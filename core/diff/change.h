// The result of comparing two models. It is plain data, and outlives both.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/text/span.h"

namespace graphdef::diff {

enum class Area : uint8_t { kSignature, kGraph, kWeights, kOther };
inline constexpr std::array<std::string_view, 4> kAreaNames = {"signature", "graph", "weights",
                                                               "other"};
inline std::string_view NameOf(Area area) { return kAreaNames[static_cast<size_t>(area)]; }

struct NodeName {
  std::string function;  // Empty for a node of the top-level graph.
  std::string node;

  auto operator<=>(const NodeName&) const = default;
};

// Where a change is in one of the two models.
struct Place {
  Span span;
  NodeName name;  // The node at `span`. It is empty for other fields, such as a signature's.
  // The nodes that the change is about. It is empty if `name` only shows where the other model has
  // nodes that this one lacks.
  std::vector<NodeName> nodes;
};

// How far the elements of a tensor have moved.
struct Distance {
  int64_t elements = 0;
  int64_t changed = 0;
  int64_t no_longer_finite = 0;    // Elements that have become NaN or infinite.
  double largest = 0;              // The largest absolute difference between finite elements.
  std::optional<double> relative;  // The norm of the difference over that of the old tensor.
};

struct Change {
  Area area = Area::kOther;
  std::string_view kind;  // A string literal, such as "added". docs/diff.md lists them.
  std::string message;    // One printable line.
  std::string layer;      // The name scope of the node or variable.
  bool breaks_clients = false;
  std::optional<Place> old_place;
  std::optional<Place> new_place;
  std::optional<Distance> distance;
};

struct Comparison {
  std::vector<Change> changes;     // Sorted by area.
  std::vector<std::string> notes;  // What could not be compared.
};

}  // namespace graphdef::diff
