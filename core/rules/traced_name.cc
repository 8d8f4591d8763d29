#include "core/rules/traced_name.h"

#include <re2/re2.h>

namespace graphdef::rules {

bool IsTracedName(std::string_view function) {
  static const RE2 kTraced(
      R"(^__(inference|forward|backward)_|(body|cond|true|false|branch\d+)_\d+(_|$))", RE2::Latin1);
  return RE2::PartialMatch(re2::StringPiece(function.data(), function.size()), kTraced);
}

bool IsLeftOutOfFile(std::string_view callee, const Model& model) {
  return model.document().kind() == FileKind::kFunction && IsTracedName(callee);
}

}  // namespace graphdef::rules
