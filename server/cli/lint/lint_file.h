// Linting one file. Several threads do this at once, so nothing here prints.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "server/cli/command.h"
#include "server/cli/lint/format.h"

namespace graphdef::lint {

struct Tally {
  std::array<size_t, 4> findings = {};  // by Severity
  size_t denied = 0;                    // warnings that fail the run
  size_t fixes = 0;
  size_t checked = 0;
  size_t foreign = 0;  // among the checked
  size_t skipped = 0;  // binary files that a folder holds, and that are no graphs

  void Add(const Tally& other);
};

struct FileResult {
  std::vector<std::string> output;  // the findings, in pieces to be printed in turn
  std::vector<std::string> notes;   // for stderr
  std::string failure;              // why the file could not be checked
  std::string fixed_stdin;
  Tally tally;
};

struct LintJob {
  const Arguments& arguments;
  const Format& format;
  bool color = false;
  std::string path;
  bool named = false;      // by the user, and not found in a folder
  bool near_exit = false;  // so memory need not be freed
};

FileResult LintFile(const LintJob& job);

}  // namespace graphdef::lint
