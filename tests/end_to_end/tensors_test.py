"""`inspect tensors`, as text and as JSON."""

import json
import os
import subprocess
import unittest

FLOAT = 'attr { key: "%s" value { type: DT_FLOAT } }'
SHAPE = 'attr { key: "shape" value { shape { dim { size: %d } dim { size: 3 } } } }'
GRAPH = f"""
node {{ name: "x" op: "Placeholder" {FLOAT % "dtype"} {SHAPE % -1} }}
node {{ name: "v" op: "VarHandleOp" {FLOAT % "dtype"} {SHAPE % 2} }}
node {{ name: "ref" op: "VariableV2" {FLOAT % "dtype"} {SHAPE % 2} }}
node {{ name: "any" op: "Placeholder" {FLOAT % "dtype"} }}
node {{ name: "done" op: "NoOp" }}
library {{ function {{
  signature {{ name: "f" input_arg {{ name: "a" type: DT_FLOAT }} }}
  node_def {{ name: "loss" op: "L2Loss" input: "a" {FLOAT % "T"} }}
}} }}
"""


def tensors(*options, text=GRAPH):
    command = [os.environ["GRAPHDEF_LS"], "inspect", "tensors", "--no-config", *options, "-"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


class TensorsTest(unittest.TestCase):
    def test_json(self):
        self.assertEqual(
            json.loads(tensors("--format", "json").stdout),
            {
                "x:0": {"dtype": "DT_FLOAT", "shape": [None, 3]},
                "v:0": {"dtype": "DT_RESOURCE", "shape": []},
                "ref:0": {"dtype": "DT_FLOAT_REF", "shape": [2, 3]},
                "any:0": {"dtype": "DT_FLOAT", "shape": None},
            },
        )

    def test_text(self):
        self.assertEqual(
            tensors().stdout.splitlines()[:2],
            ["x:0    float       [?,3]", "v:0    resource    [] holding [2,3]"],
        )

    def test_function(self):
        self.assertEqual(
            tensors("--function", "f").stdout.split(), ["loss:output:0", "float", "[]"]
        )
        missing = tensors("--function", "g")
        self.assertEqual(missing.returncode, 2)
        self.assertIn('no function is named "g"', missing.stderr)

    def test_claimed_outputs_are_bounded(self):
        many = 'attr { key: "num" value { i: 2000000000 } }'
        done = tensors(text=GRAPH + f'node {{ name: "u" op: "Unpack" input: "x" {many} }}')
        self.assertEqual(len(done.stdout.splitlines()), 10004)
        self.assertIn("only the first 10000", done.stderr)


if __name__ == "__main__":
    unittest.main()
