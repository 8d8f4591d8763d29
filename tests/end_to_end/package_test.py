"""`edit package`, a SavedModel's folder as an output, and `extract` inside a function."""

import json
import os
import unittest

from graph_text import T, attr, body_node, function, library, node, placeholder
from harness import ProgramTest

GRAPH = placeholder("x", [-1, 2]) + node("y", "Neg", ["x"], T)
VARIABLE = node(
    "v", "VariableV2", rest=attr("dtype", "type: DT_FLOAT") + attr("shape", "shape { }")
)
SAVED = (
    f'meta_graphs {{\n  meta_info_def {{ tags: "serve" }}\n  graph_def {{\n{GRAPH}  }}  # end\n}}\n'
)


class FolderTest(ProgramTest):
    def files(self, name):
        folder = self.folder / name
        return {
            str(path.relative_to(folder)): path.read_bytes()
            for path in folder.rglob("*")
            if path.is_file()
        }

    def flat_text(self, name):
        return " ".join(self.call("convert", "--to=text", name, "-").stdout.split())


class Package(FolderTest):
    def test_wraps_a_graph_with_its_likely_inputs_and_outputs(self):
        self.write("g.pbtxt", GRAPH)
        self.call("edit", "package", "g.pbtxt", "-o", "models/net/1")
        lint = ["--tags=serve", "--signature=serving_default", "models/net/1"]
        self.assertEqual(self.findings(*lint, status=0), [])
        shape = "dtype: DT_FLOAT tensor_shape { dim { size: -1 } dim { size: 2 } }"
        for entry in [
            'inputs { key: "x" value { name: "x:0"',
            'outputs { key: "y" value { name: "y:0"',
        ]:
            self.assertIn(f"{entry} {shape}", self.flat_text("models/net/1"))

    def test_keys_and_the_name_of_the_signature(self):
        self.binary("g.pb", GRAPH)
        self.call(
            "edit",
            "package",
            "--inputs=in=x",
            "--outputs=a=y:0,x",
            "--signature=s",
            "g.pb",
            "-o",
            "m",
        )
        for key in ("s", "in", "a", "x"):
            self.assertIn(f'key: "{key}"', self.flat_text("m"))
        self.call("edit", "package", "--outputs=a=y,a=x", "g.pb", "-o", "twice", status=2)

    def test_a_folder_with_files_is_never_overwritten(self):
        self.write("g.pbtxt", GRAPH)
        self.write("m/saved_model.pb", "precious")
        for output in ("m", "g.pbtxt"):
            self.call("edit", "package", "--force", "g.pbtxt", "-o", output, status=2)
        self.call("edit", "package", "g.pbtxt", "--in-place", status=2)
        self.assertEqual(
            self.files("."), {"g.pbtxt": GRAPH.encode(), "m/saved_model.pb": b"precious"}
        )

    def test_refuses_what_would_not_serve(self):
        for text, arguments, advice in [
            (
                GRAPH + placeholder("k", []) + node("z", "Add", ["y", "k"], T),
                ["--inputs=x"],
                'also need "k"',
            ),
            (VARIABLE + node("y", "Neg", ["v"], T), [], "edit freeze"),
        ]:
            done = self.call("edit", "package", *arguments, "-", "-o", "m", stdin=text, status=1)
            self.assertIn(advice, done.stderr)
        self.assertEqual(self.files("."), {})

    def test_cures_a_renamed_graph_and_a_missing_signature(self):
        self.binary("renamed/saved_model.pb", GRAPH)
        self.write("bare/saved_model.pbtxt", SAVED)
        for name, status in [("renamed", 1), ("bare", 0)]:
            [finding] = self.findings(name, status=status)
            self.assertIn("`graphdef-ls edit package`", finding["help"])
            self.call("edit", "package", name, "-o", f"new/{name}")
            self.assertEqual(self.findings(f"new/{name}", status=0), [])

    def test_a_signature_is_replaced_only_by_force(self):
        path = self.write("m/saved_model.pbtxt", SAVED)
        self.call("edit", "package", "m", "--in-place")
        self.assertIn("  }  # end\n  signature_def {\n", path.read_text())
        again = ["edit", "package", "--outputs=new=y", "m", "--in-place"]
        self.assertIn("would replace the signature", self.call(*again, status=1).stderr)
        self.call(*again, "--force")
        self.assertEqual(path.read_text().count("signature_def"), 1)
        self.assertIn('key: "new"', path.read_text())

    def test_calls_a_saved_function_with_what_it_captures(self):
        ports = "".join(f'input_arg {{ name: "{name}" type: DT_FLOAT }} ' for name in "ak")
        ports += 'output_arg { name: "b" type: DT_FLOAT }'
        body = body_node("m", "Mul", ["a", "k"], T) + 'ret { key: "b" value: "m:z:0" }'
        value = attr("dtype", "type: DT_FLOAT") + attr("value", "tensor { dtype: DT_FLOAT }")
        graph = node("k", "Const", rest=value) + library(function("f", ports, body))
        objects = """nodes { children { node_id: 1 local_name: "predict" } user_object { } }
            nodes { function { concrete_functions: "f" } }
            nodes { constant { operation: "k" } }
            concrete_functions { key: "f" value { bound_inputs: 2 output_signature { dict_value {
              fields { key: "score" value { tensor_spec_value { dtype: DT_FLOAT } } } } } } }"""
        self.write(
            "m/saved_model.pbtxt",
            SAVED.replace(GRAPH, graph).replace("# end", f"object_graph_def {{ {objects} }}"),
        )
        done = self.call("edit", "package", "--function=other", "m", "-o", "new", status=2)
        self.assertIn("f (root.predict)", done.stderr)
        self.call("edit", "package", "--function=predict", "m", "-o", "new")
        self.assertIn('input: "serving_default_a" input: "k"', self.flat_text("new"))
        self.assertIn('key: "score" value { name: "serving_default/call:0"', self.flat_text("new"))

    def test_from_an_editor(self):
        client = self.start()
        output = {"uri": (self.folder / "m").as_uri()}
        client.execute(
            "graphdef.edit.package", {"textDocument": client.open(GRAPH).id, "output": output}
        )
        self.assertIn('key: "serving_default"', self.flat_text("m"))


