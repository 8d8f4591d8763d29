// Builds the OlderForm of one node: it reads the node's inputs, and writes the new nodes.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/edges.h"
#include "core/rewrite/older_forms.h"
#include "core/rewrite/source_edits.h"
#include "core/shapes/dims.h"

namespace graphdef {

class FormBuilder {
 public:
  // `form` starts with the node's own inputs. If they do not match the op's, it has an obstacle,
  // and no other method may be called.
  FormBuilder(const Node& node, const GraphFacts& facts);

  const NodeType& type() const { return *node_.type; }
  const Node* Producer(size_t input) const { return inputs_[input].node; }  // Null for an argument.
  shapes::Dims InputShape(size_t input) const;
  std::string CopyOfAttr(std::string_view key) const;  // Returns a whole `attr` entry.

  // Each adds a node on the same device, and returns the input that reads its first output.
  std::string Add(std::string_view op, const std::vector<std::string>& inputs,
                  std::string_view attrs);
  std::string AddInts(const std::vector<int64_t>& values, bool is_scalar = false);

  OlderForm form;

 private:
  const Node& node_;
  const GraphFacts& facts_;
  std::vector<DataInput> inputs_;
  std::set<std::string> new_names_;
};

}  // namespace graphdef
