// The elements of a written TensorProto, as text. Only the first few are ever decoded.
#pragma once

#include <string>

#include "core/syntax/tree.h"

namespace graphdef {

// As TensorFlow prints a float: six digits if they read back exactly, or else nine.
std::string FloatText(float value);

// As in SummarizeNodeDef: `Tensor<type: int32 shape: [5] values: 1 2 3...>`.
std::string SummarizeTensor(Field tensor);

// As a nested list, `[[1, 2], [3, 4]]`, cut short if long. Empty if the tensor is unsound.
std::string TensorValueText(Field tensor);

}  // namespace graphdef
