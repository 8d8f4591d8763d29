#include <fmt/core.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/checkpoint/key.h"
#include "core/inspect/dependency_order.h"
#include "core/inspect/graph_summary.h"
#include "core/inspect/locate.h"
#include "core/text/quote.h"
#include "tests/support/fixture.h"

namespace graphdef {
namespace {

using Cases = std::vector<std::pair<std::string_view, std::string_view>>;
using Ids = std::vector<uint32_t>;

TEST(Summary, LeavesOutWhatTensorFlowLeftUnused) {
  const auto ends_of = [](const std::string& text) {
    const Analysis analysis(testing::Expand(text));
    const GraphSummary summary = SummarizeGraph(analysis, *analysis.model().main_graph());
    std::string names;
    for (const auto& input : summary.inputs) names += input.name + " ";
    for (const auto& output : summary.outputs) names += " " + output.name;
    return names;
  };
  const std::string loop = R"(
node { name: "x" op: "Placeholder" @dtype=DT_BOOL }
node { name: "unused" op: "Placeholder" @dtype=DT_BOOL }
node { name: "go" op: "LoopCond" input: "x" }
node { name: "s" op: "Switch" input: ["x", "go"] @T=DT_BOOL }
node { name: "t" op: "Switch" input: ["x", "go"] @T=DT_BOOL }
node { name: "cond/switch_f" op: "Identity" input: "s" @T=DT_BOOL }
node { name: "count" op: "Exit" input: "s" @T=DT_BOOL }
node { name: "result" op: "Exit" input: "t" @T=DT_BOOL })";
  const std::string gradient = R"(node { name: "a_grad/b" op: "LogicalNot" input: "result" })";
  EXPECT_EQ(ends_of(loop), "x:0  count:0 result:0");
  EXPECT_EQ(ends_of(loop + gradient), "x:0  a_grad/b:0");
  EXPECT_EQ(ends_of(loop + gradient + R"(node { name: "step" op: "ResourceApplyAdam" })"), "x:0 ");
}

TEST(CheckpointKey, UndoesTheEscaping) {
  const Cases cases = {
      {"a/0/.ATTRIBUTES/VARIABLE_VALUE", "root.a[0] VARIABLE_VALUE"},
      {"/.ATTRIBUTES/x", "root x"},
      {"a/.ATTRIBUTES/b.Sc..d", "root.a b/c.d"},
      {"..S/...S/.ATTRIBUTES/", R"(root[".S"]["./"] )"},
      {"..ATTRIBUTES/.ATTRIBUTES/x", R"(root[".ATTRIBUTES"] x)"},
      {"k/.OPTIMIZER_SLOT/a/opt/m.S1/.ATTRIBUTES/x", "root.k x, slot m/1 of root.a.opt"},
      {"k/.OPTIMIZER_SLOT//m/.ATTRIBUTES/x", "root.k x, slot m of root"},
      {"dense/kernel", "plain"},
      {"", "plain"},
  };
  for (const auto& [text, expected] : cases) {
    const std::optional<CheckpointKey> key = DecodeCheckpointKey(text);
    std::string said = key ? PythonPath(key->object) + " " + key->attribute : "plain";
    if (key && key->slot) {
      said += fmt::format(", slot {} of {}", key->slot->name, PythonPath(key->slot->optimizer));
    }
    EXPECT_EQ(said, expected) << text;
  }
}

TEST(DependencyOrder, ReversesAWalkFromWhatNothingNeeds) {
  EXPECT_EQ(OrderByDependency({{}, {}, {0, 0}}).order, (Ids{0, 2, 1}));
}

TEST(DependencyOrder, LeavesOverACycleAndWhatItNeeds) {
  const DependencyOrder result = OrderByDependency({{1}, {2}, {1, 3}, {}, {4}});
  EXPECT_EQ(result.order, Ids{0});
  EXPECT_EQ(result.cycles, (std::vector<Ids>{{1, 2}, {4}}));
  EXPECT_EQ(result.left_over, (Ids{1, 2, 3, 4}));
}

TEST(Locate, ResolvesEachWayOfNamingANode) {
  const Analysis analysis(R"(
    node { name: "a" op: "NoOp" }
    node { name: "scope/a" op: "NoOp" }
    node { name: "import/b" op: "NoOp" }
    node { name: "call" op: "g" }
    node { name: "fused" op: "NoOp" experimental_debug_info {
      original_node_names: ["conv", "bias"] original_func_names: "inlined" } }
    node { name: "other" op: "NoOp" experimental_debug_info { original_node_names: "conv" } }
    library {
      function { signature { name: "f" }
                 node_def { name: "a" op: "NoOp" } node_def { name: "n" op: "NoOp" } }
      function { signature { name: "g" } node_def { name: "n" op: "NoOp" } }
    })");
  const Cases cases = {
      {"{{node a}} [[a]] Node 'a'", "a"},
      {"[[scope/a]]\r\n[[{{node a}}]]", "scope/a, a"},
      {"[[node scope/a (defined at model.py:3) ]]", "scope/a"},
      {"[[Node: a = NoOp[]()]] Caused by op u'scope/a'", "a, scope/a"},
      {R"(ValueError('Node \'a\': bad'))", "a"},
      {"Detected at node a defined at", "a"},
      {"for 'a' (op: 'NoOp')", "a"},
      {"{{node import/scope/a}}", "scope/a"},
      {"{{node b}}", "import/b"},
      {"[[scope/a/_12]]", "scope/a"},
      {"{{function_node f}} failed [[{{node a}}]]", "f:, f:a"},
      {"{{function_node f}}{{node n}}, {{function_node g}}{{node n}}", "f:, f:n, g:, g:n"},
      {"[[{{node n}}]] [Op:g]", "g:n, g:"},
      {"{{node n}} [Op:MatMul]", "f:n, g:n"},
      {"{{node import/call/n}}", "g:n"},
      {"{{node import/bias}}", "fused"},
      {"{{node conv}}", "fused, other"},
      {"{{function_node inlined}}{{node conv}}", R"(fused, no function is named "inlined")"},
      {"[[1]] [[0.5]] {{node gone}} {{node a}}", R"(a, no node is named "gone")"},
  };
  for (const auto& [log, expected] : cases) {
    const LocateResult result = Locate(analysis.model(), log);
    std::vector<std::string> said;
    for (const Located& place : result.places) {
      said.push_back(fmt::format("{}{}{}", place.function ? place.function->name() : "",
                                 place.function ? ":" : "", place.node ? place.node->name() : ""));
    }
    said.insert(said.end(), result.warnings.begin(), result.warnings.end());
    EXPECT_EQ(Joined(said), expected) << log;
  }
}

// The faded spans, each with its message.
std::vector<std::string> Faded(Analysis& analysis) {
  analysis.RunPendingPasses();
  std::vector<std::string> faded;
  for (const Finding& finding : analysis.Diagnose().findings) {
    if (finding.unnecessary && finding.code == "unneeded-node") {
      faded.push_back(analysis.document().Text(finding.span) + ": " + finding.message);
    }
  }
  return faded;
}

std::vector<std::string> Faded(std::string text, std::vector<std::string> fetches) {
  Analysis analysis(std::move(text), {.fetches = std::move(fetches), .editor_hints = true});
  return Faded(analysis);
}

constexpr std::string_view kTwoNodes = R"(node { name: "a" op: "NoOp" }
  # A comment.
  node { name: "b" op: "NoOp" }
)";

