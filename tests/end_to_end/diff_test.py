"""`graphdef-ls diff`, its recipes for git, and the `graphdef/diff` request."""

import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from graph_text import T, X, attr, body_node, function, library, node, repeat
from harness import ProgramTest
from lsp_client import ROOT, SERVER, RpcError
from model_folders import LFS_POINTER, floats, meta_graph, write_checkpoint

FLOAT = attr("dtype", "type: DT_FLOAT")
UNARY = 'input_arg { name: "x" type: DT_FLOAT } output_arg { name: "y" type: DT_FLOAT }'
WEIGHTS = {"bias": floats(3, 4), "scale": floats(1, 2), "unread": floats(0)}


def chain(*ops, source="x"):
    text = ""
    for op in ops:
        text += node(op.lower(), op, [source], T)
        source = op.lower()
    return X + text + node("y", "Identity", [source], T)


def constant(name, values, size=None):
    shape = "" if size is None else f"dim {{ size: {size} }}"
    tensor = f"tensor {{ dtype: DT_FLOAT tensor_shape {{ {shape} }} {values} }}"
    return node(name, "Const", rest=FLOAT + attr("value", tensor))


def returning(value, key="y"):
    return f'ret {{ key: "{key}" value: "{value}" }}'


def call(name, callee, *inputs, field="node"):
    return node(name, "PartitionedCall", inputs, attr("f", f'func {{ name: "{callee}" }}'), field)


def argument(kind, key, tensor, dims=(-1, 2)):
    shape = "".join(f"dim {{ size: {dim} }} " for dim in dims)
    info = f'name: "{tensor}" dtype: DT_FLOAT tensor_shape {{ {shape}}}'
    return f'{kind} {{ key: "{key}" value {{ {info} }} }} '


INPUT, OUTPUT = argument("inputs", "x", "x:0"), argument("outputs", "y", "y:0")


class DiffTest(ProgramTest):
    def compare(self, old, new, *options):
        done = self.call("diff", "--format=json", "--fail-on=none", *options, old, new)
        return json.loads(done.stdout)["changes"]

    def changes(self, old, new):
        return self.compare(self.write("old.pbtxt", old), self.write("new.pbtxt", new))

    def assert_told(self, changes, *expected):
        self.assertEqual([f"{each['area']}: {each['message']}" for each in changes], list(expected))

    def export(self, name, weights=WEIGHTS, op="Relu", arguments=INPUT + OUTPUT, keys=None):
        """Writes a SavedModel of `op(x * scale + bias)`. `keys` renames the variables."""
        keys = keys or {key: key for key in weights}
        nodes = X + "".join(
            node(f"read_{key}", "ReadVariableOp", [keys[key]], FLOAT) for key in ("scale", "bias")
        )
        nodes += node("dense/mul", "Mul", ["x", "read_scale"], T)
        nodes += node("dense/add", "AddV2", ["dense/mul", "read_bias"], T)
        nodes += node("dense/act", op, ["dense/add"], T) + node("y", "Identity", ["dense/act"], T)
        stored = {keys[key]: value for key, value in weights.items()}
        write_checkpoint(self.folder / name / "variables/variables", stored)
        signature = f'signature_def {{ key: "serving_default" value {{ {arguments} }} }}'
        text = f'meta_info_def {{ tags: "serve" }}\n{meta_graph(stored, nodes)}{signature}'
        self.binary(f"{name}/saved_model.pb", f"meta_graphs {{\n{text}}}\n")
        return name


