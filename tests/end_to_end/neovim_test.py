"""Runs neovim/scenarios.lua in real headless Neovim, with the plugin and the built server.

Set GRAPHDEF_STEPS to a regular expression to run only the scenarios whose names match.
"""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import editor_tools
from binary_models import write_editor_models
from lsp_client import PATIENCE, ROOT, SERVER

NVIM = editor_tools.require("nvim", minimum=(0, 11))


class NeovimTest(unittest.TestCase):
    def test_scenarios(self):
        script = Path(__file__).parent / "neovim" / "scenarios.lua"
        with tempfile.TemporaryDirectory(prefix="graphs é ") as folder:
            write_editor_models(Path(folder))
            homes = {f"XDG_{kind}_HOME": folder for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
            result = subprocess.run(
                [NVIM, "--headless", "--clean", "-n", "-l", script, ROOT, SERVER],
                cwd=folder,
                env={**os.environ, **homes},
                capture_output=True,
                text=True,
                timeout=10 * PATIENCE,
                check=False,
            )
        output = result.stdout + result.stderr
        self.assertEqual(result.returncode, 0, output)
        self.assertIn("all scenarios passed", output)


if __name__ == "__main__":
    unittest.main()
