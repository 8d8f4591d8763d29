// Enumerates the places where a file mentions a node, an argument or a function by name.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/model.h"
#include "core/graph/serialized_names.h"
#include "core/syntax/tree.h"

namespace graphdef {

enum class NameKind : uint8_t {
  kNode,    // a node or a function's input argument, which share one namespace
  kResult,  // a function's output argument
  kControlOutput,
  kFunction,
};

// One place where a name is written.
struct NameSite {
  enum Role : uint8_t {
    kDefinition,
    kUse,
    kLabel,   // a use that is valid even if the name is undefined, such as a key in the debug info
    kOpaque,  // `text` is a serialized message of unknown type, which may mention any node
  };

  NameKind kind = NameKind::kNode;
  Role role = kUse;
  const Scope* scope = nullptr;  // where the name is looked up; the graph's scope for a function
  Field field;                   // the string field that contains the name
  std::string_view text;         // the decoded string, or one endpoint in a serialized message
  std::string_view name;         // a substring of `text`
  const SerializedLayout* serialized = nullptr;  // set if `field` holds a serialized message

  // Returns the span of the name alone. If the string literal has escapes, is written in several
  // pieces or holds a serialized message, returns the span of the whole literal.
  Span span() const;
  // Returns `text` with `new_name` in place of `name`.
  std::string WithName(std::string_view new_name) const;
};

// Identifies a name in a file. `kind` and `scope` mean the same as in NameSite.
struct ScopedName {
  NameKind kind = NameKind::kNode;
  const Scope* scope = nullptr;
  std::string text;

  bool Matches(const NameSite& site) const {
    return site.kind == kind && site.scope == scope && site.role != NameSite::kOpaque &&
           site.name == text;
  }
};

// The NameSite points into temporaries, so the visitor must not keep it after returning.
using SiteVisitor = std::function<void(const NameSite&)>;

void ForEachSite(const Model& model, const Block& block, const SiteVisitor& visit);

// Returns the blocks other than nodes in a graph, its functions and its meta graph. If `scope` is
// given, returns only the blocks that can mention a node of that scope.
std::vector<const Block*> OtherBlocksOf(const Graph& graph, const Scope* scope = nullptr);

// Returns the graph's top-level scope, followed by the scope of each function body.
std::vector<const Scope*> ScopesOf(const Graph& graph);

// Names a block for use in a message, such as `signature_def "serving_default"` or `node "a"`.
std::string DescribeBlock(const Model& model, const Block& block);

}  // namespace graphdef
