"""Finds which inputs TensorFlow requires of an op, by trying to break each likely rule."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

from cases import (
    INT32,
    INT64,
    SIZES,
    AttrGenerator,
    Case,
    Input,
    Shape,
    Signature,
    choices_of,
    is_list,
    mutate,
    random_input,
    with_contents,
)
from importer import Importer
from notation import MAX_RANK, Ranks, Term

SIGNATURES = 12  # random ones, beside those that try a particular attr value
SAMPLES = 50
TRIALS = 16  # attempts to break a rule, beside one for each signature
WALK = 40  # random changes for each input
EDGE_VALUES: dict[str, list[Any]] = {"int": [-1, 0, 1, 2], "shape": [None, (), (2, 3)]}
Change = Callable[[Case], Case]


class NoRow(Exception):
    """Some uses of the op were not seen to import, so a rule might not hold for them."""


def values_of(term: Term, case: Case) -> list[Shape]:
    return [term.of(case.inputs[index]) for index in case.signature.inputs[term.arg]]


def are_compatible(shapes: list[Shape]) -> bool:
    known = [shape for shape in shapes if shape is not None]
    return all(
        len(a) == len(b) and all(x == y or x < 0 or y < 0 for x, y in zip(a, b, strict=True))
        for a, b in itertools.combinations(known, 2)
    )


class Prober:
    """A rule stands only if every case in `accepted` obeys it."""

    def __init__(self, op: Any, importer: Importer, random: Random) -> None:
        self.op, self.importer, self.random = op, importer, random
        self.args = range(len(op.input_arg))
        self.attrs = AttrGenerator(op, random)
        self.bases: list[Case] = []  # an accepted case for each signature
        self.accepted: list[tuple[Case, list[Shape]]] = []
        self.ranks: list[Ranks] = []
        self.sizes: dict[Term, int] = {}
        self.equal: list[tuple[Term, Term]] = []  # a list's term can be paired with itself
        self._assumed_ranks: list[set[int]] = [set() for _ in self.args]
        self._verdicts: dict[tuple[int, tuple[Input, ...]], bool] = {}

    def probe(self) -> None:
        self._find_bases()
        self._walk()
        for arg in self.args:
            self._try_ranks(arg)
        self.ranks = [self._accepted_ranks(arg) for arg in self.args]
        self._find_sizes()
        self._sample(SAMPLES // 5)
        self._find_equalities()
        self._sample(SAMPLES)
        self._show_each_input()
        self._challenge()

    def accepts(self, case: Case) -> bool:
        key = (case.signature.key, case.inputs)
        if key not in self._verdicts:
            answer = self.importer.ask(case)
            self._verdicts[key] = not isinstance(answer, str)
            if not isinstance(answer, str):
                self.accepted.append((case, answer))
        return self._verdicts[key]

    def dims_of(self, arg: int) -> list[Term]:
        low, high = self.ranks[arg]
        return [Term(arg, "dim", axis) for axis in range(0 if low == high else -low, low)]

    def runs_of(self, arg: int) -> list[Term]:
        """Returns the runs that leave out at most three dimensions, the longest first."""
        return [
            Term(arg, "run", front=front, back=count - front)
            for count in range(min(self.ranks[arg].low, 3) + 1)
            for front in range(count + 1)
        ]

    def are_equal(self, a: Term, b: Term) -> bool:
        return (a, b) in self.equal or (b, a) in self.equal

    def has_one_value(self, term: Term) -> bool:
        return not is_list(self.op.input_arg[term.arg]) or self.are_equal(term, term)

    def holds_sizes(self, term: Term) -> bool:
        """Whether the elements of an input must be valid sizes, as `=` and `#` require."""
        rank, invalid = (1, -2) if term.kind == "=" else (0, -1)
        if self.ranks[term.arg] != (rank, rank) or is_list(self.op.input_arg[term.arg]):
            return False

        def spoil(case: Case) -> Case:
            index = case.signature.inputs[term.arg][0]
            if case.signature.dtypes[index] not in (INT32, INT64):
                return case
            elements = case.inputs[index].elements or (2,) * (self.random.randint(1, 5) ** rank)
            return case.with_input(index, Input((len(elements),) * rank, (invalid, *elements[1:])))

        self._try(spoil, TRIALS)
        return all(
            min(case.inputs[case.signature.inputs[term.arg][0]].elements or (0,)) > invalid
            for case, _ in self.accepted
        )

    def _add_base(self, attrs: dict[str, Any], is_legacy: bool = False) -> bool:
        """Looks for an accepted case with these attrs, and with little known of its inputs."""
        signature = Signature(self.op, attrs, is_legacy or self.op.HasField("deprecation"))
        if any(signature.key == base.signature.key for base in self.bases):
            return True
        unknown = Case.unknown(signature)
        ranked = (
            unknown.with_input(index, Input((-1,) * rank))
            for index in range(min(len(unknown.inputs), 2))
            for rank in (4, 5, 2, 0)
        )
        base = next(filter(self.accepts, itertools.chain([unknown], ranked)), None)
        if base is not None:
            self.bases.append(base)
        return base is not None

    def _find_bases(self) -> None:
        def draw() -> dict[str, Any]:
            if self.bases and self.random.random() < 0.3:
                return self.attrs.vary(self.random.choice(self.bases).signature.attrs)
            return self.attrs.draw()

        for attempt in range(100):
            if len(self.bases) >= SIGNATURES or self.bases and attempt > 4 * SIGNATURES:
                break
            self._add_base(draw())
        if not self.bases:
            raise NoRow("it never imports with inputs of unknown shape")
        for attr in self.op.attr:
            for value in choices_of(attr) or EDGE_VALUES.get(attr.type, []):
                if attr.name in self.attrs.counts and value < attr.minimum:
                    continue
                if any(base.signature.attrs[attr.name] == value for base in self.bases):
                    continue
                tries = range(60 if choices_of(attr) else 3)
                is_found = any(self._add_base(draw() | {attr.name: value}) for _ in tries)
                if not is_found and choices_of(attr):
                    raise NoRow(f"it never imports with {attr.name}={value}")
        for base in self.bases[1:]:
            self.accepts(Case(Signature(self.op, base.signature.attrs, True), base.inputs))
        self._add_base(self.bases[0].signature.attrs, is_legacy=True)

    def _first_with(self, *args: int) -> Case:
        """Returns a base in which these list arguments are long."""
        return max(self.bases, key=lambda base: min(len(base.signature.inputs[a]) for a in args))

    def _accepts_somehow(self, case: Case) -> bool:
        return self.accepts(case) or self.accepts(with_contents(case))

    def _try(self, change: Change, trials: int) -> None:
        """Changes each base, and some other accepted cases."""
        for base in self.bases:
            self._accepts_somehow(change(base))
        for _ in range(trials):
            case = change(self.random.choice(self.accepted)[0])
            self._accepts_somehow(case)
            self._accepts_somehow(self.attrs.redraw(case))

    def _with_shape(self, case: Case, arg: int, shape: Shape) -> Case:
        tensors = case.signature.inputs[arg]
        return case.with_input(self.random.choice(tensors), Input(shape)) if tensors else case

    def _assign(self, case: Case, term: Term, value: tuple[int, ...], position: int = 0) -> Case:
        """Gives `term` a value, in one tensor of its argument."""
        tensors = case.signature.inputs[term.arg]
        if not tensors:
            return case
        index = tensors[position % len(tensors)]
        low, high = self.ranks[term.arg]
        sizes = [*(case.inputs[index].shape or [-1] * self.random.randint(low, min(high, low + 2)))]
        if term.kind == "dim":
            sizes[term.axis] = value[0]
        else:
            sizes[term.front : len(sizes) - term.back] = value
        return case.with_input(index, Input(tuple(sizes)))

    def _try_ranks(self, arg: int) -> None:
        """Tries each rank in each base. A bound that moves with the attrs may move further."""
        bounds = []
        for base in self.bases:
            ranks = [
                rank
                for index in base.signature.inputs[arg]
                for rank in range(MAX_RANK + 1)
                if self._accepts_somehow(base.with_input(index, Input((-1,) * rank)))
            ]
            if ranks:
                bounds.append(Ranks(min(ranks), max(ranks)))
        if len({bound.low for bound in bounds}) != 1:
            self._assumed_ranks[arg].add(0)
        if len({bound.high for bound in bounds}) != 1:
            self._assumed_ranks[arg].add(MAX_RANK)

    def _accepted_ranks(self, arg: int) -> Ranks:
        ranks = self._assumed_ranks[arg] | {
            len(shape)
            for case, _ in self.accepted
            for index in case.signature.inputs[arg]
            if (shape := case.inputs[index].shape) is not None
        }
        return Ranks(min(ranks), min(max(ranks), MAX_RANK))

    def _accepted_sizes(self, term: Term) -> set[int]:
        values = {value for case, _ in self.accepted for value in values_of(term, case)}
        return {value[0] for value in values if value and value[0] >= 0}

    def _find_sizes(self) -> None:
        for arg in self.args:
            case = self._first_with(arg)
            for term in self.dims_of(arg):
                if all(self.accepts(self._assign(case, term, (size,))) for size in (4, 8)):
                    continue
                for size in range(9):
                    self.accepts(self._assign(case, term, (size,)))
                sizes = self._accepted_sizes(term)
                # A size that other attrs refuse is given by an attr.
                if len(sizes) == 1 and all(
                    self.accepts(self._assign(base, term, tuple(sizes)))
                    or not self.accepts(self._assign(base, term, (-1,)))
                    for base in self.bases
                ):
                    self.sizes[term] = min(sizes)

    def _obey(self, a: Term, b: Term) -> bool:
        return all(
            are_compatible(values_of(a, case) + values_of(b, case))
            for case, _ in reversed(self.accepted)
        )

    def _differ(self, a: Term, b: Term) -> Change:
        """Returns a change that gives two terms different values, often 0, 1 or a multiple."""

        def change(case: Case) -> Case:
            values: list[tuple[int, ...]]
            values = [(size,) for size in self.random.sample([0, 1, 2, 3, 4, 8], 2)]
            if a.kind == "run":
                rest = tuple(self.random.choices(SIZES, k=self.random.randrange(3)))
                values = self.random.choice(
                    [
                        [rest + value for value in values],
                        [value + rest for value in values],
                        [rest, values[0] + rest],
                        [rest + values[0], rest],
                        [(), values[0] + rest],
                        [values[0] + rest, ()],
                    ]
                )
            position = self.random.randrange(3)
            case = self._assign(case, a, values[0], position)
            return self._assign(case, b, values[1], position + self.random.randint(a == b, 2))

        return change

    def _must_be_equal(self, a: Term, b: Term) -> bool:
        if not self._obey(a, b):
            return False
        first = self._first_with(a.arg, b.arg)
        if a == b and len(first.signature.inputs[a.arg]) < 2:
            return False

        def accepts(case: Case, x: int, y: int) -> bool:
            return self.accepts(self._assign(self._assign(case, a, (x,)), b, (y,), 1))

        if accepts(first, 4, 8) or not accepts(first, 4, 4):
            return False
        if any(accepts(first, x, y) for x, y in itertools.permutations([0, 1, 2, 4], 2)):
            return False
        self._try(self._differ(a, b), 0)
        return self._obey(a, b)

    def _candidates(self, first: int, second: int) -> Iterator[tuple[Term, Term]]:
        def pairs(terms_of: Callable[[int], list[Term]]) -> Iterator[tuple[Term, Term]]:
            terms = [[t for t in terms_of(arg) if t not in self.sizes] for arg in (first, second)]
            if first == second and is_list(self.op.input_arg[first]):
                yield from zip(*terms, strict=True)
            for a, b in itertools.product(*terms):
                is_new = first != second or a.kind == "dim" and a < b
                if is_new and self.has_one_value(a) and self.has_one_value(b):
                    yield a, b

        found = len(self.equal)
        if all(self.ranks[arg].low < self.ranks[arg].high for arg in (first, second)):
            yield from itertools.takewhile(lambda _: len(self.equal) == found, pairs(self.runs_of))
        # Equal shapes leave nothing to say about their dimensions.
        if not self.are_equal(Term(first, "run"), Term(second, "run")):
            yield from pairs(self.dims_of)

    def _find_equalities(self) -> None:
        arg_pairs = [*zip(self.args, self.args, strict=True), *itertools.combinations(self.args, 2)]
        for first, second in arg_pairs:
            for a, b in self._candidates(first, second):
                if self._must_be_equal(a, b):
                    self.equal.append((a, b))

    def _random_case(self) -> Case:
        """Returns a case that mostly obeys the rules found so far."""
        signature = self.random.choice(self.bases).signature
        inputs = [
            Input(tuple(self.random.choices(SIZES, k=self.random.randint(low, min(high, low + 4)))))
            for (low, high), tensors in zip(self.ranks, signature.inputs, strict=True)
            for _ in tensors
        ]
        case = Case(signature, tuple(inputs))
        for term, size in self.sizes.items():
            for position in range(len(signature.inputs[term.arg])):
                case = self._assign(case, term, (size,), position)
        for a, b in self.equal:
            for value in values_of(a, case)[:1]:
                for position in range(len(signature.inputs[b.arg])):
                    case = self._assign(case, b, value or (), position)
        inputs = []
        for dtype, (shape, _, _) in zip(signature.dtypes, case.inputs, strict=True):
            sizes = tuple(size if self.random.random() < 0.9 else -1 for size in shape or ())
            is_known = self.random.random() < 0.9
            inputs.append(random_input(self.random, dtype, sizes if is_known else None))
        return Case(signature, tuple(inputs))

    def _walk(self) -> None:
        """Adds accepted cases that owe nothing to the rules."""
        current = self.bases[0]
        for _ in range(WALK * min(len(self.args) + 1, 5)):
            if self.random.random() < 0.05:
                current = self.random.choice(self.bases)
            if self.accepts(case := mutate(current, self.attrs, self.random)):
                current = case

    def _show_each_input(self) -> None:
        """Gives one input at a time distinct sizes, which show where each signature puts them."""
        for base, arg in itertools.product(self.bases, self.args):
            low, high = self.ranks[arg]
            for rank in range(low, min(high, low + 2) + 1):
                case = self._with_shape(base, arg, tuple(range(36, 36 * (rank + 1), 36)))
                if self.accepts(case):
                    for _ in range(1 + 8 // len(self.args)):
                        self.accepts(self.attrs.redraw(case))

    def _sample(self, count: int) -> None:
        """Adds accepted cases. If TensorFlow refuses one, less is told about its inputs."""
        for _ in range(count):
            case = self._random_case()
            for index in self.random.sample(range(len(case.inputs)), len(case.inputs)):
                if self.accepts(case):
                    break
                case = case.with_input(index, Input())

    def _challenge(self) -> None:
        """Breaks each rule in fresh random cases, and drops it if TensorFlow accepts one."""
        for arg, (low, high) in enumerate(self.ranks):
            others = [rank for rank in range(MAX_RANK + 1) if not low <= rank <= high]
            others += [rank for rank in (low - 1, high + 1) if rank in others] * 3
            for _ in range(2 * TRIALS if others else 0):
                shape = tuple(self.random.choices(SIZES, k=self.random.choice(others)))
                case = self._with_shape(self.random.choice(self.accepted)[0], arg, shape)
                self._accepts_somehow(
                    self.attrs.redraw(case) if self.random.getrandbits(1) else case
                )
        if self.ranks != (ranks := [self._accepted_ranks(arg) for arg in self.args]):
            # Every term depends on the ranks, so the rules are found anew.
            self.ranks, self.sizes, self.equal = ranks, {}, []
            self._find_sizes()
            self._find_equalities()
            self._sample(SAMPLES)
            self._show_each_input()
            self._challenge()
            return

        def resize(term: Term) -> Change:
            others = [size for size in range(9) if size != self.sizes[term]]
            return lambda case: self._assign(
                case, term, (self.random.choice(others),), self.random.randrange(3)
            )

        for term in self.sizes:
            self._try(resize(term), TRIALS)
        for a, b in self.equal:
            self._try(self._differ(a, b), TRIALS)
        self.sizes = {t: n for t, n in self.sizes.items() if self._accepted_sizes(t) == {n}}
        self.equal = [(a, b) for a, b in self.equal if self._obey(a, b)]
        self.equal = [pair for pair in self.equal if all(map(self.has_one_value, pair))]
