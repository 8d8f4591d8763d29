// graphdef-ls inspect compat.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "core/inspect/compatibility.h"
#include "core/text/quote.h"
#include "server/cli/configuration.h"
#include "server/cli/graph_options.h"
#include "server/cli/inspection.h"
#include "server/cli/lint/format.h"
#include "server/cli/output.h"

namespace graphdef::commands {
namespace {

using Verdicts = std::vector<ReleaseVerdict>;

std::string LoadsName(Loads loads) {
  constexpr std::array kNames = {"yes", "warnings", "unknown", "no"};
  return kNames.at(static_cast<size_t>(loads));
}

// Returns the oldest and the newest release that load the model, or two nulls.
std::pair<const ReleaseVerdict*, const ReleaseVerdict*> LoadingRange(const Verdicts& verdicts) {
  std::pair<const ReleaseVerdict*, const ReleaseVerdict*> range;
  for (const ReleaseVerdict& verdict : verdicts) {
    if (verdict.is_loaded()) range = {range.first != nullptr ? range.first : &verdict, &verdict};
  }
  return range;
}

OrderedJson ObstaclesToJson(const ReleaseVerdict& verdict, const Document& document) {
  const auto or_null = [](const std::string& text) {
    return text.empty() ? OrderedJson() : OrderedJson(text);
  };
  OrderedJson list = OrderedJson::array();
  for (const auto& [first, op, attr, device, count] : verdict.obstacles) {
    const Position position = ShownPosition(document, first.span.begin);
    list.push_back({{"severity", SeverityName(first.severity)},
                    {"code", first.code},
                    {"op", or_null(op)},
                    {"attr", or_null(attr)},
                    {"device", or_null(device)},
                    {"count", count},
                    {"line", position.line + 1},
                    {"column", position.column + 1},
                    {"node", or_null(first.node.value_or(""))},
                    {"function", or_null(first.function.value_or(""))},
                    {"message", first.message}});
  }
  return list;
}

OrderedJson VerdictsToJson(const Verdicts& verdicts, const Document& document) {
  const auto version_of = [](const ReleaseVerdict* verdict) {
    return verdict != nullptr ? OrderedJson(verdict->version) : OrderedJson();
  };
  const auto [oldest, newest] = LoadingRange(verdicts);
  OrderedJson boundaries = OrderedJson::array();
  for (const ReleaseVerdict* verdict : Boundaries(verdicts)) boundaries.push_back(verdict->version);
  OrderedJson releases = OrderedJson::array();
  for (const ReleaseVerdict& verdict : verdicts) {
    releases.push_back({{"release", verdict.version},
                        {"loads", LoadsName(verdict.loads)},
                        {"causes", ObstaclesToJson(verdict, document)}});
  }
  return {{"oldest", version_of(oldest)},
          {"newest", version_of(newest)},
          {"boundaries", boundaries},
          {"releases", releases}};
}

void PrintReleaseTable(const Compatibility& result) {
  const auto cells = [&](size_t i) { return std::pair(result.cpu[i].loads, result.gpu[i].loads); };
  std::vector<std::vector<std::string>> rows = {{"TensorFlow", "CPU", "GPU"}};
  for (size_t begin = 0, end = 0; begin < result.cpu.size(); begin = end) {
    while (end < result.cpu.size() && cells(end) == cells(begin)) ++end;
    std::string versions = result.cpu[begin].version;
    if (end - begin > 1) versions += " to " + result.cpu[end - 1].version;
    rows.push_back({versions, LoadsName(cells(begin).first), LoadsName(cells(begin).second)});
  }
  PrintTable(rows);
}

// The obstacles of one release, as the rows of a table.
struct ObstacleTable {
  std::string heading;
  std::vector<std::vector<std::string>> rows;

