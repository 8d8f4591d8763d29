#include "core/refactor/graph_editor.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/graph/fetches.h"
#include "core/names/reachable_functions.h"
#include "core/refactor/constant.h"
#include "core/refactor/prune.h"
#include "core/refactor/rename.h"
#include "core/rewrite/scope_writer.h"
#include "core/support/source_set.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

constexpr uint64_t kLargestLiteralContent = 256;

// Returns the edits that have the effect of `first` and then `second`. Both are sorted, and
// `result` is the text after both.
std::vector<TextEdit> Composed(const std::vector<TextEdit>& first,
                               const std::vector<TextEdit>& second, std::string_view result) {
  // Edits that touch in the middle text become one. The shifts lead from the original text to the
  // middle one, and from there to the result.
  std::vector<TextEdit> composed;
  int64_t first_shift = 0;
  int64_t second_shift = 0;
  auto a = first.begin();
  auto b = second.begin();
  const auto next_a = [&] { return a != first.end() ? a->span.begin + first_shift : INT64_MAX; };
  const auto next_b = [&] { return b != second.end() ? int64_t{b->span.begin} : INT64_MAX; };
  while (a != first.end() || b != second.end()) {
    int64_t end = std::min(next_a(), next_b());
    const auto old_begin = static_cast<Offset>(end - first_shift);
    const int64_t new_begin = end + second_shift;
    while (std::min(next_a(), next_b()) <= end) {
      if (next_a() <= end) {
        end = std::max(end, next_a() + std::ssize(a->text));
        first_shift += std::ssize(a->text) - a->span.size();
        ++a;
      } else {
        end = std::max<int64_t>(end, b->span.end);
        second_shift += std::ssize(b->text) - b->span.size();
        ++b;
      }
    }
    composed.push_back({{old_begin, static_cast<Offset>(end - first_shift)},
                        std::string(result.substr(new_begin, end + second_shift - new_begin))});
  }
  return composed;
}

// Returns the blocks outside the functions that may refer to a function.
std::vector<const Block*> FunctionRoots(const Graph& graph) {
  std::vector<const Block*> roots = GraphLevelBlocks(graph);
  const std::vector<const Block*> callers = CallingBlocks(graph.scope);
  roots.insert(roots.end(), callers.begin(), callers.end());
  return roots;
}

void PinNamedNodes(MutableScope& top, std::span<const std::string> fetches) {
  const Scope& scope = top.origin();
  for (const Block* block : OtherBlocksOf(*scope.graph, &scope)) {
    if (block->owner().role() == MessageRole::kDebugInfo) continue;
    ForEachSite(*scope.model, *block, [&](const NameSite& site) {
      if (site.kind != NameKind::kNode || site.role != NameSite::kUse) return;
      if (MutableNode* node = site.scope == &scope ? top.Find(site.name) : nullptr) node->Pin();
    });
  }
  for (const std::string& fetch : fetches) {
    if (const Node* node = FindEndpointNode(scope, fetch)) top.Of(*node).Pin();
  }
}

void WriteRenames(const MutableScope& top, EditSet& edits) {
  std::map<std::string_view, std::string> names;
  for (const Node* node : top.origin().nodes) {
    const MutableNode& now = top.Of(*node);
    if (!now.is_removed() && now.name() != node->name()) names[node->name()] = now.name();
  }
  if (!names.empty()) RenameOutsideNodes(top.origin(), names, edits);
}

std::string TensorAttr(DataType type, std::span<const int64_t> dims, std::string_view content) {
  return fmt::format("tensor {{ dtype: {} tensor_shape {{ {}}} {}{}{}}}", DataTypeName(type),
                     ShapeFields({.unknown_rank = false, .dims = dims}),
                     content.empty() ? "" : "tensor_content: ", content,
                     content.empty() ? "" : " ");
}

}  // namespace

GraphEditor::GraphEditor(const Analysis& analysis, const Graph& graph)
    : original_(analysis),
      original_graph_(graph),
      current_(&analysis),
      graph_(&graph),
      sources_(std::make_shared<SourceSet>()) {
  RequireSoundSyntax(analysis.document());
  const auto graphs = analysis.model().graphs();
  graph_index_ = std::ranges::find(graphs, &graph) - graphs.begin();
  sources_->AddFile(analysis.options().binary);
}

GraphEditor::~GraphEditor() = default;

