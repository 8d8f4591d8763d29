#!/usr/bin/env python3
"""Install TensorFlow's releases with micromamba, and merge their exports into core/schema/data.

Each build is installed, exported with export_tensorflow.py and removed again. The data keeps the
releases that are not named, so adding a release needs only that release.
"""

from __future__ import annotations

import argparse
import json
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
CHANNEL = ["--override-channels", "-c", "conda-forge"]
KERNEL = "# kernel: "
RELEASE = "# release: "
HEADER = """\
# Written by scripts/export_releases.py.
# A release's line has its version, its GraphDef version, what it does with an unknown attr, the
# numbers of its dtypes, and the devices whose kernels are known. Each other line has an op, the
# range of these releases that the line holds for, and a signature or a kernel. A bare `op` is the
# signature in ops.pbtxt."""

Constraints = dict[str, frozenset[str]]  # The values that a kernel allows, by attr.


@dataclass(frozen=True)
class Build:
    version: str
    cuda: str = ""
    dependencies: str = ""  # If set, these are installed instead of those that the package names.

    @property
    def release(self) -> str:
        return self.version.rpartition(".")[0]

    @property
    def file_name(self) -> str:
        return f"{self.version}{'-cuda' if self.cuda else ''}.pbtxt"

    @property
    def packages(self) -> list[str]:
        number = version_number(self.version)
        variant = "cuda*" if self.cuda else "cpu*" if number >= (2, 6) else "py36*"
        pins = ["numpy<1.24"] if number < (2, 12) else ["numpy<2"] if number < (2, 18) else []
        return [f"tensorflow-base={self.version}={variant}", *pins]


# The CPU build of a release gives its ops and CPU kernels, and a CUDA build after it adds the GPU
# kernels. The first build is also the one whose ops are used when no target is set.
BUILDS = [
    Build("2.19.1"),
    Build("2.18.0"),
    Build("2.17.0"),
    Build("2.16.2"),
    Build("2.15.0"),
    Build("2.14.0"),
    Build("2.14.0", cuda="11.8"),
    Build("2.13.1"),
    Build("2.12.1"),
    Build("2.11.1"),
    Build("2.10.0"),
    Build("2.9.1"),
    Build("2.8.1"),
    Build("2.7.1"),
    Build("2.6.0"),
    Build("2.6.2", cuda="11.2"),
    Build("2.4.3"),
    Build("1.14.0"),
    # The export does not need tensorflow-estimator 1.13, which not every mirror has.
    Build(
        "1.13.1",
        dependencies="python=3.6 absl-py=0.7 astor gast keras-applications keras-preprocessing "
        "libcurl libpng protobuf six termcolor zlib",
    ),
]


def install(prefix: Path, build: Build, *arguments: str) -> None:
    create = ["micromamba", "create", "-qy", "--no-pyc", "-p", str(prefix)]
    subprocess.run(
        [*create, *CHANNEL, *arguments],
        env={**os.environ, "CONDA_OVERRIDE_CUDA": build.cuda},
        check=True,
    )


def url_of(package: str) -> str:
    found = subprocess.check_output(["micromamba", "search", "--json", *CHANNEL, package])
    return str(json.loads(found)["result"]["pkgs"][0]["url"])


