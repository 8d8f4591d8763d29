"""Files as people save them: the same result as the clean file, or one message with the cause."""

import gzip
import io
import json
import re
import unittest
import zipfile

from graph_text import node
from harness import BROKEN, CLEAN, FUNCTIONS, ProgramTest, codes, notified
from lsp_client import ROOT

BOM = "\ufeff"
TRAINING = (ROOT / "examples" / "training.pbtxt").read_text()
FLOAT = 'attr { key: "T" value { type: DT_FLOAT } }'
FAULTY = """\
node { name: "start" op: "NoOp" attr { key: "_a" value { s: "text" } } input: "^nowhere" }
# text
node {
  name: "end"
  op: "NoOp"
  input: "^strat"
}
node { name: "last" op: "NoSuchOp" }
"""
FAULTS = [
    ("unknown-input", '"^nowhere"'),
    ("unknown-input", '"^strat"'),
    ("unknown-op", '"NoSuchOp"'),
]
LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'4d' * 32}\nsize 12345\n"


def crlf(text):
    return text.replace("\n", "\r\n")


def as_windows_saves(text):
    return BOM + crlf(text.removesuffix("\n"))


FORMS = {
    "clean": lambda text: text,
    "CRLF": crlf,
    "mixed line ends": lambda text: text.replace("{\n", "{\r\n"),
    "no final newline": str.rstrip,
    "tabs": lambda text: text.replace("  ", "\t").replace(": ", ":\t"),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "byte order mark": lambda text: BOM + text,
    "not ASCII": lambda text: text.replace("text", "é e\u0301 图 😀 \u2028"),
    "all that Windows does": as_windows_saves,
}


def zipped(text):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("g.pbtxt", text)
    return buffer.getvalue()


def actions(document, kind, needle):
    where = {"range": document.range_of(needle), "context": {"only": [kind]}}
    return document.request("textDocument/codeAction", **where)


class SameFindings(ProgramTest):
    def test_on_the_command_line(self):
        for form, save in FORMS.items():
            with self.subTest(form):
                text = save(FAULTY)
                self.write("mes modèles/réseau 1.PBTXT", text)
                found = self.findings("mes modèles")
                if text.startswith(BOM):
                    self.assertIn("byte order mark", found[0]["message"])
                    self.assertEqual(found.pop(0)["severity"], "warning")
                lines = text.removeprefix(BOM).split("\n")  # as an editor shows them
                marked = [
                    (f["code"], lines[f["line"] - 1][f["column"] - 1 : f["end_column"] - 1])
                    for f in found
                ]
                self.assertEqual(marked, FAULTS)
                self.assertEqual({f["path"] for f in found}, {"mes modèles/réseau 1.PBTXT"})

    def test_in_an_editor(self):
        uri = (self.folder / "mes modèles" / "réseau 1.PBTXT").as_uri()
        for encoding in ("utf-8", "utf-16"):
            client = self.start({"general": {"positionEncodings": [encoding]}})
            for form, save in FORMS.items():
                with self.subTest(form, encoding=encoding):
                    document = client.open(save(FAULTY), uri)
                    found = [
                        (d["code"], document.text_of(d["range"])) for d in document.diagnostics()
                    ]
                    mark = [("syntax", BOM)] if document.text.startswith(BOM) else []
                    self.assertEqual(found, mark + FAULTS)

    def test_config_files_and_op_lists(self):
        self.write("graphdef-ls.toml", as_windows_saves('# é\nops = ["mes ops.txt"]\n'))
        self.write("mes ops.txt", as_windows_saves('op {\n  name: "Mine"\n}\n'))
        self.write("g.pbtxt", node("a", op="Mine"))
        self.assertEqual(self.codes("g.pbtxt", status=0), [])

    def test_the_caret_stands_under_the_fault(self):
        for text, cells in [
            ("abc", 3),
            ("é", 1),
            ("e\u0301", 1),
            ("图像", 4),
            ("😀", 2),
            ("\t", 2),
        ]:
            with self.subTest(text):
                line = 'node { name: "a" op: "NoOp" attr { key: "_%s" } input: "^%s" }'
                output = self.call("lint", "-", stdin=line % (text, "b"), status=1).stdout
                column = (line % (" " * cells, "b")).index('"^b"')
                self.assertIn(f"\n      | {' ' * column}^~~~\n", output)
        output = self.call("lint", "-", stdin=node("a", op="图像"), status=1).stdout
        self.assertIn(" ^~~~~~\n", output)


