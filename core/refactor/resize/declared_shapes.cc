#include "core/refactor/resize/declared_shapes.h"

#include <algorithm>

#include "core/graph/outputs.h"
#include "core/names/name_sites.h"
#include "core/refactor/constant.h"

namespace graphdef::refactor::resize {
namespace {

using NewShapes = std::span<const NewShape>;

template <typename Key>
NewShapes ShapesIn(const std::unordered_map<const Key*, std::vector<NewShape>>& table,
                   const Key* key) {
  const auto found = table.find(key);
  return found != table.end() ? NewShapes(found->second) : NewShapes();
}

// Appends the shapes of the TensorSpecs in a StructuredValue, in the order of a function's
// arguments. Returns false at a composite tensor, whose components are not listed there.
bool FlattenSpecs(Field value, std::vector<Field>& shapes) {
  if (value.Child("type_spec_value")) return false;
  std::vector<Field> items;
  for (const Field kind : value.children()) {
    if (kind.name().ends_with("tensor_spec_value")) shapes.push_back(kind.Child("shape"));
    for (const Field item : kind.children("values")) {
      items.push_back(kind.name() == "named_tuple_value" ? item.Child("value") : item);
    }
    std::map<std::string, Field> by_key;
    for (const Field entry : kind.children("fields"))
      by_key[entry.Child("key").String()] = entry.Child("value");
    for (const auto& [key, item] : by_key) items.push_back(item);
  }
  return std::ranges::all_of(items, [&](Field item) { return FlattenSpecs(item, shapes); });
}

class DeclarationWriter {
 public:
  DeclarationWriter(const Graph& graph, const Trace& trace, EditSet& edits)
      : graph_(graph), model_(*graph.scope.model), trace_(trace), edits_(edits) {}

  int64_t Run() {
    for (const Scope* scope : ScopesOf(graph_)) {
      for (const Node* node : scope->nodes) UpdateNode(*node);
      if (scope->function != nullptr) UpdateFunction(*scope->function);
    }
    if (graph_.meta_graph == nullptr) return changed_;
    for (const Block* block : model_.FieldsOf(*graph_.meta_graph->container, "signature_def")) {
      UpdateSignature(*block);
    }
    if (const Container* objects = graph_.meta_graph->object_graph) {
      for (const Block* block : model_.FieldsOf(*objects)) UpdateObject(*block);
    }
    return changed_;
  }

 private:
  void Update(Field field, Dims shape, bool is_input = false) {
    if (!field) return;
    Arena arena;
    const Dims declared(DecodeShape(field, arena));
    if (!is_input && !declared.ranked()) return;
    for (int64_t axis = 0; axis < shape.rank() && trace_.has_dataflow_loop && !is_input; ++axis) {
      if (declared[axis] < 0) shape = shape.With(axis, shapes::kUnknownDim);
    }
    changed_ += WriteShape(field, shape, edits_) ? 1 : 0;
  }

  void UpdateEach(const std::vector<Field>& fields, NewShapes shapes) {
    for (size_t i = 0; i < std::min(fields.size(), shapes.size()); ++i) {
      if (shapes[i].is_affected) Update(fields[i], shapes[i].shape);
    }
  }

  void UpdateList(Field attr, NewShapes shapes) {
    std::vector<Field> fields;
    for (const Field shape : attr.Child("value").Child("list").children("shape"))
      fields.push_back(shape);
    UpdateEach(fields, shapes);
  }

  void UpdateNode(const Node& node) {
    const NewShapes outputs = ShapesIn(trace_.outputs, &node);
    if (std::ranges::none_of(outputs, &NewShape::is_affected)) return;
    const NodeSyntax syntax(node);
    UpdateList(syntax.attr("_output_shapes"), outputs);
    const std::string_view op = node.op();
    if (op.ends_with("If") || op.ends_with("Case") || op.ends_with("While")) {
      UpdateList(syntax.attr("output_shapes"), outputs);
    } else if (op == "EnsureShape") {
      Update(syntax.attr("shape").Child("value").Child("shape"), outputs[0].shape);
    }
  }

  void UpdateListElements(Field signature, std::string_view name, NewShapes shapes) {
    size_t index = 0;
    for (const Field argument : signature.children(name)) {
      if (index < shapes.size() && shapes[index].is_affected) {
        Update(argument.Child("handle_data").Child("shape"), shapes[index].element);
      }
      ++index;
    }
  }

