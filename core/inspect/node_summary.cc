#include "core/inspect/node_summary.h"

#include <fmt/core.h>
#ifdef GRAPHDEF_HAS_FARMHASH
#include <farmhash.h>
#endif

#include <algorithm>
#include <map>
#include <vector>

#include "core/graph/node_syntax.h"
#include "core/inspect/tensor_text.h"
#include "core/support/arena.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

// These limits are the same as in TensorFlow's SummarizeAttrValue.
constexpr size_t kLongString = 80;
constexpr size_t kKeptOfString = 10;
constexpr size_t kLongList = 30;
constexpr ptrdiff_t kKeptOfList = 5;
// TensorFlow does not have these limits. They keep the summary of a huge node short.
constexpr size_t kMaxInputs = 32;
constexpr size_t kMaxSummary = 2000;

std::string Join(const std::vector<std::string>& items, std::string_view separator = ", ") {
  return Joined(items, separator, SIZE_MAX);
}

std::string SummarizeString(std::string_view bytes) {
  std::string literal = StringLiteral(bytes);
  if (literal.size() - 2 < kLongString) return literal;
  const std::string_view text = literal;
  return fmt::format("{}...{}", text.substr(0, kKeptOfString + 1),
                     text.substr(text.size() - kKeptOfString - 1));
}

std::vector<std::string> SummarizeAttrs(Field holder);

// `item` is a field of an AttrValue or of its list.
std::string SummarizeItem(Field item) {
  const std::string_view kind = item.name();
  if (kind == "s") return SummarizeString(item.String());
  if (kind == "i") return std::to_string(item.Int());
  if (kind == "f") return FloatText(static_cast<float>(item.Float()));
  if (kind == "b") return item.Int() != 0 ? "true" : "false";
  if (kind == "placeholder") return "$" + item.String();
  if (kind == "tensor") return SummarizeTensor(item);
  if (kind == "type") {
    const auto* type = item.info()->enumeration->Find(static_cast<int32_t>(item.Int()));
    return type != nullptr ? type->name : "";
  }
  if (kind == "shape") {
    Arena arena;
    return ToString(DecodeShape(item, arena));
  }
  std::vector<std::string> attrs = SummarizeAttrs(item);
  std::sort(attrs.begin(), attrs.end());
  return fmt::format("{}[{}]", item.Child("name").String(), Join(attrs));
}

std::string SummarizeList(Field list) {
  std::vector<std::string> items;
  for (const char* kind : {"s", "i", "f", "b", "type", "shape", "tensor", "func"}) {
    for (const Field item : list.children(kind)) items.push_back(SummarizeItem(item));
    if (!items.empty()) break;
  }
  if (items.size() < kLongList) return "[" + Join(items) + "]";
#ifdef GRAPHDEF_HAS_FARMHASH
  const std::string hash = fmt::format("{{attr_hash={}}}", util::Fingerprint64(Join(items, ",")));
#else
  const std::string hash;
#endif
  items.erase(items.begin() + kKeptOfList + 1, items.end() - kKeptOfList);
  items[kKeptOfList] = "...";
  return fmt::format("[{}]{}", Join(items), hash);
}

std::string SummarizeValue(Field value) {
  for (const Field item : value.children()) {
    if (item.info() == nullptr || item.kind() == ValueKind::kMissing) continue;
    return item.name() == "list" ? SummarizeList(item) : SummarizeItem(item);
  }
  return "<Unknown AttrValue type>";
}

// Returns `key=value` for each attr of a NodeDef or NameAttrList, sorted by key.
std::vector<std::string> SummarizeAttrs(Field holder) {
  std::map<std::string, Field> values;
  for (const Field entry : holder.children("attr")) {
    values[entry.Child("key").String()] = entry.Child("value");
  }
  std::vector<std::string> attrs;
  attrs.reserve(values.size());
  for (const auto& [key, value] : values) attrs.push_back(key + "=" + SummarizeValue(value));
  return attrs;
}

}  // namespace

std::string SummarizeNode(const Node& node) {
  const NodeSyntax syntax(node);
  std::vector<std::string> attrs = SummarizeAttrs(syntax.field());
  if (const std::string device = syntax.device().String(); !device.empty()) {
    attrs.push_back("_device=\"" + device + "\"");
  }
  std::vector<std::string> inputs;
  for (const Field input : syntax.field().children("input")) {
    inputs.push_back(inputs.size() < kMaxInputs ? input.String() : "...");
    if (inputs.size() > kMaxInputs) break;
  }
  return Printable(fmt::format("{{{{node {}}}}} = {}[{}]({})", node.name(), syntax.op().String(),
                               Join(attrs), Join(inputs)),
                   kMaxSummary);
}

}  // namespace graphdef
