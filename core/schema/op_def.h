// The signature of an op or a function. It views an Arena.
#pragma once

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

OpDef DecodeOpDef(Field op, Arena& arena);

std::string ToString(const ArgDef& arg);  // values: N * T
std::string ToString(const OpDef& op);    // ConcatV2(values: N * T, axis: Tidx) -> (output: T)

}  // namespace graphdef
