"""The parts of LSP that concern the workspace: its folders, their settings, and URIs."""

import resource
import subprocess
import sys
import unittest

from graph_text import node
from harness import ProgramTest, codes, notified
from lsp_client import PATIENCE, Document

USES_OP = node("a", "Custom") + node("b", "Sink", inputs=["a"])


def op_list(dtype):
    return (
        f'op {{ name: "Custom" output_arg {{ name: "y" type: {dtype} }} }}\n'
        f'op {{ name: "Sink" input_arg {{ name: "x" type: {dtype} }} }}\n'
    )


def requested(client, method):
    return client.take(lambda message: message.get("method") == method and "id" in message)


def current_codes(document):
    """Returns the codes that are shown once the server has handled all that was sent."""
    client = document.client
    for _ in range(2):  # The first round trip lets the client answer the server's requests.
        client.request("workspace/symbol", {"query": "?"})
    published = [
        message["params"]["diagnostics"]
        for message in client.received
        if message.get("method") == "textDocument/publishDiagnostics"
        and message["params"]["uri"] == document.uri
    ]
    return codes(published[-1])


class FoldersTest(ProgramTest):
    def uri(self, name):
        return (self.folder / name).as_uri()

    def folders(self, *names):
        return [{"uri": self.uri(name), "name": name} for name in names]

    def initialize(self, folder_settings=None, **params):
        client = self.start(initialize=False)
        client.folder_settings = {self.uri(k): v for k, v in (folder_settings or {}).items()}
        result = client.request("initialize", params)
        self.assertTrue(result["capabilities"]["workspace"]["workspaceFolders"]["supported"])
        client.notify("initialized", {})
        return client

    def test_each_folder_has_its_settings(self):
        self.write("a/inner/ops.pbtxt", op_list("DT_FLOAT"))
        client = self.initialize(
            {"a/inner": {"ops": ["ops.pbtxt"]}, "b": {"severity": {"unknown-op": "off"}}},
            capabilities={"workspace": {"configuration": True}},
            workspaceFolders=self.folders("a/inner", "a", "b"),
        )
        names = ["a/inner/g.pbtxt", "a/g.pbtxt", "b/deep/g.pbtxt", "b2/g.pbtxt"]
        documents = [client.open(node("a", "Custom"), self.uri(name)) for name in names]
        expected = [[], ["unknown-op"], [], ["unknown-op"]]
        self.assertEqual([current_codes(document) for document in documents], expected)

        # Pushed settings are the workspace's, and do not displace a folder's own.
        pushed = {"graphdef": {"external": ["x"]}}
        client.notify("workspace/didChangeConfiguration", {"settings": pushed})
        self.assertEqual([current_codes(document) for document in documents], expected)

        client.folder_settings[self.uri("b2")] = client.folder_settings[self.uri("b")]
        event = {"added": self.folders("b2"), "removed": [{"uri": self.uri("b") + "/"}]}
        client.notify("workspace/didChangeWorkspaceFolders", {"event": event})
        self.assertEqual([current_codes(each) for each in documents[2:]], [["unknown-op"], []])

    def test_shared_settings_are_relative_to_each_folder(self):
        self.write("a/ops.pbtxt", 'op { name: "Other" }')
        self.write("b/ops.pbtxt", op_list("DT_FLOAT"))
        client = self.initialize(
            initializationOptions={"ops": ["ops.pbtxt"]}, workspaceFolders=self.folders("a", "b")
        )
        documents = [client.open(node("a", "Custom"), self.uri(f"{n}/g.pbtxt")) for n in "ab"]
        self.assertEqual([current_codes(each) for each in documents], [["unknown-op"], []])

    def test_the_root_is_found_in_each_of_its_forms(self):
        root = self.write("a b/ops.pbtxt", op_list("DT_FLOAT")).parent
        for params in (
            {"rootPath": str(root)},
            {"rootPath": str(root), "rootUri": None, "workspaceFolders": None},
            {"rootPath": "/", "rootUri": root.as_uri(), "workspaceFolders": []},
            {"rootUri": "file:///", "workspaceFolders": self.folders("a b")},
        ):
            with self.subTest(params):
                client = self.initialize(initializationOptions={"ops": ["ops.pbtxt"]}, **params)
                self.assertEqual(current_codes(client.open(USES_OP)), [])

    def test_registers_for_changes_to_the_settings(self):
        offer = {"didChangeConfiguration": {"dynamicRegistration": True}}
        request = requested(self.start({"workspace": offer}), "client/registerCapability")
        methods = [each["method"] for each in request["params"]["registrations"]]
        self.assertIn("workspace/didChangeConfiguration", methods)


