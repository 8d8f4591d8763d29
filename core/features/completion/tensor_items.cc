// Completion of node names, node outputs and function arguments.
#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "core/features/completion/draft_node.h"
#include "core/features/completion/sources.h"
#include "core/features/support/tensor_label.h"
#include "core/graph/edges.h"
#include "core/names/tensor_spelling.h"
#include "core/shapes/shape_inference.h"

namespace graphdef::completion {
namespace {

constexpr int64_t kPortsOfEachNode = 8;
constexpr int64_t kPortsOfNamedNode = 10'000;  // applies once `node:` has been typed
// Graphs with more nodes than this show the last inferred shapes. Inferring everything downstream
// of the half-typed input again would cause a noticeable delay.
constexpr size_t kMaxNodesToReinfer = 20'000;

enum Tier : uint8_t { kFits, kMayFit, kWrongType, kClosesCycle };

// Returns a flag for each Node::id: whether that node depends on the node called `name`.
std::vector<bool> Dependents(const Scope& scope, std::string_view name) {
  std::vector<bool> reached(scope.model->node_id_limit());
  std::vector<const Symbol*> pending;
  if (const Symbol* start = scope.FindSymbol(name); start != nullptr && !name.empty()) {
    pending.push_back(start);
  }
  while (!pending.empty()) {
    const Symbol* symbol = pending.back();
    pending.pop_back();
    if (symbol->argument >= 0) continue;
    for (const Reference* use = symbol->first_use; use != nullptr; use = use->next_use) {
      if (use->kind == ReferenceKind::kColocation || reached[use->user->id] || IsBackEdge(*use)) {
        continue;
      }
      reached[use->user->id] = true;
      pending.push_back(use->user->symbol);
    }
  }
  return reached;
}

struct Wanted {
  std::string_view prefix;  // `^` or `loc:@`
  bool whole_nodes = false;
  bool explicit_port = false;  // write `a:0` instead of `a`
  // The typed text is a snippet's placeholder, so names that do not match it are offered too.
  bool any_name = false;
  ExpectedInput expected;
  std::string user;  // name of the node being edited, which is not offered
  bool user_is_merge = false;
  // Flags by Node::id for the nodes that depend on `user`. Empty if cycles do not matter here.
  std::vector<bool> dependents;
};

class TensorSearch {
 public:
  TensorSearch(const Context& context, Wanted wanted, Offers& offers)
      : context_(context),
        scope_(*context.scope),
        wanted_(std::move(wanted)),
        offers_(offers),
        candidates_(offers.options().limit),
        cursor_block_(context.analysis.document().BlockAt(context.draft.span.begin).index) {}

  void Run() {
    std::string_view typed = context_.draft.typed;
    if (typed.starts_with(wanted_.prefix)) {
      typed.remove_prefix(wanted_.prefix.size());
    } else if (wanted_.prefix.starts_with(typed)) {
      typed = {};
    }
    const size_t colon = typed.find(':');
    if (colon == std::string_view::npos || wanted_.whole_nodes) {
      SearchNames(typed);
    } else if (const Node* node = scope_.FindNode(typed.substr(0, colon))) {
      SearchPorts(*node, typed);
    }
    const Analysis& analysis = context_.analysis;
    const ShapeInference& shapes = analysis.model().node_id_limit() <= kMaxNodesToReinfer
                                       ? analysis.shapes()
                                       : analysis.last_shapes();
    offers_.TakeFrom(candidates_, [&](const Candidate& candidate) {
      CompletionItem item = Item(candidate, shapes);
      AddTypeEdit(TypeOf(candidate), item);
      return item;
    });
  }

 private:
  struct Candidate {
    const Node* node = nullptr;  // null for a function argument
    // The index of the function argument or of the node's output tensor. If the node's output
    // counts are unknown, it indexes the op's output arguments. -1 means the node itself.
    int64_t port = -1;
    Tier tier = kFits;
  };

  static int64_t PortCount(const Node& node) {
    const NodeType& type = *node.type;
    if (type.outputs.known) return type.outputs.size();
    return type.op != nullptr ? std::ssize(type.op->outputs) : 1;
  }

