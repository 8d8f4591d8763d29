// What a rule reports.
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
  bool safe = false;  // it cannot change what the graph computes, so `lint --fix` applies it

  bool operator==(const Fix&) const = default;
};

// Messages are plain text on one line; the file's own words in them are made printable.
struct Finding {
  std::string_view code;  // views a Rule or the Options
  Severity severity = Severity::kError;
  bool unnecessary = false;  // editors fade the span
  Span span;
  std::string message;
  std::optional<std::string> node;      // decoded, so it may hold any bytes
  std::optional<std::string> function;  // likewise
  std::vector<Note> notes;
  std::vector<Fix> fixes;

  Finding& As(Severity level);
  Finding& WithNote(Span where, std::string text);
  Finding& WithFix(Fix fix);
  bool operator==(const Finding&) const = default;
};

}  // namespace graphdef
