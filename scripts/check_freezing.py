#!/usr/bin/env python3
"""Freeze exported models with graphdef-ls, and compare their numbers in TensorFlow.

Run it with a Python that has TensorFlow 2 and Keras 3. The weights are random. Each model is run as
a server loads it, and again after `edit freeze`. With --models, the exports are kept and reused.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

v1 = tf.compat.v1
Export = Callable[[Path], None]
Arrays = dict[str, Any]
STATE_OPS = ("Variable", "VarHandle", "Assign", "Save", "Restore", "ResourceGather")
RANDOM = np.random.RandomState(0)


def weights(*shape: int) -> Any:
    return RANDOM.uniform(-1, 1, shape).astype(np.float32)


def keras_export(build: Callable[[], Any]) -> Export:
    def export(folder: Path) -> None:
        model = build()
        # The initial statistics of a batch norm are all alike, and would hide a mix-up.
        for variable in model.weights:
            if len(variable.shape) == 1:
                low = 0.8 if variable.name in ("gamma", "moving_variance") else -0.2
                variable.assign(RANDOM.uniform(low, low + 0.4, variable.shape))
        model.export(str(folder), verbose=False)

    return export


def lstm() -> Any:
    tokens = keras.Input((12,), dtype="int32", name="tokens")
    x = keras.layers.Embedding(50, 16, mask_zero=True)(tokens)
    x = keras.layers.Bidirectional(keras.layers.LSTM(24, return_sequences=True))(x)
    return keras.Model(tokens, keras.layers.Dense(5)(keras.layers.GRU(8)(x)))


def transformer() -> Any:
    tokens = keras.Input((12,), dtype="int32", name="tokens")
    x = keras.layers.Embedding(50, 32)(tokens)
    for _ in range(2):
        attended = keras.layers.MultiHeadAttention(4, 8, dropout=0.1)(x, x, use_causal_mask=True)
        x = keras.layers.LayerNormalization()(x + attended)
        hidden = keras.layers.Dropout(0.1)(keras.layers.Dense(64, activation="gelu")(x))
        x = keras.layers.LayerNormalization()(x + keras.layers.Dense(32)(hidden))
    return keras.Model(tokens, keras.layers.Dense(50, activation="softmax")(x))


def module_export(body: Callable[[Any, Any], Any], **options: Any) -> Export:
    def export(folder: Path) -> None:
        module = tf.Module()
        module.w, module.u = tf.Variable(weights(4, 4)), tf.Variable(weights(4, 4))
        module.big = tf.Variable(weights(3, 90, 4))
        module.steps, module.flag = tf.Variable(3, dtype=tf.int64), tf.Variable(True)
        module.half = tf.Variable(weights(4).astype(np.float16))
        module.words = tf.Variable(["a", "", "b\0\xff"])
        serve = tf.function(lambda x: body(module, x), autograph=False, **options)
        signature = serve.get_concrete_function(tf.TensorSpec([None, 4], name="x"))
        tf.saved_model.save(module, str(folder), signatures=signature)

    return export


def nested_control_flow(m: Any, x: Any) -> Any:
    layer = tf.function(lambda value: tf.tanh(value @ m.w))

    def step(i: Any, value: Any) -> Any:
        branches = [lambda: layer(value), lambda: value @ m.u, lambda: value + m.big[0, 0]]
        chosen = tf.switch_case(tf.cast(i % 3, tf.int32), branches)
        return i + 1, tf.cond(m.flag, lambda: chosen + tf.gather(m.w, 1), lambda: layer(chosen))

    return tf.while_loop(lambda i, _: i < m.steps + 1, step, [tf.constant(0, tf.int64), x])[1]


def gathers(m: Any, x: Any) -> Any:
    ids = tf.cast(x, tf.int32)
    return {
        "plain": tf.gather(m.w, ids),
        "batched": tf.gather(m.big, ids, batch_dims=1),
        "nd": m.big.gather_nd(ids[:, :2]),
        "shape": tf.raw_ops.VariableShape(input=m.big.handle),
        "ready": m.w.is_initialized(),
        "half": tf.cast(m.half, tf.float32),
        "words": tf.strings.length(tf.gather(m.words, ids)),
        "x": x,
    }


def custom_gradient(m: Any, x: Any) -> Any:
    def doubled(value: Any) -> Any:
        return 2 * value, lambda gradient: gradient @ m.u

    return tf.custom_gradient(doubled)(x @ m.w)


def graph_export(body: Callable[[Any], Any], resource: bool, checkpoint: bool = False) -> Export:
    def export(folder: Path) -> None:
        v1.disable_control_flow_v2()
        with tf.Graph().as_default(), v1.Session() as session:
            x = v1.placeholder(tf.float32, [None, 4], name="x")
            with v1.variable_scope("model", use_resource=resource):
                result = body(x)
            y = tf.identity(result, name="y")
            v1.train.AdamOptimizer().minimize(tf.reduce_sum(y))
            session.run(v1.global_variables_initializer())
            if checkpoint:
                folder.mkdir()
                v1.train.Saver(sharded=True).save(session, str(folder / "model.ckpt"))
            else:
                v1.saved_model.simple_save(session, str(folder), {"features": x}, {"scores": y})
        v1.enable_control_flow_v2()

    return export


def partitioned(x: Any) -> Any:
    rows = v1.get_variable("rows", [90, 4], partitioner=v1.fixed_size_partitioner(4))
    columns = v1.get_variable("columns", [4, 7], partitioner=v1.fixed_size_partitioner(3, axis=1))
    embedded = v1.nn.embedding_lookup(rows, tf.cast(x * 20, tf.int32))
    return tf.reduce_sum(embedded, 1) @ tf.convert_to_tensor(columns)


def switches_and_frames(x: Any) -> Any:
    w, u = v1.get_variable("w", [4, 4]), v1.get_variable("u", [4, 4])

    def step(i: Any, value: Any) -> Any:
        return i + 1, tf.cond(i < 1, lambda: value @ w, lambda: value + tf.gather(u, i))

    return tf.while_loop(lambda i, _: i < 3, step, [0, x])[1]


MODELS: dict[str, Export] = {
    "control-flow": module_export(nested_control_flow),
    "gathers": module_export(gathers),
    "custom-gradient": module_export(custom_gradient),
    "xla": module_export(lambda m, x: tf.nn.relu(x @ m.w) @ m.u, jit_compile=True),
    **{
        f"{body.__name__}-{'resource' if resource else 'ref'}{'-checkpoint' * checkpoint}": (
            graph_export(body, resource, checkpoint)
        )
        for body in (partitioned, switches_and_frames)
        for resource in (False, True)
        for checkpoint in (False, True)
    },
    "lstm": keras_export(lstm),
    "transformer": keras_export(transformer),
    "mobilenet-v2": keras_export(
        lambda: keras.applications.MobileNetV2(weights=None, classifier_activation=None)
    ),
    "resnet50": keras_export(
        lambda: keras.applications.ResNet50(weights=None, classifier_activation=None)
    ),
}


def random_value(tensor: Any) -> Any:
    shape = [3 if size is None else size for size in tensor.shape]
    return RANDOM.uniform(0, 3, shape).astype(tensor.dtype.as_numpy_dtype)


def run_original(folder: Path) -> tuple[Arrays, Arrays]:
    """Returns feeds and results, by the names that the frozen graph should give them."""
    with tf.Graph().as_default() as graph, v1.Session() as session:
        if (folder / "model.ckpt.meta").exists():
            saver = v1.train.import_meta_graph(str(folder / "model.ckpt.meta"))
            saver.restore(session, str(folder / "model.ckpt"))
            inputs, outputs = {"x": "x:0"}, {"y": "y:0"}
        else:
            signatures = v1.saved_model.load(session, ["serve"], str(folder)).signature_def
            signature = signatures["serving_default"]
            inputs = {key: info.name for key, info in signature.inputs.items()}
            outputs = {key: info.name for key, info in signature.outputs.items()}
        feeds = {key: random_value(graph.get_tensor_by_name(name)) for key, name in inputs.items()}
        return feeds, session.run(outputs, {inputs[key]: value for key, value in feeds.items()})


def edited(program: str, folder: Path, edits: list[str]) -> Any:
    meta = folder / "model.ckpt.meta"
    source, options = (meta, ["--outputs", "y"]) if meta.exists() else (folder, [])
    with tempfile.TemporaryDirectory() as scratch:
        for edit in edits:
            result = Path(scratch, f"{edit}.pb")
            command = [program, "edit", edit, *options, str(source), "-o", str(result)]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode != 0:
                raise ValueError(done.stderr.strip())
            source, options = result, []
        return v1.GraphDef.FromString(source.read_bytes())


def run_frozen(graph: Any, fetches: dict[str, str], feeds: Arrays) -> Any:
    with tf.Graph().as_default(), v1.Session() as session:
        tf.import_graph_def(graph, name="")
        return session.run(fetches, {f"{key}:0": value for key, value in feeds.items()})


def check_merge(program: str, graph: Any, feeds: Arrays, results: Arrays) -> None:
    """Raises an exception unless the graph, fed by a copy of itself, computes what two runs do."""
    (source,), (sink,) = feeds, results
    with tempfile.NamedTemporaryFile(suffix=".pb") as file:
        Path(file.name).write_bytes(graph.SerializeToString())
        options = ["--connect", f"{sink}={source}", "--prefix", "again"]
        command = [program, "edit", "merge", file.name, file.name, *options]
        done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode != 0:
        raise ValueError(done.stderr.decode().strip())
    merged = run_frozen(v1.GraphDef.FromString(done.stdout), {sink: f"again/{sink}:0"}, feeds)
    twice = run_frozen(graph, {sink: f"{sink}:0"}, {source: results[sink]})
    if not np.allclose(merged[sink], twice[sink], rtol=1e-5, atol=1e-6):
        raise ValueError("merged with itself, it differs from two runs")


def check(program: str, folder: Path, edits: list[str]) -> str:
    """Raises an exception unless the edited graph agrees with the original."""
    feeds, expected = run_original(folder)
    graph = edited(program, folder, edits)
    nodes = [*graph.node, *(node for body in graph.library.function for node in body.node_def)]
    if left := {node.op for node in nodes if any(word in node.op for word in STATE_OPS)}:
        raise ValueError(f"{sorted(left)} are left")
    # An output whose key is also an input's gets a suffix.
    fetches = {key: f"{key}_1:0" if key in feeds else f"{key}:0" for key in expected}
    got = run_frozen(graph, fetches, feeds)
    worst = 0.0
    for key, value in expected.items():
        wanted, found = np.float64(value), np.float64(got[key])
        error = float(np.max(np.abs(found - wanted)) / np.max(np.abs(wanted)))
        if found.shape != wanted.shape or not error <= (1e-5 if edits == ["freeze"] else 1e-3):
            raise ValueError(f"{key} differs by {error:.1e} of its largest value")
        worst = max(worst, error)
    summary = f"{len(nodes)} nodes, relative error {worst:.1e}"
    if [value.shape for value in feeds.values()] != [value.shape for value in got.values()]:
        return summary
    check_merge(program, graph, feeds, got)
    return f"{summary}; merged with itself"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of graphdef-ls")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(MODELS)}; default: all")
    parser.add_argument("--models", type=Path, help="a folder in which to keep the exports")
    parser.add_argument("--then", action="append", default=[], help="an edit to run after freeze")
    arguments = parser.parse_intermixed_args()
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.names or MODELS:
            folder = (arguments.models or Path(scratch)) / name
            if not folder.exists():
                MODELS[name](folder)
            try:
                print(f"{name}: {check(arguments.program, folder, ['freeze', *arguments.then])}")
            except (ValueError, tf.errors.OpError) as error:
                print(f"{name}: FAILED: {error}")
                failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
