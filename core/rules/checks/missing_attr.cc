#include <map>

#include "core/rules/opencv.h"
#include "core/rules/rule_kit.h"

namespace graphdef::rules::missing_attr {
namespace {

// Infers the value of attr `name` (a dtype, a list of dtypes or a list length) from the node's
// inputs. Returns it as text, or nullopt if the inputs do not determine it.
std::optional<std::string> FromInputs(const NodeType& type, std::string_view name,
                                      const std::vector<DataInput>& inputs) {
  const std::span<const ArgDef> args = type.op->inputs;
  const int64_t lists = std::ranges::count_if(args, &ArgDef::is_list);
  // If the op has one list argument, its length is the number of inputs that the other arguments
  // leave over.
  const int64_t list_size = std::ssize(inputs) - (std::ssize(args) - lists);
  if (!type.inputs.known && (lists != 1 || list_size < 0)) return std::nullopt;
  int64_t begin = 0;
  for (size_t a = 0; a < args.size(); ++a) {
    const int64_t count = type.inputs.known   ? type.inputs.args[a].count
                          : args[a].is_list() ? list_size
                                              : 1;
    if (args[a].number_attr == name) return fmt::format("i: {}", count);
    std::string list;
    for (int64_t i = begin; i < std::min(begin + count, std::ssize(inputs)); ++i) {
      if (inputs[i].type == DataType::kUnknown) {
        if (args[a].type_list_attr == name) return std::nullopt;
        continue;
      }
      const std::string item = "type: " + DataTypeName(WithoutRef(inputs[i].type));
      if (args[a].type_attr == name) return item;
      list += item + ' ';
    }
    if (args[a].type_list_attr == name) return "list { " + list + '}';
    begin += count;
  }
  return std::nullopt;
}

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
  std::vector<DataInput> inputs;
  const bool has_inputs = ExpandDataInputs(node, inputs);
  Fix fix{.title = missing.size() == 1 ? "Add attr " + Quoted(missing[0]->name)
                                       : "Add the missing attrs",
          .safe = true};
  for (const AttrDef* attr : missing) {
    std::optional<std::string> value =
        has_inputs ? FromInputs(type, attr->name, inputs) : std::nullopt;
    if (const Tensor* tensor = type.TensorAttr("value");
        tensor != nullptr && attr->name == "dtype" && IsValueType(tensor->dtype)) {
      value = "type: " + DataTypeName(tensor->dtype);
    }
    // The fix is safe only if every value was inferred, and none is a stub.
    fix.safe &= value.has_value();
    fix.edits.push_back(
        SetAttr(context, node, attr->name, value.value_or(StartingValue(*attr, type))));
  }
  finding.WithFix(std::move(fix));
}

void CheckForOpenCv(const Node& node, const NodeType& type, RuleContext& context) {
  std::vector<std::string> names;
  for (const std::string_view name : MissingOpenCvAttrs(type)) names.push_back(Quoted(name));
  if (names.empty()) return;
  context.Report(node, context.Syntax(node).op().value_span(),
                 fmt::format("OpenCV's {} needs attr{} {}", type.op_name,
                             names.size() > 1 ? "s" : "", Joined(names)));
}

void CheckAttrs(const Node& node, const NodeType& type, RuleContext& context) {
  if (context.is_opencv()) return CheckForOpenCv(node, type, context);
  if (type.op == nullptr) return;
  std::vector<const AttrDef*> missing;
  std::vector<std::string> names;
  for (const AttrDef& attr : type.op->attrs) {
    if (attr.default_value || type.FindWritten(attr.name) != nullptr) continue;
    missing.push_back(&attr);
    names.push_back(fmt::format("{} ({})", Quoted(attr.name), Printable(attr.type)));
  }
  if (missing.empty()) return;
  Finding& finding = context.Report(
      node, context.Syntax(node).op().value_span(),
      fmt::format("{} needs attr{} {}, which {} does not set", Printable(type.op_name),
                  names.size() > 1 ? "s" : "", Joined(names),
                  node.name().empty() ? "this node" : Quoted(node.name())));
  for (const Attr* written : type.attrs) {
    const AttrDef* meant = LikelyAttr(type, written->name);
    if (std::ranges::find(missing, meant) == missing.end()) continue;
    const Span key = context.Syntax(node).AttrKeySpan(written->name);
    finding.message += fmt::format("; is {} misspelt?", Quoted(written->name));
    finding.WithNote(key, "this attr is unknown").WithFix(ChangeTo(key, meant->name));
    return;
  }
  if (context.options().fixes) OfferAttrs(finding, node, type, missing, context);
}

}  // namespace

extern const Rule kRule{
    .code = "missing-attr",
    .summary = "An attr without a default is not set.",
    .explanation =
        "TensorFlow never infers an attr from the inputs, not even `T` or `N`. OpenCV requires "
        "attrs only on LeakyRelu, Squeeze, PriorBox and DetectionOutput.",
    .example =
        R"(node { name: "a" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "b" op: "Neg" input: "a" }
)",
    .for_opencv = true,
    .check_attrs = CheckAttrs,
};

}  // namespace graphdef::rules::missing_attr
