#include "core/refactor/optimize/set_input.h"
#include "core/refactor/declaration.h"

namespace graphdef::refactor::set_input {
namespace {

Refactoring Run(const Request& request) {
  return SetInput(request.analysis, request.graph, request.List("values"));
}

}  // namespace

extern const Declaration kRefactor{
    .name = "set-input",
    .summary = "Make an input a constant, and remove the branches that it rules out",
    .details =
        "NAME is a placeholder, or its key in a signature. VALUE is a scalar, a [vector], or "
        "the fields of a TensorProto.",
    .examples = {"edit set-input is_training=false keep_prob=1 frozen.pb -o inference.pb"},
    .parameters = {{.key = "values",
                    .usage = "NAME=VALUE...",
                    .help = "The input and its value",
                    .required = true,
                    .prompt = "The inputs that become constants",
                    .prefill = Prefill::kName,
                    .names = Names::kInputs}},
    .run = Run,
};

}  // namespace graphdef::refactor::set_input
