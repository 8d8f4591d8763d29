"""A large text is mapped and checked on several cores, with the findings that one core gives."""

import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from lsp_client import ROOT, SERVER

sys.path.append(str(ROOT / "tests"))
from benchmark.inputs.saved_model import saved_model  # noqa: E402
from benchmark.inputs.training import distinct_nodes  # noqa: E402

SLIPS = [
    ('input: "', 'input: "q'),
    ("DT_FLOAT", "DT_INT32"),
    ("size: ", "size: 7"),
    ('op: "', 'op: "X'),
    ('name: "', 'name: "é\\x41'),
    ("value {", "value "),
    ("attr {", "# graphdef-ls: ignore\nattr {"),
]


def damaged(text):
    chance = random.Random(1)
    for old, new in SLIPS * 6:
        at = chance.randrange(len(text))
        text = text[:at] + text[at:].replace(old, new, 1)
    return text.encode()


def lint(*arguments, text=None):
    command = [SERVER, "lint", "--no-config", "--format", "json", *arguments]
    done = subprocess.run(command, input=text, capture_output=True, check=False)
    return done.returncode, done.stdout


class ParallelTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.path = Path(folder.name) / "graph.pbtxt"

    def test_findings_depend_neither_on_the_cores_nor_on_mapping(self):
        for pieces in (distinct_nodes(3000), saved_model(20)):
            text = damaged("".join(pieces))
            self.assertGreater(len(text), 1 << 20)
            self.path.write_bytes(text)
            unmapped = lint("-j", "1", "--stdin-filename", self.path, "-", text=text)
            self.assertEqual(unmapped[0], 1)
            self.assertGreater(unmapped[1].count(b'"code"'), 10)
            for cores in ("1", "2", "8"):
                self.assertEqual(lint("-j", cores, self.path), unmapped)

    def test_many_findings_are_written_in_order(self):
        text = "".join(f'node {{ name: "n{i}" op: "Neg" input: "m{i}" }}\n' for i in range(15000))
        self.path.write_text(text)
        for form in ("text", "sarif"):
            alone = lint("-j", "1", "--format", form, self.path)
            self.assertGreaterEqual(alone[1].count(b"unknown-input"), 15000)
            self.assertTrue(lint("-j", "4", "--format", form, self.path) == alone)

    def test_a_binary_file_is_read_alike_on_any_cores(self):
        self.path.write_text("".join(distinct_nodes(4000)).replace("DT_INT32", "DT_BOOL"))
        binary = self.path.with_suffix(".pb")
        subprocess.run([SERVER, "convert", self.path, binary], check=True)
        self.assertGreater(binary.stat().st_size, 1 << 19)
        alone = lint("-j", "1", binary)
        self.assertEqual(alone[0], 1)
        self.assertTrue(lint("-j", "4", binary) == alone)

    def test_a_file_may_end_anywhere_at_the_end_of_a_page(self):
        for end in (
            b'node { name: "a',
            b'node { name: "a\\',
            b"node { nam",
            b"# c",
            b"node { x: 1",
        ):
            text = end.rjust(1 << 20, b"\n")
            self.path.write_bytes(text)
            self.assertEqual(lint(self.path), lint("--stdin-filename", self.path, "-", text=text))


if __name__ == "__main__":
    unittest.main()
