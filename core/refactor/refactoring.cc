#include "core/refactor/refactoring.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "core/refactor/uncovered.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

// Returns the options for checking an edit. They ignore the user's rule settings, because
// TensorFlow still rejects a graph whose error the user has turned off.
Options OptionsForChecking(const Analysis& analysis) {
  Options options = analysis.options();
  options.kind = analysis.document().kind();
  options.dialect = analysis.dialect();
  options.severities.clear();
  options.custom_rules.clear();
  options.fetches.clear();
  options.editor_hints = false;
  options.fixes = false;
  return options;
}

std::vector<Finding> FindingsIn(std::string text, const Options& options) {
  Analysis analysis(std::move(text), options);
  analysis.RunPendingPasses();
  return analysis.Diagnose().findings;
}

std::vector<Finding> ErrorsIn(std::string text, const Options& options) {
  std::vector<Finding> findings = FindingsIn(std::move(text), options);
  std::erase_if(findings, [](const Finding& each) { return each.severity != Severity::kError; });
  return findings;
}

// Shifts the start of each finding to its position after `edits`. Both lists must be sorted.
void MoveThrough(const std::vector<TextEdit>& edits, std::vector<Finding>& findings) {
  int64_t shift = 0;
  auto edit = edits.begin();
  for (Finding& finding : findings) {
    for (; edit != edits.end() && edit->span.end <= finding.span.begin; ++edit) {
      shift += std::ssize(edit->text) - edit->span.size();
    }
    finding.span.begin += shift;
  }
}

// Returns the errors in `after` that have no match in `before`. Two errors with the same code match
// if they have the same position (the node was renamed), the same node (the node was moved), or the
// same message (it was inlined).
std::vector<Finding> NewErrors(const std::vector<Finding>& before, std::vector<Finding> after) {
  const auto place = [](const Finding& each) { return std::pair(each.code, each.span.begin); };
  const auto owner = [](const Finding& each) {
    return std::tuple(each.code, each.function, each.node);
  };
  std::set<decltype(place(Finding()))> places;
  std::map<decltype(owner(Finding())), int> owners;
  std::map<std::pair<std::string_view, std::string_view>, int> messages;
  for (const Finding& error : before) {
    if (error.function) ++messages[{error.code, error.message}];
    places.insert(place(error));
    ++owners[owner(error)];
  }
  std::erase_if(after, [&](const Finding& error) {
    const bool same_owner = owners[owner(error)]-- > 0;
    const auto same_message = messages.find({error.code, error.message});
    return same_owner || places.contains(place(error)) ||
           (same_message != messages.end() && same_message->second-- > 0);
  });
  return after;
}

// Returns the count of `errors`, which must not be empty, and the first of them.
std::string DescribeErrors(const std::vector<Finding>& errors) {
  const Finding& error = errors.front();
  std::string where;
  if (error.node) where += " at node " + Quoted(*error.node);
  if (error.function) where += " in function " + Quoted(*error.function);
  return fmt::format("{}{}{}{}: {}", Counted(std::ssize(errors), "error"),
                     errors.size() > 1 ? "; the first is " : ": ", error.code, where,
                     error.message);
}

// A GraphDef cannot declare a custom op, as the meta graph that it is made from can.
bool IsAboutDeclaredOp(const Finding& error, const Model& model) {
  const auto declares = [&](const MetaGraph* meta_graph) {
    return std::ranges::any_of(meta_graph->declared_ops, [&](const auto& op) {
      return model.ops().Find(op.first) == nullptr &&
             error.message.find(Quoted(op.first)) != std::string::npos;
    });
  };
  return error.code == "unknown-op" && std::ranges::any_of(model.meta_graphs(), declares);
}

}  // namespace

Refactoring Checked(const Analysis& analysis, Refactoring result) {
  if (result.edits.empty() && !result.new_file) return result;

  const Options options = OptionsForChecking(analysis);
  Options new_options = options;
  if (result.binary != nullptr) new_options.binary = result.binary;
  if (result.new_file) new_options = OptionsForNewFile(new_options, result.new_file->kind);
  std::vector<Finding> errors =
      ErrorsIn(result.new_file ? result.new_file->text
                               : ApplyEdits(analysis.document().Text(), result.edits),
               new_options);
  std::erase_if(errors,
                [&](const Finding& each) { return IsAboutDeclaredOp(each, analysis.model()); });
  if (errors.empty()) return result;
  std::vector<Finding> old_errors = ErrorsIn(analysis.document().Text(), options);
  MoveThrough(result.edits, old_errors);
  std::vector<Finding> added = NewErrors(old_errors, errors);
  if (added.empty()) return result;

  const std::vector<Finding> uncovered =
      TakeUncovered(analysis.model(), NewErrors(errors, old_errors), added);
  if (!uncovered.empty()) {
    result.notes.push_back("behind an error that is now gone, the graph has " +
                           DescribeErrors(uncovered));
  }
  if (added.empty()) return result;
  throw UnsafeEdit("the edit would add " + DescribeErrors(added), std::move(result));
}

Refactoring Checked(const Analysis& analysis, EditSet& edits, std::vector<std::string> notes) {
  return Checked(analysis, {edits.Finish(), std::move(notes)});
}

Options OptionsForNewFile(Options options, FileKind kind) {
  options.kind = kind;
  // OpenCV reads no SavedModel, so its verdicts on the two files cannot be compared.
  options.dialect = Dialect::kTensorFlow;
  options.opencv_targets.clear();
  options.folder = nullptr;
  options.tags.clear();
  options.signature.clear();
  options.fetches.clear();
  options.required_fetches.clear();
  return options;
}

NewFile TakeResult(const Analysis& analysis, Refactoring& result) {
  if (result.new_file) return std::move(*result.new_file);
  const Document& document = analysis.document();
  return {document.kind(), ApplyEdits(document.Text(), std::move(result.edits))};
}

std::vector<Finding> FindingsAfter(const Analysis& analysis, const std::vector<TextEdit>& edits) {
  return FindingsIn(ApplyEdits(analysis.document().Text(), edits), OptionsForChecking(analysis));
}

void RequireSoundSyntax(const Document& document) {
  for (const Block* block : document.blocks()) {
    if (!block->damaged) continue;
    const Tree tree = document.Parse(*block);
    const Span span = tree.problems.empty() ? document.SpanOf(*block) : tree.problems.front().span;
    throw Refusal(fmt::format("line {} has a syntax error, which may hide an edge; fix it first",
                              LineOf(document, span.begin)));
  }
}

uint32_t LineOf(const Document& document, Offset offset) {
  return document.PositionOf(offset, ColumnUnit::kByte).line + 1;
}

}  // namespace graphdef::refactor
