#include "server/io/source_lines.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <utility>

#include "core/binary/encoder.h"
#include "core/graph/node_syntax.h"
#include "core/support/input_error.h"
#include "server/io/model_folder.h"

namespace graphdef {
namespace {

constexpr std::string_view kDebugFile = "debug/saved_model_debug_info.pb";

// Keeps the last traces that were read, since every hover and every report asks for them again.
template <typename Key>
struct LastTraces {
  // `read` returns the bytes of a GraphDebugInfo. Its failure is kept too.
  std::shared_ptr<const StackTraces> Get(const Key& wanted,
                                         const std::function<std::string()>& read) {
    if (key != wanted) {
      *this = {};
      try {
        traces = std::make_shared<const StackTraces>(read());
      } catch (const InputError& error) {
        problem = error.what();
      }
      key = wanted;
    }
    return traces;
  }

  std::optional<Key> key;
  std::shared_ptr<const StackTraces> traces;
  std::string problem;
};

const Container* FindDebugInfo(const Document& document, const Model* model) {
  if (model == nullptr) {
    for (const Block* block : document.blocks()) {
      if (block->after->role() == MessageRole::kDebugInfo) return &block->after->holder();
    }
  } else if (const Graph* graph = model->main_graph(); graph && graph->scope.container) {
    for (const Block* block : model->FieldsOf(*graph->scope.container, "debug_info")) {
      if (block->role == BlockRole::kOpener) return block->after;
    }
  }
  return nullptr;
}

// The model may have been exported in another checkout, so ever shorter ends of the path are tried.
SourceLine FindUnder(const std::vector<std::string>& roots, std::string file) {
  SourceLine found{.name = file};
  std::ranges::replace(file, '\\', '/');
  if (!file.ends_with(".py") || file.find('\0') != std::string::npos) return found;
  const std::string normal = std::filesystem::path(file).lexically_normal().string();
  for (std::string_view end = normal;; end.remove_prefix(end.find('/') + 1)) {
    for (const std::string& root : roots) {
      const std::filesystem::path path = std::filesystem::path(root) / end;
      if (!end.starts_with('/') && !end.starts_with("../") && StampOf(path.string()).is_regular) {
        return {.path = path.lexically_normal().string(), .name = std::string(end)};
      }
    }
    if (end.find('/') == std::string_view::npos) return found;
  }
}

}  // namespace

std::string ToString(const SourceLine& source) {
  const std::string& function = source.frame.function;
  return fmt::format("{}:{}{}{}", source.name, source.frame.line, function.empty() ? "" : " in ",
                     function);
}

SourceLines::SourceLines(const Document& document, const Model* model, std::string graph_path,
                         std::vector<std::string> roots)
    : document_(document),
      model_(model),
      graph_path_(std::move(graph_path)),
      roots_(std::move(roots)) {}

void SourceLines::Load() {
  if (std::exchange(is_loaded_, true)) return;
  if (const Container* info = FindDebugInfo(document_, model_)) {
    thread_local LastTraces<std::string> in_graph;
    const std::string text = document_.Text(document_.SpanOf(*info));
    traces_.push_back(in_graph.Get(text, [&] {
      const size_t begin = document_.SpanOf(*info->opener).size();
      const size_t end = text.find_last_of("}>");
      if (end == std::string::npos || end < begin) throw InputError("it is not closed");
      const std::string_view fields = std::string_view(text).substr(begin, end - begin);
      return EncodeText(fields, *info->message, document_.binary()).bytes;
    }));
    if (traces_.back() == nullptr) problem_ = "`debug_info` has a syntax error";
  }
  if (IsSavedModelGraph(graph_path_)) {
    thread_local LastTraces<std::pair<std::string, FileStamp>> beside;
    FolderFiles files(graph_path_);
    const std::string name(kDebugFile);
    const std::string path = files.PathOf(name);
    if (const FileStamp stamp = StampOf(path); stamp.is_regular) {
      traces_.push_back(beside.Get({path, stamp}, [&] {
        const FolderFile file = files.Examine(name);
        if (!file.is_readable()) throw InputError("it " + file.problem);
        return ReadFile(path);
      }));
      if (traces_.back() == nullptr) problem_ = AboutFile(path, beside.problem);
    }
  }
  std::erase(traces_, nullptr);
}

std::optional<SourceLine> SourceLines::Find(std::string_view node, std::string_view function) {
  Load();
  for (const std::shared_ptr<const StackTraces>& traces : traces_) {
    const StackFrame* frame = traces->UserFrame(node, function);
    if (frame == nullptr) continue;
    const auto [entry, is_new] = files_.try_emplace(frame->file);
    if (is_new) entry->second = FindUnder(roots_, frame->file);
    return SourceLine{*frame, entry->second.path, entry->second.name};
  }
  return std::nullopt;
}

std::optional<SourceLine> SourceLines::Of(const Node& node) {
  const Function* function = node.scope->function;
  std::optional<SourceLine> source = Find(node.name(), function != nullptr ? function->name() : "");
  if (source || traces_.empty()) return source;
  const NodeSyntax syntax(node);
  const Field info = syntax.field().Child("experimental_debug_info");
  std::vector<std::string> functions;
  for (const Field name : info.children("original_func_names")) functions.push_back(name.String());
  size_t index = 0;
  for (const Field name : info.children("original_node_names")) {
    source = Find(name.String(), index < functions.size() ? functions[index] : "");
    if (source) break;
    ++index;
  }
  return source;
}

std::optional<SourceLine> SourceLines::Of(const Finding& finding) {
  if (!finding.node || finding.severity == Severity::kHint) return std::nullopt;
  return Find(*finding.node, finding.function.value_or(""));
}

}  // namespace graphdef
