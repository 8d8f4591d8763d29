#include "core/function_item/function_body.h"

#include <fmt/core.h>

#include <map>
#include <unordered_set>

#include "core/function_item/bindings.h"
#include "core/graph/edges.h"
#include "core/graph/model.h"
#include "core/graph/returns.h"
#include "core/names/reachable_functions.h"
#include "core/names/tensor_spelling.h"
#include "core/rewrite/copy_field.h"
#include "core/rewrite/edit_set.h"
#include "core/rewrite/source_edits.h"
#include "core/support/input_error.h"
#include "core/text/quote.h"

namespace graphdef {
namespace {

// Limits the total length of all tensor lists in a body. A list is expanded at every use, and the
// file can declare any length for it.
constexpr int64_t kMaxListedTensors = 250'000;

class BodyPrinter {
 public:
  BodyPrinter(const Instantiation& instantiation, DefaultAttrs defaults)
      : instantiation_(instantiation),
        defaults_(defaults),
        function_(instantiation.function()),
        scope_(function_.scope),
        edits_(scope_.model->document()),
        line_end_(edits_.document().line_end()) {}

  std::string Print() {
    CheckInstantiable();
    std::vector<WrittenMessage> nodes;
    for (const Node* node : scope_.nodes) {
      const NodeSyntax syntax(*node);
      RewriteNamesForGraph(syntax);
      if (node->type->has_placeholders) Substitute(syntax);
      if (defaults_ == DefaultAttrs::kAdded) AddDefaults(syntax);
      nodes.push_back(WrittenAt(syntax.field()));
    }
    const std::vector<TextEdit> edits = edits_.Finish();

    const Ports& arguments = instantiation_.arguments();
    for (int64_t index = 0; index < arguments.size(); ++index) {
      AddArgOrRetval(ArgumentNode(index), "_Arg", "", arguments.TypeAt(index), index);
    }
    for (const WrittenMessage& node : nodes) AddCopy(node, "node", edits, "");
    AddResults();
    AddLibrary();
    if (const Block* versions = scope_.graph->versions_block) AddBlock(*versions, "");
    return std::move(out_);
  }

 private:
  [[noreturn]] void Fail(std::string_view reason) const {
    throw InputError(
        fmt::format("cannot instantiate function {}: {}", Quoted(function_.name()), reason));
  }

  const AttrValue* ValueOf(std::string_view name) const {
    return BoundValue(function_, instantiation_.bindings(), name);
  }

  void CountListed(int64_t count) {
    if (count > 1) listed_ += count;
    if (listed_ > kMaxListedTensors) {
      Fail(fmt::format("its tensor lists expand to more than {} tensors", kMaxListedTensors));
    }
  }

  void CheckInstantiable() {
    for (const std::string_view name : AttrsInUse(function_)) {
      if (ValueOf(name) == nullptr) {
        Fail(fmt::format("its attr {} needs a value, given as {}=VALUE", Quoted(name),
                         Printable(name)));
      }
    }
    for (const Ports* ports : {&instantiation_.arguments(), &instantiation_.results()}) {
      if (function_.signature_damaged || !ports->known) Fail("its signature has an error");
      for (const ArgRange& arg : ports->args) CountListed(arg.count);
    }
    for (const Node* node : scope_.nodes) {
      if (node->damaged) Fail(fmt::format("node {} has a syntax error", Quoted(node->name())));
    }
  }

  // Returns a name that is valid in a GraphDef. A node name may start with `_` in a function body,
  // but TensorFlow's graph importer rejects that.
  std::string GraphName(std::string_view name) const {
    std::string result(name);
    if (!name.starts_with('_')) return result;
    do {
      result.insert(0, "body");
    } while (scope_.FindSymbol(result) != nullptr);
    return result;
  }

  std::string TensorNode(const Ports& ports, int64_t position, std::string_view suffix) const {
    const ArgRange& arg = *ports.ArgAt(position);
    const std::string name = GraphName(arg.def->name).append(suffix);
    return arg.count > 1 ? fmt::format("{}_{}", name, position - arg.begin) : name;
  }

  std::string ArgumentNode(int64_t position) const {
    return TensorNode(instantiation_.arguments(), position, "");
  }

  std::vector<std::string> Tensors(const Source& source, std::string_view written) {
    if (source.status == Source::kUnknowable) {
      Fail(fmt::format("{} is an output of an unknown op", Quoted(written)));
    }
    if (!source.found()) Fail(fmt::format("{} names no tensor", Quoted(written)));
    CountListed(source.count);
    std::vector<std::string> tensors;
    for (int64_t port = source.first; port < source.first + source.count; ++port) {
      tensors.push_back(source.node != nullptr ? SpellInGraph(GraphName(source.node->name()), port)
                                               : ArgumentNode(port));
    }
    return tensors;
  }

  // Returns the graph nodes that `symbol` becomes, each with `prefix`: one for a node, one per
  // tensor for a function argument, and none for an undefined name.
  std::vector<std::string> Nodes(const Symbol& symbol, std::string_view prefix) {
    std::vector<std::string> nodes;
    if (symbol.argument >= 0) {
      const ArgRange& arg = instantiation_.arguments().args[symbol.argument];
      CountListed(arg.count);
      for (int64_t index = 0; index < arg.count; ++index) {
        nodes.push_back(std::string(prefix) + ArgumentNode(arg.begin + index));
      }
    } else if (symbol.node != nullptr) {
      nodes.push_back(std::string(prefix) + GraphName(symbol.name()));
    }
    return nodes;
  }

