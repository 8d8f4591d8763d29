#include "core/syntax/tree.h"

#include <limits>

#include "core/syntax/literal.h"
#include "core/syntax/wire.h"

namespace graphdef {

std::string_view Field::value_text() const {
  return tree_ != nullptr ? tree_->text.substr(record().value.begin, record().value.size()) : "";
}

Span Field::name_span() const {
  const Offset base = tree_ != nullptr ? tree_->base : 0;
  return {base + record().name.begin, base + record().name.end};
}

Span Field::value_span() const {
  const Offset base = tree_ != nullptr ? tree_->base : 0;
  return {base + record().value.begin, base + record().value.end};
}

Span Field::span() const {
  return record().in_list ? value_span() : Span{name_span().begin, value_span().end};
}

Field Field::parent() const { return index_ == 0 ? Field() : Field(tree_, record().parent); }

Field Field::Child(std::string_view name) const {
  Field last;
  for (const Field child : children(name)) last = child;
  return last;
}

Field Field::Entry(std::string_view name, std::string_view key) const {
  Field last;
  std::string scratch;
  for (const Field entry : children(name)) {
    if (entry.Child("key").StringView(scratch) == key) last = entry;
  }
  return last;
}

std::optional<Handle> Field::handle() const {
  if (!record().folded) return std::nullopt;
  return ParseHandle(value_text(), info() != nullptr ? name() : parent().message()->full_name,
                     tree_->binary);
}

std::vector<Number> Field::Numbers(std::string_view name, size_t limit) const {
  std::vector<Number> numbers;
  for (const Field value : children(name)) {
    if (numbers.size() == limit) break;
    const std::optional<Handle> list = value.handle();
    if (!list || list->count == 0) {
      numbers.push_back({value.Int(), value.Float()});
      continue;
    }
    const FieldInfo& field = *value.info();
    list->ForEachNumber(field, limit - numbers.size(), [&](uint64_t bits) {
      const int64_t integer = field.is_real() ? 0 : wire::IntegerOf(bits, field);
      numbers.push_back(
          {integer, field.is_real() ? wire::RealOf(bits, field) : static_cast<double>(integer)});
    });
  }
  return numbers;
}

std::string Field::String(size_t limit) const {
  if (record().folded && kind() == ValueKind::kString) return handle()->Bytes(limit);
  const std::string_view text = value_text();
  if (record().plain) return std::string(text.substr(1, text.size() - 2).substr(0, limit));
  return kind() == ValueKind::kString ? DecodeString(text, limit) : "";
}

std::string_view Field::StringView(std::string& scratch) const {
  const Span span = record().value;
  if (record().plain) return {tree_->text.data() + span.begin + 1, span.size() - 2};
  scratch = String();
  return scratch;
}

double Field::Float() const {
  if (record().folded) return std::numeric_limits<double>::quiet_NaN();
  return DecodeFloat(value_text()).value_or(0);
}

size_t FieldRange::size() const {
  size_t count = 0;
  for (Iterator it = begin(); it != end(); ++it) ++count;
  return count;
}

Field Tree::FieldAt(Offset offset) const& {
  Field found = root();
  for (bool descended = true; descended;) {
    descended = false;
    for (const Field child : found.children()) {
      if (!child.span().Touches(offset) && !child.name_span().Touches(offset)) continue;
      found = child;
      descended = true;
      break;
    }
  }
  return found;
}

}  // namespace graphdef
