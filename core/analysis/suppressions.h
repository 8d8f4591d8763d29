// `# graphdef-ls: ignore[code]` and `# graphdef-ls: ignore-file[code]`.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/document/document.h"
#include "core/rules/finding.h"

namespace graphdef {

class Suppressions {
 public:
  explicit Suppressions(const Document& document) : document_(document) {}

  // Returns whether a suppression comment came or went.
  bool Apply(const Splice& splice);

  bool Covers(const Finding& finding);

  // Absent for what cannot be suppressed.
  std::optional<Fix> FixFor(const Finding& finding) const;

 private:
  void ReadAll();
  void Read(const Block& block);
  void ReadComment(const Block& block, Span comment, Span first_token, Offset next_token,
                   bool trails);

  const Document& document_;
  std::optional<std::vector<const Block*>> marked_;  // not looked for until there is a finding
  bool is_read_ = false;
  // By code, or by "" for every code. Sorted, and none overlap.
  std::map<std::string, std::vector<Span>, std::less<>> covered_;
};

}  // namespace graphdef
