// Random refactors, one after another, never leave an error in the project's graphs.
#include <map>
#include <random>

#include "core/function_item/function_body.h"
#include "core/refactor/bypass.h"
#include "core/refactor/extract.h"
#include "core/refactor/remove_outputs.h"
#include "core/refactor/rename.h"
#include "core/refactor/replace_input.h"
#include "core/refactor/sort.h"
#include "core/refactor/strip.h"
#include "core/refactor/swap_body.h"
#include "core/syntax/lexer.h"
#include "tests/core/refactor/graphs.h"

namespace graphdef::refactor {
namespace {

const std::vector<std::string> kRefactors = {
    "rename", "rename scope", "extract",       "bypass",         "bypass all",
    "strip",  "sort",         "replace input", "remove outputs", "swap body"};

std::string OnOneLine(std::string_view text) {
  std::string line;
  Lexer lexer(text);
  for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next()) {
    line.append(lexer.Text(token)).append(token.symbol == '-' ? "" : " ");
  }
  return line;
}

// Swaps two of the graph's nodes, so that there is something to sort.
std::string Shuffled(const std::string& text, std::mt19937& random) {
  const Analysis analysis(text);
  const std::vector<const Node*>& nodes = analysis.model().main_graph()->scope.nodes;
  const size_t second = 1 + random() % (nodes.size() - 1);
  const NodeSyntax a(*nodes[random() % second]);
  const NodeSyntax b(*nodes[second]);
  return ApplyEdits(text, {{a.field().value_span(), std::string(b.field().value_text())},
                           {b.field().value_span(), std::string(a.field().value_text())}});
}

Refactoring RandomRefactor(std::string_view kind, const Analysis& analysis, std::mt19937& random) {
  const auto pick = [&](const auto& items) {
    if (std::empty(items)) throw InputError("nothing to pick");
    return items[random() % std::size(items)];
  };
  const Graph& graph = *analysis.model().main_graph();
  const Scope& scope = *pick(ScopesOf(graph));
  const auto node_of = [&](const Scope& owner) { return std::string(pick(owner.nodes)->name()); };
  const std::string fresh = "n" + std::to_string(random());

  if (kind == "rename") {
    if (scope.function == nullptr || random() % 3 > 0) {
      return Rename(analysis, {NameKind::kNode, &scope, node_of(scope)}, fresh);
    }
    const std::string name(scope.function->name());
    return Rename(analysis, {NameKind::kFunction, &graph.scope, name}, fresh);
  }
  if (kind == "rename scope") {
    const std::string name = node_of(scope);
    return RenameScope(analysis, scope, name.substr(0, name.find('/')), fresh);
  }
  if (kind == "extract") {
    const std::vector<std::string> outputs = {node_of(graph.scope), node_of(graph.scope)};
    return Extract(analysis, graph, {{node_of(graph.scope)}, outputs, random() % 2 == 0});
  }
  if (kind == "bypass") return Bypass(analysis, {pick(scope.nodes)});
  if (kind == "bypass all") return BypassMatches(analysis, ScopesOf(graph), Pattern("Identity"));
  if (kind == "strip") {
    return Strip(analysis, graph, {std::string(pick(kStrippable).name)}, {node_of(graph.scope)});
  }
  if (kind == "sort") return Sort(analysis, graph);
  const Function& function = *pick(graph.functions);
  const std::string index = std::to_string(random() % 2);
  if (kind == "replace input") return ReplaceInput(analysis, function, index, "3");
  if (kind == "remove outputs") return RemoveOutputs(analysis, function, {index});
  return SwapBody(analysis, function, OnOneLine(FunctionBodyText(Instantiation(function, {}))));
}

TEST(RandomRefactors, AddNoError) {
  std::map<std::string, int> applied;
  for (unsigned seed = 0; seed < 120; ++seed) {
    std::mt19937 random(seed);
    std::string text =
        testing::ReadSource(seed % 5 == 0 ? "examples/training.pbtxt" : "examples/functions.pbtxt");
    if (seed % 3 == 1) text = WithCrlf(text);
    if (seed % 3 == 2) text = OnOneLine(text);
    text = Shuffled(text, random);
    for (int step = 0; step < 6; ++step) {
      const std::string& kind = kRefactors[random() % kRefactors.size()];
      SCOPED_TRACE("seed " + std::to_string(seed) + ", step " + std::to_string(step) + ": " + kind);
      try {
        const Refactoring result = RandomRefactor(kind, Analysis(text), random);
        text = ApplyEdits(text, result.edits);
        applied[kind] += result.edits.empty() ? 0 : 1;
      } catch (const InputError& refusal) {
        // The last check would hide a wrong edit, so only a request to blame may trip it.
        const std::string_view reason = refusal.what();
        const bool is_to_blame = reason.find("shape-mismatch") != std::string_view::npos;
        EXPECT_TRUE(!reason.starts_with("the edit would add") || is_to_blame) << reason;
      }
      Analysis after(text);
      after.RunPendingPasses();
      for (const Finding& finding : after.Diagnose().findings) {
        ASSERT_NE(finding.severity, Severity::kError) << finding.message;
      }
    }
  }
  for (const std::string& kind : kRefactors) EXPECT_GT(applied[kind], 0) << kind;
}

}  // namespace
}  // namespace graphdef::refactor
