// Reads tests/fixtures/rules, whose README.md has the format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/rules/options.h"

namespace graphdef::testing {

struct RuleCase {
  std::string title;
  std::string text;
  std::vector<std::string> expected;  // the starts of the findings' lines
  Options options;
};

std::vector<RuleCase> ReadRuleCases(std::string_view code);

}  // namespace graphdef::testing
