#include "core/rules/suppression_comment.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

#include "core/rules/rule.h"
#include "core/text/quote.h"
#include "core/text/spelling.h"

namespace graphdef {
namespace {

std::string_view WithoutBlanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

class CommentChecker {
 public:
  CommentChecker(const SuppressionComment& comment, const Options& options,
                 std::vector<Finding>& findings)
      : comment_(comment), options_(options), findings_(findings) {}

  void Run() {
    if (!comment_.has_known_verb()) return CheckVerb();
    if (!comment_.has_brackets()) return CheckReason();
    if (comment_.codes.empty()) {
      Report(comment_.rest, "the brackets name no rule, so this comment suppresses nothing");
    }
    for (const std::string_view code : comment_.codes) CheckCode(code);
  }

 private:
  Finding& Report(std::string_view part, std::string message) {
    const auto begin = static_cast<Offset>(comment_.begin + (part.data() - comment_.text.data()));
    return findings_.emplace_back(Finding{.code = kInvalidSuppression,
                                          .severity = Severity::kWarning,
                                          .span = {begin, static_cast<Offset>(begin + part.size())},
                                          .message = std::move(message)});
  }

  static void OfferChange(Finding& finding, const std::string& text) {
    finding.WithFix({"Change to " + text, {{finding.span, text}}});
  }

  bool IsCode(std::string_view word) const {
    return FindRule(word) != nullptr ||
           std::ranges::any_of(options_.custom_rules,
                               [&](const CustomRule& rule) { return rule.code == word; });
  }

  std::string_view LikelyCode(std::string_view word) const {
    if (IsCode(word)) return word;
    Speller speller(word);
    for (const Rule* rule : AllRules()) speller.Consider(rule->code);
    for (const CustomRule& rule : options_.custom_rules) speller.Consider(rule.code);
    return speller.best();
  }

  // Reports a verb that is meant as a directive. Other comments may mention the program's name.
  void CheckVerb() {
    const std::string_view verb = comment_.verb;
    Speller speller(verb);
    for (const std::string_view known : {"ignore", "ignore-file"}) speller.Consider(known);
    const auto starts_verb = [&](std::string_view start) { return verb.starts_with(start); };
    constexpr std::string_view kVerbsOfLinters[] = {"ignore", "disable", "noqa", "nolint",
                                                    "suppress"};
    if (speller.best().empty() && !comment_.has_brackets() &&
        std::ranges::none_of(kVerbsOfLinters, starts_verb)) {
      return;
    }
    Report(verb.empty() ? comment_.rest : verb,
           "this comment suppresses nothing; write ignore[code] or ignore-file[code]");
  }

  // Without brackets, the words after the verb are a reason. Reports those that are meant as codes.
  void CheckReason() {
    constexpr std::string_view kSeparators = " \t,;:=(){}<>\"'`";
    std::vector<std::string> codes;
    size_t end = 0;
    while (true) {
      const size_t begin = comment_.rest.find_first_not_of(kSeparators, end);
      if (begin == std::string_view::npos) break;
      const size_t stop =
          std::min(comment_.rest.find_first_of(kSeparators, begin), comment_.rest.size());
      const std::string_view code = LikelyCode(comment_.rest.substr(begin, stop - begin));
      if (code.empty()) break;
      codes.emplace_back(code);
      end = stop;
    }
    if (codes.empty()) return;
    // The fix also replaces a closing bracket or quote after the last code.
    end = std::min(comment_.rest.find_first_not_of(")}>\"'`", end), comment_.rest.size());
    const std::string meant = fmt::format("{}[{}]", comment_.verb, Joined(codes, ", ", SIZE_MAX));
    OfferChange(Report({comment_.verb.data(), comment_.rest.data() + end},
                       fmt::format("without square brackets, this comment suppresses every rule; "
                                   "did you mean {}?",
                                   Printable(meant))),
                meant);
  }

  void CheckCode(std::string_view code) {
    if (IsCode(code)) return;
    const bool is_list = code.find_first_of(" \t;") != std::string_view::npos;
    const std::string_view likely = is_list ? "" : LikelyCode(code);
    const std::string hint = is_list ? "; separate codes with commas, and close the bracket"
                             : likely.empty() ? "; `graphdef-ls rules` lists the codes"
                                              : DidYouMean(likely);
    Finding& finding = Report(
        code,
        fmt::format("no rule has the code {}, so it suppresses nothing{}", Quoted(code), hint));
    if (!likely.empty()) OfferChange(finding, std::string(likely));
  }

  const SuppressionComment& comment_;
  const Options& options_;
  std::vector<Finding>& findings_;
};

}  // namespace

std::optional<SuppressionComment> ParseSuppressionComment(std::string_view text, Offset begin) {
  const size_t marker = text.find(kSuppressionMarker);
  if (marker == std::string_view::npos) return std::nullopt;
  SuppressionComment comment{.text = text, .begin = begin};
  text = WithoutBlanks(text.substr(marker + kSuppressionMarker.size()));
  comment.verb = text.substr(0, text.find_first_of("[ \t"));
  comment.rest = WithoutBlanks(text.substr(comment.verb.size()));
  if (!comment.has_brackets()) return comment;
  for (text = comment.rest.substr(1, comment.rest.find(']') - 1); !text.empty();) {
    const size_t comma = std::min(text.find(','), text.size());
    if (const std::string_view code = WithoutBlanks(text.substr(0, comma)); !code.empty()) {
      comment.codes.push_back(code);
    }
    text.remove_prefix(std::min(comma + 1, text.size()));
  }
  return comment;
}

void CheckSuppressionComment(const SuppressionComment& comment, const Options& options,
                             std::vector<Finding>& findings) {
  CommentChecker(comment, options, findings).Run();
}

}  // namespace graphdef
