#include "core/refactor/resize/trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/graph/calls.h"
#include "core/graph/order.h"
#include "core/refactor/refactoring.h"
#include "core/refactor/resize/doubts.h"
#include "core/shapes/function_fields.h"
#include "core/shapes/node_inference.h"
#include "core/shapes/shape_inference.h"
#include "core/text/quote.h"

namespace graphdef::refactor::resize {
namespace {

using shapes::Declarations;
using shapes::kUnknownElement;
using shapes::Value;

// The input shapes for which a tensor is inferred.
enum Case : uint8_t { kOld, kNew, kSampleA, kSampleB, kCaseCount };
constexpr Case kSamples[] = {kSampleA, kSampleB};

struct Traced {
  std::array<const Value*, kCaseCount> in{};
  bool is_affected = false;

  Dims shape(Case which) const { return Dims(in[which]->shape); }
  auto operator<=>(const Traced&) const = default;
};
using Tensors = std::vector<Traced>;

Traced Unaffected(const Value* value) { return {{value, value, value, value}}; }

Values InCase(const Tensors& tensors, Case which) {
  Values values;
  for (const Traced& tensor : tensors) values.push_back(tensor.in[which]);
  return values;
}

bool AnyAffected(const Tensors& tensors) {
  return std::ranges::any_of(tensors, &Traced::is_affected);
}

bool HasKnownElements(const Value& value) {
  return !value.elements.empty() && std::ranges::count(value.elements, kUnknownElement) == 0;
}

// Returns the new shape, with the sizes that inference loses but that no case changes.
Dims SettledShape(const Traced& tensor) {
  const Dims common =
      Relaxed(tensor.shape(kOld), Relaxed(tensor.shape(kSampleA), tensor.shape(kSampleB)));
  if (!tensor.shape(kNew).ranked() && !common.ranked())
    return Dims::OfRank(tensor.shape(kSampleA).rank());
  return Merged(tensor.shape(kNew), common).value_or(tensor.shape(kNew));
}

void RecordShapes(const Tensors& tensors, std::vector<NewShape>& shapes) {
  const bool is_first = shapes.size() != tensors.size();
  shapes.resize(tensors.size());
  for (size_t i = 0; i < tensors.size(); ++i) {
    const std::span<const shapes::Held> held = tensors[i].in[kNew]->held;
    const Dims element = held.empty() ? Dims() : Dims(held[0].value->shape);
    shapes[i].shape =
        is_first ? SettledShape(tensors[i]) : Relaxed(shapes[i].shape, SettledShape(tensors[i]));
    shapes[i].element = is_first ? element : Relaxed(shapes[i].element, element);
    shapes[i].is_affected |= tensors[i].is_affected;
  }
}

// Whether the node makes a tensor in which all elements are the same.
bool IsFilled(const Node* node) {
  if (node == nullptr) return false;
  if (node->op() == "Fill") return node->input_count >= 2 && node->inputs()[1].is_data();
  const Tensor* value = node->op() == "Const" ? node->type->TensorAttr("value") : nullptr;
  return value != nullptr && value->content_size == 0 && value->value_count <= 1 &&
         ElementSize(value->dtype) > 0;
}

bool IsWhile(const NodeType& type) {
  return type.op_name == "While" || type.op_name == "StatelessWhile";
}

// Whether the body returns its argument at `position` as it got it, as it does a weight.
bool IsLoopInvariant(const Function& body, size_t position) {
  const std::vector<std::string> returned = shapes::ReturnedNames(body);
  if (position >= returned.size()) return true;
  Source source = Resolve(body.scope, ParseInput(returned[position], true));
  for (size_t step = 0; step < body.scope.nodes.size() && source.node != nullptr &&
                        source.node->op() == "Identity" && source.node->input_count > 0;
       ++step) {
    source = Resolve(source.node->inputs().front());
  }
  return source.node == nullptr && std::cmp_equal(source.first, position);
}

bool IsInitialState(const Node& node) {
  return std::ranges::any_of(UsesOf(*node.symbol), [&](const Reference* use) {
    const FuncValue* name =
        use->is_data() && IsWhile(*use->user->type) ? use->user->type->Func("body") : nullptr;
    const Function* body = name != nullptr ? node.scope->graph->FindFunction(name->name) : nullptr;
    return body != nullptr && !IsLoopInvariant(*body, use - use->user->references);
  });
}

// The Tracer follows calls itself, with all cases at once.
struct NoCalls : shapes::CallResolver {
  shapes::CallResult Call(const Graph& /*graph*/, const FuncValue& /*callee*/,
                          const Values& /*arguments*/) override {
    return {};
  }
};

class Tracer {
 public:
  Tracer(const Analysis& analysis, const Graph& graph, const std::map<const Node*, Dims>& inputs)
      : analysis_(analysis),
        graph_(graph),
        new_inputs_(inputs),
        budget_(kBaseBudget + kBudgetPerNode * analysis.model().node_id_limit()) {}

