"""Completion, symbols, formatting and the other editing features, over stdio."""

import unittest

from lsp_client import Client

MODEL = """\
meta_graphs {
  graph_def {
    # é😀
    node { name: "in/x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
    node {
      experimental_debug_info { original_node_names: "😀" } name: "in/call"
      op: "double"
      input: "in/x"
    }
    library {
      function {
        signature { name: "double" input_arg { name: "a" type: DT_FLOAT } }
        node_def { name: "sum" op: "AddV2" input: "a" input: "a" }
      }
    }
  }
}
"""


class EditingTest(unittest.TestCase):
    def setUp(self):
        self.client = self.enterContext(Client())

    def open_bare(self, text, **text_document):
        return self.enterContext(Client({"textDocument": text_document})).open(text)

    def test_completion_follows_the_edits(self):
        document = self.client.open(MODEL.replace("\n", "\r\n"))
        document.replace('input: "in/x"', 'input: "in/')
        document.cursor = document.text.index('"in/\r') + 4
        (item,) = document.at_cursor("textDocument/completion")["items"]
        self.assertEqual((item["label"], item["detail"]), ("in/x", "float Placeholder"))
        document.apply([item["textEdit"]])
        self.assertEqual(document.text, MODEL.replace("\n", "\r\n"))

    def test_snippets_only_for_clients_that_take_them(self):
        text = 'node { op: "Relu$0" }'
        rich = self.client.open(text).at_cursor("textDocument/completion")["items"][0]
        self.assertEqual(rich["insertTextFormat"], 2)
        self.assertIn('input: "${1:features}"', rich["textEdit"]["newText"])
        bare = self.open_bare(text).at_cursor("textDocument/completion")["items"][0]
        self.assertEqual(bare["textEdit"]["newText"], "Relu")
        self.assertEqual(set(bare), {"label", "kind", "detail", "sortText", "textEdit"})

    def test_long_lists_are_cut_and_keep_their_order(self):
        result = self.client.open('node { op: "$0" }').at_cursor("textDocument/completion")
        self.assertTrue(result["isIncomplete"])
        keys = [item["sortText"] for item in result["items"]]
        self.assertEqual((len(keys), keys), (200, sorted(set(keys))))

    def test_outline_is_nested_or_flat(self):
        document = self.client.open(MODEL)
        scope, function = document.request("textDocument/documentSymbol")
        self.assertEqual([child["name"] for child in scope["children"]], ["in/x", "in/call"])
        self.assertEqual(document.text_of(scope["children"][1]["selectionRange"]), '"in/call"')
        self.assertEqual(function["children"][0]["detail"], "AddV2")
        flat = self.open_bare(MODEL).request("textDocument/documentSymbol")
        self.assertEqual(
            [(symbol["name"], symbol.get("containerName")) for symbol in flat],
            [("in/x", None), ("in/call", None), ("double", None), ("sum", "double")],
        )

    def test_workspace_symbols(self):
        self.client.open('node { name: "other" }')
        document = self.client.open(MODEL)
        (symbol,) = self.client.request("workspace/symbol", {"query": "sum"})
        self.assertEqual(symbol["location"]["uri"], document.uri)
        self.assertEqual(document.text_of(symbol["location"]["range"]), '"sum"')

    def test_call_hierarchy_outlives_an_edit(self):
        document = self.client.open(MODEL.replace('op: "dou', 'op: "dou$0'))
        (item,) = document.at_cursor("textDocument/prepareCallHierarchy")
        document.replace("# é", "\n\n\n\n\n\n# é")
        (call,) = self.client.request("callHierarchy/incomingCalls", {"item": item})
        self.assertEqual(call["fromRanges"], [document.range_of('"double"')])
        (back,) = self.client.request("callHierarchy/outgoingCalls", {"item": call["from"]})
        self.assertEqual((call["from"]["name"], back["to"]["name"]), ("graph", "double"))
        document.replace('name: "double"', 'name: "triple"')
        self.assertEqual(self.client.request("callHierarchy/incomingCalls", {"item": item}), [])

    def test_folding_keeps_to_the_clients_limit(self):
        def lines(document):
            folds = document.request("textDocument/foldingRange")
            return [(fold["startLine"], fold["endLine"]) for fold in folds]

        folds = [(0, 15), (1, 14), (4, 7), (9, 13), (10, 12)]
        self.assertEqual(lines(self.client.open(MODEL)), folds)
        self.assertEqual(lines(self.open_bare(MODEL, foldingRange={"rangeLimit": 2})), folds[:2])

    def test_selection_ranges(self):
        document = self.client.open(MODEL)
        positions = [document.range_of(word)["start"] for word in ("call", "AddV2")]
        call, add = document.request("textDocument/selectionRange", positions=positions)
        self.assertEqual(document.text_of(call["parent"]["range"]), "in/call")
        self.assertEqual(document.text_of(add["parent"]["parent"]["range"]), 'op: "AddV2"')

    def test_semantic_tokens(self):
        document = self.client.open(MODEL)
        legend = self.client.server_capabilities["semanticTokensProvider"]["legend"]

        def decode(result):
            tokens, line, column = [], 0, 0
            for down, right, length, kind, _ in zip(*[iter(result["data"])] * 5, strict=True):
                line, column = line + down, right if down else column + right
                start, end = ({"line": line, "character": column + n} for n in (0, length))
                text = document.text_of({"start": start, "end": end})
                tokens.append((text, legend["tokenTypes"][kind]))
            return tokens

        everything = decode(document.request("textDocument/semanticTokens/full"))
        self.assertIn(("in/call", "variable"), everything)
        part = document.range_of('op: "AddV2" input: "a"')
        self.assertEqual(
            decode(document.request("textDocument/semanticTokens/range", range=part)),
            [("AddV2", "function"), ("a", "parameter")],
        )

    def test_inlay_hints(self):
        document = self.client.open(MODEL)
        written = document.range_of('input: "in/x"')
        before, after = document.request("textDocument/inlayHint", range=written)
        self.assertEqual((before["label"], before["kind"]), ("a:", 2))
        self.assertEqual((after["label"], after["position"]), ("float", written["end"]))

    def test_formatting(self):
        options = {"tabSize": 8, "insertSpaces": False}
        document = self.client.open('node{name:"😀"}\r\nnode{\r\nname:"b"}')
        part = document.range_of("😀")
        document.apply(
            document.request("textDocument/rangeFormatting", range=part, options=options)
        )
        self.assertEqual(document.text, 'node { name: "😀" }\r\nnode{\r\nname:"b"}')
        document.apply(document.request("textDocument/formatting", options=options))
        self.assertEqual(document.text, 'node { name: "😀" }\r\nnode {\r\n  name: "b"\r\n}\r\n')
        self.assertEqual(document.request("textDocument/formatting", options=options), [])


if __name__ == "__main__":
    unittest.main()
