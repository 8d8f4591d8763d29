"""Binary files: their large tensors stay in the file, and nothing shows that from outside."""

import random
import struct
import subprocess
import unittest

from harness import ProgramTest
from lsp_client import PATIENCE, SERVER

FLOAT, INT8, BOOL = 1, 6, 10
CONTENT, FLOAT_VAL, INT_VAL = 4, 5, 7
UNKNOWN = b"\x78\x01"  # field 15, which no TensorFlow message here has
NAN_WITH_PAYLOAD = b"\x01\x00\xc0\x7f"
# A file with this tensor is too large to be loaded whole.
WEIGHTS = random.Random(1).randbytes(2 << 20)


def varint(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def number(tag, value):
    return varint(tag << 3) + varint(value)


def field(tag, payload):
    return varint(tag << 3 | 2) + varint(len(payload)) + payload


def attr(key, value):
    return field(5, field(1, key) + field(2, value))


def node(name, op, rest=b"", device=b""):
    return field(1, field(1, name) + field(2, op) + (field(4, device) if device else b"") + rest)


def const(name, dtype, count, values, rest=b"", device=b""):
    tensor = number(1, dtype) + field(2, field(2, number(1, count))) + values
    attrs = attr(b"dtype", number(6, dtype)) + attr(b"value", field(8, tensor))
    return node(name, b"Const", attrs + rest, device)


def floats(count):
    return field(FLOAT_VAL, struct.pack(f"<{count}f", *(i / 7 for i in range(count))))


def weights(device=b"", rest=b""):
    large = const(b"w", FLOAT, len(WEIGHTS) // 4, field(CONTENT, WEIGHTS), rest, device)
    return large + const(b"list", FLOAT, 1000, floats(1000), device=device)


class SameAsTextTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write(
            "g.pb",
            weights()
            + const(b"short", FLOAT, 600, field(CONTENT, WEIGHTS[:2000]))
            + const(b"surplus", FLOAT, 5, floats(300))
            + const(b"both", FLOAT, 500, field(CONTENT, WEIGHTS[:2000]) + floats(300))
            + const(b"bools", BOOL, 5000, field(CONTENT, b"\x01" * 4999 + b"\x02"))
            + const(b"wide", INT8, 400, field(INT_VAL, b"\x01" * 200 + varint(300) * 200))
            + const(b"narrow", INT8, 400, field(INT_VAL, bytes(range(100)) * 4))
            + node(b"end", b"NoOp", field(3, b"^missing")),
        )
        self.call("convert", "g.pb", "g.pbtxt")

    def test_lint_gives_the_same_findings_at_the_same_positions(self):
        binary, text = (self.findings(name) for name in ("g.pb", "g.pbtxt"))
        nodes = [finding["node"] for finding in binary]
        self.assertEqual(nodes, ["short", "surplus", "both", "bools", "wide", "end"])
        self.assertEqual([each | {"path": "g.pbtxt", "binary": False} for each in binary], text)

    def test_inspect_shows_the_same_values(self):
        for name in ("w", "list", "short", "bools", "narrow"):
            binary, text = (
                self.call("inspect", "node", name, file).stdout for file in ("g.pb", "g.pbtxt")
            )
            self.assertIn("value=", binary.replace(" ", ""))
            self.assertEqual(binary, text)

    def test_text_output_has_every_value(self):
        for options in (["-o", "out.pbtxt"], ["--diff"]):
            outputs = []
            for name in ("g.pb", "g.pbtxt"):
                done = self.call("edit", "extract", "--outputs=w,list", name, *options)
                written = (self.folder / "out.pbtxt").read_text()
                outputs.append((done.stdout.replace(name, ""), written))
            self.assertTrue(outputs[0] == outputs[1], options)
            self.assertGreater(len(outputs[0][1]), len(WEIGHTS))

    def test_functions_are_compared_by_all_their_weights(self):
        def function(content):
            body = b"\x1a" + const(b"c", FLOAT, len(WEIGHTS) // 4, field(CONTENT, content))[1:]
            return field(1, field(1, field(1, b"f")) + body)

        for second, codes in ((WEIGHTS, []), (WEIGHTS[:-1] + b"x", ["duplicate-function"])):
            self.write("f.pb", node(b"a", b"NoOp") + field(2, function(WEIGHTS) + function(second)))
            self.assertEqual(self.codes("f.pb", status=len(codes)), codes)

    def test_a_function_body_has_every_value(self):
        body = b"\x1a" + const(b"c", FLOAT, 1000, floats(1000))[1:]
        function = field(1, field(1, b"f")) + body
        self.write("f.pb", node(b"a", b"NoOp") + field(2, field(1, function)))
        text = self.call("inspect", "function", "f", "--body", "f.pb").stdout
        self.assertEqual(text.count("float_val: "), 1000)
        newer = function.replace(field(2, b"Const"), UNKNOWN + field(2, b"Abs"))
        self.write("f.pb", node(b"a", b"NoOp") + field(2, field(1, newer)))
        done = self.call("inspect", "function", "f", "--body", "f.pb")
        self.assertIn("the unknown field 15 of NodeDef", done.stderr)
        self.assertNotIn("folded_", done.stdout)


class NothingIsLostTest(ProgramTest):
    def assert_bytes(self, path, expected):
        self.assertTrue(path.read_bytes() == expected, f"{path.name} has other bytes")

    def test_an_edit_copies_weights_unknown_fields_and_nan_payloads(self):
        def graph(device):
            odd = attr(b"_nan", b"\x25" + NAN_WITH_PAYLOAD) + UNKNOWN
            nan = const(b"nan", FLOAT, 1, field(FLOAT_VAL, NAN_WITH_PAYLOAD) + b"\xa0\x06\x01")
            return weights(device, UNKNOWN) + node(b"odd", b"NoOp", odd, device) + nan + UNKNOWN

        path = self.write("g.pb", graph(b"/cpu:0"))
        self.call("edit", "strip", "--devices", "g.pb", "-o", "out.pb")
        self.assert_bytes(self.folder / "out.pb", graph(b""))
        self.call("edit", "strip", "--devices", "g.pb", "--in-place")
        self.assert_bytes(path, graph(b""))

    def test_text_output_is_refused_only_if_it_would_lose_something(self):
        self.write("g.pb", weights(rest=UNKNOWN))
        done = self.call("edit", "rename", "w", "v", "g.pb", "-o", "out.pbtxt", status=2)
        self.assertIn("would be lost", done.stderr)
        self.assertFalse((self.folder / "out.pbtxt").exists())
        self.call("edit", "extract", "--outputs=list", "g.pb", "-o", "out.pbtxt")

    def test_an_unknown_field_takes_no_line(self):
        end = node(b"end", b"NoOp", field(3, b"^missing"))
        self.write("known.pb", weights() + end)
        self.write("newer.pb", weights(rest=UNKNOWN) + end)
        known, newer = (self.findings(name)[0]["line"] for name in ("known.pb", "newer.pb"))
        self.assertEqual(newer, known)

    def test_a_handle_in_a_text_file_is_an_error(self):
        text = "node { attr { value { tensor { tensor_content: folded_9_bytes_at_1_0 } } } }"
        self.write("g.pbtxt", text)
        self.assertIn("data in a binary file", self.findings("g.pbtxt")[0]["message"])
        self.call("convert", "g.pbtxt", "g.pb", status=2)

    def test_a_file_that_changes_while_it_is_copied_is_refused(self):
        def overwrite(file):
            file.write(bytes(len(WEIGHTS)))

        for change in (overwrite, lambda file: file.truncate(100)):
            path = self.write("g.pb", weights(b"/cpu:0"))
            command = [SERVER, "edit", "strip", "--devices", path]
            with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as edit:
                edit.stdout.read(1)  # The copy has begun, and now waits for room in the pipe.
                with path.open("r+b") as file:
                    change(file)
                errors = edit.communicate(timeout=PATIENCE)[1]
            self.assertEqual(edit.returncode, 2)
            self.assertIn(b"changed on disk", errors)


class BadInputTest(ProgramTest):
    def refusal(self, content):
        self.write("g.pb", content)
        return self.call("lint", "--kind=GraphDef", "g.pb", status=2).stderr

    def test_a_large_file_that_is_cut_short(self):
        self.write("g.pb", weights()[:-100])
        self.assertIn("cut short", self.call("lint", "g.pb", status=2).stderr)

    def test_a_claimed_size_is_not_believed(self):
        claim = b"\x0a" + varint(0x7FFFFFF0)
        self.assertIn("cut short", self.refusal(node(b"a", b"NoOp") + claim))
        self.assertIn("longer than the message", self.refusal(node(b"a", b"NoOp", claim)))

    def test_the_limit_on_nesting_is_named(self):
        def nested(depth, innermost=b""):
            for _ in range(depth - 2):
                innermost = field(2, innermost)  # FullTypeDef.args
            return node(b"a", b"NoOp", field(7, innermost))

        self.write("deep.pb", nested(100))
        self.call("lint", "deep.pb")
        self.write("deep.pb", nested(101))
        self.assertIn("more than 100 deep", self.call("lint", "deep.pb", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
