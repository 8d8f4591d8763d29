#include "core/inspect/locate.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "core/graph/calls.h"
#include "core/graph/node_syntax.h"
#include "core/inspect/error_log.h"
#include "core/inspect/node_summary.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

constexpr size_t kMaxMentions = 1000;
constexpr size_t kMaxPlacesOfMention = 20;
constexpr size_t kMaxNameSize = 2000;
constexpr int kMaxDroppedScopes = 32;

// Eager execution wraps each op in a function with this prefix. No file defines such functions.
constexpr std::string_view kEagerWrapper = "__wrapped__";

using Nodes = std::vector<const Node*>;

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
  explicit Locator(const Model& model) : model_(model) {}

  LocateResult Run(const std::vector<LogMention>& mentions) {
    // The log may mention a function later than its nodes, so all functions are collected first.
    for (const LogMention& mention : mentions) {
      if (mention.kind == LogMention::kNode || named_functions_.size() == kMaxMentions) continue;
      const Function* function = FindFunction(mention.name);
      if (function != nullptr && std::ranges::count(named_functions_, function) == 0) {
        named_functions_.push_back(function);
      }
    }
    std::set<std::pair<std::string_view, std::string_view>> handled;
    for (const LogMention& mention : mentions) {
      if (mention.kind != LogMention::kNode) {
        AddFunction(mention);
      } else if (handled.emplace(mention.name, latest_function_name_).second) {
        AddNode(mention.name);
      }
      if (handled.size() + warned_.size() >= kMaxMentions) {
        result_.warnings.push_back(fmt::format("stopped after {} names", kMaxMentions));
        break;
      }
    }
    return std::move(result_);
  }

 private:
  const Function* FindFunction(std::string_view name) const {
    for (const Graph* graph : model_.graphs()) {
      if (const Function* function = graph->FindFunction(name)) return function;
    }
    return nullptr;
  }

  void Warn(std::string sentence) {
    if (warned_.insert(sentence).second) result_.warnings.push_back(std::move(sentence));
  }

  void Add(Located place) {
    if (added_.emplace(place.node, place.function).second) {
      result_.places.push_back(std::move(place));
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

  // Looks up the whole name, then the name under `import/`, then the name with its leading name
  // scopes removed one at a time.
  void AddNode(std::string_view mention) {
    if (mention.size() <= kMaxNameSize) {
      if (AddNamed(mention, mention) || AddNamed(mention, fmt::format("import/{}", mention))) {
        return;
      }
      std::string_view name = mention;
      for (int dropped = 0; dropped <= kMaxDroppedScopes; ++dropped) {
        if (AddNamed(mention, name) || AddNamed(mention, WithoutTransferSuffix(name))) return;
        if (name.find('/') == std::string_view::npos) break;
        name.remove_prefix(name.find('/') + 1);
      }
    }
    Warn("no node is named " + Quoted(mention));
  }

  bool AddNamed(std::string_view mention, std::string_view name) {
    Nodes nodes = Named(name);
    const bool by_original_name = nodes.empty();
    if (by_original_name) nodes = WithOriginalName(name);
    if (nodes.size() > kMaxPlacesOfMention) {
      Warn(fmt::format("{} nodes match {}; the first {} are shown", nodes.size(), Quoted(mention),
                       kMaxPlacesOfMention));
      nodes.resize(kMaxPlacesOfMention);
    }
    for (const Node* node : nodes) {
      Add({std::string(mention), node, node->scope->function, by_original_name});
    }
    return !nodes.empty();
  }

  // Looks for `name` in the functions that the log mentions, then in the graph, then in all other
  // functions.
  Nodes Named(std::string_view name) const {
    if (latest_function_ != nullptr) {
      if (const Node* node = FindInlined(latest_function_->scope, name)) return {node};
    }
    for (const Function* function : named_functions_) {
      if (const Node* node = FindInlined(function->scope, name)) return {node};
    }
    Nodes nodes;
    for (const Graph* graph : model_.graphs()) {
      if (const Node* node = FindInlined(graph->scope, name)) {
        nodes.push_back(node);
        continue;
      }
      for (const Function* function : graph->functions) {
        if (const Node* node = function->scope.FindNode(name)) nodes.push_back(node);
      }
    }
    return nodes;
  }

  struct Original {
    const Node* node = nullptr;
    std::string function;
  };
  using Originals = std::multimap<std::string, Original, std::less<>>;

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
        originals.emplace(name.String(),
                          Original{node, index < functions.size() ? functions[index] : ""});
        ++index;
      }
    }
    return originals;
  }

  // Returns the nodes whose debug info lists `name` in `original_node_names`.
  Nodes WithOriginalName(std::string_view name) {
    if (!originals_) originals_ = ReadOriginals();
    Nodes all;
    Nodes from_latest_function;
    const auto [first, last] = originals_->equal_range(name);
    for (auto entry = first; entry != last; ++entry) {
      const Original& original = entry->second;
      all.push_back(original.node);
      if (original.function == latest_function_name_) from_latest_function.push_back(original.node);
    }
    return from_latest_function.empty() || latest_function_name_.empty() ? all
                                                                         : from_latest_function;
  }

  const Model& model_;
  std::vector<const Function*> named_functions_;
  std::string_view latest_function_name_;  // the file may lack this function if it was inlined
  const Function* latest_function_ = nullptr;
  std::optional<Originals> originals_;
  std::set<std::pair<const Node*, const Function*>> added_;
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
