// What most rules need: the context, and the phrases and fixes that they share.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <string_view>

#include "core/graph/edges.h"
#include "core/rewrite/source_edits.h"
#include "core/rules/context.h"
#include "core/rules/name_suggester.h"
#include "core/text/quote.h"
#include "core/text/spelling.h"

namespace graphdef::rules {

// Replaces a string literal.
Fix ChangeTo(Span literal, std::string_view text, bool safe = false);

// Sets an attr, whether or not the node has it. `value` is the inside of `value { ... }`.
TextEdit SetAttr(RuleContext& context, const Node& node, std::string_view key,
                 std::string_view value);

// The fields of a new node on one line.
std::string NodeFields(std::string_view name, std::string_view op, std::string_view rest);

InputSpelling SpellingOf(const Reference& input);

// Declared with --external. Function bodies cannot reach outside.
bool IsExternal(const Scope& scope, std::string_view name, const Options& options);

// Adds "did you mean" with its note and fix, if `suggestion` is not empty. `spelling` is what the
// literal at the finding's span should become.
void Suggest(Finding& finding, RuleContext& context, const Scope& scope,
             std::string_view suggestion, std::string_view spelling);

// Why a data input or a `ret` value, which is not found, does not resolve.
std::string WhyUnresolved(const Source& source, const InputSpelling& input, const Scope& scope);

// The spelling that such an input was likely meant to have, or nothing.
std::string LikelySpelling(const Source& source, const InputSpelling& input, const Scope& scope);

// The attr, declared and not set, that an undeclared name is likely a slip for; else null.
const AttrDef* LikelyAttr(const NodeType& type, std::string_view written);

std::string TypeList(const Ports& ports);  // (float, int32)

// a -> b -> a, from the names before the first comes again. The middle of a long one is left out.
std::string CyclePath(size_t length, const std::function<std::string(size_t)>& name_at);

}  // namespace graphdef::rules
