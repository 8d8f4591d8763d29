#include "core/diff/signatures.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/checkpoint/key.h"
#include "core/diff/hashing.h"
#include "core/graph/endpoints.h"
#include "core/graph/model.h"
#include "core/graph/object_graph.h"
#include "core/schema/attr_equality.h"

namespace graphdef::diff {
namespace {

std::map<std::string, Argument> ReadArguments(Field signature, std::string_view map) {
  std::map<std::string, Argument> arguments;
  Arena arena;
  for (const Field entry : signature.children(map)) {
    const std::string key = entry.Child("key").String();
    const Field info = entry.Child("value");
    Argument& argument = arguments[key] = {
        .type = TensorTypeOf(static_cast<DataType>(info.Child("dtype").Int()),
                             DecodeShape(info.Child("tensor_shape"), arena)),
        .span = entry.Child("key") ? entry.Child("key").value_span() : entry.name_span()};
    if (info.Child("coo_sparse")) argument.type.encoding = "sparse";
    if (info.Child("composite_tensor")) argument.type.encoding = "composite";
    if (const Field fallback = signature.Entry("defaults", key))
      argument.default_hash = HashText(CanonicalElements(fallback.Child("value")));
  }
  return arguments;
}

// Returns the top-level node of each object that is a variable or a constant.
std::vector<const Node*> NodesOfObjects(const Graph& graph, const std::vector<SavedObject>& objects,
                                        const ModelWeights& weights) {
  std::vector<const Node*> nodes(objects.size());
  std::map<std::pair<int64_t, std::string_view>, int64_t> children;
  for (int64_t id = 0; id < std::ssize(objects); ++id) {
    for (const ObjectEdge& child : objects[id].children)
      children.try_emplace({id, child.label}, child.target);
    const Tree tree = graph.scope.model->document().Parse(*objects[id].block);
    if (const Field constant = tree.field().Child("constant"))
      nodes[id] = graph.scope.FindNode(constant.Child("operation").String());
  }
  for (const RestoredTensor& tensor : weights.restored()) {
    const std::optional<CheckpointKey> key = DecodeCheckpointKey(tensor.entry.key);
    if (!key || key->slot || tensor.entry.variable == nullptr) continue;
    int64_t id = 0;
    for (const std::string& name : key->object) {
      const auto child = children.find({id, name});
      id = child != children.end() ? child->second : -1;
    }
    if (id >= 0 && id < std::ssize(nodes)) nodes[id] = tensor.entry.variable;
  }
  return nodes;
}

}  // namespace

bool TensorType::Includes(const TensorType& other) const {
  if (dtype != other.dtype || encoding != other.encoding) return false;
  const auto includes = [](int64_t dim, int64_t other_dim) { return dim < 0 || dim == other_dim; };
  return unknown_rank || (!other.unknown_rank && std::ranges::equal(dims, other.dims, includes));
}

TensorType TensorTypeOf(DataType dtype, const Shape& shape) {
  return {WithoutRef(dtype), shape.unknown_rank, {shape.dims.begin(), shape.dims.end()}};
}

std::string ToString(const TensorType& type) {
  return fmt::format("{}{}{}{}", type.encoding, type.encoding.empty() ? "" : " ",
                     type.dtype == DataType::kUnknown ? "?" : ShortDataTypeName(type.dtype),
                     ToString(Shape{type.unknown_rank, type.dims}));
}

std::map<std::string, Signature> SignaturesOf(const Graph& graph) {
  std::map<std::string, Signature> signatures;
  if (graph.meta_graph == nullptr) return signatures;
  const Model& model = *graph.scope.model;
  for (const Block* block : model.FieldsOf(*graph.meta_graph->container, "signature_def")) {
    const Tree tree = model.document().Parse(*block, {.collapse_runs = false});
    const Field key = tree.field().Child("key");
    if (key.String().starts_with("__saved_model_")) continue;
    const Field value = tree.field().Child("value");
    Signature& signature = signatures[key.String()] = {
        value.Child("method_name").String(), ReadArguments(value, "inputs"),
        ReadArguments(value, "outputs"), key ? key.value_span() : tree.field().name_span()};
    for (Endpoint& endpoint : EndpointsOf(model, *block)) {
      auto& arguments =
          endpoint.place == Endpoint::kSignatureInput ? signature.inputs : signature.outputs;
      if (const auto found = arguments.find(endpoint.key); found != arguments.end())
        found->second.tensors.push_back(std::move(endpoint.text));
    }
  }
  return signatures;
}

std::vector<SavedFunction> SavedFunctionsOf(const Graph& graph, const ModelWeights& weights) {
  const Model& model = *graph.scope.model;
  const Container& object_graph = *graph.meta_graph->object_graph;
  const std::vector<SavedObject> objects = ReadObjectGraph(model, object_graph);
  const std::vector<const Node*> nodes = NodesOfObjects(graph, objects, weights);
  std::map<std::string, std::vector<const Node*>> captures;
  for (const Block* block : model.FieldsOf(object_graph, "concrete_functions")) {
    const Tree tree = model.document().Parse(*block);
    std::vector<const Node*>& bound = captures[tree.field().Child("key").String()];
    for (const Field id : tree.field().Child("value").children("bound_inputs"))
      bound.push_back(id.Int() >= 0 && id.Int() < std::ssize(nodes) ? nodes[id.Int()] : nullptr);
  }
  std::vector<SavedFunction> functions;
  for (int64_t id = 0; id < std::ssize(objects); ++id) {
    const Tree tree = model.document().Parse(*objects[id].block);
    const auto add = [&](Field name) {
      auto bound = captures.extract(name.String());
      if (const Function* function = bound ? graph.FindFunction(bound.key()) : nullptr)
        functions.push_back({ObjectPath(objects, id), function, std::move(bound.mapped())});
    };
    for (const Field name : tree.field().Child("function").children("concrete_functions"))
      add(name);
    add(tree.field().Child("bare_concrete_function").Child("concrete_function_name"));
  }
  return functions;
}

}  // namespace graphdef::diff
