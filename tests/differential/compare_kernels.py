#!/usr/bin/env python3
"""Compare the warnings about what kernels refuse with what TensorFlow's CPU kernels do.

Each op starts from a call that works, and one or two of its inputs and attrs are changed. Run it
with a Python that has TensorFlow. It fails if graphdef-ls warns of a call that TensorFlow runs.
"""

import argparse
import collections
import inspect
import json
import multiprocessing
import os
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

Case = dict[str, Any]
Call = tuple[list[Any], dict[str, Any]]


def ones(*shape: int) -> Any:
    return np.ones(shape, np.float32)


IMAGE, VOLUME, CUBE, MATRIX = ones(2, 6, 6, 4), ones(2, 4, 4, 4, 2), ones(2, 3, 4), ones(3, 4)
FILTER, FILTER_3D, SCALAR, ROW = ones(2, 2, 4, 2), ones(2, 2, 2, 2, 2), ones(), ones(4)
WORDS, FLAGS = np.array(["a b", "c d"]), np.ones((2, 3, 4), bool)
SLIDE = {"strides": [1, 1, 1, 1], "padding": "SAME"}
SLIDE_3D = {"strides": [1, 1, 1, 1, 1], "padding": "SAME"}
POOL, POOL_3D = SLIDE | {"ksize": [1, 2, 2, 1]}, SLIDE_3D | {"ksize": [1, 2, 2, 2, 1]}

# Integer inputs become constants, and the others placeholders. A tuple is a list argument.
CALLS: dict[str, Call] = {
    "Conv2D DepthwiseConv2dNative": ([IMAGE, FILTER], SLIDE),
    "Conv2DBackpropInput": ([[2, 6, 6, 4], FILTER, ones(2, 6, 6, 2)], SLIDE),
    "Conv2DBackpropFilter": ([IMAGE, [2, 2, 4, 2], ones(2, 6, 6, 2)], SLIDE),
    "DepthwiseConv2dNativeBackpropInput": ([[2, 6, 6, 4], FILTER, ones(2, 6, 6, 8)], SLIDE),
    "DepthwiseConv2dNativeBackpropFilter": ([IMAGE, [2, 2, 4, 2], ones(2, 6, 6, 8)], SLIDE),
    "Conv3D": ([VOLUME, FILTER_3D], SLIDE_3D),
    "Conv3DBackpropInputV2": ([[2, 4, 4, 4, 2], FILTER_3D, VOLUME], SLIDE_3D),
    "Conv3DBackpropFilterV2": ([VOLUME, [2, 2, 2, 2, 2], VOLUME], SLIDE_3D),
    "Dilation2D": ([IMAGE, ones(2, 2, 4)], SLIDE | {"rates": [1, 1, 1, 1]}),
    "ExtractImagePatches": ([IMAGE], SLIDE | {"ksizes": [1, 2, 2, 1], "rates": [1, 1, 1, 1]}),
    "MaxPool AvgPool MaxPoolWithArgmax": ([IMAGE], POOL),
    "MaxPool3D AvgPool3D": ([VOLUME], POOL_3D),
    "MaxPoolGrad": ([IMAGE, IMAGE, IMAGE], POOL),
    "AvgPoolGrad": ([[2, 6, 6, 4], IMAGE], POOL),
    "Sum Prod Mean Max Min EuclideanNorm": ([CUBE, [0, 1]], {}),
    "All Any": ([FLAGS, [0, 1]], {}),
    "ArgMax ArgMin": ([ROW, 0], {}),
    "Cumsum Cumprod CumulativeLogsumexp ExpandDims": ([CUBE, 1], {}),
    "Transpose ConjugateTranspose": ([CUBE, [1, 0, 2]], {}),
    "InvertPermutation": ([[1, 0, 2]], {}),
    "ReverseV2": ([CUBE, [0, 1]], {}),
    "ReverseSequence": ([CUBE, [1, 2]], {"seq_dim": 1}),
    "Roll": ([CUBE, [1, 1], [0, 1]], {}),
    "Reshape": ([CUBE, [2, -1, 2]], {}),
    "BroadcastTo": ([MATRIX, [2, 3, 4]], {}),
    "Tile": ([MATRIX, [2, 1]], {}),
    "Pad": ([MATRIX, [[1, 1], [0, 2]]], {}),
    "PadV2": ([MATRIX, [[1, 1], [0, 2]], SCALAR], {}),
    "MirrorPad": ([MATRIX, [[1, 1], [0, 2]]], {"mode": "REFLECT"}),
    "Slice": ([MATRIX, [1, 1], [2, -1]], {}),
    "StridedSlice": ([MATRIX, [1, 0], [2, 3], [1, 1]], {}),
    "Split": ([1, MATRIX], {"num_split": 2}),
    "SplitV": ([MATRIX, [1, 3], 1], {"num_split": 2}),
    "ConcatV2": ([(MATRIX, MATRIX), 1], {}),
    "Gather": ([CUBE, [0, 1]], {}),
    "GatherV2": ([CUBE, [[0, 1], [2, 0]], 1], {}),
    "GatherNd": ([CUBE, [[0, 1], [1, 2]]], {}),
    "ScatterNd": ([[[0], [2]], ones(2, 4), [3, 4]], {}),
    "TensorScatterUpdate TensorScatterAdd": ([MATRIX, [[0], [2]], ones(2, 4)], {}),
    "OneHot": ([[0, 1], 3, SCALAR, SCALAR], {}),
    "Fill": ([[2, 3], SCALAR], {}),
    "Range": ([0, 4, 1], {}),
    "TopKV2": ([MATRIX, 2], {}),
    "SegmentSum SegmentMean SegmentMax SegmentMin SegmentProd": ([MATRIX, [0, 0, 1]], {}),
    "UnsortedSegmentSum UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd": (
        [MATRIX, [0, 1, 0], 2],
        {},
    ),
    "MatrixBandPart": ([MATRIX, 1, 1], {}),
    "ClipByValue": ([MATRIX, SCALAR, SCALAR], {}),
    "TanhGrad SigmoidGrad SqrtGrad RsqrtGrad ReciprocalGrad ReluGrad": ([MATRIX, MATRIX], {}),
    "BroadcastGradientArgs BroadcastArgs": ([[2, 3], [1, 3]], {}),
    "SparseSoftmaxCrossEntropyWithLogits": ([MATRIX, [0, 1, 3]], {}),
    "ResizeBilinear ResizeNearestNeighbor ResizeBicubic ResizeArea": ([IMAGE, [3, 3]], {}),
    "RandomUniform RandomStandardNormal TruncatedNormal": ([[2, 3]], {"dtype": np.float32}),
    "StringLower StringUpper": ([WORDS], {}),
    "StringSplitV2": ([WORDS, np.array(" ")], {}),
    "StaticRegexReplace": ([WORDS], {"pattern": "a", "rewrite": "b"}),
    "StaticRegexFullMatch": ([WORDS], {"pattern": "a"}),
    "ReduceJoin": ([np.array([["a", "b"]]), [0, 1]], {}),
    "Substr": ([WORDS, 0, 1], {}),
}


