// The options that control the checks. They come from the command line, the config file or an
// editor's settings.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/graph/colocation.h"
#include "core/graph/weights.h"
#include "core/opencv/release.h"
#include "core/rules/finding.h"
#include "core/schema/op_registry.h"
#include "core/schema/schema.h"
#include "core/schema/target.h"
#include "core/support/byte_source.h"

namespace graphdef {

struct ModelFolder;

enum class Dialect : uint8_t { kTensorFlow, kOpenCv };

// A user-defined lint rule: `message` is reported on each node that `find` returns.
struct CustomRule {
  std::string code;
  std::string message;
  Severity severity = Severity::kWarning;
  std::function<std::vector<const Node*>(const Scope&)> find;
};

struct Options {
  std::optional<FileKind> kind;    // If unset, the file's kind is detected from its content.
  std::optional<Dialect> dialect;  // If unset, the dialect is detected from the content.
  std::shared_ptr<const OpRegistry> ops = OpRegistry::Builtin();
  // The TensorFlows that must load the model, oldest first. If there are none, `ops` decides.
  // Otherwise `ops` describes the nodes, and may have ops that a target lacks.
  std::vector<Target> targets;
  // The machine that runs the model: kCpu has no GPU, and kGpu has both devices. If unset, kernels
  // are not checked.
  std::optional<DeviceType> device;
  std::vector<opencv::Target> opencv_targets;  // If there are any, `dialect` is OpenCV's.
  std::shared_ptr<const Weights> weights;
  // The binary file that the text was printed from, which its handles refer to. Null for a text
  // file.
  std::shared_ptr<const ByteSource> binary;
  // Names of nodes that are defined in another graph, so references to them are not errors.
  std::vector<std::string> externals;
  PlacementOptions placement;
  // Severity overrides, keyed by rule code. A value of nullopt turns the rule off.
  std::map<std::string, std::optional<Severity>, std::less<>> severities;
  std::vector<CustomRule> custom_rules;
  // Nodes that the user fetches, in addition to those that a MetaGraphDef names.
  std::vector<std::string> fetches;
  // The fetches that were given on the command line. Unlike a setting, which may cover many graphs,
  // these must name a node of this one.
  std::vector<std::string> required_fetches;
  // Whether to report hints that only editors use, such as unneeded nodes to show faded.
  bool editor_hints = false;
  bool fixes = true;  // Whether to attach suggested fixes to findings.
  // The meta graph and the signature that the loader asks a SavedModel for. Either may be empty.
  std::set<std::string> tags;
  std::string signature;
  bool verify_data = false;  // Whether to check the values of the weights too.
  // The checkpoint and the assets beside the graph. If it is null, only the graph is judged.
  std::shared_ptr<const ModelFolder> folder;
};

}  // namespace graphdef
