// Gives each variable of a graph the value that a checkpoint has for it.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/checkpoint/folder.h"
#include "core/checkpoint/restore.h"
#include "core/refactor/graph_editor.h"

namespace graphdef::refactor {

// Cuts off the top-level updates of each variable whose value reaches no pinned node, such as a
// step counter. Returns the names of these variables. It does nothing in a graph with Switch or
// Enter nodes, where waiting for an update may be what puts a node in its branch.
std::vector<std::string> DropUnreadUpdates(MutableScope& top);

class VariableFreezer {
 public:
  // `graph` must still have its saver, and outlive this object. `checkpoint` may be null.
  VariableFreezer(const Graph& graph, std::shared_ptr<const Checkpoint> checkpoint);

  struct Result {
    size_t count = 0;
    uint64_t bytes = 0;
    std::vector<std::string> warnings;
  };
  // Turns every variable of the editor's graph into a Const, and does not commit. Throws Refusal if
  // a variable is updated or has no intact value, or if the values exceed 2 GiB.
  Result Freeze(GraphEditor& editor) const;

 private:
  RestoredTensor ValueOf(const Node& variable) const;
  std::string WhyUnusable(const Node& variable, const RestoredTensor& value) const;
  void CheckBytes(const RestoredTensor& value, Result& result) const;
  std::string ValueText(GraphEditor& editor, const RestoredTensor& value) const;

  std::shared_ptr<const Checkpoint> checkpoint_;
  std::map<std::string, RestoredTensor> restored_;  // By the name of the variable's resource.
  std::set<std::string> set_by_init_op_;  // The resources that a loader fills after it restores.
  bool has_saver_ = false;
};

}  // namespace graphdef::refactor
