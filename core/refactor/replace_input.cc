#include "core/refactor/replace_input.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/graph/deadness.h"
#include "core/graph/edges.h"
#include "core/names/references.h"
#include "core/refactor/constant.h"
#include "core/refactor/scope_tensor.h"
#include "core/refactor/signature.h"
#include "core/rewrite/source_edits.h"
#include "core/shapes/shape_inference.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

// Lowers the input index in `number` by the count of `removed` indices before it. Returns whether
// it is one of those.
bool Renumber(Field number, const std::set<size_t>& removed, EditSet& edits) {
  const int64_t index = number.Int();
  if (index < 0 || removed.contains(index)) return index >= 0;
  const int64_t shift = std::distance(removed.begin(), removed.lower_bound(index));
  if (shift > 0) edits.Replace(number.value_span(), std::to_string(index - shift));
  return false;
}

void UpdateFunctionFields(const Function& function, size_t index, EditSet& edits) {
  const Model& model = *function.scope.model;
  for (const Block* block : model.FieldsOf(*function.scope.container)) {
    if (block->role != BlockRole::kField || block->field() == nullptr) continue;
    const std::string_view name = block->field()->name;
    const Tree tree = model.document().Parse(*block);
    const Field key = tree.field().Child("key");
    if (name == "arg_attr" || name == "resource_arg_unique_id") {
      if (Renumber(key, {index}, edits)) edits.Remove(*block);
    } else if (name == "attr" && key.String() == "_input_shapes") {
      // The attr has a shape for each tensor, so it fits only one length of a list.
      if (std::ranges::any_of(function.signature.inputs, &ArgDef::is_list)) edits.Remove(*block);
      RemoveFromList(tree.field(), "shape", {index}, edits);
    }
  }
}

// The one constant stands for each of the argument's `length` tensors.
void RespellUses(const Function& function, std::string_view argument, size_t length,
                 EditSet& edits) {
  const ScopedName name{NameKind::kNode, &function.scope, std::string(argument)};
  for (const Block* block : BlocksThatMayName(name)) {
    ForEachSite(*function.scope.model, *block, [&](const NameSite& site) {
      const bool is_return = block->field()->name == "ret";
      if (!name.Matches(site) || (!is_return && site.field.name() != "input") ||
          site.text.starts_with('^'))
        return;
      const std::vector<std::string> tensors(site.text == site.name ? length : 1,
                                             name.text + ":output:0");
      if (is_return && tensors.size() != 1) {
        throw Refusal(fmt::format("the function returns the list {}, which one constant cannot be",
                                  Quoted(argument)));
      }
      edits.SetStrings(site.field, tensors);
    });
  }
}

// What one call passes for the replaced argument.
struct Passed {
  const Node* call = nullptr;
  std::set<size_t> positions;
  std::vector<DataInput> inputs;  // all of the call's
};

Passed PassedBy(const Function& function, const Node& call, size_t index) {
  Passed passed{&call, InputPositions(function, call, index)};
  if (!ExpandDataInputs(call, passed.inputs) ||
      (!passed.positions.empty() && *passed.positions.rbegin() >= passed.inputs.size())) {
    throw Refusal(fmt::format("it is not known which inputs of {} are this argument",
                              DescribeBlock(*call.scope->model, *call.block)));
  }
  return passed;
}

// Returns the argument's dtype. If that depends on an attr, all calls must pass the same.
DataType ReplacedType(const ArgDef& argument, const std::vector<Passed>& calls) {
  if (argument.type != DataType::kUnknown) return argument.type;
  std::set<DataType> types;
  for (const Passed& passed : calls) {
    for (const size_t position : passed.positions)
      types.insert(WithoutRef(passed.inputs[position].type));
  }
  if (types.size() != 1 || types.contains(DataType::kUnknown)) {
    throw Refusal(fmt::format("the type of {} depends on the caller", Quoted(argument.name)));
  }
  return *types.begin();
}

size_t ReplacedLength(const ArgDef& argument, const std::vector<Passed>& calls) {
  if (!argument.is_list()) return 1;
  std::set<size_t> lengths;
  for (const Passed& passed : calls) lengths.insert(passed.positions.size());
  if (lengths.size() != 1) {
    throw Refusal(
        fmt::format("the length of the list {} depends on the caller", Quoted(argument.name)));
  }
  return *lengths.begin();
}

bool CanBe(const Shape& partial, const Shape& shape) {
  return partial.unknown_rank ||
         std::ranges::equal(partial.dims, shape.dims, [](int64_t wanted, int64_t size) {
           return wanted < 0 || wanted == size;
         });
}

