#include "core/rewrite/source_edits.h"

#include "tests/core/refactor/graphs.h"

namespace graphdef::refactor {
namespace {

Refactoring RemovingInputX(const Analysis& analysis, const Graph& graph) {
  const NodeSyntax syntax(*graph.scope.nodes.back());
  Refactoring removal;
  for (const Field input : syntax.field().children("input")) {
    if (input.String() == "x") removal.edits.push_back(RemoveField(analysis.document(), input));
  }
  return removal;
}

TEST(RemoveField, TakesItsSeparatorAndBlanksButNoComment) {
  for (const char* marked : {
           "node {} node { «input: 'x'; »op: 'A' }",
           "node {\n«  input: 'x',\n»  op: 'A'\n}",
           "node { op: 'A'« input: 'x'  »\n}",
           "node {\n  «input: 'x'  »# why\n}",
           "node { input: [«'x', »'y'] }",
           "node { input: ['y'«, 'x'»] }",
           "node { input: [«'x'»] }",
       }) {
    ExpectEdit(RemovingInputX, marked);
  }
}

}  // namespace
}  // namespace graphdef::refactor
