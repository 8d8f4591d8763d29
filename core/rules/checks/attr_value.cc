#include <functional>

#include "core/rewrite/older_forms.h"
#include "core/rules/bound_attrs.h"
#include "core/rules/opencv.h"
#include "core/rules/rule_kit.h"
#include "core/rules/targets.h"
#include "core/schema/attr_limits.h"

namespace graphdef::rules::attr_value {
namespace {

std::string_view ShapeFault(const Shape& shape) {
  if (shape.unknown_rank && !shape.dims.empty()) return "it has both unknown_rank and dimensions";
  if (std::ranges::any_of(shape.dims, [](int64_t dim) { return dim < -1; }))
    return "each dimension must be 0 or more, or -1 if unknown";
  if (shape.dims.size() > Shape::kMaxRank) return "it has more than 254 dimensions";
  const bool fully_known = !shape.unknown_rank && std::ranges::count(shape.dims, -1) == 0;
  return fully_known && !shape.element_count() ? "it has 2^63 elements or more" : "";
}

bool IsOutOfLimits(const OpDef& op, std::string_view name, const AttrValue& value) {
  const AttrDef* attr = op.FindAttr(name);
  return attr != nullptr && attr->Accepts(value) &&
         (FirstForbiddenItem(*attr, value) || IsBelowMinimum(*attr, value));
}

std::string FirstAllowing(const NodeType& type, std::string_view name, const AttrValue& value,
                          const Refusal& refusal) {
  return refusal.WayOut("allows it", type.op_name, [&](const OpDef& op) {
    return op.FindAttr(name) != nullptr && !IsOutOfLimits(op, name, value);
  });
}

void ReportForbidden(const Node& node, const NodeType& type, const AttrDef& attr,
                     const AttrValue& value, size_t index, const Refusal& refusal,
                     RuleContext& context) {
  std::vector<std::string> allowed;
  for (const DataType dtype : attr.allowed.types()) allowed.push_back(DataTypeName(dtype));
  for (const std::string_view text : attr.allowed.strings()) allowed.push_back(Quoted(text));
  const bool is_type = value.kind == AttrKind::kType;
  const std::string why = is_type && IsRef(value.types()[index]) ? "an attr never holds a ref type"
                          : allowed.empty()                      ? "that is not a type"
                                            : "it takes " + Joined(allowed, ", ", 24);
  Finding& finding = context.Report(
      node, context.Syntax(node).AttrValueSpan(attr.name),
      fmt::format("attr {} of {} cannot be {}{}: {}{}", Quoted(attr.name), Printable(type.op_name),
                  is_type ? DataTypeName(value.types()[index]) : Quoted(value.strings()[index]),
                  refusal.where, why, FirstAllowing(type, attr.name, value, refusal)));
  refusal.Grade(finding);
  if (is_type || value.is_list || context.instantiation != nullptr) return;
  Speller speller(value.strings()[0]);
  for (const std::string_view text : attr.allowed.strings()) speller.Consider(text);
  if (!speller.best().empty()) finding.WithFix(ChangeTo(finding.span, speller.best()));
}

// Reports a dtype that is newer than a target, even if the op takes any dtype.
void CheckDataTypesExist(const Node& node, const NodeType& type, const Attr& written,
                         RuleContext& context) {
  for (const DataType dtype : written.value.types()) {
    const std::optional<Refusal> refusal =
        FindRefusal(context.options(), [&](const Release& release) -> std::optional<bool> {
          const OpDef* op = SignatureIn(release, type, context);
          if (op == nullptr || op->FindAttr(written.name) == nullptr) return std::nullopt;
          return !release.HasDataType(dtype);
        });
    if (!refusal) continue;
    const auto has_it = [&](const Release& release) { return release.HasDataType(dtype); };
    refusal->Grade(context.Report(node, context.Syntax(node).AttrValueSpan(written.name),
                                  fmt::format("there is no dtype {}{}{}", DataTypeName(dtype),
                                              refusal->where, refusal->WayOut("has it", has_it))));
    return;
  }
}

void CheckLimits(const Node& node, const NodeType& type, const Attr& written,
                 RuleContext& context) {
  const AttrValue& value = written.value;
  const std::optional<Refusal> refusal = FindRefusalOfOp(
      type, context, [&](const OpDef& op) { return IsOutOfLimits(op, written.name, value); });
  if (!refusal) return CheckDataTypesExist(node, type, written, context);
  const AttrDef& attr = *refusal->op->FindAttr(written.name);
  if (const std::optional<size_t> index = FirstForbiddenItem(attr, value))
    return ReportForbidden(node, type, attr, value, *index, *refusal, context);
  const std::string what =
      attr.is_list ? fmt::format("needs at least {}{}, but has {}", Counted(*attr.minimum, "item"),
                                 refusal->where, value.size)
                   : fmt::format("must be at least {}{}, but is {}", *attr.minimum, refusal->where,
                                 value.ints()[0]);
  refusal->Grade(
      context.Report(node, context.Syntax(node).AttrValueSpan(attr.name),
                     fmt::format("attr {} of {} {}{}", Quoted(attr.name), Printable(type.op_name),
                                 what, FirstAllowing(type, attr.name, value, *refusal))));
}

void CheckLowering(const Node& node, const NodeType& type, RuleContext& context) {
  if (context.options().targets.empty() || type.Bool(kLoweringAttr) != true) return;
  const auto fails = [&](const Release& release) { return FailsToLower(release, type.op_name); };
  const std::optional<Refusal> refusal =
      FindRefusal(context.options(), [&](const Release& release) -> std::optional<bool> {
        if (SignatureIn(release, type, context) == nullptr) return std::nullopt;
        return fails(release);
      });
  if (!refusal) return;
  // A function's body is lowered only if a partitioned call runs it.
  const Severity severity = node.scope->function != nullptr ? Severity::kWarning : Severity::kError;
  refusal->Grade(
      context
          .Report(node, context.Syntax(node).AttrValueSpan(kLoweringAttr),
                  fmt::format("attr {} of {} cannot be true{}: a session there fails to lower any "
                              "op but If and While{}{}",
                              Quoted(kLoweringAttr), type.op_name, refusal->where,
                              refusal->WayOut("allows it", std::not_fn(fails)), kRetargetAdvice))
          .As(severity));
}

void CheckAttrs(const Node& node, const NodeType& type, RuleContext& context) {
  if (type.op == nullptr) return;
  CheckLowering(node, type, context);
  for (const Attr* written : type.attrs) {
    CheckLimits(node, type, *written, context);
    if (written->value.shapes().empty()) continue;
    const AttrDef* attr = type.op->FindAttr(written->name);
    if (attr == nullptr || !attr->Accepts(written->value)) continue;
    for (const Shape& shape : written->value.shapes()) {
      const std::string_view fault = ShapeFault(shape);
      if (fault.empty()) continue;
      context.Report(
          node, context.Syntax(node).AttrValueSpan(attr->name),
          fmt::format("attr {} of {} cannot be {}: {}", Quoted(attr->name), Printable(type.op_name),
                      Printable(ToString({false, shape.dims}), 80), fault));
      break;
    }
  }
}

// Returns the first placeholder in `value` that names an attr which `function` does not declare and
// no caller passes.
std::optional<std::string_view> Unbound(const AttrValue& value, const Function& function,
                                        BoundAttrs& bound) {
  if (value.kind == AttrKind::kPlaceholder && !bound.Has(function, value.placeholder()))
    return value.placeholder();
  for (const FuncValue& func : value.funcs()) {
    for (const Attr& attr : func.attrs) {
      if (const auto name = Unbound(attr.value, function, bound)) return name;
    }
  }
  return std::nullopt;
}

void CheckGraph(const Graph& graph, RuleContext& context) {
  BoundAttrs bound(graph);
  for (const Function* function : graph.functions) {
    for (const Node* node : function->scope.nodes) {
      if (!node->type->has_placeholders || node->damaged) continue;
      for (const Attr* attr : node->type->attrs) {
        const std::optional<std::string_view> name = Unbound(attr->value, *function, bound);
        if (!name) continue;
        Speller speller(*name);
        for (const AttrDef& declared : function->signature.attrs) speller.Consider(declared.name);
        context.Report(
            *node, context.Syntax(*node).AttrValueSpan(attr->name),
            fmt::format("placeholder {} gets no value: function {} declares no such attr, and no "
                        "caller gives one{}",
                        Quoted(*name), Quoted(function->name()), DidYouMean(speller.best())));
      }
    }
  }
}

}  // namespace

extern const Rule kRule{
    .code = "attr-value",
    .summary = "An attr has a value that the op does not allow.",
    .remedy = {.help = "give the attr a value that the op allows"},
    .explanation =
        "A type or string is not among the allowed ones, a number or a list's length is below"
        " the minimum, a shape is impossible, or a function's `placeholder` names an attr "
        "that neither its signature declares nor any caller gives. With a `--target` up to 1.14, "
        "it also reports `_lower_using_switch_merge` on an op that such a session cannot lower; in "
        "a function that is a warning.",
    .example =
        R"(node { name: "a" op: "Placeholder" attr { key: "dtype" value { type: DT_INT32 } } }
node { name: "b" op: "Sqrt" input: "a" attr { key: "T" value { type: DT_INT32 } } }
)",
    .check_attrs = CheckAttrs,
    .check_graph = CheckGraph,
    .check_opencv_net = ReportOpenCvFaults,
};

}  // namespace graphdef::rules::attr_value
