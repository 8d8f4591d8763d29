// The releases of OpenCV that a graph can be checked for, and the layers that each one has.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace graphdef::opencv {

struct Version {
  int major = 0;
  int minor = 0;
  int patch = 0;

  auto operator<=>(const Version&) const = default;
};

struct Release {
  Version version;
  std::string name;  // Such as "4.6", or "4.5.5" for a patch release.
  // Maps each op that has a layer to whether that layer needs attrs or constants to be made.
  std::map<std::string_view, bool, std::less<>> layers;

  bool Has(std::string_view op) const { return layers.contains(op); }
};

std::span<const Release> Releases();  // Oldest first.
// Returns the release that judges a graph if no target is set: the newest of the 4.x series.
const Release& DefaultRelease();

// An OpenCV that must run the graph.
struct Target {
  std::string name;  // Such as "4.6".
  // More than one if the name covers several releases or lies between two. Only what all of them
  // refuse is then an error.
  std::vector<const Release*> releases;
};

// Returns the target for a name such as `opencv@4.6`, or nullopt if the name is not OpenCV's.
// Throws InputError for an unknown release.
std::optional<Target> FindTarget(std::string_view name);

}  // namespace graphdef::opencv
