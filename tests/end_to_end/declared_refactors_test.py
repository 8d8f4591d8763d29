"""The refactors that the server advertises, from which the editors derive their prompts."""

import unittest

from harness import FUNCTIONS, ProgramTest
from lsp_client import ROOT, RpcError


class DeclaredRefactors(ProgramTest):
    def setUp(self):
        super().setUp()
        self.client = self.start()
        declared = self.client.server_capabilities["experimental"]["refactors"]
        self.refactors = {refactor["name"]: refactor for refactor in declared}

    def execute(self, command, document, **members):
        argument = {"textDocument": document.id, **members}
        return self.client.execute(f"graphdef.edit.{command}", argument)

    def test_they_are_the_subcommands_of_edit(self):
        for name, refactor in self.refactors.items():
            for spelling in [name, *refactor["oldNames"]]:
                self.assertIn(refactor["summary"], self.call("edit", spelling, "--help").stdout)

    def test_their_commands_are_registered(self):
        registered = set(self.client.server_capabilities["executeCommandProvider"]["commands"])
        declared = {each for refactor in self.refactors.values() for each in refactor["commands"]}
        self.assertLessEqual(declared, registered)

    def test_an_editor_asks_for_every_required_argument(self):
        for name, refactor in self.refactors.items():
            for parameter in refactor["parameters"]:
                self.assertTrue(parameter["prompt"] or not parameter["required"], name)

    def test_a_client_may_apply_the_edits_itself_or_get_a_diff(self):
        document = self.client.open(FUNCTIONS)
        names = {"from": "negated", "to": "minus"}
        edits = self.execute("rename", document, apply=False, **names)["edits"]
        self.assertEqual(len(edits), FUNCTIONS.count('"negated"'))
        diff = self.execute("rename", document, diff=True, **names)["diff"]
        self.assertRegex(diff, r"\n\+.*minus")
        document.request("textDocument/foldingRange")  # any edit arrives before this reply
        self.assertEqual(document.text, FUNCTIONS)

    def test_a_choice_has_a_default_and_is_checked(self):
        document = self.client.open(FUNCTIONS)
        names = {"from": "negated", "to": "minus"}
        with self.assertRaisesRegex(RpcError, "`what` must be one of auto, node"):
            self.execute("rename", document, what="thing", **names)
        self.execute("rename", document, **names)
        self.assertEqual(document.text, FUNCTIONS.replace('"negated"', '"minus"'))

    def test_a_graph_argument_may_name_a_file(self):
        document = self.client.open(FUNCTIONS)
        argument = {"textDocument": document.id, "function": "negated"}
        text = self.client.execute("graphdef.functionBody", argument)["text"]
        body = {"uri": (self.folder / "body.pbtxt").as_uri()}
        with self.assertRaisesRegex(RpcError, "body.pbtxt: there is no such file"):
            self.execute("swapBody", document, function="negated", body=body)
        self.write("body.pbtxt", text.replace('"Neg"', '"Abs"'))
        self.execute("swapBody", document, function="negated", body=body)
        self.assertEqual(document.text, FUNCTIONS.replace('"Neg"', '"Abs"'))

    def test_a_refactor_with_a_warning_waits_for_the_user(self):
        training = (ROOT / "examples" / "training.pbtxt").read_text()
        for answer, typed, applied in [
            (None, False, False),
            ({"title": "Cancel"}, False, False),
            ({"title": "Apply"}, True, False),
            ({"title": "Apply"}, False, True),
        ]:
            document = self.client.open(training)
            self.execute("strip.unused-nodes", document)
            question = self.client.take(lambda m: m.get("method") == "window/showMessageRequest")
            self.assertIn('"probabilities"', question["params"]["message"])
            if typed:
                document.replace("node", " node")
            self.client.send(id=question["id"], result=answer)
            document.request("textDocument/foldingRange")  # any edit arrives before this reply
            self.assertEqual('"probabilities"' not in document.text, applied)


if __name__ == "__main__":
    unittest.main()
