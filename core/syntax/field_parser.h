// Parses whole fields into a Tree. parser.cc decides where blocks start and end.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/syntax/parser.h"
#include "core/syntax/recovery.h"
#include "core/syntax/token_stream.h"

namespace graphdef {

class FieldParser {
 public:
  // Resets `tree` to a root of type `root`.
  FieldParser(std::string_view text, const Frame& frame, const MessageInfo* root,
              const ParseOptions& options, Tree& tree);

  TokenStream& tokens() { return tokens_; }
  void set_frame(const Frame& frame) { frame_ = &frame; }
  bool has_calculator() const { return has_calculator_; }

  // Each adds to the root.
  void ParseField();
  void ParseElement(const FieldInfo& list);  // at the opener of a list's message
  void ParseAll();
  void AddOpener(const FieldInfo& info, Span name, bool in_list);  // takes the current token

  // Only a block's first syntax error is kept, and no schema error after it.
  void Fail(Span span, std::string message, Cause cause = Cause::kOwn);
  void FailUnexpected(std::string_view expected);

  // Completes the tree of a block that ends at `size`.
  void Finish(Offset size, Offset base);

 private:
  struct Open;

  uint32_t AddRecord(const Open& open, const FieldInfo* info, Span name, bool in_list);
  void ParseField(Open& open);
  const FieldInfo* CurrentField(const Open& open) const;
  void ParseNamedField(Open& open, const FieldInfo* info);
  void ParseBracketedField(Open& open);
  void ParseValue(Open& open, const FieldInfo* info, Span name, bool in_list);
  void ParseList(Open& open, const FieldInfo* info, Span name, bool has_colon);
  void ParseScalar(uint32_t index);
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
  void Reject(Problem problem);
  void FailAtEnd(Span word);  // the last word of a cut-off file is not judged

  TokenStream tokens_;
  const Frame* frame_;
  const ParseOptions& options_;
  Tree& tree_;
  std::optional<Balance> balance_;  // looked for at most once
  bool failed_ = false;
  bool has_calculator_ = false;
};

}  // namespace graphdef
