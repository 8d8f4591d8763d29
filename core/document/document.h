// A text, stored as a flat sequence of blocks that are parsed independently.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/schema/schema.h"
#include "core/support/arena.h"
#include "core/syntax/parser.h"
#include "core/text/encoding.h"
#include "core/text/span.h"

namespace graphdef {

inline constexpr size_t kMaxDocumentSize = 0x7fffffff;

struct Block;

// A Frame with an identity, which it keeps when its opener is edited.
struct Container : Frame {
  const Block* opener = nullptr;  // null for the root

  const Container* outer() const { return static_cast<const Container*>(parent); }
  // Itself or, for a list, the message that holds the list.
  const Container& holder() const { return is_list() ? *outer() : *this; }
  MessageRole role() const { return message != nullptr ? message->role : MessageRole::kPlain; }
};

// Its address is stable until an edit replaces it.
struct Block {
  const char* data = nullptr;        // followed by `lookahead` more bytes of the document
  const Container* after = nullptr;  // the container that is open where the block ends
  uint32_t index = 0;                // in Document::blocks()
  uint32_t lookahead = 0;
  mutable uint32_t tag = 0;  // for the model's use
  BlockRole role = BlockRole::kEnd;
  int8_t field_index = -1;  // of a field or opener, among the fields of `owner()`
  bool has_problems : 1 = false;
  bool damaged : 1 = false;
  mutable bool ascii : 1 = true;  // once lines are indexed
  bool owns_data : 1 = false;

  // The message that a field or opener is written in.
  const Container& owner() const {
    return (role == BlockRole::kOpener ? after->outer() : after)->holder();
  }
  // Null for closers, junk and unknown fields.
  const FieldInfo* field() const {
    return field_index < 0 ? nullptr : &owner().message->fields[field_index];
  }
};

// Told about each block as it is parsed when a text is loaded, so that nothing is parsed twice.
class BlockSink : public AttrMemo {
 public:
  virtual void Add(const Block& block, const Tree& tree) = 0;
};

// What an edit did. Removed blocks and containers stay readable until the next edit.
struct Splice {
  Span old_span;  // of the removed blocks, before the edit
  Span new_span;
  std::vector<const Block*> removed;
  std::vector<const Block*> added;
  std::vector<const Container*> closed_for_good;  // those whose opener is gone
};

class Document {
 public:
  // Throws InputError beyond kMaxDocumentSize.
  Document(std::shared_ptr<const std::string> text, FileKind kind);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;
  ~Document();

  // Cuts the text into blocks. Call once, before anything else.
  void Load(BlockSink* sink = nullptr);

  // `span` must lie in the document.
  Splice Edit(Span span, std::string_view text);

  FileKind kind() const { return kind_; }
  const Container& root() const { return root_; }
  bool has_calculator() const { return has_calculator_; }

  Offset size() const { return offsets_.back(); }
  std::string Text(Span span) const;  // clamped to the document
  std::string Text() const { return Text({0, size()}); }
  // Whether `text` views the loaded text, which outlives every edit.
  bool IsPermanent(std::string_view text) const;

  std::span<const Block* const> blocks() const { return blocks_; }
  const Block& BlockAt(Offset offset) const;  // the later one at a boundary
  Span SpanOf(const Block& block) const {
    return {offsets_[block.index], offsets_[block.index + 1]};
  }
  std::string_view TextOf(const Block& block) const { return {block.data, SpanOf(block).size()}; }
  // From the opener through the closer; the whole text for the root. Walks the blocks between.
  Span SpanOf(const Container& container) const;
  Tree Parse(const Block& block, const ParseOptions& options = {}) const;

  uint32_t line_count() const;
  Position PositionOf(Offset offset, ColumnUnit unit) const;
  // A column past the end means the line's end, and a line past the end the document's.
  Offset OffsetOf(Position position, ColumnUnit unit) const;
  Span LineSpan(uint32_t line) const;  // without its line end
  std::string_view line_end() const;   // the first one in the text; "\n" if there is none

  uint64_t bytes_parsed() const { return bytes_parsed_; }  // by Load and Edit

 private:
  friend class Reparser;

  void IndexLines() const;  // on first need: a clean file is linted without a position
  Offset LineStart(uint32_t line) const;
  uint32_t Columns(Span span, ColumnUnit unit) const;
  const Container& Before(size_t index) const {
    return index == 0 ? root_ : *blocks_[index - 1]->after;
  }
  Block& NewBlock(const BlockShape& shape, const Tree& tree, Container* reused = nullptr);
  void Recycle();
  void Replace(size_t first, size_t end, const std::vector<Block*>& blocks,
               const std::vector<Offset>& sizes);

  std::shared_ptr<const std::string> loaded_;
  FileKind kind_;
  Container root_;
  Arena arena_;
  std::vector<const Block*> blocks_;
  std::vector<Offset> offsets_ = {0};    // where each block starts, then the size
  mutable std::vector<uint32_t> lines_;  // the line that each block starts on, then the last line
  mutable std::vector<const Block*> non_ascii_;  // in order
  std::vector<const Block*> retired_blocks_;
  std::vector<const Container*> retired_containers_;
  std::vector<Block*> free_blocks_;
  std::vector<Container*> free_containers_;
  Offset longest_lookahead_ = 0;
  bool has_calculator_ = false;
  uint64_t bytes_parsed_ = 0;

  // The last conversion, from which the next in its block or on its line is counted.
  struct Cursor {
    const Block* block = nullptr;
    Offset offset = 0;
    Position position;
    ColumnUnit unit = ColumnUnit::kByte;
  };
  mutable Cursor cursor_;
  mutable Cursor large_block_cursor_;  // likewise, where counting from the start is slow
  mutable Cursor line_cursor_;         // likewise for the last line start
};

}  // namespace graphdef
