#include "core/refactor/package_signature.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/checkpoint/entries.h"
#include "core/checkpoint/key.h"
#include "core/graph/object_graph.h"
#include "core/names/lookup.h"
#include "core/refactor/constant.h"
#include "core/refactor/refactoring.h"
#include "core/refactor/scope_tensor.h"
#include "core/rewrite/source_edits.h"
#include "core/shapes/shape_inference.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

class SavedFunctionCaller {
 public:
  SavedFunctionCaller(const Analysis& analysis, const Graph& graph)
      : analysis_(analysis),
        graph_(graph),
        document_(analysis.document()),
        container_(*graph.meta_graph->object_graph),
        objects_(ReadObjectGraph(analysis.model(), container_)) {}

  const Function& Choose(std::string_view wanted) const {
    if (const Function* function = graph_.FindFunction(wanted)) return *function;
    std::map<std::string, std::string> all;  // from the name in the library to the attribute
    std::map<std::string, std::string> matching;
    for (int64_t id = 0; id < std::ssize(objects_); ++id) {
      const Tree tree = document_.Parse(*objects_[id].block);
      for (const Field name : tree.field().Child("function").children("concrete_functions")) {
        const std::string path = ObjectPath(objects_, id);
        all.emplace(name.String(), path);
        if (wanted.empty() ? objects_[id].parent == 0
                           : path == wanted || path == fmt::format("root.{}", wanted)) {
          matching.emplace(name.String(), path);
        }
      }
    }
    if (matching.size() == 1) return FunctionNamed(graph_, matching.begin()->first);
    if (all.empty()) {
      throw Refusal(
          "the model holds no traced function, so export it again after calling one, or with "
          "`signatures=`");
    }
    std::vector<std::string> choices;
    for (const auto& [name, path] : matching.empty() ? all : matching) {
      choices.push_back(fmt::format("{} ({})", Printable(name), Printable(path)));
    }
    throw InputError("choose the function to serve with --function: " + Joined(choices));
  }

  NewSignature Call(const Function& function, std::string_view signature, Arena& arena,
                    EditSet& edits) const {
    const Tree saved = SavedEntryOf(function);
    const Field concrete = saved.field().Child("value");
    const std::vector<std::string> captures = Captures(concrete);
    const std::span<const ArgDef> arguments = function.signature.inputs;
    if (captures.size() > arguments.size() || IsGeneric(function) || graph_.scope.nodes.empty()) {
      throw Refusal(
          fmt::format("{} does not fit what the object graph says of it", Quoted(function.name())));
    }
    const NodeSyntax last(*graph_.scope.nodes.back());
    NewSignature result;
    std::string call;
    for (size_t index = 0; index + captures.size() < arguments.size(); ++index) {
      const ArgDef& argument = arguments[index];
      const Shape shape = analysis_.shapes().ArgumentShape(function, static_cast<int64_t>(index));
      const std::string name =
          UnusedName(graph_.scope, fmt::format("{}_{}", signature, argument.name));
      edits.AddSibling(last,
                       fmt::format("name: {} op: \"Placeholder\" {} {}", StringLiteral(name),
                                   AttrEntryText("dtype", "type: " + DataTypeName(argument.type)),
                                   AttrEntryText("shape", "shape { " + ShapeFields(shape) + "}")));
      result.inputs[std::string(argument.name)] = {name + ":0", argument.type, shape};
      call += fmt::format("input: {} ", StringLiteral(name));
    }
    for (const std::string& capture : captures)
      call += fmt::format("input: {} ", StringLiteral(capture));
    const std::string name = UnusedName(graph_.scope, fmt::format("{}/call", signature));
    edits.AddSibling(
        last, fmt::format(
                  "name: {} op: \"StatefulPartitionedCall\" {}{} {} {}", StringLiteral(name), call,
                  TypesEntry("Tin", arguments), TypesEntry("Tout", function.signature.outputs),
                  AttrEntryText(
                      "f", fmt::format("func {{ name: {} }}", StringLiteral(function.name())))));
    const std::vector<std::pair<std::string, Field>> specs =
        OutputSpecs(concrete.Child("output_signature"), function);
    for (size_t port = 0; port < specs.size(); ++port) {
      const Field shape = specs[port].second.Child("shape");
      result.outputs[specs[port].first] = {fmt::format("{}:{}", name, port),
                                           function.signature.outputs[port].type,
                                           shape ? DecodeShape(shape, arena) : Shape()};
    }
    return result;
  }

