#include "core/features/selection.h"

#include <string_view>

#include "core/features/support/blocks.h"
#include "core/graph/name_syntax.h"

namespace graphdef {
namespace {

// Returns the longest run of characters around `offset`, inside `within`, that all pass `test`.
template <typename Test>
Span RunAround(const Tree& tree, Span within, Offset offset, const Test& test) {
  const std::string_view text = tree.Text(within);
  Span run{offset, offset};
  while (run.begin > within.begin && test(text[run.begin - 1 - within.begin])) --run.begin;
  while (run.end < within.end && test(text[run.end - within.begin])) ++run.end;
  return run;
}

}  // namespace

std::vector<Span> SelectionSpans(const Document& document, Offset offset) {
  std::vector<Span> spans;
  const auto add = [&](Span span) {
    if (span.empty() || !span.Touches(offset)) return;
    if (spans.empty() || (span != spans.back() && span.begin <= spans.back().begin &&
                          span.end >= spans.back().end)) {
      spans.push_back(span);
    }
  };

  const Block& block = document.BlockAt(offset);
  const Tree tree = document.Parse(block);
  Field field = tree.FieldAt(offset);
  if (field.kind() == ValueKind::kString && field.record().plain) {
    const Span contents{field.value_span().begin + 1, field.value_span().end - 1};
    if (contents.Touches(offset)) {
      add(RunAround(tree, contents, offset, [](char c) { return c != '/' && IsNameCharacter(c); }));
      add(RunAround(tree, contents, offset, IsNameCharacter));
      add(contents);
    }
  }
  for (; field.parent(); field = field.parent()) {
    add(field.name_span());
    if (block.role == BlockRole::kOpener) break;
    if (field.kind() != ValueKind::kMessage) add(field.value_span());
    add(field.span());
  }

  const Container* container =
      block.role == BlockRole::kCloser ? document.blocks()[block.index - 1]->after : block.after;
  for (; container != nullptr; container = container->outer()) {
    add(WrittenSpanOf(document, *container));
  }
  if (spans.empty()) spans.push_back({offset, offset});
  return spans;
}

}  // namespace graphdef
