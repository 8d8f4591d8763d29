// The output formats of `lint`. Each is one file in this folder, and knows nothing of any rule.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/document/document.h"
#include "core/document/unfolding.h"
#include "core/rules/finding.h"
#include "core/rules/options.h"
#include "server/cli/input.h"
#include "server/cli/lint/fingerprints.h"
#include "server/io/source_lines.h"

namespace graphdef::lint {

// Lines and columns start at 1, columns count characters, and the end is exclusive.
struct Region {
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t end_line = 0;
  uint32_t end_column = 0;
};

// Each thread needs its own, because of the caches.
struct LintedFile {
  const Origin& origin;
  const Document& document;
  std::string shown_name;  // origin.name, escaped for the output format by Format::name
  bool color = false;
  const Fingerprints& fingerprints;                   // empty unless Format::needs_fingerprints
  mutable std::optional<UnfoldedPositions> unfolded;  // computed on first use
  mutable SourceLines sources{document, nullptr, origin.path, {"."}};

  // For a binary file, the region is in the text that `convert` writes.
  Region RegionOf(Span span) const;
};

// Returns a location such as `function "f", node "n"`, which is shown for binary files in place of
// a line and column. May be empty.
std::string PlaceByName(const Finding& finding);

// What is known only once all files have been checked.
struct RunSummary {
  // The error messages for files that could not be checked. They also go to stderr in every format.
  std::set<std::string> failures;
  // The rules that the files' configs define, by code. If two share a code, the first is kept.
  std::map<std::string, CustomRule> custom_rules;
};

// The output is `begin`, the findings with `separator` between them, and `end`.
struct Format {
  std::string (*name)(const std::string& path) = nullptr;
  std::string (*begin)() = nullptr;
  void (*append)(const LintedFile& file, const Finding& finding, std::string& out) = nullptr;
  // If this is set, only the first of the findings that share a cause goes to `append`, and the
  // others go here right after it.
  void (*append_same_cause)(const LintedFile& file, const std::vector<const Finding*>& others,
                            std::string& out) = nullptr;
  // If this is set, it follows the first entry of a file that has each remedy.
  void (*append_help)(const LintedFile& file, std::string_view help, std::string& out) = nullptr;
  std::string_view separator;
  std::string (*end)(const RunSummary& summary) = nullptr;
  bool needs_fingerprints = false;
};

extern const Format kTextFormat;
extern const Format kJsonFormat;
extern const Format kSarifFormat;
extern const Format kGithubFormat;

}  // namespace graphdef::lint
