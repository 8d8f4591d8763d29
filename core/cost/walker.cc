#include "core/cost/walker.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/graph/model.h"
#include "core/graph/outputs.h"
#include "core/text/quote.h"

namespace graphdef::cost {
namespace {

// A node can declare billions of outputs. Those beyond its inferred ones and this many are unknown.
constexpr int64_t kMaxTrackedOutputs = 64;

bool IsAmong(std::string_view op, std::initializer_list<std::string_view> ops) {
  return std::ranges::find(ops, op) != ops.end();
}

// Freezing turns a variable into a Const, and keeps the name of the node that read it.
bool IsNamedAsRead(const Node& node) {
  const std::string_view last = node.name().substr(node.name().rfind('/') + 1);
  return last == "read" || last.starts_with("ReadVariableOp");
}

bool IsHandle(DataType dtype) {
  return dtype == DataType::kResource || dtype == DataType::kVariant;
}

// Whether a tensor of this type can hold a shape, a loop's bound or a list.
bool CanDecideShapes(DataType dtype) {
  return dtype == DataType::kInt32 || dtype == DataType::kInt64 || dtype == DataType::kBool ||
         IsHandle(dtype);
}

NodeSet NeededNodes(const Scope& scope, std::vector<const Node*> pending, const Feeds& feeds) {
  NodeSet needed(scope.nodes.size());
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    if (node == nullptr || needed[node->position]) continue;
    needed[node->position] = true;
    const auto feed = feeds.lower_bound({node, 0});
    if (feed != feeds.end() && feed->first.first == node && feed->second.is_fed) continue;
    for (const Reference& input : node->inputs()) pending.push_back(input.target());
  }
  return needed;
}

}  // namespace

Walker::Walker(const Graph& graph, const Feeds& feeds, int64_t max_steps,
               const Interrupt& interrupt, Cost& cost)
    : graph_(graph),
      feeds_(feeds),
      steps_left_(max_steps),
      interrupt_(interrupt),
      cost_(cost),
      ledger_(cost),
      inference_(values_, *this),
      facts_(graph.scope.model->types().size()) {}

void Walker::Run() {
  const NodeSet needed = NeededNodes(graph_.scope, cost_.outputs, feeds_);
  Frame frame{.scope = graph_.scope, .needed = needed};
  Walk(frame);
  for (const Node* output : cost_.outputs) {
    for (uint32_t port = 0; port < frame.slots[output->position].count; ++port) {
      ledger_.Read(OperandOf(frame, output, port).weight, {output, 0});
    }
  }
  ledger_.Close();
}

void Walker::Walk(Frame& frame) {
  const size_t begin = ledger_.position();
  Sweep(frame);
  for (int round = 1; WidenLoops(frame, round >= shapes::kMaxLoopRounds); ++round) {
    ledger_.Truncate(begin);
    Sweep(frame);
  }
  if (!frame.loop_values.empty()) RepeatLoops(frame);
  for (const Cycle& cycle : orders_.Get(frame.scope, interrupt_).cycles) {
    const Node& node = *cycle.front()->user;
    if (frame.needed[node.position]) GiveUp({&node, frame.call}, "is on a cycle");
  }
}

void Walker::Sweep(Frame& frame) {
  frame.slots.assign(frame.scope.nodes.size(), {});
  frame.outputs.clear();
  frame.charges.clear();
  if (frame.call != 0) steps_left_ -= std::ssize(frame.scope.nodes) + 1;
  for (const Node* node : OrderOf(frame.scope)) {
    if (!frame.needed[node->position]) continue;
    interrupt_.Poll();
    const size_t begin = ledger_.position();
    const std::optional<Operands> outputs = Visit(frame, *node);
    if (ledger_.position() > begin) frame.charges.push_back({node, begin, ledger_.position()});
    Frame::Slot& slot = frame.slots[node->position];
    slot.is_dead = !outputs;
    if (!outputs) continue;
    slot.first = static_cast<uint32_t>(frame.outputs.size());
    slot.count = static_cast<uint32_t>(outputs->size());
    frame.outputs.insert(frame.outputs.end(), outputs->begin(), outputs->end());
  }
}

