"""The limits in docs/limits.md, and files that would cost `lint` hours or gigabytes."""

import collections
import json
import os
import resource
import unittest

from capped import CappedTest
from graph_text import T, X, attr, body_node, function, library, node, repeat
from harness import ProgramTest
from lsp_client import Client

# Work that is quadratic in this many items takes minutes.
WIDE = 100_000
UNARY = 'input_arg { name: "a" type: DT_FLOAT } output_arg { name: "b" type: DT_FLOAT }'


def outputs(count):
    return repeat(count, lambda i: f'output_arg {{ name: "b{i}" type: DT_FLOAT }}\n')


def returns(count):
    return repeat(count, lambda i: f'ret {{ key: "b{i}" value: "a" }}\n')


def wide_function(count):
    return function("f", 'input_arg { name: "a" type: DT_FLOAT }' + outputs(count), returns(count))


def branching_functions(depth, padding=""):
    """Each calls the next twice, with another of its type attrs changed: 2^depth variants."""
    signature = repeat(depth, lambda j: f'attr {{ name: "T{j}" type: "type" }} ')

    def call(level, dtype):
        def binding(j):
            return attr(f"T{j}", f"type: {dtype}" if j == level else f'placeholder: "T{j}"')

        return body_node(dtype, f"f{level + 1}", rest=repeat(depth, binding))

    def level(i):
        calls = call(i, "DT_INT32") + call(i, "DT_HALF") if i + 1 < depth else ""
        return function(f"f{i}", signature, calls + padding)

    first = node("call", "f0", rest=repeat(depth, lambda j: attr(f"T{j}", "type: DT_FLOAT")))
    return first + library(repeat(depth, level))


def doubling_functions(key):
    """Each hands the next a func value that holds its own twice."""
    own = f'placeholder: "{key}"'
    twice = attr(key, f'func {{ name: "g" {attr("l", own)}{attr("r", own)} }}')
    signature = f'attr {{ name: "{key}" type: "func" }}'
    levels = repeat(
        60, lambda i: function(f"f{i}", signature, body_node("c", f"f{i + 1}", [], twice))
    )
    first = node("call", "f0", rest=attr(key, 'func { name: "g" }'))
    return first + library(function("g"), levels, function("f60", signature))


class LimitsTest(CappedTest):
    def lint(self, text, status):
        return self.findings("-", stdin=text, status=status)

    def counts(self, text, status):
        return collections.Counter(finding["code"] for finding in self.lint(text, status))

    def notices(self, text):
        findings = self.lint(text, 0)
        self.assertEqual({finding["severity"] for finding in findings}, {"info"})
        return [finding["message"] for finding in findings]

    def notice(self, text, code):
        [finding] = self.lint(text, 0)
        self.assertEqual((finding["code"], finding["severity"]), (code, "info"))
        return finding


class Garbage(LimitsTest):
    def test_a_million_brackets(self):
        [finding] = self.lint("a: " + "[" * 1_000_000, 1)
        self.assertEqual((finding["code"], finding["column"]), ("syntax", 5))

    def test_brackets_after_a_broken_field_are_the_same_mistake(self):
        self.assertEqual(self.counts("a: [[[[\nb: 1\nc 2\n", 1), {"syntax": 2})

    def test_repeated_garbage_is_one_finding_and_the_nodes_after_it_are_checked(self):
        for unit in ("[", "[a]:1 ", "a:1 ", "a{}", "node:1 ", "node[1]", "library{]}", "node{a}"):
            with self.subTest(unit):
                text = X + unit * 2000 + "\n" + node("y", "Neg", ["x"], T) + node("z", "Gone")
                _, last = self.lint(text, 1)
                self.assertEqual((last["code"], last["node"]), ("unknown-op", "z"))

    def test_the_finding_says_how_much_is_skipped(self):
        [finding] = self.lint(X + "bad: 1\n" * 100, 1)
        self.assertIn("the next 693 bytes are full of errors too", finding["message"])

    def test_many_damaged_nodes_are_not_garbage(self):
        text = repeat(50, lambda i: f'node{{name:"{i}" op"NoOp"}}')
        self.assertEqual(self.counts(text, 1), {"syntax": 50})

    def test_an_error_among_many_warnings_is_kept(self):
        warning = "#\ra\n"
        findings = self.lint("a {" + warning * 70 + "b: 1x\n" + warning * 2 + "}", 1)
        self.assertIn("1x is not a number", [finding["message"] for finding in findings])


