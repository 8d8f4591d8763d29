"""A file is read as what it is, and an option that cannot apply to it is not ignored."""

import json
import re
import unittest

from harness import BROKEN, CLEAN, ROOT, ProgramTest

API_DEF = """op {
  graph_op_name: "Scale"
  attr {
    name: "factor"
    description: <<END
The graph's "factor" } is a C:\\path // with
node { and a “signature”: version 2 # graphdef-ls: ignore cycle
END
  }
  summary: <<END_OF_THE_SUMMARY
END
END_OF_THE_SUMMARY
  description: <<EOT
EOT }
"""
NODE = 'name: "a" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }\n'
PIPELINE = "model { ssd { num_classes: 2 } }\ntrain_config { batch_size: 8 }\n"


def constant(name, dtype, dims, values):
    shape = " ".join(f"dim {{ size: {size} }}" for size in dims)
    return (
        f'{{ name: "{name}" op: "Const" attr {{ key: "dtype" value {{ type: {dtype} }} }} '
        f'attr {{ key: "value" value {{ tensor {{ dtype: {dtype} tensor_shape {{ {shape} }} '
        f"{values} }} }} }} }}\n"
    )


class TextKinds(ProgramTest):
    def test_other_messages_get_syntax_checks_only(self):
        for text in [
            NODE,
            'attr { key: "T" value { type: DT_FLOAT } } name: "a" op: "Relu"',
            'name: "Scale" input_arg { name: "x" } attr { name: "T" type: "type" }',
            'version: "1.2"',
            'version: 3 owner: "me"',
            'name: "zlib" library { path: "lib" } signature: "c2ln" node { id: 1 }',
            API_DEF,
            API_DEF.replace("\n", "\r\n"),
        ]:
            with self.subTest(text):
                done = self.call("lint", "-", stdin=text)
                self.assertIn("no findings. 1 file held no TensorFlow graph", done.stderr)

    def test_a_graph_is_still_a_graph(self):
        for text, code in [
            ('nod { name: "a" }\n' + CLEAN, "unknown-field"),
            ("version: 3\n" + BROKEN, "unknown-input"),
            ('attr { key: "a" value { b: true } } node_def { name: "a" }', "missing-op"),
        ]:
            with self.subTest(text):
                self.assertIn(code, [item["code"] for item in self.findings("-", stdin=text)])

    def test_format_keeps_a_heredoc(self):
        formatted = self.call("format", "-", stdin=API_DEF.replace("  attr", "attr")).stdout
        self.assertEqual(formatted, API_DEF.replace("EOT }", "EOT\n}"))

    def test_a_heredoc_in_a_graph_or_without_an_end_is_one_error(self):
        for text, message in [
            ('node { name: "a" op: "NoOp" device: <<END\n"/cpu:0\nEND\n}\n', "only in api_def"),
            ("op {\n  summary: <<END\nit's }\n  END\n}\n", 'no line starts with "END"'),
        ]:
            (finding,) = self.findings("-", stdin=text)
            self.assertIn(message, finding["message"])

    def test_a_wrong_kind_is_one_error_that_names_the_file(self):
        self.write("g.pbtxt", BROKEN)
        self.write("node.pbtxt", NODE)
        self.write("header.pbtxt", "# proto-message: tensorflow.SavedModel\n" + BROKEN)
        for arguments, actual in [
            (["--kind=SavedModel", "g.pbtxt"], "the file is a GraphDef"),
            (["--kind=GraphDef", "node.pbtxt"], "the file is a single NodeDef"),
            (["header.pbtxt"], "the file is a GraphDef"),
        ]:
            with self.subTest(arguments):
                (finding,) = self.findings(*arguments)
                self.assertIn(actual, finding["message"])
                self.assertIn(actual, self.call("inspect", "summary", *arguments, status=2).stderr)
                self.assertIn(actual, self.call("convert", *arguments, "o.pb", status=2).stderr)

    def test_folders_and_hooks_take_the_standard_names(self):
        names = ["a.txtpb", "b.textproto", "c.textpb", "d.pbtxt"]
        for name in names:
            self.write(f"graphs/{name}", BROKEN.replace("  ", "   "))
        paths = [f"graphs/{name}" for name in names]
        self.assertEqual([item["path"] for item in self.findings("graphs")], paths)
        self.assertEqual(self.call("format", "--check", "graphs", status=1).stdout.split(), paths)
        patterns = re.findall(r"files: (.*)", (ROOT / ".pre-commit-hooks.yaml").read_text())
        self.assertEqual([len([*filter(re.compile(p).search, names)]) for p in patterns], [4, 4])

    def test_a_trailing_slash_excludes_only_folders(self):
        self.write("graphdef-ls.toml", 'exclude = ["*/"]')
        self.write("g.pbtxt", BROKEN)
        self.write("old/g.pbtxt", BROKEN)
        self.write("old/graphdef-ls.toml", "")
        self.assertEqual([item["path"] for item in self.findings(".")], ["./g.pbtxt"])


