#include "server/cli/lint/format.h"

#include "core/text/quote.h"

namespace graphdef::lint {

Region LintedFile::RegionOf(Span span) const {
  const Position begin = ShownPosition(document, span.begin);
  const Position end = ShownPosition(document, span.end);
  return {begin.line + 1, begin.column + 1, end.line + 1, end.column + 1};
}

std::string PlaceByName(const Finding& finding) {
  std::vector<std::string> parts;
  if (finding.function) parts.push_back("function " + Quoted(*finding.function));
  if (finding.node) parts.push_back("node " + Quoted(*finding.node));
  return Joined(parts);
}

}  // namespace graphdef::lint
