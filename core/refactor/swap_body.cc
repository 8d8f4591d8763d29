#include "core/refactor/swap_body.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "core/function_item/bindings.h"
#include "core/graph/calls.h"
#include "core/graph/instantiation.h"
#include "core/graph/name_syntax.h"
#include "core/graph/returns.h"
#include "core/names/name_sites.h"
#include "core/names/tensor_spelling.h"
#include "core/refactor/scope_tensor.h"
#include "core/refactor/signature.h"
#include "core/rewrite/copy_field.h"
#include "core/rewrite/source_edits.h"
#include "core/rewrite/surroundings.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

bool IsBoundary(const Node& node) { return node.op() == "_Arg" || node.op() == "_Retval"; }

// Returns the `_Arg` or `_Retval` nodes of `body`, ordered by their `index` attr.
std::vector<const Node*> Boundary(const Scope& body, std::string_view op, size_t count) {
  std::vector<const Node*> nodes(count);
  size_t found = 0;
  for (const Node* node : body.nodes) {
    if (node->op() != op) continue;
    ++found;
    const auto index = static_cast<size_t>(node->type->Int("index").value_or(-1));
    if (index < count) nodes[index] = node;
  }
  if (found != count || std::ranges::count(nodes, nullptr) > 0) {
    throw Refusal(fmt::format(
        "the signature needs {}, with consecutive index attrs starting at 0; the body has {}",
        Counted(count, fmt::format("{} node", op)), found));
  }
  return nodes;
}

// Checks the new body before it is merged, so that errors are reported with the body's own line
// numbers.
void RequireNoError(Analysis& body) {
  body.RunPendingPasses();
  for (const Finding& finding : body.Diagnose().findings) {
    if (finding.severity != Severity::kError) continue;
    // The body may call functions that are defined only in the destination file.
    if (finding.code == "unknown-op" || finding.code == "unknown-function") continue;
    throw Refusal(fmt::format("line {} of the body has an error: {}",
                              LineOf(body.document(), finding.span.begin), finding.message));
  }
}

// A GraphDef cannot contain attr placeholders, so the new body fixes one value for each attr.
// Throws Refusal if the calls may pass different values.
void RequireOneInstantiation(const Function& function) {
  const std::vector<std::string_view> attrs = AttrsInUse(function);
  if (attrs.empty()) return;
  std::unordered_map<std::string_view, AttrValue> first_values;
  for (const Call& call : CallsIn(*function.scope.graph)) {
    if (call.callee != &function) continue;
    for (const std::string_view attr : attrs) {
      const AttrValue* value = BoundValue(function, call.bindings, attr);
      if (value == nullptr) continue;
      const AttrValue& first = first_values.try_emplace(attr, *value).first->second;
      if (first == *value && !value->HasPlaceholder()) continue;
      throw Refusal(fmt::format(
          "the new body has one fixed value for the attr {}, but {} may pass a different value",
          Quoted(attr), DescribeBlock(*function.scope.model, *call.node->block)));
    }
  }
}

// Returns the attrs of any call. They give the lengths of the function's lists.
std::vector<Attr> BindingsOfACall(const Function& function) {
  for (Call& call : CallsIn(*function.scope.graph)) {
    if (call.callee == &function) return std::move(call.bindings);
  }
  return {};
}

size_t TensorCount(const Ports& ports) {
  if (!ports.known || ports.size() > kMaxExpandedInputs + std::ssize(ports.args)) {
    throw Refusal(fmt::format("no call or default gives each list argument a length of at most {}",
                              kMaxExpandedInputs));
  }
  return ports.size();
}

bool HasStatefulOp(const Scope& scope) {
  return std::ranges::any_of(scope.nodes, [](const Node* node) {
    return !IsBoundary(*node) && node->type->op != nullptr && node->type->op->is_stateful;
  });
}

class BodySwap {
 public:
  BodySwap(const Function& function, const Graph& body)
      : function_(function),
        body_(body),
        document_(function.scope.model->document()),
        signature_(document_.Parse(*function.signature_block)),
        bound_(function, BindingsOfACall(function)),
        arguments_(Boundary(body.scope, "_Arg", TensorCount(bound_.arguments()))),
        results_(Boundary(body.scope, "_Retval", TensorCount(bound_.results()))),
        edits_(document_),
        body_edits_(body.scope.model->document()) {
    for (size_t index = 0; index < arguments_.size(); ++index)
      argument_ports_[arguments_[index]] = static_cast<int64_t>(index);
  }

  Refactoring Run(const Analysis& analysis) {
    SetTypes("input_arg", bound_.arguments(), arguments_);
    SetTypes("output_arg", bound_.results(), results_);
    SetReturns();
    SetNodes();
    AddFunctions();
    AddWarnings();
    return Checked(analysis, edits_, std::move(notes_));
  }

