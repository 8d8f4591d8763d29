#include "core/graph/ref_ops.h"
#include "core/rules/opencv.h"
#include "core/rules/remedies.h"
#include "core/rules/rule_kit.h"
#include "core/rules/targets.h"
#include "core/schema/attr_limits.h"

namespace graphdef::rules::type_mismatch {
namespace {

constexpr Remedy kNeedsVariable{
    .help =
        "if freezing made a constant of this variable, freeze the original model again with "
        "`graphdef-ls edit freeze`, which names any op that updates it"};

bool IsMismatch(const DataInput& input, DataType expected) {
  return input.type != DataType::kUnknown && expected != DataType::kUnknown &&
         !Feeds(input.type, expected);
}

std::string Reason(const NodeType& type, const ArgDef& arg) {
  const std::string_view attr = arg.type_list_attr.empty() ? arg.type_attr : arg.type_list_attr;
  if (attr.empty() || arg.type != DataType::kUnknown) return "";
  if (type.FindWritten(attr) != nullptr) return fmt::format(" (from attr {})", Printable(attr));
  return fmt::format(" (the default of attr {}, which is not set)", Printable(attr));
}

// Offers a fix that sets the argument's type attr to `given`, provided that the op allows that type
// and all inputs typed by the attr have it.
void OfferAttr(Finding& finding, const Node& node, const ArgDef& arg, DataType given,
               const std::vector<DataInput>& inputs, RuleContext& context) {
  const NodeType& type = *node.type;
  const AttrDef* attr = type.op->FindAttr(arg.type_attr);
  if (attr == nullptr || FirstForbiddenItem(*attr, {&given, 1, AttrKind::kType})) return;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (type.inputs.ArgAt(i)->def->type_attr == arg.type_attr && IsMismatch(inputs[i], given))
      return;
  }
  finding.WithFix({fmt::format("Set {} to {}", Printable(attr->name), DataTypeName(given)),
                   {SetAttr(context, node, attr->name, "type: " + DataTypeName(given))}});
}

// Offers a fix that inserts a Cast before this input, and before later inputs with the same
// mismatch, which share this finding.
void OfferCast(Finding& finding, const Node& node, const std::vector<DataInput>& inputs,
               size_t position, RuleContext& context) {
  const Ports& ports = node.type->inputs;
  const DataType given = WithoutRef(inputs[position].type);
  const DataType expected = ports.TypeAt(position);
  if (ElementSize(given) == 0 || ElementSize(expected) == 0) return;
  const size_t end = ports.ArgAt(position)->def->type_attr.empty() ? position + 1 : inputs.size();
  const std::string attrs = AttrEntryText("DstT", "type: " + DataTypeName(expected)) + ' ' +
                            AttrEntryText("SrcT", "type: " + DataTypeName(given));
  Fix fix{"Insert a Cast to " + ShortDataTypeName(expected)};
  int serial = 0;
  for (size_t i = position; i < end; ++i) {
    if (WithoutRef(inputs[i].type) != given || ports.TypeAt(i) != expected) continue;
    const Reference& input = *inputs[i].reference;
    if (Resolve(input).count != 1) return;
    std::string name;
    do {
      name = fmt::format("{}/Cast{}", node.name(), serial == 0 ? "" : fmt::format("_{}", serial));
      ++serial;
    } while (node.scope->FindNode(name) != nullptr);
    const std::string rest =
        fmt::format("input: {} {}", StringLiteral(ToString(SpellingOf(input))), attrs);
    fix.edits.push_back(
        InsertNodeBefore(context.document(), context.Syntax(node), NodeFields(name, "Cast", rest)));
    fix.edits.push_back({context.SpanOf(input),
                         StringLiteral(node.scope->function != nullptr ? name + ":y:0" : name)});
  }
  finding.WithFix(std::move(fix));
}

void Report(const Node& node, const NodeType& type, const std::vector<DataInput>& inputs,
            size_t position, RuleContext& context) {
  const DataInput& input = inputs[position];
  const ArgDef& arg = *type.inputs.ArgAt(position)->def;
  const DataType expected = type.inputs.TypeAt(position);
  const bool lacks_ref = WithRef(input.type) == expected;
  Finding& finding = context.Report(
      *input.reference,
      fmt::format(
          "{} is {}, but input {} of {} takes {}{}", Quoted(ToString(SpellingOf(*input.reference))),
          ShortDataTypeName(input.type), Quoted(arg.name), Printable(type.op_name),
          ShortDataTypeName(expected),
          lacks_ref
              ? ": it needs the variable itself, not a value read from it or a frozen constant"
              : Reason(type, arg)));
  if (input.node != nullptr)
    finding.WithNote(context.SpanOf(*input.node), Quoted(input.node->name()) + " is defined here");
  if ((lacks_ref && node.scope->function == nullptr && !NonRefEquivalent(type.op_name).empty()) ||
      std::ranges::count(FrozenHandleInputs(node), position) > 0) {
    finding.WithRemedy(remedies::kFixRefOps);
  } else if (lacks_ref || expected == DataType::kResource) {
    finding.WithRemedy(kNeedsVariable);
  }
  if (IsRef(expected) || context.instantiation != nullptr || !context.options().fixes) return;
  OfferAttr(finding, node, arg, WithoutRef(input.type), inputs, context);
  OfferCast(finding, node, inputs, position, context);
}

void CheckNode(const Node& node, const NodeType& type, RuleContext& context) {
  thread_local std::vector<DataInput> inputs;
  if (!type.inputs.known || node.input_count == 0 ||
      !ExpandDataInputs(node, inputs, context.instantiation) ||
      std::ssize(inputs) != type.inputs.size())
    return;
  // The (given, expected) pairs already reported, so that a wrong type attr gives one finding and
  // not one per input.
  std::vector<std::pair<DataType, DataType>> reported;
  for (const ArgRange& arg : type.inputs.args) {
    for (int64_t i = 0; i < arg.count; ++i) {
      const DataInput& input = inputs[arg.begin + i];
      if (!IsMismatch(input, arg.TypeAt(i))) continue;
      const std::pair types(WithoutRef(input.type), WithoutRef(arg.TypeAt(i)));
      if (!arg.def->type_attr.empty()) {
        if (std::ranges::find(reported, types) != reported.end()) continue;
        reported.push_back(types);
      }
      Report(node, type, inputs, arg.begin + i, context);
    }
  }
}

// Reports a type attr that a target ignores, when the input that it describes has another dtype
// there. A target that refuses the attr is reported by unknown-attr.
void CheckAttrs(const Node& node, const NodeType& type, RuleContext& context) {
  if (type.origin != OpOrigin::kRegistered) return;
  const std::optional<Refusal> refusal =
      FindRefusal(context.options(), [&](const Release& release) -> std::optional<bool> {
        const OpDef* op = SignatureIn(release, type, context);
        if (op == nullptr || !release.ignores_unknown_attrs) return std::nullopt;
        return FindRetypedInput(type, *op).has_value();
      });
  if (!refusal) return;
  const RetypedInput input =
      *FindRetypedInput(type, *SignatureIn(*refusal->release, type, context));
  const auto keeps_types = [&](const OpDef& op) { return !FindRetypedInput(type, op); };
  refusal->Grade(
      context.Report(node, context.Syntax(node).op().value_span(),
                     fmt::format("input {} of {} takes {}{}, not {}{}", Quoted(input.arg->name),
                                 Printable(type.op_name), ShortDataTypeName(input.expected),
                                 refusal->where, ShortDataTypeName(input.given),
                                 refusal->WayOut("allows it", type.op_name, keeps_types))));
}

void CheckScope(const Scope& scope, RuleContext& context) {
  const Reference* list = FirstUnexpandedList(scope, context.instantiation);
  if (list == nullptr) return;
  context
      .Report(*list,
              fmt::format("this list gives the node more than {} inputs, so dtypes, shapes "
                          "and placement are not checked for it or for others like it in "
                          "this function; name each tensor by its index to have them checked",
                          kMaxExpandedInputs))
      .AsLimitNotice();
}

}  // namespace

extern const Rule kRule{
    .code = "type-mismatch",
    .summary = "An input's dtype is not the one that the op expects.",
    .remedy =
        {.help =
             "correct the node's type attr, or insert a Cast; editors offer both as quick fixes"},
    .explanation =
        "TensorFlow converts nothing and never infers an attr from the inputs, so a type attr"
        " that is left out has its default. A ref (`float_ref`) may feed a plain input, but a"
        " plain value cannot feed a ref input.",
    .example =
        R"(node { name: "a" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "b" op: "Neg" input: "a" attr { key: "T" value { type: DT_INT32 } } }
)",
    .check_attrs = CheckAttrs,
    .check_node = CheckNode,
    .check_scope = CheckScope,
    .check_opencv_net = ReportOpenCvFaults,
};

}  // namespace graphdef::rules::type_mismatch
