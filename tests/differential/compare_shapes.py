#!/usr/bin/env python3
"""Compare each shape function with TensorFlow's on random one-op graphs.

Run it with a Python that has TensorFlow. It fails if graphdef-ls reports an error on a graph that
TensorFlow imports, or gives a shape that contradicts TensorFlow's.
"""

import argparse
import collections
import copy
import json
import math
import os
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Case = dict[str, Any]
Shape = list[int | None] | None

SOURCES = Path(__file__).resolve().parents[2] / "core/shapes/ops"
FLOAT, INT32, INT64, RESOURCE = 1, 3, 9, 20
SIZES = [-1, 1, 2, 2, 2, 3, 4, 4, 8]
NUMBERS = [-2, -1, -1, 0, 0, 1, 1, 1, 2, 2, 3, 4]
STRINGS = {
    "equation": ["ab,bc->ac", "...ab,...bc->...ac", "a...,a->...", "ab,ab->", "abc,cd->abd"],
    "row_partition_types": ["ROW_SPLITS"],
}
LIST_ATTRS = ("strides", "ksize", "ksizes", "rates", "dilations")


def shape_text(dims: list[int] | None) -> str:
    if dims is None:
        return "{ unknown_rank: true }"
    return "{ " + "".join(f"dim {{ size: {size} }} " for size in dims) + "}"


def attr_text(attrs: dict[str, str]) -> str:
    return " ".join(f'attr {{ key: "{key}" value {{ {value} }} }}' for key, value in attrs.items())


