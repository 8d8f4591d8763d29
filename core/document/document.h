// The text of a file, stored as a flat sequence of blocks that can be parsed independently.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/schema/schema.h"
#include "core/support/arena.h"
#include "core/support/parallel.h"
#include "core/support/source_text.h"
#include "core/syntax/parser.h"
#include "core/text/encoding.h"
#include "core/text/span.h"

namespace graphdef {

inline constexpr size_t kMaxDocumentSize = 0x7fffffff;

struct Block;

// A message or list whose fields are blocks. Unlike a plain Frame, a Container is identified by its
// address, which stays the same when its opener block is edited.
struct Container : Frame {
  const Block* opener = nullptr;  // The block that opens this container. Null for the root.

  const Container* outer() const { return static_cast<const Container*>(parent); }
  // Returns this container if it is a message, or the enclosing message if it is a list.
  const Container& holder() const { return is_list() ? *outer() : *this; }
  MessageRole role() const { return message != nullptr ? message->role : MessageRole::kPlain; }
};

// One independently parsed piece of the text, such as a node. A block's address is stable until an
// edit replaces the block.
struct Block {
  // The block's text, followed by the next `lookahead` bytes of the document.
  const char* data = nullptr;
  const Container* after = nullptr;  // The innermost container that is open after this block.
  uint32_t index = 0;                // This block's index in Document::blocks().
  uint32_t lookahead = 0;
  mutable uint32_t tag = 0;  // Set by the graph model: the id of this block's node plus 1, or 0.
  uint16_t key_hash = 0;     // For an undamaged entry of a map, HashOfKey. Otherwise 0.
  int8_t field_index = -1;   // Index into the fields of `owner()`. Set for field and opener blocks.
  BlockRole role : 3 = BlockRole::kEnd;
  bool has_problems : 1 = false;
  bool damaged : 1 = false;
  bool ascii : 1 = true;
  bool may_have_comment : 1 = false;  // The text has a `#`.
  bool owns_data : 1 = false;

  // Returns the message that contains this field or opener block.
  const Container& owner() const {
    return (role == BlockRole::kOpener ? after->outer() : after)->holder();
  }
  // Returns the block's field in the schema. Null for closers, junk and unknown fields.
  const FieldInfo* field() const {
    return field_index < 0 ? nullptr : &owner().message->fields[field_index];
  }
};

// Receives each block and its tree during Document::Load, so that no block is parsed twice. Blocks
// come in batches. One of the threads calls Start, and Read for each block. Unless the batch proves
// useless, the thread that called Load then calls Add, in file order.
class BlockSink {
 public:
  // The limits of the arguments `thread` and `batch`.
  static constexpr size_t kThreads = OrderedWork::kMaxThreads;
  static constexpr size_t kBatches = OrderedWork::kWindow + 1;

  virtual ~BlockSink() = default;
  virtual const AttrMemo& memo(size_t thread) const = 0;
  virtual void Start(size_t batch) = 0;
  virtual void Read(const Block& block, const Tree& tree, size_t thread, size_t batch) = 0;
  virtual void Add(std::span<const Block* const> blocks, size_t batch) = 0;
};

// The blocks that one edit removed and added. Removed blocks and containers stay readable until the
// next edit.
struct Splice {
  Span old_span;  // The span of the removed blocks, in the text before the edit.
  Span new_span;
  std::vector<const Block*> removed;
  std::vector<const Block*> added;
  std::vector<const Container*> closed_for_good;  // The containers whose opener was removed.
};

class Document {
 public:
  // Throws InputError if `text` is larger than kMaxDocumentSize. `binary` is the file that the
  // text's handles refer to, and must outlive the document.
  Document(std::shared_ptr<const SourceText> text, FileKind kind,
           const ByteSource* binary = nullptr);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;
  ~Document();

  // Splits the text into blocks. Call it once, before any other method.
  void Load(BlockSink* sink = nullptr);

  // Replaces `span` with `text` and reparses the affected blocks. `span` must be within the
  // document.
  Splice Edit(Span span, std::string_view text);

