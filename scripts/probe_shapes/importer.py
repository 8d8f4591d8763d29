"""Asks TensorFlow for the output shapes of one node.

TF_FinishOperation runs the same ShapeRefiner as the importer, without the cost of a GraphDef.
"""

from __future__ import annotations

import contextlib
import ctypes
import itertools
import mmap
import multiprocessing
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from typing import Any, TypeVar

from cases import FLOAT, INT32, RESOURCE, Case, Input, Shape, Signature, is_list

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
import tensorflow as tf  # noqa: E402
from tensorflow.core.framework import op_def_pb2  # noqa: E402
from tensorflow.python.client import _pywrap_tf_session as c_api  # noqa: E402

Result = TypeVar("Result")
Answer = list[Shape] | str  # the output shapes, or why TensorFlow refuses the node

VERSION: str = tf.version.VERSION
LEGACY_PRODUCER = 1
MAX_CRASHES = 40  # for one op
MAX_CPU_SECONDS = 2  # for one node
CRASH = "TensorFlow crashes"


class Output(ctypes.Structure):
    _fields_ = [("operation", c_void_p), ("index", c_int)]


class Buffer(ctypes.Structure):
    _fields_ = [("data", c_char_p), ("length", c_size_t), ("deallocator", c_void_p)]


C = ctypes.CDLL(c_api.__file__)
for function, result, parameters in [
    (C.TF_NewStatus, c_void_p, []),
    (C.TF_GetCode, c_int, [c_void_p]),
    (C.TF_Message, c_char_p, [c_void_p]),
    (C.TF_NewGraph, c_void_p, []),
    (C.TF_DeleteGraph, None, [c_void_p]),
    (C.TF_NewImportGraphDefOptions, c_void_p, []),
    (C.TF_GraphImportGraphDef, None, [c_void_p] * 4),
    (C.TF_NewOperation, c_void_p, [c_void_p, c_char_p, c_char_p]),
    (C.TF_AddInput, None, [c_void_p, Output]),
    (C.TF_AddInputList, None, [c_void_p, c_void_p, c_int]),
    (C.TF_SetAttrValueProto, None, [c_void_p, c_char_p, c_char_p, c_size_t, c_void_p]),
    (C.TF_FinishOperation, c_void_p, [c_void_p, c_void_p]),
    (C.TF_GraphGetTensorNumDims, c_int, [c_void_p, Output, c_void_p]),
    (C.TF_GraphGetTensorShape, None, [c_void_p, Output, c_void_p, c_int, c_void_p]),
]:
    function.restype, function.argtypes = result, parameters  # type: ignore[assignment]
STATUS = C.TF_NewStatus()
IMPORT_OPTIONS = C.TF_NewImportGraphDefOptions()


def registered_ops() -> list[Any]:
    ops = op_def_pb2.OpList.FromString(c_api.TF_GetBuffer(c_api.TF_GetAllOpList())).op
    return sorted(ops, key=lambda op: op.name)


def _proto_fields(kind: str, value: Any) -> Any:
    if kind == "shape":
        return {"unknown_rank": True} if value is None else {"dim": [{"size": n} for n in value]}
    if kind == "tensor":
        dtype, constant = value
        field = "int_val" if dtype == INT32 else "int64_val"
        shape = _proto_fields("shape", constant.shape)
        return {"dtype": dtype, "tensor_shape": shape, field: constant.elements}
    if kind == "func":
        return {"name": value}
    return value.encode() if kind == "string" else value


def attr_value(attr_type: str, value: Any) -> Any:
    kind = attr_type.removeprefix("list(").removesuffix(")")
    field = kind[0] if kind in ("int", "bool", "float", "string") else kind
    if kind == attr_type:
        return tf.compat.v1.AttrValue(**{field: _proto_fields(kind, value)})
    return tf.compat.v1.AttrValue(list={field: [_proto_fields(kind, item) for item in value]})


def attrs_of(signature: Signature) -> dict[str, Any]:
    return {a.name: attr_value(a.type, signature.attrs[a.name]) for a in signature.op.attr}


def source_of(dtype: int, is_ref: bool, value: Input) -> tuple[str, list[Input], dict[str, Any]]:
    """Returns the op, the int32 inputs and the attrs of a node that produces `value`."""
    if value.held is not None and not is_ref:
        shape, held_type = value.held[0], attr_value("type", FLOAT)
        if dtype == RESOURCE:
            return "VarHandleOp", [], {"dtype": held_type, "shape": attr_value("shape", shape)}
        sizes = Input((), (-1,)) if shape is None else Input((len(shape),), shape)
        attrs = {"element_dtype": held_type, "shape_type": attr_value("type", INT32)}
        return "EmptyTensorList", [sizes, Input(())], attrs
    attrs = {"dtype": attr_value("type", dtype)}
    if value.elements is not None and not is_ref:
        return "Const", [], attrs | {"value": attr_value("tensor", (dtype, value))}
    attrs["shape"] = attr_value("shape", value.shape)
    return "VariableV2" if is_ref else "Placeholder", [], attrs


def _serialized(attrs: dict[str, Any]) -> list[tuple[bytes, bytes]]:
    return [(name.encode(), value.SerializeToString()) for name, value in attrs.items()]


