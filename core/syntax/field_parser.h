// Parses complete fields into a Tree. parser.cc decides where blocks start and end.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/syntax/parser.h"
#include "core/syntax/problem_log.h"
#include "core/syntax/recovery.h"
#include "core/syntax/token_stream.h"

namespace graphdef {

class FieldParser {
 public:
  // Clears `tree`, leaving only a root message of type `root`.
  FieldParser(std::string_view text, const Frame& frame, const MessageInfo* root,
              const ParseOptions& options, Tree& tree);

  TokenStream& tokens() { return tokens_; }
  ProblemLog& problems() { return problems_; }
  void set_frame(const Frame& frame) { frame_ = &frame; }
  bool has_calculator() const { return has_calculator_; }

  // The next four methods add fields to the root of the tree.
  void ParseField();
  void ParseElement(const FieldInfo& list);  // Call at the `{` or `<` of a list element.
  void ParseAll();
  void AddOpener(const FieldInfo& info, Span name, bool in_list);  // Consumes the current token.

  // Completes the tree of a block that is `size` bytes long and starts at document offset `base`.
  void Finish(Offset size, Offset base);

 private:
  // The parser's state for one message whose closing delimiter has not been reached yet.
  struct Open {
    const Open* outer = nullptr;  // The enclosing message. Null for the tree's root.
    const MessageInfo* message = nullptr;
    uint32_t index = 0;
    int depth = 0;
    uint64_t set_slots = 0;
    uint32_t map_entries = 0;
    uint32_t run_length = 0;

    bool Is(MessageRole role) const { return message != nullptr && message->role == role; }
  };

  // Returns the field's bit in Open::set_slots. All fields of one oneof share a bit.
  static uint64_t SlotOf(const FieldInfo& info) {
    return uint64_t{1} << (info.oneof >= 0 ? 63 - info.oneof : info.index);
  }

  uint32_t AddRecord(const Open& open, const FieldInfo* info, Span name, bool in_list);
  void ParseField(Open& open);
  const FieldInfo* CurrentField(const Open& open) const;
  void ParseNamedField(Open& open, const FieldInfo* info);
  void ParseBracketedField(Open& open);
  void ParseValue(Open& open, const FieldInfo* info, Span name, bool in_list);
  void ParseList(Open& open, const FieldInfo* info, Span name, bool has_colon);
  void ParseScalar(uint32_t index);
  void RefuseHeredocInGraph();
  void ResolveHandle(uint32_t index);
  void ParseMessage(Open& outer, uint32_t index, const MessageInfo* message);
  bool ParseFields(Open& open, char closer);
  bool Recall(Open& open, const FieldInfo& info);
  void SkipNested();
  void NoteSingular(Open& open, uint32_t index);
  void CollapseRun(Open& open, uint32_t index);
  bool AtFieldName();
  bool BelongsOutside(const Open& open);
  bool ContinuesAfterCloser(const Open& open);
  Balance BalanceFrom(const Open& open);

  TokenStream tokens_;
  const Frame* frame_;
  const ParseOptions& options_;
  Tree& tree_;
  ProblemLog problems_;
  std::optional<Balance> balance_;  // Caches the result of BalanceAhead, which runs at most once.
  bool has_calculator_ = false;
};

}  // namespace graphdef
