// What the refactors that change a function's signature share.
#pragma once

#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "core/graph/scope.h"
#include "core/rewrite/edit_set.h"

namespace graphdef::refactor {

// Throws Refusal unless the text is sound, and the function is defined once and has one tensor
// for each argument.
void RequirePlainSignature(const Function& function);

// The position of an argument, given by name or by number. Throws InputError.
size_t ArgumentIndex(std::span<const ArgDef> arguments, std::string_view name_or_index,
                     std::string_view noun);

// The nodes that call `function` by op name or as a partitioned call. Throws Refusal, naming it,
// if anything else relies on the signature: an If, a While, a gradient entry or a saved object.
std::vector<const Node*> PlainCallsOf(const Function& function);

// Removes the `field` values at `indices` from the list that a map entry holds.
void RemoveFromList(Field attr, std::string_view field, const std::set<size_t>& indices,
                    EditSet& edits);

}  // namespace graphdef::refactor
