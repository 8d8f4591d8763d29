"""`inspect cost`, the counts of `inspect summary`, and the same figures in the editor."""

import json
import unittest

from graph_text import T, attr, body_node, function, library, node, repeat
from harness import ProgramTest

FLOAT = attr("dtype", "type: DT_FLOAT")
INT = attr("T", "type: DT_INT32")
SAME = attr("padding", 's: "SAME"')


def dims(*sizes):
    return "".join(f"dim {{ size: {size} }} " for size in sizes)


def ints(key, *values):
    return attr(key, "list { " + "".join(f"i: {value} " for value in values) + "}")


def types(key, *names):
    return attr(key, "list { " + "".join(f"type: DT_{name} " for name in names) + "}")


def func(key, name):
    return attr(key, f'func {{ name: "{name}" }}')


def shaped(name, op, *sizes, dtype="FLOAT", rest=""):
    attrs = attr("dtype", f"type: DT_{dtype}") + attr("shape", f"shape {{ {dims(*sizes)}}}")
    return node(name, op, rest=attrs + rest)


def const(name, *sizes, dtype="FLOAT", values="", field="node"):
    tensor = f"tensor {{ dtype: DT_{dtype} tensor_shape {{ {dims(*sizes)}}} {values} }}"
    rest = attr("dtype", f"type: DT_{dtype}") + attr("value", tensor)
    return node(name, "Const", rest=rest, field=field)


def number(name, value, field="node"):
    return const(name, dtype="INT32", values=f"int_val: {value}", field=field)


def define(name, arguments, body, results):
    """`arguments` maps names to dtypes, and `results` lists (dtype, tensor)."""
    signature = "".join(f'input_arg {{ name: "{a}" type: DT_{t} }} ' for a, t in arguments.items())
    for i, (dtype, tensor) in enumerate(results):
        signature += f'output_arg {{ name: "r{i}" type: DT_{dtype} }} '
        body += f'ret {{ key: "r{i}" value: "{tensor}" }} '
    return function(name, signature, body)


def saved_model(graph, **signatures):
    text = ""
    for name, output in signatures.items():
        text += (
            f'signature_def {{ key: "{name}" value {{ inputs {{ key: "image" value {{ name: "x:0" '
            f'}} }} outputs {{ key: "y" value {{ name: "{output}:0" }} }} }} }}'
        )
    return f"meta_graphs {{ graph_def {{ {graph} }} {text} }}"


X = shaped("x", "Placeholder", -1, 4)
DENSE = define(
    "dense",
    {"v": "FLOAT", "w": "RESOURCE"},
    body_node("read", "ReadVariableOp", ["w"], FLOAT)
    + body_node("product", "MatMul", ["v", "read:value:0"], T),
    [("FLOAT", "product:product:0")],
)


def dense(name, source, weights):
    rest = types("Tin", "FLOAT", "RESOURCE") + types("Tout", "FLOAT") + func("f", "dense")
    return node(name, "StatefulPartitionedCall", [source, weights], rest)


LAYERS = saved_model(
    X
    + shaped("shared", "VarHandleOp", 4, 4, rest=attr("shared_name", 's: "shared"'))
    + shaped("alias", "VarHandleOp", 4, 4, rest=attr("shared_name", 's: "shared"'))
    + shaped("head", "VarHandleOp", 4, 2)
    + shaped("copy", "VarHandleOp", 4, 2)
    + dense("net/a/call", "x", "shared")
    + dense("net/b/call", "net/a/call", "alias")
    + dense("net/c/call", "net/b/call", "head")
    + library(DENSE),
    serving_default="net/c/call",
    features="net/a/call",
)
ANY_SIZE = (
    shaped("x", "Placeholder", -1, -1, -1, 3)
    + const("w", 3, 3, 3, 8)
    + node("conv", "Conv2D", ["x", "w"], T + SAME + ints("strides", 1, 1, 1, 1))
)
STATE = {"i": "INT32", "n": "INT32", "v": "FLOAT", "w": "FLOAT"}


def functional_loop(bound):
    step = number("one", 1, "node_def") + body_node("next", "AddV2", ["i", "one:output:0"], INT)
    step += body_node("product", "MatMul", ["v", "w"], T)
    results = list(zip(STATE.values(), ["next:z:0", "n", "product:product:0", "w"], strict=True))
    rest = types("T", *STATE.values()) + func("cond", "cond") + func("body", "body")
    return (
        X
        + const("w", 4, 4)
        + number("zero", 0)
        + bound
        + node("loop", "While", ["zero", "n", "x", "w"], rest)
        + library(
            define("body", STATE, step, results),
            define("cond", STATE, body_node("go", "Less", ["i", "n"], INT), [("BOOL", "go:z:0")]),
        )
    )


