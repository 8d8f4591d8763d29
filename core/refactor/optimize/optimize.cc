#include "core/refactor/optimize/optimize.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "core/binary/encoder.h"
#include "core/graph/fetches.h"
#include "core/names/name_sites.h"
#include "core/refactor/inline.h"
#include "core/refactor/optimize/interface.h"
#include "core/refactor/optimize/passes.h"
#include "core/schema/schema.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

using passes::PassContext;

constexpr size_t kPassCount = std::size(kOptimizerPasses);

// By index in kOptimizerPasses.
constexpr std::array<size_t (*)(PassContext&), kPassCount> kPassFunctions = {
    [](PassContext& context) { return InlineCalls(context.scope()).count; },
    [](PassContext& context) { return passes::RemoveDeadBranches(context, {}); },
    passes::RemoveCheckNumerics,
    passes::RemoveIdentities,
    passes::RemoveControlEdges,
    passes::FoldBatchNorms,
    passes::FoldConstants,
    passes::MergeDuplicates,
    [](PassContext& context) { return context.RemoveUnneeded(); },
};
constexpr size_t kUnusedPass = kPassCount - 1;

size_t PassIndex(std::string_view name) {
  const Choice* pass = std::ranges::find(kOptimizerPasses, name, &Choice::name);
  if (pass != std::end(kOptimizerPasses)) return pass - kOptimizerPasses;
  std::vector<std::string> names;
  for (const Choice& each : kOptimizerPasses) names.emplace_back(each.name);
  throw InputError(fmt::format("there is no pass {}; choose from {}", Quoted(name), Joined(names)));
}

struct GraphSize {
  size_t nodes = 0;
  uint64_t bytes = 0;  // of the file in binary form
};

GraphSize MeasureGraph(const Analysis& analysis, const Graph& graph) {
  const Document& document = analysis.document();
  GraphSize size{
      .bytes =
          EncodeText(document.Text(), *RootMessage(document.kind()), document.binary()).size()};
  for (const Scope* scope : ScopesOf(graph)) size.nodes += scope->nodes.size();
  return size;
}

class Optimizer {
 public:
  Optimizer(const Analysis& analysis, const Graph& graph, const OptimizeRequest& request)
      : request_(request), editor_(analysis, graph) {
    is_chosen_.fill(request.only.empty());
    for (const std::string& name : request.only) is_chosen_[PassIndex(name)] = true;
    for (const std::string& name : request.skip) is_chosen_[PassIndex(name)] = false;
    std::ranges::copy(analysis.options().fetches, std::back_inserter(request_.outputs));
  }

  Refactoring Run() {
    const GraphSize before = MeasureGraph(editor_.analysis(), editor_.graph());
    // In a file that holds only functions, nothing calls them and they are all wanted.
    const bool has_top = !editor_.graph().scope.nodes.empty();
    if (has_top || !request_.inputs.empty() || !request_.outputs.empty()) {
      PassContext context(editor_, editor_.top());
      passes::KeepInterface(request_.inputs, request_.outputs, context);
      RunPasses(context);
    }
    const bool removes_all = has_top && is_chosen_[kUnusedPass];
    size_t functions = editor_.RemoveUnusedFunctions(removes_all);
    for (const Function* function : editor_.graph().functions) OptimizeBody(*function);
    functions += editor_.RemoveUnusedFunctions(removes_all);
    return editor_.Finish(Report(before, functions));
  }

 private:
  void OptimizeBody(const Function& function) {
    if (IsGeneric(function)) return;
    if (const std::string reason = MutableScope::WhyNotLoadable(function.scope); !reason.empty()) {
      remarks_.insert(
          fmt::format("left the function {} as it is: {}", Quoted(function.name()), reason));
      return;
    }
    PassContext context(editor_, editor_.Edit(function.scope));
    RunPasses(context);
  }

  // One pass makes work for another: a folded condition decides a branch, whose body has calls.
  void RunPasses(PassContext& context) {
    constexpr int kMaxRounds = 16;
    if (is_chosen_[kUnusedPass]) {
      counts_[kUnusedPass] += context.RemoveUnneeded();
    } else {
      for (MutableNode* node : context.scope().nodes()) {
        if (!node->has_users()) context.Keep(*node);
      }
    }
    bool is_changed = true;
    for (int round = 0; round < kMaxRounds && std::exchange(is_changed, false); ++round) {
      for (size_t pass = 0; pass < kPassCount; ++pass) {
        const size_t count = is_chosen_[pass] ? kPassFunctions[pass](context) : 0;
        if (count == 0) continue;
        counts_[pass] += count;
        context.RemoveUnneeded();
        is_changed = true;
      }
    }
    if (!is_chosen_[PassIndex("inline")]) return;
    for (std::string& reason : InlineCalls(context.scope()).kept)
      remarks_.insert(std::move(reason));
  }

  std::vector<std::string> Report(GraphSize before, size_t removed_functions) const {
    const GraphSize after = MeasureGraph(editor_.analysis(), editor_.graph());
    std::vector<std::string> notes = {fmt::format(
        "{} and {} before, {} and {} after", Counted(before.nodes, "node"),
        Counted(before.bytes, "byte"), Counted(after.nodes, "node"), Counted(after.bytes, "byte"))};
    std::vector<std::string> changes;
    for (size_t pass = 0; pass < kPassCount; ++pass) {
      if (counts_[pass] == 0) continue;
      changes.push_back(fmt::format("{} {}", kOptimizerPasses[pass].name, counts_[pass]));
    }
    if (!changes.empty()) notes.push_back("changes by pass: " + Joined(changes));
    if (removed_functions > 0) notes.push_back("removed " + Counted(removed_functions, "function"));
    constexpr size_t kMostRemarks = 5;
    if (!remarks_.empty())
      notes.push_back(Joined({remarks_.begin(), remarks_.end()}, "; ", kMostRemarks));
    if (std::ranges::any_of(editor_.graph().scope.nodes,
                            [](const Node* node) { return IsVariableOp(node->op()); })) {
      notes.emplace_back(
          "the weights are variables, so nothing is folded into them; run `edit freeze` first");
    }
    return notes;
  }

  OptimizeRequest request_;
  GraphEditor editor_;
  std::array<bool, kPassCount> is_chosen_{};
  std::array<size_t, kPassCount> counts_{};
  std::set<std::string> remarks_;
};

}  // namespace

Refactoring Optimize(const Analysis& analysis, const Graph& graph, const OptimizeRequest& request) {
  if (analysis.dialect() == Dialect::kOpenCv) {
    throw Refusal(
        "this is a text graph for OpenCV, which has no weights; optimize the frozen graph instead");
  }
  return Optimizer(analysis, graph, request).Run();
}

}  // namespace graphdef::refactor
