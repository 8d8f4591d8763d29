"""Runs the program under caps on memory and time, which only runaway work can reach."""

import resource
import subprocess
import unittest

from lsp_client import SERVER

CPU_SECONDS = 60  # an unoptimised build needs a few for most cases
MEMORY = 1 << 30
STACK = 1 << 20


def apply_caps():
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_STACK, (STACK, STACK))


class CappedCase(unittest.TestCase):
    def run_on(self, text, command, status=0):
        """`command` is a list of words, or a string of them. The text is its last argument."""
        words = command.split() if isinstance(command, str) else command
        result = subprocess.run(
            [SERVER, *words, *(["-"] if text is not None else [])],
            input=text or "",
            text=True,
            capture_output=True,
            check=False,
            preexec_fn=apply_caps,
        )
        self.assertEqual(result.returncode, status, result.stderr[-2000:])
        return result
