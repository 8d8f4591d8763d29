"""The benchmark's measurements, and the target for each."""

import functools
import math
import resource
import statistics
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from . import commands, explorer, typist
from .commands import BenchmarkError, Command, Cost
from .inputs.catalog import (
    COMPARED,
    LARGE_BINARY,
    LARGE_FOLDER,
    ODD_GRAPHS,
    REVISED,
    TENFOLD,
    WITH_ERRORS,
    Catalog,
)
from .server import Server
from .table import Row, duration, megabytes

_BASE = "nodes-100k"
_DISTINCT = "distinct-100k"
_LARGE_INPUTS = (_BASE, "nodes-1m", "weights")
_SAMPLES_PER_RUN = 40
_LONG_SESSION_EDITS = 10_000
_LARGE_BINARY_MEMORY = 100e6
_TARGET = ("--target", "tensorflow@2.4")
_RELEASE_DATA_SIZE = 3e6
_GROWTH_ALLOWED = 1.05  # allows for noise from the allocator


def _percentile_95(seconds: list[float]) -> float:
    return sorted(seconds)[math.ceil(0.95 * len(seconds)) - 1]


def _against_protoc(work: str, seconds: float, protoc: float, limit: float | None) -> Row:
    return Row(work, duration(seconds), f"protoc {duration(protoc)}", seconds / protoc, limit)


def _against_file(work: str, size: float, path: Path, limit: float | None) -> Row:
    file_size = max(1, path.stat().st_size)
    return Row(work, megabytes(size), f"file {megabytes(file_size)}", size / file_size, limit)


def _upper_bound_note(cost: Cost) -> str:
    """Labels the figure as an upper bound if it may be our own peak, which a child inherits."""
    hidden = cost.peak_bytes <= resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return " (upper bound)" if hidden else ""


def _peak_memory(name: str, cost: Cost, path: Path, limit: float | None) -> Row:
    work = f"Peak memory, {name}" + _upper_bound_note(cost)
    return _against_file(work, cost.peak_bytes, path, limit)


