#include "core/analysis/analysis.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/analysis/block_checks.h"
#include "core/analysis/passes.h"
#include "core/analysis/suppressions.h"
#include "core/analysis/wrong_kind.h"
#include "core/document/file_kind.h"
#include "core/opencv/net.h"
#include "core/rules/name_suggester.h"
#include "core/rules/opencv.h"
#include "core/rules/remedies.h"
#include "core/shapes/shape_inference.h"
#include "core/support/input_error.h"
#include "core/support/parallel.h"

namespace graphdef {
namespace {

Dialect DialectOf(const Model& model, const Options& options) {
  if (options.dialect) return *options.dialect;
  const bool has_weights = options.weights != nullptr && GoesWithWeights(model, *options.weights);
  return has_weights || LooksLikeOpenCv(model) ? Dialect::kOpenCv : Dialect::kTensorFlow;
}

// The document and all state derived from it. It is replaced whenever the text is reloaded from
// scratch.
struct Loaded {
  Loaded(std::shared_ptr<const SourceText> text, FileKind kind, const Options& options)
      : document(std::move(text), kind, options.binary.get()),
        model(document, options.ops, options.tags),
        dialect(DialectOf(model, options)),
        runner(options, dialect),
        shapes(model, orders),
        suppressions(document, options),
        bytes_at_load(model.bytes_allocated()) {
    if (dialect == Dialect::kOpenCv)
      shapes.UseOpenCv({options.weights.get(), options.opencv_targets, options.binary != nullptr});
  }

  WorkCounters counters() const {
    return {document.bytes_parsed(), blocks.nodes_checked(), passes.scopes_checked(),
            orders.sorts(), shapes.nodes_inferred()};
  }

  Document document;
  Model model;
  Dialect dialect;
  RuleRunner runner;
  OrderCache orders;
  ShapeInference shapes;
  NameSuggester suggester;
  Suppressions suppressions;
  BlockChecks blocks;
  Passes passes;
  size_t bytes_at_load;
  bool is_unfrozen = false;  // as of the last report
};

WorkCounters operator+(const WorkCounters& a, const WorkCounters& b) {
  return {a.bytes_parsed + b.bytes_parsed, a.nodes_checked + b.nodes_checked,
          a.scopes_checked + b.scopes_checked, a.sorts + b.sorts,
          a.nodes_inferred + b.nodes_inferred};
}

bool IsEarlier(const Finding& a, const Finding& b) {
  return std::tie(a.span.begin, a.span.end, a.code, a.message) <
         std::tie(b.span.begin, b.span.end, b.code, b.message);
}

bool SetSeverity(Finding& finding, std::optional<Severity> severity) {
  finding.severity = severity.value_or(finding.severity);
  return severity.has_value();
}

// Copies only the findings that SortAndCap could keep, since there may be tens of thousands.
template <typename SeverityOf>
void AddWithinCap(const std::vector<const Finding*>& findings, const SeverityOf& severity_of,
                  size_t cap, Report& report) {
  std::vector<std::pair<Severity, const Finding*>> admitted;
  for (const Finding* finding : findings) {
    if (const std::optional<Severity> severity = severity_of(*finding))
      admitted.emplace_back(*severity, finding);
  }
  if (admitted.size() > cap) {
    std::ranges::nth_element(admitted, admitted.begin() + cap, [](const auto& a, const auto& b) {
      return a.first != b.first ? a.first < b.first : IsEarlier(*a.second, *b.second);
    });
    report.omitted += admitted.size() - cap;
    admitted.resize(cap);
  }
  for (const auto& [severity, finding] : admitted)
    report.findings.emplace_back(*finding).severity = severity;
}

void SortAndCap(Report& report, size_t cap) {
  std::vector<Finding>& findings = report.findings;
  const auto sort = [&] {
    if (!std::is_sorted(findings.begin(), findings.end(), IsEarlier))
      std::sort(findings.begin(), findings.end(), IsEarlier);
  };
  sort();
  if (findings.size() <= cap) return;
  std::stable_sort(findings.begin(), findings.end(),
                   [](const Finding& a, const Finding& b) { return a.severity < b.severity; });
  report.omitted += findings.size() - cap;
  findings.resize(cap);
  sort();
}

}  // namespace

class Analysis::State {
 public:
  void Load(std::string source) { Load(std::make_shared<const SourceText>(std::move(source))); }

  void Load(const std::shared_ptr<const SourceText>& text) {
    if (text->view().size() > kMaxDocumentSize) throw InputError("the text is larger than 2 GiB");
    if (loaded != nullptr) earlier_work = earlier_work + loaded->counters();
    loaded.reset();
    loaded_text = text;
    guess_ = options.kind ? KindGuess{*options.kind, true} : GuessKind(text->view());
    loaded = std::make_unique<Loaded>(text, guess_.kind, options);
    if (IsMediaPipe()) loaded = std::make_unique<Loaded>(text, FileKind::kForeign, options);
  }

