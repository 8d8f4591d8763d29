"""A SavedModel of a convolutional network, most of it function bodies with `_output_shapes`."""

from collections.abc import Iterator, Sequence

from . import text_format as tf
from .builder import Builder, Tensor
from .text_format import FLOAT, RESOURCE, STRING, Message

_IMAGE = (-1, 112, 112, 3)
_STATISTICS = ("gamma", "beta", "moving_mean", "moving_variance")
_PER_LAYER = 1 + len(_STATISTICS)
_SERVE, _SAVE, _RESTORE = "__inference_serve_1", "__inference_save_3", "__inference_restore_4"


def _variables(graph: Builder, layers: int) -> list[Tensor]:
    variables, channels = [], _IMAGE[-1]
    for layer in range(layers):
        shape = (3, 3, channels, channels := 16 * (1 + layer // 4))
        variables.append(graph.variable(f"block_{layer}_project/kernel", shape))
        variables += [graph.variable(f"block_{layer}_bn/{v}", (channels,)) for v in _STATISTICS]
    for variable in variables:
        scope = f"{variable.node}/Initializer/"
        zeros = graph.constant(
            scope + "zeros", FLOAT, variable.shape, tf.tensor(FLOAT, variable.shape, [])
        )
        graph.update(f"{variable.node}/Assign", "AssignVariableOp", variable, zeros)
        graph.add(f"{variable.node}/IsInitialized/", "VarIsInitializedOp", [variable], ())
        graph.read(f"{variable.node}/Read/", variable)
    return variables


class _Function(Builder):
    """A function that takes one tensor and every variable, and returns a tensor of that dtype."""

    def __init__(self, name: str, element: str, variables: Sequence[Tensor]) -> None:
        super().__init__(in_function=True, output_shapes=True)
        self.name, self.element = name, element
        self.first = Tensor("x", "x", _IMAGE if element == FLOAT else ())
        names = [f"model_{v.node.replace('/', '_')}_readvariableop_resource" for v in variables]
        self.handles = [Tensor(n, n, v.shape) for n, v in zip(names, variables, strict=True)]

    def returning(self, result: Tensor, after: Sequence[str] = ()) -> Message:
        inputs = [result.reference, *after]
        result = self.add("Identity", "Identity", inputs, result.shape, T=tf.dtype(self.element))
        signature: Message = [
            ("name", tf.quoted(self.name)),
            ("input_arg", [("name", '"x"'), ("type", self.element)]),
        ]
        arg_attrs: Message = []
        for index, handle in enumerate(self.handles, start=1):
            held: Message = [("dtype", FLOAT), ("shape", tf.dims(handle.shape))]
            name = tf.quoted(handle.node)
            signature.append(
                ("input_arg", [("name", name), ("type", RESOURCE), ("handle_data", held)])
            )
            attr = tf.entry("attr", "_user_specified_name", tf.string("resource"))
            arg_attrs.append(("arg_attr", [("key", index), ("value", [attr])]))
        signature.append(("output_arg", [("name", '"identity"'), ("type", self.element)]))
        return [
            ("signature", [*signature, ("is_stateful", "true")]),
            *(("node_def", node) for node in self.nodes),
            tf.entry("ret", "identity", tf.quoted(result.reference)),
            *arg_attrs,
        ]

    def checkpoint_inputs(self, scope: str) -> list[Tensor]:
        count = len(self.handles)
        keys = [f"variables/{index}/.ATTRIBUTES/VARIABLE_VALUE" for index in range(count)]
        inputs = [self.first]
        for name, texts in [("tensor_names", keys), ("shape_and_slices", [""] * count)]:
            value = tf.tensor(STRING, (count,), [("string_val", tf.quoted(t)) for t in texts])
            inputs.append(self.constant(f"{scope}/{name}", STRING, (count,), value))
        return inputs


def _network(name: str, variables: Sequence[Tensor]) -> Message:
    body = _Function(name, FLOAT, variables)
    x = body.first
    for start in range(0, len(variables), _PER_LAYER):
        scope = f"mobile_network/block_{start // _PER_LAYER}/batchnorm/"
        handles = body.handles[start : start + _PER_LAYER]
        kernel, gamma, beta, mean, variance = (body.read(scope, handle) for handle in handles)
        x = body.convolution(scope, "Conv2D", [x, kernel], (*x.shape[:-1], kernel.shape[-1]))
        padded = body.math(scope, "AddV2", variance, body.scalar(scope + "add/y", 0.001))
        scale = body.math(scope, "Mul", body.math(scope, "Rsqrt", padded), gamma)
        shift = body.math(scope, "Sub", beta, body.math(scope, "Mul", mean, scale))
        x = body.math(scope, "AddV2", body.math(scope, "Mul", x, scale), shift)
        x = body.math(scope, "Relu6", x)
    return body.returning(x, body.accesses)


def _saver(variables: Sequence[Tensor]) -> Message:
    body = _Function(_SAVE, STRING, variables)
    values = []
    for handle in body.handles:
        body.add("Read/", "DisableCopyOnRead", [handle], None)
        copy = body.math("copy/", "Identity", body.read("Read/", handle))
        values.append(body.math("copy/", "Identity", copy))
    inputs = [*body.checkpoint_inputs("SaveV2"), *values]
    body.add("SaveV2", "SaveV2", inputs, None, dtypes=tf.listed("type", [FLOAT] * len(values)))
    return body.returning(body.first, ["^SaveV2"])


def _restorer(variables: Sequence[Tensor]) -> Message:
    body = _Function(_RESTORE, STRING, variables)
    dtypes = tf.listed("type", [FLOAT] * len(variables))
    body.add("RestoreV2", "RestoreV2", body.checkpoint_inputs("RestoreV2"), None, dtypes=dtypes)
    for index, handle in enumerate(body.handles):
        restored = Tensor("RestoreV2", f"RestoreV2:tensors:{index}", handle.shape)
        value = body.math("copy/", "Identity", restored)
        body.update("restore/", "AssignVariableOp", handle, value)
    return body.returning(body.first, body.accesses)


def _call(graph: Builder, function: str, element: str, inputs: Sequence[Tensor]) -> Tensor:
    return graph.add(
        *("StatefulPartitionedCall", "StatefulPartitionedCall", inputs, None),
        Tin=tf.listed("type", [element] + [RESOURCE] * (len(inputs) - 1)),
        Tout=tf.listed("type", [element]),
        f=[("func", [("name", tf.quoted(function))])],
    )


def _objects(variables: Sequence[Tensor]) -> Message:
    def holder(children: Sequence[tuple[int, str]]) -> Message:
        fields: Message = [
            ("children", [("node_id", i), ("local_name", tf.quoted(name))]) for i, name in children
        ]
        return [*fields, ("user_object", [("identifier", '"_generic_user_object"')])]

    objects = [holder([(1, "variables")]), holder([(i + 2, str(i)) for i in range(len(variables))])]
    for variable in variables:
        name, shape = tf.quoted(variable.node), tf.dims(variable.shape)
        objects.append([("variable", [("dtype", FLOAT), ("shape", shape), ("name", name)])])
    return [("nodes", saved) for saved in objects]


def saved_model(layers: int) -> Iterator[str]:
    graph = Builder(output_shapes=True)
    variables = _variables(graph, layers)
    image = graph.placeholder("serving_default_x", FLOAT, _IMAGE)
    filename = graph.placeholder("saver_filename", STRING, ())
    served = _call(graph, _SERVE, FLOAT, [image, *variables])
    saved = _call(graph, _SAVE, STRING, [filename, *variables])
    restored = _call(graph, _RESTORE, STRING, [filename, *variables])
    functions = [
        _network(_SERVE, variables),
        _network("__inference_call_2", variables),
        _saver(variables),
        _restorer(variables),
    ]
    graph_def: Message = [
        *(("node", node) for node in graph.nodes),
        ("library", [("function", function) for function in functions]),
        *tf.VERSIONS,
    ]
    saver_def: Message = [
        ("filename_tensor_name", tf.quoted(f"{filename.node}:0")),
        ("save_tensor_name", tf.quoted(f"{saved.node}:0")),
        ("restore_op_name", tf.quoted(restored.node)),
    ]
    signature: Message = [
        tf.entry(side, "x", [("name", tf.quoted(f"{tensor.node}:0")), ("dtype", FLOAT)])
        for side, tensor in [("inputs", image), ("outputs", served)]
    ]
    meta_graph: Message = [
        ("meta_info_def", [("tags", '"serve"')]),
        ("graph_def", graph_def),
        ("saver_def", saver_def),
        tf.entry("signature_def", "serving_default", signature),
        ("object_graph_def", _objects(variables)),
    ]
    yield tf.render([("saved_model_schema_version", 1), ("meta_graphs", meta_graph)])
