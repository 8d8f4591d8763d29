#include "core/schema/release.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "core/schema/embedded.h"
#include "core/schema/op_registry.h"
#include "core/schema/schema.h"
#include "core/support/arena.h"
#include "core/support/input_error.h"
#include "core/syntax/parser.h"
#include "core/text/split.h"

namespace graphdef {
namespace {

int32_t NumberIn(std::string_view text) { return std::atoi(std::string(text).c_str()); }

std::vector<DataType> DataTypesIn(std::string_view numbers) {
  std::vector<DataType> dtypes;
  while (!numbers.empty())
    dtypes.push_back(static_cast<DataType>(NumberIn(TakeUntil(numbers, ','))));
  return dtypes;
}

std::string_view MinorVersionOf(std::string_view version) {
  return version.substr(0, version.find('.', version.find('.') + 1));
}

// The kernels of one op, indexed by DeviceType.
struct OpKernels {
  // Adds a kernel that is written as in `CPU T=DT_FLOAT,DT_HALF _kernel=label`.
  void Add(std::string_view text) {
    const std::string_view device = TakeUntil(text, ' ');
    Kernel kernel;
    while (!text.empty()) {
      std::string_view values = TakeUntil(text, ' ');
      const std::string_view attr = TakeUntil(values, '=');
      if (attr == "_kernel") {
        kernel.label = values;
        continue;
      }
      kernel.constraints.push_back({.attr = attr});
      while (!values.empty()) {
        if (const std::optional<DataType> type = DataTypeFromName(TakeUntil(values, ',')))
          kernel.constraints.back().allowed.push_back(*type);
      }
    }
    if (device == "CPU" || device == "DEFAULT") by_device[0].push_back(kernel);
    if (device == "GPU" || device == "DEFAULT") by_device[1].push_back(kernel);
    if (device == "XLA_CPU") by_device[2].push_back(kernel);
  }

  std::span<const Kernel> On(DeviceType device) const {
    return by_device.at(static_cast<size_t>(device));
  }

  std::array<std::vector<Kernel>, 3> by_device;
};

// A line of core/schema/data/releases.txt, whose format scripts/export_releases.py describes.
struct HistoryLine {
  // Removes the line from the start of `lines`.
  explicit HistoryLine(std::string_view& lines) : fact(TakeUntil(lines, '\n')) {
    op = TakeUntil(fact, ' ');
    range = TakeUntil(fact, ' ');
  }

  bool is_signature() const { return fact.starts_with("op"); }

  bool HoldsFor(std::string_view release) const {
    // The length is compared before the text, so that 2.9 comes before 2.10.
    const auto order = [](std::string_view name) { return std::tuple(name[0], name.size(), name); };
    std::string_view last = range;
    const std::string_view first = TakeUntil(last, '-');
    return order(first) <= order(release) && order(release) <= order(last);
  }

  std::string_view fact;
  std::string_view op;
  std::string_view range;
};

// Returns the history from the first line of `op` on. The lines are sorted, and the "#" of the
// header sorts first, so a binary search of the text finds the place without an index.
std::string_view HistoryFrom(std::string_view op) {
  const std::string_view history = EmbeddedReleases();
  size_t low = 0;
  for (size_t high = history.size(); low < high;) {
    const size_t middle = (low + high) / 2;
    const size_t start = middle == 0 ? 0 : history.rfind('\n', middle - 1) + 1;
    std::string_view rest = history.substr(start);
    if (HistoryLine(rest).op < op) {
      low = history.size() - rest.size();
    } else {
      high = start;
    }
  }
  return history.substr(low);
}

// Decodes the signature on a line once, for all the releases in the line's range.
const OpDef* SignatureOn(const HistoryLine& line) {
  if (line.fact == "op") return OpRegistry::Builtin()->Find(line.op);
  struct Cache {
    std::mutex mutex;
    Arena arena;
    std::unordered_map<const char*, OpDef> ops;
  };
  static auto* const cache = new Cache();
  const std::lock_guard lock(cache->mutex);
  if (const auto it = cache->ops.find(line.fact.data()); it != cache->ops.end()) return &it->second;
  const Tree tree = ParseMessage(line.fact, FindMessage("OpList"));
  return &(cache->ops[line.fact.data()] = DecodeOpDef(tree.field(), cache->arena));
}

class BuiltinRelease final : public Release {
 public:
  // `header` is written as in `2.4.3 561 refused 0,1,2 CPU GPU`.
  explicit BuiltinRelease(std::string_view header) {
    name = MinorVersionOf(TakeUntil(header, ' '));
    graph_def_version = NumberIn(TakeUntil(header, ' '));
    ignores_unknown_attrs = TakeUntil(header, ' ') == "ignored";
    dtypes = DataTypesIn(TakeUntil(header, ' '));
    knows_gpu_kernels = header.ends_with("GPU");
  }