  Trace Run() {
    Walk(graph_.scope, nullptr, {});
    // A function that only a saved object calls keeps its shapes, and so constrains its callees.
    std::set<const Function*> called;
    for (const Call& call : CallsIn(graph_)) called.insert(call.callee);
    for (const Function* function : graph_.functions) {
      if (called.contains(function) || IsGeneric(*function)) continue;
      Tensors arguments;
      std::ranges::transform(shapes::DeclaredArguments(*function, values_),
                             std::back_inserter(arguments), Unaffected);
      WalkFunction(*function, {}, arguments);
    }
    return std::move(trace_);
  }

 private:
  static constexpr size_t kMostSources = 8;
  static constexpr int kMaxDepth = 64;
  static constexpr int64_t kBaseBudget = 100'000;
  static constexpr int64_t kBudgetPerNode = 32;

  // One node while it is being traced.
  struct Step {
    const Node& node;
    const NodeType& type;
    std::vector<DataInput> sources;
    Tensors inputs;
  };
  // The changed tensors that enter a scope.
  using Entries = std::vector<std::pair<ScopeTensor, Traced>>;

  Traced Unknown(bool is_affected) const {
    Traced tensor = Unaffected(values_.unknown());
    tensor.is_affected = is_affected;
    return tensor;
  }

  // Returns the outputs of each node, by position.
  std::vector<Tensors> Walk(const Scope& scope, const Instantiation* instantiation,
                            const Tensors& arguments) {
    budget_ -= std::ssize(scope.nodes) + 1;
    if (budget_ < 0 || ++depth_ > kMaxDepth) {
      throw Refusal("the calls are too many, or nest too deep, to follow the shapes through them");
    }
    std::vector<Tensors> outputs(scope.nodes.size());
    Entries entries;
    for (int64_t port = 0; port < std::ssize(arguments); ++port) {
      if (arguments[port].is_affected) entries.push_back({{nullptr, port}, arguments[port]});
    }
    for (const auto& [node, shape] : new_inputs_) {
      if (node->scope != &scope) continue;
      outputs[node->position] = {ChangedInput(*node, shape)};
      entries.push_back({{node, 0}, outputs[node->position][0]});
    }
    std::ranges::sort(entries, {}, [](const auto& entry) {
      return entry.first.node != nullptr ? entry.first.node->position : entry.first.port;
    });
    for (const Node* node : analysis_.OrderOf(scope).sorted) {
      if (!new_inputs_.contains(node)) {
        Step step{*node, TypeOf(*node, instantiation)};
        const bool is_sound =
            shapes::ExpandSoundInputs(*node, step.type, instantiation, step.sources);
        if (step.type.op == nullptr) ExpandDataInputs(*node, step.sources, instantiation);
        for (const DataInput& source : step.sources) {
          step.inputs.push_back(TensorAt(source.node, source.port, outputs, arguments));
        }
        outputs[node->position] =
            is_sound ? Evaluate(step, entries)
                     : Tensors(OutputCount(step.type), Unknown(AnyAffected(step.inputs)));
      }
      RecordShapes(outputs[node->position], trace_.outputs[node]);
    }
    --depth_;
    return outputs;
  }

  Traced TensorAt(const Node* node, int64_t port, const std::vector<Tensors>& outputs,
                  const Tensors& arguments) const {
    const Tensors& tensors = node != nullptr ? outputs[node->position] : arguments;
    return port >= 0 && port < std::ssize(tensors) ? tensors[port] : Unknown(AnyAffected(tensors));
  }

