"""`edit freeze`, `edit inline` and `edit merge`, from the command line and from an editor."""

import os
import re
import struct
import unittest

from graph_text import T, attr, body_node, constant, function, library, node, placeholder
from lsp_client import RpcError
from model_folders import SHARD, WEIGHTS, FolderTest, floats, meta_graph, write_checkpoint

DTYPE = attr("dtype", "type: DT_FLOAT")
DENSE = (
    placeholder("serving_x", [-1, 3])
    + node("k", "ReadVariableOp", ["kernel"], DTYPE)
    + node("b", "ReadVariableOp", ["bias"], DTYPE)
    + node("product", "MatMul", ["serving_x", "k"], T)
    + node("sum", "BiasAdd", ["product", "b", "^k"], T)
)
SIGNATURE = """signature_def { key: "serving_default" value {
  inputs { key: "x" value { name: "serving_x:0" dtype: DT_FLOAT } }
  outputs { key: "product" value { name: "sum:0" dtype: DT_FLOAT } }
} }
"""


def outline(text):
    """Returns a line such as `sum = Add(a, b)` for each node."""
    pattern = r'node(?:_def)? \{\s*name: "(.*?)"\s*op: "(.*?)"((?:\s*input: ".*?")*)'
    return [
        "{} = {}({})".format(name, op, ", ".join(re.findall('"(.*?)"', inputs)))
        for name, op, inputs in re.findall(pattern, text)
    ]


