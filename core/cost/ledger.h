// Collects what the nodes of a run cost, and adds it up.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/cost/cost.h"

namespace graphdef::cost {

int64_t SaturatedSum(int64_t a, int64_t b);
int64_t SaturatedProduct(int64_t a, int64_t b);

// A node within one call of its function.
struct Site {
  const Node* node = nullptr;
  uint32_t call = 0;
};

class Ledger {
 public:
  static constexpr int32_t kNone = -1;

  explicit Ledger(Cost& cost);

  // Returns the call that `caller` makes. Every iteration of a loop is the same call.
  uint32_t CallFrom(Site caller);
  // Returns the id of a reason. A reason that is never used is not reported.
  int32_t Reason(const Node& cause, std::string message, std::string shape_of = "");

  // Returns the id of the weight that a variable or a Const holds.
  int32_t Declare(const Node& node, DataType dtype, const shapes::Dims& shape);
  // Records what a read tells of a variable whose handle is an input of the graph.
  void Describe(int32_t weight, DataType dtype, const shapes::Dims& shape);
  // These record that a Const is a weight: it was a variable before the graph was frozen, or an op
  // takes it where weights go.
  void MarkFrozen(int32_t weight);
  void MarkOperand(int32_t weight);
  void Read(int32_t weight, Site reader);
  void MayReadMore(Site site, int32_t reason);

  // `bytes` is negative if the size is unknown.
  void Produce(Site site, int64_t port, DataType dtype, const Shape& shape, int64_t bytes);

  // Multiply-adds are kept in order, so that those of a branch or a loop body form a range.
  void Charge(Site site, int64_t multiply_adds) { charges_.push_back({site, multiply_adds}); }
  void ChargeUnknown(Site site, int32_t reason) { charges_.push_back({site, 0, reason}); }
  size_t position() const { return charges_.size(); }
  std::optional<int64_t> Sum(size_t begin, size_t end) const;  // nullopt if one is unknown
  void Truncate(size_t end) { charges_.resize(end); }
  void Scale(size_t begin, size_t end, int64_t factor);
  void MakeUnknown(size_t begin, size_t end, int32_t reason);

  // Fills in the Cost. The shapes given to Produce must still be alive.
  void Close();

 private:
  struct Work {
    Site site;
    int64_t multiply_adds = 0;
    int32_t reason = kNone;
  };
  struct Stored {
    Weight weight;
    Site reader;
    bool is_variable = false;  // now or before freezing
    bool is_operand = false;
  };
  struct Output {
    int64_t port = 0;
    DataType dtype = DataType::kUnknown;
    Shape shape;
  };

  uint32_t IndexOf(Site site);  // in Cost::nodes
  Amount& AmountAt(Site site) { return cost_.nodes[IndexOf(site)].amount; }
  void Blame(Site site, int32_t reason);
  void CloseWeights();
  void ListActivations();

  Cost& cost_;
  std::map<std::pair<uint32_t, const Node*>, uint32_t> calls_;
  // Indices into Cost::nodes, plus 1: by Node::position, and by the call and Node::id.
  std::vector<uint32_t> top_level_;
  std::unordered_map<uint64_t, uint32_t> in_calls_;
  std::vector<Output> largest_outputs_;  // parallel to Cost::nodes
  std::vector<Work> charges_;
  std::vector<Stored> stored_;
  std::unordered_map<const Node*, int32_t> by_node_;
  std::map<std::pair<std::string_view, std::string_view>, int32_t> by_shared_name_;
  std::map<std::pair<const Node*, std::string>, int32_t> reasons_;
  std::set<std::pair<int32_t, uint32_t>> blamed_;
};

}  // namespace graphdef::cost
