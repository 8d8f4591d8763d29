#!/usr/bin/env python3
"""Export models, retarget them, and run the results in older TensorFlow releases.

Run it with a Python that has a current TensorFlow. It fails if a result that `edit retarget` calls
complete does not run or gives other numbers, or if one that it calls incomplete runs.
"""

# The older releases run this file too, so it must parse on Python 3.7.
from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1
# Releases round differently. This is the largest error, as a share of the largest output value.
TOLERANCE = 1e-4


def keras_models():
    """Returns each model with the shape of its input."""
    keras, layers = tf.keras, tf.keras.layers
    keras.utils.set_random_seed(1)
    cnn = keras.Sequential(
        [
            keras.Input((16, 16, 3)),
            layers.Conv2D(8, 3, padding="same"),
            layers.BatchNormalization(),
            layers.ReLU(),
            layers.MaxPooling2D(),
            layers.SeparableConv2D(8, 3, activation="swish"),
            layers.Conv2DTranspose(4, 2, strides=2),
            layers.GlobalAveragePooling2D(),
            layers.Dense(5, activation="softmax"),
        ]
    )
    lstm = keras.Sequential([keras.Input((6, 4)), layers.LSTM(8), layers.Dense(3)])
    tokens = keras.Input((6, 8))
    attended = layers.MultiHeadAttention(2, 4)(tokens, tokens)
    normal = layers.LayerNormalization()(tokens + attended)
    attention = keras.Model(tokens, layers.Dense(3, activation="gelu")(normal))
    mobilenet = keras.applications.MobileNetV2((32, 32, 3), 0.35, False, weights=None)
    # Untrained moving statistics would shrink every activation to about zero.
    for layer in mobilenet.layers:
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = 0.0
    mobilenet(np.random.default_rng(1).normal(size=(32, 32, 32, 3)), training=True)
    return {"cnn": cnn, "lstm": lstm, "attention": attention, "mobilenet": mobilenet}


def op_cases():
    """Returns functions of a [2, 3, 4, 4] tensor, which use each op that has an older form."""
    raw = tf.raw_ops
    scale = np.arange(1, 5, dtype=np.float32)

    def normalized(x, is_training):
        stats = [] if is_training else scale
        return raw.FusedBatchNormV3(
            x=x, scale=scale, offset=scale, mean=stats, variance=stats, is_training=is_training
        )[0]

    def called(function):
        return tf.function(function, input_signature=[tf.TensorSpec(None)])

    def select(x):
        return tf.where(x[0, 0, 0] > 0, x, x[:, :1] * 2)

    def product(x):
        return raw.BatchMatMulV2(x=x[:, :1], y=x[0], adj_y=True)

    return {
        "AddV2": lambda x: x + x[0],
        "BatchMatMulV2": lambda x: raw.BatchMatMulV2(x=x[0], y=x[1]),
        "BatchMatMulV2 broadcast": product,
        "BatchMatMulV2 called": called(product),
        "BatchMatMulV3": lambda x: raw.BatchMatMulV3(x=x, y=x[0, 0], Tout=tf.float32),
        "CheckNumericsV2": lambda x: raw.CheckNumericsV2(tensor=x, message="x"),
        "Einsum": lambda x: tf.einsum("abcd,aecd->acbe", x, x * 2),
        "Equal": lambda x: tf.cast(
            raw.Equal(x=x > 0, y=True, incompatible_shape_error=False), "float"
        ),
        "FusedBatchNormV3": lambda x: normalized(x, False),
        "FusedBatchNormV3 training": lambda x: normalized(x, True),
        "MatrixDiagPartV3": tf.linalg.diag_part,
        "MatrixSetDiagV3": lambda x: tf.linalg.set_diag(x, x[..., 0]),
        "QuantizeAndDequantizeV4": lambda x: raw.QuantizeAndDequantizeV4(
            input=x, input_min=-1.0, input_max=1.0, range_given=True
        ),
        "SelectV2": lambda x: tf.where(x[0] > 0, x[0], x[1]),
        "SelectV2 broadcast": select,
        "SelectV2 called": called(select),
        "StatelessCase": lambda x: tf.switch_case(
            tf.cast(x[0, 0, 0, 0] > 0, tf.int32), [lambda: x * 2, lambda: -x]
        ),
        "StatelessIf": lambda x: tf.cond(x[0, 0, 0, 0] > 0, lambda: x * 2, lambda: -x),
        "StatelessWhile": lambda x: tf.while_loop(
            lambda i, y: i < 3, lambda i, y: (i + 1, y * x), (0, x)
        )[1],
    }