class Benchmark:
    def __init__(self, binary: Path, catalog: Catalog, runs: int, scale: float) -> None:
        self._binary, self._catalog, self._runs, self._scale = binary, catalog, runs, scale
        self._races: dict[str, list[Cost]] = {}

    def _lint(self, name: str) -> Command:
        status = 1 if name.removesuffix(TENFOLD) in WITH_ERRORS else 0
        return commands.lint(self._binary, self._catalog.path(name), (status,))

    def _race(self, name: str) -> list[Cost]:
        """Returns the cost of `lint` and the cost of protoc on the input `name`."""
        if name not in self._races:
            racers = [self._lint(name), commands.protoc(self._catalog.path(name))]
            runs = self._runs * (10 if name == "1kb" else 1)
            self._races[name] = commands.median_costs(racers, runs)
        return self._races[name]

    @functools.cached_property
    def _base_text(self) -> str:
        return self._catalog.path(_BASE).read_text()

    def _keystroke(self, work: str, seconds: float, limit: float) -> Row:
        """Every editor operation is compared with the time that protoc takes on the _BASE graph."""
        return _against_protoc(work, seconds, self._race(_BASE)[1].seconds, limit)

    def lint(self) -> Iterator[Row]:
        limits = {
            **dict.fromkeys(_LARGE_INPUTS, 1 / 10),
            **dict.fromkeys(("functions", "functions" + TENFOLD, _DISTINCT), 1 / 7),
            "nodes-15k": None,
        }
        for name, limit in limits.items():
            ours, protoc = self._race(name)
            yield _against_protoc(f"`lint`, {name}", ours.seconds, protoc.seconds, limit)

    def floor(self) -> Iterator[Row]:
        """Compares `lint` with a program that only looks at each byte."""
        for name in (_BASE, _DISTINCT, "functions"):
            count_lines = Command(("wc", "-l", str(self._catalog.path(name))))
            ours, least = commands.median_costs([self._lint(name), count_lines], self._runs)
            against = f"`wc -l` {duration(least.seconds)}"
            ratio = ours.seconds / least.seconds
            yield Row(f"`lint`, {name}", duration(ours.seconds), against, ratio, None)

    def memory(self) -> Iterator[Row]:
        for name, limit in {_BASE: 1.5, "nodes-1m": 1.5, _DISTINCT: 2, "weights": 2}.items():
            yield _peak_memory(name, self._race(name)[0], self._catalog.path(name), limit)

    def binary(self) -> Iterator[Row]:
        text = self._catalog.path(_BASE)
        path = text.with_suffix(".pb")
        subprocess.run([self._binary, "convert", text, path], check=True)
        racers = [commands.lint(self._binary, path, (0,)), self._lint(_BASE)]
        ours, peer = commands.median_costs(racers, self._runs)
        work, against = f"`lint`, {_BASE} as `.pb`", f"its text {duration(peer.seconds)}"
        yield Row(work, duration(ours.seconds), against, ours.seconds / peer.seconds, 1.5)
        work, against = f"Peak memory, {_BASE} as `.pb`", f"its text {megabytes(peer.peak_bytes)}"
        yield Row(work, megabytes(ours.peak_bytes), against, ours.peak_bytes / peer.peak_bytes, 1.5)

    def large_binary(self) -> Iterator[Row]:
        path = self._catalog.large_binary()
        for verb in ("lint", "inspect summary"):
            command = Command((str(self._binary), *verb.split(), "--no-config", str(path)))
            ours, cat = commands.median_costs([command, Command(("cat", str(path)))], self._runs)
            work, against = f"`{verb}`, {LARGE_BINARY}", f"`cat` {duration(cat.seconds)}"
            yield Row(work, duration(ours.seconds), against, ours.seconds / cat.seconds, 1)
            allowed = megabytes(_LARGE_BINARY_MEMORY)
            ratio = ours.peak_bytes / _LARGE_BINARY_MEMORY
            work = f"Peak memory, {work}" + _upper_bound_note(ours)
            yield Row(work, megabytes(ours.peak_bytes), allowed, ratio, 1)

    def large_edit(self) -> Iterator[Row]:
        path = self._catalog.large_binary()
        copy = path.with_suffix(".copy.pb")
        script = 'cp --reflink=never "$0" "$1" && sync "$1"'
        strip = ("edit", "strip", "--devices", "--no-config", str(path), "-o", str(copy))
        racers = [
            Command(("sh", "-c", script, str(path), str(copy)), output=copy),
            Command((str(self._binary), *strip), output=copy),
        ]
        try:
            cp, ours = commands.median_costs(racers, self._runs)
            if not self._catalog.is_large_binary_without_devices(copy):
                raise BenchmarkError("edit strip --devices changed more than the devices")
        finally:
            copy.unlink(missing_ok=True)
        work = f"`edit strip --devices`, {LARGE_BINARY}"
        against = f"`cp` and `sync` {duration(cp.seconds)}"
        yield Row(work, duration(ours.seconds), against, ours.seconds / cp.seconds, 3)

    def verify(self) -> Iterator[Row]:
        folder = self._catalog.large_saved_model()
        shard = next(folder.glob("variables/*.data-*"))
        lint = Command((str(self._binary), "lint", "--no-config", "--verify-data", str(folder)))
        ours, cat = commands.median_costs([lint, Command(("cat", str(shard)))], self._runs)
        work, against = f"`lint --verify-data`, {LARGE_FOLDER}", f"`cat` {duration(cat.seconds)}"
        yield Row(work, duration(ours.seconds), against, ours.seconds / cat.seconds, None)
        yield _peak_memory(LARGE_FOLDER, ours, shard, None)

    def scaling(self) -> Iterator[Row]:
        small, large = (self._race(name)[0].seconds for name in (_BASE, "nodes-1m"))
        against = f"{_BASE} {duration(small)}"
        yield Row("`lint`, nodes-1m", duration(large), against, large / small, 12)

    def startup(self) -> Iterator[Row]:
        ours, protoc = self._race("1kb")
        yield _against_protoc("`lint`, 1 KB", ours.seconds, protoc.seconds, 2)

    def targets(self) -> Iterator[Row]:
        small, large = self._catalog.path("1kb"), self._catalog.path(_BASE)
        work = f"`lint {' '.join(_TARGET)}`"
        racers = [commands.lint(self._binary, small, (0,), *_TARGET), commands.protoc(small)]
        ours, protoc = commands.median_costs(racers, self._runs * 10)
        yield _against_protoc(f"{work}, 1 KB", ours.seconds, protoc.seconds, 2)
        racers = [commands.lint(self._binary, large, (0,), *_TARGET), self._lint(_BASE)]
        ours, plain = commands.median_costs(racers, self._runs)
        against, ratio = f"no target {duration(plain.seconds)}", ours.seconds / plain.seconds
        yield Row(f"{work}, {_BASE}", duration(ours.seconds), against, ratio, 1.1)
        size = (commands.ROOT / "core/schema/data/releases.txt").stat().st_size
        allowed, ratio = megabytes(_RELEASE_DATA_SIZE), size / _RELEASE_DATA_SIZE
        yield Row("Data of all releases in the program", megabytes(size), allowed, ratio, 1)

    def odd(self) -> Iterator[Row]:
        for name in ODD_GRAPHS:
            odd, clean = commands.median_costs([self._lint(name), self._lint(_BASE)], self._runs)
            size, clean_size = (self._catalog.path(n).stat().st_size for n in (name, _BASE))
            par = clean.seconds * size / clean_size
            against = f"{megabytes(size)} of {_BASE} {duration(par)}"
            yield Row(f"`lint`, {name}", duration(odd.seconds), against, odd.seconds / par, 3)

    def odd_scaling(self) -> Iterator[Row]:
        for name in ODD_GRAPHS:
            both = [self._lint(name), self._lint(name + TENFOLD)]
            small, large = (cost.seconds for cost in commands.median_costs(both, self._runs))
            work = f"`lint`, {name} at ten times the size"
            yield Row(work, duration(large), f"{name} {duration(small)}", large / small, 12)

    def _diff(self, name: str) -> Command:
        paths = (str(self._catalog.path(each)) for each in (name, name + REVISED))
        return Command((str(self._binary), "diff", "--no-config", *paths), statuses=(1,))

    def diff(self) -> Iterator[Row]:
        for name, _ in COMPARED:
            ours, lint = commands.median_costs([self._diff(name), self._lint(name)], self._runs)
            against, ratio = f"`lint` {duration(lint.seconds)}", ours.seconds / lint.seconds
            yield Row(f"`diff`, {name}", duration(ours.seconds), against, ratio, 4)

    def diff_scaling(self) -> Iterator[Row]:
        for name, tenfold in COMPARED:
            both = [self._diff(name), self._diff(tenfold)]
            small, large = (cost.seconds for cost in commands.median_costs(both, self._runs))
            work = f"`diff`, {name} at ten times the size"
            yield Row(work, duration(large), f"{name} {duration(small)}", large / small, 12)

    def own_file(self, path: Path) -> Iterator[Row]:
        racers = [commands.lint(self._binary, path, (0, 1)), commands.protoc(path)]
        ours, protoc = commands.median_costs(racers, self._runs)
        yield _against_protoc(f"`lint`, {path.name}", ours.seconds, protoc.seconds, None)
        yield _peak_memory(path.name, ours, path, None)

    def pictures(self) -> Iterator[Row]:
        for name, allowed in [("nodes-15k", 2), ("functions", 2), (_BASE, 3)]:
            yield explorer.first_picture(
                self._binary, self._catalog.path(name), allowed, self._runs
            )

    def own_picture(self, path: Path) -> Iterator[Row]:
        yield explorer.first_picture(self._binary, path, 2, self._runs)

    def opening(self) -> Iterator[Row]:
        seconds = []
        for _ in range(self._runs):
            with Server(self._binary) as server:
                seconds.append(server.open(self._base_text))
        work = f"`didOpen` to first diagnostics, {_BASE}"
        yield self._keystroke(work, statistics.median(seconds), 1 / 4)

    def edits(self) -> Iterator[Row]:
        count = self._runs * _SAMPLES_PER_RUN
        limits = {_BASE: 1 / 1000, "functions": 1 / 1000, "nodes-1m": 1 / 100}
        limits |= {"many-cycles": 1 / 100, "many-suppressions": 1 / 100}
        for name, limit in limits.items():
            text = self._catalog.path(name).read_text()
            places = typist.input_places(text, count // 2, in_functions=name == "functions")
            with Server(self._binary) as server:
                server.open(text)
                server.wait_until_idle()
                seconds = typist.break_and_fix(
                    server, places, range(count), pause=True, is_crowded=name == "many-cycles"
                )
            work = f"Edit of an input to its diagnostics, p95, {name}"
            yield self._keystroke(work, _percentile_95(seconds), limit)

    def cycle(self) -> Iterator[Row]:
        text = self._base_text
        with Server(self._binary) as server:
            server.open(text)
            places = typist.input_places(text, self._runs * 4)
            seconds = [typist.close_cycle(server, text, place) for place in places]
        work = f"Edit that closes a cycle to its diagnostic, {_BASE}"
        yield self._keystroke(work, statistics.median(seconds), 1 / 50)

    def requests(self) -> Iterator[Row]:
        places = typist.input_places(self._base_text, self._runs * _SAMPLES_PER_RUN)
        limits = {"hover": 1 / 250, "definition": 1 / 250, "completion": 1 / 50}
        with Server(self._binary) as server:
            server.open(self._base_text)
            server.wait_until_idle()
            seconds = {method: typist.ask_at(server, method, places) for method in limits}
        for method, limit in limits.items():
            work = f"{method.capitalize()}, p95, {_BASE}"
            yield self._keystroke(work, _percentile_95(seconds[method]), limit)

    def long_requests(self) -> Iterator[Row]:
        """Each row is the slowest of the requests' medians. Every request is a server's first."""
        place = typist.input_places(self._base_text, 2)[0]
        hovers, cancels = {}, {}
        for name, request in typist.long_requests(place, self._catalog.path(_BASE)).items():
            pairs = []
            for _ in range(self._runs):
                with Server(self._binary) as server:
                    server.open(self._base_text)
                    pairs.append(typist.hover_and_cancel(server, request, place))
            hovers[name], cancels[name] = (statistics.median(x) for x in zip(*pairs, strict=True))
        yield self._keystroke(
            f"Hover just after a long request, {_BASE}", max(hovers.values()), 1 / 100
        )
        yield self._keystroke(f"Cancelling a long request, {_BASE}", max(cancels.values()), 1 / 50)

    def server_memory(self) -> Iterator[Row]:
        half = 2 * math.ceil(_LONG_SESSION_EDITS * self._scale / 4)
        places = typist.input_places(self._base_text, half // 2)
        with Server(self._binary) as server:
            server.open(self._base_text)
            sizes = []
            for edits in (range(0), range(half), range(half, 2 * half)):
                typist.break_and_fix(server, places, edits, pause=False)
                server.wait_until_idle()
                sizes.append(server.resident_bytes())
        opened, midway, last = sizes
        path, after = self._catalog.path(_BASE), f"after {2 * half:,} edits"
        yield _against_file(f"Server memory, {_BASE} open", opened, path, 4)
        yield _against_file(f"Server memory {after}", last, path, 4)
        against = f"after {half:,} edits {megabytes(midway)}"
        yield Row(
            f"Growth of server memory {after}",
            megabytes(last),
            against,
            last / midway,
            _GROWTH_ALLOWED,
        )


Group = Callable[[Benchmark], Iterator[Row]]

# The peak memory that Linux reports for a child is at least that of this process. So `memory` must
# come before the groups that load a graph into this process to send it to the server.
GROUPS: dict[str, Group] = {
    "lint": Benchmark.lint,
    "floor": Benchmark.floor,
    "memory": Benchmark.memory,
    "binary": Benchmark.binary,
    "large-binary": Benchmark.large_binary,
    "large-edit": Benchmark.large_edit,
    "verify": Benchmark.verify,
    "scaling": Benchmark.scaling,
    "startup": Benchmark.startup,
    "targets": Benchmark.targets,
    "odd": Benchmark.odd,
    "odd-scaling": Benchmark.odd_scaling,
    "explorer": Benchmark.pictures,
    "diff": Benchmark.diff,
    "diff-scaling": Benchmark.diff_scaling,
    "open": Benchmark.opening,
    "edit": Benchmark.edits,
    "cycle": Benchmark.cycle,
    "requests": Benchmark.requests,
    "long-requests": Benchmark.long_requests,
    "server-memory": Benchmark.server_memory,
}
