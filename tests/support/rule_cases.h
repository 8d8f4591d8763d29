// Reads the test cases in tests/fixtures/rules. The README.md there describes their format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/rules/options.h"

namespace graphdef::testing {

struct RuleCase {
  std::string title;
  std::string text;
  std::vector<std::string> expected;  // a prefix of the line of each expected finding
  Options options;
};

std::vector<RuleCase> ReadRuleCases(std::string_view code);

}  // namespace graphdef::testing