def export(folder):
    """Writes a subfolder for each model, with its input and its result in this TensorFlow."""
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    def add(name, function, shape):
        case = folder / name
        case.mkdir()
        value = np.random.default_rng(2).normal(size=shape).astype(np.float32)
        np.savez(case / "values.npz", input=value, output=function(tf.constant(value)))
        return case

    def add_frozen(name, function, shape):
        traced = tf.function(lambda x: tf.identity(function(x), "y"))
        concrete = traced.get_concrete_function(tf.TensorSpec((None, *shape[1:]), name="x"))
        if concrete.variables:
            concrete = convert_variables_to_constants_v2(concrete, lower_control_flow=False)
        graph = concrete.graph.as_graph_def()
        (add(name, function, shape) / "model").write_bytes(graph.SerializeToString())

    for name, model in keras_models().items():
        shape = (2, *model.input_shape[1:])
        model.export(str(add(f"{name} SavedModel", model, shape) / "model"), verbose=False)
        add_frozen(f"{name} frozen", model, shape)
    for name, function in op_cases().items():
        add_frozen(f"op {name}", function, (2, 3, 4, 4))


def results_of(model, value):
    """Runs the model in each way that this TensorFlow can load it."""
    results = []
    with tf.Graph().as_default(), v1.Session() as session:
        if model.is_dir():
            meta_graph = v1.saved_model.loader.load(session, ["serve"], str(model))
            signature = meta_graph.signature_def["serving_default"]
            (feed,) = (each.name for each in signature.inputs.values())
            (fetch,) = (each.name for each in signature.outputs.values())
        else:
            tf.import_graph_def(v1.GraphDef.FromString(model.read_bytes()), name="")
            feed, fetch = "x:0", "y:0"
        results.append(session.run(fetch, {feed: value}))
    if model.is_dir() and tf.executing_eagerly():
        loaded = tf.saved_model.load(str(model))
        results.extend(loaded.signatures["serving_default"](tf.constant(value)).values())
    return results


def verdict_on(model):
    values = np.load(model.with_name("values.npz"))
    try:
        results = results_of(model, values["input"])
    except Exception as error:  # Each release raises other types.
        return "fails: " + " ".join(str(error).split())[:200]
    expected = values["output"]
    limit = TOLERANCE * abs(expected).max()
    same = all(r.shape == expected.shape and np.abs(r - expected).max() <= limit for r in results)
    return "runs" if same else "gives other numbers"


def compare(program, folder, release, python):
    """Prints a line for each model, and returns the number of wrong results."""
    edits = {}
    for case in sorted(folder.iterdir()):
        copy = case / f"model-{release}"
        (shutil.copytree if (case / "model").is_dir() else shutil.copy)(case / "model", copy)
        command = [program, "edit", "retarget", f"--target=tensorflow@{release}", copy, "-i"]
        edits[copy] = subprocess.run(command, capture_output=True, text=True, check=False)
    models = [str(path) for copy in edits for path in (copy.with_name("model"), copy)]
    output = subprocess.check_output(
        [python, __file__, "--run", *models], stderr=subprocess.DEVNULL
    )
    verdicts = json.loads(output)
    wrong = 0
    for copy, edit in edits.items():
        before, after = verdicts[str(copy.with_name("model"))], verdicts[str(copy)]
        is_right = after == "runs" if edit.returncode == 0 else after.startswith("fails")
        wrong += not is_right or edit.returncode > 1
        print(f"{'ok   ' if is_right else 'WRONG'} {release} {copy.parent.name}")
        print(f"    before, it {before}\n    after, it {after}")
        print("".join(f"    {line}\n" for line in edit.stderr.splitlines()), end="", flush=True)
    return wrong


def main():
    if sys.argv[1:2] == ["--run"]:
        print(json.dumps({model: verdict_on(Path(model)) for model in sys.argv[2:]}))
        return 0
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of graphdef-ls")
    parser.add_argument(
        "releases", nargs="+", metavar="RELEASE=PYTHON", help="such as 2.4=python3.8"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        export(Path(name))
        wrong = sum(
            compare(arguments.program, Path(name), *release.split("=", 1))
            for release in arguments.releases
        )
    print(f"{wrong} wrong")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
