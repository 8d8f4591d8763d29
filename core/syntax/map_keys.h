// Finds duplicate keys in map fields. Protobuf silently keeps the last entry for a key.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "core/syntax/tree.h"

namespace graphdef {

struct IgnoredEntry {
  Field entry;      // Valid as long as the Tree that it points into.
  Problem problem;  // Located at this entry's key. `related` is the later key that overrides it.
};

// Returns a number that is the same for entries whose keys are equal.
uint16_t HashOfKey(Field entry);

class MapKeys {
 public:
  // Call for each map entry of one message, in source order. Returns the earlier entry that `entry`
  // overrides, if there is one.
  std::optional<IgnoredEntry> Add(Field entry);

 private:
  std::map<std::pair<const FieldInfo*, std::string>, std::pair<Field, Span>> latest_;
};

}  // namespace graphdef
