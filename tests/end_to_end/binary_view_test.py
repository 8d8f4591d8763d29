"""Opening a binary graph as text over LSP, and saving it back."""

import os
import re
import unittest

from binary_models import LARGE, encoded, frozen_text, weights, write_editor_models
from harness import ProgramTest, codes, notified
from lsp_client import RpcError

UNKNOWN_FIELD = b"\xf8\x07\x01"  # field 127 of a GraphDef, with the value 1


class BinaryView(ProgramTest):
    def setUp(self):
        super().setUp()
        self.client = self.start()
        self.original = encoded(frozen_text())
        self.path = self.write("my models/frozen.pb", self.original)

    def read(self, path, **params):
        return self.client.request("graphdef/readBinary", {"uri": path.as_uri(), **params})

    def open(self, path, scheme="file://"):
        file = self.read(path)
        self.revision = file["revision"]
        return self.client.open(file["text"], path.as_uri().replace("file://", scheme))

    def save(self, document, **params):
        params = {"uri": document.uri, "text": document.text, "revision": self.revision, **params}
        self.revision = self.client.request("graphdef/writeBinary", params)["revision"]

    def save_as(self, document, name):
        self.save(document, uri=(self.folder / name).as_uri(), revision=None)
        return self.folder / name

    def export(self, content):
        self.write("next", content).replace(self.path)

    def errors(self, document):
        return codes(each for each in document.diagnostics() if each["severity"] <= 2)

    def test_the_text_is_short_and_saves_to_the_same_bytes(self):
        for scheme in ("file://", "graphdef:"):
            document = self.open(self.path, scheme)
            self.assertLess(len(document.text), 1000)
            self.assertEqual(self.errors(document), [])
            self.save(document)
            self.assertEqual(self.path.read_bytes(), self.original)

    def test_hover_on_a_handle_shows_the_statistics(self):
        document = self.open(self.path)
        document.cursor = document.text.index("folded_")
        hover = document.at_cursor("textDocument/hover")["contents"]["value"]
        self.assertIn("min 0.5, max 0.5, mean 0.5, 0 NaN", hover)

    def test_every_save_keeps_the_weights_although_they_move(self):
        for count in (LARGE, 5000):
            self.export(encoded(frozen_text(count=count)))
            document = self.open(self.path)
            expected = frozen_text(count=count)
            for old, new in [("image", "a_longer_name"), ("a_longer_name", "x")]:
                self.client.execute(
                    "graphdef.edit.rename", {"textDocument": document.id, "from": old, "to": new}
                )
                self.save(document)
                expected = expected.replace(f'"{old}"', f'"{new}"')
                self.assertEqual(self.path.read_bytes(), encoded(expected))
                self.assertEqual(self.errors(document), [])

    def test_a_field_that_the_schema_lacks_survives(self):
        self.export(encoded(frozen_text(count=1)) + UNKNOWN_FIELD)
        document = self.open(self.path)
        document.replace('"scaled"', '"b"')
        self.save(document)
        expected = encoded(frozen_text(count=1, output="b")) + UNKNOWN_FIELD
        self.assertEqual(self.path.read_bytes(), expected)

    def test_a_text_that_cannot_be_encoded_is_refused(self):
        document = self.open(self.path)
        for text, reason in [
            (document.text.replace("name:", "nmae:", 1), "line 2: .*nmae"),
            (re.sub(r"_at_\d+", "_at_1", document.text), "stands for no data"),
            ("item { id: 1 }", "not a TensorFlow graph"),
        ]:
            with self.assertRaisesRegex(RpcError, f"frozen.pb: not written: .*{reason}"):
                self.save(document, text=text)
        self.assertEqual(self.path.read_bytes(), self.original)
        self.assertEqual(os.listdir(self.path.parent), ["frozen.pb"])

    def test_a_save_over_a_new_export_must_be_forced(self):
        document = self.open(self.path)
        self.errors(document)
        retrained = encoded(frozen_text(0.25))
        self.export(retrained)
        with self.assertRaisesRegex(RpcError, "changed on disk"):
            self.save(document)
        self.assertEqual(self.path.read_bytes(), retrained)
        self.assertEqual(self.save_as(document, "mine.pb").read_bytes(), self.original)
        self.save(document, revision=None)
        self.assertEqual(self.path.read_bytes(), self.original)

    def test_overwritten_weights_are_never_saved_but_the_text_is(self):
        document = self.open(self.path)
        self.errors(document)
        retrained = encoded(frozen_text(0.25))
        self.path.write_bytes(retrained)
        document.replace(f"size: {LARGE}", f"size:  {LARGE}")
        self.errors(document)
        with self.assertRaisesRegex(RpcError, "not written: .*changed on disk"):
            self.save(document, revision=None)
        self.assertEqual(self.path.read_bytes(), retrained)
        self.assertEqual(self.save_as(document, "mine.pbtxt").read_text(), document.text)
        warning = notified(self.client, "window/showMessage", type=2)["message"]
        self.assertIn("without the folded data", warning)

    def test_the_view_follows_a_new_export(self):
        document = self.open(self.path)
        self.errors(document)
        self.assertNotIn("text", self.read(self.path, unlessRevision=self.revision))
        for value, export in [(0.25, self.export), (0.125, self.path.write_bytes)]:
            export(encoded(frozen_text(value)))
            self.write("my models/graphdef-ls.toml", f'external = ["{value}"]')
            self.client.notify("workspace/didChangeWatchedFiles", {"changes": []})
            file = self.read(self.path, unlessRevision=self.revision)
            document.replace(document.text, file["text"])
            self.revision = file["revision"]
            self.assertEqual(self.errors(document), [])
            self.save(document)
            self.assertIn(weights(value), self.path.read_bytes())

    def test_a_cut_and_pasted_handle_stays_valid_after_a_save(self):
        document = self.open(self.path)
        text = document.text
        self.save(document)
        document.replace(text, "")
        document.replace("", text)
        self.save(document)
        self.assertEqual(self.path.read_bytes(), self.original)

    def test_saving_as_text_writes_the_weights_out(self):
        text = self.save_as(self.open(self.path), "full.pbtxt").read_text()
        self.assertEqual(encoded(text), self.original)

    def test_a_binary_file_with_another_extension_stays_binary(self):
        path = self.write("model.graph", self.original)
        self.save(self.open(path, "graphdef:"))
        self.assertEqual(path.read_bytes(), self.original)

    def test_a_read_only_file_can_be_saved_after_chmod(self):
        self.path.chmod(0o444)
        document = self.open(self.path)
        self.errors(document)
        self.path.chmod(0o644)
        document.replace('"Mul"', '"Add"')
        self.save(document, revision=None)
        self.assertEqual(self.path.read_bytes(), self.original.replace(b"Mul", b"Add"))

    def test_a_comment_is_not_dropped_silently(self):
        document = self.open(self.path)
        document.replace('"Mul"', '"Mul"  # elementwise')
        self.save(document)
        self.assertIn("comments", notified(self.client, "window/showMessage")["message"])

    def test_other_files_are_left_alone(self):
        write_editor_models(self.folder)
        self.write("empty.pb", "")
        self.write("text.pb", 'node { name: "a" op: "NoOp" }')
        for name in ("foreign.pb", "unity.meta", "empty.pb", "text.pb"):
            self.assertIsNone(self.read(self.folder / name), name)
        os.mkfifo(self.folder / "pipe.pb")
        with self.assertRaisesRegex(RpcError, "no such file"):
            self.read(self.folder / "pipe.pb")
        with self.assertRaisesRegex(RpcError, "not a regular file"):
            self.save_as(self.open(self.path), "pipe.pb")


if __name__ == "__main__":
    unittest.main()
