// The tree of saved Python objects in a SavedModel.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/graph/scope.h"
#include "core/text/span.h"

namespace graphdef {

struct ObjectEdge {
  int64_t target = 0;  // a node_id; it may be out of range
  std::string label;   // the local name, or what makes this a dependency
  Span span;           // of the id
};

struct SavedObject {
  const Block* block = nullptr;
  Span anchor;  // the word `nodes`
  std::vector<ObjectEdge> children;
  std::vector<ObjectEdge> dependencies;  // all that must be loaded first, implied ones included
  int64_t parent = -1;                   // on a shortest path from the root
  std::string name;                      // in that parent
};

// Indexed by node_id.
std::vector<SavedObject> ReadObjectGraph(const Model& model, const Container& object_graph);

// `root.layer.kernel`, or `object 7` if the root does not reach it.
std::string ObjectPath(const std::vector<SavedObject>& objects, int64_t id);

}  // namespace graphdef