class Generator:
    """Walks from one graph that TensorFlow accepts to the next, changing an input or an attr."""

    def __init__(self, op: Any, seed: int) -> None:
        self.op, self.random = op, random.Random(f"{op.name} {seed}")
        self.counts = {arg.number_attr for arg in [*op.input_arg, *op.output_arg]}
        self.types: dict[str, int] = {}
        self.attrs = {attr.name: self.first_value(attr) for attr in op.attr}
        self.dtypes = [dtype for arg in op.input_arg for dtype in self.expand(arg)]
        self.inputs: list[tuple[list[int] | None, list[int] | None]] = [(None, None)] * len(
            self.dtypes
        )

    def expand(self, arg: Any) -> list[tuple[int, bool]]:
        dtype = FLOAT if arg.type_list_attr else arg.type or self.types[arg.type_attr]
        return [(dtype, arg.is_ref)] * (2 if arg.number_attr or arg.type_list_attr else 1)

    def first_value(self, attr: Any) -> str:
        if attr.type == "type":
            allowed = list(attr.allowed_values.list.type) or [FLOAT, INT32]
            self.types[attr.name] = next((t for t in (FLOAT, INT32) if t in allowed), allowed[0])
            return f"type: {self.types[attr.name]}"
        if attr.name in self.counts:
            return "i: 2"
        if attr.type == "list(type)":
            return f"list {{ type: [{FLOAT}, {FLOAT}] }}"
        if attr.HasField("default_value"):
            return " ".join(str(attr.default_value).split())
        return self.random_value(attr)

    def random_value(self, attr: Any) -> str:
        pick = self.random.choice
        if attr.type == "int":
            return f"i: {max(pick(NUMBERS), attr.minimum) if attr.has_minimum else pick(NUMBERS)}"
        if attr.type == "list(int)" and attr.name in LIST_ATTRS:
            spatial = 3 if re.search("3D|Volume", self.op.name) else 2
            return f"list {{ i: {[1, *(pick([1, 1, 2, 3]) for _ in range(spatial)), 1]} }}"
        if attr.type == "list(int)":
            length = max(attr.minimum, pick([0, 1, 2]))
            return f"list {{ i: {[pick(NUMBERS) for _ in range(length)]} }}"
        words = [s.decode() for s in attr.allowed_values.list.s] or STRINGS.get(attr.name, [""])
        return {
            "bool": f"b: {pick(['true', 'false'])}",
            "float": f"f: {pick([0.5, 1])}",
            "string": f's: "{pick(words)}"',
            "list(string)": f'list {{ s: "{pick(words)}" s: "{pick(words)}" }}',
            "shape": f"shape {shape_text(self.random_shape())}",
            "list(shape)": f"list {{ shape {shape_text(self.random_shape())} shape {{}} }}",
        }.get(attr.type, "list {}")

    def random_shape(self) -> list[int] | None:
        known = [dims for dims, _ in self.inputs if dims] if hasattr(self, "inputs") else []
        if known and self.random.random() < 0.25:
            return self.random.choice(known)
        rank = self.random.choice([None, 0, 0, 1, 1, 1, 2, 2, 3, 4, 4, 5])
        return None if rank is None else self.random.choices(SIZES, k=rank)

    def step(self) -> "Generator":
        new = copy.copy(self)
        new.attrs, new.inputs = dict(self.attrs), list(self.inputs)
        free = [a for a in self.op.attr if "type" not in a.type and a.name not in self.counts]
        if free and (not self.inputs or self.random.random() < 0.25):
            attr = self.random.choice(free)
            new.attrs[attr.name] = self.random_value(attr)
        elif self.inputs:
            index = self.random.randrange(len(self.inputs))
            if (
                self.dtypes[index] in ((INT32, False), (INT64, False))
                and self.random.random() < 0.7
            ):
                dims = self.random.choice(
                    [[], [], [], [1], [1], [2], [2], [3], [4], [2, 2], [1, 2]]
                )
                new.inputs[index] = (dims, self.random.choices(NUMBERS, k=math.prod(dims)))
            else:
                new.inputs[index] = (self.random_shape(), None)
        return new

    def input_text(self, name: str, index: int) -> str:
        (dtype, is_ref), (dims, values) = self.dtypes[index], self.inputs[index]
        attrs = {"dtype": f"type: {dtype}", "shape": f"shape {shape_text(dims)}"}
        op = "VariableV2" if is_ref else "Placeholder"
        if values is not None:
            field = "int_val" if dtype == INT32 else "int64_val"
            tensor = f"dtype: {dtype} tensor_shape {shape_text(dims)} {field}: {values}"
            op, attrs = "Const", {"dtype": attrs["dtype"], "value": f"tensor {{ {tensor} }}"}
        elif dtype == RESOURCE and re.search("Resource|Variable", self.op.name):
            op, attrs["dtype"] = "VarHandleOp", f"type: {FLOAT}"
        return f'node {{ name: "{name}" op: "{op}" {attr_text(attrs)} }}\n'

    def text(self, name: str) -> str:
        names = [f"{name}/{index}" for index in range(len(self.inputs))]
        inputs = "".join(map(self.input_text, names, range(len(names))))
        return (
            f'{inputs}node {{ name: "{name}" op: "{self.op.name}" input: {json.dumps(names)} '
            f"{attr_text(self.attrs)} }}\n"
        )

    def summary(self) -> str:
        inputs = [f"={values}{dims}" if values else str(dims) for dims, values in self.inputs]
        attrs = {key: value for key, value in self.attrs.items() if key not in self.types}
        return f"{' '.join(inputs)} {attrs}"


