#include <map>
#include <set>
#include <unordered_set>

#include "core/checkpoint/assets.h"
#include "core/graph/fetches.h"
#include "core/graph/object_graph.h"
#include "core/graph/outputs.h"
#include "core/graph/serialized_names.h"
#include "core/names/lookup.h"
#include "core/rules/rule_kit.h"
#include "core/syntax/lexer.h"

namespace graphdef::rules::unknown_endpoint {
namespace {

bool IsInSignature(const Endpoint& endpoint) {
  return endpoint.place <= Endpoint::kSignatureOutput;
}

std::string Owner(const Endpoint& endpoint) {
  switch (endpoint.place) {
    case Endpoint::kSignatureInput:
    case Endpoint::kSignatureOutput:
      return fmt::format("{} {} of signature {}",
                         endpoint.place == Endpoint::kSignatureInput ? "input" : "output",
                         Quoted(endpoint.key), Quoted(endpoint.owner));
    case Endpoint::kCollection:
      return "collection " + Quoted(endpoint.owner);
    case Endpoint::kVariable:
      if (endpoint.key.empty()) return "a name in collection " + Quoted(endpoint.owner);
      return fmt::format("the {} of a variable in collection {}", endpoint.key,
                         Quoted(endpoint.owner));
    case Endpoint::kSaver:
      return "the saver's " + endpoint.key;
    default:
      return "an asset";
  }
}

void CheckEndpoint(const Endpoint& endpoint, const Scope& scope, Severity severity,
                   RuleContext& context) {
  if (endpoint.text.empty() &&
      (endpoint.place == Endpoint::kSaver || endpoint.place == Endpoint::kVariable))
    return;
  InputSpelling spelling = ParseInput(endpoint.text, false);
  if (IsExternal(scope, spelling.name, context.options())) return;
  const auto report = [&](const std::string& why) -> Finding& {
    return context
        .Report(endpoint.span,
                fmt::format("{} is {}, but {}", Owner(endpoint), Quoted(endpoint.text), why))
        .As(severity);
  };
  const Source source = Resolve(scope, spelling);
  if (spelling.malformed || spelling.is_control) {
    report("the name must be written as node or node:index");
  } else if (source.status == Source::kUnknownName) {
    Finding& finding = report(WhyUnresolved(source, spelling, scope));
    const std::string likely = context.suggester().NodeName(scope, spelling.name);
    spelling.name = likely;
    Suggest(finding, context, scope, likely, ToString(spelling));
    // The name is inside a serialized message, and the fix would overwrite all of it.
    if (endpoint.place == Endpoint::kVariable) finding.fixes.clear();
  } else if (spelling.index >= 0 && source.status == Source::kIndexOutOfRange) {
    report(source.ports->args.empty()
               ? Quoted(spelling.name) + " has no outputs; an op is named without an index"
               : WhyUnresolved(source, spelling, scope));
  } else if (spelling.index < 0 && endpoint.place == Endpoint::kSignatureInput) {
    report("an input names a tensor, so it needs an index")
        .WithFix(ChangeTo(endpoint.span, endpoint.text + ":0"));
  }
}

constexpr Remedy kFeed{.help =
                           "add the Placeholder to the signature's inputs, or make it a Const or a "
                           "PlaceholderWithDefault"};
constexpr Remedy kFeedLoader{
    .help = "export again with the value as a constant, or the file as an asset"};

// Reports each Placeholder that a signature's outputs or the init op depend on, and nothing feeds.
void CheckFeeds(std::span<const Endpoint> signature, const std::unordered_set<const Node*>& assets,
                const Scope& scope, Severity severity, RuleContext& context) {
  std::unordered_set<const Node*> seen;
  for (const Endpoint& endpoint : signature) {
    if (endpoint.place != Endpoint::kSignatureInput) continue;
    const Node* node = scope.FindNode(ParseInput(endpoint.text, false).name);
    // An unknown input may be a typo for the needed Placeholder, so report nothing more.
    if (node == nullptr) return;
    seen.insert(node);
  }
  for (const Endpoint& output : signature) {
    const bool is_init_op = output.place != Endpoint::kSaver && IsRunByLoader(output) &&
                            context.document().kind() == FileKind::kSavedModel;
    if (!is_init_op && !IsCallerOutput(output)) continue;
    std::vector<const Node*> pending = {scope.FindNode(ParseInput(output.text, false).name)};
    while (!pending.empty()) {
      context.interrupt().Poll();
      const Node* node = pending.back();
      pending.pop_back();
      if (node == nullptr || assets.contains(node) || !seen.insert(node).second) continue;
      for (const Reference& input : node->inputs()) pending.push_back(input.target());
      if (node->op() != "Placeholder" && node->op() != "PlaceholderV2") continue;
      context
          .Report(output.span,
                  fmt::format("{} depends on the Placeholder {}, which {}",
                              is_init_op ? "the init op" : Owner(output), Quoted(node->name()),
                              is_init_op ? "the loader does not feed, since it is no asset"
                                         : "is not among the signature's inputs"))
          .As(is_init_op ? Severity::kWarning : severity)
          .WithRemedy(is_init_op ? kFeedLoader : kFeed)
          .WithNote(context.SpanOf(*node), "the Placeholder is here");
    }
  }
}

// Returns the `names` of string fields that are missing or empty in `message`, joined by "or".
std::string Absent(Field message, std::initializer_list<const char*> names) {
  std::vector<std::string> absent;
  for (const char* name : names) {
    if (message.Child(name).String().empty()) absent.emplace_back(name);
  }
  return Joined(absent, " or ");
}

// Returns a phrase that says which required field a signature's TensorInfo lacks, or "".
std::string Lack(Field info) {
  if (const Field sparse = info.Child("coo_sparse")) {
    const std::string absent =
        Absent(sparse, {"values_tensor_name", "indices_tensor_name", "dense_shape_tensor_name"});
    return absent.empty() ? "" : "is sparse, but has no " + absent;
  }
  return info.Child("name") || info.Child("composite_tensor") ? "" : "names no tensor";
}

// Reports required fields that are missing from a saver, a main-op collection or a signature.
// CheckEndpoint checks that the names in them exist.
void CheckRequiredParts(Field field, Severity of_signatures, RuleContext& context) {
  const Field value = field.Child("value");
  const std::string key = field.Child("key").String();
  if (field.name() == "saver_def") {
    if (const std::string absent = Absent(field, {"save_tensor_name", "restore_op_name"});
        !absent.empty())
      context.Report(field.name_span(), "the saver has no " + absent);
  } else if (field.name() == "collection_def" &&
             (key == "saved_model_main_op" || key == "legacy_init_op")) {
    const size_t count = value.Child("node_list").children("value").size();
    if (count != 1)
      context.Report(
          field.Child("key").value_span(),
          fmt::format("collection {} must name exactly one node, not {}", Quoted(key), count));
  } else if (field.name() == "signature_def") {
    for (const Field entry : value.children()) {
      if ((entry.name() != "inputs" && entry.name() != "outputs") ||
          entry.kind() != ValueKind::kMessage)
        continue;
      const std::string lack = Lack(entry.Child("value"));
      if (lack.empty()) continue;
      context
          .Report(entry.name_span(),
                  fmt::format("{} of signature {} {}", Quoted(entry.Child("key").String()),
                              Quoted(key), lack))
          .As(of_signatures);
    }
  }
}

// Checks the names in a collection of control flow contexts or queue runners, which Python looks up
// on import. A context lists every tensor in its loop or branch, so it gets at most one finding.
void CheckSerializedNames(Field collection, const Scope& scope, RuleContext& context) {
  const std::string key = collection.Child("key").String();
  if (key != "while_context" && key != "cond_context" && key != "queue_runners") return;
  for (const Field value : collection.Child("value").Child("bytes_list").children("value")) {
    context.interrupt().Poll();
    const auto names = ReadEndpoints(*LayoutOfCollection(key), value.String());
    if (!names) continue;
    std::unordered_set<std::string_view> external;
    for (const SerializedEndpoint& name : *names) {
      if (name.is_external_key) external.insert(name.text);
    }
    const size_t before = context.findings.size();
    for (const SerializedEndpoint& name : *names) {
      if (name.is_external_key || (name.is_context_value && external.contains(name.text))) continue;
      const size_t end = name.is_context_value ? name.text.find(':') : std::string::npos;
      CheckEndpoint(
          {Endpoint::kVariable, nullptr, key, "", name.text.substr(0, end), value.value_span()},
          scope, Severity::kError, context);
      if (context.findings.size() > before) break;
    }
  }
}

// Without a graph no name can resolve, so only the first is reported.
void CheckWithoutGraph(const MetaGraph& meta_graph, RuleContext& context) {
  if (!context.options().externals.empty()) return;
  for (const Block* block : context.model().FieldsOf(*meta_graph.container)) {
    if (block->damaged || block->field() == nullptr) return;  // It may be a misspelt `graph_def`.
  }
  for (const Endpoint& endpoint : EndpointsOf(context.model(), meta_graph)) {
    if (endpoint.text.empty()) continue;
    context
        .Report(endpoint.span, fmt::format("{} is {}, but the meta graph has no graph_def",
                                           Owner(endpoint), Quoted(endpoint.text)))
        .As(IsInSignature(endpoint) && meta_graph.object_graph != nullptr ? Severity::kWarning
                                                                          : Severity::kError);
    return;
  }
}

void CheckMetaGraph(const MetaGraph& meta_graph, RuleContext& context) {
  if (meta_graph.graph == nullptr) {
    CheckWithoutGraph(meta_graph, context);
    return;
  }
  const Scope& scope = meta_graph.graph->scope;
  const Severity of_signatures =
      meta_graph.object_graph != nullptr ? Severity::kWarning : Severity::kError;
  // Endpoints by field name and map key. As in protobuf, a later map entry replaces an earlier one
  // with the same key.
  std::map<std::pair<std::string_view, std::string>, std::vector<Endpoint>> entries;
  for (const Block* block : context.model().FieldsOf(*meta_graph.container)) {
    if (block->role != BlockRole::kField || block->damaged || block->field() == nullptr) continue;
    const Tree tree = context.document().Parse(*block);
    CheckRequiredParts(tree.field(), of_signatures, context);
    if (block->field()->name == "collection_def")
      CheckSerializedNames(tree.field(), scope, context);
    const std::string key =
        block->field()->is_map ? tree.field().Child("key").String() : std::to_string(block->index);
    entries[{block->field()->name, key}] = EndpointsOf(context.model(), *block);
  }
  std::unordered_set<const Node*> assets;
  for (const Asset& asset : AssetsOf(*meta_graph.graph)) assets.insert(asset.node);
  for (const auto& [key, endpoints] : entries) {
    for (const Endpoint& endpoint : endpoints) {
      CheckEndpoint(endpoint, scope, IsInSignature(endpoint) ? of_signatures : Severity::kError,
                    context);
    }
    CheckFeeds(endpoints, assets, scope, of_signatures, context);
  }
}

// Returns why `fetch` names nothing in `scope`, or "" if it names a node or one of its outputs.
std::string WhyNotFetchable(std::string_view fetch, const Scope& scope,
                            const RuleContext& context) {
  const InputSpelling spelling = ParseInput(fetch, false);
  if (spelling.malformed) return "the name must be written as node or node:index";
  if (IsExternal(scope, spelling.name, context.options())) return "";
  const Source source = Resolve(scope, spelling);
  if (source.status == Source::kUnknownName) {
    return fmt::format("no node is named {}{}", Quoted(spelling.name),
                       DidYouMean(LikelyNodeName(scope, spelling.name)));
  }
  // OpenCV's layers do not have the outputs of TensorFlow's ops.
  const bool lacks_output =
      spelling.index >= 0 && source.status == Source::kIndexOutOfRange && !context.is_opencv();
  return lacks_output ? WhyUnresolved(source, spelling, scope) : "";
}

// Checks the user's fetches against the main graph. They are written nowhere in the file, so their
// findings are placed on its first token.
void CheckFetches(const Graph& graph, RuleContext& context) {
  const Options& options = context.options();
  if (&graph != context.model().main_graph()) return;
  for (const std::string& fetch : std::set(options.fetches.begin(), options.fetches.end())) {
    const bool is_required = std::ranges::count(options.required_fetches, fetch) > 0;
    if (!is_required && graph.scope.nodes.empty()) continue;
    const std::string why = WhyNotFetchable(fetch, graph.scope, context);
    if (why.empty()) continue;
    const Document& document = context.document();
    context
        .Report(Lexer(document.TextOf(*document.blocks().front())).Next().span,
                fmt::format("{} names {}, but {}", is_required ? "--fetch" : "the fetch setting",
                            Quoted(fetch), why))
        .As(is_required ? Severity::kError : Severity::kInfo);
  }
}

void CheckContainer(const Container& container, RuleContext& context) {
  if (container.role() != MessageRole::kObjectGraph) return;
  const std::vector<SavedObject>& objects = context.ObjectsOf(container);
  std::unordered_set<Offset> reported;
  for (size_t id = 0; id < objects.size(); ++id) {
    for (const auto* edges : {&objects[id].children, &objects[id].dependencies}) {
      for (const ObjectEdge& edge : *edges) {
        if ((edge.target >= 0 && edge.target < std::ssize(objects)) ||
            !reported.insert(edge.span.begin).second)
          continue;
        context.Report(
            edge.span,
            fmt::format("{} refers to object {}, but the object graph has {}, counted from 0",
                        Printable(ObjectPath(objects, id)), edge.target,
                        Counted(objects.size(), "object")));
      }
    }
  }
}

}  // namespace

extern const Rule kRule{
    .code = "unknown-endpoint",
    .summary =
        "A signature, a collection, the saver or a fetch names a tensor that the graph lacks.",
    .remedy = {.help = "`graphdef-ls inspect summary` lists the graph's likely inputs and outputs; "
                       "`graphdef-ls edit rename` renames a node without breaking its endpoints"},
    .explanation =
        "Each such name is written `node` or `node:index`; a signature's inputs need the index, "
        "and must"
        " include every Placeholder that its outputs depend on. The names inside serialized "
        "variables, control flow contexts and queue runners are checked too, and so are the "
        "`node_id`s of the object graph. In an "
        "object-based SavedModel, which Python loads without its signatures, a problem in a "
        "signature is only a warning. A `--fetch` that names nothing is an error. For the `fetch` "
        "setting, which may cover many graphs, that is an info. An init op that needs a "
        "Placeholder other than an asset is a warning.",
    .example = R"(graph_def { node { name: "train" op: "NoOp" } }
collection_def { key: "train_op" value { node_list { value: "trian" } } }
)",
    .for_opencv = true,
    .check_container = CheckContainer,
    .check_graph = CheckFetches,
    .check_meta_graph = CheckMetaGraph,
};

}  // namespace graphdef::rules::unknown_endpoint
