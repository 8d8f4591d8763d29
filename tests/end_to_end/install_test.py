"""Installs and packages the build, and uses the result from outside the checkout."""

import os
import re
import shutil
import unittest
from pathlib import Path

from installed import InstalledCase
from lsp_client import SERVER

BUILD = Path(SERVER).parent

# Each prints what the shell offers for `graphdef-ls lin`. The script's path is the last argument.
COMPLETIONS = {
    "bash-completion/completions/graphdef-ls": [
        "bash",
        "-c",
        '. "$0"; COMP_WORDS=(graphdef-ls lin); COMP_CWORD=1; _graphdef_ls; echo "${COMPREPLY[@]}"',
    ],
    "zsh/site-functions/_graphdef-ls": [
        "zsh",
        "-fc",
        'compadd() { print ${(P)2} }; words=(graphdef-ls lin); CURRENT=2; . "$0"',
    ],
    "fish/vendor_completions.d/graphdef-ls.fish": [
        "fish",
        "-Nc",
        'source $argv[1]; complete --do-complete "graphdef-ls lin"',
    ],
}


class InstallTest(InstalledCase):
    def package(self, generator, pattern):
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", ".")
        [package] = self.folder.glob(pattern)
        return package

    def test_cmake_install(self):
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "prefix")
        self.check(self.folder / "prefix")

    def test_shell_completion(self):
        self.call("cmake", "--install", BUILD, "--prefix", self.folder)
        path = f"PATH={self.folder / 'bin'}:{os.environ['PATH']}"
        for script, shell in COMPLETIONS.items():
            with self.subTest(shell[0]):
                self.assertEqual(self.call("env", path, *shell, f"share/{script}"), "lint\n")

    def test_the_hooks_leave_excluded_files_alone(self):
        hooks = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()
        commands = re.findall("entry: graphdef-ls (.*)", hooks)
        self.assertEqual(len(commands), 2)
        (self.folder / "graphdef-ls.toml").write_text('exclude = ["old.pbtxt"]')
        (self.folder / "old.pbtxt").write_text("node{}")
        for command in commands:
            self.call(SERVER, *command.split(), "old.pbtxt")
        self.assertEqual((self.folder / "old.pbtxt").read_text(), "node{}")

    def test_archive(self):
        archive = self.package("TGZ", "*.tar.gz")
        self.call("tar", "-xf", archive)
        program = self.check(self.folder / archive.name.removesuffix(".tar.gz"))
        self.assertNotRegex(self.call("ldd", program), "protobuf|re2|fmt|hash")

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "there is no dpkg-shlibdeps")
    def test_debian_package(self):
        package = self.package("DEB", "*.deb")
        dependencies = self.call("dpkg-deb", "--field", package, "Depends")
        self.assertIn("libc6", dependencies)
        self.assertNotIn("protobuf", dependencies)
        self.call("dpkg-deb", "--extract", package, "root")
        self.check(self.folder / "root" / "usr")
        terms = self.folder / "root/usr/share/doc/graphdef-ls/licenses/libprotobuf"
        self.assertIn("Redistributions in binary form", terms.read_text())


if __name__ == "__main__":
    unittest.main()