def split(parts):
    def constant(name, shape):
        value = attr("value", f"tensor {{ dtype: DT_INT32 tensor_shape {{ {shape} }} }}")
        return node(name, "Const", rest=attr("dtype", "type: DT_INT32") + value)

    shape = attr("shape", "shape { dim { size: 0 } }")
    attrs = T + attr("Tlen", "type: DT_INT32") + attr("num_split", f"i: {parts}")
    return (
        node("x", "Placeholder", rest=attr("dtype", "type: DT_FLOAT") + shape)
        + constant("sizes", f"dim {{ size: {parts} }}")
        + constant("axis", "")
        + node("parts", "SplitV", ["x", "sizes", "axis"], attrs)
    )


def shaped(name, size):
    shape = attr("shape", f"shape {{ dim {{ size: {size} }} }}")
    return node(name, "Placeholder", rest=attr("dtype", "type: DT_FLOAT") + shape)


class Notices(LimitsTest):
    def test_a_split_into_many_parts(self):
        self.assertEqual(self.lint(split(256), 0), [])
        self.assertEqual(self.notice(split(257), "shape-mismatch")["node"], "parts")

    def test_a_notice_stays_an_info_and_goes_with_its_rule(self):
        graph = self.write("g.pbtxt", split(257))
        for level, expected in [("error", ["info"]), ("off", [])]:
            self.write("graphdef-ls.toml", f'[severity]\nshape-mismatch = "{level}"\n')
            self.assertEqual([f["severity"] for f in self.findings(graph, status=0)], expected)

    def test_calls_with_many_different_shapes(self):
        body = repeat(1000, lambda i: body_node(f"n{i}", "Neg", ["a"], T))
        text = repeat(100, lambda i: shaped(f"x{i}", i) + node(f"c{i}", "f", [f"x{i}"]))
        text += library(function("f", UNARY, body + 'ret { key: "b" value: "a" }'))
        self.assertIn("would take too long", self.notice(text, "shape-mismatch")["message"])

    def test_a_loop_that_hands_a_shape_on_through_many_variables(self):
        def loop(count):
            signature = repeat(count, lambda i: f'input_arg {{ name: "a{i}" type: DT_FLOAT }}')
            shifted = repeat(count, lambda i: f'ret {{ key: "b{i}" value: "a{max(i - 1, 0)}" }}')
            attrs = attr("T", f"list {{ {'type: DT_FLOAT ' * count}}}")
            attrs += attr("body", 'func { name: "f" }') + attr("cond", 'func { name: "g" }')
            return node("loop", "While", ["x"] + ["y"] * (count - 1), attrs) + library(
                function("f", signature + outputs(count), shifted),
                function("g", signature + outputs(1), 'ret { key: "b0" value: "a0" }'),
            )

        def merges(count):
            def variable(i):
                return node(
                    f"m{i}", "Merge", ["y" if i else "x", f"n{i}"], T + attr("N", "i: 2")
                ) + node(f"n{i}", "NextIteration", [f"m{max(i - 1, 0)}"], T)

            return repeat(count, variable)

        inputs = shaped("x", 1) + shaped("y", 2)
        for make in (loop, merges):
            self.assertEqual(self.lint(inputs + make(3), 0), [])
            notice = self.notice(inputs + make(10), "shape-mismatch")
            self.assertIn("still change after 6 iterations", notice["message"])

    def test_a_wide_generic_function_called_from_a_generic_body(self):
        generic = 'attr { name: "T" type: "type" }'
        arguments = repeat(300, lambda i: f'input_arg {{ name: "a{i}" type_attr: "T" }} ')
        call = body_node("c", "wide", ["a"] * 300, attr("T", 'placeholder: "T"'))
        outer = function("f", 'input_arg { name: "a" type_attr: "T" }' + generic, call)
        text = X + node("y", "f", ["x"], T) + library(outer, function("wide", arguments + generic))
        self.assertIn("more than 256 arguments", self.notice(text, "function-call")["message"])

    def test_a_node_with_many_problems(self):
        findings = self.lint(node("a", rest="bad: 1 " * 500), 1)
        [notice] = [finding for finding in findings if finding["severity"] == "info"]
        self.assertIn("reported once these are fixed", notice["message"])

    def test_a_summary_of_a_node_with_many_outputs(self):
        text = X + node("parts", "Unpack", ["x"], T + attr("num", "i: 101"))
        self.assertIn("only the first 100", self.run_on(text, "inspect summary").stderr)

    def test_names_that_locate_does_not_look_up(self):
        graph = self.write("g.pbtxt", X)
        for name, reason in [("a" * 2001, "not looked up"), ("a/" * 40 + "x", "were not tried")]:
            result = self.call("locate", graph, stdin=f"{{{{node {name}}}}}", status=1)
            self.assertIn(reason, result.stderr)

    def test_unneeded_nodes_that_an_editor_does_not_fade(self):
        nodes = repeat(250, lambda i: node(f"a{i}") + node(f"spare{i}"))
        nodes += node("train", "NoOp", [f"^a{i}" for i in range(250)])
        fetch = 'collection_def { key: "train_op" value { node_list { value: "train" } } }'
        with Client() as client:
            document = client.open(f"graph_def {{ {nodes} }} {fetch}")
            while not (diagnostics := document.diagnostics()):
                pass
        self.assertIn("not faded from here on (50 more)", diagnostics[-1]["message"])

    def test_an_editor_is_told_once_of_a_truncated_answer(self):
        calls = repeat(5001, lambda i: node(f"c{i}", "f"))
        with Client() as client:
            document = client.open(calls + library(function("$0f")))
            [item] = document.at_cursor("textDocument/prepareCallHierarchy")
            for _ in range(2):
                client.request("callHierarchy/incomingCalls", {"item": item})
            [told] = [m for m in client.received if m.get("method") == "window/showMessage"]
        self.assertIn("only 5000 calls", told["params"]["message"])


