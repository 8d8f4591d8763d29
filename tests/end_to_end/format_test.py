"""The `format` command."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from lsp_client import SERVER

UNTIDY = b'node{name:"a"}\r\n'
TIDY = b'node { name: "a" }\r\n'


class FormatTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, data):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(data)
        return path

    def format(self, *arguments, stdin=b""):
        command = [Path(SERVER).resolve(), "format", *arguments]
        done = subprocess.run(
            command, input=stdin, capture_output=True, cwd=self.folder, check=False
        )
        return done.returncode, done.stdout, done.stderr.decode()

    def test_formats_a_folder_in_place(self):
        graph = self.write("models/modèle 1.PBTXT", UNTIDY)
        foreign = self.write("models/labels.pbtxt", b"item{id:1}")
        other = self.write("models/notes.txt", UNTIDY)
        tidy = self.write("models/tidy.pbtxt", TIDY)
        before = tidy.stat()
        self.assertEqual(self.format("models"), (0, b"", ""))
        self.assertEqual(
            [path.read_bytes() for path in (graph, foreign, other)],
            [TIDY, b"item { id: 1 }\n", UNTIDY],
        )
        self.assertEqual(tidy.stat().st_mtime_ns, before.st_mtime_ns)

    def test_check_lists_files_and_writes_nothing(self):
        untidy = self.write("a.pbtxt", UNTIDY)
        self.write("b.pbtxt", TIDY)
        self.assertEqual(self.format("--check", "a.pbtxt", "b.pbtxt"), (1, b"a.pbtxt\n", ""))
        self.assertEqual(untidy.read_bytes(), UNTIDY)
        self.assertEqual(self.format("--check", "b.pbtxt"), (0, b"", ""))

    def test_stdin_is_always_printed(self):
        for text in (UNTIDY, TIDY):
            self.assertEqual(self.format("-", stdin=text), (0, TIDY, ""))

    def test_a_broken_node_stays_and_is_reported(self):
        broken = b'node{name "b"}\r\n'
        path = self.write("a.pbtxt", UNTIDY + broken)
        status, _, errors = self.format("a.pbtxt")
        self.assertEqual((status, path.read_bytes()), (1, TIDY + broken))
        self.assertIn("a.pbtxt:2:6: error: ", errors)

    def test_what_is_not_text_is_refused_without_stopping_the_rest(self):
        refused = {"a.pb": b"\n\t\n\x01a\x12\x04NoOp", "b.pbtxt": UNTIDY.decode().encode("utf-16")}
        for name, data in refused.items():
            self.write(name, data)
        last = self.write("z.pbtxt", UNTIDY)
        status, _, errors = self.format(*refused, "missing.pbtxt", "z.pbtxt")
        self.assertEqual((status, last.read_bytes()), (2, TIDY))
        for cause in ("binary", "UTF-16", "missing.pbtxt"):
            self.assertIn(cause, errors)
        self.assertEqual({name: (self.folder / name).read_bytes() for name in refused}, refused)


if __name__ == "__main__":
    unittest.main()
