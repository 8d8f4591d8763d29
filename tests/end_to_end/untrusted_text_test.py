"""A stranger's names, values, paths and config files stay data, wherever they are shown."""

import json
import os
import re
import shutil
import unittest
from xml.etree import ElementTree

from graph_text import node
from harness import BROKEN, CLEAN, ProgramTest, codes, notified

# Each holds "EVIL", which lets a test see that it was shown at all.
MARKUP = [
    "[EVIL](command:x) <img src=x>",
    "`EVIL` [a](b) ``",
    "\n```\n# EVIL\n",
    "\r\r**EVIL**",
]
COMMANDS = [
    "\x1b]0;EVIL\x07\x1b[2J",
    "\x9b2J\u202eEVIL\x7f",
    "::error::EVIL",
    " \xa0::error::EVIL",
    "\n::error::EVIL\r::error::x",
    "##[error]EVIL",
]


def literal(text):
    return '"' + "".join(c if c.isalnum() or c in "#[]: " else octal(c) for c in text) + '"'


def octal(character):
    return "".join(f"\\{byte:03o}" for byte in character.encode())


def graph_with(text):
    """A saved model that has `text` wherever a string may stand."""
    return """
    meta_graphs {
      meta_info_def { tags: @ tensorflow_version: @ }
      graph_def {
        node { name: @ op: "Const" device: @ attr { key: "dtype" value { type: DT_STRING } }
               attr { key: "value" value { tensor { dtype: DT_STRING string_val: @ } } }
               attr { key: @ value { s: @ } } attr { key: "_class" value { list { s: @ } } }
               experimental_debug_info { original_node_names: @ original_func_names: @ } }
        node { name: "user" op: "Identity" input: @ attr { key: "T" value { type: DT_STRING } } }
        node { name: "call" op: @ input: "user" attr { key: "f" value { func { name: @ } } } }
        node { name: "keys" op: "Const" attr { key: "dtype" value { type: DT_STRING } }
               attr { key: "value" value { tensor { dtype: DT_STRING string_val: @ } } } }
        node { name: "save" op: "SaveV2" input: ["user", "keys", "keys", "user"]
               attr { key: "dtypes" value { list { type: DT_STRING } } } }
        library { function {
          signature { name: @ description: @ input_arg { name: @ type_attr: @ } control_output: @
                      output_arg { name: @ type: DT_STRING }
                      attr { name: @ type: @ default_value { s: @ }
                             allowed_values { list { s: @ } } } }
          node_def { name: @ op: "NoOp" } ret { key: @ value: @ } control_ret { key: @ value: @ }
          attr { key: @ value { s: @ } }
        } }
      }
      signature_def { key: @ value { method_name: @ outputs { key: @ value { name: @ } } } }
      object_graph_def {
        nodes { children { node_id: 1 local_name: @ } user_object { identifier: @ } }
        nodes { variable { name: @ dtype: DT_FLOAT } }
      }
    }
    """.replace("@", literal(text))


