// Fuzzes query patterns: parses the input as a pattern and searches each sample graph with it.
#include <memory>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/query/search.h"
#include "tests/fuzz/checks.h"
#include "tests/fuzz/target.h"
#include "tests/support/samples.h"

namespace graphdef::fuzz {
namespace {

std::vector<std::unique_ptr<Analysis>> Graphs() {
  std::vector<std::unique_ptr<Analysis>> graphs;
  for (const std::string& text : testing::Samples()) {
    auto graph = std::make_unique<Analysis>(text);
    if (graph->document().kind() == FileKind::kGraph) graphs.push_back(std::move(graph));
  }
  return graphs;
}

}  // namespace

const Grammar kGrammar = Grammar::kBytes;

void Try(const std::string& input) {
  static const std::vector<std::unique_ptr<Analysis>> kGraphs = Graphs();
  try {
    const Pattern pattern(input);
    for (const auto& graph : kGraphs) {
      const SearchResult all = Search(pattern, graph->model());
      const SearchResult first = Search(pattern, graph->model(), 1);
      Require(all.gave_up || first.matches.size() + first.omitted == all.matches.size(),
              "a limit does not change the total number of matches");
    }
    SearchWarnings(pattern, kGraphs.front()->model());
  } catch (const PatternError& error) {
    RequireWithin(error.span, input);
  }
}

}  // namespace graphdef::fuzz
