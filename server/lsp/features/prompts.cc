// What a client needs to ask the user for a command's arguments: the request `graphdef/names`, and
// the capability `experimental.commandLine`, which describes the commands that a client runs as a
// process. refactors.cc describes the refactors.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/names/lookup.h"
#include "core/refactor/name_choices.h"
#include "server/cli/help.h"
#include "server/lsp/feature.h"
#include "server/lsp/refactor_command.h"

namespace graphdef::features {
namespace {

using refactor::Names;
using refactor::ValueType;

Json ListNames(Session& session, const Json& params) {
  constexpr size_t kMostNames = 20000;
  const OpenDocument& document = session.DocumentOf(params);
  const Model& model = document.analysis().model();
  if (model.main_graph() == nullptr) throw InputError("the file holds no TensorFlow graph");
  const Names kind = NamesFromKey(StringMember(params, "kind"));
  const bool has_cursor = !Member(params, "position").is_null();
  const Offset cursor = has_cursor ? document.Cursor(params) : 0;
  const Block& block = model.document().BlockAt(cursor);
  const Scope* around = has_cursor ? model.ScopeOf(*block.after) : nullptr;

  std::optional<std::string> function;
  if (!Member(params, "function").is_null()) function = StringMember(params, "function");
  const Scope& scope = ScopeNamed(*model.main_graph(), function);
  const auto choices = refactor::NameChoices(document.analysis(), scope, kind);

  const bool is_elsewhere = kind != Names::kFunctions && around != nullptr && around != &scope;
  const std::string name =
      has_cursor && !is_elsewhere ? refactor::NameOfKindAt(model, cursor, kind) : "";
  const auto at_cursor = std::ranges::find(choices, name, &refactor::NameChoice::name);
  const bool is_offered = at_cursor != choices.end();
  // Of too many names, those around the cursor's are listed.
  const size_t count = std::min(choices.size(), kMostNames);
  const size_t middle = is_offered ? at_cursor - choices.begin() : 0;
  const size_t first = std::min(middle - std::min(middle, count / 2), choices.size() - count);
  Json names = Json::array();
  for (const refactor::NameChoice& each : std::span(choices).subspan(first, count)) {
    names.push_back({{"name", each.name}, {"detail", each.detail}, {"value", each.value}});
  }
  const Node* node = has_cursor ? model.NodeOf(block) : nullptr;
  const bool is_in_function = around != nullptr && around->function != nullptr;
  return {{"names", std::move(names)},
          {"omitted", choices.size() - count},
          {"atCursor", is_offered ? Json(name) : Json()},
          {"node", node != nullptr ? Json(node->name()) : Json()},
          {"function", is_in_function ? Json(around->function->name()) : Json()}};
}

Names NamesFor(const Verb& verb, std::string_view name) {
  if (name == "NAME") return verb.name == "inspect function" ? Names::kFunctions : Names::kNodes;
  if (name == "--function") return Names::kFunctions;
  if (name == "--node" || name == "--fetch") return Names::kNodes;
  if (name == "--name-scope") return Names::kNameScopes;
  if (name == "--shape") return Names::kInputShapes;
  if (name == "--key") return Names::kVariables;
  return name == "--signature" ? Names::kSignatures : Names::kNone;
}

Json DescribeOption(const Verb& verb, const Parameter& option) {
  std::vector<refactor::Choice> choices;
  choices.reserve(option.choices.size());
  for (const std::string_view name : option.choices) choices.push_back({name});
  ValueType type = ValueType::kText;
  if (option.kind == Parameter::Kind::kFlag) type = ValueType::kFlag;
  if (option.repeated || option.comma_separated) type = ValueType::kList;
  if (!choices.empty()) type = ValueType::kChoice;
  const std::string usage = option.kind == Parameter::Kind::kOption
                                ? fmt::format("{} {}", option.name(), option.value_name)
                                : std::string(option.name());
  return DescribeParameter({.key = option.name(),
                            .type = type,
                            .usage = usage,
                            .help = option.help,
                            .required = option.required,
                            .choices = choices,
                            .prompt = option.required ? option.help : "",
                            .prefill = refactor::Prefill::kName,
                            .names = NamesFor(verb, option.name())});
}

void InstallPrompts(Registry& registry) {
  registry.OnLongRequest("graphdef/names", ListNames);
  Json commands = Json::array();
  for (const Verb& verb : help::AllVerbs()) {
    const std::string_view group = verb.name.substr(0, verb.name.find(' '));
    constexpr std::string_view kGroups[] = {"inspect", "query", "locate", "convert", "view"};
    if (std::ranges::count(kGroups, group) == 0) continue;
    Json parameters = Json::array();
    Json settings = Json::array();
    for (const Parameter& option : verb.parameters) {
      if (option.common) {
        settings.push_back(option.name());
      } else {
        parameters.push_back(DescribeOption(verb, option));
      }
    }
    commands.push_back({{"name", verb.name},
                        {"summary", verb.summary},
                        {"parameters", std::move(parameters)},
                        {"settings", std::move(settings)}});
  }
  registry.Advertise("experimental.commandLine", std::move(commands));
}

}  // namespace

extern const Feature kPrompts{InstallPrompts};

}  // namespace graphdef::features
