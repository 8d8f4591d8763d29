#!/usr/bin/env python3
"""Export models, change their inputs or take them apart with `edit`, and run the results.

Run it with a Python that has a current TensorFlow. Each result must compute what the model that it
came from does. The exit status is 1 if one does not.
"""

import argparse
import ctypes
import functools
import re
import shutil
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow.python.client import pywrap_tf_session as c_api
from tensorflow.python.framework import c_api_util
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


def as_output(path):
    """A slash at the end asks for a whole SavedModel."""
    return path if path.suffix else f"{path}/"


def numbers(shape):
    return RANDOM.normal(size=shape).astype(np.float32)


def same(found, wanted):
    np.testing.assert_allclose(found, wanted, rtol=1e-4, atol=1e-5, strict=True)


def run_graph(path, feeds, output):
    """Imports through the C API, since Python's importer cannot wrap a generic function."""
    graph, options = tf.Graph(), c_api_util.ScopedTFImportGraphDefOptions()
    with c_api_util.tf_buffer(path.read_bytes()) as data, graph._c_graph.get() as handle:
        c_api.TF_GraphImportGraphDefWithResults(handle, data, options.options)
    graph._add_new_tf_operations(compute_devices=False)
    with v1.Session(graph=graph) as session:
        return session.run(f"{output}:0", {f"{name}:0": value for name, value in feeds.items()})


def run_served(folder, value, is_in_object=True):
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
    if not is_in_object:
        return result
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
    edit("set-shape", "x=" + ",".join(map(str, shape)), source, "-o", as_output(result))
    value = numbers([[3, 10, 14][axis] if size < 0 else size for axis, size in enumerate(shape)])
    if source.is_file():
        same(run_graph(result, {"x": value}, "Identity"), model(value).numpy())
    else:
        same(run_served(result, value), model(value).numpy())
        loaded = tf.saved_model.load(str(result))
        same(loaded.serve(value).numpy(), model(value).numpy())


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
        edit("rewire", "--dropout", source, "-o", as_output(result))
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


def load_in_cpp(folder):
    """Loads the model with the C++ loader, which is the one that Serving uses."""
    c = ctypes.CDLL("libtensorflow_cc.so.2")
    for name in ("TF_NewStatus", "TF_NewGraph", "TF_NewSessionOptions"):
        getattr(c, name).restype = ctypes.c_void_p
    c.TF_Message.restype = ctypes.c_char_p
    status, graph, options = map(
        ctypes.c_void_p, [c.TF_NewStatus(), c.TF_NewGraph(), c.TF_NewSessionOptions()]
    )
    tags = (ctypes.c_char_p * 1)(b"serve")
    c.TF_LoadSessionFromSavedModel(options, None, bytes(folder), tags, 1, graph, None, status)
    if c.TF_GetCode(status) != 0:
        raise AssertionError(c.TF_Message(status).decode())


class Layer(tf.Module):
    """Reads two variables of one name: directly, in a nested call, in a loop and in a branch."""

    def __init__(self):
        self.a, self.b = (tf.Variable(numbers([4, 4]), name="w") for _ in range(2))
        self.c = tf.constant(numbers([4]))

    @tf.function(autograph=False)
    def hidden(self, x):
        return tf.nn.relu(x @ self.b, name="hidden")

    @tf.function(input_signature=[tf.TensorSpec([None, 4])], autograph=False)
    def predict(self, x):
        return self.rest(self.hidden(x))

    def rest(self, x):
        _, x = tf.while_loop(lambda i, _: i < 2, lambda i, x: (i + 1, tf.tanh(x @ self.a)), (0, x))
        return tf.cond(x[0, 0] > -2, lambda: x + tf.gather(self.b, 1) + self.c, lambda: x @ self.a)


def package_cases(folder):
    def check(source, arguments, value, wanted, **how):
        edit("package", *arguments, source, "-o", folder / "result")
        load_in_cpp(folder / "result")
        same(run_served(folder / "result", value, **how), wanted)

    layer, value = Layer(), numbers([3, 4])
    wanted = layer.hidden(value).numpy()
    write_frozen(layer.hidden, [None, 4], folder / "frozen.pb")
    for arguments in ([], ["--inputs=rows=x", "--outputs=scores=Identity"]):
        yield (
            f"frozen {arguments}",
            functools.partial(check, folder / "frozen.pb", arguments, value, wanted),
        )
    wanted = layer.predict(value).numpy()
    tf.saved_model.save(layer, str(folder / "bare"), signatures={})
    yield (
        "function",
        functools.partial(
            check, folder / "bare", ["--function=predict"], value, wanted, is_in_object=False
        ),
    )
    with tf.Graph().as_default() as graph:
        pairs = tf.lookup.KeyValueTensorInitializer([1, 2], [0.5, 1.5])
        found = tf.lookup.StaticHashTable(pairs, -1.0).lookup(v1.placeholder(tf.int32, [None], "x"))
        tf.identity(found, "y")
    (folder / "table.pb").write_bytes(graph.as_graph_def().SerializeToString())
    yield (
        "table",
        functools.partial(
            check, folder / "table.pb", ["--outputs=y"], np.int32([2, 7]), np.float32([1.5, -1])
        ),
    )
    with tf.Graph().as_default(), v1.Session() as session:
        weights = v1.get_variable("w", initializer=numbers([4, 2]))
        y = tf.matmul(v1.placeholder(tf.float32, [None, 4], "x"), weights, name="y")
        session.run(weights.initializer)
        shutil.rmtree(folder / "old", ignore_errors=True)
        builder = v1.saved_model.Builder(str(folder / "old"))
        builder.add_meta_graph_and_variables(session, ["serve"])
        builder.save()
        wanted = session.run(y, {"x:0": value})
    yield "variables", functools.partial(check, folder / "old", [], value, wanted)