  static size_t OutputCount(const NodeType& type) {
    const AttrValue* declared = type.FindWritten("_output_shapes");
    const int64_t count = type.outputs.known    ? type.outputs.size()
                          : declared != nullptr ? declared->size
                                                : 1;
    return std::min(count, kMaxExpandedInputs);
  }

  // The samples are multiples of the old size, so what divided it still divides them. They differ
  // from axis to axis, so that a size can be traced back to its axis.
  Traced ChangedInput(const Node& node, const Dims& shape) {
    const Dims old_shape(analysis_.shapes().OutputShape(node, 0));
    Traced tensor{{values_.Get(old_shape), values_.Get(shape)}, true};
    for (const Case which : kSamples) {
      Dims sample = shape;
      for (int64_t axis = 0; axis < shape.rank() && shape.rank() == old_shape.rank(); ++axis) {
        const int64_t factor = which == kSampleA ? 2 + axis : 7 + 3 * axis;
        // A batch may have any size, so it needs no old size to start from.
        const int64_t unit = axis == 0 ? std::max<int64_t>(old_shape[axis], 1) : old_shape[axis];
        if (shape[axis] < 0) sample = sample.With(axis, shapes::DimProduct(unit, factor));
      }
      tensor.in[which] = values_.Get(sample);
    }
    for (int64_t axis = 0; axis < old_shape.rank(); ++axis) {
      if (old_shape[axis] > 0 && old_shape[axis] != shape[axis]) old_sizes_.insert(old_shape[axis]);
    }
    return tensor;
  }

  const shapes::NodeResult& Infer(const Step& step, Case which) {
    std::vector<shapes::Views> views;
    for (const Traced& input : step.inputs) views.push_back({input.in[which], input.in[which]});
    if (step.type.op == nullptr) views.clear();
    return inference_.Infer(graph_, step.type, views,
                            which == kOld ? Declarations::kHints : Declarations::kIgnored);
  }

  // Returns the error that the change causes in the node, or null.
  const ShapeFault* NewFault(const Step& step) {
    if (Infer(step, kOld).fault != nullptr) return nullptr;
    for (const Case which : kSamples) {
      const ShapeFault* fault = Infer(step, which).fault;
      if (fault != nullptr && fault->kind != ShapeFault::Kind::kUnchecked) return fault;
    }
    return nullptr;
  }

  Tensors Evaluate(Step& step, const Entries& entries) {
    for (size_t i = 0; i < step.inputs.size(); ++i) {
      if (!IsBackEdge(*step.sources[i].reference)) continue;
      trace_.has_dataflow_loop = true;
      step.inputs[i] = step.inputs[i == 0 ? step.inputs.size() - 1 : 0];
    }
    if (step.type.origin == OpOrigin::kRegistered) {
      CarrySizes(step, entries);
      RelaxElementShape(step, entries);
    }
    if (!entries.empty()) ResizeInitialState(step, entries);
    const bool is_affected = AnyAffected(step.inputs);
    if (is_affected && NewFault(step) != nullptr) ResizeFilledOperands(step);
    if (is_affected || !entries.empty()) NoteDoubt(step);
    if (std::optional<Tensors> results = FollowCalls(step)) return std::move(*results);

    Tensors outputs(OutputCount(step.type));
    for (const Case which : {kOld, kNew, kSampleA, kSampleB}) {
      const shapes::NodeResult& result = Infer(step, is_affected ? which : kOld);
      for (int64_t port = 0; port < std::ssize(outputs); ++port)
        outputs[port].in[which] = result.Output(port).best;
    }
    if (!is_affected) return outputs;
    if (step.type.op_name == "EnsureShape") return step.inputs;  // Its attr is rewritten.
    if (const ShapeFault* fault = NewFault(step))
      AddObstacle(step.node, DescribeFault(*fault), true);
    for (int64_t port = 0; port < std::ssize(outputs); ++port) {
      Traced& output = outputs[port];
      const DataType type = step.type.outputs.TypeAt(port);
      const bool may_carry_sizes =
          type == DataType::kInt32 || type == DataType::kInt64 || ElementSize(type) == 0;
      output.is_affected = output != Unaffected(output.in[kOld]) || !output.shape(kOld).is_full() ||
                           (may_carry_sizes && !HasKnownElements(*output.in[kOld]));
    }
    return outputs;
  }

