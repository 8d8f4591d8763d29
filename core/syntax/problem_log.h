// Decides which of a block's problems are told: one slip should give one message.
#pragma once

#include <string>
#include <string_view>

#include "core/syntax/token_stream.h"
#include "core/syntax/tree.h"

namespace graphdef {

class ProblemLog {
 public:
  ProblemLog(TokenStream& tokens, Tree& tree) : tokens_(tokens), tree_(tree) {}

  // Only a block's first syntax error is kept, and no schema error after it.
  bool failed() const { return failed_; }
  bool is_full() const { return tree_.problems.size() >= kLimit; }

  // Syntax errors.
  void Fail(Span span, std::string message, Cause cause = Cause::kOwn);
  void FailUnexpected(std::string_view expected);
  void FailAtEnd(Span word);  // the last word of a cut-off file is not judged
  void FailQuietly() { tree_.damaged = failed_ = true; }  // its cause has been reported

  // A problem with the schema.
  void Reject(Problem problem);

  // Call once the tree's text and base are final. Spans then count from the document's start.
  void Finish() {
    if (!tree_.problems.empty() || !tokens_.problems().empty()) MergeLexicalProblems();
  }

 private:
  static constexpr size_t kLimit = 100;

  void MergeLexicalProblems();

  TokenStream& tokens_;
  Tree& tree_;
  bool failed_ = false;
};

}  // namespace graphdef