def export(build: Build, path: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        prefix, alone = Path(scratch, "environment"), Path(scratch, "alone")
        environment = dict(os.environ)
        package, *pins = build.packages
        if build.dependencies:
            install(prefix, build, *pins, *build.dependencies.split())
            install(alone, build, url_of(package))  # A URL is installed without its dependencies.
            environment["PYTHONPATH"] = str(next(alone.glob("lib/python*/site-packages")))
            environment["LD_LIBRARY_PATH"] = str(prefix / "lib")
        else:
            install(prefix, build, package, *pins)
        command = [prefix / "bin/python", SCRIPTS / "export_tensorflow.py", path]
        subprocess.run(command, env=environment, check=True)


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


@dataclass
class Release:
    header: str  # Its line in releases.txt, from the version up to the devices.
    facts: set[tuple[str, str]]  # Each is an op's name with a signature in full, or with a kernel.

    @property
    def gpu_facts(self) -> set[tuple[str, str]]:
        return {fact for fact in self.facts if fact[1].startswith("GPU")}


def version_number(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def builtin_signatures(data: Path) -> dict[str, str]:
    return {op: shortened(line) for op, line in Export.read(data / "ops.pbtxt").ops.items()}


def read_releases(data: Path) -> dict[str, Release]:
    builtin = builtin_signatures(data)
    releases: dict[str, Release] = {}
    for line in (data / "releases.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith(RELEASE):
            words = line.removeprefix(RELEASE).split()
            releases[words[0].rpartition(".")[0]] = Release(" ".join(words[:4]), set())
        elif not line.startswith("#"):
            op, span, text = line.split(" ", 2)
            names = list(releases)
            first, last = map(names.index, span.split("-"))
            for name in names[first : last + 1]:
                releases[name].facts.add((op, builtin[op] if text == "op" else text))
    return releases


def write_releases(releases: dict[str, Release], data: Path) -> None:
    """Writes releases.txt in the format that HEADER describes."""
    builtin = builtin_signatures(data)
    names = sorted(releases, key=version_number)
    lines = [HEADER]
    holders: dict[tuple[str, str], list[int]] = defaultdict(list)
    for index, name in enumerate(names):
        release = releases[name]
        lines.append(f"{RELEASE}{release.header} {'CPU GPU' if release.gpu_facts else 'CPU'}")
        for op, text in release.facts:
            holders[op, "op" if text == builtin.get(op) else text].append(index)
    for (op, text), indices in sorted(holders.items()):
        # Consecutive indices differ from their positions in the list by the same amount.
        for _, group in groupby(enumerate(indices), lambda pair: pair[1] - pair[0]):
            run = [names[index] for _, index in group]
            lines.append(f"{op} {run[0]}-{run[-1]} {text}")
    (data / "releases.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")


def merge(build: Build, path: Path, data: Path) -> None:
    """Replaces the build's facts in the folder `data` with those of the export at `path`."""
    source = Export.read(path)
    releases = read_releases(data)
    old = releases.get(build.release, Release("", set()))
    if build.cuda:
        old.facts = (old.facts - old.gpu_facts) | set(kernel_facts(source, {"GPU"}))
    else:
        keys = ("graph-def-version", "unknown-attrs", "dtypes")
        header = (build.version, *(source.header[key] for key in keys))
        facts = {(op, shortened(line)) for op, line in source.ops.items()}
        facts.update(kernel_facts(source, {"CPU", "DEFAULT", "XLA_CPU"}), old.gpu_facts)
        releases[build.release] = Release(" ".join(header), facts)
    if build == BUILDS[0]:
        lines = path.read_text(encoding="utf-8").splitlines(keepends=True)
        kept = ("# proto-message", "# tensorflow-version", "# graph-def-version", "op ")
        ops = "".join(line for line in lines if line.startswith(kept))
        (data / "ops.pbtxt").write_text(ops, encoding="utf-8")
    write_releases(releases, data)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "releases",
        nargs="+",
        choices=list(dict.fromkeys(["all", *(build.release for build in BUILDS)])),
        metavar="RELEASE",
        help="a release such as 2.4, or all",
    )
    parser.add_argument(
        "--exports",
        type=Path,
        default=SCRIPTS.parent / "build/exports",
        help="the folder that keeps each build's export; a build found there is not installed",
    )
    parser.add_argument("--data", type=Path, default=DATA, help="the folder to update")
    args = parser.parse_args()
    args.exports.mkdir(parents=True, exist_ok=True)
    for build in BUILDS:
        if {"all", build.release}.isdisjoint(args.releases):
            continue
        path = args.exports / build.file_name
        try:
            if not path.exists():
                export(build, path)
        except (subprocess.CalledProcessError, FileNotFoundError) as error:
            print(f"Could not export {build.file_name}: {error}", file=sys.stderr)
            return 1
        merge(build, path, args.data)
    return 0


if __name__ == "__main__":
    sys.exit(main())
