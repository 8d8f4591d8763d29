"""`edit set-shape`. tests/differential/compare_edits.py runs such results in TensorFlow."""

import json
import unittest

from graph_text import (
    T,
    attr,
    body_node,
    constant,
    dims,
    function,
    ints,
    library,
    node,
    output_shape,
    placeholder,
)
from harness import ProgramTest


def reshapes(shape, *targets):
    """Returns a chain of Reshapes from the input `x`."""
    text, source = placeholder("x", shape), "x"
    for index, target in enumerate(targets):
        text += ints(f"s{index}", target) + node(f"r{index}", "Reshape", [source, f"s{index}"], T)
        source = f"r{index}"
    return text


def concat(other):
    axis = constant("axis", [], [1], "DT_INT32")
    join = node("y", "ConcatV2", ["x", "c", "axis"], T + attr("N", "i: 2"))
    return placeholder("x", [1, 2]) + other + axis + join


class SetShape(ProgramTest):
    def edit(self, text, *shapes, status=0):
        return self.call("edit", "set-shape", *shapes, "-", stdin=text, status=status)

    def shape_of(self, tensor, text):
        self.assertEqual(self.findings("-", stdin=text, status=0), [])
        tensors = json.loads(
            self.call("inspect", "tensors", "--format=json", "-", stdin=text).stdout
        )
        return tensors[tensor]["shape"]

    def test_reshapes_follow(self):
        for old, new in [
            ([[1, 2, 2], [1, 4]], [[12, 2, 2], [12, 4]]),
            ([[1, 2, 2], [1, 4]], [[-1, 2, 2], [-1, 4]]),
            ([[-1, 2, 2], [1, 4]], [[-1, 2, 2], [-1, 4]]),
            ([[-1, 2, 2], [3, 4]], [[5, 2, 2], [5, 4]]),
            ([[1, 2, 2], [1, -1]], [[-1, 2, 2], [-1, 4]]),
            ([[1, 2, 2], [1, -1]], [[3, 2, 2], [3, -1]]),
            ([[1, 2, 2], [-1, 4]], [[3, 2, 2], [-1, 4]]),
            ([[1, 6, 4], [6, 4], [1, 6, 2, 2]], [[5, 6, 4], [30, 4], [5, 6, 2, 2]]),
            ([[1, 6, 4], [6, 4], [1, 6, 2, 2]], [[-1, 6, 4], [-1, 4], [-1, 6, 2, 2]]),
            ([[1, 6, 4], [6, 4], [1, 6, 4]], [[4, 9, 4], [36, 4], [4, 9, 4]]),
            ([[7, 7, 2], [49, 2], [7, 7, 2]], [[8, 9, 2], [72, 2], [8, 9, 2]]),
            ([[6, 1, 4], [6, 4], [6, 1, 4]], [[6, 5, 4], [30, 4], [6, 5, 4]]),
            ([[4, 4, 3], [16, 3], [4, 4, 3]], [[4, 5, 3], [20, 3], [4, 5, 3]]),
            ([[-1, 7, 7, 2], [-1, 49, 2]], [[-1, 8, 9, 2], [-1, 72, 2]]),
            ([[2, 8, 3], [2, 4, 2, 3]], [[2, 10, 3], [2, 5, 2, 3]]),
        ]:
            with self.subTest(old=old, new=new):
                done = self.edit(reshapes(*old), "x=" + ",".join(map(str, new[0])))
                self.assertEqual(done.stdout, reshapes(*new))

    def test_a_shared_constant_is_left_to_its_other_consumer(self):
        other = placeholder("w", [4]) + node("y", "Reshape", ["w", "s0"], T)
        text = self.edit(reshapes([1, 2, 2], [1, 4]) + other, "x=3,2,2").stdout
        self.assertEqual([self.shape_of(name, text) for name in ("r0:0", "y:0")], [[3, 4], [1, 4]])

    def test_two_free_sizes_are_computed(self):
        text = self.edit(reshapes([1, 6, 4], [6, 4], [1, 6, 2, 2]), "x=[?, None, 4]").stdout
        self.assertNotIn('"s1"', text)
        fixed = text.replace(dims([-1, -1, 4]), dims([5, 7, 4]))
        self.assertEqual(self.shape_of("r1:0", fixed), [5, 7, 2, 2])

    def test_zeros_follow_but_other_values_cannot(self):
        text = self.edit(concat(constant("c", [1, 1], [0])), "x=3,2").stdout
        self.assertEqual(self.shape_of("y:0", text), [3, 3])
        values = concat(constant("c", [1, 2], [1, 2]))
        for shape, is_written in [("x=3,2", False), ("x=-1,2", True)]:
            done = self.edit(values, shape, status=1)
            self.assertIn('not carried: node "y" (ConcatV2)', done.stderr)
            self.assertEqual(bool(done.stdout), is_written)

    def test_a_slice_of_a_whole_axis_stays_whole(self):
        def graph(batch):
            text = placeholder("x", [batch, 4]) + ints("begin", [0, 1]) + ints("size", [batch, 2])
            return text + node(
                "y", "Slice", ["x", "begin", "size"], T + attr("Index", "type: DT_INT32")
            )

        self.assertEqual(self.edit(graph(1), "x=-1,4").stdout, graph(-1))

    def test_lists_what_runs_but_assumes_the_old_size(self):
        text = placeholder("x", [1, 4]) + node("y", "Squeeze", ["x"], T)
        self.assertIn(
            'check: node "y" (Squeeze) has no squeeze_dims', self.edit(text, "x=8,4").stderr
        )

    def test_lists_a_part_or_an_index_for_each_position(self):
        def warnings(count):
            text = placeholder("x", [4, 2]) + constant("axis", [], [0], "DT_INT32")
            text += node("parts", "Split", ["axis", "x"], T + attr("num_split", f"i: {count}"))
            types = attr("Tparams", "type: DT_FLOAT") + attr("Tindices", "type: DT_INT32")
            types += attr("Taxis", "type: DT_INT32")
            text += ints("order", [3, 2, 1, 0][:count])
            text += node("rows", "GatherV2", ["x", "order", "axis"], types)
            return self.edit(text, "x=8,2").stderr

        self.assertIn('"parts" (Split) still cuts axis 0 into 4 parts', warnings(4))
        self.assertIn('"rows" (GatherV2) still takes 4 positions of axis 0', warnings(4))
        self.assertNotIn("check:", warnings(2))

    def test_signatures_functions_and_saved_objects(self):
        def model(batch):
            shapes = attr("_input_shapes", f"list {{ shape {{ {dims([batch, 2, 2])} }} }}")
            body = ints("s", [batch, 4], "node_def")
            body += body_node("r", "Reshape", ["a", "s:output:0"], T + output_shape([batch, 4]))
            ports = 'input_arg { name: "a" type: DT_FLOAT } output_arg { name: "b" type: DT_FLOAT }'
            graph = placeholder("in", [batch, 2, 2]) + node(
                "y", "f", ["in"], output_shape([batch, 4])
            )
            graph += library(
                function("f", ports, body + shapes + 'ret { key: "b" value: "r:output:0" }')
            )
            spec = f"tensor_spec_value {{ dtype: DT_FLOAT shape {{ {dims([batch, 2, 2])} }} }}"
            return f"""graph_def {{ {graph} }}
signature_def {{ key: "s" value {{
  inputs {{ key: "x" value {{ name: "in:0" dtype: DT_FLOAT
    tensor_shape {{ {dims([batch, 2, 2])} }} }} }}
  outputs {{ key: "y" value {{ name: "y:0" dtype: DT_FLOAT
    tensor_shape {{ {dims([batch, 4])} }} }} }}
}} }}
object_graph_def {{ concrete_functions {{ key: "f" value {{
  canonicalized_input_signature {{ tuple_value {{ values {{ {spec} }} }} }}
}} }} }}
"""

        for batch in (8, -1):
            self.assertEqual(self.edit(model(1), f"x={batch},2,2").stdout, model(batch))

    def test_several_inputs(self):
        def graph(batch):
            inputs = placeholder("x", [batch, 2]) + placeholder("w", [batch, 2])
            return inputs + node("y", "Add", ["x", "w"], T + output_shape([batch, 2]))

        self.assertEqual(self.edit(graph(4), "x=3,2", "w=3,2").stdout, graph(3))
        self.assertEqual(self.edit(graph(4), "x=3,2 w=3,2").stdout, graph(3))
        self.edit(graph(4), "x=3,2", status=1)

    def test_bad_arguments(self):
        for shape, message in [
            ("x", "does not have the form"),
            ("x=1,two", '"two" is not a size'),
            ("x=-2", '"-2" is not a size'),
            ("x=9999999999,9999999999,9999999999", "no shape as large"),
            ("r0=1", "not a Placeholder"),
            ("z=1", "no node is named"),
        ]:
            self.assertIn(message, self.edit(reshapes([1], [1]), shape, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
