#include "core/features/hover/release_rows.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/graph/kernels.h"

namespace graphdef {
namespace {

const Release* ReleaseForKernels(std::span<const Target> targets, const ReleaseTest& has_it) {
  for (const Target& target : targets) {
    for (const std::shared_ptr<const Release>& release : target.releases) {
      if (has_it(*release)) return release.get();
    }
  }
  const auto all = BuiltinReleases();
  const auto newest =
      std::find_if(all.rbegin(), all.rend(), [&](const auto& each) { return has_it(*each); });
  return newest != all.rend() ? newest->get() : nullptr;
}

void AddKernelRows(const Release& release, std::string_view op, Card& card) {
  for (const DeviceType device : {DeviceType::kCpu, DeviceType::kGpu}) {
    const Release* known = NearestReleaseWithKernels(release, device);
    if (known == nullptr || known->FindOp(op) == nullptr) continue;
    const std::string types = KernelTypesText(*known, op, device);
    // The name of the user's build comes from a file, and a label must be trusted text.
    card.Add(fmt::format("{} kernels in {}", DeviceTypeName(device),
                         known->is_users_build ? "your build" : known->name),
             types, types.empty() ? "none" : "");
  }
}

// Adds the first and the last release that pass `has_it`, and the targets that do not.
void AddReleaseRows(std::span<const Target> targets, const ReleaseTest& has_it, Card& card) {
  if (const Release* first = FirstRelease(has_it)) {
    card.Add("First TensorFlow", "", FirstVersionText(*first));
    const Release* last = ReleaseForKernels({}, has_it);
    if (last != BuiltinReleases().back().get()) card.Add("Last known TensorFlow", "", last->name);
  }
  Card::Row lacking{.label = "Missing from"};
  for (const Target& target : targets) {
    const auto having =
        std::ranges::count_if(target.releases, [&](const auto& each) { return has_it(*each); });
    if (having < std::ssize(target.releases) && lacking.Admit())
      lacking.items.push_back({target.label, having > 0 ? "(perhaps)" : ""});
  }
  card.rows.push_back(std::move(lacking));
}

}  // namespace

void AddOpHistory(std::string_view op, std::span<const Target> targets, Card& card) {
  const auto has_op = [&](const Release& release) { return release.FindOp(op) != nullptr; };
  const Release* release = ReleaseForKernels(targets, has_op);
  if (release == nullptr) return;
  const auto earlier_rows = std::ssize(card.rows);
  AddReleaseRows(targets, has_op, card);
  AddKernelRows(*release, op, card);
  // An op's list of attrs may fill the whole hover, so these rows go above it.
  std::rotate(card.rows.begin(), card.rows.begin() + earlier_rows, card.rows.end());
}

void AddAttrHistory(std::string_view op, std::string_view attr, std::span<const Target> targets,
                    Card& card) {
  const auto has_attr = [&](const Release& release) {
    const OpDef* def = release.FindOp(op);
    return def != nullptr && def->FindAttr(attr) != nullptr;
  };
  const Release* release = ReleaseForKernels(targets, has_attr);
  if (release == nullptr) return;
  AddReleaseRows(targets, has_attr, card);
  if (release->FindOp(op)->FindAttr(attr)->kind == AttrKind::kType)
    AddKernelRows(*release, op, card);
}

}  // namespace graphdef
