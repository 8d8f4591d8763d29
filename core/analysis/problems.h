// Turns the parser's problems into findings.
#pragma once

#include <set>

#include "core/rules/context.h"

namespace graphdef {

// Of problems that share a cause only the first is reported, so pass blocks in file order.
class ProblemReporter {
 public:
  // Looks for a merge conflict or a cut-off end. Show it every block with problems first.
  void Survey(const Block& block, const Document& document);
  bool has_follow_on_errors() const { return conflict_ || cut_; }
  // Whether a finding only follows from one of those two.
  bool IsFollowOnError(const Finding& finding) const;

  void Report(const Block& block, RuleContext& context);

 private:
  std::set<Cause> seen_;
  std::optional<Span> conflict_;
  std::optional<Offset> cut_;
};

}  // namespace graphdef
