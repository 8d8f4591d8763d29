"""The benchmark's input files by name. Each is generated on first use and cached in a folder."""

import hashlib
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from . import odd, revised
from .binary import frozen_binary
from .checkpoint import write_saved_model
from .frozen import frozen_graph
from .saved_model import saved_model
from .training import distinct_nodes, training_graph

ODD_GRAPHS: dict[str, Callable[[int], Iterator[str]]] = {
    "unknown-inputs": odd.unknown_inputs,
    "hub": odd.hub,
    "long-cycle": odd.long_cycle,
    "one-colocation-group": odd.one_colocation_group,
    "calling-functions": odd.calling_functions,
    "one-line": odd.one_line,
    "wide-callee": odd.wide_callee,
}
WITH_ERRORS = {"unknown-inputs", "long-cycle", "wide-callee"}
TENFOLD = "-x10"
REVISED = "-revised"
LARGE_BINARY = "frozen-1.5g"
_LARGE_BINARY_SIZE = 1_500_000_000
LARGE_FOLDER = "folder-1g"
_LARGE_FOLDER_MEBIBYTES = 1024

# Maps each input's name to its generator and the generator's size argument at a scale of 1.
_MAKERS: dict[str, tuple[Callable[[int], Iterator[str]], int]] = {
    "nodes-15k": (training_graph, 15_000),
    "nodes-100k": (training_graph, 105_000),
    "nodes-1m": (training_graph, 1_000_000),
    "distinct-100k": (distinct_nodes, 105_000),
    "weights": (lambda size: frozen_graph(12, size), 100_000_000),
    "functions": (saved_model, 76),
    "functions" + TENFOLD: (saved_model, 760),
    "1kb": (lambda _: frozen_graph(1, 300), 1),
    **{name: (make, 100_000) for name, make in ODD_GRAPHS.items()},
    **{name + TENFOLD: (make, 1_000_000) for name, make in ODD_GRAPHS.items()},
    "many-cycles": (odd.many_cycles, 60_000),
    "many-suppressions": (odd.many_suppressions, 30_000),
    "towers": (revised.towers, 100_000),
    "towers" + TENFOLD: (revised.towers, 1_000_000),
}
COMPARED = (("nodes-100k", "nodes-1m"), ("towers", "towers" + TENFOLD))
_MAKERS |= {
    name + REVISED: (revised.revision_of(_MAKERS[name][0]), _MAKERS[name][1])
    for names in COMPARED
    for name in names
}


def _write(name: str, scale: float, path: Path) -> None:
    make, amount = _MAKERS[name]
    unfinished = path.with_suffix(".part")
    with unfinished.open("w", encoding="ascii") as file:
        file.writelines(make(max(1, round(amount * scale))))
    unfinished.replace(path)


def _large_binary(scale: float, device: str) -> Iterator[bytes]:
    return frozen_binary(round(_LARGE_BINARY_SIZE * scale), device)


def _write_large_binary(scale: float, path: Path) -> None:
    unfinished = path.with_suffix(".part")
    with unfinished.open("wb") as file:
        file.writelines(_large_binary(scale, "/device:CPU:0"))
    unfinished.replace(path)


def _holds(path: Path, pieces: Iterable[bytes]) -> bool:
    with path.open("rb") as file:
        return all(file.read(len(piece)) == piece for piece in pieces) and not file.read(1)


class Catalog:
    def __init__(self, cache: Path, scale: float) -> None:
        self._folder = cache / f"scale-{scale:g}"
        self._scale = scale
        self._folder.mkdir(parents=True, exist_ok=True)
        self._drop_if_stale()

    def _drop_if_stale(self) -> None:
        sources = sorted(Path(__file__).parent.glob("*.py"))
        digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
        stamp = self._folder / "generator.sha256"
        if not stamp.exists() or stamp.read_text() != digest:
            for name in _MAKERS:
                (self._folder / f"{name}.pbtxt").unlink(missing_ok=True)
            (self._folder / f"{LARGE_BINARY}.pb").unlink(missing_ok=True)
            shutil.rmtree(self._folder / LARGE_FOLDER, ignore_errors=True)
            stamp.write_text(digest)

    def path(self, name: str) -> Path:
        path = self._folder / f"{name}.pbtxt"
        if not path.exists():
            print(f"writing {path}", file=sys.stderr)
            # Generated in a separate process: the peak memory that Linux reports for the programs
            # that we time is at least that of this process.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(_write, name, self._scale, path).result()
        return path

    def large_binary(self) -> Path:
        path = self._folder / f"{LARGE_BINARY}.pb"
        if not path.exists():
            print(f"writing {path}", file=sys.stderr)
            _write_large_binary(self._scale, path)
        return path

    def large_saved_model(self) -> Path:
        folder = self._folder / LARGE_FOLDER
        if not (folder / "saved_model.pbtxt").exists():
            print(f"writing {folder}", file=sys.stderr)
            write_saved_model(folder, max(1, round(_LARGE_FOLDER_MEBIBYTES * self._scale)))
        return folder

    def is_large_binary_without_devices(self, path: Path) -> bool:
        return _holds(path, _large_binary(self._scale, ""))
