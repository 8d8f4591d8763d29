#include <fmt/core.h>
#include <unistd.h>

#include <utility>

#include "core/analysis/analysis.h"
#include "core/analysis/wrong_kind.h"
#include "core/binary/conversion.h"
#include "core/document/file_kind.h"
#include "server/cli/command.h"
#include "server/cli/file_names.h"
#include "server/cli/input.h"
#include "server/cli/write_output.h"
#include "server/io/files.h"

namespace graphdef::commands {
namespace {

bool WantsBinary(const Arguments& arguments, const Origin& origin) {
  const std::string to = arguments.Value("--to");
  if (to != "auto") return to == "binary";
  const std::string out = arguments.Value("OUT");
  return HasBinaryName(out) || (!HasTextName(out) && !origin.binary);
}

std::string Encoded(const InputText& source, FileKind kind) {
  std::string fault;
  try {
    if (kind != FileKind::kForeign) return TextToBinary(source.text, *RootMessage(kind));
  } catch (const InputError& error) {
    fault = error.what();
  }
  // If the text is not the expected kind of graph, MainGraph throws an error that says what it is.
  const Input input = OpenInput(source);
  const Document& document = input.analysis.document();
  if (document.kind() == FileKind::kForeign || FindWrongKind(document, source.options))
    MainGraph(input);
  throw InputError(AboutFile(source.origin.name, fault));
}

// Returns the text of a SavedModel with only the meta graph that --tags chooses.
std::string WithChosenMetaGraph(const InputText& source) {
  const Input input = OpenInput(source);
  MainGraph(input);
  const MetaGraph* chosen = input.analysis.model().tagged_meta_graph();
  if (chosen == nullptr)
    throw InputError(AboutFile(source.origin.name, "--tags needs a SavedModel"));
  const Document& document = input.analysis.document();
  std::string text;
  for (const Block* block :
       input.analysis.model().FieldsOf(document.root(), "saved_model_schema_version")) {
    text += document.TextOf(*block);
  }
  const Tree opener = document.Parse(*chosen->container->opener);
  return text + "meta_graphs " +
         document.Text(
             {opener.field().value_span().begin, document.SpanOf(*chosen->container).end});
}

int Convert(const Arguments& arguments) {
  InputText source = ReadSource(arguments, arguments.Value("IN"), Folding::kNone);
  if (arguments.Has("--tags")) source.text = WithChosenMetaGraph(source);
  const std::string out = arguments.Value("OUT");
  RefuseToReplaceInput(out, source.origin);
  const bool to_binary = WantsBinary(arguments, source.origin);
  if (to_binary == source.origin.binary && !arguments.Has("--tags")) {
    throw InputError(fmt::format("{}: it is {} already", PrintablePath(source.origin.name),
                                 to_binary ? "binary" : "text"));
  }
  if (to_binary && out == "-" && isatty(STDOUT_FILENO) != 0) {
    throw InputError("binary output would garble the terminal; name a file or redirect stdout");
  }
  RequireLossless(source.origin);
  const FileKind guessed = GuessKind(source.text).kind;
  const FileKind kind = source.options.kind.value_or(guessed);
  if (to_binary) {
    WriteOutput(out, ContentOf(Encoded(source, kind)));
  } else if (kind == guessed) {
    WriteOutput(out, ContentOf(source.text));
  } else {
    WriteOutput(out, ContentOf(fmt::format("# proto-message: {}\n{}", RootMessage(kind)->full_name,
                                           source.text)));
  }
  return kExitClean;
}

}  // namespace

extern const Command kConvert{[](Verbs& verbs) {
  verbs.Add("convert", "Turn a binary graph into text, or text into binary", Convert)
      .Details(
          "Nothing is written if data would be lost: text cannot represent an unknown field or the "
          "payload of a NaN. Converting to binary drops comments.")
      .Positional("IN", "A file, a SavedModel folder, or - for stdin")
      .Positional("OUT", "The file to write, or - for stdout")
      .Choice("--to", {"auto", "text", "binary"},
              "The format of OUT; auto uses its extension, or else the opposite of IN's format")
      .Option("--kind", "KIND",
              "The message type of IN, such as GraphDef, if it cannot be detected")
      .ListOption("--tags", "TAG", "Keep only the meta graph of a SavedModel that has these tags")
      .Example("convert frozen.pb frozen.pbtxt")
      .Example("convert saved_model.pbtxt saved_model.pb");
}};

}  // namespace graphdef::commands
