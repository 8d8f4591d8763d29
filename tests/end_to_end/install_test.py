"""Installs and packages the build, and uses the result from outside the checkout."""

import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from lsp_client import PATIENCE, SERVER, frame

BUILD = Path(SERVER).parent
BROKEN = b'node { name: "a" op: "NoOp" input: "^b" }'


class InstallTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, *command, stdin=b"", status=0):
        done = subprocess.run(
            command, cwd=self.folder, input=stdin, capture_output=True, timeout=PATIENCE
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout.decode()

    def package(self, generator, pattern):
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", ".")
        [package] = self.folder.glob(pattern)
        return package

    def check(self, prefix):
        self.assertTrue((prefix / "share/man/man1/graphdef-ls.1").read_text().startswith(".TH"))
        # Moved away from the rest, it can lean on no data file.
        program = shutil.move(prefix / "bin/graphdef-ls", self.folder / "graphdef-ls")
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

        completion = prefix / "share/bash-completion/completions/graphdef-ls"
        script = '. "$1"; COMP_WORDS=("$2" lin); COMP_CWORD=1; _graphdef_ls; echo "${COMPREPLY[@]}"'
        self.assertEqual(self.call("bash", "-c", script, "-", completion, program), "lint\n")

    def test_cmake_install(self):
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "prefix")
        self.check(self.folder / "prefix")

    def test_archive(self):
        archive = self.package("TGZ", "*.tar.gz")
        self.call("tar", "-xf", archive)
        self.check(self.folder / archive.name.removesuffix(".tar.gz"))

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "there is no dpkg-shlibdeps")
    def test_debian_package(self):
        package = self.package("DEB", "*.deb")
        dependencies = self.call("dpkg-deb", "--field", package, "Depends")
        self.assertIn("libc6", dependencies)
        self.assertNotIn("protobuf", dependencies)
        self.call("dpkg-deb", "--extract", package, "root")
        self.check(self.folder / "root" / "usr")


if __name__ == "__main__":
    unittest.main()
