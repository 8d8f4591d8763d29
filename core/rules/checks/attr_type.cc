#include "core/rules/opencv.h"
#include "core/rules/rule_kit.h"

namespace graphdef::rules::attr_type {
namespace {

std::string Given(const AttrValue& value) {
  if (value.is_mixed) return "a list of several kinds";
  if (value.kind == AttrKind::kNone) return value.is_list ? "an empty list" : "no value";
  return value.is_list ? fmt::format("list({})", AttrKindName(value.kind))
                       : std::string(AttrKindName(value.kind));
}

// Returns `value` converted to the type that `attr` declares (`i: 1` to `f: 1`, say), as text.
// Returns nullopt if there is no obvious conversion.
std::optional<std::string> Converted(const AttrDef& attr, AttrValue value) {
  if (value.is_mixed || (!attr.is_list && value.size != 1)) return std::nullopt;
  value.is_list = attr.is_list;
  if (value.kind == attr.kind) return AttrValueText(value);
  if (attr.is_list || value.kind != AttrKind::kInt) return std::nullopt;
  const int64_t number = value.ints()[0];
  if (attr.kind == AttrKind::kFloat) return fmt::format("f: {}", number);
  if (attr.kind == AttrKind::kBool && (number == 0 || number == 1))
    return fmt::format("b: {}", number == 1);
  return std::nullopt;
}

// Reports a called function's attr defaults that have the wrong type. This is checked at the call,
// because a bad default only matters when a call omits the attr.
void CheckDefaults(const Node& node, const NodeType& type, RuleContext& context) {
  for (const AttrDef& attr : type.op->attrs) {
    if (!attr.default_value || attr.kind == AttrKind::kNone || attr.Accepts(*attr.default_value) ||
        type.FindWritten(attr.name) != nullptr)
      continue;
    context
        .Report(node, context.Syntax(node).op().value_span(),
                fmt::format("attr {} of {} takes {}, but its default, which this call uses, has {}",
                            Quoted(attr.name), Printable(type.op_name), attr.type,
                            Given(*attr.default_value)))
        .WithNote(context.SignatureSpan(*type.callee, "attr", &attr - type.op->attrs.data()),
                  "the attr is declared here");
  }
}

void CheckAttrs(const Node& node, const NodeType& type, RuleContext& context) {
  if (type.op == nullptr) return;
  if (type.callee != nullptr && !type.callee->signature_damaged) CheckDefaults(node, type, context);
  for (const Attr* written : type.attrs) {
    const AttrDef* attr = type.op->FindAttr(written->name);
    const AttrValue& value = written->value;
    if (attr == nullptr || attr->kind == AttrKind::kNone || attr->Accepts(value)) continue;
    const bool is_placeholder = value.kind == AttrKind::kPlaceholder;
    if (is_placeholder && node.scope->function != nullptr) continue;
    const Span span = context.Syntax(node).AttrValueSpan(attr->name);
    if (is_placeholder) {
      context.Report(
          node, span,
          fmt::format(
              "attr {} is a placeholder, but placeholders are only allowed inside a function",
              Quoted(attr->name)));
      continue;
    }
    const std::string_view field = AttrKindField(attr->kind);
    Finding& finding =
        context.Report(node, span,
                       fmt::format("attr {} of {} takes {}, written {}, but has {}",
                                   Quoted(attr->name), Printable(type.op_name), attr->type,
                                   attr->is_list ? fmt::format("list {{ {} ... }}", field)
                                                 : fmt::format("in the field \"{}\"", field),
                                   Given(value)));
    if (const std::optional<std::string> text = Converted(*attr, value);
        text && context.instantiation == nullptr) {
      finding.WithFix(
          {"Change to " + Printable(*text, 60), {SetAttr(context, node, attr->name, *text)}});
    }
  }
}

}  // namespace

extern const Rule kRule{
    .code = "attr-type",
    .summary = "An attr's value is of the wrong kind.",
    .remedy =
        {.help =
             "write the value in the field of its kind, such as `i`, `f`, `s`, `type` or `list`"},
    .explanation =
        "TensorFlow does not convert attr values: `i: 1` is not a float, and a scalar is not a "
        "list. All items of a list must be of one kind. A `placeholder` value is only allowed "
        "inside a function.",
    .example =
        R"(node { name: "a" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "b" op: "LeakyRelu" input: "a" attr { key: "alpha" value { i: 1 } } }
)",
    .check_attrs = CheckAttrs,
    .check_opencv_net = ReportOpenCvFaults,
};

}  // namespace graphdef::rules::attr_type
