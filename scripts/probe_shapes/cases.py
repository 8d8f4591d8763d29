"""One-op graphs, and random choices of their attrs and inputs."""

from __future__ import annotations

import math
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

Shape = tuple[int, ...] | None  # -1 is an unknown dimension, and None an unknown rank

FLOAT, INT32, INT64, RESOURCE, VARIANT = 1, 3, 9, 20, 21
SIZES = [-1, -1, -1, 0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 4, 6, 8]
NUMBERS = [-2, -1, -1, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 4, 8]
WINDOW_ATTRS = ("strides", "ksize", "ksizes", "rates", "dilations")
OTHER_VALUES: dict[str, list[Any]] = {
    "bool": [False, True],
    "float": [0.5, 1.0, 2.0],
    "func": ["f"],
}
# Values for the string attrs whose signature lists none.
WORDS = {
    "data_format": ["NHWC", "NCHW"],
    "padding": ["SAME", "VALID"],
    "manual_sharding": ["", "\x08\x03\x1a\x06" + "\x02" * 6],  # an OpSharding that halves each axis
}
# Whole values for the lists of strings whose items decide what the inputs are.
WORD_LISTS = {
    "row_partition_types": [
        ["ROW_SPLITS"],
        ["ROW_SPLITS", "ROW_SPLITS"],
        ["FIRST_DIM_SIZE", "VALUE_ROWIDS"],
    ],
}


class Input(NamedTuple):
    """A placeholder, a constant with `elements`, or a handle to a tensor of the shape `held[0]`."""

    shape: Shape = None
    elements: tuple[int, ...] | None = None
    held: tuple[Shape] | None = None


@dataclass(eq=False)
class Signature:
    """An op with values for its attrs, which fix the number and types of its tensors."""

    op: Any
    attrs: dict[str, Any]
    is_legacy: bool = False  # some shape functions are more lenient in old GraphDef versions

    def __post_init__(self) -> None:
        self.key = hash((self.op.name, self.is_legacy, *map(repr, self.attrs.values())))
        self.dtypes, self.inputs = self._expand(self.op.input_arg)
        self.output_dtypes, self.outputs = self._expand(self.op.output_arg)

    def _expand(self, args: Any) -> tuple[list[int], list[range]]:
        """Returns the type of each tensor, and the tensors of each argument."""
        dtypes: list[int] = []
        ranges = []
        for arg in args:
            begin = len(dtypes)
            if arg.type_list_attr:
                dtypes += self.attrs[arg.type_list_attr]
            else:
                count = self.attrs[arg.number_attr] if arg.number_attr else 1
                dtypes += [arg.type or self.attrs[arg.type_attr]] * count
            ranges.append(range(begin, len(dtypes)))
        return dtypes, ranges


class Case(NamedTuple):
    signature: Signature
    inputs: tuple[Input, ...]

    @staticmethod
    def unknown(signature: Signature) -> Case:
        return Case(signature, (Input(),) * len(signature.dtypes))

    def with_input(self, index: int, value: Input) -> Case:
        return Case(self.signature, (*self.inputs[:index], value, *self.inputs[index + 1 :]))


def is_list(arg: Any) -> bool:
    return bool(arg.number_attr or arg.type_list_attr)


def random_shape(random: Random) -> Shape:
    rank = random.choice([None, 0, 0, 1, 1, 1, 2, 2, 3, 4, 4, 5])
    return None if rank is None else tuple(random.choices(SIZES, k=rank))


def random_input(random: Random, dtype: int, shape: Shape) -> Input:
    """Returns an input of that shape, which is often a constant or a handle if its type allows."""
    if dtype in (INT32, INT64) and shape is not None and min(shape, default=0) >= 0:
        if math.prod(shape) <= 16 and random.random() < 0.6:
            numbers = NUMBERS if random.random() < 0.4 else [n for n in NUMBERS if n > 0]
            return Input(shape, tuple(random.choices(numbers, k=math.prod(shape))))
    if dtype in (RESOURCE, VARIANT) and shape == () and random.random() < 0.5:
        return Input(shape, held=(random_shape(random),))
    return Input(shape)


def choices_of(attr: Any) -> list[Any]:
    """Returns all the values of a bool or of enumerated strings, and none for other attrs."""
    if attr.type == "list(string)":
        return WORD_LISTS.get(attr.name, [])
    if attr.type == "string":
        return [word.decode() for word in attr.allowed_values.list.s] or WORDS.get(attr.name, [])
    return [False, True] if attr.type == "bool" else []


