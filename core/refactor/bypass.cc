#include "core/refactor/bypass.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "core/graph/dropout.h"
#include "core/graph/edges.h"
#include "core/graph/order.h"
#include "core/query/search.h"
#include "core/refactor/debug_info.h"
#include "core/refactor/prune.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

// In a chain of bypassed nodes, each consumer inherits the control inputs and debug names of all
// earlier nodes, which can be quadratic. These constants limit the total number of copies.
constexpr int64_t kBaseCopies = 1'000'000;
constexpr int64_t kCopiesPerNode = 8;

// Whether the op outputs its input unchanged, so that bypassing it does not change any result.
bool PassesInputThrough(std::string_view op) {
  static const std::set<std::string_view> kOps = {
      "CheckNumerics",   "CheckNumericsV2", "DebugGradientIdentity",
      "DebugIdentity",   "DebugIdentityV2", "DeepCopy",
      "EnsureShape",     "GuaranteeConst",  "Identity",
      "IdentityN",       "Print",           "PlaceholderWithDefault",
      "PreventGradient", "Snapshot",        "StopGradient"};
  return kOps.contains(op);
}

// A tensor that stays in the graph, and that consumers read instead of a bypassed node's output.
struct KeptTensor {
  const Reference* edge = nullptr;  // an edge that reads this tensor
  std::string spelling;
};

// What the consumers of a bypassed node inherit from it. Inputs that come from other bypassed nodes
// are already replaced with the inputs of those nodes.
struct BypassedNode {
  std::vector<KeptTensor> inputs;
  std::set<std::string> controls;  // control inputs, written as `^name`
  DebugInfo debug_info;
  // Whether the node or a bypassed producer has control inputs. Valid before `controls` is
  // complete.
  bool has_controls = false;
};

struct Outcome {
  size_t kept_input = 0;
  size_t bypassed = 0;
  int64_t copies = 0;  // number of control inputs and debug names copied so far
  std::vector<std::string> refusals;
  // Describing a block parses it, and one collection may name thousands of the nodes.
  std::unordered_map<const Block*, std::string> descriptions;
  std::set<std::string> computing_ops;  // bypassed ops whose output differs from their input
  std::set<std::string> joining_ops;    // bypassed ops that also waited for other inputs
  std::string broken_dropout;           // describes the first dropout that is only partly bypassed
};

// Returns the command that removes `dropout`, as advice to append to a message.
std::string DropoutAdvice(const Dropout& dropout) {
  const Function* function = dropout.output->scope->function;
  const std::string input = dropout.input != nullptr
                                ? NodeSyntax(*dropout.input->user).Of(*dropout.input).String()
                                : "INPUT";
  return fmt::format("`edit rewire {}{} {}` removes the whole dropout",
                     function != nullptr ? "--function " + Printable(function->name()) + " " : "",
                     Printable(dropout.output->name()), Printable(input));
}

class ScopeBypass {
 public:
  ScopeBypass(const Analysis& analysis, const Scope& scope, const NamedNodes& named_by,
              Outcome& outcome)
      : analysis_(analysis),
        scope_(scope),
        named_by_(named_by),
        outcome_(outcome),
        dropouts_(DropoutsIn(scope)) {}

  void Run(const std::vector<const Node*>& candidates, EditSet& edits) {
    std::unordered_set<const Node*> waiting(candidates.begin(), candidates.end());
    const auto refuse = [&](const Node& node, std::string reason) {
      const auto dropout = std::ranges::find(dropouts_, &node, &Dropout::output);
      if (dropout != dropouts_.end()) reason += "; " + DropoutAdvice(*dropout);
      outcome_.refusals.push_back(
          fmt::format("cannot bypass {}: {}", DescribeBlock(*scope_.model, *node.block), reason));
    };
    for (const Node* node : analysis_.OrderOf(scope_).sorted) {
      if (waiting.erase(node) == 0) continue;
      if (IsRemovableCopyHint(*node)) {
        bypassed_nodes_.try_emplace(node);
        continue;
      }
      BypassedNode bypassed = DescribeBypassed(*node);
      if (const std::string reason = Obstacle(*node, bypassed); !reason.empty()) {
        refuse(*node, reason);
        continue;
      }
      if (!PassesInputThrough(node->op()) || outcome_.kept_input != 0) {
        outcome_.computing_ops.insert(Printable(node->op()));
      } else if (bypassed.inputs.size() > 1) {
        outcome_.joining_ops.insert(Printable(node->op()));
      }
      for (const Reference& edge : node->inputs()) Inherit(edge, bypassed);
      bypassed_nodes_.emplace(node, std::move(bypassed));
    }
    for (const Node* node : candidates) {
      if (waiting.contains(node)) refuse(*node, "it is on a cycle, or depends on one");
    }
    for (const Dropout& dropout : dropouts_) CheckDropout(dropout);

    NodeSubset kept(scope_);
    for (const Node* node : scope_.nodes) {
      if (bypassed_nodes_.contains(node)) continue;
      kept.Add(*node);
      Rewire(*node, edits);
    }
    outcome_.bypassed += RemoveOtherNodes(scope_, kept, edits);
    if (scope_.function != nullptr) RemoveStaleControlReturns(*scope_.function, kept, edits);
  }

