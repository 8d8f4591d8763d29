#include "server/lsp/declare_external.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>

#include "core/analysis/analysis.h"
#include "core/graph/name_syntax.h"
#include "core/support/input_error.h"
#include "core/text/quote.h"
#include "protocol/uri.h"
#include "server/config/config_file.h"
#include "server/config/configurator.h"
#include "server/io/write_file.h"
#include "server/lsp/binary_view.h"

namespace graphdef {
namespace {

std::set<std::string> UndefinedInputs(const Analysis& analysis) {
  std::set<std::string> names;
  for (const Graph* graph : analysis.model().chosen_graphs()) {
    for (const Node* node : graph->scope.nodes) {
      for (const Reference& input : node->inputs()) {
        const std::string_view name = input.symbol->name();
        if (!input.malformed && !input.symbol->is_defined() && IsValidNodeName(name))
          names.emplace(name);
      }
    }
  }
  for (const std::string& name : analysis.options().externals) names.erase(name);
  return names;
}

std::filesystem::path ConfigFileOf(const std::filesystem::path& graph) {
  return Configurator().FileFor(graph).value_or((graph.parent_path() / kConfigFileName).string());
}

}  // namespace

Json DeclareExternal(Session& session, const Json& params) {
  const OpenDocument& document = session.DocumentOf(params);
  const std::optional<std::string> path = PathOfUri(FileUriOf(document.uri()));
  if (!path) throw InputError("save the graph first, so that a config file can name it");
  const std::set<std::string> names = UndefinedInputs(document.analysis());
  if (names.empty()) throw InputError("the graph has no undefined input with a valid name");

  const std::filesystem::path graph = std::filesystem::absolute(*path).lexically_normal();
  const std::filesystem::path config = ConfigFileOf(graph);
  const FileStamp stamp = StampOf(config);
  const std::string before = stamp.is_regular ? ReadFile(config) : "";
  const std::string_view line_end = before.find("\r\n") != std::string::npos ? "\r\n" : "\n";
  std::string text = before;
  if (!text.empty())
    text += text.ends_with('\n') ? std::string(line_end) : fmt::format("{0}{0}", line_end);
  // A JSON array of strings is a TOML one too.
  const std::string pattern = "/" + graph.lexically_relative(config.parent_path()).string();
  text += fmt::format("[[override]]{0}files = {1}{0}external = {2}{0}", line_end,
                      Serialize(Json::array({pattern})), Serialize(Json(names)));
  if (std::ranges::count(ParseConfigFile(text, config).SettingsFor(graph).externals,
                         *names.begin()) == 0) {
    throw InputError(AboutFile(
        config.string(), "an [[override]] for this graph cannot be added; set `external` by hand"));
  }

  const WriteWarnings warnings = stamp.is_regular ? RewriteFile(config, stamp, ContentOf(text))
                                                  : WriteFile(config, ContentOf(text));
  for (const std::string& warning : warnings) session.ShowMessage(MessageType::kWarning, warning);
  session.ShowMessage(
      MessageType::kInfo,
      AboutFile(config.string(), "declared as external: " + Joined({names.begin(), names.end()})));
  return {{"external", names}};
}

}  // namespace graphdef
