#include "core/graph/node_reader.h"

#include <algorithm>
#include <functional>

#include "core/graph/name_syntax.h"

namespace graphdef {
namespace {

// Recovers the name of a node whose `name` lacks a quote, by taking the run of name characters at
// the start of the value.
std::string_view SalvageName(Field name, const Tree& tree) {
  const std::string_view rest = tree.text.substr(name.record().value.begin);
  const auto* const begin =
      std::find_if(rest.begin(), rest.begin() + std::min<size_t>(rest.size(), 3), IsNameCharacter);
  return {begin, std::find_if_not(begin, rest.end(), IsNameCharacter)};
}

bool IsColocationList(const Attr& attr) {
  return attr.name == "_class" && attr.value.is_list &&
         AttrDef{.kind = AttrKind::kString, .is_list = true}.Accepts(attr.value);
}

// The first bytes nearly always differ, so a loop is quicker than the memcmp of `operator<`.
bool HasEarlierName(const Attr* a, const Attr* b) {
  return std::ranges::lexicographical_compare(a->name, b->name, std::char_traits<char>::lt);
}

// Sorts attrs by name, keeping only the last of any duplicates. Returns whether it found
// duplicates.
bool SortAttrs(std::vector<const Attr*>& attrs) {
  if (std::ranges::adjacent_find(attrs, std::not_fn(HasEarlierName)) == attrs.end()) return false;
  const size_t written = attrs.size();
  std::reverse(attrs.begin(), attrs.end());
  std::stable_sort(attrs.begin(), attrs.end(), HasEarlierName);
  attrs.erase(std::unique(attrs.begin(), attrs.end(),
                          [](const Attr* a, const Attr* b) { return SameName(a->name, b->name); }),
              attrs.end());
  return attrs.size() != written;
}

std::string_view TextOfField(Field field, ParsedNodes& parsed) {
  if (!field) return "";
  if (!field.record().plain) return parsed.decoded.emplace_back(field.String());
  const std::string_view literal = field.value_text();
  return literal.substr(1, literal.size() - 2);
}

// Fills `reference` in place. A copy of one that was just built would stall the processor until
// all earlier writes are done, and those wait for the other thread's cache.
void ReadInput(std::string_view text, bool in_function, ParsedReference& reference) {
  const InputSpelling input = ParseInput(text, in_function);
  reference.name.text = input.name;
  reference.name.hash = HashBytes(input.name);
  reference.output = input.output;
  reference.index = input.index;
  reference.kind = input.is_control ? ReferenceKind::kControl : ReferenceKind::kData;
  reference.malformed = input.malformed;
}

ParsedReference ColocationReference(std::string_view text) {
  const bool malformed = !text.starts_with(kColocationPrefix);
  return {.name = HashedName(text.substr(malformed ? 0 : kColocationPrefix.size())),
          .kind = ReferenceKind::kColocation,
          .malformed = malformed};
}

std::string_view NameOfNode(Field name, const Tree& tree, ParsedNodes& parsed) {
  const std::string_view text = TextOfField(name, parsed);
  if (!tree.damaged || !name) return text;
  const bool is_intact = name.kind() == ValueKind::kString &&
                         name.value_text().back() == name.value_text().front() &&
                         text.find(' ') == std::string_view::npos;
  return is_intact ? text : SalvageName(name, tree);
}

}  // namespace

uint32_t HashOfType(std::string_view op, std::string_view device,
                    std::span<const Attr* const> attrs) {
  uint64_t seed = device.empty() ? 0 : HashBytes(device);
  for (const Attr* attr : attrs)
    seed = seed * 0x9E3779B97F4A7C15 + ParsedAttr::IdentityOf(attr).low;
  return HashBytes(op, seed);
}

void ParsedNodes::Clear() {
  nodes.clear();
  references.clear();
  attrs.clear();
  decoded.clear();
}

void NodeReader::Read(const Tree& tree, bool in_function, ParsedNodes& parsed) {
  // NodeDef's field numbers.
  enum : int32_t { kName = 1, kOp, kInput, kDevice, kAttr };
  ParsedNode& node = parsed.nodes.emplace_back();
  node.first_reference = parsed.references.size();
  std::vector<const Attr*>& attrs = attrs_of_node_;
  attrs.clear();
  Field name;
  for (const Field field : tree.field().children()) {
    if (field.info() == nullptr || field.kind() == ValueKind::kMissing) continue;
    switch (field.info()->number) {
      case kName:
        if (!name || !tree.damaged) name = field;
        break;
      case kOp:
        node.op = TextOfField(field, parsed);
        break;
      case kInput:
        ReadInput(TextOfField(field, parsed), in_function, parsed.references.emplace_back());
        ++node.input_count;
        break;
      case kDevice:
        node.device = TextOfField(field, parsed);
        break;
      case kAttr:
        attrs.push_back(Intern(field, tree));
        break;
      default:
        break;
    }
  }
  node.name = HashedName(NameOfNode(name, tree, parsed));
  node.damaged = tree.damaged;
  node.has_duplicate_attrs = SortAttrs(attrs);

  node.first_attr = parsed.attrs.size();
  for (const Attr* attr : attrs) {
    if (IsColocationList(*attr)) {
      for (const std::string_view entry : attr->value.strings())
        parsed.references.push_back(ColocationReference(entry));
      node.colocation_count = attr->value.size;
      continue;
    }
    parsed.attrs.push_back(attr);
    ++node.attr_count;
  }
  node.type_hash = HashOfType(node.op, node.device, parsed.AttrsOf(node));
}

const void* NodeReader::Recall(std::string_view text) const { return Find(WideHashOf(text)); }

const Attr* NodeReader::Find(const WideHash& text) const {
  return attrs_.Find(text.Narrow(), [&](const ParsedAttr& attr) { return attr.identity == text; });
}

const Attr* NodeReader::Intern(Field entry, const Tree& tree) {
  if (const void* recalled = entry.record().recalled) return static_cast<const Attr*>(recalled);
  const std::string_view text = tree.Text(entry.span());
  // The parser skips what it recalls, so it would miss the problems in a faulty attr.
  const bool keeps = tree.problems.empty() && text.size() <= kLongestText;
  const WideHash hash = keeps ? WideHashOf(text) : WideHash();
  if (const Attr* attr = keeps ? Find(hash) : nullptr) return attr;
  auto& attr = arena_.New<ParsedAttr>();
  attr = {DecodeAttr(entry, arena_), keeps ? hash : WideHash{reinterpret_cast<uintptr_t>(&attr)}};
  if (keeps) attrs_.Insert(hash.Narrow(), &attr);
  return &attr;
}

}  // namespace graphdef
