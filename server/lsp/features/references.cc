// References, document highlights and rename.
#include "core/names/references.h"

#include <nlohmann/json.hpp>

#include "core/refactor/rename.h"
#include "server/lsp/feature.h"

namespace graphdef::features {
namespace {

constexpr int kRead = 2;  // DocumentHighlightKind
constexpr int kWrite = 3;

std::optional<WrittenName> NameAtCursor(const OpenDocument& document, const Json& params) {
  return WrittenNameAt(document.analysis().model(), document.Cursor(params));
}

Json References(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  const std::optional<WrittenName> written = NameAtCursor(document, params);
  if (!written) return nullptr;
  const bool with_definition = Member(params, "context.includeDeclaration") == true;
  Json locations = Json::array();
  for (const Occurrence& occurrence : FindOccurrences(written->name)) {
    if (with_definition || !occurrence.is_definition) {
      locations.push_back(document.ToLocation(occurrence.span));
    }
  }
  return locations;
}

Json Highlights(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  const std::optional<WrittenName> written = NameAtCursor(document, params);
  if (!written) return nullptr;
  Json highlights = Json::array();
  for (const Occurrence& occurrence : FindOccurrences(written->name)) {
    highlights.push_back({{"range", document.ToRange(occurrence.span)},
                          {"kind", occurrence.is_definition ? kWrite : kRead}});
  }
  return highlights;
}

Json PrepareRename(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  const std::optional<WrittenName> written = NameAtCursor(document, params);
  if (!written) return nullptr;
  refactor::RequireRenamable(written->name);
  // Editors refuse a range that the cursor is not in, as it may be on a port or on `loc:@`.
  const Offset cursor = document.Cursor(params);
  const Span span{std::min(written->span.begin, cursor), std::max(written->span.end, cursor)};
  return {{"range", document.ToRange(span)}, {"placeholder", written->name.text}};
}

Json Rename(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  const std::optional<WrittenName> written = NameAtCursor(document, params);
  if (!written) throw InputError("put the cursor on the name of a node, argument or function");
  return session.ToWorkspaceEdit(
      document,
      refactor::Rename(document.analysis(), written->name, StringMember(params, "newName")).edits);
}

void InstallReferences(Registry& registry) {
  registry.Advertise("referencesProvider", true);
  registry.OnRequest("textDocument/references", References);
  registry.Advertise("documentHighlightProvider", true);
  registry.OnRequest("textDocument/documentHighlight", Highlights);
  const bool prepares = registry.client().Has("textDocument.rename.prepareSupport");
  registry.Advertise(prepares ? "renameProvider.prepareProvider" : "renameProvider", true);
  registry.OnRequest("textDocument/prepareRename", PrepareRename);
  registry.OnRequest("textDocument/rename", Rename);
}

}  // namespace

extern const Feature kReferences{InstallReferences};

}  // namespace graphdef::features
