// Turns the parser's problems into findings.
#pragma once

#include <set>

#include "core/rules/context.h"

namespace graphdef {

// When several parse problems have the same cause, only the first is reported, so blocks must be
// passed in file order.
class ProblemReporter {
 public:
  // Records whether the block has a merge conflict marker or shows that the file is truncated. Call
  // this for every block with parse problems before calling Report().
  void Survey(const Block& block, const Document& document);
  bool has_follow_on_errors() const { return conflict_ || cut_; }
  // Returns true if the finding is probably just a consequence of a merge conflict or truncation.
  bool IsFollowOnError(const Finding& finding) const;

  void Report(const Block& block, RuleContext& context);

 private:
  std::set<Cause> seen_;
  std::optional<Span> conflict_;
  std::optional<Offset> cut_;
};

}  // namespace graphdef
