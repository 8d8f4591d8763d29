// Finds the comments that belong to the fields of a node, so that a fix can keep them together.
#pragma once

#include <vector>

#include "core/graph/node_syntax.h"

namespace graphdef {

// A comment belongs to the line that it ends, or else to the next line with a token. Suppression
// comments follow the same rule. The comments above a node, and the one after a node that is
// written on one line, belong to the whole node and are left out.
class NodeComments {
 public:
  // One line with tokens. Where it has no comment, the span is empty and marks the place for one.
  struct Line {
    Span tokens;
    Span above;  // Whole lines, with their line ends.
    Span after;  // From the end of the last token to the end of the comment.
  };

  // `node` must outlive this object.
  explicit NodeComments(const NodeSyntax& node);

  // Returns whether a comment belongs to any line of `field`.
  bool AreOn(Field field) const;
  // Returns the line that holds all of `field` and no other field, or null if there is none.
  const Line* OwnLine(Field field) const;
  const Line& last_line() const { return lines_.back(); }

 private:
  std::vector<Line>::const_iterator LineAt(Offset offset) const;

  const Tree& tree_;
  std::vector<Line> lines_;
  // A `/* */` comment can stand anywhere in a line and span lines, so its owner is unknown.
  bool has_block_comment_ = false;
};

}  // namespace graphdef
