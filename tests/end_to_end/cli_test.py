"""Runs lint, rules and convert as a user or a CI job would."""

import json
import os
import re
import unittest

from graph_text import node
from harness import BROKEN, CLEAN, ProgramTest
from lsp_client import ROOT

FLOAT = 'attr { key: "T" value { type: DT_FLOAT } }'
PLACEHOLDER = (
    'node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }\n'
)
MISORDERED = (
    CLEAN + PLACEHOLDER + f'node {{ name: "y" op: "Neg" input: "^start" input: "x" {FLOAT} }}\n'
)
WARNED = "\ufeff" + CLEAN


class UsageTest(ProgramTest):
    def test_bad_usage_names_the_mistake(self):
        for arguments, message in [
            (["lnit"], 'did you mean "lint"'),
            (["lint"], "PATH is missing"),
            (["lint", "--fromat=json", "g"], 'did you mean "--format"'),
            (["lint", "--format=xml", "g"], "text, json, sarif, github"),
            (["lint", "g", "--ops"], "--ops needs a value"),
            (["lint", "--fix=no", "g"], "--fix takes no value"),
            (["lint", "--kind=Graph", "g"], "GraphDef"),
            (["lint", "--jobs=many", "g"], "whole number"),
            (["lint", "--severity=cycel=off", "g"], 'did you mean "cycle"'),
            (["lint", "--no-builtin-ops", "g"], "no op list"),
            (["convert", "a", "b", "c"], '"c" is one argument too many'),
            (["inspect"], "Commands:"),
            (["rules", "cycel"], 'did you mean "cycle"'),
        ]:
            with self.subTest(arguments):
                done = self.call(*arguments, status=2)
                self.assertIn(message, done.stderr)
                self.assertEqual(done.stdout, "")

    def test_every_command_has_help_and_is_in_the_man_page(self):
        man_page = self.call("man").stdout.replace("\\-", "-")
        pending = [[]]
        while pending:
            words = pending.pop()
            text = self.call(*words, "--help").stdout
            self.assertIn(" ".join(["Usage: graphdef-ls", *words]), text)
            if "\nCommands:\n" in text:
                following = self.call("complete", "--", *words, "").stdout.split()
                self.assertTrue(following)
                pending += [[*words, word] for word in following]
            else:
                self.assertIn(".SS \\&" + " ".join(words), man_page)

    def test_completion_offers_options_and_their_values(self):
        self.assertEqual(self.call("complete", "--", "lint", "--form").stdout, "--format\n")
        self.assertEqual(self.call("complete", "--", "lint", "--format", "s").stdout, "sarif\n")

    def test_the_extension_has_the_programs_version(self):
        for name in ("package.json", "package-lock.json"):
            manifest = json.loads((ROOT / "editors" / "vscode" / name).read_text())
            self.assertEqual(manifest["version"], self.call("--version").stdout.split()[1], name)

    def test_version_names_tensorflow(self):
        self.assertRegex(self.call("--version").stdout, r"^graphdef-ls \d.*TensorFlow \d+\.\d+")


class FormatTest(ProgramTest):
    def test_text_underlines_the_range(self):
        self.write("g.pbtxt", BROKEN.replace("\n", "\r\n").replace("  ", "\t"))
        done = self.call("lint", "g.pbtxt", status=1)
        heading, source, underline = done.stdout.splitlines()[:3]
        self.assertRegex(heading, r"^g\.pbtxt:8:9: error: .* \[unknown-input\]$")
        self.assertEqual(source, '    8 |   input: "^strat"')
        self.assertEqual(underline, "      |          ^~~~~~~~")
        self.assertIn("1 error", done.stderr)
        self.assertIn("\x1b[", self.call("lint", "--color=always", "g.pbtxt", status=1).stdout)

    def test_json_counts_characters(self):
        text = 'node { name: "a" op: "NoOp" attr { key: "_é" value { s: "😀" } } input: "^b" }'
        [finding] = self.findings("--stdin-filename", 'a "b".pbtxt', "-", stdin=text)
        column = text.index('"^b"') + 1
        expected = {"path": 'a "b".pbtxt', "line": 1, "column": column, "end_line": 1}
        expected |= {"end_column": column + 4, "severity": "error", "code": "unknown-input"}
        expected |= {"node": "a", "function": None, "binary": False}
        self.assertEqual({key: finding[key] for key in expected}, expected)
        self.assertEqual(self.findings("-", stdin=CLEAN, status=0), [])

    def test_sarif_holds_results_rules_and_failures(self):
        self.write("a b.pbtxt", CLEAN + BROKEN)
        log = json.loads(self.call("lint", "--format=sarif", "a b.pbtxt", "gone", status=2).stdout)
        [run] = log["runs"]
        duplicate, unknown = run["results"]
        place = unknown["locations"][0]["physicalLocation"]
        self.assertEqual(place["artifactLocation"]["uri"], "a%20b.pbtxt")
        self.assertEqual(place["region"]["startLine"], 12)
        self.assertEqual(len(duplicate["relatedLocations"]), 1)
        self.assertIn(unknown["ruleId"], [rule["id"] for rule in run["tool"]["driver"]["rules"]])
        self.assertFalse(run["invocations"][0]["executionSuccessful"])


