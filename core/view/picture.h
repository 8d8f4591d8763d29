// A small part of a graph as boxes and arrows, ready for a layout program.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/rules/finding.h"
#include "core/text/span.h"

namespace graphdef {

// Layout time grows much faster than the picture, so its size is always capped.
inline constexpr size_t kDefaultMaxBoxes = 150;
inline constexpr size_t kMostBoxes = 2000;
inline constexpr size_t kArrowsPerBox = 3;

enum class BoxKind : uint8_t {
  kNode,
  kNameScope,
  kArgument,   // of the function
  kUndefined,  // an input names it, but nothing has that name
  kMore,       // stands for neighbours that are left out
};

// All text but `name` is printable, on one line and short.
struct Box {
  BoxKind kind = BoxKind::kNode;
  std::string name;  // decoded, so it may hold any bytes
  std::string label;
  std::string detail;  // the op, or how many nodes it holds
  Span span;           // where a click goes
  // The worst error or warning on the node, or on any node of the name scope.
  std::optional<Severity> severity;
  std::string code;
  std::string message;
  bool on_cycle = false;
  bool outside = false;  // of the name scope that is shown
};

// All the data edges, or all the control edges, from one box to another.
struct Arrow {
  size_t from = 0;
  size_t to = 0;
  std::vector<std::string> labels;  // such as `float[?,10]`; a line each
  bool is_control = false;
  bool closes_loop = false;  // from a NextIteration to a Merge, which is legal
  bool on_cycle = false;
};

struct Picture {
  std::string caption;  // says what is shown and what is left out
  std::vector<Box> boxes;
  std::vector<Arrow> arrows;
  std::optional<size_t> focus;  // the box that is or holds the node of interest
  bool is_neighbourhood = false;
};

}  // namespace graphdef
