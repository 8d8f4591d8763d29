"""Turns the rules that a Prober found, and the output shapes that it saw, into a row."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator

from cases import Case, Shape
from notation import MAX_RANK, Item, Pattern, Term, Variable, write_row
from prober import Prober, values_of

Samples = list[tuple[Case, Shape]]  # accepted cases, with the shape of one output
Reader = Callable[[Case], Shape]


def _reader(term: Term) -> Reader:
    return lambda case: next((value for value in values_of(term, case) if value is not None), None)


def _attr_reader(name: str, is_shape: bool) -> Reader:
    return lambda case: case.signature.attrs[name] if is_shape else (case.signature.attrs[name],)


def _explains(read: Reader, samples: Samples, front: int, back: int | None = None) -> bool:
    """Whether the output repeats all that `read` knows, from the axis `front` on.

    `back` is the number of dimensions that follow a run. It is None for a single dimension.
    """
    sizes = set()
    for case, output in samples:
        if (value := read(case)) is None:
            continue
        if output is None or back is not None and len(output) != front + len(value) + back:
            return False
        for axis, size in enumerate(value, front):
            if size >= 0:
                if output[axis] != size:
                    return False
                sizes.add(size)
    return len(sizes) >= 3  # fewer could be a coincidence


class _Row:
    def __init__(self, prober: Prober) -> None:
        self.prober = prober
        self.holds_sizes = functools.cache(prober.holds_sizes)

    def _variables(self, terms: list[Term]) -> list[Variable]:
        """Groups the terms, so that TensorFlow compares each two in a group."""
        groups: list[set[Term]] = []
        for term in terms:
            fitting = (g for g in groups if all(self.prober.are_equal(term, t) for t in g))
            if (group := next(fitting, None)) is not None:
                group.add(term)
            else:
                groups.append({term})
        return list(map(frozenset, groups))

    def checks(self) -> Iterator[Pattern]:
        for arg, (low, high) in enumerate(self.prober.ranks):
            if low > 0 or low == high:
                yield Pattern(ranks={arg})
            if low < high < MAX_RANK:
                yield Pattern(limits={arg})
        for term, size in self.prober.sizes.items():
            yield Pattern(terms={term: str(size)})
        terms = sorted({term for pair in self.prober.equal for term in pair})
        variables: list[Variable] = []
        for pair in sorted(self.prober.equal, key=lambda pair: pair[0] == pair[1]):
            if not any(variable >= set(pair) for variable in variables):
                variables.append(self._variables([*pair, *(t for t in terms if t not in pair)])[0])
                yield Pattern.binding([variables[-1]])

    def _sources(
        self, is_run: bool, samples: Samples, front: int, back: int | None = None
    ) -> list[Item]:
        """Returns the variables and attrs that give a dimension or a run of an output."""
        prober, terms = self.prober, []
        for arg in prober.args:
            terms += prober.runs_of(arg) if is_run else prober.dims_of(arg)
            if prober.ranks[arg] == (is_run, is_run):
                terms.append(Term(arg, "=" if is_run else "#"))
        terms = [
            term
            for term in terms
            if prober.has_one_value(term)
            and _explains(_reader(term), samples, front, back)
            and (term.kind in ("run", "dim") or self.holds_sizes(term))
        ]
        attrs = [
            f"{{shape {attr.name}}}" if is_run else f"{{{attr.name}}}"
            for attr in prober.op.attr
            if (attr.type == "shape" and front == back == 0 if is_run else attr.type == "int")
            and _explains(_attr_reader(attr.name, is_run), samples, front, back)
        ]
        return [*self._variables(terms), *attrs]

    def _dimension(self, samples: Samples, axis: int) -> list[Item]:
        sizes = {output[axis] for _, output in samples if output}
        if len(sizes) == 1:
            return [str(size) if size >= 0 else "?" for size in sizes]
        return self._sources(False, samples, axis) or ["?"]

    def _shapes(self, samples: Samples) -> Iterator[list[Item]]:
        ranks = {None if output is None else len(output) for _, output in samples}
        if len(ranks) == 1:
            if (rank := ranks.pop()) is not None:
                yield ["?"] * rank
                for axis in range(rank):
                    for item in self._dimension(samples, axis):
                        yield [item if each == axis else "?" for each in range(rank)]
            return
        used: set[int] = set()  # a shorter run of these arguments says nothing new
        for front, back in [(f, count - f) for count in range(4) for f in range(count + 1)]:
            for run in self._sources(True, samples, front, back):
                if isinstance(run, str):
                    yield [run]
                elif not used >= (args := {term.arg for term in run}):
                    used |= args
                    ranked = [each for each in samples if _reader(min(run))(each[0]) is not None]
                    before = [self._dimension(ranked, axis)[0] for axis in range(front)]
                    after = [self._dimension(ranked, axis)[0] for axis in range(-back, 0)]
                    yield [*before, run, *after]

    def outputs(self) -> Iterator[Pattern]:
        for arg in range(len(self.prober.op.output_arg)):
            samples = [
                (case, shapes[index])
                for case, shapes in self.prober.accepted
                for index in case.signature.outputs[arg]
            ]
            for items in self._shapes(samples):
                pattern = Pattern.binding(items)
                # A term has one variable, and an output cannot use one that its pattern lacks.
                if all(pattern.terms[t] == i for i in items if not isinstance(i, str) for t in i):
                    pattern.outputs[arg] = items
                    yield pattern


def row_of(prober: Prober) -> str:
    row = _Row(prober)
    return write_row([*row.checks(), *row.outputs()], prober.ranks, len(prober.op.output_arg))
