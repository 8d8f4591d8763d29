"""`inspect`, `query` and `locate`, checked against what TensorFlow said in recorded/."""

import json
import subprocess
import unittest
from pathlib import Path

from lsp_client import SERVER, Client, RpcError

RECORDED = Path(__file__).resolve().parent / "recorded"
TRAINING = str(RECORDED / "training.pbtxt")
SAVED_MODEL = str(RECORDED / "saved_model.pbtxt")
FAILING = str(RECORDED / "failing.pbtxt")
SLOT_KEY = "layer/kernel/.OPTIMIZER_SLOT/optimizer/momentum/.ATTRIBUTES/VARIABLE_VALUE"
CYCLE = """
node { name: "a" op: "NoOp" input: "^b" }
node { name: "b" op: "NoOp" input: "^a" input: "^c" }
node { name: "c" op: "NoOp" }
node { name: "d" op: "NoOp" input: "^a" }
"""


def recorded(name):
    return json.loads((RECORDED / name).read_text())


def run(*arguments, stdin=""):
    return subprocess.run(
        [SERVER, *arguments, "--no-config"],
        input=stdin,
        capture_output=True,
        text=True,
        check=False,
    )


def ask(*arguments, stdin=""):
    done = run(*arguments, "--format", "json", stdin=stdin)
    assert (done.returncode, done.stderr) == (0, ""), done
    return json.loads(done.stdout)


def words(text):
    return [line.split() for line in text.splitlines()]


class GrapplerTest(unittest.TestCase):
    def test_important_ops_come_in_grapplers_order(self):
        expected = recorded("training.json")["important_ops"]
        self.assertEqual(ask("inspect", "important-ops", TRAINING), expected)
        self.assertEqual(run("inspect", "important-ops", TRAINING).stdout.split(), expected)

    def test_fetches_come_from_signatures_or_the_flag(self):
        self.assertEqual(
            ask("inspect", "important-ops", SAVED_MODEL),
            ["dense/kernel", "serving_default_x", "NoOp", "StatefulPartitionedCall"],
        )
        self.assertEqual(
            ask("inspect", "important-ops", "--fetch", "weights/read:0,x", TRAINING),
            ["x", "weights", "weights/read"],
        )

    def test_says_what_is_lacking(self):
        broken = 'node { name: "a" op: "NoOp" input: "^gone" }'
        for options, text, status, message in [
            ([], "graph_def {}", 2, 'no node in a "train_op" collection'),
            ([], CYCLE, 2, "--fetch"),
            (["--fetch", "absent"], CYCLE, 2, 'no node is named "absent", which is fetched'),
            (["--fetch", "d"], CYCLE, 1, "lacks 3 nodes on or behind a cycle"),
            (["--fetch", "a"], broken, 1, 'input "gone"'),
            (["--fetch", "c"], CYCLE + "node { name", 0, ":6: warning: the answer may be"),
        ]:
            with self.subTest(message):
                done = run("inspect", "important-ops", "-", *options, stdin=text)
                self.assertIn(message, done.stderr)
                self.assertEqual(done.returncode, status)

    def test_hard_colocation_is_grapplers(self):
        groups = ask("inspect", "colocation", "--hard", TRAINING)
        self.assertEqual(sorted(map(sorted, groups)), recorded("training.json")["hard_colocation"])

    def test_placer_groups_honour_the_ignore_flags(self):
        def weights_group(*flags):
            return ask("inspect", "colocation", TRAINING, *flags)[0]

        self.assertEqual(weights_group()["device"], "/device:CPU:0")
        self.assertIn("weights/read", weights_group()["nodes"])
        self.assertNotIn("weights/read", weights_group("--ignore-colocation")["nodes"])
        self.assertEqual(weights_group("--ignore-user-placement")["device"], "")
        text = run("inspect", "colocation", TRAINING).stdout
        self.assertTrue(text.startswith("5 nodes on /device:CPU:0\n  weights\n"), text)

    def test_a_refused_group_is_an_error(self):
        done = run(
            *("inspect", "colocation", "-"),
            stdin="""node { name: "a" op: "NoOp" device: "/job:a" }
            node { name: "b" op: "NoOp" device: "/job:b"
                   attr { key: "_class" value { list { s: "loc:@a" } } } }""",
        )
        self.assertEqual(done.returncode, 1)
        self.assertIn("must share a device", done.stderr)


