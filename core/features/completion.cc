#include "core/features/completion.h"

#include "core/features/completion/draft_node.h"
#include "core/features/completion/offers.h"
#include "core/features/completion/sources.h"
#include "core/graph/field_role.h"
#include "core/graph/name_syntax.h"

namespace graphdef {
namespace completion {
namespace {

void OfferStrings(const Context& context, Offers& offers) {
  const Draft& draft = context.draft;
  switch (RoleOf(draft.field->info)) {
    case FieldRole::kOp:
      return OfferOps(context, offers);
    case FieldRole::kInput:
      return OfferInputs(context, offers);
    case FieldRole::kDevice:
      return OfferDevices(context, offers);
    case FieldRole::kAttrKey:
      return OfferAttrKeys(context, offers);
    case FieldRole::kAttrString:
      if (AttrKeyAround(*draft.field) == "_class") {
        return OfferNodes(context, kColocationPrefix, offers);
      }
      return OfferAttrStrings(context, offers);
    case FieldRole::kPlaceholder:
      return OfferPlaceholders(context, offers);
    case FieldRole::kFunctionReference:
    case FieldRole::kFunctionLabel:
      return OfferFunctions(context, offers);
    case FieldRole::kReturnKey:
      return OfferResults(context, offers);
    case FieldRole::kControlReturnKey:
      return OfferControlOutputs(context, offers);
    case FieldRole::kReturnValue:
      return OfferReturnValues(context, offers);
    case FieldRole::kEndpointTensor:
      return OfferEndpoints(context, offers);
    case FieldRole::kControlReturnValue:
    case FieldRole::kEndpointNode:
      return OfferNodes(context, "", offers);
    case FieldRole::kNodeName:
    case FieldRole::kSignatureName:
    case FieldRole::kArgumentName:
    case FieldRole::kNone:
      return;
  }
}

}  // namespace
}  // namespace completion

Completions Complete(const Analysis& analysis, Offset offset, const CompletionOptions& options) {
  using namespace completion;
  const Draft draft(analysis.document(), offset);
  if (draft.message == nullptr) return {};
  const Context context{analysis, draft, ScopeForNames(analysis.model(), draft.container())};
  Offers offers(draft, options);
  if (draft.field == nullptr) {
    OfferFields(context, offers);
  } else if (IsText(*draft.field->info)) {
    if (context.scope != nullptr) OfferStrings(context, offers);
  } else if (draft.quote == 0) {
    OfferWords(context, offers);
  }
  return offers.Finish();
}

}  // namespace graphdef
