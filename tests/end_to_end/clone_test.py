"""Builds and installs the last commit from a clone, as docs/install.md says."""

import os
import shutil
import unittest
from pathlib import Path

from installed import InstalledCase

CHECKOUT = Path(__file__).resolve().parents[2]


class CloneTest(InstalledCase):
    def test_the_installed_program_outlives_the_clone(self):
        source, build = "mes modèles", "mes modèles/build"
        self.call("git", "clone", "--depth=1", CHECKOUT.as_uri(), source)
        # Unoptimised, which halves the wait.
        options = ["-DGRAPHDEF_TESTS=OFF", "-DCMAKE_CXX_FLAGS_RELEASE=-O0"]
        self.call("cmake", "-S", source, "-B", build, *options)
        self.call("cmake", "--build", build, "--parallel", str(os.cpu_count()), timeout=1400)
        self.call("cmake", "--install", build, "--prefix", self.folder / "prefix")
        shutil.rmtree(self.folder / source)
        self.check(self.folder / "prefix")


if __name__ == "__main__":
    unittest.main()
