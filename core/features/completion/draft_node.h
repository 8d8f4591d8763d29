// What follows from the op and attrs of a node that is still being written.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "core/features/completion/draft.h"
#include "core/graph/scope.h"

namespace graphdef::completion {

// The signature that the attrs of `holder` belong to: a node's op, or the function that a func
// value names. Null if it is unknown, or `holder` is neither.
const OpDef* SignatureOf(const DraftField& holder, const Scope& scope);

// For an attr's `value`, its `list`, or a field directly in either: the entry, or else null.
const DraftField* AttrEntryAround(const DraftField& field);
std::string AttrKeyAround(const DraftField& field);
const AttrDef* AttrDefAround(const DraftField& field, const Scope& scope);

// The attr that says how many tensors `arg` takes, and what it says unless it is written.
const AttrDef* LengthAttr(const OpDef& op, const ArgDef& arg);  // null if `arg` is no list
std::optional<int64_t> DefaultLength(const AttrDef* attr);

// The dtypes that the inputs of `node` give to its type attrs, by name. A name that is not there
// reads as kUnknown.
std::map<std::string_view, DataType> TypesFromInputs(const DraftField& node, const Scope& scope);

struct ExpectedInput {
  bool control_only = false;  // it follows a control input, or the last data input
  DataType type = DataType::kUnknown;
  std::span<const DataType> allowed;  // matters if `type` is unknown; empty allows any
};
ExpectedInput ExpectationFor(const DraftField& input, const Scope& scope);

}  // namespace graphdef::completion
