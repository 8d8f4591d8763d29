"""`edit optimize` and `edit set-input`. tests/differential compares both with TensorFlow."""

import codecs
import re
import struct
import unittest

from graph_text import T, attr, body_node, function, library, node
from harness import ProgramTest

INT = attr("T", "type: DT_INT32")
FLOAT = attr("dtype", "type: DT_FLOAT")
VERSIONS = "versions { producer: 1000 }\n"


def dims(shape):
    return "".join(f"dim {{ size: {size} }} " for size in shape)


def placeholder(name, shape=(), dtype="DT_FLOAT"):
    rest = attr("dtype", f"type: {dtype}") + attr("shape", f"shape {{ {dims(shape)}}}")
    return node(name, "Placeholder", rest=rest)


def const(name, values, shape=None, controls=()):
    items = values if isinstance(values, list) else [values]
    shape = shape or ([len(items)] if isinstance(values, list) else [])
    dtype, field = {bool: ("BOOL", "bool"), int: ("INT32", "int"), float: ("FLOAT", "float")}[
        type(items[0])
    ]
    tensor = f"tensor {{ dtype: DT_{dtype} tensor_shape {{ {dims(shape)}}} {field}_val: {items} }}"
    return node(name, "Const", controls, attr("dtype", f"type: DT_{dtype}") + attr("value", tensor))


def op(name, kind, inputs, rest=T):
    return node(name, kind, inputs.split(), rest)


def variable(name):
    return node(name, "VariableV2", rest=FLOAT + attr("shape", "shape { }"))


def conv(name, inputs, layout="NHWC"):
    rest = attr("strides", "list { i: [1, 1, 1, 1] }") + attr("padding", 's: "SAME"')
    return op(name, "Conv2D", inputs, T + rest + attr("data_format", f's: "{layout}"'))


def batch_norm(name, source, layout="NHWC", training="false"):
    rest = (
        attr("is_training", f"b: {training}")
        + attr("epsilon", "f: 1")
        + attr("data_format", f's: "{layout}"')
    )
    return op(name, "FusedBatchNorm", f"{source} gamma beta mean variance", T + rest)


def meta_graph(graph, rest):
    return f"graph_def {{\n{graph}{VERSIONS}}}\n{rest}"


def collection(key, *names):
    values = "".join(f'value: "{name}" ' for name in names)
    return f'collection_def {{ key: "{key}" value {{ node_list {{ {values}}} }} }}\n'


def signature(inputs, outputs):
    entries = "".join(
        f'{side} {{ key: "{key}" value {{ name: "{name}" }} }} '
        for side, tensors in (("inputs", inputs), ("outputs", outputs))
        for key, name in tensors.items()
    )
    return f'signature_def {{ key: "serving_default" value {{ {entries}}} }}\n'


def unary_function(name, kind, output):
    return function(
        name,
        'input_arg { name: "a" type: DT_FLOAT } output_arg { name: "r" type: DT_FLOAT }',
        body_node("it", kind, ["a"], T) + f'ret {{ key: "r" value: "it:{output}:0" }}',
    )


X = placeholder("x", [-1, 2])
IMAGE = placeholder("x", [-1, 2, 2, 2]) + const("w", [1.0, 2.0, 3.0, 4.0], [1, 1, 2, 2])
# The factors are 2 and 3, and the shifts are 8 and 14.
STATISTICS = (
    const("gamma", [4.0, 9.0])
    + const("beta", [10.0, 20.0])
    + const("mean", [1.0, 2.0])
    + const("variance", [3.0, 8.0])
)
BRANCHES = library(unary_function("neg", "Neg", "y"), unary_function("relu", "Relu", "activations"))
CALL = attr("Tin", "list { type: DT_FLOAT }") + attr("Tout", "list { type: DT_FLOAT }")
IF = (
    CALL
    + attr("Tcond", "type: DT_BOOL")
    + attr("then_branch", 'func { name: "neg" }')
    + attr("else_branch", 'func { name: "relu" }')
)
COND = (
    X
    + op("gate", "Switch", "x flag")
    + op("train", "Neg", "gate:1")
    + op("infer", "Relu", "gate")
    + op("join", "Merge", "infer train", T + attr("N", "i: 2"))
    + op("y", "Tanh", "join")
)
FLAG = placeholder("flag", dtype="DT_BOOL")