  const OpDef* FindOp(std::string_view op) const override {
    const std::lock_guard lock(mutex_);
    if (const auto it = ops_.find(op); it != ops_.end()) return it->second;
    const std::vector<HistoryLine> lines = LinesOf(op);
    if (lines.empty()) return nullptr;
    const auto line = std::ranges::find_if(lines, &HistoryLine::is_signature);
    return ops_[lines[0].op] = line != lines.end() ? SignatureOn(*line) : nullptr;
  }

  std::vector<std::string_view> OpNames() const override {
    std::vector<std::string_view> names;
    for (std::string_view rest = HistoryFrom("A"); !rest.empty();) {
      const HistoryLine line(rest);
      if (line.is_signature() && line.HoldsFor(name)) names.push_back(line.op);
    }
    return names;
  }

  std::span<const Kernel> Kernels(std::string_view op, DeviceType device) const override {
    const std::lock_guard lock(mutex_);
    if (const auto it = kernels_.find(op); it != kernels_.end()) return it->second.On(device);
    const std::vector<HistoryLine> lines = LinesOf(op);
    if (lines.empty()) return {};
    OpKernels& kernels = kernels_[lines[0].op];
    for (const HistoryLine& line : lines) {
      if (!line.is_signature()) kernels.Add(line.fact);
    }
    return kernels.On(device);
  }

 private:
  std::vector<HistoryLine> LinesOf(std::string_view op) const {
    std::vector<HistoryLine> lines;
    if (op < "A") return lines;  // Such a name could match the header.
    for (std::string_view rest = HistoryFrom(op); !rest.empty();) {
      const HistoryLine line(rest);
      if (line.op != op) break;
      if (line.HoldsFor(name)) lines.push_back(line);
    }
    return lines;
  }

  mutable std::mutex mutex_;
  mutable std::unordered_map<std::string_view, const OpDef*> ops_;
  mutable std::unordered_map<std::string_view, OpKernels> kernels_;
};

class ExportedRelease final : public Release {
 public:
  explicit ExportedRelease(std::string_view text) {
    const std::string_view unknown_attrs = OpListHeader(text, "unknown-attrs");
    dtypes = DataTypesIn(OpListHeader(text, "dtypes"));
    if (unknown_attrs.empty()) {
      throw InputError(
          "it is not a target that export_tensorflow.py wrote; export it with the script of this "
          "version, or pass a plain op list to --ops");
    }
    ops_.Add(text);
    name = MinorVersionOf(OpListHeader(text, "tensorflow-version"));
    graph_def_version = ops_.graph_def_version();
    ignores_unknown_attrs = unknown_attrs == "ignored";
    knows_gpu_kernels = OpListHeader(text, "devices").ends_with("GPU");
    is_users_build = true;
    constexpr std::string_view kPrefix = "# kernel: ";
    while (!text.empty()) {
      std::string_view line = TakeUntil(text, '\n');
      if (!line.starts_with(kPrefix)) continue;
      line = arena_.Copy(TakeUntil(line, '\r').substr(kPrefix.size()));
      const std::string_view op = TakeUntil(line, ' ');
      kernels_[op].Add(line);
    }
    // The kernels come last, so a file without them has lost its end.
    if (kernels_.empty()) throw InputError("it lists no kernels; export it again");
  }

  const OpDef* FindOp(std::string_view op) const override { return ops_.Find(op); }
  std::vector<std::string_view> OpNames() const override { return ops_.Names(); }

  std::span<const Kernel> Kernels(std::string_view op, DeviceType device) const override {
    const auto it = kernels_.find(op);
    return it != kernels_.end() ? it->second.On(device) : std::span<const Kernel>();
  }

 private:
  OpRegistry ops_{/*with_builtin_ops=*/false};
  Arena arena_;
  std::unordered_map<std::string_view, OpKernels> kernels_;
};

}  // namespace

bool Release::HasDataType(DataType type) const {
  return dtypes.empty() || std::ranges::find(dtypes, WithoutRef(type)) != dtypes.end();
}

std::span<const std::shared_ptr<const Release>> BuiltinReleases() {
  static const auto* const releases = [] {
    constexpr std::string_view kPrefix = "# release: ";
    auto* all = new std::vector<std::shared_ptr<const Release>>();
    for (std::string_view rest = EmbeddedReleases(); rest.starts_with('#');) {
      const std::string_view line = TakeUntil(rest, '\n');
      if (line.starts_with(kPrefix))
        all->push_back(std::make_shared<BuiltinRelease>(line.substr(kPrefix.size())));
    }
    return all;
  }();
  return *releases;
}

std::shared_ptr<const Release> ReadExportedRelease(std::string_view text) {
  return std::make_shared<ExportedRelease>(text);
}

}  // namespace graphdef
