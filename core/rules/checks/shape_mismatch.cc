#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "core/graph/edges.h"
#include "core/rules/context.h"
#include "core/shapes/op_context.h"
#include "core/shapes/shape_inference.h"
#include "core/text/quote.h"

namespace graphdef::rules::shape_mismatch {
namespace {

using Kind = ShapeFault::Kind;

// The set of nodes in a scope that are downstream of a Switch, and so may never run.
class Conditionals {
 public:
  Conditionals(const Scope& scope, const RuleContext& context) : scope_(scope), context_(context) {}

  bool Contains(const Node& node) {
    if (guarded_.empty()) Find();
    return guarded_[node.position];
  }

 private:
  void Find() {
    guarded_.resize(scope_.nodes.size());
    for (const Node* node : context_.OrderOf(scope_).sorted) {
      guarded_[node->position] = std::ranges::any_of(node->inputs(), [&](const Reference& input) {
        const Node* source = input.target();
        return source != nullptr &&
               (source->type->flow == FlowRole::kSwitch || guarded_[source->position]);
      });
    }
  }

  const Scope& scope_;
  const RuleContext& context_;
  std::vector<bool> guarded_;
};

bool IsSameShape(const Shape& a, const Shape& b) {
  return a.unknown_rank == b.unknown_rank && std::ranges::equal(a.dims, b.dims);
}

// Returns the upstream node where the tensor's shape originates, skipping nodes that pass the shape
// through unchanged.
const Node* OriginOf(const DataInput& tensor, const ShapeInference& shapes) {
  constexpr int kMaxSteps = 64;
  const Shape shape = shapes.OutputShape(*tensor.node, tensor.port);
  const Node* origin = tensor.node;
  std::vector<DataInput> inputs;
  for (int step = 0; step < kMaxSteps && ExpandDataInputs(*origin, inputs); ++step) {
    const auto same = std::ranges::find_if(inputs, [&](const DataInput& input) {
      return input.node != nullptr && !IsBackEdge(*input.reference) &&
             IsSameShape(shapes.HeldShape(*input.node, input.port)
                             .value_or(shapes.OutputShape(*input.node, input.port)),
                         shape);
    });
    if (same == inputs.end() || shape.dims.empty()) break;
    origin = same->node;
  }
  return origin;
}

std::string ArgumentName(const Node& node, int64_t input) {
  const ArgRange* arg = node.type->inputs.ArgAt(input);
  if (arg == nullptr) return fmt::format("input {}", input);
  const std::string name = Printable(arg->def->name);
  return arg->def->is_list() ? fmt::format("{}[{}]", name, input - arg->begin) : name;
}

std::string SpellingOf(const Reference& input) {
  return Quoted(ToString(InputSpelling{input.symbol->name(), input.output_name(), input.index}));
}

// Reports a shape error on `node`. `calls` is the chain of call nodes that leads to it, outermost
// first, and is empty if the error does not depend on a caller.
Finding& Report(const Node& node, const ShapeFault& fault, const std::vector<const Node*>& calls,
                RuleContext& context) {
  std::vector<DataInput> inputs;
  if (!ExpandDataInputs(node, inputs)) inputs.clear();
  std::vector<std::string> operands;
  std::vector<Note> notes;
  for (const ShapeFault::Operand& operand : fault.operands) {
    const std::string shape = Printable(ToString(operand.shape));
    operands.push_back(fmt::format("{} {} {}", ArgumentName(node, operand.input),
                                   operand.is_handle ? "holds" : "is", shape));
    if (operand.input >= std::ssize(inputs)) continue;
    const DataInput& source = inputs[operand.input];
    operands.back() += " from " + SpellingOf(*source.reference);
    if (source.node == nullptr) continue;
    const Node& origin = calls.empty() ? *OriginOf(source, context.shapes()) : *source.node;
    Note note{context.SpanOf(origin), fmt::format("the shape {} comes from {} ({})", shape,
                                                  Quoted(origin.name()), Printable(origin.op()))};
    if (notes.empty() || notes.back() != note) notes.push_back(std::move(note));
  }

  std::string message = fmt::format("{} {}", Printable(node.op()), Printable(fault.reason, 400));
  if (!operands.empty()) message += ": " + Joined(operands);
  if (!calls.empty()) message += fmt::format(" (when called by {})", Quoted(calls.front()->name()));
  for (const Node* call : calls) {
    notes.push_back({context.SpanOf(*call),
                     fmt::format("the call {} passes these shapes", Quoted(call->name()))});
  }
  const Span span =
      fault.attr.empty() ? context.SpanOf(node) : context.Syntax(node).AttrKeySpan(fault.attr);
  Finding& finding = context.Report(node, span, std::move(message));
  finding.notes = std::move(notes);
  return finding;
}

// The nodes and the limits that already have a finding.
struct Reported {
  std::unordered_set<const Node*> nodes;
  std::unordered_set<std::string> limits;
};

void ReportLimit(const Node& node, std::string_view limit, Reported& reported,
                 RuleContext& context) {
  if (!reported.limits.emplace(limit).second) return;
  context
      .Report(
          node, context.SpanOf(node),
          fmt::format("some shapes are not checked, here and at other nodes like it, because {}",
                      limit))
      .AsLimitNotice();
}

void CheckScope(const Scope& scope, Reported& reported, RuleContext& context) {
  if (const Node* merge = context.shapes().UnsettledLoop(scope)) {
    ReportLimit(*merge, shapes::LoopRoundsLimit(), reported, context);
  }
  Conditionals conditionals(scope, context);
  for (const Node* node : context.shapes().FaultyNodes(scope)) {
    context.interrupt().Poll();
    const ShapeFault* fault = context.shapes().FaultOf(*node);
    const Kind kind = fault->kind;
    if (kind == Kind::kUnchecked) {
      ReportLimit(*node, fault->reason, reported, context);
      continue;
    }
    // An error that TensorFlow's importer misses matters only if the node runs. Skip it after a
    // Switch, and in a function, which may be a branch that is never taken.
    if (kind == Kind::kDeduced && (scope.function != nullptr || conditionals.Contains(*node))) {
      continue;
    }
    std::vector<const Node*> calls;
    for (; fault->callee_node != nullptr; fault = fault->callee_fault) {
      calls.push_back(node);
      node = fault->callee_node;
    }
    // If the node is wrong whoever calls its function, it is reported with that function and not
    // for this call. Each node is reported once.
    const ShapeFault* own = calls.empty() ? nullptr : context.shapes().FaultOf(*node);
    if ((own != nullptr && own->kind == Kind::kRefused) || !reported.nodes.insert(node).second)
      continue;
    Finding& finding = Report(*node, *fault, calls, context);
    if (kind != Kind::kRefused) finding.As(Severity::kWarning);
  }
}

void Check(RuleContext& context) {
  Reported reported;
  for (const Graph* graph : context.model().graphs()) {
    CheckScope(graph->scope, reported, context);
    for (const Function* function : graph->functions)
      CheckScope(function->scope, reported, context);
  }
}

}  // namespace

extern const Rule kRule{
    .code = "shape-mismatch",
    .summary =
        "A node's inputs have shapes that its op cannot take, or contradict `_output_shapes`.",
    .explanation =
        "TensorFlow infers every shape when it imports a graph, and refuses the graph if an op "
        "cannot take its inputs or if `_output_shapes` disagrees with the result. The notes show "
        "where each shape comes from. For an error inside a function, the message names the call "
        "that causes it.\n\n"
        "It is a warning when `_output_shapes` lists too many shapes, and when TensorFlow's "
        "importer cannot detect the error, so that the graph loads and fails only once the node "
        "runs.",
    .example = R"(node {
  name: "x"
  op: "Placeholder"
  attr { key: "dtype" value { type: DT_FLOAT } }
  attr { key: "shape" value { shape { dim { size: 4 } dim { size: 8 } } } }
}
node {
  name: "square"
  op: "MatMul"
  input: "x"
  input: "x"
  attr { key: "T" value { type: DT_FLOAT } }
}
)",
    .check_shapes = Check,
};

}  // namespace graphdef::rules::shape_mismatch
