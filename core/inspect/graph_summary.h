// Summarizes a graph: its inputs, outputs, signatures, ops, devices and sizes.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/graph/resources.h"

namespace graphdef {

// A summary is valid only until the document is next edited.
struct GraphSummary {
  struct Tensor {
    std::string name;
    std::string label;  // the op of the tensor's node, or the tensor's key in a signature
    DataType dtype = DataType::kUnknown;
    Shape shape;
  };
  struct Signature {
    std::string name;
    std::string method;
    std::vector<Tensor> inputs;
    std::vector<Tensor> outputs;
  };
  // The totals saturate at INT64_MAX, and exclude tensors whose size is not fixed.
  struct Storage {
    int64_t nodes = 0;
    int64_t elements = 0;
    int64_t bytes = 0;
  };
  using Counts = std::vector<std::pair<std::string, int64_t>>;  // the most frequent first

  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  std::vector<Signature> signatures;
  std::vector<GraphInitializer> initializers;
  std::vector<std::string> warnings;  // what a limit left out of `outputs`

  // The next four fields also count the nodes in function bodies.
  Counts ops;
  Counts devices;
  Storage variables;  // if the graph has signatures, only the variables that they read
  Storage constants;

  Storage unread_variables;  // copies, optimizer slots and other state that no signature reads
  // What the signatures or the likely outputs read, in variables and constants, if that is known.
  std::optional<int64_t> parameters;

  int64_t min_consumer = 0;
  std::vector<int64_t> bad_consumers;
  std::string tensorflow_version;
  std::vector<std::string> tags;

  std::unique_ptr<Arena> arena = std::make_unique<Arena>();  // owns the signatures' shapes
};

GraphSummary SummarizeGraph(const Analysis& analysis, const Graph& graph);

}  // namespace graphdef
