"""Time graphdef-ls against protoc and against its targets, and print a Markdown table.

Figures are medians, or 95th percentiles where marked. The inputs are generated on first use:
6.5 GB for all the rows, of which `odd-scaling` takes 2 GB, `large-binary` 1.5 GB, and
`large-edit` another 1.5 GB while it runs.
Needs Linux and protoc, and `explorer` needs Chromium.
The exit status is 1 if a target is missed, and 2 if something could not be measured.
"""

import argparse
import itertools
import math
import os
import re
import subprocess
import sys
from pathlib import Path

from .commands import ROOT, BenchmarkError
from .freezing import measure_freezing
from .inputs.catalog import Catalog
from .rows import GROUPS, Benchmark
from .table import HEADER


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/bench", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="also time lint on these files, and the explorer if --rows has it;\n"
        "without --rows, only these are measured",
    )
    add("--rows", metavar="A,B", help="the rows to measure (default: all):\n" + ", ".join(GROUPS))
    add("--runs", type=int, default=5, help="runs of each command (default: 5)")
    add("--scale", type=float, default=1, help="scales the inputs; the targets assume 1")
    add("--binary", type=Path, default=ROOT / "build" / "graphdef-ls", help="the program to time")
    add("--cache", type=Path, default=ROOT / "build" / "bench", help="the folder for the inputs")
    add(
        "--tensorflow",
        type=Path,
        metavar="PYTHON",
        help="time `edit freeze` beside this Python's TensorFlow;\nother rows then need --rows",
    )
    options = parser.parse_args()
    default_rows = [] if options.files or options.tensorflow else list(GROUPS)
    options.rows = options.rows.split(",") if options.rows else default_rows
    if unknown := set(options.rows) - set(GROUPS):
        parser.error(f"no rows are called {', '.join(sorted(unknown))}; see --help")
    if options.runs < 1 or not 0 < options.scale < math.inf:
        parser.error("--runs and --scale must be more than 0")
    return options


def _setting(options: argparse.Namespace) -> str:
    ours, theirs = (
        subprocess.check_output([program, "--version"], text=True).strip()
        for program in (options.binary, "protoc")
    )
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    cores = f"{len(os.sched_getaffinity(0))} cores" + (f" of {model[1]}" if model else "")
    return f"{ours}, {theirs}, {cores}; {options.runs} runs at scale {options.scale:g}."


def main() -> int:
    options = _parse_arguments()
    options.binary = options.binary.resolve()
    missed = False
    try:
        print(f"{_setting(options)}\n\n{HEADER}", flush=True)
        catalog = Catalog(options.cache, options.scale)
        benchmark = Benchmark(options.binary, catalog, options.runs, options.scale)
        groups = [benchmark.own_file(path.resolve()) for path in options.files]
        if python := options.tensorflow:
            groups.append(measure_freezing(options.binary, python, options.cache, options.runs))
        if "explorer" in options.rows:
            groups += [benchmark.own_picture(path.resolve()) for path in options.files]
        groups += [measure(benchmark) for name, measure in GROUPS.items() if name in options.rows]
        for row in itertools.chain(*groups):
            print(row, flush=True)
            missed |= row.missed
    except (BenchmarkError, OSError, subprocess.CalledProcessError) as error:
        print(f"scripts/bench: {error}", file=sys.stderr)
        return 2
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
