#include "core/graph/ports.h"

#include <algorithm>

#include "core/schema/attr_limits.h"
#include "core/support/arena.h"

namespace graphdef {
namespace {

bool HasHandle(const ArgRange& arg) {
  for (int64_t i = 0; i < (arg.types != nullptr ? arg.count : 1); ++i) {
    const DataType type = arg.TypeAt(i);
    if (IsRef(type) || type == DataType::kResource || type == DataType::kVariant) return true;
  }
  return false;
}

}  // namespace

DataType ArgRange::TypeAt(int64_t index) const {
  const DataType plain = types != nullptr ? types[index] : type;
  return def->is_ref ? WithRef(plain) : plain;
}

const ArgRange* Ports::ArgAt(int64_t position) const {
  if (position < 0 || position >= size()) return nullptr;
  return &*std::partition_point(args.begin(), args.end(), [&](const ArgRange& arg) {
    return arg.begin + arg.count <= position;
  });
}

const ArgRange* Ports::Find(std::string_view arg_name) const {
  return FindByName(args, arg_name, [](const ArgRange& arg) -> const ArgDef& { return *arg.def; });
}

DataType Ports::TypeAt(int64_t position) const {
  const ArgRange* arg = ArgAt(position);
  return arg != nullptr ? arg->TypeAt(position - arg->begin) : DataType::kUnknown;
}

Ports ExpandArgs(const OpDef& op, std::span<const ArgDef> args, const AttrLookup& lookup,
                 Arena& arena) {
  const auto declared = [&](std::string_view name) {
    const AttrDef* attr = op.FindAttr(name);
    return attr != nullptr ? *attr : AttrDef();
  };
  const std::span<ArgRange> ranges = arena.NewArray<ArgRange>(args.size());
  Ports ports{.args = ranges, .known = true};
  int64_t begin = 0;
  for (size_t i = 0; i < args.size(); ++i) {
    const ArgDef& arg = args[i];
    ArgRange& range = ranges[i] = {.def = &arg, .begin = begin, .count = 1, .type = arg.type};
    if (!arg.number_attr.empty()) {
      const AttrValue* count = lookup(arg.number_attr);
      const bool usable = count != nullptr && !count->is_list && !count->ints().empty() &&
                          count->ints()[0] >= 0 && count->ints()[0] <= INT32_MAX &&
                          !IsBelowMinimum(declared(arg.number_attr), *count);
      range.count = usable ? count->ints()[0] : 0;
      ports.known &= usable;
    } else if (!arg.type_list_attr.empty()) {
      const AttrValue* list = lookup(arg.type_list_attr);
      const AttrDef attr = declared(arg.type_list_attr);
      const bool usable = list != nullptr &&
                          AttrDef{.kind = AttrKind::kType, .is_list = true}.Accepts(*list) &&
                          !IsBelowMinimum(attr, *list);
      range.count = usable ? list->size : 0;
      if (usable && !FirstForbiddenItem(attr, *list)) range.types = list->types().data();
      ports.known &= usable;
    }
    if (range.type == DataType::kUnknown && !arg.type_attr.empty()) {
      const AttrValue* type = lookup(arg.type_attr);
      if (type != nullptr && !type->is_list && !type->types().empty() &&
          !FirstForbiddenItem(declared(arg.type_attr), *type)) {
        range.type = type->types()[0];
      }
    }
    begin += range.count;
    ports.has_handles |= HasHandle(range);
    ports.list_count += arg.is_list() ? 1 : 0;
  }
  return ports;
}

bool SamePorts(const Ports& a, const Ports& b) {
  return a.known == b.known &&
         std::ranges::equal(a.args, b.args, [](const ArgRange& x, const ArgRange& y) {
           return x.def == y.def && x.count == y.count && x.type == y.type && x.types == y.types;
         });
}

}  // namespace graphdef
