#include "core/graph/ref_ops.h"

#include <map>

namespace graphdef {

std::string_view NonRefEquivalent(std::string_view op) {
  static const std::map<std::string_view, std::string_view> kEquivalents = {
      {"Assign", "Identity"}, {"AssignAdd", "Add"},
      {"AssignSub", "Sub"},   {"RefEnter", "Enter"},
      {"RefExit", "Exit"},    {"RefIdentity", "Identity"},
      {"RefMerge", "Merge"},  {"RefNextIteration", "NextIteration"},
      {"RefSwitch", "Switch"}};
  const auto found = kEquivalents.find(op);
  return found != kEquivalents.end() ? found->second : "";
}

}  // namespace graphdef
