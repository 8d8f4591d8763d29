// Tests the explorer's grouping, folding and layout without a browser.
import assert from "node:assert/strict";
import { test } from "node:test";

import { pathTo, type Box } from "../explorer/box";
import { at, closure } from "../explorer/collections";
import { CONTROL_PORT, type Body, type Data, type NodeType } from "../explorer/data";
import { faceOf } from "../explorer/face";
import type { Part } from "../explorer/graph";
import { layOut, pointsUp, type Rectangle } from "../explorer/layout";
import { Navigator } from "../explorer/navigator";
import { buildScene, pathsFrom, type Scene } from "../explorer/scene";
import { sharesOf } from "../explorer/shares";
import { buildTree, type Tree } from "../explorer/tree";

const SETTINGS = { depth: 2, maxBoxes: 150, hasLines: true };
const ALL_PARTS: Part[] = ["setup", "training", "other"];

/**
 * Each line is `name Op input...`, and the op `@f` calls f. `def f argument... -> result` starts a
 * function. Names must be defined.
 */
function model(text: string): Data {
  const data: Data = {
    scopes: [],
    types: [],
    tensors: [["float", "3×8"]],
    signatures: [],
    marks: [],
    measures: [],
    calls: [],
  };
  const chunks = `-\n${text}`.split(/^\s*def /m).map((chunk) =>
    chunk
      .trim()
      .split("\n")
      .map((line) => line.trim().split(" "))
      .filter(([word]) => word),
  );
  const functions = chunks.map((lines) => at(at(lines, 0), 0));
  const typeOf = (op: string): NodeType => {
    const callees = op.startsWith("@")
      ? [{ attr: "f", scope: functions.indexOf(op.slice(1)), direct: true }]
      : [];
    return { op, device: "", attrs: [], inputNames: [], callees, value: "" };
  };
  data.scopes = chunks.map(([head = [], ...lines], scope): Body => {
    const parameters = head.slice(1, -2);
    const nodes = [...lines, ...parameters.map((name) => [name, "(argument)"])];
    const indices = new Map(nodes.map(([name], index) => [name, index]));
    const indexOf = (name: string) => indices.get(name.replace("^", "")) ?? assert.fail(name);
    return {
      function: scope > 0 ? at(head, 0) : null,
      nodes: nodes.map(([name = "", op = "", ...inputs]) => {
        const edges = inputs.flatMap((input) => [
          indexOf(input),
          input.startsWith("^") ? CONTROL_PORT : 0,
        ]);
        return [name, data.types.push(typeOf(op)) - 1, 1, edges, [0]];
      }),
      arguments: parameters.map(indexOf),
      results:
        scope > 0 ? [{ name: "result", node: indexOf(at(head, head.length - 1)), port: 0 }] : [],
      setup: [],
    };
  });
  return data;
}

function treeOf(data: Data, parts: Part[] = [], maxBoxes = SETTINGS.maxBoxes): Tree {
  return buildTree(
    data,
    { function: null, signature: null, parts, around: null },
    { ...SETTINGS, maxBoxes },
  );
}

const labels = (box: Box) => box.children.map(({ label }) => label);

function randomNumbers(seed: number): (below: number) => number {
  return (below) =>
    Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * below);
}

/** Returns a model with calls, and the edges that it has once they are inlined, worked out apart. */
function randomModel(random: (below: number) => number) {
  const pick = <T>(items: T[]) => at(items, random(items.length));
  const edges = new Map<string, string[]>();
  const link = (from: string, to: string) => edges.set(from, [...(edges.get(from) ?? []), to]);
  const scopes = ["", "", "a/", "a/b/", "block_1_", "block_2_", "c/d/e/", "gradients/"];
  const names = Array.from({ length: 2 + random(70) }, (_, i) => `${pick(scopes)}n${i}`);
  const hasCycles = random(4) === 0;
  const functions: string[] = [];
  const lines = names.map((name, i) => {
    const source = () => pick(hasCycles ? names : names.slice(0, i));
    if (i === 0 || random(5) === 0)
      return `${name} ${pick(["Placeholder", "Const", "VarHandleOp"])}`;
    if (random(8) === 0) {
      const [p, q] = [source(), source()];
      functions.push(`def f${i} p q -> s/v${i}\ns/u${i} Relu p\ns/v${i} Add s/u${i} q`);
      link(p, `s/u${i}`).set(`s/u${i}`, [`s/v${i}`]);
      link(q, `s/v${i}`).set(`s/v${i}`, [name]);
      return `${name} @f${i} ${p} ${q}`;
    }
    const inputs = Array.from({ length: 1 + random(3) }, source);
    for (const input of inputs) link(input, name);
    const written = inputs.map((input) => (random(6) === 0 ? `^${input}` : input));
    return `${name} ${pick(["Relu", "Identity", "ReadVariableOp", "NoOp"])} ${written.join(" ")}`;
  });
  return { data: model([...lines, ...functions].join("\n")), edges };
}

