// A first look at a graph: what goes in, what comes out, and what it is made of.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphdef {

// Good until the next edit.
struct GraphSummary {
  struct Tensor {
    std::string name;
    std::string label;  // its node's op, or its key in a signature
    DataType dtype = DataType::kUnknown;
    Shape shape;
  };
  struct Signature {
    std::string name;
    std::string method;
    std::vector<Tensor> inputs;
    std::vector<Tensor> outputs;
  };
  // The totals stop at the largest int64, and leave out what has no fixed size.
  struct Storage {
    int64_t nodes = 0;
    int64_t elements = 0;
    int64_t bytes = 0;
  };
  using Counts = std::vector<std::pair<std::string, int64_t>>;  // the most frequent first

  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  std::vector<Signature> signatures;

  // These cover function bodies too.
  Counts ops;
  Counts devices;
  Storage variables;
  Storage constants;

  int64_t min_consumer = 0;
  std::vector<int64_t> bad_consumers;
  std::string tensorflow_version;
  std::vector<std::string> tags;

  std::unique_ptr<Arena> arena = std::make_unique<Arena>();  // for the signatures' shapes
};

GraphSummary SummarizeGraph(const Analysis& analysis, const Graph& graph);

}  // namespace graphdef
