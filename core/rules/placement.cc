#include "core/rules/placement.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>
#include <unordered_map>

#include "core/graph/kernels.h"
#include "core/graph/model.h"
#include "core/text/quote.h"

namespace graphdef::rules {
namespace {

using Cause = PlacementFault::Cause;
using DeviceSet = uint8_t;  // Has one bit for each DeviceType.

constexpr std::array kDeviceTypes = {DeviceType::kCpu, DeviceType::kGpu, DeviceType::kXlaCpu};
constexpr DeviceSet kAnyDevice = 0b111;
constexpr std::string_view kSoftPlacementAdvice =
    "; pass --soft-placement if the graph runs with allow_soft_placement";

constexpr DeviceSet SetOf(DeviceType device) { return 1U << static_cast<unsigned>(device); }

// Returns whether the node asks for a layout that TensorFlow's default CPU kernel refuses.
bool HasGpuDataFormat(const NodeType& type, const Release& release) {
  constexpr auto kFamilies =
      std::to_array<std::string_view>({"AvgPool", "Conv2D", "Conv3D", "DepthToSpace",
                                       "DepthwiseConv2dNative", "MaxPool", "SpaceToDepth"});
  const std::optional<std::string_view> format = type.String("data_format");
  if (format != "NCHW" && format != "NCDHW") return false;
  if (type.op_name.starts_with("FusedBatchNorm")) return release.name.starts_with("1.");
  return std::ranges::any_of(
      kFamilies, [&](std::string_view family) { return type.op_name.starts_with(family); });
}

class PlacementChecker {
 public:
  PlacementChecker(const Release& release, DeviceType machine, const PlacementOptions& options,
                   const Interrupt& interrupt)
      : release_(release),
        gpu_release_(NearestReleaseWithKernels(release, DeviceType::kGpu)),
        options_(options),
        interrupt_(interrupt) {
    const bool can_use_gpu = release.knows_gpu_kernels || !release.is_users_build;
    if (machine == DeviceType::kGpu && can_use_gpu) present_ |= SetOf(DeviceType::kGpu);
    if (!release.Kernels("NoOp", DeviceType::kXlaCpu).empty())
      present_ |= SetOf(DeviceType::kXlaCpu);
    // Soft placement drops a `_class` entry that cannot be satisfied.
    options_.ignore_colocation |= options.soft_placement;
  }

  std::vector<PlacementFault> Check(const Execution& execution) {
    facts_by_id_.resize(execution.scopes.front().scope->model->types().size());
    for (const ExecutedScope& scope : execution.scopes) {
      scope_ = &scope;
      DeviceSet common = kAnyDevice;
      for (const Node* node : scope.scope->nodes) {
        interrupt_.Poll();
        if (IsPlaced(*node)) common &= CheckNode(*node);
      }
      // If one device suits every node, it suits every colocation group too.
      if (common == 0) CheckGroups();
    }
    return std::move(faults_);
  }

 private:
  struct TypeFacts {
    DeviceSet kernels = 0;  // The machine's devices that have a kernel, or may have one.
    DeviceSet requested = kAnyDevice;
    // Each cause is null unless it applies to the type.
    std::shared_ptr<const Cause> no_kernel;
    std::shared_ptr<const Cause> absent_address;
    std::shared_ptr<const Cause> data_format;
  };

  bool has_gpu() const { return (present_ & SetOf(DeviceType::kGpu)) != 0; }
  bool in_function() const { return scope_->scope->function != nullptr; }

  bool IsPlaced(const Node& node) const {
    return !node.damaged && (!in_function() || scope_->nodes[node.position]);
  }

  std::optional<bool> HasKernelOn(const NodeType& type, DeviceType device) const {
    const Release* source = device == DeviceType::kGpu ? gpu_release_ : &release_;
    return source != nullptr ? HasKernel(*source, type, device) : std::nullopt;
  }

  // Returns the machine's devices that satisfy the request.
  DeviceSet DevicesFor(const Device& request) const {
    // invalid-device reports a type in lower case, and a flag can add the XLA devices.
    if (options_.soft_placement || request.type.empty() || request.type == "cpu" ||
        request.type == "gpu" || request.type.starts_with("XLA_"))
      return kAnyDevice;
    for (const DeviceType device : kDeviceTypes) {
      if (request.type == DeviceTypeName(device)) return SetOf(device) & present_;
    }
    return 0;
  }

  Device RequestOf(const NodeType& type) const {
    if (options_.ignore_user_placement || IsCompiledByXla(type)) return {};
    return ParseDevice(type.device).value_or(Device());
  }

  const TypeFacts& FactsOf(const Node& node) {
    const NodeType& type = TypeOf(node, scope_->instantiation);
    const TypeFacts*& known = &type == node.type ? facts_by_id_[type.id] : instantiated_[&type];
    if (known == nullptr) known = &facts_.emplace_back(FindFacts(type));
    return *known;
  }

