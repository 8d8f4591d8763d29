#include "server/config/settings.h"

#include <fmt/core.h>

#include <utility>

#include "core/rules/rule.h"
#include "core/text/quote.h"
#include "core/text/spelling.h"
#include "server/config/settings_reader.h"
#include "server/config/value.h"
#include "server/io/files.h"

namespace graphdef {
namespace {

template <typename T>
void Replace(std::optional<T>& below, const std::optional<T>& above) {
  if (above) below = above;
}

template <typename T>
void Extend(std::vector<T>& below, const std::vector<T>& above) {
  below.insert(below.end(), above.begin(), above.end());
}

}  // namespace

std::string ToString(const ConfigProblem& problem) {
  if (problem.path.empty()) return problem.message;
  const std::string place =
      problem.line == 0 ? "" : fmt::format(":{}:{}", problem.line, problem.column);
  return fmt::format("{}{}: {}", PrintablePath(problem.path), place, problem.message);
}

ConfigProblem ConfigValue::Problem(std::string message) const {
  ConfigProblem problem = place;
  problem.message = std::move(message);
  return problem;
}

std::string NoSuchRule(std::string_view code) {
  Speller speller(code);
  for (const Rule* rule : AllRules()) speller.Consider(rule->code);
  return fmt::format("there is no rule {}{}", Quoted(code), DidYouMean(speller.best()));
}

std::string Settings::SetKind(std::string_view name) {
  const std::optional<FileKind> named = KindFromName(name);
  if (!named && name != "auto") {
    return fmt::format(
        "the kind must be one of auto, GraphDef, FunctionDef, FunctionDefLibrary, MetaGraphDef, "
        "SavedModel or foreign, not {}",
        Quoted(name));
  }
  kind.emplace(named);
  return "";
}

std::string Settings::SetDialect(std::string_view name) {
  if (name == "auto") {
    dialect.emplace();
  } else if (name == "tensorflow" || name == "opencv") {
    dialect.emplace(name == "opencv" ? Dialect::kOpenCv : Dialect::kTensorFlow);
  } else {
    return fmt::format("the dialect must be one of auto, tensorflow or opencv, not {}",
                       Quoted(name));
  }
  return "";
}

std::string Settings::SetDevice(std::string_view name) {
  if (name != "cpu" && name != "gpu")
    return fmt::format("the device must be cpu or gpu, not {}", Quoted(name));
  device = name == "cpu" ? DeviceType::kCpu : DeviceType::kGpu;
  return "";
}

void Settings::Overlay(const Settings& above) {
  Replace(kind, above.kind);
  Replace(dialect, above.dialect);
  if (!above.targets.empty()) targets = above.targets;
  Replace(device, above.device);
  Extend(ops, above.ops);
  Replace(builtin_ops, above.builtin_ops);
  Replace(weights, above.weights);
  Extend(externals, above.externals);
  Extend(fetches, above.fetches);
  Replace(soft_placement, above.soft_placement);
  Replace(ignore_colocation, above.ignore_colocation);
  Replace(ignore_user_placement, above.ignore_user_placement);
  Replace(deny_warnings, above.deny_warnings);
  Replace(tags, above.tags);
  Replace(signature, above.signature);
  Replace(verify_data, above.verify_data);
  for (const auto& [code, severity] : above.severities) severities[code] = severity;
}

Settings SettingsFromJson(std::string_view json, const std::string& folder,
                          std::vector<ConfigProblem>& problems) {
  Settings settings;
  if (const std::optional<ConfigValue> table = ParseJson(json, problems)) {
    SettingsReader reader{.folder = folder, .problems = problems, .any_code = true};
    for (const ConfigValue& value : table->children) reader.Read(value, settings);
  }
  return settings;
}

}  // namespace graphdef
