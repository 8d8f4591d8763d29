// Completion of field names, enum values and bools.
#include <algorithm>

#include "core/features/completion/draft_node.h"
#include "core/features/completion/sources.h"
#include "core/features/support/field_type.h"
#include "core/graph/field_role.h"

namespace graphdef::completion {
namespace {

// Whether the message at the cursor already sets `field`, or another member of its oneof.
bool IsTaken(const Context& context, const FieldInfo& field) {
  const Draft& draft = context.draft;
  if (field.repeated || draft.value_follows) return false;
  if (const Container* container = draft.message->container) {
    const Block* current = &context.analysis.document().BlockAt(draft.span.begin);
    return std::ranges::any_of(context.analysis.model().FieldsOf(*container), [&](const Block* b) {
      return b->field() == &field && (b != current || draft.span.empty());
    });
  }
  return std::ranges::any_of(draft.message->children, [&](const DraftField* written) {
    return written->info == &field ||
           (written->info != nullptr && field.oneof >= 0 && written->info->oneof == field.oneof);
  });
}

void AppendField(const FieldInfo& field, bool on_one_line, Snippet& snippet) {
  snippet.Text(field.name);
  // `op` gets no quotes here; completing the op name adds them. Otherwise Neovim would leave the
  // closing quote after the op's snippet.
  if (IsText(field) && RoleOf(&field) != FieldRole::kOp) {
    snippet.Text(": \"").Stop().Text("\"");
  } else if (field.type != FieldType::kMessage) {
    snippet.Text(": ").Stop();
  } else if (field.is_map) {
    AppendField(field.message->fields[0], true, snippet.Text(" { "));
    AppendField(field.message->fields[1], true, snippet.Text(" "));
    snippet.Text(" }");
  } else {
    const std::string_view next = on_one_line ? " " : "\n\t";
    snippet.Text(" {").Text(next);
    if (field.message->role == MessageRole::kNode) {
      AppendField(*field.message->Find("name"), true, snippet);
      AppendField(*field.message->Find("op"), true, snippet.Text(next));
    } else {
      snippet.Stop();
    }
    snippet.Text(on_one_line ? " }" : "\n}");
  }
}

// Returns the name of the field, in an AttrValue or its `list`, that holds the values of `attr`.
std::string_view FieldFor(const AttrDef& attr, const DraftField& message) {
  return attr.is_list && !message.Is("list") ? "list" : AttrKindField(attr.kind);
}

// Returns the field that the enclosing tensor's dtype or attr's type requires, or an empty string.
std::string_view LikelyField(const Context& context) {
  const DraftField& message = *context.draft.message;
  if (message.message->role == MessageRole::kTensor) {
    const DraftField* dtype = message.Child("dtype");
    const auto type = dtype != nullptr ? DataTypeFromName(dtype->value) : std::nullopt;
    return type ? ValueFieldOf(*type) : "";
  }
  const AttrDef* attr = context.scope != nullptr
                            ? AttrDefAround(message, *context.scope, context.targets())
                            : nullptr;
  return attr != nullptr ? FieldFor(*attr, message) : "";
}

void OfferDataTypes(const Context& context, const EnumInfo& types, Offers& offers) {
  const DraftField& field = *context.draft.field;
  const AttrDef* attr =
      context.scope != nullptr ? AttrDefAround(field, *context.scope, context.targets()) : nullptr;
  std::span<const DataType> allowed;
  DataType fed = DataType::kUnknown;
  if (attr != nullptr) {
    allowed = attr->allowed.types();
    fed = TypesFromInputs(*AttrEntryAround(field)->parent, *context.scope)[attr->name];
  }
  for (const EnumInfo::Value& value : types.values) {
    const auto type = static_cast<DataType>(value.number);
    if (!IsValueType(type) && attr != nullptr) continue;
    if (!allowed.empty() && std::ranges::find(allowed, type) == allowed.end()) continue;
    const bool is_fed = type == fed && fed != DataType::kUnknown;
    offers.Consider(offers.Plain(value.name, CompletionKind::kEnumValue,
                                 is_fed ? "the dtype of the input" : "", value.name),
                    is_fed ? 0 : (IsValueType(type) ? 1 : 2));
  }
}

}  // namespace

void OfferFields(const Context& context, Offers& offers) {
  const Draft& draft = context.draft;
  const std::string_view likely = LikelyField(context);
  for (const FieldInfo& field : draft.message->message->fields) {
    if (IsTaken(context, field)) continue;
    const uint8_t tier = likely.empty() || field.name == likely ? 0 : 1;
    const std::string type = FieldTypeName(field);
    if (offers.options().snippets && !draft.value_follows) {
      Snippet snippet;
      AppendField(field, draft.on_opening_line, snippet);
      offers.Consider(offers.FromSnippet(field.name, CompletionKind::kField, type, snippet), tier);
    } else {
      const bool wants_colon = field.type != FieldType::kMessage && !draft.value_follows;
      const std::string text = wants_colon ? field.name + ": " : field.name;
      offers.Consider(offers.Plain(field.name, CompletionKind::kField, type, text), tier);
    }
  }
  if (context.scope != nullptr && offers.options().snippets && !draft.value_follows) {
    OfferAttrEntries(context, offers);
  }
}

void OfferWords(const Context& context, Offers& offers) {
  const FieldInfo& field = *context.draft.field->info;
  if (field.type == FieldType::kBool) {
    for (const std::string_view word : {"true", "false"}) {
      offers.Consider(offers.Plain(word, CompletionKind::kValue, "", word));
    }
  } else if (field.enumeration != nullptr && field.enumeration->name == "DataType") {
    OfferDataTypes(context, *field.enumeration, offers);
  } else if (field.enumeration != nullptr) {
    for (const EnumInfo::Value& value : field.enumeration->values) {
      offers.Consider(offers.Plain(value.name, CompletionKind::kEnumValue, "", value.name));
    }
  }
}

}  // namespace graphdef::completion
