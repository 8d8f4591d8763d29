#include "core/syntax/problem_log.h"

#include <fmt/core.h>

#include "core/syntax/characters.h"
#include "core/text/quote.h"

namespace graphdef {

void ProblemLog::Reject(Problem problem) {
  const bool is_first_error = problem.is_error() && !tree_.damaged;
  tree_.damaged |= problem.is_error();
  if (!failed_ && (is_first_error || !is_full())) {
    tree_.problems.push_back(std::move(problem));
  }
}

void ProblemLog::Fail(Span span, std::string message, Cause cause) {
  if (!failed_)
    tree_.problems.push_back({.cause = cause, .span = span, .message = std::move(message)});
  FailQuietly();
}

void ProblemLog::FailAtEnd(Span word) {
  Fail(word, "the file ends in the middle of a field; is it cut short?", Cause::kEarlyEnd);
}

void ProblemLog::FailUnexpected(std::string_view expected) {
  const Token& token = tokens_.current();
  if (failed_ || token.faulty) {
    FailQuietly();
  } else if (token.kind == TokenKind::kEnd) {
    Fail(tokens_.previous(),
         fmt::format("the file ends where {} should be; is it cut short?", expected),
         Cause::kEarlyEnd);
  } else {
    Fail(token.span,
         fmt::format("expected {}, not {}", expected, Printable(tokens_.Text(token), 40)));
  }
}

void ProblemLog::MergeLexicalProblems() {
  const auto size = static_cast<Offset>(tree_.text.size());
  const Offset base = tree_.base;
  std::vector<Problem>& problems = tree_.problems;
  for (Problem& problem : problems) {
    // A problem located in the next block is moved to the last token of this block.
    if (problem.span.end > size) problem.span = tokens_.previous();
  }
  bool has_lexical_error = false;
  for (Problem& problem : tokens_.problems()) {
    if (problem.span.begin >= size) break;
    if (base + problem.span.begin != 0 &&
        tree_.text.substr(problem.span.begin).starts_with(kByteOrderMark)) {
      problem.kind = ProblemKind::kSyntax;
      problem.message =
          "a byte order mark in the middle of the file, perhaps from joining two files";
    }
    const bool stands_alone = problem.kind == ProblemKind::kSyntax &&
                              (problem.cause == Cause::kOwn || problem.cause == Cause::kEarlyEnd);
    if (stands_alone && has_lexical_error) continue;
    if (stands_alone) {
      // A missing quote changes how the rest of its line is tokenized, so drop the parser's errors
      // from that line on as follow-on errors.
      const size_t line = tree_.text.rfind('\n', problem.span.begin) + 1;
      std::erase_if(problems, [&](const Problem& other) {
        return other.is_error() && other.span.begin >= line &&
               (other.cause == Cause::kOwn || other.cause == Cause::kEarlyEnd);
      });
      has_lexical_error = true;
    }
    problems.push_back(std::move(problem));
  }
  for (Problem& problem : problems) {
    problem.span = {base + problem.span.begin, base + problem.span.end};
    if (problem.related)
      problem.related = {base + problem.related->begin, base + problem.related->end};
  }
}

}  // namespace graphdef