def default_of(attr: Any) -> Any:
    """Returns the default of an attr that holds numbers or strings, or None."""
    if not attr.HasField("default_value"):
        return None
    value = attr.default_value
    return {
        "int": value.i,
        "float": value.f,
        "string": value.s.decode(),
        "list(int)": list(value.list.i),
        "list(float)": list(value.list.f),
    }.get(attr.type)


class AttrGenerator:
    """Draws the attrs of one op."""

    def __init__(self, op: Any, random: Random) -> None:
        self.op, self.random = op, random
        self.counts = {arg.number_attr for arg in [*op.input_arg, *op.output_arg]}
        self.defaults = {attr.name: default_of(attr) for attr in op.attr}

    def draw(self) -> dict[str, Any]:
        # The lists of one node must often be equally long.
        length = self.random.choice([0, 1, 1, 2, 2, 2, 3])
        return {attr.name: self._value(attr, length) for attr in self.op.attr}

    def vary(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs:
            return attrs
        attr = self.random.choice(self.op.attr)
        return attrs | {attr.name: self._value(attr, self.random.randrange(4))}

    def redraw(self, case: Case) -> Case:
        """Changes most attrs, but not the number and types of the tensors."""
        attrs = dict(case.signature.attrs)
        for attr in self.op.attr:
            if attr.name not in self.counts and "type" not in attr.type:
                attrs[attr.name] = self._value(attr, self.random.randrange(4))
        if attrs == case.signature.attrs:
            return case
        return Case(Signature(self.op, attrs, case.signature.is_legacy), case.inputs)

    def _value(self, attr: Any, length: int) -> Any:
        if attr.name in self.counts:
            return max(length, attr.minimum)
        if self.defaults[attr.name] is not None and self.random.random() < 0.5:
            return self.defaults[attr.name]
        if attr.name in WINDOW_ATTRS and attr.type == "list(int)":
            spatial = 3 if "3D" in self.op.name or "Volume" in self.op.name else 2
            sizes = self.random.choices([1, 2, 2, 3], k=spatial)
            return self.random.choice(
                [[1, *sizes, 1], [1, *sizes, 1], [1, 1, *sizes], [2, *sizes, 2]]
            )
        if attr.name in WORD_LISTS:
            return self.random.choice(WORD_LISTS[attr.name])
        if attr.name in ("explicit_paddings", "padding_list"):
            return [0, 0, *self.random.choices([0, 1, 2], k=4), 0, 0]
        if attr.type.startswith("list("):
            return [self._item(attr, attr.type[5:-1]) for _ in range(max(length, attr.minimum))]
        return self._item(attr, attr.type)

    def _item(self, attr: Any, kind: str) -> Any:
        pick = self.random.choice
        if kind == "type":
            allowed = list(attr.allowed_values.list.type)
            usual = [t for t in (FLOAT, FLOAT, INT32, INT64) if t in allowed or not allowed]
            return pick(usual or allowed)
        if kind == "int":
            is_bounded = attr.has_minimum and attr.type == "int"
            return max(pick(NUMBERS), attr.minimum) if is_bounded else pick(NUMBERS)
        if kind == "string":
            return pick(choices_of(attr) or WORDS.get(attr.name) or ["", "x"])
        if kind == "shape":
            return random_shape(self.random)
        if kind == "tensor":
            return (INT32, Input(pick([(), (1,), (2, 3)]), (1,)))
        return pick(OTHER_VALUES[kind])


def mutate(case: Case, attrs: AttrGenerator, random: Random) -> Case:
    """Changes an attr or an input."""
    signature = case.signature
    if not case.inputs or random.random() < 0.25:
        varied = Signature(signature.op, attrs.vary(signature.attrs), signature.is_legacy)
        is_alike = (varied.dtypes, varied.inputs) == (signature.dtypes, signature.inputs)
        return Case(varied, case.inputs) if is_alike else Case.unknown(varied)
    index = random.randrange(len(case.inputs))
    known = [each.shape for each in case.inputs if each.shape]
    shape = random.choice(known) if known and random.random() < 0.25 else random_shape(random)
    if random.random() < 0.25:
        shape = random.choice([(), (), (1,), (2,), (2,), (3,), (4,), (2, 2)])
    return case.with_input(index, random_input(random, signature.dtypes[index], shape))


def with_contents(case: Case) -> Case:
    """Makes each scalar a handle or the constant -1, with which TensorFlow may accept more."""
    for index, dtype in enumerate(case.signature.dtypes):
        if case.inputs[index] == Input(()) and dtype in (RESOURCE, VARIANT):
            case = case.with_input(index, Input((), held=(None,)))
        elif case.inputs[index] == Input(()) and dtype in (INT32, INT64):
            case = case.with_input(index, Input((), (-1,)))
    return case
