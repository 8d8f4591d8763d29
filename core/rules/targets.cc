#include "core/rules/targets.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "core/text/quote.h"

namespace graphdef::rules {
namespace {

std::string JoinedWithAnd(std::vector<std::string> labels) {
  std::string last = std::move(labels.back());
  labels.pop_back();
  return labels.empty() ? last : Joined(labels, ", ", SIZE_MAX) + " and " + last;
}

// Returns the oldest of the target's releases that refuses, or null. `disputed` is set if another
// one accepts.
const Release* RefusingRelease(const Target& target,
                               const std::function<std::optional<bool>(const Release&)>& refuses,
                               bool& disputed) {
  const Release* refusing = nullptr;
  for (const std::shared_ptr<const Release>& release : target.releases) {
    const std::optional<bool> answer = refuses(*release);
    if (answer == false) disputed = true;
    if (answer == true && refusing == nullptr) refusing = release.get();
  }
  return refusing;
}

}  // namespace

Finding& Refusal::Grade(Finding& finding) const {
  static constexpr Remedy kRetarget{
      .help =
          "`graphdef-ls edit retarget` rewrites what it can for the target, and lists the rest"};
  if (release != nullptr) finding.AsSharedCause();
  if (release != nullptr && finding.remedy == nullptr) finding.WithRemedy(kRetarget);
  return is_certain ? finding : finding.As(Severity::kWarning);
}

std::string Refusal::WayOut(std::string_view does, const ReleaseTest& accepts) const {
  if (release == nullptr) return "";
  const Release* earlier = nullptr;
  for (const std::shared_ptr<const Release>& other : BuiltinReleases()) {
    if (!accepts(*other)) continue;
    // The user's build lacks something that the built-in release of its own version has.
    if (other->name == release->name) return "";
    if (other->graph_def_version > release->graph_def_version)
      return fmt::format("; the first release that {} is {}", does, FirstVersionText(*other));
    earlier = other.get();
  }
  if (earlier == nullptr) return "";
  return fmt::format("; the last known release that {} is {}", does, earlier->name);
}

std::string Refusal::WayOut(std::string_view does, std::string_view op_name,
                            const std::function<bool(const OpDef&)>& accepts) const {
  return WayOut(does, [&](const Release& other) {
    const OpDef* def = other.FindOp(op_name);
    return def != nullptr && accepts(*def);
  });
}

std::optional<Refusal> FindRefusal(
    const Options& options, const std::function<std::optional<bool>(const Release&)>& refuses) {
  std::vector<std::string> certain;
  std::vector<std::string> doubtful;
  const Release* oldest = nullptr;
  for (const Target& target : options.targets) {
    bool disputed = false;
    const Release* refusing = RefusingRelease(target, refuses, disputed);
    if (refusing == nullptr) continue;
    if (oldest == nullptr || (!disputed && certain.empty())) oldest = refusing;
    (disputed ? doubtful : certain).push_back(target.label);
  }
  if (oldest == nullptr) return std::nullopt;
  Refusal refusal{.is_certain = !certain.empty(), .release = oldest};
  refusal.where =
      " in " + (certain.empty() ? "TensorFlow " + oldest->name : JoinedWithAnd(certain));
  if (!doubtful.empty()) refusal.where += ", and perhaps in " + JoinedWithAnd(doubtful);
  return refusal;
}

const OpDef* SignatureIn(const Release& release, const NodeType& type, const RuleContext& context) {
  if (type.origin == OpOrigin::kFunction) return type.op;
  if (const OpDef* op = release.FindOp(type.op_name)) return op;
  // A built-in release may be given the library of a custom op that the file declares. The user's
  // build was exported with its libraries.
  if (type.origin == OpOrigin::kDeclaredInFile) return release.is_users_build ? nullptr : type.op;
  return context.model().ops().IsCustomOp(type.op_name) ? type.op : nullptr;
}

std::optional<Refusal> FindRefusalOfOp(const NodeType& type, const RuleContext& context,
                                       const std::function<bool(const OpDef&)>& refuses) {
  if (context.options().targets.empty() || type.callee != nullptr)
    return refuses(*type.op) ? std::optional(Refusal{.op = type.op}) : std::nullopt;
  std::optional<Refusal> refusal =
      FindRefusal(context.options(), [&](const Release& release) -> std::optional<bool> {
        const OpDef* op = SignatureIn(release, type, context);
        return op != nullptr ? std::optional(refuses(*op)) : std::nullopt;
      });
  if (refusal) refusal->op = SignatureIn(*refusal->release, type, context);
  return refusal;
}

std::optional<RetypedInput> FindRetypedInput(const NodeType& type, const OpDef& other) {
  if (&other == type.op || !type.inputs.known || other.inputs.size() != type.inputs.args.size())
    return std::nullopt;
  for (size_t i = 0; i < other.inputs.size(); ++i) {
    const ArgDef& arg = other.inputs[i];
    const RetypedInput input{
        .arg = &arg,
        .expected = arg.type_attr.empty() ? arg.type : type.Type(arg.type_attr),
        .given = WithoutRef(type.inputs.args[i].type)};
    if (input.expected != DataType::kUnknown && input.given != DataType::kUnknown &&
        input.expected != input.given && type.inputs.args[i].count > 0)
      return input;
  }
  return std::nullopt;
}

}  // namespace graphdef::rules
