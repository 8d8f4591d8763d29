#!/usr/bin/env python3
"""Compare shape inference with TensorFlow's on random one-op graphs.

Run it with a Python that has TensorFlow. It fails if graphdef-ls reports an error on a graph that
TensorFlow imports, or gives a shape that contradicts TensorFlow's. The graphs come from a random
walk that knows nothing of the probed patterns.
"""

import argparse
import collections
import json
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts/probe_shapes"))
from cases import INT32, AttrGenerator, Case, Signature, mutate

PRODUCER = 2129
BATCH = 20_000  # graphs in one file


def ask_tensorflow(steps, seed, wanted):
    from importer import attrs_of, for_each_op, registered_ops, source_of, tf

    def add_source(graph, name, dtype, is_ref, value):
        op, inputs, attrs = source_of(dtype, is_ref, value)
        names = [add_source(graph, f"{name}/{i}", INT32, False, x) for i, x in enumerate(inputs)]
        graph.node.add(name=name, op=op, input=names, attr=attrs)
        return name

    def describe(case, name):
        graph, (signature, values) = tf.compat.v1.GraphDef(), case
        names = [
            add_source(graph, f"{name}/{i}", signature.dtypes[i], arg.is_ref, values[i])
            for arg, tensors in zip(signature.op.input_arg, signature.inputs, strict=True)
            for i in tensors
        ]
        graph.node.add(name=name, op=signature.op.name, input=names, attr=attrs_of(signature))
        inputs = [
            f"{x.shape}{f'={x.elements}' if x.elements else ''}{f'@{x.held}' if x.held else ''}"
            for x in values
        ]
        return graph.SerializeToString(), f"{' '.join(inputs)} {signature.attrs}"

    def walk(op, importer):
        random, records = Random(f"{op.name} {seed}"), []
        attrs, current = AttrGenerator(op, random), None
        for index in range(steps * min(4, max(1, len(op.input_arg)))):
            if current is None or random.random() < 0.02:
                case = Case.unknown(Signature(op, attrs.draw()))
            else:
                case = mutate(current, attrs, random)
            answer = importer.ask(case)
            current = current if isinstance(answer, str) else case
            name = f"case_{op.name}_{index}"
            records.append((op.name, name, answer, *describe(case, name)))
        return records

    ops = [
        op
        for op in registered_ops()
        if (op.name in wanted or not wanted)
        and not op.HasField("deprecation")
        and not op.name.startswith("_")
        and not any("func" in attr.type for attr in op.attr)
    ]
    versions = tf.compat.v1.GraphDef(versions={"producer": PRODUCER}).SerializeToString()
    return versions, [each for _, records in for_each_op(ops, walk) for each in records or []]


def compare(ours, theirs):
    if theirs is None or ours is None:
        return "agree" if theirs is None else "less precise"
    pairs = [(-1 if a is None else a, b) for a, b in zip(ours, theirs, strict=False)]
    if len(ours) != len(theirs) or any(a != b and a >= 0 and b >= 0 for a, b in pairs):
        return "contradiction"
    return "less precise" if any(a < 0 <= b for a, b in pairs) else "agree"


def outcomes(binary, versions, records):
    with tempfile.NamedTemporaryFile(suffix=".pb") as file:
        file.writelines([*(graph for _, _, _, graph, _ in records), versions])
        file.flush()
        findings, tensors = (
            json.loads(
                subprocess.run(
                    [binary, *verb, "--format", "json", file.name],
                    stdout=subprocess.PIPE,
                    check=False,
                ).stdout
            )
            for verb in (["lint"], ["inspect", "tensors"])
        )
    errors = {f["node"]: f for f in findings if f["severity"] == "error"}
    for op, name, answer, _, summary in records:
        error = errors.get(name)
        if isinstance(answer, str):
            yield "agree" if error else "missed refusal", op, f"{answer[:160]} <- {summary}"
        elif error and error["code"] == "shape-mismatch":
            yield "false error", op, f"{error['message']} <- {summary}"
        elif not error:
            ours = [tensors[f"{name}:{i}"]["shape"] for i in range(len(answer))]
            found = set(map(compare, ours, answer))
            worst = next((k for k in ("contradiction", "less precise") if k in found), "agree")
            yield worst, op, f"{ours}, TensorFlow has {answer} <- {summary}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("ops", nargs="*", help="default: every public op that calls no function")
    parser.add_argument("--steps", type=int, default=25, help="graphs for each input of an op")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--answers", type=Path, help="keeps TensorFlow's answers for the next run")
    args = parser.parse_args()
    if args.answers and args.answers.exists():
        versions, records = pickle.loads(args.answers.read_bytes())
        records = [record for record in records if record[0] in args.ops or not args.ops]
    else:
        versions, records = ask_tensorflow(args.steps, args.seed, set(args.ops))
        if args.answers:
            args.answers.write_bytes(pickle.dumps((versions, records)))
    groups = collections.defaultdict(list)
    for begin in range(0, len(records), BATCH):
        for kind, op, detail in outcomes(args.binary, versions, records[begin : begin + BATCH]):
            groups[kind, op].append(detail)
    totals = collections.Counter()
    for (kind, op), details in sorted(groups.items()):
        totals[kind] += len(details)
        if kind != "agree":
            print(f"{kind}: {op} ({len(details)}): {details[0]}")
    print(f"{len({record[0] for record in records})} ops:", dict(totals))
    return int(totals["false error"] + totals["contradiction"] > 0)


if __name__ == "__main__":
    sys.exit(main())
