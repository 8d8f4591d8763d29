#include "core/refactor/constant.h"

#include <fmt/core.h>

#include "core/rewrite/source_edits.h"
#include "core/schema/schema.h"
#include "core/support/input_error.h"
#include "core/syntax/lexer.h"
#include "core/syntax/parser.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

Tree ParseTensor(std::string_view fields, std::string_view value, DataType type) {
  Tree tree = ParseMessage(fields, FindMessage("TensorProto"));
  if (!tree.problems.empty()) {
    throw InputError(fmt::format("{} is not a valid value of type {}: {}", Quoted(value),
                                 DataTypeName(type), tree.problems.front().message));
  }
  return tree;
}

bool StartsWithField(std::string_view value) {
  Lexer lexer(value);
  return lexer.Next().kind == TokenKind::kIdentifier && lexer.Next().kind == TokenKind::kSymbol;
}

}  // namespace

std::string ShapeFields(const Shape& shape) {
  std::string fields = shape.unknown_rank ? "unknown_rank: true " : "";
  for (const int64_t size : shape.dims) fields += fmt::format("dim {{ size: {} }} ", size);
  return fields;
}

std::string TensorFields(std::string_view value, DataType type, const Shape& shape) {
  const std::string dtype = "dtype: " + DataTypeName(type);
  if (StartsWithField(value)) {
    const Tree tree = ParseTensor(value, value, type);
    const Field written = tree.root().Child("dtype");
    if (written && static_cast<DataType>(written.Int()) != type) {
      throw InputError(fmt::format("the value must be of type {}", DataTypeName(type)));
    }
    return (written ? "" : dtype + " ") + OnOneLine(value);
  }

  const std::string_view field = ValueFieldOf(type);
  // These dtypes store their values as bit patterns, pairs of numbers or messages, so a plain
  // literal cannot be used.
  if (field.empty() || field == "half_val" || field.ends_with("complex_val") ||
      type == DataType::kResource || type == DataType::kVariant) {
    throw InputError(
        fmt::format("give a value of type {} as the fields of a TensorProto", DataTypeName(type)));
  }
  const bool is_vector = value.starts_with('[');
  const bool is_bare = type == DataType::kString && !is_vector && !value.starts_with('"');
  const std::string values =
      fmt::format("{}: {}", field, is_bare ? StringLiteral(value) : std::string(value));
  const Tree tree = ParseTensor(values, value, type);
  int64_t count = 0;
  for (const Field element : tree.root().children(field)) {
    count += element.kind() == ValueKind::kString ? 1 : element.record().count;
  }
  std::string dims = shape.element_count() ? ShapeFields(shape) : "";
  if (is_vector) dims = ShapeFields({.unknown_rank = false, .dims = {&count, 1}});
  return fmt::format("{} tensor_shape {{ {}}} {}", dtype, dims, OnOneLine(values));
}

}  // namespace graphdef::refactor
