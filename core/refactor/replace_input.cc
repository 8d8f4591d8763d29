#include "core/refactor/replace_input.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_set>

#include "core/graph/edges.h"
#include "core/names/references.h"
#include "core/refactor/constant.h"
#include "core/refactor/signature.h"
#include "core/rewrite/source_edits.h"
#include "core/shapes/shape_inference.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

// Decrements the input index in `number` if it is greater than `removed`. Returns whether it equals
// `removed`.
bool Renumber(Field number, size_t removed, EditSet& edits) {
  const int64_t index = number.Int();
  if (std::cmp_greater(index, removed)) {
    edits.Replace(number.value_span(), std::to_string(index - 1));
  }
  return std::cmp_equal(index, removed);
}

void UpdateFunctionFields(const Function& function, size_t index, EditSet& edits) {
  const Model& model = *function.scope.model;
  for (const Block* block : model.FieldsOf(*function.scope.container)) {
    if (block->role != BlockRole::kField || block->field() == nullptr) continue;
    const std::string_view name = block->field()->name;
    const Tree tree = model.document().Parse(*block);
    const Field key = tree.field().Child("key");
    if (name == "arg_attr" || name == "resource_arg_unique_id") {
      if (Renumber(key, index, edits)) edits.Remove(*block);
    } else if (name == "attr" && key.String() == "_input_shapes") {
      RemoveFromList(tree.field(), "shape", {index}, edits);
    }
  }
}

void RespellUses(const Function& function, std::string_view argument, EditSet& edits) {
  const ScopedName name{NameKind::kNode, &function.scope, std::string(argument)};
  for (const Block* block : BlocksThatMayName(name)) {
    ForEachSite(*function.scope.model, *block, [&](const NameSite& site) {
      const bool is_edge = site.field.name() == "input" || block->field()->name == "ret";
      if (name.Matches(site) && is_edge && !site.text.starts_with('^')) {
        edits.SetString(site.field, name.text + ":output:0");
      }
    });
  }
}

DataInput PassedAt(const Node& call, size_t index) {
  std::vector<DataInput> inputs;
  if (!ExpandDataInputs(call, inputs) || index >= inputs.size() ||
      Resolve(*inputs[index].reference).count != 1) {
    throw Refusal(fmt::format("{} does not pass this argument as a separate input",
                              DescribeBlock(*call.scope->model, *call.block)));
  }
  return inputs[index];
}

bool CanBe(const Shape& partial, const Shape& shape) {
  return partial.unknown_rank ||
         std::ranges::equal(partial.dims, shape.dims, [](int64_t wanted, int64_t size) {
           return wanted < 0 || wanted == size;
         });
}

// Returns the TensorProto fields for `value`. Throws Refusal unless its shape is compatible with
// what every call passes, because downstream nodes expect that shape.
std::string FittingTensor(const Analysis& analysis, const std::vector<const Node*>& calls,
                          size_t index, std::string_view value, DataType type) {
  std::vector<Shape> passed;
  for (const Node* call : calls) {
    const DataInput input = PassedAt(*call, index);
    passed.push_back(input.node != nullptr ? analysis.shapes().OutputShape(*input.node, input.port)
                                           : Shape());
  }
  const auto known = std::ranges::find_if(
      passed, [](const Shape& each) { return each.element_count().has_value(); });
  std::string fields = TensorFields(value, type, known != passed.end() ? *known : Shape());

  Arena arena;
  const Tree tensor = ParseMessage(fields, FindMessage("TensorProto"));
  const Shape shape = DecodeTensor(tensor.root(), arena).shape;
  for (size_t i = 0; i < calls.size(); ++i) {
    if (CanBe(passed[i], shape)) continue;
    throw Refusal(fmt::format("the value has the shape {}, but {} passes {}", ToString(shape),
                              DescribeBlock(analysis.model(), *calls[i]->block),
                              ToString(passed[i])));
  }
  return fields;
}