  static std::string DescribeFault(const ShapeFault& fault) {
    std::vector<std::string> operands;
    for (const ShapeFault::Operand& operand : fault.operands)
      operands.push_back(ToString(operand.shape));
    return fmt::format("{}{}{}", Printable(fault.reason), operands.empty() ? "" : ", given ",
                       Joined(operands, " and "));
  }

  void AddObstacle(const Node& node, std::string reason, bool fails) {
    if (reported_.insert({&node, fails}).second)
      trace_.obstacles.push_back({&node, std::move(reason), fails});
  }

  void NoteDoubt(const Step& step) {
    std::string doubt =
        DoubtAbout(step.type, InCase(step.inputs, kOld), InCase(step.inputs, kSampleA), old_sizes_);
    if (!doubt.empty()) AddObstacle(step.node, std::move(doubt), false);
  }

  // Records what the input at `input` must be in each case, and returns that for the new shapes.
  Ints RecordOperand(const Step& step, SizedOperand operand, const Entries& sources,
                     const std::array<Ints, kCaseCount>& sizes) {
    operand.edge = step.sources[operand.rule.input].reference;
    const auto [index, is_new] = operand_indices_.try_emplace(operand.edge, trace_.operands.size());
    for (const auto& [tensor, traced] : sources) operand.sources.push_back(tensor);
    if (is_new) trace_.operands.push_back(operand);
    SizedOperand& recorded = trace_.operands[index->second];
    recorded.is_stale |= operand.is_stale;
    for (const Case which : {kOld, kSampleA, kSampleB}) {
      auto& sample = (which == kOld ? recorded.old_samples : recorded.samples).emplace_back();
      sample.sizes = sizes[which];
      for (const ScopeTensor tensor : recorded.sources) {
        const auto source = std::ranges::find(sources, tensor, &Entries::value_type::first);
        sample.sources.push_back(source != sources.end() ? source->second.shape(which) : Dims());
      }
    }
    Ints common = sizes[kSampleA];
    for (size_t i = 0; i < common.size(); ++i) {
      if (common[i] != sizes[kSampleB][i]) common[i] = kUnknownElement;
    }
    return common;
  }

  void CarrySizes(Step& step, const Entries& entries) {
    const std::optional<SizeInput> rule = SizeInputOf(step.type);
    if (!rule) return;
    Traced& operand = step.inputs[rule->input];
    const Value& old_value = *operand.in[kOld];
    if (!HasKnownElements(old_value) || old_value.shape.dims.size() != 1) return;
    const Ints written(old_value.elements.begin(), old_value.elements.end());
    // Sizes that are computed from the input follow it by themselves, unless the node then fails.
    const bool follows = operand.is_affected && NewFault(step) == nullptr;
    std::array<Ints, kCaseCount> sizes;
    for (const Case which : {kOld, kSampleA, kSampleB}) {
      sizes[which] = rules_.Carry(step.type, InCase(step.inputs, kOld), InCase(step.inputs, which));
    }
    const bool is_stale =
        !follows && (sizes[kSampleA] != sizes[kOld] || sizes[kSampleB] != sizes[kOld]);
    const DataInput& source = step.sources[rule->source];
    Entries sources = {{{source.node, source.port}, step.inputs[rule->source]}};
    std::copy_n(entries.begin(), std::min(entries.size(), kMostSources),
                std::back_inserter(sources));
    sizes[kNew] = RecordOperand(step, {.rule = *rule, .is_stale = is_stale, .written = written},
                                sources, sizes);
    if (!is_stale) return;
    for (const Case which : {kNew, kSampleA, kSampleB}) {
      if (rule->has_one_wildcard && std::ranges::count(sizes[which], kUnknownElement) == 1) {
        std::ranges::replace(sizes[which], kUnknownElement, *rule->wildcard);
      }
      operand.in[which] = values_.Get(Dims(old_value.shape), sizes[which]);
    }
  }

