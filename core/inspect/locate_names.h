// Finds what an error log names other than nodes and functions: tensors that were not found, ops,
// variables, checkpoint keys and the parts of a signature.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/checkpoint/entries.h"
#include "core/graph/endpoints.h"
#include "core/inspect/error_log.h"
#include "core/inspect/locate.h"

namespace graphdef {

class NameLocator {
 public:
  explicit NameLocator(const Graph& graph);

  // A kTensor is taken to name no node, and gets the nearest names.
  LocateResult Find(const LogMention& mention);

 private:
  struct Candidate {
    std::string name;
    const Node* node = nullptr;
  };
  using Candidates = std::vector<Candidate>;

  Candidates CandidatesFor(LogMention::Kind kind);
  void AddSignatureTensors(Endpoint::Place side, Candidates& candidates) const;
  const std::vector<CheckpointEntry>& entries();

  const Graph& graph_;
  std::vector<Endpoint> endpoints_;
  std::optional<std::vector<CheckpointEntry>> entries_;
};

}  // namespace graphdef