 private:
  // A dropout is sound only as a whole: without its scaling it is still random, and without its
  // mask it still scales.
  void CheckDropout(const Dropout& dropout) {
    const auto is_bypassed = [&](const Node* node) { return bypassed_nodes_.contains(node); };
    if (!outcome_.broken_dropout.empty() || std::ranges::none_of(dropout.nodes, is_bypassed))
      return;
    const auto output = bypassed_nodes_.find(dropout.output);
    const bool stays_random = output == bypassed_nodes_.end() ||
                              dropout.masked != dropout.output->references + outcome_.kept_input;
    if (!stays_random && (dropout.input == nullptr || is_bypassed(dropout.input->user))) return;
    outcome_.broken_dropout = fmt::format(
        "the edit would bypass only a part of a dropout, and what is left of {} still {}; {}",
        Quoted(dropout.output->name()),
        stays_random ? "changes values at random" : "scales the values", DropoutAdvice(dropout));
  }

  const BypassedNode* BypassedProducer(const Reference& edge) const {
    const auto found = bypassed_nodes_.find(edge.target());
    return found != bypassed_nodes_.end() ? &found->second : nullptr;
  }

  // Returns the tensors that replace `edge`, a data edge from a bypassed node.
  static std::span<const KeptTensor> ReplacementsOf(const Reference& edge,
                                                    const BypassedNode& bypassed) {
    const Source source = Resolve(edge);
    return std::span(bypassed.inputs).subspan(source.first, source.count);
  }

  // If the producer of `edge` is bypassed, adds its control inputs and debug info to `into`.
  void Inherit(const Reference& edge, BypassedNode& into) {
    const auto found = bypassed_nodes_.find(edge.target());
    if (found == bypassed_nodes_.end()) return;
    BypassedNode& from = found->second;
    if (edge.is_control()) {
      CountCopies(from.inputs.size());
      for (const KeptTensor& tensor : from.inputs) {
        into.controls.insert(fmt::format("^{}", tensor.edge->symbol->name()));
      }
    }
    const bool is_only_use = edge.symbol->first_use->next_use == nullptr;
    const auto take = [&](std::set<std::string>& source, std::set<std::string>& target) {
      if (is_only_use && source.size() > target.size()) source.swap(target);
      CountCopies(source.size());
      target.insert(source.begin(), source.end());
    };
    take(from.controls, into.controls);
    take(from.debug_info.node_names, into.debug_info.node_names);
    take(from.debug_info.function_names, into.debug_info.function_names);
  }

  void CountCopies(size_t count) {
    const int64_t limit = kBaseCopies + kCopiesPerNode * scope_.model->node_id_limit();
    outcome_.copies += static_cast<int64_t>(count);
    if (outcome_.copies <= limit) return;
    throw Refusal(fmt::format(
        "the consumers would inherit more than {} control inputs and debug names; bypass fewer "
        "nodes, or strip the debug info first",
        limit));
  }

  BypassedNode DescribeBypassed(const Node& node) const {
    const NodeSyntax syntax(node);
    BypassedNode bypassed{.inputs = {}, .controls = {}, .debug_info = DebugInfo::Of(syntax)};
    for (const Reference& edge : node.inputs()) {
      const BypassedNode* earlier = BypassedProducer(edge);
      bypassed.has_controls |= edge.is_control() || (earlier != nullptr && earlier->has_controls);
      if (edge.is_control()) {
        if (earlier == nullptr) bypassed.controls.insert(syntax.Of(edge).String());
      } else if (earlier != nullptr) {
        std::ranges::copy(ReplacementsOf(edge, *earlier), std::back_inserter(bypassed.inputs));
      } else {
        bypassed.inputs.push_back({&edge, syntax.Of(edge).String()});
      }
    }
    if (outcome_.kept_input < bypassed.inputs.size()) {
      std::swap(bypassed.inputs.front(), bypassed.inputs[outcome_.kept_input]);
    }
    return bypassed;
  }

