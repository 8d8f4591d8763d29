// The quick search for an input finds the span that a parse of its node does.
#include "core/graph/node_syntax.h"

#include <gtest/gtest.h>

#include "core/analysis/analysis.h"
#include "core/graph/model.h"

namespace graphdef::testing {
namespace {

TEST(NodeSyntax, AnEarlyInputHasTheSpanThatTheParserGivesIt) {
  const Analysis analysis(R"(
    node { name: "input" op: "X" input: "a" input: "b" }
    node < input: ["a", 'b' "c" # input: "x"
                   , "d"]; name: "listed", input: "e" "f"; >
    node: [{ input: "a" }, { attr { key: "input" value { s: "{" } } input: "^é\n" name: "n" }]
    node { experimental_debug_info { original_node_names: "input" } input: "a" device: "d" }
  )",
                          {.kind = FileKind::kGraph});
  int inputs = 0;
  for (const Node* node : analysis.model().graphs().front()->scope.nodes) {
    const NodeSyntax syntax(*node);
    for (const Reference& input : node->inputs()) {
      EXPECT_EQ(SpanOfEarlyInput(input), syntax.Of(input).value_span()) << inputs;
      ++inputs;
    }
  }
  EXPECT_EQ(inputs, 9);
}

}  // namespace
}  // namespace graphdef::testing
