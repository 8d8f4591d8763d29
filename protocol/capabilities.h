// The capabilities that the client declared in its `initialize` request.
#pragma once

#include <memory>
#include <string_view>

#include "protocol/json.h"

namespace graphdef {

// Each `path` is a dotted path inside the client's `capabilities` object. A capability that is
// absent counts as unsupported.
class ClientCapabilities {
 public:
  explicit ClientCapabilities(const Json& capabilities);

  const Json& At(std::string_view path) const;  // null if absent
  // Returns whether the value at `path`, such as "textDocument.rename.prepareSupport", is `true` or
  // an object.
  bool Has(std::string_view path) const;
  // Returns whether the array at `path` contains `item`, as in
  // Lists("textDocument.hover.contentFormat", "markdown").
  bool Lists(std::string_view path, std::string_view item) const;

 private:
  std::shared_ptr<const Json> capabilities_;
};

}  // namespace graphdef
