"""The lifecycle, synchronisation and diagnostics."""

import random
import subprocess
import tempfile
import unittest

from graph_text import node
from harness import ProgramTest, body, codes, notified
from lsp_client import PATIENCE, SERVER, frame


class Lifecycle(ProgramTest):
    def test_requests_need_a_running_server(self):
        client = self.start(initialize=False)
        client.open(node("a", inputs=["^b"]))
        self.assert_refused(-32002, client.request, "textDocument/hover")
        client.request("initialize")
        self.assert_refused(-32600, client.request, "initialize", {})
        self.assert_refused(-32601, client.request, "$/unheardOf")
        self.assertIsNone(client.request("shutdown"))
        self.assert_refused(-32600, client.request, "shutdown")
        client.notify("exit")
        self.assertEqual(client.process.wait(PATIENCE), 0)
        self.assertEqual(client.received, [])

    def test_exit_without_shutdown_fails(self):
        client = self.start()
        client.notify("exit")
        self.assertEqual(client.process.wait(PATIENCE), 1)

    def test_a_file_as_input_is_answered_to_its_end(self):
        with tempfile.TemporaryFile() as script:
            script.write(frame(body(id=1, method="initialize")))
            script.write(frame(body(id="1", method="shutdown")))
            script.seek(0)
            output = subprocess.check_output([SERVER], stdin=script, timeout=PATIENCE)
        self.assertTrue(output.endswith(b'{"id":"1","jsonrpc":"2.0","result":null}'))

    def test_a_cancelled_request_gets_one_reply(self):
        client = self.start(initialize=False)
        client.request("initialize")
        # The server blocks on its output while this holds the client's reader up.
        with client.not_reading():
            for index in range(8):
                client.send(id=f"{index}{'x' * 100000}", method="unheardOf")
            client.send(id="victim", method="unheardOf")
            client.notify("$/cancelRequest", {"id": "victim"})
            client.notify("$/cancelRequest", {"id": "unknown"})
            client.notify("padding", {"longer than a pipe": "x" * 1000000})
        self.assertEqual(client.reply_to("victim")["error"]["code"], -32800)
        client.request("shutdown")
        self.assertEqual(len(client.received), 8)


class Synchronisation(ProgramTest):
    def test_random_edits_end_as_a_fresh_open_does(self):
        pieces = [
            "😀",
            "é",
            "\r\n",
            "\n",
            '"',
            "}",
            "#",
            " ",
            "",
            node("a", inputs=["^b"]),
            node("b"),
        ]
        for encoding in ["utf-8", "utf-16"]:
            client = self.start({"general": {"positionEncodings": [encoding]}})
            self.assertEqual(client.encoding, encoding)
            generator = random.Random(1)
            document = client.open(node("😀", inputs=["^é"]) * 5)
            for _ in range(150):
                begin = generator.randrange(len(document.text) + 1)
                ends = [begin, min(begin + generator.randrange(4), len(document.text))]
                if any(document.text[at - 1 : at + 1] == "\r\n" for at in ends):
                    continue
                start, end = map(document.position, ends)
                edit = {"range": {"start": start, "end": end}, "newText": generator.choice(pieces)}
                document.apply([edit])
            self.assertEqual(document.diagnostics(), client.open(document.text).diagnostics())

    def test_a_thousand_changes_in_one_message(self):
        client = self.start()
        document = client.open(
            "".join(node(f"n{i}", inputs=["^x"]) for i in range(1000, 2200)) + node("y")
        )
        first = document.range_of("x")
        ranges = [{end: {**first[end], "line": line} for end in first} for line in range(1199)]
        document.apply([{"range": item, "newText": "y"} for item in ranges])
        self.assertEqual([d["range"]["start"]["line"] for d in document.diagnostics()], [1199])


class Diagnostics(ProgramTest):
    def test_notes_are_related_information_or_else_text(self):
        text = node("a") + node("a")
        [rich] = self.start().open(text).diagnostics()
        self.assertEqual(rich["relatedInformation"][0]["location"]["range"]["start"]["line"], 0)
        [plain] = self.start({}).open(text).diagnostics()
        self.assertNotIn("relatedInformation", plain)
        self.assertIn("\nline 1: ", plain["message"])

    def test_the_cap_says_what_it_left_out(self):
        text = "".join(node(f"n{i}", inputs=[f"^missing{i}"]) for i in range(620))
        notice, *findings = self.start().open(text).diagnostics()
        self.assertEqual(codes(findings), ["unknown-input"] * 500)
        self.assertIn("120 more findings", notice["message"])

    def test_a_large_file_is_published_again_only_with_news(self):
        client = self.start()
        document = client.open(
            node("a", inputs=["^b"]) + node("b", inputs=["^c"]) + f"# {'x' * 300000}\n"
        )
        self.assertEqual(codes(document.diagnostics()), ["unknown-input"])
        document.replace("^c", "^a")
        self.assertEqual(document.diagnostics(), [])
        self.assertEqual(codes(document.diagnostics()), ["cycle"])
        client.request("shutdown")
        self.assertEqual(client.received, [])


