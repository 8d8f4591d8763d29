// Rewords a message for an editor. Rules and refactors write each message once, for the command
// line, and name flags and commands there.
#pragma once

#include <string>
#include <string_view>

#include "protocol/capabilities.h"

namespace graphdef {

inline constexpr std::string_view kFixAllTitle = "Apply all safe fixes";

// Returns `message` with each flag replaced by its setting or by its refactor's option, and each
// command in backticks by the editor's. A command that the editor lacks is marked as one for a
// terminal. Text in double quotes comes from the user's file, and stays as it is.
std::string ForEditor(std::string_view message, const ClientCapabilities& client);

}  // namespace graphdef
