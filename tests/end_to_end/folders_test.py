"""`lint` on a folder says whether the model in it will load."""

import json
import math
import os
import shutil
import unittest

from capped import CappedTest
from graph_text import T, attr, body_node, function, library, node
from model_folders import (
    INDEX,
    LFS_POINTER,
    RECORDED,
    SHARD,
    WEIGHTS,
    FolderTest,
    Stored,
    floats,
    meta_graph,
    write_checkpoint,
)

STRING = attr("dtype", "type: DT_STRING")
FLOAT = attr("dtype", "type: DT_FLOAT")


def with_asset(filename):
    nodes = node("path", "Placeholder", rest=STRING) + node("words", "ReadFile", ["path"])
    asset = f'asset_file_def {{ tensor_info {{ name: "path:0" }} filename: "{filename}" }}\n'
    return meta_graph(WEIGHTS, nodes) + asset


class GraphTest(FolderTest):
    def test_intact_model_passes_as_text_and_as_binary(self):
        text = self.saved_model()
        self.assert_clean("--verify-data", "model")
        self.call("convert", "model", "model/saved_model.pb")
        text.unlink()
        self.assert_clean("--verify-data", ".")

    def test_variables_without_a_graph(self):
        self.saved_model().unlink()
        finding = self.assert_finding("missing-graph", "saved_model.pb is missing", ".")
        self.assertEqual(finding["path"], "./model/saved_model.pb")
        self.write("model/saved_model.cpb", "a graph in chunks")
        self.assert_clean()

    def test_graph_of_another_kind(self):
        self.write("model/saved_model.pb", "")
        self.assert_finding("missing-graph", "is empty")
        self.binary("model/saved_model.pb", node("a"))
        self.assert_finding("missing-graph", "holds a GraphDef, not a SavedModel")
        self.assert_clean("model/saved_model.pb")
        for label_map in ('item { id: 1 name: "cat" }', b"\n\x07\n\x03cat\x10\x01"):
            self.write("model/saved_model.pb", label_map)
            self.assert_finding("missing-graph", "saved_model.pb holds ")

    def test_text_under_the_binary_name(self):
        self.saved_model().rename(self.folder / "model/saved_model.pb")
        self.assert_finding("missing-graph", "under the name saved_model.pbtxt")

    def test_other_folders_pass(self):
        self.write("model/variables/notes.txt", "")
        write_checkpoint(self.folder / "model/ckpt-1", WEIGHTS)
        self.binary("model/exported.meta", meta_graph(WEIGHTS))
        self.assert_clean()

    def test_file_named_alone_is_judged_alone(self):
        self.saved_model()
        shutil.rmtree(self.folder / "model/variables")
        self.assert_clean("model/saved_model.pbtxt")
        done = self.call("lint", "--verify-data", "model/saved_model.pbtxt")
        self.assertIn("name its folder to verify the variables", done.stderr)
        self.assert_finding(
            "unreadable-checkpoint", "index is missing", "model", "model/saved_model.pbtxt"
        )


