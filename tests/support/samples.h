// Sample files and random edits for the randomised tests.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "core/text/span.h"

namespace graphdef::testing {

// Returns valid files of every kind. Together they use all of the text format's syntax.
std::vector<std::string> Samples();

// Returns a random edit that imitates a mistake made by typing, pasting or deleting lines.
TextEdit RandomEdit(const std::string& text, std::mt19937& random);

}  // namespace graphdef::testing
