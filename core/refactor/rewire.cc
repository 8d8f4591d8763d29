#include "core/refactor/rewire.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "core/graph/dropout.h"
#include "core/graph/outputs.h"
#include "core/graph/returns.h"
#include "core/names/reachable_functions.h"
#include "core/refactor/prune.h"
#include "core/refactor/scope_tensor.h"
#include "core/rewrite/source_edits.h"
#include "core/shapes/shape_inference.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

// Maps each old tensor to the one that takes its place.
using Replacements = std::map<ScopeTensor, ScopeTensor>;

// Random ops and reads are stateful, but nothing is lost if they do not run.
bool MustRunUnused(const Node& node) {
  return node.scope->function != nullptr && MayHaveEffects(node) &&
         !node.op().starts_with("Random") && node.op() != "ReadVariableOp";
}

class Rewiring {
 public:
  Rewiring(const Analysis& analysis, const Graph& graph)
      : analysis_(analysis),
        graph_(graph),
        edits_(analysis.document()),
        named_(NodesNamedOutside(graph)) {
    RequireSoundSyntax(analysis.document());
  }

  // The consumers in `exempt` keep their inputs. Call this once for a scope.
  void Apply(const Scope& scope, const Replacements& replacements, const NodeSubset& exempt) {
    Changes changes;
    if (scope.function != nullptr) {
      MoveReturns(*scope.function, replacements, changes);
    } else {
      MoveSignatureOutputs(replacements, changes);
      for (const auto& [from, to] : replacements) {
        if (!exempt.Has(*from.node) && IsFetched(*from.node, changes))
          ForwardOutput(from, to, changes);
      }
    }
    for (const Node* node : scope.nodes) {
      if (!exempt.Has(*node) && !changes.forwarders.contains(node))
        MoveInputs(*node, replacements, changes);
    }
    RemoveUnused(scope, replacements, changes);
  }

  int64_t moved() const { return moved_; }
  void Note(std::string note) { notes_.push_back(std::move(note)); }

  Refactoring Finish() {
    if (!lost_inputs_.empty())
      Note("no longer inputs, so stop feeding them: " + Joined(lost_inputs_));
    const size_t functions = RemoveOrphanedFunctions();
    Note(fmt::format("rewired {}, and removed {}{}", Counted(moved_, "use"),
                     Counted(std::ssize(removed_), "unused node"),
                     functions > 0 ? " and " + Counted(functions, "function") : ""));
    return Checked(analysis_, edits_, std::move(notes_));
  }

 private:
  struct Changes {
    std::unordered_set<const Reference*> cut;  // edges that no longer read their old producer
    std::set<Offset> renamed;  // the string literals outside nodes that name the new tensor
    std::unordered_set<const Node*> released;    // the nodes that those literals named
    std::unordered_set<const Node*> forwarders;  // the nodes that became an Identity
  };

  void MoveInputs(const Node& node, const Replacements& replacements, Changes& changes) {
    std::optional<NodeSyntax> syntax;
    for (const Reference& edge : node.inputs()) {
      if (!edge.is_data()) continue;
      std::vector<ScopeTensor> tensors = TensorsOf(Resolve(edge));
      size_t replaced = 0;
      for (ScopeTensor& tensor : tensors) {
        const auto found = replacements.find(tensor);
        if (found == replacements.end()) continue;
        tensor = found->second;
        ++replaced;
      }
      if (replaced == 0) continue;
      std::vector<std::string> spellings;
      spellings.reserve(tensors.size());
      for (const ScopeTensor tensor : tensors)
        spellings.push_back(SpellTensor(*node.scope, tensor));
      if (!syntax) syntax.emplace(node);
      edits_.SetStrings(syntax->Of(edge), spellings);
      if (replaced == tensors.size()) changes.cut.insert(&edge);
      ++moved_;
    }
  }

  void Rename(Span literal, ScopeTensor from, const std::string& to, Changes& changes) {
    edits_.Replace(literal, StringLiteral(to));
    changes.renamed.insert(literal.begin);
    changes.released.insert(from.node);
    ++moved_;
  }

  void MoveReturns(const Function& function, const Replacements& replacements, Changes& changes) {
    for (const Return& entry : ReturnsOf(function)) {
      if (entry.is_control) continue;
      const auto tensors = TensorsOf(Resolve(function.scope, ParseInput(entry.value, true)));
      for (const ScopeTensor tensor : tensors) {
        const auto found = replacements.find(tensor);
        if (found == replacements.end()) continue;
        if (tensors.size() > 1) {
          throw Refusal(fmt::format("the function returns the tensor as a part of the list {}",
                                    Quoted(entry.value)));
        }
        Rename(entry.value_span, tensor, SpellTensor(function.scope, found->second), changes);
      }
    }
  }

