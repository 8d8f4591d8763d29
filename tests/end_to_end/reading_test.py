"""What the server tells the reader of a model: symbols, the wording of messages, and fixes."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from lsp_client import CAPABILITIES, ROOT, SERVER, Client

FLOAT = 'attr { key: "T" value { type: DT_FLOAT } }'
MARK = b"\xef\xbb\xbf"


def source(name, dtype="DT_FLOAT", op="Placeholder"):
    attrs = f'attr {{ key: "dtype" value {{ type: {dtype} }} }}'
    attrs += ' attr { key: "shape" value { shape {} } }'
    return f'node {{ name: "{name}" op: "{op}" {attrs} }}\n'


def neg(name, tensor, rest=""):
    return f'node {{ name: "{name}" op: "Neg" input: "{tensor}" {rest} {FLOAT} }}\n'


def is_message(message):
    return message.get("method") == "window/showMessage"


class ReadingTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)

    def client(self, **experimental):
        client = Client({**CAPABILITIES, "experimental": experimental}, root=self.root)
        self.addCleanup(client.close)
        return client

    def symbols(self, client, query):
        found = client.request("workspace/symbol", {"query": query})
        return [(s["name"], s["location"]["uri"].removeprefix(self.root.as_uri())) for s in found]

    def fixes(self, document):
        document.diagnostics()
        whole = {"start": document.position(0), "end": document.position(len(document.text))}
        context = {"diagnostics": [], "only": ["quickfix"]}
        return document.request("textDocument/codeAction", range=whole, context=context)

    def test_symbols_follow_the_files_on_disk(self):
        (self.root / "graphdef-ls.toml").write_text('exclude = ["old"]\n')
        for name in ("a.pbtxt", "old/b.pbtxt", ".git/c.pbtxt"):
            (self.root / name).parent.mkdir(exist_ok=True)
            (self.root / name).write_text(source("scope/first"))
        (self.root / "labels.pbtxt").write_text('item { name: "first" }')
        (self.root / "unity.meta").write_text("guid: 1")
        client = self.client()
        self.assertEqual(self.symbols(client, "first"), [("scope/first", "/a.pbtxt")])

        (self.root / "a.pbtxt").write_text(source("first/on_disk"))
        self.assertEqual(self.symbols(client, "first"), [("first/on_disk", "/a.pbtxt")])
        document = client.open(source("first/typed"), (self.root / "a.pbtxt").as_uri())
        (self.root / "d.pbtxt").write_text(source("first"))
        self.assertEqual(
            self.symbols(client, "first"), [("first", "/d.pbtxt"), ("first/typed", "/a.pbtxt")]
        )
        client.notify("textDocument/didClose", {"textDocument": document.id})
        (self.root / "d.pbtxt").unlink()
        self.assertEqual(self.symbols(client, "first"), [("first/on_disk", "/a.pbtxt")])
        self.assertFalse(any(map(is_message, client.received)))

    def test_a_symbol_of_a_saved_model_points_into_its_text(self):
        text = (ROOT / "examples" / "functions.pbtxt").read_text()
        written = self.root / ".model.pbtxt"
        written.write_text(f"meta_graphs {{ graph_def {{\n{text}\n}} }}")
        binary = self.root / "model" / "saved_model.pb"
        binary.parent.mkdir()
        subprocess.run([SERVER, "convert", written, binary], check=True, capture_output=True)
        client = self.client(graphdefBinaryScheme="graphdef")
        found = client.request("workspace/symbol", {"query": ""})
        uri = binary.as_uri().replace("file:", "graphdef:")
        document = client.open(client.request("graphdef/readBinary", {"uri": uri})["text"], uri)
        self.assertTrue(any("containerName" in symbol for symbol in found))
        for symbol in found:
            self.assertEqual(symbol["location"]["uri"], uri)
            self.assertEqual(document.text_of(symbol["location"]["range"]), f'"{symbol["name"]}"')
        self.assertCountEqual(client.request("workspace/symbol", {"query": ""}), found)

    def test_messages_name_what_the_editor_has(self):
        client = self.client(graphdefCommands={"edit": ":Graphdef {}"})
        [unknown] = client.open('node { name: "a" op: "Xyzzyq" }').diagnostics()
        self.assertIn("with the setting graphdef.ops", unknown["message"])
        document = client.open(source("x"))
        with self.assertRaisesRegex(Exception, "the setting graphdef.target"):
            client.execute("graphdef.edit.retarget", {"textDocument": document.id})

    def test_messages_of_the_command_line_are_reworded_on_request(self):
        client = self.client(graphdefCommands={"edit": ":Graphdef {}"})
        messages = ['declare "--ops" with --ops', "run `edit sort`"]
        self.assertEqual(
            client.request("graphdef/reword", {"messages": messages}),
            ['declare "--ops" with the setting graphdef.ops', 'run ":Graphdef sort"'],
        )
        with self.assertRaisesRegex(Exception, "string"):
            client.request("graphdef/reword", {"messages": [1]})

    def test_each_fix_of_a_cycle_or_a_conflict_leaves_no_finding(self):
        colocated = 'device: "/gpu:0" attr { key: "_class" value { list { s: "loc:@a" } } }'
        cases = {
            source("x") + source("i", "DT_INT32") + neg("a", "b") + neg("b", "a"): [
                'Change to "x", which no node reads',
                'Cut the cycle with a new Placeholder "a/input"',
            ],
            source("x") + neg("a", "x", 'input: "^b"') + neg("b", "a"): [
                'Remove the control input "^b" from "a"'
            ],
            source("x") + neg("a", "x", 'device: "/cpu:0"') + neg("b", "x", colocated): [
                'Move "b" to /cpu:0',
                'Move "a" to /gpu:0',
                'Drop the colocation of "b" with "a"',
            ],
        }
        client = self.client()
        for text, titles in cases.items():
            for index, title in enumerate(titles):
                with self.subTest(title):
                    document = client.open(text)
                    fix = self.fixes(document)[index]
                    self.assertEqual(fix["title"], title)
                    client.apply(fix["edit"])
                    self.assertEqual(document.diagnostics(), [])

    def test_suppressions_come_last_and_are_not_preferred(self):
        text = source("input") + neg("a", "inptu") + neg("b", "inputt")
        fixes = self.fixes(self.client().open(text))
        kinds = [fix["title"].startswith("Suppress") for fix in fixes]
        self.assertEqual(kinds, [False] * (len(fixes) - 2) + [True, True])
        self.assertFalse(any(fix.get("isPreferred") for fix in fixes[-2:]))

    def test_renaming_a_variable_warns_about_checkpoints(self):
        client = self.client()
        client.open(source("$0x")).at_cursor("textDocument/rename", newName="y")
        self.assertFalse(any(map(is_message, client.received)))
        client.open(source("$0v", op="VariableV2")).at_cursor("textDocument/rename", newName="w")
        self.assertIn("checkpoints keep the old", client.take(is_message)["params"]["message"])

    def test_a_byte_order_mark_that_the_editor_hides_is_reported_until_it_is_gone(self):
        path = self.root / "a.pbtxt"
        path.write_bytes(MARK + source("x").encode())
        client = self.client()
        document = client.open(source("x"), path.as_uri())
        [mark] = document.diagnostics()
        self.assertEqual((mark["code"], mark["severity"]), ("syntax", 2))
        self.assertIn("byte order mark", mark["message"])
        path.write_text(source("x"))
        client.notify("workspace/didChangeWatchedFiles", {"changes": []})
        self.assertEqual(document.diagnostics(), [])

    def test_a_byte_order_mark_in_the_text_is_reported_once(self):
        path = self.root / "a.pbtxt"
        path.write_bytes(MARK + source("x").encode())
        document = self.client().open(MARK.decode() + source("x"), path.as_uri())
        self.assertEqual(len(document.diagnostics()), 1)

    def test_completion_in_a_placeholder_survives_the_clients_filter(self):
        document = self.client().open(source("count", "DT_INT32") + neg("a", "x$0"))
        answer = document.at_cursor("textDocument/completion")
        [item] = answer["items"]
        self.assertEqual((item["filterText"], answer["isIncomplete"]), ("x", True))
        document.apply([item["textEdit"], *item["additionalTextEdits"]])
        self.assertEqual(document.diagnostics(), [])


if __name__ == "__main__":
    unittest.main()
