// Linting one file. Several threads do this at once, so only the warnings of a write are printed
// from here.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "server/cli/command.h"
#include "server/cli/lint/format.h"
#include "server/io/model_folder.h"

namespace graphdef::lint {

struct Tally {
  std::array<size_t, 4> findings = {};  // counts, indexed by Severity
  size_t denied = 0;                    // warnings that fail the run because of deny-warnings
  size_t fixes = 0;
  size_t checked = 0;
  size_t foreign = 0;  // checked files that held no TensorFlow graph
  size_t skipped = 0;  // files found in a folder that have a binary extension but are not graphs

  void Add(const Tally& other);
};

struct FileResult {
  std::vector<std::string> output;  // the formatted findings, in chunks to be printed in order
  std::vector<std::string> notes;   // for stderr
  std::string failure;              // why the file could not be checked
  std::string fixed_stdin;
  std::vector<CustomRule> custom_rules;
  Tally tally;
};

struct LintJob {
  const Arguments& arguments;
  const Format& format;
  bool color = false;
  std::string path;
  bool named = false;      // true if the user named the file, false if it was found in a folder
  bool in_folder = false;  // true if a folder holds it that the user named
  ReadProgress& progress;
  // True for the last file, whose memory is not freed because the process is about to exit.
  bool near_exit = false;
  // If set, each chunk of findings goes here as soon as it is ready, and not to FileResult::output.
  std::function<void(std::string_view)> print;
};

FileResult LintFile(const LintJob& job);

}  // namespace graphdef::lint