class Freeze(FolderTest):
    def model(self, nodes=DENSE, stored=WEIGHTS):
        return self.saved_model(meta_graph(WEIGHTS, nodes) + SIGNATURE, stored)

    def frozen(self, *arguments):
        """Returns the text of the result, which must have no findings."""
        self.call("edit", "freeze", *arguments, "-o", "frozen.pb")
        self.assert_clean("frozen.pb")
        return self.call("convert", "frozen.pb", "-").stdout

    def assert_refusal(self, words, *arguments, status=1):
        done = self.call("edit", "freeze", *arguments, "-o", "frozen.pb", status=status)
        self.assertIn(words, done.stderr)
        self.assertFalse((self.folder / "frozen.pb").exists())

    def test_a_signature_names_the_inputs_and_outputs(self):
        self.model()
        self.assertEqual(
            outline(self.frozen("model")),
            [
                "x = Placeholder()",
                "product_1 = MatMul(x, kernel)",
                "sum = BiasAdd(product_1, bias)",
                "bias = Const()",
                "kernel = Const()",
                "product = Identity(sum)",
            ],
        )
        for weight in WEIGHTS.values():
            self.assertIn(weight.content, (self.folder / "frozen.pb").read_bytes())

    def test_large_weights_reach_a_binary_and_a_text_file_alike(self):
        stored = {"w": floats(*range(5000))}
        write_checkpoint(self.folder / "run/model.ckpt", stored)
        self.binary(
            "run/model.ckpt.meta", meta_graph(stored, node("y", "ReadVariableOp", ["w"], DTYPE))
        )
        for name in ("a.pb", "a.pbtxt"):
            self.call("edit", "freeze", "--outputs=y", "run/model.ckpt.meta", "-o", name)
        self.call("convert", "a.pbtxt", "b.pb")
        written = (self.folder / "a.pb").read_bytes()
        self.assertIn(stored["w"].content, written)
        self.assertEqual(written, (self.folder / "b.pb").read_bytes())

    def test_a_graph_without_a_saver_takes_a_checkpoint_and_loses_its_ref_ops(self):
        write_checkpoint(self.folder / "ckpt", WEIGHTS)
        graph = placeholder("p", [], "DT_BOOL")
        graph += node("bias", "VariableV2", (), DTYPE + attr("shape", "shape { dim { size: 2 } }"))
        graph += node("s", "RefSwitch", ["bias", "p"], T) + node("y", "Neg", ["s:1"], T)
        self.write("g.pbtxt", graph)
        self.assert_refusal("name one with --checkpoint", "--outputs=y", "g.pbtxt", status=2)
        self.assert_refusal('with --outputs; nothing consumes "y"', "g.pbtxt", status=2)
        text = self.frozen("--outputs=y", "--checkpoint=ckpt", "g.pbtxt")
        self.assertEqual(outline(text)[1:3], ["bias = Const()", "s = Switch(bias, p)"])

    def test_a_part_is_cut_from_a_variable_that_was_saved_whole(self):
        part = {"kernel": floats(0, 0, shape=(2, 1))}
        read = node("y", "ReadVariableOp", ["kernel"], DTYPE)
        self.saved_model(meta_graph(part, read, slices=["3 2 1,2:1,1"]))
        self.frozen("--outputs=y", "model")
        self.assertIn(struct.pack("<2f", 4, 6), (self.folder / "frozen.pb").read_bytes())

    def test_a_loop_takes_the_value_in_place_of_the_handle(self):
        arguments = (
            'input_arg { name: "i" type: DT_INT32 } input_arg { name: "v" type: DT_RESOURCE }'
        )
        results = (
            'output_arg { name: "j" type: DT_INT32 } output_arg { name: "w" type: DT_RESOURCE }'
        )
        gather = body_node(
            "g", "ResourceGather", ["v", "i"], DTYPE + attr("Tindices", "type: DT_INT32")
        )
        cast = body_node(
            "c",
            "Cast",
            ["g:output:0"],
            attr("SrcT", "type: DT_FLOAT") + attr("DstT", "type: DT_INT32"),
        )
        returns = 'ret { key: "j" value: "c:y:0" } ret { key: "w" value: "v" }'
        loop = attr("T", "list { type: [DT_INT32, DT_RESOURCE] }")
        loop += attr("cond", 'func { name: "cond" }') + attr("body", 'func { name: "body" }')
        nodes = placeholder("start", [], "DT_INT32") + node(
            "loop", "While", ["start", "bias"], loop
        )
        nodes += node("y", "ReadVariableOp", ["loop:1"], DTYPE)
        nodes += library(
            function(
                "cond",
                arguments + 'output_arg { name: "go" type: DT_INT32 }',
                'ret { key: "go" value: "i" }',
            ),
            function("body", arguments + results, gather + cast + returns),
        )
        self.saved_model(meta_graph(WEIGHTS, nodes))
        text = self.frozen("--outputs=y", "model")
        self.assertNotIn("DT_RESOURCE", text)
        self.assertIn("g = GatherV2(v, i, g/axis:output:0)", outline(text))

    def test_an_updated_variable_is_named(self):
        update = node("update", "AssignAddVariableOp", ["bias", "b"], DTYPE)
        self.model(DENSE.replace("^k", "^update") + update)
        self.assert_refusal('"bias" (AssignAddVariableOp "update")', "model")
        self.assert_refusal('"bias" (AssignAddVariableOp "update")', "--drop-updates", "model")

    def test_an_update_that_no_output_reads_can_be_dropped(self):
        update = node("update", "AssignAddVariableOp", ["bias", "b"], DTYPE)
        self.model(
            DENSE.replace('"BiasAdd"', '"Neg"').replace('"b" input: "^k"', '"^update"') + update
        )
        self.assert_refusal("pass --drop-updates", "model")
        self.assertEqual(
            outline(self.frozen("--drop-updates", "model"))[2:4],
            ["sum = Neg(product_1)", "kernel = Const()"],
        )

    def test_stripped_defaults_return_unless_they_are_new(self):
        stripped = "meta_info_def { stripped_default_attrs: true }\n"
        self.saved_model(stripped + meta_graph(WEIGHTS, DENSE) + SIGNATURE)
        text = self.frozen("model")
        self.assertIn("transpose_b", text)
        self.assertNotIn("grad_a", text)

    def test_a_custom_op_in_a_function_is_inlined_and_named(self):
        ports = 'input_arg { name: "x" type: DT_FLOAT } output_arg { name: "y" type: DT_FLOAT }'
        declared = f'meta_info_def {{ stripped_op_list {{ op {{ name: "Mine" {ports} }} }} }}\n'
        body = body_node("n", "Mine", ["x"]) + 'ret { key: "y" value: "n:y:0" }'
        nodes = DENSE + node("y", "f", ["sum"]) + library(function("f", ports, body))
        self.saved_model(declared + meta_graph(WEIGHTS, nodes))
        done = self.call("edit", "freeze", "--outputs=y", "model")
        self.assertIn("y/n = Mine(sum)", outline(done.stdout))
        self.assertTrue(done.stdout.startswith("node {"), done.stdout)
        self.assertIn("needs the custom ops Mine", done.stderr)

    def test_the_path_of_an_asset_needs_no_variable(self):
        text = attr("dtype", "type: DT_STRING")
        types = attr("key_dtype", "type: DT_STRING") + attr("value_dtype", "type: DT_INT64")
        columns = attr("key_index", "i: -2") + attr("value_index", "i: -1")
        nodes = placeholder("path", [], "DT_STRING") + node("table", "HashTableV2", (), types)
        nodes += node("v", "VarHandleOp", (), text + attr("shape", "shape {}"))
        nodes += node("set", "AssignVariableOp", ["v", "path"], text)
        nodes += node("get", "ReadVariableOp", ["v", "^set"], text)
        nodes += node("fill", "InitializeTableFromTextFileV2", ["table", "get"], columns)
        nodes += node("y", "LookupTableSizeV2", ["table"])
        asset = 'asset_file_def { tensor_info { name: "path:0" } filename: "words.txt" }'
        self.saved_model(meta_graph(WEIGHTS, nodes) + asset)
        done = self.call("edit", "freeze", "--outputs=y", "--keep-initializers", "model")
        self.assertIn("fill = InitializeTableFromTextFileV2(table, path)", outline(done.stdout))
        self.assertIn('feed its path to "path"', done.stderr)

    def test_a_variable_without_a_fitting_value_is_named_and_can_be_fed(self):
        self.model(stored={"kernel": WEIGHTS["kernel"]})
        self.assert_refusal('"bias" has no value', "model")
        self.assertIn("bias = Placeholder()", outline(self.frozen("--inputs=bias", "model")))
        (self.folder / "frozen.pb").unlink()
        self.model(stored={**WEIGHTS, "bias": floats(1, 2, 3)})
        self.assert_refusal("does not match its stored value, which is DT_FLOAT [3]", "model")

    def test_a_variable_that_the_init_op_overwrites_is_refused(self):
        init = constant("two", [2], [2]) + node("init", "AssignVariableOp", ["bias", "two"], DTYPE)
        main = 'collection_def { key: "saved_model_main_op" value { node_list { value: "init" } } }'
        self.saved_model(meta_graph(WEIGHTS, DENSE + init) + SIGNATURE + main)
        self.assert_refusal('"bias" gets its value from the init op', "model")

    def test_damaged_weights_are_refused(self):
        self.model()
        self.flip(SHARD, 1)
        self.assert_refusal("does not match its checksum", "model")
        self.write(SHARD, b"short")
        self.assert_refusal("is cut short", "model")

    def test_a_table_needs_its_initializer(self):
        types = attr("key_dtype", "type: DT_INT32") + attr("value_dtype", "type: DT_FLOAT")
        both = attr("Tin", "type: DT_INT32") + attr("Tout", "type: DT_FLOAT")
        graph = node("table", "HashTableV2", (), types) + constant("keys", [1], [7], "DT_INT32")
        graph += constant("values", [1], [2]) + constant("default", [], [0])
        graph += node("fill", "LookupTableImportV2", ["table", "keys", "values"], both)
        self.write(
            "g.pbtxt", graph + node("y", "LookupTableFindV2", ["table", "keys", "default"], both)
        )
        self.assert_refusal('the lookup table "table"', "--outputs=y", "g.pbtxt")
        text = self.frozen("--outputs=y", "--keep-initializers", "g.pbtxt")
        self.assertIn("init_all_tables = NoOp(^fill)", outline(text))

    def test_more_than_2_gib_is_refused(self):
        class Hole(bytes):
            def __len__(self):
                return 1 << 30

        stored = {name: type(WEIGHTS["bias"])((1 << 28,), Hole()) for name in "abc"}
        reads = "".join(node(f"{name}/r", "ReadVariableOp", [name], DTYPE) for name in stored)
        self.saved_model(meta_graph(stored, reads), stored)
        os.truncate(self.folder / SHARD, 1 << 30)
        self.assert_refusal("cannot exceed 2 GiB", "--outputs=a/r,b/r,c/r", "model")

    def test_the_output_never_replaces_the_model(self):
        self.model()
        for path in (SHARD, "model/saved_model.pbtxt"):
            done = self.call("edit", "freeze", "model", "-o", path, status=2)
            self.assertIn("would replace", done.stderr)

    def test_it_cures_an_unfrozen_graph(self):
        self.model()
        (finding,) = self.findings("--target=opencv@4.6", "model")
        self.assertIn("graphdef-ls edit freeze", finding["help"])
        self.call("edit", "freeze", "--target=opencv@4.6", "model", "-o", "frozen.pb")
        self.assert_clean("--target=opencv@4.6", "frozen.pb")

    def test_the_editor_command_writes_the_same_file(self):
        path = self.model()
        client = self.start()
        document = client.open(path.read_text(), path.as_uri())
        argument = {"textDocument": document.id}
        with self.assertRaisesRegex(RpcError, "`output` must say"):
            client.execute("graphdef.edit.freeze", argument)
        output = self.folder / "editor.pb"
        answer = client.execute(
            "graphdef.edit.freeze", {**argument, "output": {"uri": output.as_uri()}}
        )
        self.assertIn("froze 2 variables", answer["notes"][0])
        self.frozen("model")
        self.assertEqual(output.read_bytes(), (self.folder / "frozen.pb").read_bytes())
        self.assertEqual(document.text, path.read_text())


