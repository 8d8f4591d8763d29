"""`locate` on errors that name no node, and the Python line in `locate`, hover and findings.

The messages are those of TensorFlow 1.14, 2.4 and 2.19, and of TensorFlow Serving.
"""

import json
import unittest

from graph_text import T, X, attr, body_node, function, library, node
from harness import ProgramTest

FLOAT = attr("dtype", "type: DT_FLOAT")


def strings(name, value):
    shape = "tensor_shape { dim { size: 1 } }"
    tensor = f'tensor {{ dtype: DT_STRING {shape} string_val: "{value}" }}'
    return node(name, "Const", rest=attr("dtype", "type: DT_STRING") + attr("value", tensor))


GRAPH = (
    node("image", "Placeholder", rest=FLOAT)
    + node("dense/kernel", "VariableV2", rest=FLOAT + attr("shape", "shape {}"))
    + node("net/Relu", "Relu", ["image"], T)
    + node("net/head_1", "Relu", ["image"], T)
    + node("a", "Swishy", ["image"])
    + strings("prefix", "p")
    + strings("keys", "old/kernel")
    + strings("slices", "")
    + node(
        "restore",
        "RestoreV2",
        ["prefix", "keys", "slices"],
        attr("dtypes", "list { type: DT_FLOAT }"),
    )
    + node("save/Assign", "Assign", ["dense/kernel", "restore"], T)
    + library(function("f", body=body_node("inner", "Swishy")))
)
MODEL = (
    f'meta_graphs {{ graph_def {{ {GRAPH} }} signature_def {{ key: "predict" value {{ '
    'inputs { key: "pixels" value { name: "image:0" } } '
    'outputs { key: "scores" value { name: "net/Relu:0" } } } } }'
)

# Each has the log, the nodes that it leads to, and a part of the warning. A guess ends in "?".
ERRORS = [
    ("Cannot feed value of shape (3,) for Tensor image:0, which has shape (None, 3)", "image", ""),
    ("Cannot feed value of shape (3,) for Tensor image:0", "image", ""),
    ("value of shape (3,) for Tensor 'import/image:0', which has shape '(?, 3)'", "image", ""),
    ("You must feed a value for placeholder tensor 'image' with dtype float", "image", ""),
    ("The name 'relu:0' refers to a Tensor which does not exist.", "net/Relu?", '"net/Relu"?'),
    ("The name 'scores:0' refers to a Tensor which does not exist.", "net/Relu", ""),
    ("The name 'head:0' refers to a Tensor which does not exist.", "net/head_1?", "mean"),
    ("The name 'image:1' refers to a Tensor which does not exist.", "image", "has 1 output"),
    ("The name 'inner' refers to an Operation not in the graph.", "inner", "no node is named"),
    ("Requested return tensor 'imgae:0' not found in graph def", "image?", 'mean "image"'),
    ("inputs that were not found in graph_def: [Image:0, zzzzzz:0]", "image?", '"zzzzzz"'),
    ("Tensor imag:0, specified in either feed_devices or fetch_devices was not", "image?", "mean"),
    ("Op type not registered 'Swishy' in binary running on vm.", "a inner", ""),
    ("Op type not registered 'Other' in binary running on vm.", "", 'has the op "Other"'),
    ("Attempting to use uninitialized value dense/kernel", "dense/kernel", ""),
    ("Could not find variable dense/kernel. This could mean", "dense/kernel", ""),
    ("to restore variable with shape (4, 2) and name dense/kernel:0.", "dense/kernel", ""),
    ("Shape of variable dense/kernel:0 ((4, 2)) doesn't match with shape", "dense/kernel", ""),
    ("Key old/kernel not found in checkpoint", "dense/kernel", ""),
    ("Key old/kernel_1 not found in checkpoint", "dense/kernel?", 'mean "old/kernel"'),
    ("tensor_name = old/kernel; expected dtype double does not equal", "dense/kernel", ""),
    ("rhs shape= [3,2]\n\t [[{{node save/Assign}}]]", "save/Assign dense/kernel", ""),
    ("input tensor alias not found in signature: x. Inputs expected", "image?", 'has "pixels"'),
    ("Sent extra: {x,y}. Missing but required: {pixels}.", "image", 'the input "y"'),
    ('JSON object: does not have named input: age"', "image?", 'the input "age"'),
    ("output tensor alias not found in signature: y Outputs expected", "net/Relu?", '"scores"'),
    (r"Serving signature name: \"serving_default\" not found in", "net/Relu?", 'has "predict"'),
]

FILES = "".join(
    f'files: "{name}" '
    for name in (
        "/build/project/train.py",
        "/build/project/models/net.py",
        "/usr/lib/python3.11/site-packages/tensorflow/python/ops/gen_nn_ops.py",
        "/usr/lib/python3.11/site-packages/layers/blocks.py",
    )
)
FRAMES = [
    'file_index: 0 line: 3 func: "main"',
    'file_index: 1 line: 12 func: "call"',
    'file_index: 3 line: 70 func: "block"',
    'file_index: 2 line: 900 func: "relu"',
]
BY_ID = (
    FILES
    + "".join(f"frames_by_id {{ key: {i} value {{ {each} }} }} " for i, each in enumerate(FRAMES))
    + "traces_by_id { key: 0 value { frame_id: [0, 1, 2, 3] } } "
    + "traces_by_id { key: 1 value { frame_id: [2, 3] } } "
    + "traces_by_id { key: 2 value { frame_id: [3, 99] } } "
    + 'name_to_trace_id { key: "y@" value: 0 } name_to_trace_id { key: "inner@f" value: 1 } '
    + 'name_to_trace_id { key: "x@" value: 2 } '
)
WHOLE = (
    FILES
    + 'traces { key: "y" value { '
    + "".join(f"file_line_cols {{ {each} }} " for each in reversed(FRAMES))
    + "} }"
)
FAULTY = (
    X + node("y", "Relu", ["gone"], T) + library(function("f", body=body_node("inner", "NoOp")))
)


