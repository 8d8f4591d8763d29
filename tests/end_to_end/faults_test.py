"""Faulty clients, vanished peers and awkward files: no crash, hang, orphan or loss."""

import json
import os
import resource
import select
import signal
import subprocess
import sys
import unittest

from graph_text import node
from harness import BROKEN, CLEAN, FUNCTIONS, ProgramTest, body, codes, notified
from lsp_client import PATIENCE, SERVER, RpcError, frame


class FaultTest(ProgramTest):
    def spawn(self, *command, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = self.enterContext(subprocess.Popen(command, cwd=self.folder, **pipes | options))
        self.addCleanup(process.kill)
        return process

    def fifo(self, name):
        os.mkfifo(self.folder / name)
        return self.folder / name


class Messages(FaultTest):
    def test_a_bad_message_gets_an_error_and_the_server_goes_on(self):
        client = self.start()
        document = client.open('node { name: "$0a" op: "NoOp" }')
        for data, code in [
            (frame(b"{"), -32700),
            (frame(b""), -32700),
            (b"Content-Length: many\r\n\r\n", -32700),
            (frame(b"[1]"), -32600),
            (frame(b'{"method": 1}'), -32600),
        ]:
            client.write(data)
            self.assertEqual(client.reply_to(None)["error"]["code"], code)
        for params in [None, [], {"textDocument": {"uri": "a:b"}}, {"textDocument": document.id}]:
            self.assert_refused(-32602, client.request, "textDocument/hover", params)
            client.notify("textDocument/didSave", params)
        client.notify("textDocument/didOpen", [])
        client.notify("textDocument/didChange", {"textDocument": {"uri": "a:b"}})
        client.send(id=77, result=None)
        self.assertIsNotNone(document.at_cursor("textDocument/hover"))
        self.assertEqual([message for message in client.received if "id" in message], [])

    def test_text_that_json_cannot_hold_keeps_its_columns(self):
        client = self.start()
        for bad in [rb"\ud83d", b"\xff"]:
            document = client.open("")
            document.text = (
                'node { name: "a" op: "NoOp" attr { key: "_X" value { i: 1 } } input: "^b" }'
            )
            item = {**document.id, "version": 2, "text": document.text}
            opening = body(method="textDocument/didOpen", params={"textDocument": item})
            client.write(frame(opening.replace(b"X", bad)))
            document.version = 2
            [found] = document.diagnostics()
            self.assertEqual(document.text_of(found["range"]), '"^b"')

    def test_positions_past_the_end_are_answered(self):
        document = self.start().open(BROKEN)
        for number in (-1, 99, 2**31, 2**64 - 1):
            position = {"line": number, "character": number}
            backwards = {"start": position, "end": {"line": 0, "character": 0}}
            params = {"position": position, "positions": [position], "range": backwards}
            for method in (
                "hover definition references documentHighlight prepareRename completion "
                "codeAction inlayHint selectionRange semanticTokens/range prepareCallHierarchy"
            ).split():
                document.request(f"textDocument/{method}", **params)
            self.assertEqual(document.request("textDocument/rangeFormatting", **params), [])
        self.assertEqual(codes(document.diagnostics()), ["unknown-input"])


class InStep(FaultTest):
    def test_a_lost_edit_ends_the_document_rather_than_skew_it(self):
        def with_length(change):
            return lambda data: b"Content-Length: %d\r\n\r\n%s" % (change(len(data)), data)

        deep = b'{"x": %s%s, ' % (b"[" * 200, b"]" * 200)
        for fault, spoil in {
            "cut JSON": lambda data: frame(data[:-1]),
            "cut before the URI": lambda data: frame(data[: data.index(b"uri")]),
            "escaped slashes": lambda data: frame(data[:-1].replace(b"/", b"\\/")),
            "no position": lambda data: frame(data.replace(b"line", b"row")),
            "too deep": lambda data: frame(deep + data[1:]),
            "no header": lambda data: data,
            "bad header": lambda data: b"Content-Length: many\r\n\r\n" + data,
            "too short a length": with_length(lambda length: 5),
            "too long a length": with_length(lambda length: length + 30),
            "a length past the limit": with_length(lambda length: 1 << 40),
            "swallowed": lambda data: b"Content-Length: 9\r\n\r\n{}" + frame(data),
        }.items():
            with self.subTest(fault):
                client = self.start()
                uri = "file:///no/such.pbtxt"
                document = client.open(node("a", inputs=["^b$0"]), uri)
                change = {"range": document.range_of("b"), "text": "a"}
                params = {"textDocument": document.id, "contentChanges": [change]}
                client.write(spoil(body(method="textDocument/didChange", params=params)))
                client.notify("$/padding")
                self.assert_refused(-32602, document.at_cursor, "textDocument/hover")
                self.assertIn("Reopen", notified(client, "window/showMessage")["message"])
                self.assertIsNotNone(client.open(node("$0a"), uri).at_cursor("textDocument/hover"))

    def test_an_edit_to_a_closed_file_changes_nothing(self):
        client = self.start()
        closed, other = client.open(node("$0a")), client.open(node("a", inputs=["^b"]))
        client.notify("textDocument/didClose", {"textDocument": closed.id})
        closed.replace("NoOp", "Abs")
        with self.assertRaisesRegex(RpcError, "is not open"):
            closed.at_cursor("textDocument/hover")
        self.assertEqual(codes(other.diagnostics()), ["unknown-input"])

    def test_changes_apply_in_order_and_clamp(self):
        client = self.start()
        document = client.open("junk")

        def at(line, character):
            position = {"line": line, "character": character}
            return {"start": position, "end": position}

        changes = [
            {"text": 'node { name: "a"\r\n'},
            {"range": at(0, 999), "text": ' op: "NoOp"'},
            {"range": at(999, 0), "text": 'input: "^b" }'},
        ]
        document.version = 5
        params = {"textDocument": {**document.id, "version": 5}, "contentChanges": changes}
        client.notify("textDocument/didChange", params)
        [found] = document.diagnostics()
        self.assertEqual(found["range"]["start"], {"line": 1, "character": 7})

    def test_reopening_replaces_and_closing_clears(self):
        client = self.start()
        uri = "file:///c%3A/no+such.pbtxt"
        self.assertEqual(client.open(node("a"), uri).diagnostics(), [])
        self.assertEqual(
            codes(client.open(node("a", inputs=["^b"]), uri).diagnostics()), ["unknown-input"]
        )
        client.notify("textDocument/didClose", {"textDocument": {"uri": uri}})
        cleared = notified(client, "textDocument/publishDiagnostics")
        self.assertEqual(cleared, {"uri": uri, "diagnostics": []})


class Departures(FaultTest):
    def test_leaves_when_nobody_listens(self):
        with subprocess.Popen([SERVER], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
            server.stdout.close()
            server.stdin.write(frame(body(id=1, method="initialize")))
            server.stdin.flush()
            self.assertEqual(server.wait(PATIENCE), 1)

    def test_leaves_when_the_editor_is_gone(self):
        client = self.start(initialize=False)
        with subprocess.Popen([sys.executable, "-"], stdin=subprocess.PIPE) as editor:
            client.request("initialize", {"processId": editor.pid})
        self.assertEqual(client.process.wait(PATIENCE), 1)

    def test_leaves_when_its_output_closes_and_it_has_nothing_to_say(self):
        server = self.spawn(SERVER)
        server.stdout.close()
        self.assertEqual(server.wait(PATIENCE), 1)

    def test_leaves_when_the_editor_goes_while_it_is_blocked(self):
        editor, server = self.spawn(sys.executable, "-"), self.spawn(SERVER)
        # The reply repeats the id, which is more than the pipe holds.
        hello = body(id="x" * 2_000_000, method="initialize", params={"processId": editor.pid})
        server.stdin.write(frame(hello))
        server.stdin.flush()
        server.stdout.read(1)
        editor.communicate()
        self.assertEqual(server.wait(PATIENCE), 1)

    def test_leaves_when_its_input_ends_inside_a_message_or_is_closed(self):
        server = self.spawn(SERVER)
        self.assertEqual(server.communicate(frame(b"{}")[:-1], PATIENCE), (b"", b""))
        self.assertEqual(server.returncode, 1)
        self.call("--stdio", status=1, preexec_fn=lambda: os.close(0))

    def test_lint_stops_quietly_at_a_closed_pipe(self):
        lint = self.spawn(SERVER, "lint", "-")
        lint.stdout.close()
        self.assertEqual(lint.communicate(BROKEN.encode(), PATIENCE)[1], b"")
        self.assertEqual(lint.returncode, -signal.SIGPIPE)

    def test_a_full_disk_is_a_failure(self):
        with open("/dev/full", "w") as full:
            done = subprocess.run([SERVER, "rules"], stdout=full, stderr=subprocess.PIPE)
        self.assertEqual(done.returncode, 2)


class Graphviz(FaultTest):
    def setUp(self):
        super().setUp()
        endless = f"#!{sys.executable}\nimport sys, time\n"
        endless += f"print('started', file=sys.stderr, flush=True)\ntime.sleep({3 * PATIENCE})\n"
        self.write("bin/dot", endless).chmod(0o755)
        self.environment = {**os.environ, "PATH": str(self.folder / "bin")}
        self.view = ["view", self.write("g.pbtxt", CLEAN), "-o", "g.svg"]

    def test_an_endless_layout_is_given_up(self):
        done = self.call(*self.view, "--time-limit=1", status=2, env=self.environment)
        self.assertIn("took more than 1 s", done.stderr)
        self.assertFalse((self.folder / "g.svg").exists())

    @unittest.skipUnless(sys.platform == "linux", "elsewhere only the time limit ends it")
    def test_dot_does_not_outlive_the_command(self):
        view = self.spawn(SERVER, *self.view, "--time-limit=0", env=self.environment)
        self.assertEqual(view.stderr.readline(), b"started\n")
        view.kill()
        # The pipe ends only when `dot`, which shares it, has gone too.
        self.assertTrue(select.select([view.stderr], [], [], PATIENCE)[0])
        self.assertEqual(view.stderr.read(), b"")


class Files(FaultTest):
    def test_a_folder_is_walked_past_loops_pipes_and_devices(self):
        self.write("d/g.pbtxt", BROKEN)
        self.fifo("pipe.pbtxt")
        self.fifo("graphdef-ls.toml")
        for link, target in [
            ("d/up", ".."),
            ("self.pbtxt", "self.pbtxt"),
            ("zero.pb", "/dev/zero"),
        ]:
            (self.folder / link).symlink_to(target)
        self.assertEqual([finding["path"] for finding in self.findings(".")], ["./d/g.pbtxt"])
        self.assertEqual(self.call("format", ".").stderr, "")

    def test_an_unreadable_file_stops_no_other(self):
        (self.folder / "loop.pbtxt").symlink_to("loop.pbtxt")
        self.write("utf16.pbtxt", CLEAN.encode("utf-16"))
        os.truncate(self.write("huge.pbtxt", ""), 3 << 30)
        causes = {"gone": "No such file", "huge": "2 GiB", "loop": "symbolic links"}
        if os.geteuid() != 0:
            self.write("secret.pbtxt", CLEAN).chmod(0)
            causes["secret"] = "Permission denied"
        causes["utf16"] = "UTF-16"
        names = [f"{name}.pbtxt" for name in causes]
        good = self.write("z.pbtxt", BROKEN.replace("  ", ""))

        lint = self.call("lint", "-q", "--format=json", *names, "z.pbtxt", status=2)
        self.assertEqual([finding["path"] for finding in json.loads(lint.stdout)], ["z.pbtxt"])
        for done in (lint, self.call("format", *names, "z.pbtxt", status=2)):
            for line, (name, cause) in zip(done.stderr.splitlines(), causes.items(), strict=True):
                self.assertRegex(line, rf"{name}\.pbtxt: .*{cause}")
        self.assertEqual(good.read_text(), BROKEN)

    def test_a_file_that_disappears_during_a_run(self):
        first, gone = self.fifo("a.pbtxt"), self.write("d/gone.pbtxt", CLEAN)
        self.write("d/kept.pbtxt", BROKEN)
        lint = self.spawn(SERVER, "lint", "--jobs=1", "a.pbtxt", "d", text=True)
        with first.open("w"):  # by now the folder has been listed
            gone.unlink()
        output, errors = lint.communicate(timeout=PATIENCE)
        self.assertEqual(lint.returncode, 2)
        self.assertIn("d/gone.pbtxt: cannot read it", errors)
        self.assertIn("d/kept.pbtxt:8:10: error", output)

    def test_an_edit_in_place_does_not_undo_another_programs(self):
        old = self.call("inspect", "function", "negated", "--body", "-", stdin=FUNCTIONS).stdout
        pipe = self.fifo("body")
        for theirs in (FUNCTIONS + "# saved meanwhile\n", None):
            path = self.write("g.pbtxt", FUNCTIONS)
            edit = self.spawn(SERVER, "edit", "swap-body", "negated", pipe, path, "--in-place")
            with pipe.open("w") as new_body:  # by now the graph has been read
                path.write_text(theirs) if theirs else path.unlink()
                new_body.write(old.replace('"Neg"', '"Abs"'))
            self.assertIn(b"changed or removed", edit.communicate(timeout=PATIENCE)[1])
            self.assertEqual(edit.returncode, 2)
            self.assertEqual(path.read_text() if path.exists() else None, theirs)

    def test_a_write_that_fails_leaves_the_file_whole(self):
        def allow_small_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        text = "\ufeff" + FUNCTIONS.replace("  ", "")
        path = self.write("g.pbtxt", text)
        for command in ("lint --fix", "format", "edit rename x z -i"):
            done = self.call(*command.split(), path, status=2, preexec_fn=allow_small_files)
            self.assertIn("cannot write it", done.stderr)
            self.assertEqual((path.read_text(), list(self.folder.iterdir())), (text, [path]))

    def test_a_pipe_is_read_but_not_rewritten(self):
        self.assertEqual(self.findings("/dev/stdin", stdin=BROKEN)[0]["code"], "unknown-input")
        done = self.call("format", "/dev/stdin", stdin="node{}", status=2)
        self.assertIn("not a regular file", done.stderr)

    def test_one_file_is_fixed_through_many_links_at_once(self):
        path = self.write("g.pbtxt", "\ufeff" + FUNCTIONS)
        for index in range(8):
            (self.folder / f"{index}.pbtxt").symlink_to(path)
        self.call("lint", "--fix", "--jobs=9", ".")
        self.assertEqual(path.read_text(), FUNCTIONS)


if __name__ == "__main__":
    unittest.main()