def unary(name, op):
    signature = 'input_arg { name: "x" type: DT_FLOAT } output_arg { name: "y" type: DT_FLOAT }'
    rest = T if op[0].isupper() else ""
    return function(
        name, signature, body_node("n", op, ["x"], rest) + 'ret { key: "y" value: "n:y:0" }'
    )


def calling(inner):
    return library(unary("inner", inner), unary("outer", "inner"), unary("same", "Exp"))


class Inline(FolderTest):
    GRAPH = (
        placeholder("x", [2])
        + node("a", "outer", ["x"])
        + node("b", "same", ["a"])
        + calling("Abs")
    )

    def test_it_cures_a_call_for_opencv(self):
        self.write("g.pbtxt", self.GRAPH)
        self.assertIn("edit inline", self.findings("--target=opencv@4.6", "g.pbtxt")[0]["help"])
        text = self.call("edit", "inline", "g.pbtxt").stdout
        self.assertEqual(
            outline(text)[1:], ["a/n/n = Abs(x)", "b/n = Exp(a/n/n)", "b = Identity(b/n)"]
        )

    def test_the_editor_inlines_the_call_at_the_cursor(self):
        client = self.start()
        document = client.open(self.GRAPH)
        position = {"line": 1, "character": 10}
        client.execute("graphdef.edit.inline", {"textDocument": document.id, "position": position})
        self.assertEqual(outline(document.text)[1:3], ["a/n = inner(x)", "b = same(a/n)"])


