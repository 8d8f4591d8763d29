// Helpers that the rules about a model's folder share.
#pragma once

#include <string>
#include <vector>

#include "core/checkpoint/folder.h"
#include "core/checkpoint/restore.h"
#include "core/rules/rule_kit.h"

namespace graphdef::rules {

using RestoredList = std::vector<const RestoredTensor*>;

// Returns the span of the name of `field` in the main meta graph. If there is no such field, it is
// the name of the meta graph itself, or of the file's first field.
Span MetaGraphSpan(RuleContext& context, std::string_view field);

// Adds a finding about a whole file of the checkpoint, at the `saver_def`.
Finding& ReportAtSaver(RuleContext& context, std::string message);

// Adds a finding at the tensor's variable, or at its RestoreV2 if it has no variable.
Finding& ReportAtVariable(RuleContext& context, const RestoredTensor& tensor, std::string message);

// Names the first few variables of `tensors`, and counts the rest.
std::string VariableList(const RestoredList& tensors);

// Returns the restored tensors that have bytes in each shard.
std::map<int32_t, RestoredList> RestoredByShard(RuleContext& context);

}  // namespace graphdef::rules