class OrderTest(unittest.TestCase):
    def test_a_cycle_comes_with_what_is_left_over(self):
        done = run("inspect", "order", "-", stdin=CYCLE)
        self.assertEqual(done.returncode, 1)
        self.assertEqual(
            done.stdout,
            "cycle: a -> b -> a\nleft over: a -> b\nleft over: b -> a, c\nleft over: c\nd\n",
        )
        answer = json.loads(run("inspect", "order", "--format", "json", "-", stdin=CYCLE).stdout)
        self.assertEqual((answer["order"], answer["cycles"]), (["d"], [["a", "b"]]))
        self.assertEqual(answer["left_over"][1], {"name": "b", "dependencies": ["a", "c"]})

    def test_callees_and_captured_variables_come_first(self):
        order = ask("inspect", "order", "--of", "functions", SAVED_MODEL)["order"]
        self.assertEqual((len(order), "lambda" in order[0]), (4, True))
        order = ask("inspect", "order", "--of", "objects", SAVED_MODEL)["order"]
        self.assertLess(
            order.index("5 root.layer.kernel"), order.index("7 root.signatures.serving_default")
        )


class SummaryTest(unittest.TestCase):
    def test_leaves_out_the_saver_and_the_initialisers(self):
        summary = ask("inspect", "summary", TRAINING)
        self.assertEqual(
            summary["inputs"],
            [{"name": "x:0", "op": "Placeholder", "dtype": "DT_FLOAT", "shape": [None, 3]}],
        )
        self.assertEqual([output["name"] for output in summary["outputs"]], ["unused:0", "train:0"])
        self.assertEqual(summary["outputs"][0]["shape"], [None, 2])
        self.assertEqual(summary["variables"], {"nodes": 2, "elements": 8, "bytes": 32})
        self.assertEqual(summary["ops"]["Assign"], 2)
        self.assertEqual(list(summary["devices"]), ["/device:CPU:0"])

    def test_lists_signatures(self):
        lines = words(run("inspect", "summary", SAVED_MODEL).stdout)
        self.assertIn(["Tags", "serve"], lines)
        self.assertIn(["input", "x", "serving_default_x:0", "DT_FLOAT", "[?,3]"], lines)
        signatures = {s["name"]: s for s in ask("inspect", "summary", SAVED_MODEL)["signatures"]}
        self.assertEqual(signatures["serving_default"]["outputs"][0]["shape"], [None, 2])

    def test_node_prints_the_hover(self):
        self.assertIn("{{node logits}} = AddV2", run("inspect", "node", "logits", TRAINING).stdout)
        node = ask("inspect", "node", "logits:0", TRAINING)
        self.assertEqual(node["inputs"], ["MatMul", "logits/ReadVariableOp"])
        self.assertIn('did you mean "logits"', run("inspect", "node", "logit", TRAINING).stderr)
        self.assertIn("has 1 output", run("inspect", "node", "logits:1", TRAINING).stderr)


class CheckpointTest(unittest.TestCase):
    def test_entries_are_those_of_the_real_checkpoint(self):
        names = {"DT_FLOAT": "float32", "DT_INT64": "int64", "DT_STRING": "string"}
        entries = {entry["key"]: entry for entry in ask("inspect", "checkpoint", SAVED_MODEL)}
        self.assertEqual(
            {key: {"dtype": names[e["dtype"]], "shape": e["shape"]} for key, e in entries.items()},
            recorded("checkpoint.json"),
        )
        self.assertEqual(entries[SLOT_KEY]["variable"], "dense/kernel/Momentum")
        self.assertEqual(
            entries[SLOT_KEY]["slot"], {"optimizer": ["optimizer"], "name": "momentum"}
        )

    def test_either_half_of_a_name_based_saver_is_enough(self):
        text = Path(TRAINING).read_text()
        for dropped in ('op: "SaveV2"', 'op: "RestoreV2"'):
            done = run("inspect", "checkpoint", "-", stdin=text.replace(dropped, 'op: "NoOp"'))
            self.assertEqual(
                words(done.stdout),
                [["bias", "bias", "DT_FLOAT", "[2]"], ["weights", "weights", "DT_FLOAT", "[3,2]"]],
            )

    def test_hover_and_definition(self):
        text = Path(SAVED_MODEL).read_text()
        with Client() as client:
            document = client.open(text)

            def at_end_of(needle, method):
                position = document.position(text.index(needle) + len(needle) - 1)
                return document.request(f"textDocument/{method}", position=position)

            for needle, expected in [
                ('string_val: "table/a.S', ['root.table["a/b.S"]', "odd", "DT_INT64 []"]),
                ("layer/kernel/.OPTIMIZER", ["root.optimizer", "momentum", "DT_FLOAT [3,2]"]),
                ("bound_inputs: 5", ["root.layer.kernel", "dense/kernel", "kernel/.ATTRIBUTES"]),
                ("slot_variable_node_id: 8", ["dense/kernel/Momentum", SLOT_KEY]),
            ]:
                hover = at_end_of(needle, "hover")["contents"]["value"]
                for part in expected:
                    self.assertIn(part, hover)

            (link,) = at_end_of("node_id: 6", "definition")
            line = text.splitlines()[link["targetSelectionRange"]["start"]["line"]]
            self.assertRegex(line, '^nodes .*name: "odd"')


