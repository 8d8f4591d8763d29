"""`edit rewire`, `bypass --input`, and when the check of an edit lets it through."""

import json
import re
import unittest

from graph_text import (
    T,
    X,
    attr,
    body_node,
    constant,
    function,
    library,
    node,
    output_shape,
    placeholder,
)
from harness import ProgramTest
from lsp_client import RpcError

FLOAT = attr("dtype", "type: DT_FLOAT")
ONE_TO_ONE = 'input_arg { name: "a" type: DT_FLOAT } output_arg { name: "b" type: DT_FLOAT }'


def dropout(scope, source):
    """Returns the nodes that `tf.nn.dropout` generates."""
    noise = attr("T", "type: DT_INT32") + FLOAT
    return (
        constant(f"{scope}/c", [], [0.5])
        + node(f"{scope}/Mul", "Mul", [source, f"{scope}/c"], T)
        + node(f"{scope}/Shape", "Shape", [source], T)
        + node(f"{scope}/noise", "RandomUniform", [f"{scope}/Shape"], noise)
        + node(f"{scope}/keep", "GreaterEqual", [f"{scope}/noise", f"{scope}/c"], T)
        + node(f"{scope}/out", "SelectV2", [f"{scope}/keep", f"{scope}/Mul", f"{scope}/c"], T)
    )


def neg(name, source, rest=""):
    return node(name, "Neg", [source], T + rest)


DROPOUT = X + dropout("d", "x") + neg("y", "d/out")


class EditTest(ProgramTest):
    def edit(self, text, *arguments, status=0):
        return self.call("edit", *arguments, "-", stdin=text, status=status)


class Rewire(EditTest):
    def test_removes_only_what_becomes_unused(self):
        spare = constant("spare", [], [1])
        done = self.edit(DROPOUT + spare, "rewire", "d/out:0", "x")
        self.assertEqual(done.stdout, X + neg("y", "x") + spare)

    def test_the_new_tensor_may_be_computed_from_the_old(self):
        text = X + neg("new", "x") + neg("y", "x")
        self.assertEqual(
            self.edit(text, "rewire", "x", "new").stdout, X + neg("new", "x") + neg("y", "new")
        )
        self.assertIn(
            'rewire "d/out" to "x"', self.edit(DROPOUT, "rewire", "x", "d/out", status=1).stderr
        )

    def test_an_output_keeps_its_name(self):
        done = self.edit(X + dropout("d", "x"), "rewire", "d/out", "x")
        self.assertEqual(done.stdout.split(), (X + node("d/out", "Identity", ["x"], T)).split())

    def test_a_signature_follows_and_a_collection_keeps_the_node(self):
        def meta(nodes, output, rest=""):
            outputs = f'outputs {{ key: "o" value {{ name: "{output}" }} }}'
            return (
                f'graph_def {{\n{nodes}}}\nsignature_def {{ key: "s" value {{ {outputs} }} }}{rest}'
            )

        both = X + neg("a", "x") + neg("b", "a")
        done = self.edit(meta(both, "b:0"), "rewire", "b", "a")
        self.assertEqual(done.stdout, meta(X + neg("a", "x"), "a:0"))
        listed = 'collection_def { key: "c" value { node_list { value: "b:0" } } }'
        done = self.edit(meta(both, "b:0", listed), "rewire", "b", "a")
        self.assertEqual(done.stdout, meta(both, "a:0", listed))
        self.assertIn('"b" stays, because collection_def "c"', done.stderr)

    def test_in_a_function_it_splits_a_list_and_moves_a_return(self):
        def graph(inputs, result, *more):
            two = attr("T", "list { type: DT_FLOAT type: DT_FLOAT }")
            body = body_node("pair", "IdentityN", ["a", "a"], two)
            body += body_node("sum", "AddN", inputs, T + attr("N", "i: 2")) + "".join(more)
            return library(function("f", ONE_TO_ONE, f'{body}ret {{ key: "b" value: "{result}" }}'))

        last = body_node("last", "Neg", ["sum:sum:0"], T)
        text = graph(["pair:output"], "last:y:0", last)
        done = self.edit(text, "rewire", "--function=f", "pair:1", "a")
        self.assertEqual(done.stdout, graph(["pair:output:0", "a"], "last:y:0", last))
        done = self.edit(text, "rewire", "--function=f", "last", "sum")
        self.assertEqual(done.stdout, graph(["pair:output"], "sum:sum:0"))

    def test_a_function_goes_with_its_last_call(self):
        f, g = (function(name, ONE_TO_ONE, 'ret { key: "b" value: "a" }') for name in "fg")
        text = X + node("call", "f", ["x"]) + neg("y", "call") + library(f, g)
        done = self.edit(text, "rewire", "call", "x")
        self.assertEqual(done.stdout, X + neg("y", "x") + library(g))

    def test_bad_names(self):
        for old, new, message in [
            ("d/otu", "x", 'did you mean "d/out"'),
            ("d/out:1", "x", "has 1 output"),
            ("x", "x:0", "the same"),
        ]:
            self.assertIn(message, self.edit(DROPOUT, "rewire", old, new, status=2).stderr)


