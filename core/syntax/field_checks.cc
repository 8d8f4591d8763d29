#include "core/syntax/field_checks.h"

#include <fmt/core.h>

#include <cmath>

#include "core/syntax/literal.h"
#include "core/text/encoding.h"
#include "core/text/quote.h"
#include "core/text/spelling.h"

namespace graphdef {
namespace {

std::string Expectation(const FieldInfo& field) {
  switch (field.type) {
    case FieldType::kMessage:
      return "a message in braces";
    case FieldType::kString:
    case FieldType::kBytes:
      return "a string in quotes";
    case FieldType::kInt32:
      return "a 32-bit integer";
    case FieldType::kInt64:
      return "a 64-bit integer";
    case FieldType::kUint32:
      return "an unsigned 32-bit integer";
    case FieldType::kUint64:
      return "an unsigned 64-bit integer";
    case FieldType::kFloat:
    case FieldType::kDouble:
      return "a decimal number";
    case FieldType::kBool:
      return "true or false";
    case FieldType::kEnum:
      return "a value of " + field.enumeration->name;
  }
  return "";
}

bool Fits(Field field) {
  const FieldInfo& info = *field.info();
  if (info.is_string()) return field.kind() == ValueKind::kString;
  if (field.kind() != ValueKind::kScalar || info.type == FieldType::kMessage) return false;
  return info.is_real() ? DecodeFloat(field.value_text()).has_value()
                        : DecodeInteger(field.value_text(), info).has_value();
}

std::string LikelyEnumValue(const EnumInfo& enumeration, const std::string& written) {
  // Users often write a dtype by its Python name, such as float32, so try the matching DT_ name.
  const std::string as_data_type = written == "float32" || written == "DT_FLOAT32"   ? "DT_FLOAT"
                                   : written == "float64" || written == "DT_FLOAT64" ? "DT_DOUBLE"
                                   : written == "float16" || written == "DT_FLOAT16"
                                       ? "DT_HALF"
                                       : "DT_" + written;
  for (const std::string& attempt : {written, as_data_type}) {
    if (enumeration.Find(attempt) != nullptr) return attempt;
  }
  for (const std::string& attempt : {written, as_data_type}) {
    Speller speller(attempt);
    for (const EnumInfo::Value& value : enumeration.values) speller.Consider(value.name);
    if (!speller.best().empty()) return std::string(speller.best());
  }
  return "";
}

}  // namespace

Problem UnknownField(const MessageInfo& message, std::string_view name, Span span) {
  Speller speller(name);
  for (const FieldInfo& field : message.fields) speller.Consider(field.name);
  std::string_view likely = speller.best();
  if (name == "node" && message.role == MessageRole::kFunction) likely = "node_def";
  if (name == "node_def" && message.role == MessageRole::kGraph) likely = "node";
  Problem problem{.kind = ProblemKind::kUnknownField,
                  .span = span,
                  .message = fmt::format("{} has no field {}{}", message.name, Quoted(name),
                                         DidYouMean(likely))};
  if (!likely.empty()) {
    problem.replacement = likely;
  } else {
    std::vector<std::string> names;
    names.reserve(message.fields.size());
    for (const FieldInfo& field : message.fields) names.push_back(field.name);
    if (!names.empty()) problem.message += "; its fields are " + Joined(names);
  }
  return problem;
}

std::optional<Problem> CheckValue(Field field) {
  const FieldInfo& info = *field.info();
  const Span span = field.record().value;
  if (Fits(field)) {
    if (info.type != FieldType::kString || field.record().plain || IsValidUtf8(field.String())) {
      return std::nullopt;
    }
    return Problem{.kind = ProblemKind::kInvalidUtf8,
                   .span = span,
                   .message = fmt::format(
                       "\"{}\" is not valid UTF-8, which Python's parser refuses", info.name)};
  }
  Problem problem{.kind = ProblemKind::kInvalidValue,
                  .span = span,
                  .message = fmt::format("\"{}\" takes {}, not {}", info.name, Expectation(info),
                                         Printable(field.value_text(), 40))};
  const std::string written =
      field.kind() == ValueKind::kString ? field.String(100) : std::string(field.value_text());
  if (info.is_string()) {
    problem.replacement = StringLiteral(written);
  } else if (info.type == FieldType::kEnum) {
    if (const std::string likely = LikelyEnumValue(*info.enumeration, written); !likely.empty()) {
      problem.message += "; did you mean " + likely + "?";
      problem.replacement = likely;
    }
  }
  return problem;
}

bool CountsAsSet(Field field) {
  const FieldInfo& info = *field.info();
  if (info.type == FieldType::kMessage || info.has_presence) return true;
  if (info.is_string()) return field.record().count != 0;
  if (!info.is_real()) return field.Int() != 0;
  const double value = field.Float();
  const bool zero = info.type == FieldType::kFloat
                        ? std::abs(value) < 1 && static_cast<float>(value) == 0
                        : value == 0;
  return !zero || std::signbit(value);
}

Problem DuplicateField(Field earlier, Field field) {
  return {
      .kind = ProblemKind::kDuplicateField,
      .span = field.record().name,
      .message =
          earlier.info() == field.info()
              ? fmt::format("\"{}\" is given twice, but holds one value", field.name())
              : fmt::format(R"("{}" cannot be set together with "{}": {} holds only one of them)",
                            field.name(), earlier.name(), field.parent().message()->name),
      .related = earlier.record().name};
}

}  // namespace graphdef
