#include "server/cli/cost_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/cost/scopes.h"
#include "core/support/input_error.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

using cost::Amount;
using cost::BytesText;
using cost::Cost;
using cost::CountText;
using CostTable = std::vector<std::vector<std::string>>;

constexpr size_t kMaxScopeRows = 60;
constexpr size_t kMaxUnknownRows = 10;
constexpr size_t kMaxActivationRows = 5;

int DepthOf(const Cost& cost, std::optional<int64_t> depth) {
  return depth ? static_cast<int>(std::min<int64_t>(*depth, INT32_MAX)) : cost::LayerDepth(cost);
}

CostTable TotalRows(const Cost& cost) {
  const Amount& total = cost.total;
  CostTable rows;
  if (cost.signature.empty()) {
    std::vector<std::string> names;
    for (const Node* output : cost.outputs) names.push_back(Printable(output->name()));
    rows.push_back({"Outputs", Joined(names, ", ", 5)});
  } else {
    rows.push_back({"Signature", Shown(cost.signature)});
  }
  std::vector<std::string> inputs;
  for (const cost::InputShape& input : cost.inputs) {
    inputs.push_back(Printable(input.name) + " " + ToString(input.shape));
  }
  if (!inputs.empty()) rows.push_back({"Inputs", Joined(inputs)});
  rows.push_back({"Parameters", CountText(total.parameters, total.partial_parameters)});
  rows.push_back(
      {"Bytes", BytesText(total.bytes, total.partial_bytes) +
                    (cost.constant_bytes > 0 ? fmt::format(", and {} of other constants",
                                                           BytesText(cost.constant_bytes))
                                             : "")});
  const bool at_most = cost.is_upper_bound && !total.partial_multiply_adds;
  rows.push_back({"Multiply-adds", (at_most ? "at most " : "") +
                                       CountText(total.multiply_adds, total.partial_multiply_adds) +
                                       (at_most ? ", depending on the branches taken" : "")});
  return rows;
}

// Keeps the rows with the largest shares, in their order. A scope is never smaller than one in it.
size_t DropSmallest(std::vector<cost::ScopeCost>& scopes, const Amount& total) {
  if (scopes.size() <= kMaxScopeRows) return 0;
  const auto ratio = [](int64_t part, int64_t whole) {
    return static_cast<double>(part) / static_cast<double>(std::max<int64_t>(whole, 1));
  };
  std::vector<std::pair<double, size_t>> ranked;
  for (const cost::ScopeCost& scope : scopes) {
    ranked.emplace_back(-std::max(ratio(scope.amount.parameters, total.parameters),
                                  ratio(scope.amount.multiply_adds, total.multiply_adds)),
                        ranked.size());
  }
  std::ranges::sort(ranked);
  for (size_t i = kMaxScopeRows; i < ranked.size(); ++i) scopes[ranked[i].second].first = nullptr;
  return std::erase_if(scopes, [](const cost::ScopeCost& scope) { return scope.first == nullptr; });
}

std::string ScopesText(const Cost& cost, int depth) {
  std::vector<cost::ScopeCost> scopes = cost::CostByScope(cost, depth);
  if (scopes.empty()) return "";
  const Amount& total = cost.total;
  const size_t omitted = DropSmallest(scopes, total);
  CostTable rows = {
      {"Scope", "Parameters", "", "Bytes", "Multiply-adds", "", "Largest activation"}};
  for (const auto& [name, level, amount, first] : scopes) {
    rows.push_back(
        {std::string(2 * static_cast<size_t>(level - 1), ' ') +
             Shown(name.substr(name.rfind('/') + 1)),
         CountText(amount.parameters, amount.partial_parameters),
         cost::PercentText(amount.parameters, total.parameters, total.partial_parameters),
         BytesText(amount.bytes, amount.partial_bytes),
         CountText(amount.multiply_adds, amount.partial_multiply_adds),
         cost::PercentText(amount.multiply_adds, total.multiply_adds, total.partial_multiply_adds),
         BytesText(amount.largest_activation, amount.partial_activations)});
  }
  std::string text = "\n" + TableText(rows, "", /*numbers_from=*/1);
  if (omitted > 0) text += fmt::format("and {} smaller ones; --format json lists all\n", omitted);
  return text;
}

