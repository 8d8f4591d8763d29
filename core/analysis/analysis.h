// One document with all that is known about it: the engine behind both the server and the CLI.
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
  std::vector<Finding> findings;  // by position; suppressed ones are gone
  size_t omitted = 0;             // by the cap, which keeps errors first
};

// Running totals, for tests that assert how little an edit redoes.
struct WorkCounters {
  uint64_t bytes_parsed = 0;
  uint64_t nodes_checked = 0;
  uint64_t scopes_checked = 0;
  uint64_t sorts = 0;
  uint64_t nodes_inferred = 0;
};

// Not thread-safe, even through const methods. References into it are good until the next edit.
class Analysis {
 public:
  // Throws InputError if the text is too large.
  explicit Analysis(std::string text, Options options = {});
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;
  ~Analysis();

  // Reparses what the edit touches, and checks nothing yet. Throws InputError, changing nothing,
  // if the text would be too large.
  void Edit(Span span, std::string_view text);
  void SetOptions(Options options);

  // The passes over whole scopes come in two stages, so that shapes never delay the rest.
  enum class Stage : uint8_t { kStructure, kShapes };
  // Runs the passes up to `stage` that edits have made stale. Returns false if interrupted.
  bool RunPendingPasses(Stage stage = Stage::kShapes, const Interrupt& interrupt = {});
  bool is_up_to_date(Stage stage = Stage::kShapes) const;

  // Findings on single nodes are always current. Those of the passes are as of the last Settle,
  // less the ones on text that has been edited since.
  Report Diagnose(size_t cap = SIZE_MAX);

  const Document& document() const;
  const Model& model() const;
  const Options& options() const;
  Dialect dialect() const;

  // Both bring their answer up to date first.
  const NodeOrder& OrderOf(const Scope& scope) const;
  const ShapeInference& shapes() const;
  // As far as inference has got, for answers that cannot wait.
  const ShapeInference& last_shapes() const;

  WorkCounters counters() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace graphdef