class CheckpointTest(FolderTest):
    def test_files_that_cannot_be_read(self):
        cases = [
            (INDEX, None, "variables/variables.index is missing"),
            (INDEX, "", "variables/variables.index is empty"),
            (INDEX, "x" * 60, "is cut short"),
            (INDEX, LFS_POINTER, "`git lfs pull`"),
            (SHARD, None, "variables.data-00000-of-00001 is missing"),
            (
                SHARD,
                "x" * 8,
                'cannot restore "kernel": variables/variables.data-00000-of-00001 has 8',
            ),
            (SHARD, LFS_POINTER, "`git lfs pull`"),
            (SHARD, "/annex/objects/SHA256E-s32--0\n", "`git annex get`"),
        ]
        for name, content, words in cases:
            with self.subTest(words):
                self.saved_model()
                (self.folder / name).unlink()
                if content is not None:
                    self.write(name, content)
                self.assert_finding("unreadable-checkpoint", words, "--verify-data", "model")

    def test_weights_may_start_like_an_archive(self):
        self.saved_model(stored={**WEIGHTS, "bias": Stored((2,), b"\x1f\x8b" + bytes(6))})
        self.assert_clean("--verify-data", "model")

    def test_folder_in_another_case(self):
        self.saved_model()
        (self.folder / "model/variables").rename(self.folder / "model/Variables")
        self.assert_finding("unreadable-checkpoint", 'was "Variables" meant to be named')

    def test_variables_beside_the_graph(self):
        self.saved_model()
        (self.folder / "model/variables").rename(self.folder / "elsewhere")
        self.write("model/variables.zip", "")
        self.assert_finding("unreadable-checkpoint", "is missing; copy the model's whole folder")
        for path in list((self.folder / "elsewhere").iterdir()):
            path.rename(self.folder / "model" / path.name)
        self.assert_finding(
            "unreadable-checkpoint", 'beside the graph, so move it into "variables"'
        )

    def test_only_what_is_restored_matters(self):
        self.saved_model(stored={**WEIGHTS, "momentum": floats(0, shard=1)}, shards=2)
        (self.folder / "model/variables/variables.data-00001-of-00002").unlink()
        self.assert_clean("--verify-data", "model")
        self.flip(INDEX, (self.folder / INDEX).read_bytes().index(b"momentum"))
        self.assert_finding("unreadable-checkpoint", "does not restore", severity="warning")
        self.flip(INDEX, (self.folder / INDEX).read_bytes().index(b"kernel"))
        self.assert_finding("unreadable-checkpoint", 'cannot restore "kernel"')

    def test_checkpoint_of_another_model(self):
        self.saved_model(stored={"b": WEIGHTS["bias"], "w": WEIGHTS["kernel"]})
        finding = self.assert_finding(
            "checkpoint-mismatch", 'lacks "bias", "kernel", and holds "b", "w"'
        )
        self.assertEqual(finding["node"], "bias")
        self.saved_model(stored={**WEIGHTS, "bias": Stored((2,), bytes(8), "DT_INT32")})
        self.assert_finding("checkpoint-mismatch", '"bias" is float in the graph, but int32 in')

    def test_object_based_model_names_its_variables(self):
        self.write("model/saved_model.pbtxt", (RECORDED / "saved_model.pbtxt").read_text())
        self.assert_finding("unreadable-checkpoint", '"dense/kernel" (root.layer.kernel)')

    def test_variable_has_its_own_name_and_not_that_of_its_node(self):
        text = (RECORDED / "saved_model.pbtxt").read_text()
        self.write(
            "model/saved_model.pbtxt", text.replace('true name: "dense/', 'true name: "head/')
        )
        self.assert_finding("unreadable-checkpoint", '"head/kernel" (root.layer.kernel)')
        done = self.call("inspect", "checkpoint", "--format=json", "--key=head/kernel", "model")
        (row,) = json.loads(done.stdout)
        self.assertEqual((row["name"], row["variable"]), ("head/kernel", "dense/kernel"))

    def test_session_prunes_the_only_read_of_a_model_without_variables(self):
        key = "_CHECKPOINTABLE_OBJECT_GRAPH"
        keys = attr("value", f'tensor {{ dtype: DT_STRING string_val: "{key}" }}')
        blank = attr("value", "tensor { dtype: DT_STRING }")
        vector = "DT_STRING tensor_shape { dim { size: 1 } }"
        body = body_node("prefix", "Const", rest=STRING + blank)
        body += body_node("keys", "Const", rest=STRING + keys.replace("DT_STRING", vector))
        body += body_node("slices", "Const", rest=STRING + blank.replace("DT_STRING", vector))
        inputs = [f"{name}:output:0" for name in ("prefix", "keys", "slices")]
        body += body_node("read", "RestoreV2", inputs, attr("dtypes", "list { type: DT_STRING }"))
        graph = node("restore", "Load") + library(function("Load", body=body))
        graph += node("path", "Placeholder", rest=STRING)
        saver = (
            'restore_op_name: "restore" save_tensor_name: "path:0" filename_tensor_name: "path:0"'
        )
        self.saved_model(f"graph_def {{ {graph} }} saver_def {{ {saver} }}")
        self.write(INDEX, LFS_POINTER)
        self.assert_finding(
            "unreadable-checkpoint", "`tf.saved_model.load` fails", severity="warning"
        )
        (self.folder / INDEX).unlink()
        self.assert_finding("unreadable-checkpoint", "is missing")

    def test_other_shape_is_an_error_if_a_signature_must_fail(self):
        read = [node(f"{key}/read", "ReadVariableOp", [key], FLOAT) for key in WEIGHTS]
        nodes = "".join(read) + node("y", "Mul", ["kernel/read", "bias/read"], T)
        signature = (
            'signature_def { key: "s" value { outputs { key: "y" value { name: "y:0" } } } }'
        )
        graph = meta_graph(WEIGHTS, nodes) + signature
        self.saved_model(graph, {**WEIGHTS, "bias": floats(1)})
        self.assert_finding("checkpoint-mismatch", "[2] in the graph, but [1]", severity="warning")
        self.saved_model(graph, {**WEIGHTS, "bias": floats(1, 2, 3)})
        self.assert_finding("checkpoint-mismatch", 'running it fails at node "y"')

    def test_other_shape_fails_in_a_loop(self):
        ins = 'input_arg { name: "a" type: DT_FLOAT } input_arg { name: "b" type: DT_FLOAT }'
        outs = ins.replace("input", "output").replace('"a"', '"c"').replace('"b"', '"d"')
        rets = 'ret { key: "c" value: "m:z:0" } ret { key: "d" value: "b" }'
        true = attr("dtype", "type: DT_BOOL") + attr(
            "value", "tensor { dtype: DT_BOOL bool_val: 1 }"
        )
        cond = body_node("t", "Const", rest=true) + 'ret { key: "go" value: "t:output:0" }'
        attrs = attr("T", "list { type: [DT_FLOAT, DT_FLOAT] }")
        attrs += attr("body", 'func { name: "Body" }') + attr("cond", 'func { name: "Cond" }')
        nodes = "".join(node(f"{key}/read", "ReadVariableOp", [key], FLOAT) for key in WEIGHTS)
        nodes += node("y", "While", ["kernel/read", "bias/read"], attrs) + library(
            function("Body", f"{ins} {outs}", body_node("m", "Mul", ["a", "b"], T) + rets),
            function("Cond", ins + ' output_arg { name: "go" type: DT_BOOL }', cond),
        )
        signature = (
            'signature_def { key: "s" value { outputs { key: "y" value { name: "y:0" } } } }'
        )
        self.saved_model(
            meta_graph(WEIGHTS, nodes) + signature, {**WEIGHTS, "bias": floats(1, 2, 3)}
        )
        self.assert_finding("checkpoint-mismatch", 'running it fails at node "m"')

    def test_slices(self):
        def restoring(key, dtype, shape, spec):
            graph = meta_graph({key: Stored(shape, b"", dtype)}, slices=[spec])
            self.write("model/saved_model.pbtxt", f"meta_graphs {{ {graph} }}")

        self.recorded_checkpoint("model/variables/variables")
        for shape, spec in [
            ((130, 1), "200 1 70,130:-"),
            ((9, 1), "200 1 65,9:0,1"),
            ((200, 1), ""),
        ]:
            restoring("part", "DT_INT8", shape, spec)
            self.assert_clean("--verify-data", "model")
        restoring("part", "DT_INT8", (70, 1), "300 1 0,70:-")
        self.assert_finding("checkpoint-mismatch", "[300,1] in the graph, but [200,1]")
        restoring("gap", "DT_INT8", (4,), "")
        self.assert_finding("checkpoint-mismatch", 'does not hold all of "gap"')
        restoring("half", "DT_HALF", (2,), "4 0,2")
        self.assert_finding("checkpoint-mismatch", "cannot repartition a tensor of half")

    def test_state_file(self):
        self.training_checkpoint("model/run-1")
        self.training_checkpoint("model/run-2")
        for path in ("run-2", f"{self.folder}/model/run-2"):
            self.write("model/checkpoint", f'model_checkpoint_path: "{path}"\n')
            self.assert_clean()
        for path, words in [("run-3", "is missing"), ("../old/run-2", "outside this folder")]:
            self.write("model/checkpoint", f'model_checkpoint_path: "{path}"\n')
            self.assert_finding("stale-checkpoint-state", words, severity="warning")
        self.write("model/checkpoint", 'model_checkpoint_path: "run-1"\n')
        for suffix in ("index", "data-00000-of-00001"):
            (self.folder / f"model/run-1.{suffix}").unlink()
        self.assert_finding("unreadable-checkpoint", "run-1.index is missing")


