// Formats the elements of a TensorProto as text. Only the first few elements are decoded.
#pragma once

#include <string>

#include <string_view>
#include <vector>
#include "core/syntax/tree.h"

#include "core/schema/attr_value.h"

namespace graphdef {

// Formats a float as TensorFlow does: with six digits if they round-trip, and otherwise nine.
std::string FloatText(float value);

// Formats a tensor as SummarizeNodeDef does: `Tensor<type: int32 shape: [5] values: 1 2 3...>`.
std::string SummarizeTensor(Field tensor);

// Formats a tensor as a nested list, such as `[[1, 2], [3, 4]]`, truncated if it is long. Returns
// an empty string if the tensor is invalid or its dtype cannot be printed.
std::string TensorValueText(Field tensor);

// Formats one element, given as its bytes in `tensor_content` or as the string itself. Returns "?"
// if the dtype cannot be printed.
std::string ElementText(DataType dtype, std::string_view bytes);

// Formats the first elements of a tensor as TensorValueText does. Each is given as for ElementText.
std::string ElementsText(DataType dtype, const Shape& shape, std::vector<std::string> elements);

}  // namespace graphdef
