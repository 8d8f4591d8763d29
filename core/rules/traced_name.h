// Telling the functions that TensorFlow's tracing wrote from those that people write.
#pragma once

#include <string_view>

#include "core/graph/model.h"

namespace graphdef::rules {

// Such as __inference_step_12, while_body_7 or cond_true_3_grad_9.
bool IsTracedName(std::string_view function);

// A FunctionDef saved alone has no library, so it cannot hold the traced functions that it calls.
bool IsLeftOutOfFile(std::string_view callee, const Model& model);

}  // namespace graphdef::rules
