#!/usr/bin/env python3
"""Install TensorFlow's releases with micromamba, and merge their exports into core/schema/data.

Each build is installed, exported with export_tensorflow.py and removed again. A build whose export
is already in the folder is skipped, so an interrupted run can be continued.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent
DATA = SCRIPTS.parent / "core/schema/data"
KERNEL = "# kernel: "
HEADER = """\
# Written by scripts/export_releases.py.
# A release's line has its version, its GraphDef version, what it does with an unknown attr, and
# the devices whose kernels are known. Each other line has an op, the range of these releases that
# the line holds for, and a signature or a kernel. A bare `op` is the signature in ops.pbtxt."""

Constraints = dict[str, frozenset[str]]  # The values that a kernel allows, by attr.


@dataclass(frozen=True)
class Build:
    version: str
    python: str
    cuda: str = ""

    @property
    def number(self) -> tuple[int, ...]:
        return tuple(map(int, self.version.split(".")))

    @property
    def release(self) -> str:
        return self.version.rpartition(".")[0]

    @property
    def file_name(self) -> str:
        return f"{self.version}{'-cuda' if self.cuda else ''}.pbtxt"

    @property
    def packages(self) -> list[str]:
        number = self.number
        variant = "cuda*" if self.cuda else "cpu*" if number >= (2, 6) else "*"
        pins = ["numpy<1.24"] if number < (2, 12) else ["numpy<2"] if number < (2, 18) else []
        return [f"tensorflow-base={self.version}={variant}", f"python={self.python}", *pins]


# The CPU build of a release gives its ops and CPU kernels. A CUDA build adds the GPU kernels.
BUILDS = [
    Build("2.19.1", "3.12"),
    Build("2.15.0", "3.11"),
    Build("2.10.0", "3.10"),
    Build("2.4.3", "3.8"),
    Build("1.14.0", "3.7"),
    Build("2.14.0", "3.11", cuda="11.8"),
    Build("2.18.0", "3.11"),
    Build("2.17.0", "3.11"),
    Build("2.16.2", "3.11"),
    Build("2.14.0", "3.11"),
    Build("2.13.1", "3.11"),
    Build("2.12.1", "3.11"),
    Build("2.11.1", "3.10"),
    Build("2.9.1", "3.10"),
    Build("2.8.1", "3.10"),
    Build("2.7.1", "3.8"),
    Build("2.6.0", "3.7"),
    Build("1.13.1", "3.7"),
    Build("2.6.2", "3.8", cuda="11.2"),
]


def export(build: Build, path: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch, "environment")
        create = ["micromamba", "create", "-qy", "--no-pyc", "-p", str(prefix)]
        subprocess.run(
            [*create, "--override-channels", "-c", "conda-forge", *build.packages],
            env={**os.environ, "CONDA_OVERRIDE_CUDA": build.cuda},
            check=True,
        )
        subprocess.run([prefix / "bin/python", SCRIPTS / "export_tensorflow.py", path], check=True)


@dataclass
class Export:
    header: dict[str, str]
    ops: dict[str, str]  # Each op's line, by the op's name.
    kernels: dict[tuple[str, str], list[Constraints]]  # The keys are an op's name and a device.

    @staticmethod
    def read(path: Path) -> Export:
        result = Export({}, {}, defaultdict(list))
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith(KERNEL):
                op, device, *words = line.removeprefix(KERNEL).split()
                result.kernels[op, device].append(read_constraints(words))
            elif line.startswith("# "):
                key, value = line[2:].split(": ")
                result.header[key] = value
            else:
                result.ops[line.split('"')[1]] = line.split("  # ")[0]
        return result


def read_constraints(words: list[str]) -> Constraints:
    """Reads words such as `T=DT_FLOAT,DT_HALF`. If an attr is named twice, both words apply."""
    constraints: Constraints = {}
    for word in words:
        attr, values = word.split("=")
        allowed = frozenset(values.split(","))
        constraints[attr] = constraints.get(attr, allowed) & allowed
    return constraints


