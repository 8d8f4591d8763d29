#include "server/cli/graph_options.h"

#include <fmt/core.h>

#include "core/analysis/wrong_kind.h"
#include "core/document/file_kind.h"
#include "core/support/input_error.h"
#include "server/io/files.h"

namespace graphdef {
namespace {

// Checks the options of a graph for OpenCV that only TensorFlow's rules read.
std::optional<std::string> CheckTensorFlowOptions(const Arguments& arguments, const Origin& origin,
                                                  const Options& options) {
  const bool has_target = arguments.Has("--target") && !options.targets.empty();
  for (const char* option : {"--weights", "--dialect"}) {
    if (!has_target || !arguments.Has(option)) continue;
    throw InputError(fmt::format(
        "--target names TensorFlow, but {} selects OpenCV; check the graph once for each", option));
  }
  if (!has_target && !arguments.Has("--device")) return std::nullopt;
  return AboutFile(origin.name,
                   fmt::format("warning: {} was not used: the graph is checked for OpenCV; "
                               "--dialect tensorflow checks it for TensorFlow",
                               has_target ? "--target" : "--device"));
}

}  // namespace

void ApplyWeightsOption(const Arguments& arguments, InputText& source) {
  Options& options = source.options;
  if (!arguments.Has("--weights") || options.dialect || source.origin.binary) return;
  const FileKind kind = options.kind ? *options.kind : GuessKind(source.view()).kind;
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
  if (analysis.dialect() == Dialect::kOpenCv)
    return CheckTensorFlowOptions(arguments, origin, analysis.options());
  if (!arguments.Has("--weights")) return std::nullopt;
  const std::string reason =
      analysis.options().dialect
          ? "the dialect is set to tensorflow"
          : fmt::format("OpenCV adds weights to a text GraphDef, and this is a {} {}",
                        origin.binary ? "binary" : "text", KindName(kind));
  return AboutFile(origin.name, "warning: --weights was not used: " + reason);
}

}  // namespace graphdef
