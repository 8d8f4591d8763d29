// Completion of op names, of the attrs that a node lacks, and of the allowed values of an attr.
#include <algorithm>
#include <unordered_set>

#include "core/features/completion/draft_node.h"
#include "core/features/completion/op_snippets.h"
#include "core/features/completion/sources.h"
#include "core/schema/op_marks.h"

namespace graphdef::completion {
namespace {

std::string Describe(const AttrDef& attr) {
  const std::string type(attr.type);
  if (!attr.default_value) return type + ", required";
  const std::optional<std::string> value = AttrValueText(*attr.default_value);
  return value ? type + ", default " + *value : type;
}

// Calls `offer` for each attr that `holder` lacks, passing the dtype that the inputs of `holder`
// imply for that attr.
template <typename Offer>
void ForEachLacking(const DraftField& holder, const Context& context, const Offer& offer) {
  const Scope& scope = *context.scope;
  const OpDef* op = SignatureOf(holder, scope, context.targets());
  if (op == nullptr) return;
  std::unordered_set<std::string> written;
  for (const DraftField* entry : holder.children) {
    if (entry->Is("attr")) written.insert(entry->StringOf("key"));
  }
  std::map<std::string_view, DataType> fed = TypesFromInputs(holder, scope);
  for (const AttrDef& attr : op->attrs) {
    if (written.contains(std::string(attr.name))) continue;
    const bool is_type = attr.kind == AttrKind::kType && !attr.is_list;
    offer(*op, attr, is_type ? fed[attr.name] : DataType::kUnknown);
  }
}

// Returns the names of the registered ops that every target has, sorted alphabetically.
std::vector<std::string_view> OpsOfTargets(const OpRegistry& ops, std::span<const Target> targets) {
  std::vector<std::string_view> names = ops.Names();
  for (const Target& target : targets) {
    for (const std::shared_ptr<const Release>& release : target.releases) {
      const std::vector<std::string_view> known = release->OpNames();
      std::erase_if(names, [&](std::string_view name) {
        return !std::ranges::binary_search(known, name) && !ops.IsCustomOp(name);
      });
    }
  }
  return names;
}

// A target or an exported op list has the test ops too. A user's own op with the name of one has
// another signature.
bool IsTestOpIn(const OpRegistry& ops, std::string_view name) {
  return IsTestOp(name) &&
         ToString(*ops.Find(name)) == ToString(*OpRegistry::Builtin()->Find(name));
}

}  // namespace

void OfferOps(const Context& context, Offers& offers) {
  const Draft& draft = context.draft;
  const Model& model = context.analysis.model();
  const Graph& graph = *context.scope->graph;
  std::unordered_set<std::string_view> used;
  for (const Model::TypeUse& use : model.types()) {
    if (use.nodes > 0) used.insert(use.type->op_name);
  }

  struct Candidate {
    std::string_view name;
    const OpDef* op;  // null for a registered op, whose OpDef is decoded only if it is shown
    CompletionKind kind;
  };
  const NameMatcher matcher(draft.typed);
  Shortlist<Candidate> candidates(offers.options().limit);
  const auto consider = [&](const Candidate& candidate) {
    const auto closeness = matcher.Match(candidate.name);
    if (!closeness || candidate.name.empty()) return;
    // Rank ops that the file already uses first, then shorter names: `Add` before
    // `AddManySparse...`.
    const uint32_t order = (used.contains(candidate.name) ? 0 : 1U << 31) +
                           (draft.typed.empty() ? 0 : candidate.name.size());
    const bool is_internal = candidate.op == nullptr && candidate.name.starts_with('_');
    candidates.Add({is_internal, *closeness, order}, candidate);
  };
  for (const Function* function : graph.functions) {
    if (graph.FindFunction(function->name()) != function) continue;
    consider({function->name(), &function->signature, CompletionKind::kFunction});
  }
  for (const std::string_view name : OpsOfTargets(model.ops(), context.targets())) {
    // Hide TensorFlow's test ops, such as `Binary`, unless the file uses the name.
    if (!used.contains(name) && IsTestOpIn(model.ops(), name)) {
      continue;
    }
    consider({name, nullptr, CompletionKind::kOp});
  }
  if (graph.meta_graph != nullptr) {
    for (const auto& [name, op] : graph.meta_graph->declared_ops) {
      if (model.ops().Find(name) == nullptr) consider({name, &op, CompletionKind::kOp});
    }
  }

  const bool is_new = draft.message->Child("input") == nullptr &&
                      draft.message->Child("attr") == nullptr && offers.options().snippets;
  offers.TakeFrom(candidates, [&](const Candidate& candidate) {
    const OpDef& op = candidate.op != nullptr
                          ? *candidate.op
                          : InOldestTarget(*model.ops().Find(candidate.name), context.targets());
    CompletionItem item =
        offers.String(candidate.name, candidate.kind, ToString(op),
                      is_new ? NodeBody(op, draft.on_opening_line ? " " : "\n") : Snippet());
    item.is_deprecated = op.deprecated_since.has_value();
    return item;
  });
}

void OfferAttrKeys(const Context& context, Offers& offers) {
  const DraftField& entry = *context.draft.message;
  const DraftField& holder = *entry.parent;
  const bool lacks_value = entry.Child("value") == nullptr;
  const std::string_view separator = context.draft.on_opening_line ? " " : "\n";
  ForEachLacking(holder, context, [&](const OpDef& op, const AttrDef& attr, DataType fed) {
    Snippet value;
    if (lacks_value) AppendAttrValue(op, attr, fed, value.Text(separator));
    offers.Consider(offers.String(attr.name, CompletionKind::kAttr, Describe(attr), value),
                    attr.default_value ? 1 : 0);
  });

  const bool has_class = std::ranges::any_of(
      holder.children, [](const DraftField* other) { return other->StringOf("key") == "_class"; });
  if (holder.message->role == MessageRole::kNode && !has_class) {
    Snippet value;
    if (lacks_value) value.Text(separator).Text("value { list { s: \"loc:@").Stop().Text("\" } }");
    offers.Consider(offers.String("_class", CompletionKind::kAttr, "colocation", value), 2);
  }
}

void OfferAttrEntries(const Context& context, Offers& offers) {
  ForEachLacking(*context.draft.message, context,
                 [&](const OpDef& op, const AttrDef& attr, DataType fed) {
                   const Snippet entry = AttrEntry(op, attr, fed);
                   offers.Consider(offers.FromSnippet("attr " + std::string(attr.name),
                                                      CompletionKind::kAttr, Describe(attr), entry),
                                   attr.default_value ? 1 : 0);
                 });
}

void OfferAttrStrings(const Context& context, Offers& offers) {
  const AttrDef* attr = AttrDefAround(*context.draft.field, *context.scope, context.targets());
  if (attr == nullptr) return;
  for (const std::string_view allowed : attr->allowed.strings()) {
    const bool is_default =
        attr->default_value && std::ranges::count(attr->default_value->strings(), allowed) > 0;
    offers.Consider(offers.String(allowed, CompletionKind::kValue, is_default ? "default" : ""));
  }
}

}  // namespace graphdef::completion
