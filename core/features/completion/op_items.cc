// Ops, the attrs that they lack, and the values that those allow.
#include <algorithm>
#include <unordered_set>
#include <vector>

#include "core/features/completion/draft_node.h"
#include "core/features/completion/sources.h"
#include "core/text/quote.h"

namespace graphdef::completion {
namespace {

constexpr int64_t kMostFilledIn = 32;  // inputs or attrs; a function may claim any number

// How many inputs a new node gets for a list whose length is `attr`.
int64_t InitialLength(const AttrDef* attr) {
  if (attr == nullptr) return 1;
  return std::clamp<int64_t>(attr->minimum.value_or(1), 1, kMostFilledIn);
}

// Writes attr values as snippets, with a likely value in each stop.
class ValueWriter {
 public:
  ValueWriter(const OpDef& op, Snippet& snippet) : op_(op), snippet_(snippet) {}

  void Entry(const AttrDef& attr, DataType fed = DataType::kUnknown) {
    snippet_.Text("attr { key: " + StringLiteral(attr.name) + " ");
    Value(attr, fed);
    snippet_.Text(" }");
  }

  void Value(const AttrDef& attr, DataType fed) {
    snippet_.Text("value { ");
    if (!attr.is_list) {
      Element(attr, fed);
    } else if (attr.kind == AttrKind::kInt || attr.kind == AttrKind::kFloat) {
      snippet_.Text("list { ").Text(AttrKindField(attr.kind)).Text(": [").Stop().Text("] }");
    } else {
      snippet_.Text("list {");
      for (int64_t i = InitialLength(&attr); i > 0; --i) {
        snippet_.Text(" ");
        Element(attr, fed);
      }
      snippet_.Text(" }");
    }
    snippet_.Text(" }");
  }

 private:
  void Element(const AttrDef& attr, DataType fed) {
    switch (attr.kind) {
      case AttrKind::kString:
        snippet_.Text("s: \"").Choice(Strings(attr)).Text("\"");
        break;
      case AttrKind::kInt:
        snippet_.Text("i: ").Stop(std::to_string(InitialInt(attr)));
        break;
      case AttrKind::kFloat:
        snippet_.Text("f: ").Stop("0");
        break;
      case AttrKind::kBool:
        snippet_.Text("b: ").Choice({"true", "false"});
        break;
      case AttrKind::kType:
        snippet_.Text("type: ").Choice(Types(attr, fed));
        if (attr.name == "dtype" && attr.allowed.size == 0) dtype_stop_ = snippet_.last_stop();
        break;
      case AttrKind::kShape:
        snippet_.Text("shape { ").Stop("unknown_rank: true").Text(" }");
        break;
      case AttrKind::kTensor:
        snippet_.Text("tensor { dtype: ");
        dtype_stop_ != 0 ? snippet_.Mirror(dtype_stop_, "DT_FLOAT") : snippet_.Stop("DT_FLOAT");
        snippet_.Text(" tensor_shape {").Stop().Text("} ").Stop("float_val: 0").Text(" }");
        break;
      case AttrKind::kFunc:
        snippet_.Text("func { name: \"").Stop().Text("\" }");
        break;
      case AttrKind::kNone:
      case AttrKind::kPlaceholder:
        snippet_.Stop();
        break;
    }
  }

  int64_t InitialInt(const AttrDef& attr) const {
    if (std::ranges::count(op_.inputs, attr.name, &ArgDef::number_attr) > 0) {
      return InitialLength(&attr);
    }
    if (attr.default_value && !attr.default_value->ints().empty()) {
      return attr.default_value->ints().front();
    }
    return attr.minimum.value_or(0);
  }

  static std::vector<std::string> Strings(const AttrDef& attr) {
    std::vector<std::string> strings;
    for (const std::string_view allowed : attr.allowed.strings()) {
      strings.push_back(Escaped(allowed));
    }
    return strings;
  }

  static std::vector<std::string> Types(const AttrDef& attr, DataType fed) {
    const DataType likely = fed != DataType::kUnknown ? fed : DataType::kFloat;
    std::vector<std::string> names;
    for (const DataType type : attr.allowed.types()) {
      names.insert(type == likely ? names.begin() : names.end(), DataTypeName(type));
    }
    if (names.empty()) names.push_back(DataTypeName(likely));
    return names;
  }

