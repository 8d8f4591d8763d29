// A Finding is one diagnostic from a lint rule, with its notes and suggested fixes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/text/span.h"

namespace graphdef {

enum class Severity : uint8_t { kError, kWarning, kInfo, kHint };

std::string_view SeverityName(Severity severity);
std::optional<Severity> SeverityFromName(std::string_view name);

struct Note {
  Span span;
  std::string message;

  bool operator==(const Note&) const = default;
};

struct Fix {
  std::string title;
  std::vector<TextEdit> edits;
  // True if the fix may be applied unseen, by `lint --fix` or on save. Such a fix makes no guess,
  // cannot change what the graph computes, and keeps every comment with its field.
  bool safe = false;

  bool operator==(const Fix&) const = default;
};

// The way out of a finding, where that is more than an edit on the spot. Findings point to it, so
// it must have static storage.
struct Remedy {
  std::string_view help;  // One line of plain text, without a full stop.
  // If an `edit` command is the remedy, these are the title of its code action, its name, and the
  // choice to pass, as in `edit strip --devices`.
  std::string_view action;
  std::string_view refactor;
  std::string_view choice;
};

// One diagnostic. Its messages are single lines of plain text, in which anything quoted from the
// user's file has its unprintable characters escaped.
struct Finding {
  // The rule's code. The string is owned by a Rule, or by the Options for a custom rule.
  std::string_view code;
  Severity severity = Severity::kError;
  bool unnecessary = false;  // True if the span is unused code, which editors show faded.
  // True if the finding reports no fault, only that a limit left something unchecked.
  bool is_limit_notice = false;
  // True if all findings with this code and message have one cause, such as an op that is too new.
  // The command line's text output lists them as one entry.
  bool has_shared_cause = false;
  // True for a warning that would be an error if the release's facts were not borrowed from
  // another.
  bool is_probable_error = false;
  Span span;
  std::string message;
  // The names of the node and function that contain the finding. Escape sequences are already
  // decoded, so the names may contain arbitrary bytes.
  std::optional<std::string> node;
  std::optional<std::string> function;
  std::vector<Note> notes;
  std::vector<Fix> fixes;
  // If the rule leaves this null, Analysis::Diagnose fills in the rule's own remedy.
  const Remedy* remedy = nullptr;

  Finding& As(Severity level);
  // Makes this the notice of a limit: an info, whatever severity its rule is configured to have.
  Finding& AsLimitNotice();
  Finding& AsSharedCause();
  Finding& WithNote(Span where, std::string text);
  Finding& WithFix(Fix fix);
  Finding& WithRemedy(const Remedy& way_out);
  std::string_view help() const { return remedy != nullptr ? remedy->help : ""; }
  bool operator==(const Finding&) const = default;
};

// Returns the message and its help line, for a place that shows each finding by itself.
std::string MessageWithHelp(const Finding& finding);

}  // namespace graphdef
