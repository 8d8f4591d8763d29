// What the client said it can do.
#pragma once

#include <memory>
#include <string_view>

#include "protocol/json.h"

namespace graphdef {

// Paths are dotted and start inside `capabilities`. Absent means unsupported.
class ClientCapabilities {
 public:
  explicit ClientCapabilities(const Json& capabilities);

  const Json& At(std::string_view path) const;  // null if absent
  // Whether it is `true` or an object: "textDocument.rename.prepareSupport".
  bool Has(std::string_view path) const;
  // Whether an array holds `item`: ("textDocument.hover.contentFormat", "markdown").
  bool Lists(std::string_view path, std::string_view item) const;

 private:
  std::shared_ptr<const Json> capabilities_;
};

}  // namespace graphdef