Walker::Operand Walker::OperandOf(const Frame& frame, const Node* node, int64_t port) const {
  Operand unknown = Unknown(Ledger::kNone);
  if (port < 0) return unknown;
  if (node == nullptr) return port < std::ssize(frame.arguments) ? frame.arguments[port] : unknown;
  const Frame::Slot& slot = frame.slots[node->position];
  unknown.is_dead = slot.is_dead;
  return port < slot.count ? frame.outputs[slot.first + port] : unknown;
}

std::optional<Walker::Operands> Walker::Visit(Frame& frame, const Node& node) {
  const Site site{&node, frame.call};
  const NodeType& type = TypeOf(node, frame.instantiation);
  const auto feed = feeds_.lower_bound({&node, 0});
  const bool has_feed = feed != feeds_.end() && feed->first.first == &node;
  if (has_feed && feed->second.is_fed) {
    Operands outputs;
    ApplyFeeds(node, outputs);
    RecordActivations(site, type, outputs);
    return outputs;
  }

  std::vector<DataInput> sources;
  const bool is_sound = shapes::ExpandSoundInputs(node, type, frame.instantiation, sources);
  if (!is_sound || type.op == nullptr) ExpandDataInputs(node, sources, frame.instantiation);
  Operands inputs;
  for (const DataInput& source : sources) {
    if (!IsBackEdge(*source.reference))
      inputs.push_back(OperandOf(frame, source.node, source.port));
  }
  if (type.flow == FlowRole::kMerge) return Merge(frame, node, inputs);
  if (std::ranges::any_of(inputs, &Operand::is_dead)) return std::nullopt;
  for (const Reference& input : node.inputs()) {
    if (input.target() != nullptr && frame.slots[input.target()->position].is_dead) {
      return std::nullopt;
    }
    if (input.is_data() && !input.symbol->is_defined()) {
      ledger_.MayReadMore(site, ledger_.Reason(node, fmt::format("{} reads {}, which is missing",
                                                                 Quoted(node.name()),
                                                                 Quoted(input.symbol->name()))));
    }
  }
  if (node.damaged) GiveUp(site, "has a syntax error");
  if (type.flow == FlowRole::kSwitch && inputs.size() == 2) return Switch(node, inputs);
  if (type.op_name == "PlaceholderWithDefault" && inputs.size() == 1) return inputs;

  std::optional<Operands> outputs;
  if (type.refers_to_functions()) outputs = FollowCalls(site, type, inputs);
  if (!outputs) outputs = Compute(site, type, inputs, is_sound);
  if (has_feed) ApplyFeeds(node, *outputs);
  return outputs;
}

const shapes::NodeResult& Walker::Infer(const NodeType& type, const Operands& inputs) {
  std::vector<shapes::Views> views;
  views.reserve(inputs.size());
  for (const Operand& input : inputs) views.push_back({input.value, input.value});
  return inference_.Infer(graph_, type, views, shapes::Declarations::kHints);
}

