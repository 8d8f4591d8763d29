#include "server/cli/lint/lint_file.h"

#include <fmt/core.h>

#include <exception>
#include <memory>
#include <new>
#include <optional>
#include <utility>
#include <vector>

#include "core/document/file_kind.h"
#include "core/features/safe_fixes.h"
#include "server/cli/configuration.h"
#include "server/cli/file_names.h"
#include "server/cli/graph_options.h"
#include "server/cli/lint/render.h"
#include "server/io/files.h"

namespace graphdef::lint {
namespace {

void NoteBinary(const Origin& origin, FileKind kind, FileResult& result) {
  const std::string name = PrintablePath(origin.name);
  if (HasTextName(origin.name)) {
    result.notes.push_back(
        fmt::format("{}: note: in spite of its name this is a binary {}, and was checked as one; "
                    "`graphdef-ls convert` converts it to text",
                    name, KindName(kind)));
  }
  if (origin.event_graphs > 1) {
    result.notes.push_back(
        fmt::format("{}: note: of the {} graphs in this event file, only the last was checked",
                    name, origin.event_graphs));
  }
  if (!origin.loss.empty()) {
    result.notes.push_back(fmt::format("{}: note: {} was not checked", name, origin.loss));
  }
}

std::unique_ptr<FixedText> Check(const LintJob& job, InputText& source, FileResult& result) {
  auto checked = std::make_unique<FixedText>();
  if (!job.arguments.Has("--fix")) {
    checked->analysis = std::make_unique<Analysis>(
        source.mapped != nullptr ? source.mapped
                                 : std::make_shared<SourceText>(std::move(source.text)),
        std::move(source.options));
    checked->report = checked->analysis->CheckAll();
    if (source.mapped != nullptr && StampOf(source.origin.path) != source.origin.stamp) {
      throw InputError(AboutFile(source.origin.name, "it changed while it was being read"));
    }
    RequireUnchanged(source.origin);
    return checked;
  }
  *checked = ApplySafeFixes(std::move(source.text), std::move(source.options));
  std::vector<std::string> notes = checked->undone;
  if (checked->reached_limit) notes.emplace_back(kFixLimitMessage);
  for (const std::string& note : notes) {
    result.notes.push_back(fmt::format("{}: note: {}", PrintablePath(source.origin.name), note));
  }
  const Document& document = checked->analysis->document();
  if (source.origin.is_stdin()) {
    result.fixed_stdin = FullText(source.origin, document.Text());
  } else if (checked->fixes > 0) {
    WriteBack(source.origin, document.kind(), document.Text());
  }
  return checked;
}

InputText ReadGraph(const LintJob& job) {
  return job.arguments.Has("--fix") ? ReadSource(job.arguments, job.path)
                                    : MapSource(job.arguments, job.path);
}

// Reads the graph, and the files that a loader reads with it.
InputText ReadWithFolder(const LintJob& job) {
  if (!job.in_folder || !IsLoadedWithFolder(job.path)) return ReadGraph(job);
  std::optional<InputText> source;
  try {
    if (StampOf(job.path).is_regular) source = ReadGraph(job);
  } catch (const ForeignBinary&) {
    if (!IsSavedModelGraph(job.path)) throw;
  }
  // A SavedModel whose graph is missing or foreign is checked as an empty text, for
  // `missing-graph`.
  if (!source) {
    Configuration configuration = ConfigurationFor(job.arguments, job.path);
    source = {.origin = {.path = job.path, .name = job.path, .binary = HasBinaryName(job.path)},
              .options = std::move(configuration.options),
              .deny_warnings = configuration.deny_warnings};
  }
  source->options.folder =
      ReadModelFolder(job.path, source->options.verify_data, &job.progress).folder;
  return std::move(*source);
}

FileResult LintOrThrow(const LintJob& job) {
  InputText source = ReadWithFolder(job);
  const bool is_model = source.options.folder != nullptr && source.options.folder->is_saved_model;
  const Origin& origin = source.origin;
  // Skip a non-graph text file found in a folder: Unity and other tools use extensions such as
  // .meta for their own text files.
  if (!job.named && !is_model && !origin.binary && HasBinaryName(origin.name) &&
      GuessKind(source.view()).kind == FileKind::kForeign) {
    return {.tally = {.skipped = 1}};
  }
  FileResult result;
  std::unique_ptr<FixedText> checked = Check(job, source, result);
  const Document& document = checked->analysis->document();
  if (job.named) {
    const auto note = CheckGraphOptions(job.arguments, origin, *checked->analysis);
    if (note) result.notes.push_back(*note);
  }
  if (job.arguments.Has("--verify-data") && !job.in_folder && IsLoadedWithFolder(job.path)) {
    result.notes.push_back(PrintablePath(origin.name) +
                           ": note: only the graph was checked; name its folder to verify the "
                           "variables too");
  }
  if (origin.binary && document.size() > 0) NoteBinary(origin, document.kind(), result);
  if (document.size() == 0 && !is_model) {
    result.notes.push_back(PrintablePath(origin.name) + ": note: it is empty");
  }
  Render(job, origin, document, checked->report.findings, result);
  result.custom_rules = checked->analysis->options().custom_rules;

  Tally& tally = result.tally;
  tally.checked = 1;
  tally.foreign = document.kind() == FileKind::kForeign ? 1 : 0;
  tally.fixes = checked->fixes;
  if (source.deny_warnings) tally.denied = tally.findings[static_cast<size_t>(Severity::kWarning)];
  if (job.near_exit) [[maybe_unused]]
    const FixedText* left_to_the_system = checked.release();
  return result;
}

}  // namespace

void Tally::Add(const Tally& other) {
  for (size_t i = 0; i < findings.size(); ++i) findings[i] += other.findings[i];
  denied += other.denied;
  fixes += other.fixes;
  checked += other.checked;
  foreign += other.foreign;
  skipped += other.skipped;
}

FileResult LintFile(const LintJob& job) {
  try {
    return LintOrThrow(job);
  } catch (const ForeignBinary& error) {
    if (!job.named && HasBinaryName(job.path)) {
      return {.tally = {.skipped = 1}};
    }
    return {.failure = error.what()};
  } catch (const InputError& error) {
    return {.failure = error.what()};
  } catch (const std::bad_alloc&) {
    return {.failure = AboutFile(job.path, "out of memory")};
  } catch (const std::exception& error) {
    return {.failure = AboutFile(job.path, error.what())};
  }
}

}  // namespace graphdef::lint
