// Builds completion items that fit the text at the cursor, and collects them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/features/completion.h"
#include "core/features/completion/draft.h"
#include "core/features/completion/snippet.h"
#include "core/features/support/shortlist.h"

namespace graphdef::completion {

// Returns `value` escaped as in a string literal, without the quotes.
std::string Escaped(std::string_view value);

class Offers {
 public:
  Offers(const Draft& draft, const CompletionOptions& options);

  const CompletionOptions& options() const { return options_; }

  // Returns an item that inserts `text` unchanged.
  CompletionItem Plain(std::string_view label, CompletionKind kind, std::string_view detail,
                       std::string_view text) const;
  CompletionItem FromSnippet(std::string_view label, CompletionKind kind, std::string_view detail,
                             const Snippet& snippet) const;
  // Returns an item that sets the string at the cursor to `value`, adding any missing quotes.
  // `sequel` is inserted after the string if the client supports snippets.
  CompletionItem String(std::string_view value, CompletionKind kind, std::string_view detail,
                        const Snippet& sequel = {}) const;

  // Keeps the item if its label matches the typed text. Items with a lower `tier` are listed first.
  void Consider(CompletionItem item, uint8_t tier = 0);

  // Makes items from only the best candidates. Use this when there are too many candidates to make
  // an item for each.
  template <typename T, typename MakeItem>
  void TakeFrom(Shortlist<T>& candidates, const MakeItem& make_item) {
    taken_.incomplete |= candidates.overflowed();
    for (const T& candidate : candidates.Take()) taken_.items.push_back(make_item(candidate));
  }

  // Tells the client to show every item, although its label does not match the typed text.
  void DisableFiltering();

  Completions Finish();

 private:
  const Draft& draft_;
  CompletionOptions options_;
  NameMatcher matcher_;
  Shortlist<CompletionItem> considered_;
  Completions taken_;
};

}  // namespace graphdef::completion