  // Returns the reason why `node` cannot be bypassed, or an empty string if it can.
  std::string Obstacle(const Node& node, const BypassedNode& bypassed) {
    if (bypassed.inputs.empty()) return "it has no data input";
    if (outcome_.kept_input >= bypassed.inputs.size()) {
      return fmt::format("it has only {}, counted from 0",
                         Counted(std::ssize(bypassed.inputs), "data input"));
    }
    if (outcome_.kept_input != 0 && node.op() == "IdentityN") {
      return "each output of an IdentityN has its own input, so none can be chosen";
    }
    if (node.type->flow != FlowRole::kNone) return "it is part of a loop or a conditional";
    if (const auto named = named_by_.find(&node); named != named_by_.end()) {
      const auto [description, is_new] = outcome_.descriptions.try_emplace(named->second);
      if (is_new) description->second = DescribeBlock(*scope_.model, *named->second);
      return "it is fetched by " + description->second;
    }
    for (const std::string& fetch : analysis_.options().fetches) {
      if (scope_.function == nullptr && ParseInput(fetch, false).name == node.name()) {
        return "it is a fetch, so it must stay";
      }
    }
    bool is_consumed = false;
    for (const Reference* use : UsesOf(*node.symbol)) {
      if (use->kind == ReferenceKind::kColocation) continue;
      is_consumed = true;
      std::string reason =
          use->is_control() ? ControlObstacle(*use, bypassed) : DataObstacle(node, *use, bypassed);
      if (!reason.empty()) return reason;
    }
    return is_consumed ? "" : "nothing consumes it, so it is an output of the graph";
  }

  static std::string ControlObstacle(const Reference& use, const BypassedNode& bypassed) {
    for (const KeptTensor& tensor : bypassed.inputs) {
      const Node* producer = tensor.edge->target();
      if (producer != nullptr && producer->type->flow == FlowRole::kSwitch) {
        return fmt::format("its control edge makes {} run in only one branch of the Switch {}",
                           Quoted(use.user->name()), Quoted(producer->name()));
      }
      if (IsRef(Resolve(*tensor.edge).TypeAt())) return ReadOrderObstacle(tensor);
    }
    return "";
  }

  static std::string DataObstacle(const Node& node, const Reference& use,
                                  const BypassedNode& bypassed) {
    const Source output = Resolve(use);
    const std::string consumer = Quoted(use.user->name());
    if (!output.found()) return fmt::format("the output that {} reads is not known", consumer);
    const int64_t passed = node.op() == "IdentityN" ? std::ssize(bypassed.inputs) : 1;
    if (output.first + output.count > passed) {
      return fmt::format("{} reads an output that has no corresponding input", consumer);
    }
    if (bypassed.has_controls && use.user->type->flow == FlowRole::kMerge) {
      return fmt::format("its control inputs would block every branch of the Merge {}", consumer);
    }
    for (int64_t index = 0; index < output.count; ++index) {
      const KeptTensor& tensor = bypassed.inputs[output.first + index];
      const Source input = Resolve(*tensor.edge);
      if (input.found() && input.count != 1) {
        return Quoted(tensor.spelling) + " is a list of tensors";
      }
      if (IsRef(input.TypeAt()) && bypassed.has_controls) return ReadOrderObstacle(tensor);
      const DataType from = WithoutRef(input.TypeAt());
      const DataType to = WithoutRef(output.TypeAt(index));
      if (from != to && from != DataType::kUnknown && to != DataType::kUnknown) {
        return fmt::format("it changes the dtype from {} to {}{}", DataTypeName(from),
                           DataTypeName(to),
                           bypassed.inputs.size() > 1 ? " (--input N keeps another input)" : "");
      }
    }
    return "";
  }

  static std::string ReadOrderObstacle(const KeptTensor& tensor) {
    return fmt::format("its control edges decide when the variable {} is read",
                       Quoted(tensor.spelling));
  }

