#include "server/config/configurator.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <new>
#include <system_error>
#include <tuple>
#include <utility>

#include "core/binary/printer.h"
#include "core/binary/recognition.h"
#include "core/binary/weights_reader.h"
#include "core/support/input_error.h"
#include "server/config/config_file.h"
#include "server/io/file_source.h"
#include "server/io/files.h"
#include "server/io/unreadable.h"

namespace graphdef {
namespace {

namespace fs = std::filesystem;

// Size limits that bound the cost of an untrusted config file. For scale, TensorFlow's whole op
// list is about a megabyte.
constexpr uint64_t kMaxConfigSize = 1 << 20;
constexpr uint64_t kMaxOpListsSize = 16 << 20;  // the total size of the op lists for one graph

std::string Absolute(const std::string& path) {
  std::error_code error;
  return fs::absolute(path, error).lexically_normal().string();
}

// Reads a file that a setting names. Unless it was named on the command line, a pipe or device is
// rejected and a file of size 0 (as in /proc) is not read: either could hang the server.
std::string ReadNamed(const NamedFile& file) {
  if (!file.on_command_line) {
    if (std::error_code error; fs::is_other(file.path, error)) {
      throw InputError(AboutFile(file.path, "it is not a regular file"));
    }
    if (const FileStamp stamp = StampOf(file.path); stamp.is_regular && stamp.size == 0) return "";
  }
  return ReadFile(file.path == "-" ? "./-" : file.path);
}

// Passes a file to `use`, as a ByteSource. Returns an error message, or "" on success.
template <typename Use>
std::string Load(const NamedFile& file, Use use) {
  std::string prefix;
  try {
    std::unique_ptr<ByteSource> source;
    if (StampOf(file.path).size == 0) source = std::make_unique<MemorySource>(ReadNamed(file));
    prefix = AboutFile(file.path, "");
    if (source == nullptr) source = std::make_unique<FileSource>(file.path);
    RefuseUnreadable(source->Start(kSignatureSize));
    use(*source);
    return "";
  } catch (const InputError& error) {
    return prefix + error.what();
  } catch (const std::bad_alloc&) {
    return AboutFile(file.path, "out of memory");
  }
}

void AddOpList(const ByteSource& source, OpRegistry& registry) {
  const std::string bytes = source.Bytes(0, source.size());
  if (!HasControlBytes(bytes)) return registry.Add(bytes);
  registry.Add(PrintBinary(source, *FindMessage("OpList"), Folding::kNone).text);
}

void RecordError(const NamedFile& file, const std::string& error, Configuration& result) {
  if (error.empty()) return;
  result.problems.push_back(file.named_at);
  result.problems.back().message = error;
}

}  // namespace

class Configurator::State {
 public:
  explicit State(std::optional<std::string> config_path) : config_path_(std::move(config_path)) {}

  // Returns the config file that applies to `path`, or null if none does. `path` is absolute or
  // empty.
  const ConfigFile* FileFor(const std::string& path) {
    if (config_path_) return config_path_->empty() ? nullptr : &FileAt(Absolute(*config_path_));
    if (path.empty()) return nullptr;
    for (fs::path folder = fs::path(path).parent_path();; folder = folder.parent_path()) {
      const std::string candidate = (folder / kConfigFileName).string();
      if (Watch(candidate).is_regular) return &FileAt(candidate);
      if (!folder.has_relative_path()) return nullptr;
    }
  }

  void SetTargets(const Settings& settings, Configuration& result) {
    std::vector<Target>& targets = result.options.targets;
    for (const TargetSetting& setting : settings.targets) {
      const LoadedTarget& loaded = TargetOf(setting);
      RecordError(setting.file, loaded.error, result);
      std::vector<opencv::Target>& opencv = result.options.opencv_targets;
      if (loaded.opencv &&
          std::ranges::count(opencv, loaded.opencv->name, &opencv::Target::name) == 0)
        opencv.push_back(*loaded.opencv);
      if (loaded.target && std::ranges::count(targets, loaded.target->label, &Target::label) == 0)
        targets.push_back(*loaded.target);
    }
    std::ranges::stable_sort(targets, {}, [](const Target& target) {
      return std::tuple(target.releases.front()->graph_def_version,
                        target.releases.back()->graph_def_version, target.version);
    });
  }

