"""Records which ops the OpenCV of this Python can make a layer of.

Usage: python scripts/export_opencv.py core/opencv/data/layers.txt

The file has one line for each release: its version, then its ops. An op ends in `*` if its layer
cannot be made without attrs or constants. Other releases' lines are kept.
"""

from __future__ import annotations

import os
import re
import sys
import traceback
from pathlib import Path

import cv2
import numpy as np

ROOT = Path(__file__).resolve().parents[1]
PRESENT, NEEDS_MORE, ABSENT = 0, 3, 4


def candidates() -> set[str]:
    """Returns TensorFlow's ops, and every word in OpenCV's library that could name a layer."""
    ops = (ROOT / "core/schema/data/ops.pbtxt").read_text(encoding="utf-8")
    names = set(re.findall(r'^op \{ name: "(\w+)"', ops, re.M))
    # OpenCV cannot list its layers, so their names are looked for in the library that is loaded.
    maps = Path("/proc/self/maps").read_text(encoding="utf-8")
    for library in set(re.findall(r"/.*(?:libopencv_dnn\.|/cv2\.).*", maps)):
        data = Path(library).read_bytes()
        words = re.findall(rb"(?<![\x20-\x7e])[A-Za-z0-9]{2,32}(?=\0)", data)
        # The compiler may inline a short name, which then survives only in its class's symbol.
        words += re.findall(rb"\d([A-Z][A-Za-z0-9]{1,32}?)Layer", data)
        for word in {word.decode() for word in words}:
            # The linker stores "ReLU" as the end of "PReLU".
            names.update(word[at:] for at in range(len(word) - 1) if word[at].isupper())
    return names


def verdict(op: str) -> int:
    text = f'node {{ name: "x" op: "Placeholder" }} node {{ name: "y" op: "{op}" input: "x" }}'
    try:
        net = cv2.dnn.readNetFromTensorflow(
            np.frombuffer(b"\x22\x00", np.uint8), np.frombuffer(text.encode(), np.uint8)
        )
        net.setInput(np.ones((1, 4, 4, 4), np.float32))
        net.forward()
    except cv2.error as error:
        if "Can't create layer" in str(error):
            return ABSENT
        # A failure of the layer's constructor does not depend on the image.
        if re.search(r"in function '(\w*Impl|get|getKernelSize)'", str(error)):
            return NEEDS_MORE
    return PRESENT


def probe(ops: list[str]) -> list[str]:
    """Probes in child processes, because some layers crash when they lack an input."""
    found: list[str] = []
    while ops:
        reader, writer = os.pipe()
        child = os.fork()  # Old releases come with Python 3.7, which has no `:=`.
        if child == 0:
            try:
                for op in ops:
                    os.write(writer, bytes([verdict(op)]))
            except Exception:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        os.close(writer)
        with os.fdopen(reader, "rb") as pipe:
            verdicts = list(pipe.read())
        status = os.waitpid(child, 0)[1]
        if os.WIFSIGNALED(status):
            # An earlier layer may have corrupted memory, so only a child's first crash counts.
            verdicts = verdicts or [PRESENT]
        elif status != 0:
            sys.exit(f"could not probe {ops[len(verdicts)]}")
        found += [ops[i] + "*" * (v == NEEDS_MORE) for i, v in enumerate(verdicts) if v != ABSENT]
        ops = ops[len(verdicts) :]
    return found


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    path = Path(sys.argv[1])
    cv2.setNumThreads(0)
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    ops = candidates() | {op.rstrip("*") for line in lines for op in line.split()[1:]}
    lines = [line for line in lines if line.split()[0] != cv2.__version__]
    lines.append(" ".join([cv2.__version__, *probe(sorted(ops))]))
    lines.sort(key=lambda line: [int(part) for part in line.split()[0].split(".")])
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