class Dropout(EditTest):
    def test_the_help_line_removes_every_dropout(self):
        text = X + dropout("d", "x") + dropout("e", "d/out") + neg("y", "e/out")
        [finding] = self.findings("-", stdin=text, status=0)
        command = re.search(r"`graphdef-ls edit (.*?)`", finding["help"])[1]
        self.assertEqual(self.edit(text, *command.split()).stdout, X + neg("y", "x"))

    def test_a_product_of_the_model_is_not_taken_for_the_scaling(self):
        text = DROPOUT.replace("d/Mul", "gain").replace(
            '"Shape" input: "x"', '"Shape" input: "gain"'
        )
        self.assertIn("not recognised", self.edit(text, "rewire", "--dropout", status=1).stderr)

    def test_bypass_does_not_leave_half_of_one(self):
        for arguments, what in [
            (["--pattern", '_[name~"^d/"]'], "at random"),
            (["--input=1", "d/out"], "still scales"),
            (["d/out"], "changes the dtype"),
        ]:
            message = self.edit(DROPOUT, "bypass", *arguments, status=1).stderr
            self.assertIn(what, message)
            self.assertIn("`edit rewire d/out x`", message)

    def test_bypass_keeps_the_chosen_input(self):
        one = constant("one", [], [1])
        text = X + one + node("sum", "Add", ["one", "x"], T) + neg("y", "sum")
        self.assertEqual(
            self.edit(text, "bypass", "sum", "--input=1").stdout, X + one + neg("y", "x")
        )
        self.assertIn(
            "only 2 data inputs", self.edit(text, "bypass", "sum", "--input=2", status=1).stderr
        )
        self.edit(text, "bypass", "sum", "--input=first", status=2)


class Checking(EditTest):
    INPUTS = placeholder("x", [3]) + placeholder("w", [4])
    SOUND = INPUTS + neg("a", "x") + node("y", "Add", ["a", "x"], T)

    def test_an_error_that_was_hidden_does_not_stop_an_edit(self):
        rest = node("y", "Add", ["a", "w"], T)
        text = self.INPUTS + neg("a", "x", output_shape([2])) + rest
        self.assertEqual([each["node"] for each in self.findings("-", stdin=text)], ["a"])
        done = self.edit(text, "strip", "--output-shapes")
        self.assertEqual(done.stdout, self.INPUTS + neg("a", "x") + rest)
        self.assertIn('shape-mismatch at node "y"', done.stderr)

    def test_an_error_elsewhere_is_no_excuse(self):
        text = self.SOUND + neg("broken", "x", output_shape([2]))
        self.assertIn("--force", self.edit(text, "rewire", "a", "w", status=1).stderr)

    def test_force(self):
        done = self.edit(self.SOUND, "rewire", "a", "w", "--force")
        self.assertEqual(done.stdout, self.INPUTS + node("y", "Add", ["w", "x"], T))
        self.assertIn("forced, although the edit would add 1 error", done.stderr)

    def test_force_in_an_editor(self):
        client = self.start()
        document = client.open(self.SOUND)

        def rewire(old, **more):
            members = {"textDocument": document.id, "from": old, "to": "w", **more}
            return client.execute("graphdef.edit.rewire", members)

        for old, data in [("a", {"canForce": True}), ("absent", None)]:
            with self.assertRaises(RpcError) as caught:
                rewire(old)
            self.assertEqual((caught.exception.code, caught.exception.data), (-32803, data))
        self.assertEqual(document.text, self.SOUND)
        self.assertIn("forced", json.dumps(rewire("a", force=True)))
        self.assertNotIn('"a"', document.text)


