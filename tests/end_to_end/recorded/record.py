#!/usr/bin/env python3
"""Write the files in this folder. Run it with a Python that has TensorFlow.

The tests of `inspect` and `locate` read them: small graphs as TensorFlow exports them, the errors
that it raises on them, and its own answers about them. The tests of folders read a checkpoint.
"""

import json
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tensorflow as tf
from google.protobuf import text_format
from tensorflow.core.protobuf import saved_model_pb2
from tensorflow.python.grappler import item

HERE = Path(__file__).resolve().parent
v1 = tf.compat.v1


def write_graph(name: str, message: Any) -> None:
    """Keeps the files short: a message inside a node stays on the node's line."""
    text = text_format.MessageToString(message, as_one_line=True)
    starts = r"node|node_def|nodes|function|library|signature_def|collection_def|saver_def"
    (HERE / name).write_text(re.sub(rf" (?=(?:{starts}) \{{)", "\n", text) + "\n")


def write_json(name: str, value: Any) -> None:
    (HERE / name).write_text(json.dumps(value, indent=1, sort_keys=True) + "\n")


def error_of(action: Callable[[], Any]) -> str:
    try:
        action()
    except (tf.errors.OpError, ValueError) as error:
        return re.sub(r'File "[^"]*/', 'File "', str(error))  # without this machine's folders
    raise AssertionError("TensorFlow raised no error")


def record_errors() -> None:
    @tf.function(autograph=False)
    def pick(values: Any, index: Any) -> Any:
        return tf.gather(values, index, name="gather")

    traced = pick.get_concrete_function(tf.TensorSpec(None), tf.TensorSpec([], tf.int32))
    with tf.Graph().as_default() as graph:
        x = v1.placeholder(tf.float32, name="x")
        index = v1.placeholder(tf.int32, [], name="index")
        tf.matmul(x, tf.ones([3, 2], name="dense/kernel"), name="dense/MatMul")
        tf.identity(traced(x, index), name="picked")
        with tf.device("/job:absent"):
            tf.negative(x, name="remote")
    graph_def = graph.as_graph_def()
    write_graph("failing.pbtxt", graph_def)

    def load(prefix: str, change: Callable[[dict[str, Any]], Any] = len) -> Any:
        copy = v1.GraphDef()
        copy.CopyFrom(graph_def)
        change({node.name: node for node in copy.node})
        with tf.Graph().as_default() as imported:
            tf.import_graph_def(copy, name=prefix)
        return imported

    def run(prefix: str, fetch: str, placed: bool = False, **feeds: Any) -> None:
        loaded = load(prefix, lambda nodes: placed or nodes["remote"].ClearField("device"))
        scope = f"{prefix}/" if prefix else ""
        with v1.Session(graph=loaded) as session:
            session.run(f"{scope}{fetch}:0", {f"{scope}{k}:0": v for k, v in feeds.items()})

    actions: dict[str, Callable[[], Any]] = {
        "not fed": lambda: run("", "dense/MatMul"),
        "bad shape": lambda: run("", "dense/MatMul", x=[[1.0]]),
        "imported": lambda: run("import", "dense/MatMul", x=[[1.0]]),
        "own prefix": lambda: run("my/model", "dense/MatMul", x=[[1.0]]),
        "in function": lambda: run("", "picked", x=[1.0], index=5),
        "called eagerly": lambda: traced(tf.ones([1]), tf.constant(5)),
        "in a dataset": lambda: list(
            tf.data.Dataset.from_tensors(5).map(lambda i: traced(tf.ones([1]), i))
        ),
        "no device": lambda: run("", "remote", placed=True, x=1.0),
        "unknown input": lambda: load("", lambda nodes: nodes["picked"].input.append("^gone")),
        "missing attr": lambda: load("", lambda nodes: nodes["remote"].ClearField("attr")),
        "wrong type": lambda: load(
            "import", lambda nodes: nodes["remote"].input.__setitem__(0, "index")
        ),
    }
    write_json("errors.json", {name: error_of(action) for name, action in actions.items()})


