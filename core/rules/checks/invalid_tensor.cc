#include "core/rules/rule_kit.h"

namespace graphdef::rules::invalid_tensor {
namespace {

struct Fault {
  Severity severity;
  std::string_view field;  // The TensorProto field at which to report the problem.
  std::string message;
};

std::optional<Fault> FindContentFault(const Tensor& tensor, int64_t count) {
  const std::string what = fmt::format("{} of shape {}", ShortDataTypeName(tensor.dtype),
                                       Printable(ToString({false, tensor.shape.dims}), 80));
  const int size = ElementSize(tensor.dtype);
  if (size != 0 && (tensor.content_size % size != 0 || tensor.content_size / size != count)) {
    return Fault{Severity::kError, "tensor_content",
                 fmt::format("tensor_content has {}, but {} takes {} of {} each",
                             Counted(tensor.content_size, "byte"), what, Counted(count, "element"),
                             Counted(size, "byte"))};
  }
  if (tensor.has_bad_content) {
    return Fault{Severity::kError, "tensor_content",
                 tensor.dtype == DataType::kBool
                     ? "each byte of a bool tensor_content must be 0 or 1"
                     : "tensor_content does not hold " + what +
                           ": a varint length for each string, then all their bytes"};
  }
  if (tensor.value_count == 0) return std::nullopt;
  return Fault{
      Severity::kWarning, ValueFieldOf(tensor.dtype),
      fmt::format("{} is ignored because tensor_content is set", ValueFieldOf(tensor.dtype))};
}

std::optional<Fault> FindFault(const Tensor& tensor, DataType declared) {
  if (tensor.shape.dims.size() > Shape::kMaxRank) {
    return Fault{Severity::kError, "tensor_shape",
                 fmt::format("this shape has {} dimensions, and TensorFlow allows at most {}",
                             tensor.shape.dims.size(), Shape::kMaxRank)};
  }
  const std::optional<int64_t> count = Shape{false, tensor.shape.dims}.element_count();
  if (!count) {
    const bool negative =
        std::ranges::any_of(tensor.shape.dims, [](int64_t dim) { return dim < 0; });
    return Fault{Severity::kError, "tensor_shape",
                 negative ? "a constant's dimensions must all be known, so none can be negative"
                          : "this shape has 2^63 elements or more"};
  }
  if (tensor.dtype == DataType::kUnknown)
    return Fault{
        Severity::kError, "dtype",
        "the tensor has no dtype of its own; the node's dtype attr is not used in its place"};
  if (IsValueType(declared) && tensor.dtype != declared) {
    return Fault{Severity::kError, "dtype",
                 fmt::format("the tensor is {}, but the node's dtype attr is {}",
                             DataTypeName(tensor.dtype), DataTypeName(declared))};
  }
  if (*count != 0 && tensor.content_size != 0) {
    if (std::optional<Fault> fault = FindContentFault(tensor, *count)) return fault;
  }
  if (tensor.shape.unknown_rank)
    return Fault{Severity::kWarning, "tensor_shape",
                 "a constant cannot have an unknown rank, so this is read as a scalar"};
  if (*count == 0 || tensor.content_size != 0) return std::nullopt;
  const std::string_view field = ValueFieldOf(tensor.dtype);
  if (tensor.has_foreign_values) {
    return Fault{Severity::kWarning, "",
                 fmt::format("a tensor of {} takes its values from {}, so these are ignored",
                             ShortDataTypeName(tensor.dtype), field)};
  }
  const int64_t values =
      field.ends_with("complex_val") ? tensor.value_count / 2 : tensor.value_count;
  if (values > *count) {
    return Fault{Severity::kWarning, field,
                 fmt::format("the shape holds {}, but there are {}; the rest are dropped",
                             Counted(*count, "value"), values)};
  }
  if (!tensor.has_wide_value) return std::nullopt;
  return Fault{
      Severity::kWarning, field,
      fmt::format("a value does not fit in {}, and wraps around", ShortDataTypeName(tensor.dtype))};
}

// Returns the field of `proto` called `name`. If `name` is empty, returns the first *_val field
// that a tensor of `dtype` does not use.
Field FieldToReport(Field proto, std::string_view name, DataType dtype) {
  for (const Field field : proto.children()) {
    if (name.empty() ? field.name().ends_with("_val") && field.name() != ValueFieldOf(dtype)
                     : field.name() == name)
      return field;
  }
  return {};
}

void CheckAttrs(const Node& node, const NodeType& type, RuleContext& context) {
  const Tensor* tensor =
      type.op_name == "Const" || type.op_name == "HostConst" ? type.TensorAttr("value") : nullptr;
  const std::optional<Fault> fault =
      tensor != nullptr ? FindFault(*tensor, type.Type("dtype")) : std::nullopt;
  if (!fault) return;
  const NodeSyntax& syntax = context.Syntax(node);
  const Field field = FieldToReport(syntax.attr("value").Child("value").Child("tensor"),
                                    fault->field, tensor->dtype);
  const Span span = !field                    ? syntax.AttrValueSpan("value")
                    : fault->field == "dtype" ? field.value_span()
                                              : field.name_span();
  context.Report(node, span, fault->message).As(fault->severity);
}

}  // namespace

extern const Rule kRule{
    .code = "invalid-tensor",
    .summary = "A Const's tensor contradicts itself or its node.",
    .remedy = {.help = "make the tensor's `dtype`, `tensor_shape` and values agree with one "
                       "another and with the node's `dtype`"},
    .explanation =
        "Errors: a dimension is negative, the rank is over 254, the tensor's dtype is absent or "
        "differs from the "
        "node's, or `tensor_content` has the wrong length. Warnings: values that TensorFlow "
        "silently drops, ignores or wraps. Fewer values than elements is fine: the last one "
        "repeats.",
    .example = R"(node {
  name: "c" op: "Const"
  attr { key: "dtype" value { type: DT_FLOAT } }
  attr { key: "value" value { tensor { dtype: DT_INT32 int_val: 1 } } }
}
)",
    .check_attrs = CheckAttrs,
};

}  // namespace graphdef::rules::invalid_tensor
