// Changes a whole graph in many steps. A step changes MutableScopes, and Commit writes them to the
// text and analyzes it again, so the next step has current shapes. Only the end result is checked.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/refactor/refactoring.h"
#include "core/rewrite/mutable_scope.h"

namespace graphdef {

class SourceSet;

namespace refactor {

class GraphEditor {
 public:
  // Throws Refusal if the file has a syntax error.
  GraphEditor(const Analysis& analysis, const Graph& graph);
  ~GraphEditor();

  // These two describe the text as of the last Commit.
  const Analysis& analysis() const { return *current_; }
  const Graph& graph() const { return *graph_; }

  // Each loads the scope on first use. Throws Refusal if MutableScope::WhyNotLoadable has a reason.
  MutableScope& top() { return Edit(graph_->scope); }
  MutableScope& Edit(const Scope& scope);
  // For changes outside the nodes, such as to a signature. The next Commit applies them.
  EditSet& edits();

  // Each returns a `value` attr for SetAttr. Large `content`, which is a `tensor_content`, stays
  // out of the text behind a handle. A ByteSource is read only when its values are needed.
  std::string TensorAttrText(DataType type, std::span<const int64_t> dims, std::string content);
  std::string TensorAttrText(DataType type, std::span<const int64_t> dims,
                             std::shared_ptr<const ByteSource> content);
  // Makes the handles of another binary file valid here, so that its nodes can be imported.
  void AddBinary(std::shared_ptr<const ByteSource> binary);

  // Applies the changes, and returns whether there were any. If so, every reference into
  // analysis(), every MutableScope and every Pin ends.
  bool Commit();
  // Commits, and removes the functions that nothing refers to. Returns their number. Functions that
  // were unused from the start stay unless `all` is set.
  size_t RemoveUnusedFunctions(bool all = false);
  // Continues with `text`, which is the start of a new file and may have the handles of the old
  // one. It drops uncommitted changes. The result of Finish is then a Refactoring::new_file.
  void StartNewFile(FileKind kind, std::string text);

  // Commits, and checks the result like Checked. No other method may be called afterwards.
  Refactoring Finish(std::vector<std::string> notes = {}, std::vector<std::string> warnings = {});

 private:
  void Load(std::string text, FileKind kind);

  const Analysis& original_;
  const Graph& original_graph_;
  const Analysis* current_;
  const Graph* graph_;
  size_t graph_index_ = 0;
  std::unique_ptr<Analysis> edited_;
  std::shared_ptr<SourceSet> sources_;
  std::map<const Scope*, std::unique_ptr<MutableScope>> scopes_;
  std::optional<EditSet> edits_;
  std::vector<TextEdit> committed_;  // From the original text to the current one.
  bool is_new_file_ = false;
};

}  // namespace refactor
}  // namespace graphdef
