#include "core/features/completion/draft.h"

#include <algorithm>
#include <cstdint>

#include "core/features/support/blocks.h"
#include "core/graph/name_syntax.h"
#include "core/syntax/lexer.h"
#include "core/syntax/literal.h"

namespace graphdef::completion {
namespace {

constexpr size_t kLongestString = 4096;

// Returns the block at which to start reading: `block`, or the previous block if the cursor may
// still be inside it because its closing bracket is missing.
const Block& FirstBlock(const Document& document, const Block& block, Offset cursor) {
  if (block.index == 0) return block;
  const Block& before = *document.blocks()[block.index - 1];
  if (before.role != BlockRole::kField || !(before.damaged || before.has_problems)) return block;
  const Token first = Lexer(document.TextOf(block)).Next();
  const bool is_ahead =
      first.kind == TokenKind::kEnd || document.SpanOf(block).begin + first.span.end >= cursor;
  return is_ahead ? before : block;
}

bool EndsInComment(std::string_view gap) {
  return gap.find('#', gap.rfind('\n') + 1) != std::string_view::npos;
}

}  // namespace

class Draft::Reader {
 public:
  Reader(Draft& draft, const Document& document, const Block& first, Offset cursor)
      : draft_(draft),
        document_(document),
        text_(draft.text_),
        base_(document.SpanOf(first).begin),
        cursor_(cursor - base_),
        lexer_(text_) {
    Enter(ContainerBefore(document, first));
  }

  void Read() {
    Offset end = 0;
    Token token = lexer_.Next();
    for (; !Reaches(token); token = lexer_.Next()) {
      Step(token);
      end = token.span.end;
    }
    if (token.kind == TokenKind::kEnd || token.span.begin >= cursor_) {
      if (EndsInComment(text_.substr(end, cursor_ - end))) return;
    }
    if (token.kind == TokenKind::kIdentifier && token.span.begin <= cursor_) {
      AtWord(token.span);
    } else if (token.kind == TokenKind::kEnd || token.span.begin >= cursor_) {
      lexer_.Seek(cursor_);
      AtWord({cursor_, cursor_});
    } else if (token.kind == TokenKind::kString) {
      InString(token);
    }
    if (draft_.message == nullptr) return;
    for (token = lexer_.Next(); token.kind != TokenKind::kEnd; token = lexer_.Next()) Step(token);
  }

 private:
  enum class State : uint8_t { kBeforeName, kInBracketedName, kAfterName, kAfterColon };
  struct Open {
    DraftField* message = nullptr;  // for a list, the message that contains the list
    bool is_list = false;
    const FieldInfo* element = nullptr;
  };

  void Enter(const Container& container) {
    if (container.outer() != nullptr) Enter(*container.outer());
    if (container.is_list()) {
      open_.push_back({open_.back().message, true, container.field});
      return;
    }
    DraftField& field = draft_.fields_.emplace_back(
        DraftField{.info = container.field,
                   .message = container.message,
                   .container = &container,
                   .parent = open_.empty() ? nullptr : open_.back().message});
    open_.push_back({&field});
  }

  // Whether the cursor is before, inside or at the end of `token`. A cursor at the end of a
  // punctuation token counts as past it.
  bool Reaches(const Token& token) const {
    if (token.kind == TokenKind::kEnd) return true;
    return token.kind == TokenKind::kSymbol ? token.span.end > cursor_ : token.span.end >= cursor_;
  }

  bool ValueFollows() const {
    Lexer ahead = lexer_;
    const char next = ahead.Next().symbol;
    return next == ':' || next == '{' || next == '<';
  }

  bool ExpectsValue() const { return open_.back().is_list || state_ == State::kAfterColon; }

  const FieldInfo* PendingField() const {
    if (open_.back().is_list) return open_.back().element;
    return state_ == State::kBeforeName ? nullptr : named_;
  }

  DraftField& AddValue(std::string_view value) {
    const FieldInfo* info = PendingField();
    DraftField& holder = *open_.back().message;
    DraftField& field = draft_.fields_.emplace_back(DraftField{.info = info, .parent = &holder});
    field.value = value;
    holder.children.push_back(&field);
    state_ = State::kBeforeName;
    return field;
  }

  void Step(const Token& token) {
    const std::string_view text = lexer_.Text(token);
    if (state_ == State::kInBracketedName && token.symbol != '{' && token.symbol != '}') {
      if (token.symbol == ']') state_ = State::kAfterName;
    } else if (token.kind == TokenKind::kSymbol) {
      Punctuation(token);
    } else if (token.kind == TokenKind::kIdentifier && (!ExpectsValue() || ValueFollows())) {
      Name(text);
    } else if (const FieldInfo* info = PendingField(); info != nullptr && !IsTensorData(*info)) {
      AddValue(text);
    } else {
      state_ = State::kBeforeName;
    }
  }

  // Tensor elements are skipped: there may be millions, and no completion depends on them.
  bool IsTensorData(const FieldInfo& info) const {
    const MessageInfo* holder = open_.back().message->message;
    return info.repeated && holder != nullptr && holder->role == MessageRole::kTensor;
  }

  void Name(std::string_view name) {
    while (open_.back().is_list) open_.pop_back();
    state_ = State::kAfterName;
    named_ = nullptr;
    if (open_.back().message->message == nullptr) return;
    // If the name is a field of an enclosing message, assume that closing brackets are missing.
    for (size_t depth = open_.size(); depth > 0 && named_ == nullptr; --depth) {
      const Open& open = open_[depth - 1];
      if (open.is_list || open.message->message == nullptr) continue;
      named_ = open.message->message->Find(name);
      if (named_ != nullptr && ValueFollows()) open_.resize(depth);
    }
  }

