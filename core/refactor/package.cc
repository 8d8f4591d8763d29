#include "core/refactor/package.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/graph/outputs.h"
#include "core/graph/resources.h"
#include "core/names/tensor_spelling.h"
#include "core/refactor/constant.h"
#include "core/refactor/cut.h"
#include "core/refactor/package_signature.h"
#include "core/refactor/scope_tensor.h"
#include "core/rewrite/copy_field.h"
#include "core/rewrite/source_edits.h"
#include "core/rewrite/surroundings.h"
#include "core/shapes/shape_inference.h"
#include "core/text/quote.h"

namespace graphdef::refactor {
namespace {

using SignatureTensors = std::map<std::string, SignatureTensor>;

// Adds `TENSOR` or `KEY=TENSOR`. The default key is the node's name, so `freeze` restores it.
void AddSignatureTensor(const Analysis& analysis, const Scope& scope, std::string_view text,
                        SignatureTensors& tensors) {
  const size_t equals = text.rfind('=');
  const ScopeTensor tensor = TensorNamed(scope, text.substr(equals + 1));
  std::string key(equals != std::string_view::npos ? text.substr(0, equals) : tensor.node->name());
  if (equals == std::string_view::npos && tensor.port > 0) key += fmt::format("_{}", tensor.port);
  const SignatureTensor added{fmt::format("{}:{}", tensor.node->name(), tensor.port),
                              TypeOfTensor(scope, tensor),
                              analysis.shapes().OutputShape(*tensor.node, tensor.port)};
  if (added.dtype == DataType::kUnknown) {
    throw Refusal(fmt::format("the dtype of {} is not known; give its op's signature with --ops",
                              Quoted(added.name)));
  }
  if (key.empty() || !tensors.emplace(key, added).second) {
    throw InputError(
        fmt::format("{} needs a key of its own, written as KEY=TENSOR", Quoted(added.name)));
  }
}

// Returns the nodes that a call of the signature runs.
NodeSubset NodesOfSignature(const Scope& scope, const NewSignature& signature) {
  std::vector<std::string> fed;
  for (const auto& [key, input] : signature.inputs) fed.push_back(input.name);
  Cut cut(scope, fed);
  for (const auto& [key, output] : signature.outputs) cut.Keep(output.name);
  return cut.kept();
}

NewSignature SignatureOfTensors(const Analysis& analysis, const Graph& graph,
                                const PackageRequest& request) {
  const Scope& scope = graph.scope;
  NewSignature signature;
  std::vector<std::string> outputs =
      request.outputs.empty() ? analysis.options().fetches : request.outputs;
  if (outputs.empty()) {
    for (const Node* node : SinksOf(graph).outputs) {
      if (node->type->outputs.size() > 0) outputs.emplace_back(node->name());
    }
  }
  if (outputs.empty()) throw InputError("the graph has no likely output; name one with --outputs");
  for (const std::string& output : outputs)
    AddSignatureTensor(analysis, scope, output, signature.outputs);
  for (const std::string& input : request.inputs)
    AddSignatureTensor(analysis, scope, input, signature.inputs);

  const NodeSubset needed = NodesOfSignature(scope, signature);
  std::vector<std::string> unfed;
  for (const Node* node : scope.nodes) {
    const auto feeds_it = [&](const auto& input) {
      return FindEndpointNode(scope, input.second.name) == node;
    };
    if (!needed.Has(*node) || !IsInputOp(node->op()) || node->op() == "PlaceholderWithDefault" ||
        std::ranges::any_of(signature.inputs, feeds_it))
      continue;
    unfed.push_back(Quoted(node->name()));
    if (request.inputs.empty()) AddSignatureTensor(analysis, scope, node->name(), signature.inputs);
  }
  if (!request.inputs.empty() && !unfed.empty()) {
    throw Refusal(
        fmt::format("the outputs also need {}; add each to --inputs, or make it a constant with "
                    "`edit set-input`",
                    Joined(unfed)));
  }
  return signature;
}

std::string SignatureField(std::string_view name, const NewSignature& signature) {
  std::string fields;
  for (const auto& [list, tensors] :
       {std::pair("inputs", &signature.inputs), std::pair("outputs", &signature.outputs)}) {
    for (const auto& [key, tensor] : *tensors) {
      fields += fmt::format("{} {{ key: {} value {{ name: {} dtype: {} tensor_shape {{ {}}} }} }} ",
                            list, StringLiteral(key), StringLiteral(tensor.name),
                            DataTypeName(tensor.dtype), ShapeFields(tensor.shape));
    }
  }
  return fmt::format(
      "signature_def {{ key: {} value {{ {}method_name: \"tensorflow/serving/predict\" }} }}",
      StringLiteral(name), fields);
}

std::string DescribeSignature(std::string_view name, const NewSignature& signature) {
  const auto list = [](const SignatureTensors& tensors) {
    std::vector<std::string> items;
    for (const auto& [key, tensor] : tensors) {
      items.push_back(fmt::format("{} ({} {})", Quoted(key), ShortDataTypeName(tensor.dtype),
                                  ToString(tensor.shape)));
    }
    return items.empty() ? "nothing" : Joined(items);
  };
  return fmt::format("the signature {} takes {} and returns {}", Quoted(name),
                     list(signature.inputs), list(signature.outputs));
}

// Returns the nodes that the loader must run to fill the signature's lookup tables. Throws Refusal
// for any other state, which a graph without a checkpoint cannot have.
std::vector<const Node*> TableFillers(const Graph& graph, NodeSubset needed) {
  const std::vector<Resource> resources = ResourcesOf(graph);
  const auto is_needed = [&](const Node* node) { return needed.Has(*node); };
  std::vector<const Node*> fillers;
  // A filler may itself read a table, so the search goes on until it finds no more.
  for (size_t known = SIZE_MAX; known != fillers.size();) {
    known = fillers.size();
    for (const Resource& resource : resources) {
      if (std::ranges::none_of(resource.handles, is_needed) ||
          std::ranges::any_of(resource.fillers, is_needed))
        continue;
      if (resource.kind != ResourceKind::kTable || resource.fillers.empty()) {
        throw Refusal(fmt::format("the outputs read the {} {}, which would be empty; {}",
                                  NounOf(resource.kind), Quoted(resource.handles.front()->name()),
                                  resource.kind == ResourceKind::kVariable
                                      ? "`edit freeze` makes it a constant"
                                  : resource.kind == ResourceKind::kTable
                                      ? "`edit freeze --keep-initializers` keeps what fills it"
                                      : "name the tensors that it yields with --inputs"));
      }
      std::ranges::copy(resource.fillers, std::back_inserter(fillers));
      needed.AddWithProducers(resource.fillers);
    }
  }
  return fillers;
}

Refactoring WrapGraph(const Analysis& analysis, const Graph& graph, const PackageRequest& request) {
  const Document& document = analysis.document();
  const NewSignature signature = SignatureOfTensors(analysis, graph, request);
  Refactoring result{.notes = {DescribeSignature(request.signature, signature)}};
  std::string controls;
  for (const Node* filler : TableFillers(graph, NodesOfSignature(graph.scope, signature))) {
    controls += fmt::format("input: {} ", StringLiteral(fmt::format("^{}", filler->name())));
  }
  Span fields{document.byte_order_mark_size(), document.size()};
  if (graph.scope.container->opener != nullptr) {
    const Span value = WrittenAt(document, *graph.scope.container).value;
    fields = {value.begin + 1, value.end - 1};
  }
  std::string text =
      "saved_model_schema_version: 1\nmeta_graphs {\nmeta_info_def { tags: \"serve\" }\ngraph_def "
      "{\n" +
      document.Text(fields);
  if (controls.empty()) {
    text += "\n}\n";
  } else {
    const std::string init = StringLiteral(UnusedName(graph.scope, "saved_model_main_op"));
    text += fmt::format(
        "\nnode {{ name: {0} op: \"NoOp\" {1}}}\n}}\n"
        "collection_def {{ key: \"saved_model_main_op\" value {{ node_list {{ value: {0} }} }} "
        "}}\n",
        init, controls);
    result.notes.emplace_back(
        "the loader fills the lookup tables; a file that one is read from must be at the same path "
        "there");
  }
  text += SignatureField(request.signature, signature) + "\n}\n";
  result.new_file = {FileKind::kSavedModel, std::move(text)};
  return Checked(analysis, std::move(result));
}

Refactoring AddSignature(const Analysis& analysis, const Graph& graph,
                         const PackageRequest& request) {
  const Document& document = analysis.document();
  const bool has_objects = graph.meta_graph->object_graph != nullptr;
  const bool calls_function = !request.function.empty() ||
                              (has_objects && request.outputs.empty() && request.inputs.empty());
  EditSet edits(document);
  Arena arena;
  const NewSignature signature =
      calls_function
          ? CallSavedFunction(analysis, graph, request.function, request.signature, arena, edits)
          : SignatureOfTensors(analysis, graph, request);
  bool replaces = false;
  for (const Block* block :
       analysis.model().FieldsOf(*graph.meta_graph->container, "signature_def")) {
    const Tree tree = document.Parse(*block);
    if (tree.field().Child("key").String() != request.signature) continue;
    edits.Remove(*block);
    replaces = true;
  }
  const WrittenMessage graph_def = WrittenAt(document, *graph.scope.container);
  const LineRest rest = RestAfter(edits.text(), graph_def.value.end);
  const std::string_view line_end = document.line_end();
  std::string lines = Unfolded(SignatureField(request.signature, signature),
                               IndentBefore(edits.text(), graph_def.begin).value_or(""), line_end);
  lines.resize(lines.size() - line_end.size());
  edits.Replace({rest.next, rest.next},
                fmt::format("{}{}{}", line_end, lines, rest.ends_line ? "" : " "));

  Refactoring result{edits.Finish(), {DescribeSignature(request.signature, signature)}};
  if (has_objects) {
    result.notes.emplace_back(
        "Serving and sessions see the new signature; `tf.saved_model.load` does not, and calls the "
        "functions as before");
  }
  if (!IsServed(graph))
    result.warnings.emplace_back("the meta graph lacks the tag \"serve\", which Serving asks for");
  result = Checked(analysis, std::move(result));
  if (!replaces) return result;
  throw UnsafeEdit(
      fmt::format(
          "the edit would replace the signature {}; --signature gives the new one another name",
          Quoted(request.signature)),
      std::move(result));
}

}  // namespace

Refactoring Package(const Analysis& analysis, const Graph& graph, const PackageRequest& request) {
  RequireSoundSyntax(analysis.document());
  const FileKind kind = analysis.document().kind();
  if (analysis.dialect() == Dialect::kOpenCv ||
      (kind != FileKind::kGraph && graph.meta_graph == nullptr)) {
    throw InputError("only a TensorFlow graph, meta graph or SavedModel can be packaged");
  }
  if (!request.function.empty() &&
      (kind != FileKind::kSavedModel || !request.inputs.empty() || !request.outputs.empty())) {
    throw InputError(
        "--function needs a SavedModel, and takes the place of --inputs and --outputs");
  }
  if (request.signature.starts_with("__saved_model_")) {
    throw InputError(
        fmt::format("the loader reserves the signature name {}", Quoted(request.signature)));
  }
  return kind == FileKind::kSavedModel ? AddSignature(analysis, graph, request)
                                       : WrapGraph(analysis, graph, request);
}

}  // namespace graphdef::refactor
