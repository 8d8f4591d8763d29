"""The benchmark's graphs have the faults that they are meant to have, and no others."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from lsp_client import ROOT, SERVER

sys.path.append(str(ROOT / "tests"))
from benchmark.inputs.catalog import ODD_GRAPHS, Catalog  # noqa: E402

FAULTS = {
    "unknown-inputs": {"unknown-input"},
    "long-cycle": {"cycle"},
    "many-cycles": {"cycle"},
    "wide-callee": {"function-call"},
    # The training graph has no initialisers.
    "nodes-15k": {"uninitialized-state"},
    "distinct-100k": {"uninitialized-state"},
    "one-line": {"uninitialized-state"},
}


class BenchmarkInputsTest(unittest.TestCase):
    def test_findings(self):
        with tempfile.TemporaryDirectory() as folder:
            whole, small = Catalog(Path(folder), 1), Catalog(Path(folder), 0.002)
            paths = [whole.path("nodes-15k"), whole.path("1kb")]
            names = ("weights", "functions", "distinct-100k", "many-cycles", "many-suppressions")
            paths += [small.path(name) for name in (*names, *ODD_GRAPHS)]
            for path in [*paths, small.large_binary()]:
                with self.subTest(path.stem):
                    command = [SERVER, "lint", "--no-config", "--format", "json", path]
                    done = subprocess.run(command, capture_output=True, check=False)
                    codes = {finding["code"] for finding in json.loads(done.stdout)}
                    self.assertEqual(codes, FAULTS.get(path.stem, set()))


if __name__ == "__main__":
    unittest.main()
