#include "server/io/explorer_page.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <vector>

#include "core/text/quote.h"

namespace graphdef {
namespace {

// The policy forbids every request, so the page cannot reach the network whatever a model holds.
constexpr std::string_view kExplorerPage = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>Graph</title>
<style>{}</style>
</head>
<body>
<noscript>This picture of a model needs JavaScript.</noscript>
<script id="model" type="application/json">{}</script>
<script>{}</script>
<script id="notices" type="text/plain">
{}</script>
</body>
</html>
)";

Json NameOrNull(const std::optional<std::string>& name) { return name ? Json(*name) : Json(); }

template <typename Item, typename Convert>
Json ArrayOf(const std::vector<Item>& items, Convert convert) {
  Json::array_t array;
  array.reserve(items.size());
  for (const Item& item : items) array.push_back(convert(item));
  return array;
}

Json TextPairJson(const std::pair<std::string, std::string>& pair) {
  return Json::array({pair.first, pair.second});
}

Json TerminalJson(const ExplorerData::Terminal& terminal) {
  return {{"name", terminal.name}, {"node", terminal.node}, {"port", terminal.port}};
}

// A node is an array, since keys would be most of a large graph's JSON.
Json VertexJson(const ExplorerData::Vertex& node) {
  return Json::array({node.name, node.type, node.line, node.inputs, node.outputs});
}

Json CalleeJson(const ExplorerData::Callee& callee) {
  return {{"attr", callee.attr}, {"scope", callee.scope}, {"direct", callee.is_direct}};
}

Json TypeJson(const ExplorerData::Type& type) {
  return {{"op", type.op},
          {"device", type.device},
          {"attrs", ArrayOf(type.attrs, TextPairJson)},
          {"inputNames", type.input_names},
          {"callees", ArrayOf(type.callees, CalleeJson)},
          {"value", type.value}};
}

Json BodyJson(const ExplorerData::Body& body) {
  return {{"function", NameOrNull(body.function)},
          {"nodes", ArrayOf(body.nodes, VertexJson)},
          {"arguments", body.arguments},
          {"results", ArrayOf(body.results, TerminalJson)},
          {"setup", body.setup}};
}

Json SignatureJson(const ExplorerData::Signature& signature) {
  return {{"name", signature.name},
          {"inputs", ArrayOf(signature.inputs, TerminalJson)},
          {"outputs", ArrayOf(signature.outputs, TerminalJson)}};
}

Json MarkJson(const ExplorerData::Mark& mark) {
  return {{"function", NameOrNull(mark.function)},
          {"node", mark.node},
          {"kind", mark.kind},
          {"code", mark.code},
          {"message", mark.message}};
}

Json VisitJson(const ExplorerData::Visit& visit) {
  return Json::array({visit.call, visit.scope, visit.node});
}

Json AmountJson(const ExplorerData::Measure::Amount& amount) {
  return Json::array({VisitJson(amount.visit), amount.value, amount.is_partial});
}

Json MeasureJson(const ExplorerData::Measure& measure) {
  return {{"name", measure.name}, {"amounts", ArrayOf(measure.amounts, AmountJson)}};
}

// Escapes every `<`, with which a name could end the script element or start a comment in it.
std::string ScriptText(std::string_view json) {
  std::string text;
  text.reserve(json.size());
  for (const char c : json) {
    if (c == '<') {
      text += "\\u003c";
    } else {
      text += c;
    }
  }
  return text;
}

}  // namespace

Json ExplorerJson(const ExplorerData& data) {
  return {{"scopes", ArrayOf(data.scopes, BodyJson)},
          {"types", ArrayOf(data.types, TypeJson)},
          {"tensors", ArrayOf(data.tensors, TextPairJson)},
          {"signatures", ArrayOf(data.signatures, SignatureJson)},
          {"marks", ArrayOf(data.marks, MarkJson)},
          {"measures", ArrayOf(data.measures, MeasureJson)},
          {"calls", ArrayOf(data.calls, VisitJson)}};
}

std::string ExplorerPage(const ExplorerData& data, const PageOptions& options) {
  const Json start = {
      {"function", options.function ? Json(ExplorerName(*options.function)) : Json()},
      {"node", options.node ? Json(ExplorerName(*options.node)) : Json()},
      {"nameScope", ExplorerName(options.name_scope)}};
  const Json settings = {
      {"depth", options.depth}, {"maxBoxes", options.max_boxes}, {"hasLines", options.has_lines}};
  const Json page = {{"title", Printable(options.title)},
                     {"start", start},
                     {"settings", settings},
                     {"data", ExplorerJson(data)}};
  return fmt::format(kExplorerPage, EmbeddedExplorerStyle(), ScriptText(Serialize(page)),
                     EmbeddedExplorerScript(), EmbeddedExplorerNotices());
}

}  // namespace graphdef
