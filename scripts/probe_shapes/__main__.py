"""Probe TensorFlow's shape functions, and write what they check and infer as patterns.

Run this with the Python of that TensorFlow. docs/shapes.md describes the method.
"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from random import Random
from typing import Any

from importer import VERSION, Importer, for_each_op, registered_ops
from prober import NoRow, Prober
from rows import row_of


def probe(op: Any, importer: Importer) -> str | NoRow:
    prober = Prober(op, importer, Random(op.name))
    try:
        prober.probe()
    except NoRow as reason:
        return reason
    return row_of(prober)


def write(path: Path, rows: dict[str, str]) -> None:
    header = f"# Written by scripts/probe_shapes with TensorFlow {VERSION}. See ../pattern.h.\n"
    draft = path.with_suffix(".new")
    draft.write_text(header + "".join(f"{op} {row}\n" for op, row in sorted(rows.items()) if row))
    draft.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/probe_shapes", description=__doc__)
    parser.add_argument("rows", type=Path, help="the file to update after each op")
    parser.add_argument("ops", nargs="*", help="probe only these")
    parser.add_argument("--start", default="", metavar="OP", help="resume a run at this op")
    args = parser.parse_args()
    ops = {op.name: op for op in registered_ops()}
    if unknown := set(args.ops) - set(ops):
        parser.error(f"TensorFlow {VERSION} has no op {', '.join(sorted(unknown))}")
    lines = args.rows.read_text().splitlines() if args.rows.exists() else []
    rows = {name: row for name, _, row in (line.partition(" ") for line in lines) if name in ops}
    wanted = [ops[name] for name in sorted(args.ops or ops) if name >= args.start]
    for op, row in for_each_op(wanted, probe):
        if not isinstance(row, str):
            print(f"{op.name} gets no row: {row or 'it crashes too often'}", file=sys.stderr)
        rows[op.name] = row if isinstance(row, str) else ""
        write(args.rows, rows)


if __name__ == "__main__":
    main()
