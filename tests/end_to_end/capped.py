"""Runs the program under caps on memory and time, which only runaway work can reach."""

import os
import resource

from harness import ProgramTest

CPU_SECONDS = 60  # an unoptimised build needs a few for most cases
MEMORY = 1 << 30
STACK = 1 << 20


def apply_caps():
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    # AddressSanitizer reserves terabytes, so scripts/sanitize gives it a cap of its own.
    if "max_allocation_size_mb" not in os.environ.get("ASAN_OPTIONS", ""):
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_STACK, (STACK, STACK))


class CappedTest(ProgramTest):
    def call(self, *arguments, **options):
        return super().call(*arguments, preexec_fn=apply_caps, **options)

    def run_on(self, text, command, status=0):
        return self.call(*command.split(), "-", stdin=text, status=status)
