// graphdef-ls edit: a subcommand for each declared refactor, and where its result goes.
#include <filesystem>
#include <set>

#include "core/document/unfolding.h"
#include "core/refactor/declaration.h"
#include "core/rewrite/unified_diff.h"
#include "server/cli/file_names.h"
#include "server/cli/input.h"
#include "server/cli/output.h"
#include "server/cli/write_output.h"
#include "server/io/files.h"
#include "server/io/model_folder.h"
#include "server/io/write_saved_model.h"

namespace graphdef::commands {
namespace {

using refactor::ValueType;

constexpr uint64_t kLargestUnfoldedFile = 64 << 20;

// A Verb keeps only views of its texts, so those that are not literals are kept here.
std::string_view Interned(std::string text) {
  static std::set<std::string> texts;
  return *texts.insert(std::move(text)).first;
}

// "--function" for the usage "--function NAME".
std::string_view NameInUsage(const refactor::Parameter& parameter) {
  return parameter.usage.substr(0, parameter.usage.find_first_of(" ."));
}

std::string FlagOf(const refactor::Choice& choice) { return std::string("--").append(choice.name); }

void AddParameter(const refactor::Parameter& parameter, Verb& verb) {
  if (parameter.type == ValueType::kChoices) {
    for (const auto& choice : parameter.choices) verb.Flag(Interned(FlagOf(choice)), choice.help);
    return;
  }
  const std::string_view name = NameInUsage(parameter);
  if (name == "--signature") return;  // Verb::ReadsGraphs adds it.
  const std::string_view value_name = parameter.usage.substr(parameter.usage.rfind(' ') + 1);
  if (parameter.usage.ends_with("...")) {
    verb.Positionals(name, parameter.help);
  } else if (!name.starts_with("--")) {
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
    InputText graph = ReadSource(arguments, arguments.Value(name));
    request.binaries[parameter.key] = graph.origin.bytes;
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

void PrintEditDiff(const Input& input, refactor::Refactoring& result) {
  uint64_t budget = kLargestUnfoldedFile;
  for (TextEdit& edit : result.edits) {
    std::optional<std::string> text =
        UnfoldOthers(edit.text, result.binary.get(), input.origin.bytes.get(), budget);
    if (!text) throw InputError("the new constants are too large for a diff; use --output");
    edit.text = std::move(*text);
  }
  Print(UnifiedDiff(input.analysis.document().Text(), result.edits,
                    PrintablePath(input.origin.name)));
}

void Deliver(const refactor::Declaration& declaration, const Arguments& arguments,
             const Input& input, refactor::Refactoring& result) {
  const bool is_new = result.new_file.has_value();
  if (is_new && (arguments.Has("--diff") || arguments.Has("--in-place"))) {
    throw InputError("the result is another kind of file than FILE; name it with --output");
  }
  if (arguments.Has("--diff")) return PrintEditDiff(input, result);

  const bool has_changes = !result.edits.empty();
  const refactor::NewFile file = refactor::TakeResult(input.analysis, result);
  Origin origin = input.origin;
  if (result.binary != nullptr) origin.bytes = result.binary;
  const std::string path = OutputPath(arguments);
  std::error_code ignored;
  const bool is_own_folder = path != "-" && NamesFolder(path) &&
                             std::filesystem::equivalent(path, arguments.Value("FILE"), ignored);
  if (arguments.Has("--in-place") ||
      (!is_new && (is_own_folder || WouldReplace(path, origin.path)))) {
    if (!has_changes) return;
    WriteBack(origin, file.kind, file.text);
    if (std::string warning = WarningOnFingerprint(origin.path); !warning.empty()) {
      result.warnings.push_back(std::move(warning));
    }
    return;
  }
  if (declaration.result == refactor::Result::kFolder) {
    if (path == "-") throw InputError("the result is a folder; name it with --output");
    return WriteSavedModel(path, BinaryContent(file.text, file.kind, origin.bytes), origin.path);
  }
  if (file.kind == FileKind::kSavedModel && path != "-" && NamesFolder(path)) {
    if (origin.binary)
      return WriteSavedModel(path, BinaryContent(file.text, file.kind, origin.bytes), origin.path);
    return WriteSavedModel(path, ContentOf(file.text), origin.path, kTextGraphName);
  }
  RefuseToReplaceInput(path, origin);
  WriteGraph(path, origin, file.kind, file.text);
  std::string note = NoteOnFilesLeftBehind(origin.path, path);
  if (!is_new && path != "-" && !note.empty()) result.notes.push_back(std::move(note));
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
  request.force = arguments.Has("--force");
  if (declaration.HasParameter(refactor::kCheckpointKey)) {
    request.checkpoint = ReadCheckpointOfGraph(
        input.origin.path, request.Text(refactor::kCheckpointKey), OutputPath(arguments));
  }
  refactor::Refactoring result;
  try {
    result = refactor::Perform(declaration, request);
  } catch (const refactor::UnsafeEdit& unsafe) {
    PrintError(std::string("nothing was changed: ") + unsafe.what());
    for (const std::string& warning : unsafe.result->warnings) PrintWarning(warning);
    PrintNote("--force makes the edit anyway");
    return kExitFindings;
  } catch (const refactor::Refusal& refusal) {
    PrintError(std::string("nothing was changed: ") + refusal.what());
    return kExitFindings;
  }
  Deliver(declaration, arguments, input, result);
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
  for (const auto& parameter : declaration.parameters) {
    if (!parameter.follows_file) AddParameter(parameter, verb);
  }
  verb.Positional("FILE", "The graph, or - for stdin");
  for (const auto& parameter : declaration.parameters) {
    if (parameter.follows_file) AddParameter(parameter, verb);
  }
  if (declaration.result == refactor::Result::kFolder) {
    verb.Option("-o,--output", "DIR", "Write the SavedModel to this new or empty folder");
  } else {
    verb.Option("-o,--output", "OUT",
                "Write the result to this file, or a whole SavedModel to OUT/");
  }
  if (declaration.result != refactor::Result::kFile) {
    verb.Flag("-i,--in-place", "Replace FILE")
        .Flag("--diff", "Print a unified diff, and write nothing");
  }
  verb.Flag("--force", "Make the edit even if it adds an error").ReadsGraphs();
}

}  // namespace

extern const Command kEdit{[](Verbs& verbs) {
  for (const refactor::Declaration* declaration : AllRefactors()) AddRefactor(*declaration, verbs);
}};

}  // namespace graphdef::commands
