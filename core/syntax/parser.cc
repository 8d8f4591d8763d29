#include "core/syntax/parser.h"

#include <fmt/core.h>

#include "core/syntax/characters.h"
#include "core/syntax/field_parser.h"
#include "core/syntax/garbage.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

// Returns the offset of the next line if only white space or a comment follows `end` on its line.
// Otherwise returns `end`.
Offset WithRestOfLine(std::string_view text, Offset end) {
  bool in_comment = false;
  for (Offset at = end; at < text.size() && text[at] != '\0'; ++at) {
    if (text[at] == '\n') return at + 1;
    in_comment |= text[at] == '#';
    if (!in_comment && !IsSpace(text[at])) break;
  }
  return end;
}

class BlockParser {
 public:
  BlockParser(std::string_view text, const Frame& frame, const ParseOptions& options, Tree& tree)
      : text_(text),
        tree_(tree),
        fields_(text, frame, MessageFrame(frame).message, options, tree),
        tokens_(fields_.tokens()) {
    shape_.frame = &frame;
  }

  BlockShape Parse(Offset base) {
    if (tokens_.At(TokenKind::kEnd)) {
      ParseEnd();
    } else {
      CloseFramesLeftOpen();
      if (frame().is_list()) {
        ParseInList();
      } else {
        ParseInMessage();
      }
    }
    shape_.size = shape_.role == BlockRole::kEnd ? text_.size()
                                                 : WithRestOfLine(text_, tokens_.previous().end);
    shape_.examined = tokens_.examined();
    shape_.has_calculator = fields_.has_calculator();
    fields_.Finish(shape_.size, base);
    return shape_;
  }

 private:
  const Frame& frame() const { return *shape_.frame; }

  void MoveTo(const Frame& frame) {
    shape_.frame = &frame;
    fields_.set_frame(frame);
    tree_.records[0].message = MessageFrame(frame).message;
  }

  void ParseEnd() {
    if (frame().parent == nullptr) return;
    fields_.problems().Fail(
        {0, 0},
        fmt::format("the file ends inside \"{}\": a '{}' is missing, or the file is cut short",
                    frame().field->name, frame().closer),
        Cause::kEarlyEnd);
  }

  void CloseFramesLeftOpen() {
    const Token name = tokens_.current();
    if (frame().parent == nullptr || HasField(frame().message, tokens_, name)) return;
    const Frame* owner =
        frame().is_list() && tokens_.AtCloser() && frame().parent->parent != nullptr
            ? frame().parent
            : FrameWithField(frame(), tokens_, name);
    if (owner == nullptr || name.span.end == text_.size()) return;
    // The error is in the enclosing frame, so add it without marking this block as damaged.
    tree_.problems.push_back(
        {.span = name.span,
         .message = fmt::format("a '{}' is missing: \"{}\" is still open at {}", frame().closer,
                                frame().field->name, Quoted(tokens_.Text(name)))});
    MoveTo(*owner);
  }

  void ParseInMessage() {
    if (tokens_.AtCloser()) {
      if (!IsStrayCloser(frame(), tokens_, tokens_.current())) return ParseCloser();
      fields_.problems().Fail(
          tokens_.current().span,
          fmt::format("one '{}' too many, here or just above", tokens_.current().symbol));
      return ParseJunk();
    }
    if (!tokens_.At(TokenKind::kIdentifier) && !tokens_.At('[')) return ParseJunk();
    if (ParseOpener()) return;
    shape_.role = BlockRole::kField;
    fields_.ParseField();
    // Symbols that follow a broken field, as in `a: [[[`, are part of the same mistake.
    if (fields_.problems().failed() && tokens_.At(TokenKind::kSymbol) && !AtResumption(0)) {
      SkipToResumption();
    }
  }

  void ParseInList() {
    if (tokens_.At(']')) return ParseCloser();
    if (!tokens_.AtOpener()) return ParseJunk();
    const FieldInfo& info = *frame().field;
    if (info.message->is_container()) {
      const Offset start = tokens_.current().span.begin;
      return Open(info, {start, start}, true);
    }
    shape_.role = BlockRole::kField;
    fields_.ParseElement(info);
    ParseListSeparator();
  }