  const OpDef& op_;
  Snippet& snippet_;
  int dtype_stop_ = 0;
};

// The inputs and required attrs of a new node, to follow its op.
Snippet NodeBody(const OpDef& op, std::string_view separator) {
  Snippet snippet;
  for (const ArgDef& arg : op.inputs) {
    const AttrDef* length = LengthAttr(op, arg);
    for (int64_t i = DefaultLength(length).value_or(InitialLength(length));
         i > 0 && snippet.last_stop() < kMostFilledIn; --i) {
      snippet.Text(separator).Text("input: \"").Stop(Escaped(arg.name)).Text("\"");
    }
  }
  std::vector<const AttrDef*> required;
  for (const AttrDef& attr : op.attrs) {
    if (!attr.default_value && required.size() < kMostFilledIn) required.push_back(&attr);
  }
  std::ranges::sort(required, {}, &AttrDef::name);  // as TensorFlow prints them
  ValueWriter writer(op, snippet);
  for (const AttrDef* attr : required) {
    snippet.Text(separator);
    writer.Entry(*attr);
  }
  return snippet;
}

std::string Describe(const AttrDef& attr) {
  const std::string type(attr.type);
  if (!attr.default_value) return type + ", required";
  const std::optional<std::string> value = AttrValueText(*attr.default_value);
  return value ? type + ", default " + *value : type;
}

// Calls `offer` with each attr that `holder` lacks, and the dtype that its inputs imply for it.
template <typename Offer>
void ForEachLacking(const DraftField& holder, const Scope& scope, const Offer& offer) {
  const OpDef* op = SignatureOf(holder, scope);
  if (op == nullptr) return;
  std::unordered_set<std::string> written;
  for (const DraftField* entry : holder.children) {
    if (entry->Is("attr")) written.insert(entry->StringOf("key"));
  }
  for (const AttrDef& attr : op->attrs) {
    if (written.contains(std::string(attr.name))) continue;
    const bool is_type = attr.kind == AttrKind::kType && !attr.is_list;
    offer(*op, attr, is_type ? TypeFromInputs(holder, attr.name, scope) : DataType::kUnknown);
  }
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
    const OpDef* op;  // null for a registered one, which is decoded only if it is shown
    CompletionKind kind;
  };
  const NameMatcher matcher(draft.typed);
  Shortlist<Candidate> candidates(offers.options().limit);
  const auto consider = [&](const Candidate& candidate) {
    const auto closeness = matcher.Match(candidate.name);
    if (!closeness || candidate.name.empty()) return;
    // Those that the file uses already, then the shortest: `Add` before `AddManySparse...`.
    const uint32_t order = (used.contains(candidate.name) ? 0 : 1U << 31) +
                           (draft.typed.empty() ? 0 : candidate.name.size());
    const bool is_internal = candidate.op == nullptr && candidate.name.starts_with('_');
    candidates.Add({is_internal, *closeness, order}, candidate);
  };
  for (const Function* function : graph.functions) {
    if (graph.FindFunction(function->name()) != function) continue;
    consider({function->name(), &function->signature, CompletionKind::kFunction});
  }
  for (const std::string_view name : model.ops().Names()) {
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
    const OpDef& op = candidate.op != nullptr ? *candidate.op : *model.ops().Find(candidate.name);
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
  ForEachLacking(holder, *context.scope, [&](const OpDef& op, const AttrDef& attr, DataType fed) {
    Snippet value;
    if (lacks_value) ValueWriter(op, value.Text(separator)).Value(attr, fed);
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
  ForEachLacking(*context.draft.message, *context.scope,
                 [&](const OpDef& op, const AttrDef& attr, DataType fed) {
                   Snippet entry;
                   ValueWriter(op, entry).Entry(attr, fed);
                   offers.Consider(offers.FromSnippet("attr " + std::string(attr.name),
                                                      CompletionKind::kAttr, Describe(attr), entry),
                                   attr.default_value ? 1 : 0);
                 });
}

void OfferAttrStrings(const Context& context, Offers& offers) {
  const AttrDef* attr = AttrDefAround(*context.draft.field, *context.scope);
  if (attr == nullptr) return;
  for (const std::string_view allowed : attr->allowed.strings()) {
    const bool is_default =
        attr->default_value && std::ranges::count(attr->default_value->strings(), allowed) > 0;
    offers.Consider(offers.String(allowed, CompletionKind::kValue, is_default ? "default" : ""));
  }
}

}  // namespace graphdef::completion
