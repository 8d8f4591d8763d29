#!/usr/bin/env python3
"""Compare the constants that `edit optimize` folds with what TensorFlow's CPU kernels compute.

Run it with a Python that has TensorFlow. Each case is one op with random constant inputs, valid or
not. It fails if a folded value differs, if a call that TensorFlow refuses is folded, or if an op is
never folded. Only the ops in APPROXIMATE may differ in their last bits.
"""

import argparse
import collections
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0")
import numpy as np
import tensorflow as tf

Call = dict[str, Any]  # Arrays and tuples of arrays are inputs, and the rest are attrs.

APPROXIMATE = (
    "Cos Erf Exp Expm1 Log Log1p Reciprocal Rsqrt Sigmoid Sin Sqrt Tanh Pow SquaredDifference "
    "AddN Sum Mean Prod MatMul BatchMatMul BatchMatMulV2"
).split()
REALS = [np.float32, np.float32, np.float64, np.float16, tf.bfloat16.as_numpy_dtype]
NUMBERS = [*REALS, np.int32, np.int32, np.int64, np.int16, np.int8, np.uint8]
SPECIAL = [0.5, -0.5, 1.5, 2.5, -2.5, 0.0, 6.0, np.inf, -np.inf, np.nan, 1e-40, 3e9]


def some_shape(least: int = 0) -> list[int]:
    return [random.choice([0, *[1, 2, 3] * 8]) for _ in range(random.randint(least, 3))]


def values(shape: list[int], dtype: Any) -> Any:
    count = int(np.prod(shape))
    if dtype is bool:
        flat: list[Any] = [random.random() < 0.5 for _ in range(count)]
    elif np.issubdtype(dtype, np.integer):
        limits = np.iinfo(dtype)
        low, high = (limits.min, limits.max) if random.random() < 0.1 else (max(limits.min, -7), 7)
        flat = [random.randint(low, high) for _ in range(count)]
    else:
        low, rate = random.choice([-4, 0]), random.choice([0, 0, 0.3])
        flat = [
            random.choice(SPECIAL) if random.random() < rate else random.uniform(low, 4)
            for _ in range(count)
        ]
    with np.errstate(over="ignore"):
        return np.array(flat, dtype).reshape(shape)


def ints(items: Any) -> Any:
    return np.array(items, np.int32)


def near(shape: list[int]) -> list[int]:
    """Returns a shape that most often broadcasts to `shape`."""
    kept = shape[random.randint(0, len(shape)) :]
    return [random.choice([size] * 9 + [1, 1, 1, 2]) for size in kept]


def axis_of(rank: int) -> int:
    """Is at times too large. One that is too small makes some kernels end the process."""
    return rank if rank == 0 or random.random() < 0.1 else random.randrange(-rank, rank)


def each(x: Any, low: int, high: int) -> Any:
    return ints([random.randint(low, high) for _ in x.shape])


def flag() -> bool:
    return random.random() < 0.5


def like(x: Any) -> Any:
    return values(list(x.shape), bool if x.dtype == bool else x.dtype)


def strided_slice(x: Any) -> Call:
    length = random.randint(1, x.ndim + 1)
    masks = {
        f"{name}_mask": random.randrange(1 << length) if random.random() < 0.4 else 0
        for name in ("begin", "end", "new_axis", "shrink_axis")
    }
    return masks | {
        "input": x,
        "begin": ints([random.randint(-4, 3) for _ in range(length)]),
        "end": ints([random.randint(-4, 4) for _ in range(length)]),
        "strides": ints([random.choice([1, 1, 1, 2, -1, -2]) for _ in range(length)]),
        "ellipsis_mask": 1 << random.randrange(length) if random.random() < 0.3 else 0,
    }


def product(x: Any, names: str, flags: str, batch: list[int]) -> Call:
    rows, inner, columns = (random.randint(1, 3) for _ in range(3))
    first, second = flag(), flag()
    a = values(batch + ([inner, rows] if first else [rows, inner]), x.dtype)
    b = values(
        random.choice([batch, near(batch)]) + ([columns, inner] if second else [inner, columns]),
        x.dtype,
    )
    return dict(zip([*names, *flags.split()], [a, b, first, second], strict=True))


def bias_add(x: Any) -> Call:
    value, layout = values(some_shape(2), x.dtype), random.choice(["NHWC", "NCHW"])
    bias = values([value.shape[1 if layout == "NCHW" else -1]], x.dtype)
    return {"value": value, "bias": bias, "data_format": layout}


def paddings(x: Any) -> Any:
    return ints(
        [[random.choice([0, 0, 0, 1, 1, 2, -1]) for _ in range(2)] for _ in x.shape]
    ).reshape(-1, 2)


