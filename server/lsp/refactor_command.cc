#include "server/lsp/refactor_command.h"

#include <cctype>
#include <nlohmann/json.hpp>

namespace graphdef {
namespace refactor {

NLOHMANN_JSON_SERIALIZE_ENUM(ValueType, {{ValueType::kText, "text"},
                                         {ValueType::kList, "list"},
                                         {ValueType::kFlag, "flag"},
                                         {ValueType::kChoice, "choice"},
                                         {ValueType::kChoices, "choices"},
                                         {ValueType::kGraph, "graph"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Prefill, {{Prefill::kNothing, ""},
                                       {Prefill::kName, "name"},
                                       {Prefill::kNameScope, "nameScope"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Names, {{Names::kNone, ""},
                                     {Names::kAll, "all"},
                                     {Names::kNodes, "nodes"},
                                     {Names::kTensors, "tensors"},
                                     {Names::kCalls, "calls"},
                                     {Names::kVariables, "variables"},
                                     {Names::kInputs, "inputs"},
                                     {Names::kInputShapes, "inputShapes"},
                                     {Names::kNameScopes, "nameScopes"},
                                     {Names::kFunctions, "functions"},
                                     {Names::kFunctionInputs, "functionInputs"},
                                     {Names::kFunctionOutputs, "functionOutputs"},
                                     {Names::kSignatures, "signatures"}})

}  // namespace refactor

std::string RefactorCommand(std::string_view name, std::string_view choice) {
  std::string command = "graphdef.edit.";
  char previous = 0;
  for (const char letter : name) {
    if (letter != '-')
      command += previous == '-' ? static_cast<char>(std::toupper(letter)) : letter;
    previous = letter;
  }
  if (!choice.empty()) command.append(".").append(choice);
  return command;
}

Json DescribeParameter(const refactor::Parameter& parameter) {
  Json choices = Json::array();
  for (const auto& choice : parameter.choices) {
    choices.push_back({{"name", choice.name}, {"help", choice.help}});
  }
  // Every refactor's `function` is the one that Request::scope() looks up.
  const refactor::Names names =
      parameter.key == "function" ? refactor::Names::kFunctions : parameter.names;
  return {{"key", parameter.key},
          {"type", parameter.type},
          {"usage", parameter.usage},
          {"help", parameter.help},
          {"required", parameter.required},
          {"choices", choices},
          {"prompt", parameter.prompt},
          {"prefill", parameter.prefill},
          {"promptIf", parameter.prompt_if},
          {"promptUnless", parameter.prompt_unless},
          {"names", names}};
}

refactor::Names NamesFromKey(std::string_view key) { return Json(key).get<refactor::Names>(); }

}  // namespace graphdef
