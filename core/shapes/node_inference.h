// Infers the outputs of one node from its inputs. Results are cached by NodeType and inputs.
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

// How a node's `_output_shapes` attr is treated.
enum class Declarations : uint8_t {
  kBinding,  // in a graph: a conflict with the inferred shapes is an error
  kHints,    // in a function body alone: TensorFlow ignores them, but they add detail for us
  kIgnored,  // in a call, whose arguments may differ from those the attr was written for
};

// Fills `inputs` with the node's data inputs. Returns false if the node has a syntax error, or if
// the number or dtypes of its inputs are wrong or cannot be checked. Other rules report such
// errors.
bool ExpandSoundInputs(const Node& node, const NodeType& type, const Instantiation* instantiation,
                       std::vector<DataInput>& inputs);

class NodeInference {
 public:
  NodeInference(ValueTable& values, CallResolver& calls);

  const NodeResult& Infer(const Graph& graph, const NodeType& type, std::span<const Views> inputs,
                          Declarations declarations);

  // The result in which every output is unknown. Its id is 0.
  const NodeResult& unknown() const { return *results_[0]; }
  const NodeResult& Result(uint32_t id) const { return *results_[id]; }

 private:
  struct TypeFacts {
    const ShapeFunction* function = nullptr;
    const ShapeFunction* kernel_check = nullptr;
    bool examined = false;
    bool has_sound_attrs = false;
    bool can_be_folded = false;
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
                    std::span<const Views> inputs, Declarations declarations);
  void RunKernelCheck(const ShapeFunction& check, const Graph& graph, const NodeType& type,
                      std::span<const Views> inputs, Draft& draft);
  Views Reconcile(const Value* best, const Value* imported, Declarations declarations);
  void ApplyDeclarations(const NodeType& type, Declarations declarations, Draft& draft);
  const NodeResult& Intern(const Draft& draft);

  ValueTable& values_;
  CallResolver& calls_;
  Views unknown_views_;
  std::vector<TypeFacts> facts_;  // indexed by NodeType::id
  InternTable<const Memo> memos_;
  InternTable<const NodeResult> interned_;
  std::vector<const NodeResult*> results_;
};

}  // namespace graphdef::shapes
