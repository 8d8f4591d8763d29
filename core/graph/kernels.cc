#include "core/graph/kernels.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <vector>

#include "core/text/quote.h"

namespace graphdef {
namespace {

using TypesByAttr = std::map<std::string_view, std::set<DataType>>;

// Returns the attr's value, or its default in `op`, which may differ from the default in `type.op`.
const AttrValue* ValueOrDefault(const NodeType& type, const OpDef& op, std::string_view attr) {
  if (const AttrValue* written = type.FindWritten(attr)) return written;
  const AttrDef* def = op.FindAttr(attr);
  return def != nullptr && def->default_value ? &*def->default_value : nullptr;
}

bool ContainsAll(std::span<const DataType> allowed, std::span<const DataType> types) {
  return std::ranges::all_of(
      types, [&](DataType type) { return std::ranges::find(allowed, type) != allowed.end(); });
}

bool HasValidDtypes(const NodeType& type, const OpDef& op) {
  return std::ranges::all_of(op.attrs, [&](const AttrDef& def) {
    if (def.kind != AttrKind::kType) return true;
    const AttrValue* value = ValueOrDefault(type, op, def.name);
    return value != nullptr && !value->HasPlaceholder() && def.Accepts(*value) &&
           std::ranges::all_of(value->types(), IsValueType) &&
           (def.allowed.size == 0 || ContainsAll(def.allowed.types(), value->types()));
  });
}

std::string_view KernelLabel(const NodeType& type) { return type.String("_kernel").value_or(""); }

bool Satisfies(const NodeType& type, const OpDef& op, const Kernel::Constraint& constraint) {
  const AttrValue* value = ValueOrDefault(type, op, constraint.attr);
  return value == nullptr || ContainsAll(constraint.allowed, value->types());
}

// Returns the dtypes that each attr may have in some kernel with the label. An attr that one of the
// kernels leaves free is omitted.
TypesByAttr AcceptedTypes(std::span<const Kernel> kernels, std::string_view label) {
  TypesByAttr accepted;
  for (const Kernel& kernel : kernels) {
    if (kernel.label != label) continue;
    for (const auto& [attr, allowed] : kernel.constraints)
      accepted[attr].insert(allowed.begin(), allowed.end());
  }
  std::erase_if(accepted, [&](const auto& entry) {
    return std::ranges::any_of(kernels, [&](const Kernel& kernel) {
      return kernel.label == label &&
             std::ranges::count(kernel.constraints, entry.first, &Kernel::Constraint::attr) == 0;
    });
  });
  return accepted;
}

std::string TypesByAttrText(const TypesByAttr& types_by_attr) {
  std::vector<std::string> parts;
  for (const auto& [attr, types] : types_by_attr) {
    std::vector<std::string> names;
    for (const DataType type : types) names.push_back(ShortDataTypeName(type));
    parts.push_back(Printable(attr) + " = " + Joined(names, ", ", SIZE_MAX));
  }
  return Joined(parts, "; ", SIZE_MAX);
}

}  // namespace

std::string_view DeviceTypeName(DeviceType device) {
  if (device == DeviceType::kXlaCpu) return "XLA_CPU";
  return device == DeviceType::kCpu ? "CPU" : "GPU";
}

const Release* NearestReleaseWithKernels(const Release& release, DeviceType device) {
  if (release.knows_kernels(device) || release.is_users_build) return &release;
  const auto distance = [&](const Release& other) {
    return std::abs(other.graph_def_version - release.graph_def_version);
  };
  const Release* nearest = nullptr;
  for (const std::shared_ptr<const Release>& other : BuiltinReleases()) {
    if (other->knows_kernels(device) &&
        (nearest == nullptr || distance(*other) <= distance(*nearest)))
      nearest = other.get();
  }
  return nearest;
}

std::span<const Kernel> KernelsOf(const Release& release, std::string_view op, DeviceType device) {
  return release.Kernels(op == "AccumulateNV2" ? "AssignAdd" : op, device);
}

std::optional<bool> HasKernel(const Release& release, const NodeType& type, DeviceType device) {
  const OpDef* op = type.callee == nullptr ? release.FindOp(type.op_name) : nullptr;
  if (op == nullptr || !release.knows_kernels(device) || !HasValidDtypes(type, *op))
    return std::nullopt;
  const std::string_view label = KernelLabel(type);
  return std::ranges::any_of(KernelsOf(release, type.op_name, device), [&](const Kernel& kernel) {
    return kernel.label == label &&
           std::ranges::all_of(kernel.constraints, [&](const Kernel::Constraint& constraint) {
             return Satisfies(type, *op, constraint);
           });
  });
}

std::string KernelTypesText(const Release& release, std::string_view op, DeviceType device) {
  const std::span<const Kernel> kernels = KernelsOf(release, op, device);
  if (std::ranges::count(kernels, "", &Kernel::label) == 0) return "";
  const TypesByAttr accepted = AcceptedTypes(kernels, "");
  return accepted.empty() ? "any dtype" : TypesByAttrText(accepted);
}

KernelMismatch ExplainKernelMismatch(const Release& release, const NodeType& type,
                                     DeviceType device) {
  const OpDef& op = *release.FindOp(type.op_name);
  const std::span<const Kernel> kernels = KernelsOf(release, type.op_name, device);
  const std::string_view label = KernelLabel(type);
  if (std::ranges::count(kernels, label, &Kernel::label) == 0)
    return {.attr = "_kernel", .given = "_kernel = " + Quoted(label)};

  TypesByAttr given;
  TypesByAttr near_misses;  // From the kernels that the node fails in only one attr.
  for (const Kernel& kernel : kernels) {
    if (kernel.label != label) continue;
    std::vector<const Kernel::Constraint*> failed;
    for (const Kernel::Constraint& constraint : kernel.constraints) {
      if (Satisfies(type, op, constraint)) continue;
      failed.push_back(&constraint);
      const std::span<const DataType> types = ValueOrDefault(type, op, constraint.attr)->types();
      given[constraint.attr].insert(types.begin(), types.end());
    }
    if (failed.size() == 1)
      near_misses[failed[0]->attr].insert(failed[0]->allowed.begin(), failed[0]->allowed.end());
  }
  if (near_misses.size() == 1) {
    const std::string_view attr = near_misses.begin()->first;
    return {attr, TypesByAttrText({{attr, given[attr]}}), TypesByAttrText(near_misses)};
  }
  return {.given = TypesByAttrText(given),
          .accepted =
              TypesByAttrText(near_misses.empty() ? AcceptedTypes(kernels, label) : near_misses)};
}

}  // namespace graphdef
