"""A file is read as what it is, and an option that cannot apply to it is not ignored."""

import json
import re
import struct
import unittest

from harness import BROKEN, CLEAN, ROOT, ProgramTest, codes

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


def field(number, payload):
    """Encodes a length-delimited field."""
    payload = payload.encode() if isinstance(payload, str) else payload
    size, head = len(payload), bytes([number << 3 | 2])
    while size >= 0x80:
        head, size = head + bytes([size & 0x7F | 0x80]), size >> 7
    return head + bytes([size]) + payload


def record(data):
    def checked(part):
        crc = 0xFFFFFFFF
        for byte in part:
            crc ^= byte
            for _ in range(8):
                crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
        crc ^= 0xFFFFFFFF
        return part + struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)

    return checked(struct.pack("<Q", len(data))) + checked(data)


def events(*fields):
    wall_time = b"\x09" + struct.pack("<d", 1.7e9)
    return b"".join(record(wall_time + item) for item in [field(3, "brain.Event:2"), *fields])


def graph(name, op="NoOp"):
    return field(1, field(1, name) + field(2, op))


def op_def(name):
    return field(1, name) + field(3, field(1, "y") + b"\x18\x01")


class BinaryKinds(ProgramTest):
    def test_other_files_are_named(self):
        version = field(6, b"\x08\x01")
        for content, name in [
            (field(1, op_def("One")) + field(1, op_def("Two")), "OpList"),
            (field(1, op_def("One")), "OpList"),
            (field(1, op_def("__Internal")), "OpList"),
            (field(1, field(1, "Bare")), "OpList"),
            (field(1, field(1, "One")) + field(1, field(1, "Two")), "OpList"),
            (field(1, field(1, "One") + field(5, "A summary.")), "OpList"),
            (op_def("One"), "OpDef"),
            (field(1, "a") + field(2, "Relu") + field(3, "x"), "NodeDef"),
            (b"\x08\x01" + field(2, field(2, b"\x08\x01")) + field(4, b"\0" * 4), "TensorProto"),
            (b"\x08\x07\x10\x05\x18\x09\x20\x01\x28\x02" + version, "fingerprint"),
            (field(1, field(3, "root") + field(4, "_tf_keras_model") + version), "Keras metadata"),
            (b"\x08\x07" + field(7, field(1, field(4, "Relu"))), "ONNX"),
            (b"\x1c\0\0\0TFL3", "TensorFlow Lite"),
            (record(field(1, field(1, field(1, "label")))), "TFRecord"),
            (events(), "event file that holds no graph"),
        ]:
            with self.subTest(name):
                self.write("in/x.pb", content)
                self.assertIn(name, self.call("lint", "in/x.pb", status=2).stderr)
                self.assertIn(name, self.call("convert", "in/x.pb", "-", status=2).stderr)
                self.assertIn("Skipped 1 file", self.call("lint", "in").stderr)

    def test_a_function_with_only_a_signature_is_read(self):
        self.write("f.pb", field(1, op_def("__inference_f_1")))
        self.assertIn("signature {", self.call("convert", "f.pb", "-").stdout)
        self.write("f.pb", field(1, op_def("One")))
        self.assertIn("signature {", self.call("convert", "--kind=FunctionDef", "f.pb", "-").stdout)

    def test_a_node_without_an_op_is_read(self):
        for name, options in [("a", []), ("One", ["--kind=GraphDef"])]:
            self.write("g.pb", field(1, field(1, name)))
            self.assertIn("[missing-op]", self.call("lint", *options, "g.pb", status=1).stdout)

    def test_a_small_graph_with_unknown_fields_is_checked(self):
        unknown = b"\x78\x01" + field(14, "new") + field(13, "newer")
        in_node = field(1, field(1, "a") + field(2, "Noop") + unknown)
        for content in [graph("a", "Noop") + unknown, unknown + graph("a", "Noop"), in_node]:
            self.write("g.pb", content)
            self.assertEqual(self.codes("g.pb"), ["unknown-op"])

    def test_a_wrong_kind_names_the_file(self):
        for content, kind, actual in [
            (graph("a"), "SavedModel", "a binary GraphDef"),
            (b"\x08\x01" + field(2, field(2, graph("a"))), "GraphDef", "a binary SavedModel"),
            (field(1, op_def("One")) + field(1, op_def("Two")), "FunctionDef", "OpList"),
        ]:
            self.write("x.pb", content)
            self.assertIn(actual, self.call("lint", "--kind", kind, "x.pb", status=2).stderr)


