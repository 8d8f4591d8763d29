"""Adds ops to a graph or a function body, with the names that TensorFlow would give them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from . import text_format as tf
from .text_format import FLOAT, INT32, Message, Shape

# In a function body, an input includes the name of the producer's output argument. For ops that are
# not listed here, that name is `output`.
_OUTPUT_NAMES = {
    **dict.fromkeys(["AddV2", "Mul", "Sub"], "z"),
    "ReadVariableOp": "value",
    "Relu6": "activations",
    "RestoreV2": "tensors",
    "Rsqrt": "y",
}


@dataclass(frozen=True)
class Tensor:
    node: str
    reference: str  # the text of an input that refers to this tensor
    shape: Shape  # for a variable's handle, the shape of the variable


class Builder:
    def __init__(self, *, in_function: bool = False, output_shapes: bool = False) -> None:
        self.nodes: list[Message] = []
        self._in_function = in_function
        self._output_shapes = output_shapes
        self._uses: Counter[str] = Counter()
        # Control inputs that order the reads and writes of variables, like those tf.function adds.
        self.accesses: list[str] = []
        self._reads: defaultdict[str, list[str]] = defaultdict(list)
        self._writes: defaultdict[str, list[str]] = defaultdict(list)

    def add(
        self,
        scope: str,
        op: str,
        inputs: Sequence[Tensor | str],
        shape: Shape | None,
        /,
        **attrs: Message,
    ) -> Tensor:
        """Adds a node named `scope`, or `scope + op` if `scope` ends in `/`.

        If `shape` is None, the node gets no `_output_shapes`.
        """
        wanted = scope + op if scope.endswith("/") else scope
        name = f"{wanted}_{self._uses[wanted]}" if self._uses[wanted] else wanted
        self._uses[wanted] += 1
        if self._output_shapes and shape is not None:
            attrs["_output_shapes"] = tf.listed("shape", [tf.dims(shape)])
        sources = [source if isinstance(source, str) else source.reference for source in inputs]
        self.nodes.append(tf.node(name, op, sources, **attrs))
        output = f":{_OUTPUT_NAMES.get(op, 'output')}:0" if self._in_function else ""
        return Tensor(name, name + output, shape or ())

    def math(self, scope: str, op: str, *inputs: Tensor) -> Tensor:
        """Adds an elementwise float op. The result has the shape of the highest-rank input."""
        shape = max((source.shape for source in inputs), key=len)
        return self.add(scope, op, inputs, shape, T=tf.dtype(FLOAT))

    def constant(self, name: str, element: str, shape: Shape, value: Message) -> Tensor:
        return self.add(name, "Const", [], shape, dtype=tf.dtype(element), value=value)

    def scalar(self, name: str, value: float) -> Tensor:
        return self.constant(name, FLOAT, (), tf.tensor(FLOAT, (), [("float_val", str(value))]))

    def ints(self, name: str, values: Sequence[int]) -> Tensor:
        return self.constant(name, INT32, (len(values),), tf.int_vector(values))

    def placeholder(self, name: str, element: str, shape: Shape) -> Tensor:
        declared: Message = [("shape", tf.dims(shape))]
        return self.add(name, "Placeholder", [], shape, dtype=tf.dtype(element), shape=declared)

    def variable(self, name: str, shape: Shape, element: str = FLOAT) -> Tensor:
        attrs: dict[str, Message] = {
            "dtype": tf.dtype(element),
            "shape": [("shape", tf.dims(shape))],
            "shared_name": tf.string(name),
        }
        handle = self.add(name, "VarHandleOp", [], (), **attrs)
        return Tensor(handle.node, handle.reference, shape)

    def read(self, scope: str, handle: Tensor, element: str = FLOAT) -> Tensor:
        inputs = [handle.reference, *self._writes[handle.node]]
        value = self.add(scope, "ReadVariableOp", inputs, handle.shape, dtype=tf.dtype(element))
        self._reads[handle.node].append(f"^{value.node}")
        self.accesses.append(f"^{value.node}")
        return value

    def update(self, scope: str, op: str, handle: Tensor, value: Tensor) -> None:
        inputs = [handle.reference, value.reference, *self._reads[handle.node]]
        write = self.add(scope, op, inputs, None, dtype=tf.dtype(FLOAT))
        self._writes[handle.node].append(f"^{write.node}")
        self.accesses.append(f"^{write.node}")

    def convolution(self, scope: str, op: str, inputs: Sequence[Tensor], shape: Shape) -> Tensor:
        """Adds a Conv2D or one of its gradients."""
        return self.add(
            *(scope, op, inputs, shape),
            T=tf.dtype(FLOAT),
            data_format=tf.string("NHWC"),
            dilations=tf.listed("i", [1, 1, 1, 1]),
            explicit_paddings=tf.listed("i", []),
            padding=tf.string("SAME"),
            strides=tf.listed("i", [1, 1, 1, 1]),
            use_cudnn_on_gpu=tf.flag(True),
        )
