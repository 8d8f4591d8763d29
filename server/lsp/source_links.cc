#include "server/lsp/source_links.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/analysis/analysis.h"
#include "core/text/quote.h"
#include "protocol/uri.h"
#include "server/lsp/binary_view.h"

namespace graphdef {
namespace {

Json SourceLocation(const SourceLine& source) {
  if (source.path.empty()) return nullptr;
  const Json start = {{"line", source.frame.line - 1}, {"character", 0}};
  return {{"uri", UriOfPath(source.path)}, {"range", {{"start", start}, {"end", start}}}};
}

}  // namespace

SourceLines SourceLinesOf(const OpenDocument& document) {
  const Analysis& analysis = document.analysis();
  return {analysis.document(), &analysis.model(), PathOfUri(FileUriOf(document.uri())).value_or(""),
          document.roots()};
}

Json SourceJson(const SourceLine& source) {
  const auto& [file, line, function] = source.frame;
  return {{"file", file},
          {"line", line},
          {"function", function.empty() ? Json() : Json(function)},
          {"location", SourceLocation(source)}};
}

void AddSourceRow(const OpenDocument& document, Card& card) {
  if (card.node == nullptr) return;
  const std::optional<SourceLine> source = SourceLinesOf(document).Of(*card.node);
  if (!source) return;
  card.Add("Made at", ToString(*source));
  if (source->path.empty()) return;
  card.rows.back().items[0].link =
      fmt::format("{}#L{}", UriOfPath(source->path), source->frame.line);
}

void AddSourceNote(const SourceLine& source, const ClientCapabilities& client, Json& diagnostic) {
  const std::string note = "the node was made at " + Printable(ToString(source));
  if (source.path.empty() || !client.Has("textDocument.publishDiagnostics.relatedInformation")) {
    diagnostic["message"].get_ref<std::string&>() += "\n" + note;
  } else {
    diagnostic["relatedInformation"].push_back(
        {{"location", SourceLocation(source)}, {"message", note}});
  }
}

}  // namespace graphdef
