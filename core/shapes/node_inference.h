// The outputs of one node, given its inputs. Answers are remembered by type and inputs.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/graph/edges.h"
#include "core/shapes/shape_function.h"

namespace graphdef::shapes {

struct NodeResult {
  std::span<const Views> outputs;
  Views other_outputs;
  const ShapeFault* fault = nullptr;
  uint32_t id = 0;

  Views Output(int64_t port) const {
    return port >= 0 && port < std::ssize(outputs) ? outputs[port] : other_outputs;
  }
  bool HasSameOutputs(const NodeResult& other) const;
};

// What to make of a node's `_output_shapes`.
enum class Declarations : uint8_t {
  kBinding,  // in a graph: they must fit
  kHints,    // in a function body on its own: TensorFlow ignores them, but they tell a reader more
  kIgnored,  // in a call, whose arguments may differ from those that they were written for
};

// Replaces `inputs` with the node's. Returns false if another rule has something to say about their
// number or their dtypes.
bool ExpandSoundInputs(const Node& node, const NodeType& type, const Instantiation* instantiation,
                       std::vector<DataInput>& inputs);

class NodeInference {
 public:
  NodeInference(ValueTable& values, CallResolver& calls);

  const NodeResult& Infer(const Graph& graph, const NodeType& type, std::span<const Views> inputs,
                          Declarations declarations);

  // It has id 0.
  const NodeResult& unknown() const { return *results_[0]; }
  const NodeResult& Result(uint32_t id) const { return *results_[id]; }

 private:
  struct TypeFacts {
    const ShapeFunction* function = nullptr;
    bool examined = false;
    bool has_sound_attrs = false;
  };
  struct Memo {
    const NodeType* type = nullptr;
    const Graph* graph = nullptr;
    std::span<const Views> inputs;
    const NodeResult* result = nullptr;
    Declarations declarations = Declarations::kBinding;
  };
  struct Draft {
    std::vector<Views> outputs;
    Views other_outputs;
    const ShapeFault* fault = nullptr;
  };

  TypeFacts FactsOf(const NodeType& type);
  const NodeResult& Compute(const Graph& graph, const NodeType& type, std::span<const Views> inputs,
                            Declarations declarations);
  Draft RunFunction(const ShapeFunction& function, const Graph& graph, const NodeType& type,
                    std::span<const Views> inputs);
  Views Reconcile(const Value* best, const Value* imported);
  void ApplyDeclarations(const NodeType& type, Declarations declarations, Draft& draft);
  const NodeResult& Intern(const Draft& draft);

  ValueTable& values_;
  CallResolver& calls_;
  Views unknown_views_;
  std::vector<TypeFacts> facts_;  // by NodeType::id
  InternTable<const Memo> memos_;
  InternTable<const NodeResult> interned_;
  std::vector<const NodeResult*> results_;
};

}  // namespace graphdef::shapes
