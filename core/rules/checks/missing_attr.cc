#include <functional>
#include <map>

#include "core/rewrite/node_comments.h"
#include "core/rules/attr_inference.h"
#include "core/rules/opencv.h"
#include "core/rules/rule_kit.h"
#include "core/rules/targets.h"

namespace graphdef::rules::missing_attr {
namespace {

// Returns the text of a stub value of the attr's type, which the user is expected to edit.
std::string StartingValue(const AttrDef& attr, const NodeType& type) {
  const DataType dtype =
      type.Type("dtype") != DataType::kUnknown ? type.Type("dtype") : DataType::kFloat;
  std::string item;
  if (attr.allowed.size > 0) {
    const bool takes_float = std::ranges::count(attr.allowed.types(), DataType::kFloat) > 0;
    item = takes_float ? "type: DT_FLOAT"
                       : AttrValueText({attr.allowed.items, 1, attr.allowed.kind}).value_or("");
  } else if (attr.kind == AttrKind::kInt) {
    item = fmt::format("i: {}", attr.is_list ? 1 : attr.minimum.value_or(0));
  } else if (attr.kind == AttrKind::kTensor) {
    item = fmt::format("tensor {{ dtype: {} tensor_shape {{ }} }}", DataTypeName(dtype));
  } else {
    static const std::map<AttrKind, std::string_view> kBlank = {
        {AttrKind::kString, "s: \"\""},
        {AttrKind::kFloat, "f: 0"},
        {AttrKind::kBool, "b: false"},
        {AttrKind::kType, "type: DT_FLOAT"},
        {AttrKind::kShape, "shape { unknown_rank: true }"},
        {AttrKind::kFunc, "func { name: \"\" }"}};
    item = kBlank.contains(attr.kind) ? kBlank.at(attr.kind) : "";
  }
  if (!attr.is_list) return item;
  std::string list = "list { ";
  for (int64_t i = 0; i < std::min<int64_t>(attr.minimum.value_or(0), 8); ++i) list += item + ' ';
  return list + '}';
}

void OfferAttrs(Finding& finding, const Node& node, const NodeType& type,
                const std::vector<const AttrDef*>& missing, RuleContext& context) {
  Fix fix{.title = missing.size() == 1 ? "Add attr " + Quoted(missing[0]->name)
                                       : "Add the missing attrs",
          .safe = true};
  const Span closing_comments = NodeComments(context.Syntax(node)).last_line().above;
  for (const AttrDef* attr : missing) {
    std::optional<InferredAttr> inferred = InferAttr(node, *attr, context);
    // A target may require an attr that has a default in later releases.
    if (const AttrValue* by_default = type.Find(attr->name)) {
      if (std::optional<std::string> text = AttrValueText(*by_default))
        inferred = {.value = std::move(*text), .is_certain = true};
    }
    fix.safe &= inferred && inferred->is_certain;
    TextEdit edit =
        SetAttr(context, node, attr->name, inferred ? inferred->value : StartingValue(*attr, type));
    // Comments just above the closing brace would otherwise seem to be about the new attr.
    if (edit.span.begin == closing_comments.end && edit.text.ends_with('\n'))
      edit.span = {closing_comments.begin, closing_comments.begin};
    fix.edits.push_back(std::move(edit));
  }
  finding.WithFix(std::move(fix));
}

void CheckAttrs(const Node& node, const NodeType& type, RuleContext& context) {
  if (type.op == nullptr) return;
  const auto is_missing = [&](const AttrDef& attr) {
    return !attr.default_value && type.FindWritten(attr.name) == nullptr;
  };
  const auto lacks_any = [&](const OpDef& op) { return std::ranges::any_of(op.attrs, is_missing); };
  const std::optional<Refusal> refusal = FindRefusalOfOp(type, context, lacks_any);
  if (!refusal) return;
  std::vector<const AttrDef*> missing;
  std::vector<std::string> names;
  for (const AttrDef& attr : refusal->op->attrs) {
    if (!is_missing(attr)) continue;
    missing.push_back(&attr);
    names.push_back(fmt::format("{} ({})", Quoted(attr.name), Printable(attr.type)));
  }
  Finding& finding = context.Report(
      node, context.Syntax(node).op().value_span(),
      fmt::format(
          "{} needs attr{} {}{}, which {} does not set{}", Printable(type.op_name),
          names.size() > 1 ? "s" : "", Joined(names), refusal->where,
          node.name().empty() || refusal->release != nullptr ? "this node" : Quoted(node.name()),
          refusal->WayOut("does without", type.op_name, std::not_fn(lacks_any))));
  refusal->Grade(finding);
  for (const Attr* written : type.attrs) {
    const AttrDef* meant = LikelyAttr(type, written->name);
    if (meant == nullptr ||
        std::ranges::find(missing, meant->name, &AttrDef::name) == missing.end())
      continue;
    const Span key = context.Syntax(node).AttrKeySpan(written->name);
    finding.message += fmt::format("; is {} misspelt?", Quoted(written->name));
    finding.WithNote(key, "this attr is unknown").WithFix(ChangeTo(key, meant->name));
    return;
  }
  if (context.options().fixes && context.instantiation == nullptr)
    OfferAttrs(finding, node, type, missing, context);
}

}  // namespace

extern const Rule kRule{
    .code = "missing-attr",
    .summary = "An attr without a default is not set.",
    .remedy =
        {.help =
             "add the attr; editors offer a quick fix that infers its value where the inputs tell"},
    .explanation =
        "TensorFlow never infers an attr from the inputs, not even `T` or `N`. OpenCV requires "
        "attrs only on LeakyRelu, Squeeze, PriorBox and DetectionOutput.",
    .example =
        R"(node { name: "a" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "b" op: "Neg" input: "a" }
)",
    .check_attrs = CheckAttrs,
    .check_opencv_net = ReportOpenCvFaults,
};

}  // namespace graphdef::rules::missing_attr