TEST(UnneededNode, FadesTheWholeNodeInEditorsOnly) {
  EXPECT_EQ(Faded(std::string(kTwoNodes), {"a"}),
            std::vector<std::string>{R"(node { name: "b" op: "NoOp" }: no fetch needs "b")"});
  Analysis linted(std::string(kTwoNodes), {.fetches = {"a"}});
  EXPECT_TRUE(Faded(linted).empty());
}

TEST(UnneededNode, IsSilentWhenTheNeedsAreNotCertain) {
  const std::string text(kTwoNodes);
  EXPECT_TRUE(Faded(text, {}).empty());
  EXPECT_TRUE(Faded(text, {"a", "absent"}).empty());
  EXPECT_TRUE(Faded(text + R"(node { name: "c" op: "NoOp" input: "^bb" })", {"c"}).empty());
  EXPECT_TRUE(Faded(text + R"(node { name: "c" op: "NoOp" input "^b" })", {"c"}).empty());
}

TEST(UnneededNode, FollowsARecvToItsSend) {
  EXPECT_TRUE(Faded(testing::Expand(R"(node { name: "send" op: "_Send" @tensor_name="t" }
                                       node { name: "recv" op: "_Recv" @tensor_name="t" })"),
                    {"recv"})
                  .empty());
}

TEST(UnneededNode, SparesInitialisersAndTheSaverAndFollowsEditsToTheFetches) {
  const std::string text = testing::ReadSource("tests/end_to_end/recorded/training.pbtxt");
  Analysis analysis(text, {.editor_hints = true});
  const std::vector<std::string> faded = Faded(analysis);
  ASSERT_EQ(faded.size(), 1);
  EXPECT_TRUE(faded[0].ends_with(R"(no fetch needs "unused")"));

  const auto at = static_cast<Offset>(text.find(R"(value: "train")"));
  analysis.Edit({at, at}, R"(value: "unused" )");
  EXPECT_TRUE(Faded(analysis).empty());
}

TEST(UnneededNode, ManyNeighboursShareOneFinding) {
  std::string text;
  for (int i = 0; i < 1000; ++i) text += fmt::format("node {{ name: \"n{}\" op: \"NoOp\" }}\n", i);
  const std::vector<std::string> faded = Faded(text, {"n1"});
  ASSERT_EQ(faded.size(), 2);
  EXPECT_TRUE(faded[1].ends_with(R"("NoOp" }: no fetch needs "n2" or the 997 nodes after it)"));
}

}  // namespace
}  // namespace graphdef
