#include "core/inspect/locate.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <unordered_map>
#include <utility>

#include "core/graph/calls.h"
#include "core/graph/fetches.h"
#include "core/graph/name_syntax.h"
#include "core/graph/node_syntax.h"
#include "core/inspect/error_log.h"
#include "core/inspect/locate_names.h"
#include "core/inspect/node_summary.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

constexpr size_t kMaxMentions = 1000;
constexpr size_t kMaxPlacesOfMention = 20;
constexpr size_t kMaxNameSize = 2000;
// Looking up a name that is not a node's takes a pass over the graph.
constexpr size_t kMaxOtherNames = 20;
constexpr int kMaxDroppedScopes = 32;

// Eager execution wraps each op in a function with this prefix. No file defines such functions.
constexpr std::string_view kEagerWrapper = "__wrapped__";

using Nodes = std::vector<const Node*>;
using NodesByName = std::unordered_map<std::string_view, Nodes>;

NodesByName IndexBodies(std::span<const Function* const> functions) {
  NodesByName index;
  for (const Function* function : functions) {
    for (const Node* node : function->scope.nodes) {
      if (function->scope.FindNode(node->name()) == node) index[node->name()].push_back(node);
    }
  }
  return index;
}

template <typename Index, typename Key>
std::span<const Node* const> NodesUnder(const Index& index, const Key& key) {
  const auto found = index.find(key);
  return found != index.end() ? std::span(found->second) : std::span<const Node* const>();
}

// The first kMaxPlacesOfMention nodes that match a name, and the number of all that do.
struct Matches {
  void Add(std::span<const Node* const> more) {
    count += more.size();
    std::ranges::copy(more.first(std::min(more.size(), kMaxPlacesOfMention - shown.size())),
                      std::back_inserter(shown));
  }

  Nodes shown;
  size_t count = 0;
};

// Removes the suffix from `NODE/_12`, which is how graph partitioning names the node that transfers
// an output of NODE to another device.
std::string_view WithoutTransferSuffix(std::string_view name) {
  const size_t last = name.find_last_not_of("0123456789");
  if (last == std::string_view::npos || last + 1 == name.size()) return name;
  return name.substr(0, last + 1).ends_with("/_") ? name.substr(0, last - 1) : name;
}

// Finds a node by the name that it has after inlining, which prefixes the names of the calling
// nodes: `call/inner_call/node`.
const Node* FindInlined(const Scope& top, std::string_view name) {
  std::vector<std::pair<const Scope*, size_t>> pending = {{&top, 0}};
  std::set<std::pair<const Scope*, size_t>> seen;
  for (size_t next = 0; next < pending.size(); ++next) {
    const auto [scope, start] = pending[next];
    if (const Node* node = scope->FindNode(name.substr(start))) return node;
    for (size_t slash = name.find('/', start); slash != std::string_view::npos;
         slash = name.find('/', slash + 1)) {
      const Node* caller = scope->FindNode(name.substr(start, slash - start));
      if (caller == nullptr) continue;
      for (const Call& call : CallsOf(*caller)) {
        if (call.callee != nullptr && seen.emplace(&call.callee->scope, slash).second) {
          pending.emplace_back(&call.callee->scope, slash + 1);
        }
      }
    }
  }
  return nullptr;
}

class Locator {
 public:
  explicit Locator(const Model& model) : model_(model) {
    for (const Graph* graph : model.chosen_graphs()) {
      functions_.insert(graph->functions_by_name.begin(), graph->functions_by_name.end());
    }
  }

  LocateResult Run(const std::vector<LogMention>& mentions) {
    // The log may mention a function later than its nodes, so all functions are collected first.
    for (const LogMention& mention : mentions) {
      const bool is_function =
          mention.kind == LogMention::kFunction || mention.kind == LogMention::kOp;
      if (!is_function || named_functions_.size() == kMaxMentions) continue;
      const Function* function = FindFunction(mention.name);
      if (function != nullptr && rank_.emplace(function, rank_.size()).second) {
        named_functions_.push_back(function);
      }
    }
    in_named_functions_ = IndexBodies(named_functions_);
    std::set<std::pair<std::string_view, std::string_view>> nodes;  // with their function's name
    std::set<std::string_view> functions;
    for (const LogMention& mention : mentions) {
      if (mention.kind >= LogMention::kTensor) {
        AddOther(mention);
        continue;
      }
      const bool is_node = mention.kind == LogMention::kNode;
      if (is_node && !nodes.emplace(mention.name, latest_function_name_).second) continue;
      if (!is_node && mention.kind != LogMention::kOp) functions.insert(mention.name);
      if (nodes.size() + functions.size() > kMaxMentions) {
        result_.warnings.push_back(fmt::format("stopped after {} names", kMaxMentions));
        break;
      }
      if (is_node) {
        AddNode(mention.name);
      } else {
        AddFunction(mention);
      }
    }
    return std::move(result_);
  }

 private:
  const Function* FindFunction(std::string_view name) const {
    const auto found = functions_.find(name);
    return found != functions_.end() ? found->second : nullptr;
  }

