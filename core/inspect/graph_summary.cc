#include "core/inspect/graph_summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/cost/cost.h"
#include "core/graph/device.h"
#include "core/graph/edges.h"
#include "core/graph/fetches.h"
#include "core/graph/outputs.h"
#include "core/names/name_sites.h"
#include "core/shapes/shape_inference.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

// Limits the outputs listed for one node, because its attrs can declare billions of them.
constexpr int64_t kMaxOutputsOfNode = 100;

GraphSummary::Tensor TensorOf(const Analysis& analysis, const Node& node, int64_t port) {
  return {.name = fmt::format("{}:{}", node.name(), port),
          .label = std::string(node.op()),
          .dtype = node.type->outputs.TypeAt(port),
          .shape = analysis.shapes().OutputShape(node, port)};
}

void AddOutputs(const Analysis& analysis, const Node& sink, GraphSummary& summary) {
  if (sink.op() == "_Retval" && sink.input_count > 0 && sink.inputs()[0].is_data()) {
    const Source source = Resolve(sink.inputs()[0]);
    if (source.found()) summary.outputs.push_back(TensorOf(analysis, *source.node, source.first));
    return;
  }
  const Ports& ports = sink.type->outputs;
  const int64_t count = ports.known ? std::min(ports.size(), kMaxOutputsOfNode) : 1;
  if (count < ports.size()) {
    summary.warnings.push_back(fmt::format("{} has {} outputs; only the first {} are listed",
                                           Quoted(sink.name()), ports.size(), count));
  }
  for (int64_t port = 0; port < count; ++port) {
    summary.outputs.push_back(TensorOf(analysis, sink, port));
  }
}

void GuessInputsAndOutputs(const Analysis& analysis, const Graph& graph, GraphSummary& summary) {
  const Scope& scope = graph.scope;
  const Sinks sinks = SinksOf(graph);
  for (const Node* node : sinks.outputs) AddOutputs(analysis, *node, summary);
  // Only placeholders that a sink depends on are inputs, which excludes the saver's file name.
  const NodeSet used = AncestryOf(scope, sinks.all).nodes;
  for (const Node* node : scope.nodes) {
    if (used[node->position] && IsInputOp(node->op())) {
      summary.inputs.push_back(TensorOf(analysis, *node, 0));
    }
  }
}

// Returns `total + count * each`, saturating at INT64_MAX.
int64_t AddProduct(int64_t total, int64_t count, int64_t each) {
  return each > 0 && count > (INT64_MAX - total) / each ? INT64_MAX : total + count * each;
}

void AddStorage(GraphSummary::Storage& storage, int64_t nodes, DataType dtype, const Shape* shape) {
  const int64_t elements = shape != nullptr ? shape->element_count().value_or(0) : 0;
  storage.nodes += nodes;
  storage.elements = AddProduct(storage.elements, nodes, elements);
  storage.bytes = AddProduct(storage.bytes, nodes, AddProduct(0, elements, ElementSize(dtype)));
}

GraphSummary::Counts ByFrequency(const std::map<std::string, int64_t>& counts) {
  GraphSummary::Counts sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, std::greater(), &GraphSummary::Counts::value_type::second);
  return sorted;
}

void CountNodes(const Graph& graph, GraphSummary& summary) {
  std::unordered_map<const NodeType*, int64_t> uses;
  for (const Scope* scope : ScopesOf(graph)) {
    for (const Node* node : scope->nodes) ++uses[node->type];
  }
  std::map<std::string, int64_t> ops;
  std::map<std::string, int64_t> devices;
  for (const auto& [type, nodes] : uses) {
    ops[std::string(type->op_name)] += nodes;
    if (const std::optional<Device> device = ParseDevice(type->device); !device) {
      devices[std::string(type->device)] += nodes;
    } else if (!device->empty()) {
      devices[ToString(*device)] += nodes;
    }
    if (IsVariableOp(type->op_name)) {
      AddStorage(summary.variables, nodes, type->Type("dtype"), type->ShapeAttr("shape"));
    } else if (const Tensor* value = type->TensorAttr("value"); value && type->op_name == "Const") {
      AddStorage(summary.constants, nodes, value->dtype, &value->shape);
    }
  }
  summary.ops = ByFrequency(ops);
  summary.devices = ByFrequency(devices);
}

