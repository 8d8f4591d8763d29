#!/usr/bin/env python3
"""Install TensorFlow's releases with micromamba, and merge their exports into core/schema/data.

Each build is installed, exported with export_tensorflow.py and removed again. A build whose export
is already in the folder is skipped, so an interrupted run can be continued.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent
DATA = SCRIPTS.parent / "core/schema/data"
KERNEL = "# kernel: "


@dataclass(frozen=True)
class Build:
    version: str
    python: str
    cuda: str = ""

    @property
    def file_name(self) -> str:
        return f"{self.version}{'-cuda' if self.cuda else ''}.pbtxt"

    @property
    def packages(self) -> list[str]:
        number = tuple(map(int, self.version.split(".")))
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


# MERGE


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
    return 0


if __name__ == "__main__":
    sys.exit(main())
