"""A graph for OpenCV is checked for the chosen release, with shapes from its weights."""

import json
import unittest

from harness import ProgramTest

KERNEL = """node { name: "w" op: "Const" attr { key: "value" value { tensor { dtype: DT_FLOAT
  tensor_shape { dim { size: 1 } dim { size: 1 } dim { size: 3 } dim { size: 2 } }
  float_val: [1, 2, 3, 4, 5, 6] } } } }
"""
NET = """node { name: "x" op: "Placeholder" attr { key: "shape" value { shape {
  dim { size: 1 } dim { size: 8 } dim { size: 6 } dim { size: 3 } } } } }
node { name: "c" op: "Conv2D" input: "x" input: "w"
  attr { key: "strides" value { list { i: [1, 2, 2, 1] } } }
  attr { key: "padding" value { s: "SAME" } } }
node { name: "sum" op: "AddV2" input: "c" input: "c" }
node { name: "flat" op: "Flatten" input: "sum" }
"""


class OpenCvTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.binary("w.pb", KERNEL)
        self.write("net.pbtxt", NET)

    def test_a_target_names_the_release_that_lacks_a_layer(self):
        for name in ["opencv@4.6", "opencv@5.0", "opencv@4.5.2", "opencv-python==4.8.1.78"]:
            self.assertEqual(self.codes("--target", name, "net.pbtxt", status=0), [])
        [finding] = self.findings("--target=opencv@4.2,opencv@4.13", "net.pbtxt")
        self.assertEqual((finding["code"], finding["node"]), ("unknown-op", "sum"))
        self.assertTrue(finding["message"].endswith("(OpenCV 4.2)"))

    def test_a_target_that_cannot_be_met(self):
        for options, message in [
            (["--target=opencv@3.4"], "from 4.2 to"),
            (["--target=opencv@4.99"], "from 4.2 to"),
            (["--target=opencv"], "opencv@VERSION"),
            (["--target=opencv@4.6,tensorflow@2.4"], "once for each"),
            (["--target=opencv@4.6", "--dialect=tensorflow"], "once for each"),
            (["--target=tensorflow@2.4", "--dialect=opencv"], "once for each"),
            (["--target=tensorflow@2.4", "--weights=w.pb"], "once for each"),
        ]:
            self.assertIn(message, self.call("lint", *options, "net.pbtxt", status=2).stderr)

    def test_a_target_of_tensorflow_ends_the_guessing(self):
        self.assertEqual(self.codes("net.pbtxt", status=0), ["guessed-dialect"])
        self.assertIn("missing-attr", self.codes("--target=tensorflow@2.4", "net.pbtxt"))

    def test_an_option_for_tensorflow_is_not_ignored_in_silence(self):
        self.write("graphdef-ls.toml", 'dialect = "opencv"\ntarget = "tensorflow@2.4"')
        self.assertNotIn("not used", self.call("lint", "net.pbtxt").stderr)
        for option, value in [("--target", "2.4"), ("--device", "cpu")]:
            done = self.call("lint", option, value, "net.pbtxt")
            self.assertIn(f"{option} was not used", done.stderr)

    def test_compat_is_for_tensorflow_only(self):
        done = self.call("inspect", "compat", "net.pbtxt", status=2)
        self.assertIn("a graph for OpenCV", done.stderr)
        self.call("inspect", "compat", "--dialect=tensorflow", "net.pbtxt", status=1)

    def test_shapes_follow_from_the_weights(self):
        done = self.call("inspect", "tensors", "--format=json", "--weights=w.pb", "net.pbtxt")
        self.assertEqual(json.loads(done.stdout)["sum:0"]["shape"], [1, 4, 3, 2])

    def test_a_binary_file_alone(self):
        self.binary("plain.pb", KERNEL + NET + 'node { name: "y" op: "Log1p" input: "flat" }')
        [finding] = self.findings("--target=opencv@4.6", "plain.pb")
        self.assertEqual((finding["code"], finding["node"]), ("unknown-op", "y"))
        # An Rsqrt may belong to a subgraph that OpenCV replaces.
        self.binary("fused.pb", KERNEL + NET + 'node { name: "y" op: "Rsqrt" input: "flat" }')
        [finding] = self.findings("--target=opencv@4.6", "fused.pb", status=0)
        self.assertEqual(finding["severity"], "info")

    def test_the_no_op_of_a_graph_that_tensorflow_2_froze(self):
        end = """node { name: "wait" op: "NoOp" input: "^sum" }
                 node { name: "out" op: "Identity" input: ["flat", "^wait"] }"""
        self.binary("frozen.pb", KERNEL + NET + end)
        self.assertEqual(self.findings("--target=opencv@4.6", "frozen.pb", status=0), [])
        self.write("net.pbtxt", NET + end)
        self.assertIn("unknown-op", self.codes("--target=opencv@4.6", "net.pbtxt"))

    def test_dropout_behind_a_switch_is_dropped(self):
        noise = 'node { name: "noise" op: "RandomUniform" input: "gate:1" }'
        gate = 'node { name: "gate" op: "Switch" input: ["flat", "flat"] }'
        self.binary("dropout.pb", KERNEL + NET + gate + noise)
        [finding] = self.findings("--target=opencv@4.6", "dropout.pb", status=0)
        self.assertEqual(finding["severity"], "info")


if __name__ == "__main__":
    unittest.main()