 private:
  static std::string TypesEntry(std::string_view key, std::span<const ArgDef> arguments) {
    std::string types;
    for (const ArgDef& argument : arguments)
      types += fmt::format("type: {} ", DataTypeName(argument.type));
    return AttrEntryText(key, "list { " + types + "}");
  }

  // Returns the key and the TensorSpec of each output. As in TensorFlow's own signatures, a flat
  // dictionary gives the keys, and other outputs are numbered.
  static std::vector<std::pair<std::string, Field>> OutputSpecs(Field structure,
                                                                const Function& function) {
    std::vector<std::pair<std::string, Field>> specs;
    const auto add = [&](std::string key, Field value) {
      specs.emplace_back(std::move(key), value.Child("tensor_spec_value"));
    };
    for (const Field entry : structure.Child("dict_value").children("fields"))
      add(entry.Child("key").String(), entry.Child("value"));
    std::ranges::sort(specs, {}, [](const auto& spec) { return spec.first; });
    if (structure.Child("tensor_spec_value")) add("output_0", structure);
    for (const std::string_view sequence : {"list_value", "tuple_value"}) {
      for (const Field value : structure.Child(sequence).children("values"))
        add(fmt::format("output_{}", specs.size()), value);
    }
    const size_t count = function.signature.outputs.size();
    if (specs.size() == count &&
        std::ranges::all_of(specs, [](const auto& spec) { return !!spec.second; }))
      return specs;
    specs.clear();
    while (specs.size() < count) add(fmt::format("output_{}", specs.size()), {});
    return specs;
  }

  Tree SavedEntryOf(const Function& function) const {
    for (const Block* block : analysis_.model().FieldsOf(container_, "concrete_functions")) {
      Tree tree = document_.Parse(*block);
      if (tree.field().Child("key").String() == function.name()) return tree;
    }
    throw Refusal(
        fmt::format("{} is only a part of a saved function, so what it captures is not known",
                    Quoted(function.name())));
  }

  // Returns the nodes of the graph that stand for the objects that the function captures. Variables
  // may share a name, so each is found by its key in the checkpoint.
  std::vector<std::string> Captures(Field concrete) const {
    std::map<int64_t, std::string> nodes;
    for (const CheckpointEntry& entry : CheckpointEntries(analysis_.shapes(), graph_)) {
      const std::optional<CheckpointKey> key = DecodeCheckpointKey(entry.key);
      if (!key || key->slot || key->attribute != "VARIABLE_VALUE" || entry.variable == nullptr)
        continue;
      nodes[FollowPath(objects_, key->object)] = entry.variable->name();
    }
    std::vector<std::string> captures;
    for (const Number& number : concrete.Numbers("bound_inputs")) {
      const int64_t id = number.integer;
      if (id < 0 || id >= std::ssize(objects_))
        throw Refusal("the function captures an object that the model lacks");
      const Tree tree = document_.Parse(*objects_[id].block);
      const Field constant = tree.field().Child("constant").Child("operation");
      if (!constant && !nodes.contains(id)) {
        throw Refusal(fmt::format(
            "the function captures {}, which is neither a saved variable nor a constant; export "
            "the model again with `signatures=`",
            Printable(ObjectPath(objects_, id))));
      }
      captures.push_back(constant ? constant.String() : nodes.at(id));
    }
    return captures;
  }

  const Analysis& analysis_;
  const Graph& graph_;
  const Document& document_;
  const Container& container_;
  std::vector<SavedObject> objects_;
};

}  // namespace

NewSignature CallSavedFunction(const Analysis& analysis, const Graph& graph, std::string_view name,
                               std::string_view signature, Arena& arena, EditSet& edits) {
  if (graph.meta_graph == nullptr || graph.meta_graph->object_graph == nullptr) {
    throw InputError(
        "only a SavedModel of TensorFlow 2 has saved functions; name the tensors with --outputs");
  }
  const SavedFunctionCaller caller(analysis, graph);
  return caller.Call(caller.Choose(name), signature, arena, edits);
}

}  // namespace graphdef::refactor
