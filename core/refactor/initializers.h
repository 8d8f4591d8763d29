// What gives variables and tables their contents. No output needs it, yet none runs without it.
#pragma once

#include "core/refactor/cut.h"

namespace graphdef::refactor {

// Keeps what initializes or restores the variables and tables that are kept.
void KeepInitializers(Cut& cut);

// Whether a variable or table is kept without that.
bool LosesInitializers(const Cut& cut);

}  // namespace graphdef::refactor