class Configuration(ProgramTest):
    def test_the_file_is_watched_and_its_mistakes_shown(self):
        folder = self.folder / "a é"
        folder.mkdir()
        config = folder / "graphdef-ls.toml"
        client = self.start({})
        document = client.open(node("a", inputs=["^b"]), (folder / "g.pbtxt").as_uri())
        self.assertEqual(document.diagnostics()[0]["severity"], 1)

        def save(text):
            (folder / "draft").write_text(text)
            (folder / "draft").replace(config)
            return notified(client, "textDocument/publishDiagnostics", uri=config.as_uri())

        [mistake] = save('[severity]\nunknown-input = "hint"\nno-such = "off"\n')["diagnostics"]
        self.assertEqual(mistake["range"]["start"]["line"], 2)
        self.assertIn("no-such", notified(client, "window/showMessage")["message"])
        self.assertEqual(document.diagnostics()[0]["severity"], 4)
        self.assertEqual(save('external = ["b"]\n')["diagnostics"], [])
        self.assertEqual(document.diagnostics(), [])

    def test_an_excluded_file_is_neither_checked_nor_fixed(self):
        folder = self.folder
        (folder / "graphdef-ls.toml").write_text('exclude = ["old.pbtxt"]\n')
        client = self.start()
        text = node("a") + node("b", "LoopCond", ["^$0a", "a"])
        old, new = (client.open(text, (folder / f"{n}.pbtxt").as_uri()) for n in ("old", "new"))
        self.assertIn("control-input-order", codes(new.diagnostics()))
        self.assertEqual(client.execute("graphdef.fixAll", {"textDocument": old.id})["fixed"], 0)
        self.assertIsNotNone(old.at_cursor("textDocument/hover"))
        self.assertEqual(client.received, [])

    def test_editor_settings_at_the_start_pushed_and_pulled(self):
        client = self.start({"workspace": {"configuration": True}}, {"external": ["b"]})
        document = client.open(node("a", inputs=["^b"]))
        self.assertEqual(document.diagnostics(), [])
        settings = {"graphdef": {"severity": {"unknown-input": "warning"}}}
        client.notify("workspace/didChangeConfiguration", {"settings": settings})
        self.assertEqual(document.diagnostics()[0]["severity"], 2)
        client.settings = {"severity": {"unknown-input": "info"}}
        client.notify("workspace/didChangeConfiguration", {"settings": None})
        self.assertEqual(document.diagnostics()[0]["severity"], 3)


class Features(ProgramTest):
    def test_hover_and_definition_follow_the_clients_capabilities(self):
        text = node("😀") + node("a") + node("b", inputs=["^😀", "^$0a"])
        rich, bare = self.start().open(text), self.start({}).open(text)
        self.assertIn("```", rich.at_cursor("textDocument/hover")["contents"]["value"])
        hover = bare.at_cursor("textDocument/hover")
        self.assertTrue(hover["contents"]["value"].startswith("{{node a}} = NoOp[]()\n"))
        self.assertEqual(bare.text_of(hover["range"]), '"^a"')
        [link] = rich.at_cursor("textDocument/definition")
        [location] = bare.at_cursor("textDocument/definition")
        self.assertEqual(link["targetSelectionRange"], location["range"])
        self.assertEqual(bare.text_of(location["range"]), "a")

    def test_a_quick_fix_as_a_literal_and_as_a_command(self):
        text = node("layer") + node("b", inputs=["^layre"])
        for capabilities in [None, {"workspace": {"applyEdit": True}}]:
            client = self.start(capabilities)
            document = client.open(text)
            # Anywhere on the line will do.
            where = {"range": document.range_of('"b"'), "context": {"only": ["quickfix"]}}
            fix = document.request("textDocument/codeAction", **where)[0]
            if capabilities is None:
                self.assertEqual(codes(fix["diagnostics"]), ["unknown-input"])
                client.apply(fix["edit"])
            else:
                client.request("workspace/executeCommand", fix)
                self.assert_refused(-32801, client.request, "workspace/executeCommand", fix)
            self.assertEqual(document.text, text.replace("layre", "layer"))

    def test_fix_all_applies_only_safe_fixes(self):
        def graph(*inputs):
            users = node("b", "LoopCond", inputs) + node("c", "LoopCond", inputs)
            return node("layer") + "# é\r\n" + users + node("d", inputs=["^layre"])

        client = self.start(options={"external": ["x"]})
        document = client.open(graph("^layer", "x"))

        def actions(*only):
            where = {"range": document.range_of('"b"'), "context": {"only": only or None}}
            return document.request("textDocument/codeAction", **where)

        self.assertNotIn("source.fixAll.graphdef", [action["kind"] for action in actions()])
        self.assertIn("Apply all safe fixes", [action["title"] for action in actions()])
        [action] = actions("source.fixAll")
        client.apply(action["edit"])
        self.assertEqual(document.text, graph("x", "^layer"))
        self.assertEqual(actions("source.fixAll"), [])

        document = client.open(graph("^layer", "x"))
        result = client.execute("graphdef.fixAll", {"textDocument": document.id})
        self.assertEqual((result["fixed"], document.text), (2, graph("x", "^layer")))

    def test_fix_all_says_what_it_left_undone(self):
        client = self.start()
        text = node("n0", "Placeholder", rest='attr { key: "dtype" value { type: DT_FLOAT } }')
        chain = "".join(node(f"n{i + 1}", "IdentityN", [f"n{i}"]) for i in range(40))
        mismatch = node("a", "Neg", ["n0"]) + node("b", "LoopCond", ["a"])
        for nodes, fixed, kind, why in [(chain, 32, 2, "limit"), (mismatch, 0, 3, "add a finding")]:
            document = client.open(text + nodes)
            result = client.execute("graphdef.fixAll", {"textDocument": document.id})
            self.assertEqual(result["fixed"], fixed)
            self.assertIn(why, notified(client, "window/showMessage", type=kind)["message"])


if __name__ == "__main__":
    unittest.main()
