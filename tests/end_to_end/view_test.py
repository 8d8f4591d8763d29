"""`graphdef-ls view` and the requests for pictures."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from lsp_client import SERVER, Client, RpcError

GRAPH = """\
node { name: "start" op: "NoOp" }
node { name: "layer/a" op: "NoOp" input: "^start" }
node { name: "layer/b" op: "NoOp" input: "^layer/a" }
node { name: "end" op: "NoOp" input: "^layer/b" input: "^gone" }
library { function { signature { name: "f" } node_def { name: "inner" op: "NoOp" } } }
"""


def view(*arguments, text=GRAPH, file="-", env=None):
    command = [SERVER, "view", file, *arguments]
    return subprocess.run(command, input=text, env=env, capture_output=True, text=True, check=False)


def page_data(page):
    return json.loads(re.search(r'<script id="model"[^>]*>(.*?)</script>', page)[1])


class CommandTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_chooses_what_to_draw(self):
        cases = [
            ([], "layer/\\n2 nodes", "layer/a"),
            (["--name-scope", "layer/"], 'label="a\\nNoOp"', "2 nodes\\n"),
            (["--node", "start", "--depth", "1"], "layer/a", "layer/b"),
            (["--line", "4"], "gone\\nnot defined", "start"),
            (["--function", "f"], "inner", "start"),
            (["--max-boxes", "1"], "left out", "start"),
        ]
        for arguments, present, absent in cases:
            with self.subTest(arguments):
                result = view(*arguments)
                self.assertEqual(result.returncode, 0, result.stderr)
                self.assertIn(present, result.stdout)
                self.assertNotIn(absent, result.stdout)

    def test_refuses_with_a_reason(self):
        cases = [
            (["--node", "strat"], 'did you mean "start"'),
            (["--function", "nothing"], "no function"),
            (["--name-scope", "lay"], "no node is in"),
            (["--line", "99"], "--line must be"),
            (["--line", "1", "--node", "end"], "together"),
            (["--max-boxes", "0"], "--max-boxes must be"),
            (["-o", self.folder / "graph.png"], "cannot tell the format"),
        ]
        for arguments, reason in cases:
            with self.subTest(arguments):
                result = view(*arguments)
                self.assertEqual((result.returncode, result.stdout), (2, ""))
                self.assertIn(reason, result.stderr)

    def test_page_starts_where_it_is_asked_to(self):
        output = self.folder / "graph.html"
        self.assertEqual(view("-o", output, "--function", "f", "--node", "inner").returncode, 0)
        page = page_data(output.read_text())
        self.assertEqual(page["start"], {"function": "f", "node": "inner", "nameScope": ""})
        self.assertEqual([scope["function"] for scope in page["data"]["scopes"]], [None, "f"])
        self.assertIn("Mike Bostock", output.read_text())

    def test_names_stay_text_in_the_page(self):
        name = "</script><!--<script>alert(1)"
        page = view("--format", "html", text=f'node {{ name: "{name}" op: "NoOp" }}').stdout
        self.assertNotIn("<script>alert", page)
        self.assertEqual(page_data(page)["data"]["scopes"][0]["nodes"][0][0], name)

    def test_never_replaces_the_graph(self):
        graph = self.folder / "graph.pbtxt"
        graph.write_text(GRAPH)
        self.assertEqual(view("--format", "dot", "-o", graph, file=graph).returncode, 2)
        self.assertEqual(graph.read_text(), GRAPH)

    def test_says_that_svg_needs_graphviz(self):
        output = self.folder / "graph.svg"
        result = view("-o", output, env={**os.environ, "PATH": str(self.folder)})
        self.assertEqual(result.returncode, 2)
        self.assertIn("install Graphviz", result.stderr)
        self.assertFalse(output.exists())


class RequestTest(unittest.TestCase):
    def setUp(self):
        self.client = self.enterContext(Client())

    def test_follows_the_cursor_and_the_edits(self):
        document = self.client.open(GRAPH.replace('"end"', '"e$0nd"'))
        picture = document.at_cursor("graphdef/view", depth=1)
        focus = picture["boxes"][picture["focus"]]
        self.assertEqual(document.text_of(focus["range"]), '"end"')
        self.assertIn("gone", focus["message"])
        self.assertEqual([box["name"] for box in picture["boxes"]], ["end", "layer/b", "gone"])

        document.replace("^gone", "^start")
        picture = document.at_cursor("graphdef/view", depth=1)
        self.assertEqual([box["name"] for box in picture["boxes"]], ["end", "layer/b", "start"])
        self.assertNotIn("error", picture["dot"])

    def test_overview_points_at_the_name_scope_of_the_cursor(self):
        document = self.client.open(GRAPH.replace('"layer/b"', '"layer/$0b"'))
        for name_scope, kind, name in [("", "name-scope", "layer"), ("layer", "op", "layer/b")]:
            picture = document.at_cursor("graphdef/view", mode="overview", nameScope=name_scope)
            focus = picture["boxes"][picture["focus"]]
            self.assertEqual((focus["kind"], focus["name"]), (kind, name))

    def test_explorer_gets_edges_findings_and_functions(self):
        data = self.client.open(GRAPH).request("graphdef/explorer")
        nodes = data["scopes"][0]["nodes"]
        described = [(name, data["types"][kind]["op"], *rest[:2]) for name, kind, *rest in nodes]
        self.assertEqual(described[3], ("end", "NoOp", 4, [2, -1, 4, -1]))
        self.assertEqual(described[4], ("gone", "(undefined)", 0, []))
        errors = [(m["node"], m["code"]) for m in data["marks"] if m["kind"] == "error"]
        self.assertEqual(errors, [("end", "unknown-input")])

    def test_explorer_maps_between_nodes_and_text(self):
        document = self.client.open(GRAPH.replace('"inner"', '"in$0ner"'))
        name = document.at_cursor("graphdef/nodeAt")
        self.assertEqual(name, {"graph": 0, "function": "f", "node": "inner"})
        for params, text in [(name, '"inner"'), ({"node": "gone"}, '"^gone"')]:
            found = document.request("graphdef/nodeRange", **params)
            self.assertEqual(document.text_of(found), text)
        self.assertIsNone(document.request("graphdef/nodeRange", node="inner"))

    def test_a_file_without_a_graph_has_no_picture(self):
        self.assertIsNone(self.client.open('item { id: 1 name: "cat" }').request("graphdef/view"))
        self.assertEqual(self.client.open("$0").at_cursor("graphdef/view")["boxes"], [])

    def test_refuses_bad_parameters(self):
        document = self.client.open(GRAPH)
        for params in [{"mode": "3d"}, {"depth": -1}, {"maxBoxes": "many"}]:
            with self.subTest(params), self.assertRaises(RpcError) as raised:
                document.request("graphdef/view", **params)
            self.assertEqual(raised.exception.code, -32602)


if __name__ == "__main__":
    unittest.main()
