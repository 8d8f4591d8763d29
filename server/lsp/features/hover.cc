#include "core/features/hover.h"

#include <nlohmann/json.hpp>

#include "server/lsp/feature.h"
#include "server/lsp/source_links.h"

namespace graphdef::features {
namespace {

Json AnswerHover(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  std::optional<Hover> hover = HoverAt(document.analysis(), document.Cursor(params));
  if (!hover) return nullptr;
  AddSourceRow(document, hover->card);
  const bool markdown = session.client().Lists("textDocument.hover.contentFormat", "markdown");
  return {{"contents",
           {{"kind", markdown ? "markdown" : "plaintext"},
            {"value", markdown ? ToMarkdown(hover->card) : ToPlainText(hover->card)}}},
          {"range", document.ToRange(hover->span)}};
}

void InstallHover(Registry& registry) {
  registry.Advertise("hoverProvider", true);
  registry.OnRequest("textDocument/hover", AnswerHover);
}

}  // namespace

extern const Feature kHover{InstallHover};

}  // namespace graphdef::features
