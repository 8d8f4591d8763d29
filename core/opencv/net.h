// Follows a graph through OpenCV's importer and its layers' shape checks, without running it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/graph/order.h"
#include "core/graph/weights.h"
#include "core/opencv/release.h"

namespace graphdef::opencv {

// Something that OpenCV refuses, or takes in a way that the author cannot have meant.
struct Fault {
  enum class Level : uint8_t { kRefused, kSuspect, kHarmless, kUnchecked };

  std::string_view code;  // The code of the rule that reports it.
  Level level = Level::kRefused;
  const Node* node = nullptr;
  // The fault lies in `input` or else in `attr`. If neither is set, it lies in the node's op.
  const Reference* input = nullptr;
  std::string_view attr;
  std::string message;
  std::string replacement;  // A string that could stand in place of the faulty one, if any.
  std::vector<const Reference*> related;  // Inputs whose producers help to explain the fault.
};

// What the user hands to OpenCV beside the graph.
struct Setup {
  const Weights* weights = nullptr;  // Null if they are not at hand.
  std::vector<Target> targets;       // If there are none, DefaultRelease() decides.
  bool is_binary = false;            // The graph is the binary file itself, with no text graph.
};

struct Net {
  Shape OutputShape(const Node& node, int64_t port) const;

  std::vector<Fault> faults;
  // The dimensions of each node's first output in TensorFlow's order, or -1 where they are unknown.
  // A node whose rank is unknown has no entry.
  std::unordered_map<const Node*, std::vector<int64_t>> shapes;
};

// If targets are set, each fault's message names those that have it.
Net ImportNet(const Scope& scope, const NodeOrder& order, const Setup& setup,
              const Interrupt& interrupt);

}  // namespace graphdef::opencv
