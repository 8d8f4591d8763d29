// Linting many files in parallel, and printing the results in the order of their paths.
#pragma once

#include "server/cli/command.h"

namespace graphdef::lint {

int Run(const Arguments& arguments);  // returns the exit status

}  // namespace graphdef::lint