class GraphTest(DiffTest):
    def test_encoding_order_defaults_and_generated_names_are_no_change(self):
        old = X + constant("w", "float_val: 2", 3) + node("mul", "MatMul", ["x", "w"], T)
        old += node("y", "Identity", ["mul"], T)
        extras = attr("transpose_a", "b: false") + attr("_output_shapes", "list { shape {} }")
        extras += 'experimental_debug_info { original_node_names: "a" } '
        new = node("y", "Identity", ["mul_7:0"], T) + node(
            "mul_7", "MatMul", ["x", "w"], extras + T
        )
        new += constant("w", 'tensor_content: "' + r"\0\0\0@" * 3 + '"', 3) + X
        done = self.call("diff", self.write("old.pbtxt", old), self.binary("new.pb", new))
        self.assertEqual(done.stdout, "No changes.\n")

    def test_tells_each_kind_of_change_once(self):
        base = chain("Relu", "LeakyRelu", "Exp")
        cases = {
            'added "sin" (Sin), after "relu", before "leakyrelu"': chain(
                "Relu", "Sin", "LeakyRelu", "Exp"
            ),
            'removed "exp" (Exp), after "leakyrelu", before "y"': chain("Relu", "LeakyRelu"),
            '"relu", now "relu6": op Relu -> Relu6': chain("Relu6", "LeakyRelu", "Exp"),
            'replaced "exp" (Exp) by "cos" (Cos) and 1 more node, after "leakyrelu", before "y"': (
                chain("Relu", "LeakyRelu", "Sin", "Cos")
            ),
            '"leakyrelu" (LeakyRelu): alpha 0.2 -> 0.5': base.replace(
                '"LeakyRelu"', '"LeakyRelu"' + attr("alpha", "f: 0.5")
            ),
            '"exp" (Exp): device "" -> "/gpu:0"': base.replace('"Exp"', '"Exp" device: "/gpu:0"'),
            '"y": also waits for "relu"': base.replace('input: "exp"', 'input: ["exp", "^relu"]'),
            'renamed "exp" to "power"': base.replace('"exp"', '"power"'),
        }
        for message, new in cases.items():
            with self.subTest(message):
                changes = [each for each in self.changes(base, new) if each["area"] != "other"]
                self.assert_told(changes, f"graph: {message}")

    def test_a_change_has_its_place_in_both_files(self):
        old = chain("Relu").replace('"relu"', '"block/act"')
        (change,) = self.changes(old, "\n\n" + old.replace("Relu", "Tanh"))
        self.assertEqual((change["kind"], change["layer"]), ("op", "block"))
        self.assertEqual((change["old"]["line"], change["new"]["line"]), (2, 4))
        self.assertEqual(change["new"]["nodes"], [{"node": "block/act", "function": None}])

    def test_a_renamed_scope_is_one_change(self):
        old = re.sub('"(relu|exp)"', r'"first/\1"', chain("Relu", "Exp"))
        changes = self.changes(old, old.replace("first/", "second/"))
        self.assert_told(changes, 'graph: renamed the scope "first" to "second", with 2 nodes')

    def test_a_dtype_is_told_where_it_starts(self):
        old = chain("Relu", "Exp")
        changes = self.changes(old, old.replace("DT_FLOAT", "DT_DOUBLE"))
        self.assertEqual([each["area"] for each in changes], ["signature", "signature"])
        self.assertTrue(all(each["breaking"] for each in changes))

    def test_placeholders_and_outputs_are_the_signature_of_a_bare_graph(self):
        old = chain("Relu")
        changes = self.changes(old, old.replace('"x"', '"image"').replace('"y"', '"scores"'))
        expected = ['renamed input "x" to "image"', 'renamed output "y" to "scores"']
        self.assert_told(changes, *(f"signature: {message}" for message in expected))

    def test_frozen_weights_are_compared_by_element(self):
        def model(values):
            return X + constant("w", values, 10**12) + node("y", "Mul", ["x", "w"], T)

        (change,) = self.changes(model("float_val: 1"), model("float_val: [nan, 1.5, 1]"))
        self.assertEqual(change["area"], "weights")
        values = change["values"]
        self.assertEqual((values["changed"], values["no_longer_finite"]), (2, 1))
        self.assertEqual(values["largest_difference"], 0.5)

    def test_follows_calls_whatever_the_names_and_the_order_of_arguments(self):
        def model(name, first, second, op="Sub"):
            arguments = "".join(f'input_arg {{ name: "{each}" type: DT_FLOAT }} ' for each in "ab")
            body = body_node("sub", op, [first, second], T) + returning("sub:z:0")
            inputs = ["x", "w"] if first == "a" else ["w", "x"]
            signature = arguments + 'output_arg { name: "y" type: DT_FLOAT }'
            top = X + constant("w", "float_val: 1") + call("y", name, *inputs)
            return top + library(function(name, signature, body))

        self.assert_told(self.changes(model("f_1", "a", "b"), model("g_22", "b", "a")))
        (change,) = self.changes(model("f_1", "a", "b"), model("g_22", "b", "a", "Mul"))
        self.assertEqual((change["old"]["function"], change["new"]["function"]), ("f_1", "g_22"))

    def test_a_function_attr_counts_if_it_changes_how_the_function_runs(self):
        def model(attrs):
            body = body_node("sin", "Sin", ["x"], T) + returning("sin:y:0") + attrs
            return X + call("y", "f", "x") + library(function("f", UNARY, body))

        inert = attr("_original_func_name", 's: "f_7"') + attr("_noinline", "b: false")
        self.assert_told(self.changes(model(""), model(inert)))
        self.assert_told(
            self.changes(model(""), model(attr("_XlaMustCompile", "b: true"))),
            'graph: "y" (PartitionedCall): _XlaMustCompile unset -> true on its function',
        )

    def test_a_node_joins_or_leaves_a_collection(self):
        def model(ops, *members):
            values = "".join(f'value: "{each}" ' for each in members)
            collection = f'collection_def {{ key: "losses" value {{ node_list {{ {values}}} }} }}'
            return f"graph_def {{ {chain(*ops)} }} {collection}"

        old = model(["Sin", "Cos"], "sin:0")
        self.assert_told(self.changes(old, old.replace('"sin', '"sin_3')))
        self.assert_told(
            self.changes(old, model(["Sin", "Cos"], "cos:0")),
            'other: the collection "losses" no longer has "sin"',
            'other: the collection "losses" now has "cos"',
        )
        grown = self.changes(old, model(["Sin", "Cos", "Exp"], "sin:0", "exp:0"))
        self.assertEqual([each["kind"] for each in grown], ["added"])

    def test_a_constant_that_changes_places_is_one_change(self):
        def model(scalar, *inputs):
            text = X + constant(scalar, "float_val: 2") + constant("k", "float_val: 2")
            return text + node("a", "Sub", inputs, T) + node("y", "Mul", ["a", "k"], T)

        old, new = model("c_1", "x", "c_1"), model("c_2", "c_2", "x")
        self.assert_told(self.changes(old, new), 'graph: "a": reads "c_2", "x" in another order')

    def test_a_file_that_is_large_enough_to_be_mapped(self):
        padding = f"# {'.' * 1000}\n" * 1100
        (change,) = self.changes(padding + chain("Relu"), padding + chain("Relu6"))
        self.assertEqual((change["kind"], change["new"]["line"]), ("op", 1102))

    def test_only_the_uuid_of_a_savers_path_is_ignored(self):
        def text(value):
            tensor = f'tensor {{ dtype: DT_STRING tensor_shape {{}} string_val: "{value}" }}'
            return node("s", "Const", rest=attr("dtype", "type: DT_STRING") + attr("value", tensor))

        self.assert_told(self.changes(*(text(f"_temp_{digit * 32}/part") for digit in "1a")))
        (change,) = self.changes(text("min_temp_c"), text("max_temp_c"))
        self.assertEqual(change["kind"], "attr")

    def test_swapped_branches_of_an_if_that_nothing_reads(self):
        def model(then, otherwise):
            attrs = attr("then_branch", f'func {{ name: "{then}" }}')
            attrs += attr("else_branch", f'func {{ name: "{otherwise}" }}')
            bodies = (
                function(name, UNARY, body_node("o", op, ["x"], T) + returning("o:y:0"))
                for name, op in (("f", "Sin"), ("g", "Cos"))
            )
            return X + node("y", "If", ["x", "x"], attrs) + library(*bodies)

        changes = self.changes(model("f", "g"), model("g", "f"))
        self.assertEqual({each["area"] for each in changes}, {"graph"})

    def test_loops_and_branches(self):
        def model(then="Sin", otherwise="Cos", step="Exp"):
            def unary(name, op):
                return function(
                    name, UNARY, body_node(name, op, ["x"], T) + returning(f"{name}:y:0")
                )

            def func(key, name):
                return attr(key, f'func {{ name: "{name}" }}')

            top = X + node("loop", "While", ["x"], func("body", "step") + func("cond", "test"))
            branches = func("then_branch", "yes") + func("else_branch", "no")
            top += node("y", "If", ["x", "loop"], branches)
            bodies = {"yes": then, "no": otherwise, "step": step, "test": "IsNan"}
            return top + library(*(unary(name, op) for name, op in bodies.items()))

        self.assert_told(self.changes(model(), model(step="Log")), 'graph: "step": op Exp -> Log')
        self.assertTrue(self.changes(model(), model("Cos", "Sin")))

    def test_recursion_and_calls_that_double_at_each_level(self):
        def model(op):
            def level(n):
                body = call("a", f"f{n + 1}", "x", field="node_def")
                body += call("b", f"f{n + 1}", "a:output:0", field="node_def")
                return function(f"f{n}", UNARY, body + returning("b:output:0"))

            last = call("again", "f0", "x", field="node_def")
            last += body_node("last", op, ["again:output:0"], T) + returning("last:y:0")
            return (
                X + call("y", "f0", "x") + library(repeat(40, level), function("f40", UNARY, last))
            )

        self.assert_told(self.changes(model("Sin"), model("Cos")), 'graph: "last": op Sin -> Cos')

    def test_the_oldest_release(self):
        changes = self.changes(chain("Relu"), chain("Relu").replace("Relu", "BesselJ0"))
        self.assertIn("the oldest TensorFlow that loads it: 1.13 -> 2.4", changes[-1]["message"])

    def test_refuses_what_it_cannot_compare(self):
        good = self.write("good.pbtxt", chain())
        cases = {
            "could hide a change": [self.write("cut.pbtxt", chain()[:-9]), good],
            "not a TensorFlow graph": [good, self.write("map.pbtxt", "item { id: 1 }")],
            "--fail-on takes": ["--fail-on=", good, good],
            "neither model has": ["--signature=nope", good, good],
            "only one": ["-", "-"],
        }
        for words, arguments in cases.items():
            with self.subTest(words):
                self.assertIn(words, self.call("diff", *arguments, status=2).stderr)

    def test_names_stay_text_in_markdown_and_on_a_terminal(self):
        old = self.write("old.pbtxt", chain("Relu"))
        new = self.write("new.pbtxt", chain("Relu").replace('"relu"', r'"`<b>@all\n\033[2J"'))
        markdown = self.call("diff", "--format=markdown", old, new, status=1).stdout
        self.assertRegex(markdown, r"\n- `` renamed .*`<b>@all.* `` \(old line 2, new line 2\)\n")
        self.assertNotIn("\x1b", markdown + self.call("diff", old, new, status=1).stdout)


