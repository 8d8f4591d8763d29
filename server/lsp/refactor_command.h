// How the declared refactors appear to a client: the names of their commands, and their parameters.
#pragma once

#include <string>
#include <string_view>

#include "core/refactor/declaration.h"
#include "protocol/json.h"

namespace graphdef {

// Returns "graphdef.edit.fixRefOps" for "fix-ref-ops", and "graphdef.edit.strip.devices" for
// "strip" with the choice "devices".
std::string RefactorCommand(std::string_view name, std::string_view choice = "");

// Returns an entry of `parameters` in the capabilities that describe commands.
Json DescribeParameter(const refactor::Parameter& parameter);

// Reads the `names` of such an entry. An unknown key gives Names::kNone.
refactor::Names NamesFromKey(std::string_view key);

}  // namespace graphdef