  void MoveSignatureOutputs(const Replacements& replacements, Changes& changes) {
    for (const Endpoint& endpoint : EndpointsAround(graph_)) {
      if (!IsCallerOutput(endpoint)) continue;
      for (const ScopeTensor tensor :
           TensorsOf(Resolve(graph_.scope, ParseInput(endpoint.text, false)))) {
        const auto found = replacements.find(tensor);
        if (found == replacements.end()) continue;
        const auto [node, port] = found->second;
        Rename(endpoint.span, tensor, fmt::format("{}:{}", node->name(), port), changes);
      }
    }
  }

  bool IsNamedAsFetch(const Node& node) const {
    return std::ranges::any_of(analysis_.options().fetches, [&](const std::string& fetch) {
      return FindEndpointNode(graph_.scope, fetch) == &node;
    });
  }

  // Whether code outside the file reads the node by its name, so that the name must stay.
  bool IsFetched(const Node& node, const Changes& changes) const {
    return IsNamedAsFetch(node) ||
           (!changes.released.contains(&node) &&
            std::ranges::none_of(UsesOf(*node.symbol), &Reference::is_data));
  }

  void ForwardOutput(ScopeTensor from, ScopeTensor to, Changes& changes) {
    const Node& node = *from.node;
    const DataType type = TypeOfTensor(graph_.scope, from);
    if (node.type->outputs.size() != 1 || type == DataType::kUnknown || IsInputOp(node.op()))
      return;
    const NodeSyntax syntax(node);
    const std::string input = SpellTensor(graph_.scope, to);
    edits_.SetString(syntax.op(), "Identity");
    for (const Field field : syntax.field().children()) {
      const std::string_view name = field.name();
      if (name == "input" || name == "attr" || name == "experimental_type") edits_.Remove(field);
    }
    edits_.InsertFieldsAfter(syntax.op(),
                             fmt::format("input: {} {}", StringLiteral(input),
                                         AttrEntryText("T", "type: " + DataTypeName(type))));
    for (const Reference& edge : node.inputs()) changes.cut.insert(&edge);
    changes.forwarders.insert(&node);
    Note(fmt::format("{} is an output of the graph, so it stays, as an Identity of {}",
                     Quoted(node.name()), Quoted(input)));
    ++moved_;
  }

  // Returns the block that still names `node` from outside the nodes, or null.
  const Block* StillNamedBy(const Node& node, const Changes& changes) const {
    const auto named = named_.find(&node);
    if (named == named_.end()) return nullptr;
    if (!changes.released.contains(&node)) return named->second;
    const Block* naming = nullptr;
    for (const Block* block : OtherBlocksOf(graph_, node.scope)) {
      ForEachSite(analysis_.model(), *block, [&](const NameSite& site) {
        if (site.kind == NameKind::kNode && site.role == NameSite::kUse &&
            site.scope == node.scope && site.name == node.name() &&
            !changes.renamed.contains(site.field.value_span().begin)) {
          naming = block;
        }
      });
    }
    return naming;
  }

  // Only a node that an old tensor depends on can have become unused.
  void RemoveUnused(const Scope& scope, const Replacements& replacements, const Changes& changes) {
    std::vector<const Node*> old_nodes;
    std::vector<const Node*> roots(changes.forwarders.begin(), changes.forwarders.end());
    for (const auto& [from, to] : replacements) {
      if (from.node != nullptr) old_nodes.push_back(from.node);
      if (to.node != nullptr) roots.push_back(to.node);
    }
    NodeSubset upstream(scope);
    upstream.AddWithProducers(old_nodes);
    std::ranges::copy_if(scope.nodes, std::back_inserter(roots), [&](const Node* node) {
      return !upstream.Has(*node) || MustRunUnused(*node) || IsNamedAsFetch(*node) ||
             StillNamedBy(*node, changes) != nullptr;
    });
    NodeSubset kept(scope);
    kept.AddWithProducers(roots,
                          [&](const Reference& edge) { return !changes.cut.contains(&edge); });
    RemoveOtherNodes(scope, kept, edits_);
    for (const Node* node : scope.nodes) {
      if (kept.Has(*node)) continue;
      removed_.insert(node->block);
      if (IsInputOp(node->op())) lost_inputs_.push_back(Quoted(node->name()));
    }
    for (const Node* node : old_nodes) {
      if (const Block* block = StillNamedBy(*node, changes)) {
        Note(fmt::format("{} stays, because {} names it", Quoted(node->name()),
                         DescribeBlock(analysis_.model(), *block)));
      }
    }
  }

  // Removes the functions that only removed nodes reached. Those that were unused before stay.
  size_t RemoveOrphanedFunctions() {
    if (graph_.functions.empty() || graph_.scope.nodes.empty()) return 0;
    const std::vector<const Function*> reached =
        ReachableFunctions(graph_, {removed_.begin(), removed_.end()});
    if (reached.empty()) return 0;
    const std::unordered_set<const Function*> candidates(reached.begin(), reached.end());
    std::vector<const Block*> roots = GraphLevelBlocks(graph_);
    std::ranges::copy_if(CallingBlocks(graph_.scope), std::back_inserter(roots),
                         [&](const Block* block) { return !removed_.contains(block); });
    std::vector<std::string_view> others;
    for (const Function* function : graph_.functions) {
      if (!candidates.contains(function)) others.push_back(function->name());
    }
    return RemoveUnreachedFunctions(graph_, std::move(roots), edits_, others);
  }