// Returns the TensorProto fields for `value`. Throws Refusal unless its shape is compatible with
// what every call passes, because downstream nodes expect that shape.
std::string FittingTensor(const Analysis& analysis, const std::vector<Passed>& calls,
                          std::string_view value, DataType type) {
  std::vector<Shape> passed;
  std::vector<const Node*> passers;
  for (const Passed& each : calls) {
    for (const size_t position : each.positions) {
      const DataInput& input = each.inputs[position];
      passed.push_back(
          input.node != nullptr ? analysis.shapes().OutputShape(*input.node, input.port) : Shape());
      passers.push_back(each.call);
    }
  }
  const auto known = std::ranges::find_if(
      passed, [](const Shape& each) { return each.element_count().has_value(); });
  std::string fields = TensorFields(value, type, known != passed.end() ? *known : Shape());

  Arena arena;
  const Tree tensor = ParseMessage(fields, FindMessage("TensorProto"));
  const Shape shape = DecodeTensor(tensor.root(), arena).shape;
  for (size_t i = 0; i < passed.size(); ++i) {
    if (CanBe(passed[i], shape)) continue;
    throw Refusal(fmt::format("the value has the shape {}, but {} passes {}", ToString(shape),
                              DescribeBlock(analysis.model(), *passers[i]->block),
                              ToString(passed[i])));
  }
  return fields;
}

// Throws Refusal if the removed input is a call's only input from a Switch branch. Without that
// input, the call would run regardless of the branch taken.
void RequireStayingInBranches(const std::vector<Passed>& calls) {
  std::map<const Scope*, NodeSet> branches;
  for (const Passed& passed : calls) {
    const Node* call = passed.call;
    NodeSet& in_branch = branches[call->scope];
    if (in_branch.empty()) {
      in_branch = NodesInBranches(*call->scope, SortNodes(*call->scope), LoopBodies::kAreBranches);
    }
    const auto ties_it = [&](const Reference& edge) {
      const Node* producer = edge.target();
      return producer != nullptr && (in_branch[producer->position] ||
                                     (edge.is_data() && producer->type->flow == FlowRole::kSwitch));
    };
    bool is_tied = std::ranges::any_of(
        call->inputs(), [&](const Reference& edge) { return edge.is_control() && ties_it(edge); });
    for (size_t position = 0; position < passed.inputs.size(); ++position) {
      is_tied |=
          !passed.positions.contains(position) && ties_it(*passed.inputs[position].reference);
    }
    if (!in_branch[call->position] || is_tied) continue;
    throw Refusal(
        fmt::format("only this input keeps {} in one branch of a Switch; without the input, the "
                    "call would run for both branches",
                    DescribeBlock(*call->scope->model, *call->block)));
  }
}

void RemoveCallInputs(const Passed& passed, EditSet& edits) {
  const Node& call = *passed.call;
  const NodeSyntax syntax(call);
  // An input that is a list may cover other arguments too, and is then spelt tensor by tensor.
  std::map<const Reference*, std::vector<std::string>> remaining;
  for (const size_t position : passed.positions) remaining[passed.inputs[position].reference];
  for (size_t position = 0; position < passed.inputs.size(); ++position) {
    const DataInput& input = passed.inputs[position];
    if (passed.positions.contains(position) || !remaining.contains(input.reference)) continue;
    remaining[input.reference].push_back(SpellTensor(*call.scope, {input.node, input.port}));
  }
  for (const auto& [edge, tensors] : remaining) edits.SetStrings(syntax.Of(*edge), tensors);
  if (call.type->callee == nullptr)
    RemoveFromList(syntax.attr("Tin"), "type", passed.positions, edits);
  const Field read_only = syntax.attr("_read_only_resource_inputs").Child("value").Child("list");
  for (const Field number : read_only.children("i")) {
    if (Renumber(number, passed.positions, edits)) edits.Remove(number);
  }
}

}  // namespace

Refactoring ReplaceInput(const Analysis& analysis, const Function& function, std::string_view input,
                         std::string_view value) {
  RequireEditableSignature(function);
  const size_t index = ArgumentIndex(function.signature.inputs, input, "input");
  const ArgDef& argument = function.signature.inputs[index];
  std::vector<Passed> calls;
  for (const Node* call : PlainCallsOf(function)) calls.push_back(PassedBy(function, *call, index));
  const DataType type = ReplacedType(argument, calls);
  const size_t length = ReplacedLength(argument, calls);
  RequireStayingInBranches(calls);
  const std::string tensor = FittingTensor(analysis, calls, value, type);
  const std::string constant =
      fmt::format("node_def {{ name: {} op: \"Const\" {} {} }}", StringLiteral(argument.name),
                  AttrEntryText("dtype", "type: " + DataTypeName(type)),
                  AttrEntryText("value", "tensor { " + tensor + " }"));

  EditSet edits(analysis.document());
  const Tree signature = analysis.document().Parse(*function.signature_block);
  size_t position = 0;
  for (const Field field : signature.field().children("input_arg")) {
    if (position++ == index) edits.Remove(field);
  }
  edits.InsertFieldsAfter(signature.field(), constant);
  UpdateFunctionFields(function, index, edits);
  RespellUses(function, argument.name, length, edits);
  for (const Passed& passed : calls) RemoveCallInputs(passed, edits);
  return Checked(analysis, edits, {"updated " + Counted(std::ssize(calls), "call")});
}

}  // namespace graphdef::refactor