class RefreshTest(ProgramTest):
    def change_op_list(self, capabilities):
        self.write("ops.pbtxt", op_list("DT_FLOAT"))
        client = self.start(capabilities, {"ops": ["ops.pbtxt"]}, self.folder)
        document = client.open(USES_OP)
        document.diagnostics()
        self.write("ops.pbtxt", op_list("DT_INT64"))
        client.notify("workspace/didChangeWatchedFiles", {"changes": []})
        return client, document

    def test_hints_and_tokens_are_refreshed_when_an_op_list_changes(self):
        features = ("inlayHint", "semanticTokens")
        offer = {feature: {"refreshSupport": True} for feature in features}
        client, document = self.change_op_list({"workspace": offer})
        for feature in features:
            self.assertNotIn("params", requested(client, f"workspace/{feature}/refresh"))
        hints = document.request("textDocument/inlayHint", range=document.range_of(USES_OP))
        self.assertIn("int64", " ".join(hint["label"] for hint in hints))

    def test_a_client_without_support_is_not_asked(self):
        client, document = self.change_op_list({})
        document.diagnostics()
        self.assertEqual([message for message in client.received if "id" in message], [])

    def test_a_document_that_memory_is_too_short_to_reload_is_dropped(self):
        client = self.start()
        small = client.open(node("$0a"))
        large = client.open(node("$0a") + ("#" * 999 + "\n") * 20_000)
        large.diagnostics()
        with open(f"/proc/{client.process.pid}/status") as status:
            fields = dict(line.split(":", 1) for line in status)
        if int(fields["VmSize"].split()[0]) > 1 << 30:
            self.skipTest("a sanitizer ends the process when an allocation fails")
        limit = (int(fields["VmData"].split()[0]) << 10) + (8 << 20)
        resource.prlimit(client.process.pid, resource.RLIMIT_DATA, (limit, limit))
        settings = {"graphdef": {"external": ["x"]}}
        client.notify("workspace/didChangeConfiguration", {"settings": settings})
        self.assertIn("out of memory", notified(client, "window/showMessage")["message"])
        self.assert_refused(-32602, large.at_cursor, "textDocument/hover")
        self.assertIsNotNone(small.at_cursor("textDocument/hover"))


class UriTest(ProgramTest):
    URI = "file:///c%3A/a%20b/%C3%A9.pbtxt"
    RESPELT = "file://localhost/C:/x/../a b/%c3%a9.pbtxt"

    def test_another_spelling_reaches_the_same_document(self):
        client = self.start()
        text = node("$0a", inputs=["^b"])
        document, alias = client.open(text, self.URI), Document(client, self.RESPELT, text)
        self.assertEqual(current_codes(document), ["unknown-input"])
        alias.replace('input: "^b"', "")
        self.assertEqual(current_codes(document), [])
        edit = alias.at_cursor("textDocument/rename", newName="c")
        self.assertEqual(edit["documentChanges"][0]["textDocument"]["uri"], self.URI)
        client.notify("textDocument/didClose", {"textDocument": alias.id})
        self.assert_refused(-32602, document.at_cursor, "textDocument/hover")

    def test_opening_under_another_spelling_replaces_the_document(self):
        client = self.start()
        first = client.open(node("a", inputs=["^b"]), self.URI)
        self.assertEqual(current_codes(first), ["unknown-input"])
        client.open(node("a"), self.RESPELT)
        self.assertEqual(current_codes(first), [])
        symbols = client.request("workspace/symbol", {"query": "a"})
        self.assertEqual([symbol["location"]["uri"] for symbol in symbols], [self.RESPELT])


class ArgumentsTest(ProgramTest):
    def test_leaves_with_the_client_process(self):
        for flags in ("--clientProcessId={}", "--clientProcessId {}"):
            with subprocess.Popen([sys.executable, "-"], stdin=subprocess.PIPE) as editor:
                client = self.start(flags=flags.format(editor.pid).split())
            self.assertEqual(client.process.wait(PATIENCE), 1)

    def test_a_wrong_option_is_refused(self):
        for words in ("--clientProcessId", "--clientProcessId=1x", "--stdio lint"):
            self.assertIn("--clientProcessId", self.call(*words.split(), status=2).stderr)


if __name__ == "__main__":
    unittest.main()
