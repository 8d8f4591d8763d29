#include "core/graph/device.h"
#include "core/rules/rule_kit.h"

namespace graphdef::rules::invalid_device {
namespace {

std::string LikelyDevice(std::string text) {
  std::erase(text, ' ');
  if (text.ends_with('/')) text.pop_back();
  if (!text.starts_with('/')) text.insert(0, "/");
  const size_t last = text.rfind('/') + 1;
  for (const std::string& attempt : {text, std::string(text).insert(last, "device:")}) {
    std::optional<Device> device = ParseDevice(attempt);
    if (!device || device->empty()) continue;
    if (device->type == "cpu" || device->type == "gpu")
      device->type = device->type == "cpu" ? "CPU" : "GPU";
    return ToString(*device);
  }
  return "";
}

void CheckAttrs(const Node& node, const NodeType& type, RuleContext& context) {
  if (type.device.empty() || context.options().placement.ignore_user_placement) return;
  const std::optional<Device> device = ParseDevice(type.device);
  if (device && device->type != "cpu" && device->type != "gpu") return;
  const std::string likely = LikelyDevice(std::string(type.device));
  Finding& finding = context.Report(
      node, context.Syntax(node).device().value_span(),
      device
          ? fmt::format("no machine has a device of type {}", Quoted(device->type))
          : fmt::format(
                "{} is not a device name; a valid one looks like /job:worker/task:0/device:GPU:0",
                Quoted(type.device)));
  finding.As(device ? Severity::kWarning : Severity::kError).message += DidYouMean(likely);
  if (!likely.empty()) finding.WithFix(ChangeTo(finding.span, likely));
}

}  // namespace

extern const Rule kRule{
    .code = "invalid-device",
    .summary = "A device name is malformed.",
    .remedy =
        {.help = "correct the name, or remove every device with `graphdef-ls edit strip --devices`",
         .action = "Remove every node's device",
         .refactor = "strip",
         .choice = "devices"},
    .explanation =
        "A device is any of `/job:NAME`, `/replica:N`, `/task:N` and `/device:TYPE:N`, or the"
        " older `/cpu:N` and `/gpu:N`. `/device:cpu:0` is a warning: it parses, but types are"
        " upper case. With `--device`, `no-kernel` checks that the machine has the device.",
    .example = R"(node { name: "a" op: "NoOp" device: "GPU:0" }
)",
    .check_attrs = CheckAttrs,
};

}  // namespace graphdef::rules::invalid_device