def changed_tensor(tensor: Any, rng: random.Random) -> Any:
    if isinstance(tensor, tuple):
        return (changed_tensor(tensor[0], rng), *tensor[1:])
    if tensor.dtype == np.int32 and tensor.size and rng.random() < 0.7:
        tensor = tensor.copy()
        tensor.flat[rng.randrange(tensor.size)] = rng.randint(-4, 5)
        return tensor
    shape = list(tensor.shape)
    axis = rng.randint(0, len(shape))
    shape[axis : axis + rng.randint(0, 1)] = rng.choice([[], [0], [1], [1], [2], [3]])
    return np.resize(tensor, shape)


def changed_attr(value: Any, allowed: list[str], rng: random.Random) -> Any:
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return rng.randint(-3, 4)
    if isinstance(value, str):
        return rng.choice(allowed or ["", "xx", "utf-8", "(", "a*"])
    value = list(value)
    value[rng.randrange(len(value))] = rng.choice([0, 1, 2, 2, 3])
    return value


def value_text(value: Any) -> str:
    if isinstance(value, list):
        return f"list {{ i: {value} }}"
    field = {bool: "b", int: "i", str: "s"}.get(type(value))
    return f"{field}: {json.dumps(value)}" if field else "type: DT_FLOAT"


def attr_text(attrs: dict[str, str]) -> str:
    return " ".join(f'attr {{ key: "{key}" value {{ {value} }} }}' for key, value in attrs.items())


def graph_text(name: str, op: Any, call: Call) -> str:
    attrs = {key: value_text(value) for key, value in call[1].items()}
    text, inputs = "", list[str]()
    for arg, given in zip(op.input_arg, call[0], strict=True):
        for tensor in given if isinstance(given, tuple) else [given]:
            dtype = {"f": "DT_FLOAT", "i": "DT_INT32", "b": "DT_BOOL"}.get(
                tensor.dtype.kind, "DT_STRING"
            )
            shape = "{ " + "".join(f"dim {{ size: {size} }} " for size in tensor.shape) + "}"
            source, own = "Placeholder", {"shape": f"shape {shape}"}
            if dtype == "DT_INT32":
                fields = f"dtype: {dtype} tensor_shape {shape} int_val: {tensor.ravel().tolist()}"
                source, own = "Const", {"value": f"tensor {{ {fields} }}"}
            own["dtype"] = attrs[arg.type_attr] = f"type: {dtype}"
            inputs.append(f"{name}/{len(inputs)}")
            text += f'node {{ name: "{inputs[-1]}" op: "{source}" {attr_text(own)} }}\n'
        attrs[arg.number_attr] = "i: 2"
    del attrs[""]
    fields = f'op: "{op.name}" input: {json.dumps(inputs)} {attr_text(attrs)}'
    return f'{text}node {{ name: "{name}" {fields} }}\n'


