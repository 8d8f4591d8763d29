"""`graphdef-ls edit` and `inspect function`, and the same refactors over LSP."""

import json
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from lsp_client import ROOT, SERVER, Client, RpcError

FUNCTIONS = (ROOT / "examples" / "functions.pbtxt").read_text()
CHAIN = """\
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "copy" op: "Identity" input: "x" attr { key: "T" value { type: DT_FLOAT } } }
node { name: "y" op: "Neg" input: "copy:0" input: "^copy" device: "/cpu:0"
       attr { key: "T" value { type: DT_FLOAT } } }
"""


class CommandLine(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.graph = self.folder / "graph.pbtxt"
        self.graph.write_text(CHAIN)

    def run_cli(self, line, status=0):
        result = subprocess.run(
            [SERVER, *shlex.split(line)], cwd=self.folder, capture_output=True, check=False
        )
        self.assertEqual(result.returncode, status, f"{line}: {result.stderr}")
        return result

    def test_prints_the_new_text_and_leaves_the_file(self):
        result = self.run_cli("edit rename copy c graph.pbtxt")
        self.assertEqual(result.stdout.decode(), CHAIN.replace("copy", "c"))
        self.assertEqual(self.graph.read_text(), CHAIN)

    def test_a_refusal_changes_nothing(self):
        result = self.run_cli("edit rename copy x graph.pbtxt --in-place", status=1)
        self.assertIn(b'"x" is taken', result.stderr)
        result = self.run_cli("edit bypass cpoy graph.pbtxt -o out.pbtxt", status=2)
        self.assertIn(b'did you mean "copy"', result.stderr)
        self.run_cli("edit sort graph.pbtxt --diff --in-place", status=2)
        self.assertEqual(self.graph.read_text(), CHAIN)
        self.assertEqual(list(self.folder.iterdir()), [self.graph])

    def test_binary_input_gives_binary_output(self):
        self.run_cli("convert graph.pbtxt graph.pb")
        self.run_cli("edit rename copy c graph.pbtxt -o expected.pb")
        expected = (self.folder / "expected.pb").read_bytes()
        self.assertEqual(self.run_cli("edit rename copy c graph.pb").stdout, expected)
        self.run_cli("edit rename copy c graph.pb -o out")
        self.run_cli("edit rename copy c graph.pb --in-place")
        self.run_cli("edit sort graph.pb -o OUT.PBTXT")
        self.assertIn('name: "c"', (self.folder / "OUT.PBTXT").read_text())
        for name in ("out", "graph.pb"):
            self.assertEqual((self.folder / name).read_bytes(), expected)

    def test_git_applies_the_diff(self):
        training = (ROOT / "examples" / "training.pbtxt").read_text()
        for text, edit in [
            (training, "extract --inputs batch:1 --outputs probabilities"),
            (FUNCTIONS, "replace-input scale factor --value -2"),
            (CHAIN.rstrip(), "bypass copy"),
            (CHAIN.rstrip(), "extract --outputs x"),
        ]:
            with self.subTest(edit):
                self.graph.write_text(text)
                expected = self.run_cli(f"edit {edit} graph.pbtxt").stdout
                diff = self.run_cli(f"edit {edit} graph.pbtxt --diff").stdout
                subprocess.run(["git", "apply", "-p0"], input=diff, cwd=self.folder, check=True)
                self.assertEqual(self.graph.read_bytes(), expected)

    def test_inspect_function(self):
        self.graph.write_text(FUNCTIONS)
        result = self.run_cli("inspect function square --attr T=DT_HALF --format json graph.pbtxt")
        item = json.loads(result.stdout)
        self.assertEqual(item["inputs"], [{"name": "value", "type": "T", "dtypes": ["DT_HALF"]}])
        self.assertTrue(item["has_parametrized_body"])
        result = self.run_cli("inspect function square --body graph.pbtxt", status=2)
        self.assertIn(b'attr "T" needs a value', result.stderr)

    def test_from_a_training_graph_to_an_inference_graph(self):
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        page = (ROOT / "docs" / "training-to-inference.md").read_text()
        commands = re.findall(r"^graphdef-ls (.*)", page, re.M)
        printed = [(command, self.run_cli(command).stdout.decode()) for command in commands]
        advice, *_ = (text for command, text in printed if command.startswith("lint"))
        for edit in ("set-input", "rewire --dropout", "strip --devices"):
            self.assertIn(f"`graphdef-ls edit {edit}", advice)
        served = "models/classifier/1"
        self.assertEqual(json.loads(self.run_cli(f"lint --format json {served}").stdout), [])
        tensors = json.loads(self.run_cli(f"inspect tensors --format json {served}").stdout)
        self.assertEqual(tensors["images:0"], {"dtype": "DT_FLOAT", "shape": [None, 6, 6, 1]})
        self.assertEqual(tensors["probabilities:0"]["shape"], [None, 3])
        ops = set(re.findall(r'op: "(\w+)"', self.run_cli(f"convert {served} -").stdout.decode()))
        computing = {"Conv2D", "BiasAdd", "Relu", "Reshape", "MatMul", "Softmax"}
        self.assertEqual(ops, {"Placeholder", "Const", *computing})


class Editor(unittest.TestCase):
    def setUp(self):
        self.client = self.enterContext(Client())

    def execute(self, command, document, **members):
        return self.client.execute(command, {"textDocument": document.id, **members})

    def test_references_and_highlights(self):
        document = self.client.open(CHAIN.replace("^copy", "^co$0py"))
        for include, lines in [(True, [1, 2, 2]), (False, [2, 2])]:
            found = document.at_cursor(
                "textDocument/references", context={"includeDeclaration": include}
            )
            self.assertEqual([each["range"]["start"]["line"] for each in found], lines)
        found = document.at_cursor("textDocument/documentHighlight")
        self.assertEqual(
            [(document.text_of(each["range"]), each["kind"]) for each in found],
            [("copy", 3), ("copy", 2), ("copy", 2)],
        )

    def test_rename_takes_the_name_under_the_cursor(self):
        for marked, name, count in [
            ('"ca$0ll:clipped:0"', "call", 2),
            ('"call:cli$0pped:0"', "clipped", 3),
            ('op: "sc$0ale"', "scale", 4),
            ('input: "$0factor"', "factor", 2),
        ]:
            with self.subTest(marked):
                document = self.client.open(FUNCTIONS.replace(marked.replace("$0", ""), marked, 1))
                prepared = document.at_cursor("textDocument/prepareRename")
                self.assertEqual(document.text_of(prepared["range"]), name)
                self.client.apply(document.at_cursor("textDocument/rename", newName="NEW"))
                self.assertEqual(document.text.count("NEW"), count)
                self.assertEqual(document.text.replace("NEW", name), FUNCTIONS)

    def test_rename_refusals(self):
        document = self.client.open(CHAIN.replace("Neg", "N$0eg"))
        self.assertIsNone(document.at_cursor("textDocument/prepareRename"))
        document = self.client.open(CHAIN.replace("copy", "$0copy", 1))
        with self.assertRaisesRegex(RpcError, "is taken") as raised:
            document.at_cursor("textDocument/rename", newName="y")
        self.assertEqual(raised.exception.code, -32803)

    def test_code_actions(self):
        for text, at, kind, title, gone in [
            (CHAIN, "Identity", "refactor", 'Bypass "copy"', "copy"),
            (CHAIN, "Identity", "refactor", 'Keep only what "copy" needs', "Neg"),
            (CHAIN, "Identity", "source", "Strip devices", "cpu"),
            (FUNCTIONS, 'product"', "refactor", 'Remove the output "product"', '"product"'),
        ]:
            with self.subTest(title):
                document = self.client.open(text)
                actions = document.request(
                    "textDocument/codeAction",
                    range=document.range_of(at),
                    context={"diagnostics": [], "only": [kind]},
                )
                [action] = [each for each in actions if each["title"] == title]
                self.client.request("workspace/executeCommand", action["command"])
                self.assertNotIn(gone, document.text)

    def test_commands_do_what_the_command_line_does(self):
        training = (ROOT / "examples" / "training.pbtxt").read_text()
        frozen = CHAIN.replace("Identity", "RefIdentity")
        for text, command, members, line in [
            (training, "renameScope", {"from": "hidden", "to": "h"}, "rename hidden h"),
            (
                training,
                "extract",
                {"inputs": ["batch:1"], "outputs": ["Relu"], "keepInitializers": True},
                "extract --inputs batch:1 --outputs Relu --keep-initializers",
            ),
            (FUNCTIONS, "bypass", {"pattern": "Identity"}, "bypass --function scale copy"),
            (CHAIN, "strip", {"what": ["devices"]}, "strip --devices"),
            (
                CHAIN.replace('input: "x"', 'input: "z"') + CHAIN.split("\n")[0].replace("x", "z"),
                "sort",
                {},
                "sort",
            ),
            (frozen, "mendRefOps", {}, "mend-ref-ops"),
            (
                FUNCTIONS,
                "replaceInput",
                {"function": "scale", "input": "1", "value": "2"},
                "replace-input scale factor --value 2",
            ),
            (
                FUNCTIONS,
                "removeOutputs",
                {"function": "scale", "outputs": ["0"]},
                "remove-outputs scale --outputs product",
            ),
        ]:
            with self.subTest(command):
                document = self.client.open(text)
                self.execute(f"graphdef.edit.{command}", document, **members)
                arguments = [SERVER, "edit", *line.split(), "-"]
                result = subprocess.run(
                    arguments, input=text.encode(), capture_output=True, check=True
                )
                self.assertNotEqual(document.text, text)
                self.assertEqual(document.text, result.stdout.decode())

    def test_a_body_goes_out_and_comes_back(self):
        document = self.client.open(FUNCTIONS)
        body = self.execute("graphdef.functionBody", document, function="negated")["text"]
        edited = body.replace('"Neg"', '"Abs"')
        self.execute("graphdef.edit.swapBody", document, function="negated", body=edited)
        self.assertEqual(document.text, FUNCTIONS.replace('"Neg"', '"Abs"'))


if __name__ == "__main__":
    unittest.main()