def combined(kernels: list[Constraints]) -> list[Constraints]:
    """Returns fewer kernels that match the same nodes, by joining those that differ in one attr."""
    for attr in sorted({attr for kernel in kernels for attr in kernel} - {"_kernel"}):
        joined: dict[object, Constraints] = {}
        for kernel in kernels:
            others = frozenset(item for item in kernel.items() if item[0] != attr)
            group = joined.setdefault((attr in kernel, others), dict(kernel))
            if attr in kernel:
                group[attr] |= kernel[attr]
        kernels = list(joined.values())
    return kernels


def kernel_facts(source: Export, devices: set[str]) -> Iterator[tuple[str, str]]:
    for (op, device), kernels in source.kernels.items():
        if device in devices and op in source.ops:
            for kernel in combined(kernels):
                words = (f"{attr}={','.join(sorted(kernel[attr]))}" for attr in sorted(kernel))
                yield op, " ".join([device, *words])


def shortened(op_line: str) -> str:
    """Writes each run of `type: A type: B` as `type: [A,B]`."""
    return re.sub(
        r"type: DT_\w+( type: DT_\w+)+",
        lambda run: f"type: [{','.join(run[0].split()[1::2])}]",
        op_line,
    )


def merge(exports: Path) -> str:
    """Returns the text of releases.txt, in the format that HEADER describes."""
    builds = sorted((b for b in BUILDS if (exports / b.file_name).exists()), key=lambda b: b.number)
    cuda = {b.release: Export.read(exports / b.file_name) for b in builds if b.cuda}
    builtin = Export.read(DATA / "ops.pbtxt")
    releases = [build for build in builds if not build.cuda]
    header = [HEADER]
    holders: dict[tuple[str, str], list[int]] = defaultdict(list)
    for index, build in enumerate(releases):
        source = Export.read(exports / build.file_name)
        header.append(
            f"# release: {build.version} {source.header['graph-def-version']} "
            f"{source.header['unknown-attrs']} {'CPU GPU' if build.release in cuda else 'CPU'}"
        )
        facts = {
            (op, "op" if line == builtin.ops.get(op) else shortened(line))
            for op, line in source.ops.items()
        }
        facts.update(kernel_facts(source, {"CPU", "DEFAULT"}))
        if build.release in cuda:
            facts.update(kernel_facts(cuda[build.release], {"GPU"}))
        for fact in facts:
            holders[fact].append(index)
    lines = []
    for (op, text), indices in sorted(holders.items()):
        # Consecutive indices differ from their positions in the list by the same amount.
        for _, group in groupby(enumerate(indices), lambda pair: pair[1] - pair[0]):
            run = [releases[index].release for _, index in group]
            lines.append(f"{op} {run[0]}-{run[-1]} {text}")
    return "\n".join(header + lines) + "\n"


def write_data(exports: Path) -> None:
    newest = max((build for build in BUILDS if not build.cuda), key=lambda build: build.number)
    lines = (exports / newest.file_name).read_text(encoding="utf-8").splitlines(keepends=True)
    kept = ("# proto-message", "# tensorflow-version", "# graph-def-version", "op ")
    ops = "".join(line for line in lines if line.startswith(kept))
    (DATA / "ops.pbtxt").write_text(ops, encoding="utf-8")
    (DATA / "releases.txt").write_text(merge(exports), encoding="utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exports", type=Path, help="the folder that keeps each build's export")
    args = parser.parse_args()
    args.exports.mkdir(parents=True, exist_ok=True)
    failed = []
    for build in BUILDS:
        if not (args.exports / build.file_name).exists():
            try:
                export(build, args.exports / build.file_name)
            except subprocess.CalledProcessError:
                failed.append(build.file_name)
    if failed:
        print(f"These builds could not be exported: {', '.join(failed)}", file=sys.stderr)
        return 1
    write_data(args.exports)
    return 0


if __name__ == "__main__":
    sys.exit(main())
