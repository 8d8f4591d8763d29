// A small part of a graph as boxes and arrows, ready for a layout program such as Graphviz.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/rules/finding.h"
#include "core/text/span.h"

namespace graphdef {

// The size of a picture is always limited, because layout time grows much faster than linearly.
inline constexpr size_t kDefaultMaxBoxes = 150;
inline constexpr size_t kMostBoxes = 2000;
inline constexpr size_t kArrowsPerBox = 3;

enum class BoxKind : uint8_t {
  kNode,
  kNameScope,
  kArgument,   // an argument of the function that is drawn
  kUndefined,  // a name that an input refers to, but that is not defined
  kMore,       // a count of the neighbours that are not shown
};

// `label`, `detail` and `code` are escaped for printing, on one line, and truncated if long.
struct Box {
  BoxKind kind = BoxKind::kNode;
  std::string name;  // the unescaped name, which may hold any bytes
  std::string label;
  std::string detail;  // a node's op, or the number of nodes in a name scope
  Span span;           // the text to jump to when the box is clicked
  // The worst error or warning on the node, or on any node of the name scope.
  std::optional<Severity> severity;
  std::string code;
  std::string message;
  bool on_cycle = false;
  bool outside = false;  // the box is outside the name scope that is shown
};

// All the data edges, or all the control edges, from one box to another.
struct Arrow {
  size_t from = 0;
  size_t to = 0;
  std::vector<std::string> labels;  // one per line, such as `float[?,10]`
  bool is_control = false;
  bool closes_loop = false;  // a while loop's back edge, from a NextIteration to a Merge
  bool on_cycle = false;
};

struct Picture {
  std::string caption;  // says what is shown and what is left out
  std::vector<Box> boxes;
  std::vector<Arrow> arrows;
  std::optional<size_t> focus;  // the box that shows or contains the selected node
  bool is_neighbourhood = false;
};

}  // namespace graphdef