  void Warn(std::string sentence) {
    if (warned_.insert(sentence).second) result_.warnings.push_back(std::move(sentence));
  }

  void Add(Located place) {
    const auto [entry, is_new] =
        added_.try_emplace({place.node, place.function}, result_.places.size());
    if (is_new) {
      result_.places.push_back(std::move(place));
    } else if (result_.places[entry->second].is_guess && !place.is_guess) {
      result_.places[entry->second] = std::move(place);
    }
  }

  void AddFunction(const LogMention& mention) {
    const Function* function = FindFunction(mention.name);
    if (function != nullptr) Add({.mention = std::string(mention.name), .function = function});
    if (mention.kind == LogMention::kOp || mention.name.starts_with(kEagerWrapper)) return;
    latest_function_name_ = mention.name;
    latest_function_ = function;
    if (function == nullptr) Warn("no function is named " + Quoted(mention.name));
  }

  void AddOther(const LogMention& mention) {
    const Graph* graph = model_.main_graph();
    if (graph == nullptr || !others_.emplace(mention.kind, mention.name).second) return;
    if (others_.size() > kMaxOtherNames) {
      return Warn(fmt::format("only the first {} tensors, ops, variables and keys were looked up",
                              kMaxOtherNames));
    }
    if (mention.kind == LogMention::kTensor && AddTensor(*graph, mention.name)) return;
    if (!names_) names_.emplace(*graph);
    LocateResult found = names_->Find(mention);
    for (Located& place : found.places) Add(std::move(place));
    for (std::string& warning : found.warnings) Warn(std::move(warning));
  }

  // A program can feed and fetch only the tensors of the top-level graph.
  bool AddTensor(const Graph& graph, std::string_view mention) {
    const InputSpelling spelling = ParseInput(mention, /*in_function=*/false);
    const Node* node = graph.scope.FindNode(spelling.name);
    if (node == nullptr && spelling.name.starts_with("import/")) {
      node = graph.scope.FindNode(spelling.name.substr(spelling.name.find('/') + 1));
    }
    if (node != nullptr) {
      const bool is_exact = node->name() == spelling.name;
      Add({std::string(mention), node, nullptr, is_exact ? "" : "logged as " + Printable(mention)});
      if (const Ports& ports = node->type->outputs; ports.known && spelling.index >= ports.size()) {
        Warn(fmt::format("there is no {}: the node has {}", Quoted(mention),
                         Counted(ports.size(), "output")));
      }
      return true;
    }
    for (const Node* inner : Named(spelling.name).shown) {
      if (inner->scope->function == nullptr) continue;
      Add({std::string(mention), inner, inner->scope->function,
           "in a function, where it cannot be fed or fetched"});
    }
    return false;
  }

  // Looks up the whole name, then the name under `import/`, then the name with its leading name
  // scopes removed one at a time.
  void AddNode(std::string_view mention) {
    if (mention.size() > kMaxNameSize) {
      return Warn(fmt::format("{} is longer than {} bytes, so it was not looked up",
                              Quoted(mention), kMaxNameSize));
    }
    if (AddNamed(mention, mention) || AddNamed(mention, fmt::format("import/{}", mention))) return;
    std::string_view name = mention;
    for (int dropped = 0; dropped <= kMaxDroppedScopes; ++dropped) {
      if (AddNamed(mention, name) || AddNamed(mention, WithoutTransferSuffix(name))) return;
      if (name.find('/') == std::string_view::npos)
        return Warn("no node is named " + Quoted(mention));
      name.remove_prefix(name.find('/') + 1);
    }
    Warn(
        fmt::format("no node is named {}, even without up to {} of its name scopes; shorter names "
                    "were not tried",
                    Quoted(mention), kMaxDroppedScopes));
  }

  bool AddNamed(std::string_view mention, std::string_view name) {
    Matches matches = Named(name);
    const bool by_original_name = matches.count == 0;
    if (by_original_name) matches.Add(WithOriginalName(name));
    if (matches.count > kMaxPlacesOfMention) {
      Warn(fmt::format("{} nodes match {}; the first {} are shown", matches.count, Quoted(mention),
                       kMaxPlacesOfMention));
    }
    for (const Node* node : matches.shown) {
      std::string remark;
      if (by_original_name || mention != node->name()) {
        remark = (by_original_name ? "made from " : "logged as ") + Printable(mention, SIZE_MAX);
      }
      Add({std::string(mention), node, node->scope->function, std::move(remark)});
      AddAssignedVariable(mention, *node);
    }
    return matches.count > 0;
  }

  // When a stored tensor does not fit, the log names only a node such as `save/Assign_7`.
  void AddAssignedVariable(std::string_view mention, const Node& node) {
    const Node* variable =
        IsAssignOp(node.op()) && node.input_count > 0 ? node.inputs()[0].target() : nullptr;
    if (variable == nullptr || !IsVariableOp(variable->op())) return;
    Add({std::string(mention), variable, node.scope->function,
         "assigned by " + Printable(node.name())});
  }