  bool ParseOpener() {
    const Token name = tokens_.current();
    const FieldInfo* info =
        frame().message != nullptr ? frame().message->Find(tokens_.Text(name)) : nullptr;
    if (info == nullptr || info->message == nullptr) return false;
    Token next = tokens_.After(name);
    const bool has_colon = next.symbol == ':';
    if (has_colon) next = tokens_.After(next);
    const bool opens = next.symbol == '[' ? info->repeated
                                          : info->message->is_container() &&
                                                (next.symbol == '{' || next.symbol == '<');
    if (!opens) return false;
    tokens_.Advance();
    if (has_colon) tokens_.Advance();
    Open(*info, name.span, false);
    return true;
  }

  void Open(const FieldInfo& info, Span name, bool in_list) {
    const char closer = tokens_.At('[') ? ']' : tokens_.At('<') ? '>' : '}';
    shape_.role = BlockRole::kOpener;
    shape_.opened = {&frame(), &info, closer == ']' ? nullptr : info.message, closer};
    fields_.AddOpener(info, name, in_list);
  }

  void ParseCloser() {
    shape_.role = BlockRole::kCloser;
    if (!tokens_.At(frame().closer))
      fields_.problems().FailUnexpected(fmt::format("'{}'", frame().closer));
    tokens_.Advance();
    MoveTo(*frame().parent);
    if (frame().is_list()) {
      ParseListSeparator();
    } else if (!tokens_.Take(';')) {
      tokens_.Take(',');
    }
  }

  void ParseListSeparator() {
    if (tokens_.Take(',')) {
      if (tokens_.At(']'))
        fields_.problems().Fail(tokens_.previous(), "a list cannot end with a comma");
    } else if (tokens_.AtOpener()) {
      fields_.problems().Fail(tokens_.previous(),
                              "a ',' must follow each element of a list but the last");
    }
    // Any other unexpected token is reported when the next block is parsed.
  }

  // Reports an unexpected token, and skips tokens until parsing can resume.
  void ParseJunk() {
    shape_.role = BlockRole::kJunk;
    fields_.problems().FailUnexpected(frame().is_list() ? "'{' or ']'" : "a field name");
    SkipToResumption();
  }

  void SkipToResumption() {
    int depth = 0;
    do {
      if (tokens_.AtOpener()) ++depth;
      if (tokens_.AtCloser() && depth > 0) --depth;
      tokens_.Advance();
    } while (!tokens_.At(TokenKind::kEnd) && !AtResumption(depth));
  }

  bool AtResumption(int depth) {
    const Token token = tokens_.current();
    if (StartsBlock(frame(), tokens_, token)) return true;
    if (depth > 0) return false;
    if (frame().is_list()) return tokens_.At(']') || tokens_.AtOpener();
    if (tokens_.AtCloser()) return !IsStrayCloser(frame(), tokens_, token);
    if (frame().message != nullptr) return HasField(frame().message, tokens_, token);
    const char next = tokens_.After(token).symbol;
    return token.kind == TokenKind::kIdentifier && (next == ':' || next == '{');
  }

  std::string_view text_;
  Tree& tree_;
  FieldParser fields_;
  TokenStream& tokens_;
  BlockShape shape_;
};

// The base is not 0, so that a byte order mark counts as one in the middle of a file.
BlockShape ParseBlockAlone(std::string_view text, const Frame& frame, Tree& tree) {
  return BlockParser(text, frame, {}, tree).Parse(1);
}

}  // namespace

BlockShape ParseBlock(std::string_view text, Offset base, const Frame& frame,
                      const ParseOptions& options, Tree& tree) {
  BlockShape shape = BlockParser(text, frame, options, tree).Parse(base);
  if (tree.problems.empty()) return shape;
  // Parse again without the memo. Error recovery looks inside attrs, and its result must not depend
  // on which attrs happen to be cached.
  if (options.memo != nullptr) {
    ParseOptions without_memo = options;
    without_memo.memo = nullptr;
    shape = BlockParser(text, frame, without_memo, tree).Parse(base);
  }
  AbsorbGarbage(text, frame, ParseBlockAlone, shape, tree);
  return shape;
}

Tree ParseMessage(std::string_view text, const MessageInfo* message, const ByteSource* binary) {
  return ParseMessage(text, message, ParseOptions{.collapse_runs = false, .binary = binary});
}

Tree ParseMessage(std::string_view text, const MessageInfo* message, const ParseOptions& options) {
  Tree tree;
  const Frame root;
  FieldParser parser(text, root, message, options, tree);
  parser.ParseAll();
  parser.Finish(text.size(), 0);
  return tree;
}

}  // namespace graphdef
