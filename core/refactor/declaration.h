// The declaration of a refactor: its name, parameters and help. The `edit` commands, the LSP
// commands and the editors' prompts are all derived from it. Each file declarations/NAME.cc defines
// `refactor::NAME::kRefactor`, and the build collects those into AllRefactors().
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/refactor/refactoring.h"

namespace graphdef {

struct Checkpoint;

namespace refactor {

enum class ValueType : uint8_t {
  kText,
  kList,
  kFlag,
  kChoice,   // one of the choices; the first is the default
  kChoices,  // any number of the choices; on the command line, each is a flag of its own
  kGraph,    // the text of a second graph; the command line reads it from a file
};

// Says which text at the cursor an editor uses as the initial value of a prompt.
enum class Prefill : uint8_t { kNothing, kName, kNameScope };

// Says which of the graph's names an editor offers as the value of a parameter.
enum class Names : uint8_t {
  kNone,
  kAll,  // nodes, name scopes, functions, and the inputs and outputs of a function
  kNodes,
  kTensors,
  kCalls,
  kVariables,
  kInputs,
  kInputShapes,  // the inputs, each with its sizes as the value to start from
  kNameScopes,
  kFunctions,
  kFunctionInputs,
  kFunctionOutputs,
  kSignatures,
};

struct Choice {
  std::string_view name;
  std::string_view help;
};

struct Parameter {
  std::string_view key;  // the key in Request::arguments and in the LSP command's argument
  ValueType type = ValueType::kText;
  // The command line is parsed by this form: "OLD" is positional, "NAME..." may be repeated,
  // "--function NAME" takes a value, and "--pattern" takes none.
  std::string_view usage;
  std::string_view help;
  bool required = false;  // The refactor itself must refuse an empty list or an empty kChoices.
  std::span<const Choice> choices;
  std::string_view prompt;  // the question that VS Code asks; if empty, it lists an option
  Prefill prefill = Prefill::kNothing;
  std::string_view prompt_if;  // if set, VS Code asks only after the user picked this choice
  bool follows_file = false;   // whether this positional argument comes after FILE, not before it
  // If set, VS Code asks only after the user left the parameter with this key empty.
  std::string_view prompt_unless;
  Names names = Names::kNone;  // With `=` in the usage, these are the names before the `=`.
};

// The first parameter of a refactor that edits one function.
inline constexpr Parameter kFunctionParameter{.key = "function",
                                              .usage = "FUNCTION",
                                              .help = "The function",
                                              .required = true,
                                              .prompt = "The name of the function",
                                              .prefill = Prefill::kName,
                                              .names = Names::kFunctions};

// A refactor that has a parameter with this key gets Request::checkpoint: the one that the argument
// names, or else the one beside the graph.
inline constexpr std::string_view kCheckpointKey = "checkpoint";

// One run of a refactor: the graph, and the arguments that a front end has decoded.
struct Request {
  const Analysis& analysis;
  const Graph& graph;
  std::optional<Offset> cursor;  // a code action gives a cursor instead of arguments
  std::map<std::string_view, std::vector<std::string>> arguments;  // by Parameter::key
  // For each kGraph argument that was read from a binary file, what its handles refer to.
  std::map<std::string_view, std::shared_ptr<const ByteSource>> binaries;
  bool force = false;  // the user wants the result even if it is an UnsafeEdit
  std::shared_ptr<const Checkpoint> checkpoint;  // see kCheckpointKey; null if there is none

  bool Has(std::string_view key) const { return arguments.contains(key); }
  // Text() and List() return an empty value if the argument was not given.
  std::string Text(std::string_view key) const;
  std::vector<std::string> List(std::string_view key) const;
  std::shared_ptr<const ByteSource> Binary(std::string_view key) const;  // null for a text file

  // These look up the function that the argument "function" names. If that argument is missing or
  // empty, scope() returns the top level of the graph, and function() throws InputError.
  const Scope& scope() const;
  const Function& function() const;
  // Throws InputError if the request has no cursor, or the cursor is outside every node.
  const Node& node_at_cursor() const;
};

// What a refactor makes, which decides where a front end may put it.
enum class Result : uint8_t {
  kEdits,
  kFile,    // always a Refactoring::new_file, which must not replace the input
  kFolder,  // a SavedModel, edited or new; its output is a folder
};

struct Declaration {
  std::string_view name;  // "fix-ref-ops", whose LSP command is `graphdef.edit.fixRefOps`
  std::vector<std::string_view>
      old_names;             // former names, which still work but are not in the help
  std::string_view summary;  // one line, without a full stop
  std::string_view details;
  std::vector<std::string_view> examples;  // command lines, without the leading "graphdef-ls "
  std::vector<Parameter> parameters;
  Refactoring (*run)(const Request& request) = nullptr;
  Result result = Result::kEdits;

  bool HasParameter(std::string_view key) const;

  // The LSP kind and the title of the refactor's code action. `action_title` returns "" where the
  // refactor does not apply. It must be cheap, because editors ask whenever the cursor moves.
  std::string_view action_kind;
  std::string (*action_title)(const Model& model, Offset cursor) = nullptr;
  // The title of a code action that applies to the whole file. If the refactor has a kChoices
  // parameter, each choice becomes a separate action.
  std::string_view source_action;
};

// Runs the refactor. Front ends call this and not `run`, which ignores Request::force.
Refactoring Perform(const Declaration& declaration, const Request& request);

// Returns the node at `cursor`, or null if there is no node there or it has a syntax error.
const Node* IntactNodeAt(const Model& model, Offset cursor);

}  // namespace refactor

std::span<const refactor::Declaration* const> AllRefactors();  // sorted by file name

}  // namespace graphdef