MutableScope& GraphEditor::Edit(const Scope& scope) {
  if (const auto found = scopes_.find(&scope); found != scopes_.end()) return *found->second;
  if (const std::string why = MutableScope::WhyNotLoadable(scope); !why.empty()) {
    if (scope.function == nullptr) throw Refusal(why + "; fix that first");
    throw Refusal(
        fmt::format("the function {} cannot be edited: {}", Quoted(scope.function->name()), why));
  }
  MutableScope& loaded = *(scopes_[&scope] = std::make_unique<MutableScope>(scope, sources_.get()));
  if (scope.function == nullptr) PinNamedNodes(loaded, current_->options().fetches);
  return loaded;
}

EditSet& GraphEditor::edits() { return edits_ ? *edits_ : edits_.emplace(current_->document()); }

std::string GraphEditor::TensorAttrText(DataType type, std::span<const int64_t> dims,
                                        std::string content) {
  return TensorAttrText(type, dims, std::make_shared<MemorySource>(std::move(content)));
}

std::string GraphEditor::TensorAttrText(DataType type, std::span<const int64_t> dims,
                                        std::shared_ptr<const ByteSource> content) {
  const uint64_t size = content->size();
  if (size == 0) return TensorAttr(type, dims, "");
  if (size <= kLargestLiteralContent) {
    return TensorAttr(type, dims, StringLiteral(content->Bytes(0, size)));
  }
  if (size > kMaxDocumentSize) {
    throw Refusal("a constant would be larger than 2 GiB, which no graph can hold");
  }
  const SourceSet::Place place = sources_->Append(std::move(content));
  const Handle handle{place.part, place.offset, static_cast<uint32_t>(size)};
  return TensorAttr(type, dims, HandleText(handle, "tensor_content"));
}

void GraphEditor::AddBinary(std::shared_ptr<const ByteSource> binary) {
  sources_->AddFile(std::move(binary));
}

bool GraphEditor::Commit() {
  if (scopes_.empty() && !edits_) return false;
  ScopeWriter writer(edits());
  for (const auto& [scope, changed] : scopes_) {
    writer.Write(*changed);
    if (scope->function == nullptr) WriteRenames(*changed, edits());
  }
  const std::vector<TextEdit> step = writer.Finish();
  if (step.empty()) return false;
  std::string text = ApplyEdits(edits().text(), step);
  if (!is_new_file_) committed_ = Composed(committed_, step, text);
  Load(std::move(text), current_->document().kind());
  return true;
}

void GraphEditor::Load(std::string text, FileKind kind) {
  Options options = original_.options();
  options.kind = kind;
  options.dialect = original_.dialect();
  options.binary = sources_;
  options.folder = nullptr;
  if (is_new_file_) options = OptionsForNewFile(std::move(options), kind);
  scopes_.clear();
  edits_.reset();
  edited_.reset();  // This keeps two large models from being in memory together.
  edited_ = std::make_unique<Analysis>(std::move(text), std::move(options));
  current_ = edited_.get();
  RequireSoundSyntax(current_->document());
  graph_ = current_->model().graphs()[graph_index_];
}

size_t GraphEditor::RemoveUnusedFunctions(bool all) {
  Commit();
  if (graph_->functions.empty()) return 0;
  std::vector<std::string_view> kept;
  if (!all) {
    const auto used = ReachableFunctions(original_graph_, FunctionRoots(original_graph_));
    const std::set<const Function*> was_used(used.begin(), used.end());
    for (const Function* function : original_graph_.functions) {
      if (!was_used.contains(function)) kept.push_back(function->name());
    }
  }
  const size_t count = RemoveUnreachedFunctions(*graph_, FunctionRoots(*graph_), edits(), kept);
  Commit();
  return count;
}

void GraphEditor::StartNewFile(FileKind kind, std::string text) {
  is_new_file_ = true;
  graph_index_ = 0;
  committed_.clear();
  Load(std::move(text), kind);
}

Refactoring GraphEditor::Finish(std::vector<std::string> notes, std::vector<std::string> warnings) {
  Commit();
  Refactoring result{.edits = std::move(committed_),
                     .notes = std::move(notes),
                     .warnings = std::move(warnings),
                     .binary = sources_};
  if (is_new_file_) result.new_file = {current_->document().kind(), current_->document().Text()};
  scopes_.clear();
  edits_.reset();
  edited_.reset();
  return Checked(original_, std::move(result));
}

}  // namespace graphdef::refactor
