// The names of the LSP commands that run the declared refactors.
#pragma once

#include <string>
#include <string_view>

namespace graphdef {

// Returns "graphdef.edit.fixRefOps" for "fix-ref-ops", and "graphdef.edit.strip.devices" for
// "strip" with the choice "devices".
std::string RefactorCommand(std::string_view name, std::string_view choice = "");

}  // namespace graphdef
