#include "core/graph/ref_ops.h"

#include <algorithm>
#include <map>

#include "core/graph/calls.h"
#include "core/graph/edges.h"

namespace graphdef {

std::string_view NonRefEquivalent(std::string_view op) {
  static const std::map<std::string_view, std::string_view> kEquivalents = {
      {"Assign", "Identity"}, {"AssignAdd", "Add"},
      {"AssignSub", "Sub"},   {"RefEnter", "Enter"},
      {"RefExit", "Exit"},    {"RefIdentity", "Identity"},
      {"RefMerge", "Merge"},  {"RefNextIteration", "NextIteration"},
      {"RefSwitch", "Switch"}};
  const auto found = kEquivalents.find(op);
  return found != kEquivalents.end() ? found->second : "";
}

std::vector<size_t> FrozenHandleInputs(const Node& node) {
  std::vector<size_t> positions;
  std::vector<DataInput> inputs;
  if (node.scope->function != nullptr || !ExpandDataInputs(node, inputs)) return positions;
  const std::vector<Call> calls = CallsOf(node);
  for (size_t position = 0; position < inputs.size(); ++position) {
    const auto index = static_cast<int64_t>(position);
    const auto takes_handle = [&](const Call& call) {
      const bool is_branch = call.attr.find("branch") != std::string_view::npos;
      return call.callee != nullptr && (IsDirect(call) || is_branch || call.attr == "body") &&
             call.callee->arguments.TypeAt(index - (is_branch ? 1 : 0)) == DataType::kResource;
    };
    const DataInput& input = inputs[position];
    // A freezer may also have retyped the Identity that follows the variable.
    const bool may_be_frozen =
        input.node != nullptr && (input.node->op() == "Const" || input.node->op() == "Identity") &&
        input.type != DataType::kUnknown && input.type != DataType::kResource;
    if (may_be_frozen && (node.type->inputs.TypeAt(index) == DataType::kResource ||
                          std::ranges::any_of(calls, takes_handle))) {
      positions.push_back(position);
    }
  }
  return positions;
}

}  // namespace graphdef