class FilesTest(ProgramTest):
    def test_folders_come_in_a_stable_order(self):
        names = sorted(f"d{n % 3}/g {n}é.PBTXT" for n in range(30))
        for name in [*names, ".git/g.pbtxt", "notes.txt"]:
            self.write(name, BROKEN)
        self.write("labels.pbtxt", "item { id: 1 }")
        self.write("icon.png.meta", "fileFormatVersion: 2\nguid: 0a1b\n")
        self.write("fingerprint.pb", b"\x08\x07\x10\x05\x18\x09")
        paths = [finding["path"] for finding in self.findings("--jobs=4", ".")]
        self.assertEqual(paths, [f"./{name}" for name in names])
        summary = self.call("lint", ".", status=1).stderr
        self.assertRegex(summary, "Checked 31 files: 30 errors. 1 file held no .* Skipped 2 files")

    def test_an_empty_file_is_valid_but_remarked_on(self):
        self.write("g.pb", "")
        self.assertIn("g.pb: note: it is empty", self.call("lint", "g.pb").stderr)
        self.assertEqual(self.call("convert", "g.pb", "-").stdout, "")

    def test_binary_files_are_reported_by_name(self):
        self.binary("model/saved_model.pb", f"meta_graphs {{ graph_def {{ {BROKEN} }} }}")
        output = self.call("lint", "model", status=1).stdout
        self.assertRegex(output, r'^model/saved_model\.pb: node "end": error: ')
        self.assertIn("meta_graphs {", self.call("convert", "model", "-").stdout)
        self.binary("g.pbtxt", CLEAN)
        self.assertIn("this is a binary GraphDef", self.call("lint", "g.pbtxt").stderr)

    def test_convert_loses_nothing_or_writes_nothing(self):
        original = self.binary("g.pb", BROKEN).read_bytes()
        self.call("convert", "g.pb", "g.pbtxt")
        self.assertEqual((self.folder / "g.pbtxt").read_text(), BROKEN)
        for name in ("h.pbtxt", "H.TXTPB"):
            self.assertIn("text already", self.call("convert", "g.pbtxt", name, status=2).stderr)

        self.write("new.pb", original + b"\x78\x01")
        self.assertIn(
            "unknown field 15", self.call("convert", "new.pb", "g.pbtxt", status=2).stderr
        )
        self.assertEqual((self.folder / "g.pbtxt").read_text(), BROKEN)
        self.assertEqual(self.codes("new.pb"), ["unknown-input"])

    def test_convert_names_a_foreign_file_and_is_quiet_about_repeated_keys(self):
        self.write("pipe.pbtxt", 'node { calculator: "A" }')
        refusal = self.call("convert", "pipe.pbtxt", "pipe.pb", status=2).stderr
        self.assertIn("not a TensorFlow graph", refusal)

        self.write("twice.pbtxt", 'node { name: "a" op: "NoOp"' + ' attr { key: "_a" }' * 2 + "}")
        self.assertEqual(self.call("convert", "twice.pbtxt", "twice.pb").stderr, "")


