#include "core/refactor/retarget.h"
#include "core/refactor/declaration.h"

namespace graphdef::refactor::retarget {
namespace {

Refactoring Run(const Request& request) { return Retarget(request.analysis, request.graph); }

}  // namespace

extern const Declaration kRefactor{
    .name = "retarget",
    .summary = "Rewrite the graph for an older TensorFlow, with the same results",
    .details =
        "Name the release with --target. What cannot be rewritten is listed; the result is "
        "still written, and the exit status is 1 if the target refuses it.",
    .examples = {"edit retarget --target tensorflow@1.14 frozen.pb -o frozen-1.14.pb",
                 "edit retarget --target tf-serving@2.4 saved_model_copy --in-place"},
    .run = Run,
};

}  // namespace graphdef::refactor::retarget
