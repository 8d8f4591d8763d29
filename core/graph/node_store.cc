#include "core/graph/node_store.h"

#include <algorithm>

#include "core/graph/ports.h"

namespace graphdef {
namespace {

bool SameEdge(const Reference& a, const Reference& b) {
  return a.symbol == b.symbol && a.kind == b.kind && a.malformed == b.malformed;
}

bool SameReference(const Reference& a, const Reference& b) {
  return SameEdge(a, b) && a.index == b.index && a.output_id == b.output_id;
}

std::span<Reference> AllReferences(const Node& node) {
  return {node.references, node.input_count + node.colocation_count};
}

bool IsEarlier(const Node* a, const Node* b) { return a->block->index < b->block->index; }

}  // namespace

Symbol& NodeStore::Intern(Scope& scope, const HashedName& name) {
  Symbol* symbol =
      scope.symbols.Find(name.hash, [&](const Symbol& known) { return known.name() == name.text; });
  if (symbol == nullptr) {
    symbol = &arena_.New<Symbol>();
    symbol->text = types_.Keep(name.text).data();
    symbol->size = name.text.size();
    scope.symbols.Insert(name.hash, symbol);
  }
  return *symbol;
}

Node NodeStore::Resolve(Scope& scope, const ParsedNodes& parsed, const ParsedNode& node) {
  references_.clear();
  for (const ParsedReference& written : parsed.ReferencesOf(node)) {
    Reference& reference = references_.emplace_back();
    reference.symbol = &Intern(scope, written.name);
    reference.index = written.index;
    reference.kind = written.kind;
    reference.malformed = written.malformed;
    if (!written.output.empty()) reference.output_id = OutputId(written.output);
  }
  return {.symbol = &Intern(scope, node.name),
          .type = &types_.Intern(*scope.graph, node, parsed.AttrsOf(node)),
          .scope = &scope,
          .input_count = node.input_count,
          .colocation_count = node.colocation_count,
          .damaged = node.damaged,
          .has_duplicate_attrs = node.has_duplicate_attrs};
}

void NodeStore::Prefetch(const Scope& scope, const ParsedNodes& parsed,
                         const ParsedNode& node) const {
  scope.symbols.Prefetch(node.name.hash);
  for (const ParsedReference& written : parsed.ReferencesOf(node))
    scope.symbols.Prefetch(written.name.hash);
  types_.Prefetch(node);
}

uint32_t NodeStore::OutputId(std::string_view name) {
  if (const auto it = output_ids_.find(name); it != output_ids_.end()) return it->second;
  output_names_.push_back(types_.Keep(name));
  return output_ids_[output_names_.back()] = output_names_.size() - 1;
}

Node& NodeStore::Add(Scope& scope, const Block& block, const ParsedNodes& parsed,
                     const ParsedNode& written) {
  uint32_t id = id_limit_;
  if (free_ids_.empty()) {
    if (id_limit_++ % kChunk == 0) chunks_.push_back(arena_.NewArray<Node>(kChunk).data());
  } else {
    id = free_ids_.back();
    free_ids_.pop_back();
  }
  Node& node = At(id) = Resolve(scope, parsed, written);
  node.id = id;
  node.block = &block;
  block.tag = id + 1;
  types_.CountUse(*node.type, +1);
  Define(node);
  Link(node, 0);
  NoteChanged(node);
  return node;
}

void NodeStore::Update(Node& node, const ParsedNodes& parsed, const ParsedNode& written) {
  const Node fresh = Resolve(*node.scope, parsed, written);
  const bool same_references = std::ranges::equal(AllReferences(node), references_, SameReference);
  if (same_references && node.symbol == fresh.symbol && node.type == fresh.type &&
      node.damaged == fresh.damaged && node.has_duplicate_attrs == fresh.has_duplicate_attrs) {
    return;
  }
  NoteChanged(node);
  if (node.damaged != fresh.damaged || node.type->flow != fresh.type->flow ||
      !std::ranges::equal(AllReferences(node), references_, SameEdge)) {
    node.scope->edges_version = NextVersion();
  }
  if (node.symbol != fresh.symbol) {
    Undefine(node);
    node.symbol = fresh.symbol;
    Define(node);
  } else if (node.damaged != fresh.damaged || node.type->op != fresh.type->op ||
             !SamePorts(node.type->outputs, fresh.type->outputs)) {
    NoteUsersChanged(*node.symbol);
  }
  types_.CountUse(*node.type, -1);
  types_.CountUse(*fresh.type, +1);
  node.type = fresh.type;
  node.damaged = fresh.damaged;
  node.has_duplicate_attrs = fresh.has_duplicate_attrs;
  if (same_references) return;
  const size_t capacity = AllReferences(node).size();
  Unlink(node);
  node.input_count = fresh.input_count;
  node.colocation_count = fresh.colocation_count;
  Link(node, capacity);
}

void NodeStore::Remove(Node& node) {
  Unlink(node);
  Undefine(node);
  types_.CountUse(*node.type, -1);
  free_ids_.push_back(node.id);
  node = Node();
}

void NodeStore::Define(Node& node) {
  Symbol& symbol = *node.symbol;
  node.scope->names_version = node.scope->edges_version = NextVersion();
  if (symbol.node == nullptr) {
    symbol.node = &node;
    return NoteUsersChanged(symbol);
  }
  std::vector<Node*>& same_name = node.scope->duplicates[&symbol];
  if (same_name.empty()) same_name.push_back(symbol.node);
  same_name.push_back(&node);
  NoteChanged(*symbol.node);
  if (IsEarlier(&node, symbol.node)) symbol.node = &node;
  if (symbol.node == &node || same_name.size() == 2) NoteUsersChanged(symbol);
}

void NodeStore::Undefine(Node& node) {
  Symbol& symbol = *node.symbol;
  node.scope->names_version = node.scope->edges_version = NextVersion();
  const auto it = node.scope->duplicates.find(&symbol);
  if (it == node.scope->duplicates.end()) {
    symbol.node = nullptr;
    return NoteUsersChanged(symbol);
  }
  std::vector<Node*>& same_name = it->second;
  std::erase(same_name, &node);
  if (symbol.node == &node || same_name.size() == 1) NoteUsersChanged(symbol);
  if (symbol.node == &node)
    symbol.node = *std::min_element(same_name.begin(), same_name.end(), IsEarlier);
  NoteChanged(*symbol.node);
  if (same_name.size() == 1) node.scope->duplicates.erase(it);
}

void NodeStore::Link(Node& node, size_t capacity) {
  if (references_.size() > capacity)
    node.references = arena_.NewArray<Reference>(references_.size()).data();
  for (size_t i = 0; i < references_.size(); ++i) {
    Reference& reference = node.references[i] = references_[i];
    reference.user = &node;
    reference.next_use = reference.symbol->first_use;
    if (reference.next_use != nullptr) reference.next_use->previous_use = &reference;
    reference.symbol->first_use = &reference;
  }
}

void NodeStore::Unlink(Node& node) {
  for (const Reference& reference : AllReferences(node)) {
    if (reference.next_use != nullptr) reference.next_use->previous_use = reference.previous_use;
    (reference.previous_use != nullptr ? reference.previous_use->next_use
                                       : reference.symbol->first_use) = reference.next_use;
  }
}

void NodeStore::NoteChanged(const Node& node) {
  if (changes != nullptr) changes->nodes.push_back(&node);
}

void NodeStore::NoteUsersChanged(const Symbol& symbol) {
  if (changes == nullptr) return;
  for (const Reference* use = symbol.first_use; use != nullptr; use = use->next_use)
    NoteChanged(*use->user);
}

}  // namespace graphdef