class Refusals(LimitsTest):
    def test_a_file_over_2_gib_is_refused_unread_and_the_others_are_checked(self):
        os.truncate(self.write("huge.pbtxt", ""), 2 << 30)
        self.write("small.pbtxt", node("a", "Gone"))
        result = self.call("lint", ".", status=2)
        self.assertRegex(result.stderr, "huge.pbtxt.*2 GiB")
        self.assertIn("[unknown-op]", result.stdout)

    def test_nesting(self):
        def nested(depth):
            inner = "args { " * (depth - 2) + "}" * (depth - 2)
            return node("a", "NoOp", rest=f"experimental_type {{ {inner} }}")

        self.assertEqual(self.lint(nested(200), 0), [])
        for depth in (201, 1_000_000):
            [finding] = self.lint(nested(depth), 1)
            self.assertIn("nested more than 200 deep", finding["message"])

    def test_functions_that_instantiate_one_another_exponentially(self):
        many = repeat(500, lambda _: 'func { name: "f29" ' + attr("T0", 'placeholder: "T0"') + "}")
        for padding in ("", body_node("z", "NoOp", rest=attr("_many", f"list {{ {many} }}"))):
            findings = self.lint(branching_functions(30, padding), 0)
            [finding] = [each for each in findings if each["code"] != "shape-mismatch"]
            self.assertEqual((finding["code"], finding["severity"]), ("function-call", "info"))
            self.assertIn("too many ways", finding["message"])
        self.assertEqual(self.lint(branching_functions(10), 0), [])

    def test_a_function_of_too_many_attrs(self):
        declared = 'attr {{ name: "a{}" type: "int" default_value {{ i: 1 }} }}\n'.format
        calls = repeat(20_000, lambda i: node(f"c{i}", "f", rest=attr("_n", f"i: {i}")))
        [finding] = self.lint(calls + library(function("f", repeat(20_000, declared))), 0)
        self.assertIn("more than 1000 attrs", finding["message"])

    def test_a_function_of_too_many_list_arguments(self):
        argument = 'input_arg {{ name: "a{}" type: DT_FLOAT number_attr: "N" }}\n'.format
        signature = 'attr { name: "N" type: "int" }' + repeat(40_000, argument)
        callee = f'func {{ name: "f" {attr("N", "i: 1")} }}'
        attrs = attr("Tcond", "type: DT_FLOAT") + attr("Tin", "list {}") + attr("Tout", "list {}")
        attrs += attr("then_branch", callee) + attr("else_branch", callee)
        calls = repeat(40_000, lambda i: node(f"c{i}", "If", ["x"], attrs))
        [finding] = self.lint(X + calls + library(function("f", signature)), 0)
        self.assertIn("more than 1000 list arguments", finding["message"])

    def test_a_pattern_that_backtracks(self):
        sources = repeat(60, lambda i: node(f"n{i}", "NoOp"))
        text = sources + node("all", "NoOp", [f"^n{i}" for i in range(60)])
        captures = [f"{name}@_" for name in "abcdefgh"]
        pattern = "NoOp^(..., " + ", ..., ".join(captures * 2) + ", ...)"
        self.assertIn(
            "stopped early", self.call("query", pattern, "-", stdin=text, status=2).stderr
        )

        rule = f'[[rule]]\ncode = "mine"\nmessage = "m"\npattern = "{pattern}"\n'
        self.write("graphdef-ls.toml", rule)
        [finding] = self.findings(self.write("g.pbtxt", text), status=0)
        self.assertIn("this rule could not be checked", finding["message"])

    def test_a_pattern_of_too_many_parts(self):
        for pattern in ("Neg(" * 20_000, "!" * 100_000 + "_", "(" * 100_000):
            self.assertIn("bad pattern", self.call("query", pattern, "-", stdin=X, status=2).stderr)


