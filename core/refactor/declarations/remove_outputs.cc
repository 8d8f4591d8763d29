#include "core/refactor/remove_outputs.h"
#include "core/names/name_at.h"
#include "core/refactor/declaration.h"
#include "core/text/quote.h"

namespace graphdef::refactor::remove_outputs {
namespace {

std::optional<ScopedName> OutputAt(const Model& model, Offset offset) {
  const std::optional<NameUse> use = NameAt(model, offset);
  if (!use || use->name.kind != NameKind::kResult) return std::nullopt;
  return use->name;
}

Refactoring Run(const Request& request) {
  if (request.Has("function") || !request.cursor) {
    return RemoveOutputs(request.analysis, request.function(), request.List("outputs"));
  }
  const auto output = OutputAt(request.analysis.model(), *request.cursor);
  if (!output) throw InputError("the cursor is not on a function's output");
  return RemoveOutputs(request.analysis, *output->scope->function, {output->text});
}

std::string ActionTitle(const Model& model, Offset cursor) {
  if (model.NodeOf(model.document().BlockAt(cursor)) != nullptr) return "";
  const auto output = OutputAt(model, cursor);
  return output ? "Remove the output " + Quoted(output->text) : "";
}

}  // namespace

extern const Declaration kRefactor{
    .name = "remove-outputs",
    .summary = "Remove outputs of a function",
    .examples = {"edit remove-outputs dense --outputs 0,2 graph.pbtxt"},
    .parameters = {kFunctionParameter,
                   {.key = "outputs",
                    .type = ValueType::kList,
                    .usage = "--outputs OUTPUTS",
                    .help = "Their names, or their indices from 0",
                    .required = true,
                    .prompt = "The outputs to remove",
                    .prefill = Prefill::kName,
                    .names = Names::kFunctionOutputs}},
    .run = Run,
    .action_kind = "refactor.rewrite",
    .action_title = ActionTitle,
};

}  // namespace graphdef::refactor::remove_outputs
