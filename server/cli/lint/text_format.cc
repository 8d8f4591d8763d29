// Findings as a compiler prints them: a line that editors can parse, then the source, underlined.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "core/text/quote.h"
#include "server/cli/lint/format.h"
#include "server/io/files.h"

namespace graphdef::lint {
namespace {

// A line may be the whole file, so only this much of it is read and shown.
constexpr Offset kBytesBefore = 80;
constexpr Offset kBytesInAll = 160;

constexpr std::string_view kBold = "1";
constexpr std::string_view kFaint = "2";
constexpr std::string_view kNoteStyle = "1;36";

std::string_view StyleOf(Severity severity) {
  if (severity == Severity::kError) return "1;31";
  return severity == Severity::kWarning ? "1;33" : "1;34";
}

std::string Styled(const LintedFile& file, std::string_view style, std::string_view text) {
  return file.color ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : std::string(text);
}

bool IsInsideCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

std::string Shown(std::string_view source) {
  std::string spaced(source);
  for (size_t tab = spaced.find('\t'); tab != std::string::npos; tab = spaced.find('\t', tab)) {
    spaced.replace(tab, 1, "  ");
  }
  return Printable(spaced, SIZE_MAX);
}

struct Excerpt {
  std::string before;
  std::string marked;
  std::string after;
};

Excerpt ExcerptOf(const Document& document, Span span) {
  const Offset start = span.begin - std::min(span.begin, kBytesBefore);
  const std::string window = document.Text({start, start + kBytesInAll});
  std::string_view before = std::string_view(window).substr(0, span.begin - start);
  std::string_view rest = std::string_view(window).substr(before.size());

  const size_t line_start = before.find_last_of("\r\n");
  const bool cut_before = line_start == std::string_view::npos && start > 0;
  if (line_start != std::string_view::npos) before.remove_prefix(line_start + 1);
  while (cut_before && !before.empty() && IsInsideCharacter(before[0])) before.remove_prefix(1);

  size_t line_end = rest.find_first_of("\r\n");
  const bool cut_after =
      line_end == std::string_view::npos && start + window.size() < document.size();
  if (cut_after) {
    for (line_end = rest.size() - 1; line_end > 0 && IsInsideCharacter(rest[line_end]);) --line_end;
  }
  rest = rest.substr(0, line_end);

  const std::string_view marked = rest.substr(0, span.size());
  return {(cut_before ? "..." : "") + Shown(before), Shown(marked),
          Shown(rest.substr(marked.size())) + (cut_after ? "..." : "")};
}

// `heading` follows the place, and the source follows the heading.
void AppendEntry(const LintedFile& file, Span span, std::string_view named_place,
                 std::string_view style, std::string_view heading, std::string& out) {
  std::string place = file.shown_name;
  std::string number;
  if (!file.origin.binary) {
    const Position position = file.document.PositionOf(span.begin, ColumnUnit::kCharacter);
    number = std::to_string(position.line + 1);
    fmt::format_to(std::back_inserter(place), ":{}:{}", number, position.column + 1);
  } else if (!named_place.empty()) {
    place.append(": ").append(named_place);
  }
  const Excerpt excerpt = ExcerptOf(file.document, span);
  const size_t width = std::max<size_t>(CountColumns(excerpt.marked, ColumnUnit::kCharacter), 1);
  const size_t gutter = std::max<size_t>(number.size(), 5);
  fmt::format_to(
      std::back_inserter(out), "{}: {}\n{} {}{}{}\n{} {:{}}{}\n", Styled(file, kBold, place),
      heading, Styled(file, kFaint, fmt::format("{:>{}} |", number, gutter)), excerpt.before,
      excerpt.marked, excerpt.after, Styled(file, kFaint, std::string(gutter, ' ') + " |"), "",
      CountColumns(excerpt.before, ColumnUnit::kCharacter),
      Styled(file, style, "^" + std::string(width - 1, '~')));
}

void Append(const LintedFile& file, const Finding& finding, std::string& out) {
  const std::string_view style = StyleOf(finding.severity);
  AppendEntry(file, finding.span, file.origin.binary ? PlaceByName(finding) : "", style,
              fmt::format("{}: {} [{}]", Styled(file, style, SeverityName(finding.severity)),
                          Styled(file, kBold, finding.message), finding.code),
              out);
  for (const Note& note : finding.notes) {
    AppendEntry(file, note.span, "", kNoteStyle,
                fmt::format("{}: {}", Styled(file, kNoteStyle, "note"), note.message), out);
  }
}

}  // namespace

const Format kTextFormat{
    .name = [](const std::string& path) { return PrintablePath(path); },
    .append = Append,
    .separator = "\n",
};

}  // namespace graphdef::lint
