// What every refactor returns or throws, and the checks that they share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/rewrite/edit_set.h"
#include "core/support/input_error.h"

namespace graphdef::refactor {

struct Refactoring {
  std::vector<TextEdit> edits;     // sorted; none if there is nothing to do
  std::vector<std::string> notes;  // printable sentences for the user
};

// The request was understood, but carrying it out would break the graph.
struct Refusal : InputError {
  using InputError::InputError;
};

// Every refactor ends here. Throws Refusal if the edited text has an error that the text has not.
Refactoring Checked(const Analysis& analysis, EditSet& edits, std::vector<std::string> notes = {});

// Throws Refusal if a syntax error may hide an edge.
void RequireSoundSyntax(const Document& document);

// Throws InputError, suggesting a name, if the scope lacks it.
const Node& NodeNamed(const Scope& scope, std::string_view name);

// The body of `function`. Without one, the graph's own nodes, or the body in a FunctionDef file.
const Scope& ScopeNamed(const Graph& graph, std::string_view function);

uint32_t LineOf(const Document& document, Offset offset);  // from 1

}  // namespace graphdef::refactor
