#include "core/graph/model.h"

#include <algorithm>
#include <array>
#include <map>

#include "core/graph/node_store.h"
#include "core/graph/parts.h"
#include "core/graph/type_store.h"
#include "core/support/parallel.h"

namespace graphdef {
namespace {

bool IsNode(const Block& block) {
  const FieldInfo* field = block.role == BlockRole::kField ? block.field() : nullptr;
  return field != nullptr && field->message != nullptr &&
         field->message->role == MessageRole::kNode;
}

bool IsInFunction(const Block& block) { return block.owner().role() == MessageRole::kFunction; }

template <typename T>
void SortUnique(std::vector<T>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

void NumberFrom(Scope& scope, size_t first) {
  for (size_t i = first; i < scope.nodes.size(); ++i)
    const_cast<Node*>(scope.nodes[i])->position = i;
}

}  // namespace

class Model::State : public BlockSink {
 public:
  State(const Model& model, const Document& loaded, std::shared_ptr<const OpRegistry> registry)
      : document(loaded),
        ops(std::move(registry)),
        types(document, *ops, arena),
        nodes(types, arena),
        parts(model, document, nodes) {}

  const AttrMemo& memo(size_t thread) const override { return readers[thread]; }

  void Start(size_t batch) override {
    batches_[batch].parsed.Clear();
    batches_[batch].signatures.clear();
  }

  void Read(const Block& block, const Tree& tree, size_t thread, size_t batch) override {
    if (IsNode(block)) {
      readers[thread].Read(tree, IsInFunction(block), batches_[batch].parsed);
    } else if (IsSignature(block)) {
      batches_[batch].signatures.emplace_back(tree);
    }
  }

  void Add(std::span<const Block* const> blocks, size_t batch) override {
    constexpr size_t kPrefetchDistance = 6;
    const ParsedNodes& parsed = batches_[batch].parsed;
    size_t next = 0;
    auto next_signature = batches_[batch].signatures.begin();
    for (const Block* block : blocks) {
      if (!IsNode(*block)) {
        if (IsSignature(*block)) {
          parts.AddSignature(*block, std::move(*next_signature++));
        } else {
          parts.AddField(*block);
        }
        continue;
      }
      Scope& scope = ScopeFor(*block);
      if (next + kPrefetchDistance < parsed.nodes.size())
        nodes.Prefetch(scope, parsed, parsed.nodes[next + kPrefetchDistance]);
      Node& node = nodes.Add(scope, *block, parsed, parsed.nodes[next++]);
      node.position = scope.nodes.size();
      scope.nodes.push_back(&node);
    }
  }

  void Refresh() {
    parts.Refresh();
    types.ResolveAgain(parts.graphs);
  }

  ModelChanges Apply(const Splice& splice) {
    ModelChanges changes;
    nodes.changes = &changes;
    std::vector<Node*> old_nodes;
    std::vector<const Block*> new_nodes;
    for (const Block* block : splice.removed) {
      if (Node* node = nodes.Find(*block)) {
        old_nodes.push_back(node);
      } else {
        changes.structure |= parts.RemoveField(*block);
        changes.containers.push_back(&block->owner());
      }
    }
    for (const Block* block : splice.added) {
      if (IsNode(*block)) {
        new_nodes.push_back(block);
      } else {
        changes.structure |= parts.AddField(*block);
        changes.containers.push_back(&block->owner());
      }
    }
    // If the edit replaced nodes one for one, update the existing Node objects, so that only the
    // nodes that really changed are checked again.
    const bool in_place = std::ranges::equal(
        old_nodes, new_nodes,
        [&](const Node* node, const Block* block) { return node->scope == &ScopeFor(*block); });
    for (size_t i = 0; in_place && i < new_nodes.size(); ++i) {
      old_nodes[i]->block = new_nodes[i];
      new_nodes[i]->tag = old_nodes[i]->id + 1;
    }
    if (!in_place) RemoveNodes(old_nodes, changes);
    for (const Container* container : splice.closed_for_good) RemovePart(*container, changes);
    if (changes.structure) Refresh();
    if (in_place) {
      for (Node* node : old_nodes) {
        const ParsedNodes& parsed = ReadAgain(*node->block);
        nodes.Update(*node, parsed, parsed.nodes.front());
      }
    } else {
      AddNodes(new_nodes);
    }
    if (changes.structure) NoteUsersOfHeaders();
    nodes.changes = nullptr;

    std::erase_if(changes.nodes, [](const Node* node) { return node->scope == nullptr; });
    SortUnique(changes.nodes);
    for (const Node* node : changes.nodes) changes.scopes.push_back(node->scope);
    SortUnique(changes.scopes);
    std::erase_if(changes.containers,
                  [&](const Container* container) { return !parts.Has(*container); });
    SortUnique(changes.containers);
    return changes;
  }

  const Document& document;
  const std::shared_ptr<const OpRegistry> ops;
  std::array<NodeReader, kThreads> readers;  // One for each thread that loads. Edits use the first.
  Arena arena;
  TypeStore types;
  NodeStore nodes;
  Parts parts;

 private:
  struct alignas(kCacheLine) Batch {
    ParsedNodes parsed;
    std::vector<DecodedSignature> signatures;
  };

  const ParsedNodes& ReadAgain(const Block& block) {
    ParsedNodes& parsed = batches_[0].parsed;
    parsed.Clear();
    NodeReader& reader = readers[0];
    reader.Read(document.Parse(block, {.memo = &reader}), IsInFunction(block), parsed);
    return parsed;
  }

