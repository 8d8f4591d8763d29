// Finds the attrs of a function that can have a value when the function is instantiated.
#pragma once

#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "core/graph/calls.h"

namespace graphdef::rules {

class BoundAttrs {
 public:
  explicit BoundAttrs(const Graph& graph) : graph_(graph) {}

  // Returns true if the signature declares attr `name`, or some caller passes it anyway. Also true
  // if the signature has a syntax error, since the declaration may have been lost.
  bool Has(const Function& function, std::string_view name) {
    if (function.signature_damaged || function.signature.FindAttr(name) != nullptr) return true;
    if (!given_) {
      given_.emplace();
      for (const Call& call : CallsIn(graph_)) {
        for (const Attr& attr : call.bindings) given_->emplace(call.callee_name, attr.name);
      }
    }
    return given_->contains({function.name(), name});
  }

 private:
  const Graph& graph_;
  std::optional<std::set<std::pair<std::string_view, std::string_view>>> given_;
};

}  // namespace graphdef::rules