class GraphEditTest(ProgramTest):
    def edit(self, text, *arguments):
        """Returns each node of the result as `Op(inputs)`, by name."""
        text += "" if text.startswith("graph_def") else VERSIONS
        done = self.call("edit", *arguments, self.write("graph.pbtxt", text))
        self.text, self.notes = done.stdout, done.stderr
        self.nodes = {
            re.search(r'name: "(.*?)"', part)[1]: part
            for part in re.split(r"\bnode(?:_def)? \{", self.text)[1:]
        }
        inputs = re.compile(r'input: "(.*?)"')
        return {
            name: re.search(r'op: "(.*?)"', part)[1] + f"({' '.join(inputs.findall(part))})"
            for name, part in self.nodes.items()
        }

    def value(self, name):
        part = self.nodes[name]
        if content := re.search(r'tensor_content: "((?:\\.|[^"\\])*)"', part):
            data = codecs.escape_decode(content[1].encode())[0]
            return list(
                struct.unpack(f"<{len(data) // 4}{'f' if 'DT_FLOAT' in part else 'i'}", data)
            )
        return float(re.search(r"_val: (\S+)", part)[1])


class OptimizeTest(GraphEditTest):
    def optimize(self, text, *arguments):
        return self.edit(text, "optimize", *arguments)

    def assert_unchanged(self, text, *arguments):
        self.optimize(text, *arguments)
        self.assertEqual(self.text, text + ("" if text.startswith("graph_def") else VERSIONS))

    def test_passes_can_be_chosen_and_the_sizes_are_printed(self):
        graph = (
            X
            + op("i", "Identity", "x")
            + op("c", "CheckNumerics", "i", T + attr("message", 's: ""'))
            + op("y", "Relu", "c")
            + op("z", "Neg", "x")
        )
        self.assertEqual(
            self.optimize(graph), {"x": "Placeholder()", "y": "Relu(x)", "z": "Neg(x)"}
        )
        sizes = [
            self.binary("size.pb", text).stat().st_size for text in (graph + VERSIONS, self.text)
        ]
        self.assertIn(
            "5 nodes and {} bytes before, 3 nodes and {} bytes after".format(*sizes), self.notes
        )
        self.assertEqual(list(self.optimize(graph, "--outputs=y")), ["x", "y"])
        self.assertEqual(
            list(self.optimize(graph, "--outputs=y", "--skip=unused,identities")),
            ["x", "i", "y", "z"],
        )
        self.assertEqual(list(self.optimize(graph, "--only=identities")), ["x", "c", "y", "z"])
        self.assertIn(
            "choose from inline",
            self.call("edit", "optimize", "--skip=x", "graph.pbtxt", status=2).stderr,
        )

    def test_a_shape_check_that_is_only_awaited_stays(self):
        check = op("check", "EnsureShape", "x", T + attr("shape", f"shape {{ {dims([3, 2])}}}"))
        for edit in ["optimize", "freeze"]:
            nodes = self.edit(X + check + op("y", "Neg", "x ^check"), edit, "--outputs=y")
            self.assertEqual(nodes["y"], "Neg(x ^check)")

    def test_calls_are_inlined_and_their_functions_go(self):
        graph = (
            X
            + op("call", "PartitionedCall", "x", CALL + attr("f", 'func { name: "neg" }'))
            + op("y", "Tanh", "call")
            + BRANCHES
        )
        self.assertEqual(
            self.optimize(graph), {"x": "Placeholder()", "call/it": "Neg(x)", "y": "Tanh(call/it)"}
        )

    def test_constants_and_partly_known_shapes_are_folded(self):
        nodes = self.optimize(
            X
            + const("one", 1)
            + const("zero", 0)
            + const("half", 0.25)
            + op("shape", "Shape", "x")
            + op(
                "width",
                "GatherV2",
                "shape one zero",
                "".join(attr(key, "type: DT_INT32") for key in ("Tparams", "Tindices", "Taxis")),
            )
            + op(
                "real",
                "Cast",
                "width",
                attr("SrcT", "type: DT_INT32") + attr("DstT", "type: DT_FLOAT"),
            )
            + op("root", "Rsqrt", "half")
            + op("scale", "Mul", "real root")
            + op("y", "Mul", "x scale")
        )
        self.assertEqual(nodes, {"x": "Placeholder()", "scale": "Const()", "y": "Mul(x scale)"})
        self.assertEqual(self.value("scale"), 4)

    def test_each_output_of_a_folded_node_becomes_a_constant(self):
        nodes = self.optimize(
            X
            + const("all", [1.0, 2.0, 3.0, 4.0], [2, 2])
            + op("rows", "Unpack", "all", T + attr("num", "i: 2"))
            + op("m", "Mul", "x rows")
            + op("y", "Sub", "m rows:1")
        )
        self.assertEqual(nodes["y"], "Sub(m rows/output_1)")
        self.assertEqual([self.value("rows"), self.value("rows/output_1")], [[1, 2], [3, 4]])

    def test_what_would_grow_or_is_not_known_exactly_stays(self):
        self.assert_unchanged(
            const("size", [100, 100]) + const("one", 1.0) + op("y", "Fill", "size one")
        )
        self.assert_unchanged(const("c", 8.0) + op("log", "Log", "c") + op("y", "Floor", "log"))
        self.assert_unchanged(const("c", 2**31 - 1) + op("y", "AddV2", "c c", INT))
        self.assert_unchanged(const("c", 0) + op("y", "FloorDiv", "c c", INT))

    def test_a_long_list_of_values_is_read_whole(self):
        values = [float(i) for i in range(1000)]
        self.optimize(const("c", values) + op("y", "Neg", "c"))
        self.assertEqual(self.value("y"), [-value for value in values])

    def test_a_subnormal_number_counts_as_zero(self):
        self.optimize(const("c", 1e-40) + op("y", "Log", "c"))
        self.assertEqual(self.value("y"), float("-inf"))

    def test_a_fed_constant_is_not_folded(self):
        graph = const("rate", 0.5) + op("y", "Neg", "rate")
        self.assertEqual(self.optimize(graph), {"y": "Const()"})
        self.assert_unchanged(graph, "--inputs=rate")
        self.assert_unchanged(meta_graph(graph, signature({"rate": "rate:0"}, {"y": "y:0"})))
        default = op("rate", "PlaceholderWithDefault", "half", FLOAT + attr("shape", "shape { }"))
        self.assert_unchanged(const("half", 0.5) + default + op("y", "Neg", "rate"))

    def test_equal_nodes_are_merged_but_not_random_ones(self):
        nodes = self.optimize(
            X
            + const("a", [1.0, 2.0])
            + const("b", [1.0, 2.0])
            + const("c", [1.0, 3.0])
            + op("p", "Mul", "x a")
            + op("q", "Mul", "x b")
            + op("r", "Mul", "x c")
            + op("y", "AddN", "p q r", T + attr("N", "i: 3"))
        )
        self.assertEqual(nodes["y"], "AddN(p p r)")
        noise = op("p", "RandomUniform", "size", INT + FLOAT) + op(
            "q", "RandomUniform", "size", INT + FLOAT
        )
        self.assert_unchanged(const("size", [2]) + noise + op("y", "Sub", "p q"))

    def test_updates_of_a_variable_keep_their_order(self):
        nodes = self.optimize(
            variable("v")
            + const("one", 1.0)
            + op("bump", "AssignAdd", "v one")
            + node("wait", inputs=["^bump", "^one"])
            + op("read", "Identity", "v ^wait")
            + op("step", "Identity", "one ^bump")
            + op("neg", "Neg", "step")
            + op("y", "Mul", "read neg")
        )
        self.assertEqual([nodes["read"], nodes["neg"]], ["Identity(v ^bump)", "Const(^bump)"])

    def test_a_folded_constant_stays_in_its_branch(self):
        nodes = self.optimize(
            X
            + FLAG
            + op("gate", "Switch", "x flag")
            + op("pivot", "Identity", "gate:1")
            + const("c", 2.0, controls=["^pivot"])
            + op("neg", "Neg", "c")
            + op("join", "Merge", "gate neg", T + attr("N", "i: 2"))
        )
        self.assertEqual([nodes["pivot"], nodes["neg"]], ["Identity(gate:1)", "Const(^pivot)"])

    def test_named_nodes_stay_and_colocations_do_not_dangle(self):
        graph = (
            X
            + op("a", "Identity", "x")
            + op("b", "Identity", "a")
            + op("y", "Relu", "b", T + attr("_class", 'list { s: "loc:@b" }'))
        )
        nodes = self.optimize(
            meta_graph(
                graph, collection("activations", "a:0") + signature({"x": "x:0"}, {"y": "y:0"})
            )
        )
        self.assertEqual(nodes, {"x": "Placeholder()", "a": "Identity(x)", "y": "Relu(a)"})
        self.assertNotIn("loc:@", self.text)

    def test_a_fused_batch_norm_is_folded_in_either_layout(self):
        for layout in ("NHWC", "NCHW"):
            nodes = self.optimize(
                IMAGE + STATISTICS + conv("conv", "x w", layout) + batch_norm("y", "conv", layout)
            )
            self.assertEqual([len(nodes), nodes["y"]], [5, "BiasAdd(conv y/bias)"])
            self.assertEqual([self.value("w"), self.value("y/bias")], [[2, 6, 6, 12], [8, 14]])
            self.assertIn(layout, self.nodes["y"])

    def test_a_spelt_out_batch_norm_is_folded_into_transposed_weights(self):
        nodes = self.optimize(
            X
            + STATISTICS
            + const("w", [1.0, 2.0, 3.0, 4.0], [2, 2])
            + op("dense", "MatMul", "x w", T + attr("transpose_b", "b: true"))
            + op("centred", "Sub", "dense mean")
            + op("scaled", "Mul", "gamma centred")
            + op("y", "AddV2", "scaled beta")
        )
        self.assertEqual(nodes["y"], "BiasAdd(dense y/bias)")
        self.assertEqual([self.value("w"), self.value("y/bias")], [[4, 8, 27, 36], [6, 2]])

    def test_shared_weights_are_copied(self):
        nodes = self.optimize(
            IMAGE
            + STATISTICS
            + conv("conv", "x w")
            + batch_norm("norm", "conv")
            + conv("y", "norm w")
        )
        self.assertEqual([nodes["conv"], nodes["y"]], ["Conv2D(x conv/weights)", "Conv2D(norm w)"])
        self.assertIn("[1.0, 2.0, 3.0, 4.0]", self.nodes["w"])

    def test_a_batch_norm_stays_where_folding_would_change_a_result(self):
        start = IMAGE + STATISTICS + conv("conv", "x w")
        self.assert_unchanged(start + batch_norm("y", "conv", training="true"))
        self.assert_unchanged(start + batch_norm("y", "conv", "NCHW"))
        self.assert_unchanged(start + batch_norm("y", "conv") + op("z", "Relu", "conv"))
        self.assert_unchanged(start + batch_norm("y", "conv"), "--outputs=y,conv")
        self.assert_unchanged(start + batch_norm("y", "conv"), "--outputs=y:1")

    def test_a_branch_stays_if_removing_it_would_lose_an_update(self):
        update = variable("v") + const("one", 1.0) + op("bump", "AssignAdd", "v one")
        graph = update + COND.replace('"gate:1"', '"gate:1" input: "^bump"')
        self.assert_unchanged(const("flag", False) + graph)
        self.assertNotIn("gate", self.optimize(const("flag", True) + graph))
        self.assertNotIn("bump", self.edit(FLAG + graph, "set-input", "flag=false"))
        self.assertIn('changed state on every run: "bump"', self.notes)


