// The output formats of `lint`. Each is one file in this folder, and knows nothing of any rule.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/document/document.h"
#include "core/document/unfolding.h"
#include "core/rules/finding.h"
#include "server/cli/input.h"

namespace graphdef::lint {

// Lines and columns start at 1, columns count characters, and the end is exclusive.
struct Region {
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t end_line = 0;
  uint32_t end_column = 0;
};

struct LintedFile {
  const Origin& origin;
  const Document& document;
  std::string shown_name;  // origin.name, escaped for the output format by Format::name
  bool color = false;
  mutable std::optional<UnfoldedPositions> unfolded;  // computed on first use

  // For a binary file, the region is in the text that `convert` writes.
  Region RegionOf(Span span) const;
};

// Returns a location such as `function "f", node "n"`, which is shown for binary files in place of
// a line and column. May be empty.
std::string PlaceByName(const Finding& finding);

// The output is `begin`, the findings with `separator` between them, and `end`.
struct Format {
  std::string (*name)(const std::string& path) = nullptr;
  std::string (*begin)() = nullptr;
  void (*append)(const LintedFile& file, const Finding& finding, std::string& out) = nullptr;
  std::string_view separator;
  // Returns the text that ends the output. `failures` are the error messages for files that could
  // not be checked; they are also printed to stderr in every format.
  std::string (*end)(const std::vector<std::string>& failures) = nullptr;
};

extern const Format kTextFormat;
extern const Format kJsonFormat;
extern const Format kSarifFormat;
extern const Format kGithubFormat;

}  // namespace graphdef::lint