  DataType TypeOf(const Candidate& candidate) const {
    if (candidate.node == nullptr) return scope_.function->signature.inputs[candidate.port].type;
    return candidate.port < 0 ? DataType::kUnknown
                              : candidate.node->type->outputs.TypeAt(candidate.port);
  }

  // Makes the item set the node's type attr to `type` too, if the op allows that.
  void AddTypeEdit(DataType type, CompletionItem& item) const {
    const ExpectedInput& expected = wanted_.expected;
    if (expected.decided_type == nullptr || type == DataType::kUnknown) return;
    type = WithoutRef(type);
    if (type == WithoutRef(expected.type) ||
        (!expected.allowed.empty() && std::ranges::count(expected.allowed, type) == 0)) {
      return;
    }
    item.other_edits.push_back(
        {context_.draft.ValueSpan(*expected.decided_type), DataTypeName(type)});
  }

  std::optional<Closeness> Match(const NameMatcher& matcher, std::string_view name) const {
    const std::optional<Closeness> closeness = matcher.Match(name);
    if (!wanted_.any_name || (closeness && *closeness <= Closeness::kPrefix)) return closeness;
    return Closeness::kScattered;
  }

  Tier Fit(DataType type) const {
    const ExpectedInput& expected = wanted_.expected;
    if (expected.type == DataType::kUnknown && expected.allowed.empty()) return kFits;
    if (type == DataType::kUnknown) return kMayFit;
    if (expected.type != DataType::kUnknown) return Feeds(type, expected.type) ? kFits : kWrongType;
    return std::ranges::count(expected.allowed, WithoutRef(type)) > 0 ? kFits : kWrongType;
  }

  void Add(const Node& node, int64_t port, Closeness closeness) {
    Tier tier = port < 0 ? kFits : Fit(node.type->outputs.TypeAt(port));
    const bool is_back_edge =
        port >= 0 && wanted_.user_is_merge && node.type->flow == FlowRole::kNextIteration;
    if (!wanted_.dependents.empty() && wanted_.dependents[node.id] && !is_back_edge) {
      tier = kClosesCycle;
    }
    // Rank nodes above the cursor before nodes below it, and nearer nodes first.
    const uint32_t block = node.block->index;
    const uint32_t order = block <= cursor_block_ ? cursor_block_ - block : block;
    candidates_.Add({tier, closeness, order}, {&node, port, tier});
  }

  void SearchNames(std::string_view typed) {
    const NameMatcher matcher(typed);
    if (scope_.function != nullptr && !wanted_.whole_nodes) {
      const auto arguments = scope_.function->signature.inputs;
      for (int64_t index = 0; index < std::ssize(arguments); ++index) {
        if (const auto closeness = Match(matcher, arguments[index].name)) {
          const Tier tier = Fit(arguments[index].type);
          candidates_.Add({tier, *closeness}, {nullptr, index, tier});
        }
      }
    }
    const Symbol* user = scope_.FindSymbol(wanted_.user);
    // Search upwards from the cursor first, so that the shortlist gets the best candidates early
    // and can reject the rest cheaply.
    const auto below = std::ranges::upper_bound(
        scope_.nodes, cursor_block_, {}, [](const Node* node) { return node->block->index; });
    const auto consider = [&](const Node* node) {
      const Symbol* symbol = node->symbol;
      if (symbol == user || symbol->node != node || symbol->size == 0) return;
      const auto closeness = Match(matcher, symbol->name());
      if (!closeness) return;
      if (wanted_.whole_nodes) return Add(*node, -1, *closeness);
      const int64_t ports = std::min(PortCount(*node), kPortsOfEachNode);
      for (int64_t port = 0; port < ports; ++port) Add(*node, port, *closeness);
    };
    std::for_each(std::make_reverse_iterator(below), scope_.nodes.rend(), consider);
    std::for_each(below, scope_.nodes.end(), consider);
  }

  void SearchPorts(const Node& node, std::string_view typed) {
    wanted_.explicit_port = true;
    const NameMatcher matcher(typed);
    for (int64_t port = 0; port < std::min(PortCount(node), kPortsOfNamedNode); ++port) {
      if (const auto closeness = matcher.Match(Spelling(node, port))) Add(node, port, *closeness);
    }
  }