  bool operator==(const ObstacleTable&) const = default;
};

// Joins the obstacles that differ only in their messages, which a table does not show. A refusing
// release keeps only its errors, and an unknown one its probable errors.
std::vector<Obstacle> ShownObstacles(const ReleaseVerdict& verdict) {
  std::vector<Obstacle> shown;
  std::map<std::array<std::string_view, 4>, size_t> index_of;
  for (const Obstacle& obstacle : verdict.obstacles) {
    if (verdict.loads == Loads::kNo && obstacle.first.severity != Severity::kError) break;
    if (verdict.loads == Loads::kUnknown && !obstacle.first.is_probable_error) continue;
    const auto [entry, is_new] = index_of.try_emplace(
        {obstacle.first.code, obstacle.op, obstacle.attr, obstacle.device}, shown.size());
    if (is_new) {
      shown.push_back(obstacle);
      continue;
    }
    Obstacle& joined = shown[entry->second];
    joined.count += obstacle.count;
    if (obstacle.first.span.begin < joined.first.span.begin) joined.first = obstacle.first;
  }
  return shown;
}

ObstacleTable TableOf(const ReleaseVerdict& verdict, const Input& input) {
  constexpr size_t kMaxRows = 20;
  const std::string refused = verdict.loads == Loads::kNo ? "Refused by " : "Probably refused by ";
  ObstacleTable table{.heading =
                          (verdict.is_loaded() ? "Warnings in " : refused) + verdict.version};
  for (const auto& [first, op, attr, device, count] : ShownObstacles(verdict)) {
    if (table.rows.size() == kMaxRows) {
      table.rows.push_back({"...", "see --format json"});
      break;
    }
    std::vector<std::string> place;
    if (!input.origin.binary) {
      place.push_back(fmt::format(
          "line {}", ShownPosition(input.analysis.document(), first.span.begin).line + 1));
    }
    if (first.node || first.function) place.push_back(lint::PlaceByName(first));
    table.rows.push_back({std::string(first.code),
                          Printable(op + device) + (attr.empty() ? "" : "." + Printable(attr)),
                          Counted(static_cast<long long>(count), "place"), Joined(place)});
  }
  return table;
}

std::vector<ObstacleTable> TablesOf(const Verdicts& verdicts, const Input& input) {
  std::vector<ObstacleTable> tables;
  for (const ReleaseVerdict* verdict : Boundaries(verdicts))
    tables.push_back(TableOf(*verdict, input));
  const auto doubtful =
      std::find_if(verdicts.rbegin(), verdicts.rend(), [](const ReleaseVerdict& verdict) {
        return verdict.loads == Loads::kUnknown && verdict.has_probable_error();
      });
  if (doubtful != verdicts.rend()) tables.push_back(TableOf(*doubtful, input));
  const auto warned = std::ranges::find(verdicts.rbegin(), verdicts.rend(), Loads::kWithWarnings,
                                        &ReleaseVerdict::loads);
  if (warned != verdicts.rend()) tables.push_back(TableOf(*warned, input));
  return tables;
}

void PrintCompatAsText(const Compatibility& result, const Input& input) {
  PrintReleaseTable(result);
  const std::vector<ObstacleTable> cpu = TablesOf(result.cpu, input);
  const std::vector<ObstacleTable> gpu = TablesOf(result.gpu, input);
  const auto print = [](const ObstacleTable& table, std::string_view devices) {
    Print(fmt::format("\n{} on {}:\n", table.heading, devices));
    PrintTable(table.rows, "  ");
  };
  for (const ObstacleTable& table : cpu)
    print(table, std::ranges::count(gpu, table) > 0 ? "CPU and GPU" : "CPU");
  for (const ObstacleTable& table : gpu) {
    if (std::ranges::count(cpu, table) == 0) print(table, "GPU");
  }
  if (!cpu.empty() || !gpu.empty())
    Print("\n`graphdef-ls lint --target tensorflow@VERSION --device cpu|gpu` explains each.\n");
  if (!result.cpu.front().is_loaded() && result.cpu.back().is_loaded())
    Print("`graphdef-ls edit retarget --target tensorflow@VERSION` rewrites what it can.\n");
}

int InspectCompat(const Arguments& given) {
  Arguments arguments = given;
  arguments.values["--target"] = TargetVersions();
  InputText source = ReadSource(arguments, arguments.Value("FILE"));
  source.options.targets = {*BuiltinTarget(TargetVersions().back())};
  // A target of TensorFlow sets the dialect, but the user did not name these.
  source.options.dialect = ConfigurationFor(given, source.origin.name).options.dialect;
  ApplyWeightsOption(given, source);
  source.options.device.reset();
  source.options.severities.clear();
  source.options.custom_rules.clear();
  const Input input = OpenInput(std::move(source));
  MainGraph(input);
  if (input.analysis.dialect() == Dialect::kOpenCv) {
    throw InputError(AboutFile(input.origin.name,
                               "it is a graph for OpenCV, and this command compares releases of "
                               "TensorFlow; pass --dialect tensorflow to compare them anyway"));
  }
  const Compatibility result = CompatibilityOf(input.analysis);
  RequireUnchanged(input.origin);
  if (WantsJson(arguments)) {
    const Document& document = input.analysis.document();
    PrintJson({{"cpu", VerdictsToJson(result.cpu, document)},
               {"gpu", VerdictsToJson(result.gpu, document)}});
  } else {
    PrintCompatAsText(result, input);
  }
  const bool loads = std::ranges::any_of(result.cpu, &ReleaseVerdict::is_loaded) ||
                     std::ranges::any_of(result.gpu, &ReleaseVerdict::is_loaded);
  return loads ? kExitClean : kExitFindings;
}

}  // namespace

extern const Command kInspectCompat{[](Verbs& verbs) {
  AsksAboutGraph(verbs.Add("inspect compat",
                           "List the TensorFlow releases that load the model, on CPU and on GPU",
                           InspectCompat))
      .Details(
          "Every release is checked on both kinds of machine, whatever --target and --device say. "
          "The exit status is 1 if none loads the model.")
      .Example("inspect compat export/");
}};

}  // namespace graphdef::commands