def enter(name, source, dtype, constant=False):
    rest = attr("frame_name", 's: "f"') + attr("is_constant", f"b: {str(constant).lower()}")
    return node(name, "Enter", [source], dtype + rest)


def switch_merge_loop(bound):
    text = X + const("w", 4, 4) + number("zero", 0) + number("one", 1) + bound
    for name, start, dtype, after in (("i", "zero", INT, "add"), ("v", "x", T, "product")):
        text += enter(f"{name}/enter", start, dtype)
        text += node(name, "Merge", [f"{name}/enter", f"{name}/next"], dtype + attr("N", "i: 2"))
        text += node(f"{name}/switch", "Switch", [name, "cond"], dtype)
        text += node(f"{name}/next", "NextIteration", [after], dtype)
    for name, dtype in (("n", INT), ("one", INT), ("w", T)):
        text += enter(f"{name}/enter", name, dtype, constant=True)
    return (
        text
        + node("go", "Less", ["i", "n/enter"], INT)
        + node("cond", "LoopCond", ["go"])
        + node("add", "AddV2", ["i/switch:1", "one/enter"], INT)
        + node("product", "MatMul", ["v/switch:1", "w/enter"], T)
        + node("out", "Exit", ["v/switch"], T)
    )


class CostTest(ProgramTest):
    def text(self, graph, *options, status=0):
        done = self.call("inspect", "cost", *options, "-", stdin=graph, status=status)
        return done.stdout + done.stderr

    def cost(self, graph, *options):
        return json.loads(self.text(graph, "--format=json", *options))

    def counts(self, graph, *options):
        cost = self.cost(graph, *options)
        return cost["parameters"], cost["multiply_adds"]

    def test_formulas(self):
        window = SAME + ints("strides", 1, 2, 2, 1)
        equation = attr("N", "i: 2") + attr("equation", 's: "...ab,bcd->...ac"')
        for op, a, b, rest, expected in [
            ("Conv2D", (1, 8, 8, 4), (3, 3, 4, 6), window, 16 * 9 * 4 * 6),
            ("Conv2D", (1, 8, 8, 4), (3, 3, 2, 6), window, 16 * 9 * 2 * 6),
            ("DepthwiseConv2dNative", (1, 8, 8, 4), (3, 3, 4, 2), window, 16 * 9 * 8),
            ("Conv3D", (1, 2, 2, 2, 3), (2, 2, 2, 3, 5), SAME + ints("strides", *[1] * 5), 960),
            ("MatMul", (7, 2), (7, 3), attr("transpose_a", "b: true"), 2 * 7 * 3),
            ("BatchMatMulV2", (5, 1, 2, 7), (4, 3, 7), attr("adj_y", "b: true"), 20 * 2 * 7 * 3),
            ("Einsum", (5, 2, 7), (7, 3, 11), equation, 5 * 2 * 7 * 3),
        ]:
            with self.subTest(op=op, b=b):
                graph = shaped("a", "Placeholder", *a) + shaped("b", "Placeholder", *b)
                self.assertEqual(self.counts(graph + node("y", op, "ab", T + rest)), (0, expected))

    def test_transposed_convolution_counts_the_positions_of_its_input(self):
        sizes = const("sizes", 4, dtype="INT32", values="int_val: [1, 8, 8, 2]")
        rest = T + SAME + ints("strides", 1, 2, 2, 1)
        graph = shaped("x", "Placeholder", -1, 4, 4, 5) + const("w", 3, 3, 2, 5) + sizes
        graph += node("y", "Conv2DBackpropInput", ["sizes", "w", "x"], rest)
        self.assertEqual(self.counts(graph), (90, 16 * 90))

    def test_a_weight_counts_once_and_a_function_once_for_each_call(self):
        cost = self.cost(LAYERS)
        self.assertEqual((cost["parameters"], cost["bytes"], cost["multiply_adds"]), (24, 96, 40))
        self.assertEqual(
            [(row["name"], row["parameters"], row["multiply_adds"]) for row in cost["scopes"]],
            [("net", 24, 40), ("net/a", 16, 16), ("net/b", 0, 16), ("net/c", 8, 8)],
        )
        self.assertEqual(len(self.cost(LAYERS, "--depth=1")["scopes"]), 1)
        self.assertRegex(self.text(LAYERS), r"\n  c +8 +33% +32 B +8 +20% +8 B\n")

    def test_choosing_the_outputs(self):
        self.assertEqual(self.counts(LAYERS, "--signature=features"), (16, 16))
        self.assertEqual(self.counts(LAYERS, "--fetch=net/b/call"), (16, 32))
        self.assertIn("the model has features", self.text(LAYERS, "--signature=no", status=2))
        self.assertIn('no node is named "no"', self.text(LAYERS, "--fetch=no", status=2))
        self.assertIn("no likely output", self.text(X, status=2))

    def test_summary_leaves_out_the_variables_that_no_signature_uses(self):
        done = self.call("inspect", "summary", "--format=json", "-", stdin=LAYERS)
        summary = json.loads(done.stdout)
        self.assertEqual(summary["parameters"], 24)
        self.assertEqual(summary["variables"], {"nodes": 2, "elements": 24, "bytes": 96})
        self.assertEqual(summary["unread_variables"]["nodes"], 2)

    def test_constants_beside_frozen_variables_are_not_parameters(self):
        def graph(read):
            text = X + const("w", 4) + const("mean", 1, 4) + node(read, "Identity", ["w"], T)
            return text + node("a", "Sub", ["x", "mean"], T) + node("b", "Mul", ["a", read], T)

        cost = self.cost(graph("w/read"))
        self.assertEqual((cost["parameters"], cost["constant_bytes"]), (4, 16))
        self.assertEqual(self.cost(graph("other"))["parameters"], 8)

    def test_a_captured_variable_is_a_weight(self):
        def graph(declared):
            text = X + shaped("w", "Placeholder", dtype="RESOURCE")
            text += node("read", "ReadVariableOp", ["w"], FLOAT + declared)
            return text + node("y", "MatMul", ["x", "read"], T)

        self.assertEqual(self.counts(graph("")), (None, None))
        declared = attr("_output_shapes", f"list {{ shape {{ {dims(4, 3)}}} }}")
        self.assertEqual(self.counts(graph(declared)), (12, 12))

    def test_unknown_sizes_are_said(self):
        cost = self.cost(ANY_SIZE)
        self.assertEqual((cost["parameters"], cost["multiply_adds"]), (216, None))
        self.assertIsNone(cost["largest_activation"])
        self.assertEqual([item["shape_of"] for item in cost["unknown"]], ["x"])
        self.assertRegex(self.text(ANY_SIZE), r"(?s)Multiply-adds  unknown\n.*--shape x=")

    def test_shape_fills_in_unknown_sizes(self):
        cost = self.cost(ANY_SIZE, "--shape", "x:0=?,10,20,3")
        self.assertEqual(cost["multiply_adds"], 200 * 216)
        largest = cost["activations"][0]
        self.assertEqual((largest["name"], largest["bytes"]), ("conv:0", 200 * 8 * 4))
        self.assertEqual(self.counts(LAYERS, "--shape=image=3,4"), (24, 120))
        for shape, words in [
            ("x=1,2,2,4", "does not fit"),
            ("y=1", 'the inputs are "x"'),
            ("x=1,big", "such as"),
            ("1,2", "such as"),
        ]:
            self.assertIn(words, self.text(ANY_SIZE, "--shape", shape, status=2))

    def test_what_cannot_be_followed_is_not_zero(self):
        again = body_node("again", "f", ["v"])
        recursive = library(define("f", {"v": "FLOAT"}, again, [("FLOAT", "again:r0:0")]))
        for graph, parameters, words in [
            (X + node("y", "Custom", ["x"]), 0, "no formula for the op Custom"),
            (X + node("y", "MatMul", ["x", "gone"], T), None, '"gone", which is missing'),
            (X + node("y", "f", ["x"]) + recursive, None, "recursive"),
        ]:
            with self.subTest(words):
                self.assertEqual(self.counts(graph), (parameters, None))
                self.assertIn(words, self.text(graph))

    def test_loops(self):
        for loop in (functional_loop, switch_merge_loop):
            with self.subTest(loop.__name__):
                self.assertEqual(self.counts(loop(number("n", 5))), (16, 80))
                self.assertEqual(self.cost(loop(number("n", 0)))["multiply_adds"], 0)
                fed = loop(shaped("n", "Placeholder", dtype="INT32"))
                self.assertEqual(self.counts(fed), (16, None))
                self.assertIn("unknown number of times, with 16 multiply-adds", self.text(fed))

    def test_an_element_of_a_list_has_the_batch_size(self):
        of_list = attr("element_dtype", "type: DT_FLOAT")
        graph = shaped("x", "Placeholder", 7, -1, 4) + const("w", 4, 2) + number("zero", 0)
        graph += const("each", 2, dtype="INT32", values="int_val: [-1, 4]")
        rest = of_list + attr("shape_type", "type: DT_INT32")
        graph += node("list", "TensorListFromTensor", ["x", "each"], rest)
        graph += node("item", "TensorListGetItem", ["list", "zero", "each"], of_list)
        graph += node("y", "MatMul", ["item", "w"], T)
        self.assertEqual(self.counts(graph, "--shape=x=7,3,4"), (8, 24))

    def test_branches(self):
        def graph(predicate):
            rest = attr("Tcond", "type: DT_BOOL") + types("Tin", "FLOAT") + types("Tout", "FLOAT")
            rest += func("then_branch", "wide") + func("else_branch", "narrow")
            branches = [
                define(
                    name,
                    {"v": "FLOAT"},
                    const("w", 4, width, field="node_def")
                    + body_node("y", "MatMul", ["v", "w:output:0"], T),
                    [("FLOAT", "y:product:0")],
                )
                for name, width in (("wide", 8), ("narrow", 2))
            ]
            return X + predicate + node("y", "If", ["p", "x"], rest) + library(*branches)

        undecided = graph(shaped("p", "Placeholder", dtype="BOOL"))
        self.assertEqual(self.counts(undecided), (40, 32))
        self.assertIn("at most 32", self.text(undecided))
        self.assertEqual(self.counts(graph(const("p", dtype="BOOL"))), (8, 8))

    def test_a_flag_keeps_its_default(self):
        flag = attr("dtype", "type: DT_BOOL") + attr("shape", "shape {}")
        graph = X + const("w", 4, 4) + const("on", dtype="BOOL", values="bool_val: false")
        graph += node("training", "PlaceholderWithDefault", ["on"], flag)
        graph += node("gate", "Switch", ["x", "training"], T)
        graph += node("product", "MatMul", ["gate:1", "w"], T)
        graph += node("y", "Merge", ["gate", "product"], T + attr("N", "i: 2"))
        self.assertEqual(self.counts(graph), (0, 0))
        self.assertEqual(self.counts(graph.replace("false", "true")), (16, 16))

    def test_a_long_table_keeps_the_largest_rows(self):
        def tower(i):
            return const(f"w{i}", 4, i + 1) + node(f"t{i}/y", "MatMul", ["x", f"w{i}"], T)

        text = self.text(X + repeat(70, tower))
        self.assertIn("and 10 smaller ones", text)
        self.assertIn("\nt69 ", text)
        self.assertNotIn("\nt9 ", text)

    def test_hover_gives_the_share_of_a_node_and_of_its_scope(self):
        graph = X + const("w", 4, 4) + const("b", 4) + const("head", 4, 1)
        graph += node("dense/product", "MatMul", ["x", "w"], T)
        graph += node("dense/sum", "BiasAdd", ["dense/product", "b"], T)
        graph += node("y", "MatMul", ["dense/sum", "head"], T)

        def card(name, text=graph):
            return self.call("inspect", "node", name, "-", stdin=text).stdout

        self.assertIn("Cost: 16 parameters (67%), 16 multiply-adds (80%)\n", card("dense/product"))
        self.assertIn("scope: dense/ 20 parameters (83%), 16 multiply-adds", card("dense/sum"))
        self.assertIn("Cost: 4 parameters (17%)\n", card("head"))
        self.assertNotIn("Cost", card("x"))
        self.assertIn("Cost: 8 parameters (33%), 8 multiply-adds (20%)", card("net/c/call", LAYERS))
        self.assertIn("unknown multiply-adds", card("conv", ANY_SIZE))

    def test_the_editors_command(self):
        client = self.start()
        document = client.open(ANY_SIZE)
        params = {"textDocument": {"uri": document.uri}}
        (unknown,) = client.execute("graphdef.cost", params)["unknown"]
        self.assertEqual(document.text_of(unknown["location"]["range"]), '"x"')
        report = client.execute("graphdef.cost", {**params, "shapes": ["x=1,2,2,3"]})
        self.assertEqual(report["multiply_adds"], 864)
        self.assertIn("Multiply-adds  864", report["text"])


if __name__ == "__main__":
    unittest.main()
