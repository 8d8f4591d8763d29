"""The initialisers in `inspect summary`, and the checks of what a SavedModel's loader runs."""

import json
import unittest

from harness import ProgramTest, codes

INT = "value { type: DT_INT64 }"
TYPES = f'attr {{ key: "Tin" {INT} }} attr {{ key: "Tout" {INT} }}'
TABLE = f'op: "HashTableV2" attr {{ key: "key_dtype" {INT} }} attr {{ key: "value_dtype" {INT} }}'
GRAPH = f"""
node {{ name: "word" op: "Placeholder" attr {{ key: "dtype" {INT} }} }}
node {{ name: "words" op: "Placeholder" attr {{ key: "dtype" {INT} }} }}
node {{ name: "table" {TABLE} }}
node {{ name: "unread" {TABLE} }}
node {{ name: "fill" op: "LookupTableImportV2" input: ["table", "words", "words"] {TYPES} }}
node {{ name: "other" op: "LookupTableImportV2" input: ["unread", "words", "words"] {TYPES} }}
node {{ name: "init_all_tables" op: "NoOp" input: ["^fill", "^other"] }}
node {{ name: "id" op: "LookupTableFindV2" input: ["table", "word", "word"] {TYPES} }}
"""
MAIN_OP = (
    'collection_def { key: "saved_model_main_op" value { node_list { value: "init_all_tables" } } }'
)
ASSET = 'asset_file_def { tensor_info { name: "words:0" } filename: "words.txt" }'


def saved_model(*fields):
    return f"""meta_graphs {{
      meta_info_def {{ tags: "serve" }}
      graph_def {{ {GRAPH} }}
      signature_def {{ key: "s" value {{
        inputs {{ key: "word" value {{ name: "word:0" }} }}
        outputs {{ key: "id" value {{ name: "id:0" }} }} }} }}
      {" ".join(fields)}
    }}"""


class Serving(ProgramTest):
    def initializers(self, text):
        summary = self.call("inspect", "summary", "--format=json", "-", stdin=text).stdout
        return json.loads(summary)["initializers"]

    def test_the_summary_lists_the_group_that_fills_what_the_outputs_read(self):
        expected = {
            "name": "init_all_tables",
            "op": "NoOp",
            "fills": {"table": 1},
            "restores": False,
            "run_by_loader": False,
        }
        self.assertEqual(self.initializers(GRAPH), [expected])
        self.assertEqual(
            self.initializers(saved_model(MAIN_OP)), [expected | {"run_by_loader": True}]
        )
        text = self.call("inspect", "summary", "-", stdin=GRAPH).stdout
        self.assertIn("  init_all_tables  NoOp  fills 1 table\n", text)

    def test_the_summary_lists_what_an_initialiser_needs_in_turn(self):
        keys = 'op: "LookupTableFindV2" input: ["unread", "words", "words"]'
        text = GRAPH.replace('["table", "words",', '["table", "keys",').replace(', "^other"', "")
        text += f'node {{ name: "keys" {keys} {TYPES} }}'
        names = [each["name"] for each in self.initializers(text)]
        self.assertEqual(names, ["other", "init_all_tables"])

    def test_the_init_op_may_need_only_assets(self):
        [finding] = self.findings("-", stdin=saved_model(MAIN_OP), status=0)
        self.assertIn('the init op depends on the Placeholder "words"', finding["message"])
        self.assertEqual(self.findings("-", stdin=saved_model(MAIN_OP, ASSET), status=0), [])

    def test_an_editor_follows_a_change_to_the_main_op(self):
        document = self.start().open(saved_model(ASSET))
        self.assertEqual(codes(document.diagnostics()), ["uninitialized-state"])
        document.replace(ASSET, ASSET + MAIN_OP)
        while "uninitialized-state" in (found := codes(document.diagnostics())):
            pass
        self.assertEqual(found, [])
        document.replace(MAIN_OP, "")
        while not (found := codes(document.diagnostics())):
            pass
        self.assertEqual(found, ["uninitialized-state"])


if __name__ == "__main__":
    unittest.main()
