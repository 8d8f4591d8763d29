// `inspect summary`: a graph's inputs, outputs, size and ops.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/inspect/graph_summary.h"
#include "core/text/quote.h"
#include "server/cli/inspection.h"
#include "server/cli/output.h"

namespace graphdef::commands {
namespace {

constexpr size_t kMaxRows = 40;  // rows shown in each section of the text summary

using Table = std::vector<std::vector<std::string>>;
using Tensors = std::vector<GraphSummary::Tensor>;

size_t NodesInFunctions(const Graph& graph) {
  size_t nodes = 0;
  for (const Function* function : graph.functions) nodes += function->scope.nodes.size();
  return nodes;
}

void PrintSection(std::string_view title, Table rows) {
  if (rows.empty()) return;
  const size_t omitted = rows.size() - std::min(rows.size(), kMaxRows);
  rows.resize(rows.size() - omitted);
  Print(fmt::format("\n{}\n", title));
  PrintTable(rows, "  ");
  if (omitted > 0) Print(fmt::format("  and {} more; --format json lists all\n", omitted));
}

Table TensorRows(const Tensors& tensors) {
  Table rows;
  for (const GraphSummary::Tensor& tensor : tensors) {
    rows.push_back({Shown(tensor.name), DataTypeText(tensor.dtype), ToString(tensor.shape),
                    Shown(tensor.label)});
  }
  return rows;
}

Table SignatureRows(const GraphSummary::Signature& signature) {
  Table rows;
  const auto add = [&](std::string_view side, const Tensors& tensors) {
    for (const GraphSummary::Tensor& tensor : tensors) {
      rows.push_back({std::string(side), Shown(tensor.label), Shown(tensor.name),
                      DataTypeText(tensor.dtype), ToString(tensor.shape)});
    }
  };
  add("input", signature.inputs);
  add("output", signature.outputs);
  return rows;
}

Table InitializerRows(const GraphSummary& summary) {
  Table rows;
  for (const GraphInitializer& initializer : summary.initializers) {
    std::vector<std::string> counts;
    for (const auto& [kind, count] : initializer.fills) {
      counts.push_back(Counted(count, NounOf(kind)));
    }
    rows.push_back({Shown(initializer.node->name()), Shown(initializer.node->op()),
                    (initializer.is_restore_op ? "restores " : "fills ") + Joined(counts) +
                        (initializer.is_run_by_loader ? "; the loader runs it" : "")});
  }
  return rows;
}

Table CountRows(const GraphSummary::Counts& counts) {
  Table rows;
  for (const auto& [name, count] : counts) rows.push_back({Shown(name), std::to_string(count)});
  return rows;
}

std::string StorageText(const GraphSummary::Storage& storage) {
  return fmt::format("{} with {} in {}", Counted(storage.nodes, "node"),
                     Counted(storage.elements, "element"), Counted(storage.bytes, "byte"));
}

Table OverviewRows(const Model& model, const Graph& graph, const GraphSummary& summary) {
  Table rows = {{"Kind", std::string(KindName(model.document().kind()))}};
  if (const size_t count = model.meta_graphs().size(); count > 1) {
    rows.push_back(
        {"Meta graphs", fmt::format("{}; this is {}", count,
                                    model.tagged_meta_graph() != nullptr ? "the one with these tags"
                                                                         : "the first")});
  }
  if (!summary.tags.empty()) rows.push_back({"Tags", Shown(Joined(summary.tags))});
  if (!summary.tensorflow_version.empty()) {
    rows.push_back({"TensorFlow", Shown(summary.tensorflow_version)});
  }
  std::string versions =
      fmt::format("producer {}, min_consumer {}", graph.producer, summary.min_consumer);
  for (const int64_t bad : summary.bad_consumers) versions += fmt::format(", not {}", bad);
  rows.push_back({"Versions", versions});
  std::string nodes = std::to_string(graph.scope.nodes.size());
  if (!graph.functions.empty()) {
    nodes += fmt::format(", and {} in {}", NodesInFunctions(graph),
                         Counted(std::ssize(graph.functions), "function"));
  }
  rows.push_back({"Nodes", nodes});
  if (summary.parameters) rows.push_back({"Parameters", std::to_string(*summary.parameters)});
  std::string variables = StorageText(summary.variables);
  if (summary.unread_variables.nodes > 0) {
    variables += fmt::format(", and {} that no signature uses", summary.unread_variables.nodes);
  }
  rows.push_back({"Variables", variables});
  rows.push_back({"Constants", StorageText(summary.constants)});
  return rows;
}

void PrintSummaryAsText(const Model& model, const Graph& graph, const GraphSummary& summary) {
  PrintTable(OverviewRows(model, graph, summary));
  PrintSection("Likely inputs", TensorRows(summary.inputs));
  PrintSection("Likely outputs", TensorRows(summary.outputs));
  for (const GraphSummary::Signature& signature : summary.signatures) {
    const std::string method = signature.method.empty() ? "" : " (" + signature.method + ")";
    PrintSection("Signature " + Shown(signature.name + method), SignatureRows(signature));
  }
  PrintSection("Initialisers, to run first", InitializerRows(summary));
  PrintSection("Devices", CountRows(summary.devices));
  Table functions;
  for (const Function* function : graph.functions) {
    functions.push_back(
        {Shown(function->name()), Counted(std::ssize(function->scope.nodes), "node")});
  }
  PrintSection("Functions", std::move(functions));
  PrintSection("Ops", CountRows(summary.ops));
}

OrderedJson TensorsToJson(const Tensors& tensors, const char* label) {
  OrderedJson json = OrderedJson::array();
  for (const GraphSummary::Tensor& tensor : tensors) {
    json.push_back({{"name", tensor.name},
                    {label, tensor.label},
                    {"dtype", ToJson(tensor.dtype)},
                    {"shape", ToJson(tensor.shape)}});
  }
  return json;
}

OrderedJson StorageToJson(const GraphSummary::Storage& storage) {
  return {{"nodes", storage.nodes}, {"elements", storage.elements}, {"bytes", storage.bytes}};
}

OrderedJson CountsToJson(const GraphSummary::Counts& counts) {
  return OrderedJson::object_t(counts.begin(), counts.end());
}

OrderedJson InitializersToJson(const GraphSummary& summary) {
  OrderedJson json = OrderedJson::array();
  for (const GraphInitializer& initializer : summary.initializers) {
    OrderedJson fills = OrderedJson::object();
    for (const auto& [kind, count] : initializer.fills) fills[std::string(NounOf(kind))] = count;
    json.push_back({{"name", initializer.node->name()},
                    {"op", initializer.node->op()},
                    {"fills", fills},
                    {"restores", initializer.is_restore_op},
                    {"run_by_loader", initializer.is_run_by_loader}});
  }
  return json;
}

void PrintSummaryAsJson(const Model& model, const Graph& graph, const GraphSummary& summary) {
  OrderedJson signatures = OrderedJson::array();
  for (const GraphSummary::Signature& signature : summary.signatures) {
    signatures.push_back({{"name", signature.name},
                          {"method", signature.method},
                          {"inputs", TensorsToJson(signature.inputs, "key")},
                          {"outputs", TensorsToJson(signature.outputs, "key")}});
  }
  OrderedJson functions = OrderedJson::array();
  for (const Function* function : graph.functions) {
    functions.push_back({{"name", function->name()}, {"nodes", function->scope.nodes.size()}});
  }
  PrintJson({{"kind", KindName(model.document().kind())},
             {"meta_graphs", model.meta_graphs().size()},
             {"tags", summary.tags},
             {"versions",
              {{"producer", graph.producer},
               {"min_consumer", summary.min_consumer},
               {"bad_consumers", summary.bad_consumers},
               {"tensorflow", summary.tensorflow_version}}},
             {"nodes", graph.scope.nodes.size()},
             {"variables", StorageToJson(summary.variables)},
             {"unread_variables", StorageToJson(summary.unread_variables)},
             {"parameters", summary.parameters ? OrderedJson(*summary.parameters) : OrderedJson()},
             {"constants", StorageToJson(summary.constants)},
             {"inputs", TensorsToJson(summary.inputs, "op")},
             {"outputs", TensorsToJson(summary.outputs, "op")},
             {"signatures", signatures},
             {"initializers", InitializersToJson(summary)},
             {"devices", CountsToJson(summary.devices)},
             {"functions", functions},
             {"ops", CountsToJson(summary.ops)}});
}

int PrintSummary(const Arguments& arguments) {
  const Input input = OpenGraphArgument(arguments);
  const Graph& graph = MainGraph(input);
  const auto print = WantsJson(arguments) ? PrintSummaryAsJson : PrintSummaryAsText;
  const GraphSummary summary = SummarizeGraph(input.analysis, graph);
  for (const std::string& warning : summary.warnings) PrintNote(warning);
  print(input.analysis.model(), graph, summary);
  return kExitClean;
}

void DeclareSummary(Verbs& verbs) {
  AsksAboutGraph(
      verbs.Add("inspect summary", "Show a graph's inputs, outputs, size and ops", PrintSummary))
      .Example("inspect summary saved_model.pb");
}

}  // namespace

extern const Command kInspectSummary{DeclareSummary};

}  // namespace graphdef::commands
