#!/usr/bin/env python3
"""Export models, change their inputs or take them apart with `edit`, and run the results.

Run it with a Python that has a current TensorFlow. Each result must compute what the model that it
came from does. The exit status is 1 if one does not.
"""

import argparse
import functools
import shutil
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2
from tensorflow.python.grappler import tf_optimizer

v1 = tf.compat.v1
keras, layers = tf.keras, tf.keras.layers
RANDOM = np.random.default_rng(0)
PROGRAM = ""


def edit(*arguments):
    done = subprocess.run(
        [PROGRAM, "edit", *map(str, arguments)], capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise AssertionError(f"status {done.returncode}: {done.stderr}")


def numbers(shape):
    return RANDOM.normal(size=shape).astype(np.float32)


def same(found, wanted):
    np.testing.assert_allclose(found, wanted, rtol=1e-4, atol=1e-5, strict=True)


def run_graph(path, feeds, output):
    graph_def = v1.GraphDef.FromString(path.read_bytes())
    with tf.Graph().as_default(), v1.Session() as session:
        tf.import_graph_def(graph_def, name="")
        return session.run(f"{output}:0", {f"{name}:0": value for name, value in feeds.items()})


def run_served(folder, value):
    """Runs a SavedModel as Serving does, and requires the same of `tf.saved_model.load`."""
    with tf.Graph().as_default(), v1.Session() as session:
        signature = v1.saved_model.load(session, ["serve"], str(folder)).signature_def[
            "serving_default"
        ]
        [(key, fed)], [fetched] = signature.inputs.items(), signature.outputs.values()
        result = session.run(fetched.name, {fed.name: value})
    for info, tensor in [(fed, value), (fetched, result)]:
        tf.TensorShape(info.tensor_shape).assert_is_compatible_with(tensor.shape)
    loaded = tf.saved_model.load(str(folder))
    [again] = loaded.signatures["serving_default"](**{key: tf.constant(value)}).values()
    same(again.numpy(), result)
    return result


def traced(function, shape):
    return tf.function(lambda x: function(x), autograph=False).get_concrete_function(
        tf.TensorSpec(shape, name="x")
    )


def write_frozen(function, shape, path):
    """Freezes and folds constants, as converters do, which hard-codes every known size."""
    frozen = convert_variables_to_constants_v2(traced(function, shape), lower_control_flow=False)
    meta_graph = v1.train.export_meta_graph(
        graph_def=frozen.graph.as_graph_def(add_shapes=True), graph=frozen.graph
    )
    meta_graph.collection_def["train_op"].node_list.value.append("Identity")
    config = v1.ConfigProto()
    config.graph_options.rewrite_options.optimizers.extend(["constfold", "dependency"])
    config.graph_options.rewrite_options.min_graph_nodes = -1
    path.write_bytes(tf_optimizer.OptimizeGraph(config, meta_graph).SerializeToString())


def write_saved(model, function, shape, folder):
    archive = keras.export.ExportArchive()
    archive.track(model)
    archive.add_endpoint("serve", function, [tf.TensorSpec(shape, name="x")])
    archive.write_out(str(folder), verbose=False)


def sequence(shape, *steps):
    return keras.Sequential([keras.Input(shape), *steps])


def attention():
    tokens = keras.Input((None, 8))
    attended = layers.MultiHeadAttention(2, 4)(tokens, tokens)
    return keras.Model(tokens, layers.Dense(3)(layers.LayerNormalization()(tokens + attended)))


def decoder():
    image = keras.Input((None, None, 3))
    small = layers.Conv2D(4, 3, strides=2, padding="same")(image)
    large = layers.Conv2DTranspose(4, 3, strides=2, padding="same")(small)
    joined = layers.GroupNormalization(1)(layers.Concatenate()([image, large]))
    return keras.Model(image, layers.Conv2D(2, 1)(joined))


# For each model: how to make it, the shape to export, and the new shapes.
RESIZED = {
    "cnn": (
        lambda: sequence(
            (8, 8, 3),
            layers.Conv2D(4, 3),
            layers.Flatten(),
            layers.Dense(6),
            layers.Reshape((2, 3)),
        ),
        [1, 8, 8, 3],
        [[5, 8, 8, 3], [-1, 8, 8, 3]],
    ),
    "decoder": (decoder, [1, 8, 8, 3], [[3, 12, 16, 3], [-1, -1, -1, 3]]),
    "attention": (attention, [1, 6, 8], [[4, 9, 8], [-1, -1, 8]]),
    "lstm": (
        lambda: sequence((6, 4), layers.LSTM(8, return_sequences=True), layers.GRU(5)),
        [2, 6, 4],
        [[3, 6, 4], [-1, 6, 4]],
    ),
}


def check_shape(model, source, shape):
    result = source.with_name("result.pb" if source.is_file() else "result")
    edit("set-shape", "x=" + ",".join(map(str, shape)), source, "-o", result)
    value = numbers([[3, 10, 14][axis] if size < 0 else size for axis, size in enumerate(shape)])
    if source.is_file():
        same(run_graph(result, {"x": value}, "Identity"), model(value).numpy())
    else:
        same(run_served(result, value), model(value).numpy())
        same(tf.saved_model.load(str(result)).serve(value).numpy(), model(value).numpy())


def set_shape_cases(folder):
    for name, (make, old, shapes) in RESIZED.items():
        model = make()
        write_frozen(model, old, folder / f"{name}.pb")
        write_saved(model, model.__call__, old, folder / name)
        for source in (folder / f"{name}.pb", folder / name):
            for shape in shapes:
                yield f"{source.name} {shape}", functools.partial(check_shape, model, source, shape)


def dropout_cases(folder):
    def check(source, wanted, value):
        result = folder / ("result.pb" if source.is_file() else "result")
        edit("rewire", "--dropout", source, "-o", result)
        same(
            run_graph(result, {"x": value}, "Identity")
            if source.is_file()
            else run_served(result, value),
            wanted,
        )

    value = numbers([3, 4, 8])
    forms = {
        "dropout": lambda x: tf.nn.dropout(tf.nn.dropout(x * 3, 0.5), 0.2),
        "noise_shape": lambda x: tf.nn.dropout(x * 3, 0.5, noise_shape=[3, 1, 8]),
        "stateless": lambda x: tf.nn.experimental.stateless_dropout(x * 3, 0.5, [1, 2]),
        "tensor_rate": lambda x: tf.nn.dropout(x * 3, tf.sigmoid(x[0, 0, 0])),
    }
    for name, function in forms.items():
        for shape in ([3, 4, 8], [None, 4, 8]):
            path = folder / f"{name}.pb"
            path.write_bytes(traced(function, shape).graph.as_graph_def().SerializeToString())
            yield f"{name} {shape}", functools.partial(check, path, value * 3, value)
    model = sequence(
        (4, 8), layers.Dense(8), layers.Dropout(0.5), layers.SpatialDropout1D(0.3), layers.Dense(2)
    )
    write_saved(model, lambda x: model(x, training=True), [None, 4, 8], folder / "keras")
    yield "keras", functools.partial(check, folder / "keras", model(value).numpy(), value)


SECTIONS = {"set-shape": set_shape_cases, "rewire": dropout_cases}


def main():
    global PROGRAM
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument(
        "sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; the default is all"
    )
    parser.add_argument("--keep", type=Path, help="leave the models in this folder")
    arguments = parser.parse_args()
    PROGRAM = arguments.program
    keras.utils.set_random_seed(1)
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        for section in arguments.sections or SECTIONS:
            folder = (arguments.keep or Path(scratch)) / section
            folder.mkdir(parents=True, exist_ok=True)
            agreed = total = 0
            for name, check in SECTIONS[section](folder):
                shutil.rmtree(folder / "result", ignore_errors=True)
                total += 1
                try:
                    check()
                    agreed += 1
                except (AssertionError, ValueError, TypeError, OSError, tf.errors.OpError):
                    print(f"{section} {name}: {traceback.format_exc(limit=0)[:1500]}", flush=True)
            print(f"{section}: {agreed} of {total} agree", flush=True)
            failures += total - agreed
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