def extract_cases(folder):
    def check(cut, served, value, wanted):
        edit("extract", "--keep-initializers", *cut, folder / "model", "-o", f"{folder}/result/")
        edit("package", "--force", *served, folder / "result", "--in-place")
        same(run_served(folder / "result", value, is_in_object=False), wanted)

    layer, value = Layer(), numbers([3, 4])
    tf.saved_model.save(layer, str(folder / "model"), signatures=layer.predict)
    yield (
        "output",
        functools.partial(
            check, ["--outputs=hidden"], ["--outputs=hidden"], value, layer.hidden(value).numpy()
        ),
    )
    last = "--outputs=StatefulPartitionedCall"
    yield (
        "input",
        functools.partial(
            check, ["--inputs=hidden", last], [last], value, layer.rest(value).numpy()
        ),
    )


def frozen_variable_cases(folder):
    """Replaces the variables of the top level with constants, as a home-made freezer does."""

    def check(path):
        edit("fix-ref-ops", path, "-o", folder / "result.pb")
        same(
            run_graph(folder / "result.pb", {"x": value}, "Identity"), layer.predict(value).numpy()
        )

    layer, value = Layer(), numbers([3, 4])
    for name, function in [("call", layer.predict), ("loop", layer.predict.python_function)]:
        graph = traced(function, [None, 4]).graph
        graph_def = graph.as_graph_def()
        nodes = {node.name: node for node in graph_def.node}
        for outer, inner in graph.captures:
            held = [each for each in (layer.a, layer.b) if each.handle is outer] or [outer]
            tensor = v1.AttrValue(tensor=tf.make_tensor_proto(held[0].numpy()))
            attrs = {"dtype": v1.AttrValue(type=tensor.tensor.dtype), "value": tensor}
            nodes[inner.op.name].CopyFrom(v1.NodeDef(name=inner.op.name, op="Const", attr=attrs))
        (folder / f"{name}.pb").write_bytes(graph_def.SerializeToString())
        yield name, functools.partial(check, folder / f"{name}.pb")


def list_argument_cases(folder):
    def check(arguments, wanted):
        edit(*arguments, folder / "lists.pbtxt", "-o", folder / "result.pb")
        same(run_graph(folder / "result.pb", {"x": value}, "y"), wanted)

    def attr(key, text):
        return f'attr {{ key: "{key}" value {{ {text} }} }}'

    value, t = numbers([3]), attr("T", "type: DT_FLOAT")
    (folder / "lists.pbtxt").write_text(f"""
        node {{ name: "x" op: "Placeholder" {attr("dtype", "type: DT_FLOAT")} }}
        node {{ name: "call" op: "f" input: ["x", "x", "x"] {attr("N", "i: 2")} }}
        node {{ name: "y" op: "Neg" input: "call:2" {t} }}
        library {{ function {{
          signature {{
            name: "f" attr {{ name: "N" type: "int" }}
            input_arg [{{ name: "xs" type: DT_FLOAT number_attr: "N" }},
                       {{ name: "k" type: DT_FLOAT }}]
            output_arg [{{ name: "ys" type: DT_FLOAT number_attr: "N" }},
                        {{ name: "z" type: DT_FLOAT }}]
          }}
          node_def {{ name: "all" op: "IdentityN" input: "xs"
                      {attr("T", "list { type: [DT_FLOAT, DT_FLOAT] }")} }}
          node_def {{ name: "sum" op: "AddN" input: "xs" {t} {attr("N", 'placeholder: "N"')} }}
          node_def {{ name: "mul" op: "Mul" input: ["sum:sum:0", "k"] {t} }}
          ret [{{ key: "ys" value: "all:output" }}, {{ key: "z" value: "mul:z:0" }}]
        }} }}""")
    show = [PROGRAM, "inspect", "function", "f", "--attr=N=2", "--body", folder / "lists.pbtxt"]
    body = subprocess.check_output(show, text=True)
    (folder / "body.pbtxt").write_text(body.replace('"Mul"', '"Sub"').replace('"all:1"', '"k"'))
    for arguments, wanted in [
        (["replace-input", "f", "k", "--value=3"], -6 * value),
        (["replace-input", "f", "xs", "--value=4"], -8 * value),
        (["remove-outputs", "f", "--outputs=ys"], -2 * value * value),
        (["swap-body", "f", folder / "body.pbtxt"], -value),
    ]:
        yield arguments[:3], functools.partial(check, arguments, wanted)


def how_to_cases(folder):
    """Runs the page's commands and its Python, whose last comment is the expected output."""

    def check():
        root = Path(__file__).resolve().parents[2]
        page = (root / "docs" / "training-to-inference.md").read_text()
        work = folder / "result"
        shutil.copytree(root / "examples", work / "examples")
        for command in re.findall(r"^graphdef-ls (.*)", page, re.M):
            subprocess.run([PROGRAM, *command.split()], cwd=work, capture_output=True, check=True)
        code = re.search(r"```python\n(.*?)```", page, re.S)[1]
        printed = subprocess.check_output([sys.executable, "-c", code], cwd=work, text=True)
        np.testing.assert_string_equal(printed, code.rpartition("# ")[2])

    yield "page", check


SECTIONS = {
    "set-shape": set_shape_cases,
    "rewire": dropout_cases,
    "package": package_cases,
    "extract": extract_cases,
    "fix-ref-ops": frozen_variable_cases,
    "list-arguments": list_argument_cases,
    "how-to": how_to_cases,
}


def main():
    global PROGRAM
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument(
        "sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; the default is all"
    )
    parser.add_argument("--keep", type=Path, help="leave the models in this folder")
    arguments = parser.parse_args()
    PROGRAM = str(Path(arguments.program).resolve())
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
