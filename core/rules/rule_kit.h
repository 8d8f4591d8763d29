// Helpers that the lint rules share for building messages and fixes.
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

// Returns a fix that replaces the string literal at `literal` with `text`, quoted.
Fix ChangeTo(Span literal, std::string_view text);

// Returns an edit that sets attr `key`, adding it if the node lacks it. `value` is the text inside
// `value { ... }`.
TextEdit SetAttr(RuleContext& context, const Node& node, std::string_view key,
                 std::string_view value);

// Returns an edit that removes a `_class` entry, and the attr too if it has no other.
TextEdit RemoveColocation(RuleContext& context, const Reference& entry);

// Returns the text of a new node's fields on one line: its name, its op and then `rest`.
std::string NodeFields(std::string_view name, std::string_view op, std::string_view rest);

InputSpelling SpellingOf(const Reference& input);

// Returns true if `name` was declared with --external. Always false in a function body, which
// cannot refer to nodes outside it.
bool IsExternal(const Scope& scope, std::string_view name, const Options& options);

// Adds "did you mean `suggestion`?" to the finding, with a note at that node and a fix that
// replaces the finding's string literal with `spelling`. Does nothing if `suggestion` is empty.
void Suggest(Finding& finding, RuleContext& context, const Scope& scope,
             std::string_view suggestion, std::string_view spelling);

// Returns a message that explains why a data input or `ret` value could not be resolved.
std::string WhyUnresolved(const Source& source, const InputSpelling& input, const Scope& scope);

// Returns the likely correct spelling of an input that is malformed or names a wrong output, or ""
// if there is no good guess.
std::string LikelySpelling(const Source& source, const InputSpelling& input, const Scope& scope);

// Returns the attr that `written` is probably a typo for, among those that the op declares and the
// node does not set. Returns null if none is close or `written` is a valid attr name.
const AttrDef* LikelyAttr(const NodeType& type, std::string_view written);

// Formats the ports' dtypes for a message, as in "(float, int32)".
std::string TypeList(const Ports& ports);

// Formats a cycle of `length` names as "a -> b -> a". The middle of a long cycle is omitted.
std::string CyclePath(size_t length, const std::function<std::string(size_t)>& name_at);

}  // namespace graphdef::rules
