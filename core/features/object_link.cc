#include "core/features/object_link.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/names/name_at.h"

namespace graphdef {

std::optional<ObjectLink> ObjectDefinitionAt(const Analysis& analysis, Offset offset) {
  static constexpr auto kIdFields = std::to_array<std::string_view>(
      {"node_id", "original_variable_node_id", "slot_variable_node_id", "bound_inputs",
       "save_function", "restore_function"});
  const Block& block = analysis.document().BlockAt(offset);
  if (block.role != BlockRole::kField || block.owner().role() != MessageRole::kObjectGraph) {
    return std::nullopt;
  }
  const Tree tree = analysis.document().Parse(block);
  const Field field = ValueAt(tree, offset, ValueKind::kScalar);
  if (std::ranges::count(kIdFields, field.name()) == 0) return std::nullopt;
  std::vector<SavedObject> objects = ReadObjectGraph(analysis.model(), block.owner());
  const int64_t id = field.Int();
  if (id < 0 || id >= std::ssize(objects)) return std::nullopt;
  const Span target = objects[id].anchor;
  return ObjectLink{field.value_span(), target, id, std::move(objects)};
}

}  // namespace graphdef
