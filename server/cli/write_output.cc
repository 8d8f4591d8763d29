#include "server/cli/write_output.h"

#include <fmt/core.h>

#include <string_view>

#include "core/support/input_error.h"
#include "server/cli/output.h"
#include "server/io/write_saved_model.h"

namespace graphdef {
namespace {

void PrintWriteWarnings(const WriteWarnings& warnings) {
  for (const std::string& warning : warnings) PrintWarning(warning);
}

}  // namespace

void WriteOutput(const std::string& path, const FileContent& content) {
  PrintWriteWarnings(WriteFile(path, content));
}

void RewriteInput(const Origin& origin, const FileContent& content) {
  PrintWriteWarnings(RewriteFile(origin.path, origin.stamp, content));
}

void RefuseToReplaceInput(const std::string& path, const Origin& input) {
  const auto refuse = [&](const std::string& file, std::string_view description) {
    if (!WouldReplace(path, file)) return;
    throw InputError(AboutFile(
        path,
        fmt::format("not written: the output would replace {}; name another file", description)));
  };
  refuse(input.path, "the input");
  for (const std::string& file : input.configuration_files) {
    refuse(file, "the input's weights, op list or config file");
  }
  if (path != "-") RefuseToReplaceModelFile(input.path, path);
}

}  // namespace graphdef
