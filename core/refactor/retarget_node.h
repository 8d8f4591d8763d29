// Rewrites single nodes so that the targets accept them, without changing their results.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/refactor/prune.h"
#include "core/rewrite/older_forms.h"

namespace graphdef::refactor {

class NodeRetargeter {
 public:
  struct Outcome {
    // Each change is a phrase such as `replace AddV2 with Add`. A change of the op comes first.
    std::vector<std::string> changes;
    std::string obstacle;  // Why the node keeps an op that has an older form.
  };

  NodeRetargeter(const Analysis& analysis, const Graph& graph, EditSet& edits);

  Outcome Retarget(const Node& node);
  // Call this once after the last node. It removes what refers to the removed nodes.
  void Finish();

 private:
  std::vector<const OpDef*> SignaturesOf(std::string_view op) const;
  std::string AdaptAttrs(const Node& node, OlderForm& form) const;
  std::string ObstacleTo(const Node& node, OlderForm& form) const;
  bool IsOutputUsed(const Node& node, const ArgRange& output) const;
  void Apply(const Node& node, const OlderForm& form);

  const Analysis& analysis_;
  EditSet& edits_;
  GraphFacts facts_;
  // The spellings, such as `a:1`, by which signatures, returns and fetches name each node.
  std::multimap<const Node*, std::string> outside_uses_;
  std::map<const Function*, std::set<const Node*>> removed_;
};

}  // namespace graphdef::refactor
