// textDocument/completion
#include "core/features/completion.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "server/lsp/feature.h"

namespace graphdef::features {
namespace {

constexpr int kSnippetFormat = 2;
constexpr int kAdjustIndentation = 2;
constexpr int kDeprecatedTag = 1;

// Returns the LSP CompletionItemKind, using only values that every client supports.
int ItemKind(CompletionKind kind) {
  switch (kind) {
    case CompletionKind::kField:
      return 5;  // Field
    case CompletionKind::kEnumValue:
      return 13;  // Enum
    case CompletionKind::kOp:
      return 3;  // Function
    case CompletionKind::kFunction:
      return 2;  // Method
    case CompletionKind::kAttr:
      return 10;  // Property
    case CompletionKind::kNode:
    case CompletionKind::kArgument:
      return 6;  // Variable
    case CompletionKind::kValue:
      break;
  }
  return 12;  // Value
}

Json Completion(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  const auto supports = [&](std::string_view name) {
    return session.client().Has(fmt::format("textDocument.completion.completionItem.{}", name));
  };
  const Completions completions = Complete(document.analysis(), document.Cursor(params),
                                           {.snippets = supports("snippetSupport")});
  const bool label_details = supports("labelDetailsSupport");
  const bool insert_modes = supports("insertTextModeSupport");

  Json items = Json::array();
  Span span;
  Json range;  // reused between items, since nearly all replace the same span
  for (const CompletionItem& item : completions.items) {
    if (range.is_null() || item.edit.span != span) {
      span = item.edit.span;
      range = document.ToRange(span);
    }
    Json json;
    json["label"] = item.label;
    json["kind"] = ItemKind(item.kind);
    json["sortText"] = fmt::format("{:04}", items.size());
    json["textEdit"]["range"] = range;
    json["textEdit"]["newText"] = item.edit.text;
    if (!item.other_edits.empty())
      json["additionalTextEdits"] = document.ToTextEdits(item.other_edits);
    if (completions.filter_text) json["filterText"] = *completions.filter_text;
    if (!item.detail.empty()) json["detail"] = item.detail;
    if (label_details && item.kind == CompletionKind::kNode) {
      json["labelDetails"]["description"] = item.detail;
    }
    if (item.is_snippet) json["insertTextFormat"] = kSnippetFormat;
    if (item.is_snippet && insert_modes) json["insertTextMode"] = kAdjustIndentation;
    if (item.is_deprecated && supports("tagSupport")) {
      json["tags"].push_back(kDeprecatedTag);
    } else if (item.is_deprecated && supports("deprecatedSupport")) {
      json["deprecated"] = true;
    }
    items.push_back(std::move(json));
  }
  return {{"isIncomplete", completions.incomplete}, {"items", std::move(items)}};
}

void InstallCompletion(Registry& registry) {
  registry.Advertise("completionProvider.triggerCharacters",
                     Json::array({"\"", ":", "^", "@", "/"}));
  registry.OnRequest("textDocument/completion", Completion);
}

}  // namespace

extern const Feature kCompletion{InstallCompletion};

}  // namespace graphdef::features
