#include "server/lsp/symbol_index.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/binary/recognition.h"
#include "core/features/support/shortlist.h"
#include "core/text/quote.h"
#include "server/cli/file_names.h"
#include "server/cli/find_files.h"
#include "server/io/graph_file.h"

namespace graphdef {
namespace {

// Opening a file and setting up its analysis take about as long as parsing this much text.
constexpr size_t kTextEquivalentOfFile = 16U << 10;

std::vector<SymbolIndex::Symbol> SymbolsIn(const Analysis& analysis, ColumnUnit unit,
                                           const Interrupt& interrupt) {
  std::vector<SymbolIndex::Symbol> symbols;
  const auto add = [&](OutlineItem item, int32_t function) {
    symbols.push_back(
        {std::move(item.name), analysis.document().PositionOf(item.name_span.begin, unit),
         analysis.document().PositionOf(item.name_span.end, unit), item.kind, function});
  };
  const auto add_nodes = [&](const Scope& scope, int32_t function) {
    for (const Node* node : scope.nodes) {
      interrupt.Poll();
      if (!node->name().empty()) add(ItemOf(*node), function);
    }
  };
  for (const Graph* graph : analysis.model().graphs()) {
    add_nodes(graph->scope, -1);
    for (const Function* function : graph->functions) {
      add(ItemOf(*function), -1);
      add_nodes(function->scope, static_cast<int32_t>(symbols.size() - 1));
    }
  }
  symbols.shrink_to_fit();
  return symbols;
}

}  // namespace

size_t SymbolIndex::Read(const std::string& path, File& file, const Interrupt& interrupt) const {
  // The size of a binary file says little, since its weights are not read.
  if (file.stamp.size > limits_.file_text &&
      !HasControlBytes(PeekAtFile(path, kTextEquivalentOfFile))) {
    file.is_skipped = HasTextName(path);
    return 0;
  }
  try {
    GraphFile graph = ReadGraphFile(path, {.max_printed_size = limits_.file_text});
    const size_t size = graph.text.size();
    file.is_binary = graph.binary != nullptr;
    // Other programs write text files named `.meta`, and editors do not open an event file as text.
    if (graph.event_graphs > 0 || (!file.is_binary && !HasTextName(path))) return size;
    file.symbols =
        SymbolsIn(Analysis(std::move(graph.text), {.binary = graph.binary}), unit_, interrupt);
    for (const Symbol& symbol : file.symbols) file.memory += sizeof symbol + symbol.name.capacity();
    return size;
  } catch (const ForeignBinary&) {
    return 0;
  } catch (const InputError&) {
    file.is_skipped = true;
    return std::min<size_t>(file.stamp.size, limits_.file_text);
  }
}

void SymbolIndex::Update(const std::vector<std::string>& folders, const std::set<std::string>& open,
                         const Interrupt& interrupt) {
  configurator_.Refresh();
  FoundFiles found;
  size_t entries = 0;
  for (const std::string& folder : folders) {
    SearchFolder(folder, Wanted::kTextAndBinary, configurator_, found, [&] {
      interrupt.Poll();
      return ++entries <= limits_.folder_entries;
    });
  }
  saw_every_folder_ = entries <= limits_.folder_entries;

  std::map<std::string, File> unchanged;
  std::vector<std::pair<std::string, FileStamp>> unread;
  size_t memory = 0;
  for (const std::string& path : found.in_folders) {
    const FileStamp stamp = StampOf(path);
    if (!stamp.is_regular || open.contains(path)) continue;
    if (const auto known = files_.find(path);
        known != files_.end() && known->second.stamp == stamp) {
      memory += known->second.memory;
      unchanged.insert(files_.extract(known));
    } else {
      unread.emplace_back(path, stamp);
    }
  }
  files_ = std::move(unchanged);

  std::ranges::stable_sort(unread, {}, [](const auto& entry) { return entry.second.size; });
  size_t text = 0;
  for (const auto& [path, stamp] : unread) {
    if (text >= limits_.text_of_update) break;
    File file{.stamp = stamp};
    text += Read(path, file, interrupt) + kTextEquivalentOfFile;
    if (memory + file.memory > limits_.memory) file = {.stamp = stamp, .is_skipped = true};
    memory += file.memory;
    files_.emplace(path, std::move(file));
  }
}

std::vector<SymbolIndex::Match> SymbolIndex::Find(std::string_view query, size_t limit) const {
  const NameMatcher matcher(query);
  Shortlist<Match> shortlist(limit);
  for (const auto& [path, file] : files_) {
    for (const Symbol& symbol : file.symbols) {
      if (const auto closeness = matcher.Match(symbol.name)) {
        shortlist.Add({.closeness = *closeness, .order = symbol.kind != OutlineKind::kFunction},
                      {&path, &file, &symbol});
      }
    }
  }
  return shortlist.Take();
}

std::string SymbolIndex::Omissions() const {
  std::vector<std::string> skipped;
  for (const auto& [path, file] : files_) {
    if (file.is_skipped) skipped.push_back(PrintablePath(path));
  }
  std::vector<std::string> parts;
  if (!skipped.empty()) {
    parts.push_back("files that are too large or unreadable: " + Joined(skipped, ", ", 3));
  }
  if (!saw_every_folder_) {
    parts.push_back(fmt::format(
        "what follows the first {} files and folders; list folders without graphs under `exclude` "
        "in {}",
        limits_.folder_entries, kConfigFileName));
  }
  return parts.empty() ? "" : "Workspace symbols leave out " + Joined(parts, ", and ");
}

}  // namespace graphdef
