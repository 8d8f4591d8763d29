// A test of a node's name, op, device or attr, such as `padding="SAME"`.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/graph/node.h"

namespace re2 {
class RE2;
}

namespace graphdef::query {

// A literal in a pattern. It is interpreted according to the type of the attr it is compared with.
struct Literal {
  std::string text;  // the text of a word or string; `?` for an unknown dimension
  std::optional<int64_t> integer;
  std::optional<double> number;  // also set for an integer
  std::vector<Literal> items;
  bool is_list = false;
};

struct Condition {
  enum Subject : uint8_t { kAttr, kName, kOp, kDevice };
  enum Test : uint8_t { kPresent, kEqual, kSearch, kLess, kAtMost, kGreater, kAtLeast };

  Subject subject = kAttr;
  Test test = kPresent;
  bool negated = false;
  std::string attr;
  Literal value;
  std::shared_ptr<const re2::RE2> regex;  // for kSearch

  bool HoldsFor(const Node& node) const;
};

}  // namespace graphdef::query
