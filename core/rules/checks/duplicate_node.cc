#include <cstdlib>

#include "core/rules/rule_kit.h"

namespace graphdef::rules::duplicate_node {
namespace {

// Returns the argument for which TensorFlow generates a node called `name`, or null. Argument x
// gets the node x + `suffix`; a list gets one node per item, ending in _0, _1 and so on.
const ArgRange* ArgumentBehind(std::string_view name, const Ports& ports, std::string_view suffix) {
  for (const ArgRange& arg : ports.args) {
    if (!name.starts_with(arg.def->name) || !name.substr(arg.def->name.size()).starts_with(suffix))
      continue;
    const std::string_view rest = name.substr(arg.def->name.size() + suffix.size());
    if (arg.count == 1 && rest.empty()) return &arg;
    const int64_t index = rest.empty() ? -1 : std::atoll(std::string(rest.substr(1)).c_str());
    if (arg.count > 1 && index >= 0 && index < arg.count && rest == fmt::format("_{}", index))
      return &arg;
  }
  return nullptr;
}

std::string ReturnNodeMessage(std::string_view name, const ArgRange& output) {
  return fmt::format("TensorFlow gives the name {} to the node that returns output {}",
                     Quoted(name), Quoted(output.def->name));
}

void CheckAgainstSignature(const Node& node, const Function& function, RuleContext& context) {
  const Instantiation* instance = context.instantiation;
  const ArgRange* input =
      instance != nullptr ? ArgumentBehind(node.name(), instance->arguments(), "") : nullptr;
  if (node.symbol->argument >= 0 || input != nullptr) {
    const size_t index =
        input != nullptr ? input->def - function.signature.inputs.data() : node.symbol->argument;
    context
        .Report(node, context.SpanOf(node),
                Quoted(node.name()) + " is already the name of an input of this function")
        .WithNote(context.SignatureSpan(function, "input_arg", index),
                  "the input is declared here");
  } else if (node.name().find("_RetVal") != std::string_view::npos) {
    const ArgRange* output = ArgumentBehind(
        node.name(), instance != nullptr ? instance->results() : function.results, "_RetVal");
    if (output == nullptr) return;
    context.Report(node, context.SpanOf(node), ReturnNodeMessage(node.name(), *output));
  }
}

void CheckAgainstWeights(const Node& node, const NodeType& type, RuleContext& context) {
  if (type.op_name != "Const" || type.FindWritten("value") == nullptr) return;
  const Weights& weights = *context.options().weights;
  const auto it = weights.find(node.name());
  if (it == weights.end() || !it->second.is_constant) return;
  context.Report(node, context.SpanOf(node),
                 fmt::format("the weights file also defines {}, and OpenCV refuses a constant that "
                             "is in both; remove it here",
                             Quoted(node.name())));
}

void CheckNode(const Node& node, const NodeType& type, RuleContext& context) {
  if (node.name().empty()) return;
  if (const Node* first = node.symbol->node; first != &node) {
    context
        .Report(node, context.SpanOf(node),
                fmt::format("another node is already named {}", Quoted(node.name())))
        .WithNote(context.SpanOf(*first), "the first is here");
  } else if (node.scope->function != nullptr) {
    CheckAgainstSignature(node, *node.scope->function, context);
  } else if (context.is_opencv() && context.options().weights != nullptr) {
    CheckAgainstWeights(node, type, context);
  }
}

void CheckInputNames(const Scope& scope, RuleContext& context) {
  const Function* function = scope.function;
  if (function == nullptr || function->signature_damaged) return;
  const Instantiation* instance = context.instantiation;
  const std::span<const ArgDef> inputs = function->signature.inputs;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].is_list() || inputs[i].name.find("_RetVal") == std::string_view::npos) continue;
    const ArgRange* output = ArgumentBehind(
        inputs[i].name, instance != nullptr ? instance->results() : function->results, "_RetVal");
    if (output == nullptr) continue;
    context.Report(function, context.SignatureSpan(*function, "input_arg", i),
                   ReturnNodeMessage(inputs[i].name, *output));
  }
}

}  // namespace

extern const Rule kRule{
    .code = "duplicate-node",
    .summary = "Two nodes have the same name.",
    .remedy = {.help = "remove one of the nodes, or give it another name and change its consumers"},
    .explanation =
        "Node names are case-sensitive, and must be unique within a graph or a function. In a "
        "function they must also differ from the nodes that TensorFlow generates: `x` for an input "
        "`x`, and `y_RetVal` for an output `y`. Nor may an input be named `y_RetVal`. For OpenCV, "
        "a constant may be in the text or in "
        "the weights file, but not in both.",
    .example = R"(node { name: "a" op: "NoOp" }
node { name: "a" op: "NoOp" }
)",
    .for_opencv = true,
    .check_node = CheckNode,
    .check_scope = CheckInputNames,
};

}  // namespace graphdef::rules::duplicate_node