class ClaimedCounts(LimitsTest):
    def test_two_billion_inputs(self):
        [finding] = self.lint(X + node("y", "AddN", ["x"], T + attr("N", "i: 2000000000")), 1)
        self.assertIn("takes 2000000000 data inputs", finding["message"])

    def test_two_billion_outputs(self):
        text = X + node("parts", "Unpack", ["x"], T + attr("num", "i: 2000000000"))
        text += node("last", "Neg", ["parts:1999999999"], T)
        [finding] = self.lint(text + node("past", "Neg", ["parts:2000000000"], T), 1)
        self.assertEqual((finding["code"], finding["node"]), ("output-index", "past"))

    def test_a_constant_of_a_quadrillion_elements(self):
        shape = "tensor_shape { dim { size: 1000000000000000 } }"
        value = attr("value", f"tensor {{ dtype: DT_FLOAT {shape} float_val: 1 }}")
        text = node("c", "Const", rest=attr("dtype", "type: DT_FLOAT") + value)
        tensors = self.run_on(text + node("y", "Neg", ["c"], T), "inspect tensors --format json")
        self.assertEqual(json.loads(tensors.stdout)["y:0"]["shape"], [10**15])

    def test_a_long_list_with_many_users(self):
        body = body_node("parts", "Unpack", ["a"], T + attr("num", "i: 60000")) + repeat(
            WIDE, lambda i: body_node(f"n{i}", "AddN", ["parts:output"], T + attr("N", "i: 60000"))
        )
        text = library(function("f", 'input_arg { name: "a" type: DT_FLOAT }', body))
        self.assertIn("more than 1024 inputs", self.notice(text, "type-mismatch")["message"])

    def test_a_list_too_long_to_expand_is_not_taken_for_an_empty_one(self):
        body = body_node("parts", "Unpack", ["a"], T + attr("num", "i: 1025"))
        body += body_node("sum", "AddN", ["parts:output"], T + attr("N", "i: 1025"))
        text = library(function("f", 'input_arg { name: "a" type: DT_FLOAT }', body))
        self.assertIn("{{node sum}}", self.run_on(text, "query AddN").stdout)
        result = self.run_on(text, "query AddN()")
        self.assertEqual(result.stdout, "")
        self.assertIn('more than 1024 inputs, such as "sum"', result.stderr)

    def test_a_func_value_that_doubles_at_each_call(self):
        for key in ("h", "_h"):
            messages = self.notices(doubling_functions(key))
            self.assertEqual(sum("more than 4096 bytes" in each for each in messages), 1)

    def test_functions_that_each_call_the_next_twice(self):
        def level(i):
            calls = body_node("c", f"f{i + 1}", ["a"]) + body_node("d", f"f{i + 1}", ["c:b:0"])
            return function(f"f{i}", UNARY, calls + 'ret { key: "b" value: "d:b:0" }')

        last = function("f60", UNARY, 'ret { key: "b" value: "a" }')
        text = X + node("call", "f0", ["x"]) + library(repeat(60, level), last)
        self.assertIn("more than 24 deep", self.notice(text, "shape-mismatch")["message"])

    def test_many_objects_that_share_many_captures(self):
        count = 20_000
        captures = f'concrete_functions {{ key: "f" value {{ bound_inputs: {[0] * count} }} }}'
        users = 'nodes { function { concrete_functions: "f" } }\n' * count
        text = f"graph_def {{ {library(function('f'))} }} object_graph_def {{ nodes {{ }}"
        notice = self.notice(f"{text} {users} {captures} }}", "object-cycle")
        self.assertIn("captures of 19987 objects are not checked", notice["message"])


