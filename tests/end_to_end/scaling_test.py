"""Small files that would cost the refactors, `inspect` or shape inference hours or gigabytes."""

import unittest

from capped import CappedTest
from graph_text import T, X, attr, body_node, function, library, node, repeat


def strings(name, values):
    elements = "".join(f'string_val: "{each}" ' for each in values)
    shape = f"tensor_shape {{ dim {{ size: {len(values)} }} }}"
    tensor = attr("value", f"tensor {{ dtype: DT_STRING {shape} {elements}}}")
    return node(name, "Const", rest=attr("dtype", "type: DT_STRING") + tensor)


def unary_library(signature, body):
    return library(function("f", 'input_arg { name: "a" type: DT_FLOAT } ' + signature, body))


def traced_chain(length):
    """Identities from x to `n{length}`, each with a debug name of its own."""
    return X + "".join(
        node(
            f"n{i}",
            "Identity",
            [f"n{i - 1}" if i > 1 else "x"],
            f'{T}experimental_debug_info {{ original_node_names: "o{i}" }} ',
        )
        for i in range(1, length + 1)
    )


class Scaling(CappedTest):
    def test_one_run_fixes_every_foreign_comment(self):
        text = repeat(40_000, lambda i: "// c\n" + node(f"n{i}", "NoOp"))
        self.assertTrue(self.run_on(text, "lint --fix").stdout == text.replace("//", "#"))

    def test_bypass_hands_debug_names_down_a_chain_without_copying_them(self):
        text = traced_chain(5000) + node("y", "Neg", ["n5000"], T)
        result = self.run_on(text, "edit bypass --pattern Identity")
        self.assertEqual(result.stdout.count("original_node_names"), 5000)

    def test_bypass_refuses_to_give_each_of_many_consumers_a_whole_chain(self):
        taps = "".join(node(f"y{i}", "Neg", [f"n{i}"], T) for i in range(1, 1601))
        result = self.run_on(traced_chain(1600) + taps, "edit bypass --pattern Identity", status=1)
        self.assertIn("would inherit more than", result.stderr)

    def test_remove_outputs_reads_a_consumer_of_many_calls_once(self):
        count = 20000
        calls = "".join(node(f"c{i}", "f", ["x"]) for i in range(count))
        total = node("y", "AddN", [f"c{i}:1" for i in range(count)], T + attr("N", f"i: {count}"))
        functions = unary_library(
            'output_arg { name: "o" type: DT_FLOAT } output_arg { name: "p" type: DT_FLOAT }',
            'ret { key: "o" value: "a" } ret { key: "p" value: "a" }',
        )
        result = self.run_on(X + calls + total + functions, "edit remove-outputs f --outputs o")
        self.assertEqual(result.stdout.count(':0"'), count)

    def test_rename_searches_a_long_damaged_node_once(self):
        damaged = strings("k", ["key"] * 200000).replace("op:", "op ; op:")
        self.assertIn('name: "z"', self.run_on(X + damaged, "edit rename x z").stdout)

    def test_a_body_is_refused_if_its_lists_add_up_to_too_many_tensors(self):
        length = attr("N", "i: 100000")
        body = body_node("s", "Unpack", ["a"], T + attr("num", "i: 100000")) + "".join(
            body_node(f"n{i}", "AddN", ["s:output"], T + length) for i in range(3)
        )
        result = self.run_on(unary_library("", body), "inspect function f --body", status=2)
        self.assertIn("its tensor lists expand to more than 250000 tensors", result.stderr)

    def test_calls_that_claim_many_results_are_inferred_within_the_budget(self):
        calls = "".join(node(f"c{i}", "f", ["x"], attr("N", "i: 200000")) for i in range(30000))
        functions = unary_library(
            'output_arg { name: "o" type: DT_FLOAT number_attr: "N" } '
            'attr { name: "N" type: "int" has_minimum: true minimum: 1 }',
            body_node("s", "Unpack", ["a"], T + attr("num", 'placeholder: "N"'))
            + 'ret { key: "o" value: "s:output" }',
        )
        [notice] = self.findings("-", stdin=X + calls + functions, status=0)
        self.assertIn("following every call would take too long", notice["message"])

    def test_checkpoint_reads_keys_that_many_nodes_share_once(self):
        count = 20000
        text = strings("p", ["p"]) + strings("k", [f"k{i}" for i in range(count)])
        text += strings("s", [""])
        dtypes = attr("dtypes", "list { type: DT_FLOAT }")
        text += "".join(node(f"r{i}", "RestoreV2", ["p", "k", "s"], dtypes) for i in range(count))
        self.assertEqual(len(self.run_on(text, "inspect checkpoint").stdout.splitlines()), count)

    def test_checkpoint_says_if_a_variable_is_too_far_away(self):
        def graph(hops):
            attrs = attr("dtype", "type: DT_FLOAT") + attr("shape", "shape { }")
            text = strings("k", ["k"]) + strings("s", [""]) + node("n0", "VariableV2", rest=attrs)
            text += repeat(hops, lambda i: node(f"n{i + 1}", "Identity", [f"n{i}"], T))
            dtypes = attr("dtypes", "list { type: DT_FLOAT }")
            return text + node("save", "SaveV2", ["k", "k", "s", f"n{hops}"], dtypes)

        self.assertEqual(self.run_on(graph(32), "inspect checkpoint").stderr, "")
        self.assertIn("too many nodes away", self.run_on(graph(33), "inspect checkpoint").stderr)

    def test_function_says_if_a_list_has_too_many_dtypes(self):
        signature = 'input_arg { name: "a" type: DT_FLOAT number_attr: "N" } '
        text = library(function("f", signature + 'attr { name: "N" type: "int" }'))
        self.assertEqual(self.run_on(text, "inspect function f --attr N=1024").stderr, "")
        self.assertIn("left out", self.run_on(text, "inspect function f --attr N=1025").stderr)

    def test_nothing_recurses_over_a_chain(self):
        length = 200_000
        text = traced_chain(length) + node("y", "Neg", [f"n{length}"], T)
        for command, expected in [
            ("edit extract --outputs y", 'name: "x"'),
            ("edit sort", 'name: "y"'),
            ("inspect order", "n100000"),
            ("inspect summary", "Identity"),
            ("view --format dot", "digraph"),
        ]:
            with self.subTest(command):
                self.assertIn(expected, self.run_on(text, command).stdout)

    def test_bypass_and_strip_visit_each_of_many_functions_once(self):
        def link(i):
            body = body_node("i", "Identity", ["a"], T) + body_node(
                "c", f"f{i + 1}", ["i:output:0"]
            )
            return function(f"f{i}", argument, body)

        count, argument = 30_000, 'input_arg { name: "a" type: DT_FLOAT }'
        text = X + node("y", "f0", ["x"])
        text += library(repeat(count, link), function(f"f{count}", argument), function("spare"))
        self.assertNotIn("Identity", self.run_on(text, "edit bypass --pattern Identity").stdout)
        stripped = self.run_on(text, "edit strip --unused-functions").stdout
        self.assertEqual(stripped.count("signature"), count + 1)

    def test_extract_follows_a_chain_of_initializers_once(self):
        def variable(i):
            attrs = attr("dtype", "type: DT_FLOAT") + attr("shape", "shape { }")
            inputs = [f"v{i}", f"v{i - 1}" if i > 0 else "x"]
            return node(f"v{i}", "VariableV2", rest=attrs) + node(
                f"v{i}/Assign", "Assign", inputs, T
            )

        command = "edit extract --outputs v59999 --keep-initializers"
        self.assertIn('"v0/Assign"', self.run_on(X + repeat(60_000, variable), command).stdout)

    def test_rename_searches_an_opaque_collection_once(self):
        count = 30_000
        nodes = repeat(count, lambda i: node(f"a/n{i}"))
        values = repeat(count, lambda i: f'value: "banana {i}" ')
        collection = f'collection_def {{ key: "z" value {{ bytes_list {{ {values} }} }} }}'
        result = self.run_on(
            f"graph_def {{ {nodes} }} {collection}", "edit rename a b --what scope"
        )
        self.assertEqual(result.stdout.count('"b/n'), count)

    def test_bypass_and_extract_read_a_long_collection_once(self):
        count = 20_000
        nodes = X + repeat(count, lambda i: node(f"i{i}", "Identity", ["x"], T))
        nodes += node("j", "Identity", ["x"], T) + node("y", "Neg", ["j"], T)
        values = repeat(count, lambda i: f'value: ["y", "i{i}"] ')
        collection = f'collection_def {{ key: "c" value {{ node_list {{ {values} }} }} }}'
        text = f"graph_def {{ {nodes} }} {collection}"
        result = self.run_on(text, "edit bypass --pattern Identity")
        self.assertIn('"i9": it is fetched by collection_def "c"', result.stderr)
        result = self.run_on(text, "edit extract --outputs y")
        self.assertEqual(result.stdout.count('value: ["y"]'), count)

    def test_locate_does_not_search_each_function_for_each_name(self):
        functions = repeat(30_000, lambda i: function(f"f{i}", "", body_node(f"n{i}", "NoOp")))
        log = repeat(100, lambda i: f"{{{{function_node f{i}}}}}\n")
        log += repeat(900, lambda i: f"{{{{node {'scope/' * 20}n{29_000 + i}}}}}\n")
        result = self.call("locate", self.write("g.pbtxt", library(functions)), stdin=log)
        self.assertEqual(result.stdout.count("NoOp"), 900)


if __name__ == "__main__":
    unittest.main()
