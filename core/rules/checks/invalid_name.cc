#include "core/rules/rule_kit.h"

namespace graphdef::rules::invalid_name {
namespace {

void CheckNode(const Node& node, const NodeType& /*type*/, RuleContext& context) {
  const std::string_view name = node.name();
  if (IsValidNodeName(name)) return;
  if (name.empty()) {
    context.Report(node, context.SpanOf(node), "this node has no name");
    return;
  }
  const size_t bad = std::find_if_not(name.begin(), name.end(), IsNameCharacter) - name.begin();
  const std::string why =
      bad < name.size()
          ? fmt::format(
                "it contains {}, and only letters, digits and . _ - / are allowed",
                Quoted(name.substr(bad, std::max<size_t>(CharacterLength(name.substr(bad)), 1))))
          : "it must start with a letter, a digit or a dot, and so must what follows a >";
  context.Report(node, context.SpanOf(node),
                 fmt::format("{} is not a valid node name: {}", Quoted(name), why));
}

}  // namespace

extern const Rule kRule{
    .code = "invalid-name",
    .summary = "A node's name is missing or has a forbidden character.",
    .remedy = {.help = "use only letters, digits and `._-/`; `graphdef-ls edit rename` changes a "
                       "name with all its uses"},
    .explanation =
        "A name starts with a letter, a digit or `.`, and goes on with those, `_`, `-` and "
        "`/`. Several such names may be joined by `>`. A leading `_` is accepted, because "
        "TensorFlow's runtime writes it in its own dumps.",
    .example = R"(node { name: "my node" op: "NoOp" }
)",
    .check_node = CheckNode,
};

}  // namespace graphdef::rules::invalid_name