class FrozenOutsideItsFunction(EditTest):
    def graph(self, passed, *more):
        ports = 'input_arg { name: "a" type: DT_RESOURCE } output_arg { name: "b" type: DT_FLOAT }'
        body = body_node("read", "ReadVariableOp", ["a"], FLOAT)
        body += body_node("neg", "Neg", ["read:value:0"], T) + "".join(more)
        types = attr("Tin", f"list {{ type: {passed} }}") + attr("Tout", "list { type: DT_FLOAT }")
        call = node("y", "StatefulPartitionedCall", ["w"], types + attr("f", 'func { name: "f" }'))
        f = function("f", ports, body + 'ret { key: "b" value: "neg:y:0" }')
        return constant("w", [2], [3]) + call + library(f)

    def test_the_help_line_retypes_the_argument(self):
        for passed in ("DT_RESOURCE", "DT_FLOAT"):
            [finding] = self.findings("-", stdin=self.graph(passed))
            self.assertIn("`graphdef-ls edit fix-ref-ops`", finding["help"])
            text = self.edit(self.graph(passed), "fix-ref-ops").stdout
            self.assertNotRegex(text, "RESOURCE|ReadVariableOp")
            self.assertEqual(self.findings("-", stdin=text, status=0), [])

    def test_an_assignment_is_dropped_but_training_is_refused(self):
        assign = body_node("set", "AssignAddVariableOp", ["a", "neg:y:0"], FLOAT)
        done = self.edit(self.graph("DT_RESOURCE", assign), "fix-ref-ops")
        self.assertIn('NoOps: "set" in "f"', done.stderr)
        step = body_node("step", "ResourceApplyGradientDescent", ["a", "neg:y:0", "neg:y:0"], T)
        done = self.edit(self.graph("DT_RESOURCE", step), "fix-ref-ops", status=1)
        self.assertIn('needs "w" as a variable', done.stderr)


class ListArguments(EditTest):
    SIGNATURE = (
        'input_arg { name: "xs" type: DT_FLOAT number_attr: "N" } '
        'input_arg { name: "k" type: DT_FLOAT } '
        'output_arg { name: "ys" type: DT_FLOAT number_attr: "N" } '
        'output_arg { name: "z" type: DT_FLOAT } attr { name: "N" type: "int" }'
    )
    BODY = (
        body_node("sum", "AddN", ["xs"], T + attr("N", 'placeholder: "N"'))
        + body_node("mul", "Mul", ["sum:sum:0", "k"], T)
        + 'ret { key: "z" value: "mul:z:0" }\n'
    )
    RETURN = 'ret { key: "ys" value: "xs" }\n'

    def graph(self, *lengths):
        text = X + placeholder("k", [])
        for n in lengths:
            text += node(f"call{n}", "f", ["x"] * n + ["k"], attr("N", f"i: {n}"))
            text += neg(f"y{n}", f"call{n}:{n}")
        return text + library(function("f", self.SIGNATURE, self.BODY + self.RETURN))

    def test_each_call_has_its_own_positions(self):
        text = self.edit(self.graph(2, 3), "replace-input", "f", "k", "--value=2").stdout
        for n in (2, 3):
            self.assertIn(node(f"call{n}", "f", ["x"] * n, attr("N", f"i: {n}")), text)
        text = self.edit(text, "remove-outputs", "f", "--outputs=ys").stdout
        for n in (2, 3):
            self.assertIn(neg(f"y{n}", f"call{n}:0"), text)

    def test_a_list_becomes_a_constant_if_the_calls_agree_on_its_length(self):
        replace = ["replace-input", "f", "xs", "--value=2"]
        self.assertIn(
            "depends on the caller", self.edit(self.graph(2, 3), *replace, status=1).stderr
        )
        self.assertIn("returns the list", self.edit(self.graph(2), *replace, status=1).stderr)
        text = self.edit(self.graph(2), "remove-outputs", "f", "--outputs=ys").stdout
        text = self.edit(text, *replace).stdout
        self.assertIn('op: "AddN" input: "xs:output:0" input: "xs:output:0"', text)
        self.assertIn(node("call2", "f", ["k"], attr("N", "i: 2")), text)

    def test_swap_body(self):
        show = ["inspect", "function", "f", "--attr=N=2", "--body", "-"]
        body = self.call(*show, stdin=self.graph(2)).stdout
        self.write("body.pbtxt", body)
        text = self.edit(self.graph(2), "swap-body", "f", "body.pbtxt").stdout
        self.assertIn('input: "xs:0" input: "xs:1"', text)
        self.assertIn(self.RETURN, text)
        self.write("body.pbtxt", body.replace('\n  input: "xs_1"', '\n  input: "sum"'))
        text = self.edit(self.graph(2), "swap-body", "f", "body.pbtxt").stdout
        self.assertIn('op: "IdentityN" input: "xs:0" input: "sum:sum:0"', text)
        self.assertIn('ret { key: "ys" value: "ys_list:output" }', text)


if __name__ == "__main__":
    unittest.main()
