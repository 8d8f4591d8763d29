#include "core/rules/opencv.h"
#include "core/rules/remedies.h"
#include "core/rules/rule_kit.h"

namespace graphdef::rules::unknown_input {
namespace {

void SuggestNode(Finding& finding, const Reference& input, RuleContext& context) {
  const Scope& scope = *input.user->scope;
  InputSpelling spelling = SpellingOf(input);
  const std::string suggestion = context.suggester().InputName(input);
  spelling.name = suggestion;
  Suggest(finding, context, scope, suggestion, ToString(spelling));
}

void OfferPlaceholder(Finding& finding, const Reference& input, const NodeType& type,
                      RuleContext& context) {
  const Node& node = *input.user;
  const std::string_view name = input.symbol->name();
  if (node.scope->function != nullptr || !input.is_data() || input.index > 0 ||
      !IsValidNodeName(name))
    return;
  // Control inputs come last, so this input's index is also its index among the data inputs.
  DataType dtype = type.inputs.TypeAt(&input - node.references);
  if (IsRef(dtype)) return;
  if (dtype == DataType::kUnknown) dtype = DataType::kFloat;
  const std::string fields =
      NodeFields(name, "Placeholder", AttrEntryText("dtype", "type: " + DataTypeName(dtype)));
  finding.WithFix({"Create a Placeholder " + Quoted(name),
                   {InsertNodeBefore(context.document(), context.Syntax(node), fields)}});
}

// Checks an input that the text graph does not define. OpenCV then looks in the binary weights
// file, but takes only constants from there.
void CheckForOpenCv(const Reference& input, RuleContext& context) {
  const std::string_view name = input.symbol->name();
  const bool is_first = &input == input.user->references;
  const Weights* weights = context.options().weights.get();
  if (weights == nullptr) {
    // The lone input of a convolution is probably its kernel, and input-count says what is missing.
    const bool has_lost_data =
        input.user->input_count == 1 &&
        (input.user->op() == "Conv2D" || input.user->op() == "DepthwiseConv2dNative");
    if (!is_first || has_lost_data) return;
    const bool may_be_weight = MayStartWithWeight(input.user->op());
    Finding& finding = context.Report(
        input,
        fmt::format("no node is named {}{}", Quoted(name),
                    may_be_weight
                        ? ", so it must be a constant in the weights file (check with --weights)"
                        : ", and OpenCV takes only constants from the weights file"));
    SuggestNode(finding.As(may_be_weight ? Severity::kWarning : Severity::kError), input, context);
    return;
  }
  if (const auto it = weights->find(name); it != weights->end()) {
    if (it->second.is_constant) return;
    context.Report(input, fmt::format("{} is only in the weights file, where its op is {}, but "
                                      "OpenCV takes only constants from there; "
                                      "name the constant itself, or add the node to this file",
                                      Quoted(name), Printable(it->second.op)));
    return;
  }
  Finding& finding = context.Report(
      input, "neither this file nor the weights file has a node named " + Quoted(name));
  // A weight is often named much like its layer, so the closer of the two names is suggested. On a
  // tie, a first input is probably data and a later one a weight.
  const std::string node = context.suggester().InputName(input);
  const std::string weight = context.suggester().WeightName(*weights, name);
  Speller speller(name);
  for (const std::string* candidate : {is_first ? &node : &weight, is_first ? &weight : &node}) {
    if (!candidate->empty()) speller.Consider(*candidate);
  }
  InputSpelling spelling = SpellingOf(input);
  spelling.name = speller.best();
  Suggest(finding, context, *input.user->scope, speller.best(), ToString(spelling));
}

void CheckNode(const Node& node, const NodeType& type, RuleContext& context) {
  for (const Reference& input : node.inputs()) {
    if (input.symbol->is_defined() || input.malformed) continue;
    const Source source = Resolve(input, context.instantiation);
    if (source.status != Source::kUnknownName ||
        IsExternal(*node.scope, input.symbol->name(), context.options()))
      continue;
    if (context.is_opencv()) {
      if (input.is_data()) CheckForOpenCv(input, context);
      continue;
    }
    Finding& finding = context.Report(input, WhyUnresolved(source, SpellingOf(input), *node.scope));
    if (node.scope->function == nullptr) finding.WithRemedy(remedies::kExternal);
    SuggestNode(finding, input, context);
    if (context.options().fixes) OfferPlaceholder(finding, input, type, context);
  }
}

}  // namespace

extern const Rule kRule{
    .code = "unknown-input",
    .summary = "An input names no node.",
    .remedy = {.help = "correct the name, or add the node"},
    .explanation =
        "A function body sees its own nodes and arguments, never the graph's. Declare inputs "
        "that live in another graph with `--external`. In an OpenCV graph only a node's first"
        " input must be in the text; the others are checked when `--weights` names the binary"
        " file.",
    .example = R"(node { name: "conv_1" op: "NoOp" }
node { name: "done" op: "NoOp" input: "^conv1" }
)",
    .for_opencv = true,
    .check_node = CheckNode,
    .check_opencv_net = ReportOpenCvFaults,
};

}  // namespace graphdef::rules::unknown_input
