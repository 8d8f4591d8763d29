// The graphs, functions and meta graphs that a document's containers stand for.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "core/graph/model.h"
#include "core/graph/node_store.h"

namespace graphdef {

// What the model keeps for one container.
struct Part {
  Scope* scope = nullptr;           // its own, or the one around it
  MetaGraph* meta_graph = nullptr;  // likewise
  std::vector<const Block*> fields;
  std::unique_ptr<Graph> own_graph;
  std::unique_ptr<Function> own_function;
  std::unique_ptr<MetaGraph> own_meta_graph;
  bool header_is_stale = true;  // its signature, versions or meta_info_def
};

class Parts {
 public:
  Parts(const Model& model, const Document& document, NodeStore& nodes)
      : model_(model), document_(document), nodes_(nodes) {}

  // Makes the part if need be. `container` must not be a list.
  Part& Of(const Container& container);
  const Part& At(const Container& container) const { return parts_.at(&container); }
  bool Has(const Container& container) const { return parts_.contains(&container); }

  // Each returns whether Refresh is now due.
  bool AddField(const Block& block);
  bool RemoveField(const Block& block);
  void Remove(const Container& container);

  // Lists the parts anew, and decodes the headers that have changed.
  void Refresh();

  std::vector<const Container*> containers;
  std::vector<const Graph*> graphs;
  std::vector<const MetaGraph*> meta_graphs;

 private:
  void List(const Container& container);
  const Block* FirstField(const Part& part, std::string_view name) const;
  void ReadSignature(Function& function, const Block* block);
  void ReadDeclaredOps(MetaGraph& meta_graph, const Block* block);

  const Model& model_;
  const Document& document_;
  NodeStore& nodes_;
  std::unordered_map<const Container*, Part> parts_;
  const Container* last_container_ = nullptr;  // nodes come in long runs of one container
  Part* last_part_ = nullptr;
};

}  // namespace graphdef
