#include "core/rules/opencv.h"
#include "core/rules/rule_kit.h"

namespace graphdef::rules::input_count {
namespace {

std::string Expected(const Ports& inputs) {
  constexpr size_t kShown = 12;
  std::vector<std::string> args;
  for (const ArgRange& arg : inputs.args.first(std::min(inputs.args.size(), kShown))) {
    std::string& text = args.emplace_back(Printable(arg.def->name));
    if (!arg.def->number_attr.empty())
      text += fmt::format(": {} = {}", Printable(arg.def->number_attr), arg.count);
    if (!arg.def->type_list_attr.empty())
      text +=
          fmt::format(": {} in {}", Counted(arg.count, "type"), Printable(arg.def->type_list_attr));
  }
  if (args.empty()) return "no data inputs";
  const size_t others = inputs.args.size() - args.size();
  return fmt::format("{} ({}{})", Counted(inputs.size(), "data input"), Joined(args),
                     others > 0 ? fmt::format(" and {} more", others) : "");
}

// If the op has exactly one list input and an attr such as N gives its length, offers a fix that
// sets the attr to match the number of inputs given.
void OfferCount(Finding& finding, const Node& node, const NodeType& type, int64_t given,
                RuleContext& context) {
  const auto is_list = [](const ArgRange& arg) { return arg.def->is_list(); };
  if (type.inputs.list_count != 1 || node.type->has_placeholders) return;
  const ArgRange& list = *std::ranges::find_if(type.inputs.args, is_list);
  const AttrDef* attr = type.op->FindAttr(list.def->number_attr);
  const int64_t count = list.count + given - type.inputs.size();
  if (attr == nullptr || count < attr->minimum.value_or(0)) return;
  finding.WithFix({fmt::format("Set {} to {}", Printable(attr->name), count),
                   {SetAttr(context, node, attr->name, fmt::format("i: {}", count))}});
}

void CheckNode(const Node& node, const NodeType& type, RuleContext& context) {
  if (!type.inputs.known) return;
  const int64_t expected = type.inputs.size();
  int64_t given = 0;
  const Reference* surplus = nullptr;
  const Reference* straddler = nullptr;
  for (const Reference& input : node.inputs()) {
    if (!input.is_data()) continue;
    int64_t count = 1;
    if (node.scope->function != nullptr && input.index < 0) {
      const Source source = Resolve(input, context.instantiation);
      if (!source.found()) return;
      count = source.count;
      if (count > 1 && straddler == nullptr &&
          type.inputs.ArgAt(given) != type.inputs.ArgAt(given + count - 1))
        straddler = &input;
    }
    given += count;
    if (given > expected && surplus == nullptr) surplus = &input;
  }
  if (given != expected) {
    const Span span =
        surplus != nullptr ? context.SpanOf(*surplus) : context.Syntax(node).op().value_span();
    OfferCount(context.Report(node, span,
                              fmt::format("{} takes {}, but {} has {}", Printable(type.op_name),
                                          Expected(type.inputs), Quoted(node.name()), given)),
               node, type, given, context);
  } else if (straddler != nullptr) {
    context.Report(*straddler,
                   fmt::format("{} refers to several tensors, which cannot be spread over two "
                               "arguments of {}; name them one by one",
                               Quoted(ToString(SpellingOf(*straddler))), Printable(type.op_name)));
  }
}

}  // namespace

extern const Rule kRule{
    .code = "input-count",
    .summary = "A node has too few or too many data inputs.",
    .remedy = {.help = "add or remove inputs, or correct the attr that gives a list's length"},
    .explanation =
        "A list argument takes as many tensors as its attr (`N`, or a list of types) says. "
        "Control inputs do not count. In a function body `node:output_name` refers to all the "
        "tensors of that output, and they must all go into one argument.",
    .example =
        R"(node { name: "a" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "sum" op: "AddV2" input: "a" attr { key: "T" value { type: DT_FLOAT } } }
)",
    .check_node = CheckNode,
    .check_opencv_net = ReportOpenCvFaults,
};

}  // namespace graphdef::rules::input_count
