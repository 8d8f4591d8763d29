#include "core/rules/remedies.h"

#include <algorithm>

#include "core/rules/rule.h"

namespace graphdef {

const Remedy* RemedyOf(const Finding& finding, const Options& options) {
  static constexpr Remedy kSafeFix{.help = "`graphdef-ls lint --fix` corrects this"};
  // A caller that asks for the fixes offers or applies them itself.
  if (!options.fixes && std::ranges::any_of(finding.fixes, &Fix::safe)) return &kSafeFix;
  if (finding.remedy != nullptr || finding.is_limit_notice) return finding.remedy;
  const Rule* rule = FindRule(finding.code);
  return rule != nullptr ? &rule->remedy : nullptr;
}

}  // namespace graphdef
