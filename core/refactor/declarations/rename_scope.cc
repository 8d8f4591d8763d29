#include "core/refactor/declaration.h"
#include "core/refactor/rename.h"

namespace graphdef::refactor::rename_scope {
namespace {

Refactoring Run(const Request& request) {
  return RenameScope(request.analysis, request.scope(), request.Text("from"), request.Text("to"));
}

}  // namespace

extern const Declaration kRefactor{
    .name = "rename-scope",
    .summary = "Rename every node under a name scope",
    .parameters = {{.key = "from",
                    .usage = "OLD",
                    .help = "The name scope",
                    .required = true,
                    .prompt = "The name scope",
                    .prefill = Prefill::kNameScope,
                    .names = Names::kNameScopes},
                   {.key = "to",
                    .usage = "NEW",
                    .help = "Its new name",
                    .required = true,
                    .prompt = "Its new name"},
                   {.key = "function",
                    .usage = "--function NAME",
                    .help = "Work in this function's body"}},
    .run = Run,
};

}  // namespace graphdef::refactor::rename_scope
