#include "core/refactor/remove_outputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "core/graph/edges.h"
#include "core/graph/returns.h"
#include "core/names/name_sites.h"
#include "core/names/tensor_spelling.h"
#include "core/refactor/signature.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

// The ports that each call loses. Calls may give a list different lengths.
using RemovedPorts = std::unordered_map<const Node*, std::set<size_t>>;

// Updates the port number in one use of an output of `call`, to account for the removed outputs.
void RenumberUse(const Node& call, const Block& block, const NameSite& site,
                 const std::set<size_t>& removed, EditSet& edits) {
  const Scope& scope = *call.scope;
  const Source source = Resolve(scope, ParseInput(site.text, scope.function != nullptr));
  if (!source.found()) return;
  const auto refuse = [&](std::string_view what) {
    throw Refusal(fmt::format("{} {} {} of the call {}", DescribeBlock(*scope.model, block), what,
                              Quoted(site.text), Quoted(call.name())));
  };
  const auto next_removed = removed.lower_bound(source.first);
  if (next_removed != removed.end() && std::cmp_less(*next_removed, source.first + source.count)) {
    refuse("reads the output");
  }
  const int64_t port = source.first - std::distance(removed.begin(), next_removed);
  // In a function body, the outputs of a direct call (one whose op is the function) are referenced
  // by name, so they need no renumbering.
  if (port == source.first || (scope.function != nullptr && call.type->callee != nullptr)) return;
  if (site.serialized != nullptr) {
    refuse("has a serialized entry, which cannot be renumbered, for the output");
  }
  edits.SetString(site.field, scope.function != nullptr
                                  ? SpellInBody(call.name(), call.type->outputs, port)
                                  : fmt::format("{}:{}", call.name(), port));
}

// Renumbers every use of the outputs of `calls`. Each block is visited once, even if it names
// several calls.
void RenumberUses(const Graph& graph, const std::vector<const Node*>& calls,
                  const RemovedPorts& removed, EditSet& edits) {
  std::unordered_map<const Symbol*, const Node*> by_name;
  std::vector<const Block*> blocks = OtherBlocksOf(graph);
  for (const Node* call : calls) {
    if (!by_name.emplace(call->symbol, call).second) continue;
    for (const Reference* use : UsesOf(*call->symbol)) blocks.push_back(use->user->block);
  }
  std::ranges::sort(blocks, {}, &Block::index);
  blocks.erase(std::unique(blocks.begin(), blocks.end()), blocks.end());
  for (const Block* block : blocks) {
    ForEachSite(*graph.scope.model, *block, [&](const NameSite& site) {
      if (site.kind != NameKind::kNode || site.role != NameSite::kUse) return;
      const auto call = by_name.find(site.scope->FindSymbol(site.name));
      if (call == by_name.end()) return;
      if (site.text.starts_with('^') || site.text.starts_with(kColocationPrefix)) return;
      // Except in an `input` field, a name without a port means the node, not its first output.
      if (site.text == site.name && site.field.name() != "input") return;
      RenumberUse(*call->second, *block, site, removed.at(call->second), edits);
    });
  }
}

void RemoveCallOutputs(const Node& call, const std::set<size_t>& removed, EditSet& edits) {
  const NodeSyntax syntax(call);
  if (call.type->callee == nullptr) RemoveFromList(syntax.attr("Tout"), "type", removed, edits);
  RemoveFromList(syntax.attr("_output_shapes"), "shape", removed, edits);
  edits.Remove(syntax.field().Child("experimental_type"));
}

}  // namespace

Refactoring RemoveOutputs(const Analysis& analysis, const Function& function,
                          const std::vector<std::string>& outputs) {
  if (outputs.empty()) throw InputError("name at least one output");
  RequireEditableSignature(function);
  const std::span<const ArgDef> results = function.signature.outputs;
  std::set<size_t> removed;
  for (const std::string& output : outputs) {
    removed.insert(ArgumentIndex(results, output, "output"));
  }
  const std::vector<const Node*> calls = PlainCallsOf(function);

  EditSet edits(analysis.document());
  const Tree signature = analysis.document().Parse(*function.signature_block);
  size_t position = 0;
  for (const Field field : signature.field().children("output_arg")) {
    if (removed.contains(position++)) edits.Remove(field);
  }
  for (const Return& entry : ReturnsOf(function)) {
    const auto is_its_key = [&](size_t index) { return results[index].name == entry.key; };
    if (!entry.is_control && std::ranges::any_of(removed, is_its_key)) edits.Remove(*entry.block);
  }
  RemovedPorts ports;
  for (const Node* call : calls) {
    for (const size_t index : removed) ports[call].merge(OutputPositions(function, *call, index));
    RemoveCallOutputs(*call, ports[call], edits);
  }
  RenumberUses(*function.scope.graph, calls, ports, edits);

  std::vector<std::string> notes = {"updated " + Counted(std::ssize(calls), "call")};
  for (const Node* call : calls) {
    if (call->scope->function != nullptr || call->symbol->first_use != nullptr) continue;
    notes.push_back(fmt::format("nothing consumes the call {}, so check the code that fetches it",
                                Quoted(call->name())));
  }
  std::vector<std::string> moves;
  for (size_t from = 0, to = 0; from < results.size(); ++from) {
    if (removed.contains(from)) continue;
    if (from != to) moves.push_back(fmt::format("{} to {}", from, to));
    ++to;
  }
  if (!moves.empty()) notes.push_back("outputs renumbered: " + Joined(moves));
  return Checked(analysis, edits, std::move(notes));
}

}  // namespace graphdef::refactor
