#include "core/inspect/locate_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "core/graph/fetches.h"
#include "core/graph/outputs.h"
#include "core/names/name_sites.h"
#include "core/text/quote.h"
#include "core/text/spelling.h"

namespace graphdef {
namespace {

constexpr size_t kMaxNearest = 3;
constexpr size_t kMaxPlacesOfName = 20;

struct Wording {
  std::string_view missing;  // comes before the name
  std::string_view remark;   // comes before the name, for a place that has it
  bool lists_all = false;    // there are few such names, so a miss lists them
};

Wording WordingOf(LogMention::Kind kind) {
  switch (kind) {
    case LogMention::kOpType:
      return {"no node has the op", "has the op"};
    case LogMention::kVariable:
      return {"no variable is named", "the variable"};
    case LogMention::kCheckpointKey:
      return {"the graph restores no key", "restored from the key"};
    case LogMention::kSignature:
      return {"no signature is named", "an output of the signature", true};
    case LogMention::kSignatureInput:
      return {"no signature has the input", "the signature's input", true};
    case LogMention::kSignatureOutput:
      return {"no signature has the output", "the signature's output", true};
    default:
      return {"no node is named", "the signature calls it"};
  }
}

// Whether `name` ends with the whole of `written` or the reverse, in any case, at a slash.
bool SharesItsEnd(std::string_view name, std::string_view written) {
  if (name.size() < written.size()) std::swap(name, written);
  const size_t start = name.size() - written.size();
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  return (start == 0 || name[start - 1] == '/') &&
         std::ranges::equal(name.substr(start), written, {}, lower, lower);
}

// Removes the `_1` with which TensorFlow makes a name unique.
std::string_view WithoutCounter(std::string_view name) {
  const size_t last = name.find_last_not_of("0123456789");
  return last != std::string_view::npos && name[last] == '_' ? name.substr(0, last) : name;
}

std::vector<std::string_view> NearestNames(std::vector<std::string_view> names,
                                           std::string_view written) {
  std::vector<std::string_view> nearest;
  std::ranges::copy_if(names, std::back_inserter(nearest), [&](std::string_view name) {
    return SharesItsEnd(name, written) || SharesItsEnd(WithoutCounter(name), written);
  });
  std::ranges::stable_sort(nearest, {}, [](std::string_view name) { return name.size(); });
  nearest.erase(std::unique(nearest.begin(), nearest.end()), nearest.end());
  nearest.resize(std::min(nearest.size(), kMaxNearest));
  while (nearest.size() < kMaxNearest) {
    std::erase_if(names,
                  [&](std::string_view name) { return std::ranges::count(nearest, name) > 0; });
    Speller speller(written);
    for (const std::string_view name : names) speller.Consider(name);
    if (speller.best().empty()) break;
    nearest.push_back(speller.best());
  }
  return nearest;
}

}  // namespace

NameLocator::NameLocator(const Graph& graph) : graph_(graph), endpoints_(EndpointsAround(graph)) {}

const std::vector<CheckpointEntry>& NameLocator::entries() {
  if (entries_) return *entries_;
  std::vector<const Node*> restorers;
  for (const Scope* scope : ScopesOf(graph_)) {
    std::ranges::copy_if(scope->nodes, std::back_inserter(restorers),
                         [](const Node* node) { return node->op() == "RestoreV2"; });
  }
  return entries_.emplace(EntriesOfRestorers(graph_, restorers));
}

void NameLocator::AddSignatureTensors(Endpoint::Place side, Candidates& candidates) const {
  for (const Endpoint& endpoint : endpoints_) {
    if (endpoint.place != side || endpoint.owner.starts_with("__saved_model_")) continue;
    candidates.push_back({endpoint.key, FindEndpointNode(graph_.scope, endpoint.text)});
  }
}

NameLocator::Candidates NameLocator::CandidatesFor(LogMention::Kind kind) {
  Candidates candidates;
  const auto add = [&](std::string_view name, const Node* node) {
    candidates.push_back({std::string(name), node});
  };
  switch (kind) {
    case LogMention::kOpType:
      for (const Scope* scope : ScopesOf(graph_)) {
        for (const Node* node : scope->nodes) add(node->op(), node);
      }
      break;
    case LogMention::kVariable:
      for (const CheckpointEntry& entry : entries()) add(entry.variable_name, entry.variable);
      for (const Node* node : graph_.scope.nodes) {
        if (!IsVariableOp(node->op())) continue;
        add(node->name(), node);
        add(node->type->String("shared_name").value_or(""), node);
      }
      break;
    case LogMention::kCheckpointKey:
      for (const CheckpointEntry& entry : entries()) {
        add(entry.key, entry.variable != nullptr ? entry.variable : entry.restorer);
      }
      // A graph without a saver is restored by the names of its variables.
      for (const Node* node : graph_.scope.nodes) {
        if (entries().empty() && IsVariableOp(node->op())) add(node->name(), node);
      }
      break;
    case LogMention::kSignature:
      for (const Endpoint& endpoint : endpoints_) {
        if (IsCallerOutput(endpoint))
          add(endpoint.owner, FindEndpointNode(graph_.scope, endpoint.text));
      }
      break;
    case LogMention::kSignatureInput:
      AddSignatureTensors(Endpoint::kSignatureInput, candidates);
      break;
    case LogMention::kSignatureOutput:
      AddSignatureTensors(Endpoint::kSignatureOutput, candidates);
      break;
    default:
      for (const Node* node : graph_.scope.nodes) add(node->name(), node);
      AddSignatureTensors(Endpoint::kSignatureInput, candidates);
      AddSignatureTensors(Endpoint::kSignatureOutput, candidates);
  }
  std::erase_if(candidates, [](const Candidate& each) { return !each.node || each.name.empty(); });
  return candidates;
}

LocateResult NameLocator::Find(const LogMention& mention) {
  const Wording wording = WordingOf(mention.kind);
  const Candidates candidates = CandidatesFor(mention.kind);
  const std::string_view name =
      mention.kind == LogMention::kTensor || mention.kind == LogMention::kVariable
          ? mention.name.substr(0, mention.name.find(':'))
          : mention.name;
  LocateResult result;
  const auto add_all_named = [&](std::string_view wanted, const std::string& remark,
                                 bool is_guess) {
    std::set<const Node*> nodes;
    for (const auto& [own, node] : candidates) {
      if (own != wanted || !nodes.insert(node).second || nodes.size() > kMaxPlacesOfName) continue;
      result.places.push_back(
          {std::string(mention.name), node, node->scope->function, remark, is_guess});
    }
    return nodes.size();
  };
  const size_t count =
      add_all_named(name, fmt::format("{} {}", wording.remark, Printable(name)), false);
  if (count > kMaxPlacesOfName) {
    result.warnings.push_back(fmt::format("{} nodes match {}; the first {} are shown", count,
                                          Quoted(name), kMaxPlacesOfName));
  }
  if (count > 0) return result;

  std::vector<std::string_view> names;
  for (const Candidate& candidate : candidates) names.push_back(candidate.name);
  std::vector<std::string_view> offered;
  if (wording.lists_all) {
    const std::set<std::string_view> distinct(names.begin(), names.end());
    offered.assign(distinct.begin(), distinct.end());
  } else if (mention.kind != LogMention::kOpType) {
    offered = NearestNames(std::move(names), name);
  }
  std::vector<std::string> quoted;
  for (const std::string_view other : offered) {
    quoted.push_back(Quoted(other));
    if (result.places.size() >= kMaxPlacesOfName) continue;
    add_all_named(other,
                  wording.lists_all ? fmt::format("{} {}", wording.remark, Printable(other))
                                    : "a name near " + Printable(mention.name),
                  true);
  }
  std::string& warning =
      result.warnings.emplace_back(fmt::format("{} {}", wording.missing, Quoted(name)));
  if (quoted.empty()) {
    if (mention.kind == LogMention::kTensor)
      warning += "; `graphdef-ls inspect summary` lists the inputs and outputs";
    return result;
  }
  warning += wording.lists_all ? "; the model has " + Joined(quoted)
                               : "; did you mean " + Joined(quoted, " or ") + "?";
  return result;
}

}  // namespace graphdef
