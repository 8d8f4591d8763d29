#include "server/diff/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

#include "core/document/unfolding.h"
#include "core/features/support/card.h"
#include "core/text/quote.h"
#include "server/diff/model.h"

namespace graphdef {
namespace {

using diff::Change;
using nlohmann::ordered_json;

// A comment on a pull request may have 65,536 characters.
constexpr size_t kMarkdownBytesPerArea = 14'000;
constexpr size_t kMostUnfoldedChanges = 10;

constexpr std::array<std::string_view, 4> kAreaTitles = {"Signature", "Graph", "Weights", "Other"};

std::span<const Change> ChangesIn(const diff::Comparison& comparison, size_t area) {
  const auto bound = [&](size_t index) {
    return std::ranges::lower_bound(comparison.changes, static_cast<diff::Area>(index), {},
                                    &Change::area);
  };
  return {bound(area), bound(area + 1)};
}

std::string Verdict(const diff::Comparison& comparison) {
  if (comparison.changes.empty()) return "No changes.";
  std::vector<std::string> counts;
  for (size_t area = 0; area < kAreaTitles.size(); ++area) {
    if (const size_t count = ChangesIn(comparison, area).size(); count > 0)
      counts.push_back(fmt::format("{} {}", count, diff::kAreaNames[area]));
  }
  const bool breaks = std::ranges::any_of(comparison.changes, &Change::breaks_clients);
  return fmt::format("{} ({}). {}", Counted(std::ssize(comparison.changes), "change"),
                     Joined(counts),
                     breaks ? "Clients of the old model break."
                            : "Clients of the old model can call the new one.");
}

uint32_t LineOf(const ReportedFile& file, const diff::Place& place) {
  return file.position_of(place.span.begin).line + 1;
}

std::string Styled(bool color, std::string_view style, std::string_view text) {
  return color ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : std::string(text);
}

std::string MarkOf(const Change& change, bool color) {
  if (change.kind == "added") return Styled(color, "32", "+");
  return change.kind == "removed" ? Styled(color, "31", "-") : Styled(color, "33", "~");
}

std::string PlacesText(const DiffReport& report, const Change& change) {
  std::vector<std::string> places;
  const auto add = [&](const ReportedFile& file, const std::optional<diff::Place>& place) {
    if (place)
      places.push_back(fmt::format("{}:{}", PrintablePath(file.name), LineOf(file, *place)));
  };
  add(report.before, change.old_place);
  add(report.after, change.new_place);
  std::string text = Joined(places, " -> ");
  const std::optional<diff::Place>& last = change.new_place ? change.new_place : change.old_place;
  if (last && !last->name.function.empty()) text += ", in " + Printable(last->name.function);
  return text;
}

std::string MarkdownItem(const DiffReport& report, const Change& change) {
  std::vector<std::string> lines;
  if (change.old_place)
    lines.push_back(fmt::format("old line {}", LineOf(report.before, *change.old_place)));
  if (change.new_place)
    lines.push_back(fmt::format("new line {}", LineOf(report.after, *change.new_place)));
  return fmt::format("- {}{}{}\n", change.breaks_clients ? "**Breaks clients:** " : "",
                     CodeSpan(change.message), lines.empty() ? "" : " (" + Joined(lines) + ")");
}

ordered_json NameToJson(const diff::NodeName& name) {
  const auto or_null = [](const std::string& text) {
    return text.empty() ? ordered_json() : ordered_json(text);
  };
  return {{"node", or_null(name.node)}, {"function", or_null(name.function)}};
}

ordered_json PlaceToJson(const std::optional<diff::Place>& place, bool is_new,
                         const SpanToJson& locate) {
  if (!place) return nullptr;
  ordered_json json = locate(is_new, place->span);
  json.update(NameToJson(place->name));
  json["nodes"] = ordered_json::array();
  for (const diff::NodeName& name : place->nodes) json["nodes"].push_back(NameToJson(name));
  return json;
}

}  // namespace

ReportedFile ReportedFileOf(const DiffModel& model) {
  const Document& document = model.analysis->document();
  if (!model.origin.binary)
    return {model.origin.name,
            [&document](Offset offset) { return ShownPosition(document, offset); }};
  return {model.origin.name, [positions = UnfoldedPositions(document)](Offset offset) {
            return positions.PositionOf(offset);
          }};
}

std::string DiffAsText(const DiffReport& report, bool color) {
  std::string text;
  for (size_t area = 0; area < kAreaTitles.size(); ++area) {
    const std::span<const Change> changes = ChangesIn(report.comparison, area);
    if (changes.empty()) continue;
    text += Styled(color, "1", kAreaTitles[area]) + "\n";
    for (const Change& change : changes) {
      text += fmt::format("  {} {}{}\n", MarkOf(change, color), change.message,
                          change.breaks_clients ? Styled(color, "1;31", " (breaks clients)") : "");
      // A weight's name says more than the line of its handle.
      const std::string places =
          change.area != diff::Area::kWeights ? PlacesText(report, change) : "";
      if (!places.empty()) text += "    " + Styled(color, "2", places) + "\n";
    }
    text += "\n";
  }
  return text + Verdict(report.comparison) + "\n";
}

std::string DiffAsMarkdown(const DiffReport& report) {
  std::string text =
      fmt::format("### {} to {}\n\n{}\n", CodeSpan(PrintablePath(report.before.name)),
                  CodeSpan(PrintablePath(report.after.name)), Verdict(report.comparison));
  for (size_t area = 0; area < kAreaTitles.size(); ++area) {
    const std::span<const Change> changes = ChangesIn(report.comparison, area);
    if (changes.empty()) continue;
    std::string items;
    size_t shown = 0;
    while (shown < changes.size() && items.size() < kMarkdownBytesPerArea)
      items += MarkdownItem(report, changes[shown++]);
    if (shown < changes.size()) items += fmt::format("- and {} more\n", changes.size() - shown);
    if (changes.size() > kMostUnfoldedChanges && changes[0].area != diff::Area::kSignature) {
      items = fmt::format("<details><summary>{} changes</summary>\n\n{}\n</details>\n",
                          changes.size(), items);
    }
    text += fmt::format("\n#### {}\n\n{}", kAreaTitles[area], items);
  }
  for (const std::string& note : report.comparison.notes)
    text += fmt::format("\nNote: {}.\n", note);
  return text;
}

ordered_json DiffAsJson(const diff::Comparison& comparison, const SpanToJson& locate) {
  ordered_json changes = ordered_json::array();
  for (const Change& change : comparison.changes) {
    ordered_json json = {
        {"area", diff::NameOf(change.area)},
        {"kind", change.kind},
        {"message", change.message},
        {"layer", change.layer.empty() ? ordered_json() : ordered_json(change.layer)},
        {"breaking", change.breaks_clients},
        {"old", PlaceToJson(change.old_place, /*is_new=*/false, locate)},
        {"new", PlaceToJson(change.new_place, /*is_new=*/true, locate)}};
    if (const std::optional<diff::Distance>& distance = change.distance) {
      json["values"] = {{"elements", distance->elements},
                        {"changed", distance->changed},
                        {"no_longer_finite", distance->no_longer_finite},
                        {"largest_difference", distance->largest},
                        {"relative_difference",
                         distance->relative ? ordered_json(*distance->relative) : ordered_json()}};
    }
    changes.push_back(std::move(json));
  }
  return {{"changes", std::move(changes)}, {"notes", comparison.notes}};
}

}  // namespace graphdef
