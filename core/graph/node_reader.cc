#include "core/graph/node_reader.h"

#include <algorithm>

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

// Sorts attrs by name, keeping only the last of any duplicates. Returns whether it found
// duplicates.
bool SortAttrs(std::vector<const Attr*>& attrs) {
  const auto not_before = [](const Attr* a, const Attr* b) { return a->name >= b->name; };
  if (std::adjacent_find(attrs.begin(), attrs.end(), not_before) == attrs.end()) return false;
  const size_t written = attrs.size();
  std::reverse(attrs.begin(), attrs.end());
  std::stable_sort(attrs.begin(), attrs.end(),
                   [](const Attr* a, const Attr* b) { return a->name < b->name; });
  attrs.erase(std::unique(attrs.begin(), attrs.end(),
                          [](const Attr* a, const Attr* b) { return a->name == b->name; }),
              attrs.end());
  return attrs.size() != written;
}

std::string_view TextOfField(Field field, ParsedNodes& parsed) {
  if (!field) return "";
  if (!field.record().plain) return parsed.decoded.emplace_back(field.String());
  const std::string_view literal = field.value_text();
  return literal.substr(1, literal.size() - 2);
}

ParsedReference InputReference(std::string_view text, bool in_function) {
  const InputSpelling input = ParseInput(text, in_function);
  return {HashedName(input.name), input.output, input.index,
          input.is_control ? ReferenceKind::kControl : ReferenceKind::kData, input.malformed};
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
        parsed.references.push_back(InputReference(TextOfField(field, parsed), in_function));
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
  uint64_t seed = node.device.empty() ? 0 : HashBytes(node.device);
  for (const Attr* attr : attrs) {
    if (IsColocationList(*attr)) {
      for (const std::string_view entry : attr->value.strings())
        parsed.references.push_back(ColocationReference(entry));
      node.colocation_count = attr->value.size;
      continue;
    }
    parsed.attrs.push_back(attr);
    ++node.attr_count;
    seed = seed * 0x9E3779B97F4A7C15 + reinterpret_cast<uintptr_t>(attr);
  }
  node.type_hash = HashBytes(node.op, seed);
}

const void* NodeReader::Recall(std::string_view text) const { return Find(WideHashOf(text)); }

const Attr* NodeReader::Find(const WideHash& text) const {
  const KnownAttr* known =
      attrs_.Find(text.Narrow(), [&](const KnownAttr& attr) { return attr.text == text; });
  return known != nullptr ? &known->attr : nullptr;
}

const Attr* NodeReader::Intern(Field entry, const Tree& tree) {
  if (const void* recalled = entry.record().recalled) return static_cast<const Attr*>(recalled);
  const std::string_view text = tree.Text(entry.span());
  // The parser skips what it recalls, so it would miss the problems in a faulty attr.
  const bool keeps = tree.problems.empty() && text.size() <= kLongestText;
  const WideHash hash = keeps ? WideHashOf(text) : WideHash();
  if (const Attr* attr = keeps ? Find(hash) : nullptr) return attr;
  KnownAttr& known = arena_.New<KnownAttr>();
  known = {DecodeAttr(entry, arena_), hash};
  if (keeps) attrs_.Insert(hash.Narrow(), &known);
  return &known.attr;
}

}  // namespace graphdef
