"""Times `graphdef-ls lint` and its baseline, `protoc --encode`, which only parses."""

import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Each row has a root message type, its .proto file, and the fields that such a file may start with.
_MESSAGES = [
    ("SavedModel", "protobuf/saved_model", "saved_model_schema_version meta_graphs"),
    ("MetaGraphDef", "protobuf/meta_graph", "meta_info_def graph_def saver_def collection_def"),
    ("FunctionDefLibrary", "framework/function", "function gradient"),
    ("FunctionDef", "framework/function", "signature node_def"),
]


class BenchmarkError(Exception):
    """A program did not do the work that was to be timed."""


@dataclass(frozen=True)
class Command:
    arguments: tuple[str, ...]
    stdin: Path = Path(os.devnull)
    statuses: tuple[int, ...] = (0,)
    output: Path | None = None  # removed before each run, outside the measured time


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: float


def lint(binary: Path, path: Path, statuses: tuple[int, ...], *options: str) -> Command:
    return Command((str(binary), "lint", "--no-config", *options, str(path)), statuses=statuses)


def protoc(path: Path) -> Command:
    with path.open("rb") as file:
        first = re.search(rb"^\s*(\w+)", file.read(1 << 16), re.MULTILINE)
    field = first[1].decode() if first else ""
    message, proto = next(
        ((message, proto) for message, proto, fields in _MESSAGES if field in fields.split()),
        ("GraphDef", "framework/graph"),
    )
    schema = f"--descriptor_set_in={ROOT / 'core/schema/data/schema.binpb'}"
    encode = f"--encode=tensorflow.{message}"
    return Command(("protoc", schema, encode, f"tensorflow/core/{proto}.proto"), stdin=path)


def _run(command: Command) -> Cost:
    if command.output:
        command.output.unlink(missing_ok=True)
    with command.stdin.open("rb") as stdin, tempfile.TemporaryFile() as stderr:
        start = time.perf_counter()
        process = subprocess.Popen(
            command.arguments, stdin=stdin, stdout=subprocess.DEVNULL, stderr=stderr
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in command.statuses:
            stderr.seek(0)
            raise BenchmarkError(
                f"{' '.join(command.arguments)} < {command.stdin} exited with "
                f"{process.returncode}: {stderr.read(500).decode(errors='replace')}"
            )
    return Cost(seconds, usage.ru_maxrss * 1024)


def median_costs(commands: Sequence[Command], runs: int) -> list[Cost]:
    """Interleaves the commands, so that system load affects all equally. Round 0 is a warm-up."""
    rounds = [[_run(command) for command in commands] for _ in range(runs + 1)]
    return [
        Cost(
            statistics.median(cost.seconds for cost in costs),
            statistics.median(cost.peak_bytes for cost in costs),
        )
        for costs in zip(*rounds[1:], strict=True)
    ]
