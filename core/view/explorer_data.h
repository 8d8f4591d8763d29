// Everything that the explorer draws, as plain values that outlive the document. The explorer's
// page groups, folds and lays out the nodes; editors/vscode/explorer/data.ts mirrors these types.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphdef {

// Every string has passed through Printable. Numbers are indices unless they say otherwise.
struct ExplorerData {
  static constexpr int32_t kControlPort = -1;

  struct Callee {
    std::string attr;  // Empty if the op's name is the function's.
    uint32_t scope = 0;
    bool is_direct = false;
  };

  // What nodes with the same op, device and attrs share. A function's arguments and the names that
  // nothing defines are nodes too, whose ops are "(argument)" and "(undefined)".
  struct Type {
    std::string op;
    std::string device;
    std::vector<std::pair<std::string, std::string>> attrs;
    std::vector<std::string> input_names;  // By position. It may stop short of a long list's end.
    std::vector<Callee> callees;
    std::string value;  // The elements of a small Const.
  };

  struct Vertex {
    std::string name;
    uint32_t type = 0;
    uint32_t line = 0;              // From 1, or 0 for a node that has no text of its own.
    std::vector<int32_t> inputs;    // A node and a port for each input.
    std::vector<uint32_t> outputs;  // In `tensors`. It may stop short of a long list's end.
  };

  // A signature's input or output, or a function's result.
  struct Terminal {
    std::string name;
    uint32_t node = 0;
    int32_t port = 0;
  };

  struct Body {
    std::optional<std::string> function;
    // The scope's nodes by Node::position, then its arguments, then its undefined names.
    std::vector<Vertex> nodes;
    std::vector<uint32_t> arguments;
    std::vector<Terminal> results;
    std::vector<uint32_t> setup;  // The nodes that initialise, save or restore the graph's state.
  };

  struct Signature {
    std::string name;
    std::vector<Terminal> inputs;
    std::vector<Terminal> outputs;
  };

  // Colours a node, and every closed box around it.
  struct Mark {
    std::optional<std::string> function;
    std::string node;
    std::string kind;  // "error", "warning", "info", "added", "changed" or "removed"
    std::string code;
    std::string message;
  };

  // A node in one run of its graph or function.
  struct Visit {
    uint32_t call = 0;  // In `calls`.
    uint32_t scope = 0;
    uint32_t node = 0;
  };

  // A quantity that adds up over the nodes that the first signature runs.
  struct Measure {
    struct Amount {
      Visit visit;
      int64_t value = 0;
      bool is_partial = false;  // The value is a lower bound.
    };
    std::string name;  // A plural noun, such as "parameters".
    std::vector<Amount> amounts;
  };

  std::vector<Body> scopes;  // The graph, then Graph::functions.
  std::vector<Type> types;
  std::vector<std::pair<std::string, std::string>> tensors;  // A dtype, and a shape such as "?×3".
  std::vector<Signature> signatures;                         // The one to show comes first.
  std::vector<Mark> marks;
  std::vector<Measure> measures;
  std::vector<Visit>
      calls;  // The node that makes each call. The first stands for the graph itself.
};

// The analysis must be up to date.
ExplorerData DescribeForExplorer(const Analysis& analysis, std::span<const Finding> findings,
                                 const Graph& graph, const Interrupt& interrupt = {});

// Returns a node's or a function's name as ExplorerData spells it.
std::string ExplorerName(std::string_view name);

}  // namespace graphdef
