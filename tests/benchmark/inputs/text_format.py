"""Protobuf text format in the layout of TensorFlow's printer, and the attr values of a node."""

import struct
from collections.abc import Sequence
from typing import TypeAlias

Message: TypeAlias = list[tuple[str, "str | int | Message"]]
Shape: TypeAlias = tuple[int, ...]  # -1 is an unknown dimension

FLOAT, INT32, INT64 = "DT_FLOAT", "DT_INT32", "DT_INT64"
STRING, RESOURCE = "DT_STRING", "DT_RESOURCE"
VERSIONS: Message = [("versions", [("producer", 2129)])]

_NAMED = {9: r"\t", 10: r"\n", 13: r"\r", 34: r"\"", 39: r"\'", 92: r"\\"}
_ESCAPED = [_NAMED.get(b, chr(b) if 32 <= b < 127 else f"\\{b:03o}") for b in range(256)]


def render(message: Message, indent: str = "") -> str:
    return "".join(
        f"{indent}{name} {{\n{render(value, indent + '  ')}{indent}}}\n"
        if isinstance(value, list)
        else f"{indent}{name}: {value}\n"
        for name, value in message
    )


def quoted(text: str | bytes) -> str:
    data = text.encode() if isinstance(text, str) else text
    return '"' + data.decode("latin-1").translate(_ESCAPED) + '"'


def entry(field: str, key: str, value: str | Message) -> tuple[str, Message]:
    return field, [("key", quoted(key)), ("value", value)]


def dims(shape: Shape) -> Message:
    return [("dim", [("size", size)]) for size in shape]


def dtype(name: str) -> Message:
    return [("type", name)]


def string(text: str) -> Message:
    return [("s", quoted(text))]


def integer(value: int) -> Message:
    return [("i", value)]


def flag(value: bool) -> Message:
    return [("b", str(value).lower())]


def listed(field: str, values: Sequence[str | int | Message]) -> Message:
    return [("list", [(field, value) for value in values])]


def tensor(element: str, shape: Shape, values: Message) -> Message:
    return [("tensor", [("dtype", element), ("tensor_shape", dims(shape)), *values])]


def int_vector(values: Sequence[int]) -> Message:
    if len(values) == 1:
        return tensor(INT32, (1,), [("int_val", values[0])])
    content = quoted(struct.pack(f"<{len(values)}i", *values))
    return tensor(INT32, (len(values),), [("tensor_content", content)])


def node(name: str, op: str, inputs: Sequence[str] = (), /, **attrs: Message) -> Message:
    return [
        ("name", quoted(name)),
        ("op", quoted(op)),
        *(("input", quoted(source)) for source in inputs),
        *(entry("attr", key, attrs[key]) for key in sorted(attrs)),
    ]
