// Handles the comments that suppress findings: `# graphdef-ls: ignore[code]` and `# graphdef-ls:
// ignore-file[code]`.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/document/document.h"
#include "core/rules/finding.h"
#include "core/rules/options.h"

namespace graphdef {

// Errors that stop protobuf from parsing the file cannot be suppressed.
bool CanBeSuppressed(const Finding& finding);

// Returns whether `fix` comes from Suppressions::FixFor, and so only hides its finding.
bool IsSuppression(const Fix& fix);

class Suppressions {
 public:
  // Both must outlive this object.
  Suppressions(const Document& document, const Options& options)
      : document_(document), options_(options) {}

  // Updates the state after an edit. Returns the text whose findings the edit may have suppressed
  // or brought back, if there is any.
  std::optional<Span> Apply(const Splice& splice);

  bool Covers(const Finding& finding);

  std::vector<Finding> Mistakes();  // Returns the `invalid-suppression` findings.

  // Returns a fix that inserts a comment to suppress the finding, or nullopt if none is offered.
  std::optional<Fix> FixFor(const Finding& finding) const;

 private:
  // The suppressed spans for each rule code; the key "" applies to all rules. Each list is sorted
  // and has no overlaps.
  using Coverage = std::map<std::string, std::vector<Span>, std::less<>>;

  void FindMarkedBlocks();
  bool Mark(const Block& block);
  std::vector<const Block*> BlocksThatMayCover(const Block& block) const;
  Coverage CoverageOf(std::span<const Block* const> blocks) const;

  const Document& document_;
  const Options& options_;
  bool is_searched_ = false;
  std::unordered_set<const Block*> marked_;  // The blocks that may hold a suppression comment.
  // The marked blocks that have an `ignore-file` or a mistake. The others are read only for a
  // finding near them, so the cost of an edit does not grow with the number of comments.
  std::vector<const Block*> always_read_;
  size_t marked_openers_ = 0;

  // These caches last until the next edit.
  std::optional<Coverage> of_always_read_;
  std::unordered_map<const Block*, Coverage> of_block_;
  const Block* last_asked_ = nullptr;
  std::vector<const Coverage*> near_last_asked_;
};

}  // namespace graphdef
