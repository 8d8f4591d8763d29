// Walking the blocks of a document, for features that work on a part of it.
#pragma once

#include <cstddef>
#include <span>

#include "core/document/document.h"

namespace graphdef {

// The blocks that hold a part of `span`, or for an empty one the block at that offset.
inline std::span<const Block* const> BlocksIn(const Document& document, Span span) {
  const size_t first = document.BlockAt(span.begin).index;
  const size_t last = document.BlockAt(span.end > span.begin ? span.end - 1 : span.begin).index;
  return document.blocks().subspan(first, last - first + 1);
}

// The container that is open where `block` starts.
inline const Container& ContainerBefore(const Document& document, const Block& block) {
  return block.index == 0 ? document.root() : *document.blocks()[block.index - 1]->after;
}

// How many brackets are open inside `container`.
inline size_t DepthOf(const Container& container) {
  size_t depth = 0;
  for (const Container* outer = container.outer(); outer != nullptr; outer = outer->outer()) {
    ++depth;
  }
  return depth;
}

// From the container's first token to its last; the whole text for the root.
Span WrittenSpanOf(const Document& document, const Container& container);

inline bool IsOpeningBracket(char c) { return c == '{' || c == '<' || c == '['; }
inline bool IsClosingBracket(char c) { return c == '}' || c == '>' || c == ']'; }

}  // namespace graphdef
