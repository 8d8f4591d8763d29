// All that the command line, the config file and an editor's settings can ask of the checks.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/graph/colocation.h"
#include "core/graph/weights.h"
#include "core/rules/finding.h"
#include "core/schema/op_registry.h"
#include "core/schema/schema.h"

namespace graphdef {

enum class Dialect : uint8_t { kTensorFlow, kOpenCv };

// A team's own rule: `message` is reported on each node that `find` returns.
struct CustomRule {
  std::string code;
  std::string message;
  Severity severity = Severity::kWarning;
  std::function<std::vector<const Node*>(const Scope&)> find;
};

struct Options {
  std::optional<FileKind> kind;    // absent: go by the content
  std::optional<Dialect> dialect;  // likewise
  std::shared_ptr<const OpRegistry> ops = OpRegistry::Builtin();
  std::shared_ptr<const Weights> weights;
  std::vector<std::string> externals;  // names of nodes that live in another graph
  PlacementOptions placement;
  // By code. An absent severity turns the rule off.
  std::map<std::string, std::optional<Severity>, std::less<>> severities;
  std::vector<CustomRule> custom_rules;
  std::vector<std::string> fetches;  // beside those that a meta graph names
  bool editor_hints = false;         // report what is only worth fading in an editor
  bool fixes = true;                 // attach fixes to findings
};

}  // namespace graphdef