  Scope& ScopeFor(const Block& block) { return *parts.Of(block.owner()).scope; }

  // Removes the nodes of one edit. Within each scope they are contiguous in Scope::nodes.
  void RemoveNodes(const std::vector<Node*>& removed, ModelChanges& changes) {
    std::map<Scope*, std::pair<uint32_t, uint32_t>> ranges;
    for (Node* node : removed) {
      ranges.try_emplace(node->scope, +node->position, 0).first->second.second = node->position + 1;
      nodes.Remove(*node);
    }
    for (const auto& [scope, range] : ranges) {
      scope->nodes.erase(scope->nodes.begin() + range.first, scope->nodes.begin() + range.second);
      NumberFrom(*scope, range.first);
      changes.scopes.push_back(scope);
    }
  }

  void AddNodes(const std::vector<const Block*>& blocks) {
    std::map<Scope*, std::vector<const Node*>> runs;
    for (const Block* block : blocks) {
      const ParsedNodes& parsed = ReadAgain(*block);
      Scope& scope = ScopeFor(*block);
      runs[&scope].push_back(&nodes.Add(scope, *block, parsed, parsed.nodes.front()));
    }
    for (const auto& [scope, run] : runs) {
      const uint32_t index = run.front()->block->index;
      const size_t at =
          std::partition_point(scope->nodes.begin(), scope->nodes.end(),
                               [&](const Node* node) { return node->block->index < index; }) -
          scope->nodes.begin();
      scope->nodes.insert(scope->nodes.begin() + at, run.begin(), run.end());
      NumberFrom(*scope, at);
    }
  }

  void RemovePart(const Container& container, ModelChanges& changes) {
    if (container.is_list()) return;
    const Part& part = parts.At(container);
    if (part.own_graph != nullptr || part.own_function != nullptr)
      std::erase(changes.scopes, part.scope);
    parts.Remove(container);
    changes.structure = true;
  }

  // Marks as changed the nodes that depend on the library, the `stripped_op_list` or the producer
  // version.
  void NoteUsersOfHeaders() {
    const auto note = [&](const Scope& scope) {
      for (const Node* node : scope.nodes) {
        const NodeType& type = *node->type;
        const bool registered = type.origin == OpOrigin::kRegistered;
        if (!registered || type.has_func_attrs || type.op->deprecated_since)
          nodes.NoteChanged(*node);
        if (!registered && node->symbol->node == node) nodes.NoteUsersChanged(*node->symbol);
      }
    };
    for (const Graph* graph : parts.graphs) {
      note(graph->scope);
      for (const Function* function : graph->functions) note(function->scope);
    }
  }

  std::array<Batch, kBatches> batches_;
};

Model::Model(Document& document, std::shared_ptr<const OpRegistry> ops, std::set<std::string> tags)
    : state_(std::make_unique<State>(*this, document, std::move(ops))), tags_(std::move(tags)) {
  document.Load(state_.get());
  state_->Refresh();
}

Model::~Model() = default;

ModelChanges Model::Apply(const Splice& splice) { return state_->Apply(splice); }

const Document& Model::document() const { return state_->document; }
const OpRegistry& Model::ops() const { return *state_->ops; }
std::span<const Graph* const> Model::graphs() const { return state_->parts.graphs; }
std::span<const MetaGraph* const> Model::meta_graphs() const { return state_->parts.meta_graphs; }
std::span<const Container* const> Model::containers() const { return state_->parts.containers; }

const MetaGraph* Model::tagged_meta_graph() const {
  if (tags_.empty() || document().kind() != FileKind::kSavedModel) return nullptr;
  const auto found = std::ranges::find(meta_graphs(), tags_, &MetaGraph::tags);
  return found != meta_graphs().end() ? *found : nullptr;
}

std::span<const Graph* const> Model::chosen_graphs() const {
  const MetaGraph* tagged = tagged_meta_graph();
  if (tagged == nullptr) return graphs();
  return {&tagged->graph, tagged->graph != nullptr ? 1U : 0U};
}

const Graph* Model::main_graph() const {
  return chosen_graphs().empty() ? nullptr : chosen_graphs().front();
}

const Node* Model::NodeOf(const Block& block) const { return state_->nodes.Find(block); }

const Scope* Model::ScopeOf(const Container& container) const {
  return state_->parts.At(container.holder()).scope;
}

const MetaGraph* Model::MetaGraphOf(const Container& container) const {
  return state_->parts.At(container.holder()).meta_graph;
}

std::span<const Block* const> Model::FieldsOf(const Container& container) const {
  return state_->parts.At(container.holder()).fields;
}

std::vector<const Block*> Model::FieldsOf(const Container& container, std::string_view name) const {
  std::vector<const Block*> found;
  for (const Block* block : FieldsOf(container)) {
    if (block->field() != nullptr && block->field()->name == name) found.push_back(block);
  }
  return found;
}

uint32_t Model::node_id_limit() const { return state_->nodes.id_limit(); }

std::string_view Model::OutputName(uint32_t output_id) const {
  return state_->nodes.OutputName(output_id);
}

std::span<const Model::TypeUse> Model::types() const { return state_->types.uses(); }

size_t Model::bytes_allocated() const {
  size_t bytes = state_->arena.bytes_used();
  for (const NodeReader& reader : state_->readers) bytes += reader.bytes_allocated();
  return bytes;
}

}  // namespace graphdef