class OneMessage(ProgramTest):
    def test_for_what_was_pasted_merged_or_cut(self):
        line = '  op: "Const"\n'
        conflict = f"<<<<<<< HEAD\n{line}=======\n{line}>>>>>>> topic\n"
        client = self.start()
        for text, cause in [
            (re.sub('"(.*?)"', r"“\1”", FUNCTIONS), "curly quotes"),
            (re.sub('"(.*?)"', r"‘\1’", FUNCTIONS), "curly quotes"),
            (FUNCTIONS.replace(" ", "\xa0"), "no-break"),
            (FUNCTIONS.replace("}\n", "} // it's {\n"), "comments in text format start with #"),
            (FUNCTIONS.replace("node {", "/* a\nb */ node {"), "start with #"),
            (FUNCTIONS.replace(line, conflict), "merge conflict"),
            (FUNCTIONS[: FUNCTIONS.index('nput: "direct:1')], "file ends"),
            (FUNCTIONS[: FUNCTIONS.index("mul:z:0")], "file ends"),
            (FUNCTIONS[: FUNCTIONS.index("    # Negative")], "file ends"),
        ]:
            for saved in (text, crlf(text)):
                with self.subTest(cause, size=len(saved)):
                    [finding] = self.findings(self.write("g.pbtxt", saved))
                    self.assertIn(cause, finding["message"])
                    [diagnostic] = client.open(saved).diagnostics()
                    self.assertIn(cause, diagnostic["message"])

    def test_for_the_same_characters_in_windows_1252(self):
        for text, cause in [
            (re.sub('"(.*?)"', r"“\1”", FUNCTIONS), "curly quotes"),
            (FUNCTIONS.replace("  ", "\xa0 "), "no-break"),
        ]:
            [finding] = self.findings(self.write("g.pbtxt", text.encode("cp1252")))
            self.assertIn(cause, finding["message"])

    def test_for_a_file_that_holds_no_graph(self):
        whole = self.binary("whole.pb", BROKEN).read_bytes()
        for content, cause in [
            (CLEAN.encode("utf-16"), "UTF-16"),
            ((BOM + CLEAN).encode("utf-16-be"), "UTF-16"),
            (CLEAN.encode("utf-16-le"), "UTF-16"),
            (CLEAN.encode("utf-16-be"), "UTF-16"),
            (LFS_POINTER, "Git LFS"),
            (gzip.compress(whole), "gzip"),
            (zipped(CLEAN), "zip archive"),
            (whole[:-3], "binary GraphDef that is cut short"),
            (b"\x1c\0\0\0TFL3\0\0\0", "binary, but not a GraphDef"),
        ]:
            path = self.write("g.pbtxt", content)
            before = path.read_bytes()
            for command in ("lint --fix", "format", "edit sort -i", "inspect summary"):
                with self.subTest(cause, command=command):
                    [line] = self.call(*command.split(), "g.pbtxt", status=2).stderr.splitlines()
                    self.assertRegex(line, rf"g\.pbtxt: .*{cause}")
                    self.assertEqual(path.read_bytes(), before)

    def test_for_such_a_buffer_which_no_action_then_touches(self):
        client = self.start()
        for text, cause in [
            (LFS_POINTER, "Git LFS"),
            (FUNCTIONS.encode("utf-16").decode(errors="replace"), "UTF-16"),
            (FUNCTIONS.encode("utf-16").decode("latin-1"), "UTF-16"),
            (FUNCTIONS.encode("utf-16-be").decode(), "UTF-16"),
            (self.binary("g.pb", TRAINING).read_bytes().decode("latin-1"), "it is binary"),
        ]:
            with self.subTest(cause):
                document = client.open(text)
                [diagnostic] = document.diagnostics()
                self.assertIn(cause, diagnostic["message"])
                self.assertEqual(document.request("textDocument/formatting"), [])
                for kind in ("quickfix", "source.fixAll"):
                    self.assertEqual(actions(document, kind, text), [])
                document.replace(text, BROKEN)
                self.assertEqual(codes(document.diagnostics()), ["unknown-input"])

    def test_for_utf16_that_the_editor_has_decoded(self):
        client = self.start()
        document = client.open(BROKEN, self.write("g é.pbtxt", BROKEN.encode("utf-16")).as_uri())
        self.assertIn("é.pbtxt: it is UTF-16", notified(client, "window/showMessage")["message"])
        self.assertEqual(codes(document.diagnostics()), ["unknown-input"])


