#include "core/syntax/recovery.h"

namespace graphdef {
namespace {

constexpr int kMaxTokensAhead = 2000;

bool IsCloser(const Token& token) { return token.symbol == '}' || token.symbol == '>'; }
bool IsOpener(const Token& token) { return token.symbol == '{' || token.symbol == '<'; }

}  // namespace

const Frame& MessageFrame(const Frame& frame) { return frame.is_list() ? *frame.parent : frame; }

bool HasField(const MessageInfo* message, const TokenStream& tokens, const Token& name) {
  return message != nullptr && name.kind == TokenKind::kIdentifier &&
         message->Find(tokens.Text(name)) != nullptr;
}

const Frame* FrameWithField(const Frame& frame, const TokenStream& tokens, const Token& name) {
  for (const Frame* outer = &frame; outer != nullptr; outer = outer->parent) {
    if (HasField(outer->message, tokens, name)) return outer;
    // Inside a function, `node` is far more likely a typo for `node_def` than the next node of the
    // enclosing graph.
    if (outer->message != nullptr && outer->message->role == MessageRole::kFunction &&
        tokens.Text(name) == "node") {
      break;
    }
  }
  return nullptr;
}

bool StartsBlock(const Frame& frame, TokenStream& tokens, const Token& name) {
  const Frame* owner = FrameWithField(frame, tokens, name);
  if (owner == nullptr || owner->message->Find(tokens.Text(name))->message == nullptr) return false;
  Token next = tokens.After(name);
  if (next.symbol == ':') next = tokens.After(next);
  return IsOpener(next) || next.symbol == '[';
}

bool IsStrayCloser(const Frame& frame, TokenStream& tokens, const Token& closer) {
  if (frame.parent == nullptr) return true;
  const Token next = tokens.After(closer);
  return HasField(frame.message, tokens, next) &&
         !HasField(MessageFrame(*frame.parent).message, tokens, next);
}

Balance BalanceAhead(const Frame& frame, const MessageInfo* block, int depth, TokenStream& tokens) {
  Token token = tokens.current();
  for (int count = 0; depth > 0; ++count, token = tokens.After(token)) {
    if (count == kMaxTokensAhead) return Balance::kEven;
    if (token.kind == TokenKind::kEnd) return Balance::kMissingCloser;
    if (!HasField(block, tokens, token) && StartsBlock(frame, tokens, token)) {
      return Balance::kMissingCloser;
    }
    depth += static_cast<int>(IsOpener(token)) - static_cast<int>(IsCloser(token));
  }
  if (IsCloser(token)) {
    return IsStrayCloser(frame, tokens, token) ? Balance::kExtraCloser : Balance::kEven;
  }
  const Frame* owner = FrameWithField(frame, tokens, token);
  if (owner == nullptr && HasField(block, tokens, token)) return Balance::kExtraCloser;
  // If the text now leaves the frame, the last closing brace belonged to the frame, and the block's
  // own closing brace is missing.
  const bool leaves_frame = token.kind == TokenKind::kEnd
                                ? frame.parent != nullptr
                                : owner != nullptr && owner != &MessageFrame(frame);
  return leaves_frame ? Balance::kMissingCloser : Balance::kEven;
}

}  // namespace graphdef
