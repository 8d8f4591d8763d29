// Telling from the field names that follow whether a brace is missing or in excess. These
// questions are only asked of text that protobuf refuses anyway.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/syntax/parser.h"
#include "core/syntax/token_stream.h"

namespace graphdef {

// The frame of the message that `frame` is, or is a list in.
const Frame& MessageFrame(const Frame& frame);

bool HasField(const MessageInfo* message, const TokenStream& tokens, const Token& name);

// The nearest of `frame` and those around it whose message has a field `name`, or null.
const Frame* FrameWithField(const Frame& frame, const TokenStream& tokens, const Token& name);

// Whether `name` opens a message that belongs directly in `frame` or in one around it.
bool StartsBlock(const Frame& frame, TokenStream& tokens, const Token& name);

// Whether the field after the closer `closer` fits only if `frame` stays open.
bool IsStrayCloser(const Frame& frame, TokenStream& tokens, const Token& closer);

enum class Balance : uint8_t { kEven, kMissingCloser, kExtraCloser };

// Looks ahead from the current token, which is `depth` messages deep in a block of type `block`.
Balance BalanceAhead(const Frame& frame, const MessageInfo* block, int depth, TokenStream& tokens);

}  // namespace graphdef
