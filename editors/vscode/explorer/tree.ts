// Turns the server's data into the tree of boxes for one choice of what to show.
import { newBox, pathTo, siblingsAround, type Box, type Link } from "./box";
import { at, getOrAdd } from "./collections";
import type { Data, Mark, NodeName, Settings } from "./data";
import { foldChildren, foldRunsAside, type Crossings } from "./fold";
import { buildGraph, idOf, relink, seeThrough, type Graph, type Item, type Part } from "./graph";
import { sortVertices } from "./order";
import { assignParts } from "./parts";
import { findRows, type Rows } from "./rows";
import { groupByScope } from "./scopes";

export interface Subject {
  /** The function to draw by itself, or null for the graph. */
  function: string | null;
  signature: string | null;
  /** What to draw beside the model. */
  parts: Part[];
  /** If set, only this node's neighbourhood is drawn. */
  around: NodeName | null;
}

export interface Tree {
  graph: Graph;
  root: Box;
  leaves: Box[];
  links: Link[];
  rows: Rows;
  byId: Map<string, Box>;
  leafOf: Map<Item, Box>;
  marks: Map<Box, Set<Mark>>;
  /** The centre of a neighbourhood. */
  centre?: Item;
}

/** Returns the copies of a node, one for each call of its function. */
export function itemsNamed(graph: Graph, name: NodeName): Item[] {
  const frames = graph.frames.filter(({ body }) => body.function === name.function);
  const index = frames[0]?.body.nodes.findIndex(([node]) => node === name.node) ?? -1;
  return frames.flatMap(({ items }) => items[index] ?? []);
}

/** Returns the item that is drawn in the place of one that may be seen through. */
export function standIn(item: Item): Item {
  let current = item;
  while (current.isSeenThrough && current.inputs[0]) current = current.inputs[0].from;
  return current;
}

/** Returns the leaves that show `item`, as a box or as a row. There are none if it is set aside. */
export function leavesOf(tree: Tree, item: Item): Box[] {
  const drawn = standIn(item);
  return (tree.rows.hosts.get(drawn) ?? [drawn]).flatMap((host) => tree.leafOf.get(host) ?? []);
}

function shownItems(graph: Graph, parts: Part[]): Item[] {
  const shown = new Set<Part | undefined>(["model", ...parts]);
  const isShown = (item: Item) => !item.isSeenThrough && shown.has(item.part);
  const kept = relink(graph.items, isShown);
  // tf.function passes each result through an Identity.
  for (const { body, items, call } of graph.frames) {
    for (const { node } of call ? body.results : []) {
      const item = at(items, node);
      const isPlain = item.type.op === "Identity" && item.inputs.length === 1;
      if (isPlain && isShown(item) && item.uses.length > 0) seeThrough(item);
    }
  }
  return graph.frames.length > 1 ? relink(kept, isShown) : kept;
}

function neighbourhood(centre: Item, depth: number, rows: Rows): Set<Item> {
  const centres = rows.hosts.get(centre) ?? [centre];
  const found = new Set(centres);
  const upstream = (item: Item) => item.inputs.map((edge) => edge.from);
  const downstream = (item: Item) => item.uses.map((edge) => edge.to);
  for (const next of [upstream, downstream]) {
    const distances = new Map(centres.map((item) => [item, 0]));
    for (const [item, distance] of distances) {
      found.add(item);
      if (distance >= depth) continue;
      for (const other of next(item)) getOrAdd(distances, other, () => distance + 1);
    }
  }
  return found;
}

function linksOf({ leafOf, rows }: Tree): Link[] {
  const links: Link[] = [];
  const addInputs = (item: Item, to: Box) => {
    for (const edge of item.inputs) {
      const from = leafOf.get(edge.from);
      if (from) links.push({ from, to, edge });
    }
  };
  for (const [item, leaf] of leafOf) {
    addInputs(item, leaf);
    for (const row of rows.of.get(item) ?? []) for (const read of row.chain) addInputs(read, leaf);
  }
  return links;
}

/** Sets the parent, depth and range of leaves of every box, and returns the boxes that open. */
function numberBoxes(tree: Tree): Box[] {
  const groups: Box[] = [];
  tree.leaves = [];
  const visit = (box: Box) => {
    box.first = tree.leaves.length;
    (box.kind === "node" ? tree.leaves : groups).push(box);
    for (const child of box.children) {
      child.parent = box;
      child.depth = box.depth + 1;
      visit(child);
    }
    box.end = tree.leaves.length;
  };
  visit(tree.root);
  return groups;
}