class FolderOutput(FolderTest):
    DATA = {"variables/variables.index": b"index", "assets/sub/words.txt": b"words"}

    def setUp(self):
        super().setUp()
        self.write("m/saved_model.pbtxt", SAVED)
        self.write("m/fingerprint.pb", "of the old graph")
        for name, content in self.DATA.items():
            self.write(f"m/{name}", content)

    def rename(self, output, status=0):
        return self.call("edit", "rename", "y", "z", "m", "-o", output, status=status).stderr

    def test_a_folder_gives_a_whole_folder(self):
        before = self.files("m")
        self.rename("new/")
        edited = SAVED.replace('"y"', '"z"').encode()
        self.assertEqual(self.files("new"), {"saved_model.pbtxt": edited, **self.DATA})
        self.assertIn("it exists", self.rename("new", status=2))
        self.assertEqual(self.files("m"), before)
        self.assertIn("fingerprint.pb: it still identifies the old graph", self.rename("./m/"))
        self.assertEqual(self.files("m"), {**before, "saved_model.pbtxt": edited})

    def test_a_name_without_a_slash_gives_the_graph_and_a_note(self):
        for name in ["out.pb", "out"]:
            self.assertIn("only the graph was written", self.rename(name))
            self.assertTrue((self.folder / name).is_file())

    def test_no_other_file_of_the_model_is_replaced(self):
        before = self.files("m")
        for name in self.DATA:
            self.assertIn("would replace", self.rename(f"m/{name}", status=2))
            self.call("convert", "m/saved_model.pbtxt", f"m/{name}", status=2)
        self.assertEqual(self.files("m"), before)

    def test_a_copy_stays_inside_the_model_and_ends(self):
        self.assertIn("holds the output", self.rename("m/assets/new/", status=2))
        link = self.folder / "m/assets/link"
        for target, message in [
            (self.write("other.txt", "x"), "leads out of the folder"),
            (".", "link to itself"),
        ]:
            link.symlink_to(target)
            self.assertIn(message, self.rename("new/", status=2))
            link.unlink()
        self.assertEqual(sorted(os.listdir(self.folder)), ["m", "other.txt"])
        self.assertEqual(os.listdir(self.folder / "m/assets"), ["sub"])


class ExtractInFunction(ProgramTest):
    PORTS = 'input_arg { name: "a" type: DT_FLOAT } output_arg { name: "b" type: DT_FLOAT }'
    INNER = function(
        "inner",
        PORTS,
        body_node("hidden", "Relu", ["a"], T)
        + body_node("last", "Neg", ["hidden:activations:0"], T)
        + 'ret { key: "b" value: "last:y:0" }',
    )
    OUTER = function(
        "outer", PORTS, body_node("in", "inner", ["a"]) + 'ret { key: "b" value: "in:b:0" }'
    )
    OTHER = function("other", PORTS, 'ret { key: "b" value: "a" }')
    TEXT = (
        placeholder("x", [3])
        + node("pre", "other", ["x"])
        + node("y", "outer", ["pre"])
        + library(INNER, OUTER, OTHER)
    )

    def tensors(self, text, *arguments):
        result = self.call("edit", "extract", *arguments, "-", stdin=text).stdout
        return json.loads(
            self.call("inspect", "tensors", "--format=json", "-", stdin=result).stdout
        )

    def test_only_the_calls_that_lead_to_the_tensor_are_inlined(self):
        for name in ("hidden", "in/hidden:0", "y/in/hidden", "hidden:activations:0"):
            self.assertEqual(
                set(self.tensors(self.TEXT, "--outputs", name)), {"x:0", "pre:0", "y/in/hidden:0"}
            )

    def test_an_input_gets_the_shape_that_the_call_passes(self):
        tensors = self.tensors(self.TEXT, "--inputs=hidden", "--outputs=y")
        self.assertEqual(set(tensors), {"y/in/hidden:0", "y/in/last:0", "y:0"})
        self.assertEqual(tensors["y/in/hidden:0"]["shape"], [3])

    def test_a_name_must_lead_to_one_tensor(self):
        twice = self.TEXT + node("w", "inner", ["x"])
        done = self.call("edit", "extract", "--outputs=hidden", "-", stdin=twice, status=2)
        self.assertIn('"w/hidden", "y/in/hidden"', done.stderr)
        self.assertIn("w/hidden:0", self.tensors(twice, "--outputs=w/hidden"))
        shadowed = self.TEXT + node("hidden", "Neg", ["x"], T)
        self.assertIn(
            "y/in/hidden:0", self.tensors(shadowed, "--function=inner", "--outputs=hidden")
        )
        uncalled = placeholder("x", [3]) + library(self.INNER)
        self.call("edit", "extract", "--outputs=hidden", "-", stdin=uncalled, status=1)


if __name__ == "__main__":
    unittest.main()
