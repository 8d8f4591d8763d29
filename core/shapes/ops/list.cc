// Shape functions for tensor lists, tensor arrays and stacks. A list's or array's handle records
// the shape of its elements.
#include <fmt/core.h>

#include "core/shapes/ops/families.h"

namespace graphdef::shapes {
namespace {

// Reads an `element_shape` input. The scalar -1 means that the rank is unknown.
Dims ElementShape(OpContext& op, int64_t input) {
  const Dims given = op.InAtMost(input, 1);
  if (given.rank() == 1) return op.AsShape(input);
  op.ExpectKnown(given.rank() != 0, input, "the value of a scalar shape");
  if (const std::optional<int64_t> number = op.Number(input); number && *number != -1) {
    op.Fail(fmt::format("needs a shape or the scalar -1, but gets {}", *number), {input});
  }
  return {};
}

// Returns the element shape of the list in input 0, and checks the `element_dtype` attr.
Dims ListElement(OpContext& op) {
  const std::span<const Held> held = op.Input(0)->held;
  const DataType wanted = op.type().Type("element_dtype");
  if (!held.empty() && held[0].type != wanted && held[0].type != DataType::kUnknown &&
      wanted != DataType::kUnknown) {
    op.FailAttr("element_dtype",
                fmt::format("has element_dtype {}, but its list holds {}", DataTypeName(wanted),
                            DataTypeName(held[0].type)),
                {0});
  }
  return op.Contents(0);
}

void SetList(OpContext& op, const Dims& element, Dim length = kUnknownDim) {
  const Held held{op.values().Get(element), op.type().Type("element_dtype"),
                  std::max(length, kUnknownDim)};
  op.Set(0, op.values().Get(Dims::Scalar(), {}, std::span(&held, 1)));
}

void NewList(OpContext& op) {
  SetList(op, ElementShape(op, 0),
          op.name() == "EmptyTensorList" ? 0 : op.Number(1).value_or(kUnknownDim));
}

void ListFromTensor(OpContext& op) {
  const Dims element = ElementShape(op, 1);
  op.Merge(op.In(0).From(1), element);
  SetList(op, element, op.In(0)[0]);
}

void ListScatter(OpContext& op) { SetList(op, ElementShape(op, 2)); }

void ListSplit(OpContext& op) {
  const Dims element = ElementShape(op, 1);
  op.Merge(op.In(0).With(0, kUnknownDim), element);
  SetList(op, element);
}

// The shape function of the ops that keep a list's element shape and may change its length.
void SameList(OpContext& op) {
  std::vector<Held> held(op.Input(0)->held.begin(), op.Input(0)->held.end());
  const Dim length =
      op.name() == "TensorListResize" ? op.Number(1).value_or(kUnknownDim) : kUnknownDim;
  for (Held& item : held) item.length = std::max(length, kUnknownDim);
  op.Set(0, op.values().Get(Dims::Scalar(), {}, held));
}

// The shape function of the ops that store their last input in a list.
void Store(OpContext& op) {
  // TensorFlow's importer checks only the dtype of a pushed item, and only the shape of a set one.
  const bool pushes = op.name() == "TensorListPushBack";
  const Dims element = pushes || op.MayDeduce() ? ListElement(op) : op.Contents(0);
  if (!pushes || op.MayDeduce()) {
    op.Merge(op.In(op.input_count() - 1), element);
  }
  const Dim length = op.BoolAttr("resize_if_index_out_of_bounds") ? kUnknownDim : ListLength(op);
  SetList(op, element, pushes ? DimSum(length, 1) : length);
}

void PopBack(OpContext& op) {
  const Dims element = ListElement(op);
  SetList(op, element, ListLength(op) - 1);
  op.Set(1, op.MayDeduce() ? Merged(element, ElementShape(op, 1)).value_or(element) : element);
}

void GetItem(OpContext& op) { op.Set(0, op.Merge(ListElement(op), ElementShape(op, 2))); }

void ListGather(OpContext& op) {
  op.Set(0, (op.In(1).ranked() ? op.In(1) : Dims::OfRank(1)) +
                op.Merge(ListElement(op), ElementShape(op, 2)));
}

void Stack(OpContext& op) {
  const Dim count = std::max(op.IntAttr("num_elements"), kUnknownDim);
  op.Set(0, Dims{count} + op.Merge(ListElement(op), ElementShape(op, 1)));
}

void ConcatList(OpContext& op) {
  const Dims given = op.input_count() > 1 ? ElementShape(op, 1) : op.ShapeAttr("element_shape");
  op.Set(0, Dims{kUnknownDim} + op.Merge(ListElement(op), given).From(1));
  op.Set(1, Dims{kUnknownDim});
}

void ListElementShape(OpContext& op) {
  if (op.Contents(0).ranked()) op.Set(0, Dims{op.Contents(0).rank()});
}

void NewArray(OpContext& op) {
  const Dims element = op.ShapeAttr("element_shape");
  if (element.is_full() || op.BoolAttr("identical_element_shapes")) {
    op.SetHandle(0, element, op.type().Type("dtype"), Dims{2});
  }
}

void ArrayGradient(OpContext& op) { op.Set(0, op.values().Get(Dims{2}, {}, op.Input(0)->held)); }

void ArrayGather(OpContext& op) {
  const Dims element = op.Input(0)->held.empty() ? op.ShapeAttr("element_shape") : op.Contents(0);
  op.Set(0, Dims{op.In(1)[0]} + element);
}

void ArrayRead(OpContext& op) { op.Set(0, op.Contents(0)); }
void ArrayWrite(OpContext& op) { op.Merge(op.Contents(0), op.In(2)); }
void ArrayScatter(OpContext& op) { op.Merge(op.Contents(0), op.In(2).From(1)); }

constexpr ShapeFunction kListOps[] = {
    {"EmptyTensorList TensorListReserve", NewList},
    {"TensorListFromTensor", ListFromTensor},
    {"TensorListScatter TensorListScatterV2", ListScatter},
    {"TensorListSplit", ListSplit},
    {"TensorListResize TensorListScatterIntoExistingList", SameList},
    {"TensorListPushBack TensorListSetItem", Store},
    {"TensorListPopBack", PopBack},
    {"TensorListGetItem", GetItem},
    {"TensorListGather", ListGather},
    {"TensorListStack", Stack},
    {"TensorListConcat TensorListConcatV2", ConcatList},
    {"TensorListElementShape", ListElementShape},

    {"TensorArrayV3", "[] -> [2] []", NewArray},
    {"TensorArrayGradV3", "[2] -> [2] []", ArrayGradient},
    {"TensorArrayReadV3", "[2] [] [] -> _", ArrayRead},
    {"TensorArrayWriteV3", "[2] [] _ [] -> []", ArrayWrite},
    {"TensorArrayGatherV3", "[2] [?] [] -> _", ArrayGather},
    {"TensorArrayScatterV3", "[2] [n] [n,S] [] -> []", ArrayScatter},
};

}  // namespace

Dim ListLength(const OpContext& op) {
  return op.Input(0)->held.empty() ? kUnknownDim : op.Input(0)->held[0].length;
}

ShapeFunctions ListOps() { return kListOps; }

}  // namespace graphdef::shapes
