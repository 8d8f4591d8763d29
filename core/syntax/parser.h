// An error-tolerant parser for protobuf text format, one block at a time.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/syntax/message_info.h"
#include "core/syntax/tree.h"

namespace graphdef {

inline constexpr int kMaxNesting = 200;

// An open message or list whose fields are parsed as separate blocks. The current Frame is the only
// state that the parser carries from one block to the next.
struct Frame {
  const Frame* parent = nullptr;
  const FieldInfo* field = nullptr;  // The field that opened this frame. Null for the root.
  // Null for a list, and for the root of a file that is not a known TensorFlow message.
  const MessageInfo* message = nullptr;
  char closer = 0;  // The expected `}`, `>` or `]`. 0 for the root.

  bool is_list() const { return closer == ']'; }
  bool operator==(const Frame&) const = default;
};

enum class BlockRole : uint8_t {
  kField,   // One complete field or list element, such as a node.
  kOpener,  // The start of a container (`library {`) or of a list of messages (`node: [`).
  kCloser,
  kJunk,  // Tokens that do not form a field.
  kEnd,   // The text after the last token. Every document ends with this block.
};

// A cache of parsed attrs, keyed by their source text. Most attrs in a graph are exact copies of an
// earlier one, so the parser can skip them.
class AttrMemo {
 public:
  static constexpr size_t kLongestText = 2048;

  virtual ~AttrMemo() = default;
  // Returns the cached attr for `text`, or null. `text` is the parser's guess at the extent of one
  // `attr {...}` field. The parser stores a hit in FieldRecord::recalled and adds no child records.
  virtual const void* Recall(std::string_view text) const = 0;
};

struct ParseOptions {
  const AttrMemo* memo = nullptr;
  // Limits memory use: after kKeptOfRun consecutive values of a tensor field, the rest are only
  // counted, in the last record.
  bool collapse_runs = true;
  static constexpr uint32_t kKeptOfRun = 256;
  // The binary file that the text was printed from. Without it, a handle is an error.
  const ByteSource* binary = nullptr;
};

// The extent and kind of one parsed block. A block includes the comments above it, and the rest of
// its last line if no token follows on that line.
struct BlockShape {
  BlockRole role = BlockRole::kEnd;
  Offset size = 0;
  // The number of bytes that the parser read, including lookahead. A value larger than the text
  // means that the result depends on where the text ends.
  Offset examined = 0;
  // The current frame after this block. For an opener, the frame that encloses `opened`.
  const Frame* frame = nullptr;
  Frame opened;  // The new frame, if the block is an opener.
  // The block is a `node` with a `calculator` field, which identifies a MediaPipe graph.
  bool has_calculator = false;
};

// Parses the first block of `text` into `tree`, reusing the tree's storage. `text` starts at
// document offset `base`, inside `frame`.
BlockShape ParseBlock(std::string_view text, Offset base, const Frame& frame,
                      const ParseOptions& options, Tree& tree);

// Parses a small text as one message, without splitting it into blocks. If `message` is null, only
// the syntax is checked.
Tree ParseMessage(std::string_view text, const MessageInfo* message,
                  const ByteSource* binary = nullptr);
Tree ParseMessage(std::string_view text, const MessageInfo* message, const ParseOptions& options);

}  // namespace graphdef