function reachedInPicture({ arrows }: Scene, box: Box): Set<Box> {
  return closure([box], (from) =>
    arrows.filter((arrow) => arrow.from === from).map(({ to }) => to),
  );
}

void test("what reaches what in the picture is as in the graph, however it is folded", () => {
  let folds = 0;
  for (let seed = 1; seed <= 300; seed++) {
    const random = randomNumbers(seed);
    const { data, edges } = randomModel(random);
    const limit = 2 + random(12);
    const tree = treeOf(data, ALL_PARTS, limit);
    const nameOf = (leaf: Box) => leaf.item?.name ?? "";
    const reached = new Map(
      tree.leaves.map((leaf) => [leaf, closure([nameOf(leaf)], (name) => edges.get(name) ?? [])]),
    );
    const reaches = (a: Box, b: Box) => reached.get(a)?.has(nameOf(b)) ?? false;

    for (const item of tree.graph.items) {
      const isPlumbing = item.role === "argument" || item.type.callees.length > 0;
      assert.ok(
        isPlumbing || tree.leafOf.has(item) || tree.rows.hosts.has(item),
        `seed ${seed}: ${item.name} is lost`,
      );
    }
    for (const box of [tree.root, ...tree.byId.values()]) {
      assert.ok(box.children.length <= limit, `seed ${seed}: ${box.id} is too full`);
      if (box.kind === "fold") folds++;
    }
    const open = buildScene(tree, () => true);
    const partly = buildScene(tree, () => random(2) === 0);
    const cover = (leaf: Box) => at(partly.covers, leaf.first);
    for (const a of tree.leaves) {
      const [exact, coarse] = [reachedInPicture(open, a), reachedInPicture(partly, cover(a))];
      for (const b of tree.leaves) {
        const pair = `seed ${seed}: ${a.id} to ${b.id}`;
        assert.equal(exact.has(b), reaches(a, b), pair);
        assert.ok(!reaches(a, b) || coarse.has(cover(b)), pair);
      }
    }
    const inside = (box: Box) => tree.leaves.slice(box.first, box.end);
    for (const { from, to } of partly.arrows) {
      assert.ok(
        inside(from).some((a) => inside(to).some((b) => reaches(a, b))),
        `seed ${seed}: a false arrow`,
      );
    }
  }
  assert.ok(folds > 300);
});

void test("boxes lie inside their parents and apart, and arrows join their boxes", () => {
  const overlap = (a: Rectangle, b: Rectangle) =>
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  for (let seed = 1; seed <= 300; seed++) {
    const random = randomNumbers(seed);
    const scene = buildScene(
      treeOf(randomModel(random).data, ALL_PARTS, 4 + random(40)),
      () => random(3) > 0,
    );
    const { places, routes } = layOut(scene, () => ({
      width: 40 + random(120),
      height: 24 + random(60),
    }));
    const placeOf = (box: Box) => places.get(box) ?? assert.fail(box.id);
    for (const parent of scene.open) {
      const outer = placeOf(parent);
      const children = parent.children.map(placeOf);
      children.forEach((a, i) => {
        assert.ok(a.x > outer.x && a.x + a.width < outer.x + outer.width, `seed ${seed}`);
        assert.ok(a.y > outer.y && a.y + a.height <= outer.y + outer.height, `seed ${seed}`);
        assert.ok(!children.slice(0, i).some((b) => overlap(a, b)), `seed ${seed}`);
      });
    }
    for (const arrow of scene.arrows.filter(({ from, to }) => from !== to)) {
      const route = routes.get(arrow) ?? [];
      const ends = [arrow.from, arrow.to].map(placeOf);
      const [upper, lower] = pointsUp(arrow)
        ? [at(ends, 1), at(ends, 0)]
        : [at(ends, 0), at(ends, 1)];
      const [start, end] = [at(route, 0), at(route, route.length - 1)];
      assert.ok(
        Math.hypot(start.x - upper.x - upper.width / 2, start.y - upper.y - upper.height) < 0.01,
        `seed ${seed}`,
      );
      assert.ok(
        Math.hypot(end.x - lower.x - lower.width / 2, end.y - lower.y) < 0.01,
        `seed ${seed}`,
      );
      assert.ok(
        route.every(({ y }, i) => y >= (route[i - 1]?.y ?? 0) - 0.01),
        `seed ${seed}`,
      );
    }
  }
});

const SERVED = `
  x Placeholder
  dense/kernel VarHandleOp
  call @wrapper x dense/kernel
  save SaveV2 dense/kernel
  def wrapper a w -> Identity
  inner @body a w
  Identity Identity inner
  def body a w -> net/act/Relu
  net/dense/read ReadVariableOp w
  net/dense/MatMul MatMul a net/dense/read
  net/dense/Neg Neg net/dense/MatMul
  net/act/Relu Relu net/dense/Neg`;