def bools(shape: Any) -> Any:
    return values(list(shape), bool)


def axes(x: Any) -> Any:
    return ints([axis_of(x.ndim) for _ in range(random.randint(0, 2))])


CALLS: dict[str, Callable[[Any], Call]] = {
    "Abs Ceil Cos Erf Exp Expm1 Floor Log Log1p Neg Reciprocal Rint Round Rsqrt Sigmoid Sign Sin "
    "Sqrt Square Tanh OnesLike ZerosLike": lambda x: {"x": x},
    "Relu Relu6": lambda x: {"features": x},
    "Identity Snapshot StopGradient": lambda x: {"input": x},
    "Add AddV2 Div Equal FloorDiv FloorMod Greater GreaterEqual Less LessEqual Maximum Minimum Mod "
    "Mul NotEqual Pow RealDiv SquaredDifference Sub TruncateDiv TruncateMod": lambda x: dict(
        zip(random.choice(["xy", "yx"]), [x, values(near(list(x.shape)), x.dtype)], strict=True)
    ),
    "LogicalNot": lambda x: {"x": bools(x.shape)},
    "LogicalAnd LogicalOr": lambda x: {"x": bools(x.shape), "y": bools(near(list(x.shape)))},
    "BiasAdd": bias_add,
    "AddN": lambda x: {"inputs": tuple(like(x) for _ in range(random.randint(1, 3)))},
    "Cast": lambda x: {
        "x": random.choice([x, x, bools(x.shape)]),
        "DstT": random.choice([*NUMBERS, bool]),
    },
    "Select": lambda x: {
        "condition": bools(random.choice([x.shape, x.shape[:1], ()])),
        "x": x,
        "y": like(x),
    },
    "SelectV2": lambda x: {
        "condition": bools(near(list(x.shape))),
        "t": x,
        "e": values(near(list(x.shape)), x.dtype),
    },
    "Range": lambda _: {key: ints(random.randint(-9, 9)) for key in ("start", "limit", "delta")},
    "Reshape": lambda x: {
        "tensor": x,
        "shape": ints(random.choice([[-1], [2, -1], x.shape[::-1], [3]])),
    },
    "ExpandDims": lambda x: {"input": x, "axis": ints(axis_of(x.ndim + 1))},
    "Squeeze": lambda x: {"input": x, "axis": axes(x).tolist()},
    "BroadcastTo": lambda x: {
        "input": values(near(list(x.shape)), x.dtype),
        "shape": ints(x.shape),
    },
    "Fill": lambda x: {"dims": ints(x.shape), "value": values([], x.dtype)},
    "Transpose": lambda x: {
        "x": x,
        "perm": random.choice([ints(random.sample(range(x.ndim), x.ndim)), each(x, 0, 2)]),
    },
    "ReverseV2": lambda x: {"tensor": x, "axis": axes(x)},
    "Tile": lambda x: {"input": x, "multiples": each(x, 0, 2)},
    "Pad": lambda x: {"input": x, "paddings": paddings(x)},
    "PadV2": lambda x: {
        "input": x,
        "paddings": paddings(x),
        "constant_values": values([], x.dtype),
    },
    "Slice": lambda x: {"input": x, "begin": each(x, 0, 1), "size": each(x, -1, 2)},
    "StridedSlice": strided_slice,
    "Gather": lambda x: {"params": x, "indices": np.abs(values(some_shape()[:2], np.int32) % 3)},
    "GatherV2": lambda x: {
        "params": x,
        "indices": values(some_shape()[:2], np.int64) % 3,
        "axis": ints(axis_of(x.ndim)),
    },
    "Split": lambda x: {
        "axis": ints(axis_of(x.ndim)),
        "value": x,
        "num_split": random.randint(1, 3),
    },
    "SplitV": lambda x: {
        "value": x,
        "size_splits": ints(random.sample([-1, 0, 1, 2], 2)),
        "axis": ints(axis_of(x.ndim)),
        "num_split": 2,
    },
    "Unpack": lambda x: {"value": x, "num": random.randint(1, 3), "axis": axis_of(x.ndim)},
    "Concat": lambda x: {"concat_dim": ints(axis_of(x.ndim)), "values": (x, like(x))},
    "ConcatV2": lambda x: {
        "values": (x, random.choice([like(x), values(some_shape(), x.dtype)])),
        "axis": ints(axis_of(x.ndim)),
    },
    "Pack": lambda x: {"values": (x, like(x)), "axis": axis_of(x.ndim + 1)},
    "Max Mean Min Prod Sum": lambda x: {"input": x, "axis": axes(x), "keep_dims": flag()},
    "All Any": lambda x: {"input": bools(x.shape), "axis": axes(x), "keep_dims": flag()},
    "MatMul": lambda x: product(x, "ab", "transpose_a transpose_b", []),
    "BatchMatMul BatchMatMulV2": lambda x: product(x, "xy", "adj_x adj_y", some_shape()[:2]),
    "Shape Size Rank": lambda x: {"input": x},
}


