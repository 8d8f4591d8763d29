"""A frozen graph in the binary format, which is too large to be made from text."""

import math
import random
from collections.abc import Iterator

_LAYERS = 1500
_DT_FLOAT = 1


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)


def _field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    payload = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(payload)) + payload


def _node(name: str, op: str, inputs: list[str], device: str, attrs: dict[str, bytes]) -> bytes:
    fields = [_field(1, name), _field(2, op), *(_field(3, each) for each in inputs)]
    fields += [_field(4, device)] if device else []
    fields += [_field(5, _field(1, key) + _field(2, value)) for key, value in attrs.items()]
    return _field(1, b"".join(fields))


def frozen_binary(size: int, device: str) -> Iterator[bytes]:
    """Yields dense layers whose weights total about `size` bytes, with every node on `device`."""
    side = max(1, math.isqrt(size // _LAYERS // 4))
    noise = random.Random(1)
    dtype = _field(6, _DT_FLOAT)
    shape = _field(2, _field(1, side)) * 2
    x = "features"
    yield _node(x, "Placeholder", [], device, {"dtype": dtype, "shape": _field(7, shape)})
    for layer in range(_LAYERS):
        kernel, product = f"dense_{layer}/kernel", f"dense_{layer}/MatMul"
        content = noise.randbytes(4 * side * side)
        tensor = _field(1, _DT_FLOAT) + _field(2, shape) + _field(4, content)
        yield _node(kernel, "Const", [], device, {"dtype": dtype, "value": _field(8, tensor)})
        yield _node(product, "MatMul", [x, kernel], device, {"T": dtype})
        x = product
    yield _field(4, _field(1, 2129))