Walker::Operands Walker::Compute(Site site, const NodeType& type, const Operands& inputs,
                                 bool is_sound) {
  const Node& node = *site.node;
  const shapes::NodeResult& result = is_sound ? Infer(type, inputs) : inference_.unknown();
  // The graph of a tf.function gets the variables that it has captured as inputs.
  const bool is_captured = IsInputOp(type.op_name) && type.outputs.TypeAt(0) == DataType::kResource;
  const bool is_stored = type.op_name == "Const" || IsVariableOp(type.op_name) || is_captured;
  Operand common{.is_constant = is_stored || !inputs.empty()};
  for (const Operand& input : inputs) {
    if (common.reason == Ledger::kNone) common.reason = input.reason;
    common.is_constant = common.is_constant && input.is_constant;
    common.open_switches = std::max(common.open_switches, input.open_switches);
  }
  if (type.op != nullptr && type.op->is_stateful && !is_stored &&
      type.op_name != "ReadVariableOp") {
    common.is_constant = false;
  }
  if (result.fault != nullptr && !result.fault->reason.empty()) {
    common.reason = ledger_.Reason(node, fmt::format("{} ({}) {}", Quoted(node.name()),
                                                     Printable(node.op()), result.fault->reason));
  }

  const int64_t declared = type.outputs.known ? type.outputs.size() : 1;
  Operands outputs(std::max(std::ssize(result.outputs), std::min(declared, kMaxTrackedOutputs)),
                   common);
  for (int64_t port = 0; port < std::ssize(outputs); ++port) {
    outputs[port].value = result.Output(port).best;
  }
  if (FactsOf(type).handles_lists) TrackLists(site, type, inputs, outputs);
  for (int64_t port = 0; port < std::ssize(outputs); ++port) {
    Operand& output = outputs[port];
    if (output.value->shape.element_count()) {
      if (!CanDecideShapes(type.outputs.TypeAt(port))) output.reason = Ledger::kNone;
    } else if (output.reason == Ledger::kNone) {
      output.reason = UnknownShape(node, port);
    }
  }
  if (is_stored && !outputs.empty()) {
    const shapes::Value* value = outputs[0].value;
    if (!value->held.empty()) {
      value = value->held[0].value;
    } else if (is_captured) {
      value = values_.unknown();
    }
    const DataType dtype = is_captured ? DataType::kResource : type.Type("dtype");
    outputs[0].weight = ledger_.Declare(node, dtype, shapes::Dims(value->shape));
  }
  if (is_sound && !inputs.empty() && !outputs.empty() &&
      (type.op_name == "ReadVariableOp" || type.op_name.starts_with("ResourceGather"))) {
    ledger_.Describe(inputs[0].weight, type.Type("dtype"),
                     inputs.size() == 1 ? shapes::Dims(outputs[0].value->shape) : shapes::Dims());
  }
  TrackWeights(site, type, inputs, outputs);
  CountProduct(site, type, inputs, outputs);
  if (FactsOf(type).use != Use::kForwards) RecordActivations(site, type, outputs);
  return outputs;
}

int32_t Walker::UnknownShape(const Node& node, int64_t port) {
  const std::string tensor = fmt::format("{}:{}", node.name(), port);
  return ledger_.Reason(node,
                        fmt::format("the shape of {} ({}) is not known before the model runs",
                                    Quoted(tensor), Printable(node.op())),
                        node.scope->function == nullptr ? tensor : "");
}

void Walker::ApplyFeeds(const Node& node, Operands& outputs) {
  for (auto entry = feeds_.lower_bound({&node, 0});
       entry != feeds_.end() && entry->first.first == &node; ++entry) {
    const auto& [name, shape, is_fed] = entry->second;
    const int64_t port = entry->first.second;
    if (port >= kMaxExpandedInputs) continue;
    if (port >= std::ssize(outputs)) outputs.resize(port + 1, Unknown(Ledger::kNone));
    Operand& output = outputs[port];
    const shapes::Value* refined = values_.Refine(output.value, shape);
    output.value = refined != nullptr ? refined : values_.Get(shape);
    const std::string message = fmt::format("{} has the shape {}", Quoted(name), ToString(shape));
    output.reason =
        output.value->shape.element_count() ? Ledger::kNone : ledger_.Reason(node, message, name);
  }
}

Walker::OpFacts Walker::FactsOf(const NodeType& type) {
  std::optional<OpFacts>& facts = facts_[type.id];
  if (facts && type.id != 0) return *facts;
  const std::string_view op = type.op_name;
  facts = {.product = ProductOf(type)};
  facts->handles_lists =
      op.starts_with("TensorList") || op.starts_with("TensorArray") || op == "EmptyTensorList";
  if (type.flow != FlowRole::kNone ||
      IsAmong(op,
              {"Identity", "RefIdentity", "IdentityN", "ReadVariableOp", "Snapshot", "StopGradient",
               "GuaranteeConst", "EnsureShape", "Reshape", "ExpandDims", "Squeeze"})) {
    facts->use = Use::kForwards;
  } else if (IsAmong(op, {"Cast", "Transpose", "Dequantize", "FakeQuantWithMinMaxVars"})) {
    facts->use = Use::kRearranges;
  } else if (op.find("Apply") != std::string_view::npos || op.starts_with("Assign") ||
             IsAmong(op, {"VarIsInitializedOp", "IsVariableInitialized", "VariableShape"})) {
    facts->use = Use::kIgnores;
  } else if ((facts->product != Product::kNone && facts->product != Product::kOpaque) ||
             op.starts_with("FusedBatchNorm") || IsAmong(op, {"BiasAdd", "Gather", "GatherV2"})) {
    facts->use = Use::kTakesWeights;
  }
  return *facts;
}