  // A tensor list needs no element shape, so each size in one that may be an old one is dropped.
  void RelaxElementShape(Step& step, const Entries& entries) {
    const ArgRange* arg = step.type.inputs.Find("element_shape");
    if (arg == nullptr || entries.empty() ||
        step.type.op_name.find("TensorList") == std::string_view::npos)
      return;
    Traced& operand = step.inputs[arg->begin];
    const Value& old_value = *operand.in[kOld];
    if (operand.is_affected || !HasKnownElements(old_value)) return;
    const Ints written(old_value.elements.begin(), old_value.elements.end());
    Ints relaxed = written;
    std::ranges::replace_if(
        relaxed, [&](int64_t size) { return old_sizes_.contains(size); }, -1);
    if (relaxed == written) return;
    RecordOperand(step,
                  {.rule = {.input = static_cast<size_t>(arg->begin), .wildcard = -1},
                   .is_stale = true,
                   .written = written},
                  {}, {relaxed, relaxed, relaxed, relaxed});
    const Value* value = values_.Get(Dims(old_value.shape), relaxed);
    operand = {{&old_value, value, value, value}, true};
  }

  // Gives the filled operand at `input` the sizes of `source`. `axes` maps the operand's axes to
  // those of `source`.
  Traced Resized(const Step& step, size_t input, const Traced& source,
                 const std::map<int64_t, int64_t>& axes) {
    Traced resized = step.inputs[input];
    resized.is_affected = true;
    for (const Case which : {kNew, kSampleA, kSampleB}) {
      Dims shape = resized.shape(kOld);
      for (const auto& [own, other] : axes) shape = shape.With(own, source.shape(which)[other]);
      resized.in[which] = values_.Get(shape);
    }
    return resized;
  }

  void RecordFilled(const Step& step, size_t input, ScopeTensor source, const Traced& traced) {
    std::array<Ints, kCaseCount> sizes;
    for (const Case which : {kOld, kSampleA, kSampleB}) {
      sizes[which] = step.inputs[input].shape(which).sizes();
      std::ranges::replace(sizes[which], shapes::kUnknownDim, kUnknownElement);
    }
    RecordOperand(
        step,
        {.rule = {.input = input}, .is_filled = true, .is_stale = true, .written = sizes[kOld]},
        {{source, traced}}, sizes);
  }

  bool IsFixedFill(const Step& step, size_t input) const {
    return !step.inputs[input].is_affected && IsFilled(step.sources[input].node) &&
           step.inputs[input].shape(kOld).is_full();
  }

  // Tries to cure a failing node by resizing operands such as the zeros that pad a concatenation.
  void ResizeFilledOperands(Step& step) {
    const size_t other =
        std::ranges::find_if(step.inputs, &Traced::is_affected) - step.inputs.begin();
    const Traced& source = step.inputs[other];
    const int64_t rank = source.shape(kOld).rank();
    const std::span<const int64_t> joined = step.type.op_name == "ConcatV2"
                                                ? step.inputs.back().in[kOld]->elements
                                                : std::span<const int64_t>();
    Step trial = step;
    for (size_t input = 0; input < step.inputs.size(); ++input) {
      const Dims shape = step.inputs[input].shape(kOld);
      if (!IsFixedFill(step, input) || shape.rank() != rank) continue;
      std::map<int64_t, int64_t> axes;
      for (int64_t axis = 0; axis < rank; ++axis) {
        const bool is_joined = !joined.empty() && (joined[0] == axis || joined[0] == axis - rank);
        if (!is_joined && shape[axis] == source.shape(kOld)[axis] &&
            shape[axis] != source.shape(kSampleA)[axis])
          axes[axis] = axis;
      }
      if (!axes.empty()) trial.inputs[input] = Resized(step, input, source, axes);
    }
    if (NewFault(trial) != nullptr) return;
    for (size_t input = 0; input < step.inputs.size(); ++input) {
      if (trial.inputs[input] != step.inputs[input]) {
        RecordFilled(trial, input, {step.sources[other].node, step.sources[other].port}, source);
      }
    }
    step.inputs = trial.inputs;
  }

  // The zeros that a recurrent layer starts from have one row for each row of the batch.
  void ResizeInitialState(Step& step, const Entries& entries) {
    for (size_t input = 0; input < step.inputs.size(); ++input) {
      const Dims shape = step.inputs[input].shape(kOld);
      if (!IsFixedFill(step, input) || shape.rank() < 2 ||
          !IsInitialState(*step.sources[input].node))
        continue;
      const auto batch = std::ranges::find_if(entries, [&](const auto& entry) {
        return entry.second.shape(kOld)[0] == shape[0] &&
               entry.second.shape(kSampleA)[0] != shape[0];
      });
      if (batch == entries.end()) continue;
      step.inputs[input] = Resized(step, input, batch->second, {{0, 0}});
      RecordFilled(step, input, batch->first, batch->second);
    }
  }

