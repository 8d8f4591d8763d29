// Renaming nodes, arguments, functions and name scopes. Op names, checkpoint keys and other
// strings that only look like the name stay.
#pragma once

#include <string_view>

#include "core/names/references.h"
#include "core/refactor/refactoring.h"

namespace graphdef::refactor {

// Throws unless `name` is defined, and only once.
void RequireRenamable(const ScopedName& name);

Refactoring Rename(const Analysis& analysis, const ScopedName& name, std::string_view new_name);

// Renames the node `from` and each `from/...`. An empty `to` moves the latter to the top.
Refactoring RenameScope(const Analysis& analysis, const Scope& scope, std::string_view from,
                        std::string_view to);

// Whether some node's name starts with `name/`.
bool IsNameScope(const Scope& scope, std::string_view name);

}  // namespace graphdef::refactor