class FixTest(ProgramTest):
    def test_keeps_the_link_the_mode_and_the_line_ends(self):
        real = self.write("real.txt", ("\ufeff" + MISORDERED).replace("\n", "\r\n"))
        real.chmod(0o640)
        (self.folder / "g.pbtxt").symlink_to("real.txt")
        self.assertIn("Fixed 2 findings", self.call("lint", "--fix", "g.pbtxt").stderr)
        fixed = MISORDERED.replace('"^start" input: "x"', '"x" input: "^start"')
        self.assertEqual(real.read_bytes().decode(), fixed.replace("\n", "\r\n"))
        self.assertEqual(real.stat().st_mode & 0o777, 0o640)
        self.assertEqual(sorted(os.listdir(self.folder)), ["g.pbtxt", "real.txt"])

    def test_leaves_a_guess_alone(self):
        done = self.call("lint", "--fix", "-", stdin=BROKEN, status=1)
        self.assertEqual(done.stdout, BROKEN)
        self.assertIn("[unknown-input]", done.stderr)

    def test_says_why_it_left_a_comment(self):
        done = self.call("lint", "--fix", "-", stdin='// a\n// 5" wide\n', status=1)
        self.assertEqual(done.stdout, '# a\n// 5" wide\n')
        self.assertIn("-:2:1: note: this is not fixed automatically", done.stderr)

    def test_leaves_the_rest_of_a_string_that_is_closed_too_early(self):
        for value in ['"gs:"//bucket/x', "'gs:'//bucket/x", '"a/b"//c']:
            text = f'path: "a"// comment\npath: {value}\n'
            done = self.call("lint", "--fix", "-", stdin=text, status=1)
            self.assertEqual(done.stdout, text.replace("// comment", "# comment"))

    def test_keeps_the_lines_of_a_comment_together(self):
        def graph(*lines):
            return CLEAN + PLACEHOLDER + 'node {\n  name: "y" op: "Neg"\n' + "".join(lines) + "}\n"

        dtype = f"  {FLOAT}\n"
        control = '  input: "^start"  # first line,\n                   # second line\n'
        data = '  # above\n  input: "x"\n'
        suppressed = '    # graphdef-ls: ignore[unknown-input]\n  input: "outside"\n'
        for last in [data, suppressed]:
            done = self.call("lint", "--fix", "-", stdin=graph(dtype, control, last))
            self.assertEqual(done.stdout, graph(dtype, last, control))
        done = self.call("lint", "--fix", "-", stdin=graph(data, control))
        self.assertIn(control + "  attr {", done.stdout)

    def test_says_what_it_left_undone(self):
        text = PLACEHOLDER.replace('"x"', '"n0"')
        chain = "".join(node(f"n{i + 1}", "IdentityN", [f"n{i}"]) for i in range(40))
        done = self.call("lint", "--fix", "-", stdin=text + chain, status=1)
        self.assertIn("limit of rounds", done.stderr)
        self.assertNotIn("limit", self.call("lint", "--fix", "-", stdin=done.stdout).stderr)

        text += node("a", "Neg", ["n0"]) + node("b", "LoopCond", ["a"])
        done = self.call("lint", "--fix", "-", stdin=text, status=1)
        self.assertEqual(done.stdout, text)
        self.assertRegex(done.stderr, r"missing-attr were not applied.*\[type-mismatch\]")

    def test_keeps_a_binary_file_binary_and_whole(self):
        path = self.binary("g.pb", MISORDERED)
        newer = path.read_bytes() + b"\x78\x01"
        self.call("lint", "--fix", "g.pb")
        self.assertRegex(self.call("convert", "g.pb", "-").stdout, r'"x"\s+input: "\^start"')
        fixed = path.read_bytes()
        path.write_bytes(newer)
        self.call("lint", "--fix", "g.pb")
        self.assertEqual(path.read_bytes(), fixed + b"\x78\x01")