std::string ActivationsText(const Cost& cost) {
  CostTable rows;
  for (const auto& [node, call, port, dtype, shape, bytes] : cost.activations) {
    if (rows.size() == kMaxActivationRows) break;
    rows.push_back({fmt::format("{}:{}", Shown(cost::PathOf(cost, *node, call)), port),
                    DataTypeText(dtype), ToString(shape), BytesText(bytes)});
  }
  if (rows.empty()) return "";
  return fmt::format("\nLargest activations{}\n{}",
                     cost.total.partial_activations ? " of known size" : "",
                     TableText(rows, "  ", /*numbers_from=*/3));
}

std::string UnknownsText(const Cost& cost) {
  if (cost.unknowns.empty()) return "";
  std::vector<std::string> lines;
  for (const cost::Unknown& unknown : cost.unknowns) {
    std::string& line = lines.emplace_back(Counted(unknown.nodes, "node") + ": " + unknown.message);
    if (!unknown.shape_of.empty()) {
      line += fmt::format("; give its sizes with --shape {}=...", Printable(unknown.shape_of));
    }
  }
  return "\nNot counted\n  " + Joined(lines, "\n  ", kMaxUnknownRows) + "\n";
}

OrderedJson AmountJson(const Amount& amount) {
  const auto unless = [](bool is_partial, int64_t count) {
    return is_partial ? OrderedJson() : OrderedJson(count);
  };
  return {{"parameters", unless(amount.partial_parameters, amount.parameters)},
          {"bytes", unless(amount.partial_bytes, amount.bytes)},
          {"multiply_adds", unless(amount.partial_multiply_adds, amount.multiply_adds)},
          {"largest_activation", unless(amount.partial_activations, amount.largest_activation)},
          {"counted",
           {{"parameters", amount.parameters},
            {"bytes", amount.bytes},
            {"multiply_adds", amount.multiply_adds},
            {"largest_activation", amount.largest_activation}}}};
}

}  // namespace

Cost CostToReport(const Graph& graph, const cost::Request& request, const Interrupt& interrupt) {
  Cost cost = cost::CostOf(graph, request, interrupt);
  if (cost.outputs.empty()) {
    throw InputError("the graph has no signature and no likely output; name one with --fetch");
  }
  return cost;
}

std::string CostText(const Cost& cost, std::optional<int64_t> depth) {
  return TableText(TotalRows(cost)) + UnknownsText(cost) + ScopesText(cost, DepthOf(cost, depth)) +
         ActivationsText(cost);
}

OrderedJson CostJson(const Cost& cost, std::optional<int64_t> depth,
                     const std::function<void(const Node&, OrderedJson&)>& add_place) {
  OrderedJson json = AmountJson(cost.total);
  json["upper_bound"] = cost.is_upper_bound;
  json["constant_bytes"] = cost.constant_bytes;
  json["signature"] = cost.signature.empty() ? OrderedJson() : OrderedJson(cost.signature);
  json["outputs"] = NamesToJson(cost.outputs);
  for (const char* key : {"inputs", "unknown", "scopes", "activations"}) {
    json[key] = OrderedJson::array();
  }
  const auto add = [&](const char* key, const Node& node, OrderedJson item) {
    const Function* function = node.scope->function;
    item["node"] = node.name();
    item["function"] = function != nullptr ? OrderedJson(function->name()) : OrderedJson();
    if (add_place) add_place(node, item);
    json[key].push_back(std::move(item));
  };
  for (const cost::InputShape& input : cost.inputs) {
    json["inputs"].push_back({{"name", input.name}, {"shape", ToJson(input.shape.view())}});
  }
  for (const auto& [cause, message, nodes, shape_of] : cost.unknowns) {
    add("unknown", *cause,
        {{"message", message},
         {"nodes", nodes},
         {"shape_of", shape_of.empty() ? OrderedJson() : OrderedJson(shape_of)}});
  }
  for (const cost::ScopeCost& scope : cost::CostByScope(cost, DepthOf(cost, depth))) {
    OrderedJson item = {{"name", scope.name}, {"depth", scope.depth}};
    item.update(AmountJson(scope.amount));
    add("scopes", *scope.first, std::move(item));
  }
  for (const auto& [node, call, port, dtype, shape, bytes] : cost.activations) {
    add("activations", *node,
        {{"name", fmt::format("{}:{}", cost::PathOf(cost, *node, call), port)},
         {"dtype", ToJson(dtype)},
         {"shape", ToJson(shape.view())},
         {"bytes", bytes}});
  }
  return json;
}

}  // namespace graphdef
