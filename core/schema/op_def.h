// The signature of an op or a function. It views an Arena.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/schema/attr_value.h"

namespace graphdef {

struct ArgDef {
  std::string_view name;
  DataType type = DataType::kUnknown;
  bool is_ref = false;
  uint32_t by_name = 0;  // see FindByName
  std::string_view type_attr;
  std::string_view number_attr;
  std::string_view type_list_attr;

  bool is_list() const { return !number_attr.empty() || !type_list_attr.empty(); }
};

struct AttrDef {
  std::string_view name;
  std::string_view type;            // as written: "list(int)"
  AttrKind kind = AttrKind::kNone;  // kNone if `type` means nothing
  bool is_list = false;
  uint32_t by_name = 0;  // see FindByName
  std::optional<AttrValue> default_value;
  std::optional<int64_t> minimum;
  AttrValue allowed;  // empty allows anything

  // Whether `value` is of the declared kind.
  bool Accepts(const AttrValue& value) const;
};

struct OpDef {
  std::string_view name;
  std::string_view description;
  std::span<const ArgDef> inputs;
  std::span<const ArgDef> outputs;
  std::span<const AttrDef> attrs;
  std::span<const std::string_view> control_outputs;
  std::optional<int32_t> deprecated_since;  // a GraphDef version
  bool is_stateful = false;

  const AttrDef* FindAttr(std::string_view attr_name) const;
};

// The first of `items` whose definition has that name. A function may have thousands of arguments,
// so the `by_name` of the n-th definition is the index of the one that is n-th in order of names.
template <typename Item, typename DefinitionOf>
const Item* FindByName(std::span<const Item> items, std::string_view name, DefinitionOf def_of) {
  constexpr size_t kFew = 16;
  if (items.size() <= kFew) {
    for (const Item& item : items) {
      if (def_of(item).name == name) return &item;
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

std::string ToString(const ArgDef& arg);  // values: N * T
std::string ToString(const OpDef& op);    // ConcatV2(values: N * T, axis: Tidx) -> (output: T)

}  // namespace graphdef
