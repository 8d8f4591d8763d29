#include "server/lsp/target_status.h"

#include <nlohmann/json.hpp>

#include "core/analysis/analysis.h"

namespace graphdef {

void NotifyOfTargets(Session& session, const OpenDocument& document) {
  if (!session.client().Has("experimental.graphdefTargets")) return;
  const Options& options = document.analysis().options();
  Json labels = Json::array();
  for (const Target& target : options.targets) labels.push_back(target.label);
  Json device;
  if (options.device) device = options.device == DeviceType::kCpu ? "cpu" : "gpu";
  session.Notify("graphdef/targets", {{"uri", document.uri()},
                                      {"targets", std::move(labels)},
                                      {"device", std::move(device)},
                                      {"builtin", OpRegistry::BuiltinTensorFlowVersion()},
                                      {"releases", TargetVersions()}});
}

}  // namespace graphdef
