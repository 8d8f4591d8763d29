#include "core/analysis/passes.h"

#include "core/analysis/instantiations.h"
#include "core/rules/name_suggester.h"

namespace graphdef {
namespace {

// Shifts `span` to where its text is after the edit. Returns false if the span overlaps the
// reparsed text, so that its new position is unknown.
bool Move(Span& span, const Splice& splice) {
  if (span.end <= splice.old_span.begin && span.begin < splice.old_span.begin) return true;
  if (span.begin < splice.old_span.end) return false;
  // Unsigned wraparound makes this correct when the text shrinks, too.
  const Offset delta = splice.new_span.end - splice.old_span.end;
  span = {span.begin + delta, span.end + delta};
  return true;
}

void Move(std::vector<Finding>& findings, const Splice& splice) {
  for (Finding& finding : findings) {
    if (!Move(finding.span, splice)) finding.code = {};
    finding.fixes.clear();
    for (Note& note : finding.notes) {
      if (!Move(note.span, splice)) note.message.clear();
    }
    std::erase_if(finding.notes, [](const Note& note) { return note.message.empty(); });
  }
  std::erase_if(findings, [](const Finding& finding) { return finding.code.empty(); });
}

}  // namespace

void Passes::MarkStale(Unit unit) {
  current_.erase(unit);
  if (unit.first == Kind::kScope) scopes_are_up_to_date_ = false;
  if (unit != kShapes) structure_is_up_to_date_ = false;
}

void Passes::MarkStale(const Scope& scope) {
  MarkStale({Kind::kScope, &scope});
  MarkStale({Kind::kGraph, scope.graph});
  if (scope.function == nullptr) MarkStale({Kind::kMetaGraph, scope.graph->meta_graph});
  MarkStale(kShapes);
}

void Passes::Apply(const Model& model, const Splice& splice, const ModelChanges& changes) {
  // Any unit that has findings is checked again after every edit, so that their messages and spans
  // stay exact.
  for (auto& [unit, findings] : findings_) {
    Move(findings, splice);
    MarkStale(unit);
  }
  if (changes.structure) {
    current_.clear();
    scopes_are_up_to_date_ = structure_is_up_to_date_ = false;
  }
  for (const Scope* scope : changes.scopes) MarkStale(*scope);
  for (const Container* container : changes.containers) {
    MarkStale({Kind::kContainer, container});
    MarkStale(kShapes);
    const Scope* scope = model.ScopeOf(*container);
    if (container->role() == MessageRole::kFunction) MarkStale(*scope);
    if (container->role() == MessageRole::kLibrary) MarkStale({Kind::kGraph, scope->graph});
    if (container->role() == MessageRole::kObjectGraph)
      MarkStale({Kind::kGraph, model.MetaGraphOf(*container)->graph});
    if (container->role() == MessageRole::kMetaGraph) {
      const MetaGraph* meta_graph = model.MetaGraphOf(*container);
      MarkStale({Kind::kMetaGraph, meta_graph});
      MarkStale({Kind::kGraph, meta_graph->graph});
    }
  }
}

template <typename Check>
void Passes::RunIfStale(Unit unit, RuleContext& context, const Check& check) {
  if (current_.contains(unit)) return;
  context.findings.clear();
  context.suggester().RenewBudget();
  check();
  current_.insert(unit);
  if (context.findings.empty()) {
    findings_.erase(unit);
  } else {
    findings_[unit] = std::move(context.findings);
  }
}

void Passes::RunScopePasses(const RuleRunner& runner, RuleContext& context) {
  if (scopes_are_up_to_date_) return;
  const auto check_scope = [&](const Scope& scope) {
    RunIfStale({Kind::kScope, &scope}, context, [&] {
      runner.CheckScope(scope, context);
      ++scopes_checked_;
    });
  };
  for (const Graph* graph : context.model().graphs()) {
    check_scope(graph->scope);
    for (const Function* function : graph->functions) check_scope(function->scope);
  }
  scopes_are_up_to_date_ = true;
}

void Passes::RunStructurePasses(const RuleRunner& runner, RuleContext& context) {
  if (structure_is_up_to_date_) return;
  const Model& model = context.model();
  for (const Graph* graph : model.graphs()) {
    RunIfStale({Kind::kGraph, graph}, context, [&] {
      runner.CheckGraph(*graph, context);
      CheckInstantiations(*graph, runner, context);
    });
  }
  for (const MetaGraph* meta_graph : model.meta_graphs()) {
    RunIfStale({Kind::kMetaGraph, meta_graph}, context,
               [&] { runner.CheckMetaGraph(*meta_graph, context); });
  }
  for (const Container* container : model.containers()) {
    RunIfStale({Kind::kContainer, container}, context,
               [&] { runner.CheckContainer(*container, context); });
  }
  // Every existing unit is now up to date, so stale findings belong to deleted units. Drop them.
  std::erase_if(findings_, [&](const auto& entry) {
    return entry.first != kShapes && !current_.contains(entry.first);
  });
  structure_is_up_to_date_ = true;
}

void Passes::RunShapePass(const RuleRunner& runner, RuleContext& context) {
  RunIfStale(kShapes, context, [&] { runner.CheckShapes(context); });
}

std::vector<const Finding*> Passes::findings() const {
  std::vector<const Finding*> all;
  for (const auto& [unit, cached] : findings_) {
    for (const Finding& finding : cached) all.push_back(&finding);
  }
  return all;
}

}  // namespace graphdef
