// Infers the result shapes of a function call by running shape inference on the function's body.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/graph/model.h"
#include "core/graph/order.h"
#include "core/shapes/node_inference.h"

namespace graphdef::shapes {

class CallInference : public CallResolver {
 public:
  CallInference(const Model& model, OrderCache& orders, ValueTable& values, NodeInference& nodes)
      : model_(model), orders_(orders), values_(values), nodes_(nodes) {}

  // Records that the body or the `ret` entries of `function` changed.
  void Invalidate(const Function& function);

  // Resets the work budget before a series of calls to Call(). `interrupt` must outlive the series.
  void Prepare(const Interrupt& interrupt);

  CallResult Call(const Graph& graph, const FuncValue& callee, const Values& arguments) override;

  // Whether any call was left uninferred because the work budget or the depth limit was exceeded.
  bool exhausted() const { return exhausted_; }
  uint64_t nodes_inferred() const { return nodes_inferred_; }

 private:
  struct Summary {
    std::vector<const Function*> callees;
    bool is_generic = false;
    bool has_switch = false;
    bool is_shallow = false;  // its calls nest at most kMaxCallDepth deep, so none recurses
    std::optional<std::vector<std::string>> returned;
    std::vector<bool> runs;  // the result of NodesThatRun; empty until a node has a fault
    std::unordered_map<std::string, CallResult> answers;  // keyed by arguments and attr values
  };

  bool Spend(int64_t work);  // charges the work budget; returns false once it is exhausted
  void Summarise(const Function& function);
  void RankFunctions();
  CallResult Walk(const Function& function, Summary& summary, const Instantiation* instantiation,
                  const Values& arguments);

  const Model& model_;
  OrderCache& orders_;
  ValueTable& values_;
  NodeInference& nodes_;
  const Interrupt* interrupt_ = nullptr;
  std::unordered_map<const Function*, Summary> summaries_;
  std::unordered_set<const Function*> changed_;
  bool ranked_ = false;
  bool has_deep_calls_ = false;  // some calls nest too deep without being recursive
  int depth_ = 0;
  int64_t budget_ = 0;
  bool exhausted_ = false;
  uint64_t nodes_inferred_ = 0;
};

}  // namespace graphdef::shapes
