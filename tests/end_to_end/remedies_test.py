"""A finding's remedy: its help line in each output format, and its code action."""

import json
import re
import shlex
import unittest

from harness import ProgramTest, codes

FLOAT = 'attr { key: "T" value { type: DT_FLOAT } }'
X = """node {
  name: "x" op: "Placeholder"
  attr { key: "dtype" value { type: DT_FLOAT } }
  attr { key: "shape" value { shape { dim { size: 3 } } } }
}
"""


def neg(name, source="x", rest=""):
    return f'node {{ name: "{name}" op: "Neg" input: "{source}" {FLOAT} {rest} }}\n'


def colocated(name):
    return f'attr {{ key: "_class" value {{ list {{ s: "loc:@{name}" }} }} }}'


STALE = 'attr { key: "_output_shapes" value { list { shape { dim { size: 2 } } } } }'
FRAGMENT = neg("a", "left") + neg("b", "right")
# Each graph has one finding, whose remedy is the edit command beside it.
EDITS = [
    ("strip --colocations", X + neg("a", rest=colocated("gone"))),
    (
        "strip --colocations",
        X + neg("a", rest='device: "/cpu:0"') + neg("b", rest='device: "/gpu:0" ' + colocated("a")),
    ),
    ("strip --devices", X + neg("a", rest='device: "/gpu:1"') + neg("b", rest='device: "/gpu:2"')),
    ("strip --devices", X + neg("a", rest='device: "somewhere"')),
    ("strip --output-shapes", X + neg("a", rest=STALE)),
    ("fix-ref-ops", X + f'node {{ name: "a" op: "RefIdentity" input: "x" {FLOAT} }}\n'),
]


class HelpLines(ProgramTest):
    def test_the_command_that_it_names_removes_the_finding(self):
        for command, text in EDITS:
            with self.subTest(text):
                self.write("g.pbtxt", text)
                lint = ["--severity=training-leftover=error", "g.pbtxt"]
                [finding] = self.findings(*lint)
                named = re.search(r"`graphdef-ls edit (.*?)`", finding["help"])[1]
                self.assertEqual(named, command)
                self.call("edit", *shlex.split(named), "--in-place", "g.pbtxt")
                self.assertEqual(self.findings(*lint, status=0), [])

    def test_a_device_that_the_machine_lacks(self):
        self.write("g.pbtxt", X + neg("a", rest='device: "/gpu:0"'))
        [finding] = self.findings("--device=cpu", "g.pbtxt")
        self.assertIn("edit strip --devices", finding["help"])

    def test_an_op_that_a_target_lacks(self):
        self.write("g.pbtxt", X + f'node {{ name: "a" op: "Erfinv" input: "x" {FLOAT} }}')
        [finding] = self.findings("--target=tensorflow@1.14", "g.pbtxt")
        self.assertIn("edit retarget", finding["help"])

    def test_text_prints_it_once_and_other_formats_with_each_finding(self):
        self.write("g.pbtxt", FRAGMENT)
        for form, count in {"text": 1, "json": 2, "github": 2, "sarif": 2}.items():
            output = self.call("lint", f"--format={form}", "g.pbtxt", status=1).stdout
            self.assertEqual(output.count("another graph defines with --external"), count, form)

    def test_a_safe_fix_names_the_flag(self):
        self.write("g.pbtxt", X + neg("a", rest=FLOAT))
        [finding] = self.findings("g.pbtxt", status=0)
        self.assertIn("lint --fix", finding["help"])

    def test_every_command_and_option_that_a_rule_names_exists(self):
        options = self.call("lint", "--help").stdout
        for rule in json.loads(self.call("rules", "--format=json").stdout):
            for command in re.findall(r"`graphdef-ls ([^`]*)`", rule["help"]):
                words = [word for word in command.split() if word[0] != "-"]
                usage = self.call(*words, "--help").stdout
                for flag in re.findall(r"--[\w-]+", command):
                    self.assertIn(flag, usage, rule["code"])
            for flag in re.findall(r"--[\w-]+", re.sub("`.*?`", "", rule["help"])):
                self.assertIn(flag, options, rule["code"])


class CodeActions(ProgramTest):
    def setUp(self):
        super().setUp()
        self.client = self.start()

    def remedy(self, document):
        where = {"range": document.diagnostics()[0]["range"], "context": {"only": ["quickfix"]}}
        actions = document.request("textDocument/codeAction", **where)
        [action] = [each for each in actions if "command" in each]
        self.assertRegex(actions[-1]["title"], "^Suppress ")
        return action["command"]

    def test_an_edit_command_is_a_quick_fix(self):
        for _, text in EDITS:
            with self.subTest(text):
                document = self.client.open(text)
                self.client.request("workspace/executeCommand", self.remedy(document))
                self.assertEqual(document.diagnostics(), [])

    def test_a_finding_without_a_fix_shows_its_help(self):
        body = neg("a", "a:y:0").replace("node", "node_def", 1)
        [diagnostic] = self.client.open('signature { name: "f" } ' + body).diagnostics()
        self.assertIn("\nhelp: remove one of the inputs on the cycle", diagnostic["message"])

    def declare_external(self, name):
        document = self.client.open(FRAGMENT, self.write(name, FRAGMENT).as_uri())
        result = self.client.request("workspace/executeCommand", self.remedy(document))
        self.assertEqual(result, {"external": ["left", "right"]})
        self.assertEqual(codes(document.diagnostics()), [])
        self.assertEqual(self.codes(name, status=0), [])

    def test_external_inputs_go_into_a_new_config_file(self):
        self.declare_external('a "part".pbtxt')
        self.write("other.pbtxt", FRAGMENT)
        self.assertEqual(self.codes("other.pbtxt"), ["unknown-input"] * 2)

    def test_external_inputs_are_appended_to_the_config_file_above(self):
        before = '# Ours.\r\n[severity]\r\ncycle = "off"'
        config = self.write("graphdef-ls.toml", before)
        self.declare_external("parts/head.pbtxt")
        added = '[[override]]\r\nfiles = ["/parts/head.pbtxt"]\r\nexternal = ["left","right"]\r\n'
        self.assertEqual(config.read_bytes().decode(), before + "\r\n\r\n" + added)

    def test_a_config_file_that_cannot_take_an_override_is_left_alone(self):
        before = 'override = [{ files = ["x"], soft-placement = true }]\n'
        config = self.write("graphdef-ls.toml", before)
        document = self.client.open(FRAGMENT, self.write("g.pbtxt", FRAGMENT).as_uri())
        command = self.remedy(document)
        self.assert_refused(-32803, self.client.request, "workspace/executeCommand", command)
        self.assertEqual(config.read_text(), before)


if __name__ == "__main__":
    unittest.main()