  void Edit(Span span, std::string_view text) {
    Document& document = loaded->document;
    span.end = std::min(span.end, document.size());
    span.begin = std::min(span.begin, span.end);
    if (NeedsFullReload(span, text)) {
      return Load(document.Text({0, span.begin})
                      .append(text)
                      .append(document.Text({span.end, document.size()})));
    }
    const Splice splice = document.Edit(span, text);
    if (KindDiffersAfter(span, text)) return Load(document.Text());
    const ModelChanges changes = loaded->model.Apply(splice);
    if (HasTooMuchGarbage() || DialectOf(loaded->model, options) != loaded->dialect)
      return Load(document.Text());
    if (changes.structure) loaded->orders.Clear();
    loaded->shapes.Invalidate(changes);
    loaded->blocks.Apply(splice, changes);
    loaded->passes.Apply(loaded->model, splice, changes);
    if (const std::optional<Span> affected = loaded->suppressions.Apply(splice))
      loaded->blocks.Recount(*affected, document);
  }

  RuleContext Context(const Interrupt& interrupt, NameSuggester& suggester) {
    return RuleContext({loaded->model, options, loaded->dialect, loaded->orders, loaded->shapes,
                        suggester, interrupt});
  }

  // Returns the severity to report the finding with, or nullopt if it is suppressed or turned off.
  std::optional<Severity> SeverityOf(const Finding& finding) {
    if (loaded->suppressions.Covers(finding)) return std::nullopt;
    const auto setting = options.severities.find(finding.code);
    if (setting == options.severities.end()) return finding.severity;
    return setting->second && finding.is_limit_notice ? finding.severity : setting->second;
  }

  bool Admit(Finding& finding) { return SetSeverity(finding, SeverityOf(finding)); }

  Options options;
  std::shared_ptr<const SourceText> loaded_text;
  std::unique_ptr<Loaded> loaded;
  WorkCounters earlier_work;

 private:
  bool IsMediaPipe() const {
    return !guess_.declared && guess_.kind == FileKind::kGraph &&
           (loaded->document.has_calculator() || loaded->document.kind() == FileKind::kForeign);
  }

  // Returns true if the edit should reload the whole text: either it is so large that an
  // incremental reparse is no faster, or the file is a MediaPipe graph, whose kind only a reload
  // can recheck.
  bool NeedsFullReload(Span span, std::string_view text) const {
    constexpr size_t kLarge = 1 << 16;
    const size_t touched = span.size() + text.size();
    return (touched > kLarge && touched > loaded->document.size() / 4) || IsMediaPipe();
  }

  bool KindDiffersAfter(Span span, std::string_view text) {
    if (IsMediaPipe()) return true;
    if (options.kind || span.begin > guess_.examined) return false;
    const Document& document = loaded->document;
    for (size_t size = guess_.examined + text.size() + 256;; size *= 2) {
      const KindGuess fresh = GuessKind(
          document.Text({0, static_cast<Offset>(std::min<size_t>(size, document.size()))}));
      if (fresh.examined > size && size < document.size()) continue;
      const bool differs = fresh.kind != guess_.kind || fresh.declared != guess_.declared;
      guess_ = fresh;
      return differs;
    }
  }

  bool HasTooMuchGarbage() const {
    constexpr size_t kSlack = 1 << 20;
    return loaded->model.bytes_allocated() > loaded->bytes_at_load * 3 / 2 + kSlack;
  }

