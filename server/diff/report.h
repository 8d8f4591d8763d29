// Writes a comparison as text, Markdown or JSON.
#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "core/diff/change.h"
#include "core/text/encoding.h"

namespace graphdef {

struct DiffModel;

// One of the two files. `position_of` is empty for a bare checkpoint, whose changes have no places.
struct ReportedFile {
  std::string name;
  std::function<Position(Offset)> position_of;
};
// Positions are those that `lint` reports. `model` must outlive the result.
ReportedFile ReportedFileOf(const DiffModel& model);

struct DiffReport {
  diff::Comparison comparison;
  ReportedFile before;
  ReportedFile after;
};

std::string DiffAsText(const DiffReport& report, bool color);
std::string DiffAsMarkdown(const DiffReport& report);

// Returns the members of a place that say where in the text it is.
using SpanToJson = std::function<nlohmann::ordered_json(bool is_new, Span span)>;
nlohmann::ordered_json DiffAsJson(const diff::Comparison& comparison, const SpanToJson& locate);

}  // namespace graphdef
