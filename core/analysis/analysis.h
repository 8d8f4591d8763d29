// Analysis holds one document with its model and findings, and updates them after edits. Both the
// language server and the command line use it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/model.h"
#include "core/rules/finding.h"
#include "core/rules/options.h"
#include "core/support/interrupt.h"

namespace graphdef {

class ShapeInference;
struct NodeOrder;

struct Report {
  std::vector<Finding> findings;  // Sorted by position. Suppressed findings are not included.
  // The number of findings dropped to stay within the cap. Errors are dropped last.
  size_t omitted = 0;
};

// Running totals of the work done. Tests use them to check that an edit recomputes little.
struct WorkCounters {
  uint64_t bytes_parsed = 0;
  uint64_t nodes_checked = 0;
  uint64_t scopes_checked = 0;
  uint64_t sorts = 0;
  uint64_t nodes_inferred = 0;
};

// Not thread-safe, even through const methods. References that its methods return are valid until
// the next edit.
class Analysis {
 public:
  // Throws InputError if the text is too large.
  explicit Analysis(std::string text, Options options = {});
  Analysis(const std::shared_ptr<const SourceText>& text, Options options);
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;
  ~Analysis();

  // Replaces `span` with `text` and reparses the affected part, without running any checks. Throws
  // InputError and changes nothing if the text would become too large.
  void Edit(Span span, std::string_view text);
  void SetOptions(Options options);

  // Checks that read more than one node run in stages, so that a slow one never delays a quick
  // one: those of each scope, then those of whole graphs and containers, and then shapes.
  enum class Stage : uint8_t { kScopes, kStructure, kShapes };
  // Runs the passes up to `stage` that edits have made stale. Returns false if interrupted.
  bool RunPendingPasses(Stage stage = Stage::kShapes, const Interrupt& interrupt = {});
  bool is_up_to_date(Stage stage = Stage::kShapes) const;

  // Returns at most `cap` findings. Those on single nodes are always current. The others date from
  // the last RunPendingPasses(), minus any on text that has been edited since.
  Report Diagnose(size_t cap = SIZE_MAX);
  // Like Diagnose(), but may leave out a "did you mean" while the passes of a scope are pending.
  Report DiagnoseQuickly(size_t cap);
  // Does the work of RunPendingPasses() and Diagnose(), on two cores if the text is large.
  Report CheckAll();

  const Document& document() const;
  // The text as it was last loaded from scratch, without later edits. Other threads may share it.
  std::shared_ptr<const SourceText> loaded_text() const;
  const Model& model() const;
  const Options& options() const;
  Dialect dialect() const;

  // These two recompute their result first if an edit has made it stale.
  const NodeOrder& OrderOf(const Scope& scope) const;
  const ShapeInference& shapes() const;
  // Returns the shapes inferred so far, possibly stale, for callers that cannot wait for inference.
  const ShapeInference& last_shapes() const;

  WorkCounters counters() const;

 private:
  class State;

  enum class Effort : uint8_t { kQuick, kNormal, kWithPasses };
  Report MakeReport(size_t cap, Effort effort);

  std::unique_ptr<State> state_;
};

}  // namespace graphdef
