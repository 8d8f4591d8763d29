// The requests that list symbols: the outline, workspace symbols and the call hierarchy.
#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/features/call_hierarchy.h"
#include "core/features/outline.h"
#include "core/features/support/shortlist.h"
#include "protocol/uri.h"
#include "server/lsp/binary_view.h"
#include "server/lsp/feature.h"
#include "server/lsp/symbol_index.h"

namespace graphdef::features {
namespace {

// Returns the LSP SymbolKind, using only values that every client supports.
int SymbolKind(OutlineKind kind) {
  switch (kind) {
    case OutlineKind::kGraph:
      return 2;  // Module
    case OutlineKind::kNameScope:
      return 3;  // Namespace
    case OutlineKind::kConstant:
      return 14;  // Constant
    case OutlineKind::kFunction:
      return 12;  // Function
    case OutlineKind::kSignature:
      return 11;  // Interface
    case OutlineKind::kOmission:
      return 18;  // Array
    case OutlineKind::kNode:
      break;
  }
  return 13;  // Variable
}

// Converts `item` to an LSP DocumentSymbol, which also has most fields of a CallHierarchyItem.
Json ToSymbol(const OpenDocument& document, const OutlineItem& item) {
  Json symbol;
  symbol["name"] = item.name;
  symbol["detail"] = item.detail;
  symbol["kind"] = SymbolKind(item.kind);
  symbol["range"]["start"] = document.ToPosition(item.span.begin);
  symbol["selectionRange"] = document.ToRange(item.name_span);
  for (const OutlineItem& child : item.children) {
    symbol["children"].push_back(ToSymbol(document, child));
  }
  symbol["range"]["end"] = document.ToPosition(item.span.end);
  return symbol;
}

Json ToInformation(const OpenDocument& document, const OutlineItem& item, Span span,
                   const std::string& container) {
  Json symbol;
  symbol["name"] = item.name;
  symbol["kind"] = SymbolKind(item.kind);
  symbol["location"] = document.ToLocation(span);
  if (!container.empty()) symbol["containerName"] = container;
  return symbol;
}

// Flattens the outline for clients without nested symbols, and leaves out the name scopes.
void Flatten(const OpenDocument& document, const std::vector<OutlineItem>& items,
             const std::string& container, Json& symbols) {
  for (const OutlineItem& item : items) {
    const bool is_listed = item.kind != OutlineKind::kNameScope;
    if (is_listed) symbols.push_back(ToInformation(document, item, item.span, container));
    Flatten(document, item.children, is_listed ? item.name : container, symbols);
  }
}

Json DocumentSymbols(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  const std::vector<OutlineItem> items =
      Outline(document.analysis(), kMaxOutlineItems, session.interrupt());
  Json symbols = Json::array();
  if (session.client().Has("textDocument.documentSymbol.hierarchicalDocumentSymbolSupport")) {
    for (const OutlineItem& item : items) symbols.push_back(ToSymbol(document, item));
  } else {
    Flatten(document, items, "", symbols);
  }
  return symbols;
}

Json ToInformation(const SymbolIndex::Match& match, const ClientCapabilities& client) {
  const SymbolIndex::Symbol& found = *match.symbol;
  std::string uri = UriOfPath(*match.path);
  const Json& scheme = client.At("experimental.graphdefBinaryScheme");
  if (match.file->is_binary && scheme.is_string()) {
    uri.replace(0, uri.find(':'), scheme.get<std::string>());
  }
  Json symbol;
  symbol["name"] = found.name;
  symbol["kind"] = SymbolKind(found.kind);
  symbol["location"]["uri"] = uri;
  Json& range = symbol["location"]["range"];
  range["start"] = {{"line", found.start.line}, {"character", found.start.column}};
  range["end"] = {{"line", found.end.line}, {"character", found.end.column}};
  if (found.function >= 0) symbol["containerName"] = match.file->symbols[found.function].name;
  return symbol;
}

// Answers `workspace/symbol` from the open documents, and from the workspace's other files.
class WorkspaceSymbols {
 public:
  explicit WorkspaceSymbols(ColumnUnit unit) : index_(unit, {}) {}

  Json Answer(Session& session, const std::string& query) {
    UpdateIndex(session);
    const std::vector<OpenDocument*> documents = session.documents();
    std::vector<const Analysis*> analyses;
    analyses.reserve(documents.size());
    for (const OpenDocument* document : documents) analyses.push_back(&document->analysis());

    const NameMatcher matcher(query);
    Shortlist<Json> best(kMaxFoundSymbols);
    const auto add = [&](const std::string& name, Json symbol) {
      best.Add({.closeness = matcher.Match(name).value_or(Closeness::kScattered)},
               std::move(symbol));
    };
    for (const FoundSymbol& found : FindSymbols(analyses, query)) {
      add(found.item.name, ToInformation(*documents[found.document], found.item,
                                         found.item.name_span, found.function));
    }
    for (const SymbolIndex::Match& match : index_.Find(query, kMaxFoundSymbols)) {
      add(match.symbol->name, ToInformation(match, session.client()));
    }
    return best.Take();
  }

