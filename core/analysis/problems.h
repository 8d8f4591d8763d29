// Turns the parser's problems into findings.
#pragma once

#include <set>

#include "core/rules/context.h"

namespace graphdef {

// Of problems that share a cause only the first is reported, so pass blocks in file order.
class ProblemReporter {
 public:
  void Report(const Block& block, RuleContext& context);

  // Takes out the findings that are only echoes of a merge conflict or of a cut-off file.
  void DropEchoes(std::vector<Finding>& findings) const;

 private:
  std::set<Cause> seen_;
  std::optional<Span> conflict_;
  std::optional<Offset> cut_;
};

}  // namespace graphdef
