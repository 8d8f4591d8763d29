// Decodes object-based checkpoint keys, such as `layer/kernel/.ATTRIBUTES/VARIABLE_VALUE`.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace graphdef {

// `object` and `optimizer` are paths of unescaped child names, starting at the root object.
struct CheckpointKey {
  struct Slot {
    std::vector<std::string> optimizer;
    std::string name;
  };

  std::vector<std::string> object;  // for an optimizer slot, the variable that the slot belongs to
  std::optional<Slot> slot;
  std::string attribute;
};

// Returns nullopt for a key of a name-based checkpoint, because such a key has no structure.
std::optional<CheckpointKey> DecodeCheckpointKey(std::string_view key);

// Formats an object path as a Python expression, such as `root.layers[0].table["a/b"]`.
std::string PythonPath(const std::vector<std::string>& path);

}  // namespace graphdef
