#!/usr/bin/env python3
"""Apply refactors to graphs, and check each result with an installed TensorFlow.

Usage: check_refactors.py build/graphdef-ls GRAPH...

Each GRAPH is a text GraphDef that runs without a checkpoint; its outputs are the nodes that
nothing consumes. Every result must import, and must compute the same numbers where the refactor
should preserve semantics. If GRAPH itself does not import, only `fix-ref-ops` is applied to it.

The exit status is 1 if any check fails. The graphs are executed, so pass only trusted ones.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np  # type: ignore[import-not-found, unused-ignore]
import tensorflow.compat.v1 as tf
from google.protobuf import text_format
from tensorflow.python.client import pywrap_tf_session as c_api
from tensorflow.python.framework import c_api_util

Values = dict[str, Any]
PASS_THROUGH = ("Identity", "CheckNumerics", "StopGradient", "Snapshot")
STRIPPABLE = ("devices", "colocations", "output-shapes", "debug-info", "default-attrs")
SAMPLES = 4  # cases to try for each refactor that takes a node or a function


@dataclass
class Case:
    arguments: list[str]
    keeps_meaning: bool = True
    renamed: tuple[str, str] = ("", "")  # the old and new name of a node or name scope
    feeds: Values = field(default_factory=dict)  # values for Placeholders that the refactor adds
    outputs: list[str] = field(default_factory=list)  # tensors to compare; empty means all outputs

    def new_name(self, tensor: str) -> str:
        old, new = self.renamed
        node = tensor.split(":")[0]
        is_scope = "scope" in self.arguments and node.startswith(old + "/")
        return new + tensor[len(old) :] if node == old or is_scope else tensor


def parse(text: str) -> tf.GraphDef:
    return text_format.Parse(text, tf.GraphDef())


def load(graph_def: tf.GraphDef) -> tf.Graph:
    """Imports through the C API, since Python's importer cannot wrap a generic function."""
    graph = tf.Graph()
    options = c_api_util.ScopedTFImportGraphDefOptions()
    with (
        c_api_util.tf_buffer(graph_def.SerializeToString()) as data,
        graph._c_graph.get() as handle,
    ):
        c_api.TF_GraphImportGraphDefWithResults(handle, data, options.options)
    graph._add_new_tf_operations(compute_devices=False)
    return graph


def run(graph: tf.Graph, outputs: list[str], feeds: Values) -> list[Any]:
    config = tf.ConfigProto(allow_soft_placement=True)
    # Grappler is disabled: its rewrites depend on the graph structure, which a refactor changes.
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    present = {op.name for op in graph.get_operations()}
    feeds = {name: value for name, value in feeds.items() if name.split(":")[0] in present}
    with tf.Session(graph=graph, config=config) as session:
        return list(session.run(outputs, feeds))


