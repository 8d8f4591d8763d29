"""Long requests run on a worker, from snapshots, while the server answers others."""

import random
import unittest

from lsp_client import Client

CANCELLED = -32800
GRAPH = """node { name: "b" op: "NoOp" input: "^a" }
node { name: "$0a" op: "NoOp" }
"""
# Sorting this takes the worker far longer than the server needs for a few small messages.
LARGE = "".join(
    f'node {{ name: "n{i}" op: "NoOp" input: "^n{i + 1}" }}\n' for i in range(30_000)
) + GRAPH.replace('"b"', '"n30000"')


def names(symbols):
    return [symbol["name"] for symbol in symbols]


def sort(document, **more):
    return {"command": "graphdef.edit.sort", "arguments": [{"textDocument": document.id}], **more}


def is_edit(message):
    return message.get("method") == "workspace/applyEdit"


class LongRequestsTest(unittest.TestCase):
    def test_a_hover_overtakes_a_refactor(self):
        with Client() as client:
            large, small = client.open(LARGE), client.open(GRAPH)
            client.send(id="sort", method="workspace/executeCommand", params=sort(large))
            self.assertIsNotNone(small.at_cursor("textDocument/hover"))
            self.assertFalse([m for m in client.received if m.get("id") == "sort"])
            client.notify("$/cancelRequest", {"id": "sort"})

    def test_a_cancelled_refactor_has_one_reply_ends_its_progress_and_edits_nothing(self):
        with Client() as client:
            large, small = client.open(LARGE), client.open(GRAPH)
            params = sort(large, workDoneToken="t")
            client.send(id="sort", method="workspace/executeCommand", params=params)
            begin = client.take(lambda m: m.get("method") == "$/progress")["params"]
            self.assertEqual((begin["token"], begin["value"]["kind"]), ("t", "begin"))
            client.notify("$/cancelRequest", {"id": "sort"})
            self.assertEqual(client.reply_to("sort")["error"]["code"], CANCELLED)
            small.request("textDocument/documentSymbol")  # The worker takes requests in order.
            later = [m for m in client.received if "diagnostics" not in m.get("params", {})]
            self.assertEqual([m["params"]["value"] for m in later], [{"kind": "end"}])

    def test_a_refactor_of_text_that_has_since_changed_is_not_applied(self):
        with Client() as client:
            large = client.open(LARGE)
            client.send(id="sort", method="workspace/executeCommand", params=sort(large))
            start = {"line": 0, "character": 0}
            change = {"range": {"start": start, "end": start}, "text": "# typed\n"}
            client.notify(
                "textDocument/didChange",
                {"textDocument": {**large.id, "version": 2}, "contentChanges": [change]},
            )
            self.assertIn("the text changed", client.reply_to("sort")["error"]["message"])
            self.assertFalse(list(filter(is_edit, client.received)))

    def test_an_answer_is_about_the_text_at_the_time_of_the_request(self):
        with Client() as client:
            document = client.open(GRAPH)
            params = {"textDocument": document.id}
            client.send(id="before", method="textDocument/documentSymbol", params=params)
            document.replace('"b"', '"c"')
            self.assertEqual(names(document.request("textDocument/documentSymbol")), ["c", "a"])
            self.assertEqual(names(client.reply_to("before")["result"]), ["b", "a"])

    def test_the_workers_copy_follows_every_way_in_which_a_text_changes(self):
        chance = random.Random(1)
        with Client() as client:
            other = client.open(GRAPH)
            document, name = client.open(GRAPH), "b"
            # The longest run is more than a snapshot holds as edits.
            for step, edits in enumerate(
                [1, 3, 1100, 2, *(chance.randrange(4) for _ in range(30))]
            ):
                for edit in range(edits):
                    old, name = name, f"b{step}_{edit}"
                    document.replace(f'"{old}"', f'"{name}"')
                action = chance.randrange(5) if step > 3 else None
                if action == 0:
                    client.notify("textDocument/didClose", {"textDocument": document.id})
                    document = client.open(document.text, document.uri)
                elif action == 1:
                    settings = {"graphdef": {"device": chance.choice(["cpu", "gpu"])}}
                    client.notify("workspace/didChangeConfiguration", {"settings": settings})
                elif action == 2:
                    other.request("textDocument/documentSymbol")
                    continue
                self.assertEqual(
                    names(document.request("textDocument/documentSymbol")), [name, "a"]
                )

    def test_shutdown_and_the_end_of_input_wait_for_the_replies(self):
        for shut_down in (True, False):
            with self.subTest(shut_down), Client() as client:
                params = {"textDocument": client.open(LARGE).id}
                client.send(id="folds", method="textDocument/foldingRange", params=params)
                if shut_down:
                    client.request("shutdown")
                else:
                    client.process.stdin.close()
                self.assertIn("result", client.reply_to("folds"))


if __name__ == "__main__":
    unittest.main()
