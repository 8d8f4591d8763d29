// Where a node, an argument or a function is defined and used.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/names/name_sites.h"

namespace graphdef {

struct ScopedName {
  NameKind kind = NameKind::kNode;
  const Scope* scope = nullptr;  // as in NameSite
  std::string text;

  bool Matches(const NameSite& site) const {
    return site.kind == kind && site.scope == scope && site.role != NameSite::kOpaque &&
           site.name == text;
  }
};

struct WrittenName {
  ScopedName name;
  Span span;
};

// The cursor may be anywhere in the string. In `call:result:0` it picks one of the two names.
std::optional<WrittenName> WrittenNameAt(const Model& model, Offset offset);

// The blocks that may hold `name`, each once and in file order.
std::vector<const Block*> BlocksThatMayName(const ScopedName& name);

struct Occurrence {
  Span span;
  bool is_definition = false;
};
// In file order. A serialized entry counts once, as a whole.
std::vector<Occurrence> FindOccurrences(const ScopedName& name);

}  // namespace graphdef
