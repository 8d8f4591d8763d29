#include <fmt/core.h>

#include <algorithm>

#include "core/rules/rule.h"
#include "core/support/input_error.h"
#include "server/cli/command.h"
#include "server/cli/help.h"
#include "server/cli/output.h"
#include "server/config/settings.h"

namespace graphdef::commands {
namespace {

using Rules = std::vector<const Rule*>;

constexpr std::string_view kReferenceHeading = R"(# Rules

<!-- Written by scripts/update-rules from core/rules/checks/. Edit the rule, not this page. -->

An **error** means that TensorFlow refuses the file or cannot run it. A **warning** means that it
goes on, but the file almost surely does not mean what it says. `graphdef-ls rules CODE` prints one
entry, and [configuration.md](configuration.md) shows how to change a severity or suppress a finding.

| Code | Severity | Reports |
|---|---|---|
)";

std::string_view Trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of('\n'), text.size()));
  return text.substr(0, text.find_last_not_of(" \n") + 1);
}

std::string_view Dialects(const Rule& rule) {
  if (!rule.for_opencv && rule.check_opencv_net == nullptr) return "TensorFlow";
  return rule.for_tensorflow ? "TensorFlow and OpenCV" : "OpenCV";
}

std::string HelpOf(const Rule& rule) {
  return help::Wrapped(fmt::format("Help: {}.", rule.remedy.help));
}

void PrintList(const Rules& rules) {
  size_t width = 0;
  for (const Rule* rule : rules) width = std::max(width, rule->code.size());
  for (const Rule* rule : rules) {
    Print(fmt::format("{:{}}  {:7}  {}\n", rule->code, width, SeverityName(rule->severity),
                      rule->summary));
  }
}

void PrintExplanation(const Rule& rule) {
  Print(fmt::format("{} ({}, for {} graphs)\n{}\n\n{}\n\n{}\n\nExample:\n\n{}\n", rule.code,
                    SeverityName(rule.severity), Dialects(rule), rule.summary,
                    help::Wrapped(Trimmed(rule.explanation)), HelpOf(rule), Trimmed(rule.example)));
}

void PrintRulesAsJson(const Rules& rules) {
  Print("[");
  for (const Rule* rule : rules) {
    Print(fmt::format(
        R"({}{{"code": "{}", "severity": "{}", "summary": {}, "explanation": {}, "example": {}, )"
        R"("help": {}}})",
        rule == rules.front() ? "\n" : ",\n", rule->code, SeverityName(rule->severity),
        JsonString(rule->summary), JsonString(rule->explanation), JsonString(rule->example),
        JsonString(rule->remedy.help)));
  }
  Print("]\n");
}

void PrintMarkdown(const Rules& rules, bool with_index) {
  if (with_index) {
    Print(kReferenceHeading);
    for (const Rule* rule : rules) {
      Print(fmt::format("| [`{0}`](#{0}) | {1} | {2} |\n", rule->code, SeverityName(rule->severity),
                        rule->summary));
    }
  }
  for (const Rule* rule : rules) {
    Print(fmt::format(
        "\n## {}\n\nSeverity: {}. For {} graphs.\n\n{}\n\n{}\n\n```textproto\n{}\n```\n",
        rule->code, SeverityName(rule->severity), Dialects(*rule),
        help::Wrapped(Trimmed(rule->explanation)), HelpOf(*rule), Trimmed(rule->example)));
  }
}

int PrintRules(const Arguments& arguments) {
  Rules rules(AllRules().begin(), AllRules().end());
  const bool one = arguments.Has("CODE");
  if (one) {
    rules = {FindRule(arguments.Value("CODE"))};
    if (rules[0] == nullptr) throw InputError(NoSuchRule(arguments.Value("CODE")));
  }
  const std::string format = arguments.Value("--format");
  if (format == "json") {
    PrintRulesAsJson(rules);
  } else if (format == "markdown") {
    PrintMarkdown(rules, /*with_index=*/!one);
  } else if (one) {
    PrintExplanation(*rules[0]);
  } else {
    PrintList(rules);
  }
  return kExitClean;
}

}  // namespace

extern const Command kRules{[](Verbs& verbs) {
  verbs.Add("rules", "List the rules, or explain one", PrintRules)
      .OptionalPositional("CODE", "The rule to explain, with an example")
      .Choice("--format", {"text", "json", "markdown"}, "How to print them")
      .Example("rules unknown-input");
}};

}  // namespace graphdef::commands
