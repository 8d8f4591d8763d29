// A model as one graph, with its calls, loops and branches inlined. The names of functions and the
// order of their arguments, which differ from one export to the next, are not part of it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/graph/scope.h"
#include "core/support/interrupt.h"

namespace graphdef::diff {

inline constexpr uint32_t kNoVertex = UINT32_MAX;

struct Edge {
  static constexpr uint32_t kControl = UINT32_MAX;
  static constexpr uint32_t kColocation = UINT32_MAX - 1;

  uint32_t from = 0;
  uint32_t port = 0;  // The producer's output, or one of the two constants.

  auto operator<=>(const Edge&) const = default;
};

enum class Role : uint8_t {
  kNode,
  kOutput,     // A tensor or an op that is asked for from outside.
  kUndefined,  // What an input refers to, if no node has that name.
  // The next four are parts of a While, If or Case, which is their `node`.
  kLoopVariable,  // Its inputs are the first value and the next one.
  kLoopResult,
  kBranch,        // It has a control input from each side effect of one branch.
  kBranchResult,  // Its inputs are the If or Case, and the result of each branch.
  // The next two are parts of a function that is not inlined.
  kFunction,  // Its inputs are the results. Each caller has it as an extra input.
  kArgument,
  kAlias,  // It stands for its first input. A finished Dataflow has none.
};

struct Vertex {
  const Node* node = nullptr;          // Null for kOutput, kUndefined, kFunction and kArgument.
  const Function* function = nullptr;  // Set for kFunction and kArgument.
  std::string_view name;
  uint64_t call_path = 0;  // Tells the copies of a function's node apart, alike in both models.
  uint32_t index = 0;      // Which argument, result or branch it is.
  uint32_t first_edge = 0;
  uint32_t data_count = 0;
  uint32_t edge_count = 0;
  Role role = Role::kNode;
};

std::string TypeOfArgument(const Vertex& argument);  // Returns, for example, `float` or `N * T`.

// Something that a model is asked for. Either `tensor` or `function` is set.
struct Root {
  uint64_t key = 0;    // The same for the corresponding root of the other model.
  uint64_t owner = 0;  // The same for all the outputs of a signature.
  std::string_view name;
  std::string_view tensor;
  const Function* function = nullptr;
  // The top-level nodes that the function's last arguments are bound to. Some may be null.
  std::vector<const Node*> captures;
};

struct Dataflow {
  std::vector<Vertex> vertices;
  std::vector<Edge> edges;
  std::vector<uint32_t> roots;      // The vertex of each Root.
  std::vector<uint32_t> top_level;  // By Node::position. kNoVertex for a node that is left out.

  // The data inputs come first, in order.
  std::span<const Edge> EdgesOf(uint32_t vertex) const {
    return {edges.data() + vertices[vertex].first_edge, vertices[vertex].edge_count};
  }
  std::span<const Edge> DataOf(uint32_t vertex) const {
    return EdgesOf(vertex).first(vertices[vertex].data_count);
  }
};

enum class Inlining : uint8_t { kEveryCall, kSingleCalls };

// Returns what `roots` depend on, or if `whole` is set, all but the graph's saver. `inputs` are
// kept in any case. With kEveryCall, returns nullopt if the result would be many times the size of
// the file, as it is for a recursive function.
std::optional<Dataflow> DataflowOf(const Graph& graph, std::span<const Root> roots,
                                   std::span<const Node* const> inputs, bool whole,
                                   Inlining inlining, const Interrupt& interrupt);

}  // namespace graphdef::diff