  std::string Spelling(const Node& node, int64_t port) const {
    if (port < 0) return fmt::format("{}{}", wanted_.prefix, node.name());
    if (scope_.function == nullptr) {
      return wanted_.explicit_port ? fmt::format("{}:{}", node.name(), port)
                                   : SpellInGraph(node.name(), port);
    }
    const NodeType& type = *node.type;
    if (type.outputs.known) return SpellInBody(node.name(), type.outputs, port);
    if (type.op == nullptr) return fmt::format("{}:", node.name());
    return fmt::format("{}:{}:0", node.name(), type.op->outputs[port].name);
  }

  CompletionItem Item(const Candidate& candidate, const ShapeInference& shapes) const {
    if (candidate.node == nullptr) {
      const Function& function = *scope_.function;
      const ArgDef& argument = function.signature.inputs[candidate.port];
      const ArgRange* range =
          function.arguments.known ? function.arguments.Find(argument.name) : nullptr;
      const bool is_typed =
          range != nullptr && range->count == 1 && range->TypeAt(0) != DataType::kUnknown;
      return offers_.String(
          argument.name, CompletionKind::kArgument,
          is_typed ? TensorLabel(range->TypeAt(0), shapes.ArgumentShape(function, range->begin))
                   : ToString(argument));
    }
    const Node& node = *candidate.node;
    std::string detail;
    if (candidate.port >= 0 && node.type->outputs.known) {
      detail = TensorLabel(node.type->outputs.TypeAt(candidate.port),
                           shapes.OutputShape(node, candidate.port));
    }
    detail += fmt::format("{}{}", detail.empty() ? "" : " ", node.op());
    if (candidate.tier == kClosesCycle) detail += ", closes a cycle";
    return offers_.String(Spelling(node, candidate.port), CompletionKind::kNode, detail);
  }

  const Context& context_;
  const Scope& scope_;
  Wanted wanted_;
  Offers& offers_;
  Shortlist<Candidate> candidates_;
  uint32_t cursor_block_;
};

std::string NodeNameAround(const DraftField* field) {
  for (; field != nullptr; field = field->parent) {
    if (field->message != nullptr && field->message->role == MessageRole::kNode) {
      return field->StringOf("name");
    }
  }
  return "";
}

}  // namespace

void OfferInputs(const Context& context, Offers& offers) {
  const DraftField& node = *context.draft.message;
  const std::string op = node.StringOf("op");
  Wanted wanted{.expected = ExpectationFor(*context.draft.field, *context.scope),
                .user = node.StringOf("name"),
                .user_is_merge = op == "Merge" || op == "RefMerge"};
  wanted.dependents = Dependents(*context.scope, wanted.user);
  const std::string_view typed = context.draft.typed;
  if (typed.starts_with('^') ||
      (wanted.expected.control_only && typed.find(':') == std::string_view::npos)) {
    wanted.prefix = "^";
    wanted.whole_nodes = true;
  }
  wanted.any_name = !typed.empty() && typed == wanted.expected.argument;
  if (wanted.any_name) offers.DisableFiltering();
  TensorSearch(context, std::move(wanted), offers).Run();
}

void OfferReturnValues(const Context& context, Offers& offers) {
  if (context.scope->function == nullptr) return;
  const std::string key = context.draft.message->StringOf("key");
  Wanted wanted;
  for (const ArgDef& result : context.scope->function->signature.outputs) {
    if (result.name == key) wanted.expected.type = result.type;
  }
  TensorSearch(context, std::move(wanted), offers).Run();
}

void OfferEndpoints(const Context& context, Offers& offers) {
  Wanted wanted{.explicit_port = true};
  if (const DraftField* dtype = context.draft.message->Child("dtype")) {
    wanted.expected.type = DataTypeFromName(dtype->value).value_or(DataType::kUnknown);
  }
  TensorSearch(context, std::move(wanted), offers).Run();
}

void OfferNodes(const Context& context, std::string_view prefix, Offers& offers) {
  Wanted wanted{.prefix = prefix, .whole_nodes = true, .user = NodeNameAround(context.draft.field)};
  TensorSearch(context, std::move(wanted), offers).Run();
}

}  // namespace graphdef::completion