class Merge(FolderTest):
    def setUp(self):
        super().setUp()
        self.first = (
            placeholder("x", [-1]) + "# Scaled.\n" + node("y", "outer", ["x"]) + calling("Neg")
        )
        self.write("a.pbtxt", self.first + "versions { producer: 900 }\n")
        second = placeholder("x", [500]) + constant("w", [500], range(500))
        second += node("sum", "Add", ["x", "w"], T) + node("y", "outer", ["sum"]) + calling("Abs")
        self.binary("b.pb", second + "versions { producer: 800 min_consumer: 12 }")

    def merge(self, *arguments, status=0):
        return self.call("edit", "merge", "a.pbtxt", "b.pb", *arguments, status=status)

    def test_it_connects_and_keeps_different_functions_apart(self):
        text = self.merge("--connect=y=x", "--prefix=m").stdout
        self.assertEqual(
            outline(text),
            ["x = Placeholder()", "y = outer(x)"]
            + ["m/w = Const()", "m/sum = Add(y, m/w)", "m/y = outer_1(m/sum)"]
            + ["n = Neg(x)", "n = inner(x)", "n = Exp(x)", "n = Abs(x)", "n = inner_1(x)"],
        )
        self.assertIn("# Scaled.\n", text)
        self.assertIn("float_val: 499\n", text)
        self.assertIn("versions { producer: 800 min_consumer: 12 }", text)
        self.assertEqual(self.findings("-", stdin=text, status=0), [])

    def test_refusals(self):
        self.assertIn('named "y"; choose a --prefix', self.merge("--connect=y=x", status=1).stderr)
        self.assertIn("in the second graph", self.merge("--connect=y=z", status=2).stderr)
        self.write("a.pbtxt", placeholder("small", [3]))
        self.assertIn("[3], but", self.merge("--connect=small=x", status=1).stderr)

    def test_the_editor_does_not_write_over_the_second_graph(self):
        client = self.start()
        self.write("other.pbtxt", self.first)
        other = {"uri": (self.folder / "other.pbtxt").as_uri()}
        members = {"second": other, "prefix": "b", "output": other}
        with self.assertRaisesRegex(RpcError, "would replace the input"):
            client.execute(
                "graphdef.edit.merge", {"textDocument": client.open(self.first).id, **members}
            )
        self.assertEqual((self.folder / "other.pbtxt").read_text(), self.first)

    def test_the_editor_gets_values_and_no_handles(self):
        client = self.start()
        document = client.open(self.first)
        second = {"uri": (self.folder / "b.pb").as_uri()}
        members = {"second": second, "connect": ["y=x"], "prefix": "m"}
        client.execute("graphdef.edit.merge", {"textDocument": document.id, **members})
        self.assertIn("float_val: 499\n", document.text)
        self.assertEqual(self.findings("-", stdin=document.text, status=0), [])


if __name__ == "__main__":
    unittest.main()
