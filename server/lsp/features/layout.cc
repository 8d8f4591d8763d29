// Formatting, folding and selection ranges. They need only the syntax, so they work on any protobuf
// text file.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/analysis/analysis.h"
#include "core/features/folding.h"
#include "core/features/format.h"
#include "core/features/selection.h"
#include "server/lsp/feature.h"

namespace graphdef::features {
namespace {

Json FormatDocument(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  if (!document.why_unreadable().empty()) return Json::array();
  return document.ToTextEdits(Format(document.analysis().document()).edits);
}

Json FormatRange(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  const Span span = document.SpanOf(Member(params, "range"));
  if (!document.why_unreadable().empty()) return Json::array();
  return document.ToTextEdits(Format(document.analysis().document(), span).edits);
}

Json FoldingRanges(Session& session, const Json& params) {
  constexpr size_t kMaxFolds = 50'000;
  size_t limit = kMaxFolds;
  if (const Json& wish = session.client().At("textDocument.foldingRange.rangeLimit");
      wish.is_number_unsigned()) {
    limit = std::min(limit, wish.get<size_t>());
  }
  Json ranges = Json::array();
  const Document& document = session.DocumentOf(params).analysis().document();
  for (const Fold& fold : Folds(document, limit, session.interrupt())) {
    Json range;
    range["startLine"] = fold.first_line;
    range["endLine"] = fold.last_line;
    if (fold.is_comment) range["kind"] = "comment";
    ranges.push_back(std::move(range));
  }
  if (ranges.size() >= kMaxFolds)
    session.ReportLimit(session.DocumentOf(params), kMaxFolds, "folds");
  return ranges;
}

Json SelectionRanges(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  Json selections = Json::array();
  for (const Json& position : Member(params, "positions")) {
    Json* link = &selections.emplace_back();
    for (const Span span :
         SelectionSpans(document.analysis().document(), document.OffsetOf(position))) {
      if (!link->is_null()) link = &(*link)["parent"];
      (*link)["range"] = document.ToRange(span);
    }
  }
  return selections;
}

void InstallLayout(Registry& registry) {
  registry.Advertise("documentFormattingProvider", true);
  registry.OnLongRequest("textDocument/formatting", FormatDocument);
  registry.Advertise("documentRangeFormattingProvider", true);
  registry.OnLongRequest("textDocument/rangeFormatting", FormatRange);
  registry.Advertise("foldingRangeProvider", true);
  registry.OnLongRequest("textDocument/foldingRange", FoldingRanges);
  registry.Advertise("selectionRangeProvider", true);
  registry.OnRequest("textDocument/selectionRange", SelectionRanges);
}

}  // namespace

extern const Feature kLayout{InstallLayout};

}  // namespace graphdef::features