  // Searches the functions in the order that the log mentions them. Only a function with a node
  // that is named `name`, or a part of it up to a slash, can hold the answer.
  const Node* FindInNamedFunctions(std::string_view name) const {
    std::set<size_t> ranks;
    for (size_t slash = name.find('/'); slash != std::string_view::npos;
         slash = name.find('/', slash + 1)) {
      for (const Node* caller : NodesUnder(in_named_functions_, name.substr(0, slash))) {
        if (caller->type->refers_to_functions()) ranks.insert(rank_.at(caller->scope->function));
      }
    }
    if (const auto exact = NodesUnder(in_named_functions_, name); !exact.empty()) {
      ranks.insert(rank_.at(exact.front()->scope->function));
    }
    for (const size_t rank : ranks) {
      if (const Node* node = FindInlined(named_functions_[rank]->scope, name)) return node;
    }
    return nullptr;
  }

  // Looks for `name` in the functions that the log mentions, then in the graph, then in all other
  // functions.
  Matches Named(std::string_view name) {
    const Node* likely =
        latest_function_ != nullptr ? FindInlined(latest_function_->scope, name) : nullptr;
    if (likely == nullptr) likely = FindInNamedFunctions(name);
    if (likely != nullptr) return {{likely}, 1};
    Matches matches;
    for (const Graph* graph : model_.chosen_graphs()) {
      if (const Node* node = FindInlined(graph->scope, name)) {
        matches.Add({&node, 1});
        continue;
      }
      const auto [index, is_new] = in_library_.try_emplace(graph);
      if (is_new) index->second = IndexBodies(graph->functions);
      matches.Add(NodesUnder(index->second, name));
    }
    return matches;
  }

  // Nodes by an original name and its function. The empty function lists those of all functions.
  using Originals = std::map<std::pair<std::string, std::string>, Nodes>;

  Originals ReadOriginals() const {
    Originals originals;
    for (const Block* block : model_.document().blocks()) {
      const Node* node = model_.NodeOf(*block);
      const std::string_view text = model_.document().TextOf(*block);
      if (node == nullptr || text.find("original_node_names") == std::string_view::npos) continue;
      const NodeSyntax syntax(*node);
      const Field info = syntax.field().Child("experimental_debug_info");
      std::vector<std::string> functions;
      for (const Field name : info.children("original_func_names")) {
        functions.push_back(name.String());
      }
      size_t index = 0;
      for (const Field name : info.children("original_node_names")) {
        originals[{name.String(), ""}].push_back(node);
        if (index < functions.size() && !functions[index].empty()) {
          originals[{name.String(), functions[index]}].push_back(node);
        }
        ++index;
      }
    }
    return originals;
  }

  // Returns the nodes whose debug info lists `name` in `original_node_names`.
  std::span<const Node* const> WithOriginalName(std::string_view name) {
    if (!originals_) originals_ = ReadOriginals();
    const auto from_latest =
        NodesUnder(*originals_, Originals::key_type(name, latest_function_name_));
    return !from_latest.empty() ? from_latest
                                : NodesUnder(*originals_, Originals::key_type(name, ""));
  }

  const Model& model_;
  std::unordered_map<std::string_view, const Function*> functions_;
  std::vector<const Function*> named_functions_;
  std::unordered_map<const Function*, size_t> rank_;  // the position in named_functions_
  NodesByName in_named_functions_;
  std::unordered_map<const Graph*, NodesByName> in_library_;
  std::string_view latest_function_name_;  // the file may lack this function if it was inlined
  const Function* latest_function_ = nullptr;
  std::optional<Originals> originals_;
  std::map<std::pair<const Node*, const Function*>, size_t> added_;  // the index in the result
  std::set<std::pair<LogMention::Kind, std::string_view>> others_;
  std::optional<NameLocator> names_;
  std::set<std::string> warned_;
  LocateResult result_;
};

}  // namespace

LocateResult Locate(const Model& model, std::string_view log) {
  const std::string plain = PlainLog(log);
  const std::vector<LogMention> mentions = MentionsIn(plain);
  LocateResult result = Locator(model).Run(mentions);
  if (result.places.empty() && result.warnings.empty()) {
    result.warnings.emplace_back(
        log.find('\0') != std::string_view::npos
            ? "the log has NUL bytes, as UTF-16 does; save it as UTF-8"
            : "the log names no node; TensorFlow writes one as {{node NAME}}, [[NAME]] or "
              "Node 'NAME'");
  }
  return result;
}

Span SpanOf(const Located& place) {
  if (place.node != nullptr) return NodeSyntax(*place.node).anchor();
  const Tree tree = place.function->scope.model->document().Parse(*place.function->signature_block);
  return tree.field().Child("name").value_span();
}

std::string Summarize(const Located& place) {
  if (place.node != nullptr) return SummarizeNode(*place.node);
  return "function " + Printable(ToString(place.function->signature));
}

}  // namespace graphdef