def add_case(op: str, call: Call, name: str, constants: dict[str, Any]) -> list[Any]:
    """Adds the op behind placeholders of unknown shape, so that an invalid call can be built."""

    def stand_in(value: Any) -> Any:
        if isinstance(value, tuple):
            return [stand_in(item) for item in value]
        if not isinstance(value, np.ndarray | np.generic):
            return value
        placeholder = tf.compat.v1.placeholder(tf.as_dtype(value.dtype), name=f"{name}_in")
        constants[placeholder.op.name] = value
        return placeholder

    outputs = getattr(tf.raw_ops, op)(
        **{key: stand_in(value) for key, value in call.items()}, name=f"{name}_op"
    )
    return [tf.identity(output, f"{name}_out").op.name for output in tf.nest.flatten(outputs)]


def run_kernel(op: str, call: Call) -> list[Any] | None:
    """Returns None if the kernel refuses the call. Raises NotFoundError if there is no kernel."""
    try:
        return [output.numpy() for output in tf.nest.flatten(getattr(tf.raw_ops, op)(**call))]
    except tf.errors.InvalidArgumentError as error:
        if "not in the list of allowed values" in error.message:
            raise tf.errors.NotFoundError(None, None, error.message) from error
        return None
    except (tf.errors.UnimplementedError, tf.errors.InternalError):
        return None


def agrees(op: str, folded: Any, expected: Any) -> bool:
    if folded.shape != expected.shape or folded.dtype != expected.dtype:
        return False
    if folded.dtype.kind in "iub":
        return bool(np.array_equal(folded, expected))
    tolerance = 0 if op not in APPROXIMATE else 1e-5 if folded.dtype == np.float32 else 1e-12
    wide = [array.astype(np.float64) for array in (folded, expected)]
    return bool(
        np.allclose(wide[0], wide[1], rtol=tolerance, atol=tolerance + 1e-37, equal_nan=True)
    )


def optimized(program: str, graph: Any) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "graph.pb")
        path.write_bytes(graph.SerializeToString())
        subprocess.run(
            [program, "edit", "optimize", "--only", "constants", "--in-place", path],
            check=True,
            capture_output=True,
        )
        return {
            node.name: node for node in tf.compat.v1.GraphDef.FromString(path.read_bytes()).node
        }


def check_op(
    program: str, op: str, make: Callable[[Any], Call], count: int, totals: collections.Counter[str]
) -> None:
    graph, constants, cases = tf.Graph(), dict[str, Any](), []
    for index in range(count):
        call = make(values(some_shape(), random.choice(NUMBERS)))
        try:
            expected = run_kernel(op, call)
            with graph.as_default():
                cases.append((call, expected, add_case(op, call, f"case{index}", constants)))
        except (tf.errors.NotFoundError, TypeError, ValueError):
            continue
    definition = graph.as_graph_def()
    for node in definition.node:
        if node.name in constants:
            node.op = "Const"
            del node.attr["shape"]
            node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(constants[node.name]))
    nodes, folded = optimized(program, definition), 0
    for call, expected, names in cases:
        sources = [
            nodes[name] if nodes[name].op == "Const" else nodes[nodes[name].input[0].split(":")[0]]
            for name in names
        ]
        totals["cases"] += 1
        if any(node.op != "Const" for node in sources):
            continue
        folded += 1
        got = [tf.make_ndarray(node.attr["value"].tensor) for node in sources]
        if expected is None or not all(
            agrees(op, *pair) for pair in zip(got, map(np.asarray, expected), strict=True)
        ):
            totals["wrong"] += 1
            print(f"{op} {call}\n  folded to {got}\n  TensorFlow gives {expected}")
    totals["folded"] += folded
    if folded == 0:
        totals["wrong"] += 1
        print(f"{op} was never folded")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("ops", nargs="*", help="check only these ops")
    parser.add_argument("--cases", type=int, default=100, help="for each op")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    totals: collections.Counter[str] = collections.Counter()
    for ops, make in CALLS.items():
        for op in ops.split():
            if op in options.ops or not options.ops:
                random.seed(f"{options.seed} {op}")
                check_op(options.program, op, make, options.cases, totals)
    print(f"{totals['cases']} cases, {totals['folded']} folded, {totals['wrong']} wrong")
    return 1 if totals["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main())
