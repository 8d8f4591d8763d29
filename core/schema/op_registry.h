// The registry of ops that a graph may use: the built-in ops and those from the user's op lists.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "core/schema/op_def.h"

namespace graphdef {

class Release;

// Returns the value of a `# key: value` comment at the top of an exported op list, or "".
std::string_view OpListHeader(std::string_view op_list, std::string_view key);

// The const methods are thread-safe. Each built-in op is decoded on its first lookup.
class OpRegistry {
 public:
  explicit OpRegistry(bool with_builtin_ops);
  ~OpRegistry();

  static std::shared_ptr<const OpRegistry> Builtin();
  static std::string_view BuiltinTensorFlowVersion();

  // Adds the ops of an OpList in text format, replacing existing ops with the same names. Throws
  // InputError, with the line number, if the text has an error.
  void Add(std::string_view op_list);

  // Adds the ops of a release that must load the graph; add the oldest release first. An op keeps
  // its built-in signature if that is newer and accepts every node that the release accepts.
  void AddRelease(std::shared_ptr<const Release> release);

  const OpDef* Find(std::string_view name) const;
  std::vector<std::string_view> Names() const;  // Sorted alphabetically.

  // Returns whether the op comes from one of the user's op lists and is not a built-in one.
  bool IsCustomOp(std::string_view name) const;

  bool has_builtin_ops() const;
  // Returns the GraphDef version of the TensorFlow that will load the graph: the highest version in
  // the headers of the op lists in use, including the built-in one. Returns 0 if it is unknown.
  int32_t graph_def_version() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace graphdef