class Importer:
    """Answers the cases of one op. It writes the hash of each into `current` before it asks."""

    def __init__(self, op: Any, current: memoryview, crashes: set[int]) -> None:
        self._op_name = op.name
        self._args = [(is_list(arg), arg.is_ref) for arg in op.input_arg]
        self._current, self._crashes = current, crashes
        self._graphs = [C.TF_NewGraph(), C.TF_NewGraph()]  # indexed by `is_legacy`
        data = tf.compat.v1.GraphDef(versions={"producer": LEGACY_PRODUCER}).SerializeToString()
        legacy = Buffer(data, len(data), None)
        C.TF_GraphImportGraphDef(self._graphs[True], ctypes.byref(legacy), IMPORT_OPTIONS, STATUS)
        self._names = itertools.count()
        self._sources: dict[tuple[int, int, bool, Input], Output] = {}
        self._attrs: dict[int, list[tuple[bytes, bytes]]] = {}

    def close(self) -> None:
        for graph in self._graphs:
            C.TF_DeleteGraph(graph)

    def ask(self, case: Case) -> Answer:
        signature, graph = case.signature, self._graphs[case.signature.is_legacy]
        self._current[0] = key = hash((signature.key, repr(case.inputs)))
        if key in self._crashes:
            return CRASH
        signal.setitimer(signal.ITIMER_VIRTUAL, MAX_CPU_SECONDS)
        inputs: list[Output | list[Output]] = []
        for (is_many, is_ref), tensors in zip(self._args, signature.inputs, strict=True):
            sources = [
                self._source(graph, signature.dtypes[i], is_ref, case.inputs[i]) for i in tensors
            ]
            inputs.append(sources if is_many else sources[0])
        if signature.key not in self._attrs:
            self._attrs[signature.key] = _serialized(attrs_of(signature))
        node = self._add(graph, self._op_name, inputs, self._attrs[signature.key])
        if node is None:
            return str(C.TF_Message(STATUS).partition(b" for '{{")[0].decode(errors="replace"))
        return [self._shape(graph, Output(node, i)) for i in range(len(signature.output_dtypes))]

    def _source(self, graph: int, dtype: int, is_ref: bool, value: Input) -> Output:
        key = (graph, dtype, is_ref, value)
        if key not in self._sources:
            op, inputs, attrs = source_of(dtype, is_ref, value)
            if op == "Placeholder" and graph == self._graphs[True]:
                op = "PlaceholderV2"  # in old graphs, a Placeholder cannot be a scalar
            sources = [self._source(graph, INT32, False, each) for each in inputs]
            node = self._add(graph, op, [*sources], _serialized(attrs))
            if node is None:
                raise ValueError(C.TF_Message(STATUS))
            self._sources[key] = Output(node, 0)
        return self._sources[key]

    def _add(
        self,
        graph: int,
        op: str,
        inputs: list[Output | list[Output]],
        attrs: list[tuple[bytes, bytes]],
    ) -> int | None:
        builder = C.TF_NewOperation(graph, op.encode(), b"n%d" % next(self._names))
        for each in inputs:
            if isinstance(each, list):
                C.TF_AddInputList(builder, (Output * len(each))(*each), len(each))
            else:
                C.TF_AddInput(builder, each)
        for name, value in attrs:
            C.TF_SetAttrValueProto(builder, name, value, len(value), STATUS)
        node = C.TF_FinishOperation(builder, STATUS)
        return None if C.TF_GetCode(STATUS) else node

    def _shape(self, graph: int, output: Output) -> Shape:
        rank = C.TF_GraphGetTensorNumDims(graph, output, STATUS)
        if rank <= 0:
            return None if rank < 0 else ()
        sizes = (ctypes.c_int64 * rank)()
        C.TF_GraphGetTensorShape(graph, output, sizes, rank, STATUS)
        return tuple(sizes)


def for_each_op(
    ops: list[Any], job: Callable[[Any, Importer], Result]
) -> Iterator[tuple[Any, Result | None]]:
    """Runs `job` on each op in a child process, which some shape functions kill or hang.

    The job then starts again, and is told that the fatal case is refused. It must therefore ask the
    same questions each time. An op that crashes too often has the result None.
    """
    current = memoryview(mmap.mmap(-1, 8)).cast("q")
    done = 0
    crashes: set[int] = set()
    while done < len(ops):
        results, sender = multiprocessing.Pipe(duplex=False)
        sys.stdout.flush()
        if (child := os.fork()) == 0:
            try:
                results.close()
                # TensorFlow logs a stack trace for many of the nodes that it refuses.
                sys.stderr = os.fdopen(os.dup(2), "w", buffering=1)
                os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
                for op in ops[done:]:
                    importer = Importer(op, current, crashes)
                    sender.send(job(op, importer))
                    importer.close()
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        sender.close()
        with results, contextlib.suppress(EOFError):
            while True:
                result = results.recv()
                yield ops[done], result
                done, crashes = done + 1, set()
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status > 0:
            sys.exit(status)
        if status < 0 and done < len(ops):
            is_stuck = current[0] in crashes or len(crashes) == MAX_CRASHES
            crashes.add(current[0])
            if is_stuck:
                yield ops[done], None
                done, crashes = done + 1, set()
