"""Writes checkpoints, and SavedModels that restore them, without TensorFlow."""

import functools
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

_DTYPES = {"DT_FLOAT": 1, "DT_INT32": 3}


@dataclass(frozen=True)
class Stored:
    shape: tuple[int, ...]
    content: bytes
    dtype: str = "DT_FLOAT"
    shard: int = 0


def _crc_of_byte(crc: int) -> int:
    for _ in range(8):
        crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    return crc


_CRC_TABLE = [_crc_of_byte(byte) for byte in range(256)]


@functools.cache
def _checksum(content: bytes) -> bytes:
    """Returns the masked CRC-32C."""
    crc = 0xFFFFFFFF
    for byte in content:
        crc = _CRC_TABLE[(crc ^ byte) & 0xFF] ^ crc >> 8
    crc ^= 0xFFFFFFFF
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def _varints(*values: int) -> bytes:
    encoded = bytearray()
    for value in values:
        rest = value
        while rest >= 0x80:
            encoded.append(rest & 0x7F | 0x80)
            rest >>= 7
        encoded.append(rest)
    return bytes(encoded)


def _entry(tensor: Stored, offset: int) -> bytes:
    """Returns a BundleEntryProto."""
    dims = [_varints(1 << 3, dim) for dim in tensor.shape]
    shape = b"".join(_varints(2 << 3 | 2, len(dim)) + dim for dim in dims)
    start = _varints(1 << 3, _DTYPES[tensor.dtype], 2 << 3 | 2, len(shape))
    place = _varints(3 << 3, tensor.shard, 4 << 3, offset, 5 << 3, len(tensor.content), 6 << 3 | 5)
    return start + shape + place + _checksum(tensor.content)


def _table(entries: Sequence[tuple[bytes, bytes]]) -> bytes:
    """Returns a LevelDB table that has one block for each entry."""
    file = bytearray()

    def add_block(pairs: Sequence[tuple[bytes, bytes]]) -> bytes:
        block = b"".join(_varints(0, len(key), len(value)) + key + value for key, value in pairs)
        block += struct.pack("<II", 0, 1)
        handle = _varints(len(file), len(block))
        file.extend(block + b"\0" + _checksum(block + b"\0"))
        return handle

    handles = [(key, add_block([(key, value)])) for key, value in entries]
    footer = add_block([]) + add_block(handles)
    return bytes(file) + footer.ljust(40, b"\0") + struct.pack("<Q", 0xDB4775248B80FB57)


def write_checkpoint(prefix: Path, tensors: Mapping[str, Stored], shards: int = 1) -> None:
    prefix.parent.mkdir(parents=True, exist_ok=True)
    entries = [(b"", _varints(1 << 3, shards, 3 << 3 | 2, 2, 1 << 3, 1))]
    for shard in {tensor.shard for tensor in tensors.values()}:
        with Path(f"{prefix}.data-{shard:05}-of-{shards:05}").open("wb") as file:
            for key, tensor in tensors.items():
                if tensor.shard == shard:
                    entries.append((key.encode(), _entry(tensor, file.tell())))
                    file.write(tensor.content)
    Path(f"{prefix}.index").write_bytes(_table(sorted(entries)))


def _node(name: str, op: str, inputs: Sequence[str] = (), **attrs: str) -> str:
    edges = "".join(f' input: "{each}"' for each in inputs)
    rest = "".join(f' attr {{ key: "{key}" value {{ {value} }} }}' for key, value in attrs.items())
    return f'node {{ name: "{name}" op: "{op}"{edges}{rest} }}\n'


def _dims(shape: Sequence[int]) -> str:
    return " ".join(f"dim {{ size: {dim} }}" for dim in shape)


def _strings(name: str, *values: str) -> str:
    listed = " ".join(f'string_val: "{value}"' for value in values)
    shape = "" if name == "save/prefix" else _dims([len(values)])
    tensor = f"tensor {{ dtype: DT_STRING tensor_shape {{ {shape} }} {listed} }}"
    return _node(name, "Const", dtype="type: DT_STRING", value=tensor)


def meta_graph(tensors: Mapping[str, Stored], nodes: str = "", slices: Sequence[str] = ()) -> str:
    """Returns the fields of a MetaGraphDef that restores `tensors` into resource variables."""
    nodes += _strings("save/prefix", "model") + _strings("save/keys", *tensors)
    nodes += _strings("save/slices", *(slices or [""] * len(tensors)))
    dtypes = " ".join(f"type: {tensor.dtype}" for tensor in tensors.values())
    inputs = ["save/prefix", "save/keys", "save/slices"]
    nodes += _node("save/read", "RestoreV2", inputs, dtypes=f"list {{ {dtypes} }}")
    for port, (key, tensor) in enumerate(tensors.items()):
        dtype = f"type: {tensor.dtype}"
        nodes += _node(key, "VarHandleOp", dtype=dtype, shape=f"shape {{ {_dims(tensor.shape)} }}")
        nodes += _node(f"save/{port}", "AssignVariableOp", [key, f"save/read:{port}"], dtype=dtype)
    nodes += _node("save/all", "NoOp", [f"^save/{port}" for port in range(len(tensors))])
    saver = 'filename_tensor_name: "save/prefix:0" restore_op_name: "save/all" version: V2'
    saver += ' save_tensor_name: "save/prefix:0"'
    return f"graph_def {{\n{nodes}}}\nsaver_def {{ {saver} }}\n"


def write_saved_model(folder: Path, mebibytes: int) -> None:
    """Writes a SavedModel with one variable for each MiB. Equal contents need one checksum."""
    weight = Stored((512, 512), struct.pack("<4f", 0.5, -1.25, 3, 0.001) * (1 << 16))
    tensors = {f"layer_{number}/kernel": weight for number in range(mebibytes)}
    write_checkpoint(folder / "variables" / "variables", tensors)
    (folder / "saved_model.pbtxt").write_text(f"meta_graphs {{\n{meta_graph(tensors)}}}\n")
