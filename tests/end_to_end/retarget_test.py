"""`edit retarget`, and what an editor shows about targets.

tests/differential/compare_retarget.py runs such rewrites in TensorFlow.
"""

import json
import re
import shlex
import shutil
import unittest

from harness import ProgramTest, codes, notified
from lsp_client import CAPABILITIES, ROOT

EXPORTED = (ROOT / "examples" / "exported.pbtxt").read_text()


def attrs(**values):
    return "".join(f' attr {{ key: "{key}" value {{ {text} }} }}' for key, text in values.items())


def node(name, op, *inputs, field="node", **values):
    edges = "".join(f' input: "{each}"' for each in inputs)
    return f'{field} {{ name: "{name}" op: "{op}"{edges}{attrs(**values)} }}\n'


def placeholder(name, *dims, dtype="DT_FLOAT"):
    shape = "shape {" + "".join(f" dim {{ size: {size} }}" for size in dims) + " }"
    return node(name, "Placeholder", dtype=f"type: {dtype}", shape=shape)


FLOAT = "type: DT_FLOAT"
X = placeholder("x", 2, 3, 4, 4)
NORM = placeholder("s", 4) + node("n", "FusedBatchNormV3", "x", *"ssss", T=FLOAT, U=FLOAT)


def saver(*hint_inputs):
    """Returns a function that reads a variable as the saver of a Keras export does."""
    return (
        'library { function {\nsignature { name: "save" input_arg { name: "v" type: DT_RESOURCE }\n'
        'output_arg { name: "y" type: DT_FLOAT }\ncontrol_output: "done"\n}\n'
        + node("first", "NoOp", field="node_def")
        + node("hint", "DisableCopyOnRead", "v", *hint_inputs, field="node_def")
        + node("read", "ReadVariableOp", "v", "^hint", field="node_def", dtype=FLOAT)
        + 'ret { key: "y" value: "read:value:0" }\n'
        'control_ret { key: "done" value: "hint" }\n} }\n'
    )


