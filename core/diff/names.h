// Tells the parts of a name that its author chose from those that TensorFlow generated.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/diff/change.h"

namespace graphdef {
struct Node;
}

namespace graphdef::diff {

// Hashes `name` without the numbers that make its components unique, so that `dense_1/mul_2` and
// `dense/mul` have the same hash.
uint64_t HashOfStem(std::string_view name);

// Returns `text` without the UUIDs that TensorFlow puts into paths and shared names.
std::string WithoutUuids(std::string_view text);

std::string_view NameScopeOf(std::string_view name);  // Returns `a/b` for `a/b/c`.

// The leading components in which two names differ. Views of the names.
struct RenamedPrefix {
  std::string_view before;
  std::string_view after;
};
// Returns nullopt if the names differ only in generated numbers.
std::optional<RenamedPrefix> RenamedPrefixOf(std::string_view before, std::string_view after);

NodeName NameOf(const Node& node);
// Returns the place of the node's name, or of the key of its attr `attr` if it has that.
Place PlaceOf(const Node& node, std::string_view attr = "");

}  // namespace graphdef::diff
