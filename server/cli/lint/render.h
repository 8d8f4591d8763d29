// Writes the findings of one file in the chosen format.
#pragma once

#include <vector>

#include "server/cli/lint/lint_file.h"

namespace graphdef::lint {

// Sets the output of `result`, and its tally of findings.
void Render(const LintJob& job, const Origin& origin, const Document& document,
            const std::vector<Finding>& findings, FileResult& result);

}  // namespace graphdef::lint
