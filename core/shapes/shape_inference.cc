#include "core/shapes/shape_inference.h"

#include "core/opencv/net.h"
#include "core/shapes/scope_inference.h"

namespace graphdef {

// Owns the ScopeInference, and replaces it when the model's structure changes, when its budget for
// calls ran out, or when edits have more than doubled its memory use.
class ShapeInference::State {
 public:
  State(const Model& model, OrderCache& orders) : model_(model), orders_(orders) { Reset(); }

  void Invalidate(const ModelChanges& changes) {
    constexpr size_t kSlack = size_t{1} << 20;
    if (changes.structure || inference_->exhausted() ||
        (first_run_bytes_ > 0 && inference_->bytes_used() > 2 * first_run_bytes_ + kSlack)) {
      Reset();
    } else {
      inference_->Invalidate(changes);
    }
    opencv_net = {};
    current_ = false;
  }

  void Run(const Interrupt& interrupt) {
    if (current_) return;
    if (!opencv_setup) {
      inference_->Run(interrupt);
    } else if (const Graph* graph = model_.main_graph()) {
      opencv_net = opencv::ImportNet(graph->scope, orders_.Get(graph->scope, interrupt),
                                     *opencv_setup, interrupt);
    }
    if (first_run_bytes_ == 0) first_run_bytes_ = inference_->bytes_used();
    current_ = true;
  }

  const shapes::ScopeInference& inference() const { return *inference_; }
  uint64_t nodes_inferred() const { return inferred_earlier_ + inference_->nodes_inferred(); }

  std::optional<opencv::Setup> opencv_setup;
  opencv::Net opencv_net;

 private:
  void Reset() {
    if (inference_) inferred_earlier_ += inference_->nodes_inferred();
    inference_ = std::make_unique<shapes::ScopeInference>(model_, orders_);
    first_run_bytes_ = 0;
  }

  const Model& model_;
  OrderCache& orders_;
  std::unique_ptr<shapes::ScopeInference> inference_;
  bool current_ = false;
  size_t first_run_bytes_ = 0;  // the memory in use after the first completed run
  uint64_t inferred_earlier_ = 0;
};

ShapeInference::ShapeInference(const Model& model, OrderCache& orders)
    : state_(std::make_unique<State>(model, orders)) {}

ShapeInference::~ShapeInference() = default;

void ShapeInference::UseOpenCv(opencv::Setup setup) { state_->opencv_setup = std::move(setup); }

const opencv::Net& ShapeInference::opencv_net() const { return state_->opencv_net; }

void ShapeInference::Invalidate(const ModelChanges& changes) { state_->Invalidate(changes); }

void ShapeInference::Run(const Interrupt& interrupt) { state_->Run(interrupt); }

Shape ShapeInference::OutputShape(const Node& node, int64_t port) const {
  if (state_->opencv_setup) return state_->opencv_net.OutputShape(node, port);
  const Ports& outputs = node.type->outputs;
  if (port < 0 || (outputs.known && port >= outputs.size())) return {};
  return state_->inference().ResultOf(node).Output(port).best->shape;
}

Shape ShapeInference::ArgumentShape(const Function& function, int64_t position) const {
  return state_->inference().Argument(function.scope, position)->shape;
}

std::optional<Shape> ShapeInference::HeldShape(const Node& node, int64_t port) const {
  const auto held = state_->inference().ResultOf(node).Output(port).best->held;
  return held.size() == 1 ? std::optional(held[0].value->shape) : std::nullopt;
}

std::span<const Node* const> ShapeInference::FaultyNodes(const Scope& scope) const {
  return state_->inference().FaultyNodes(scope);
}

const ShapeFault* ShapeInference::FaultOf(const Node& node) const {
  return state_->inference().ResultOf(node).fault;
}

const Node* ShapeInference::UnsettledLoop(const Scope& scope) const {
  return state_->inference().UnsettledLoop(scope);
}

uint64_t ShapeInference::nodes_inferred() const { return state_->nodes_inferred(); }

}  // namespace graphdef