class FolderTest(DiffTest):
    def test_weights_are_paired_by_use_and_only_if_they_are_read(self):
        keys = {"bias": "v_2", "scale": "v_1", "unread": "v_3"}
        old = self.export("old", keys=keys)
        swapped = {**keys, "bias": "v_1", "scale": "v_2"}
        self.assert_told(
            self.compare(old, self.export("a", {**WEIGHTS, "unread": floats(9)}, keys=swapped))
        )
        self.assert_told(
            self.compare(old, self.export("b", {**WEIGHTS, "bias": floats(3, 5)}, keys=swapped)),
            'weights: "v_1" float[2]: 1 of 2 elements changed, by up to 1 (20% of the norm)',
        )

    def test_says_whether_a_client_breaks(self):
        cases = [
            (argument("inputs", "image", "x:0") + OUTPUT, "renamed", True),
            (argument("inputs", "x", "x:0", (1, 2)) + OUTPUT, "shape", True),
            (argument("inputs", "x", "x:0", (-1, -1)) + OUTPUT, "shape", False),
            (INPUT + argument("outputs", "y", "y:0", (1, 2)), "shape", False),
            (INPUT + argument("outputs", "scores", "y:0"), "renamed", True),
            (INPUT + OUTPUT + argument("outputs", "logits", "dense/add:0"), "added", False),
        ]
        old = self.export("old")
        for arguments, kind, breaks in cases:
            with self.subTest(arguments):
                (change,) = self.compare(old, self.export("new", arguments=arguments))
                self.assertEqual((change["area"], change["kind"]), ("signature", kind))
                self.call("diff", "--fail-on=breaking", old, "new", status=int(breaks))

    def test_fail_on(self):
        old, new = self.export("old"), self.export("new", op="Tanh")
        self.call("diff", old, new, status=1)
        self.call("diff", "--fail-on=weights,graph", old, new, status=1)
        self.assertIn("Relu -> Tanh", self.call("diff", "--fail-on=signature", old, new).stdout)

    def test_assets_and_an_unreadable_checkpoint(self):
        old, new = self.export("old"), self.export("new")
        self.write("old/assets/words.txt", "cat\n")
        self.write("new/assets/words.txt", "dog\n")
        self.write("new/variables/variables.data-00000-of-00001", LFS_POINTER)
        changes = self.compare(old, new)
        self.assertEqual([each["kind"] for each in changes], ["unreadable", "asset"])

    def test_extra_assets(self):
        old, new = self.export("old"), self.export("new")
        self.write("old/assets.extra/tf_serving_warmup_requests", "a")
        self.write("new/assets.extra/tf_serving_warmup_requests", "b")
        self.write("new/assets.extra/notes/card.md", "")
        self.assert_told(
            self.compare(old, new),
            'other: added "assets.extra/notes/card.md"',
            'other: the contents of "assets.extra/tf_serving_warmup_requests" changed',
        )

    def test_bare_checkpoints_are_compared_by_key(self):
        write_checkpoint(self.folder / "a", WEIGHTS)
        write_checkpoint(self.folder / "b", {"bias": floats(3, 4), "scale": floats(1, 2, 3)})
        expected = ['"scale": float[2] -> float[3]', 'removed "unread" float[1]']
        self.assert_told(self.compare("a", "b.index"), *(f"weights: {each}" for each in expected))


