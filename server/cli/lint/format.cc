#include "server/cli/lint/format.h"

#include "core/text/quote.h"

namespace graphdef::lint {

Region LintedFile::RegionOf(Span span) const {
  if (origin.binary && !unfolded) unfolded.emplace(document);
  const auto position_of = [&](Offset offset) {
    return unfolded ? unfolded->PositionOf(offset) : ShownPosition(document, offset);
  };
  const Position begin = position_of(span.begin);
  const Position end = position_of(span.end);
  return {begin.line + 1, begin.column + 1, end.line + 1, end.column + 1};
}

std::string PlaceByName(const Finding& finding) {
  std::vector<std::string> parts;
  if (finding.function) parts.push_back("function " + Quoted(*finding.function));
  if (finding.node) parts.push_back("node " + Quoted(*finding.node));
  return Joined(parts);
}

}  // namespace graphdef::lint
