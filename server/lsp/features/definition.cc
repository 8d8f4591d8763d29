#include <nlohmann/json.hpp>

#include "core/features/object_link.h"
#include "core/names/name_at.h"
#include "server/lsp/feature.h"

namespace graphdef::features {
namespace {

Json ToLink(const Session& session, const OpenDocument& document, Span origin, Span target) {
  if (!session.client().Has("textDocument.definition.linkSupport")) {
    return Json::array({document.ToLocation(target)});
  }
  const Json range = document.ToRange(target);
  return Json::array({{{"originSelectionRange", document.ToRange(origin)},
                       {"targetUri", document.uri()},
                       {"targetRange", range},
                       {"targetSelectionRange", range}}});
}

// The cursor lands on the name, where rename and `*` expect it.
Span InsideQuotes(const Document& document, Span span) {
  const std::string first = document.Text({span.begin, span.begin + 1});
  if (span.size() < 2 || (first != "\"" && first != "'")) return span;
  return {span.begin + 1, span.end - 1};
}

Json Definition(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  const Analysis& analysis = document.analysis();
  const Offset cursor = document.Cursor(params);
  if (const std::optional<ObjectLink> link = ObjectDefinitionAt(analysis, cursor)) {
    return ToLink(session, document, link->origin, link->target);
  }
  const std::optional<NameUse> use = NameAt(analysis.model(), cursor);
  const std::optional<Span> target = use ? DefinitionOf(*use) : std::nullopt;
  if (!use || !target) return nullptr;
  return ToLink(session, document, use->literal, InsideQuotes(analysis.document(), *target));
}

void InstallDefinition(Registry& registry) {
  registry.Advertise("definitionProvider", true);
  registry.OnRequest("textDocument/definition", Definition);
}

}  // namespace

extern const Feature kDefinition{InstallDefinition};

}  // namespace graphdef::features
