"""Checks graphs against other TensorFlow releases, with --target and its settings."""

import re
import unittest

from graph_text import T, X, attr, body_node, function, library, node, repeat
from harness import CLEAN, ProgramTest, codes
from lsp_client import ROOT

RELEASES = ["1.13", "1.14", "1.15", *(f"2.{minor}" for minor in range(20))]


def placeholder(name, dtype):
    return node(name, "Placeholder", rest=attr("dtype", f"type: {dtype}"))


def matmul(*attrs):
    return X + node("y", "MatMul", ["x", "x"], T + "".join(attrs))


def too_new(count=1):
    """Returns nodes whose op TensorFlow 2.4 lacks and 2.15 has."""
    return placeholder("v", "DT_RESOURCE") + repeat(
        count, lambda i: node(f"n{i}", "DisableCopyOnRead", ["v"])
    )


EINSUM = T + attr("N", "i: 1") + attr("equation", 's: "ab->ba"')
OWN_BUILD = """\
# proto-message: tensorflow.OpList
# tensorflow-version: 2.4.1
# graph-def-version: 561
# unknown-attrs: refused
# dtypes: 0,1,2,3
# devices: CPU
op { name: "Mine" attr { name: "size" type: "int" default_value { i: 1 } } }
op { name: "NoOp" }
# kernel: Mine CPU
# kernel: NoOp CPU
"""


class TargetTest(ProgramTest):
    def check(self, graph, *targets, status=1):
        """Returns each finding as `severity code: message`."""
        flags = [f"--target={target}" for target in targets]
        found = self.findings(*flags, "-", stdin=graph, status=status)
        return [f"{each['severity']} {each['code']}: {each['message']}" for each in found]

    def assert_finding(self, pattern, graph, *targets):
        status = 1 if pattern.startswith("error") else 0
        [finding] = self.check(graph, *targets, status=status)
        self.assertRegex(finding, "^" + pattern)

    def assert_clean(self, graph, *targets):
        self.assertEqual(self.check(graph, *targets, status=0), [])


class NamesTest(TargetTest):
    def test_every_minor_release_is_a_target(self):
        self.assert_clean(matmul(), *(f"tensorflow@{release}" for release in RELEASES))

    def test_names_work_as_people_type_them(self):
        for name, label in [
            ("tensorflow@2.4.1", "TensorFlow 2.4"),
            ("tensorflow==2.4.0rc1", "TensorFlow 2.4"),
            ("tensorflow-gpu==2.4.1", "TensorFlow 2.4"),
            ("2.4", "TensorFlow 2.4"),
            ("tensorflow/tensorflow:2.4.1-gpu-jupyter", "TensorFlow 2.4"),
            ("tf-serving@2.4", "TensorFlow Serving 2.4"),
            ("tensorflow/serving:2.4.1-gpu", "TensorFlow Serving 2.4"),
        ]:
            with self.subTest(name):
                self.assert_finding(f"error unknown-op: .* in {label};", too_new(), name)

    def test_an_unknown_release_gets_the_known_ones(self):
        for name in ("tensorflow@1.12", "tensorflow@1.16", "tensorflow@2.40", "torch@2.4", "tf@"):
            with self.subTest(name):
                done = self.call("lint", "--target", name, "-", stdin=CLEAN, status=2)
                self.assertIn(", ".join(RELEASES), done.stderr)

    def test_an_empty_target_does_not_pass(self):
        done = self.call("lint", "--target=", "-", stdin=too_new(), status=2)
        self.assertIn("--target is empty", done.stderr)

    def test_several_targets_share_a_finding(self):
        self.assert_finding(
            "error unknown-op: .* in TensorFlow 1.14 and TensorFlow 2.4;",
            too_new(),
            *("2.19", "2.4", "1.14", "2.4.3"),
        )