  void UpdateFunction(const Function& function) {
    const NewShapes arguments = ShapesIn(trace_.arguments, &function);
    if (std::ranges::none_of(arguments, &NewShape::is_affected)) return;
    for (const Block* block : model_.FieldsOf(*function.scope.container)) {
      if (block->role != BlockRole::kField) continue;
      const Tree tree = model_.document().Parse(*block);
      const Field field = tree.field();
      if (field.name() == "signature") {
        UpdateListElements(field, "input_arg", arguments);
        UpdateListElements(field, "output_arg", ShapesIn(trace_.results, &function));
      } else if (field.name() == "attr" && field.Child("key").String() == "_input_shapes") {
        UpdateList(field, arguments);
      } else if (const int64_t index = field.Child("key").Int();
                 field.name() == "arg_attr" && index >= 0 && index < std::ssize(arguments)) {
        UpdateList(field.Child("value").Entry("attr", "_output_shapes"), arguments.subspan(index));
      }
    }
  }

  void UpdateSignature(const Block& block) {
    const Tree tree = model_.document().Parse(block);
    for (const Field entry : tree.field().Child("value").children()) {
      const Field info = entry.Child("value");
      const std::string name = info.Child("name").String();
      for (const ScopeTensor tensor : TensorsOf(Resolve(graph_.scope, ParseInput(name, false)))) {
        const NewShapes outputs = ShapesIn(trace_.outputs, tensor.node);
        if (tensor.port >= std::ssize(outputs) || !outputs[tensor.port].is_affected) continue;
        Update(info.Child("tensor_shape"), outputs[tensor.port].shape,
               IsInputOp(tensor.node->op()));
      }
    }
  }

  void UpdateSpecs(Field structure, NewShapes shapes) {
    std::vector<Field> fields;
    FlattenSpecs(structure, fields);
    UpdateEach(fields, shapes);
  }

  // `tf.saved_model.load` checks a call against these specs, and not against the signature.
  void UpdateObject(const Block& block) {
    if (block.role != BlockRole::kField) return;
    const Tree tree = model_.document().Parse(block);
    const Field field = tree.field();
    if (field.name() == "concrete_functions") {
      const Function* function = graph_.FindFunction(field.Child("key").String());
      UpdateSpecs(field.Child("value").Child("canonicalized_input_signature"),
                  ShapesIn(trace_.arguments, function));
      UpdateSpecs(field.Child("value").Child("output_signature"),
                  ShapesIn(trace_.results, function));
      return;
    }
    for (const Field saved : field.children()) {
      const Field name =
          saved.Child(saved.name() == "function" ? "concrete_functions" : "concrete_function_name");
      UpdateSpecs(saved.Child("function_spec").Child("input_signature"),
                  ShapesIn(trace_.arguments, graph_.FindFunction(name.String())));
    }
  }

  const Graph& graph_;
  const Model& model_;
  const Trace& trace_;
  EditSet& edits_;
  int64_t changed_ = 0;
};

}  // namespace

bool WriteShape(Field field, const Dims& shape, EditSet& edits) {
  Arena arena;
  const Dims written(DecodeShape(field, arena));
  if (written.rank() == shape.rank() && written.sizes() == shape.sizes()) return false;
  std::vector<Field> sizes;
  for (const Field dim : field.children("dim")) {
    if (dim.Child("size")) sizes.push_back(dim.Child("size"));
  }
  if (written.rank() != shape.rank() || std::ssize(sizes) != shape.rank()) {
    std::string fields = ShapeFields(shape.view());
    if (!fields.empty()) fields.pop_back();
    edits.SetContents(field, fields);
    return true;
  }
  for (int64_t axis = 0; axis < shape.rank(); ++axis) {
    if (written[axis] != shape[axis])
      edits.Replace(sizes[axis].value_span(), std::to_string(shape[axis]));
  }
  return true;
}

int64_t UpdateDeclaredShapes(const Graph& graph, const Trace& trace, EditSet& edits) {
  return DeclarationWriter(graph, trace, edits).Run();
}

}  // namespace graphdef::refactor::resize
