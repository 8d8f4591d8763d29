// Follows one run of a graph through its calls, branches and loops, with shapes in place of values.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/cost/ledger.h"
#include "core/cost/multiply_adds.h"
#include "core/graph/calls.h"
#include "core/graph/fetches.h"
#include "core/graph/order.h"
#include "core/shapes/node_inference.h"

namespace graphdef::cost {

struct Feed {
  std::string name;
  shapes::Dims shape;
  bool is_fed = true;  // if false, the node runs and `shape` only adds to what is inferred
};
using Feeds = std::map<std::pair<const Node*, int64_t>, Feed>;

// One Walker makes one walk. It resolves calls itself, so it gives shape inference none.
class Walker : private shapes::CallResolver {
 public:
  Walker(const Graph& graph, const Feeds& feeds, int64_t max_steps, const Interrupt& interrupt,
         Cost& cost);

  // Walks the nodes that Cost::outputs need, and fills in the rest of the Cost.
  void Run();

 private:
  static constexpr int kMaxIterations = 10'000;

  struct List;
  // What is known of a tensor.
  struct Operand {
    const shapes::Value* value = nullptr;
    int32_t weight = Ledger::kNone;  // the weight that it is, or is a handle to
    int32_t reason = Ledger::kNone;  // why its shape or its elements are unknown
    bool is_constant = false;        // it depends on no input, so it is not an activation
    bool is_dead = false;            // it comes from the side of a Switch that is not taken
    int16_t open_switches = 0;       // how many undecided Switch nodes it has passed unmerged
    List* list = nullptr;            // the list or tensor array that it is a handle to
  };
  struct List {
    std::optional<Operand> element;  // covers all that have been stored
    std::optional<Operand> size;
  };
  using Operands = std::vector<Operand>;

  // The state of one scope while it is walked.
  struct Frame {
    struct Slot {
      uint32_t first = 0;  // the range of the node's outputs in `outputs`
      uint32_t count = 0;
      bool is_dead = false;
    };
    struct Charges {
      const Node* node = nullptr;
      size_t begin = 0;
      size_t end = 0;
    };

    const Scope& scope;
    const NodeSet& needed;
    const Instantiation* instantiation = nullptr;
    std::span<const Operand> arguments;
    uint32_t call = 0;
    std::vector<Slot> slots;  // indexed by Node::position
    Operands outputs;
    std::vector<Charges> charges;
    // For each Merge that starts a loop, a value that covers all iterations.
    std::map<const Node*, const shapes::Value*> loop_values;
  };
  struct Body {
    NodeSet needed;
    std::vector<std::string> returned;
    bool is_generic = false;
  };
  // What an op does with the weights that it is given.
  enum class Use : uint8_t { kComputes, kTakesWeights, kForwards, kRearranges, kIgnores };
  struct OpFacts {
    Product product = Product::kNone;
    Use use = Use::kComputes;
    bool handles_lists = false;
  };
  struct Iterations {
    std::optional<int64_t> count;
    int32_t reason = Ledger::kNone;
    bool is_too_many = false;
  };

  shapes::CallResult Call(const Graph&, const FuncValue&, const shapes::Values&) override {
    return {};
  }

  // walker.cc
  void Walk(Frame& frame);
  void Sweep(Frame& frame);
  Operand OperandOf(const Frame& frame, const Node* node, int64_t port) const;
  std::optional<Operands> Visit(Frame& frame, const Node& node);  // nullopt if the node is dead
  Operands Compute(Site site, const NodeType& type, const Operands& inputs, bool is_sound);
  void ApplyFeeds(const Node& node, Operands& outputs);
  void TrackWeights(Site site, const NodeType& type, const Operands& inputs, Operands& outputs);
  void CountProduct(Site site, const NodeType& type, const Operands& inputs,
                    const Operands& outputs);
  void RecordActivations(Site site, const NodeType& type, const Operands& outputs);
  const shapes::NodeResult& Infer(const NodeType& type, const Operands& inputs);
  OpFacts FactsOf(const NodeType& type);
  int32_t UnknownShape(const Node& node, int64_t port);
  Operand Unknown(int32_t reason) const { return {values_.unknown(), Ledger::kNone, reason}; }

  // control_flow.cc
  std::optional<Operands> FollowCalls(Site site, const NodeType& type, const Operands& inputs);
  std::optional<Operands> Enter(Site site, const graphdef::Call& call,
                                std::span<const Operand> arguments);
  std::optional<Operands> Branch(Site site, const std::vector<graphdef::Call>& branches,
                                 const Operands& inputs);
  std::optional<Operands> Loop(Site site, const graphdef::Call& condition,
                               const graphdef::Call& body, Operands state);
  void GiveUp(Site site, std::string_view why);
  bool Multiplies(const Function* function);
  Operand Either(Site site, const Operand& a, const Operand& b);
  int32_t UnknownIterations(const Node& loop, const Iterations& iterations,
                            std::optional<int64_t> each);
  static std::optional<int64_t> ScalarOf(const Operand& operand);

  // lists.cc
  void TrackLists(Site site, const NodeType& type, const Operands& inputs, Operands& outputs);

  // switch_merge.cc
  std::span<const Node* const> OrderOf(const Scope& scope);
  Operands Switch(const Node& node, const Operands& inputs) const;
  std::optional<Operands> Merge(Frame& frame, const Node& node, const Operands& inputs);
  bool WidenLoops(Frame& frame, bool give_up);
  void RepeatLoops(const Frame& frame);
  Iterations CountIterations(const Frame& frame, const Node& condition,
                             const std::vector<int32_t>& loops);

  const Graph& graph_;
  const Feeds& feeds_;
  int64_t steps_left_;
  const Interrupt& interrupt_;
  Cost& cost_;
  Ledger ledger_;
  OrderCache orders_;
  shapes::ValueTable values_;
  shapes::NodeInference inference_;
  std::vector<std::optional<OpFacts>> facts_;  // indexed by NodeType::id
  std::unordered_map<const Function*, Body> bodies_;
  std::unordered_map<const Function*, bool> multiplies_;
  std::vector<const Function*> call_stack_;
  std::map<std::pair<uint32_t, const Node*>, List> lists_;  // by the call and the node that made it
  std::unordered_map<const Scope*, std::vector<const Node*>> loop_orders_;
};

}  // namespace graphdef::cost