class SearchTest(unittest.TestCase):
    def test_query_prints_as_grep_does(self):
        pattern = "AddV2(m@MatMul, _)"
        self.assertRegex(
            run("query", pattern, TRAINING).stdout,
            r"^\S*training.pbtxt:14:14: \{\{node logits\}\} = AddV2.*  m@MatMul\n$",
        )
        (match,) = ask("query", pattern, TRAINING)
        self.assertEqual(
            (match["node"], match["line"], match["captures"]), ("logits", 14, {"m": "MatMul"})
        )
        self.assertEqual(ask("query", "Conv2D", TRAINING), [])

    def test_a_bad_pattern_is_bad_usage(self):
        done = run("query", "Relu(a b)", TRAINING)
        self.assertEqual(done.returncode, 2)
        self.assertIn("\n  Relu(a b)\n         ^\n", done.stderr)

    def test_locates_what_tensorflow_printed(self):
        expected = {
            "not fed": ["x"],
            "bad shape": ["dense/MatMul"],
            "imported": ["dense/MatMul"],
            "own prefix": ["dense/MatMul"],
            "in function": ["gather"],
            "called eagerly": ["gather", None],
            "in a dataset": [None, "gather"],
            "no device": ["remote"],
            "unknown input": ["picked"],
            "missing attr": ["remote"],
            "wrong type": ["remote", "index"],
        }
        lines = Path(FAILING).read_text().splitlines()
        for case, log in recorded("errors.json").items():
            with self.subTest(case):
                places = ask("locate", FAILING, stdin=log)
                self.assertEqual([place["node"] for place in places], expected[case])
                for place in places:
                    there = lines[place["line"] - 1][place["column"] - 1 :]
                    self.assertTrue(there.startswith(f'"{place["node"] or place["function"]}"'))

    def test_locate_says_what_it_did_not_find(self):
        for log, message in [
            ("{{node gone}}", 'no node is named "gone"'),
            ("out of memory", "the log names no node"),
            ("{{node x}}".encode("utf-16-le").decode(), "UTF-16"),
        ]:
            done = run("locate", FAILING, stdin=log)
            self.assertEqual((done.returncode, done.stdout), (1, ""))
            self.assertIn(message, done.stderr)

    def test_locate_looks_up_as_many_names_as_its_limit(self):
        log = "".join(f"{{{{node gone{i}}}}}\n" for i in range(999)) + "{{node x}}\n"
        for more in ("", "{{node remote}}"):
            done = run("locate", FAILING, stdin=log + more)
            self.assertIn("{{node x}}", done.stdout)
            self.assertNotIn("remote", done.stdout)
            self.assertEqual("stopped after 1000 names" in done.stderr, bool(more))

    def test_both_are_server_commands(self):
        with Client() as client:
            document = client.open(Path(FAILING).read_text())

            def names(command, **argument):
                result = client.execute(command, {"textDocument": document.id, **argument})
                return [document.text_of(m["location"]["range"]) for m in result["matches"]]

            self.assertEqual(names("graphdef.query", pattern="_(GatherV2)"), ['"Identity"'])
            log = recorded("errors.json")["imported"]
            self.assertEqual(names("graphdef.locate", log=log), ['"dense/MatMul"'])
            with self.assertRaisesRegex(RpcError, "expected `,` or `\\)`"):
                names("graphdef.query", pattern="Relu(_")


if __name__ == "__main__":
    unittest.main()