class Subject:
    """A graph under test, random values for its inputs, and the refactors to try on it."""

    def __init__(self, program: str, path: str, scratch: Path) -> None:
        self.program = program
        self.path = path
        self.scratch = scratch
        self.random = random.Random(0)
        self.graph_def = parse(Path(path).read_text(encoding="utf-8"))
        self.graph = load(self.graph_def)
        self.ops = self.graph.get_operations()
        consumed = {name.split(":")[0].lstrip("^") for n in self.graph_def.node for name in n.input}
        self.outputs = [
            tensor.name
            for op in self.ops
            for tensor in op.outputs[:1]
            if op.inputs and op.name not in consumed and tensor.dtype.is_numpy_compatible
        ]
        numbers = np.random.default_rng(0)
        self.feeds: Values = {}
        for tensor in (op.outputs[0] for op in self.ops if op.type == "Placeholder"):
            if tensor.op.name not in consumed:
                continue
            shape = [size or 2 for size in tensor.shape] if tensor.shape.rank else []
            self.feeds[tensor.name] = numbers.uniform(0, 2, shape).astype(
                tensor.dtype.as_numpy_dtype
            )

    def call(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [self.program, *arguments, self.path]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def sample(self, items: list[Any]) -> list[Any]:
        return self.random.sample(items, min(SAMPLES, len(items)))

    def graph_cases(self) -> Iterator[Case]:
        for op in self.sample(self.ops):
            yield Case(["rename", op.name, "renamed"], renamed=(op.name, "renamed"))
        for scope in self.sample(
            sorted({op.name.split("/")[0] for op in self.ops if "/" in op.name})
        ):
            yield Case(["rename", "--what", "scope", scope, "moved"], renamed=(scope, "moved"))
        for op in self.sample([op for op in self.ops if op.type in PASS_THROUGH]):
            yield Case(["bypass", op.name])
        for op in self.sample([op for op in self.ops if op.type in ("Relu", "BiasAdd", "Tanh")]):
            yield Case(["bypass", op.name], keeps_meaning=False)
        yield Case(["bypass", "--pattern", " | ".join(PASS_THROUGH)])
        yield Case(["strip", *(f"--{item}" for item in STRIPPABLE)])
        last = self.outputs[-1]
        yield Case(
            ["strip", "--unused-nodes", "--unused-functions", "--outputs", last], outputs=[last]
        )
        yield Case(["sort"])
        yield Case(["fix-ref-ops"], keeps_meaning=False)

    def extract_cases(self) -> Iterator[Case]:
        # Tensors inside a loop are skipped, because they have no single value to feed.
        looping = set()
        waiting = [op for op in self.ops if op.type == "Enter"]
        while waiting:
            op = waiting.pop()
            if op not in looping and op.type != "Exit":
                looping.add(op)
                waiting += [user for tensor in op.outputs for user in tensor.consumers()]
                waiting += op._control_outputs
        computed = [t for op in self.ops if op.inputs and op not in looping for t in op.outputs]
        for tensor in self.sample([each for each in computed if each.dtype.is_floating]):
            try:
                [value] = run(self.graph, [tensor.name], self.feeds)
            except tf.errors.OpError:
                continue  # The tensor is on a branch that is not taken.
            feeds = {f"{tensor.op.name}_{tensor.value_index}:0": value}
            if tensor.value_index == 0:
                feeds[tensor.name] = value
            cut = ["extract", "--inputs", tensor.name, "--outputs", ",".join(self.outputs)]
            yield Case(cut, feeds=feeds)
            yield Case(["extract", "--outputs", tensor.name], outputs=[tensor.name])

    def function_cases(self) -> Iterator[Case]:
        for function in self.sample(list(self.graph_def.library.function)):
            name = function.signature.name
            yield Case(["rename", "--what", "function", name, "renamed"])
            for argument in function.signature.input_arg[:1]:
                yield Case(["rename", "--function", name, argument.name, "renamed"])
            for index, argument in enumerate(function.signature.input_arg[:SAMPLES]):
                yield from self.replace_input_cases(name, index, argument.type)
            for argument in function.signature.output_arg[:SAMPLES]:
                fetched = any(call.outputs[0].name in self.outputs for call in self.calls(name))
                yield Case(["remove-outputs", name, "--outputs", argument.name], not fetched)
            item = json.loads(self.call("inspect", "function", "--format", "json", name).stdout)
            attrs = [f"--attr={a['name']}=DT_FLOAT" for a in item["attrs"] if a["type"] == "type"]
            body = self.call("inspect", "function", "--body", *attrs, name)
            body.check_returncode()
            load(parse(body.stdout))
            path = self.scratch / "body.pbtxt"
            path.write_text(body.stdout, encoding="utf-8")
            # Renames a node, so that the swapped-in body differs but computes the same values.
            for node in function.node_def[:1]:
                if node.name not in function.control_ret.values():
                    rename = ["edit", "rename", "--in-place", node.name, "renamed", str(path)]
                    subprocess.run([self.program, *rename], check=True)
            yield Case(["swap-body", name, str(path)])

    def calls(self, function: str) -> list[tf.Operation]:
        return [
            op
            for op in self.ops
            if op.type == function
            or ("f" in op.node_def.attr and op.get_attr("f").name == function)
        ]

    def replace_input_cases(self, function: str, index: int, dtype: int) -> Iterator[Case]:
        """The numbers are compared only if the value is the constant that every call passes."""
        sources = {call.inputs[index].op for call in self.calls(function)}
        arguments = ["replace-input", function, str(index), "--value"]
        if len(sources) == 1 and (source := sources.pop()).type == "Const":
            yield Case([*arguments, text_format.MessageToString(source.get_attr("value"))])
        elif dtype == tf.float32.as_datatype_enum:
            yield Case([*arguments, "1"], keeps_meaning=False)

    def judge(self, case: Case) -> str:
        result = self.call("edit", *case.arguments)
        if result.returncode == 1:
            return "refused"
        result.check_returncode()
        graph_def = parse(result.stdout)
        if graph_def == self.graph_def:
            return "unchanged"
        graph = load(graph_def)
        if not case.keeps_meaning:
            return "imports"
        outputs = case.outputs or self.outputs
        feeds = {case.new_name(name): value for name, value in (self.feeds | case.feeds).items()}
        actual = run(graph, [case.new_name(name) for name in outputs], feeds)
        for got, wanted in zip(actual, run(self.graph, outputs, self.feeds), strict=True):
            np.testing.assert_array_equal(got, wanted)
        return "same numbers"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("graphs", nargs="+")
    options = parser.parse_args()
    counts: dict[str, Counter[str]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for path in options.graphs:
            try:
                subject = Subject(options.program, path, Path(scratch))
            except tf.errors.InvalidArgumentError:
                fix = [options.program, "edit", "fix-ref-ops", path]
                load(parse(subprocess.check_output(fix, text=True)))
                counts.setdefault("fix-ref-ops", Counter())["imports"] += 1
                continue
            for cases in (subject.graph_cases, subject.extract_cases, subject.function_cases):
                for case in cases():
                    try:
                        verdict = subject.judge(case)
                    except Exception as error:  # TensorFlow raises many exception types.
                        print(f"{path}: {' '.join(case.arguments)[:200]}: {error}", file=sys.stderr)
                        verdict = "FAILED"
                    counts.setdefault(case.arguments[0], Counter())[verdict] += 1
    total = sum(counts.values(), Counter[str]())
    for name, verdicts in [*sorted(counts.items()), ("total", total)]:
        print(f"{name:15}", ", ".join(f"{n} {verdict}" for verdict, n in sorted(verdicts.items())))
    return 1 if total["FAILED"] else 0


if __name__ == "__main__":
    sys.exit(main())
