"""Makes one random edit to a random graph, and checks that `diff` tells it exactly once.

The graphs have few ops and many identical towers, and the new one is shuffled and renumbered. So
only structure can pair the nodes. Set GRAPHDEF_ROUNDS to try more graphs.
"""

import copy
import json
import os
import random
import unittest
from collections import Counter
from dataclasses import dataclass, field

from graph_text import T, X, attr, node
from harness import ProgramTest

UNARY, BINARY = ["Sin", "Cos", "LeakyRelu"], ["Mul", "Sub"]
ROUNDS = int(os.environ.get("GRAPHDEF_ROUNDS", "60"))


@dataclass
class Node:
    op: str
    inputs: list = field(default_factory=list)  # indexes of earlier nodes
    value: int = 1
    waits: list = field(default_factory=list)


def random_graph(rng):
    """Node 0 is the input and the last node the output, which depends on all the others."""
    tower = [Node("x")]
    for size in range(1, rng.randint(2, 14)):
        op = rng.choice([*UNARY, *BINARY, "Const"])
        count = 0 if op == "Const" else 1 if op in UNARY else 2
        inputs = [max(0, size - rng.choice([1, 1, 1, 2, 3, 9])) for _ in range(count)]
        tower.append(Node(op, inputs, rng.randint(1, 2)))
    graph, is_stacked = [Node("x")], rng.random() < 0.5
    for _ in range(rng.randint(1, 5)):
        last = len(graph) - 1
        start = last if is_stacked else 0
        graph += [
            Node(n.op, [i + last if i else start for i in n.inputs], n.value) for n in tower[1:]
        ]
    used = {i for each in graph for i in each.inputs}
    return [*graph, Node("AddN", [i for i in range(len(graph)) if i not in used])]


def insert(graph, user, slot, op):
    """Puts a node before one input of `user`."""
    for each in graph:
        each.inputs = [i + (i >= user) for i in each.inputs]
    graph.insert(user, Node(op, [graph[user].inputs[slot]]))
    graph[user + 1].inputs[slot] = user


def edit(graph, rng):
    """Changes the graph, and returns the kind of change, or None if this try does not apply."""
    index = rng.randrange(1, len(graph))
    target, kind = graph[index], rng.choice(["op", "attr", "added", "rewired", "control", "swap"])
    slot = rng.randrange(len(target.inputs)) if target.inputs else None
    if kind == "op" and target.op in UNARY + BINARY:
        target.op = rng.choice(
            [op for op in (UNARY if target.op in UNARY else BINARY) if op != target.op]
        )
    elif kind == "attr" and target.op in ("Const", "LeakyRelu"):
        target.value = 3 - target.value
    elif kind == "added" and slot is not None:
        insert(graph, index, slot, rng.choice(UNARY))
    elif kind == "rewired" and slot is not None:
        uses = sum(each.inputs.count(target.inputs[slot]) for each in graph)
        if uses == 1:
            return None
        target.inputs[slot] = rng.randrange(index)
    elif kind == "control":
        target.waits = [rng.randrange(index)]
    elif kind == "swap" and target.op in BINARY:
        target.inputs.reverse()
    else:
        return None
    return kind


def meaning(graph):
    """Counts the nodes by what they compute. Graphs that differ in this are surely different."""
    terms = []
    for each in graph:
        value = each.value if each.op in ("Const", "LeakyRelu") else None
        terms.append(
            hash((each.op, value, *(tuple(terms[i] for i in e) for e in (each.inputs, each.waits))))
        )
    return Counter(terms)


def render(graph, rng):
    numbers = rng.sample(range(10**6), len(graph))
    names = ["x", *(f"n_{number}" for number in numbers[2:]), "y"]
    lines = [X]
    for name, each in zip(names[1:], graph[1:], strict=True):
        tensor = f"tensor {{ dtype: DT_FLOAT tensor_shape {{}} float_val: {each.value} }}"
        attrs = {
            "Const": attr("dtype", "type: DT_FLOAT") + attr("value", tensor),
            "LeakyRelu": T + attr("alpha", f"f: {each.value}"),
            "AddN": T + attr("N", f"i: {len(each.inputs)}"),
        }
        inputs = [names[i] for i in each.inputs] + [f"^{names[i]}" for i in each.waits]
        lines.append(node(name, each.op, inputs, attrs.get(each.op, T)))
    rng.shuffle(lines)
    return "".join(lines)


class RandomTest(ProgramTest):
    def changes(self, old, new, rng):
        paths = [self.write(name, render(graph, rng)) for name, graph in (("a", old), ("b", new))]
        done = self.call("diff", "--format=json", "--fail-on=none", *paths)
        return [
            each["message"]
            for each in json.loads(done.stdout)["changes"]
            if each["area"] == "graph"
        ]

    def test_the_same_graph_has_no_change_and_an_edit_has_one(self):
        for seed in range(ROUNDS):
            rng = random.Random(seed)
            old = random_graph(rng)
            new = copy.deepcopy(old)
            while (kind := edit(new, rng)) is None or meaning(new) == meaning(old):
                new = copy.deepcopy(old)
            with self.subTest(seed=seed, kind=kind):
                self.assertEqual(self.changes(new, new, rng), [])
                changes = self.changes(*rng.sample([old, new], 2), rng)
                self.assertEqual(len(changes), 1, changes)

    def test_no_mixture_of_edits_is_missed(self):
        for seed in range(ROUNDS // 2):
            rng = random.Random(seed)
            old = random_graph(rng)
            new = copy.deepcopy(old)
            for _ in range(rng.randint(2, 12)):
                edit(new, rng)
                for each in new:
                    each.waits = []
            if meaning(new) != meaning(old):
                with self.subTest(seed=seed):
                    self.assertTrue(self.changes(old, new, rng))


if __name__ == "__main__":
    unittest.main()
