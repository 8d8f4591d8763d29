// Completion of devices, functions, and the names that a function's signature declares.
#include <map>
#include <unordered_set>

#include "core/features/completion/sources.h"
#include "core/graph/device.h"
#include "core/graph/returns.h"
#include "core/text/quote.h"

namespace graphdef::completion {
namespace {

// Returns the keys of the function's `ret` or `control_ret` entries, except the one at the cursor.
std::unordered_set<std::string> ReturnedKeys(const Context& context, bool is_control) {
  std::unordered_set<std::string> keys;
  for (const Return& entry : ReturnsOf(*context.scope->function)) {
    if (entry.is_control == is_control && !entry.key_span.Touches(context.draft.span.begin)) {
      keys.insert(entry.key);
    }
  }
  return keys;
}

}  // namespace

void OfferDevices(const Context& context, Offers& offers) {
  const Model& model = context.analysis.model();
  const Node* current = model.NodeOf(model.document().BlockAt(context.draft.span.begin));
  std::map<std::string_view, uint32_t> users = {{"/device:CPU:0", 0}, {"/device:GPU:0", 0}};
  for (const auto& [type, nodes] : model.types()) {
    if (nodes == 0 || type->device.empty()) continue;
    // Do not count the current node, because its device is the half-typed text.
    const uint32_t others = current != nullptr && current->type == type ? nodes - 1 : nodes;
    if (others > 0) users[type->device] += others;
  }
  for (const auto& [device, count] : users) {
    if (!ParseDevice(device)) continue;
    offers.Consider(
        offers.String(device, CompletionKind::kValue, count > 0 ? Counted(count, "node") : ""),
        count > 0 ? 0 : 1);
  }
}

void OfferFunctions(const Context& context, Offers& offers) {
  const Graph& graph = *context.scope->graph;
  const NameMatcher matcher(context.draft.typed);
  Shortlist<const Function*> candidates(offers.options().limit);
  for (const Function* function : graph.functions) {
    const auto closeness = matcher.Match(function->name());
    if (closeness && !function->name().empty() &&
        graph.FindFunction(function->name()) == function) {
      candidates.Add({function == context.scope->function, *closeness}, function);
    }
  }
  offers.TakeFrom(candidates, [&](const Function* function) {
    return offers.String(function->name(), CompletionKind::kFunction,
                         ToString(function->signature));
  });
}

void OfferPlaceholders(const Context& context, Offers& offers) {
  if (context.scope->function == nullptr) return;
  for (const AttrDef& attr : context.scope->function->signature.attrs) {
    offers.Consider(offers.String(attr.name, CompletionKind::kAttr, attr.type));
  }
}

void OfferResults(const Context& context, Offers& offers) {
  if (context.scope->function == nullptr) return;
  const auto returned = ReturnedKeys(context, /*is_control=*/false);
  for (const ArgDef& result : context.scope->function->signature.outputs) {
    if (returned.contains(std::string(result.name))) continue;
    offers.Consider(offers.String(result.name, CompletionKind::kArgument, ToString(result)));
  }
}

void OfferControlOutputs(const Context& context, Offers& offers) {
  if (context.scope->function == nullptr) return;
  const auto returned = ReturnedKeys(context, /*is_control=*/true);
  for (const std::string_view name : context.scope->function->signature.control_outputs) {
    if (returned.contains(std::string(name))) continue;
    offers.Consider(offers.String(name, CompletionKind::kArgument, ""));
  }
}

}  // namespace graphdef::completion
