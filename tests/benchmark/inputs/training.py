"""A training step of a residual network with Adam: about 300 bytes and 1.5 edges per node."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from . import text_format as tf
from .builder import Builder, Tensor
from .text_format import FLOAT, INT32, INT64, Shape

_STAGES = [(3, 64), (4, 128), (9, 256), (3, 512)]  # (number of blocks, channels in a block)
_IMAGE = (-1, 56, 56, 3)
_PIXEL_AXES = (0, 1, 2)


@dataclass
class _Layer:
    """The forward-pass tensors that the gradient of a batch-normalised convolution needs."""

    scope: str
    variables: list[Tensor]  # kernel, bias, gamma and beta
    source: Tensor
    kernel: Tensor
    biased: Tensor
    mean: Tensor
    inverse_deviation: Tensor
    scale: Tensor
    result: Tensor


class _Step(Builder):
    def __init__(self) -> None:
        super().__init__()
        self.image = self.placeholder("image", FLOAT, _IMAGE)
        self.iterations = self.variable("adam/iteration", (), INT64)
        self.learning_rate = self.variable("adam/learning_rate", ())
        self.layers: list[_Layer] = []

    def reduce(self, scope: str, op: str, x: Tensor) -> Tensor:
        axes = self.ints(f"{scope}{op}/reduction_indices", _PIXEL_AXES)
        attrs = {"T": tf.dtype(FLOAT), "Tidx": tf.dtype(INT32), "keep_dims": tf.flag(True)}
        return self.add(scope, op, [x, axes], (1, 1, 1, x.shape[-1]), **attrs)

    def shape_of(self, scope: str, x: Tensor) -> Tensor:
        attrs = {"T": tf.dtype(FLOAT), "out_type": tf.dtype(INT32)}
        return self.add(scope, "Shape", [x], (len(x.shape),), **attrs)

    def reshape(self, scope: str, x: Tensor, shape: Shape) -> Tensor:
        inputs = [x, self.ints(f"{scope}Reshape/shape", shape)]
        return self.add(scope, "Reshape", inputs, shape, T=tf.dtype(FLOAT), Tshape=tf.dtype(INT32))

    def cast(self, scope: str, x: Tensor, source: str) -> Tensor:
        attrs = {"DstT": tf.dtype(FLOAT), "SrcT": tf.dtype(source), "Truncate": tf.flag(False)}
        return self.add(scope, "Cast", [x], x.shape, **attrs)

    def track_average(self, scope: str, name: str, statistic: Tensor) -> None:
        average = self.variable(scope + name, statistic.shape[-1:])
        latest = self.reshape(scope, statistic, average.shape)
        kept = self.math(
            scope, "Mul", self.read(scope, average), self.scalar(scope + "mul/y", 0.99)
        )
        added = self.math(scope, "Mul", latest, self.scalar(scope + "mul/y", 0.01))
        blend = self.math(scope, "AddV2", kept, added)
        self.update(scope, "AssignVariableOp", average, blend)

    def forward(self, name: str, x: Tensor, side: int, channels: int) -> Tensor:
        scope = f"residual_network/{name}/"
        variables = [self.variable(f"{name}/kernel", (side, side, x.shape[-1], channels))]
        variables += [self.variable(f"{name}/{v}", (channels,)) for v in ("bias", "gamma", "beta")]
        kernel, bias, gamma, beta = (self.read(scope, handle) for handle in variables)
        convolved = self.convolution(scope, "Conv2D", [x, kernel], (*x.shape[:-1], channels))
        biased = self.math(scope, "BiasAdd", convolved, bias)

        moments = scope + "moments/"
        mean = self.reduce(moments, "Mean", biased)
        fixed_mean = self.math(moments, "StopGradient", mean)
        squares = self.math(moments, "SquaredDifference", biased, fixed_mean)
        variance = self.reduce(moments, "Mean", squares)
        self.track_average(scope, "moving_mean", mean)
        self.track_average(scope, "moving_variance", variance)

        norm = scope + "batchnorm/"
        padded = self.math(norm, "AddV2", variance, self.scalar(norm + "add/y", 1.001e-05))
        inverse = self.math(norm, "Rsqrt", padded)
        scale = self.math(norm, "Mul", inverse, self.reshape(scope, gamma, mean.shape))
        centre = self.math(norm, "Mul", mean, scale)
        shift = self.math(norm, "Sub", self.reshape(scope, beta, mean.shape), centre)
        normal = self.math(norm, "AddV2", self.math(norm, "Mul", biased, scale), shift)
        result = self.math(scope, "Relu", normal)
        self.layers.append(
            _Layer(scope, variables, x, kernel, biased, mean, inverse, scale, result)
        )
        return result

    def spread(self, scope: str, gradient: Tensor, like: Tensor) -> Tensor:
        """Returns the gradient of a mean over the pixels."""
        full = self.shape_of(scope, like)
        attrs = {"T": tf.dtype(FLOAT), "Tidx": tf.dtype(INT32)}
        tiled = self.add(scope, "BroadcastTo", [gradient, full], like.shape, **attrs)
        axes = self.ints(scope + "Const", _PIXEL_AXES)
        zero = self.constant(scope + "axis", INT32, (), tf.tensor(INT32, (), [("int_val", 0)]))
        types = dict.fromkeys(["Taxis", "Tindices", "Tparams"], tf.dtype(INT32))
        sizes = self.add(scope, "GatherV2", [self.shape_of(scope, like), axes, zero], (3,), **types)
        attrs = {"T": tf.dtype(INT32), "Tidx": tf.dtype(INT32), "keep_dims": tf.flag(False)}
        count = self.add(scope, "Prod", [sizes, self.ints(scope + "Const", [0])], (), **attrs)
        return self.math(scope, "RealDiv", tiled, self.cast(scope, count, INT32))

    def total(self, scope: str, parts: Sequence[Tensor]) -> Tensor:
        attrs = {"N": tf.integer(len(parts)), "T": tf.dtype(FLOAT)}
        return self.add(scope, "AddN", parts, parts[0].shape, **attrs)

    def backward(self, layer: _Layer, gradient: Tensor) -> tuple[Tensor, list[Tensor]]:
        """Returns the gradient of the layer's input, and those of its variables."""
        scope = f"gradient_tape/{layer.scope}"
        norm, moments = scope + "batchnorm/", scope + "moments/"
        per_channel = layer.mean.shape
        of_normal = self.math(scope, "ReluGrad", gradient, layer.result)
        of_shift = self.reshape(norm, self.reduce(norm, "Sum", of_normal), per_channel)
        weighted = self.reduce(norm, "Sum", self.math(norm, "Mul", layer.biased, of_normal))
        negated = self.math(norm, "Neg", of_shift)
        through_mean = self.math(norm, "Mul", negated, layer.mean)
        of_scale = self.total(norm, [self.reshape(norm, weighted, per_channel), through_mean])
        of_gamma = self.math(norm, "Mul", of_scale, layer.inverse_deviation)
        of_variance = self.math(norm, "RsqrtGrad", layer.inverse_deviation, of_scale)

        doubled = self.math(
            *(moments, "Mul", self.scalar(moments + "scalar", 2.0)),
            self.spread(moments, of_variance, layer.biased),
        )
        centred = self.math(moments, "Sub", layer.biased, layer.mean)
        parts = [
            self.math(norm, "Mul", of_normal, layer.scale),
            self.math(moments, "Mul", doubled, centred),
            self.spread(moments, self.math(norm, "Mul", negated, layer.scale), layer.biased),
        ]
        of_biased = self.total(scope, parts)

        channels = per_channel[-1:]
        inputs = [self.shape_of(scope, layer.source), layer.kernel, of_biased]
        of_source = self.convolution(scope, "Conv2DBackpropInput", inputs, layer.source.shape)
        inputs = [layer.source, self.shape_of(scope, layer.kernel), of_biased]
        return of_source, [
            self.convolution(scope, "Conv2DBackpropFilter", inputs, layer.kernel.shape),
            self.add(scope, "BiasAddGrad", [of_biased], channels, T=tf.dtype(FLOAT)),
            self.reshape(scope, of_gamma, channels),
            self.reshape(scope, of_shift, channels),
        ]

    def adam(self, variable: Tensor, gradient: Tensor) -> None:
        scope = "adam/"

        def math(op: str, *inputs: Tensor | float) -> Tensor:
            name = f"{scope}{op}/y"
            tensors = [x if isinstance(x, Tensor) else self.scalar(name, x) for x in inputs]
            return self.math(scope, op, *tensors)

        one = self.constant(scope + "add/y", INT64, (), tf.tensor(INT64, (), [("int64_val", 1)]))
        done = self.read(scope, self.iterations, INT64)
        step = self.cast(scope, self.add(scope, "AddV2", [done, one], (), T=tf.dtype(INT64)), INT64)
        first, second = (math("Sub", 1.0, math("Pow", beta, step)) for beta in (0.9, 0.999))
        rate = math("Mul", self.read(scope, self.learning_rate), math("Sqrt", second))
        rate = math("RealDiv", rate, first)

        moments = []
        for slot, latest, weight in [
            ("momentum", gradient, 0.1),
            ("velocity", math("Square", gradient), 0.001),
        ]:
            handle = self.variable(f"{scope}{variable.node}/{slot}", variable.shape)
            change = math("Mul", math("Sub", latest, self.read(scope, handle)), weight)
            self.update(scope, "AssignAddVariableOp", handle, change)
            moments.append(self.read(scope, handle))
        divisor = math("AddV2", math("Sqrt", moments[1]), 1e-07)
        change = math("RealDiv", math("Mul", moments[0], rate), divisor)
        self.update(scope, "AssignSubVariableOp", variable, change)


