// The semantic model of a document's graphs, updated incrementally as blocks are reparsed.
#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/document/document.h"
#include "core/graph/scope.h"
#include "core/schema/op_registry.h"

namespace graphdef {

// The semantic changes caused by one edit. All pointers refer to objects that still exist.
struct ModelChanges {
  // Nodes that were added or changed, and nodes that refer to a name whose definition changed.
  std::vector<const Node*> nodes;
  // Scopes in which a node was added, removed or changed.
  std::vector<const Scope*> scopes;
  // Containers in which a field other than a node was reparsed, or a nested container was added or
  // removed.
  std::vector<const Container*> containers;
  // True if a function, a signature, `versions` or `stripped_op_list` changed, or a scope was added
  // or removed. NodeTypes were then updated in place, so clear any cache keyed by their addresses.
  bool structure = false;
};

class Model {
 public:
  // Loads `document`, which must outlive the model. `tags` choose a SavedModel's meta graph.
  Model(Document& document, std::shared_ptr<const OpRegistry> ops, std::set<std::string> tags = {});
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  ~Model();

  ModelChanges Apply(const Splice& splice);

  const Document& document() const;
  const OpRegistry& ops() const;

  // The next three lists are in file order.
  std::span<const Graph* const> graphs() const;
  std::span<const MetaGraph* const> meta_graphs() const;
  std::span<const Container* const> containers() const;  // Only messages, not lists.
  // Returns the first meta graph of a SavedModel that has exactly the chosen tags, as a loader
  // picks it. Null if no tags were chosen or none matches.
  const MetaGraph* tagged_meta_graph() const;
  // Returns the graph of tagged_meta_graph(), or every graph if that is null.
  std::span<const Graph* const> chosen_graphs() const;
  // Returns the first chosen graph, which is the one that commands operate on. Null if the file is
  // not a TensorFlow graph or is an empty SavedModel.
  const Graph* main_graph() const;

  const Node* NodeOf(const Block& block) const;  // Null if the block is not a node.
  // Each returns the innermost scope or meta graph that is or encloses `container`, or null.
  const Scope* ScopeOf(const Container& container) const;
  const MetaGraph* MetaGraphOf(const Container& container) const;

  // Returns the field and opener blocks directly inside `container`, except nodes, in file order.
  std::span<const Block* const> FieldsOf(const Container& container) const;
  std::vector<const Block*> FieldsOf(const Container& container, std::string_view name) const;

  uint32_t node_id_limit() const;
  std::string_view OutputName(uint32_t output_id) const;

  // A NodeType and the number of nodes that use it. types() is indexed by NodeType::id.
  struct TypeUse {
    const NodeType* type = nullptr;
    uint32_t nodes = 0;
  };
  std::span<const TypeUse> types() const;

  // Returns the size of the model's arena. It grows with edits, because names and attrs that are no
  // longer used are freed only when the model is rebuilt.
  size_t bytes_allocated() const;

 private:
  class State;
  std::unique_ptr<State> state_;
  std::set<std::string> tags_;
};

}  // namespace graphdef
