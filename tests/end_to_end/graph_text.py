"""Pieces of text format, for tests that generate their graphs."""


def attr(key, value):
    return f'attr {{ key: "{key}" value {{ {value} }} }} '


def node(name, op="NoOp", inputs=(), rest="", field="node"):
    edges = "".join(f'input: "{each}" ' for each in inputs)
    return f'{field} {{ name: "{name}" op: "{op}" {edges}{rest}}}\n'


def body_node(name, op, inputs=(), rest=""):
    return node(name, op, inputs, rest, "node_def")


def function(name, signature="", body=""):
    return f'function {{ signature {{ name: "{name}" {signature} }}\n{body} }}\n'


def library(*functions):
    return "library {\n" + "".join(functions) + "}\n"


def repeat(count, text_of):
    return "".join(map(text_of, range(count)))


T = attr("T", "type: DT_FLOAT")
X = node("x", "Placeholder", rest=attr("dtype", "type: DT_FLOAT"))