 private:
  void UpdateIndex(Session& session) {
    const auto normal_path = [](std::string_view uri) {
      return std::filesystem::path(PathOfUri(FileUriOf(uri)).value_or(""))
          .lexically_normal()
          .string();
    };
    std::vector<std::string> folders;
    for (const std::string& uri : session.folder_uris()) {
      if (std::string path = normal_path(uri); !path.empty()) folders.push_back(std::move(path));
    }
    std::set<std::string> open;
    for (const OpenDocument* document : session.documents())
      open.insert(normal_path(document->uri()));
    index_.Update(folders, open, session.interrupt());
    if (has_reported_omissions_) return;
    const std::string omissions = index_.Omissions();
    if (omissions.empty()) return;
    session.Commit();  // A cancelled request's messages are dropped.
    session.ShowMessage(MessageType::kInfo, omissions);
    has_reported_omissions_ = true;
  }

  SymbolIndex index_;
  bool has_reported_omissions_ = false;
};

// Returns an LSP CallHierarchyItem. Its `data` identifies the scope by graph index and function
// name, since the text may be edited while the editor shows the hierarchy.
Json ToCallItem(const OpenDocument& document, const Scope& scope) {
  Json item = ToSymbol(document,
                       scope.function != nullptr ? ItemOf(*scope.function) : ItemOf(*scope.graph));
  item["uri"] = document.uri();
  const auto graphs = scope.model->graphs();
  item["data"]["graph"] = std::ranges::find(graphs, scope.graph) - graphs.begin();
  if (scope.function != nullptr) item["data"]["function"] = scope.function->name();
  return item;
}

const Scope* ScopeOfCallItem(const OpenDocument& document, const Json& params) {
  const auto graphs = document.analysis().model().graphs();
  const int64_t index = IntMember(params, "item.data.graph");
  if (index < 0 || index >= std::ssize(graphs)) return nullptr;
  if (Member(params, "item.data.function").is_null()) return &graphs[index]->scope;
  const Function* function =
      graphs[index]->FindFunction(StringMember(params, "item.data.function"));
  return function != nullptr ? &function->scope : nullptr;
}

Json PrepareCallHierarchy(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  const Scope* scope = CallableAt(document.analysis(), document.Cursor(params));
  return scope != nullptr ? Json::array({ToCallItem(document, *scope)}) : Json();
}

Json Calls(Session& session, const Json& params, bool incoming) {
  const OpenDocument& document = session.DocumentAt(StringMember(params, "item.uri"));
  Json calls = Json::array();
  const Scope* scope = ScopeOfCallItem(document, params);
  if (scope == nullptr) return calls;
  size_t count = 0;
  for (const CallSites& sites : incoming ? IncomingCalls(*scope) : OutgoingCalls(*scope)) {
    count += sites.spans.size();
    Json call;
    call[incoming ? "from" : "to"] = ToCallItem(document, *sites.other);
    for (const Span span : sites.spans) call["fromRanges"].push_back(document.ToRange(span));
    calls.push_back(std::move(call));
  }
  if (count >= kMaxCallSites) session.ReportLimit(document, kMaxCallSites, "calls");
  return calls;
}

void InstallSymbols(Registry& registry) {
  registry.Advertise("documentSymbolProvider", true);
  registry.OnLongRequest("textDocument/documentSymbol", DocumentSymbols);
  registry.Advertise("workspaceSymbolProvider", true);
  const auto symbols = std::make_shared<WorkspaceSymbols>(ColumnUnitOf(registry.client()));
  registry.OnLongRequest("workspace/symbol", [symbols](Session& session, const Json& params) {
    return symbols->Answer(session, StringMember(params, "query"));
  });
  registry.Advertise("callHierarchyProvider", true);
  registry.OnRequest("textDocument/prepareCallHierarchy", PrepareCallHierarchy);
  registry.OnRequest("callHierarchy/incomingCalls", [](Session& session, const Json& params) {
    return Calls(session, params, /*incoming=*/true);
  });
  registry.OnRequest("callHierarchy/outgoingCalls", [](Session& session, const Json& params) {
    return Calls(session, params, /*incoming=*/false);
  });
}

}  // namespace

extern const Feature kSymbols{InstallSymbols};

}  // namespace graphdef::features
