// Findings as a compiler prints them: a line that editors can parse, then the source, underlined.
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "core/text/quote.h"
#include "server/cli/lint/format.h"
#include "server/cli/output.h"
#include "server/io/files.h"

namespace graphdef::lint {
namespace {

// A source excerpt is limited to these sizes, because a single line may be the whole file.
constexpr Offset kBytesBefore = 80;
constexpr Offset kBytesInAll = 160;
constexpr std::string_view kEllipsis = "...";

constexpr std::string_view kBold = "1";
constexpr std::string_view kFaint = "2";
constexpr std::string_view kNoteStyle = "1;36";

std::string_view StyleOf(Severity severity) {
  if (severity == Severity::kError) return "1;31";
  return severity == Severity::kWarning ? "1;33" : "1;34";
}

template <typename... Parts>
void AppendStyled(const LintedFile& file, std::string_view style, std::string& out,
                  const Parts&... parts) {
  if (file.color) out.append("\x1b[").append(style).append("m");
  (out.append(parts), ...);
  if (file.color) out.append("\x1b[0m");
}

bool IsLineEnd(char byte) { return byte == '\n' || byte == '\r'; }

bool IsInsideCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

std::string Shown(std::string_view source) {
  if (source.find('\t') == std::string_view::npos) return Printable(source, SIZE_MAX);
  std::string spaced(source);
  for (size_t tab = spaced.find('\t'); tab != std::string::npos; tab = spaced.find('\t', tab)) {
    spaced.replace(tab, 1, "  ");
  }
  return Printable(spaced, SIZE_MAX);
}

struct Excerpt {
  std::string line;
  size_t indent = 0;  // the column where the underline starts, in terminal cells
  size_t width = 0;
};

Excerpt ExcerptOf(const Document& document, Span span) {
  const Offset start = span.begin - std::min(span.begin, kBytesBefore);
  const std::string window = document.Text({start, start + kBytesInAll});
  std::string_view before = std::string_view(window).substr(0, span.begin - start);
  std::string_view rest = std::string_view(window).substr(before.size());

  const size_t line_start = before.rend() - std::find_if(before.rbegin(), before.rend(), IsLineEnd);
  const bool cut_before = line_start == 0 && start > 0;
  before.remove_prefix(line_start);
  while (cut_before && !before.empty() && IsInsideCharacter(before[0])) before.remove_prefix(1);

  size_t line_end = std::find_if(rest.begin(), rest.end(), IsLineEnd) - rest.begin();
  const bool cut_after = line_end == rest.size() && start + window.size() < document.size();
  if (cut_after) {
    for (line_end = rest.size() - 1; line_end > 0 && IsInsideCharacter(rest[line_end]);) --line_end;
  }
  rest = rest.substr(0, line_end);

  const std::string_view line(before.data(), before.size() + rest.size());
  Excerpt excerpt = {Shown(line)};
  const bool is_verbatim = excerpt.line == line;
  const auto width_of = [&](std::string_view part) {
    return is_verbatim ? TerminalWidth(part) : TerminalWidth(Shown(part));
  };
  excerpt.indent = width_of(before) + (cut_before ? kEllipsis.size() : 0);
  excerpt.width = std::max<size_t>(width_of(rest.substr(0, span.size())), 1);
  if (cut_before) excerpt.line.insert(0, kEllipsis);
  if (cut_after) excerpt.line += kEllipsis;
  return excerpt;
}

// A finding or one of its notes.
struct Entry {
  Span span;
  // The function and node, shown in place of a position for a binary file.
  std::string_view named_place;
  std::string_view label;
  std::string_view style;
  std::string_view message;
  std::string_view code;  // empty for a note
};

// Appends one entry to `out`. It avoids fmt::format for speed, as there may be a million entries.
void AppendEntry(const LintedFile& file, const Entry& entry, std::string& out) {
  std::string number;
  if (file.origin.binary) {
    AppendStyled(file, kBold, out, file.shown_name, entry.named_place.empty() ? "" : ": ",
                 entry.named_place);
  } else {
    const Position position = ShownPosition(file.document, entry.span.begin);
    number = std::to_string(position.line + 1);
    AppendStyled(file, kBold, out, file.shown_name, ":", number, ":",
                 std::to_string(position.column + 1));
  }
  AppendStyled(file, entry.style, out.append(": "), entry.label);
  if (entry.code.empty()) {
    out.append(": ").append(entry.message);
  } else {
    AppendStyled(file, kBold, out.append(": "), entry.message);
    out.append(" [").append(entry.code).append("]");
  }

  if (file.document.size() == 0) return out.push_back('\n');
  const Excerpt excerpt = ExcerptOf(file.document, entry.span);
  const size_t gutter = std::max<size_t>(number.size(), 5);
  AppendStyled(file, kFaint, out.append("\n"), std::string(gutter - number.size(), ' '), number,
               " |");
  out.append(" ").append(excerpt.line);
  AppendStyled(file, kFaint, out.append("\n"), std::string(gutter, ' '), " |");
  out.append(1 + excerpt.indent, ' ');
  AppendStyled(file, entry.style, out, "^", std::string(excerpt.width - 1, '~'));
  out += '\n';
}

void AppendText(const LintedFile& file, const Finding& finding, std::string& out) {
  AppendEntry(
      file,
      {finding.span, file.origin.binary ? PlaceByName(finding) : "", SeverityName(finding.severity),
       StyleOf(finding.severity), finding.message, finding.code},
      out);
  for (const Note& note : finding.notes)
    AppendEntry(file, {note.span, "", "note", kNoteStyle, note.message}, out);
  if (const std::optional<SourceLine> source = file.sources.Of(finding)) {
    AppendStyled(file, kNoteStyle, out.append("      = "), "note");
    out.append(": the node was made at ")
        .append(Printable(ToString(*source), SIZE_MAX))
        .append("\n");
  }
}

void AppendSameCause(const LintedFile& file, const std::vector<const Finding*>& others,
                     std::string& out) {
  const size_t limit = file.origin.binary ? 20 : 100;  // A name is longer than a line number.
  std::vector<std::string> places;
  for (const Finding* finding : std::span(others).first(std::min(others.size(), limit))) {
    const Position position = ShownPosition(file.document, finding->span.begin);
    places.push_back(file.origin.binary
                         ? PlaceByName(*finding)
                         : fmt::format("{}:{}", position.line + 1, position.column + 1));
  }
  AppendStyled(file, kNoteStyle, out.append("      = "), "note");
  out += fmt::format(": the same in {}: {}", Counted(std::ssize(others), "more place"),
                     Joined(places, file.origin.binary ? "; " : ", ", limit));
  out += others.size() > limit ? " and others, which --format json lists\n" : "\n";
}

void AppendHelp(const LintedFile& file, std::string_view help, std::string& out) {
  AppendStyled(file, kNoteStyle, out.append("      = "), "help");
  out.append(": ").append(help).append("\n");
}

}  // namespace

const Format kTextFormat{
    .name = [](const std::string& path) { return PrintablePath(path); },
    .append = AppendText,
    .append_same_cause = AppendSameCause,
    .append_help = AppendHelp,
    .separator = "\n",
};

}  // namespace graphdef::lint
