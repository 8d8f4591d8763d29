"""Builds the small model folders that the tests of `lint`, `inspect` and the server damage."""

import json
import struct
import sys

from harness import ProgramTest
from lsp_client import ROOT

sys.path.append(str(ROOT / "tests"))
from benchmark.inputs.checkpoint import Stored, meta_graph, write_checkpoint  # noqa: E402

RECORDED = ROOT / "tests" / "end_to_end" / "recorded"
INDEX = "model/variables/variables.index"
SHARD = "model/variables/variables.data-00000-of-00001"
LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"


def floats(*values, shape=None, shard=0):
    return Stored(shape or (len(values),), struct.pack(f"<{len(values)}f", *values), shard=shard)


WEIGHTS = {"bias": floats(-1, 2.5), "kernel": floats(1, 2, 3, 4, 5, 6, shape=(3, 2))}


class FolderTest(ProgramTest):
    def saved_model(self, graph=None, stored=WEIGHTS, shards=1):
        write_checkpoint(self.folder / "model/variables/variables", stored, shards)
        text = f"meta_graphs {{\n{graph or meta_graph(WEIGHTS)}}}\n"
        return self.write("model/saved_model.pbtxt", text)

    def training_checkpoint(self, prefix, stored=WEIGHTS):
        write_checkpoint(self.folder / prefix, stored)
        self.binary(f"{prefix}.meta", meta_graph(WEIGHTS))

    def recorded_checkpoint(self, prefix):
        """Writes the checkpoint that TensorFlow wrote, with strings, slices and a variant."""
        for suffix, digits in json.loads((RECORDED / "encodings.json").read_text()).items():
            self.write(prefix + suffix, bytes.fromhex(digits))

    def flip(self, name, offset):
        content = bytearray((self.folder / name).read_bytes())
        content[offset] ^= 0x10
        self.write(name, bytes(content))

    def assert_finding(self, code, words, *arguments, severity="error"):
        status = 1 if severity == "error" else 0
        (finding,) = self.findings(*(arguments or ["model"]), status=status)
        self.assertEqual((finding["code"], finding["severity"]), (code, severity))
        self.assertIn(words, finding["message"])
        return finding

    def assert_clean(self, *arguments):
        self.assertEqual(self.findings(*(arguments or ["model"]), status=0), [])
