// Infers the signature and dtypes of a node that is still being typed, from its op and attrs.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "core/features/completion/draft.h"
#include "core/graph/scope.h"
#include "core/schema/target.h"

namespace graphdef::completion {

// Returns the signature that declares the attrs of `holder`: the op of a node, or the function
// named by a `func` value. Returns null if the signature is unknown or `holder` is neither.
const OpDef* SignatureOf(const DraftField& holder, const Scope& scope,
                         std::span<const Target> targets = {});

// Returns the signature of `op` in the oldest target, which has the fewest attrs and dtypes.
// Returns `op` itself if there is no target, or that one lacks the op.
const OpDef& InOldestTarget(const OpDef& op, std::span<const Target> targets);

// Returns the `attr` entry that contains `field`, which may be the attr's `value`, its `list`, or a
// direct child of either. Returns null for any other field.
const DraftField* AttrEntryAround(const DraftField& field);
std::string AttrKeyAround(const DraftField& field);
const AttrDef* AttrDefAround(const DraftField& field, const Scope& scope,
                             std::span<const Target> targets);

// LengthAttr returns the attr that sets how many tensors `arg` takes. DefaultLength returns the
// count that applies when the node omits that attr.
const AttrDef* LengthAttr(const OpDef& op, const ArgDef& arg);  // null if `arg` is not a list
std::optional<int64_t> DefaultLength(const AttrDef* attr);

// Maps the name of each type attr of `node` to the dtype that the node's inputs imply. Looking up a
// missing name with `[]` gives kUnknown.
std::map<std::string_view, DataType> TypesFromInputs(const DraftField& node, const Scope& scope);

struct ExpectedInput {
  bool control_only = false;  // the input follows a control input or the op's last data input
  DataType type = DataType::kUnknown;
  std::span<const DataType> allowed;  // the values of the type attr; empty allows any dtype
  std::string_view argument;  // the name of the op's argument, which a snippet puts in the input
  // The written dtype that this input alone decides, as the value of `T` is for a node's first
  // input. Null if there is none, or if another input already has that dtype.
  const DraftField* decided_type = nullptr;
};
ExpectedInput ExpectationFor(const DraftField& input, const Scope& scope);

}  // namespace graphdef::completion