  void Punctuation(const Token& token) {
    switch (token.symbol) {
      case ':':
        if (state_ == State::kAfterName) state_ = State::kAfterColon;
        return;
      case '-':
        return;
      case '{':
      case '<':
        return OpenMessage(token);
      case '[':
        if (state_ == State::kBeforeName) {
          named_ = nullptr;
          if (!open_.back().is_list) state_ = State::kInBracketedName;
          return;
        }
        open_.push_back({open_.back().message, true, named_});
        break;
      case ']':
        if (open_.back().is_list) open_.pop_back();
        break;
      case '}':
      case '>':
        while (open_.back().is_list) open_.pop_back();
        if (open_.size() > 1) open_.pop_back();
        break;
      default:
        break;
    }
    state_ = State::kBeforeName;
  }

  void OpenMessage(const Token& token) {
    DraftField& field = AddValue(lexer_.Text(token));
    if (field.info != nullptr && open_.size() < kMaxNesting) field.message = field.info->message;
    const Block& block = document_.BlockAt(base_ + token.span.begin);
    if (block.role == BlockRole::kOpener) field.container = block.after;
    open_.push_back({&field});
  }

  void RecordCursorContext(Span span, bool is_value) {
    if (is_value) {
      const FieldInfo* info = PendingField();
      if (info == nullptr || info->type == FieldType::kMessage) return;
      draft_.field = &AddValue({});
    }
    const DraftField& message = *open_.back().message;
    if (message.message == nullptr) return;
    draft_.message = &message;
    draft_.span = {base_ + span.begin, base_ + span.end};
    draft_.typed = text_.substr(span.begin, cursor_ - span.begin);
    if (!message.value.empty() && message.container == nullptr) {
      const size_t opener = message.value.data() - text_.data();
      draft_.on_opening_line = text_.find_first_of("\r\n", opener) >= cursor_;
    }
  }

  void AtWord(Span word) {
    draft_.value_follows = !word.empty() && ValueFollows();
    draft_.touches_colon = word.empty() && cursor_ > 0 && text_[cursor_ - 1] == ':';
    // A file that holds only a half-typed first word is classified as foreign (not a graph). Treat
    // it as a GraphDef, so that the word can be completed.
    DraftField& root = *open_.front().message;
    if (root.message == nullptr && document_.blocks().size() <= 2 && base_ == 0 &&
        Lexer(text_).Next().span == word && Lexer(lexer_).Next().kind == TokenKind::kEnd) {
      root.message = RootMessage(FileKind::kGraph);
    }
    RecordCursorContext(word, ExpectsValue() && !draft_.value_follows);
    if (draft_.value_follows) Name(text_.substr(word.begin, word.size()));
  }

  void InString(const Token& token) {
    const std::string_view literal = lexer_.Text(token);
    const char quote = literal.front();
    // If the closing quote is missing, the lexer ends the string at the opening quote of the next
    // string on the line. A real closing quote is followed by white space or punctuation.
    const bool closed =
        literal.size() > 1 && literal.back() == quote &&
        (token.span.end == text_.size() ||
         std::string_view(" \t\r\n,;]}>#").find(text_[token.span.end]) != std::string_view::npos);
    if (closed && cursor_ == token.span.end) return;
    Span inside{token.span.begin + 1, closed ? token.span.end - 1 : cursor_};
    if (!closed) {
      while (inside.end < token.span.end && IsNameCharacter(text_[inside.end])) ++inside.end;
      lexer_.Seek(inside.end);
    }
    if (inside.size() > kLongestString ||
        text_.substr(inside.begin, inside.size()).find('\r') != std::string_view::npos) {
      return;
    }
    draft_.quote = quote;
    draft_.quote_is_closed = closed;
    RecordCursorContext(inside, /*is_value=*/true);
  }

  Draft& draft_;
  const Document& document_;
  std::string_view text_;
  Offset base_;
  Offset cursor_;  // relative to `base_`, like the token spans
  Lexer lexer_;
  std::vector<Open> open_;
  State state_ = State::kBeforeName;
  const FieldInfo* named_ = nullptr;
};

const DraftField* DraftField::Child(std::string_view name) const {
  const auto found = std::find_if(children.rbegin(), children.rend(),
                                  [&](const DraftField* child) { return child->Is(name); });
  return found == children.rend() ? nullptr : *found;
}

std::string DraftField::StringOf(std::string_view child) const {
  const DraftField* field = Child(child);
  return field != nullptr ? field->String() : "";
}

std::string DraftField::String() const {
  const bool is_string = value.starts_with('"') || value.starts_with('\'');
  return is_string ? DecodeString(value, kLongestString) : "";
}

Draft::Draft(const Document& document, Offset cursor) {
  const Block& last = document.BlockAt(cursor);
  // At a block boundary, the cursor may be at the end of a word or comment of the previous block.
  const Block& first = FirstBlock(document, document.BlockAt(cursor > 0 ? cursor - 1 : 0), cursor);
  base_ = document.SpanOf(first).begin;
  text_ = document.Text({base_, document.SpanOf(last).end});
  Reader(*this, document, first, cursor).Read();
}

Span Draft::ValueSpan(const DraftField& scalar) const {
  const auto begin = static_cast<Offset>(base_ + (scalar.value.data() - text_.data()));
  return {begin, static_cast<Offset>(begin + scalar.value.size())};
}

const Container& Draft::container() const {
  const DraftField* around = message;
  while (around->container == nullptr) around = around->parent;
  return *around->container;
}

}  // namespace graphdef::completion
