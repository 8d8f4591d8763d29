"""`lint --format sarif` has what GitHub's code scanning requires."""

import json
import re
import unittest
from collections import Counter

from graph_text import node
from harness import BROKEN, CLEAN, ProgramTest


def line_hashes(text):
    """Computes `primaryLocationLineHash` for each line, straight from its definition."""
    text = re.sub(r"[ \t]", "", re.sub(r"\r\n?", "\n", text)) + "\uffff"
    units = memoryview((text + "\0" * 100).encode("utf-16-le")).cast("H")
    seen = Counter()
    for start in [0] + [index + 1 for index, unit in enumerate(units) if unit == ord("\n")]:
        value = sum(units[start + i] * 37 ** (99 - i) for i in range(100)) % 2**64
        seen[value] += 1
        yield f"{value:x}:{seen[value]}"


def place(result):
    return result["locations"][0]["physicalLocation"]


class SarifTest(ProgramTest):
    def lint(self, *paths, status=1):
        [run] = json.loads(self.call("lint", "--format=sarif", *paths, status=status).stdout)[
            "runs"
        ]
        return run

    def fingerprints(self, path, key):
        return [result["partialFingerprints"][key] for result in self.lint(path)["results"]]

    def test_every_rule_is_described_once_and_custom_rules_too(self):
        rule = '[[rule]]\ncode = "{}"\npattern = "{}"\nmessage = "{}"\nseverity = "error"\n'
        no_op = rule.format("no-op", "NoOp", "Drop it")
        self.write("a/graphdef-ls.toml", no_op + rule.format("long", "Abs", "{" * 999))
        self.write("b/graphdef-ls.toml", no_op + rule.format("blank", "Abs", ""))
        run = self.lint(self.write("a/g.pbtxt", CLEAN), self.write("b/g.pbtxt", CLEAN))
        rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
        self.assertEqual(len(rules), len(run["tool"]["driver"]["rules"]))
        self.assertLess({"cycle", "no-op", "long", "blank"}, rules.keys())
        self.assertEqual(rules["no-op"]["shortDescription"], {"text": "Drop it"})
        self.assertEqual(rules["no-op"]["defaultConfiguration"], {"level": "error"})
        for code, rule in rules.items():
            self.assertTrue(rule["help"]["text"], code)
            for key in ("shortDescription", "fullDescription"):
                self.assertIn(len(rule[key]["text"]), range(1, 1025), code)

    def test_a_binary_file_has_a_region_and_distinct_stable_fingerprints(self):
        text = node("a", inputs=["^x"]) + node("b", inputs=["^x"])
        path = self.binary("g.pb", text)
        region = {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 1}
        self.assertEqual(
            [place(each)["region"] for each in self.lint(path)["results"]], [region] * 2
        )
        before = self.fingerprints(path, "primaryLocationLineHash")
        self.assertEqual(len(set(before)), 2)
        self.binary("g.pb", CLEAN + text)
        self.assertEqual(self.fingerprints(path, "primaryLocationLineHash"), before)

    def test_the_line_hash_is_that_of_githubs_upload_action(self):
        self.assertEqual(list(line_hashes("")), ["c129715d7a2bc9a3:1"])  # as the action has it
        repeated = 'node {\n\tname: "N" op: "NoOp"\n  input: "^x" } # é€😀' + "." * 100 + "\n"
        text = (
            "\ufeff"
            + "".join(repeated.replace('"N"', f'"{name}"') for name in "abc")
            + node("d", "Typo")
        )
        for line_end in ("\n", "\r\n"):
            saved = text.replace("\n", line_end)
            results = self.lint(self.write("g.pbtxt", saved))["results"]
            hashes = list(line_hashes(saved))
            self.assertGreaterEqual(len(results), 5)
            self.assertEqual(
                [each["partialFingerprints"]["primaryLocationLineHash"] for each in results],
                [hashes[place(each)["region"]["startLine"] - 1] for each in results],
            )

    def test_findings_on_one_line_differ_and_survive_formatting(self):
        path = self.write("g.pbtxt", node("a", inputs=["^x", "^y", "^z"]))
        self.assertEqual(len(set(self.fingerprints(path, "primaryLocationLineHash"))), 3)
        before = self.fingerprints(path, "findingHash/v1")
        self.write("g.pbtxt", CLEAN + path.read_text().replace("input", "\n  input"))
        self.assertEqual(self.fingerprints(path, "findingHash/v1"), before)

    def test_a_path_is_resolved(self):
        self.write("models/g.pbtxt", BROKEN)
        (self.folder / "latest").symlink_to("models")
        for path in ("latest/g.pbtxt", "././models/../models//g.pbtxt"):
            [result] = self.lint(path)["results"]
            self.assertEqual(place(result)["artifactLocation"]["uri"], "models/g.pbtxt")


if __name__ == "__main__":
    unittest.main()
