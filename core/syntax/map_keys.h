// Finds keys that a map gives twice. Protobuf keeps the last entry and says nothing.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "core/syntax/tree.h"

namespace graphdef {

struct IgnoredEntry {
  Field entry;      // good as long as its tree
  Problem problem;  // at its key; `related` is the key that replaces it
};

class MapKeys {
 public:
  // Takes the entries of one message's maps in order, and returns the one that `entry` replaces.
  std::optional<IgnoredEntry> Add(Field entry);

 private:
  std::map<std::pair<const FieldInfo*, std::string>, std::pair<Field, Span>> latest_;
};

}  // namespace graphdef
