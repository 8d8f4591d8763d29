#include "server/cli/lint/render.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "core/support/parallel.h"

namespace graphdef::lint {
namespace {

// A finding that gets an entry of its own in the output.
struct OutputEntry {
  const Finding* finding = nullptr;
  std::vector<const Finding*> with_same_cause;  // The later findings that the entry covers.
  bool shows_help = false;
};

std::vector<OutputEntry> EntriesOf(const std::vector<Finding>& findings, const Format& format) {
  std::vector<OutputEntry> entries;
  entries.reserve(findings.size());
  std::map<std::tuple<std::string_view, Severity, std::string_view>, size_t> entry_of_cause;
  std::set<std::string_view> shown_help = {""};
  for (const Finding& finding : findings) {
    size_t index = entries.size();
    if (finding.has_shared_cause && format.append_same_cause != nullptr) {
      index = entry_of_cause.try_emplace({finding.code, finding.severity, finding.message}, index)
                  .first->second;
    }
    if (index == entries.size()) {
      const bool shows_help =
          format.append_help != nullptr && shown_help.insert(finding.help()).second;
      entries.push_back({&finding, {}, shows_help});
    } else {
      entries[index].with_same_cause.push_back(&finding);
    }
  }
  return entries;
}

void AppendOutputEntry(const Format& format, const LintedFile& file, const OutputEntry& entry,
                       std::string& out) {
  format.append(file, *entry.finding, out);
  if (!entry.with_same_cause.empty()) format.append_same_cause(file, entry.with_same_cause, out);
  if (entry.shows_help) format.append_help(file, entry.finding->help(), out);
}

}  // namespace

void Render(const LintJob& job, const Origin& origin, const Document& document,
            const std::vector<Finding>& findings, FileResult& result) {
  const std::vector<OutputEntry> entries = EntriesOf(findings, job.format);
  for (const OutputEntry& entry : entries)
    ++result.tally.findings.at(static_cast<size_t>(entry.finding->severity));
  const Fingerprints fingerprints = job.format.needs_fingerprints
                                        ? FingerprintsOf(findings, document, origin.binary)
                                        : Fingerprints();

  // The output is in chunks, which threads can write side by side.
  constexpr size_t kEntriesInChunk = 1024;
  constexpr size_t kChunksWorthThreads = 8;
  const size_t chunks = (entries.size() + kEntriesInChunk - 1) / kEntriesInChunk;
  struct alignas(kCacheLine) Chunk {
    std::string text;
  };
  std::array<Chunk, OrderedWork::kWindow> window;
  std::array<std::optional<LintedFile>, OrderedWork::kMaxThreads> files;
  const auto write = [&](size_t chunk, size_t thread) {
    std::optional<LintedFile>& file = files[thread];
    if (!file)
      file.emplace(
          LintedFile{origin, document, job.format.name(origin.name), job.color, fingerprints});
    std::string& text = window[chunk % window.size()].text;
    text.clear();
    const size_t end = std::min(entries.size(), (chunk + 1) * kEntriesInChunk);
    for (size_t i = chunk * kEntriesInChunk; i < end; ++i) {
      if (i > 0) text += job.format.separator;
      AppendOutputEntry(job.format, *file, entries[i], text);
    }
  };
  const auto deliver = [&](size_t chunk, bool is_written) {
    if (!is_written) write(chunk, 0);
    const std::string& text = window[chunk % window.size()].text;
    if (job.print) {
      job.print(text);
    } else {
      result.output.push_back(text);
    }
    return true;
  };
  RunInOrder(chunks >= kChunksWorthThreads, {chunks, write, deliver});
}

}  // namespace graphdef::lint
