#include <algorithm>

#include "core/refactor/declaration.h"
#include "core/refactor/rename.h"

namespace graphdef::refactor::rename {
namespace {

constexpr Choice kKinds[] = {{"auto"}, {"node"}, {"output"}, {"function"}, {"scope"}};

// Returns what `name` refers to, trying in order: a node or function input, a function output, a
// function, a name scope.
std::string_view WhatIsNamed(const Scope& scope, std::string_view name) {
  const Symbol* symbol = scope.FindSymbol(name);
  if (symbol != nullptr && symbol->is_defined()) return "node";
  if (scope.function != nullptr &&
      std::ranges::count(scope.function->signature.outputs, name, &ArgDef::name) > 0) {
    return "output";
  }
  if (scope.graph->FindFunction(name) != nullptr) return "function";
  return IsNameScope(scope, name) ? "scope" : "node";
}

Refactoring Run(const Request& request) {
  const Analysis& analysis = request.analysis;
  const Scope& scope = request.scope();
  const std::string from = request.Text("from");
  const std::string to = request.Text("to");
  std::string what = request.Text("what");
  if (what == "auto") what = WhatIsNamed(scope, from);
  if (what == "scope") return RenameScope(analysis, scope, from, to);
  if (what == "function")
    return Rename(analysis, {NameKind::kFunction, &request.graph.scope, from}, to);
  if (what == "node") return Rename(analysis, {NameKind::kNode, &scope, from}, to);
  if (scope.function == nullptr) throw InputError("--what output needs --function");
  return Rename(analysis, {NameKind::kResult, &scope, from}, to);
}

}  // namespace

extern const Declaration kRefactor{
    .name = "rename",
    .summary = "Rename a node, a function or a name scope",
    .examples = {"edit rename conv1 stem/conv graph.pbtxt --in-place",
                 "edit rename --what scope dense head graph.pbtxt --diff"},
    .parameters = {{.key = "from",
                    .usage = "OLD",
                    .help = "The current name",
                    .required = true,
                    .prompt = "The current name",
                    .prefill = Prefill::kName,
                    .names = Names::kAll},
                   {.key = "to",
                    .usage = "NEW",
                    .help = "The new name",
                    .required = true,
                    .prompt = "The new name"},
                   {.key = "what",
                    .type = ValueType::kChoice,
                    .usage = "--what KIND",
                    .help = "What OLD is; auto takes the first of these that exists",
                    .choices = kKinds},
                   {.key = "function",
                    .usage = "--function NAME",
                    .help = "Rename a node or an argument of this function"}},
    .run = Run,
};

}  // namespace graphdef::refactor::rename
