#include "server/lsp/feature.h"

#include <nlohmann/json.hpp>

namespace graphdef {

void Session::ShowMessage(MessageType type, std::string_view text) {
  Notify("window/showMessage", {{"type", static_cast<int>(type)}, {"message", text}});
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
