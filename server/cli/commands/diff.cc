// `diff`: what changed between two models.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/diff/weights.h"
#include "core/support/parallel.h"
#include "core/text/quote.h"
#include "server/cli/inspection.h"
#include "server/cli/output.h"
#include "server/diff/model.h"
#include "server/diff/report.h"
#include "server/io/checkpoint_files.h"
#include "server/io/git_files.h"

namespace graphdef::commands {
namespace {

// OLD or NEW: a path, or REVISION:PATH if no file has that name.
class DiffOperand {
 public:
  explicit DiffOperand(const std::string& argument) : argument_(argument), path_(argument) {
    const size_t colon = argument.find(':');
    std::error_code error;
    if (colon == std::string::npos || std::filesystem::exists(argument, error)) return;
    path_ = checkout_.emplace(argument.substr(0, colon), argument.substr(colon + 1)).path();
  }

  std::optional<Checkpoint> ReadAsCheckpoint() const { return ReadBareCheckpoint(path_); }

  DiffModel Load(const Arguments& arguments) const {
    InputText source = MapSource(arguments, path_);
    if (checkout_) {
      const std::filesystem::path file = source.origin.path;
      source.origin.name = file == path_ ? argument_ : (argument_ / file.filename()).string();
    }
    return LoadForDiff(std::move(source));
  }

 private:
  std::string argument_;
  std::string path_;
  std::optional<GitCheckout> checkout_;
};

std::vector<std::string> FailingAreas(const Arguments& arguments) {
  std::vector<std::string> all(diff::kAreaNames.begin(), diff::kAreaNames.end());
  if (!arguments.Has("--fail-on")) return all;
  all.insert(all.end(), {"breaking", "none"});
  const std::vector<std::string>& areas = arguments.Values("--fail-on");
  // An unset shell variable must not open the gate.
  for (const std::string& area : areas.empty() ? std::vector<std::string>{""} : areas) {
    if (std::ranges::count(all, area) == 0)
      throw InputError(fmt::format("--fail-on takes {}, not {}", Joined(all), Quoted(area)));
  }
  return areas;
}

void PrintDiff(const Arguments& arguments, const DiffReport& report) {
  const std::string format = arguments.Value("--format");
  if (format == "markdown") return Print(DiffAsMarkdown(report));
  if (format == "text") {
    for (const std::string& note : report.comparison.notes) PrintNote("note: " + note);
    return Print(DiffAsText(report, WantsColor()));
  }
  PrintJson(DiffAsJson(report.comparison, [&](bool is_new, Span span) -> OrderedJson {
    const ReportedFile& file = is_new ? report.after : report.before;
    const Position position = file.position_of(span.begin);
    return {{"path", file.name}, {"line", position.line + 1}, {"column", position.column + 1}};
  }));
}

DiffReport CompareOperands(const Arguments& arguments) {
  const DiffOperand before(arguments.Value("OLD"));
  const DiffOperand after(arguments.Value("NEW"));
  if (const auto olds = before.ReadAsCheckpoint(), news = after.ReadAsCheckpoint(); olds && news) {
    for (const auto& [name, checkpoint] : {std::pair("OLD", &*olds), std::pair("NEW", &*news)}) {
      const FolderFile& index = checkpoint->index_file;
      if (!index.is_readable()) {
        throw InputError(AboutFile(arguments.Value(name),
                                   fmt::format("{} {}", Quoted(index.name), index.problem)));
      }
    }
    return {{diff::CompareCheckpoints(*olds, *news, /*keys_may_move=*/false)},
            {arguments.Value("OLD")},
            {arguments.Value("NEW")}};
  }
  // The models are never freed, which saves time at exit.
  static DiffModel& new_model = *new DiffModel;
  static DiffModel& old_model = *new DiffModel;
  RunBoth(/*in_parallel=*/true, [&] { new_model = after.Load(arguments); },
          [&] { old_model = before.Load(arguments); });
  const std::string& signature = new_model.analysis->options().signature;
  if (arguments.Has("--signature") && !diff::HasSignature(old_model.compared, signature) &&
      !diff::HasSignature(new_model.compared, signature)) {
    throw InputError(fmt::format("neither model has the signature {}", Quoted(signature)));
  }
  diff::Comparison comparison = CompareModels(old_model, new_model);
  // The text may be mapped, and then it follows the file.
  for (const Origin* origin : {&old_model.origin, &new_model.origin}) {
    if (!origin->is_stdin() && origin->stamp.is_regular && StampOf(origin->path) != origin->stamp)
      throw InputError(AboutFile(origin->name, "it changed while it was being read"));
  }
  return {std::move(comparison), ReportedFileOf(old_model), ReportedFileOf(new_model)};
}

int RunDiff(const Arguments& arguments) {
  const std::vector<std::string> failing = FailingAreas(arguments);
  if (arguments.Value("OLD") == "-" && arguments.Value("NEW") == "-")
    throw InputError("only one of OLD and NEW can be stdin");
  const DiffReport report = CompareOperands(arguments);
  PrintDiff(arguments, report);
  const bool fails =
      std::ranges::any_of(report.comparison.changes, [&](const diff::Change& change) {
        return std::ranges::count(failing, diff::NameOf(change.area)) > 0 ||
               (change.breaks_clients && std::ranges::count(failing, "breaking") > 0);
      });
  return fails ? kExitFindings : kExitClean;
}

}  // namespace

extern const Command kDiff{[](Verbs& verbs) {
  verbs.Add("diff", "Show what changed between two models", RunDiff)
      .Positional("OLD",
                  "A graph, a SavedModel folder or a checkpoint; REVISION:PATH takes it from git")
      .Positional("NEW", "The model to compare it with")
      .Choice("--format", {"text", "json", "markdown"}, "How to print the changes")
      .ListOption("--fail-on", "AREA,...",
                  "Exit with 1 only for changes in signature, graph, weights or other, for those "
                  "that are breaking, or for none")
      .ReadsGraphs()
      .Details(
          "Nodes are paired by structure, so generated names, order, encoding and debug info make "
          "no difference. The exit status is 1 if anything changed.")
      .Example("diff export/1 export/2")
      .Example("diff --fail-on signature --format markdown origin/main:export export");
}};

}  // namespace graphdef::commands
