"""Uses an installed graphdef-ls from outside the checkout."""

import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from lsp_client import PATIENCE, frame

BROKEN = b'node { name: "a" op: "NoOp" input: "^b" }'


class InstalledCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, *command, stdin=b"", status=0, timeout=PATIENCE):
        done = subprocess.run(
            command, cwd=self.folder, input=stdin, capture_output=True, timeout=timeout
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout.decode()

    def check(self, prefix):
        self.assertTrue((prefix / "share/man/man1/graphdef-ls.1").read_text().startswith(".TH"))
        # Moved away from the rest, it can lean on no data file.
        program = shutil.move(prefix / "bin/graphdef-ls", self.folder / "graphdef-ls")
        self.assertRegex(self.call(program, "--version"), r"TensorFlow 2\.\d+")
        self.assertIn("[unknown-input]", self.call(program, "lint", "-", stdin=BROKEN, status=1))

        document = {"uri": "untitled:g", "version": 1, "text": BROKEN.decode()}
        messages = [
            {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
            {"method": "initialized", "params": {}},
            {"method": "textDocument/didOpen", "params": {"textDocument": document}},
            {
                "id": 2,
                "method": "textDocument/hover",
                "params": {"textDocument": document, "position": {"line": 0, "character": 14}},
            },
            {"id": 3, "method": "shutdown"},
            {"method": "exit"},
        ]
        frames = b"".join(frame(json.dumps({"jsonrpc": "2.0", **m}).encode()) for m in messages)
        self.assertIn("NoOp", self.call(program, "--stdio", stdin=frames))
        return program