@unittest.skipUnless(shutil.which("git"), "needs git")
class GitTest(DiffTest):
    def setUp(self):
        super().setUp()
        self.shell("git init -q && git config user.name n && git config user.email n@example.com")
        page = (ROOT / "docs" / "diff.md").read_text()
        self.shell(re.search(r"```sh\n(git config .*?)```", page, re.DOTALL)[1])
        self.export("my export")
        self.write("my export/fingerprint.pb", b"\x08\x01")
        self.shell("git add . && git commit -qm first")
        self.write("my export/fingerprint.pb", b"\x08\x02")
        self.retrained = {**WEIGHTS, "bias": floats(3, 5)}

    def shell(self, script):
        path = f"{Path(SERVER).resolve().parent}:{os.environ['PATH']}"
        environment = {"PATH": path, "HOME": str(self.folder), "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["sh", "-ec", script]
        return subprocess.check_output(command, cwd=self.folder, env=environment, text=True)

    def test_git_diff(self):
        self.export("my export", self.retrained, "Tanh")
        output = self.shell("git diff")
        self.assertIn("op Relu -> Tanh", output)
        self.assertIn('"bias" float[2]: the values changed', output)
        self.assertNotIn("fingerprint", output)
        self.assertIn("The file is new", self.shell("git show --ext-diff"))

    def test_git_difftool(self):
        command = "git difftool --dir-diff --no-symlinks --tool graphdef"
        for op in ("Relu", "Tanh"):
            self.export("my export", self.retrained, op)
            output = self.shell(command)
            self.assertEqual(output.count("1 of 2 elements changed, by up to 1"), 1, output)
            self.assertEqual("op Relu -> Tanh" in output, op == "Tanh")

    def test_a_revision_as_an_operand(self):
        self.export("my export", self.retrained, "Tanh")
        changes = self.compare("HEAD:my export", "my export")
        self.assertEqual([each["area"] for each in changes], ["graph", "weights"])
        self.assertEqual(changes[0]["old"]["path"], "HEAD:my export/saved_model.pb")
        self.assertIn("no such model", self.call("diff", "HEAD:x", "my export", status=2).stderr)
        self.assertIn("git: ", self.call("diff", "nope:my export", "my export", status=2).stderr)

    def test_a_revision_has_its_extra_assets(self):
        self.write("my export/assets.extra/card.md", "a")
        self.shell("git add -A && git commit -qm card")
        self.assert_told(self.compare("HEAD:my export", "my export"))

    def test_the_request_takes_a_revision(self):
        path = self.write("g.pbtxt", chain("Relu"))
        self.shell("git add . && git commit -qm second")
        document = self.start().open(chain("Sin", "Relu"), path.as_uri())
        result = document.request("graphdef/diff", revision="HEAD")
        self.assertEqual(result["oldText"], chain("Relu"))
        self.assertEqual(document.text_of(result["changes"][0]["new"]["range"]), '"sin"')


class RequestTest(DiffTest):
    def test_compares_the_unsaved_text_with_another_model(self):
        old = self.binary("old.pb", chain("Relu"))
        client = self.start()
        document = client.open(chain("Relu"), self.write("new.pbtxt", chain("Relu")).as_uri())
        self.assertEqual(document.request("graphdef/diff", oldUri=old.as_uri())["changes"], [])
        document.replace('"Relu"', '"Tanh"')
        for uri in (old.as_uri(), document.uri):
            result = document.request("graphdef/diff", oldUri=uri)
            self.assertEqual(result["oldUri"], uri)
            self.assert_told(result["changes"], 'graph: "relu": op Relu -> Tanh')
        with self.assertRaisesRegex(RpcError, "no such file"):
            document.request("graphdef/diff", oldUri=(self.folder / "gone.pb").as_uri())


if __name__ == "__main__":
    unittest.main()