  const Analysis& analysis_;
  const Graph& graph_;
  EditSet edits_;
  NamedNodes named_;
  std::unordered_set<const Block*> removed_;
  std::vector<std::string> lost_inputs_;
  std::vector<std::string> notes_;
  int64_t moved_ = 0;
};

Shape ShapeOfTensor(const Analysis& analysis, const Scope& scope, ScopeTensor tensor) {
  return tensor.node != nullptr ? analysis.shapes().OutputShape(*tensor.node, tensor.port)
                                : analysis.shapes().ArgumentShape(*scope.function, tensor.port);
}

bool MayBeSameShape(const Shape& a, const Shape& b) {
  return a.unknown_rank || b.unknown_rank ||
         std::ranges::equal(a.dims, b.dims,
                            [](int64_t x, int64_t y) { return x < 0 || y < 0 || x == y; });
}

// Returns the dropouts of `scope` that can be removed. Those that cannot are added to `unscaled`.
Replacements DropoutReplacements(const Scope& scope, std::vector<std::string>& unscaled) {
  Replacements replacements;
  for (const Dropout& dropout : DropoutsIn(scope)) {
    const std::vector<ScopeTensor> input =
        dropout.input != nullptr ? TensorsOf(Resolve(*dropout.input)) : std::vector<ScopeTensor>();
    if (input.size() == 1) {
      replacements[{dropout.output, 0}] = input.front();
    } else {
      unscaled.push_back(Quoted(dropout.output->name()));
    }
  }
  // One dropout may feed the next. The bound ends the search in a graph with a cycle.
  for (auto& [from, to] : replacements) {
    for (size_t step = 0; step < replacements.size() && replacements.contains(to); ++step) {
      to = replacements.at(to);
    }
  }
  return replacements;
}

}  // namespace

Refactoring RewireTensor(const Analysis& analysis, const Scope& scope, std::string_view from,
                         std::string_view to) {
  const ScopeTensor old_tensor = TensorNamed(scope, from);
  const ScopeTensor new_tensor = TensorNamed(scope, to);
  if (old_tensor == new_tensor) throw InputError("the old and the new tensor are the same");
  NodeSubset exempt(scope);
  if (new_tensor.node != nullptr) {
    exempt.AddWithProducers({new_tensor.node},
                            [](const Reference& edge) { return !IsBackEdge(edge); });
  }
  Rewiring rewiring(analysis, *scope.graph);
  const Shape old_shape = ShapeOfTensor(analysis, scope, old_tensor);
  const Shape new_shape = ShapeOfTensor(analysis, scope, new_tensor);
  if (!MayBeSameShape(old_shape, new_shape)) {
    rewiring.Note(fmt::format("the consumers got the shape {}, and now get {}", ToString(old_shape),
                              ToString(new_shape)));
  }
  rewiring.Apply(scope, {{old_tensor, new_tensor}}, exempt);
  if (rewiring.moved() == 0) {
    const bool is_reversed = old_tensor.node != nullptr && exempt.Has(*old_tensor.node);
    throw Refusal(
        is_reversed
            ? fmt::format("{0} depends on every consumer of {1}; to skip the nodes between them, "
                          "rewire {0} to {1}",
                          Quoted(to), Quoted(from))
            : fmt::format("{} has no consumer to rewire", Quoted(from)));
  }
  return rewiring.Finish();
}

Refactoring RemoveDropouts(const Analysis& analysis, const Graph& graph) {
  const Options& options = analysis.options();
  std::set<const Scope*> executed;
  for (const ExecutedScope& each : ExecutionOf(graph, options.signature, options.fetches).scopes) {
    executed.insert(each.scope);
  }
  Rewiring rewiring(analysis, graph);
  std::vector<std::string> unscaled;
  size_t count = 0;
  for (const Scope* scope : ScopesOf(graph)) {
    if (!executed.contains(scope)) continue;
    const Replacements replacements = DropoutReplacements(*scope, unscaled);
    if (!replacements.empty()) rewiring.Apply(*scope, replacements, NodeSubset(*scope));
    count += replacements.size();
  }
  const std::string left = fmt::format(
      "the scaling of these dropouts was not recognised, so rewire each to its input by name: {}",
      Joined(unscaled));
  if (count == 0) {
    if (!unscaled.empty()) throw Refusal(left);
    return {{}, {"the graph runs no dropout"}};
  }
  rewiring.Note("removed " + Counted(count, "dropout"));
  if (!unscaled.empty()) rewiring.Note(left);
  return rewiring.Finish();
}

}  // namespace graphdef::refactor