 private:
  void AddWarnings() {
    for (const std::string_view attr : AttrsInUse(function_)) {
      const auto sizes_list = [&](const ArgDef& arg) {
        return arg.number_attr == attr || arg.type_list_attr == attr;
      };
      const bool must_stay = std::ranges::any_of(function_.signature.inputs, sizes_list) ||
                             std::ranges::any_of(function_.signature.outputs, sizes_list);
      notes_.push_back(
          fmt::format("the attr {} {}", Quoted(attr),
                      must_stay ? "must keep its value in every call" : "no longer has an effect"));
    }
    if (!function_.signature.is_stateful && HasStatefulOp(body_.scope) &&
        !HasStatefulOp(function_.scope)) {
      notes_.emplace_back(
          "the new body has stateful ops, but the signature lacks is_stateful, so TensorFlow may "
          "merge or fold its calls");
    }
  }

  void SetTypes(std::string_view list, const Ports& ports, const std::vector<const Node*>& nodes) {
    auto range = ports.args.begin();
    for (const Field argument : signature_.field().children(list)) {
      const ArgRange& tensors = *range++;
      if (tensors.count == 0) continue;
      const DataType type = nodes[tensors.begin]->type->Type("T");
      const Field fixed = argument.Child("type");
      const Field written = fixed ? fixed : argument.Child("type_attr");
      if (!written || (fixed && static_cast<DataType>(fixed.Int()) == type)) continue;
      // Only plain calls can be checked against the new type. This throws on any other use.
      if (fixed) PlainCallsOf(function_);
      edits_.Replace(written.span(), "type: " + DataTypeName(type));
      notes_.push_back(fmt::format("{} now has the fixed type {}",
                                   Quoted(argument.Child("name").String()), DataTypeName(type)));
    }
  }

  // Returns an edge of the body graph in the input syntax of a function body.
  std::string Spell(const Reference& edge) const {
    const auto argument = argument_ports_.find(edge.target());
    const ArgRange* range =
        argument != argument_ports_.end() ? bound_.arguments().ArgAt(argument->second) : nullptr;
    const std::string_view name = range != nullptr ? range->def->name : edge.symbol->name();
    if (!edge.is_data()) {
      return std::string(edge.is_control() ? "^" : kColocationPrefix).append(name);
    }
    if (range != nullptr) {
      return range->def->is_list() ? fmt::format("{}:{}", name, argument->second - range->begin)
                                   : std::string(name);
    }

    const int64_t port = std::max(edge.index, 0);
    if (const Node* producer = edge.target()) {
      const Function* callee = function_.scope.graph->FindFunction(producer->op());
      const Ports& outputs = !producer->type->outputs.known && callee != nullptr
                                 ? callee->results
                                 : producer->type->outputs;
      if (port < outputs.size()) return SpellInBody(name, outputs, port);
    }
    throw Refusal(fmt::format("the outputs of {} are not known, so a function cannot name them",
                              Quoted(name)));
  }

  // A `ret` is one name, so the tensors of a list output are gathered by a new IdentityN.
  std::string SpellResult(const ArgRange& output) {
    std::string inputs;
    std::string types;
    for (int64_t index = output.begin; index < output.begin + output.count; ++index) {
      const Node& result = *results_[index];
      if (result.input_count != 1) {
        throw Refusal(Quoted(result.name()) + " must have one input, and no control input");
      }
      if (output.count == 1) return Spell(result.inputs().front());
      inputs += fmt::format("input: {} ", StringLiteral(Spell(result.inputs().front())));
      types += fmt::format("type: {} ", DataTypeName(result.type->Type("T")));
    }
    if (output.count == 0)
      throw Refusal(fmt::format("the list {} is empty, so the body cannot say what it returns",
                                Quoted(output.def->name)));
    if (std::string list = WholeListOf(output); !list.empty()) return list;
    std::string name = UnusedName(body_.scope, fmt::format("{}_list", output.def->name));
    while (function_.scope.FindSymbol(name) != nullptr) name = UnusedName(body_.scope, name + "_");
    edits_.InsertFieldsAfter(
        signature_.field(),
        fmt::format("node_def {{ name: {} op: \"IdentityN\" {}{} }}", StringLiteral(name), inputs,
                    AttrEntryText("T", "list { " + types + "}")));
    return name + ":output";
  }

  // Returns the name of the list whose tensors, all and in order, are those of `output`, or "".
  std::string WholeListOf(const ArgRange& output) const {
    const Reference& first = results_[output.begin]->inputs().front();
    const std::string spelling = Spell(first);
    const std::string list = spelling.substr(0, spelling.rfind(':'));
    for (int64_t index = 0; index < output.count; ++index) {
      if (Spell(results_[output.begin + index]->inputs().front()) !=
          fmt::format("{}:{}", list, index))
        return "";
    }
    const auto argument = argument_ports_.find(first.target());
    const ArgRange* whole = argument != argument_ports_.end()
                                ? bound_.arguments().ArgAt(argument->second)
                                : first.target()->type->outputs.ArgAt(std::max(first.index, 0));
    return whole != nullptr && whole->count == output.count ? list : "";
  }

