// The signature of an op or a function. Its strings and spans point into an Arena.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/schema/attr_value.h"
#include "core/text/same_name.h"

namespace graphdef {

struct ArgDef {
  std::string_view name;
  DataType type = DataType::kUnknown;
  bool is_ref = false;
  uint32_t by_name = 0;  // An entry of the sorted index that FindByName searches.
  std::string_view type_attr;
  std::string_view number_attr;
  std::string_view type_list_attr;

  bool is_list() const { return !number_attr.empty() || !type_list_attr.empty(); }
};

struct AttrDef {
  std::string_view name;
  std::string_view type;            // The type as written, such as "list(int)".
  AttrKind kind = AttrKind::kNone;  // kNone if `type` is not a valid attr type.
  bool is_list = false;
  uint32_t by_name = 0;  // An entry of the sorted index that FindByName searches.
  std::optional<AttrValue> default_value;
  std::optional<int64_t> minimum;
  AttrValue allowed;  // The allowed values. If it is empty, any value is allowed.

  // Returns whether `value` has the type that this attr declares.
  bool Accepts(const AttrValue& value) const;
};

struct OpDef {
  std::string_view name;
  std::string_view description;
  std::span<const ArgDef> inputs;
  std::span<const ArgDef> outputs;
  std::span<const AttrDef> attrs;
  std::span<const std::string_view> control_outputs;
  std::optional<int32_t> deprecated_since;  // The GraphDef version that deprecated the op.
  bool is_stateful = false;

  const AttrDef* FindAttr(std::string_view attr_name) const;
};

// Returns the first item whose definition has the given name, or null. A function may have
// thousands of arguments, so long lists use a binary search: the `by_name` field of the n-th
// definition holds the index of the item that comes n-th when sorted by name.
template <typename Item, typename DefinitionOf>
const Item* FindByName(std::span<const Item> items, std::string_view name, DefinitionOf def_of) {
  constexpr size_t kFew = 16;
  if (items.size() <= kFew) {
    for (const Item& item : items) {
      if (SameName(def_of(item).name, name)) return &item;
    }
    return nullptr;
  }
  const auto sorted = [&](const Item& item) -> const Item& { return items[def_of(item).by_name]; };
  const auto at = std::partition_point(items.begin(), items.end(), [&](const Item& item) {
    return def_of(sorted(item)).name < name;
  });
  return at != items.end() && def_of(sorted(*at)).name == name ? &sorted(*at) : nullptr;
}

OpDef DecodeOpDef(Field op, Arena& arena);

std::string ToString(const ArgDef& arg);  // Formats an argument, such as `values: N * T`.
// Formats a signature, such as `ConcatV2(values: N * T, axis: Tidx) -> (output: T)`.
std::string ToString(const OpDef& op);

}  // namespace graphdef
