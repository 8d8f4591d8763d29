#include "tests/fuzz/requests.h"

#include <string>

namespace graphdef::fuzz {
namespace {

// Each row has an LSP method or command, and optionally the params that are specific to it.
constexpr const char* kMethods =
    R"json([
  ["textDocument/hover"], ["textDocument/completion"], ["textDocument/definition"],
  ["textDocument/references", {"context": {"includeDeclaration": true}}],
  ["textDocument/documentHighlight"], ["textDocument/prepareRename"],
  ["textDocument/rename", {"newName": "renamed"}], ["textDocument/documentSymbol"],
  ["workspace/symbol", {"query": "a"}], ["textDocument/prepareCallHierarchy"],
  ["callHierarchy/incomingCalls"], ["callHierarchy/outgoingCalls"],
  ["textDocument/formatting"], ["textDocument/rangeFormatting"], ["textDocument/foldingRange"],
  ["textDocument/selectionRange"], ["textDocument/semanticTokens/full"],
  ["textDocument/semanticTokens/range"], ["textDocument/inlayHint"], ["textDocument/codeAction"],
  ["textDocument/codeAction", {"context": {"only": ["source"]}}],
  ["graphdef/explorer", {}], ["graphdef/nodeAt", {}], ["graphdef/nodeRange", {"node": "a"}],
  ["graphdef/reword", {"messages": ["pass --target tensorflow@2.4, or run `edit strip --devices`"]}],
  ["graphdef/view", {"depth": 2}], ["graphdef/view", {"mode": "overview", "maxBoxes": 5}],
  ["graphdef.fixAll"], ["graphdef.query", {"pattern": "x@_(..., _[T=float]->(_), ...)"}],
  ["graphdef.locate", {"log": "Node 'y': {{function_node Twice}} {{node sum}}"}],
  ["graphdef.functionBody", {"function": "Twice", "attrs": ["T=DT_FLOAT"]}],
  ["graphdef.edit.renameScope", {"from": "x", "to": "y/z"}], ["graphdef.edit.extract"],
  ["graphdef.edit.extract", {"inputs": ["x"], "keepInitializers": true}],
  ["graphdef.edit.bypass"], ["graphdef.edit.bypass", {"pattern": "Identity|Neg|Sqrt"}],
  ["graphdef.edit.strip", {"what": ["devices", "colocations", "output-shapes", "debug-info",
                                    "default-attrs"]}],
  ["graphdef.edit.strip", {"what": ["unused-nodes", "unused-functions"], "outputs": ["x"]}],
  ["graphdef.edit.sort"], ["graphdef.edit.mendRefOps"], ["graphdef.edit.removeOutputs"],
  ["graphdef.edit.inline"], ["graphdef.edit.optimize"], ["graphdef.cost"],
  ["graphdef.edit.setInput", {"values": ["x=1"]}],
  ["graphdef.edit.setShape", {"shapes": ["x=-1,3"]}],
  ["graphdef.edit.rewire", {"from": "y", "to": "x"}], ["graphdef.edit.rewire", {"dropout": true}],
  ["graphdef.edit.replaceInput", {"function": "Outer", "input": "a", "value": "1"}],
  ["graphdef.edit.swapBody", {"function": "Outer", "body": ")json"
    "node { name: 'a' op: '_Arg' attr { key: 'T' value { type: DT_FLOAT } }"
    " attr { key: 'index' value { i: 0 } } }"
    "node { name: 'b_RetVal' op: '_Retval' input: 'a' attr { key: 'T' value { type: DT_FLOAT } }"
    " attr { key: 'index' value { i: 0 } } }\"}]]";

const Json& Rows() {
  static const Json kRows = Json::parse(kMethods);
  return kRows;
}

}  // namespace

size_t RequestCount() { return Rows().size(); }

Json RequestAt(size_t index, const Json& position) {
  const Json& row = Rows()[index % RequestCount()];
  const std::string method = row[0];
  const Json range = {{"start", position}, {"end", {{"line", 1000}, {"character", 0}}}};
  Json params = row.size() > 1 ? row[1] : Json::object();
  if (method.starts_with("callHierarchy/")) {
    params["item"] = {{"uri", kUri}, {"range", range}, {"selectionRange", range}};
  } else {
    params["textDocument"]["uri"] = kUri;
    params["position"] = position;
  }
  if (method.ends_with("selectionRange")) params["positions"].push_back(position);
  if (method.starts_with("textDocument/")) params["range"] = range;
  if (!method.starts_with("graphdef.")) return {{"method", method}, {"params", params}};
  return {{"method", "workspace/executeCommand"},
          {"params", {{"command", method}, {"arguments", Json::array({params})}}}};
}

}  // namespace graphdef::fuzz
