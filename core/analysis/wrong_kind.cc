#include "core/analysis/wrong_kind.h"

#include <fmt/core.h>

#include "core/document/file_kind.h"
#include "core/syntax/lexer.h"

namespace graphdef {
namespace {

// The start of a text is enough to name it, and an editor asks after every edit.
std::string StartOf(const Document& document) { return document.Text({0, 64 << 10}); }

std::string WrongKindMessage(std::string_view actual, FileKind given, const Options& options) {
  if (!options.kind) {
    return fmt::format("the file is {}, but its proto-message comment names another message",
                       actual);
  }
  return fmt::format("the file is {}, but --kind or the kind setting says {}", actual,
                     KindName(given));
}

}  // namespace

std::optional<Finding> FindWrongKind(const Document& document, const Options& options) {
  const Block& first = *document.blocks().front();
  if (document.kind() == FileKind::kForeign || first.role != BlockRole::kField ||
      first.field() != nullptr) {
    return std::nullopt;
  }
  const std::string start = StartOf(document);
  if (!options.kind && !GuessKind(start).declared) return std::nullopt;
  const FileKind kind = GuessKindFromFields(start).kind;
  const std::string actual = kind == FileKind::kForeign ? std::string(DescribeForeignText(start))
                                                        : fmt::format("a {}", KindName(kind));
  if (kind == document.kind() || actual.empty()) return std::nullopt;
  return Finding{.code = "unknown-field",
                 .span = Lexer(document.TextOf(first)).Next().span,
                 .message = WrongKindMessage(actual, document.kind(), options)};
}

std::string WhyForeign(const Document& document, const Options& options) {
  const std::string start = StartOf(document);
  const FileKind kind = GuessKindFromFields(start).kind;
  std::string_view description = DescribeForeignText(start);
  if (start.find("calculator:") != std::string::npos) {
    description = "a MediaPipe graph";
  } else if (kind != FileKind::kForeign && (options.kind || GuessKind(start).declared)) {
    return WrongKindMessage(fmt::format("a {}", KindName(kind)), FileKind::kForeign, options);
  }
  if (description.empty()) return "it is not a TensorFlow graph";
  return fmt::format("it is not a TensorFlow graph, but {}", description);
}

}  // namespace graphdef
