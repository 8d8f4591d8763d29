// Maps a document's containers to the graphs, functions and meta graphs that they represent.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "core/graph/model.h"
#include "core/graph/node_store.h"

namespace graphdef {

// The model's data for one container.
struct Part {
  Scope* scope = nullptr;           // The container's own scope, or else the enclosing one.
  MetaGraph* meta_graph = nullptr;  // The container's own meta graph, or else the enclosing one.
  std::vector<const Block*> fields;
  std::unique_ptr<Graph> own_graph;
  std::unique_ptr<Function> own_function;
  std::unique_ptr<MetaGraph> own_meta_graph;
  // The container's `signature`, `versions` or `meta_info_def` must be decoded again.
  bool header_is_stale = true;
};

// A function's `signature`. Any thread may decode one.
struct DecodedSignature {
  explicit DecodedSignature(const Tree& tree);

  std::unique_ptr<Arena> arena = std::make_unique<Arena>();
  OpDef def;
  bool damaged = false;
};

bool IsSignature(const Block& block);

class Parts {
 public:
  Parts(const Model& model, const Document& document, NodeStore& nodes)
      : model_(model), document_(document), nodes_(nodes) {}

  // Returns the container's Part, creating it if necessary. `container` must not be a list.
  Part& Of(const Container& container);
  const Part& At(const Container& container) const { return parts_.at(&container); }
  bool Has(const Container& container) const { return parts_.contains(&container); }

  // AddField and RemoveField return whether the caller must now call Refresh.
  bool AddField(const Block& block);
  bool RemoveField(const Block& block);
  void Remove(const Container& container);

  // Does what AddField does while a text is loaded, and saves Refresh from parsing the block again.
  void AddSignature(const Block& block, DecodedSignature signature);

  // Rebuilds the three lists below, and decodes each `signature`, `versions` and `meta_info_def`
  // that has changed.
  void Refresh();

  std::vector<const Container*> containers;
  std::vector<const Graph*> graphs;
  std::vector<const MetaGraph*> meta_graphs;

 private:
  void List(const Container& container);
  const Block* FirstField(const Part& part, std::string_view name) const;
  void SetSignature(Function& function, const Block* block, DecodedSignature decoded);
  void ReadMetaInfo(MetaGraph& meta_graph, const Block* block);

  const Model& model_;
  const Document& document_;
  NodeStore& nodes_;
  std::unordered_map<const Container*, Part> parts_;
  // Caches the last lookup, because consecutive nodes are usually in the same container.
  const Container* last_container_ = nullptr;
  Part* last_part_ = nullptr;
};

}  // namespace graphdef
