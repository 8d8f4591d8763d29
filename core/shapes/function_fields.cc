#include "core/shapes/function_fields.h"

#include <algorithm>
#include <unordered_map>

#include "core/graph/model.h"
#include "core/graph/returns.h"

namespace graphdef::shapes {
namespace {

template <typename Visit>
void ForEachEntry(const Function& function, std::string_view name, const Visit& visit) {
  const Model& model = *function.scope.model;
  for (const Block* block : model.FieldsOf(*function.scope.container, name)) {
    if (block->damaged) continue;
    const Tree tree = model.document().Parse(*block);
    for (const Field entry : tree.root().children(name)) visit(entry);
  }
}

}  // namespace

std::vector<const Value*> DeclaredArguments(const Function& function, ValueTable& values) {
  const std::span<const ArgDef> inputs = function.signature.inputs;
  if (std::ranges::any_of(inputs, &ArgDef::is_list)) return {};
  std::vector<const Value*> arguments(inputs.size(), values.unknown());
  Arena scratch;
  const auto declare = [&](int64_t index, Field field) {
    if (!field || index < 0 || index >= std::ssize(arguments)) return;
    // Resource arguments are skipped: exporters declare the variable's shape, not the handle's.
    if (inputs[index].type == DataType::kResource) return;
    const Shape shape = DecodeShape(field, scratch);
    if (!IsValidShape(shape)) return;
    const Value* refined = values.Refine(arguments[index], Dims(shape));
    if (refined != nullptr) arguments[index] = refined;
  };
  ForEachEntry(function, "attr", [&](Field entry) {
    if (entry.Child("key").String() != "_input_shapes") return;
    const FieldRange shapes = entry.Child("value").Child("list").children("shape");
    if (shapes.size() != arguments.size()) return;  // the attr was written for another signature
    int64_t index = 0;
    for (const Field shape : shapes) declare(index++, shape);
  });
  ForEachEntry(function, "arg_attr", [&](Field entry) {
    const Field shapes = entry.Child("value").Entry("attr", "_output_shapes");
    declare(entry.Child("key").Int(), shapes.Child("value").Child("list").Child("shape"));
  });
  return arguments;
}

std::vector<std::string> ReturnedNames(const Function& function) {
  std::unordered_map<std::string, std::string> entries;
  for (const Return& entry : ReturnsOf(function)) {
    if (!entry.is_control && !entry.block->damaged) entries[entry.key] = entry.value;
  }
  std::vector<std::string> names;
  names.reserve(function.signature.outputs.size());
  for (const ArgDef& output : function.signature.outputs) {
    names.push_back(entries[std::string(output.name)]);
  }
  return names;
}

}  // namespace graphdef::shapes
