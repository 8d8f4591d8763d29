#include "core/opencv/net.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/opencv/importer.h"
#include "core/text/quote.h"

namespace graphdef::opencv {
namespace {

// A fault, with the names of the targets that are sure to have it and of those that may.
struct Tally {
  Fault fault;
  std::vector<std::string> certain;
  std::vector<std::string> possible;
};

Fault WithTargets(Tally tally) {
  Fault& fault = tally.fault;
  std::vector<std::string> parts;
  if (!tally.certain.empty()) parts.push_back("OpenCV " + Joined(tally.certain, ", ", SIZE_MAX));
  if (!tally.possible.empty())
    parts.push_back("perhaps OpenCV " + Joined(tally.possible, ", ", SIZE_MAX));
  if (fault.level <= Fault::Level::kSuspect) fault.message += " (" + Joined(parts, "; ") + ")";
  if (tally.certain.empty()) fault.level = std::max(fault.level, Fault::Level::kSuspect);
  return std::move(fault);
}

}  // namespace

Shape Net::OutputShape(const Node& node, int64_t port) const {
  const auto found = shapes.find(&node);
  if (found == shapes.end() || (port != 0 && node.op() != "Split")) return {};
  return {.unknown_rank = false, .dims = found->second};
}

Net ImportNet(const Scope& scope, const NodeOrder& order, const Setup& setup,
              const Interrupt& interrupt) {
  if (setup.targets.empty()) return Importer(scope, setup, DefaultRelease()).Run(order, interrupt);
  Net result;
  std::vector<Tally> tallies;
  using Place = std::tuple<const Node*, const Reference*, std::string_view, std::string_view>;
  std::map<Place, size_t> tally_at;
  for (const Target& target : setup.targets) {
    std::map<size_t, size_t> releases_with;  // Keyed by the index of the tally.
    for (const Release* release : target.releases) {
      Net net = Importer(scope, setup, *release).Run(order, interrupt);
      result.shapes = std::move(net.shapes);
      for (Fault& fault : net.faults) {
        const auto [entry, is_new] =
            tally_at.try_emplace({fault.node, fault.input, fault.attr, fault.code}, tallies.size());
        if (is_new) tallies.push_back({fault});
        if (fault.level < tallies[entry->second].fault.level) tallies[entry->second].fault = fault;
        releases_with[entry->second] += fault.level == tallies[entry->second].fault.level ? 1 : 0;
      }
    }
    for (const auto& [index, count] : releases_with) {
      Tally& tally = tallies[index];
      (count >= target.releases.size() ? tally.certain : tally.possible).push_back(target.name);
    }
  }
  for (Tally& tally : tallies) result.faults.push_back(WithTargets(std::move(tally)));
  return result;
}

}  // namespace graphdef::opencv
