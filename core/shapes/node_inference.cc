#include "core/shapes/node_inference.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/schema/attr_limits.h"
#include "core/shapes/kernels/kernel_checks.h"
#include "core/shapes/real_folding.h"
#include "core/text/quote.h"

namespace graphdef::shapes {
namespace {

constexpr std::string_view kOutputShapes = "_output_shapes";

template <typename T>
bool AllAmong(std::span<const T> items, std::span<const T> allowed) {
  return allowed.empty() || std::ranges::all_of(items, [&](const T& item) {
           return std::ranges::find(allowed, item) != allowed.end();
         });
}

bool IsValidAttr(const AttrDef& def, const AttrValue* value) {
  if (value == nullptr) return false;
  // A placeholder is accepted for a type attr. No shape depends on a dtype, so the body of a
  // generic function can be inferred without a caller.
  if (value->kind == AttrKind::kPlaceholder) return def.kind == AttrKind::kType;
  if (!def.Accepts(*value) || IsBelowMinimum(def, *value)) return false;
  return std::ranges::all_of(value->shapes(), IsValidShape) &&
         AllAmong(value->strings(), def.allowed.strings()) &&
         AllAmong(value->types(), def.allowed.types());
}

bool HasValidAttrs(const NodeType& type) {
  return type.op == nullptr || std::ranges::all_of(type.op->attrs, [&](const AttrDef& def) {
           const AttrValue* value = type.FindWritten(def.name);
           return IsValidAttr(def,
                              value == nullptr && def.default_value ? &*def.default_value : value);
         });
}

// The shapes of a call depend on its internal attrs, and so does the limit on a node's outputs.
bool InfersAsBase(const NodeType& type) {
  return type.base != nullptr && !type.refers_to_functions() && type.outputs.size() <= kMaxElements;
}

Values OneView(std::span<const Views> inputs, const Value* Views::*view) {
  Values values;
  values.reserve(inputs.size());
  for (const Views& input : inputs) values.push_back(input.*view);
  return values;
}

}  // namespace

bool NodeResult::HasSameOutputs(const NodeResult& other) const {
  return other_outputs == other.other_outputs && std::ranges::equal(outputs, other.outputs);
}

bool ExpandSoundInputs(const Node& node, const NodeType& type, const Instantiation* instantiation,
                       std::vector<DataInput>& inputs) {
  if (node.damaged) return false;
  if (type.op == nullptr) {  // an unknown op gets its shapes only from `_output_shapes`
    inputs.clear();
    return true;
  }
  if (!ExpandDataInputs(node, inputs, instantiation)) return false;
  if (!type.inputs.known || std::ssize(inputs) != type.inputs.size()) return false;
  for (const ArgRange& arg : type.inputs.args) {
    for (int64_t i = 0; i < arg.count; ++i) {
      const DataType given = inputs[arg.begin + i].type;
      const DataType wanted = arg.TypeAt(i);
      if (given != DataType::kUnknown && wanted != DataType::kUnknown && !Feeds(given, wanted)) {
        return false;
      }
    }
  }
  return true;
}

NodeInference::NodeInference(ValueTable& values, CallResolver& calls)
    : values_(values), calls_(calls), unknown_views_{values.unknown(), values.unknown()} {
  Intern({.other_outputs = unknown_views_});
}

const NodeResult& NodeInference::Infer(const Graph& graph, const NodeType& type,
                                       std::span<const Views> inputs, Declarations declarations) {
  // Two cases are not cached: an instantiated NodeType (id 0), which is temporary, and a function
  // call, whose result changes when the function's body does.
  if (type.id == 0 || type.refers_to_functions()) return Compute(graph, type, inputs, declarations);
  if (InfersAsBase(type) && type.FindWritten(kOutputShapes) == nullptr)
    return Infer(graph, *type.base, inputs, declarations);

  const uint32_t hash = HashItems(inputs, type.id + reinterpret_cast<uintptr_t>(&graph));
  const Memo* found = memos_.Find(hash, [&](const Memo& memo) {
    return memo.type == &type && memo.graph == &graph && memo.declarations == declarations &&
           std::ranges::equal(memo.inputs, inputs);
  });
  if (found != nullptr) return *found->result;
  const NodeResult& result = Compute(graph, type, inputs, declarations);
  auto& memo = values_.arena().New<Memo>();
  memo = {&type, &graph, values_.Keep(inputs), &result, declarations};
  memos_.Insert(hash, &memo);
  return result;
}

NodeInference::TypeFacts NodeInference::FactsOf(const NodeType& type) {
  if (type.id >= facts_.size()) facts_.resize(type.id + 1);
  TypeFacts& facts = facts_[type.id];
  if (!facts.examined || type.id == 0)
    facts = {FindShapeFunction(type), FindKernelCheck(type), true, HasValidAttrs(type),
             HasRealsToFold(type)};
  return facts;
}

const NodeResult& NodeInference::Compute(const Graph& graph, const NodeType& type,
                                         std::span<const Views> inputs, Declarations declarations) {
  const NodeType& base = InfersAsBase(type) ? *type.base : type;
  const TypeFacts facts = FactsOf(base);
  if (!facts.has_sound_attrs) return unknown();
  Draft draft{.other_outputs = unknown_views_};
  if (&base != &type) {
    const NodeResult& shared = Infer(graph, base, inputs, declarations);
    draft = {{shared.outputs.begin(), shared.outputs.end()}, shared.other_outputs, shared.fault};
  } else {
    if (facts.function != nullptr && type.outputs.known) {
      draft = RunFunction(*facts.function, graph, type, inputs, declarations);
    }
    if (facts.kernel_check != nullptr && draft.fault == nullptr) {
      RunKernelCheck(*facts.kernel_check, graph, type, inputs, draft);
    }
    if (facts.can_be_folded && draft.fault == nullptr) {
      FoldReals(type, inputs, draft.other_outputs, values_, draft.outputs);
    }
  }
  if (declarations != Declarations::kIgnored) ApplyDeclarations(type, declarations, draft);
  return Intern(draft);
}

NodeInference::Draft NodeInference::RunFunction(const ShapeFunction& function, const Graph& graph,
                                                const NodeType& type, std::span<const Views> inputs,
                                                Declarations declarations) {
  const OpContext::Environment environment{values_, calls_, graph};
  OpContext best(environment, type, OneView(inputs, &Views::best), /*as_importer=*/false);
  function.RunWithProbed(best);

  std::optional<OpContext> second_run;
  if (best.asked_to_deduce() ||
      std::ranges::any_of(inputs, [](const Views& in) { return in.best != in.imported; })) {
    second_run.emplace(environment, type, OneView(inputs, &Views::imported), /*as_importer=*/true);
    function.RunWithProbed(*second_run);
  }
  const OpContext& imported = second_run ? *second_run : best;
  if (imported.failed()) return {.other_outputs = unknown_views_, .fault = imported.fault()};

  Draft draft{.fault = best.failed() ? best.fault() : best.limit()};
  if (best.failed()) best.fault()->kind = ShapeFault::Kind::kDeduced;
  const OpContext& ours = best.failed() ? imported : best;
  for (int64_t i = 0; i < std::max(ours.outputs_set(), imported.outputs_set()); ++i) {
    draft.outputs.push_back(Reconcile(ours.Output(i), imported.Output(i), declarations));
  }
  draft.other_outputs = Reconcile(ours.other_outputs(), imported.other_outputs(), declarations);
  return draft;
}

void NodeInference::RunKernelCheck(const ShapeFunction& check, const Graph& graph,
                                   const NodeType& type, std::span<const Views> inputs,
                                   Draft& draft) {
  OpContext op({values_, calls_, graph}, type, OneView(inputs, &Views::best),
               /*as_importer=*/false);
  check.Run(op);
  if (!op.failed()) return;
  op.fault()->kind = ShapeFault::Kind::kDeduced;
  op.fault()->by_kernel = true;
  draft.fault = op.fault();
  for (Views& output : draft.outputs) output.best = output.imported;
}

// Refines our result with the importer's. The two can conflict, because the importer trusts some
// shape attrs without checking them. Then the importer's is the one to show. The shapes inside a
// call are never shown, so there ours is kept, which is what the next kernel gets.
Views NodeInference::Reconcile(const Value* best, const Value* imported,
                               Declarations declarations) {
  const Value* refined = best != imported ? values_.Refine(best, Dims(imported->shape)) : best;
  if (refined == nullptr) refined = declarations == Declarations::kIgnored ? best : imported;
  return {refined, imported};
}

void NodeInference::ApplyDeclarations(const NodeType& type, Declarations declarations,
                                      Draft& draft) {
  const AttrValue* attr = type.FindWritten(kOutputShapes);
  if (attr == nullptr || attr->is_mixed) return;
  if (attr->kind != AttrKind::kNone && !(attr->is_list && attr->kind == AttrKind::kShape)) return;
  const bool binding = declarations == Declarations::kBinding;
  const auto fail = [&](ShapeFault::Kind kind, const std::string& reason) {
    if (!binding) return;
    if (draft.fault != nullptr && draft.fault->kind != ShapeFault::Kind::kUnchecked &&
        (draft.fault->kind == ShapeFault::Kind::kRefused || kind != ShapeFault::Kind::kRefused)) {
      return;
    }
    auto& fault = values_.arena().New<ShapeFault>();
    fault = {.kind = kind, .reason = values_.arena().Copy(reason), .attr = kOutputShapes};
    draft.fault = &fault;
  };

  const std::span<const Shape> declared = attr->shapes();
  const int64_t outputs = type.outputs.known ? type.outputs.size() : std::ssize(declared);
  const int64_t count = std::min(outputs, std::ssize(declared));
  if (std::ssize(draft.outputs) < count) draft.outputs.resize(count, draft.other_outputs);
  for (int64_t port = 0; port < count; ++port) {
    if (!IsValidShape(declared[port])) {
      fail(ShapeFault::Kind::kRefused,
           fmt::format("has an invalid shape for output {} in _output_shapes", port));
      continue;
    }
    const Dims shape(declared[port]);
    Views& output = draft.outputs[port];
    const Value* best = values_.Refine(output.best, shape);
    const Value* imported = binding ? values_.Refine(output.imported, shape) : output.imported;
    if (best != nullptr && imported != nullptr) {
      output = {best, imported, output.reals};
    } else if (binding) {
      fail(imported == nullptr ? ShapeFault::Kind::kRefused : ShapeFault::Kind::kDeduced,
           fmt::format("gives {} as output {}, but _output_shapes declares {}",
                       ToString(Dims(output.best->shape)), port, ToString(shape)));
      output = imported == nullptr ? unknown_views_ : Views{imported, imported};
    }
  }
  if (outputs != std::ssize(declared)) {
    fail(outputs > count ? ShapeFault::Kind::kRefused : ShapeFault::Kind::kHarmless,
         fmt::format("has {}, but _output_shapes lists {}", Counted(outputs, "output"),
                     Counted(std::ssize(declared), "shape")));
  }
}

const NodeResult& NodeInference::Intern(const Draft& draft) {
  NodeResult wanted{draft.outputs, draft.other_outputs, draft.fault};
  const uint32_t hash = HashItems(
      wanted.outputs,
      HashItems(std::span(&draft.other_outputs, 1), reinterpret_cast<uintptr_t>(draft.fault)));
  const NodeResult* found = interned_.Find(hash, [&](const NodeResult& result) {
    return result.fault == wanted.fault && result.HasSameOutputs(wanted);
  });
  if (found != nullptr) return *found;
  auto& result = values_.arena().New<NodeResult>();
  result = {values_.Keep(wanted.outputs), draft.other_outputs, draft.fault,
            static_cast<uint32_t>(results_.size())};
  results_.push_back(&result);
  interned_.Insert(hash, &result);
  return result;
}

}  // namespace graphdef::shapes
