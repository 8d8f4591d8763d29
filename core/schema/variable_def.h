// The node names inside a serialized VariableDef, as a meta graph's collections hold them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace graphdef {

struct VariableName {
  std::string_view field;
  std::string value;
};

bool IsVariableCollection(std::string_view key);

// Empty if `bytes` is no message.
std::vector<VariableName> NamesInVariableDef(const std::string& bytes);

}  // namespace graphdef
