#include "server/lsp/editor_wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <vector>

#include "core/refactor/declaration.h"
#include "core/text/quote.h"
#include "server/config/settings_reader.h"
#include "server/lsp/editor_settings.h"

namespace graphdef {
namespace {

constexpr std::string_view kProgramPrefix = "graphdef-ls ";
constexpr std::string_view kFlagLetters = "abcdefghijklmnopqrstuvwxyz-";

std::string_view FirstWord(std::string_view text) { return text.substr(0, text.find(' ')); }

bool IsRefactorOption(std::string_view name) {
  if (name == "force") return true;  // Every refactor takes it, so none declares it.
  for (const refactor::Declaration* declaration : AllRefactors()) {
    for (const refactor::Parameter& parameter : declaration->parameters) {
      const std::string_view flag = FirstWord(parameter.usage);
      if (flag.starts_with("--") && flag.substr(2) == name) return true;
      if (parameter.type == refactor::ValueType::kChoices &&
          std::ranges::count(parameter.choices, name, &refactor::Choice::name) > 0) {
        return true;
      }
    }
  }
  return false;
}

// Returns the value of the setting `key` that `rest` starts with, after a space. Returns "" if the
// sentence goes on with another word.
std::string_view LeadingValue(std::string_view key, std::string_view rest) {
  if (!rest.starts_with(' ')) return "";
  const std::string_view word = rest.substr(1, rest.find_first_of(" ,;)", 1) - 1);
  Settings trial;
  const bool is_value = (key == "kind" && trial.SetKind(word).empty()) ||
                        (key == "dialect" && trial.SetDialect(word).empty()) ||
                        (key == "device" && trial.SetDevice(word).empty()) ||
                        (key == "target" && word.find('@') != std::string_view::npos);
  return is_value ? word : "";
}

// Appends the editor's words for the flag that `text` starts with, and returns how much of `text`
// they replace.
size_t AppendFlag(std::string_view text, std::string& out) {
  const size_t end = std::min(text.find_first_not_of(kFlagLetters), text.size());
  const std::string_view name = text.substr(2, end - 2);
  const bool is_negated = name.starts_with("no-") && IsSettingKey(name.substr(3));
  const std::string_view key = is_negated ? name.substr(3) : name;
  const bool is_setting = IsSettingKey(key);
  if (!is_setting && !IsRefactorOption(name)) {
    out += text.substr(0, end);
    return end;
  }
  // One passes a flag, but sets a setting and chooses an option.
  constexpr std::string_view kPass = "pass ";
  const bool is_passed = out == kPass || out.ends_with(" pass ");
  if (is_passed) out.resize(out.size() - kPass.size());
  if (!is_setting) {
    out += fmt::format("{}the option \"{}\"", is_passed ? "choose " : "", name);
    return end;
  }
  out += fmt::format("{} {}.{}", is_passed ? "set" : "the setting", kSettingsSection, key);
  const std::string_view value = LeadingValue(key, text.substr(end));
  if (is_negated) out += is_passed ? " to false" : " = false";
  if (!value.empty()) {
    out += fmt::format(" {} \"{}\"", is_passed ? "to" : "=", value);
    return end + 1 + value.size();
  }
  const std::string repetition = fmt::format(" or the {} setting", key);
  return text.substr(end).starts_with(repetition) ? end + repetition.size() : end;
}

// Returns the client's title for the command, from its capability. An entry for only the first
// word, such as "edit", covers all its subcommands, with `{}` in place of the second.
std::string DeclaredTitle(std::string_view command, const ClientCapabilities& client) {
  const Json& titles = client.At("experimental.graphdefCommands");
  const std::string_view group = FirstWord(command);
  for (const std::string_view key : {command, group}) {
    const auto entry = titles.find(key);
    if (entry == titles.end() || !entry->is_string()) continue;
    std::string title = entry->get<std::string>();
    if (const size_t gap = title.find("{}"); gap != std::string::npos) {
      title.replace(gap, 2, command.substr(std::min(group.size() + 1, command.size())));
    }
    return Quoted(title);
  }
  return "";
}

// Returns the words for a feature that does the command's work in every editor, or "".
std::string StandardTitle(std::string_view command) {
  if (command == "inspect node" || command == "inspect function") return "hover";
  if (command == "edit rename") return "Rename Symbol";
  for (const refactor::Declaration* declaration : AllRefactors()) {
    if (!declaration->source_action.empty() && command == fmt::format("edit {}", declaration->name))
      return "the source action " + Quoted(declaration->source_action);
  }
  return "";
}

// `line` is a command line without the program's name, such as `edit strip --devices`.
std::string CommandWords(std::string_view line, const ClientCapabilities& client) {
  if (line == "lint --fix") return "the code action " + Quoted(kFixAllTitle);
  const std::string_view command = line.substr(0, line.find(" -"));
  std::string title = DeclaredTitle(command, client);
  if (title.empty()) title = StandardTitle(command);
  if (title.empty()) return fmt::format("`{}{}` in a terminal", kProgramPrefix, line);
  if (!command.starts_with("edit ")) return title;
  std::vector<std::string> options;
  for (size_t at = line.find(" --"); at != std::string_view::npos; at = line.find(" --", at + 1)) {
    options.push_back(Quoted(FirstWord(line.substr(at + 3))));
  }
  return options.empty() ? title : fmt::format("{} with {}", title, Joined(options, " and "));
}

// `code` is the text between two backticks.
void AppendCode(std::string_view code, const ClientCapabilities& client, std::string& out) {
  if (code.starts_with("--")) {
    out += code.substr(AppendFlag(code, out));
  } else if (code.starts_with(kProgramPrefix)) {
    out += CommandWords(code.substr(kProgramPrefix.size()), client);
  } else if (code.starts_with("edit ") || code.starts_with("inspect ") ||
             code.starts_with("lint ")) {
    out += CommandWords(code, client);
  } else {
    out += fmt::format("`{}`", code);
  }
}

}  // namespace

std::string ForEditor(std::string_view message, const ClientCapabilities& client) {
  std::string out;
  for (std::string_view rest = message; !rest.empty();) {
    const char first = rest.front();
    const size_t closer = first == '"' || first == '`' ? rest.find(first, 1) : std::string::npos;
    size_t taken = closer != std::string::npos ? closer + 1 : 1;
    if (first == '`' && closer != std::string::npos) {
      AppendCode(rest.substr(1, closer - 1), client, out);
    } else if (rest.starts_with("--") && (out.empty() || out.back() == ' ' || out.back() == '(')) {
      taken = AppendFlag(rest, out);
    } else {
      out += rest.substr(0, taken);
    }
    rest.remove_prefix(taken);
  }
  return out;
}

}  // namespace graphdef
