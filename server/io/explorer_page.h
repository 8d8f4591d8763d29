// Writes the explorer's data as JSON, and the explorer as one HTML file that needs no network.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/view/explorer_data.h"
#include "core/view/neighbourhood.h"
#include "protocol/json.h"

namespace graphdef {

// What the page shows first. Names are spelt as in the graph.
struct PageOptions {
  std::string title;
  std::optional<std::string> function;
  std::optional<std::string> node;  // The page starts on this node's neighbourhood.
  std::string name_scope;
  size_t depth = kDefaultDepth;
  size_t max_boxes = kDefaultMaxBoxes;
  bool has_lines = true;  // False for a binary file, whose text the reader does not have.
};

Json ExplorerJson(const ExplorerData& data);
std::string ExplorerPage(const ExplorerData& data, const PageOptions& options);

// The build bundles these from editors/vscode/explorer. The notices are those of the libraries.
std::string_view EmbeddedExplorerScript();
std::string_view EmbeddedExplorerStyle();
std::string_view EmbeddedExplorerNotices();

}  // namespace graphdef
