"""Writes what is known of an op in the notation of core/shapes/pattern.h."""

from __future__ import annotations

import itertools
import string
from dataclasses import dataclass, field
from typing import NamedTuple

from cases import Input, Shape

MAX_RANK = 6  # an input that may have this rank is taken to have no limit


class Ranks(NamedTuple):
    low: int
    high: int


class Term(NamedTuple):
    """A part of an input argument that a variable can stand for.

    Its kind is "dim" for the dimension `axis`, "run" for all dimensions but the first `front` and
    the last `back`, "=" for the elements as a shape, or "#" for a scalar's value as a dimension.
    """

    arg: int
    kind: str
    axis: int = 0
    front: int = 0
    back: int = 0

    def of(self, value: Input) -> Shape:
        """Returns the dimensions that the term stands for, or None if their number is unknown."""
        shape = value.shape
        if self.kind == "#":
            return value.elements or (-1,)
        if self.kind == "dim":
            return (shape[self.axis],) if shape and -len(shape) <= self.axis < len(shape) else (-1,)
        if shape is None:
            return None
        if self.kind == "=":
            return value.elements or (None if shape[0] < 0 else (-1,) * shape[0])
        return shape[self.front : len(shape) - self.back]


Variable = frozenset[Term]  # terms that must be equal
Item = Variable | str  # a string is a size, `?`, `*`, `{ATTR}` or `{shape ATTR}`


@dataclass
class Pattern:
    """Checks and outputs that share their variables."""

    ranks: set[int] = field(default_factory=set)  # the arguments whose lowest rank is checked
    limits: set[int] = field(default_factory=set)  # the arguments whose highest rank is checked
    terms: dict[Term, Item] = field(default_factory=dict)
    outputs: dict[int, list[Item]] = field(default_factory=dict)

    @staticmethod
    def binding(items: list[Item]) -> Pattern:
        return Pattern(terms={t: item for item in items if not isinstance(item, str) for t in item})

    def merged(self, other: Pattern) -> Pattern | None:
        if any(self.terms.get(term, item) != item for term, item in other.terms.items()):
            return None
        outputs = dict(self.outputs)
        for arg, items in other.outputs.items():
            known = outputs.get(arg, items)
            if len(known) != len(items):
                return None
            pairs = list(zip(known, items, strict=True))
            if any(a != b and ("?" not in (a, b) or _is_run(a) or _is_run(b)) for a, b in pairs):
                return None
            outputs[arg] = [b if a == "?" else a for a, b in pairs]
        return Pattern(
            self.ranks | other.ranks, self.limits | other.limits, self.terms | other.terms, outputs
        )


def _is_run(item: Item) -> bool:
    return item.startswith("{shape ") if isinstance(item, str) else min(item).kind in ("run", "=")


class _Conflict(Exception):
    """One pattern cannot say all of this."""


class _Writer:
    def __init__(self, pattern: Pattern, ranks: list[Ranks]) -> None:
        self.pattern, self.ranks = pattern, ranks
        self.names: dict[Item, str] = {}
        self.letters = {False: iter(string.ascii_lowercase), True: iter(string.ascii_uppercase)}

    def text(self, output_count: int) -> str:
        inputs = [self._input(arg) for arg in range(len(self.ranks))]
        while inputs and inputs[-1] == "_":
            inputs.pop()
        outputs = [self._output(arg) for arg in range(output_count)]
        while len(outputs) > 1 and outputs[-1] == outputs[-2]:
            outputs.pop()
        return " ".join([*inputs, "->", *([] if outputs == ["_"] else outputs)])

    def _name(self, item: Item) -> str:
        if isinstance(item, str):
            return item.replace("{shape ", "{")
        if item not in self.names:
            self.names[item] = next(self.letters[_is_run(item)], "")
        if not self.names[item]:
            raise _Conflict
        return self.names[item]

    def _word(self, items: list[Item]) -> str:
        text = ",".join(map(self._name, items))
        return text if len(items) == 1 and _is_run(items[0]) else f"[{text}]"

    def _output(self, arg: int) -> str:
        return self._word(self.pattern.outputs[arg]) if arg in self.pattern.outputs else "_"

    def _input(self, arg: int) -> str:
        low, high = self.ranks[arg]
        terms = {term: item for term, item in self.pattern.terms.items() if term.arg == arg}
        if arg in self.pattern.limits:
            if terms or arg in self.pattern.ranks:
                raise _Conflict
            return f"<={high}"
        if not terms and arg not in self.pattern.ranks:
            return "_"
        whole = next((term for term in terms if term.kind != "dim"), None)
        if whole is not None and whole.kind != "run":
            if len(terms) > 1:
                raise _Conflict
            return whole.kind + self._name(terms[whole])
        items: list[Item] = ["?"] * low
        front = back = low
        if whole is not None:
            front, back = whole.front, whole.back
            if arg in self.pattern.ranks and (low == high or front + back < low):
                raise _Conflict
            items = [*items[:front], terms.pop(whole), *items[:back]]
        elif low < high:
            back = max([0, *(-term.axis for term in terms)])
            front = low - back
            items.insert(front, "*")
        for term, item in terms.items():
            axis = term.axis - low if low == high and term.axis >= front else term.axis
            if term.kind != "dim" or not -back <= axis < front:
                raise _Conflict
            items[axis] = item
        return self._word(items)


def write_row(parts: list[Pattern], ranks: list[Ranks], output_count: int) -> str:
    """Merges each part into the first pattern that has room for it, and joins the patterns."""
    patterns: list[Pattern] = []
    texts: list[str] = []
    for part in parts:
        for index in itertools.count():
            if index == len(patterns):
                patterns.append(part)
                try:
                    texts.append(_Writer(part, ranks).text(output_count))
                except _Conflict:
                    patterns.pop()
                break
            if (merged := patterns[index].merged(part)) is not None:
                try:
                    texts[index] = _Writer(merged, ranks).text(output_count)
                except _Conflict:
                    continue
                patterns[index] = merged
                break
    return " ; ".join(texts)
