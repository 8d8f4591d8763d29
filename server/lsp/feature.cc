#include "server/lsp/feature.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "server/lsp/editor_wording.h"

namespace graphdef {

ColumnUnit ColumnUnitOf(const ClientCapabilities& client) {
  return client.Lists("general.positionEncodings", "utf-8") ? ColumnUnit::kByte
                                                            : ColumnUnit::kUtf16;
}

void Session::ShowMessage(MessageType type, std::string_view text) {
  Notify("window/showMessage",
         {{"type", static_cast<int>(type)}, {"message", ForEditor(text, client())}});
}

void Session::ReportLimit(const OpenDocument& document, size_t limit, std::string_view what) {
  const std::string text =
      fmt::format("{}: only {} {} are shown at once", document.uri(), limit, what);
  if (reported_limits_.insert(text).second) ShowMessage(MessageType::kInfo, text);
}

Json Session::ToWorkspaceEdit(const OpenDocument& document, std::span<const TextEdit> edits) const {
  Json result;
  if (client().Has("workspace.workspaceEdit.documentChanges")) {
    Json& change = result["documentChanges"].emplace_back();
    change["textDocument"] = {{"uri", document.uri()}, {"version", document.version()}};
    change["edits"] = document.ToTextEdits(edits);
  } else {
    result["changes"][document.uri()] = document.ToTextEdits(edits);
  }
  return result;
}

void Session::ApplyEdits(const OpenDocument& document, std::string_view label,
                         std::span<const TextEdit> edits) {
  if (!client().Has("workspace.applyEdit")) {
    throw RpcError(ErrorCode::kRequestFailed, "this editor does not let a server edit documents");
  }
  Request("workspace/applyEdit", {{"label", label}, {"edit", ToWorkspaceEdit(document, edits)}},
          [this, label = std::string(label)](const Json& result) {
            if (Member(result, "applied") == true) return;
            ShowMessage(MessageType::kWarning, "The editor did not apply the edit: " + label);
          });
}

}  // namespace graphdef
