// Texts for the randomised tests, and ways to damage them.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "core/text/span.h"

namespace graphdef::testing {

// Valid files of every kind that between them use all of the syntax.
std::vector<std::string> Samples();

// A mistake of the kind that typing, pasting and deleting lines make.
TextEdit RandomEdit(const std::string& text, std::mt19937& random);

}  // namespace graphdef::testing