  FileKind kind() const { return kind_; }
  const ByteSource* binary() const { return binary_; }
  const Container& root() const { return root_; }
  bool has_calculator() const { return has_calculator_; }

  Offset size() const { return offsets_.back(); }
  std::string Text(Span span) const;  // `span` is clamped to the document.
  std::string Text() const { return Text({0, size()}); }
  // Returns whether `text` points into the originally loaded text, which edits never invalidate,
  // and that text stays in memory.
  bool IsPermanent(std::string_view text) const;

  std::span<const Block* const> blocks() const { return blocks_; }
  const Block& BlockAt(Offset offset) const;  // Between two blocks, returns the later one.
  Span SpanOf(const Block& block) const {
    return {offsets_[block.index], offsets_[block.index + 1]};
  }
  std::string_view TextOf(const Block& block) const { return {block.data, SpanOf(block).size()}; }
  // Returns the span from the container's opener through its closer, or the whole text for the
  // root. The cost is linear in the number of blocks inside the container.
  Span SpanOf(const Container& container) const;
  Tree Parse(const Block& block, ParseOptions options = {}) const;

  uint32_t line_count() const;
  Position PositionOf(Offset offset, ColumnUnit unit) const;
  // Converts a position to an offset. A column that is too large gives the end of the line, and a
  // line that is too large gives the end of the document.
  Offset OffsetOf(Position position, ColumnUnit unit) const;
  Span LineSpan(uint32_t line) const;  // Excludes the line ending.
  // Returns "\r\n" if the first line ends with CRLF, otherwise "\n".
  std::string_view line_end() const;
  // Returns the size of the byte order mark that the text starts with, or 0 if it has none.
  Offset byte_order_mark_size() const;

  uint64_t bytes_parsed() const { return bytes_parsed_; }  // Total over Load and all edits.

 private:
  friend class Loader;
  friend class Reparser;

  // Sets what follows from a block's parse. `opened` must be given for an opener.
  static void Describe(const BlockShape& shape, const Tree& tree, Container* opened, Block& block);
  Offset LineStart(uint32_t line) const;
  uint32_t Columns(Span span, ColumnUnit unit) const;
  const Container& Before(size_t index) const {
    return index == 0 ? root_ : *blocks_[index - 1]->after;
  }
  Block& NewBlock(const BlockShape& shape, const Tree& tree, Container* reused = nullptr);
  void Recycle();
  void Replace(size_t first, size_t end, const std::vector<Block*>& blocks,
               const std::vector<Offset>& sizes);

  std::shared_ptr<const SourceText> loaded_;
  std::string_view permanent_;
  FileKind kind_;
  const ByteSource* binary_;
  Container root_;
  std::vector<const Block*> blocks_;
  std::vector<Offset> offsets_ = {0};  // Each block's start offset, then the document's size.
  std::vector<uint32_t> lines_ = {0};  // Each block's first line, then the document's last line.
  // The blocks with non-ASCII text, in document order.
  std::vector<const Block*> non_ascii_;
  std::vector<const Block*> retired_blocks_;
  std::vector<const Container*> retired_containers_;
  // One arena for each thread that loads. Edits use the first.
  struct alignas(kCacheLine) ThreadArena : Arena {};
  std::array<ThreadArena, BlockSink::kThreads> arenas_;
  std::vector<Block*> free_blocks_;
  std::vector<Container*> free_containers_;
  Offset longest_lookahead_ = 0;
  bool has_calculator_ = false;
  uint64_t bytes_parsed_ = 0;

  // Caches the last conversion of an offset to a position. The next conversion in the same block or
  // on the same line counts from there.
  struct Cursor {
    const Block* block = nullptr;
    Offset offset = 0;
    Position position;
    ColumnUnit unit = ColumnUnit::kByte;
  };
  mutable std::mutex cursor_mutex_;  // Guards the next two, since rules run on two threads.
  mutable Cursor cursor_;
  // The last conversion in a large block, where counting from the block's start is slow.
  mutable Cursor large_block_cursor_;
  mutable std::mutex line_cursor_mutex_;
  mutable Cursor line_cursor_;  // The last result of LineStart.
};

}  // namespace graphdef
