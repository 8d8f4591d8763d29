#!/usr/bin/env python3
"""Check that `edit optimize` and `edit set-input` keep what random graphs compute.

Run it with a Python that has TensorFlow. The graphs mix convolutions, batch norms, shared weights,
both kinds of branch and loop, calls, shape arithmetic, random ops, and updates of a counter behind
control edges. Each is run before and after the edit with Grappler off, and the outputs and the
counter must agree.
"""

import argparse
import collections
import contextlib
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0")
import numpy as np
import tensorflow as tf

v1 = tf.compat.v1
v1.logging.set_verbosity(v1.logging.ERROR)
SIZE = 3  # All sizes but the batch's are equal, so that a mixed-up axis changes only the numbers.
PASSES = (
    "inline branches check-numerics identities control-edges batch-norms constants duplicates "
    "unused"
).split()
Step = Callable[[Any], Any]


def chance(probability: float) -> bool:
    return random.random() < probability


class Builder:
    """Each step takes and returns a tensor of the shape [batch, SIZE, SIZE, SIZE]."""

    def __init__(self) -> None:
        self.flag = v1.placeholder(tf.bool, [], "flag")
        self.index = v1.placeholder(tf.int32, [], "index")
        self.counter = v1.Variable(
            0.0, name="counter", use_resource=chance(0.5) or v1.control_flow_v2_enabled()
        )
        self.shared = self.weights(1, 1, SIZE, SIZE)
        self.depth = 0
        self.others: list[Any] = []

    def weights(self, *shape: int, low: float = -1) -> Any:
        source = np.random.RandomState(
            random.randrange(3) if chance(0.2) else random.randrange(2**30)
        )
        value = tf.constant(source.uniform(low, 1, shape).astype(np.float32))
        return tf.identity(value) if chance(0.4) else value

    def steps(self, x: Any, count: int) -> Any:
        simple: list[Step] = [self.layer] * 4 + [
            self.passing,
            self.twice,
            self.shapes,
            self.constants,
            self.noise,
            self.count,
        ]
        nested: list[Step] = [self.cond, self.cond, self.case, self.loop, self.call]
        self.depth += 1
        for _ in range(count):
            x = random.choice(simple + nested if self.depth < 3 else simple)(x)
            x = tf.ensure_shape(x, [None, SIZE, SIZE, SIZE]) if chance(0.2) else x
            x.set_shape([None, SIZE, SIZE, SIZE])
            if self.depth == 1 and chance(0.15):
                self.others.append(x)
        self.depth -= 1
        return x

    def linear(self, x: Any) -> Any:
        layout, kernel = random.choice(["NHWC", "NCHW"]), self.weights(2, 2, SIZE, SIZE)
        options: list[Callable[[], Any]] = [
            lambda: tf.nn.conv2d(x, self.shared if chance(0.4) else kernel, 1, "SAME", layout),
            lambda: tf.nn.depthwise_conv2d(
                x[..., :1], self.weights(2, 2, 1, SIZE), [1] * 4, "SAME"
            ),
            lambda: tf.nn.depthwise_conv2d(x, self.weights(2, 2, SIZE, 1), [1] * 4, "SAME"),
            lambda: tf.nn.conv2d_transpose(x, kernel, tf.shape(x), 1, "SAME"),
            lambda: tf.nn.atrous_conv2d(x, kernel, 2, "SAME"),
            lambda: tf.squeeze(tf.nn.conv3d(x[:, None], kernel[None], [1] * 5, "SAME"), 1),
            lambda: tf.raw_ops.BatchMatMulV2(x=x, y=self.weights(SIZE, SIZE), adj_y=chance(0.5)),
            lambda: tf.reshape(
                tf.matmul(
                    tf.reshape(x, [-1, SIZE]), self.weights(SIZE, SIZE), transpose_b=chance(0.5)
                ),
                [-1, SIZE, SIZE, SIZE],
            ),
        ]
        return random.choice(options)()

    def affine(self, x: Any) -> Any:
        layout = random.choice(["NHWC", "NHWC", "NCHW"])
        shape = random.choice([[SIZE], [SIZE], [1, 1, 1, SIZE], [SIZE, 1, 1], [SIZE, 1], []])
        gamma, beta, mean = (self.weights(SIZE) for _ in range(3))
        variance = self.weights(SIZE, low=0.3)

        def fused(is_training: bool) -> Any:
            return tf.raw_ops.FusedBatchNormV3(
                x=x,
                scale=gamma,
                offset=beta,
                mean=mean,
                variance=variance,
                epsilon=0.1,
                data_format=layout,
                is_training=is_training,
            )

        options: list[Callable[[], Any]] = [
            lambda: fused(is_training=chance(0.25))[0],
            lambda: tf.add(*fused(is_training=False)[:2]),
            lambda: tf.nn.batch_normalization(x, mean, variance, beta, gamma, 0.01),
            lambda: tf.nn.bias_add(x, beta, layout),
            lambda: x * self.weights(*shape),
            lambda: x / self.weights(*shape, low=0.5),
            lambda: self.weights(*shape) - x,
            lambda: x - self.weights(*shape),
            lambda: tf.transpose(x, [0, *random.sample([1, 2, 3], 3)]),
        ]
        with self.after_count(0.05):
            return random.choice(options)()

    def layer(self, x: Any) -> Any:
        x = first = self.linear(x)
        for _ in range(random.randint(1, 3)):
            x = self.affine(x)
            if self.depth == 1 and chance(0.1):
                self.others.append(x)
        return tf.tanh(x + first if chance(0.1) else x)

    def after_count(self, probability: float) -> Any:
        if not chance(probability):
            return contextlib.nullcontext()
        update = v1.assign_add(self.counter, float(random.randint(1, 99)), use_locking=True)
        return tf.control_dependencies([tf.group(update) if chance(0.5) else update])

    def count(self, x: Any) -> Any:
        with self.after_count(1):
            return random.choice([lambda: tf.identity(x), lambda: x + self.weights(SIZE) * 2])()

    def passing(self, x: Any) -> Any:
        other = self.weights(SIZE) + 1
        options: list[Step] = [
            tf.identity,
            tf.stop_gradient,
            lambda y: tf.debugging.check_numerics(y, "nan"),
            lambda y: tf.identity_n([other, y])[1],
            lambda y: tf.transpose(y, [0, 1, 2, 3]),
        ]
        with v1.colocate_with(other) if chance(0.3) else tf.control_dependencies([other]):
            return random.choice(options)(x)

    def twice(self, x: Any) -> Any:
        seed = random.random()

        def branch() -> Any:
            random.seed(seed)
            return random.choice([self.layer, self.count, self.constants])(x)

        return (branch() + branch()) / 2

    def shapes(self, x: Any) -> Any:
        with self.after_count(0.2):
            shape = tf.shape(tf.identity(x))
        half = tf.cast(tf.math.ceil(tf.cast(shape[1], tf.float32) * 0.5), tf.int32)
        flat = tf.reshape(x, [shape[0], tf.reduce_prod(shape[1:])])
        return tf.reshape(flat, shape) / tf.cast(half, tf.float32)

    def constants(self, x: Any) -> Any:
        parts = tf.unstack(tf.transpose(self.weights(SIZE, SIZE)))
        steps = tf.floor(
            tf.math.log(tf.constant([8.0, 32.0, 128.0]) ** random.randint(1, 4)) / tf.math.log(2.0)
        )
        return x * random.choice(parts) + random.choice([steps / 30, tf.exp(parts[0])])

    def noise(self, x: Any) -> Any:
        """Two equal random ops draw different numbers, unless they are merged."""
        first, second = (tf.random.uniform([8]) for _ in range(2))
        return x + tf.cast(tf.reduce_all(tf.equal(first, second)), tf.float32)

    def inner(self, x: Any) -> Any:
        return self.steps(x, random.randint(0, 2))

    def cond(self, x: Any) -> Any:
        options: list[Callable[[], Any]] = [
            lambda: self.flag,
            lambda: tf.logical_not(self.flag),
            lambda: tf.constant(1) < random.randint(0, 3),
            lambda: tf.equal(tf.shape(x)[1], SIZE),
            lambda: tf.shape(x)[0] > 1,
        ]
        fallback = (lambda: tf.fill(tf.shape(x), 0.5)) if chance(0.2) else (lambda: self.inner(x))
        return tf.cond(random.choice(options)(), lambda: self.inner(x), fallback)

    def case(self, x: Any) -> Any:
        if not v1.control_flow_v2_enabled():
            return x
        index = self.index if chance(0.5) else tf.constant(random.randint(-1, 3))
        return tf.switch_case(index, [lambda: self.inner(x)] * 3)

    def loop(self, x: Any) -> Any:
        limit = random.randint(0, 2)

        def body(i: Any, y: Any, grown: Any) -> Any:
            return i + 1, self.inner(y), tf.concat([grown, [1.0]], 0)

        shapes = [
            tf.TensorShape([]),
            tf.TensorShape([None, SIZE, SIZE, SIZE]),
            tf.TensorShape([None]),
        ]
        _, x, grown = tf.while_loop(
            lambda i, *_: i < limit, body, [0, x, tf.ones([1])], shapes, parallel_iterations=1
        )
        return x / tf.cast(tf.size(grown), tf.float32)

    def call(self, x: Any) -> Any:
        if not v1.control_flow_v2_enabled():
            return x
        return tf.function(self.inner, autograph=False)(x)