  void RewriteNamesForGraph(const NodeSyntax& syntax) {
    const Node& node = syntax.node();
    if (syntax.name()) edits_.SetString(syntax.name(), GraphName(node.name()));
    for (const Reference& input : node.inputs()) {
      const Field field = syntax.Of(input);
      if (!input.symbol->is_defined()) Fail(Quoted(field.String()) + " names no node");
      edits_.SetStrings(field, input.is_control()
                                   ? Nodes(*input.symbol, "^")
                                   : Tensors(Resolve(input, &instantiation_), field.String()));
    }
    // Colocations with nodes outside the function are dropped, because they are invalid in a graph.
    for (const Reference& colocation : node.colocations()) {
      if (colocation.malformed) continue;
      edits_.SetStrings(syntax.Of(colocation), Nodes(*colocation.symbol, kColocationPrefix));
    }
  }

  void Substitute(const NodeSyntax& syntax) {
    for (uint32_t index = 1; index < syntax.tree().records.size(); ++index) {
      const Field field(&syntax.tree(), index);
      if (field.name() != "placeholder") continue;
      const AttrValue* value = ValueOf(field.String());
      if (value == nullptr) continue;  // an overridden duplicate attr entry needs no value
      const std::optional<std::string> text = AttrValueText(*value);
      if (!text) Fail(fmt::format("its attr {} is a tensor", Quoted(field.String())));
      edits_.SetContents(field.parent(), *text);
    }
  }

  void AddDefaults(const NodeSyntax& syntax) {
    const NodeType& type = *syntax.node().type;
    if (type.op == nullptr) return;
    for (const AttrDef& attr : type.op->attrs) {
      if (!attr.default_value || type.FindWritten(attr.name) != nullptr) continue;
      if (const std::optional<std::string> text = AttrValueText(*attr.default_value)) {
        edits_.Add(
            AppendFields(edits_.document(), syntax.field(), AttrEntryText(attr.name, *text)));
      }
    }
  }

  void AddArgOrRetval(std::string_view name, std::string_view op, std::string_view input,
                      DataType type, int64_t index) {
    if (type == DataType::kUnknown) Fail(Quoted(name) + " has no type");
    out_ += Unfolded(fmt::format("node {{ name: {} op: \"{}\" {} {} {} }}", StringLiteral(name), op,
                                 input.empty() ? "" : "input: " + StringLiteral(input),
                                 AttrEntryText("T", "type: " + DataTypeName(WithoutRef(type))),
                                 AttrEntryText("index", fmt::format("i: {}", index))),
                     "", line_end_);
  }

  void AddResults() {
    std::map<std::string, std::string, std::less<>> values;
    for (const Return& entry : ReturnsOf(function_)) {
      if (!entry.is_control) values[entry.key] = entry.value;
    }
    const Ports& results = instantiation_.results();
    for (const ArgRange& result : results.args) {
      const auto value = values.find(result.def->name);
      if (value == values.end()) Fail("it has no ret for " + Quoted(result.def->name));
      const std::vector<std::string> tensors =
          Tensors(Resolve(scope_, ParseInput(value->second, true), &instantiation_), value->second);
      if (std::ssize(tensors) != result.count) {
        Fail(fmt::format("the ret for {} has {}, not {}", Quoted(result.def->name),
                         Counted(std::ssize(tensors), "tensor"), result.count));
      }
      for (int64_t index = 0; index < result.count; ++index) {
        const int64_t position = result.begin + index;
        AddArgOrRetval(TensorNode(results, position, "_RetVal"), "_Retval", tensors[index],
                       results.TypeAt(position), position);
      }
    }
  }

  void AddLibrary() {
    const Graph& graph = *scope_.graph;
    // Functions passed as attr values are called through placeholders, so no node names them.
    std::vector<std::string_view> bound;
    for (const std::string_view name : AttrsInUse(function_)) {
      for (const FuncValue& func : ValueOf(name)->funcs()) bound.push_back(func.name);
    }
    const std::vector<const Function*> functions =
        ReachableFunctions(graph, CallingBlocks(scope_), bound);
    if (functions.empty() || graph.libraries.empty()) return;

    out_.append("library {").append(line_end_);
    std::unordered_set<std::string_view> names;
    for (const Function* function : functions) {
      names.insert(function->name());
      AddCopy(WrittenAt(edits_.document(), *function->scope.container), "function", {}, "  ");
    }
    for (const Container* library : graph.libraries) {
      for (const Block* block : scope_.model->FieldsOf(*library, "gradient")) {
        const Tree tree = edits_.document().Parse(*block);
        if (names.contains(tree.field().Child("function_name").String())) AddBlock(*block, "  ");
      }
    }
    out_.append("}").append(line_end_);
  }

  void AddBlock(const Block& block, std::string_view indent) {
    const Tree tree = edits_.document().Parse(block);
    AddCopy(WrittenAt(tree.field()), block.field()->name, {}, indent);
  }

  void AddCopy(WrittenMessage message, std::string_view name, std::span<const TextEdit> edits,
               std::string_view indent) {
    out_.append(indent)
        .append(CopyField(edits_.text(), message, name, edits, {indent, line_end_}))
        .append(line_end_);
  }

  const Instantiation& instantiation_;
  DefaultAttrs defaults_;
  const Function& function_;
  const Scope& scope_;
  EditSet edits_;
  std::string_view line_end_;
  int64_t listed_ = 0;
  std::string out_;
};

}  // namespace

std::string FunctionBodyText(const Instantiation& instantiation, DefaultAttrs defaults) {
  return BodyPrinter(instantiation, defaults).Print();
}

}  // namespace graphdef
