// A Target is a TensorFlow that must load the model. This file also has the history of an op or
// attr across the built-in releases.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/schema/release.h"

namespace graphdef {

struct Target {
  std::string label;    // The name in messages, such as "TensorFlow Serving 2.4".
  std::string version;  // The major and minor version, such as "2.4".
  // The target's own facts. If those are not built in, this holds the nearest older release and the
  // nearest newer one, and only what both say is certain.
  std::vector<std::shared_ptr<const Release>> releases;
};

// Returns every version that a target may name, oldest first: "1.13", "1.14", "1.15", "2.0" and on.
std::vector<std::string> TargetVersions();

// Returns the target for a name such as `tensorflow@2.4` or `tf-serving@2.4.1`, or nullopt if
// `name` looks like a path instead. Throws InputError for an unknown product or release.
std::optional<Target> BuiltinTarget(std::string_view name);

// Returns the target for the text of the user's export. Throws InputError if it is not one.
Target ExportedTarget(std::string_view text, std::string_view file_name);

using ReleaseTest = std::function<bool(const Release&)>;

// Returns the oldest built-in release that passes `test`, or null.
const Release* FirstRelease(const ReleaseTest& test);
const Release* FirstReleaseWithOp(std::string_view op);
const Release* FirstReleaseWithAttr(std::string_view op, std::string_view attr);

// Says when something began that the built-in release `first` is the first to have: "2.13", or
// "between 1.15 and 2.4" if the releases just before it are not built in.
std::string FirstVersionText(const Release& first);

}  // namespace graphdef
