// graphdef-ls edit: a subcommand for each declared refactor, and where its result goes.
#include <set>

#include "core/refactor/declaration.h"
#include "core/rewrite/unified_diff.h"
#include "server/cli/input.h"
#include "server/cli/output.h"
#include "server/cli/write_output.h"
#include "server/io/files.h"

namespace graphdef::commands {
namespace {

using refactor::ValueType;

// A Verb keeps only views of its texts, so those that are not literals are kept here.
std::string_view Interned(std::string text) {
  static std::set<std::string> texts;
  return *texts.insert(std::move(text)).first;
}

// "--function" for the usage "--function NAME".
std::string_view NameInUsage(const refactor::Parameter& parameter) {
  return parameter.usage.substr(0, parameter.usage.find(' '));
}

std::string FlagOf(const refactor::Choice& choice) { return std::string("--").append(choice.name); }

void AddParameter(const refactor::Parameter& parameter, Verb& verb) {
  if (parameter.type == ValueType::kChoices) {
    for (const auto& choice : parameter.choices) verb.Flag(Interned(FlagOf(choice)), choice.help);
    return;
  }
  const std::string_view name = NameInUsage(parameter);
  const std::string_view value_name = parameter.usage.substr(parameter.usage.rfind(' ') + 1);
  if (!name.starts_with("--")) {
    verb.OptionalPositional(name, parameter.help);
  } else if (name == parameter.usage) {
    verb.Flag(name, parameter.help);
  } else if (parameter.type == ValueType::kList) {
    verb.ListOption(name, value_name, parameter.help);
  } else if (parameter.type == ValueType::kChoice) {
    std::vector<std::string_view> choices;
    for (const auto& choice : parameter.choices) choices.push_back(choice.name);
    verb.Choice(name, std::move(choices), parameter.help);
  } else {
    verb.Option(name, value_name, parameter.help);
  }
  if (parameter.required) verb.Required();
}

std::string OutputPath(const Arguments& arguments) {
  return arguments.Has("--output") ? arguments.Value("--output") : "-";
}

void ReadArgument(const refactor::Parameter& parameter, const Arguments& arguments,
                  refactor::Request& request) {
  if (parameter.type == ValueType::kChoices) {
    for (const auto& choice : parameter.choices) {
      if (arguments.Has(FlagOf(choice))) request.arguments[parameter.key].emplace_back(choice.name);
    }
    return;
  }
  const std::string_view name = NameInUsage(parameter);
  if (!arguments.Has(name)) return;
  if (parameter.type == ValueType::kGraph) {
    InputText graph = ReadSource(arguments, arguments.Value(name), Folding::kNone);
    RequireLossless(graph.origin);
    if (!WouldReplace(OutputPath(arguments), arguments.Value("FILE"))) {
      RefuseToReplaceInput(OutputPath(arguments), graph.origin);
    }
    request.arguments[parameter.key].push_back(std::move(graph.text));
  } else {
    request.arguments[parameter.key] = arguments.Values(name);
  }
}

// Opens FILE. A diff of a binary file applies to the text that `convert` writes, unless the file is
// so large that nobody would convert it.
Input OpenEditedFile(const Arguments& arguments) {
  constexpr uint64_t kLargestUnfoldedFile = 64 << 20;
  const std::string output = OutputPath(arguments);
  const FileStamp output_stamp = StampOf(output);
  InputText source = ReadSource(arguments, arguments.Value("FILE"));
  // If stdin is redirected from the output file, that file is edited in place.
  if (source.origin.is_stdin() && WouldReplace(output, "-")) {
    source.origin.path = output;
    source.origin.stamp = output_stamp;
  }
  const ByteSource* binary = source.origin.bytes.get();
  if (arguments.Has("--diff") && binary != nullptr && binary->size() <= kLargestUnfoldedFile) {
    UseFullText(source);
  }
  return OpenInput(std::move(source));
}

void Deliver(const Arguments& arguments, const Input& input, const std::vector<TextEdit>& edits) {
  const Document& document = input.analysis.document();
  if (arguments.Has("--diff")) {
    return Print(UnifiedDiff(document.Text(), edits, PrintablePath(input.origin.name)));
  }

  const std::string text = ApplyEdits(document.Text(), edits);
  const std::string path = OutputPath(arguments);
  if (arguments.Has("--in-place") || WouldReplace(path, input.origin.path)) {
    if (!edits.empty()) WriteBack(input.origin, document.kind(), text);
    return;
  }
  RefuseToReplaceInput(path, input.origin);
  WriteGraph(path, input.origin, document.kind(), text);
}

int RunRefactor(const refactor::Declaration& declaration, const Arguments& arguments) {
  if (arguments.Has("--diff") + arguments.Has("--in-place") + arguments.Has("--output") > 1) {
    throw InputError("give only one of --diff, --in-place and --output");
  }
  if (arguments.Has("--in-place") && arguments.Value("FILE") == "-") {
    throw InputError("--in-place needs a file, not stdin");
  }
  const Input input = OpenEditedFile(arguments);
  refactor::Request request{input.analysis, MainGraph(input)};
  for (const auto& parameter : declaration.parameters) ReadArgument(parameter, arguments, request);
  refactor::Refactoring result;
  try {
    result = declaration.run(request);
  } catch (const refactor::Refusal& refusal) {
    PrintError(std::string("nothing was changed: ") + refusal.what());
    return kExitFindings;
  }
  Deliver(arguments, input, result.edits);
  if (input.analysis.model().chosen_graphs().size() > 1) {
    result.notes.emplace_back("only the first meta graph was edited; --tags chooses another");
  }
  for (const std::string& warning : result.warnings) PrintWarning(warning);
  for (const std::string& note : result.notes) PrintNote(note);
  return result.leaves_errors ? kExitFindings : kExitClean;
}

void AddRefactor(const refactor::Declaration& declaration, Verbs& verbs) {
  Verb& verb = verbs.Add(
      Interned(std::string("edit ").append(declaration.name)), declaration.summary,
      [&declaration](const Arguments& arguments) { return RunRefactor(declaration, arguments); });
  for (const std::string_view name : declaration.old_names) {
    verb.old_names.push_back(std::string("edit ").append(name));
  }
  verb.details = declaration.details;
  verb.examples = declaration.examples;
  for (const auto& parameter : declaration.parameters) AddParameter(parameter, verb);
  verb.Positional("FILE", "The graph, or - for stdin")
      .Option("-o,--output", "OUT", "Write the result here, and not to stdout")
      .Flag("-i,--in-place", "Replace FILE")
      .Flag("--diff", "Print a unified diff, and write nothing")
      .ReadsGraphs();
}

}  // namespace

extern const Command kEdit{[](Verbs& verbs) {
  for (const refactor::Declaration* declaration : AllRefactors()) AddRefactor(*declaration, verbs);
}};

}  // namespace graphdef::commands
