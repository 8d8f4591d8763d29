#include "server/cli/graph_options.h"

#include <fmt/core.h>

#include "core/analysis/wrong_kind.h"
#include "core/document/file_kind.h"
#include "core/support/input_error.h"
#include "server/io/files.h"

namespace graphdef {

void ApplyWeightsOption(const Arguments& arguments, InputText& source) {
  Options& options = source.options;
  if (!arguments.Has("--weights") || options.dialect || source.origin.binary) return;
  const FileKind kind = options.kind ? *options.kind : GuessKind(source.text).kind;
  if (kind == FileKind::kGraph) options.dialect = Dialect::kOpenCv;
}

std::optional<std::string> CheckGraphOptions(const Arguments& arguments, const Origin& origin,
                                             const Analysis& analysis) {
  const FileKind kind = analysis.document().kind();
  if (kind == FileKind::kForeign) {
    for (const char* option : {"--weights", "--dialect", "--fetch", "--target"}) {
      if (!arguments.Has(option)) continue;
      if (option == std::string_view("--target") && analysis.options().opencv_targets.empty())
        continue;
      if (option == std::string_view("--dialect") && arguments.Value(option) == "auto") continue;
      throw InputError(AboutFile(
          origin.name, fmt::format("{}; {} needs a graph",
                                   WhyForeign(analysis.document(), analysis.options()), option)));
    }
  }
  if (!arguments.Has("--weights") || analysis.dialect() == Dialect::kOpenCv) return std::nullopt;
  const std::string reason =
      analysis.options().dialect
          ? "the dialect is set to tensorflow"
          : fmt::format("OpenCV adds weights to a text GraphDef, and this is a {} {}",
                        origin.binary ? "binary" : "text", KindName(kind));
  return AboutFile(origin.name, "warning: --weights was not used: " + reason);
}

}  // namespace graphdef
