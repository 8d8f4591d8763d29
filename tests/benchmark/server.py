"""A client of the language server over stdio. JSON encoding and decoding are not timed."""

import json
import os
import re
import select
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .commands import BenchmarkError

URI = "untitled:benchmark.pbtxt"  # not in a folder, so no config file applies
_PATIENCE_SECONDS = 300
_CAPABILITIES = {
    "workspace": {"applyEdit": True},
    "textDocument": {
        "publishDiagnostics": {"relatedInformation": True, "tagSupport": {"valueSet": [1, 2]}},
        "hover": {"contentFormat": ["markdown"]},
        "completion": {"completionItem": {"snippetSupport": True}},
    },
}


def _frame(**message: Any) -> bytes:
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def _number(key: str, value: int) -> re.Pattern[bytes]:
    return re.compile(rb'"%s":\s*%d\b' % (key.encode(), value))


def _is_reply_to(request: int) -> Callable[[bytes], bool]:
    """The server's own requests have ids too, but a method follows them."""
    reply = re.compile(rb'"id":%d,"jsonrpc":"2.0"(?!,"method")' % request)
    return lambda body: reply.search(body) is not None


class Server:
    """Each action returns the seconds from the first byte sent to the last byte of the reply."""

    def __init__(self, binary: Path) -> None:
        self._process = subprocess.Popen(
            [binary, "--stdio"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self._unread = bytearray()
        self._last_id = 0
        self._version = 0

    def __enter__(self) -> "Server":
        self.request("initialize", {"capabilities": _CAPABILITIES})
        self._input.write(_frame(method="initialized", params={}))
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()

    def request(self, method: str, params: dict[str, Any]) -> tuple[float, Any]:
        self._last_id += 1
        frame = _frame(id=self._last_id, method=method, params=params)
        seconds, reply = self._exchange(frame, _is_reply_to(self._last_id))
        if "error" in reply:
            raise BenchmarkError(f"{method} failed: {reply['error']}")
        return seconds, reply["result"]

    def start(self, method: str, params: dict[str, Any]) -> int:
        """Sends a request without waiting for its reply. Returns its id."""
        self._last_id += 1
        self._input.write(_frame(id=self._last_id, method=method, params=params))
        self._input.flush()
        return self._last_id

    def cancel(self, request: int) -> tuple[float, Any]:
        """Cancels a request, and returns the whole reply to it."""
        frame = _frame(method="$/cancelRequest", params={"id": request})
        return self._exchange(frame, _is_reply_to(request))

    def open(self, text: str) -> float:
        self._version += 1
        item = {"uri": URI, "languageId": "pbtxt", "version": self._version, "text": text}
        frame = _frame(method="textDocument/didOpen", params={"textDocument": item})
        return self._await_diagnostics(frame, lambda _: True)

    def edit(
        self, line: int, columns: tuple[int, int], text: str, code: str, shown: bool | None
    ) -> float:
        """Edits the text, then waits until a diagnostic with `code` is `shown`, or is gone.

        If `shown` is None, any diagnostics of the new text will do.
        """
        self._version += 1
        start, end = ({"line": line, "character": column} for column in columns)
        params = {
            "textDocument": {"uri": URI, "version": self._version},
            "contentChanges": [{"range": {"start": start, "end": end}, "text": text}],
        }
        has_code = re.compile(rb'"code":\s*"%s"' % code.encode())
        frame = _frame(method="textDocument/didChange", params=params)
        return self._await_diagnostics(
            frame, lambda body: shown in (None, bool(has_code.search(body)))
        )

    def wait_until_idle(self) -> None:
        """Returns once the server has used no processor time for a while."""
        before = None
        while (ticks := self._proc("stat").rpartition(")")[2].split()[11:13]) != before:
            before = ticks
            time.sleep(0.1)
            while select.select([self._output], [], [], 0)[0]:
                self._read_more()

    def resident_bytes(self) -> int:
        return int(self._proc("statm").split()[1]) * os.sysconf("SC_PAGE_SIZE")

    def _proc(self, name: str) -> str:
        return Path(f"/proc/{self._process.pid}/{name}").read_text()

    def _await_diagnostics(self, frame: bytes, wanted: Callable[[bytes], bool]) -> float:
        current = _number("version", self._version)
        return self._exchange(frame, lambda body: bool(current.search(body)) and wanted(body))[0]

    def _exchange(self, frame: bytes, is_answer: Callable[[bytes], bool]) -> tuple[float, Any]:
        start = time.perf_counter()
        self._input.write(frame)
        self._input.flush()
        while True:
            body = self._next_body()
            seconds = time.perf_counter() - start
            if is_answer(body):
                return seconds, json.loads(body)

    def _next_body(self) -> bytes:
        while (end_of_header := self._unread.find(b"\r\n\r\n")) < 0:
            self._read_more()
        start = end_of_header + 4
        end = start + int(self._unread[:end_of_header].removeprefix(b"Content-Length:"))
        while len(self._unread) < end:
            self._read_more()
        body = bytes(self._unread[start:end])
        del self._unread[:end]
        return body

    def _read_more(self) -> None:
        if not select.select([self._output], [], [], _PATIENCE_SECONDS)[0]:
            raise BenchmarkError(f"the expected reply did not arrive in {_PATIENCE_SECONDS} s")
        chunk = os.read(self._output.fileno(), 1 << 16)
        if not chunk:
            raise BenchmarkError(f"the server exited with {self._process.wait()}")
        self._unread += chunk