  // Returns nullopt if the node is no call, conditional or loop, or its functions cannot be
  // followed.
  std::optional<Tensors> FollowCalls(const Step& step) {
    std::optional<Tensors> results;
    std::vector<Call> calls = CallsOf(step.node, step.type);
    if (IsWhile(step.type)) return FollowLoop(calls, step.inputs);
    for (const Call& call : calls) {
      const bool is_branch = call.attr.find("branch") != std::string_view::npos;
      if (call.callee == nullptr || (!IsDirect(call) && (!is_branch || step.inputs.empty())))
        continue;
      const Tensors own =
          WalkFunction(*call.callee, call.bindings,
                       {step.inputs.begin() + (is_branch ? 1 : 0), step.inputs.end()});
      if (own.size() != OutputCount(step.type)) return std::nullopt;
      results = results ? Covering(*results, own) : own;
    }
    return results;
  }

  std::optional<Tensors> FollowLoop(const std::vector<Call>& calls, Tensors variables) {
    const auto body = std::ranges::find(calls, "body", &Call::attr);
    const auto condition = std::ranges::find(calls, "cond", &Call::attr);
    if (body == calls.end() || condition == calls.end() || body->callee == nullptr ||
        condition->callee == nullptr)
      return std::nullopt;
    // Each round only forgets facts, so this ends.
    for (Tensors last; last != variables;) {
      last = variables;
      WalkFunction(*condition->callee, condition->bindings, variables);
      const Tensors next = WalkFunction(*body->callee, body->bindings, variables);
      if (next.size() != variables.size()) return std::nullopt;
      variables = Covering(variables, next);
    }
    return variables;
  }

  Tensors Covering(Tensors tensors, const Tensors& others) {
    for (size_t i = 0; i < tensors.size(); ++i) {
      for (const Case which : {kOld, kNew, kSampleA, kSampleB}) {
        tensors[i].in[which] = values_.Relax(tensors[i].in[which], others[i].in[which]);
      }
      tensors[i].is_affected |= others[i].is_affected;
    }
    return tensors;
  }

  // Returns the function's results, or none if they are not known.
  Tensors WalkFunction(const Function& function, const std::vector<Attr>& bindings,
                       const Tensors& arguments) {
    std::optional<Instantiation> instantiation;
    if (IsGeneric(function)) instantiation.emplace(function, bindings);
    const Instantiation* bound = instantiation ? &*instantiation : nullptr;
    const Ports& parameters = bound != nullptr ? bound->arguments() : function.arguments;
    if (!parameters.known || parameters.size() != std::ssize(arguments)) return {};
    // A recursive call finds this entry while it is still empty.
    const auto [answer, is_new] = answers_.try_emplace({&function, arguments});
    if (!is_new) return answer->second;
    RecordShapes(arguments, trace_.arguments[&function]);
    const std::vector<Tensors> outputs = Walk(function.scope, bound, arguments);
    Tensors results;
    for (const std::string& name : shapes::ReturnedNames(function)) {
      for (const ScopeTensor tensor :
           TensorsOf(Resolve(function.scope, ParseInput(name, true), bound))) {
        results.push_back(TensorAt(tensor.node, tensor.port, outputs, arguments));
      }
    }
    RecordShapes(results, trace_.results[&function]);
    return answer->second = results;
  }

  const Analysis& analysis_;
  const Graph& graph_;
  const std::map<const Node*, Dims>& new_inputs_;
  int64_t budget_;
  int depth_ = 0;
  shapes::ValueTable values_;
  NoCalls no_calls_;
  shapes::NodeInference inference_{values_, no_calls_};
  SizeRules rules_;
  std::set<int64_t> old_sizes_;  // of the input axes that change
  std::map<std::pair<const Function*, Tensors>, Tensors> answers_;
  std::unordered_map<const Reference*, size_t> operand_indices_;
  std::set<std::pair<const Node*, bool>> reported_;
  Trace trace_;
};

}  // namespace

Trace TraceShapes(const Analysis& analysis, const Graph& graph,
                  const std::map<const Node*, Dims>& inputs) {
  return Tracer(analysis, graph, inputs).Run();
}

}  // namespace graphdef::refactor::resize