def traced(info, graph=FAULTY):
    return f"{graph}debug_info {{ {info} }}\n"


class LocateTest(ProgramTest):
    def test_errors_that_name_no_node(self):
        self.write("m.pbtxt", MODEL)
        for log, nodes, warning in ERRORS:
            with self.subTest(log):
                status = int(all(name.endswith("?") for name in nodes.split()))
                done = self.call("locate", "--format=json", "m.pbtxt", stdin=log, status=status)
                found = [each["node"] + "?" * each["guess"] for each in json.loads(done.stdout)]
                self.assertEqual(found, nodes.split())
                self.assertIn(warning, done.stderr)
                self.assertEqual(bool(warning), bool(done.stderr), done.stderr)

    def source(self, path, name):
        done = self.call("locate", "--format=json", path, stdin=f"[[{name}]]")
        return json.loads(done.stdout)[0]["source"]

    def test_the_innermost_frame_of_the_users_program(self):
        expected = {"file": "/build/project/models/net.py", "line": 12, "function": "call"}
        for info in (BY_ID, WHOLE):
            for path in (self.write("g.pbtxt", traced(info)), self.binary("g.pb", traced(info))):
                self.assertEqual(self.source(path, "y"), {**expected, "path": None})

    def test_a_package_is_the_second_choice_and_tensorflow_none(self):
        path = self.write("g.pbtxt", traced(BY_ID))
        self.assertEqual(self.source(path, "inner")["function"], "block")
        self.assertIsNone(self.source(path, "x"))

    def test_a_node_has_the_trace_of_the_node_that_it_was_made_from(self):
        origin = 'experimental_debug_info { original_node_names: "inner" original_func_names: "f" }'
        path = self.write("g.pbtxt", traced(BY_ID, node("z", rest=origin)))
        self.assertEqual(self.source(path, "z")["line"], 70)

    def test_the_command_line_finds_the_file_in_another_checkout(self):
        self.write("net.py", "")
        self.write("models/net.py", "")
        self.write("g.pbtxt", traced(BY_ID))
        place = "models/net.py:12 in call\n"
        self.assertIn("  made at " + place, self.call("locate", "g.pbtxt", stdin="[[y]]").stdout)
        self.assertIn("Made at: " + place, self.call("inspect", "node", "y", "g.pbtxt").stdout)
        self.assertIn("was made at " + place, self.call("lint", "g.pbtxt", status=1).stdout)
        self.assertEqual(self.findings("g.pbtxt")[0]["source"]["path"], "models/net.py")

    def test_the_debug_file_of_a_saved_model(self):
        self.binary("model/saved_model.pb", f"meta_graphs {{ graph_def {{ {FAULTY} }} }}")
        # A graph with only `debug_info` is that message after a tag and a length of two bytes.
        info = self.binary("info.pb", traced(BY_ID, "node {}")).read_bytes()[2 + 3 :]
        self.write("model/debug/saved_model_debug_info.pb", info)
        self.assertEqual(self.source("model", "y")["line"], 12)
        self.write("model/debug/saved_model_debug_info.pb", info[:20])
        done = self.call("locate", "model", stdin="[[y]]")
        self.assertIn("{{node y}}", done.stdout)
        self.assertIn("is not a binary GraphDebugInfo", done.stderr)

    def editor(self):
        capabilities = {
            "textDocument": {
                "hover": {"contentFormat": ["markdown"]},
                "publishDiagnostics": {"relatedInformation": True},
            }
        }
        client = self.start(capabilities, root=self.folder)
        return client, client.open(traced(BY_ID).replace('name: "y"', 'name: "$0y"'))

    def test_the_editor_links_to_a_file_in_the_workspace(self):
        uri = self.write("models/net.py", "").as_uri()
        client, document = self.editor()
        hover = document.at_cursor("textDocument/hover")["contents"]["value"]
        self.assertIn(f"[`models/net.py:12 in call`](<{uri}#L12>)", hover)
        location = document.diagnostics()[0]["relatedInformation"][-1]["location"]
        self.assertEqual((location["uri"], location["range"]["start"]["line"]), (uri, 11))
        params = {"textDocument": {"uri": document.uri}, "log": "[[y]]"}
        (match,) = client.execute("graphdef.locate", params)["matches"]
        self.assertEqual(match["source"]["location"], location)

        document.replace("line: 12", "line: 13")
        self.assertIn("net.py:13", json.dumps(document.diagnostics()))

    def test_the_editor_only_names_a_file_outside_the_workspace(self):
        _, document = self.editor()
        hover = document.at_cursor("textDocument/hover")["contents"]["value"]
        self.assertIn("** `/build/project/models/net.py:12 in call`\n", hover)
        self.assertIn(
            "made at /build/project/models/net.py:12", document.diagnostics()[0]["message"]
        )


if __name__ == "__main__":
    unittest.main()
