// The result type, the error type and the checks that all refactors share.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/rewrite/edit_set.h"
#include "core/support/input_error.h"

namespace graphdef::refactor {

// A result that is not a change to the edited file, such as the frozen graph of a SavedModel.
struct NewFile {
  FileKind kind = FileKind::kGraph;
  std::string text;
};

struct Refactoring {
  std::vector<TextEdit> edits;     // sorted by position; empty if there is nothing to change
  std::vector<std::string> notes;  // messages for the user, safe to print to a terminal
  // Messages about what the edits remove that the user may still need. An editor shows them, and
  // asks, before it applies the edits.
  std::vector<std::string> warnings;
  // True if the edits are sound, but errors remain that the refactor was asked to remove.
  bool leaves_errors = false;
  // What the handles in the result refer to, if the document's own binary file is not enough.
  std::shared_ptr<const ByteSource> binary;
  std::optional<NewFile> new_file;  // If it is set, there are no edits.
};

// Thrown when a refactor's arguments are valid, but applying it would break the graph.
struct Refusal : InputError {
  using InputError::InputError;
};

// A refusal that the user may override, so it carries the finished result.
struct UnsafeEdit : Refusal {
  UnsafeEdit(const std::string& reason, Refactoring refused)
      : Refusal(reason), result(std::make_shared<const Refactoring>(std::move(refused))) {}

  std::shared_ptr<const Refactoring> result;
};

// Lints the edited text; every refactor calls this last. Throws UnsafeEdit if the edits would add
// an error. An error that an earlier one only hid is not added, and gets a note.
Refactoring Checked(const Analysis& analysis, Refactoring result);
Refactoring Checked(const Analysis& analysis, EditSet& edits, std::vector<std::string> notes = {});

// Returns the options that hold for a NewFile of this kind, given those of the edited file.
Options OptionsForNewFile(Options options, FileKind kind);

// Returns the whole file that `result` makes, and leaves `result` without its text.
NewFile TakeResult(const Analysis& analysis, Refactoring& result);

// Returns the findings of the text after `edits`, whatever rules the user has turned off.
std::vector<Finding> FindingsAfter(const Analysis& analysis, const std::vector<TextEdit>& edits);

// Throws Refusal if the document has a syntax error that may have hidden a node's input.
void RequireSoundSyntax(const Document& document);

// Returns the number of the line that contains `offset`, counted from 1.
uint32_t LineOf(const Document& document, Offset offset);

}  // namespace graphdef::refactor
