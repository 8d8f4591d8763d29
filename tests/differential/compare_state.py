#!/usr/bin/env python3
"""Compare `uninitialized-state` with TensorFlow on exported models that do and do not fill state.

Run it with a Python that has TensorFlow 2. Each model is exported, loaded as a server loads it, and
run. The script fails unless the warning appears for exactly the models whose run fails.
"""

import argparse
import functools
import itertools
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import tensorflow as tf

v1 = tf.compat.v1
Read = Callable[[], Any]
Export = Callable[[str], None]


def variable(resource: bool, local: bool) -> tuple[Read, Any]:
    state = v1.Variable(2.0, use_resource=resource, collections=["mine"] if local else None)
    return lambda: state * 1.0, state.initializer


def embedding() -> tuple[Read, Any]:
    state = v1.Variable([1.0, 2.0], use_resource=True, collections=["mine"])
    return lambda: tf.gather(state, 1), state.initializer


def table() -> tuple[Read, Any]:
    state = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a"], [1.0]), 0.0)
    return lambda: state.lookup(tf.constant("a")), v1.tables_initializer()


def mutable_table() -> tuple[Read, Any]:
    state = tf.lookup.experimental.MutableHashTable(tf.string, tf.float32, 0.0, checkpoint=False)
    return lambda: state.lookup(tf.constant("a")), tf.no_op()


def iterator() -> tuple[Read, Any]:
    state = v1.data.make_initializable_iterator(tf.data.Dataset.from_tensors(1.0).repeat())
    return state.get_next, state.initializer


def queue() -> tuple[Read, Any]:
    state = tf.queue.FIFOQueue(9, tf.float32, shapes=[()])
    return state.dequeue, state.enqueue_many([[1.0] * 9])


STATES: dict[str, Callable[[], tuple[Read, Any]]] = {
    "saved-ref": lambda: variable(resource=False, local=False),
    "saved-resource": lambda: variable(resource=True, local=False),
    "local-ref": lambda: variable(resource=False, local=True),
    "local-resource": lambda: variable(resource=True, local=True),
    "embedding": embedding,
    "table": table,
    "mutable-table": mutable_table,
    "iterator": iterator,
    "queue": queue,
}


def in_loop(read: Read, x: Any) -> Any:
    return tf.while_loop(lambda i, _: i < 2, lambda i, y: (i + 1, y + read()), (0, x))[1]


def beside(read: Read, x: Any) -> Any:
    read()
    return x + 1


PLACES: dict[str, Callable[[Read, Any], Any]] = {
    "direct": lambda read, x: x + read(),
    "unused": beside,
    "branch": lambda read, x: tf.cond(x > 0, lambda: x + read(), lambda: x),
    "loop": in_loop,
    "call": lambda read, x: tf.function(lambda: x + tf.function(lambda: read() + 0)())(),
}


def export_graph(state: str, place: str, main_op: bool, functional: bool, folder: str) -> None:
    (v1.enable_control_flow_v2 if functional else v1.disable_control_flow_v2)()
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [])
        read, fill = STATES[state]()
        y = PLACES[place](read, x) * v1.Variable(1.0)
        session.run(v1.global_variables_initializer())
        builder = v1.saved_model.Builder(folder)
        signature = v1.saved_model.predict_signature_def({"x": x}, {"y": y})
        builder.add_meta_graph_and_variables(
            session,
            ["serve"],
            {"serving_default": signature},
            main_op=tf.group(fill) if main_op else None,
        )
        builder.save()


def export_module(state: str, place: str, folder: str) -> None:
    v1.enable_control_flow_v2()
    module = tf.Module()
    read: Read
    if state == "variable":
        module.state = tf.Variable(1.0)
        read = module.state.read_value
    elif state == "table":
        entries = tf.lookup.KeyValueTensorInitializer(["a"], [1.0])
        module.state = tf.lookup.StaticHashTable(entries, 0.0)
        read = lambda: module.state.lookup(tf.constant("a"))  # noqa: E731
    else:
        module.state = tf.keras.Sequential([tf.keras.Input((2, 1)), tf.keras.layers.GRU(1)])
        read = lambda: module.state(tf.ones((1, 2, 1)))[0, 0]  # noqa: E731
    serve = tf.function(
        lambda x: {"y": PLACES[place](read, x)}, input_signature=[tf.TensorSpec([], name="x")]
    )
    tf.saved_model.save(module, folder, signatures=serve)


def export_again(state: str, folder: str) -> None:
    export_module(state, "direct", folder + "-first")
    loaded = tf.saved_model.load(folder + "-first")
    tf.saved_model.save(loaded, folder, signatures=loaded.signatures)


def exports() -> Iterator[tuple[str, Export]]:
    for state, place, main_op, functional in itertools.product(
        STATES, PLACES, (False, True), (False, True)
    ):
        if functional and place not in ("branch", "loop"):
            continue
        name = f"{state}-{place}{'-v2' * functional}{'-main-op' * main_op}"
        yield name, functools.partial(export_graph, state, place, main_op, functional)
    for state in ("variable", "table", "keras"):
        yield f"module-{state}-again", functools.partial(export_again, state)
        for place in PLACES:
            yield f"module-{state}-{place}", functools.partial(export_module, state, place)


def run_fails(folder: str) -> bool:
    with tf.Graph().as_default(), v1.Session() as session:
        signature = v1.saved_model.load(session, ["serve"], folder).signature_def["serving_default"]
        try:
            session.run(
                signature.outputs["y"].name,
                {signature.inputs["x"].name: 1.0},
                options=v1.RunOptions(timeout_in_ms=5000),
            )
        except tf.errors.OpError:
            return True
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the path of graphdef-ls")
    parser.add_argument("--keep", metavar="DIR", help="keep the models here, and reuse them")
    arguments = parser.parse_args()
    total = failing = wrong = 0
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(arguments.keep or temporary)
        for name, export in exports():
            folder, verdict = str(root / name), root / f"{name}.json"
            if not verdict.exists():
                export(folder)
                verdict.write_text(json.dumps(run_fails(folder)))
            fails = json.loads(verdict.read_text())
            command = [arguments.binary, "lint", "--format=json", folder]
            findings = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
            codes = [each["code"] for each in findings if each["severity"] != "info"]
            total += 1
            failing += fails
            if codes != ["uninitialized-state"] * fails:
                wrong += 1
                print(f"{name}: the run {'fails' if fails else 'succeeds'}, and lint says {codes}")
    print(f"{total - wrong} of {total} agree; TensorFlow fails to run {failing}")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