  TypeFacts FindFacts(const NodeType& type) const {
    const Device request = RequestOf(type);
    TypeFacts facts{.kernels = present_,
                    .requested = DevicesFor(request),
                    .absent_address = AbsentAddress(type, request)};
    if (IsCompiledByXla(type) || !HasKernelOn(type, DeviceType::kCpu)) return facts;
    for (const DeviceType device : kDeviceTypes) {
      if ((present_ & SetOf(device)) != 0 && HasKernelOn(type, device) == false)
        facts.kernels &= ~SetOf(device);
    }
    const bool stays_on_cpu =
        request.type == "CPU" || (facts.kernels & SetOf(DeviceType::kGpu)) == 0;
    if (facts.kernels == 0) {
      facts.no_kernel = NoKernel(type);
    } else if (stays_on_cpu && HasGpuDataFormat(type, release_)) {
      facts.data_format = DataFormat(type);
    }
    return facts;
  }

  // States that the device has no kernel for the node, and lists the dtypes that have one.
  Cause MissingKernel(const NodeType& type, DeviceType device, std::string_view devices) const {
    const Release& source = device == DeviceType::kGpu ? *gpu_release_ : release_;
    Cause cause{.statement = fmt::format("{} has no {} kernel", Printable(type.op_name), devices)};
    if (KernelsOf(source, type.op_name, device).empty()) return cause;
    const KernelMismatch mismatch = ExplainKernelMismatch(source, type, device);
    cause.attr = mismatch.attr;
    cause.statement += " for " + mismatch.given;
    if (!mismatch.accepted.empty()) {
      cause.advice =
          fmt::format("; the {} has kernels for {}", DeviceTypeName(device), mismatch.accepted);
    }
    return cause;
  }

  void NoteBorrowedKernels(Cause& cause) const {
    if (!has_gpu() || gpu_release_ == &release_ || gpu_release_ == nullptr) return;
    cause.has_borrowed_kernels = true;
    cause.advice += fmt::format(" (the GPU kernels are those of {})", gpu_release_->name);
  }

  std::shared_ptr<const Cause> NoKernel(const NodeType& type) const {
    const bool only_gpu_has_op =
        has_gpu() && KernelsOf(release_, type.op_name, DeviceType::kCpu).empty();
    Cause cause = MissingKernel(type, only_gpu_has_op ? DeviceType::kGpu : DeviceType::kCpu,
                                has_gpu() ? "CPU or GPU" : "CPU");
    if (!has_gpu() && HasKernelOn(type, DeviceType::kGpu) == true)
      cause.advice += "; it runs on a machine with a GPU (--device gpu)";
    NoteBorrowedKernels(cause);
    return std::make_shared<Cause>(std::move(cause));
  }

  std::shared_ptr<const Cause> AbsentAddress(const NodeType& type, const Device& request) const {
    const bool is_remote = (!request.job.empty() && request.job != "localhost") ||
                           request.replica > 0 || request.task > 0;
    const bool is_extra_cpu = !options_.soft_placement && request.type == "CPU" && request.id > 0;
    if (!is_remote && !is_extra_cpu) return nullptr;
    return std::make_shared<Cause>(Cause{
        .kind = PlacementFault::kAbsentDevice,
        .statement = fmt::format("{} has no device {}",
                                 is_remote ? "a single machine" : "by default a session",
                                 Printable(type.device)),
        .advice = std::string(is_remote ? "; that is a fault unless the graph runs in a cluster"
                                        : kSoftPlacementAdvice),
        .is_certain = false});
  }

  static std::shared_ptr<const Cause> DataFormat(const NodeType& type) {
    const std::string_view format = *type.String("data_format");
    return std::make_shared<Cause>(Cause{
        .kind = PlacementFault::kDataFormat,
        .attr = "data_format",
        .statement =
            fmt::format("the default CPU kernel of {} refuses {}", Printable(type.op_name), format),
        .advice = fmt::format("; only oneDNN has kernels for some such ops, so export the model "
                              "with {} or run it on a GPU",
                              format == "NCHW" ? "NHWC" : "NDHWC"),
        .is_certain = false});
  }

  void Add(const Node& node, const std::shared_ptr<const Cause>& cause,
           const Node* partner = nullptr) {
    // When Grappler inlines a function, it places the body softly.
    const bool may_be_excused = in_function() && cause->kind != PlacementFault::kNoKernel;
    const bool is_error = cause->is_certain && !scope_->is_conditional && !may_be_excused;
    faults_.push_back(
        {&node, &TypeOf(node, scope_->instantiation), cause,
         is_error && !cause->has_borrowed_kernels ? Severity::kError : Severity::kWarning,
         is_error && cause->has_borrowed_kernels, partner});
  }