def record_training() -> None:
    with tf.Graph().as_default():
        x = v1.placeholder(tf.float32, [None, 3], name="x")
        with tf.device("/device:CPU:0"):
            weights = v1.Variable(tf.ones([3, 2]), name="weights", use_resource=False)
        bias = v1.Variable(tf.zeros([2]), name="bias", use_resource=True)
        logits = tf.add(tf.matmul(x, weights), bias, name="logits")
        tf.nn.softmax(logits, name="unused")
        v1.add_to_collection("train_op", v1.assign_sub(weights, logits, name="train").op)
        v1.global_variables_initializer()
        v1.train.Saver()
        meta_graph = v1.train.export_meta_graph()
    meta_graph.ClearField("meta_info_def")
    for node in meta_graph.graph_def.node:
        node.attr.pop("_output_shapes", None)
    write_graph("training.pbtxt", meta_graph)
    grappler = item.Item(meta_graph)
    write_json(
        "training.json",
        {
            "important_ops": grappler.IdentifyImportantOps(sort_topologically=True),
            "hard_colocation": sorted(map(sorted, grappler.GetColocationGroups())),
        },
    )


def record_saved_model() -> None:
    root = tf.Module()
    root.layer = tf.Module()
    root.layer.kernel = tf.Variable(tf.ones([3, 2]), name="dense/kernel")
    root.table = {"a/b.S": tf.Variable(7, dtype=tf.int64, name="odd", trainable=False)}
    root.optimizer = v1.train.MomentumOptimizer(0.1, 0.9)
    root.optimizer.apply_gradients([(tf.ones([3, 2]), root.layer.kernel)])
    serve = tf.function(lambda x: tf.matmul(x, root.layer.kernel), autograph=False)
    signature = serve.get_concrete_function(tf.TensorSpec([None, 3], name="x"))
    with tempfile.TemporaryDirectory() as folder:
        tf.saved_model.save(root, folder, signature)
        model = saved_model_pb2.SavedModel.FromString(Path(folder, "saved_model.pb").read_bytes())
        reader = tf.train.load_checkpoint(f"{folder}/variables/variables")
        dtypes, shapes = reader.get_variable_to_dtype_map(), reader.get_variable_to_shape_map()
    model.meta_graphs[0].meta_info_def.ClearField("stripped_op_list")
    write_graph("saved_model.pbtxt", model)
    write_json(
        "checkpoint.json",
        {key: {"dtype": dtypes[key].name, "shape": shapes[key]} for key in dtypes},
    )


def record_encodings() -> None:
    """Records a checkpoint that has each way of storing a tensor, as hexadecimal digits."""
    scalar_shape = tf.zeros([0], tf.int32)
    saved = [
        ("words", "", tf.constant([["a", ""], ["é" * 70, "z"]])),
        ("empty", "", tf.zeros([0], tf.string)),
        ("half", "", tf.constant([1.5, float("nan"), float("-inf"), 2**-24], tf.float16)),
        ("part", "200 1 0,70:-", tf.ones([70, 1], tf.int8)),
        ("part", "200 1 70,130:-", tf.zeros([130, 1], tf.int8)),
        ("gap", "4 0,3", tf.ones([3], tf.int8)),
        ("list", "", tf.raw_ops.TensorListFromTensor(tensor=[1.0], element_shape=scalar_shape)),
    ]
    keys, slices, tensors = map(list, zip(*saved, strict=True))
    with tempfile.TemporaryDirectory() as folder:
        tf.raw_ops.SaveV2(
            prefix=f"{folder}/model", tensor_names=keys, shape_and_slices=slices, tensors=tensors
        )
        files = sorted(Path(folder).iterdir())
        write_json("encodings.json", {file.suffix: file.read_bytes().hex() for file in files})


if __name__ == "__main__":
    record_errors()
    record_training()
    record_saved_model()
    record_encodings()