// Returns the nodes that run only when a Switch selects their branch.
std::unordered_set<const Node*> NodesInBranches(const std::set<const Scope*>& scopes) {
  std::vector<const Node*> waiting;
  for (const Scope* scope : scopes) {
    std::ranges::copy_if(scope->nodes, std::back_inserter(waiting),
                         [](const Node* node) { return node->type->flow == FlowRole::kSwitch; });
  }
  std::unordered_set<const Node*> nodes;
  while (!waiting.empty()) {
    const Node* node = waiting.back();
    waiting.pop_back();
    const FlowRole flow = node->type->flow;
    if (flow == FlowRole::kMerge || flow == FlowRole::kExit || !nodes.insert(node).second) continue;
    for (const Reference* use : UsesOf(*node->symbol)) {
      if (use->kind != ReferenceKind::kColocation) waiting.push_back(use->user);
    }
  }
  return nodes;
}

// Throws Refusal if the removed input is a call's only input from a Switch branch. Without that
// input, the call would run regardless of the branch taken.
void RequireStayingInBranches(const std::vector<const Node*>& calls, size_t index) {
  std::set<const Scope*> scopes;
  for (const Node* call : calls) scopes.insert(call->scope);
  const std::unordered_set<const Node*> in_branch = NodesInBranches(scopes);
  for (const Node* call : calls) {
    const Reference* removed = PassedAt(*call, index).reference;
    const auto ties_it = [&](const Reference& edge) {
      return &edge != removed && in_branch.contains(edge.target());
    };
    if (!in_branch.contains(call) || std::ranges::any_of(call->inputs(), ties_it)) continue;
    throw Refusal(
        fmt::format("only this input keeps {} in one branch of a Switch; without the input, the "
                    "call would run for both branches",
                    DescribeBlock(*call->scope->model, *call->block)));
  }
}

void RemoveCallInput(const Node& call, size_t index, EditSet& edits) {
  const NodeSyntax syntax(call);
  edits.Remove(syntax.Of(*PassedAt(call, index).reference));
  if (call.type->callee == nullptr) RemoveFromList(syntax.attr("Tin"), "type", {index}, edits);
  const Field read_only = syntax.attr("_read_only_resource_inputs").Child("value").Child("list");
  for (const Field number : read_only.children("i")) {
    if (Renumber(number, index, edits)) edits.Remove(number);
  }
}

}  // namespace

Refactoring ReplaceInput(const Analysis& analysis, const Function& function, std::string_view input,
                         std::string_view value) {
  RequirePlainSignature(function);
  const size_t index = ArgumentIndex(function.signature.inputs, input, "input");
  const ArgDef& argument = function.signature.inputs[index];
  if (argument.type == DataType::kUnknown) {
    throw Refusal(fmt::format("the type of {} depends on the caller", Quoted(argument.name)));
  }
  const std::vector<const Node*> calls = PlainCallsOf(function);
  RequireStayingInBranches(calls, index);
  const std::string tensor = FittingTensor(analysis, calls, index, value, argument.type);
  const std::string constant =
      fmt::format("node_def {{ name: {} op: \"Const\" {} {} }}", StringLiteral(argument.name),
                  AttrEntryText("dtype", "type: " + DataTypeName(argument.type)),
                  AttrEntryText("value", "tensor { " + tensor + " }"));

  EditSet edits(analysis.document());
  const Tree signature = analysis.document().Parse(*function.signature_block);
  size_t position = 0;
  for (const Field field : signature.field().children("input_arg")) {
    if (position++ == index) edits.Remove(field);
  }
  edits.InsertFieldsAfter(signature.field(), constant);
  UpdateFunctionFields(function, index, edits);
  RespellUses(function, argument.name, edits);
  for (const Node* call : calls) RemoveCallInput(*call, index, edits);
  return Checked(analysis, edits, {"updated " + Counted(std::ssize(calls), "call")});
}

}  // namespace graphdef::refactor
