#!/usr/bin/env python3
"""Export op signatures, and optionally the message schema, from an installed TensorFlow.

The op list is what `graphdef-ls lint --ops FILE` reads. Run this with the Python of the
TensorFlow that must load your graphs.
"""

from __future__ import annotations

import argparse
import inspect
import re
from pathlib import Path
from typing import Any


def export_ops(libraries: list[str]) -> str:
    """Returns an OpList in text format: one op per line, sorted by name, without descriptions.

    TensorFlow's own test ops are marked `# test`, and other ops not in tf.raw_ops `# unlisted`.
    """
    import tensorflow as tf
    from google.protobuf import text_format
    from tensorflow.core.framework import op_def_pb2
    from tensorflow.python.client import pywrap_tf_session as c_api
    from tensorflow.python.framework import test_ops

    for library in libraries:
        tf.load_op_library(library)
    ops = op_def_pb2.OpList.FromString(c_api.TF_GetBuffer(c_api.TF_GetAllOpList()))
    for_tests = set(re.findall(r'execute\(b"([^"]+)"', inspect.getsource(test_ops)))
    lines = [
        "# proto-message: tensorflow.OpList",
        f"# tensorflow-version: {tf.version.VERSION}",
        f"# graph-def-version: {tf.version.GRAPH_DEF_VERSION}",
    ]
    for op in sorted(ops.op, key=lambda op: op.name):
        op.ClearField("summary")
        op.ClearField("description")
        for part in (*op.input_arg, *op.output_arg, *op.attr):
            part.ClearField("description")
        if op.HasField("deprecation"):
            op.deprecation.ClearField("explanation")
        mark = "" if hasattr(tf.raw_ops, op.name) else "  # unlisted"
        if op.name in for_tests:
            mark = "  # test"
        lines.append(f"op {{ {text_format.MessageToString(op, as_one_line=True)} }}{mark}")
    return "\n".join(lines) + "\n"


def export_schema() -> bytes:
    """Returns a FileDescriptorSet of saved_model.proto and its imports, dependencies first."""
    from google.protobuf import descriptor_pb2
    from tensorflow.core.protobuf import saved_model_pb2

    schema = descriptor_pb2.FileDescriptorSet()

    def add(file: Any) -> None:
        if any(known.name == file.name for known in schema.file):
            return
        for dependency in file.dependencies:
            add(dependency)
        file.CopyToProto(schema.file.add())

    add(saved_model_pb2.DESCRIPTOR)
    return bytes(schema.SerializeToString())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ops", type=Path, help="where to write the op list")
    parser.add_argument("--schema", type=Path, help="where to write the message descriptors")
    parser.add_argument(
        "--load",
        action="append",
        default=[],
        metavar="LIBRARY",
        help="a custom op library (.so) whose ops are also exported; may be repeated",
    )
    args = parser.parse_args()
    args.ops.write_text(export_ops(args.load), encoding="utf-8")
    if args.schema:
        args.schema.write_bytes(export_schema())


if __name__ == "__main__":
    main()