function sortAndFold(tree: Tree, limit: number): void {
  // Where edges leave a choice, inputs come first and the rest in the order of the file.
  const position = new Map<Box, number>();
  for (const [item, leaf] of tree.leafOf)
    position.set(leaf, item.role === "input" ? -1 : position.size);
  const groups = numberBoxes(tree);
  const positionOf = (box: Box) => position.get(box) ?? 0;
  for (const group of groups.reverse()) {
    group.children.sort((a, b) => positionOf(a) - positionOf(b));
    if (group.children[0]) position.set(group, positionOf(group.children[0]));
    group.children.forEach((child, index) => position.set(child, index));
  }

  const edgesIn = new Map<Box | undefined, [number, number][]>();
  for (const { from, to, edge } of tree.links) {
    if (from === to || edge.closesLoop) continue;
    const [a, b] = siblingsAround(from, to);
    getOrAdd(edgesIn, a.parent, () => []).push([positionOf(a), positionOf(b)]);
  }
  for (const group of groups) {
    const { children } = group;
    const edges = edgesIn.get(group) ?? [];
    const order = sortVertices(children.length, edges);
    group.children = order.map((index) => at(children, index));
    if (children.length > limit) foldChildren(group, limit, crossingsOf(children, order, edges));
    else foldRunsAside(group);
  }
}

function crossingsOf(children: Box[], order: number[], edges: [number, number][]): Crossings {
  const change = children.map(() => 0);
  for (const [from, to] of edges) {
    change[from] = at(change, from) + 1;
    change[to] = at(change, to) - 1;
  }
  const crossings: Crossings = new Map();
  let open = 0;
  for (const index of order) {
    crossings.set(at(children, index), open);
    open += at(change, index);
  }
  return crossings;
}

/** Opens each box that holds most of the model, as closed it would hide all that matters. */
function openDominant(tree: Tree, box: Box): void {
  const weight = ({ first, end }: Box) =>
    tree.leaves.slice(first, end).filter((leaf) => leaf.item?.part === "model").length;
  box.opensByDefault = true;
  const half = weight(tree.root) / 2;
  const dominant = box.children.find(
    (child) => child.children.some(({ kind }) => kind !== "node") && weight(child) > half,
  );
  if (dominant && dominant.kind !== "fold") openDominant(tree, dominant);
}

function inheritMarks(tree: Tree): void {
  for (const item of tree.graph.items) {
    if (item.marks.length === 0) continue;
    for (const box of leavesOf(tree, item).flatMap(pathTo)) {
      const marks = getOrAdd(tree.marks, box, () => new Set<Mark>());
      for (const mark of item.marks) marks.add(mark);
    }
  }
}

export function buildTree(data: Data, subject: Subject, settings: Settings): Tree {
  const scope = data.scopes.findIndex((body) => body.function === subject.function);
  const isLibrary = data.scopes.length > 1 && data.scopes[0]?.nodes.length === 0;
  const graph = buildGraph(data, Math.max(scope, isLibrary ? 1 : 0), subject.signature);
  assignParts(graph);
  const [wanted] = subject.around ? itemsNamed(graph, subject.around) : [];
  let items = shownItems(graph, [...subject.parts, (wanted && standIn(wanted).part) ?? "model"]);
  const rows = findRows(data, items);
  const centre = wanted && standIn(wanted);
  if (centre) {
    const near = neighbourhood(centre, settings.depth, rows);
    items = items.filter((item) => near.has(item));
  }

  const root = newBox("scope", "", "");
  const maps = { byId: new Map(), leafOf: new Map(), marks: new Map() };
  const tree: Tree = { graph, root, leaves: [], links: [], rows, centre, ...maps };
  for (const item of items) {
    if (rows.hosts.has(item)) continue;
    const id = idOf(item);
    const leaf = newBox(
      "node",
      tree.byId.has(id) ? `${id}\n${tree.byId.size}` : id,
      item.name,
      item,
    );
    tree.byId.set(leaf.id, leaf);
    tree.leafOf.set(item, leaf);
  }
  if (centre) root.children = [...tree.leafOf.values()];
  else groupByScope(root, [...tree.leafOf.values()]);
  tree.links = linksOf(tree);
  sortAndFold(tree, settings.maxBoxes);
  for (const group of numberBoxes(tree)) tree.byId.set(group.id, group);
  openDominant(tree, root);
  inheritMarks(tree);
  return tree;
}
