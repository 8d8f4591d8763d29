// Gets a model ready to be compared, for `diff` and for the editors.
#pragma once

#include <memory>

#include "core/diff/compare.h"
#include "server/cli/input.h"

namespace graphdef {

struct DiffModel {
  Origin origin;
  std::unique_ptr<Analysis> analysis;
  diff::ComparedModel compared;
};

// Parses `source`, and reads the checkpoint's index and the assets beside it if `with_folder` is
// set. Throws InputError if it is no graph, or has a syntax error that could hide a change.
DiffModel LoadForDiff(InputText source, bool with_folder = true);

// Throws InputError if a binary file was overwritten meanwhile.
diff::Comparison CompareModels(const DiffModel& before, const DiffModel& after,
                               const Interrupt& interrupt = {});

}  // namespace graphdef
