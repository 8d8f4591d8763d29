#include <algorithm>
#include <iterator>
#include <map>

#include "core/rules/rule_kit.h"
#include "core/syntax/field_checks.h"
#include "core/syntax/map_keys.h"

namespace graphdef::rules::duplicate_field {
namespace {

// Returns the fields that may repeat or be repeated by another. Only those need to be parsed.
std::vector<const Block*> PossibleDuplicates(std::span<const Block* const> fields) {
  const auto identity_of = [](const Block* block) {
    return std::pair(block->field_index, block->key_hash);
  };
  std::vector<const Block*> sorted;
  std::ranges::copy_if(fields, std::back_inserter(sorted), [](const Block* block) {
    return block->field() != nullptr && (!block->field()->repeated || block->field()->is_map);
  });
  std::vector<const Block*> found = sorted;
  std::ranges::sort(sorted, {}, identity_of);
  std::erase_if(found, [&](const Block* block) {
    const auto second = std::ranges::lower_bound(sorted, identity_of(block), {}, identity_of) + 1;
    return second == sorted.end() || identity_of(*second) != identity_of(block);
  });
  return found;
}

// Reports duplicates among the container's direct fields. The parser reports duplicates nested
// deeper, such as those inside a node.
void CheckContainer(const Container& container, RuleContext& context) {
  const Scope* scope = context.model().ScopeOf(container);
  const Function* function = scope != nullptr ? scope->function : nullptr;
  std::map<const FieldInfo*, Span> seen;
  MapKeys keys;
  for (const Block* block : PossibleDuplicates(context.model().FieldsOf(container))) {
    const FieldInfo* info = block->field();
    context.interrupt().Poll();
    const Tree tree = context.document().Parse(*block);
    const Field field = tree.field();
    if (field.kind() == ValueKind::kMissing || (info->is_map && tree.damaged)) continue;
    if (!info->is_map) {
      if (const auto it = seen.find(info); it != seen.end()) {
        context
            .Report(function, field.name_span(),
                    fmt::format("\"{}\" is given twice, but holds one value", info->name))
            .WithNote(it->second, "the first is here");
      } else if (CountsAsSet(field)) {
        seen[info] = field.name_span();
      }
      continue;
    }
    const std::optional<IgnoredEntry> ignored = keys.Add(field);
    if (!ignored) continue;
    const Problem& problem = ignored->problem;
    Finding& finding = context.Report(function, problem.span, problem.message);
    finding.As(Severity::kWarning).WithNote(*problem.related, "this entry replaces it");
    if (problem.kind == ProblemKind::kDuplicateAttr) finding.code = "duplicate-attr";
  }
}

}  // namespace

extern const Rule kRule{
    .code = "duplicate-field",
    .summary = "A field that holds one value is given twice.",
    .remedy = {.help = "remove the value that you do not mean"},
    .explanation =
        "Setting two members of one `oneof`, such as `i` and `f` in an attr's value, is also an "
        "error. A repeated key in a map such as `ret` or `signature_def` is a warning: the last "
        "entry silently replaces the others.",
    .example = R"(versions { producer: 27 }
versions { min_consumer: 12 }
)",
    .for_opencv = true,
    .check_container = CheckContainer,
};

}  // namespace graphdef::rules::duplicate_field
