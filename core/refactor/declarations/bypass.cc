#include "core/refactor/bypass.h"

#include <charconv>

#include "core/names/lookup.h"
#include "core/names/name_sites.h"
#include "core/refactor/declaration.h"
#include "core/text/quote.h"

namespace graphdef::refactor::bypass {
namespace {

size_t KeptInput(const Request& request) {
  const std::string text = request.Text("input");
  size_t index = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), index);
  if (!text.empty() && (error != std::errc() || end != text.data() + text.size())) {
    throw InputError("the input to keep must be a number from 0, not " + Quoted(text));
  }
  return index;
}

Refactoring Run(const Request& request) {
  if (request.Has("pattern")) {
    // On the command line `--pattern` takes no value, and NODE holds the pattern.
    const std::string text = request.Text(request.Text("pattern").empty() ? "nodes" : "pattern");
    const bool everywhere = request.Text("function").empty();
    return BypassMatches(request.analysis,
                         everywhere ? ScopesOf(request.graph) : std::vector{&request.scope()},
                         Pattern(text), KeptInput(request));
  }
  std::vector<const Node*> nodes;
  for (const std::string& name : request.List("nodes")) {
    // NodeNamed() would also accept `name:1`, but one output of a node cannot be bypassed alone.
    const Node* node = request.scope().FindNode(name);
    if (node == nullptr) throw NoSuchNode(request.scope(), name);
    nodes.push_back(node);
  }
  if (nodes.empty()) nodes.push_back(&request.node_at_cursor());
  return Bypass(request.analysis, nodes, KeptInput(request));
}

std::string ActionTitle(const Model& model, Offset cursor) {
  const Node* node = IntactNodeAt(model, cursor);
  const bool applies = node != nullptr && node->input_count > 0 &&
                       node->inputs().front().is_data() && node->type->flow == FlowRole::kNone;
  return applies ? "Bypass " + Quoted(node->name()) : "";
}

}  // namespace

extern const Declaration kRefactor{
    .name = "bypass",
    .summary = "Remove a node; its consumers take its input",
    .examples = {"edit bypass check graph.pbtxt",
                 "edit bypass --pattern 'Identity | CheckNumerics' graph.pbtxt"},
    .parameters = {{.key = "nodes",
                    .type = ValueType::kList,
                    .usage = "NODE",
                    .help = "The node, or with --pattern a query pattern",
                    .required = true,
                    .prompt = "The nodes to bypass, or none to give a pattern",
                    .prefill = Prefill::kName,
                    .names = Names::kNodes},
                   {.key = "pattern",
                    .usage = "--pattern",
                    .help = "Bypass every match that can be removed safely",
                    .prompt = "A pattern that the nodes match, such as Identity",
                    .prompt_unless = "nodes"},
                   {.key = "input",
                    .usage = "--input N",
                    .help = "The input that consumers get, counted from 0; the default is 0"},
                   {.key = "function",
                    .usage = "--function NAME",
                    .help = "Work in this function's body"}},
    .run = Run,
    .action_kind = "refactor.inline",
    .action_title = ActionTitle,
};

}  // namespace graphdef::refactor::bypass
