#include "core/features/completion/offers.h"

#include <utility>

#include "core/text/quote.h"

namespace graphdef::completion {

std::string Escaped(std::string_view value) {
  const std::string literal = StringLiteral(value);
  return literal.substr(1, literal.size() - 2);
}

Offers::Offers(const Draft& draft, const CompletionOptions& options)
    : draft_(draft), options_(options), matcher_(draft.typed), considered_(options.limit) {}

CompletionItem Offers::Plain(std::string_view label, CompletionKind kind, std::string_view detail,
                             std::string_view text) const {
  // The limit is high because clients filter by the label, so a truncated one would not match.
  constexpr size_t kLongestLabel = 1024;
  CompletionItem item{Printable(label, kLongestLabel), kind, Printable(detail), {draft_.span}};
  if (draft_.touches_colon) item.edit.text = " ";
  item.edit.text += text;
  return item;
}

CompletionItem Offers::FromSnippet(std::string_view label, CompletionKind kind,
                                   std::string_view detail, const Snippet& snippet) const {
  CompletionItem item = Plain(label, kind, detail, snippet.source());
  item.is_snippet = true;
  return item;
}

CompletionItem Offers::String(std::string_view value, CompletionKind kind, std::string_view detail,
                              const Snippet& sequel) const {
  const std::string text = (draft_.quote == 0 ? "\"" : "") + Escaped(value);
  const char quote = draft_.quote == 0 ? '"' : draft_.quote;
  if (sequel.empty() || !options_.snippets) {
    return Plain(value, kind, detail, draft_.quote_is_closed ? text : text + quote);
  }
  CompletionItem item = FromSnippet(value, kind, detail, Snippet().Text(text + quote));
  item.edit.text += sequel.source();
  if (draft_.quote_is_closed) ++item.edit.span.end;
  return item;
}

void Offers::Consider(CompletionItem item, uint8_t tier) {
  if (const auto closeness = matcher_.Match(item.label)) {
    considered_.Add({tier, *closeness}, std::move(item));
  }
}

void Offers::DisableFiltering() {
  taken_.filter_text = draft_.typed;
  taken_.incomplete = true;
}

Completions Offers::Finish() {
  TakeFrom(considered_, [](const CompletionItem& item) { return item; });
  return std::move(taken_);
}

}  // namespace graphdef::completion
