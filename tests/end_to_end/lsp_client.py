"""A small LSP client that drives the built server over stdio, for the end-to-end tests.

with Client() as client:
    document = client.open('node { name: "a" op: "No$0Op" }')
    hover = document.at_cursor("textDocument/hover")
"""

import json
import os
import queue
import re
import subprocess
import threading
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SERVER = os.environ.get("GRAPHDEF_LS", str(ROOT / "build" / "graphdef-ls"))
PATIENCE = 120  # seconds; it only turns a hang into a failure

# What a current editor offers. Pass `capabilities={}` to be the barest of clients.
CAPABILITIES = {
    "workspace": {"applyEdit": True, "workspaceEdit": {"documentChanges": True}},
    "textDocument": {
        "publishDiagnostics": {"relatedInformation": True, "tagSupport": {"valueSet": [1, 2]}},
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "definition": {"linkSupport": True},
        "completion": {"completionItem": {"snippetSupport": True, "labelDetailsSupport": True}},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "rename": {"prepareSupport": True},
        "codeAction": {
            "isPreferredSupport": True,
            "codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}},
        },
    },
}


class RpcError(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]
        self.message = error["message"]
        self.data = error.get("data")


def frame(body):
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


class Client:
    """Starts the server and, unless `initialize` is false, shakes hands with it."""

    def __init__(self, capabilities=None, options=None, root=None, initialize=True, flags=()):
        self.process = subprocess.Popen(
            [SERVER, "--stdio", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.documents = {}
        self.settings = {}  # the answer to `workspace/configuration`
        self.folder_settings = {}  # by `scopeUri`; these take the place of `settings`
        self.received = []  # the server's requests and notifications, and unclaimed replies
        self.encoding = "utf-16"
        self._inbox = queue.Queue()
        self._last_id = 0
        self._reading = threading.Lock()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        if initialize:
            params = {
                "rootUri": root and Path(root).as_uri(),
                "capabilities": CAPABILITIES if capabilities is None else capabilities,
                "initializationOptions": options,
            }
            self.server_capabilities = self.request("initialize", params)["capabilities"]
            self.encoding = self.server_capabilities.get("positionEncoding", "utf-16")
            self.notify("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        """Ends the server's input, and returns its exit status."""
        try:
            self.process.stdin.close()
            status = self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self._reader.join()
            self.process.stdout.close()
        assert status in (0, 1), f"the server crashed with status {status}"
        return status

    def not_reading(self):
        """A context in which the server's output piles up."""
        return self._reading

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, **message):
        self.write(frame(json.dumps({"jsonrpc": "2.0", **message}).encode()))

    def notify(self, method, params=None):
        self.send(method=method, params=params)

    def request(self, method, params=None):
        """Returns the result, or raises RpcError."""
        self._last_id += 1
        self.send(id=self._last_id, method=method, params=params)
        reply = self.reply_to(self._last_id)
        if "error" in reply:
            raise RpcError(reply["error"])
        return reply["result"]

    def execute(self, command, argument):
        return self.request(
            "workspace/executeCommand", {"command": command, "arguments": [argument]}
        )

    def reply_to(self, request_id):
        return self.take(lambda m: "method" not in m and m["id"] == request_id)

    def take(self, wanted):
        """Removes and returns the first message that is `wanted`, waiting for it if need be."""
        while True:
            for index, message in enumerate(self.received):
                if wanted(message):
                    return self.received.pop(index)
            message = self._inbox.get(timeout=PATIENCE)
            assert message is not None, "the server closed its output"
            self._handle(message)
            self.received.append(message)

    def open(self, text, uri=None):
        """Opens a document. A `$0` in the text marks the cursor, and is taken out."""
        document = Document(self, uri or f"untitled:{len(self.documents)}.pbtxt", text)
        self.documents[document.uri] = document
        item = {"uri": document.uri, "languageId": "pbtxt", "version": 1, "text": document.text}
        self.notify("textDocument/didOpen", {"textDocument": item})
        return document

    def apply(self, workspace_edit):
        for uri, edits in workspace_edit.get("changes", {}).items():
            self.documents[uri].apply(edits)
        for change in workspace_edit.get("documentChanges", []):
            document = self.documents[change["textDocument"]["uri"]]
            assert change["textDocument"]["version"] == document.version
            document.apply(change["edits"])

    def _handle(self, message):
        method = message.get("method")
        # A test answers a question to the user itself.
        if method in (None, "window/showMessageRequest") or "id" not in message:
            return
        result = None
        if method == "workspace/applyEdit":
            self.apply(message["params"]["edit"])
            result = {"applied": True}
        elif method == "workspace/configuration":
            scopes = [item.get("scopeUri") for item in message["params"]["items"]]
            result = [self.folder_settings.get(scope, self.settings) for scope in scopes]
        self.send(id=message["id"], result=result)

    def _read(self):
        output = self.process.stdout
        try:
            while header := output.readline():
                with self._reading:
                    output.readline()
                self._inbox.put(json.loads(output.read(int(header.split(b":")[1])).decode()))
        finally:
            self._inbox.put(None)


class Document:
    """The client's copy of a text. Offsets are indices into `text`."""

    def __init__(self, client, uri, marked_text):
        self.client = client
        self.uri = uri
        self.version = 1
        self.cursor = marked_text.find("$0")
        self.text = marked_text.replace("$0", "", 1)
        self.id = {"uri": uri}

    def request(self, method, **params):
        return self.client.request(method, {"textDocument": self.id, **params})

    def at_cursor(self, method, **params):
        return self.request(method, position=self.position(self.cursor), **params)

    def diagnostics(self):
        """Waits for the next publication about the current version."""
        return self.client.take(
            lambda m: (
                m.get("method") == "textDocument/publishDiagnostics"
                and m["params"]["uri"] == self.uri
                and m["params"].get("version") == self.version
            )
        )["params"]["diagnostics"]

    def replace(self, old, new):
        """Replaces the first `old`, as typing would."""
        self.apply([{"range": self.range_of(old), "newText": new}])

    def apply(self, edits):
        """Applies LSP text edits, and tells the server."""
        spans = [(self._span(edit["range"]), index) for index, edit in enumerate(edits)]
        changes = []
        limit = len(self.text)
        for (begin, end), index in sorted(spans, reverse=True):
            assert end <= limit, "edits overlap"
            limit = begin
            self.text = self.text[:begin] + edits[index]["newText"] + self.text[end:]
            changes.append({"range": edits[index]["range"], "text": edits[index]["newText"]})
        self.version += 1
        self.client.notify(
            "textDocument/didChange",
            {"textDocument": {**self.id, "version": self.version}, "contentChanges": changes},
        )

    def range_of(self, needle):
        begin = self.text.index(needle)
        return {"start": self.position(begin), "end": self.position(begin + len(needle))}

    def text_of(self, lsp_range):
        begin, end = self._span(lsp_range)
        return self.text[begin:end]

    def position(self, offset):
        lines = re.split(r"\r\n|\r|\n", self.text[:offset])
        return {"line": len(lines) - 1, "character": self._width(lines[-1])}

    def offset(self, position):
        starts = [0] + [match.end() for match in re.finditer(r"\r\n|\r|\n", self.text)]
        offset = starts[position["line"]]
        left = position["character"]
        while left > 0:
            left -= self._width(self.text[offset])
            offset += 1
        return offset

    def _span(self, lsp_range):
        return self.offset(lsp_range["start"]), self.offset(lsp_range["end"])

    def _width(self, text):
        if self.client.encoding == "utf-8":
            return len(text.encode())
        return len(text.encode("utf-16-le")) // 2