class Retarget(ProgramTest):
    def old_build(self):
        """Returns an exported target that lacks even the ops that 1.14 added."""
        lacking = "BatchMatMulV[23]|Einsum|Erfinv|FusedBatchNormV3|SelectV2|AddV2"
        ops = (ROOT / "core" / "schema" / "data" / "ops.pbtxt").read_text()
        ops = re.sub(f'(?m)^op {{ name: "({lacking})".*\n', "", ops)
        header = "# unknown-attrs: refused\n# devices: CPU\n"
        return self.write("old.pbtxt", f"{header}{ops}# kernel: NoOp CPU\n")

    def retarget(self, text, release, status=0):
        """Also checks that `lint` agrees with the exit status about the result."""
        target = f"--target={release}"
        done = self.call("edit", "retarget", target, "-", stdin=text, status=status)
        self.findings(target, "-", stdin=done.stdout, status=status)
        return done

    def test_only_the_op_changes_where_the_older_one_fits(self):
        condition = placeholder("c", 2, 3, 4, 4, dtype="DT_BOOL")
        for text, new, old in [
            (X + node("a", "AddV2", "x", "x", T=FLOAT), "AddV2", "Add"),
            (X + NORM, "FusedBatchNormV3", "FusedBatchNormV2"),
            (X + node("p", "BatchMatMulV2", "x", "x", T=FLOAT), "BatchMatMulV2", "BatchMatMul"),
            (X + condition + node("s", "SelectV2", "c", "x", "x", T=FLOAT), "SelectV2", "Select"),
        ]:
            with self.subTest(new):
                done = self.retarget(text, self.old_build())
                self.assertEqual(done.stdout, text.replace(new, old))
                self.assertIn(f"replace {new} with {old}: 1 node", done.stderr)

    def test_new_nodes_keep_the_shape_of_the_result(self):
        inputs = X + placeholder("row", 4, dtype="DT_BOOL") + placeholder("w", 4, 5)
        equation = 's: "abcd,aecd->acbe"'
        for added, shape in [
            (node("y", "SelectV2", "row", "x", "x", T=FLOAT), [2, 3, 4, 4]),
            (node("y", "BatchMatMulV2", "x", "w", T=FLOAT), [2, 3, 4, 5]),
            (node("y", "Einsum", "x", "x", T=FLOAT, N="i: 2", equation=equation), [2, 4, 3, 3]),
        ]:
            with self.subTest(added):
                text = self.retarget(inputs + added, self.old_build()).stdout
                tensors = self.call("inspect", "tensors", "--format=json", "-", stdin=text)
                self.assertEqual(json.loads(tensors.stdout)["y:0"]["shape"], shape)

    def test_what_would_change_the_numbers_is_listed_and_the_rest_is_rewritten(self):
        product = node("p", "BatchMatMulV2", "x", "x", T=FLOAT)
        for added, reason in [
            (NORM + node("u", "Identity", "n:5", T=FLOAT), "its output reserve_space_3 is used"),
            (
                node("e", "Einsum", "x", T=FLOAT, N="i: 1", equation='s: "abcc->ab"'),
                "is not one batched matrix product",
            ),
            (
                node("q", "BatchMatMulV3", "x", "x", Ta=FLOAT, Tb=FLOAT, Tout="type: DT_DOUBLE"),
                "do not have one dtype",
            ),
            (node("e", "Erfinv", "x", T=FLOAT), 'not rewritten: there is no op "Erfinv"'),
        ]:
            with self.subTest(reason):
                done = self.retarget(X + product + added, self.old_build(), status=1)
                self.assertIn(reason, done.stderr)
                self.assertEqual(done.stdout, X + product.replace("V2", "") + added)

    def test_an_attr_goes_only_if_the_results_do_not_depend_on_it(self):
        def normalized(**values):
            values = {"T": FLOAT, **values}
            return X + placeholder("s", 4) + node("n", "FusedBatchNorm", "x", *"ssss", **values)

        for factor, training, status in [(1, "true", 0), (0.5, "false", 0), (0.5, "true", 1)]:
            mode = {"is_training": f"b: {training}"}
            text = normalized(exponential_avg_factor=f"f: {factor}", **mode)
            result = self.retarget(text, "1.14", status).stdout
            self.assertEqual(result, text if status else normalized(**mode))

    def test_disable_copy_on_read_goes_with_its_control_output(self):
        expected = re.sub(r'.*(DisableCopy|"done").*\n| input: "\^hint"', "", saver())
        self.assertEqual(self.retarget(saver(), "2.4").stdout, expected)
        bypassed = self.call("edit", "bypass", "--pattern", "DisableCopyOnRead", "-", stdin=saver())
        self.assertEqual(bypassed.stdout, expected)

    def test_a_disable_copy_on_read_that_waits_for_a_node_keeps_the_order(self):
        text = saver("^first")
        result = self.retarget(text, "2.4").stdout
        self.assertEqual(result, text.replace('"DisableCopyOnRead" input: "v"', '"NoOp"'))
        self.call("edit", "bypass", "--pattern", "DisableCopyOnRead", "-", stdin=text, status=1)

    def test_min_consumer_is_lowered_only_if_nothing_else_is_refused(self):
        versions = "versions { producer: 2129 min_consumer: 1000 }\n"
        self.assertIn("min_consumer: 38 ", self.retarget(X + versions, "1.14").stdout)
        for text in (
            X + node("e", "Erfinv", "x", T=FLOAT) + versions,
            versions.replace("10", "90"),
        ):
            self.assertEqual(self.retarget(text, "1.14", status=1).stdout, text)

    def test_control_flow_that_1_14_cannot_lower_stays_a_function_call(self):
        values = {"Tin": "list {}", "Tout": "list {}", "branches": 'list { func { name: "f" } }'}
        rest = (
            placeholder("i", dtype="DT_INT32") + 'library { function { signature { name: "f" } } }'
        )
        text = rest + node("c", "StatelessCase", "i", _lower_using_switch_merge="b: true", **values)
        self.assertEqual(
            self.retarget(text, "1.14").stdout, rest + node("c", "Case", "i", **values)
        )
        self.assertEqual(self.retarget(text, "2.4").stdout, text)

    def test_a_gradient_that_captures_a_tensor_is_unregistered_for_2_4(self):
        def model(registration, captured, binding):
            functions = "".join(f'function {{ signature {{ name: "{n}" }} }}\n' for n in "fg")
            return (
                f"meta_graphs {{ graph_def {{ library {{\n{functions}{registration}}} }}\n"
                f"object_graph_def {{\nnodes {{ }}\nnodes {{ {captured} }}\n{binding}}} }}\n"
            )

        registration = 'registered_gradients { gradient_func: "g" registered_op_type: "G" }\n'
        captured = 'captured_tensor { name: "t:0" concrete_function: "f" }'
        binding = 'concrete_functions { key: "g" value { bound_inputs: 1 } }\n'
        text = model(registration, captured, binding).replace(
            'name: "g"', 'name: "g" input_arg { name: "t" type: DT_FLOAT }'
        )
        done = self.retarget(text, "2.4")
        self.assertIn("lacks 1 custom gradient", done.stderr)
        self.assertIn("nodes { }\nnodes { user_object {", done.stdout)
        self.assertNotRegex(done.stdout, "captured_tensor|registered_gradients|bound_inputs")
        self.assertEqual(self.retarget(text, "2.19").stdout, text)
        not_a_gradient = text.replace(registration, "")
        self.assertEqual(self.retarget(not_a_gradient, "2.4").stdout, not_a_gradient)

    def test_it_needs_a_target(self):
        done = self.call("edit", "retarget", "-", stdin=EXPORTED, status=2)
        self.assertIn("--target", done.stderr)

    def test_the_how_to_prints_what_it_shows(self):
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        page = (ROOT / "docs" / "will-it-run.md").read_text()
        steps = re.findall(r"^\$ graphdef-ls (.*)\n((?:(?!\$ |```).*\n)*)", page, re.M)
        self.assertGreater(len(steps), 3)
        for command, shown in steps:
            done = self.call(*shlex.split(command), status=1 if "error" in shown else 0)
            pattern = ".*".join(map(re.escape, shown.split("...")))
            self.assertRegex(done.stdout + done.stderr, f"(?s)^{pattern}$")
        self.write("graphdef-ls.toml", re.search(r"```toml\n(.*?)```", page, re.S)[1])
        self.call("lint", "--deny-warnings", "deployed.pbtxt")
        self.call("lint", "examples/exported.pbtxt", status=1)


