#include "core/features/hover/call_rows.h"

#include <fmt/core.h>

#include <utility>

#include "core/text/quote.h"

namespace graphdef {
namespace {

// This also ends the walk through functions that wrap one another.
constexpr size_t kMaxWrappers = 6;

// Returns the function that `wrapper` calls, if it computes nothing else. Otherwise returns null.
const Function* WrappedBy(const Function& wrapper) {
  const Function* wrapped = nullptr;
  for (const Node* node : wrapper.scope.nodes) {
    if (node->op() == "Identity" || node->op() == "NoOp") continue;
    const std::vector<Call> calls = ShownCalls(*node);
    if (wrapped != nullptr || calls.size() != 1 || !IsDirect(calls.front())) return nullptr;
    wrapped = calls.front().callee;
    if (wrapped == nullptr) return nullptr;
  }
  return wrapped;
}

std::string SizeNote(const Function* function) {
  if (function == nullptr) return "(not in the library)";
  return fmt::format("({})", Counted(std::ssize(function->scope.nodes), "node"));
}

}  // namespace

std::vector<Call> ShownCalls(const Node& node) {
  std::vector<Call> calls = CallsOf(node);
  std::erase_if(calls, [](const Call& call) { return call.attr.starts_with('_'); });
  return calls;
}

void AddCalleeRows(const std::vector<Call>& calls, Card& card) {
  const bool has_several = calls.size() > 1;
  Card::Row callees{.label = "Calls", .as_list = has_several};
  for (const Call& call : calls) {
    if (!callees.Admit()) continue;
    const std::string role =
        has_several && !call.by_op_name() ? std::string(call.attr) + " = " : "";
    callees.items.push_back({role + std::string(call.callee_name), SizeNote(call.callee)});
  }
  card.rows.push_back(std::move(callees));
  if (has_several || calls.front().callee == nullptr) return;

  Card::Row wrapped{.label = "Which wraps"};
  for (const Function* inner = WrappedBy(*calls.front().callee);
       inner != nullptr && wrapped.items.size() < kMaxWrappers; inner = WrappedBy(*inner)) {
    wrapped.items.push_back({std::string(inner->name()), SizeNote(inner)});
  }
  card.rows.push_back(std::move(wrapped));
}

Card::Row OtherAttrNames(const Node& node) {
  Card::Row row{.label = "Attrs"};
  for (const Attr* attr : node.type->attrs) {
    if (attr->value.funcs().empty() && row.Admit()) row.items.push_back({std::string(attr->name)});
  }
  return row;
}

}  // namespace graphdef
