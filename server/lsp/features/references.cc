// References, document highlights and rename.
#include "core/names/references.h"

#include <nlohmann/json.hpp>

#include "core/names/name_at.h"
#include "core/refactor/rename.h"
#include "server/lsp/feature.h"

namespace graphdef::features {
namespace {

constexpr int kRead = 2;  // DocumentHighlightKind
constexpr int kWrite = 3;

// References and rename do not start from a serialized message or from a control output.
std::optional<NameUse> NameAtCursor(const OpenDocument& document, const Json& params) {
  std::optional<NameUse> use = NameAt(document.analysis().model(), document.Cursor(params));
  if (use && (use->is_serialized || use->name.kind == NameKind::kControlOutput)) use.reset();
  return use;
}

Json References(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  const std::optional<NameUse> use = NameAtCursor(document, params);
  if (!use) return nullptr;
  const bool with_definition = Member(params, "context.includeDeclaration") == true;
  Json locations = Json::array();
  for (const Occurrence& occurrence : FindOccurrences(use->name)) {
    if (with_definition || !occurrence.is_definition) {
      locations.push_back(document.ToLocation(occurrence.span));
    }
  }
  return locations;
}

Json Highlights(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  const std::optional<NameUse> use = NameAtCursor(document, params);
  if (!use) return nullptr;
  Json highlights = Json::array();
  for (const Occurrence& occurrence : FindOccurrences(use->name)) {
    highlights.push_back({{"range", document.ToRange(occurrence.span)},
                          {"kind", occurrence.is_definition ? kWrite : kRead}});
  }
  return highlights;
}

Json PrepareRename(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  const std::optional<NameUse> use = NameAtCursor(document, params);
  if (!use) return nullptr;
  refactor::RequireRenamable(use->name);
  // Editors refuse a range that the cursor is not in, as it may be on a port or on `loc:@`.
  const Offset cursor = document.Cursor(params);
  const Span span{std::min(use->span.begin, cursor), std::max(use->span.end, cursor)};
  return {{"range", document.ToRange(span)}, {"placeholder", use->name.text}};
}

Json Rename(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  const std::optional<NameUse> use = NameAtCursor(document, params);
  if (!use) throw InputError("put the cursor on the name of a node, argument or function");
  const refactor::Refactoring result =
      refactor::Rename(document.analysis(), use->name, StringMember(params, "newName"));
  for (const std::string& note : result.notes) session.ShowMessage(MessageType::kInfo, note);
  return session.ToWorkspaceEdit(document, result.edits);
}

void InstallReferences(Registry& registry) {
  registry.Advertise("referencesProvider", true);
  registry.OnRequest("textDocument/references", References);
  registry.Advertise("documentHighlightProvider", true);
  registry.OnRequest("textDocument/documentHighlight", Highlights);
  const bool prepares = registry.client().Has("textDocument.rename.prepareSupport");
  registry.Advertise(prepares ? "renameProvider.prepareProvider" : "renameProvider", true);
  registry.OnRequest("textDocument/prepareRename", PrepareRename);
  registry.OnLongRequest("textDocument/rename", Rename);
}

}  // namespace

extern const Feature kReferences{InstallReferences};

}  // namespace graphdef::features
