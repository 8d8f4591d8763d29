#include "server/cli/configuration.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "core/rules/rule.h"
#include "core/support/input_error.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

void Check(const std::string& mistake) {
  if (!mistake.empty()) throw InputError(mistake);
}

void SetSeverity(const std::string& assignment, Settings& settings) {
  const size_t equals = assignment.find('=');
  const std::string level = equals == std::string::npos ? "" : assignment.substr(equals + 1);
  const std::optional<Severity> severity = SeverityFromName(level);
  if (!severity && level != "off") {
    throw InputError(fmt::format("--severity takes CODE=error, warning, info, hint or off, not {}",
                                 Quoted(assignment)));
  }
  settings.severities[assignment.substr(0, equals)] = severity;
}

NamedFile Typed(const std::string& path) { return {.path = path, .on_command_line = true}; }

Settings SettingsOf(const Arguments& arguments) {
  Settings settings;
  if (arguments.Has("--kind")) Check(settings.SetKind(arguments.Value("--kind")));
  if (arguments.Has("--dialect")) Check(settings.SetDialect(arguments.Value("--dialect")));
  if (arguments.Has("--device")) Check(settings.SetDevice(arguments.Value("--device")));
  for (const std::string& path : arguments.Values("--ops")) settings.ops.push_back(Typed(path));
  // An unset shell variable must not turn the check off.
  if (arguments.Has("--target") && arguments.Values("--target").empty())
    throw InputError("--target is empty; name a release such as tensorflow@2.4");
  for (const std::string& name : arguments.Values("--target"))
    settings.targets.push_back({name, Typed(name)});
  if (arguments.Has("--no-builtin-ops")) settings.builtin_ops = false;
  if (arguments.Has("--weights")) settings.weights = Typed(arguments.Value("--weights"));
  settings.externals = arguments.Values("--external");
  settings.fetches = arguments.Values("--fetch");
  if (arguments.Has("--soft-placement")) settings.soft_placement = true;
  if (arguments.Has("--ignore-colocation")) settings.ignore_colocation = true;
  if (arguments.Has("--ignore-user-placement")) settings.ignore_user_placement = true;
  if (arguments.Has("--deny-warnings")) settings.deny_warnings = true;
  if (const std::vector<std::string>& tags = arguments.Values("--tags"); !tags.empty())
    settings.tags.emplace(tags.begin(), tags.end());
  if (arguments.Has("--signature")) settings.signature = arguments.Value("--signature");
  if (arguments.Has("--verify-data")) settings.verify_data = true;
  for (const std::string& value : arguments.Values("--severity")) SetSeverity(value, settings);
  return settings;
}

std::optional<std::string> ConfigPath(const Arguments& arguments) {
  if (arguments.Has("--no-config")) return "";
  if (arguments.Has("--config")) return arguments.Value("--config");
  return std::nullopt;
}

}  // namespace

Configurator& SharedConfigurator(const Arguments& arguments) {
  static Configurator configurator(ConfigPath(arguments));
  return configurator;
}

Configuration ConfigurationFor(const Arguments& arguments, const std::string& path) {
  const Settings settings = SettingsOf(arguments);
  Configuration configuration = SharedConfigurator(arguments).For(path, settings);
  std::vector<std::string> problems;
  problems.reserve(configuration.problems.size());
  for (const ConfigProblem& problem : configuration.problems) problems.push_back(ToString(problem));
  Check(Joined(problems, "\ngraphdef-ls: error: "));

  configuration.options.required_fetches = settings.fetches;

  const std::vector<CustomRule>& custom = configuration.options.custom_rules;
  for (const auto& entry : settings.severities) {
    const auto is_named = [&](const CustomRule& rule) { return rule.code == entry.first; };
    if (FindRule(entry.first) == nullptr && std::none_of(custom.begin(), custom.end(), is_named)) {
      throw InputError(NoSuchRule(entry.first));
    }
  }
  return configuration;
}

}  // namespace graphdef
