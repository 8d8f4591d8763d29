// Helpers for the refactors that change a function's signature.
#pragma once

#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "core/graph/scope.h"
#include "core/rewrite/edit_set.h"

namespace graphdef::refactor {

// Throws Refusal unless the file has no syntax errors and the function is defined once.
void RequireEditableSignature(const Function& function);

// Returns the position of an argument given by name or index. Throws InputError if there is none.
size_t ArgumentIndex(std::span<const ArgDef> arguments, std::string_view name_or_index,
                     std::string_view noun);

// Returns the nodes that call `function` by op name or through a partitioned call. Throws Refusal
// if anything else relies on the signature: an If, a While, a gradient entry or a saved object.
std::vector<const Node*> PlainCallsOf(const Function& function);

// Each returns the positions, among the inputs or outputs of `call`, of the tensors that the
// function's argument at `index` stands for. Throws Refusal if the call leaves a list's length
// open.
std::set<size_t> InputPositions(const Function& function, const Node& call, size_t index);
std::set<size_t> OutputPositions(const Function& function, const Node& call, size_t index);

// Removes the values at `indices` from the repeated field `field` in the list value of `attr`.
void RemoveFromList(Field attr, std::string_view field, const std::set<size_t>& indices,
                    EditSet& edits);

}  // namespace graphdef::refactor
