// Reads what the model needs from a node's syntax tree. It touches no scope, so each thread that
// parses can have one, while a NodeStore adds earlier nodes on another.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/node.h"
#include "core/support/arena.h"
#include "core/support/intern_table.h"
#include "core/support/parallel.h"
#include "core/syntax/parser.h"

namespace graphdef {

struct HashedName {
  std::string_view text;
  uint32_t hash = 0;

  HashedName() = default;
  explicit HashedName(std::string_view name) : text(name), hash(HashBytes(name)) {}
};

struct ParsedReference {
  HashedName name;
  std::string_view output;
  int32_t index = -1;
  ReferenceKind kind = ReferenceKind::kData;
  bool malformed = false;
};

// A decoded attr, known by the hash of its text, which is wide enough never to collide. Comparing
// the text would keep most of a mapped file in memory. A long or faulty attr equals only itself.
struct ParsedAttr : Attr {
  WideHash identity;

  // Every Attr of a ParsedNode, and of a NodeType in a model, is a ParsedAttr.
  static const WideHash& IdentityOf(const Attr* attr) {
    return static_cast<const ParsedAttr*>(attr)->identity;
  }
};

uint32_t HashOfType(std::string_view op, std::string_view device,
                    std::span<const Attr* const> attrs);

struct ParsedNode {
  HashedName name;
  std::string_view op;
  std::string_view device;
  uint32_t first_reference = 0;
  uint32_t input_count = 0;
  uint32_t colocation_count = 0;
  uint32_t first_attr = 0;
  uint32_t attr_count = 0;
  uint32_t type_hash = 0;
  bool damaged = false;
  bool has_duplicate_attrs = false;
};

// A run of nodes whose names are not yet resolved. Its views last as long as the parsed text.
struct ParsedNodes {
  std::vector<ParsedNode> nodes;
  std::vector<ParsedReference> references;
  std::vector<const Attr*> attrs;
  std::deque<std::string> decoded;  // The strings that are written with escapes.

  std::span<const ParsedReference> ReferencesOf(const ParsedNode& node) const {
    return {references.data() + node.first_reference, node.input_count + node.colocation_count};
  }
  // Sorted by name, and without `_class`.
  std::span<const Attr* const> AttrsOf(const ParsedNode& node) const {
    return {attrs.data() + node.first_attr, node.attr_count};
  }
  void Clear();
};

// Also owns the decoded attrs. Each distinct one is decoded once.
class alignas(kCacheLine) NodeReader final : public AttrMemo {
 public:
  // Appends the node that `tree` holds to `parsed`.
  void Read(const Tree& tree, bool in_function, ParsedNodes& parsed);

  const void* Recall(std::string_view text) const override;
  size_t bytes_allocated() const { return arena_.bytes_used(); }

 private:
  const Attr* Find(const WideHash& text) const;
  const Attr* Intern(Field entry, const Tree& tree);

  Arena arena_;
  InternTable<ParsedAttr> attrs_;
  std::vector<const Attr*> attrs_of_node_;  // reused, to avoid allocations
};

}  // namespace graphdef
