#include "server/cli/lint/run.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <optional>
#include <set>
#include <thread>
#include <utility>

#include "core/support/parallel.h"
#include "core/text/quote.h"
#include "server/cli/find_files.h"
#include "server/cli/lint/lint_file.h"
#include "server/cli/output.h"

namespace graphdef::lint {
namespace {

const Format& FormatNamed(std::string_view name) {
  if (name == "json") return kJsonFormat;
  if (name == "sarif") return kSarifFormat;
  return name == "github" ? kGithubFormat : kTextFormat;
}

std::string Summary(const Tally& tally) {
  constexpr std::string_view kNouns[] = {"error", "warning", "remark", "hint"};
  const auto counted = [](size_t count, std::string_view noun) {
    return Counted(static_cast<long long>(count), noun);
  };
  std::vector<std::string> counts;
  for (size_t i = 0; i < tally.findings.size(); ++i) {
    if (tally.findings[i] > 0) counts.push_back(counted(tally.findings[i], kNouns[i]));
  }
  std::string summary = fmt::format("Checked {}: {}.", counted(tally.checked, "file"),
                                    counts.empty() ? "no findings" : Joined(counts));
  if (tally.fixes > 0) summary += fmt::format(" Fixed {}.", counted(tally.fixes, "finding"));
  if (tally.foreign > 0) {
    summary += fmt::format(" {} held no TensorFlow graph, and got syntax checks only.",
                           counted(tally.foreign, "file"));
  }
  if (tally.skipped > 0) {
    summary += fmt::format(" Skipped {} of another kind.", counted(tally.skipped, "file"));
  }
  return summary;
}

// Prints each file's result as it is handed over.
class Printer {
 public:
  // `stream` receives the findings. It is stderr with `--fix -`, where the fixed text goes to
  // stdout.
  Printer(const Format& format, std::FILE* stream) : format_(format), stream_(stream) {
    if (format_.begin != nullptr) Write(format_.begin());
  }

  void AddFindings(std::string_view chunk) {
    has_findings_ = true;
    Write(chunk);
  }

  void Add(const FileResult& result) {
    if (!result.output.empty() && has_findings_) Write(format_.separator);
    for (const std::string& chunk : result.output) AddFindings(chunk);
    Print(result.fixed_stdin);
    for (const std::string& note : result.notes) PrintNote(note);
    // Print each failure once: a config file error gives the same message for every file it covers.
    if (!result.failure.empty() && summary_.failures.insert(result.failure).second) {
      PrintError(result.failure);
    }
    for (const CustomRule& rule : result.custom_rules)
      summary_.custom_rules.try_emplace(rule.code, rule);
    tally_.Add(result.tally);
  }

  int Finish(bool quiet) {
    if (format_.end != nullptr) Write(format_.end(summary_));
    if (!quiet && (tally_.checked > 0 || summary_.failures.empty())) {
      PrintNote((has_findings_ && &format_ == &kTextFormat ? "\n" : "") + Summary(tally_));
    }
    if (!summary_.failures.empty()) return kExitFailure;
    const size_t errors = tally_.findings[static_cast<size_t>(Severity::kError)];
    return errors + tally_.denied > 0 ? kExitFindings : kExitClean;
  }

 private:
  void Write(std::string_view text) {
    if (!text.empty()) std::fwrite(text.data(), 1, text.size(), stream_);
  }

  const Format& format_;
  std::FILE* stream_;
  bool has_findings_ = false;
  RunSummary summary_;
  Tally tally_;
};

// Shows how many files are done and how much of their weights is verified, if stderr is a terminal
// and the run has lasted over a second.
class Progress {
 public:
  void Show(size_t done, size_t total, const ReadProgress& weights) {
    if (!on_terminal_ || std::chrono::steady_clock::now() - start_ < std::chrono::seconds(1))
      return;
    std::fflush(stdout);
    fmt::print(stderr, "\r\x1b[KChecked {} of {} files", done, total);
    if (weights.total_bytes > 0) {
      fmt::print(stderr, ", and {} of {} MiB of weights", weights.read_bytes >> 20,
                 weights.total_bytes >> 20);
    }
    shown_ = true;
  }

  void Hide() {
    if (std::exchange(shown_, false)) std::fputs("\r\x1b[K", stderr);
  }

 private:
  const bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool shown_ = false;
};

void LintInParallel(const std::vector<LintJob>& jobs, size_t thread_count, Printer& printer) {
  std::mutex mutex;
  std::condition_variable finished;
  std::vector<std::optional<FileResult>> results(jobs.size());
  std::atomic<size_t> next = 0;
  std::atomic<size_t> done = 0;
  const auto work = [&] {
    for (size_t i = next++; i < jobs.size(); i = next++) {
      FileResult result = LintFile(jobs[i]);
      const std::lock_guard lock(mutex);
      results[i] = std::move(result);
      ++done;
      finished.notify_one();
    }
  };
  std::vector<std::thread> threads(thread_count);
  for (std::thread& thread : threads) thread = std::thread(work);

  Progress progress;
  for (std::optional<FileResult>& slot : results) {
    std::unique_lock lock(mutex);
    while (!slot) {
      progress.Show(done, jobs.size(), jobs.front().progress);
      finished.wait_for(lock, std::chrono::milliseconds(200));
    }
    const FileResult result = std::move(*slot);
    lock.unlock();
    progress.Hide();
    printer.Add(result);
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace

int Run(const Arguments& arguments) {
  const std::vector<std::string>& given = arguments.Values("PATH");
  const std::set<std::string_view> named(given.begin(), given.end());
  const bool fixes_stdin = arguments.Has("--fix") && named.contains("-");
  const std::string when = arguments.Value("--color");
  const bool color = when == "always" || (when == "auto" && !fixes_stdin && WantsColor());
  const Format& format = FormatNamed(arguments.Value("--format"));

  const FoundFiles found = FindFiles(arguments, given, Wanted::kTextAndBinary);
  size_t threads = arguments.Count("--jobs").value_or(0);
  if (threads == 0) threads = CoreCount();
  SetSpareCores(threads - std::min(threads, found.paths.size()));
  ReadProgress progress;
  std::vector<LintJob> jobs;
  jobs.reserve(found.paths.size());
  for (const std::string& path : found.paths) {
    jobs.push_back({arguments, format, color, path, named.contains(path),
                    found.in_folders.contains(path), progress,
                    /*near_exit=*/&path == &found.paths.back()});
  }

  Printer printer(format, fixes_stdin ? stderr : stdout);
  for (const std::string& failure : found.failures) printer.Add({.failure = failure});
  if (jobs.size() == 1 && !jobs[0].in_folder) {
    jobs[0].print = [&](std::string_view chunk) { printer.AddFindings(chunk); };
    printer.Add(LintFile(jobs[0]));
  } else if (!jobs.empty()) {
    LintInParallel(jobs, std::clamp<size_t>(threads, 1, jobs.size()), printer);
  }
  return printer.Finish(arguments.Has("--quiet"));
}

}  // namespace graphdef::lint
