"""Exports models before and after one known change, and checks that `diff` tells it once.

Run it with TensorFlow's Python, of any release: compare_diff.py BINARY FOLDER [MODEL...]. Models
that FOLDER already holds are not exported again, and TensorFlow is then not needed.
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

# The changes that each edit may give, by area. None stands for one or more.
EXPECTED = {
    "again": {},
    "retrained": {"weights": None},
    "one-weight": {"weights": 1},
    "op": {"graph": 1},
    "attr": {"graph": 1},
    "inserted": {"graph": 1},
    "layer": {"graph": 1},
    "rewired": {"graph": 1},
    "input-renamed": {"signature": 1},
    "output-wider": {"signature": 1, "weights": None},
}


def values(name, shape, edit):
    import numpy

    seed = sum(map(ord, name)) + len(shape)
    if edit == "retrained" or (edit == "one-weight" and name == "head/0"):
        seed += 1000
    return numpy.random.RandomState(seed).uniform(0.1, 1, shape).astype("float32")


def pick(edit, name, changed, usual):
    return changed if edit == name else usual


def keras_head(tf, edit):
    return tf.keras.layers.Dense(pick(edit, "output-wider", 3, 2), name="head")


def functional(tf, edit):
    layers = tf.keras.layers
    x = image = layers.Input((8, 8, 4), name=pick(edit, "input-renamed", "picture", "image"))
    for block in range(3):
        if block == 1 and edit == "layer":
            x = layers.Conv2D(4, 3, padding="same", activation="relu", name="extra")(x)
        y = layers.Conv2D(4, 3, padding="same", activation="relu", name=f"conv{block}")(x)
        epsilon = 0.1 if block == 1 and edit == "attr" else 0.001
        y = layers.BatchNormalization(epsilon=epsilon, name=f"norm{block}")(y)
        y = layers.Activation("tanh" if block == 1 and edit == "op" else "relu")(y)
        if block == 1 and edit == "inserted":
            y = layers.Activation("sigmoid")(y)
        x = layers.Add()([y, image if block == 2 and edit == "rewired" else x])
    x = layers.Dropout(0.5)(layers.GlobalAveragePooling2D()(x))
    return tf.keras.Model(image, keras_head(tf, edit)(x))


def lstm(tf, edit):
    layers = tf.keras.layers
    words = layers.Input((5,), dtype="int32", name=pick(edit, "input-renamed", "ids", "words"))
    x = first = layers.Embedding(10, 4, name="embed")(words)
    x = layers.LSTM(4, return_sequences=True, name="first")(x)
    x = layers.Activation(pick(edit, "op", "tanh", "relu"))(x)
    if edit == "inserted":
        x = layers.Activation("sigmoid")(x)
    if edit == "layer":
        x = layers.LSTM(4, return_sequences=True, name="extra")(x)
    x = layers.Add()([x, pick(edit, "rewired", x, first)])
    x = layers.LeakyReLU(pick(edit, "attr", 0.1, 0.3))(layers.GRU(4, name="last")(x))
    return tf.keras.Model(words, keras_head(tf, edit)(x))


def subclassed(tf, edit):
    class Towers(tf.keras.Model):
        def __init__(self):
            super().__init__()
            self.towers = [tf.keras.layers.Dense(4, name=f"tower{i}") for i in range(4)]
            self.extra = tf.keras.layers.Dense(4, name="extra") if edit == "layer" else None
            self.head = keras_head(tf, edit)

        def call(self, x):
            outputs = [tf.nn.leaky_relu(tower(x)) for tower in self.towers[:3]]
            y = self.towers[3](pick(edit, "rewired", outputs[0], x))
            y = tf.nn.leaky_relu(y, pick(edit, "attr", 0.5, 0.2))
            y = pick(edit, "op", tf.cos, tf.sin)(tf.exp(y) if edit == "inserted" else y)
            return self.head(tf.add_n([*outputs, self.extra(y) if self.extra else y]))

    model = Towers()
    model(tf.zeros((1, 4)))
    return model


def export_keras(tf, build, edit, path):
    model = build(tf, edit)
    for layer in model.layers:
        shapes = [weight.shape for weight in layer.get_weights()]
        layer.set_weights([values(f"{layer.name}/{i}", s, edit) for i, s in enumerate(shapes)])
    if build is subclassed:
        name = pick(edit, "input-renamed", "features", "x")
        serve = tf.function(lambda x: model(x), [tf.TensorSpec((None, 4), name=name)])
        holder = tf.Module()
        holder.weights = [getattr(w, "_value", w) for w in model.weights]
        tf.saved_model.save(holder, path, serve)
    elif hasattr(model, "export"):
        model.export(path, verbose=False)
    else:
        model.save(path)


def loop_and_branch(tf, x, weight, edit):
    cell, extra = weight("cell/0", (4, 4)), weight("extra/0", (4, 4))

    def body(i, state):
        state = tf.matmul(state, extra) if edit == "layer" else state
        state = pick(edit, "op", tf.sigmoid, tf.tanh)(tf.matmul(state, cell))
        state = tf.cond(
            tf.reduce_sum(state) > 0,
            lambda: tf.sin(state * 2) if edit == "inserted" else state * 2,
            lambda: tf.nn.leaky_relu(state, pick(edit, "attr", 0.5, 0.2)),
        )
        return i + 1, state

    start = tf.abs(x)
    y = tf.while_loop(lambda i, _: i < 3, body, (0, start))[1] + pick(edit, "rewired", start, x)
    return tf.matmul(y, weight("head/0", (4, pick(edit, "output-wider", 3, 2))))


def export_module(tf, edit, path, *, with_signature):
    module = tf.Module()
    shapes = {"cell/0": (4, 4), "head/0": (4, pick(edit, "output-wider", 3, 2))}
    shapes.update({"extra/0": (4, 4)} if edit == "layer" else {})
    module.weights = {name: tf.Variable(values(name, s, edit)) for name, s in shapes.items()}
    spec = tf.TensorSpec((None, 4), name=pick(edit, "input-renamed", "features", "x"))
    module.serve = tf.function(
        lambda x: loop_and_branch(tf, x, lambda name, _: module.weights.get(name), edit), [spec]
    )
    tf.saved_model.save(module, path, module.serve if with_signature else {})


def export_v1(tf, edit, path, *, frozen):
    v1 = tf.compat.v1
    v1.disable_control_flow_v2() if hasattr(v1, "disable_control_flow_v2") else None
    with v1.Graph().as_default() as graph, v1.Session() as session:

        def weight(name, shape):
            if name == "extra/0" and edit != "layer":
                return None
            if frozen:
                return tf.constant(values(name, shape, edit), name=name[:-2])
            return v1.Variable(values(name, shape, edit), name=name[:-2], use_resource=False)

        key = pick(edit, "input-renamed", "features", "x")
        x = v1.placeholder(tf.float32, (None, 4), name=key)
        y = tf.identity(loop_and_branch(tf, x, weight, edit), name="y")
        if frozen:
            Path(path).write_bytes(graph.as_graph_def().SerializeToString())
        else:
            v1.train.AdamOptimizer().minimize(tf.reduce_sum(y))
            session.run(v1.global_variables_initializer())
            v1.saved_model.simple_save(session, path, {key: x}, {"y": y})
    v1.enable_control_flow_v2() if hasattr(v1, "disable_control_flow_v2") else None


EXPORTERS = {
    "functional": lambda tf, edit, path: export_keras(tf, functional, edit, path),
    "lstm": lambda tf, edit, path: export_keras(tf, lstm, edit, path),
    "subclassed": lambda tf, edit, path: export_keras(tf, subclassed, edit, path),
    "module": lambda tf, edit, path: export_module(tf, edit, path, with_signature=True),
    "functions": lambda tf, edit, path: export_module(tf, edit, path, with_signature=False),
    "v1": lambda tf, edit, path: export_v1(tf, edit, path, frozen=False),
    "frozen": lambda tf, edit, path: export_v1(tf, edit, path, frozen=True),
}


def exported(folder, model, edit):
    path = folder / f"{model}--{edit}"
    if not path.exists():
        import tensorflow

        EXPORTERS[model](tensorflow, edit, str(path))
    return path


def is_expected(model, edit, changes):
    found = Counter(change["area"] for change in changes if change["kind"] != "release")
    expected = dict(EXPECTED[edit])
    if model == "functions":
        expected.pop("signature", None)
    return found.keys() == expected.keys() and all(
        count in (None, found[area]) for area, count in expected.items()
    )


def main():
    binary, folder = sys.argv[1], Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    results = []
    for model in sys.argv[3:] or EXPORTERS:
        base = exported(folder, model, "base")
        for edit in EXPECTED:
            other = exported(folder, model, edit)
            for old, new in ((base, other), (other, base)):
                command = [binary, "diff", "--format", "json", str(old), str(new)]
                output = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout
                changes = json.loads(output)["changes"]
                results.append(is_expected(model, edit, changes))
                if not results[-1]:
                    print(f"{old.name} to {new.name}:")
                    print("".join(f"  {c['area']}: {c['message']}\n" for c in changes), end="")
    print(f"{sum(results)} of {len(results)} agree")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
