// Writes the findings of one file in the chosen format.
#pragma once

#include <vector>

#include "server/cli/lint/lint_file.h"

namespace graphdef::lint {

// Gives the formatted findings to `job.print` or else to `result`, and counts them in its tally.
void Render(const LintJob& job, const Origin& origin, const Document& document,
            const std::vector<Finding>& findings, FileResult& result);

}  // namespace graphdef::lint