class Logs(ProgramTest):
    def assert_inert(self, output, own_commands=False):
        self.assertIn("EVIL", output)
        self.assertNotRegex(output, "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
        if own_commands:
            output = re.sub(r"(?m)^::(error|warning|notice) title=graphdef-ls", "ours", output)
        self.assertNotRegex(output, r"(?m)^\s*::|##\[")

    def test_names_and_values(self):
        for text in COMMANDS:
            self.write("g.pbtxt", graph_with(text) + f"# {text.splitlines()[-1]}")
            for status, *command in [
                (1, "lint"),
                (1, "lint", "--format=github"),
                (0, "inspect", "summary"),
                (0, "inspect", "tensors"),
                (0, "inspect", "order"),
                (1, "inspect", "compat"),
                (0, "inspect", "order", "--of=objects"),
                (0, "inspect", "checkpoint"),
                (0, "inspect", "node", "--", text),
                (0, "inspect", "function", "--", text),
                (0, "query", "x@_"),
                (0, "view"),
                (2, "inspect", "function", "none"),
            ]:
                with self.subTest(command, text=text):
                    done = self.call(*command, "g.pbtxt", status=status)
                    self.assert_inert(done.stdout + done.stderr, "--format=github" in command)

    def test_paths(self):
        for text in COMMANDS:
            name = f"{text}.pbtxt"
            for content, status, *command in [
                (BROKEN, 1, "lint"),
                (BROKEN, 1, "lint", "--format=github"),
                ("", 0, "lint", "--format=github"),
                (b"\xff\xfe", 2, "lint", "--format=github"),
                ("node{}", 1, "format", "--check"),
                (CLEAN, 0, "query", "_"),
                (CLEAN, 0, "edit", "rename", "start", "a", "--diff"),
            ]:
                with self.subTest(command, name=name):
                    self.write(name, content)
                    done = self.call(*command, name, status=status)
                    self.assert_inert(done.stdout + done.stderr, "--format=github" in command)

    def test_json_is_ascii_and_gives_the_name_back(self):
        name = 'é😀"\\\x1b\x9b\u202e'
        self.write("g.pbtxt", graph_with(name))
        for status, *command in [
            (1, "lint"),
            (0, "inspect", "summary"),
            (0, "inspect", "function", name),
            (0, "query", "_"),
        ]:
            with self.subTest(command):
                output = self.call(*command, "--format=json", "g.pbtxt", status=status).stdout
                self.assertRegex(output, r"\A[ -~\n]+\Z")
                self.assertIn(json.dumps(name), json.dumps(json.loads(output)))

    def test_sarif_messages_hold_no_link_or_placeholder(self):
        for name in ("[a](b) {0}", "[a\\](b) {0}"):
            text = f'node {{ name: "a" op: {literal(name)} }}'
            log = json.loads(self.call("lint", "--format=sarif", "-", stdin=text, status=1).stdout)
            self.assertIn("] (b) {{0}}", log["runs"][0]["results"][0]["message"]["text"])

    def test_text_clips_a_long_line_and_escapes_control_characters(self):
        padding = f'node {{ name: "{"é" * 50_000}" op: "NoOp" }} '
        self.write("g\x1b.pbtxt", padding + BROKEN.replace("\n", " ") + "# \x1b[2J" + "é" * 500)
        output = self.call("lint", "g\x1b.pbtxt", status=1).stdout
        self.assertIn('"^strat"', output)
        self.assertNotIn("\x1b", output)
        self.assertLess(len(output), 3000)

    def test_github_annotations_cannot_be_forged(self):
        self.write("a,b.pbtxt", 'node { name: "a" op: "NoOp" input: "^x%0A\\n::error::y" }')
        [line] = self.call("lint", "--format=github", ".", status=1).stdout.splitlines()
        self.assertRegex(line, r"^::error title=[^,]*,file=a%2Cb\.pbtxt,line=1,endLine=1,col=36,")
        self.assertIn("x%250A", line)


class Editors(ProgramTest):
    def test_hovers_keep_all_of_the_authors_text_in_code(self):
        client = self.start()
        for text in MARKUP:
            document = client.open(graph_with(text))
            shown = 0
            for word in re.finditer(r'"[^"]*"|\d', document.text):
                document.cursor = word.start() + 1
                hover = document.at_cursor("textDocument/hover")
                markdown = hover["contents"]["value"] if hover else ""
                shown += "EVIL" in markdown
                # CommonMark's fenced blocks, then its code spans.
                prose = re.sub(r"(?ms)^(`{3,})text\n.*?^ {0,3}\1`*$", "", markdown)
                prose = re.sub(r"(?<!`)(`+)(?!`)[^\r\n]*?(?<!`)\1(?!`)", "", prose)
                prose = re.sub(r"\[Documentation\]\(https://www.tensorflow.org/[\w/]+\)", "", prose)
                self.assertNotRegex(prose, r"EVIL|`|\]\(|<img", markdown)
            self.assertGreater(shown, 15)

    def test_completion_writes_a_name_as_one_literal_and_no_snippet_syntax(self):
        name = '${1:EVIL}$CLIPBOARD\\"\n'
        function = f"""library {{ function {{ signature {{
            name: "f" input_arg {{ name: {literal(name)} type: DT_FLOAT }}
            attr {{ name: {literal(name)} type: "string"
                    allowed_values {{ list {{ s: {literal(name)} }} }} }}
        }} }} }}"""
        client = self.start()
        for typed in ['op: "f$0"', 'op: "f" attr { key: "$0" }', 'op: "NoOp" input: "^$0"']:
            with self.subTest(typed):
                others = f'node {{ name: {literal(name)} op: "NoOp" }}\n{function}'
                document = client.open(f'node {{ name: "a" {typed} }}\n{others}')
                items = document.at_cursor("textDocument/completion")["items"]
                item = next(i for i in items if "EVIL" in i["textEdit"]["newText"])
                text = item["textEdit"]["newText"]
                if item.get("insertTextFormat") == 2:
                    self.assertNotRegex(re.sub(r"\\[$}\\]", "", text), r"\$(CLIP|\{1:EVIL)")
                    text = re.sub(r"\\([$}\\])", r"\1", text)
                self.assertIn(r"${1:EVIL}$CLIPBOARD\\\"\n", text)

    @unittest.skipUnless(shutil.which("dot"), "Graphviz is not installed")
    def test_names_stay_text_in_svg(self):
        names = ['a" URL="x', "<b>bold<b>", "&lt;&bogus;", "é→", "a|{b}"]
        text = "".join(f"node {{ name: '{name}' op: 'NoOp' }}\n" for name in names)
        text += r"node { name: '\\N\\' op: '\n\x01\xff\uffff' }"
        output = self.folder / "graph.SVG"
        self.assertEqual(self.call("view", "-", "-o", output, stdin=text).stderr, "")
        elements = list(ElementTree.parse(output).iter())
        tags = {element.tag.rpartition("}")[2] for element in elements}
        self.assertLessEqual(tags, {"svg", "g", "title", "text", "path", "polygon"})
        texts = [element.text or "" for element in elements]
        for name in names:
            self.assertIn(name, texts)
        self.assertTrue(any(text.startswith("\\") and "N" in text for text in texts), texts)


class Folders(ProgramTest):
    def test_a_config_file_cannot_hang_or_exhaust_the_program(self):
        os.mkfifo(self.folder / "pipe")
        os.truncate(self.write("huge", ""), 1 << 30)
        self.write("ops", "#" * (1 << 20))
        graph = self.write("g.pbtxt", BROKEN)
        for config, cause in [
            ('ops = ["pipe"]', "not a regular file"),
            ('weights = "pipe"', "not a regular file"),
            ('weights = "/dev/zero"', "not a regular file"),
            ('ops = ["."]', "Is a directory"),
            ('ops = ["huge"]', "limit of 16 MiB"),
            (f"ops = {['ops'] * 17}", "limit of 16 MiB"),
            ("#" * (2 << 20), "limit of 1 MiB"),
            ("a" + ".a" * 400_000 + " = 1", "more than 32 parts"),
            ("a" + ' . "="' * 100_000 + " = 1", "more than 32 parts"),
            ("a" + ".a" * 10_000 + " = 1", 'no key "a"'),
            ("a = " + "[" * 100_000, "depth"),
            ('server = { path = "pipe" }', 'no key "server"'),
        ]:
            with self.subTest(config[:30]):
                self.write("graphdef-ls.toml", config)
                self.assertIn(cause, self.call("lint", "g.pbtxt", status=2).stderr)
                client = self.start()
                document = client.open(BROKEN, graph.as_uri())
                self.assertIn(cause, notified(client, "window/showMessage")["message"])
                self.assertEqual(codes(document.diagnostics()), ["unknown-input"])

    def test_a_config_may_exclude_thousands_of_files(self):
        self.write("graphdef-ls.toml", f"exclude = {[f'g.v{i}.pb.txt' for i in range(4000)]}")
        self.write("g.v3999.pb.txt", BROKEN)
        self.write("sound.pbtxt", node("a"))
        self.assertIn("no findings", self.call("lint", ".").stderr)

    def test_only_the_command_line_may_name_a_pipe(self):
        graph = self.write("g.pbtxt", node("a", op="Mine"))
        self.call("lint", "--ops=/dev/stdin", graph, stdin='op { name: "Mine" }')
        os.mkfifo(self.folder / "pipe")
        client = self.start(options={"ops": ["pipe"]}, root=self.folder)
        self.assertEqual(codes(client.open(node("a", op="Mine")).diagnostics()), ["unknown-op"])
        self.assertIn("not a regular file", notified(client, "window/showMessage")["message"])


if __name__ == "__main__":
    unittest.main()
