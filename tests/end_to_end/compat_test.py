"""`inspect compat`, and `--device` as a flag, a config key and an editor setting."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from lsp_client import SERVER, Client


def graph(dtype, *ops, inputs=1):
    """A placeholder, and one node for each of `ops` that takes it."""
    value = f"value {{ type: {dtype} }}"
    lines = [f'node {{ name: "x" op: "Placeholder" attr {{ key: "dtype" {value} }} }}']
    for index, op in enumerate(ops):
        edges = 'input: "x" ' * inputs
        lines.append(f'node {{ name: "n{index}" op: "{op}" {edges}attr {{ key: "T" {value} }} }}')
    return "\n".join(lines) + "\n"


def run(*arguments, stdin="", cwd=None):
    command = [SERVER, *arguments]
    return subprocess.run(
        command, input=stdin, cwd=cwd, capture_output=True, text=True, check=False
    )


def compat(text, *options):
    return run("inspect", "compat", "--no-config", *options, "-", stdin=text)


def answer(text, *options):
    return json.loads(compat(text, "--format=json", *options).stdout)


def release(verdicts, name):
    return next(entry for entry in verdicts["releases"] if entry["release"] == name)


class CompatTest(unittest.TestCase):
    def test_a_new_op_sets_the_oldest_release(self):
        found = answer(graph("DT_FLOAT", "Xlog1py", "Xlog1py", inputs=2))
        for verdicts in (found["cpu"], found["gpu"]):
            self.assertEqual((verdicts["oldest"], verdicts["newest"]), ("2.4", "2.19"))
            self.assertEqual(verdicts["boundaries"], ["1.14"])
            self.assertEqual(release(verdicts, "2.1")["loads"], "unknown")
            (cause,) = release(verdicts, "1.14")["causes"]
            self.assertEqual(
                [cause[key] for key in ("code", "op", "attr", "count", "line", "node")],
                ["unknown-op", "Xlog1py", None, 2, 2, "n0"],
            )

    def test_text_has_the_ranges_and_each_boundary_once(self):
        done = compat(graph("DT_FLOAT", "Xlog1py", "Xlog1py", inputs=2))
        rows = [" ".join(line.split()) for line in done.stdout.splitlines()]
        self.assertEqual(done.returncode, 0)
        self.assertEqual(rows[2:4], ["1.15 to 2.3 unknown unknown", "2.4 to 2.19 yes yes"])
        self.assertEqual(
            rows[5:7],
            ["Refused by 1.14 on CPU and GPU:", 'unknown-op Xlog1py 2 places line 2, node "n0"'],
        )
        self.assertIn("edit retarget", rows[-1])

    def test_text_has_one_row_for_an_attr_whatever_its_values(self):
        text = graph("DT_FLOAT", "MatMul", "MatMul", inputs=2)
        for name, value in (("n0", "true"), ("n1", "false")):
            attr = f'attr {{ key: "grad_a" value {{ b: {value} }} }}'
            text = text.replace(f'name: "{name}"', f'name: "{name}" {attr}')
        rows = [" ".join(line.split()) for line in compat(text).stdout.splitlines()]
        self.assertIn('unknown-attr MatMul.grad_a 2 places line 2, node "n0"', rows)

    def test_a_release_in_the_middle_may_refuse(self):
        verdicts = answer(graph("DT_COMPLEX64", "Atan"))["cpu"]
        loads = [release(verdicts, name)["loads"] for name in ("1.14", "2.4", "2.19")]
        self.assertEqual(loads, ["yes", "no", "yes"])
        (cause,) = release(verdicts, "2.4")["causes"]
        self.assertEqual((cause["code"], cause["attr"]), ("no-kernel", "T"))

    def test_a_pinned_graph_needs_a_gpu_or_soft_placement(self):
        text = 'node { name: "a" op: "NoOp" device: "/gpu:0" }'
        found = answer(text)
        self.assertEqual((found["cpu"]["newest"], found["gpu"]["newest"]), (None, "2.19"))
        (cause,) = release(found["cpu"], "2.19")["causes"]
        self.assertEqual((cause["op"], cause["device"]), (None, "/gpu:0"))
        self.assertEqual(answer(text, "--soft-placement")["cpu"]["newest"], "2.19")

    def test_borrowed_gpu_kernels_leave_the_answer_open(self):
        text = graph("DT_HALF", "Cholesky")
        verdicts = answer(text)["gpu"]
        loads = [release(verdicts, name)["loads"] for name in ("2.14", "2.19")]
        self.assertEqual(loads, ["no", "unknown"])
        (cause,) = release(verdicts, "2.19")["causes"]
        self.assertEqual(cause["severity"], "warning")
        self.assertIn("the GPU kernels are those of 2.14", cause["message"])
        self.assertIn("Probably refused by 2.19 on GPU", compat(text).stdout)

    def test_min_consumer_is_a_boundary(self):
        verdicts = answer(graph("DT_FLOAT") + "versions { producer: 2129 min_consumer: 2129 }")[
            "cpu"
        ]
        self.assertEqual(verdicts["oldest"], "2.19")
        (cause,) = release(verdicts, verdicts["boundaries"][0])["causes"]
        self.assertEqual((cause["code"], cause["op"]), ("version-mismatch", None))

    def test_a_broken_graph_loads_nowhere(self):
        done = compat('node { name: "a" op: "NoOp" input: "^gone" }', "--format=json")
        verdicts = json.loads(done.stdout)["gpu"]
        self.assertEqual((done.returncode, verdicts["oldest"]), (1, None))
        self.assertEqual(release(verdicts, "2.19")["causes"][0]["code"], "unknown-input")

    def test_a_target_does_not_narrow_the_answer(self):
        text = graph("DT_FLOAT", "Xlog1py", inputs=2)
        self.assertEqual(answer(text, "--target=tensorflow@1.14", "--device=cpu"), answer(text))


class DeviceTest(unittest.TestCase):
    def test_the_flag_wins_over_the_config_file(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "graphdef-ls.toml").write_text('device = "cpu"\n')
            Path(folder, "g.pbtxt").write_text('node { name: "a" op: "NoOp" device: "/gpu:0" }')
            self.assertIn("[no-kernel]", run("lint", "g.pbtxt", cwd=folder).stdout)
            self.assertEqual(run("lint", "--device=gpu", "g.pbtxt", cwd=folder).returncode, 0)

    def test_an_editor_follows_the_setting_and_the_saved_functions(self):
        text = """graph_def { library { function {
          signature { name: "f" control_output: "c" }
          node_def { name: "c" op: "NoOp" device: "/gpu:0" }
          control_ret { key: "c" value: "c" }
        } } }
        object_graph_def {
          nodes { }
          concrete_functions { key: "g" value { } }
        }"""
        with Client(options={"device": "cpu"}) as client:
            document = client.open(text)

            def codes():
                return [diagnostic["code"] for diagnostic in document.diagnostics()]

            self.assertNotIn("no-kernel", codes())
            document.replace('key: "g"', 'key: "f"')
            self.assertEqual(codes(), ["no-kernel"])
            settings = {"graphdef": {"device": "gpu"}}
            client.notify("workspace/didChangeConfiguration", {"settings": settings})
            document.replace('"/gpu:0"', '"/GPU:0"')
            self.assertEqual(codes(), [])

    def test_another_device_is_refused(self):
        done = run("lint", "--no-config", "--device=tpu", "-")
        self.assertEqual(done.returncode, 2)
        self.assertIn("gpu", done.stderr)

    def test_the_help_suggests_a_cast_only_where_one_has_a_kernel(self):
        shape = 'name: "n0" attr { key: "shape" value { shape {} } }'
        for text, advice in [
            (graph("DT_HALF", "Cholesky"), "cast the inputs"),
            (graph("DT_HALF", "NcclBroadcast").replace('name: "n0"', shape), "build this part"),
        ]:
            done = run("lint", "--no-config", "--device=cpu", "--target=2.4", "-", stdin=text)
            self.assertIn(f"help: {advice}", done.stdout)

    def test_text_lists_one_cause_once(self):
        text = graph("DT_HALF", "Cholesky", "Cholesky")
        done = run("lint", "--no-config", "--device=cpu", "-", stdin=text)
        self.assertEqual(done.stdout.count("[no-kernel]"), 1)
        self.assertIn("1 more place", done.stdout)


if __name__ == "__main__":
    unittest.main()
