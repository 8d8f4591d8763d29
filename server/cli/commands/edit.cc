// graphdef-ls edit: each refactor, and where its result goes.
#include <unistd.h>

#include <algorithm>

#include "core/binary/conversion.h"
#include "core/names/lookup.h"
#include "core/refactor/bypass.h"
#include "core/refactor/extract.h"
#include "core/refactor/fix_ref_ops.h"
#include "core/refactor/remove_outputs.h"
#include "core/refactor/rename.h"
#include "core/refactor/replace_input.h"
#include "core/refactor/sort.h"
#include "core/refactor/strip.h"
#include "core/refactor/swap_body.h"
#include "core/rewrite/unified_diff.h"
#include "server/cli/file_names.h"
#include "server/cli/input.h"
#include "server/cli/output.h"
#include "server/io/files.h"

namespace graphdef::commands {
namespace {

using refactor::Refactoring;

using Refactor = Refactoring (*)(const Arguments& arguments, const Analysis& analysis,
                                 const Graph& graph);

// Binary input gives binary output, unless that goes to a terminal or is named as text.
bool StaysBinary(const Origin& origin, std::string_view path) {
  if (path == "-") return origin.binary && isatty(STDOUT_FILENO) == 0;
  return origin.binary && !HasAnyTextName(path);
}

void Deliver(const Arguments& arguments, const Input& input, const std::vector<TextEdit>& edits) {
  const Document& document = input.analysis.document();
  if (arguments.Has("--diff")) {
    return Print(UnifiedDiff(document.Text(), edits, PrintablePath(input.origin.name)));
  }

  RequireLossless(input.origin);
  const std::string text = ApplyEdits(document.Text(), edits);
  if (arguments.Has("--in-place")) {
    if (!edits.empty()) WriteBack(input.origin, document.kind(), text);
    return;
  }
  const std::string path = arguments.Has("--output") ? arguments.Value("--output") : "-";
  if (StaysBinary(input.origin, path)) {
    WriteFile(path, TextToBinary(text, *RootMessage(document.kind())));
  } else {
    WriteGraph(path, document.kind(), text);
  }
}

int RunRefactor(Refactor run, const Arguments& arguments) {
  if (arguments.Has("--diff") + arguments.Has("--in-place") + arguments.Has("--output") > 1) {
    throw InputError("give only one of --diff, --in-place and --output");
  }
  if (arguments.Has("--in-place") && arguments.Value("FILE") == "-") {
    throw InputError("--in-place needs a file, not stdin");
  }
  const Input input = OpenInput(arguments, arguments.Value("FILE"));
  const Graph& graph = MainGraph(input);
  Refactoring result;
  try {
    result = run(arguments, input.analysis, graph);
  } catch (const refactor::Refusal& refusal) {
    PrintError(std::string("nothing was changed: ") + refusal.what());
    return kExitFindings;
  }
  Deliver(arguments, input, result.edits);
  if (input.analysis.model().graphs().size() > 1) {
    result.notes.emplace_back("only the first meta graph was edited");
  }
  for (const std::string& note : result.notes) PrintNote(note);
  return kExitClean;
}

template <Refactor kRefactor>
int Run(const Arguments& arguments) {
  return RunRefactor(kRefactor, arguments);
}

// The first of these that bears the name: a node or input, an output, a function, a name scope.
std::string_view WhatIsNamed(const Scope& scope, std::string_view name) {
  const Symbol* symbol = scope.FindSymbol(name);
  if (symbol != nullptr && symbol->is_defined()) return "node";
  if (scope.function != nullptr &&
      std::ranges::count(scope.function->signature.outputs, name, &ArgDef::name) > 0) {
    return "output";
  }
  if (scope.graph->FindFunction(name) != nullptr) return "function";
  return refactor::IsNameScope(scope, name) ? "scope" : "node";
}

Refactoring Rename(const Arguments& arguments, const Analysis& analysis, const Graph& graph) {
  const Scope& scope = refactor::ScopeNamed(graph, arguments.Value("--function"));
  const std::string from = arguments.Value("OLD");
  const std::string to = arguments.Value("NEW");
  std::string what = arguments.Value("--what");
  if (what == "auto") what = WhatIsNamed(scope, from);
  if (what == "scope") return refactor::RenameScope(analysis, scope, from, to);
  if (what == "function") {
    return refactor::Rename(analysis, {NameKind::kFunction, &graph.scope, from}, to);
  }
  if (what == "node") return refactor::Rename(analysis, {NameKind::kNode, &scope, from}, to);
  if (scope.function == nullptr) throw InputError("--what output needs --function");
  return refactor::Rename(analysis, {NameKind::kResult, &scope, from}, to);
}

Refactoring Extract(const Arguments& arguments, const Analysis& analysis, const Graph& graph) {
  return refactor::Extract(analysis, graph,
                           {arguments.Values("--inputs"), arguments.Values("--outputs"),
                            arguments.Has("--keep-initializers")});
}

Refactoring Bypass(const Arguments& arguments, const Analysis& analysis, const Graph& graph) {
  const Scope& scope = refactor::ScopeNamed(graph, arguments.Value("--function"));
  if (!arguments.Has("--pattern")) {
    return refactor::Bypass(analysis, {&refactor::NodeNamed(scope, arguments.Value("NODE"))});
  }
  return refactor::BypassMatches(
      analysis, arguments.Has("--function") ? std::vector{&scope} : ScopesOf(graph),
      Pattern(arguments.Value("NODE")));
}

Refactoring Strip(const Arguments& arguments, const Analysis& analysis, const Graph& graph) {
  std::vector<std::string> what;
  for (const std::string_view item : refactor::kStrippable) {
    if (arguments.Has(std::string("--").append(item))) what.emplace_back(item);
  }
  return refactor::Strip(analysis, graph, what, arguments.Values("--outputs"));
}

Refactoring Sort(const Arguments& /*arguments*/, const Analysis& analysis, const Graph& graph) {
  return refactor::Sort(analysis, graph);
}

Refactoring Mend(const Arguments& /*arguments*/, const Analysis& analysis, const Graph& graph) {
  return refactor::FixRefOps(analysis, graph);
}

Refactoring ReplaceInput(const Arguments& arguments, const Analysis& analysis, const Graph& graph) {
  return refactor::ReplaceInput(analysis, FunctionNamed(graph, arguments.Value("FUNCTION")),
                                arguments.Value("INPUT"), arguments.Value("--value"));
}

Refactoring RemoveOutputs(const Arguments& arguments, const Analysis& analysis,
                          const Graph& graph) {
  return refactor::RemoveOutputs(analysis, FunctionNamed(graph, arguments.Value("FUNCTION")),
                                 arguments.Values("--outputs"));
}

Refactoring SwapBody(const Arguments& arguments, const Analysis& analysis, const Graph& graph) {
  InputText body = ReadSource(arguments, arguments.Value("BODY"));
  RequireLossless(body.origin);
  return refactor::SwapBody(analysis, FunctionNamed(graph, arguments.Value("FUNCTION")),
                            std::move(body.text));
}

// What every refactor takes, after its own parameters.
void EditsFile(Verb& verb) {
  verb.Positional("FILE", "The graph, or - for stdin")
      .Option("-o,--output", "OUT", "Write the result here, and not to stdout")
      .Flag("-i,--in-place", "Replace FILE")
      .Flag("--diff", "Print a unified diff, and write nothing")
      .ReadsGraphs();
}

void DeclareGraphEdits(Verbs& verbs) {
  EditsFile(verbs.Add("edit rename", "Rename a node, a function or a name scope", Run<Rename>)
                .Example("edit rename conv1 stem/conv graph.pbtxt --in-place")
                .Example("edit rename --what scope dense head graph.pbtxt --diff")
                .Positional("OLD", "The name now")
                .Positional("NEW", "The new name")
                .Choice("--what", {"auto", "node", "output", "function", "scope"},
                        "What OLD is; auto takes the first of these that exists")
                .Option("--function", "NAME", "Rename a node or an argument of this function"));
  EditsFile(
      verbs.Add("edit extract", "Keep what some outputs need, cut at some inputs", Run<Extract>)
          .Example("edit extract --inputs batch:0 --outputs logits train.pbtxt -o infer.pbtxt")
          .ListOption("--inputs", "TENSORS", "Tensors that become Placeholders")
          .ListOption("--outputs", "NODES", "Nodes or tensors to keep")
          .Required()
          .Flag("--keep-initializers",
                "Keep what initializes or restores the remaining variables and tables"));
  EditsFile(verbs.Add("edit bypass", "Remove a node; its consumers take its input", Run<Bypass>)
                .Example("edit bypass check graph.pbtxt")
                .Example("edit bypass --pattern 'Identity | CheckNumerics' graph.pbtxt")
                .Positional("NODE", "The node, or with --pattern a query pattern")
                .Flag("--pattern", "Bypass every match that can go")
                .Option("--function", "NAME", "Work in this function's body"));
  EditsFile(verbs.Add("edit strip", "Remove devices, debug info, unused nodes and more", Run<Strip>)
                .Example("edit strip --devices --colocations graph.pbtxt --in-place")
                .Flag("--devices", "Remove each node's device")
                .Flag("--colocations", "Remove _class attrs")
                .Flag("--output-shapes", "Remove _output_shapes attrs")
                .Flag("--debug-info", "Remove the debug info of nodes and of the graph")
                .Flag("--default-attrs", "Remove attrs that have their default value")
                .Flag("--unused-nodes", "Remove nodes that no output needs")
                .Flag("--unused-functions", "Remove functions that nothing calls")
                .ListOption("--outputs", "NODES", "Outputs beside those that the file names"));
  EditsFile(verbs.Add("edit sort", "Put producers before their consumers", Run<Sort>));
  EditsFile(verbs.Add("edit mend-ref-ops", "Replace the ref ops left in a frozen graph", Run<Mend>)
                .Details("Results may change: the new ops update no variable."));
}

void DeclareFunctionEdits(Verbs& verbs) {
  EditsFile(verbs.Add("edit replace-input", "Make a function's input a constant", Run<ReplaceInput>)
                .Example("edit replace-input dense training --value false graph.pbtxt")
                .Positional("FUNCTION", "The function")
                .Positional("INPUT", "The input's name, or its number from 0")
                .Option("--value", "VALUE", "A scalar, a [vector], or the fields of a TensorProto")
                .Required());
  EditsFile(verbs.Add("edit remove-outputs", "Remove outputs of a function", Run<RemoveOutputs>)
                .Example("edit remove-outputs dense --outputs 0,2 graph.pbtxt")
                .Positional("FUNCTION", "The function")
                .ListOption("--outputs", "OUTPUTS", "Their names, or their numbers from 0")
                .Required());
  EditsFile(verbs.Add("edit swap-body", "Replace a function's body by a GraphDef", Run<SwapBody>)
                .Example("edit swap-body dense body.pbtxt graph.pbtxt --in-place")
                .Positional("FUNCTION", "The function")
                .Positional("BODY", "A GraphDef, as `inspect function --body` prints it"));
}

}  // namespace

extern const Command kEdit{[](Verbs& verbs) {
  DeclareGraphEdits(verbs);
  DeclareFunctionEdits(verbs);
}};

}  // namespace graphdef::commands