function served(): Data {
  const data = model(SERVED);
  const terminal = (name: string, node: number) => [{ name, node, port: 0 }];
  data.signatures = [
    { name: "serving_default", inputs: terminal("image", 0), outputs: terminal("scores", 2) },
  ];
  at(data.scopes, 0).setup = [3];
  return data;
}

void test("a SavedModel opens on its layers, with weights as rows", () => {
  const tree = treeOf(served());
  assert.deepEqual(labels(tree.root), ["x", "dense", "act", "scores"]);
  const { title, lines } = faceOf(tree, at(tree.root.children, 1));
  assert.equal(title, "MatMul + Neg");
  assert.deepEqual(
    lines.map(({ name, value }) => `${name} ${value}`),
    ["dense 2 nodes", "kernel 3×8"],
  );
  assert.ok(labels(treeOf(served(), ["setup"]).root).includes("save"));
});

void test("a weight whose shape the file does not give says so", () => {
  const tree = treeOf({ ...served(), tensors: [["float", ""]] });
  assert.equal(faceOf(tree, at(tree.root.children, 1)).lines[1]?.value, "unknown shape");
});

void test("marks and costs reach the boxes around a node in a function", () => {
  const data = served();
  data.marks = [
    { function: "body", node: "net/dense/read", kind: "changed", code: "", message: "" },
  ];
  const tree = treeOf(data);
  assert.deepEqual(
    [...tree.marks.keys()].map(({ label }) => label),
    ["dense", "MatMul"],
  );
  data.calls = [
    [0, 0, 0],
    [0, 0, 2],
    [1, 1, 0],
  ];
  const { total, of } = sharesOf(tree, {
    name: "multiply-adds",
    amounts: [
      [[2, 2, 1], 30, false],
      [[2, 2, 3], 10, false],
    ],
  });
  assert.deepEqual(
    [total, ...tree.root.children.map((box) => of.get(box))],
    [40, undefined, 30, 10, undefined],
  );
});

void test("gradients and what only they need are set aside, but the loss is not", () => {
  const data = model(`
    x Placeholder
    w VariableV2
    loss Mul x w
    gradients/loss_grad Mul loss x
    rate Const
    step Sqrt rate
    update ApplyGradientDescent w step gradients/loss_grad
    train NoOp ^update`);
  assert.deepEqual(labels(treeOf(data).root), ["x", "loss"]);
  assert.equal(treeOf(data, ["training"]).leaves.length, 6);
});

void test("runs of like layers fold first, and a search opens the way to a node", () => {
  const names = [
    "x",
    ...["1", "2", "3"].flatMap((n) => ["conv", "bn", "relu"].map((s) => `block_${n}_${s}`)),
  ];
  const data = model(
    names
      .map((name, i) => (i > 0 ? `${name} Relu ${at(names, i - 1)}` : "x Placeholder"))
      .join("\n"),
  );
  const navigator = new Navigator(data, { ...SETTINGS, maxBoxes: 5 });
  assert.deepEqual(labels(navigator.tree.root), ["x", "block_1", "block_2", "block_3"]);
  navigator.goToNode({ function: null, node: "block_2_bn" });
  const box = navigator.selection()?.box ?? assert.fail();
  assert.deepEqual(
    pathTo(box).map(({ label }) => label),
    ["block_2", "block_2_bn"],
  );
  assert.ok(navigator.scene().boxes.includes(box));
});

void test("a path is not highlighted through a closed box that does not pass it on", () => {
  const tree = treeOf(
    model("a Placeholder\nb Placeholder\ns/a Neg a\ns/b Neg b\nc Neg s/a\nd Neg s/b"),
  );
  const reached = pathsFrom(
    buildScene(tree, () => false),
    at(tree.leaves, 0),
    "down",
  );
  assert.deepEqual(
    [...reached].flatMap((each) => ("label" in each ? each.label : [])),
    ["s", "c"],
  );
});

void test("recursive calls, deep names and long chains are drawn", () => {
  const recursive = treeOf(model("x Placeholder\ny @f x\nz Neg y\ndef f a -> r\nn Neg a\nr @f n"));
  assert.deepEqual(
    recursive.leaves.map(({ item }) => item?.name),
    ["x", "n", "r", "z"],
  );
  assert.equal(treeOf(model(`${"a/".repeat(20_000)}b Neg`)).leaves.length, 1);
  const chain = Array.from({ length: 12_000 }, (_, i) => `n${i + 1} Neg n${i}`);
  const tree = treeOf(model(["n0 Placeholder", ...chain].join("\n")));
  assert.equal(tree.leaves.length, 12_001);
  assert.ok(tree.root.children.length <= 31);
});
