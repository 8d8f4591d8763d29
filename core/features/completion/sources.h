// The sources of completion items, one for each kind of place that the cursor can be in.
#pragma once

#include <string>
#include <string_view>

#include "core/analysis/analysis.h"
#include "core/features/completion/draft.h"
#include "core/features/completion/offers.h"

namespace graphdef::completion {

struct Context {
  const Analysis& analysis;
  const Draft& draft;
  const Scope* scope = nullptr;  // never null when completing a string value

  std::span<const Target> targets() const { return analysis.options().targets; }
};

// Defined in schema_items.cc.
void OfferFields(const Context& context, Offers& offers);
void OfferWords(const Context& context, Offers& offers);  // enum values and bools

// Defined in op_items.cc.
void OfferOps(const Context& context, Offers& offers);
void OfferAttrKeys(const Context& context, Offers& offers);
// Offers whole `attr { ... }` entries where a field name is expected.
void OfferAttrEntries(const Context& context, Offers& offers);
void OfferAttrStrings(const Context& context, Offers& offers);

// Defined in tensor_items.cc.
void OfferInputs(const Context& context, Offers& offers);
void OfferReturnValues(const Context& context, Offers& offers);
void OfferEndpoints(const Context& context, Offers& offers);
void OfferNodes(const Context& context, std::string_view prefix, Offers& offers);

// Defined in name_items.cc.
void OfferDevices(const Context& context, Offers& offers);
void OfferFunctions(const Context& context, Offers& offers);
void OfferPlaceholders(const Context& context, Offers& offers);
void OfferResults(const Context& context, Offers& offers);
void OfferControlOutputs(const Context& context, Offers& offers);

}  // namespace graphdef::completion
