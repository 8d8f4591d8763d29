"""Broken and oddly shaped graphs, each about as large as a training graph of `nodes` nodes."""

import random
import re
from collections.abc import Iterator
from string import Template

from . import text_format as tf
from .text_format import FLOAT, Message
from .training import training_graph

_NAME = "residual_network/block/activation_"
_SHAPE = tf.dims((-1, 64))
_OUTPUT_SHAPES = tf.listed("shape", [_SHAPE])
_SOURCE = tf.node(f"{_NAME}0", "Placeholder", dtype=tf.dtype(FLOAT), shape=[("shape", _SHAPE)])


def _chain(nodes: int, first: Message | None, source: str, **attrs: Message) -> Iterator[str]:
    """Yields Relu nodes that read the node numbered `source`, which may be `$previous`."""
    link = tf.node(f"{_NAME}$number", "Relu", [_NAME + source], T=tf.dtype(FLOAT), **attrs)
    template = Template(tf.render([("node", link)]))
    if first is not None:
        yield tf.render([("node", first)])
    for number in range(0 if first is None else 1, nodes):
        yield template.substitute(number=number, previous=(number - 1) % nodes)
    yield tf.render(tf.VERSIONS)


def unknown_inputs(nodes: int) -> Iterator[str]:
    """Every input has a one-letter typo, so the linter must find a suggestion for each."""
    input_end = re.compile(r'^(  input: ".*)"$', re.MULTILINE)
    return (input_end.sub(r'\1q"', node) for node in training_graph(nodes))


def hub(nodes: int) -> Iterator[str]:
    return _chain(nodes + 1, _SOURCE, "0", _output_shapes=_OUTPUT_SHAPES)


def long_cycle(nodes: int) -> Iterator[str]:
    return _chain(nodes, None, "$previous", _output_shapes=_OUTPUT_SHAPES)


def one_colocation_group(nodes: int) -> Iterator[str]:
    with_previous = tf.listed("s", [tf.quoted(f"loc:@{_NAME}$previous")])
    return _chain(nodes, _SOURCE, "$previous", _class=with_previous)


def one_line(nodes: int) -> Iterator[str]:
    return (node.replace("\n", " ") for node in training_graph(nodes))


def _call(name: str, callee: str, source: str) -> Message:
    types = tf.listed("type", [FLOAT])
    function: Message = [("func", [("name", tf.quoted(callee))])]
    return tf.node(name, "PartitionedCall", [source], Tin=types, Tout=types, f=function)


def _function(steps: list[Message], result: str) -> Template:
    signature: Message = [
        ("name", '"__inference_step_$number"'),
        ("input_arg", [("name", '"x"'), ("type", FLOAT)]),
        ("output_arg", [("name", '"y"'), ("type", FLOAT)]),
    ]
    function: Message = [
        ("signature", signature),
        *(("node_def", step) for step in steps),
        tf.entry("ret", "y", tf.quoted(result)),
    ]
    return Template(tf.render([("function", function)], "  "))


def calling_functions(nodes: int) -> Iterator[str]:
    """One function per ten nodes, each calling the previous one and two random earlier ones."""
    steps, source = [], "x"
    for index in range(7):
        name = f"block/activation_{index}"
        steps.append(tf.node(name, "Relu", [source], T=tf.dtype(FLOAT)))
        source = f"{name}:activations:0"
    leaf = _function(steps, source)
    for callee in ("previous", "second", "third"):
        steps.append(_call(f"call_{callee}", f"__inference_step_${callee}", source))
        source = f"call_{callee}:output:0"
    caller = _function(steps, source)

    count = max(2, nodes // 10)
    pick = random.Random(1).randrange
    entry_call = _call("call", f"__inference_step_{count - 1}", f"{_NAME}0")
    yield tf.render([("node", _SOURCE), ("node", entry_call)]) + "library {\n"
    yield leaf.substitute(number=0)
    for n in range(1, count):
        yield caller.substitute(number=n, previous=n - 1, second=pick(n), third=pick(n))
    yield "}\n" + tf.render(tf.VERSIONS)


def wide_callee(nodes: int) -> Iterator[str]:
    """Calls that each pass one tensor to a function with as many arguments as there are calls."""
    count = max(1, nodes // 2)
    yield tf.render([("node", _SOURCE)])
    call = Template(tf.render([("node", _call("call_$number", "wide", f"{_NAME}0"))]))
    yield from (call.substitute(number=number) for number in range(count))
    yield 'library {\n  function {\n    signature {\n      name: "wide"\n'
    argument: Message = [("name", '"x$number"'), ("type", FLOAT)]
    template = Template(tf.render([("input_arg", argument)], "      "))
    yield from (template.substitute(number=number) for number in range(count))
    yield "    }\n  }\n}\n" + tf.render(tf.VERSIONS)


def many_cycles(nodes: int) -> Iterator[str]:
    """Pairs of nodes that read each other."""
    link = tf.node(f"{_NAME}$number", "Relu", [f"{_NAME}$other"], T=tf.dtype(FLOAT))
    template = Template(tf.render([("node", link)]))
    yield from (template.substitute(number=n, other=n ^ 1) for n in range(nodes + nodes % 2))
    yield tf.render(tf.VERSIONS)


def many_suppressions(nodes: int) -> Iterator[str]:
    """Each node has an unknown attr, and a comment that suppresses the finding."""
    for node in _chain(nodes, _SOURCE, "$previous", surplus=tf.dtype(FLOAT)):
        yield "# graphdef-ls: ignore[unknown-attr]\n" + node
