#include <unordered_set>

#include "core/graph/returns.h"
#include "core/rules/rule_kit.h"

namespace graphdef::rules::function_return {
namespace {

void CheckValue(const Function& function, const Return& entry, const Ports& results,
                const ArgRange& output, RuleContext& context) {
  const Scope& scope = function.scope;
  const auto report = [&](const std::string& why) -> Finding& {
    return context.Report(
        &function, entry.value_span,
        fmt::format("output {} cannot return {}: {}", Quoted(entry.key), Quoted(entry.value), why));
  };
  InputSpelling spelling = ParseInput(entry.value, true);
  if (spelling.is_control) {
    report("a control dependency belongs in control_ret");
    return;
  }
  const Source source = Resolve(scope, spelling, context.instantiation);
  if (source.status == Source::kUnknowable) return;
  if (!source.found()) {
    Finding& finding = report(WhyUnresolved(source, spelling, scope));
    if (const std::string likely = LikelySpelling(source, spelling, scope); !likely.empty()) {
      finding.WithFix(ChangeTo(finding.span, likely));
    } else if (source.status == Source::kUnknownName) {
      const std::string name = context.suggester().NodeName(scope, spelling.name);
      spelling.name = name;
      Suggest(finding, context, scope, name, ToString(spelling));
    }
    return;
  }
  if (!results.known && output.def->is_list()) return;
  if (source.count != output.count) {
    report(fmt::format("the value is {}, but the output is declared as {}",
                       Counted(source.count, "tensor"), output.count));
    return;
  }
  if (source.node == nullptr && source.count > 1) {
    report("TensorFlow cannot return a list input directly; pass it through an IdentityN");
    return;
  }
  if (const DataType given = source.TypeAt(); output.def->is_ref && source.count > 0 &&
                                              given != DataType::kUnknown &&
                                              given == WithoutRef(given)) {
    report("the output is declared with is_ref, but the value is not a ref; remove is_ref");
    return;
  }
  const bool varies = output.types != nullptr ||
                      (source.count > 0 && source.ports->ArgAt(source.first)->types != nullptr);
  for (int64_t i = 0; i < (varies ? source.count : std::min<int64_t>(source.count, 1)); ++i) {
    const DataType given = WithoutRef(source.TypeAt(i));
    const DataType declared = WithoutRef(output.TypeAt(i));
    if (given == declared || given == DataType::kUnknown || declared == DataType::kUnknown)
      continue;
    report(fmt::format("the value is {}, but the output is declared as {}",
                       ShortDataTypeName(given), ShortDataTypeName(declared)))
        .WithNote(context.SignatureSpan(function, "output_arg", &output - results.args.data()),
                  "the output is declared here");
    return;
  }
}

// Checks that the declared outputs match the keys of `ret` (or `control_ret`). A misspelt key is
// reported once, at the key, and not again as an output without an entry.
void CheckKeys(const Function& function, const std::vector<std::string_view>& declared,
               const std::vector<Return>& returns, bool control, RuleContext& context) {
  const std::string_view field = control ? "control_ret" : "ret";
  const std::string_view part = control ? "control_output" : "output_arg";
  const Severity of_missing = control ? Severity::kWarning : Severity::kError;
  const std::unordered_set<std::string_view> names(declared.begin(), declared.end());
  std::unordered_set<std::string_view> missing = names;
  for (const Return& entry : returns) {
    if (entry.is_control != control) continue;
    if (entry.block->damaged) return;
    missing.erase(entry.key);
  }
  for (const Return& entry : returns) {
    if (entry.is_control != control || entry.superseded || names.contains(entry.key)) continue;
    const std::string_view meant = missing.size() == 1 ? *missing.begin() : "";
    Finding& finding = context.Report(
        &function, entry.key_span,
        fmt::format("the signature has no {} {}{}", part, Quoted(entry.key), DidYouMean(meant)));
    finding.As(meant.empty() ? Severity::kWarning : of_missing);
    if (meant.empty()) continue;
    finding.WithFix(ChangeTo(entry.key_span, meant));
    missing.clear();
  }

  for (size_t i = 0; i < declared.size(); ++i) {
    if (missing.erase(declared[i]) == 0) continue;
    context
        .Report(&function, context.SignatureSpan(function, part, i),
                fmt::format("{} {} has no {} entry", part, Quoted(declared[i]), field))
        .As(of_missing);
  }
}

void CheckScope(const Scope& scope, RuleContext& context) {
  if (scope.function == nullptr || scope.function->signature_damaged) return;
  const Function& function = *scope.function;
  const std::vector<Return> returns = ReturnsOf(function);
  const Ports& results =
      context.instantiation != nullptr ? context.instantiation->results() : function.results;
  std::vector<std::string_view> outputs;
  for (const ArgDef& output : function.signature.outputs) outputs.push_back(output.name);
  CheckKeys(function, outputs, returns, false, context);
  CheckKeys(function,
            {function.signature.control_outputs.begin(), function.signature.control_outputs.end()},
            returns, true, context);
  for (const Return& entry : returns) {
    if (entry.superseded || entry.block->damaged) continue;
    if (!entry.is_control) {
      if (const ArgRange* output = results.Find(entry.key))
        CheckValue(function, entry, results, *output, context);
    } else if (const Symbol* symbol = scope.FindSymbol(entry.value);
               symbol == nullptr || !symbol->is_defined()) {
      const std::string likely = context.suggester().NodeName(scope, entry.value);
      Suggest(context
                  .Report(&function, entry.value_span,
                          "no node of this function is named " + Quoted(entry.value))
                  .As(Severity::kWarning),
              context, scope, likely, likely);
    }
  }
}

}  // namespace

extern const Rule kRule{
    .code = "function-return",
    .summary = "A function's `ret` or `control_ret` does not match its signature.",
    .remedy = {.help = "give each output one `ret` entry, whose value is an argument or "
                       "`node:output_name:index`"},
    .explanation =
        "It is an error if an output has no `ret` entry, or if the entry's value names no existing "
        "tensor or has the wrong type or length. It is a warning if a `ret` key is not a declared "
        "output, or if a `control_ret` entry names no node or does not match `control_output`.",
    .example = R"(signature {
  name: "F"
  input_arg { name: "x" type: DT_FLOAT }
  output_arg { name: "y" type: DT_FLOAT }
}
ret { key: "y" value: "gone:y:0" }
)",
    .check_scope = CheckScope,
};

}  // namespace graphdef::rules::function_return
