// Reads the SavedObjectGraph of a SavedModel: the saved Python objects and their dependencies.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/graph/scope.h"
#include "core/text/span.h"

namespace graphdef {

struct ObjectEdge {
  int64_t target = 0;  // The target's node_id, which may be out of range.
  std::string label;   // The `local_name`, or a description of an implicit dependency.
  Span span;           // Where the target's id is written.
};

struct SavedObject {
  const Block* block = nullptr;
  Span anchor;  // The span of the field name `nodes`.
  std::vector<ObjectEdge> children;
  // The objects that must be loaded before this one, including implicit dependencies.
  std::vector<ObjectEdge> dependencies;
  // True if `dependencies` lacks captured inputs, because the object graph has too many.
  bool lacks_captures = false;
  int64_t parent = -1;        // The previous object on a shortest path from the root, or -1.
  std::string name;           // This object's `local_name` in `parent`.
  std::string variable_name;  // Empty unless this object is a variable.
};

// Returns the saved objects, indexed by node_id.
std::vector<SavedObject> ReadObjectGraph(const Model& model, const Container& object_graph);

// Returns the id that the child names in `path` lead to from the root. It may be out of range.
int64_t FollowPath(const std::vector<SavedObject>& objects, const std::vector<std::string>& path);

// Returns a path such as `root.layer.kernel`, or `object 7` if the object is unreachable from the
// root.
std::string ObjectPath(const std::vector<SavedObject>& objects, int64_t id);

}  // namespace graphdef