def ask_tensorflow(steps: int, seed: int, wanted: set[str]) -> Iterator[Case]:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    import tensorflow as tf
    from google.protobuf import text_format
    from tensorflow.python.client import pywrap_tf_session as c_api
    from tensorflow.python.framework import c_api_util, op_def_registry

    def judge(text: str, name: str) -> Case:
        graph_def = text_format.Parse(text + "versions { producer: 2129 }", tf.compat.v1.GraphDef())
        graph, options = tf.Graph(), c_api_util.ScopedTFImportGraphDefOptions()
        try:
            with (
                c_api_util.tf_buffer(graph_def.SerializeToString()) as data,
                graph._c_graph.get() as c_graph,
            ):
                c_api.TF_GraphImportGraphDefWithResults(c_graph, data, options.options)
        except tf.errors.OpError as error:
            return {"refusal": error.message.split(" for '{{")[0][:160]}
        graph._add_new_tf_operations(compute_devices=False)
        shapes = [tensor.shape for tensor in graph.get_operation_by_name(name).outputs]
        return {"shapes": [None if shape.rank is None else shape.as_list() for shape in shapes]}

    def walk(op: Any) -> Iterator[Case]:
        current, accepted = Generator(op, seed), False
        for step in range(steps * min(4, max(1, len(op.input_arg)))):
            trial, name = current.step(), f"case_{op.name}_{step}"
            text = trial.text(name)
            answer = judge(text, name)
            # Until a first graph is accepted, the inputs stay unknown and only the attrs vary.
            if "shapes" in answer or (not accepted and trial.inputs == current.inputs):
                current, accepted = trial, "shapes" in answer
            yield answer | {"op": op.name, "name": name, "text": text, "summary": trial.summary()}

    for op in filter(None, map(op_def_registry.get, sorted(wanted))):
        if op.HasField("deprecation") or any(re.search("func|tensor", a.type) for a in op.attr):
            continue
        # TensorFlow aborts on some graphs, so each op has a process of its own.
        reader, writer = os.pipe()
        if (child := os.fork()) == 0:
            try:
                with os.fdopen(writer, "w", buffering=1) as out:
                    out.writelines(json.dumps(case) + "\n" for case in walk(op))
            finally:
                os._exit(0)
        os.close(writer)
        with os.fdopen(reader) as lines:
            yield from map(json.loads, lines)
        os.waitpid(child, 0)


def compare(ours: Shape, theirs: Shape) -> str:
    if theirs is None or ours is None:
        return "agree" if theirs is None else "less precise"
    pairs = list(zip(ours, theirs, strict=False))
    if len(ours) != len(theirs) or any(None not in pair and pair[0] != pair[1] for pair in pairs):
        return "contradiction"
    return "less precise" if any(a is None and b is not None for a, b in pairs) else "agree"


def outcomes(binary: str, cases: list[Case]) -> Iterator[tuple[str, Case, Any]]:
    with tempfile.NamedTemporaryFile("w", suffix=".pbtxt") as file:
        file.writelines([*(case["text"] for case in cases), "versions { producer: 2129 }\n"])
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
    for case in cases:
        error = errors.get(case["name"])
        if "refusal" in case:
            yield "agree" if error else "missed refusal", case, case["refusal"]
        elif error and error["code"] == "shape-mismatch":
            yield "false error", case, error["message"]
        elif not error:
            ours = [tensors[f"{case['name']}:{i}"]["shape"] for i in range(len(case["shapes"]))]
            found = set(map(compare, ours, case["shapes"]))
            worst = next(
                (kind for kind in ("contradiction", "less precise") if kind in found), "agree"
            )
            yield worst, case, f"{ours}, TensorFlow has {case['shapes']}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("ops", nargs="*", help="default: every op that has a shape function")
    parser.add_argument("--steps", type=int, default=25, help="graphs for each input of an op")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--answers", type=Path, help="keeps TensorFlow's answers for the next run")
    args = parser.parse_args()
    if args.answers and args.answers.exists():
        cases = json.loads(args.answers.read_text())
    else:
        tables = " ".join(path.read_text().partition("kOps[]")[2] for path in SOURCES.glob("*.cc"))
        cases = list(
            ask_tensorflow(args.steps, args.seed, set(args.ops or re.findall(r"\w+", tables)))
        )
        if args.answers:
            args.answers.write_text(json.dumps(cases))
    groups = collections.defaultdict(list)
    for kind, case, detail in outcomes(args.binary, cases):
        groups[kind, case["op"]].append(f"{detail} <- {case['summary']}")
    totals: collections.Counter[str] = collections.Counter()
    for (kind, op), details in sorted(groups.items()):
        totals[kind] += len(details)
        if kind != "agree":
            print(f"{kind}: {op} ({len(details)}): {details[0]}")
    print(f"{len({case['op'] for case in cases})} ops:", dict(totals))
    return int(totals["false error"] + totals["contradiction"] > 0)


if __name__ == "__main__":
    sys.exit(main())
