#include "core/schema/target.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "core/support/input_error.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

std::string NextVersion(const std::string& version) {
  if (version == "1.15") return "2.0";
  const size_t minor = version.find('.') + 1;
  return version.substr(0, minor) + std::to_string(std::stoi(version.substr(minor)) + 1);
}

// Returns the facts for Target::releases, or nothing if the version is unknown.
std::vector<std::shared_ptr<const Release>> ReleasesFor(std::string_view wanted) {
  const auto all = BuiltinReleases();
  std::string version = all.front()->name;
  for (size_t next = 0; next < all.size(); version = NextVersion(version)) {
    const bool is_built_in = all[next]->name == version;
    if (version == wanted)
      return is_built_in ? std::vector{all[next]} : std::vector{all[next - 1], all[next]};
    if (is_built_in) ++next;
  }
  return {};
}

}  // namespace

std::vector<std::string> TargetVersions() {
  std::vector<std::string> versions{BuiltinReleases().front()->name};
  while (versions.back() != BuiltinReleases().back()->name)
    versions.push_back(NextVersion(versions.back()));
  return versions;
}

std::optional<Target> BuiltinTarget(std::string_view name) {
  // This also takes a release as pip and Docker write it: tensorflow==2.4.1,
  // tensorflow/serving:2.4.
  static const RE2 kName(
      R"((?i)\s*(?:(?:tensorflow|tf)(?:([-_/]?serving)|-[cg]pu|/tensorflow)?(?:@|==|:))?)"
      R"(v?(\d+\.\d+)(?:\.(?:\d+|x|\*))?(?:-?rc\d+)?(?:-(?:gpu|devel|py3|jupyter))*\s*)");
  std::string serving;
  Target target;
  if (RE2::FullMatch(re2::StringPiece(name.data(), name.size()), kName, &serving,
                     &target.version)) {
    target.label = (serving.empty() ? "TensorFlow " : "TensorFlow Serving ") + target.version;
    target.releases = ReleasesFor(target.version);
    if (!target.releases.empty()) return target;
  } else if (name.find('@') == std::string_view::npos || name.find('/') != std::string_view::npos) {
    return std::nullopt;
  }
  throw InputError(fmt::format(
      "there is no target {}; write tensorflow@VERSION or tf-serving@VERSION with one of {}, or "
      "opencv@VERSION, or name a file that export_tensorflow.py wrote from your own build",
      Quoted(name), Joined(TargetVersions(), ", ", SIZE_MAX)));
}

Target ExportedTarget(std::string_view text, std::string_view file_name) {
  const std::shared_ptr<const Release> release = ReadExportedRelease(text);
  return {
      .label = fmt::format("TensorFlow {} ({})", Printable(release->name), Printable(file_name)),
      .version = release->name,
      .releases = {release}};
}

const Release* FirstRelease(const ReleaseTest& test) {
  for (const std::shared_ptr<const Release>& release : BuiltinReleases()) {
    if (test(*release)) return release.get();
  }
  return nullptr;
}

const Release* FirstReleaseWithOp(std::string_view op) {
  return FirstRelease([&](const Release& release) { return release.FindOp(op) != nullptr; });
}

const Release* FirstReleaseWithAttr(std::string_view op, std::string_view attr) {
  return FirstRelease([&](const Release& release) {
    const OpDef* def = release.FindOp(op);
    return def != nullptr && def->FindAttr(attr) != nullptr;
  });
}

std::string FirstVersionText(const Release& first) {
  const auto all = BuiltinReleases();
  const auto at = std::ranges::find(all, &first, &std::shared_ptr<const Release>::get);
  if (at == all.begin()) return first.name + " or older";
  const std::string earliest = NextVersion((*std::prev(at))->name);
  return earliest == first.name ? first.name
                                : fmt::format("between {} and {}", earliest, first.name);
}

}  // namespace graphdef
