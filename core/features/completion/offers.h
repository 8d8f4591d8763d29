// Making completion items that fit the text at the cursor, and collecting them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/features/completion.h"
#include "core/features/completion/draft.h"
#include "core/features/completion/snippet.h"
#include "core/features/support/shortlist.h"

namespace graphdef::completion {

// What stands between the quotes of a literal for `value`.
std::string Escaped(std::string_view value);

class Offers {
 public:
  Offers(const Draft& draft, const CompletionOptions& options);

  const CompletionOptions& options() const { return options_; }

  // An item that writes `text` as it is.
  CompletionItem Plain(std::string_view label, CompletionKind kind, std::string_view detail,
                       std::string_view text) const;
  CompletionItem FromSnippet(std::string_view label, CompletionKind kind, std::string_view detail,
                             const Snippet& snippet) const;
  // An item that makes `value` the string at the cursor, adding any quotes that are missing.
  // `sequel` goes after the string, if the client takes snippets.
  CompletionItem String(std::string_view value, CompletionKind kind, std::string_view detail,
                        const Snippet& sequel = {}) const;

  // Keeps the item if its label matches what is typed. Lower tiers come first.
  void Consider(CompletionItem item, uint8_t tier = 0);

  // For sources too large to make an item of every candidate.
  template <typename T, typename MakeItem>
  void TakeFrom(Shortlist<T>& candidates, const MakeItem& make_item) {
    taken_.incomplete |= candidates.overflowed();
    for (const T& candidate : candidates.Take()) taken_.items.push_back(make_item(candidate));
  }

  Completions Finish();

 private:
  const Draft& draft_;
  CompletionOptions options_;
  NameMatcher matcher_;
  Shortlist<CompletionItem> considered_;
  Completions taken_;
};

}  // namespace graphdef::completion
