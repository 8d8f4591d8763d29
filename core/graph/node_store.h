// Builds Nodes from what a NodeReader has read, and maintains each name's list of uses.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "core/graph/model.h"
#include "core/graph/type_store.h"

namespace graphdef {

class NodeStore {
 public:
  NodeStore(TypeStore& types, Arena& arena) : types_(types), arena_(arena) {}

  // Add, Update and Remove do not change Scope::nodes; the caller must update it.
  Node& Add(Scope& scope, const Block& block, const ParsedNodes& parsed, const ParsedNode& written);
  void Update(Node& node, const ParsedNodes& parsed, const ParsedNode& written);
  void Remove(Node& node);

  // Starts to load the table slots that Add will need for `node`.
  void Prefetch(const Scope& scope, const ParsedNodes& parsed, const ParsedNode& node) const;

  Symbol& Intern(Scope& scope, const HashedName& name);

  Node* Find(const Block& block) const { return block.tag != 0 ? &At(block.tag - 1) : nullptr; }
  uint32_t id_limit() const { return id_limit_; }
  std::string_view OutputName(uint32_t id) const { return output_names_[id]; }

  uint64_t NextVersion() { return ++version_; }
  void NoteChanged(const Node& node);
  void NoteUsersChanged(const Symbol& symbol);

  // Collects the changed nodes, including some that the same edit later removes. Null while
  // loading.
  ModelChanges* changes = nullptr;

 private:
  static constexpr uint32_t kChunk = 256;

  Node& At(uint32_t id) const { return chunks_[id / kChunk][id % kChunk]; }
  // The node's references are left in `references_` for Link to copy.
  Node Resolve(Scope& scope, const ParsedNodes& parsed, const ParsedNode& node);
  uint32_t OutputId(std::string_view name);
  void Define(Node& node);
  void Undefine(Node& node);
  void Link(Node& node, size_t capacity);
  static void Unlink(Node& node);

  TypeStore& types_;
  Arena& arena_;
  std::vector<Node*> chunks_;
  uint32_t id_limit_ = 0;
  std::vector<uint32_t> free_ids_;
  uint64_t version_ = 0;
  std::vector<std::string_view> output_names_ = {""};
  std::unordered_map<std::string_view, uint32_t> output_ids_;
  std::vector<Reference> references_;  // reused for each node, to avoid allocations
};

}  // namespace graphdef
