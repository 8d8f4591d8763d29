"""Small files that would cost the refactors, `inspect` or shape inference hours or gigabytes."""

import resource
import subprocess
import unittest

from lsp_client import SERVER

CPU_SECONDS = 60  # an unoptimised build needs a few for the largest case


def attr(key, value):
    return f'attr {{ key: "{key}" value {{ {value} }} }} '


def node(name, op, inputs=(), rest="", field="node"):
    edges = "".join(f'input: "{each}" ' for each in inputs)
    return f'{field} {{ name: "{name}" op: "{op}" {edges}{rest}}}\n'


def strings(name, values):
    elements = "".join(f'string_val: "{each}" ' for each in values)
    shape = f"tensor_shape {{ dim {{ size: {len(values)} }} }}"
    tensor = attr("value", f"tensor {{ dtype: DT_STRING {shape} {elements}}}")
    return node(name, "Const", rest=attr("dtype", "type: DT_STRING") + tensor)


def function(signature, body):
    argument = 'input_arg { name: "a" type: DT_FLOAT }'
    return f'library {{ function {{ signature {{ name: "f" {argument} {signature} }} {body} }} }}'


T = attr("T", "type: DT_FLOAT")
X = node("x", "Placeholder", rest=attr("dtype", "type: DT_FLOAT"))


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


class Scaling(unittest.TestCase):
    def run_on(self, text, command, status=0):
        result = subprocess.run(
            [SERVER, *command.split(), "-"],
            input=text,
            text=True,
            capture_output=True,
            check=False,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS)),
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result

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
        library = function(
            'output_arg { name: "o" type: DT_FLOAT } output_arg { name: "p" type: DT_FLOAT }',
            'ret { key: "o" value: "a" } ret { key: "p" value: "a" }',
        )
        result = self.run_on(X + calls + total + library, "edit remove-outputs f --outputs o")
        self.assertEqual(result.stdout.count(':0"'), count)

    def test_rename_searches_a_long_damaged_node_once(self):
        damaged = strings("k", ["key"] * 200000).replace("op:", "op ; op:")
        self.assertIn('name: "z"', self.run_on(X + damaged, "edit rename x z").stdout)

    def test_a_body_is_refused_if_its_lists_add_up_to_too_many_tensors(self):
        length = attr("N", "i: 100000")
        body = node("s", "Unpack", ["a"], T + attr("num", "i: 100000"), "node_def") + "".join(
            node(f"n{i}", "AddN", ["s:output"], T + length, "node_def") for i in range(3)
        )
        result = self.run_on(function("", body), "inspect function f --body", status=2)
        self.assertIn("its lists stand for more than 250000 tensors", result.stderr)

    def test_calls_that_claim_many_results_are_inferred_within_the_budget(self):
        calls = "".join(node(f"c{i}", "f", ["x"], attr("N", "i: 200000")) for i in range(30000))
        library = function(
            'output_arg { name: "o" type: DT_FLOAT number_attr: "N" } '
            'attr { name: "N" type: "int" has_minimum: true minimum: 1 }',
            node("s", "Unpack", ["a"], T + attr("num", 'placeholder: "N"'), "node_def")
            + 'ret { key: "o" value: "s:output" }',
        )
        self.assertIn("no findings", self.run_on(X + calls + library, "lint").stderr)

    def test_checkpoint_reads_keys_that_many_nodes_share_once(self):
        count = 20000
        text = strings("p", ["p"]) + strings("k", [f"k{i}" for i in range(count)])
        text += strings("s", [""])
        dtypes = attr("dtypes", "list { type: DT_FLOAT }")
        text += "".join(node(f"r{i}", "RestoreV2", ["p", "k", "s"], dtypes) for i in range(count))
        self.assertEqual(len(self.run_on(text, "inspect checkpoint").stdout.splitlines()), count)


if __name__ == "__main__":
    unittest.main()
