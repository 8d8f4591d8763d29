// The ops that a graph may use.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "core/schema/op_def.h"

namespace graphdef {

// Const use is thread-safe. Built-in ops are decoded when first asked for.
class OpRegistry {
 public:
  explicit OpRegistry(bool with_builtin_ops);
  ~OpRegistry();

  static std::shared_ptr<const OpRegistry> Builtin();
  static std::string_view BuiltinTensorFlowVersion();

  // Adds an OpList in text format; its ops replace those of the same name. Throws InputError,
  // naming the line.
  void Add(std::string_view op_list);

  const OpDef* Find(std::string_view name) const;
  std::vector<std::string_view> Names() const;  // sorted

  bool has_builtin_ops() const;
  // Of the TensorFlow that loads the graph: the built-in one's, or else from the list's header.
  // 0 if unknown.
  int32_t graph_def_version() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace graphdef