def calls_of(op: Any, start: Call, count: int, seed: int) -> Iterator[Call]:
    rng = random.Random(f"{op.name} {seed}")
    tensors = [x if isinstance(x, tuple | np.ndarray) else np.array(x, np.int32) for x in start[0]]
    defaults = {}
    for attr in op.attr:
        default = attr.default_value
        values = {"bool": default.b, "int": default.i, "string": default.s.decode()}
        if attr.HasField("default_value") and (attr.type in values or default.list.i):
            defaults[attr.name] = values.get(attr.type, list(default.list.i))
    # The CPU has kernels for few layouts, which says nothing about other devices.
    defaults.pop("data_format", None)
    allowed = {attr.name: [s.decode() for s in attr.allowed_values.list.s] for attr in op.attr}
    for number in range(count):
        inputs, attrs = list(tensors), defaults | start[1]
        parts = [*range(len(inputs)), *(key for key in attrs if key != "dtype")]
        for part in rng.choices(parts, k=min(number, rng.choice([1, 1, 2]))):
            if isinstance(part, int):
                inputs[part] = changed_tensor(inputs[part], rng)
            else:
                attrs[part] = changed_attr(attrs[part], allowed[str(part)], rng)
        yield inputs, attrs


def ask_tensorflow(count: int, seed: int, wanted: list[str]) -> Iterator[Case]:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    import tensorflow as tf
    from tensorflow.python.framework import op_def_registry

    def cases_of(op: Any, start: Call) -> Iterator[Case]:
        calls = {graph_text("", op, call): call for call in calls_of(op, start, count, seed)}
        for number, (inputs, attrs) in enumerate(calls.values()):
            name, refusal = f"{op.name}_{number}", None
            try:
                # The wrapper takes only keywords, and some differ from the op's argument names.
                inspect.unwrap(getattr(tf.raw_ops, op.name))(*inputs, **attrs)
            except tf.errors.OpError as error:
                refusal = re.sub(r"\{\{.*?\}\} ?", "", error.message).split("\n")[0][:140]
            tensors = tf.nest.flatten(inputs)
            shown = [x.tolist() if x.dtype == np.int32 else x.shape for x in tensors]
            yield {
                "op": op.name,
                "name": name,
                "text": graph_text(name, op, (inputs, attrs)),
                "refusal": refusal,
                "summary": f"{shown} {attrs}",
            }

    def write_cases(op: str, start: Call, writer: int) -> None:
        with os.fdopen(writer, "w", buffering=1) as out:
            for case in cases_of(op_def_registry.get(op), start):
                print(json.dumps(case), file=out)

    for names, start in CALLS.items():
        for op in (name for name in names.split() if not wanted or name in wanted):
            # TensorFlow aborts on some calls, so each op has a process of its own.
            reader, writer = os.pipe()
            child = multiprocessing.get_context("fork").Process(
                target=write_cases, args=(op, start, writer)
            )
            child.start()
            os.close(writer)
            with os.fdopen(reader) as lines:
                yield from map(json.loads, lines)
            child.join()


def outcomes(binary: str, cases: list[Case]) -> Iterator[tuple[str, Case, str]]:
    with tempfile.NamedTemporaryFile("w", suffix=".pbtxt") as file:
        file.writelines([*(case["text"] for case in cases), "versions { producer: 2129 }\n"])
        file.flush()
        command = [binary, "lint", "--format", "json", file.name]
        findings = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    # An error is the importer's verdict, which may be stricter than the kernel's.
    errors = {f["node"] for f in findings if f["severity"] == "error"}
    warnings = {f["node"]: f["message"] for f in findings if f["severity"] == "warning"}
    for case in cases:
        warning = warnings.get(case["name"])
        if case["name"] in errors:
            yield "reported twice" if warning else "error", case, warning or ""
        elif case["refusal"] is None:
            yield "false warning" if warning else "runs", case, warning or ""
        else:
            yield "warning" if warning else "missed refusal", case, case["refusal"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("ops", nargs="*", help="default: every op that has a call here")
    parser.add_argument("--count", type=int, default=150, help="changed calls of each op")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--answers", type=Path, help="keeps TensorFlow's answers for the next run")
    args = parser.parse_args()
    if args.answers and args.answers.exists():
        cases = json.loads(args.answers.read_text())
    else:
        cases = list(ask_tensorflow(args.count, args.seed, args.ops))
        if args.answers:
            args.answers.write_text(json.dumps(cases))
    groups = collections.defaultdict(list)
    for kind, case, detail in outcomes(args.binary, cases):
        wording = re.sub(r"[^a-z]", "", detail)[:30]
        groups[kind, case["op"], wording].append(f"{detail} <- {case['summary']}")
    totals: collections.Counter[str] = collections.Counter()
    for (kind, op, _), details in sorted(groups.items()):
        totals[kind] += len(details)
        if kind not in ("runs", "error", "warning"):
            print(f"{kind}: {op} ({len(details)}): {details[0]}")
    print(f"{len({case['op'] for case in cases})} ops:", dict(totals))
    return int(totals["false warning"] > 0)


if __name__ == "__main__":
    sys.exit(main())
