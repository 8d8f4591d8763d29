// Parses the comments that suppress findings, and reports the mistakes in them.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/rules/finding.h"
#include "core/rules/options.h"

namespace graphdef {

inline constexpr std::string_view kSuppressionMarker = "graphdef-ls:";
inline constexpr std::string_view kInvalidSuppression = "invalid-suppression";

// A comment such as `# graphdef-ls: ignore[a, b] reason`. All its views point into `text`.
struct SuppressionComment {
  std::string_view text;  // The whole comment.
  Offset begin = 0;       // The document offset of `text`.
  std::string_view verb;  // The word after the marker.
  std::string_view rest;  // All that follows the verb.
  std::vector<std::string_view> codes;

  bool has_brackets() const { return rest.starts_with('['); }
  bool has_known_verb() const { return verb == "ignore" || verb == "ignore-file"; }
};

// Returns nullopt if the comment `text` does not contain the marker.
std::optional<SuppressionComment> ParseSuppressionComment(std::string_view text, Offset begin);

// Appends an `invalid-suppression` finding for each mistake in `comment`.
void CheckSuppressionComment(const SuppressionComment& comment, const Options& options,
                             std::vector<Finding>& findings);

}  // namespace graphdef
