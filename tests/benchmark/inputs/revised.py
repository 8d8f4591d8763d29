"""Graphs for `diff`: identical towers, and the next version of a graph."""

import re
import zlib
from collections.abc import Callable, Iterator
from string import Template

from . import text_format as tf
from .text_format import FLOAT

_HEIGHT = 20
_SHAPE = tf.dims((-1, 64))
_NAME = re.compile(r'^(  name: "|  input: "\^?| +s: "loc:@)([^":]*)', re.MULTILINE)

Maker = Callable[[int], Iterator[str]]


def towers(nodes: int) -> Iterator[str]:
    """Towers of residual blocks that read one input, so that nothing but names tells them apart."""
    source = tf.node("input", "Placeholder", dtype=tf.dtype(FLOAT), shape=[("shape", _SHAPE)])
    yield tf.render([("node", source)])
    attrs = {"T": tf.dtype(FLOAT), "_output_shapes": tf.listed("shape", [_SHAPE])}
    tower, last = [], "input"
    for level in range(_HEIGHT // 2):
        block = f"ensemble/tower_$number/block_{level}"
        tower.append(tf.node(f"{block}/Relu", "Relu", [last], **attrs))
        tower.append(tf.node(f"{block}/add", "AddV2", [last, f"{block}/Relu"], **attrs))
        last = f"{block}/add"
    template = Template(tf.render([("node", each) for each in tower]))
    for number in range(max(1, nodes // _HEIGHT)):
        yield template.substitute(number=number)
    yield tf.render(tf.VERSIONS)


def _renamed(match: re.Match[str]) -> str:
    name = match[2].encode()
    return f"{match[1]}{match[2]}x{zlib.crc32(name):x}"


def revision_of(make: Maker) -> Maker:
    """Gives every node a new name that shares no suffix with others, and makes one Relu a Relu6."""

    def make_revision(nodes: int) -> Iterator[str]:
        is_changed = False
        for piece in make(nodes):
            text = _NAME.sub(_renamed, piece)
            if not is_changed and 'op: "Relu"' in text:
                text, is_changed = text.replace('op: "Relu"', 'op: "Relu6"', 1), True
            yield text

    return make_revision