class LargeGraphs(LimitsTest):
    def test_a_chain_of_a_million_nodes_from_its_end(self):
        length = 1_000_000
        chain = repeat(length, lambda i: node(f"n{i}", "Neg", [f"n{i + 1}"], T))
        source = node(f"n{length}", "Placeholder", rest=attr("dtype", "type: DT_FLOAT"))
        self.assertEqual(self.counts(chain + source, 0), {})
        [finding] = self.lint(chain + node(f"n{length}", "Neg", ["n0"], T), 1)
        self.assertIn("(999989 more)", finding["message"])

    def test_a_chain_of_functions(self):
        def link(i):
            body = body_node("c", f"f{(i + 1) % WIDE}", ["a"]) + 'ret { key: "b" value: "c:b:0" }'
            return function(f"f{i}", UNARY, body)

        text = X + node("call", "f0", ["x"]) + library(repeat(WIDE, link))
        self.assertEqual(self.counts(text, 1), {"function-call": 1})

    def test_a_fault_in_each_part_of_one_node_or_signature(self):
        attrs = repeat(WIDE, lambda i: attr(f"k{i}", "i: 1"))
        branches = repeat(WIDE, lambda i: f'func {{ name: "f{i}" }}\n')
        lists = attr("Tin", "list { }") + attr("Tout", "list { }")
        case = node("i", "Placeholder", rest=attr("dtype", "type: DT_INT32")) + node(
            "case", "Case", ["i"], lists + attr("branches", f"list {{ {branches} }}")
        )
        misspelt = repeat(WIDE, lambda i: f"# graphdef-ls: ignore-file[a{i}]\n")
        for code, status, text in [
            ("invalid-suppression", 0, misspelt + X),
            ("unknown-attr", 0, node("a", "NoOp", rest=attrs)),
            ("unknown-function", 1, case),
            ("output-index", 1, X + node("y", "AddN", ["x:3"] * WIDE, T + attr("N", f"i: {WIDE}"))),
            ("invalid-signature", 1, library(function("f", 'input_arg { name: "a" }\n' * WIDE))),
            ("function-return", 1, library(function("f", outputs(WIDE)))),
        ]:
            with self.subTest(code):
                self.assertEqual(self.counts(text, status), {code: WIDE})

    def test_wide_but_sound(self):
        users = repeat(WIDE, lambda i: body_node(f"u{i}", "Neg", [f"c:b{i}:0"], T))
        caller = function(
            "g", UNARY, f'{body_node("c", "f", ["a"])}{users} ret {{ key: "b" value: "a" }}'
        )
        calls = repeat(20_000, lambda i: node(f"c{i}", "f", ["x"], attr("_n", f"i: {i}")))
        loop = node("m", "Merge", ["n"] * WIDE + ["x"], T + attr("N", f"i: {WIDE + 1}"))
        ignored = repeat(
            WIDE,
            lambda i: (
                "# graphdef-ls: ignore-file[cycle]\n# graphdef-ls: ignore\n" + node(f"n{i}", "Gone")
            ),
        )
        for name, text in [
            ("outputs by name", library(wide_function(WIDE), caller)),
            ("back edges", X + loop + node("n", "NextIteration", ["m"], T)),
            ("suppressions", ignored),
        ]:
            with self.subTest(name):
                self.assertEqual(self.counts(text, 0), {})
        notice = self.notice(X + calls + library(wide_function(20_000)), "shape-mismatch")
        self.assertIn("would take too long", notice["message"])

    def test_many_calls_that_expect_too_little_from_a_wide_function(self):
        types = attr("Tin", "list { type: DT_FLOAT }") + attr("Tout", "list { type: DT_FLOAT }")
        call = types + attr("f", 'func { name: "f" }')
        calls = repeat(100_000, lambda i: node(f"c{i}", "PartitionedCall", ["x"], call))
        counts = self.counts(X + calls + library(wide_function(100_000)), 1)
        self.assertEqual(counts["function-call"], 100_000)

    def test_the_calls_of_a_wide_function_are_still_checked(self):
        text = node("i", "Placeholder", rest=attr("dtype", "type: DT_INT32"))
        text += node("call", "f", ["i"]) + node("past", "Neg", ["call:300"], T)
        self.assertEqual(
            self.counts(text + library(wide_function(300)), 1),
            {"type-mismatch": 1, "output-index": 1},
        )

    def test_a_wide_generic_function_is_bound(self):
        arguments = repeat(300, lambda i: f'input_arg {{ name: "a{i}" type_attr: "T" }} ')
        text = X + node("call", "f", ["x"] * 300, attr("T", "type: DT_INT32"))
        text += library(function("f", arguments + 'attr { name: "T" type: "type" }'))
        self.assertEqual(self.counts(text, 1), {"type-mismatch": 1})
        body = self.run_on(text, "inspect function f --body --attr T=DT_HALF").stdout
        self.assertEqual(body.count("DT_HALF"), 300)

    def test_a_long_name_with_many_findings(self):
        text = node("a" * 1_000_000, "NoOp", [f"^n{i}" for i in range(2000)])
        findings = self.lint(text, 1)
        self.assertEqual([len(finding["node"]) for finding in findings], [4096] * 2000)


class ThreadLimitTest(ProgramTest):
    def test_the_work_is_done_when_only_some_threads_can_be_started(self):
        def leave_room_for_one_thread():
            resource.setrlimit(resource.RLIMIT_STACK, (1000 << 20, 1000 << 20))
            resource.setrlimit(resource.RLIMIT_AS, (1700 << 20, 1700 << 20))

        text = repeat(WIDE, lambda i: node(f"n{i}", "NoOp")) + node("last", "NoSuchOp")
        options = {"stdin": text, "status": 1, "preexec_fn": leave_room_for_one_thread}
        self.assertIn("unknown-op", self.call("lint", "-j", "4", "-", **options).stdout)


if __name__ == "__main__":
    unittest.main()
