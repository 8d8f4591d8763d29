#include "core/rewrite/form_builder.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/shapes/shape_inference.h"
#include "core/text/quote.h"

namespace graphdef {

GraphFacts::GraphFacts(const Model& model, const ShapeInference& inferred)
    : shapes(inferred), has_loops(std::ranges::any_of(model.types(), [](const Model::TypeUse& use) {
        return use.nodes > 0 && use.type->flow == FlowRole::kEnter;
      })) {}

FormBuilder::FormBuilder(const Node& node, const GraphFacts& facts) : node_(node), facts_(facts) {
  const NodeSyntax syntax(node);
  for (const Reference& input : node.inputs()) {
    if (input.is_data()) form.inputs.push_back(syntax.Of(input).String());
  }
  if (!ExpandDataInputs(node, inputs_) || inputs_.size() != form.inputs.size() ||
      std::ssize(inputs_) != type().inputs.size() ||
      std::ranges::count(inputs_, -1, &DataInput::port) > 0) {
    form.obstacle = "its inputs are not one known tensor each";
  }
}

shapes::Dims FormBuilder::InputShape(size_t input) const {
  const DataInput& tensor = inputs_[input];
  return shapes::Dims(tensor.node != nullptr
                          ? facts_.shapes.OutputShape(*tensor.node, tensor.port)
                          : facts_.shapes.ArgumentShape(*node_.scope->function, tensor.port));
}

std::string FormBuilder::CopyOfAttr(std::string_view key) const {
  const AttrValue* value = type().Find(key);
  return value != nullptr ? AttrEntryText(key, AttrValueText(*value).value_or("")) : "";
}

std::string FormBuilder::Add(std::string_view op, const std::vector<std::string>& inputs,
                             std::string_view attrs) {
  std::string name = fmt::format("{}/{}", node_.name(), op);
  for (int suffix = 1; node_.scope->FindSymbol(name) != nullptr || !new_names_.insert(name).second;
       ++suffix) {
    name = fmt::format("{}/{}_{}", node_.name(), op, suffix);
  }
  std::string fields = fmt::format("name: {} op: {}", StringLiteral(name), StringLiteral(op));
  for (const std::string& input : inputs) fields += " input: " + StringLiteral(input);
  if (!type().device.empty()) fields += " device: " + StringLiteral(type().device);
  if (!attrs.empty()) fields.append(" ").append(attrs);
  form.new_nodes.push_back({op, std::move(fields)});

  // The new nodes do not wait for the node's control inputs.
  if (node_.inputs().back().is_control() &&
      std::ranges::any_of(inputs_, [](const DataInput& input) { return IsRef(input.type); })) {
    form.obstacle = "its control inputs decide when it reads a variable";
  }
  if (node_.scope->function == nullptr) return name;
  return fmt::format("{}:{}:0", name, OpRegistry::Builtin()->Find(op)->outputs.front().name);
}

std::string FormBuilder::AddInts(const std::vector<int64_t>& values, bool is_scalar) {
  std::string tensor = "tensor { dtype: DT_INT32 tensor_shape { ";
  if (!is_scalar) tensor += fmt::format("dim {{ size: {} }} ", values.size());
  tensor += "}";
  for (const int64_t value : values) tensor += fmt::format(" int_val: {}", value);
  // Inside a loop of Enter and Exit nodes, a constant needs an edge that puts it in the loop.
  std::vector<std::string> controls;
  const Symbol& anchor = *node_.inputs().front().symbol;
  if (anchor.argument < 0 && facts_.has_loops)
    controls.push_back(fmt::format("^{}", anchor.name()));
  return Add(
      "Const", controls,
      AttrEntryText("dtype", "type: DT_INT32") + " " + AttrEntryText("value", tensor + " }"));
}

}  // namespace graphdef
