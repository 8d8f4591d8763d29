#include "core/query/condition.h"

#include <re2/re2.h>

#include <algorithm>
#include <compare>
#include <cstring>

#include "core/graph/name_syntax.h"
#include "core/graph/node_syntax.h"

namespace graphdef::query {
namespace {

constexpr std::string_view kClassAttr = "_class";

bool Contains(std::string_view text, const RE2& regex) {
  return RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), regex);
}

bool IsText(const Literal& literal, std::string_view text) {
  return !literal.is_list && literal.text == text;
}

bool IsInteger(const Literal& literal, int64_t value) { return literal.integer == value; }

template <typename T, typename Equal>
bool IsListOf(const Literal& literal, std::span<const T> values, Equal equal) {
  return literal.is_list && std::ranges::equal(literal.items, values, equal);
}

bool IsShape(const Literal& literal, const Shape& shape) {
  if (shape.unknown_rank) return IsText(literal, "?");
  return IsListOf(literal, shape.dims, [](const Literal& item, int64_t size) {
    return IsInteger(item, size) || (size < 0 && IsText(item, "?"));
  });
}

bool IsTensor(const Literal& literal, const Tensor& tensor) {
  if (!tensor.integers) return false;
  if (literal.is_list) return IsListOf(literal, *tensor.integers, IsInteger);
  if (!tensor.shape.dims.empty() || tensor.integers->size() != 1) return false;
  const int64_t value = tensor.integers->front();
  return IsInteger(literal, value) ||
         (tensor.dtype == DataType::kBool && IsText(literal, value != 0 ? "true" : "false"));
}

// Compares a float or double tensor with `literal`. The model does not store floating-point
// elements, so they are parsed from the node's text.
template <typename Real>
bool IsRealTensor(const Literal& literal, const Tensor& tensor, const Node& node,
                  std::string_view attr) {
  const std::span<const Literal> wanted =
      literal.is_list ? std::span(literal.items) : std::span(&literal, 1);
  if (tensor.shape.element_count() != std::ssize(wanted) ||
      (!literal.is_list && !tensor.shape.dims.empty()) ||
      (tensor.content_size != 0 && tensor.content_size != wanted.size() * sizeof(Real))) {
    return false;
  }
  const NodeSyntax syntax(node);
  const Field proto = syntax.attr(attr).Child("value").Child("tensor");
  const std::string content = proto.Child("tensor_content").String();
  std::vector<Real> values(content.size() / sizeof(Real));
  if (!values.empty()) {
    std::memcpy(values.data(), content.data(), values.size() * sizeof(Real));
  } else {
    for (const Number& value : proto.Numbers(ValueFieldOf(tensor.dtype), wanted.size())) {
      values.push_back(static_cast<Real>(value.real));
    }
  }
  const Real last = values.empty() ? 0 : values.back();  // a TensorProto's last value repeats
  values.resize(wanted.size(), last);
  return std::ranges::equal(wanted, values, [](const Literal& item, Real value) {
    return item.number && static_cast<Real>(*item.number) == value;
  });
}

// Returns element `i` of `value` as text for a regex to search, or nullopt if it has no such text.
std::optional<std::string> TextAt(const AttrValue& value, size_t i) {
  switch (value.kind) {
    case AttrKind::kString:
      return std::string(value.strings()[i]);
    case AttrKind::kType:
      return DataTypeName(value.types()[i]);
    case AttrKind::kFunc:
      return std::string(value.funcs()[i].name);
    case AttrKind::kPlaceholder:
      return "$" + std::string(value.placeholder());
    default:
      return std::nullopt;
  }
}

bool IsElement(const Literal& literal, const AttrValue& value, size_t i) {
  switch (value.kind) {
    case AttrKind::kInt:
      return IsInteger(literal, value.ints()[i]);
    case AttrKind::kFloat:
      return literal.number && static_cast<float>(*literal.number) == value.floats()[i];
    case AttrKind::kBool:
      return IsText(literal, value.bools()[i] ? "true" : "false");
    case AttrKind::kType:
      return IsText(literal, DataTypeName(value.types()[i])) ||
             IsText(literal, ShortDataTypeName(value.types()[i]));
    case AttrKind::kShape:
      return IsShape(literal, value.shapes()[i]);
    case AttrKind::kTensor:
      return IsTensor(literal, value.tensors()[i]);
    default:
      const std::optional<std::string> text = TextAt(value, i);
      return text && IsText(literal, *text);
  }
}

