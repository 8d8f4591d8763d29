#include "core/refactor/set_shape.h"
#include "core/refactor/declaration.h"

namespace graphdef::refactor::set_shape {
namespace {

Refactoring Run(const Request& request) {
  return SetShapes(request.analysis, request.graph, request.List("shapes"));
}

}  // namespace

extern const Declaration kRefactor{
    .name = "set-shape",
    .summary = "Change an input's shape, and all that depends on it",
    .details =
        "Signatures, declared shapes and constants that hold an old size follow. What cannot "
        "follow is listed.",
    .examples = {"edit set-shape image=-1,224,224,3 frozen.pb -o any_batch.pb",
                 "edit set-shape ids=8,128 mask=8,128 model -o model8/"},
    .parameters = {{.key = "shapes",
                    .usage = "NAME=SIZES...",
                    .help = "A Placeholder or a signature's input, and its sizes; -1 is any size",
                    .required = true,
                    .prompt = "The inputs whose shape changes",
                    .prefill = Prefill::kName,
                    .names = Names::kInputShapes}},
    .run = Run,
};

}  // namespace graphdef::refactor::set_shape
