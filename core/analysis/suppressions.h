// Handles the comments that suppress findings: `# graphdef-ls: ignore[code]` and `# graphdef-ls:
// ignore-file[code]`.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/document/document.h"
#include "core/rules/finding.h"
#include "core/rules/suppression_comment.h"

namespace graphdef {

// Errors that stop protobuf from parsing the file cannot be suppressed.
bool CanBeSuppressed(const Finding& finding);

// Returns whether `fix` comes from Suppressions::FixFor, and so only hides its finding.
bool IsSuppression(const Fix& fix);

class Suppressions {
 public:
  explicit Suppressions(const Document& document) : document_(document) {}

  // Updates the state after an edit. Returns true if the edit may have added, changed or removed a
  // suppression comment.
  bool Apply(const Splice& splice);

  bool Covers(const Finding& finding);

  // Returns every comment that has the marker, valid or not. The next edit invalidates the result.
  const std::vector<SuppressionComment>& comments();

  // Returns a fix that inserts a comment to suppress the finding, or nullopt if none is offered.
  std::optional<Fix> FixFor(const Finding& finding) const;

 private:
  void ReadAll();
  void Read(const Block& block);
  void ReadComment(const Block& block, Span comment, Span first_token, Offset next_token,
                   bool trails);

  const Document& document_;
  // The blocks that may contain a suppression comment. Unset until the comments are first needed.
  std::optional<std::vector<const Block*>> marked_;
  bool is_read_ = false;
  std::vector<SuppressionComment> comments_;
  // The suppressed spans for each rule code; the key "" applies to all rules. Each list is sorted
  // and has no overlaps.
  std::map<std::string, std::vector<Span>, std::less<>> covered_;
};

}  // namespace graphdef
