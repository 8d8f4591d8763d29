#include <map>

#include "core/rules/rule_kit.h"
#include "core/syntax/field_checks.h"

namespace graphdef::rules {
namespace {

// Those inside a block are the parser's to find.
void CheckContainer(const Container& container, RuleContext& context) {
  const Scope* scope = context.model().ScopeOf(container);
  const Function* function = scope != nullptr ? scope->function : nullptr;
  std::map<std::pair<const FieldInfo*, std::string>, Span> seen;
  for (const Block* block : context.model().FieldsOf(container)) {
    const FieldInfo* info = block->field();
    if (info == nullptr || (info->repeated && !info->is_map)) continue;
    context.interrupt().Poll();
    const Tree tree = context.document().Parse(*block);
    const Field field = tree.field();
    if (field.kind() == ValueKind::kMissing || (info->is_map && tree.damaged)) continue;
    if (!info->is_map) {
      if (const auto it = seen.find({info, ""}); it != seen.end()) {
        context
            .Report(function, field.name_span(),
                    fmt::format("\"{}\" is given twice, but holds one value", info->name))
            .WithNote(it->second, "the first is here");
      } else if (CountsAsSet(field)) {
        seen[{info, ""}] = field.name_span();
      }
      continue;
    }
    const Span key = field.Child("key") ? field.Child("key").value_span() : field.name_span();
    const auto [it, is_new] = seen.try_emplace({info, MapKey(field)}, key);
    if (is_new) continue;
    Finding& finding =
        context.Report(function, it->second, IgnoredEntryMessage(info->name, it->first.second));
    finding.As(Severity::kWarning).WithNote(key, "this entry replaces it");
    if (info->name == "attr") finding.code = "duplicate-attr";
    it->second = key;
  }
}

}  // namespace

extern const Rule kDuplicateField{
    .code = "duplicate-field",
    .summary = "A field that holds one value is given twice.",
    .explanation =
        "So are two members of one `oneof`, such as `i` and `f` in an attr's value. A "
        "repeated key in a map such as `ret` or `signature_def` is a warning: the last entry "
        "silently replaces the others.",
    .example = R"(versions { producer: 27 }
versions { min_consumer: 12 }
)",
    .for_opencv = true,
    .check_container = CheckContainer,
};

}  // namespace graphdef::rules
