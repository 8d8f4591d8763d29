// The graphs of a document, kept up to date block by block.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/document/document.h"
#include "core/graph/scope.h"
#include "core/schema/op_registry.h"

namespace graphdef {

// What an edit changed in meaning. All pointers are to parts that still exist.
struct ModelChanges {
  // Nodes that are new or differ, and those that use a name whose definition did.
  std::vector<const Node*> nodes;
  // Scopes in which a node was added, removed or changed.
  std::vector<const Scope*> scopes;
  // Containers in which a field that is no node was reparsed, or a container came or went.
  std::vector<const Container*> containers;
  // A function, a signature, `versions` or the declared ops changed, or a whole scope came or
  // went. NodeTypes were resolved again in place, so drop whatever is cached by their address.
  bool structure = false;
};

class Model {
 public:
  // Loads `document`, which must outlive the model.
  Model(Document& document, std::shared_ptr<const OpRegistry> ops);
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  ~Model();

  ModelChanges Apply(const Splice& splice);

  const Document& document() const;
  const OpRegistry& ops() const;

  // In file order.
  std::span<const Graph* const> graphs() const;
  std::span<const MetaGraph* const> meta_graphs() const;
  std::span<const Container* const> containers() const;  // every open message, but no list
  // The first graph, which commands work on. Null for a foreign file or an empty SavedModel.
  const Graph* main_graph() const;

  const Node* NodeOf(const Block& block) const;  // null if the block is none
  // The innermost one around or at `container`; null if there is none.
  const Scope* ScopeOf(const Container& container) const;
  const MetaGraph* MetaGraphOf(const Container& container) const;

  // The fields and openers directly in `container` that are not nodes, in file order.
  std::span<const Block* const> FieldsOf(const Container& container) const;
  std::vector<const Block*> FieldsOf(const Container& container, std::string_view name) const;

  uint32_t node_id_limit() const;
  std::string_view OutputName(uint32_t output_id) const;

  // How many nodes use each type, indexed by NodeType::id.
  struct TypeUse {
    const NodeType* type = nullptr;
    uint32_t nodes = 0;
  };
  std::span<const TypeUse> types() const;

  // Edits leave names and attrs behind. This grows with them, and only a new model frees them.
  size_t bytes_allocated() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace graphdef
