#include "server/cli/write_output.h"

#include "core/support/input_error.h"
#include "server/cli/output.h"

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
  if (!WouldReplace(path, input.path)) return;
  throw InputError(
      AboutFile(path, "not written: the output would replace the input; name another file"));
}

}  // namespace graphdef