  // Call SetTargets first.
  void SetOps(const Settings& settings, Configuration& result) {
    std::vector<std::shared_ptr<const Release>> releases;
    for (const Target& target : result.options.targets)
      releases.insert(releases.end(), target.releases.begin(), target.releases.end());
    // A target says which ops the loader has, so the built-in ones only describe the nodes.
    const bool builtin = settings.builtin_ops.value_or(true) || !releases.empty();
    if (settings.ops.empty() && releases.empty()) {
      if (!builtin) result.problems.push_back({.message = kNoOps});
      return;
    }
    std::vector<std::string> paths;
    paths.reserve(settings.ops.size());
    for (const NamedFile& file : settings.ops) paths.push_back(file.path);
    LoadedOps& loaded = ops_[{builtin, std::move(paths), releases}];
    // The errors are incomplete if an allocation failed during an earlier call.
    if (loaded.registry == nullptr || loaded.errors.size() < settings.ops.size()) {
      loaded.errors.clear();
      loaded.registry = std::make_shared<OpRegistry>(builtin);
      for (const auto& release : releases) loaded.registry->AddRelease(release);
      uint64_t size = 0;
      for (const NamedFile& file : settings.ops) {
        size += Watch(file.path).size;
        loaded.errors.push_back(
            size > kMaxOpListsSize
                ? AboutFile(file.path, "the op lists are larger than the limit of 16 MiB in all")
                : Load(file, [&](const ByteSource& ops) { AddOpList(ops, *loaded.registry); }));
      }
    }
    const size_t problems = result.problems.size();
    for (size_t i = 0; i < settings.ops.size(); ++i)
      RecordError(settings.ops[i], loaded.errors[i], result);
    // If the built-in ops are off and an op list failed to load, fall back to the built-in ops.
    // Otherwise every node would be reported as an unknown op.
    if (builtin || result.problems.size() == problems) result.options.ops = loaded.registry;
  }

  void SetWeights(const NamedFile& file, Configuration& result) {
    auto [entry, is_new] = weights_.try_emplace(file.path);
    LoadedWeights& loaded = entry->second;
    if (is_new) {
      Watch(file.path);
      loaded.error = Load(file, [&](const ByteSource& source) {
        loaded.weights = std::make_shared<Weights>(ReadWeights(source));
      });
    }
    RecordError(file, loaded.error, result);
    result.options.weights = loaded.weights;
  }

  bool Refresh() {
    if (std::all_of(stamps_.begin(), stamps_.end(),
                    [](const auto& entry) { return StampOf(entry.first) == entry.second; })) {
      return false;
    }
    stamps_.clear();
    files_.clear();
    targets_.clear();
    ops_.clear();
    weights_.clear();
    return true;
  }

  std::mutex mutex;

 private:
  static constexpr const char* kNoOps =
      "the built-in ops are turned off, and no op list is named to take their place";

  // Whether the built-in ops are on, the paths of the op lists, and the targets' releases.
  using OpsKey =
      std::tuple<bool, std::vector<std::string>, std::vector<std::shared_ptr<const Release>>>;

  struct LoadedTarget {
    std::optional<Target> target;
    std::optional<opencv::Target> opencv;
    std::string error;
  };
  struct LoadedOps {
    std::shared_ptr<OpRegistry> registry;
    std::vector<std::string> errors;  // one for each file
  };
  struct LoadedWeights {
    std::shared_ptr<const Weights> weights;
    std::string error;
  };

  const FileStamp& Watch(const std::string& path) {
    auto [entry, is_new] = stamps_.try_emplace(path);
    if (is_new) entry->second = StampOf(path);
    return entry->second;
  }

  const LoadedTarget& TargetOf(const TargetSetting& setting) {
    auto [entry, is_new] = targets_.try_emplace({setting.name, setting.file.path});
    LoadedTarget& loaded = entry->second;
    if (!is_new) return loaded;
    try {
      loaded.opencv = opencv::FindTarget(setting.name);
      if (loaded.opencv) return loaded;
      loaded.target = BuiltinTarget(setting.name);
    } catch (const InputError& error) {
      loaded.error = error.what();
    }
    if (loaded.target || !loaded.error.empty()) return loaded;
    const NamedFile& file = setting.file;
    loaded.error = Watch(file.path).size > kMaxOpListsSize
                       ? AboutFile(file.path, "it is larger than the limit of 16 MiB")
                       : Load(file, [&](const ByteSource& source) {
                           loaded.target =
                               ExportedTarget(source.Bytes(0, source.size()), setting.name);
                         });
    if (!loaded.target && !Watch(file.path).is_regular)
      loaded.error += "; a target is a release such as tensorflow@2.4, or an exported file";
    return loaded;
  }