void Walker::TrackWeights(Site site, const NodeType& type, const Operands& inputs,
                          Operands& outputs) {
  const Use use = FactsOf(type).use;
  if (use == Use::kIgnores) return;
  size_t passed = use == Use::kForwards || use == Use::kRearranges ? 1 : 0;
  if (type.op_name == "IdentityN") passed = inputs.size();
  for (size_t i = 0; i < inputs.size(); ++i) {
    const int32_t weight = inputs[i].weight;
    if (i < passed && i < outputs.size()) {
      outputs[i].weight = weight;
      outputs[i].list = inputs[i].list;
      if (weight != Ledger::kNone && IsNamedAsRead(*site.node)) ledger_.MarkFrozen(weight);
      continue;
    }
    // A constant that is multiplied by weights is data, such as the first state of a recurrence.
    const bool is_data = i == 0 && inputs.size() > 1 && inputs[1].is_constant;
    if (use == Use::kTakesWeights && !is_data) ledger_.MarkOperand(weight);
    ledger_.Read(weight, site);
  }
}

void Walker::CountProduct(Site site, const NodeType& type, const Operands& inputs,
                          const Operands& outputs) {
  const Product product = FactsOf(type).product;
  if (product == Product::kNone || site.node->damaged) return;
  const Node& node = *site.node;
  if (product == Product::kOpaque || outputs.empty()) {
    const std::string message = fmt::format("there is no formula for the op {} of {}",
                                            Printable(node.op()), Quoted(node.name()));
    return ledger_.ChargeUnknown(site, ledger_.Reason(node, message));
  }
  std::vector<shapes::Dims> dims;
  dims.reserve(inputs.size());
  for (const Operand& input : inputs) dims.emplace_back(input.value->shape);
  const int64_t count = MultiplyAdds(product, type, dims, shapes::Dims(outputs[0].value->shape));
  if (count >= 0) {
    cost_.is_upper_bound = cost_.is_upper_bound || outputs[0].open_switches > 0;
    return ledger_.Charge(site, count);
  }
  int32_t reason = outputs[0].reason;
  for (const Operand& input : inputs) {
    if (reason == Ledger::kNone) reason = input.reason;
  }
  if (reason == Ledger::kNone) {
    reason = ledger_.Reason(node, fmt::format("the operands of {} are too large or do not fit it",
                                              Quoted(node.name())));
  }
  ledger_.ChargeUnknown(site, reason);
}

void Walker::RecordActivations(Site site, const NodeType& type, const Operands& outputs) {
  // The other outputs of a batch normalization are for training, and their shapes are not defined.
  const int64_t count = type.op_name.starts_with("FusedBatchNorm") ? 1 : INT64_MAX;
  for (int64_t port = 0; port < std::min(count, std::ssize(outputs)); ++port) {
    const DataType dtype = WithoutRef(type.outputs.TypeAt(port));
    if (outputs[port].is_constant || IsHandle(dtype) || dtype == DataType::kString) continue;
    const Shape& shape = outputs[port].value->shape;
    const std::optional<int64_t> elements = shape.element_count();
    const bool is_known = elements && ElementSize(dtype) > 0;
    ledger_.Produce(site, port, dtype, shape,
                    is_known ? SaturatedProduct(*elements, ElementSize(dtype)) : -1);
  }
}

}  // namespace graphdef::cost
