// Rewrites a SavedModel's object graph, so that `tf.saved_model.load` of the targets accepts it.
#pragma once

#include <cstddef>

#include "core/analysis/analysis.h"
#include "core/rewrite/edit_set.h"

namespace graphdef::refactor {

// TensorFlow 2.4 and older refuse a `captured_tensor` object, which later releases save for a
// custom gradient. For such a target, this unregisters the gradients that capture a tensor, and
// makes those objects empty. Returns the number of unregistered gradients.
size_t RemoveCapturingGradients(const Analysis& analysis, const Graph& graph, EditSet& edits);

}  // namespace graphdef::refactor
