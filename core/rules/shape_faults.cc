#include "core/rules/shape_faults.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "core/graph/calls.h"
#include "core/graph/deadness.h"
#include "core/graph/edges.h"
#include "core/graph/fetches.h"
#include "core/rules/context.h"
#include "core/rules/remedies.h"
#include "core/shapes/op_context.h"
#include "core/shapes/shape_inference.h"
#include "core/text/quote.h"

namespace graphdef::rules {
namespace {

using Kind = ShapeFault::Kind;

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

std::string QuotedInput(const Reference& input) {
  return Quoted(ToString(InputSpelling{input.symbol->name(), input.output_name(), input.index}));
}

// Reports a shape error on `node`. `calls` is the chain of call nodes that leads to it, outermost
// first, and is empty if the error does not depend on a caller.
Finding& ReportFault(const Node& node, const ShapeFault& fault,
                     const std::vector<const Node*>& calls, RuleContext& context) {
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
    operands.back() += " from " + QuotedInput(*source.reference);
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
  if (fault.attr == "_output_shapes") finding.WithRemedy(remedies::kStripOutputShapes);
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

// Finds the functions that `graph` reaches through the calls for which `follows` holds. It starts
// at the graph's nodes and at the functions that nothing calls.
class Reach {
 public:
  Reach(const Graph& graph, bool (*follows)(const Call&)) : graph_(graph), follows_(follows) {}

  bool Contains(const Function& function) {
    if (!reached_) Find();
    return reached_->contains(&function);
  }

 private:
  void Find() {
    std::unordered_multimap<const Function*, const Function*> callees;  // null is the graph
    reached_.emplace(graph_.functions.begin(), graph_.functions.end());
    for (const Call& call : CallsIn(graph_)) {
      if (call.callee == nullptr || call.attr.starts_with('_')) continue;
      reached_->erase(call.callee);
      if (follows_(call)) callees.emplace(call.node->scope->function, call.callee);
    }
    std::vector<const Function*> pending(reached_->begin(), reached_->end());
    pending.push_back(nullptr);
    while (!pending.empty()) {
      auto [edge, end] = callees.equal_range(pending.back());
      pending.pop_back();
      for (; edge != end; ++edge) {
        if (reached_->insert(edge->second).second) pending.push_back(edge->second);
      }
    }
  }

  const Graph& graph_;
  bool (*follows_)(const Call&);
  std::optional<std::unordered_set<const Function*>> reached_;
};

bool IsNotBranch(const Call& call) { return call.attr.find("branch") == std::string_view::npos; }

// Outside training, TensorFlow 1.14 gives the last two outputs of FusedBatchNormGrad one element
// for each channel, and writes that into `_output_shapes`. Later releases leave them empty.
bool TargetsInferOtherShapes(const Node& node, const Options& options) {
  constexpr int32_t kGraphDefVersionOf114 = 38;
  return node.op().starts_with("FusedBatchNormGrad") && !options.targets.empty() &&
         options.targets.back().releases.front()->graph_def_version <= kGraphDefVersionOf114;
}

class FaultReporter {
 public:
  FaultReporter(const Graph& graph, bool by_kernel, Reported& reported, RuleContext& context)
      : graph_(graph),
        by_kernel_(by_kernel),
        reported_(reported),
        context_(context),
        imported_(graph, IsDirect),
        unconditional_(graph, IsNotBranch) {}

  void CheckScope(const Scope& scope) {
    if (const Node* merge = context_.shapes().UnsettledLoop(scope);
        merge != nullptr && !by_kernel_) {
      ReportLimit(*merge, shapes::LoopRoundsLimit(), reported_, context_);
    }
    in_branch_.clear();
    runs_.clear();
    for (const Node* node : context_.shapes().FaultyNodes(scope)) {
      context_.interrupt().Poll();
      CheckNode(*node);
    }
  }

 private:
  void CheckNode(const Node& first) {
    const Node* node = &first;
    const ShapeFault* fault = context_.shapes().FaultOf(first);
    const Kind kind = fault->kind;
    std::vector<const Node*> calls;
    for (; fault->callee_node != nullptr; fault = fault->callee_fault) {
      calls.push_back(node);
      node = fault->callee_node;
    }
    if (fault->by_kernel != by_kernel_) return;
    if (fault->attr == "_output_shapes" && TargetsInferOtherShapes(*node, context_.options()))
      return;
    if (kind == Kind::kUnchecked) {
      ReportLimit(first, fault->reason, reported_, context_);
      return;
    }
    if (kind == Kind::kDeduced && !IsSureToFail(first, *fault)) return;
    // If the node is wrong whoever calls its function, it is reported with that function and not
    // for this call. Each node is reported once.
    const ShapeFault* own = calls.empty() ? nullptr : context_.shapes().FaultOf(*node);
    if ((own != nullptr && own->kind == Kind::kRefused) || !reported_.nodes.insert(node).second)
      return;
    Finding& finding = ReportFault(*node, *fault, calls, context_);
    if (kind != Kind::kRefused || !IsImported(*first.scope)) finding.As(Severity::kWarning);
  }

  // An error that TensorFlow's importer misses matters only if `node` runs. `cause` is the error of
  // the node itself, or of the one that fails when `node` calls it.
  bool IsSureToFail(const Node& node, const ShapeFault& cause) {
    const Function* function = node.scope->function;
    if (function != nullptr) {
      // Here the shapes rest on the function's declarations, which TensorFlow does not enforce. So
      // a mismatch is left to the calls, which know the real shapes.
      if (!cause.by_kernel) return false;
      if (runs_.empty()) runs_ = NodesThatRun(*function, context_.interrupt());
      if (!runs_[node.position]) return false;
    }
    // No input makes a refused attr right, so it does not matter which branch is taken.
    if (cause.by_kernel && !cause.attr.empty() && cause.operands.empty()) return true;
    if (in_branch_.empty())
      in_branch_ = NodesInBranches(*node.scope, context_.OrderOf(*node.scope));
    return !in_branch_[node.position] &&
           (function == nullptr || unconditional_.Contains(*function));
  }

  // Whether a loader infers the shapes in `scope`. `tf.saved_model.load` does so for every function
  // of an object-based model. The importer does not look into branches and loop bodies.
  bool IsImported(const Scope& scope) {
    return scope.function == nullptr ||
           (graph_.meta_graph != nullptr && graph_.meta_graph->object_graph != nullptr) ||
           imported_.Contains(*scope.function);
  }

  const Graph& graph_;
  bool by_kernel_;
  Reported& reported_;
  RuleContext& context_;
  Reach imported_;
  Reach unconditional_;
  // These two are for the current scope, and empty until they are needed.
  NodeSet runs_;
  NodeSet in_branch_;
};

}  // namespace

void ReportShapeFaults(bool by_kernel, RuleContext& context) {
  Reported reported;
  for (const Graph* graph : context.model().graphs()) {
    FaultReporter reporter(*graph, by_kernel, reported, context);
    reporter.CheckScope(graph->scope);
    for (const Function* function : graph->functions) reporter.CheckScope(function->scope);
  }
}

}  // namespace graphdef::rules
