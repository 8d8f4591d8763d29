"""What the end-to-end tests share: small graphs, and ways to run the program."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from lsp_client import PATIENCE, ROOT, SERVER, Client, RpcError

CLEAN = 'node {\n  name: "start"\n  op: "NoOp"\n}\n'
BROKEN = CLEAN + 'node {\n  name: "end"\n  op: "NoOp"\n  input: "^strat"\n}\n'
FUNCTIONS = (ROOT / "examples" / "functions.pbtxt").read_text()


def codes(diagnostics):
    return [item.get("code") for item in diagnostics]


def body(**message):
    return json.dumps({"jsonrpc": "2.0", **message}).encode()


def notified(client, method, **expected):
    def wanted(message):
        return message.get("method") == method and expected.items() <= message["params"].items()

    return client.take(wanted)["params"]


class ProgramTest(unittest.TestCase):
    """Runs commands in a folder of its own, and starts servers."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def call(self, *arguments, status=0, stdin="", **options):
        done = subprocess.run(
            [SERVER, *arguments],
            cwd=self.folder,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
            check=False,
            **options,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def findings(self, *arguments, status=1, stdin=""):
        done = self.call("lint", "--format=json", *arguments, status=status, stdin=stdin)
        return json.loads(done.stdout)

    def codes(self, *arguments, status=1):
        return [finding["code"] for finding in self.findings(*arguments, status=status)]

    def binary(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        self.call("convert", "--to=binary", "-", name, stdin=text)
        return self.folder / name

    def start(self, *args, **kwargs):
        client = Client(*args, **kwargs)
        self.addCleanup(client.close)
        return client

    def assert_refused(self, code, call, *args, **kwargs):
        with self.assertRaises(RpcError) as caught:
            call(*args, **kwargs)
        self.assertEqual(caught.exception.code, code)
