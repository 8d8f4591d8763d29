// Decides which of a block's problems are reported, so that one mistake produces one message.
#pragma once

#include <string>
#include <string_view>

#include "core/syntax/token_stream.h"
#include "core/syntax/tree.h"

namespace graphdef {

inline constexpr size_t kMaxProblemsInBlock = 100;

class ProblemLog {
 public:
  ProblemLog(TokenStream& tokens, Tree& tree) : tokens_(tokens), tree_(tree) {}

  // Returns whether the block has a syntax error. After the first one, further syntax and schema
  // errors are dropped.
  bool failed() const { return failed_; }
  bool is_full() const { return tree_.problems.size() >= kMaxProblemsInBlock; }

  // The Fail methods record a syntax error.
  void Fail(Span span, std::string message, Cause cause = Cause::kOwn);
  void FailUnexpected(std::string_view expected);
  void FailAtEnd(Span word);  // Reports a truncated file instead of checking its last word.
  void FailQuietly() { tree_.damaged = failed_ = true; }  // For an error already reported.

  // Records a schema violation, such as an unknown field or a value of the wrong type.
  void Reject(Problem problem);

  // Adds the lexer's problems and makes all spans relative to the start of the document. Call after
  // the tree's `text` and `base` have their final values.
  void Finish() {
    if (!tree_.problems.empty() || !tokens_.problems().empty()) MergeLexicalProblems();
  }

 private:
  void MergeLexicalProblems();

  TokenStream& tokens_;
  Tree& tree_;
  bool failed_ = false;
};

}  // namespace graphdef
