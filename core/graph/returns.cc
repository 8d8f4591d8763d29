#include "core/graph/returns.h"

#include <set>

#include "core/graph/model.h"

namespace graphdef {

std::vector<Return> ReturnsOf(const Function& function) {
  const Model& model = *function.scope.model;
  std::vector<Return> returns;
  for (const Block* block : model.FieldsOf(*function.scope.container)) {
    const FieldInfo* info = block->field();
    if (info == nullptr || (info->name != "ret" && info->name != "control_ret")) continue;
    const Tree tree = model.document().Parse(*block);
    const Field key = tree.field().Child("key");
    const Field value = tree.field().Child("value");
    returns.push_back({.block = block,
                       .is_control = info->name != "ret",
                       .key = key.String(),
                       .value = value.String(),
                       .key_span = key ? key.value_span() : tree.field().name_span(),
                       .value_span = value ? value.value_span() : tree.field().name_span()});
  }
  std::set<std::pair<bool, std::string_view>> later;
  for (auto it = returns.rbegin(); it != returns.rend(); ++it) {
    it->superseded = !later.emplace(it->is_control, it->key).second;
  }
  return returns;
}

}  // namespace graphdef
