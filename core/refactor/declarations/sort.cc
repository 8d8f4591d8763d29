#include "core/refactor/sort.h"
#include "core/refactor/declaration.h"

namespace graphdef::refactor::sort {
namespace {

Refactoring Run(const Request& request) { return Sort(request.analysis, request.graph); }

}  // namespace

extern const Declaration kRefactor{
    .name = "sort",
    .summary = "Put producers before their consumers",
    .run = Run,
    .source_action = "Sort nodes, producers first",
};

}  // namespace graphdef::refactor::sort