class SetInputTest(GraphEditTest):
    def test_the_dead_side_of_a_switch_goes(self):
        for value, name, taken in (("false", "infer", "Relu(x)"), ("true", "train", "Neg(x)")):
            nodes = self.edit(FLAG + COND, "set-input", f"flag={value}")
            self.assertEqual(nodes, {"x": "Placeholder()", name: taken, "y": f"Tanh({name})"})

    def test_lint_names_the_edit_that_cures_it(self):
        graph = (FLAG + COND).replace("flag", "is_training")
        self.assertIn(
            "edit set-input", self.call("lint", self.write("g.pbtxt", graph + VERSIONS)).stdout
        )
        self.edit(graph, "set-input", "is_training=false")
        self.assertEqual(self.codes(self.write("g.pbtxt", self.text), status=0), [])

    def test_the_index_of_a_merge_is_kept(self):
        self.edit(FLAG + COND + op("which", "Neg", "join:1", INT), "set-input", "flag=true")
        self.assertEqual(self.value("join/value_index"), 1)

    def test_if_and_case_become_their_branch(self):
        graph = (
            X
            + FLAG
            + op("not", "LogicalNot", "flag", "")
            + op("if", "If", "not x", IF)
            + op("y", "Tanh", "if")
        )
        self.assertEqual(self.edit(graph + BRANCHES, "set-input", "flag=false")["if/it"], "Neg(x)")
        self.assertNotIn("function", self.text)
        cases = CALL + attr("branches", 'list { func { name: "neg" } func { name: "relu" } }')
        graph = X + placeholder("n", dtype="DT_INT32") + op("y", "Case", "n x", cases) + BRANCHES
        for index, taken in ((0, "Neg(x)"), (1, "Relu(x)"), (-5, "Relu(x)")):
            self.assertEqual(self.edit(graph, "set-input", f"n={index}")["y/it"], taken)

    def test_signatures_and_collections_follow(self):
        rest = (
            signature({"x": "x:0", "training": "flag:0"}, {"y": "y:0"})
            + collection("both", "train:0", "infer:0")
            + collection("dead", "train:0")
        )
        self.assertNotIn(
            "train", self.edit(meta_graph(FLAG + COND, rest), "set-input", "training=false")
        )
        self.assertEqual(re.findall(r'training|train:0|infer:0|"dead"', self.text), ["infer:0"])

    def test_a_dead_output_of_a_signature_keeps_its_branch(self):
        nodes = self.edit(
            meta_graph(FLAG + COND, signature({}, {"y": "train:0"})), "set-input", "flag=false"
        )
        self.assertEqual([nodes["flag"], nodes["train"]], ["Const()", "Neg(gate:1)"])
        self.assertIn('both sides stay at "gate"', self.notes)

    def test_bad_assignments_are_explained(self):
        self.write("graph.pbtxt", FLAG + COND + VERSIONS)
        for assignment, reason in (
            ("flag", "is not NAME=VALUE"),
            ("flga=true", '"flag"'),
            ("flag=maybe", "DT_BOOL"),
            ("y=1", "not a placeholder"),
            ("x=[1,2]", "has [?,2]"),
        ):
            self.assertIn(
                reason, self.call("edit", "set-input", assignment, "graph.pbtxt", status=2).stderr
            )


if __name__ == "__main__":
    unittest.main()