class VerdictsTest(TargetTest):
    def test_an_op_that_is_too_new_names_its_first_release(self):
        graph = X + node("y", "AddV2", ["x", "x"], T) + node("z", "Einsum", ["x"], EINSUM)
        self.assert_finding("error unknown-op: .*is between 1.15 and 2.4;", graph, "1.14")
        graph = X + node("y", "BatchMatMulV2", ["x", "x"], T)
        self.assert_finding("error unknown-op: .*first release that has it is 1.14;", graph, "1.13")
        self.assert_clean(graph, "1.14")

    def test_an_op_that_no_release_has_names_none(self):
        graph = X + node("y", "Mish", ["x"], T)
        self.assert_finding("error unknown-op: no op or function is named", graph, "2.4")

    def test_function_bodies_are_checked(self):
        graph = library(
            function(
                "F",
                'input_arg { name: "v" type: DT_RESOURCE }',
                body_node("n", "DisableCopyOnRead", ["v"]),
            )
        )
        graph += placeholder("v", "DT_RESOURCE") + node("call", "F", ["v"])
        self.assert_finding("error unknown-op: .*DisableCopyOnRead", graph, "2.4")

    def test_an_old_release_refuses_a_new_attr_and_fix_removes_its_default(self):
        graph = matmul(attr("grad_a", "b: false"))
        self.assert_finding("error unknown-attr: .*TensorFlow 2.4.*`lint --fix`", graph, "2.4")
        fixed = self.call("lint", "--fix", "--target=2.4", "-", stdin=graph).stdout
        self.assertEqual(fixed.split(), matmul().split())
        graph = matmul(attr("grad_a", "b: true"))
        kept = self.call("lint", "--fix", "--target=2.4", "-", stdin=graph, status=1).stdout
        self.assertEqual(kept, graph)

    def test_an_ignored_attr_is_a_warning_unless_it_has_its_default(self):
        self.assert_clean(matmul(attr("grad_a", "b: false")), "2.10")
        indices = attr("Tparams", "type: DT_FLOAT") + attr("Tindices", "type: DT_INT32")
        policy = attr("bad_indices_policy", 's: "IGNORE"')
        graph = X + placeholder("i", "DT_INT32") + node("y", "GatherNd", "xi", indices + policy)
        self.assert_finding("warning unknown-attr: .*results may differ", graph, "2.10")

    def test_the_shapes_that_1_14_writes_for_a_batch_norm_gradient(self):
        shapes = "shape { unknown_rank: true } " * 3 + "shape { dim { size: 3 } } " * 2
        declared = attr("_output_shapes", f"list {{ {shapes} }}")
        inputs = placeholder("x", "DT_FLOAT") + placeholder("v", "DT_FLOAT")
        attrs = T + attr("is_training", "b: false") + declared
        graph = inputs + node("g", "FusedBatchNormGrad", "xxvvv", attrs)
        self.assert_clean(graph, "1.14")
        self.assert_finding("error shape-mismatch", graph, "1.14", "2.4")

    def test_an_ignored_attr_that_cannot_change_a_result_is_not_reported(self):
        handle = attr("dtype", "type: DT_FLOAT") + attr("shape", "shape { }")
        records = placeholder("s", "DT_STRING") + placeholder("n", "DT_INT64")
        for graph in (
            matmul(attr("grad_a", "b: true")),
            node("v", "VarHandleOp", rest=handle + attr("debug_name", 's: "kernel"')),
            records + node("d", "TFRecordDataset", "ssn", attr("metadata", 's: "name"')),
        ):
            with self.subTest(graph):
                self.assert_clean(graph, "2.6")
                self.assert_finding("error unknown-attr: .*`edit retarget`", graph, "2.4")

    def test_control_flow_that_an_old_session_cannot_lower(self):
        branch = 'func { name: "f" }'
        rest = attr("Tcond", "type: DT_FLOAT") + attr("Tin", "list { }") + attr("Tout", "list { }")
        rest += attr("then_branch", branch) + attr("else_branch", branch)
        rest += attr("_lower_using_switch_merge", "b: true")
        callee = 'function { signature { name: "f" } }'
        graph = X + node("c", "StatelessIf", ["x"], rest) + library(callee)
        self.assert_finding("error attr-value: .*_lower_using.* TensorFlow 1.14", graph, "1.14")
        self.assert_clean(graph, "2.4")
        self.assert_clean(graph.replace("StatelessIf", "If"), "1.14")
        self.assert_clean(graph.replace("b: true", "b: false"), "1.14")
        body = body_node("c", "StatelessIf", ["x"], rest)
        caller = function("g", 'input_arg { name: "x" type: DT_FLOAT }', body)
        self.assert_finding("warning attr-value: .*_lower_using", library(callee + caller), "1.14")

    def test_a_captured_tensor_stops_only_the_python_loader_up_to_2_4(self):
        graph = f"""graph_def {{ {library('function { signature { name: "f" } }')} }}
        object_graph_def {{
          nodes {{ }}
          nodes {{ captured_tensor {{ name: "t:0" concrete_function: "f" }} }}
        }}"""
        self.assert_finding("warning version-mismatch: tf.saved_model.load fails", graph, "2.4")
        self.assert_clean(graph, "tf-serving@2.4", "2.6")

    def test_a_dtype_that_came_later(self):
        graph = placeholder("x", "DT_INT8") + node("y", "Abs", ["x"], attr("T", "type: DT_INT8"))
        self.assert_finding("error attr-value: .*DT_INT8 in TensorFlow 1.14", graph, "1.14")
        self.assert_clean(graph, "2.4")

    def test_a_dtype_that_the_release_lacks_altogether(self):
        graph = placeholder("x", "DT_FLOAT8_E5M2")
        self.assert_finding("error attr-value: there is no dtype .* TensorFlow 2.4;", graph, "2.4")
        self.assert_clean(graph, "2.15")
        self.assert_clean(placeholder("x", "DT_UINT64"), "1.14")

    def test_min_consumer_is_compared_with_the_target(self):
        graph = CLEAN + "versions { producer: 2129 min_consumer: 562 }"
        self.assert_finding("error version-mismatch: .*TensorFlow 2.4", graph, "2.4")
        self.assert_clean(graph.replace("562", "561"), "2.4")

    def test_a_release_without_data_is_judged_by_its_neighbours(self):
        self.assert_finding("error unknown-op: .* in TensorFlow 2.1;", too_new(), "2.1")
        graph = X + node("y", "Xlog1py", ["x", "x"], T)
        self.assert_finding("warning unknown-op: .*perhaps in TensorFlow 2.1;", graph, "2.1")

    def test_op_lists_add_custom_ops_to_a_target(self):
        self.write("ops.pbtxt", 'op { name: "Mine" }')
        self.write("g.pbtxt", too_new() + node("m", "Mine"))
        found = self.findings("--target=2.4", "--ops=ops.pbtxt", "g.pbtxt")
        self.assertEqual([each["node"] for each in found], ["n0"])


