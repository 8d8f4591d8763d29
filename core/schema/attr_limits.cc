#include "core/schema/attr_limits.h"

#include <algorithm>

namespace graphdef {

std::optional<size_t> FirstForbiddenItem(const AttrDef& attr, const AttrValue& value) {
  const auto allows = [](auto allowed, auto item) {
    return allowed.empty() || std::find(allowed.begin(), allowed.end(), item) != allowed.end();
  };
  for (size_t i = 0; i < value.types().size(); ++i) {
    if (!IsValueType(value.types()[i]) || !allows(attr.allowed.types(), value.types()[i])) return i;
  }
  for (size_t i = 0; i < value.strings().size(); ++i) {
    if (!allows(attr.allowed.strings(), value.strings()[i])) return i;
  }
  return std::nullopt;
}

bool IsBelowMinimum(const AttrDef& attr, const AttrValue& value) {
  if (!attr.minimum) return false;
  if (attr.is_list) return value.size < *attr.minimum;
  return !value.ints().empty() && value.ints()[0] < *attr.minimum;
}

}  // namespace graphdef
