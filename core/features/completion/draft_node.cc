#include "core/features/completion/draft_node.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/graph/edges.h"
#include "core/graph/model.h"
#include "core/syntax/literal.h"

namespace graphdef::completion {
namespace {

bool HasType(const DraftField& field, std::string_view name) {
  return field.message != nullptr && field.message->name == name;
}

const OpDef* FindOp(std::string_view name, const Scope& scope) {
  if (const OpDef* op = scope.model->ops().Find(name)) return op;
  if (const Function* function = scope.graph->FindFunction(name)) return &function->signature;
  if (const MetaGraph* meta_graph = scope.graph->meta_graph) {
    const auto declared = meta_graph->declared_ops.find(name);
    if (declared != meta_graph->declared_ops.end()) return &declared->second;
  }
  return nullptr;
}

const DraftField* WrittenValue(const DraftField& node, std::string_view key) {
  const DraftField* value = nullptr;
  for (const DraftField* entry : node.children) {
    if (entry->Is("attr") && entry->StringOf("key") == key) value = entry->Child("value");
  }
  return value;
}

DataType TypeIn(const DraftField* field) {
  return field == nullptr ? DataType::kUnknown
                          : DataTypeFromName(field->value).value_or(DataType::kUnknown);
}

// One input argument of the op, with the tensor count and dtypes that the node's attrs give it.
struct Argument {
  const ArgDef* def = nullptr;
  std::optional<int64_t> count = 1;
  const DraftField* type_list = nullptr;
};

std::vector<Argument> ArgumentsOf(const DraftField& node, const OpDef& op) {
  std::vector<Argument> arguments;
  for (const ArgDef& def : op.inputs) {
    Argument& argument = arguments.emplace_back(Argument{&def});
    const AttrDef* attr = LengthAttr(op, def);
    if (attr == nullptr) continue;
    argument.count = DefaultLength(attr);
    const DraftField* value = WrittenValue(node, attr->name);
    const DraftField* length =
        value != nullptr ? value->Child(attr->is_list ? "list" : "i") : nullptr;
    if (length == nullptr) continue;
    if (!attr->is_list) {
      argument.count = DecodeInteger(length->value, *length->info);
    } else {
      argument.type_list = length;
      argument.count = length->children.size();
    }
  }
  return arguments;
}

// Returns the argument that receives the input at `position`, and makes `position` relative to that
// argument. A list of unknown length receives all remaining inputs.
const Argument* ArgumentAt(const std::vector<Argument>& arguments, int64_t& position) {
  for (const Argument& argument : arguments) {
    if (!argument.count || position < *argument.count) return &argument;
    position -= std::max<int64_t>(*argument.count, 0);
  }
  return nullptr;
}

// Calls `visit` for each input written before `stop`, until `visit` returns false.
template <typename Visit>
void ForEachInput(const DraftField& node, const Scope& scope, const DraftField* stop,
                  const Visit& visit) {
  int64_t position = 0;
  for (const DraftField* input : node.children) {
    if (input == stop) return;
    if (!input->Is("input")) continue;
    const std::string text = input->String();
    const InputSpelling spelling = ParseInput(text, scope.function != nullptr);
    const Source source = spelling.is_control ? Source() : Resolve(scope, spelling);
    const int64_t first = position;
    position += source.found() ? source.count : 1;
    if (!visit(spelling, source, first, position)) return;
  }
}

DataType TypeOfAttr(const DraftField& node, const AttrDef& attr, const Scope& scope) {
  if (const DraftField* value = WrittenValue(node, attr.name)) {
    if (const DataType type = TypeIn(value->Child("type")); type != DataType::kUnknown) return type;
  } else if (attr.default_value && !attr.default_value->types().empty()) {
    return attr.default_value->types().front();
  }
  return TypesFromInputs(node, scope)[attr.name];
}

// Returns whether an input of `node` other than the one at `own_position` has the dtype `type`, and
// takes it from the attr `attr`.
bool OtherInputHas(DataType type, std::string_view attr, const DraftField& node,
                   int64_t own_position, const std::vector<Argument>& arguments,
                   const Scope& scope) {
  bool found = false;
  ForEachInput(node, scope, nullptr,
               [&](const InputSpelling&, const Source& source, int64_t position, int64_t) {
                 if (position == own_position) return true;
                 const Argument* argument = ArgumentAt(arguments, position);
                 found = argument != nullptr && argument->def->type_attr == attr &&
                         WithoutRef(source.TypeAt()) == type;
                 return !found;
               });
  return found;
}

}  // namespace

const OpDef* SignatureOf(const DraftField& holder, const Scope& scope,
                         std::span<const Target> targets) {
  const OpDef* op = nullptr;
  if (HasType(holder, "NodeDef")) op = FindOp(holder.StringOf("op"), scope);
  if (HasType(holder, "NameAttrList")) op = FindOp(holder.StringOf("name"), scope);
  return op != nullptr ? &InOldestTarget(*op, targets) : nullptr;
}

const OpDef& InOldestTarget(const OpDef& op, std::span<const Target> targets) {
  const OpDef* oldest =
      targets.empty() ? nullptr : targets.front().releases.front()->FindOp(op.name);
  return oldest != nullptr ? *oldest : op;
}

const DraftField* AttrEntryAround(const DraftField& field) {
  const DraftField* value = field.message != nullptr ? &field : field.parent;
  if (value != nullptr && HasType(*value, "ListValue")) value = value->parent;
  if (value == nullptr || !HasType(*value, "AttrValue")) return nullptr;
  return value->parent->Is("attr") ? value->parent : nullptr;
}

std::string AttrKeyAround(const DraftField& field) {
  const DraftField* entry = AttrEntryAround(field);
  return entry != nullptr ? entry->StringOf("key") : "";
}

const AttrDef* AttrDefAround(const DraftField& field, const Scope& scope,
                             std::span<const Target> targets) {
  const DraftField* entry = AttrEntryAround(field);
  const OpDef* op = entry != nullptr ? SignatureOf(*entry->parent, scope, targets) : nullptr;
  return op != nullptr ? op->FindAttr(entry->StringOf("key")) : nullptr;
}

const AttrDef* LengthAttr(const OpDef& op, const ArgDef& arg) {
  if (!arg.is_list()) return nullptr;
  return op.FindAttr(arg.number_attr.empty() ? arg.type_list_attr : arg.number_attr);
}

std::optional<int64_t> DefaultLength(const AttrDef* attr) {
  if (attr == nullptr || !attr->default_value) return std::nullopt;
  const AttrValue& value = *attr->default_value;
  return attr->is_list || value.ints().empty() ? value.size : value.ints().front();
}

std::map<std::string_view, DataType> TypesFromInputs(const DraftField& node, const Scope& scope) {
  const OpDef* op = SignatureOf(node, scope);
  if (op == nullptr) return {};
  const std::vector<Argument> arguments = ArgumentsOf(node, *op);
  std::map<std::string_view, DataType> types;
  ForEachInput(node, scope, nullptr,
               [&](const InputSpelling&, const Source& source, int64_t position, int64_t) {
                 const Argument* argument = ArgumentAt(arguments, position);
                 if (argument != nullptr && source.TypeAt() != DataType::kUnknown) {
                   types.emplace(argument->def->type_attr, WithoutRef(source.TypeAt()));
                 }
                 return argument != nullptr;
               });
  return types;
}

ExpectedInput ExpectationFor(const DraftField& input, const Scope& scope) {
  const DraftField& node = *input.parent;
  ExpectedInput expected;
  int64_t position = 0;
  ForEachInput(node, scope, &input,
               [&](const InputSpelling& spelling, const Source&, int64_t, int64_t next) {
                 position = next;
                 expected.control_only = spelling.is_control;
                 return !spelling.is_control;
               });
  const OpDef* op = SignatureOf(node, scope);
  if (op == nullptr || expected.control_only) return expected;

  const std::vector<Argument> arguments = ArgumentsOf(node, *op);
  const int64_t own_position = position;
  const Argument* argument = ArgumentAt(arguments, position);
  if (argument == nullptr) {
    // If the op takes a list, the user may be adding an input before updating the length attr.
    expected.control_only = std::ranges::none_of(op->inputs, &ArgDef::is_list);
    return expected;
  }
  const ArgDef& def = *argument->def;
  expected.type = def.type;
  expected.argument = def.name;
  if (argument->type_list != nullptr) {
    expected.type = TypeIn(argument->type_list->children[position]);
    if (expected.type != DataType::kUnknown)
      expected.decided_type = argument->type_list->children[position];
  } else if (const AttrDef* attr = op->FindAttr(def.type_attr)) {
    expected.type = TypeOfAttr(node, *attr, scope);
    expected.allowed = attr->allowed.types();
    const DraftField* value = WrittenValue(node, attr->name);
    const DraftField* written = value != nullptr ? value->Child("type") : nullptr;
    if (TypeIn(written) != DataType::kUnknown &&
        !OtherInputHas(expected.type, attr->name, node, own_position, arguments, scope)) {
      expected.decided_type = written;
    }
  }
  if (def.is_ref) expected.type = WithRef(expected.type);
  return expected;
}

}  // namespace graphdef::completion