  // Reports what is wrong with the node whatever its group. Returns the devices that suit it.
  DeviceSet CheckNode(const Node& node) {
    const TypeFacts& facts = FactsOf(node);
    if (facts.no_kernel != nullptr || facts.absent_address != nullptr) {
      Add(node, facts.no_kernel != nullptr ? facts.no_kernel : facts.absent_address);
      return kAnyDevice;
    }
    if (facts.data_format != nullptr && scope_->nodes[node.position]) Add(node, facts.data_format);
    return facts.kernels & facts.requested;
  }

  void CheckGroups() {
    NodeSet grouped(scope_->nodes.size());
    for (const ColocationGroup& group : ColocationGroups(*scope_->scope, options_)) {
      for (const Node* node : group.nodes) grouped[node->position] = true;
      CheckGroup(group.nodes, group.device);
    }
    for (const Node* const& node : scope_->scope->nodes) {
      if (!grouped[node->position]) CheckGroup({&node, 1}, RequestOf(*node->type));
    }
  }

  void CheckGroup(std::span<const Node* const> nodes, const Device& request) {
    const DeviceSet requested = DevicesFor(request);
    const auto asks = [&](const Node* node) { return RequestOf(*node->type).type == request.type; };
    const auto requester = std::ranges::find_if(nodes, asks);
    if (requested != kAnyDevice && requester == nodes.end()) return;
    DeviceSet common = present_;
    const Node* narrowest = nullptr;
    for (const Node* node : nodes) {
      interrupt_.Poll();
      if (!IsPlaced(*node)) continue;
      const TypeFacts& facts = FactsOf(*node);
      if (facts.no_kernel != nullptr || facts.absent_address != nullptr) continue;
      if (requested == 0) {
        if (asks(node)) Add(*node, AbsentType(request.type));
      } else if ((facts.kernels & requested) == 0) {
        Add(*node, NoKernelOnRequested(*node, request, asks(node)),
            asks(node) ? nullptr : *requester);
      } else if ((facts.kernels & common) == 0) {
        return Add(*node, NoCommonDevice(*node, *narrowest), narrowest);
      } else if ((facts.kernels & common) != common) {
        common &= facts.kernels;
        narrowest = node;
      }
    }
  }

  const std::shared_ptr<const Cause>& AbsentType(std::string_view type) {
    std::shared_ptr<const Cause>& cause = absent_types_[type];
    if (cause == nullptr) {
      cause = std::make_shared<Cause>(Cause{
          .kind = PlacementFault::kAbsentDevice,
          .statement =
              fmt::format("this node asks for a {}, which the machine lacks", Printable(type)),
          .advice = std::string(kSoftPlacementAdvice)});
    }
    return cause;
  }

  std::shared_ptr<const Cause> NoKernelOnRequested(const Node& node, const Device& request,
                                                   bool asks_itself) const {
    const DeviceType device = request.type == "GPU" ? DeviceType::kGpu : DeviceType::kCpu;
    Cause cause = MissingKernel(TypeOf(node, scope_->instantiation), device, request.type);
    cause.kind = PlacementFault::kNoKernelOnRequestedDevice;
    cause.statement = fmt::format("{} asks for a {}, but {}",
                                  asks_itself ? "this node" : "the colocation group of this node",
                                  request.type, cause.statement);
    if (device == DeviceType::kGpu) NoteBorrowedKernels(cause);
    cause.advice += kSoftPlacementAdvice;
    return std::make_shared<Cause>(std::move(cause));
  }

  std::shared_ptr<const Cause> NoCommonDevice(const Node& node, const Node& partner) {
    const auto where = [&](const Node& member) {
      std::vector<std::string> names;
      for (const DeviceType device : kDeviceTypes) {
        if ((FactsOf(member).kernels & SetOf(device)) != 0)
          names.emplace_back(DeviceTypeName(device));
      }
      return Joined(names, " or ");
    };
    Cause cause{
        .kind = PlacementFault::kNoCommonDevice,
        .statement = fmt::format(
            "this {} runs only on {}, but must share a device with a {} that runs only on {}",
            Printable(node.op()), where(node), Printable(partner.op()), where(partner))};
    NoteBorrowedKernels(cause);
    return std::make_shared<Cause>(std::move(cause));
  }

  const Release& release_;
  const Release* gpu_release_;  // The release whose GPU kernels are used. It may be null.
  PlacementOptions options_;
  const Interrupt& interrupt_;
  DeviceSet present_ = SetOf(DeviceType::kCpu);
  const ExecutedScope* scope_ = nullptr;
  std::deque<TypeFacts> facts_;
  std::vector<const TypeFacts*> facts_by_id_;
  std::unordered_map<const NodeType*, const TypeFacts*> instantiated_;
  std::unordered_map<std::string_view, std::shared_ptr<const Cause>> absent_types_;
  std::vector<PlacementFault> faults_;
};

}  // namespace

std::vector<PlacementFault> PlacementFaults(const Execution& execution, const Release& release,
                                            DeviceType machine, const PlacementOptions& options,
                                            const Interrupt& interrupt) {
  return PlacementChecker(release, machine, options, interrupt).Check(execution);
}

}  // namespace graphdef::rules