// A Keras export has several handles for each weight, of which a signature reads one.
void CountParameters(const Graph& graph, GraphSummary& summary) {
  const cost::Cost cost = cost::CostOf(graph, {.all_signatures = true});
  if (cost.outputs.empty() || cost.total.partial_parameters) return;
  summary.parameters = cost.total.parameters;
  if (cost.signature.empty()) return;
  const GraphSummary::Storage all = std::exchange(summary.variables, {});
  GraphSummary::Storage& read = summary.variables;
  for (const auto& [node, dtype, shape] : cost.weights) {
    if (IsVariableOp(node->op())) AddStorage(read, 1, dtype, node->type->ShapeAttr("shape"));
  }
  summary.unread_variables = {all.nodes - read.nodes, all.elements - read.elements,
                              all.bytes - read.bytes};
}

// A sparse or composite tensor has no `name` field. The name of its values tensor, or the names of
// its components, are returned instead.
std::string NameOfTensor(Field info) {
  if (const Field sparse = info.Child("coo_sparse")) {
    return sparse.Child("values_tensor_name").String();
  }
  std::string name = info.Child("name").String();
  for (const Field component : info.Child("composite_tensor").children("components")) {
    name += (name.empty() ? "" : ",") + NameOfTensor(component);
  }
  return name;
}

std::vector<GraphSummary::Tensor> ReadTensors(Field signature, std::string_view side,
                                              Arena& arena) {
  std::vector<GraphSummary::Tensor> tensors;
  for (const Field entry : signature.children(side)) {
    const Field info = entry.Child("value");
    const Field shape = info.Child("tensor_shape");
    tensors.push_back({.name = NameOfTensor(info),
                       .label = entry.Child("key").String(),
                       .dtype = static_cast<DataType>(info.Child("dtype").Int()),
                       .shape = shape ? DecodeShape(shape, arena) : Shape()});
  }
  return tensors;
}

void ReadMetaGraph(const Model& model, const MetaGraph& meta_graph, GraphSummary& summary) {
  for (const Block* block : model.FieldsOf(*meta_graph.container, "signature_def")) {
    const Tree tree = model.document().Parse(*block);
    if (block->role != BlockRole::kField) continue;
    const Field signature = tree.field().Child("value");
    summary.signatures.push_back({.name = tree.field().Child("key").String(),
                                  .method = signature.Child("method_name").String(),
                                  .inputs = ReadTensors(signature, "inputs", *summary.arena),
                                  .outputs = ReadTensors(signature, "outputs", *summary.arena)});
  }
  for (const Block* block : model.FieldsOf(*meta_graph.container, "meta_info_def")) {
    const Tree tree = model.document().Parse(*block);
    summary.tensorflow_version = tree.field().Child("tensorflow_version").String();
    for (const Field tag : tree.field().children("tags")) summary.tags.push_back(tag.String());
  }
}

void ReadVersions(const Tree& tree, GraphSummary& summary) {
  summary.min_consumer = tree.field().Child("min_consumer").Int();
  for (const Field consumer : tree.field().children("bad_consumers")) {
    summary.bad_consumers.push_back(consumer.Int());
  }
}

}  // namespace

GraphSummary SummarizeGraph(const Analysis& analysis, const Graph& graph) {
  GraphSummary summary;
  GuessInputsAndOutputs(analysis, graph, summary);
  summary.initializers = InitializersOf(graph);
  CountNodes(graph, summary);
  CountParameters(graph, summary);
  if (graph.meta_graph != nullptr) ReadMetaGraph(analysis.model(), *graph.meta_graph, summary);
  if (graph.versions_block != nullptr) {
    ReadVersions(analysis.document().Parse(*graph.versions_block), summary);
  }
  return summary;
}

}  // namespace graphdef
