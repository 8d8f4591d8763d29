// How a refactor describes itself. The command line, the LSP commands and the editors' prompts are
// all derived from this. Each file declarations/NAME.cc defines `refactor::NAME::kRefactor`, and
// the build lists them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/refactor/refactoring.h"

namespace graphdef {
namespace refactor {

enum class ValueType : uint8_t {
  kText,
  kList,
  kFlag,
  kChoice,   // one of the choices; the first is the default
  kChoices,  // any number of the choices; on the command line, each is a flag of its own
  kGraph,    // the text of a second graph; the command line reads it from a file
};

// What an editor puts in a prompt before the user types, taken from the text at the cursor.
enum class Prefill : uint8_t { kNothing, kName, kNameScope };

struct Choice {
  std::string_view name;
  std::string_view help;
};

struct Parameter {
  std::string_view key;  // in a Request, and in the argument of the LSP command
  ValueType type = ValueType::kText;
  std::string_view usage;  // on the command line: "OLD", "--function NAME" or "--force"
  std::string_view help;
  bool required = false;
  std::span<const Choice> choices;
  std::string_view prompt;  // VS Code asks only for the parameters that have one
  Prefill prefill = Prefill::kNothing;
  std::string_view prompt_if;  // if set, VS Code asks only after the user picked this choice
};

// The first parameter of a refactor that edits one function.
inline constexpr Parameter kFunctionParameter{.key = "function",
                                              .usage = "FUNCTION",
                                              .help = "The function",
                                              .required = true,
                                              .prompt = "The name of the function",
                                              .prefill = Prefill::kName};

// One run of a refactor: the graph, and the arguments that a front end has decoded.
struct Request {
  const Analysis& analysis;
  const Graph& graph;
  std::optional<Offset> cursor;  // a code action passes this, and no arguments
  std::map<std::string_view, std::vector<std::string>> arguments;  // by Parameter::key

  bool Has(std::string_view key) const { return arguments.contains(key); }
  // Both are empty if the argument was not given.
  std::string Text(std::string_view key) const;
  std::vector<std::string> List(std::string_view key) const;

  // What the argument "function" names. Without it, scope() is the top level of the graph.
  const Scope& scope() const;
  const Function& function() const;
  // Throws InputError unless there is a cursor, and it is in a node.
  const Node& node_at_cursor() const;
};

struct Declaration {
  std::string_view name;  // "fix-ref-ops", whose LSP command is `graphdef.edit.fixRefOps`
  std::vector<std::string_view> old_names;  // these keep working, but are not listed
  std::string_view summary;                 // one line, without a full stop
  std::string_view details;
  std::vector<std::string_view> examples;  // command lines, without the leading "graphdef-ls "
  std::vector<Parameter> parameters;
  Refactoring (*run)(const Request& request) = nullptr;

  // A code action at the cursor: its LSP kind, and its title, which is empty where the refactor
  // does not apply. Editors ask on every move of the cursor, so `action_title` must be cheap.
  std::string_view action_kind;
  std::string (*action_title)(const Model& model, Offset cursor) = nullptr;
  // The title of a code action on the whole file. With a kChoices parameter, each choice gets one.
  std::string_view source_action;
};

// The node that a code action at `cursor` works on. Null outside nodes, and in a damaged one.
const Node* IntactNodeAt(const Model& model, Offset cursor);

}  // namespace refactor

std::span<const refactor::Declaration* const> AllRefactors();  // sorted by file name

}  // namespace graphdef
