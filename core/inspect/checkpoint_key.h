// The keys of an object-based checkpoint, such as `layer/kernel/.ATTRIBUTES/VARIABLE_VALUE`.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace graphdef {

// Paths are local names from the root, with the escaping undone.
struct CheckpointKey {
  struct Slot {
    std::vector<std::string> optimizer;
    std::string name;
  };

  std::vector<std::string> object;  // for a slot, the variable that it belongs to
  std::optional<Slot> slot;
  std::string attribute;
};

// Absent for a key of a name-based checkpoint, which has no structure.
std::optional<CheckpointKey> DecodeCheckpointKey(std::string_view key);

// As Python would reach the object: `root.layers[0].table["a/b"]`.
std::string PythonPath(const std::vector<std::string>& path);

}  // namespace graphdef