class DataTest(FolderTest):
    def test_flipped_bit(self):
        self.saved_model()
        self.flip(SHARD, 9)
        self.assert_clean()
        self.assert_finding("checksum-mismatch", 'checksum of "kernel"', "--verify-data", "model")
        self.write("graphdef-ls.toml", "verify-data = true\n")
        self.assert_finding("checksum-mismatch", 'checksum of "kernel"')

    def test_longer_shard_is_sampled(self):
        self.saved_model()
        content = (self.folder / SHARD).read_bytes()
        self.write(SHARD, content + b"tail")
        self.assert_finding("unreadable-checkpoint", "has 36 bytes", severity="warning")
        self.assert_clean("--verify-data", "model")
        self.write(SHARD, b"head" + content)
        self.assert_finding("checksum-mismatch", "saved with another index")

    def test_every_encoding_has_the_checksum_that_tensorflow_wrote(self):
        tensors = {
            "words": ((2, 2), "DT_STRING"),
            "empty": ((0,), "DT_STRING"),
            "list": ((), "DT_VARIANT"),
        }
        graph = meta_graph(
            {key: Stored(shape, b"", dtype) for key, (shape, dtype) in tensors.items()}
        )
        self.write("model/saved_model.pbtxt", f"meta_graphs {{ {graph} }}")
        self.recorded_checkpoint("model/variables/variables")
        self.assert_clean("--verify-data", "model")
        for marker, key in [("éé".encode(), "words"), (b"TensorList", "list")]:
            self.recorded_checkpoint("model/variables/variables")
            self.flip(SHARD, (self.folder / SHARD).read_bytes().index(marker))
            self.assert_finding(
                "checksum-mismatch", f'checksum of "{key}";', "--verify-data", "model"
            )

    def test_nan_in_a_variable(self):
        self.saved_model(stored={**WEIGHTS, "bias": floats(math.nan, math.inf)})
        self.assert_clean()
        self.assert_finding(
            "nan-weight", "has 1 NaN;", "--verify-data", "model", severity="warning"
        )

    def test_nan_in_a_large_constant_of_a_binary_graph(self):
        content = r"\000\000\200\077" * 4999 + r"\000\000\300\177"
        for values in (f'tensor_content: "{content}"', f"float_val: [{'1, ' * 4999} nan]"):
            tensor = (
                f"tensor {{ dtype: DT_FLOAT tensor_shape {{ dim {{ size: 5000 }} }} {values} }}"
            )
            self.binary("frozen.pb", node("w", "Const", rest=FLOAT + attr("value", tensor)))
            self.assert_clean("frozen.pb")
            self.assert_finding(
                "nan-weight", "has 1 NaN;", "--verify-data", "frozen.pb", severity="warning"
            )