class EditsKeepTheForm(ProgramTest):
    """Editing and then saving in some form gives the same bytes as the other way round."""

    def test_on_the_command_line(self):
        ref = (
            'node {\n  name: "x"\n  op: "Placeholder"\n'
            '  attr { key: "dtype" value { type: DT_FLOAT } }\n}\n'
        )
        user = f'node {{\n  name: "y"\n  op: "RefIdentity"\n  input: "x"\n  {FLOAT}\n}}\n'
        assign = user.replace("RefIdentity", "AssignAdd").replace('"x"\n', '"x"\n  input: "x"\n')
        body = self.call("inspect", "function", "negated", "--body", "-", stdin=FUNCTIONS).stdout
        self.write("body.txt", body.replace('"neg', '"other').replace('"Neg"', '"Abs"'))
        for text, command in [
            (TRAINING, "rename hidden h"),
            (FUNCTIONS, "rename scale times"),
            (TRAINING, "extract --inputs batch:1 --outputs probabilities"),
            (ref + user, "extract --outputs x"),
            (FUNCTIONS, "bypass --function scale copy"),
            (node("z", inputs=["^y"]) + ref + user.replace("Ref", ""), "bypass y"),
            (TRAINING, "strip --devices --colocations --default-attrs"),
            (user + ref, "sort"),
            (ref + assign, "mend-ref-ops"),
            (FUNCTIONS, "replace-input scale factor --value 2"),
            (FUNCTIONS, "remove-outputs scale --outputs product"),
            (FUNCTIONS, "swap-body negated body.txt"),
        ]:
            edited = self.call("edit", *command.split(), "-", stdin=text).stdout
            self.assertNotEqual(edited, text)
            loses_last_field = command.startswith(("extract", "bypass y"))
            for save in (crlf, as_windows_saves):
                with self.subTest(command, form=save.__name__):
                    path = self.write("g.pbtxt", save(text))
                    path.chmod(0o640)
                    self.call("edit", *command.split(), "g.pbtxt", "--in-place")
                    # The line that has become the last keeps the end that it had.
                    end = "\r\n" if loses_last_field and save is as_windows_saves else ""
                    self.assertEqual(path.read_bytes().decode(), save(edited) + end)
                    self.assertEqual(path.stat().st_mode & 0o777, 0o640)

    def test_formatting_adds_only_the_final_line_end(self):
        untidy = as_windows_saves('node{\nname:"é"} # 图\nnode{\n\tname:"b"}')
        tidy = BOM + crlf('node {\n  name: "é"\n}  # 图\nnode {\n  name: "b"\n}\n')
        path = self.write("g.pbtxt", untidy)
        self.call("format", "g.pbtxt")
        self.assertEqual(path.read_bytes().decode(), tidy)
        document = self.start().open(untidy)
        document.apply(document.request("textDocument/formatting"))
        self.assertEqual(document.text, tidy)

    def test_rename_in_an_editor(self):
        client = self.start()
        document = client.open(as_windows_saves(node("$0a") + node("b", inputs=["^a"])))
        client.apply(document.at_cursor("textDocument/rename", newName="c"))
        self.assertEqual(document.text, as_windows_saves(node("c") + node("b", inputs=["^c"])))

    def test_every_quick_fix_of_the_rules_examples(self):
        client = self.start()

        def fixed(text):
            results = []
            for action in actions(client.open(text), "quickfix", text):
                if "edit" in action and action["diagnostics"][0]["code"] != "syntax":
                    document = client.open(text)
                    document.apply(action["edit"]["documentChanges"][0]["edits"])
                    results.append(document.text)
            return results

        count = 0
        for rule in json.loads(self.call("rules", "--format=json").stdout):
            with self.subTest(rule["code"]):
                # With a field on each line, a fix has lines to add and to remove.
                text = re.sub(r" (?=(op|input|device): |attr \{)", "\n  ", rule["example"])
                text = f"# An example.\n{text.strip()}\n"
                expected = fixed(text)
                count += len(expected)
                self.assertEqual(fixed(as_windows_saves(text)), [*map(as_windows_saves, expected)])
        self.assertGreater(count, 15)


if __name__ == "__main__":
    unittest.main()
