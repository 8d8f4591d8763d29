// `graphdef/view`: the picture for an editor's preview. docs/view.md describes the request.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <string>

#include "core/view/dot.h"
#include "core/view/neighbourhood.h"
#include "core/view/overview.h"
#include "core/view/subject.h"
#include "server/lsp/feature.h"

namespace graphdef::features {
namespace {

// Only this many findings are computed for a picture, because the editor requests one after every
// cursor move.
constexpr size_t kMostFindings = 2000;

size_t CountOr(const Json& params, std::string_view key, size_t fallback) {
  if (Member(params, key).is_null()) return fallback;
  const int64_t count = IntMember(params, key);
  if (count < 0) throw RpcError(ErrorCode::kInvalidParams, fmt::format("{} is negative", key));
  return count;
}

std::string_view StringOr(const Json& params, std::string_view key, std::string_view fallback) {
  return Member(params, key).is_null() ? fallback : StringMember(params, key);
}

Json ToJson(const OpenDocument& document, const Picture& picture, bool with_caption) {
  Json boxes = Json::array();
  for (const Box& box : picture.boxes) {
    boxes.push_back({{"kind", BoxKindName(box.kind)},
                     {"name", box.name},
                     {"message", box.message},
                     {"range", document.ToRange(box.span)}});
  }
  return {{"dot", ToDot(picture, with_caption)},
          {"caption", picture.caption},
          {"boxes", std::move(boxes)},
          {"focus", picture.focus ? Json(*picture.focus) : Json()}};
}

Json View(Session& session, const Json& params) {
  const std::string_view mode = StringOr(params, "mode", "neighbourhood");
  if (mode != "neighbourhood" && mode != "overview") {
    throw RpcError(ErrorCode::kInvalidParams, R"(mode must be "neighbourhood" or "overview")");
  }
  const size_t depth = CountOr(params, "depth", kDefaultDepth);
  const size_t max_boxes = CountOr(params, "maxBoxes", kDefaultMaxBoxes);
  const bool with_caption = Member(params, "withCaption") == true;

  OpenDocument& document = session.DocumentOf(params);
  Analysis& analysis = document.analysis();
  if (!analysis.RunPendingPasses(Analysis::Stage::kShapes, session.interrupt()))
    throw Interrupted();
  const Subject subject = Member(params, "position").is_null()
                              ? DefaultSubject(analysis.model())
                              : SubjectAt(analysis.model(), document.Cursor(params));
  if (subject.scope == nullptr) return nullptr;

  const Report report = analysis.Diagnose(kMostFindings);
  if (report.omitted > 0) session.ReportLimit(document, kMostFindings, "findings in a picture");
  if (mode == "neighbourhood" && subject.node != nullptr) {
    return ToJson(document,
                  DrawNeighbourhood(analysis, report.findings, *subject.node, depth, max_boxes),
                  with_caption);
  }
  const OverviewOptions options{.name_scope = StringOr(params, "nameScope", ""),
                                .focus = subject.node,
                                .max_boxes = max_boxes};
  return ToJson(document, DrawOverview(analysis, report.findings, *subject.scope, options),
                with_caption);
}

}  // namespace

extern const Feature kView{[](Registry& registry) {
  registry.Advertise("experimental.graphdefView", true);
  registry.OnLongRequest("graphdef/view", View);
}};

}  // namespace graphdef::features