  const ConfigFile& FileAt(const std::string& path) {
    auto [entry, is_new] = files_.try_emplace(path, ConfigFile{.path = path});
    ConfigFile& file = entry->second;
    if (!is_new) return file;
    const std::string error =
        Watch(path).size > kMaxConfigSize
            ? AboutFile(path, "it is larger than the limit of 1 MiB")
            : Load({.path = path, .on_command_line = config_path_.has_value()},
                   [&](const ByteSource& text) {
                     file = ParseConfigFile(text.Bytes(0, text.size()), path);
                   });
    if (!error.empty()) file.problems.push_back({.message = error});
    return file;
  }

  std::optional<std::string> config_path_;
  // Of every file that was read or looked for, so that Refresh can detect changes.
  std::map<std::string, FileStamp> stamps_;
  std::map<std::string, ConfigFile> files_;
  std::map<std::pair<std::string, std::string>, LoadedTarget> targets_;  // by name and path
  std::map<OpsKey, LoadedOps> ops_;
  std::map<std::string, LoadedWeights> weights_;
};

Configurator::Configurator(std::optional<std::string> config_path)
    : state_(std::make_unique<State>(std::move(config_path))) {}

Configurator::~Configurator() = default;

Configuration Configurator::For(const std::string& path, const Settings& top) {
  const std::string absolute = path.empty() ? "" : Absolute(path);
  const std::lock_guard lock(state_->mutex);
  Configuration result;
  Settings settings;
  if (const ConfigFile* file = state_->FileFor(absolute)) {
    settings = file->SettingsFor(absolute);
    result.excluded = file->Excludes(absolute);
    result.problems = file->problems;
    result.options.custom_rules = file->rules;
    result.files.push_back(file->path);
  }
  settings.Overlay(top);

  state_->SetTargets(settings, result);
  state_->SetOps(settings, result);
  if (settings.weights) state_->SetWeights(*settings.weights, result);
  for (const NamedFile& file : settings.ops) result.files.push_back(file.path);
  if (settings.weights) result.files.push_back(settings.weights->path);
  Options& options = result.options;
  if (settings.kind) options.kind = *settings.kind;
  if (settings.dialect) options.dialect = *settings.dialect;
  options.device = settings.device;
  if (!options.opencv_targets.empty()) {
    if (!options.targets.empty() || options.dialect == Dialect::kTensorFlow) {
      result.problems.push_back({.message =
                                     "a target is OpenCV, but another target or the dialect is "
                                     "TensorFlow; check the graph once for each"});
    }
    options.dialect = Dialect::kOpenCv;
  } else if (!options.targets.empty() && !options.dialect && options.weights == nullptr) {
    options.dialect = Dialect::kTensorFlow;
  }
  options.externals = std::move(settings.externals);
  options.fetches = std::move(settings.fetches);
  options.severities = std::move(settings.severities);
  options.placement = {.soft_placement = settings.soft_placement.value_or(false),
                       .ignore_colocation = settings.ignore_colocation.value_or(false),
                       .ignore_user_placement = settings.ignore_user_placement.value_or(false)};
  if (settings.tags) options.tags = std::move(*settings.tags);
  options.signature = settings.signature.value_or("");
  options.verify_data = settings.verify_data.value_or(false);
  result.deny_warnings = settings.deny_warnings.value_or(false);
  return result;
}

std::optional<std::string> Configurator::FileFor(const std::string& path) {
  const std::lock_guard lock(state_->mutex);
  const ConfigFile* file = state_->FileFor(Absolute(path));
  return file != nullptr ? std::optional(file->path) : std::nullopt;
}

bool Configurator::Excludes(const std::string& path) {
  const std::string absolute = Absolute(path);
  const std::lock_guard lock(state_->mutex);
  const ConfigFile* file = state_->FileFor(absolute);
  std::error_code error;
  return file != nullptr &&
         file->Excludes(fs::is_directory(path, error) ? absolute + '/' : absolute);
}

bool Configurator::Refresh() {
  const std::lock_guard lock(state_->mutex);
  return state_->Refresh();
}

}  // namespace graphdef
