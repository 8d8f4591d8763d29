// Every place where a file names a node, an argument or a function.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/model.h"
#include "core/names/serialized_names.h"
#include "core/syntax/tree.h"

namespace graphdef {

enum class NameKind : uint8_t {
  kNode,    // or an input argument: the two share a scope's names
  kResult,  // an output argument
  kFunction,
};

struct NameSite {
  enum Role : uint8_t {
    kDefinition,
    kUse,
    kLabel,   // a key of debug info or of an alias, which needs nothing to exist
    kOpaque,  // serialized bytes of unknown layout, all in `text`; they may name any node
  };

  NameKind kind = NameKind::kNode;
  Role role = kUse;
  const Scope* scope = nullptr;  // that holds the name; for a function, its graph's
  Field field;                   // the string
  std::string_view text;         // the decoded string, or one endpoint in a serialized message
  std::string_view name;         // part of `text`
  const SerializedLayout* serialized = nullptr;

  // The name alone, or the whole string where the name is not written letter for letter.
  Span span() const;
  // `text` with another name.
  std::string WithName(std::string_view new_name) const;
};

// A site is good only during the call.
using SiteVisitor = std::function<void(const NameSite&)>;

void ForEachSite(const Model& model, const Block& block, const SiteVisitor& visit);

// The fields of a graph, its functions and its meta graph that are not nodes. With `scope`, only
// those that can name a node of that scope.
std::vector<const Block*> OtherBlocksOf(const Graph& graph, const Scope* scope = nullptr);

// The graph's own scope, then its functions'.
std::vector<const Scope*> ScopesOf(const Graph& graph);

// Where a block lies, for messages: `signature_def "serving_default"` or `node "a"`.
std::string DescribeBlock(const Model& model, const Block& block);

}  // namespace graphdef
