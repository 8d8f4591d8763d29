#include "server/cli/help.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text/quote.h"

namespace graphdef::help {
namespace {

using Kind = Parameter::Kind;

constexpr size_t kWidth = 100;
constexpr size_t kHelpColumn = 28;

constexpr MenuEntry kGroups[] = {
    {"edit", "Refactor a graph"},
    {"inspect", "Answer questions about a graph"},
};

std::string_view GroupSummary(std::string_view group) {
  for (const MenuEntry& entry : kGroups) {
    if (entry.word == group) return entry.summary;
  }
  return kProgramSummary;
}

std::string Row(std::string_view label, std::string_view help, size_t column) {
  std::string row = fmt::format("  {:{}}", label, column - 2);
  if (label.size() + 4 > column) row = fmt::format("  {}\n{:{}}", label, "", column);
  return row + Wrapped(help, column) + "\n";
}

template <typename Predicate>
std::string Section(std::string_view title, const Verb& verb, Predicate belongs) {
  std::string rows;
  for (const Parameter& parameter : verb.parameters) {
    if (belongs(parameter)) rows += Row(Label(parameter), Description(parameter), kHelpColumn);
  }
  return rows.empty() ? "" : fmt::format("\n{}:\n{}", title, rows);
}

}  // namespace

const std::deque<Verb>& AllVerbs() {
  static const Verbs kVerbs = [] {
    Verbs verbs;
    for (const Command* command : AllCommands()) command->declare(verbs);
    return verbs;
  }();
  return kVerbs.all;
}

const Verb* FindVerb(std::string_view name) {
  for (const Verb& verb : AllVerbs()) {
    if (verb.name == name || std::ranges::count(verb.old_names, name) > 0) return &verb;
  }
  return nullptr;
}

std::vector<MenuEntry> Menu(std::string_view group) {
  std::map<std::string_view, std::string_view> summaries;
  for (const Verb& verb : AllVerbs()) {
    const size_t space = verb.name.find(' ');
    const bool grouped = space != std::string_view::npos;
    const std::string_view first = verb.name.substr(0, space);
    if (group.empty()) {
      summaries[first] = grouped ? GroupSummary(first) : verb.summary;
    } else if (grouped && first == group) {
      summaries[verb.name.substr(space + 1)] = verb.summary;
    }
  }
  std::vector<MenuEntry> menu;
  menu.reserve(summaries.size());
  for (const auto& [word, summary] : summaries) menu.push_back({word, summary});
  return menu;
}

std::string Synopsis(const Verb& verb) {
  std::string options;
  std::string needed;
  for (const Parameter& parameter : verb.parameters) {
    if (parameter.kind == Kind::kPositional) {
      needed += parameter.required ? " " + Label(parameter) : " [" + Label(parameter) + "]";
    } else if (parameter.required) {
      needed += fmt::format(" {} {}", parameter.name(), parameter.value_name);
    } else {
      options = " [OPTIONS]";
    }
  }
  return std::string(verb.name) + options + needed;
}

std::string Label(const Parameter& parameter) {
  std::string label(parameter.names);
  if (parameter.kind == Kind::kPositional) return parameter.repeated ? label + "..." : label;
  if (const size_t comma = label.find(','); comma != std::string::npos)
    label.insert(comma + 1, " ");
  if (parameter.kind == Kind::kFlag) return label;
  if (!parameter.choices.empty()) {
    return label + " " + Joined({parameter.choices.begin(), parameter.choices.end()}, "|");
  }
  return fmt::format(
      "{} {}{}", label, parameter.value_name,
      parameter.comma_separated && !parameter.value_name.ends_with("...") ? ",..." : "");
}

std::string Description(const Parameter& parameter) {
  std::string help(parameter.help);
  if (!parameter.fallback.empty()) help += fmt::format(" (default: {})", parameter.fallback);
  if (parameter.kind == Kind::kOption && parameter.repeated && !parameter.comma_separated) {
    help += " (may be repeated)";
  }
  return help;
}

std::string GroupHelp(std::string_view group) {
  const std::string program = group.empty() ? "graphdef-ls" : fmt::format("graphdef-ls {}", group);
  std::string help = fmt::format("{}\n\nUsage: {} COMMAND ...\n", GroupSummary(group), program);
  if (group.empty()) help += "       graphdef-ls --stdio [--clientProcessId PID]\n";
  const std::vector<MenuEntry> menu = Menu(group);
  size_t column = 17;
  for (const MenuEntry& entry : menu) column = std::max(column, entry.word.size() + 4);
  help += "\nCommands:\n";
  for (const MenuEntry& entry : menu) help += Row(entry.word, entry.summary, column);
  if (group.empty()) {
    help += "\nOptions:\n";
    help += Row("--stdio", "Serve the Language Server Protocol on stdin and stdout", column);
    help += Row("-V, --version", "Print the version, and that of the built-in ops", column);
    help += Row("-h, --help", "Print this help", column);
    help += "\n" + Wrapped(fmt::format("The exit status is {}", kExitStatusHelp)) + "\n";
  }
  return help + fmt::format("\nRun `{} COMMAND --help` for more.\n", program);
}

std::string VerbHelp(const Verb& verb) {
  std::string help = fmt::format("{}\n\nUsage: graphdef-ls {}\n", verb.summary, Synopsis(verb));
  if (!verb.details.empty()) help += "\n" + Wrapped(verb.details) + "\n";
  help += Section("Arguments", verb, [](const auto& p) { return p.kind == Kind::kPositional; });
  help += Section("Options", verb,
                  [](const auto& p) { return p.kind != Kind::kPositional && !p.common; });
  help += Section("Reading graphs", verb, [](const auto& p) { return p.common; });
  if (!verb.examples.empty()) help += "\nExamples:\n";
  for (const std::string_view example : verb.examples) {
    help += fmt::format("  graphdef-ls {}\n", example);
  }
  return help;
}

std::string Wrapped(std::string_view text, size_t indent) {
  const size_t room = kWidth - indent;
  std::string wrapped;
  while (true) {
    size_t end = std::min(text.find('\n'), text.size());
    if (end > room) end = std::min(end, text.rfind(' ', room));
    wrapped += text.substr(0, end);
    if (end + 1 >= text.size()) return wrapped;
    wrapped.append("\n").append(indent, ' ');
    text.remove_prefix(end + 1);
  }
}

}  // namespace graphdef::help