def _tower() -> list[str]:
    """Returns the text of each node of one training step, in topological order."""
    step = _Step()
    x = step.forward("stem_conv", step.image, 7, 64)
    for stage, (blocks, channels) in enumerate(_STAGES, start=2):
        for block in range(1, blocks + 1):
            name, skipped = f"stage{stage}_block{block}", x
            for index, (side, width) in enumerate([(1, 1), (3, 1), (1, 4)], start=1):
                x = step.forward(f"{name}_conv{index}", x, side, channels * width)
            if skipped.shape == x.shape:
                x = step.math(f"residual_network/{name}_add/", "AddV2", x, skipped)
    gradient = step.math("loss/", "Sub", x, step.placeholder("target", FLOAT, x.shape))
    pending: list[tuple[Tensor, Tensor]] = []
    for layer in reversed(step.layers):
        gradient, of_variables = step.backward(layer, gradient)
        pending += zip(layer.variables, of_variables, strict=True)
    for variable, of_variable in pending:
        step.adam(variable, of_variable)
    step.add("train", "NoOp", step.accesses, None)
    return [tf.render([("node", node)]) for node in step.nodes]


def _towers() -> Iterator[str]:
    """Yields endless copies of the training step, each with a control edge from the last."""
    name_start = re.compile(r'^  (?:name: "|input: "\^?)', re.MULTILINE)
    templates = [name_start.sub(lambda match: match[0] + "\0", node) for node in _tower()]
    for index in itertools.count():
        nodes = [template.replace("\0", f"tower_{index}/") for template in templates]
        if index > 0:
            link = f'  input: "^tower_{index - 1}/train"\n  attr {{'
            nodes[0] = nodes[0].replace("  attr {", link, 1)
        yield from nodes


def training_graph(nodes: int) -> Iterator[str]:
    yield from itertools.islice(_towers(), nodes)
    yield tf.render(tf.VERSIONS)


def _own_fields(index: int, node: str) -> tf.Message:
    """Fields with a value that no other node has, of the kinds that real exports give a node."""
    name = node.split('"')[1]
    shapes = tf.listed("shape", [tf.dims((-1, index))])
    attrs = [("_input_shapes", shapes), ("_user_specified_name", tf.string(f"tensor_{index}"))]
    fields: tf.Message = [tf.entry("attr", *attrs[index % 2])]
    if index % 2:
        fields.append(("experimental_debug_info", [("original_node_names", tf.quoted(name))]))
    return fields


def distinct_nodes(nodes: int) -> Iterator[str]:
    """The training graph, where no two nodes have the same attrs, nor two floats the same value."""
    for index, node in enumerate(itertools.islice(_towers(), nodes)):
        own = re.sub(r"float_val: .*", f"float_val: {index}.5", node).removesuffix("}\n")
        yield own + tf.render(_own_fields(index, node), "  ") + "}\n"
    yield tf.render(tf.VERSIONS)
