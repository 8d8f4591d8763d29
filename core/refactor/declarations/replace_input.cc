#include "core/refactor/replace_input.h"
#include "core/refactor/declaration.h"

namespace graphdef::refactor::replace_input {
namespace {

Refactoring Run(const Request& request) {
  return ReplaceInput(request.analysis, request.function(), request.Text("input"),
                      request.Text("value"));
}

}  // namespace

extern const Declaration kRefactor{
    .name = "replace-input",
    .summary = "Make a function's input a constant",
    .examples = {"edit replace-input dense training --value false graph.pbtxt"},
    .parameters = {kFunctionParameter,
                   {.key = "input",
                    .usage = "INPUT",
                    .help = "The input's name, or its index from 0",
                    .required = true,
                    .prompt = "The input",
                    .prefill = Prefill::kName,
                    .names = Names::kFunctionInputs},
                   {.key = "value",
                    .usage = "--value VALUE",
                    .help = "A scalar, a [vector], or the fields of a TensorProto",
                    .required = true,
                    .prompt = "The constant, such as 2.5, true or [1, 2, 3]"}},
    .run = Run,
};

}  // namespace graphdef::refactor::replace_input