class OneCauseTest(TargetTest):
    def test_text_has_one_entry_and_json_has_each_node(self):
        self.write("g.pbtxt", too_new(21))
        done = self.call("lint", "--target=2.4", "g.pbtxt", status=1)
        self.assertEqual(done.stdout.count("error:"), 1)
        [places] = re.findall(r"the same in 20 more places: (.*)", done.stdout)
        lines = [int(place.split(":")[0]) for place in places.split(", ")]
        self.assertEqual(lines, list(range(3, 23)))
        self.assertEqual(self.codes("--target=2.4", "g.pbtxt"), ["unknown-op"] * 21)

    def test_a_binary_file_has_its_places_by_name(self):
        self.binary("g.pb", too_new(3))
        done = self.call("lint", "--target=2.4", "g.pb", status=1)
        self.assertRegex(done.stdout, r"the same in 2 more places: .*n1.*n2")

    def test_other_causes_keep_their_entries(self):
        graph = too_new(2) + matmul(attr("grad_a", "b: true"), attr("grad_b", "b: true"))
        done = self.call("lint", "--target=2.4", "-", stdin=graph, status=1)
        self.assertEqual(done.stdout.count("error:"), 3)


class OwnBuildTest(TargetTest):
    def setUp(self):
        super().setUp()
        self.write("server.pbtxt", OWN_BUILD)

    def test_it_has_exactly_the_exported_ops(self):
        self.assert_clean(CLEAN + node("m", "Mine"), "server.pbtxt")
        self.assert_finding(r"error unknown-op: .*2\.4 \(server.pbtxt\)", X, "server.pbtxt")
        graph = node("m", "Mine", rest=attr("colour", "i: 1"))
        self.assert_finding("error unknown-attr", graph, "server.pbtxt")

    def test_a_built_in_release_lacks_its_custom_ops(self):
        graph = node("m", "Mine")
        self.assert_finding(
            "error unknown-op: .* in TensorFlow 2.15;", graph, "server.pbtxt", "2.15"
        )

    def test_other_files_are_refused(self):
        self.write("ops.pbtxt", 'op { name: "Mine" }')
        self.write("cut.pbtxt", OWN_BUILD[: OWN_BUILD.index("# kernel")])
        for name, advice in [
            ("ops.pbtxt", "--ops"),
            ("cut.pbtxt", "export it again"),
            ("tensorflow", "such as tensorflow@2.4"),
        ]:
            with self.subTest(name):
                done = self.call("lint", "--target", name, "-", stdin=CLEAN, status=2)
                self.assertIn(advice, done.stderr)


class SettingsTest(TargetTest):
    def test_an_override_or_a_flag_replaces_the_targets(self):
        config = 'target = "tf-serving@2.4"\n[[override]]\nfiles = ["new"]\ntarget = ["2.15"]\n'
        self.write("graphdef-ls.toml", config)
        self.write("g.pbtxt", too_new())
        self.write("new/g.pbtxt", too_new())
        self.assertEqual([each["path"] for each in self.findings("g.pbtxt", "new")], ["g.pbtxt"])
        self.call("lint", "--target=2.19", "g.pbtxt")

    def test_an_exported_target_is_relative_to_the_config_file(self):
        self.write("models/graphdef-ls.toml", 'target = "server.pbtxt"')
        self.write("models/server.pbtxt", OWN_BUILD)
        self.write("models/g.pbtxt", node("m", "Mine"))
        self.call("lint", "models/g.pbtxt")

    def test_an_unknown_release_is_reported_with_its_line(self):
        self.write("graphdef-ls.toml", '\ntarget = "tensorflow@3.0"')
        self.write("g.pbtxt", CLEAN)
        self.assertIn("graphdef-ls.toml:2", self.call("lint", "g.pbtxt", status=2).stderr)

    def test_the_editor_marks_each_node_and_follows_the_setting(self):
        client = self.start(options={"target": "tensorflow@2.4"})
        document = client.open(too_new(3))
        self.assertEqual(codes(document.diagnostics()), ["unknown-op"] * 3)
        settings = {"graphdef": {"target": ["tensorflow@2.15"]}}
        client.notify("workspace/didChangeConfiguration", {"settings": settings})
        self.assertEqual(document.diagnostics(), [])


class DataTest(unittest.TestCase):
    def test_the_releases_add_at_most_3_mb_to_the_program(self):
        self.assertLess((ROOT / "core/schema/data/releases.txt").stat().st_size, 3e6)


if __name__ == "__main__":
    unittest.main()