class SettingsTest(ProgramTest):
    def test_options_reach_the_rules(self):
        self.write("broken.pbtxt", BROKEN)
        self.assertEqual(self.codes("--external=a,strat", "broken.pbtxt", status=0), [])
        self.assertEqual(self.codes("--kind=foreign", "broken.pbtxt", status=0), [])
        self.call("lint", "--severity=unknown-input=info", "broken.pbtxt")
        self.write("warned.pbtxt", WARNED)
        self.call("lint", "warned.pbtxt")
        self.call("lint", "--deny-warnings", "warned.pbtxt", status=1)

    def test_op_lists_add_to_the_built_in_ops_or_replace_them(self):
        self.write("g.pbtxt", CLEAN + 'node { name: "m" op: "Mine" }')
        self.write("ops.pbtxt", 'op { name: "Mine" }')
        self.write("ops.pb", b"\n\x06\n\x04Mine")
        self.assertEqual([f["node"] for f in self.findings("g.pbtxt")], ["m"])
        for ops in ("ops.pbtxt", "ops.pb"):
            self.assertEqual(self.codes("--ops", ops, "g.pbtxt", status=0), [])
        findings = self.findings("--ops=ops.pb", "--no-builtin-ops", "g.pbtxt")
        self.assertEqual([f["node"] for f in findings], ["start"])

    def test_weights_resolve_the_inputs_of_an_opencv_graph(self):
        tensor = "tensor { dtype: DT_FLOAT float_val: 1 }"
        self.binary(
            "w.pb",
            f'node {{ name: "bias" op: "Const" attr {{ key: "value" value {{ {tensor} }} }} }}',
        )
        graph = PLACEHOLDER + 'node { name: "y" op: "BiasAdd" input: "x" input: "%s" }'
        options = ["--dialect=opencv", "--weights=w.pb", "-"]
        self.assertEqual(self.findings(*options, stdin=graph % "bias", status=0), [])
        [finding] = self.findings(*options, stdin=graph % "bais")
        self.assertIn('"bias"', finding["message"])

    def test_config_file(self):
        self.write(
            "graphdef-ls.toml",
            """
            exclude = ["old"]
            [[override]]
            files = ["parts/*.pbtxt"]
            external = ["strat"]
            [[rule]]
            code = "no-neg"
            pattern = "Neg"
            message = "the device has no Neg"
            severity = "error"
            """,
        )
        self.write("old/g.pbtxt", BROKEN)
        self.write("parts/g.pbtxt", BROKEN)
        self.write("own.pbtxt", MISORDERED.replace('input: "^start"', ""))
        [finding] = self.findings(".")
        self.assertEqual((finding["code"], finding["node"]), ("no-neg", "y"))
        self.assertEqual(self.codes("old/g.pbtxt"), ["unknown-input"])
        self.assertEqual(self.codes("--force-exclude", "old/g.pbtxt", status=0), [])
        self.assertEqual(self.codes("--no-config", "."), ["unknown-input"] * 2)

    def test_a_mistake_in_the_config_file_is_reported_once(self):
        self.write("graphdef-ls.toml", '\ndialekt = "opencv"')
        self.write("a.pbtxt", CLEAN)
        self.write("b.pbtxt", CLEAN)
        [message] = self.call("lint", ".", status=2).stderr.splitlines()
        self.assertRegex(message, r'graphdef-ls\.toml:2:1: .* did you mean "dialect"')

    def test_the_documented_config_files_are_valid(self):
        self.write("detector.pbtxt", PLACEHOLDER)
        self.write("custom_ops.pbtxt", 'op { name: "Mine" }')
        self.binary("detector.pb", CLEAN)
        samples = [
            sample
            for page in ("configuration.md", "opencv.md")
            for sample in re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)
        ]
        self.assertTrue(samples)
        for sample in samples:
            self.write("graphdef-ls.toml", sample)
            self.call("lint", "detector.pbtxt")


class RulesTest(ProgramTest):
    def test_lists_and_explains(self):
        rules = json.loads(self.call("rules", "--format=json").stdout)
        listed = [line.split()[0] for line in self.call("rules").stdout.splitlines()]
        self.assertEqual(listed, [rule["code"] for rule in rules])
        cycle = rules[listed.index("cycle")]
        self.assertIn(cycle["example"].strip(), self.call("rules", "cycle").stdout)

    def test_the_reference_is_current(self):
        is_current = (ROOT / "docs" / "rules.md").read_text() == self.call(
            "rules", "--format=markdown"
        ).stdout
        self.assertTrue(is_current, "docs/rules.md is stale: run scripts/update-rules")


if __name__ == "__main__":
    unittest.main()