class PathTest(FolderTest, CappedTest):
    def test_assets(self):
        self.saved_model(with_asset("lists/words.txt"))
        self.assert_finding("missing-asset", "assets/lists/words.txt is missing")
        self.write("model/assets/lists/words.txt", LFS_POINTER)
        self.assert_finding("missing-asset", "`git lfs pull`", severity="warning")
        self.write("model/assets/lists/words.txt", "cat\n")
        self.assert_clean()

    def test_assets_of_tensorflow_1(self):
        definition = r"\n\010\n\006path:0\022\005a.txt"
        value = f'type_url: "type.googleapis.com/tensorflow.AssetFileDef" value: "{definition}"'
        value = f"any_list {{ value {{ {value} }} }}"
        collection = f'collection_def {{ key: "saved_model_assets" value {{ {value} }} }}'
        self.saved_model(with_asset("").split("asset_file_def")[0] + collection)
        self.assert_finding("missing-asset", "assets/a.txt is missing")

    def test_path_that_leaves_the_folder_is_not_read(self):
        self.saved_model(with_asset("../../words.txt"))
        self.assert_finding("path-outside-folder", '"../../words.txt"', severity="warning")
        self.saved_model()
        self.flip(SHARD, 0)
        (self.folder / SHARD).rename(self.folder / "elsewhere")
        (self.folder / SHARD).symlink_to("../../elsewhere")
        self.assert_finding(
            "path-outside-folder", "elsewhere", "--verify-data", "model", severity="warning"
        )

    def test_links_as_tools_make_them(self):
        stores = {
            "Bazel": lambda name: f"source/{name}",
            "Hugging Face": lambda name: f"blobs/{name.replace('/', '-')}",
            "git-annex": lambda name: name.endswith("pbtxt") or f".git/annex/objects/{name}/key",
        }
        for tool, place in stores.items():
            with self.subTest(tool):
                shutil.rmtree(self.folder / "model", ignore_errors=True)
                self.saved_model(with_asset("words.txt"))
                names = ["model/saved_model.pbtxt", INDEX, SHARD, "model/assets/words.txt"]
                self.write(names[-1], "cat\n")
                for name in names:
                    if place(name) is not True:
                        link = self.folder / name
                        target = self.write(place(name), link.read_bytes())
                        link.unlink()
                        link.symlink_to(os.path.relpath(target, link.parent))
                self.assert_clean("--verify-data", "model")
                self.flip(SHARD, 0)
                self.assert_finding("checksum-mismatch", '"bias"', "--verify-data", "model")
                (self.folder / SHARD).resolve().unlink()
                words = "`git annex get`" if tool == "git-annex" else "is a link to"
                self.assert_finding("unreadable-checkpoint", words)

    def test_pipe_is_not_opened(self):
        self.saved_model()
        (self.folder / SHARD).unlink()
        os.mkfifo(self.folder / SHARD)
        self.assert_finding("unreadable-checkpoint", "not a regular file", "--verify-data", "model")

    def test_claimed_counts_take_no_memory(self):
        stored = {**WEIGHTS, "bias": Stored((1 << 60,), bytes(8))}
        self.saved_model(stored=stored, shards=2_000_000_000)
        self.assert_finding(
            "unreadable-checkpoint", 'cannot restore "bias"', "--verify-data", "model"
        )


if __name__ == "__main__":
    unittest.main()
