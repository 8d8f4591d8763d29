#include "core/graph/object_graph.h"

#include <algorithm>
#include <map>

#include "core/graph/model.h"

namespace graphdef {
namespace {

constexpr size_t kLongestPath = 32;
// Every object that names a function depends on all of that function's captures, so the number of
// edges can be quadratic in the file's size. These two constants limit the total.
constexpr size_t kBaseCaptures = 100'000;
constexpr size_t kUsesPerCapture = 8;

ObjectEdge EdgeTo(Field holder, std::string_view id_field, std::string label) {
  const Field id = holder.Child(id_field);
  return {id.Int(), std::move(label), id ? id.value_span() : holder.name_span()};
}

ObjectEdge EdgeOf(Field reference) {
  return EdgeTo(reference, "node_id", reference.Child("local_name").String());
}

using BoundInputs = std::map<std::string, std::vector<ObjectEdge>>;

BoundInputs ReadBoundInputs(const Model& model, const Container& object_graph) {
  BoundInputs bound;
  for (const Block* block : model.FieldsOf(object_graph, "concrete_functions")) {
    if (block->damaged) continue;
    const Tree tree = model.document().Parse(*block);
    std::vector<ObjectEdge>& edges = bound[tree.field().Child("key").String()] = {};
    for (const Field id : tree.field().Child("value").children("bound_inputs")) {
      edges.push_back({id.Int(), "a captured input", id.value_span()});
    }
  }
  return bound;
}

void ReadEdges(Field proto, const BoundInputs& bound, size_t& captures_left, SavedObject& object) {
  for (const Field child : proto.children("children")) object.children.push_back(EdgeOf(child));
  std::map<std::string, size_t> by_name;
  for (const Field dependency : proto.children("dependencies")) {
    ObjectEdge edge = EdgeOf(dependency);
    const auto [it, is_new] = by_name.emplace(edge.label, object.dependencies.size());
    (is_new ? object.dependencies.emplace_back() : object.dependencies[it->second]) =
        std::move(edge);
  }
  const auto add_captures = [&](Field function_name) {
    const auto it = function_name ? bound.find(function_name.String()) : bound.end();
    if (it == bound.end()) return;
    if (it->second.size() > captures_left) {
      object.lacks_captures = true;
      return;
    }
    captures_left -= it->second.size();
    object.dependencies.insert(object.dependencies.end(), it->second.begin(), it->second.end());
  };
  for (const Field name : proto.Child("function").children("concrete_functions"))
    add_captures(name);
  add_captures(proto.Child("bare_concrete_function").Child("concrete_function_name"));
  for (const ObjectEdge& child : object.children) {
    if (child.label == "_create_resource" && proto.Child("resource"))
      object.dependencies.push_back(child);
  }
}

void ReadSlots(Field proto, int64_t optimizer, std::vector<SavedObject>& objects) {
  int64_t previous = -1;
  for (const Field slot : proto.children("slot_variables")) {
    const ObjectEdge variable =
        EdgeTo(slot, "slot_variable_node_id", slot.Child("slot_name").String());
    if (variable.target < 0 || variable.target >= std::ssize(objects)) {
      // Record the out-of-range id as a dependency, so that the rules report it.
      objects[optimizer].dependencies.push_back(variable);
      continue;
    }
    std::vector<ObjectEdge>& dependencies = objects[variable.target].dependencies;
    dependencies.push_back({optimizer, "its optimizer", variable.span});
    dependencies.push_back(EdgeTo(slot, "original_variable_node_id", "its original variable"));
    if (previous >= 0) dependencies.push_back({previous, "the previous slot", variable.span});
    previous = variable.target;
  }
}

void NameFromRoot(std::vector<SavedObject>& objects) {
  std::vector<int64_t> queue(objects.empty() ? 0 : 1, 0);
  for (size_t head = 0; head < queue.size(); ++head) {
    for (const ObjectEdge& child : objects[queue[head]].children) {
      if (child.target <= 0 || child.target >= std::ssize(objects) ||
          objects[child.target].parent >= 0)
        continue;
      objects[child.target].parent = queue[head];
      objects[child.target].name = child.label;
      queue.push_back(child.target);
    }
  }
}

}  // namespace

std::vector<SavedObject> ReadObjectGraph(const Model& model, const Container& object_graph) {
  const BoundInputs bound = ReadBoundInputs(model, object_graph);
  const std::vector<const Block*> blocks = model.FieldsOf(object_graph, "nodes");
  size_t captures_left = kBaseCaptures;
  for (const auto& [name, edges] : bound) captures_left += kUsesPerCapture * edges.size();
  std::vector<SavedObject> objects(blocks.size());
  for (size_t id = 0; id < blocks.size(); ++id) {
    const Tree tree = model.document().Parse(*blocks[id]);
    objects[id].block = blocks[id];
    objects[id].anchor = tree.field().name_span();
    if (tree.damaged) continue;
    ReadEdges(tree.field(), bound, captures_left, objects[id]);
    ReadSlots(tree.field(), id, objects);
    objects[id].variable_name = tree.field().Child("variable").Child("name").String();
  }
  NameFromRoot(objects);
  return objects;
}

int64_t FollowPath(const std::vector<SavedObject>& objects, const std::vector<std::string>& path) {
  int64_t id = 0;
  for (const std::string& name : path) {
    if (id < 0 || id >= std::ssize(objects)) return -1;
    const auto child = std::ranges::find(objects[id].children, name, &ObjectEdge::label);
    id = child != objects[id].children.end() ? child->target : -1;
  }
  return id;
}

std::string ObjectPath(const std::vector<SavedObject>& objects, int64_t id) {
  if (id < 0 || id >= std::ssize(objects) || (id != 0 && objects[id].parent < 0)) {
    return "object " + std::to_string(id);
  }
  std::string path;
  for (size_t length = 0; id != 0; id = objects[id].parent) {
    if (++length > kLongestPath) return "root.." + path;
    path.insert(0, "." + objects[id].name);
  }
  return "root" + path;
}

}  // namespace graphdef
