#!/usr/bin/env python3
"""Export the ops and kernels, and optionally the message schema, of an installed TensorFlow.

Run this with the Python of the TensorFlow that must load your graphs: TensorFlow 1.13 or newer, on
Python 3.6 or newer. Then pass the file to `graphdef-ls lint --target FILE`, or to `--ops FILE`.
"""

import argparse
import inspect
import re
from pathlib import Path
from typing import Any, Iterator, Set


def registered_ops() -> Any:
    from tensorflow.core.framework import op_def_pb2

    try:
        from tensorflow.python.client import pywrap_tf_session as c_api
    except ImportError:  # The module has this name since TensorFlow 2.2.
        from tensorflow.python import pywrap_tensorflow as c_api
    return op_def_pb2.OpList.FromString(c_api.TF_GetBuffer(c_api.TF_GetAllOpList())).op


def test_op_names() -> Set[str]:
    try:
        from tensorflow.python.framework import test_ops
    except ImportError:
        return set()
    names = re.findall(r'_apply_op_helper\(\s*"([^"]+)"', inspect.getsource(test_ops))
    # The tests of Session register this op, which has no Python wrapper.
    return {*names, "ConstructionFails"}


def ignores_unknown_attrs() -> bool:
    """Returns whether the importer accepts a node with an attr that its op does not declare."""
    import tensorflow as tf
    from tensorflow.core.framework import graph_pb2

    graph = graph_pb2.GraphDef()
    graph.node.add(name="probe", op="NoOp").attr["unknown_on_purpose"].b = True
    try:
        with tf.Graph().as_default():
            tf.import_graph_def(graph)
    except ValueError:
        return False
    return True


def header_lines() -> Iterator[str]:
    import tensorflow as tf
    from tensorflow.core.framework import types_pb2

    yield "# proto-message: tensorflow.OpList"
    yield f"# tensorflow-version: {tf.version.VERSION}"
    yield f"# graph-def-version: {tf.version.GRAPH_DEF_VERSION}"
    yield f"# unknown-attrs: {'ignored' if ignores_unknown_attrs() else 'refused'}"
    dtypes = sorted(value for name, value in types_pb2.DataType.items() if "_REF" not in name)
    yield f"# dtypes: {','.join(map(str, dtypes))}"
    # A build without CUDA also lists a few GPU kernels, but it cannot use a GPU.
    yield f"# devices: {'CPU GPU' if tf.test.is_built_with_cuda() else 'CPU'}"


def op_lines() -> Iterator[str]:
    """Yields an OpList in text format: one op per line, sorted by name, without descriptions.

    TensorFlow's own test ops are marked `# test`, and other ops not in tf.raw_ops `# unlisted`.
    """
    import tensorflow as tf
    from google.protobuf import text_format

    for_tests = test_op_names()
    for op in sorted(registered_ops(), key=lambda op: op.name):
        op.ClearField("summary")
        op.ClearField("description")
        for part in (*op.input_arg, *op.output_arg, *op.attr):
            part.ClearField("description")
        if op.HasField("deprecation"):
            op.deprecation.ClearField("explanation")
        mark = "" if hasattr(getattr(tf, "raw_ops", None), op.name) else "  # unlisted"
        if op.name in for_tests:
            mark = "  # test"
        yield f"op {{ {text_format.MessageToString(op, as_one_line=True)} }}{mark}"


def kernel_lines() -> Iterator[str]:
    """Yields a comment for each kernel, such as `# kernel: Abs CPU T=DT_FLOAT,DT_HALF`.

    A kernel's label is written as a constraint on `_kernel`, the attr that selects it.
    """
    import tensorflow as tf
    from tensorflow.core.framework import types_pb2
    from tensorflow.python.framework import kernels

    # Old releases have an XLA_CPU device, whose kernels are registered with the first session.
    with tf.compat.v1.Session() as session:
        present = {device.device_type for device in session.list_devices()}
    devices = {"CPU", "GPU", "DEFAULT"} | (present & {"XLA_CPU"})
    for kernel in kernels.get_all_registered_kernels().kernel:
        if kernel.device_type not in devices:
            continue
        words = sorted(
            f"{constraint.name}={','.join(map(types_pb2.DataType.Name, types))}"
            for constraint in kernel.constraint
            for types in [constraint.allowed_values.list.type]
            if types
        )
        if kernel.label:
            words.append(f"_kernel={kernel.label}")
        yield " ".join(["# kernel:", kernel.op, kernel.device_type, *words])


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
    parser.add_argument("ops", type=Path, help="where to write the ops and kernels")
    parser.add_argument("--schema", type=Path, help="where to write the message descriptors")
    parser.add_argument(
        "--load",
        action="append",
        default=[],
        metavar="LIBRARY",
        help="a custom op library (.so) whose ops and kernels are also exported; may be repeated",
    )
    args = parser.parse_args()
    import tensorflow as tf

    for library in args.load:
        tf.load_op_library(library)
    lines = [*header_lines(), *op_lines(), *sorted(set(kernel_lines()))]
    args.ops.write_text("\n".join(lines) + "\n", encoding="utf-8")
    if args.schema:
        args.schema.write_bytes(export_schema())


if __name__ == "__main__":
    main()
