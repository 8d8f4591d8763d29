// An error-tolerant parser for protobuf text format, one block at a time.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/syntax/message_info.h"
#include "core/syntax/tree.h"

namespace graphdef {

inline constexpr int kMaxNesting = 200;

// An open message or list whose fields are blocks: the parser's whole state between two blocks.
struct Frame {
  const Frame* parent = nullptr;
  const FieldInfo* field = nullptr;      // null for the root
  const MessageInfo* message = nullptr;  // null for a list, and for the root of a foreign file
  char closer = 0;                       // `}`, `>` or `]`; 0 for the root

  bool is_list() const { return closer == ']'; }
  bool operator==(const Frame&) const = default;
};

enum class BlockRole : uint8_t {
  kField,   // one whole field or list element, such as a node
  kOpener,  // `library {`, or the `node: [` of a list of messages
  kCloser,
  kJunk,  // tokens that are no field
  kEnd,   // what follows the last token; every document ends with one
};

// Most attrs of a graph repeat earlier ones letter for letter, and need no second parse.
class AttrMemo {
 public:
  virtual ~AttrMemo() = default;
  // `text` is a guess at a node's whole `attr {...}`. What this returns, if not null, goes into
  // FieldRecord::recalled in place of children.
  virtual const void* Recall(std::string_view text) const = 0;
};

struct ParseOptions {
  const AttrMemo* memo = nullptr;
  // Merge each long run of numbers in a tensor into one record, to bound memory.
  bool collapse_runs = true;
  static constexpr uint32_t kKeptOfRun = 256;
};

// A block holds the comments above it, and the rest of its last line if that has no token.
struct BlockShape {
  BlockRole role = BlockRole::kEnd;
  Offset size = 0;
  // How much of the text decided the result. Beyond the text's size, its end did.
  Offset examined = 0;
  const Frame* frame = nullptr;  // the frame that is current after the block, or around `opened`
  Frame opened;                  // for an opener
  bool has_calculator = false;   // a `node` with this field marks a MediaPipe graph
};

// Parses the first block of `text`, which starts at `base` in the document, inside `frame`.
// Reuses the storage of `tree`.
BlockShape ParseBlock(std::string_view text, Offset base, const Frame& frame,
                      const ParseOptions& options, Tree& tree);

// Parses all of a small text as one message, without blocks. A null `message` checks syntax only.
Tree ParseMessage(std::string_view text, const MessageInfo* message);

}  // namespace graphdef
