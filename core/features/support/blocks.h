// Helpers for features that walk the blocks of one part of a document.
#pragma once

#include <cstddef>
#include <span>

#include "core/document/document.h"
#include "core/syntax/characters.h"

namespace graphdef {

// Returns the blocks that overlap `span`. For an empty span, returns the block at that offset.
inline std::span<const Block* const> BlocksIn(const Document& document, Span span) {
  const size_t first = document.BlockAt(span.begin).index;
  const size_t last = document.BlockAt(span.end > span.begin ? span.end - 1 : span.begin).index;
  return document.blocks().subspan(first, last - first + 1);
}

// The container that is open where `block` starts.
inline const Container& ContainerBefore(const Document& document, const Block& block) {
  return block.index == 0 ? document.root() : *document.blocks()[block.index - 1]->after;
}

// Returns the nesting depth of `container`, which is 0 for the root.
inline size_t DepthOf(const Container& container) {
  size_t depth = 0;
  for (const Container* outer = container.outer(); outer != nullptr; outer = outer->outer()) {
    ++depth;
  }
  return depth;
}

// Returns the span from the container's first token to its last, or the whole text for the root.
Span WrittenSpanOf(const Document& document, const Container& container);

}  // namespace graphdef
