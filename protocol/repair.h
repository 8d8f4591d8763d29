// Editors do send text that JSON cannot hold. Refusing the message would lose the edit in it.
#pragma once

#include <string>

namespace graphdef {

// Turns each byte that is no part of a UTF-8 character into `?`, and each escaped lone surrogate
// into U+FFFD. Either takes as many columns as the editor counts for the original.
void RepairJsonText(std::string& json);

}  // namespace graphdef
