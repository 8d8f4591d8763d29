"""What `inspect checkpoint` and the editor show of a checkpoint, and choosing a meta graph."""

import json
import math
import unittest

from graph_text import attr, node
from harness import codes
from model_folders import INDEX, SHARD, WEIGHTS, FolderTest, floats, meta_graph, write_checkpoint


class InspectTest(FolderTest):
    def rows(self, *arguments):
        return json.loads(self.call("inspect", "checkpoint", "--format=json", *arguments).stdout)

    def test_checkpoint_that_tensorflow_wrote(self):
        self.recorded_checkpoint("run/model")
        rows = {
            (row["key"], row["slice"]): row for row in self.rows("--values", "--statistics", "run")
        }
        self.assertEqual(rows["words", None]["values"], ["a", "", "é" * 70, "z"])
        self.assertEqual(rows["empty", None]["values"], [])
        self.assertIsNone(rows["list", None]["values"])
        self.assertEqual(rows["half", None]["values"][:3], [1.5, "nan", "-inf"])
        self.assertEqual(
            rows["half", None]["statistics"],
            {"minimum": 2**-24, "maximum": 1.5, "mean": 0.75 + 2**-25, "nans": 1, "infinities": 1},
        )
        self.assertEqual(rows["part", "200 1 0,70:-"]["values"], [1] * 32)
        self.assertEqual(rows["part", "200 1 70,130:-"]["stored"]["bytes"], 130)

    def test_ways_to_name_a_checkpoint(self):
        write_checkpoint(self.folder / "run/a-1", WEIGHTS)
        write_checkpoint(self.folder / "run/a-2", {"step": floats(2)})
        for name in ("run/a-1", "run/a-1.index", "run/a-1.data-00000-of-00001"):
            self.assertEqual([row["key"] for row in self.rows(name)], ["bias", "kernel"])
        self.assertIn("a-1, a-2", self.call("inspect", "checkpoint", "run", status=2).stderr)
        self.write("run/checkpoint", 'model_checkpoint_path: "/where/it/was/trained/a-2"')
        self.assertEqual([row["key"] for row in self.rows("run")], ["step"])

    def test_graph_beside_its_checkpoint(self):
        self.saved_model(stored={"bias": floats(-1, math.nan, 2.5), "step": floats(7)})
        lines = self.call("inspect", "checkpoint", "--statistics", "--limit=2", "model").stdout
        self.assertEqual(
            [" ".join(line.split()) for line in lines.splitlines()],
            [
                "bias bias DT_FLOAT [3] min -1, max 2.5, mean 0.75, 1 NaN, 0 infinite "
                "[-1, nan, ...] the graph has DT_FLOAT [2]",
                "kernel kernel DT_FLOAT [3,2] - - not stored",
                "step - DT_FLOAT [1] min 7, max 7, mean 7, 0 NaN, 0 infinite [7] not in the graph",
            ],
        )
        (row,) = self.rows("--key=bias", "model")
        self.assertEqual((row["shape"], row["stored"]["shape"]), ([2], [3]))
        done = self.call("inspect", "checkpoint", "--key=bais", "model", status=2)
        self.assertIn('did you mean "bias"?', done.stderr)

    def test_values_that_cannot_be_read(self):
        self.saved_model()
        for name in (SHARD, INDEX):
            self.write(name, "")
            self.assertIn(name[6:], self.call("inspect", "checkpoint", "model").stderr)
            self.call("inspect", "checkpoint", "--values", "model", status=2)


class TagsTest(FolderTest):
    def setUp(self):
        super().setUp()
        self.text = "saved_model_schema_version: 1\n" + "".join(
            f'meta_graphs {{ meta_info_def {{ tags: "{tag}" }} '
            f"graph_def {{ {node(tag + '_op')} }} }}\n"
            for tag in ("train", "serve")
        )
        self.binary("model/saved_model.pb", self.text)

    def test_commands_use_the_chosen_meta_graph(self):
        for command in (["inspect", "order"], ["query", "NoOp"], ["view", "--format=dot", "-o-"]):
            with self.subTest(command[0]):
                output = self.call(*command, "--tags=serve", "model").stdout
                self.assertIn("serve_op", output)
                self.assertNotIn("train_op", output)
                done = self.call(*command, "--tags=serve,gpu", "model", status=2)
                self.assertIn('the model has "train", "serve"', done.stderr)
        self.assertIn(
            "new", self.call("edit", "rename", "serve_op", "new", "--tags=serve", "model").stdout
        )
        self.write("graphdef-ls.toml", 'tags = ["serve"]\nsignature = "predict"\n')
        self.assertIn("serve_op", self.call("inspect", "order", "model").stdout)
        self.assert_finding("unknown-signature", '"predict"')
        self.assert_finding("unknown-tags", '"eval"', "--tags=eval", "model")

    def test_convert_drops_other_meta_graphs_only_for_the_option(self):
        self.write("graphdef-ls.toml", 'tags = ["serve"]\n')
        self.assertIn("train_op", self.call("convert", "model", "-").stdout)
        self.call("convert", "--tags=serve", "model", "serve.pbtxt")
        text = (self.folder / "serve.pbtxt").read_text()
        self.assertTrue(text.startswith("saved_model_schema_version: 1\nmeta_graphs {"), text)
        self.assertNotIn("train_op", text)
        self.assertEqual(self.codes("--tags=serve", "serve.pbtxt", status=0), ["missing-signature"])
        self.call("convert", "--tags=serve", "model", "serve.pb")
        self.assertEqual(self.call("convert", "serve.pb", "-").stdout, text)


class EditorTest(FolderTest):
    def wait_for(self, document, expected):
        while codes(document.diagnostics()) != expected:
            pass

    def test_diagnostics_follow_the_text_and_the_folder(self):
        path = self.saved_model()
        self.flip(SHARD, 0)
        client = self.start(options={"verify-data": True})
        document = client.open(path.read_text(), path.as_uri())
        self.wait_for(document, ["checksum-mismatch"])
        (self.folder / INDEX).unlink()
        client.notify("workspace/didChangeWatchedFiles", {"changes": []})
        self.wait_for(document, ["unreadable-checkpoint"])
        self.saved_model(stored={"kernel": WEIGHTS["kernel"], "offset": WEIGHTS["bias"]})
        client.notify("workspace/didChangeWatchedFiles", {"changes": []})
        self.wait_for(document, ["checkpoint-mismatch"])
        document.replace('string_val: "bias"', 'string_val: "offset"')
        self.wait_for(document, [])

    def test_hover_shows_weights(self):
        values = f"tensor_shape {{ dim {{ size: 300 }} }} float_val: {list(range(300))}"
        rest = attr("dtype", "type: DT_FLOAT") + attr(
            "value", f"tensor {{ dtype: DT_FLOAT {values} }}"
        )
        path = self.saved_model(meta_graph(WEIGHTS, node("table", "Const", rest=rest)))
        document = self.start().open(path.read_text(), path.as_uri())

        def hover(before, word):
            document.cursor = document.text.index(before + word) + len(before)
            return document.at_cursor("textDocument/hover")["contents"]["value"]

        for before in ('name: "', 'string_val: "'):
            self.assertIn("[[1, 2], [3, 4], [5, 6]]", hover(before, "kernel"))
            self.assertIn("min 1, max 6, mean 3.5, 0 NaN, 0 infinite", hover(before, "kernel"))
        self.assertIn("min 0, max 299, mean 149.5", hover('name: "', "table"))


if __name__ == "__main__":
    unittest.main()