bool IsValue(const Literal& literal, const AttrValue& value) {
  if (!value.is_list && value.kind != AttrKind::kNone) return IsElement(literal, value, 0);
  if (!literal.is_list || literal.items.size() != value.size) return false;
  for (size_t i = 0; i < value.size; ++i) {
    if (!IsElement(literal.items[i], value, i)) return false;
  }
  return true;
}

std::partial_ordering Compare(const AttrValue& value, const Literal& literal) {
  if (value.is_list) return std::partial_ordering::unordered;
  if (value.kind == AttrKind::kFloat) {
    return value.floats()[0] <=> static_cast<float>(*literal.number);
  }
  if (value.kind != AttrKind::kInt) return std::partial_ordering::unordered;
  if (literal.integer) return value.ints()[0] <=> *literal.integer;
  return static_cast<double>(value.ints()[0]) <=> *literal.number;
}

bool Passes(const Condition& condition, const AttrValue& value) {
  switch (condition.test) {
    case Condition::kPresent:
      return true;
    case Condition::kEqual:
      return IsValue(condition.value, value);
    case Condition::kSearch:
      for (size_t i = 0; i < value.size; ++i) {
        const std::optional<std::string> text = TextAt(value, i);
        if (text && Contains(*text, *condition.regex)) return true;
      }
      return false;
    case Condition::kLess:
      return std::is_lt(Compare(value, condition.value));
    case Condition::kAtMost:
      return std::is_lteq(Compare(value, condition.value));
    case Condition::kGreater:
      return std::is_gt(Compare(value, condition.value));
    case Condition::kAtLeast:
      return std::is_gteq(Compare(value, condition.value));
  }
  return false;
}

bool Passes(const Condition& condition, std::string_view field) {
  if (condition.test == Condition::kPresent) return !field.empty();
  if (condition.test == Condition::kSearch) return Contains(field, *condition.regex);
  return IsText(condition.value, field);
}

// The model stores `_class` as node references, so its `loc:@` strings are rebuilt for the test.
bool ColocationsPass(const Condition& condition, const Node& node) {
  std::vector<std::string> entries;
  for (const Reference& target : node.colocations()) {
    entries.emplace_back(target.malformed ? "" : kColocationPrefix).append(target.symbol->name());
  }
  const std::vector<std::string_view> views(entries.begin(), entries.end());
  return Passes(condition, AttrValue{.items = views.data(),
                                     .size = node.colocation_count,
                                     .kind = AttrKind::kString,
                                     .is_list = true});
}

bool AttrPasses(const Condition& condition, const Node& node) {
  if (node.colocation_count > 0 && condition.attr == kClassAttr) {
    return ColocationsPass(condition, node);
  }
  const AttrValue* value = condition.test == Condition::kPresent
                               ? node.type->FindWritten(condition.attr)
                               : node.type->Find(condition.attr);
  if (value == nullptr) return false;
  if (condition.test == Condition::kEqual && value->kind == AttrKind::kTensor && !value->is_list) {
    const Tensor& tensor = value->tensors().front();
    if (tensor.dtype == DataType::kFloat) {
      return IsRealTensor<float>(condition.value, tensor, node, condition.attr);
    }
    if (tensor.dtype == DataType::kDouble) {
      return IsRealTensor<double>(condition.value, tensor, node, condition.attr);
    }
  }
  return Passes(condition, *value);
}

}  // namespace

bool Condition::HoldsFor(const Node& node) const {
  switch (subject) {
    case kName:
      return Passes(*this, node.name()) != negated;
    case kOp:
      return Passes(*this, node.op()) != negated;
    case kDevice:
      return Passes(*this, node.type->device) != negated;
    case kAttr:
      return AttrPasses(*this, node) != negated;
  }
  return false;
}

}  // namespace graphdef::query
