// Formats the elements of a TensorProto as text. Only the first few elements are decoded.
#pragma once

#include <string>

#include "core/syntax/tree.h"

namespace graphdef {

// Formats a float as TensorFlow does: with six digits if they round-trip, and otherwise nine.
std::string FloatText(float value);

// Formats a tensor as SummarizeNodeDef does: `Tensor<type: int32 shape: [5] values: 1 2 3...>`.
std::string SummarizeTensor(Field tensor);

// Formats a tensor as a nested list, such as `[[1, 2], [3, 4]]`, truncated if it is long. Returns
// an empty string if the tensor is invalid or its dtype cannot be printed.
std::string TensorValueText(Field tensor);

}  // namespace graphdef