  KindGuess guess_;
};

Analysis::Analysis(std::string text, Options options)
    : Analysis(std::make_shared<const SourceText>(std::move(text)), std::move(options)) {}

Analysis::Analysis(const std::shared_ptr<const SourceText>& text, Options options)
    : state_(std::make_unique<State>()) {
  state_->options = std::move(options);
  state_->Load(text);
}

Analysis::~Analysis() = default;

void Analysis::Edit(Span span, std::string_view text) { state_->Edit(span, text); }

void Analysis::SetOptions(Options options) {
  state_->options = std::move(options);
  state_->Load(document().Text());
}

bool Analysis::RunPendingPasses(Stage stage, const Interrupt& interrupt) {
  Loaded& loaded = *state_->loaded;
  RuleContext context = state_->Context(interrupt, loaded.suggester);
  loaded.suggester.postpones_long_searches = false;
  try {
    loaded.passes.RunScopePasses(loaded.runner, context);
    if (stage >= Stage::kStructure) loaded.passes.RunStructurePasses(loaded.runner, context);
    if (stage == Stage::kShapes && !loaded.passes.shapes_are_up_to_date()) {
      if (loaded.runner.needs_shapes()) loaded.shapes.Run(interrupt);
      loaded.passes.RunShapePass(loaded.runner, context);
    }
  } catch (const Interrupted&) {
    return false;
  }
  return true;
}

bool Analysis::is_up_to_date(Stage stage) const {
  const Passes& passes = state_->loaded->passes;
  return passes.scopes_are_up_to_date() &&
         (stage < Stage::kStructure || passes.structure_is_up_to_date()) &&
         (stage < Stage::kShapes || passes.shapes_are_up_to_date());
}

Report Analysis::Diagnose(size_t cap) { return MakeReport(cap, Effort::kNormal); }

Report Analysis::DiagnoseQuickly(size_t cap) { return MakeReport(cap, Effort::kQuick); }

Report Analysis::CheckAll() { return MakeReport(SIZE_MAX, Effort::kWithPasses); }

Report Analysis::MakeReport(size_t cap, Effort effort) {
  const bool runs_passes = effort == Effort::kWithPasses;
  Loaded& loaded = *state_->loaded;
  if (std::optional<Finding> wrong = FindWrongKind(loaded.document, state_->options);
      wrong && state_->Admit(*wrong)) {
    return {.findings = {std::move(*wrong)}};
  }
  const Interrupt never;
  RuleContext context = state_->Context(never, loaded.suggester);
  // In a graph that OpenCV cannot read at all, only errors in the text format are worth adding.
  std::optional<Finding> unfrozen = FindUnfrozenGraph(context);
  if (unfrozen && !state_->Admit(*unfrozen)) unfrozen.reset();
  if (std::exchange(loaded.is_unfrozen, unfrozen.has_value()) != unfrozen.has_value())
    loaded.blocks.Recount({0, loaded.document.size()}, loaded.document);
  ProblemReporter problems;
  // A loader parses the whole file, but imports only the meta graph whose tags it asks for.
  std::vector<Span> not_loaded;
  if (const MetaGraph* tagged = loaded.model.tagged_meta_graph()) {
    for (const MetaGraph* other : loaded.model.meta_graphs()) {
      if (other != tagged) not_loaded.push_back(loaded.document.SpanOf(*other->container));
    }
  }
  const auto severity_of = [&](const Finding& finding) -> std::optional<Severity> {
    const auto other = std::ranges::upper_bound(not_loaded, finding.span.begin, {}, &Span::end);
    const bool is_not_loaded = other != not_loaded.end() && other->begin <= finding.span.begin;
    if ((unfrozen || is_not_loaded) && CanBeSuppressed(finding)) return std::nullopt;
    return problems.IsFollowOnError(finding) ? std::nullopt : state_->SeverityOf(finding);
  };
  const auto admit = [&](Finding& finding) { return SetSeverity(finding, severity_of(finding)); };

  Report report;
  std::optional<ChecksAhead> ahead;
  if (loaded.blocks.is_first_run()) ahead.emplace(loaded.document);
  const auto run_rules = [&] {
    if (runs_passes) RunPendingPasses(Stage::kStructure);
    loaded.suggester.RenewBudget();
    loaded.suggester.postpones_long_searches =
        effort == Effort::kQuick && !is_up_to_date(Stage::kScopes);
    report =
        loaded.blocks.Run(loaded.runner, context, problems, admit, cap, ahead ? &*ahead : nullptr);
  };
  // This only reads the document and the model. Both threads change `orders` and `ahead`, which
  // synchronise themselves.
  const auto assist = [&] {
    if (runs_passes && loaded.runner.needs_shapes()) loaded.shapes.Run();
    const Interrupt own_interrupt;
    NameSuggester own_suggester;
    RuleContext own_context = state_->Context(own_interrupt, own_suggester);
    if (ahead) ahead->Run(loaded.runner, own_context);
  };
  RunBoth((runs_passes || ahead) && IsWorthAThread(loaded.document.size()), run_rules, assist);
  if (runs_passes) RunPendingPasses();

  std::vector<const Finding*> of_passes = loaded.passes.findings();
  const std::vector<Finding> mistakes = loaded.suppressions.Mistakes();
  for (const Finding& mistake : mistakes) of_passes.push_back(&mistake);
  AddWithinCap(of_passes, severity_of, cap, report);
  if (unfrozen) report.findings.push_back(*unfrozen);

  SortAndCap(report, cap);
  for (Finding& finding : report.findings) {
    finding.remedy = RemedyOf(finding, state_->options);
    if (!state_->options.fixes) {
      finding.fixes = {};
    } else if (std::optional<Fix> fix = loaded.suppressions.FixFor(finding)) {
      finding.WithFix(std::move(*fix));
    }
  }
  return report;
}

const Document& Analysis::document() const { return state_->loaded->document; }
std::shared_ptr<const SourceText> Analysis::loaded_text() const { return state_->loaded_text; }
const Model& Analysis::model() const { return state_->loaded->model; }
const Options& Analysis::options() const { return state_->options; }
Dialect Analysis::dialect() const { return state_->loaded->dialect; }

const NodeOrder& Analysis::OrderOf(const Scope& scope) const {
  return state_->loaded->orders.Get(scope);
}

const ShapeInference& Analysis::shapes() const {
  state_->loaded->shapes.Run();
  return last_shapes();
}

const ShapeInference& Analysis::last_shapes() const { return state_->loaded->shapes; }

WorkCounters Analysis::counters() const {
  return state_->earlier_work + state_->loaded->counters();
}

}  // namespace graphdef
