"""Frozen graphs: one that is nearly all escaped weights, and one of a kilobyte."""

import math
import random
from collections.abc import Iterator

from . import text_format as tf
from .builder import Builder
from .text_format import FLOAT

_BYTES_PER_WEIGHT = 11.3  # the average length of four random bytes after escaping


def frozen_graph(layers: int, size: int) -> Iterator[str]:
    """Yields dense layers whose weight literals total about `size` bytes of text."""
    side = max(1, math.isqrt(int(size / layers / _BYTES_PER_WEIGHT)))
    noise = random.Random(1)
    graph = Builder()
    x = graph.placeholder("features", FLOAT, (-1, side))
    for layer in range(layers):
        content = tf.quoted(noise.randbytes(4 * side * side))
        value = tf.tensor(FLOAT, (side, side), [("tensor_content", content)])
        kernel = graph.constant(f"dense_{layer}/kernel", FLOAT, (side, side), value)
        x = graph.math(f"dense_{layer}/", "MatMul", x, kernel)
    yield from (tf.render([("node", node)]) for node in graph.nodes)
    yield tf.render(tf.VERSIONS)