class EventFiles(ProgramTest):
    def names(self, *arguments):
        found = json.loads(self.call("query", "--format=json", "_", *arguments).stdout)
        return [match["node"] for match in found]

    def test_the_graph_is_read(self):
        meta_graph = field(9, field(2, graph("meta")))
        tensor = field(8, field(8, field(4, field(2, graph("traced")))))
        trace = field(
            5, field(1, tensor + field(9, field(1, field(1, "graph_run_metadata_graph"))))
        )
        scalars = record(b"\x10\x01" + field(5, field(1, field(1, "loss" * 100)))) * 3000
        for content, name in [
            (events(field(4, graph("old")), field(4, graph("new")), meta_graph), "new"),
            (events(meta_graph), "meta"),
            (events(trace), "traced"),
            (events(field(4, graph("whole")), field(4, graph("cut")))[:-5], "whole"),
            (events() + scalars + events(field(4, graph("late"))), "late"),
        ]:
            self.write("log", content)
            self.assertEqual(self.names("log"), [name])
        self.write("log", events(field(4, graph("a")), field(4, graph("b")), meta_graph))
        self.assertEqual(self.names("--kind=MetaGraphDef", "log"), ["meta"])
        self.assertIn("of the 2 graphs", self.call("lint", "log").stderr)

    def test_damage_is_named(self):
        content = events(field(4, graph("abc")))
        for damaged, cause in [
            (content.replace(b"abc", b"abd"), "checksum"),
            (content[:-5], "cut"),
        ]:
            self.write("log", damaged)
            self.assertIn(cause, self.call("lint", "log", status=2).stderr)

    def test_it_is_never_rewritten(self):
        content = events(field(4, graph("a")))
        log = self.write("log", content)
        for target in [["-i"], ["-o", "log"]]:
            done = self.call("edit", "rename", "a", "b", "log", *target, status=2)
            self.assertIn("event file", done.stderr)
        self.assertEqual(log.read_bytes(), content)
        self.call("edit", "rename", "a", "b", "log", "-o", "out.pb")
        self.assertEqual((self.folder / "out.pb").read_bytes(), graph("b"))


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
        for option in ["--weights=w.pb", "--dialect=opencv", "--target=opencv@4.6", "--fetch=a"]:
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

    def test_functions_are_compared_by_every_element(self):
        def content(*values):
            data = struct.pack(f"<{len(values)}f", *values)
            return 'tensor_content: "' + "".join(f"\\{byte:03o}" for byte in data) + '"'

        ones = [1] * 1999
        listed = "float_val: 1 " * 1999
        long = "x" * 5000
        for dtype, first, second, differ in [
            ("DT_FLOAT", content(*ones, 1), content(*ones, 2), True),
            ("DT_FLOAT", listed + "float_val: 1", listed + "float_val: 2", True),
            ("DT_FLOAT", "float_val: 0", "float_val: -0.0", True),
            ("DT_INT64", f"int64_val: {2**60}", f"int64_val: {2**60 + 1}", True),
            ("DT_STRING", f'string_val: "{long}a"', f'string_val: "{long}b"', True),
            ("DT_VARIANT", 'variant_val { metadata: "a" }', 'variant_val { metadata: "b" }', True),
            ("DT_VARIANT", 'variant_val { metadata: "a" }', "variant_val { metadata: 'a' }", False),
            ("DT_FLOAT", content(*ones, 2), content(*ones, 2), False),
            ("DT_FLOAT", content(*ones, 2), listed + "float_val: 2", False),
            ("DT_FLOAT", content(*ones, 1), "float_val: 1", False),
            ("DT_FLOAT", "", "float_val: 0", False),
            ("DT_STRING", 'string_val: "a"', 'string_val: ["a", "a"]', False),
        ]:
            text = "".join(
                f'function {{ signature {{ name: "F" }} node_def {node} }}'
                for node in (constant("c", dtype, [2000], values) for values in (first, second))
            )
            self.write("f.pbtxt", text)
            self.binary("f.pb", text)
            for name in ["f.pbtxt", "f.pb"]:
                with self.subTest(name=name, first=first[-30:], second=second[-30:]):
                    found = self.codes(name, status=int(differ))
                    self.assertEqual(found, ["duplicate-function"] * differ)


class Editors(ProgramTest):
    def test_findings_follow_the_edits(self):
        document = self.start().open("# graphdef-ls: ignore-file cycle\n" + BROKEN)
        self.assertEqual(codes(document.diagnostics()), ["invalid-suppression"])
        document.replace("graphdef-ls: ignore-file cycle", "proto-message: SavedModel")
        (diagnostic,) = document.diagnostics()
        self.assertIn("the file is a GraphDef", diagnostic["message"])
        document.replace("SavedModel", "GraphDef")
        self.assertEqual(codes(document.diagnostics()), ["unknown-input"])

    def test_a_heredoc_is_reparsed_to_its_end(self):
        document = self.start().open(API_DEF)
        self.assertEqual(document.diagnostics(), [])
        document.replace("<<EOT", "<<EOF")
        self.assertEqual(codes(document.diagnostics()), ["syntax"])
        document.replace("EOT }", "EOF }")
        self.assertEqual(document.diagnostics(), [])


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