class InTheEditor(ProgramTest):
    def open(self, text, *versions):
        options = {"target": [f"tensorflow@{version}" for version in versions]}
        return self.start(options=options).open(text)

    def hover(self, text, *versions):
        return self.open(text, *versions).at_cursor("textDocument/hover")["contents"]["value"]

    def offered(self, text, *versions):
        items = self.open(text, *versions).at_cursor("textDocument/completion")["items"]
        return {item["label"] for item in items}

    def test_hover_names_the_first_release_and_the_targets_without_it(self):
        op = self.hover(node("a", "DisableCopy$0OnRead"), "2.4", "2.19")
        self.assertRegex(op, r"First TensorFlow:\*\* (between 2\.\d and )?2\.10\n")
        self.assertIn("**Missing from:** `TensorFlow 2.4`\n", op)
        product = self.hover(node("a", "Mat$0Mul"))
        self.assertLess(product.index("kernels"), product.index("Attrs"))
        attr = self.hover(node("a", "Conv2D", **{"explicit_$0paddings": "list {}"}))
        self.assertIn("**First TensorFlow:** 1.14", attr)
        self.assertNotIn("kernels", attr)

    def test_hover_lists_the_kernels_of_the_target(self):
        for text in (node("a", "Chol$0esky"), node("a", "Cholesky", **{"$0T": FLOAT})):
            kernels = "**CPU kernels in 2.4:** `T = float, double, complex64, complex128`\n"
            self.assertIn(kernels, self.hover(text, "2.4"))
        self.assertIn("**CPU kernels in 2.19:** none\n", self.hover(node("a", "Cudnn$0RNN")))

    def test_completion_offers_only_what_the_target_has(self):
        for text, kept, newer in [
            (node("a", "BatchMatMul$0"), "BatchMatMulV2", "BatchMatMulV3"),
            (node("a", "MatMul", **{"$0": ""}), "transpose_a", "grad_a"),
            (node("a", "MatMul", T="type: $0"), "DT_INT32", "DT_UINT64"),
        ]:
            with self.subTest(newer):
                self.assertLessEqual({kept, newer}, self.offered(text))
                self.assertEqual({kept, newer} & self.offered(text, "2.4", "2.19"), {kept})

    def test_quick_fixes_rewrite_one_node_or_the_graph(self):
        document = self.open(EXPORTED, "2.4")
        self.assertEqual(codes(document.diagnostics()), ["unknown-op", "unknown-attr"])

        def actions_at(text):
            place = {"range": document.range_of(text), "context": {"diagnostics": []}}
            actions = document.request("textDocument/codeAction", **place)
            return {action["title"]: action for action in actions}

        fix = next(iter(actions_at("BatchMatMulV3").values()))
        self.assertEqual(fix["title"], "Replace BatchMatMulV3 with BatchMatMulV2")
        document.client.apply(fix["edit"])
        self.assertEqual(codes(document.diagnostics()), ["unknown-attr"])
        command = actions_at("grad_a")["Rewrite the whole graph for TensorFlow 2.4"]["command"]
        document.client.execute(command["command"], command["arguments"][0])
        self.assertEqual(document.diagnostics(), [])

    def test_a_client_that_asks_is_told_the_targets(self):
        client = self.start({**CAPABILITIES, "experimental": {"graphdefTargets": True}})
        document = client.open(EXPORTED)
        first = notified(client, "graphdef/targets", uri=document.uri)
        self.assertEqual(first["targets"], [])
        self.assertIn("2.4", first["releases"])
        settings = {"graphdef": {"target": ["tf-serving@2.4.1"], "device": "gpu"}}
        client.notify("workspace/didChangeConfiguration", {"settings": settings})
        second = notified(client, "graphdef/targets", uri=document.uri)
        self.assertEqual((second["targets"], second["device"]), (["TensorFlow Serving 2.4"], "gpu"))


if __name__ == "__main__":
    unittest.main()