class Options(ProgramTest):
    def setUp(self):
        super().setUp()
        self.binary("w.pb", "node " + constant("bias", "DT_FLOAT", [1], "float_val: 1"))
        self.net = (
            f"node {{ {NODE} }}\n"
            'node { name: "sum" op: "BiasAdd" input: "a" input: "bias" }\n'
            "versions { producer: 27 }\n"
        )

    def test_weights_apply_to_a_graph_with_versions(self):
        self.write("net.pbtxt", self.net)
        self.write("typo.pbtxt", self.net.replace('"bias"', '"bais"'))
        self.assertEqual(self.codes("--weights=w.pb", "net.pbtxt", status=0), [])
        self.assertEqual(self.codes("--weights=w.pb", "typo.pbtxt"), ["unknown-input"])
        self.write("graphdef-ls.toml", 'weights = "w.pb"')
        self.assertEqual(self.codes("net.pbtxt", status=0), [])
        self.assertEqual(self.codes("typo.pbtxt"), ["unknown-input"])

    def test_settings_still_leave_other_files_alone(self):
        self.write("graphdef-ls.toml", 'weights = "w.pb"\nfetch = ["sum"]\ndeny-warnings = true')
        self.write("pipeline.config", PIPELINE)
        self.write("tf.pbtxt", CLEAN + 'node { name: "p" op: "Placeholder" } versions {}')
        self.call("lint", "pipeline.config")
        found = [(item["severity"], item["code"]) for item in self.findings("tf.pbtxt")]
        self.assertEqual(found, [("info", "unknown-endpoint"), ("error", "missing-attr")])

    def test_unused_weights_are_remarked(self):
        self.write("g.pbtxt", CLEAN)
        self.write("meta.pbtxt", f"graph_def {{ {CLEAN} }}")
        for arguments in [["--dialect=tensorflow", "g.pbtxt"], ["meta.pbtxt"]]:
            done = self.call("lint", "--weights=w.pb", *arguments)
            self.assertIn("--weights was not used", done.stderr)

    def test_a_named_file_must_be_a_graph_for_options_about_graphs(self):
        self.write("nets/pipeline.pbtxt", PIPELINE)
        for option in ["--weights=w.pb", "--dialect=opencv", "--fetch=a"]:
            done = self.call("lint", option, "nets/pipeline.pbtxt", status=2)
            self.assertIn("not a TensorFlow graph, but a training config", done.stderr)
            self.call("lint", option, "nets")

    def test_a_fetch_must_exist(self):
        self.write("g.pbtxt", "node { " + NODE.replace('"a"', '"head/probs_1"') + "}")
        self.call("lint", "--fetch=head/probs_1,head/probs_1:0", "g.pbtxt")
        for fetch, message in [
            ("head/prbos_1", 'did you mean "head/probs_1"?'),
            ("probs", 'no node is named "probs"; did you mean "head/probs_1"?'),
            ("head/probs_1:1", "1 output"),
        ]:
            (finding,) = self.findings("--fetch", fetch, "g.pbtxt")
            self.assertIn(message, finding["message"])

    def test_a_suppression_may_name_a_rule_of_the_config_file(self):
        self.write("g.pbtxt", "# graphdef-ls: ignore-file[no-noop]\n" + CLEAN)
        self.assertEqual(self.codes("g.pbtxt", status=0), ["invalid-suppression"])
        self.write("graphdef-ls.toml", '[[rule]]\ncode="no-noop"\npattern="NoOp"\nmessage="no"')
        self.assertEqual(self.codes("g.pbtxt", status=0), [])


class Tensors(ProgramTest):
    def test_rank_is_at_most_254(self):
        self.call("lint", "-", stdin="node " + constant("c", "DT_FLOAT", [1] * 254, ""))
        (finding,) = self.findings("-", stdin="node " + constant("c", "DT_FLOAT", [1] * 255, ""))
        self.assertEqual((finding["severity"], finding["code"]), ("error", "invalid-tensor"))


class Logs(ProgramTest):
    def test_a_pasted_log_reads_like_the_original(self):
        self.write("g.pbtxt", CLEAN)
        for log in [
            "[[{{node\u00a0start}}]]",
            "Detected\u202fat\u202fnode\u202f\u2018start\u2019 defined at",
            "{{node \u00a0st\u200bart}}",
            "{{node\r\n    start}}",
            "Node&nbsp;&#39;start&#39;",
            '{"error": "{{node\\u00a0start}}"}',
            "{{node \x1b[1;31mstart\x1b[0m}}",
        ]:
            with self.subTest(log):
                done = self.call("locate", "--format=json", "g.pbtxt", stdin=log)
                self.assertEqual([place["node"] for place in json.loads(done.stdout)], ["start"])


if __name__ == "__main__":
    unittest.main()
