#include "core/opencv/release.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "core/opencv/embedded.h"
#include "core/support/input_error.h"
#include "core/text/quote.h"
#include "core/text/split.h"

namespace graphdef::opencv {
namespace {

Release ReadRelease(std::string_view line) {
  const auto number = [&](char end) { return std::stoi(std::string(TakeUntil(line, end))); };
  Release release{.version = {number('.'), number('.'), number(' ')}};
  const auto [major, minor, patch] = release.version;
  release.name = fmt::format("{}.{}", major, minor) + (patch > 0 ? fmt::format(".{}", patch) : "");
  while (!line.empty()) {
    const std::string_view op = TakeUntil(line, ' ');
    release.layers.emplace(op.substr(0, op.find('*')), op.ends_with('*'));
  }
  return release;
}

std::vector<const Release*> ReleasesOfVersion(Version version, bool has_patch) {
  std::vector<const Release*> series;
  for (const Release& release : Releases()) {
    if (has_patch && release.version == version) return {&release};
    if (release.version.major == version.major && release.version.minor == version.minor)
      series.push_back(&release);
  }
  if (!series.empty()) return series;
  const auto next = std::ranges::upper_bound(Releases(), version, {}, &Release::version);
  if (next == Releases().begin() || next == Releases().end() ||
      next->version.major != version.major) {
    return {};
  }
  return {&*std::prev(next), &*next};
}

}  // namespace

std::span<const Release> Releases() {
  static const std::vector<Release> kReleases = [] {
    std::vector<Release> releases;
    for (std::string_view rest = EmbeddedOpenCvLayers(); !rest.empty();)
      releases.push_back(ReadRelease(TakeUntil(rest, '\n')));
    return releases;
  }();
  return kReleases;
}

const Release& DefaultRelease() {
  return *std::prev(std::ranges::lower_bound(Releases(), Version{5}, {}, &Release::version));
}

std::optional<Target> FindTarget(std::string_view name) {
  // This also takes a release as pip writes it: opencv-python==4.6.0.66.
  static const RE2 kProduct(R"((?is)\s*(?:opencv|cv2)(?:-[a-z]+)*(?:(?:@|==)(.*?))?\s*)");
  static const RE2 kVersion(R"(v?((\d{1,3})\.(\d{1,3}))(?:\.(\d{1,3})(?:\.\d+)?|\.[x*])?)");
  std::string text;
  if (!RE2::FullMatch(re2::StringPiece(name.data(), name.size()), kProduct, &text))
    return std::nullopt;
  Target target;
  Version version;
  std::string patch;
  if (RE2::FullMatch(text, kVersion, &target.name, &version.major, &version.minor, &patch)) {
    if (!patch.empty()) {
      version.patch = std::stoi(patch);
      target.name += "." + patch;
    }
    target.releases = ReleasesOfVersion(version, !patch.empty());
  }
  if (target.releases.empty()) {
    throw InputError(fmt::format(
        "there is no target {}; write opencv@VERSION with a version from {} to {}, or {}",
        Quoted(name), Releases().front().name, DefaultRelease().name, Releases().back().name));
  }
  return target;
}

}  // namespace graphdef::opencv
