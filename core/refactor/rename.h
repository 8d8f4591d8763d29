// Renames nodes, arguments, functions and name scopes. Op names, checkpoint keys and other strings
// that merely equal the old name are not changed.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/names/references.h"
#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

// Throws InputError unless `name` is defined exactly once.
void RequireRenamable(const ScopedName& name);

Refactoring Rename(const Analysis& analysis, const ScopedName& name, std::string_view new_name);

// Renames the node `from` and every node `from/...`. If `to` is empty, the prefix `from/` is
// removed and the node `from` keeps its name.
Refactoring RenameScope(const Analysis& analysis, const Scope& scope, std::string_view from,
                        std::string_view to);

// Renames nodes of `scope` only where something other than a node names them, such as a signature.
void RenameOutsideNodes(const Scope& scope, const std::map<std::string_view, std::string>& names,
                        EditSet& edits);

// Whether some node's name starts with `name/`.
bool IsNameScope(const Scope& scope, std::string_view name);

}  // namespace graphdef::refactor