  void Rewire(const Node& node, EditSet& edits) {
    const auto is_affected = [&](const Reference& edge) {
      return BypassedProducer(edge) != nullptr;
    };
    if (std::ranges::none_of(node.inputs(), is_affected)) return;

    const NodeSyntax syntax(node);
    BypassedNode inherited;
    std::vector<std::vector<std::string>> inputs;
    for (const Reference& edge : node.inputs()) {
      std::vector<std::string>& spellings = inputs.emplace_back();
      const BypassedNode* bypassed = BypassedProducer(edge);
      if (bypassed == nullptr) {
        spellings.push_back(syntax.Of(edge).String());
        continue;
      }
      Inherit(edge, inherited);
      if (edge.is_control()) continue;
      for (const KeptTensor& tensor : ReplacementsOf(edge, *bypassed)) {
        spellings.push_back(tensor.spelling);
      }
    }
    for (const std::vector<std::string>& spellings : inputs) {
      for (const std::string& spelling : spellings) inherited.controls.erase(spelling);
    }
    std::ranges::copy(inherited.controls, std::back_inserter(inputs.back()));
    for (size_t index = 0; index < inputs.size(); ++index) {
      edits.SetStrings(syntax.Of(node.inputs()[index]), inputs[index]);
    }
    inherited.debug_info.MergeInto(syntax, edits);
  }

  const Analysis& analysis_;
  const Scope& scope_;
  const NamedNodes& named_by_;
  Outcome& outcome_;
  const std::vector<Dropout> dropouts_;
  std::unordered_map<const Node*, BypassedNode> bypassed_nodes_;
};

Outcome BypassAll(const Analysis& analysis, const std::vector<const Node*>& nodes,
                  size_t kept_input, EditSet& edits) {
  RequireSoundSyntax(analysis.document());
  std::map<uint32_t, std::vector<const Node*>> by_scope;  // keyed by first block, for file order
  for (const Node* node : nodes) by_scope[node->scope->nodes.front()->block->index].push_back(node);
  Outcome outcome{.kept_input = kept_input};
  std::unordered_map<const Graph*, NamedNodes> named_by;
  for (const auto& [first_block, candidates] : by_scope) {
    const Scope& scope = *candidates.front()->scope;
    const auto [named, is_new] = named_by.try_emplace(scope.graph);
    if (is_new) named->second = NodesNamedOutside(*scope.graph);
    ScopeBypass(analysis, scope, named->second, outcome).Run(candidates, edits);
  }
  return outcome;
}

std::vector<std::string> NotesOn(const Outcome& outcome) {
  constexpr size_t kMaxRefusals = 10;
  std::vector<std::string> notes = outcome.refusals;
  if (notes.size() > kMaxRefusals) {
    notes.resize(kMaxRefusals);
    notes.push_back(
        fmt::format("and {} more cannot be bypassed", outcome.refusals.size() - kMaxRefusals));
  }
  for (const std::string& op : outcome.computing_ops) {
    notes.push_back(fmt::format(
        "results may change: consumers of {} now get its {}", op,
        outcome.kept_input == 0 ? "first input" : fmt::format("input {}", outcome.kept_input)));
  }
  for (const std::string& op : outcome.joining_ops) {
    notes.push_back(fmt::format(
        "side effects may change: consumers of {} no longer wait for its other inputs", op));
  }
  notes.push_back("bypassed " + Counted(outcome.bypassed, "node"));
  return notes;
}

Refactoring FinishBypass(const Analysis& analysis, EditSet& edits, const Outcome& outcome) {
  Refactoring result{edits.Finish(), NotesOn(outcome)};
  if (!outcome.broken_dropout.empty()) throw UnsafeEdit(outcome.broken_dropout, std::move(result));
  return Checked(analysis, std::move(result));
}

}  // namespace

Refactoring Bypass(const Analysis& analysis, const std::vector<const Node*>& nodes,
                   size_t kept_input) {
  EditSet edits(analysis.document());
  const Outcome outcome = BypassAll(analysis, nodes, kept_input, edits);
  if (!outcome.refusals.empty()) throw Refusal(outcome.refusals.front());
  return FinishBypass(analysis, edits, outcome);
}

Refactoring BypassMatches(const Analysis& analysis, const std::vector<const Scope*>& scopes,
                          const Pattern& pattern, size_t kept_input) {
  std::vector<const Node*> nodes;
  for (const Scope* scope : scopes) {
    std::ranges::copy(MatchingNodes(pattern, *scope), std::back_inserter(nodes));
  }
  if (nodes.empty()) {
    std::vector<std::string> notes = SearchWarnings(pattern, analysis.model());
    notes.emplace_back("no node matches the pattern");
    return {{}, std::move(notes)};
  }
  EditSet edits(analysis.document());
  const Outcome outcome = BypassAll(analysis, nodes, kept_input, edits);
  if (outcome.bypassed == 0) throw Refusal(Joined(outcome.refusals, "; ", 3));
  return FinishBypass(analysis, edits, outcome);
}

}  // namespace graphdef::refactor
