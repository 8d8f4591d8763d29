// graphdef-ls inspect function.
#include <nlohmann/json.hpp>

#include "core/function_item/bindings.h"
#include "core/function_item/function_body.h"
#include "core/function_item/function_item.h"
#include "core/names/lookup.h"
#include "core/text/quote.h"
#include "server/cli/inspection.h"
#include "server/cli/output.h"

namespace graphdef::commands {
namespace {

using Json = OrderedJson;

Json OrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json ToJson(const std::vector<FunctionItem::Argument>& arguments) {
  Json list = Json::array();
  for (const FunctionItem::Argument& argument : arguments) {
    list.push_back({{"name", argument.name},
                    {"type", argument.declared},
                    {"dtypes", argument.types.empty() ? Json() : Json(argument.types)}});
  }
  return list;
}

Json ToJson(const std::vector<FunctionItem::Pair>& pairs) {
  Json object = Json::object();
  for (const FunctionItem::Pair& pair : pairs) object[pair.key] = pair.value;
  return object;
}

Json ToJson(const FunctionItem& item) {
  Json attrs = Json::array();
  for (const FunctionItem::Parameter& attr : item.attrs) {
    attrs.push_back(
        {{"name", attr.name}, {"type", OrNull(attr.type)}, {"value", OrNull(attr.value)}});
  }
  return {{"name", item.name},
          {"description", item.description},
          {"inputs", ToJson(item.inputs)},
          {"outputs", ToJson(item.outputs)},
          {"control_outputs", ToJson(item.control_outputs)},
          {"attrs", attrs},
          {"function_attrs", ToJson(item.function_attrs)},
          {"node_count", item.node_count},
          {"is_stateful", item.is_stateful},
          {"has_parametrized_type", item.has_parametrized_type},
          {"has_parametrized_body", item.has_parametrized_body}};
}

int InspectFunction(const Arguments& arguments) {
  const bool as_json = WantsJson(arguments);
  if (as_json && arguments.Has("--body")) throw InputError("--body prints a GraphDef, not JSON");
  const bool adds_defaults = arguments.Has("--default-attrs");
  if (adds_defaults && !arguments.Has("--body")) throw InputError("--default-attrs needs --body");
  InputText source = ReadSource(arguments, arguments.Value("FILE"));
  if (arguments.Has("--body") && !source.origin.loss.empty()) {
    PrintWarning(
        AboutFile(source.origin.name,
                  "the body omits what text cannot represent, such as " + source.origin.loss));
    UseFullText(source);
  }
  const Input input = OpenInput(std::move(source));
  const Function& function = FunctionNamed(MainGraph(input), arguments.Value("NAME"));
  Arena arena;
  const Instantiation instantiation(function,
                                    ParseBindings(function, arguments.Values("--attr"), arena));
  if (arguments.Has("--body")) {
    const std::string body = FunctionBodyText(
        instantiation, adds_defaults ? DefaultAttrs::kAdded : DefaultAttrs::kAsWritten);
    Print(FullText(input.origin, body));
    return kExitClean;
  }
  const FunctionItem item = MakeFunctionItem(instantiation);
  for (const auto* side : {&item.inputs, &item.outputs}) {
    for (const FunctionItem::Argument& argument : *side) {
      if (!argument.has_too_many_types) continue;
      PrintNote("the dtypes of " + Quoted(argument.name) + " are left out: there are too many");
    }
  }
  if (as_json) {
    PrintJson(ToJson(item), /*indent=*/2);
  } else {
    Print(ToString(item));
  }
  return kExitClean;
}

}  // namespace

extern const Command kInspectFunction{[](Verbs& verbs) {
  verbs
      .Add("inspect function", "Describe a function, or print its body as a graph", InspectFunction)
      .Example("inspect function dense graph.pbtxt")
      .Example("inspect function scale --attr T=DT_FLOAT --body graph.pbtxt > body.pbtxt")
      .Positional("NAME", "The function")
      .Positional("FILE", "The graph, or - for stdin")
      .RepeatedOption("--attr", "NAME=VALUE", "Give an attr a value, such as T=DT_FLOAT")
      .Flag("--body", "Print the instantiated body as a GraphDef")
      .Flag("--default-attrs", "With --body, write out the attrs that nodes leave at their default")
      .Choice("--format", {"text", "json"}, "How to print the answer")
      .ReadsGraphs();
}};

}  // namespace graphdef::commands