  void SetReturns() {
    std::unordered_map<std::string_view, std::string> values;
    for (const ArgRange& output : bound_.results().args)
      values[output.def->name] = SpellResult(output);
    for (const Return& entry : ReturnsOf(function_)) {
      if (entry.is_control) {
        if (function_.scope.FindNode(entry.value) != nullptr &&
            FindNewNode(entry.value) == nullptr) {
          throw Refusal(fmt::format("the body lacks the control output {}", Quoted(entry.value)));
        }
      } else if (const auto value = values.find(entry.key); value != values.end()) {
        if (entry.value != value->second) {
          edits_.Replace(entry.value_span, StringLiteral(value->second));
        }
      }
    }
  }

  // Returns the node of the new body that has this name, or null. Ignores `_Arg` and `_Retval`
  // nodes.
  const Node* FindNewNode(std::string_view name) const {
    const Node* node = body_.scope.FindNode(name);
    return node != nullptr && !IsBoundary(*node) ? node : nullptr;
  }

  // A node that is in both the old and the new body keeps its position. A new node is inserted
  // after the node that precedes it in the new body.
  void SetNodes() {
    std::vector<std::pair<const Node*, WrittenMessage>> nodes;
    for (const Node* node : body_.scope.nodes) {
      if (IsBoundary(*node)) continue;
      const NodeSyntax syntax(*node);
      for (const auto edges : {node->inputs(), node->colocations()}) {
        for (const Reference& edge : edges) {
          if (!edge.malformed) body_edits_.SetString(syntax.Of(edge), Spell(edge));
        }
      }
      nodes.emplace_back(node, WrittenAt(syntax.field()));
    }
    const std::vector<TextEdit> respelt = body_edits_.Finish();

    Tree previous = signature_;
    for (const auto& [node, written] : nodes) {
      const Node* old = function_.scope.FindNode(node->name());
      if (old == nullptr) {
        edits_.InsertAfter(previous.field(), CopyField(body_edits_.text(), written, "node_def",
                                                       respelt, Beside(previous.field())));
        continue;
      }
      Tree tree = document_.Parse(*old->block);
      std::string value = CopyValue(body_edits_.text(), written, respelt, Beside(tree.field()));
      if (value != tree.field().value_text()) {
        edits_.Replace(tree.field().value_span(), std::move(value));
      }
      if (!old->block->after->is_list()) previous = std::move(tree);
    }
    for (const Node* old : function_.scope.nodes) {
      if (FindNewNode(old->name()) == nullptr) edits_.Remove(*old->block);
    }
  }

  Destination Beside(Field field) const {
    return {IndentBefore(edits_.text(), field.span().begin).value_or(""), document_.line_end()};
  }

  void AddFunctions() {
    const Container& own = *function_.scope.container;
    for (const Function* added : body_.functions) {
      const WrittenMessage written = WrittenAt(body_edits_.document(), *added->scope.container);
      if (const Function* existing = function_.scope.graph->FindFunction(added->name())) {
        if (existing != &function_ &&
            !SameTokens(body_edits_.document().Text(written.value),
                        document_.Text(WrittenAt(document_, *existing->scope.container).value))) {
          throw Refusal(fmt::format(
              "the body's library has its own version of {}; swap that function's body instead",
              Quoted(added->name())));
        }
        continue;
      }
      if (own.opener == nullptr) {
        throw Refusal("the file has no library to hold the function " + Quoted(added->name()));
      }
      const WrittenMessage place = WrittenAt(document_, own);
      const Destination destination{IndentBefore(edits_.text(), place.begin).value_or(""),
                                    document_.line_end()};
      const bool in_list = own.outer()->is_list();
      edits_.Replace(
          {place.value.end, place.value.end},
          fmt::format(
              "{}{}{}{}", in_list ? "," : "", destination.line_end, destination.indent,
              CopyField(body_edits_.text(), written, in_list ? "" : "function", {}, destination)));
      notes_.push_back("added the function " + Quoted(added->name()));
    }
  }

  const Function& function_;
  const Graph& body_;
  const Document& document_;
  Tree signature_;
  Instantiation bound_;
  std::vector<const Node*> arguments_;
  std::vector<const Node*> results_;
  std::unordered_map<const Node*, int64_t> argument_ports_;
  EditSet edits_;
  EditSet body_edits_;
  std::vector<std::string> notes_;
};

}  // namespace

Refactoring SwapBody(const Analysis& analysis, const Function& function, std::string body) {
  RequireEditableSignature(function);
  RequireOneInstantiation(function);
  Options options;
  options.kind = FileKind::kGraph;
  options.dialect = Dialect::kTensorFlow;
  options.ops = analysis.options().ops;
  options.binary = analysis.options().binary;
  Analysis graph(std::move(body), std::move(options));
  RequireNoError(graph);
  return BodySwap(function, *graph.model().main_graph()).Run(analysis);
}

}  // namespace graphdef::refactor