def build() -> tuple[Any, list[str]]:
    """Returns a graph and the names of its outputs."""
    (v1.enable_control_flow_v2 if chance(0.5) else v1.disable_control_flow_v2)()
    with tf.Graph().as_default() as graph:
        builder = Builder()
        x = v1.placeholder(tf.float32, [random.choice([None, 2]), SIZE, SIZE, SIZE], "x")
        outputs = [builder.steps(x, random.randint(2, 5)), *builder.others]
        tf.identity(builder.counter.read_value(), "total")
        return graph.as_graph_def(add_shapes=chance(0.3)), sorted(
            {output.name for output in outputs}
        )


def without_channels_first(graph: Any) -> Any:
    """The CPU has no NCHW convolution, so each becomes an NHWC one between two Transposes."""
    graph = v1.GraphDef.FromString(graph.SerializeToString())
    bodies = [(function.node_def, ":output:0", ":y:0") for function in graph.library.function]
    for nodes, output, y in [(graph.node, "", ""), *bodies]:
        for node in [
            node for node in nodes if node.op == "Conv2D" and node.attr["data_format"].s == b"NCHW"
        ]:
            name, waits = node.name, [f"^{node.name}_x"]
            nodes.add(name=f"{name}_x", op="Identity", input=node.input[:1]).attr["T"].type = 1
            for suffix, order in (("in", [0, 2, 3, 1]), ("out", [0, 3, 1, 2])):
                constant = nodes.add(name=f"{name}_{suffix}", op="Const", input=waits)
                constant.attr["dtype"].type = tf.int32.as_datatype_enum
                constant.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(order))
            for result, source, side in (
                (f"{name}_nhwc", node.input[0], "in"),
                (f"{name}_nchw", name + output, "out"),
            ):
                nodes.add(
                    name=result, op="Transpose", input=[source, f"{name}_{side}{output}"]
                ).attr["T"].type = 1
            node.input[0], node.attr["data_format"].s = f"{name}_nhwc{y}", b"NHWC"
            for user in nodes:
                if user.name != f"{name}_nchw":
                    user.input[:] = [
                        f"{name}_nchw{y}" if text == name + output else text for text in user.input
                    ]
    return graph


