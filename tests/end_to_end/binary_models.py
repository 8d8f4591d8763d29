"""Binary models for the tests of the editors and of the server."""

import struct
import subprocess
from pathlib import Path

from graph_text import attr, node
from lsp_client import SERVER
from model_folders import WEIGHTS, meta_graph, write_checkpoint

LARGE = 300_000  # elements; the server loads a smaller file whole, and reads a larger one on demand
FLOAT = "value { type: DT_FLOAT }"


def weights(value, count=LARGE):
    return struct.pack("<f", value) * count


def frozen_text(value=0.5, count=LARGE, output="scaled"):
    content = "".join(f"\\{byte:03o}" for byte in weights(value, 1)) * count
    shape = f"tensor_shape {{ dim {{ size: {count} }} }}"
    tensor = f'tensor {{ dtype: DT_FLOAT {shape} tensor_content: "{content}" }}'
    return f"""
node {{ name: "image" op: "Placeholder" attr {{ key: "dtype" {FLOAT} }} }}
node {{ name: "kernel" op: "Const" attr {{ key: "dtype" {FLOAT} }}
        attr {{ key: "value" value {{ {tensor} }} }} }}
node {{ name: "{output}" op: "Mul" input: "image" input: "kernel" attr {{ key: "T" {FLOAT} }} }}
"""


def encoded(text):
    command = [SERVER, "convert", "--to=binary", "-", "-"]
    return subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout


def write_editor_models(folder):
    """Writes the files that the scenarios of both editors open.

    `retrained.bin` is a later export of `frozen.pb` with the same size. The SavedModel `exported`
    lacks its variables, and `trained` has them.
    """
    saved_model = (Path(__file__).parent / "recorded" / "saved_model.pbtxt").read_text()
    read = node("read", "ReadVariableOp", ["bias"], attr("dtype", "type: DT_FLOAT"))
    write_checkpoint(folder / "trained" / "variables" / "variables", WEIGHTS)
    files = {
        "trained/saved_model.pb": encoded(f"meta_graphs {{ {meta_graph(WEIGHTS, read)} }}"),
        "frozen.pb": encoded(frozen_text()),
        "retrained.bin": encoded(frozen_text(0.25, output="result")),
        "exported/saved_model.pb": encoded(saved_model),
        "foreign.pb": bytes(range(256)),
        "unity.meta": b"fileFormatVersion: 2\n",
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
