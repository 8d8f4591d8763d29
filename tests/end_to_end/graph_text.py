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


def dims(sizes):
    return " ".join(f"dim {{ size: {size} }}" for size in sizes)


def placeholder(name, sizes, dtype="DT_FLOAT"):
    shape = attr("shape", f"shape {{ {dims(sizes)} }}")
    return node(name, "Placeholder", rest=attr("dtype", f"type: {dtype}") + shape)


def constant(name, sizes, values, dtype="DT_FLOAT", field="node"):
    key = {"DT_FLOAT": "float_val", "DT_INT32": "int_val"}[dtype]
    elements = " ".join(f"{key}: {value}" for value in values)
    tensor = f"tensor {{ dtype: {dtype} tensor_shape {{ {dims(sizes)} }} {elements} }}"
    return node(name, "Const", (), attr("dtype", f"type: {dtype}") + attr("value", tensor), field)


def ints(name, values, field="node"):
    return constant(name, [len(values)], values, "DT_INT32", field)


def output_shape(sizes):
    return attr("_output_shapes", f"list {{ shape {{ {dims(sizes)} }} }}")


T = attr("T", "type: DT_FLOAT")
X = node("x", "Placeholder", rest=attr("dtype", "type: DT_FLOAT"))
