"""The editors offer what the command line does, and their prompts offer the graph's names."""

import json
import re
import unittest

from harness import ProgramTest
from lsp_client import ROOT

EXTENSION = ROOT / "editors" / "vscode"
MANIFEST = json.loads((EXTENSION / "package.json").read_text())["contributes"]
TITLES = {
    each["command"].removeprefix("graphdef-ls."): each["title"].removesuffix("...")
    for each in MANIFEST["commands"]
}
CALLS = (EXTENSION / "test" / "graphs" / "calls.pbtxt").read_text()

# An editor edits the open file, knows its name, and uses the config file above it.
IMPLIED = {"--help", "--in-place", "--stdin-filename", "--config", "--no-config"}


class Palette(ProgramTest):
    def setUp(self):
        super().setUp()
        self.client = self.start()
        self.described = self.client.server_capabilities["experimental"]

    def words_after(self, *words):
        return self.call("complete", "--", *words).stdout.split()

    def options_of(self, *words):
        """The options of a command, except those that are implied or are settings."""
        settings = MANIFEST["configuration"]["properties"]
        return {
            option
            for option in set(self.words_after(*words, "--")) - IMPLIED
            if "graphdef." + re.sub(r"^--(no-)?", "", option) not in settings
        }

    def test_every_edit_is_in_the_palette_with_all_its_options(self):
        refactors = {each["name"]: each for each in self.described["refactors"]}
        sources = [
            EXTENSION / "src" / "commands" / "refactors.ts",
            ROOT / "editors" / "neovim" / "lua" / "graphdef" / "refactors.lua",
        ]
        common = set.intersection(
            *(set(re.findall(r'usage(?::| =) "(--[\w-]+)', path.read_text())) for path in sources)
        )
        self.assertEqual(set(self.words_after("edit", "")), set(refactors))
        for name, refactor in refactors.items():
            with self.subTest(name):
                self.assertIn(refactor["commands"][0].removeprefix("graphdef.edit."), TITLES.keys())
                offered = set(common)
                for parameter in refactor["parameters"]:
                    offered.add(parameter["usage"].split(" ")[0])
                    if parameter["type"] == "choices":
                        offered.update("--" + each["name"] for each in parameter["choices"])
                self.assertEqual(self.options_of("edit", name) - offered, set())

    def test_every_other_command_is_offered_with_all_its_options(self):
        described = {each["name"]: each for each in self.described["commandLine"]}
        elsewhere = {"complete", "man", "rules", "format", "lint", "edit", "inspect", "diff"}
        elsewhere.add("git-diff")  # Only git calls it.
        names = set(self.words_after("")) - elsewhere
        names.update(f"inspect {word}" for word in self.words_after("inspect", ""))
        self.assertEqual(names, set(described))
        for name, command in described.items():
            offered = {parameter["key"] for parameter in command["parameters"]}
            self.assertEqual(self.options_of(*name.split()) - offered, set(), name)

    def test_every_command_of_the_palette_has_a_step_in_the_editor_test(self):
        steps = "".join(path.read_text() for path in (EXTENSION / "test").glob("*_steps.ts"))
        untested = [title for title in TITLES.values() if f'{title}"' not in steps]
        self.assertEqual(untested, [])

    def names(self, kind, cursor, text=CALLS, **members):
        """Asks for names with the cursor before the last character of `cursor`."""
        before = text[: text.index(cursor) + len(cursor) - 1].split("\n")
        position = {"line": len(before) - 1, "character": len(before[-1])}
        params = {"textDocument": self.client.open(text).id, "position": position, "kind": kind}
        return self.client.request("graphdef/names", {**params, **members})

    def test_names_of_each_kind_and_the_one_at_the_cursor(self):
        nodes = ["result", "x", "gain", "call", "copy"]
        for kind, cursor, function, names, at_cursor in [
            ("nodes", 'op: "Neg', None, nodes, "result"),
            ("nodes", 'input: "copy', None, nodes, "copy"),
            ("nodes", 'op: "scale', None, nodes, "call"),
            ("nodes", 'op: "Mul', None, nodes, None),
            ("nodes", 'op: "Mul', "scale", ["product"], "product"),
            ("tensors", "library", None, [*nodes[:4], "call:1", "copy"], None),
            ("calls", 'op: "Neg', None, ["call"], None),
            ("inputs", 'name: "gain', None, ["x", "gain"], "gain"),
            ("functions", 'name: "call', None, ["scale"], "scale"),
            ("functions", 'op: "Mul', None, ["scale"], "scale"),
            ("functionInputs", 'name: "factor', "scale", ["value", "factor"], "factor"),
            ("functionOutputs", 'name: "spare', "scale", ["scaled", "spare"], "spare"),
        ]:
            with self.subTest(kind=kind, cursor=cursor):
                found = self.names(kind, cursor, function=function)
                self.assertEqual([each["name"] for each in found["names"]], names)
                self.assertEqual(found["atCursor"], at_cursor)
        self.assertEqual(self.names("inputShapes", "# A")["names"][0]["value"], "1,4")
        scopes = self.names("nameScopes", "NoOp", 'node { name: "a/b/c" op: "NoOp" }')
        self.assertEqual([each["name"] for each in scopes["names"]], ["a", "a/b"])
        self.assertEqual(scopes["atCursor"], "a/b")

    def test_a_bare_name_finds_its_node(self):
        document = self.client.open(CALLS.replace('"gain"', '"Neg"').replace('"copy"', '"a/copy"'))
        for pattern, expected in {
            "a/copy": ["a/copy"],
            "call:1": ["call"],
            "product": ["product"],
            "cop": ["a/copy"],
            "Neg": ["Neg", "result"],
            "Mul": ["product"],
            "Relu": [],
        }.items():
            argument = {"textDocument": document.id, "pattern": pattern}
            matches = self.client.execute("graphdef.query", argument)["matches"]
            self.assertEqual([match["node"] for match in matches], expected, pattern)


if __name__ == "__main__":
    unittest.main()
