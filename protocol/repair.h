// Repairs invalid Unicode in incoming JSON. Editors do send it, and rejecting the message would
// lose the edit that it carries.
#pragma once

#include <string>

namespace graphdef {

// Replaces each invalid UTF-8 byte with `?`, and each escaped lone surrogate with U+FFFD. Both
// replacements are as wide as the editor counts the original, so columns stay correct.
void RepairJsonText(std::string& json);

}  // namespace graphdef