def run(graph: Any, outputs: list[str], feeds: dict[str, Any]) -> list[Any]:
    config = v1.ConfigProto(inter_op_parallelism_threads=1, intra_op_parallelism_threads=1)
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = v1.OptimizerOptions.L0
    names = {node.name for node in graph.node if node.op == "Placeholder"}
    with tf.Graph().as_default(), v1.Session(config=config) as session:
        tf.import_graph_def(without_channels_first(graph), name="")
        session.run("counter/Assign")
        results = session.run(
            outputs, {f"{name}:0": value for name, value in feeds.items() if name in names}
        )
        return [*results, session.run("total:0")]


def check(program: str, folder: Path, totals: collections.Counter[str]) -> str | None:
    """Returns what went wrong with one random graph, which stays in `folder`."""
    graph, outputs = build()
    feeds: dict[str, Any] = {
        "x": np.random.RandomState(0).uniform(-1, 1, [2, SIZE, SIZE, SIZE]),
        "flag": chance(0.5),
        "index": random.randint(-1, 3),
    }
    try:
        expected = run(graph, outputs, feeds)
    except (tf.errors.OpError, ValueError):
        totals["invalid"] += 1
        return None
    optimize = ["optimize", "--outputs", ",".join([*outputs, "total"])]
    if chance(0.3):
        optimize += [random.choice(["--only", "--skip"]), ",".join(random.sample(PASSES, 3))]
    edits = [optimize]
    if chance(0.5):
        # Without outputs, `set-input` keeps the nodes that nothing consumes.
        for index, output in enumerate(outputs):
            graph.node.add(name=f"fetch{index}", op="Identity", input=[output]).attr["T"].type = 1
        outputs = [f"fetch{index}:0" for index in range(len(outputs))]
        optimize[2] = ",".join([*outputs, "total"])
        edits.insert(0, ["set-input", f"flag={feeds['flag']}", f"index={feeds['index']}"])
    path = folder / "graph.pb"
    path.write_bytes(graph.SerializeToString())
    totals["before"] += len(graph.node)
    for edit in edits:
        source, path = path, folder / f"{edit[0]}.pb"
        done = subprocess.run(
            [program, "edit", *edit, source, "-o", path],
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode != 0:
            return f"{' '.join(edit)}: {done.stderr}"
        graph = v1.GraphDef.FromString(path.read_bytes())
        try:
            results = run(graph, outputs, feeds)
        except (tf.errors.OpError, ValueError, KeyError) as error:
            return f"{' '.join(edit)}: {str(error)[:400]}"
        if "changed state on every run" in done.stderr:
            expected[-1] = results[-1]
        for name, got, wanted in zip([*outputs, "the counter"], results, expected, strict=True):
            if got.shape != wanted.shape or not np.allclose(got, wanted, rtol=1e-3, atol=1e-4):
                return f"{' '.join(edit)}: {name} differs by {np.abs(got - wanted).max()}"
    totals["after"] += len(graph.node)
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--graphs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0, help="that of the first graph")
    parser.add_argument("--keep", type=Path, help="a folder for the graphs that fail")
    options = parser.parse_args()
    totals: collections.Counter[str] = collections.Counter()
    for seed in range(options.seed, options.seed + options.graphs):
        random.seed(seed)
        with tempfile.TemporaryDirectory() as folder:
            if problem := check(options.program, Path(folder), totals):
                totals["wrong"] += 1
                print(f"seed {seed}: {problem}", flush=True)
                if options.keep:
                    shutil.copytree(folder, options.keep / str(seed), dirs_exist_ok=True)
    print(
        f"{options.graphs - totals['invalid']} graphs, {totals['wrong']} wrong; "
        f"{totals['before']} nodes became {totals['after']}"
    )
    return 1 if totals["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main())
