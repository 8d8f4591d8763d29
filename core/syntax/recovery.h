// Error recovery: uses the field names that follow to decide whether a brace is missing or extra.
// These heuristics only affect text that protobuf rejects anyway.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/syntax/parser.h"
#include "core/syntax/token_stream.h"

namespace graphdef {

// Returns `frame` if it is a message, or the frame of the enclosing message if it is a list.
const Frame& MessageFrame(const Frame& frame);

bool HasField(const MessageInfo* message, const TokenStream& tokens, const Token& name);

// Searches outwards from `frame` for a message that has a field `name`. Returns its frame, or null.
const Frame* FrameWithField(const Frame& frame, const TokenStream& tokens, const Token& name);

// Returns whether `name` starts a message-valued field of `frame` or of an enclosing frame.
bool StartsBlock(const Frame& frame, TokenStream& tokens, const Token& name);

// Returns whether `closer` is an extra closing brace: either no frame is open, or the next field is
// valid inside `frame` but not in the enclosing message.
bool IsStrayCloser(const Frame& frame, TokenStream& tokens, const Token& closer);

enum class Balance : uint8_t { kEven, kMissingCloser, kExtraCloser };

// Scans ahead to decide whether the current block has a missing or an extra closing brace. The
// current token is nested `depth` messages deep in the block, whose message type is `block`.
Balance BalanceAhead(const Frame& frame, const MessageInfo* block, int depth, TokenStream& tokens);

}  // namespace graphdef
