// What a box says.
import type { Box } from "./box";
import { counted } from "./collections";
import { MARK_KINDS, type Mark } from "./data";
import { familyOf, rankOf, type Family } from "./families";
import { isData, tensorOf, type Item } from "./graph";
import type { Row } from "./rows";
import type { Arrow } from "./scene";
import type { Tree } from "./tree";

const MOST_ROWS = 6;
const MOST_STRIPES = 24;
const MOST_NODES_IN_LAYER = 60;
const LONGEST_TITLE = 32;

export interface Line {
  name: string;
  value: string;
  row?: Row;
  style?: string;
}

export interface Face {
  /** A family, or "group" for a box of several layers. A pill has no lines. */
  style: Family | "group" | "pill";
  title: string;
  lines: Line[];
  /** The families of a group's children, in order. */
  stripes: Family[];
}

export function itemsIn(tree: Tree, box: Box): Item[] {
  return tree.leaves.slice(box.first, box.end).flatMap((leaf) => leaf.item ?? []);
}

export function rowsIn(tree: Tree, box: Box): Row[] {
  const rows = itemsIn(tree, box).flatMap((item) => tree.rows.of.get(item) ?? []);
  if (box.kind === "node") return rows;
  return [
    ...new Map(rows.filter((row) => row.isWeight).map((row) => [row.chain[0], row])).values(),
  ];
}

export function mostUrgent(marks: Iterable<Mark>): Mark | undefined {
  return [...marks].sort((a, b) => MARK_KINDS.indexOf(a.kind) - MARK_KINDS.indexOf(b.kind))[0];
}

/** Returns the distinct ops in order, without the arithmetic on shapes and indices around them. */
function opsOf({ graph }: Tree, items: Item[]): string[] {
  const computing = items.filter(
    (item) => !/^(int32|int64|bool)$/.test(tensorOf(graph.data, item)[0]),
  );
  return [...new Set((computing.length > 0 ? computing : items).map(({ type }) => type.op))];
}

function mainOf(ops: string[]): string {
  return ops.reduce((main, op) => (rankOf(op) < rankOf(main) ? op : main), ops[0] ?? "");
}

function rowLines(rows: Row[]): Line[] {
  const listed = rows.length > MOST_ROWS ? rows.slice(0, MOST_ROWS - 1) : rows;
  const lines: Line[] = listed.map((row) => {
    const style = mostUrgent(row.chain.flatMap((item) => item.marks))?.kind;
    return { name: row.name, value: row.value, row, style };
  });
  const rest = rows.length - listed.length;
  return rest > 0 ? [...lines, { name: `and ${rest} more`, value: "", style: "faint" }] : lines;
}

/** Counts the edges of a neighbourhood's box that lead out of the picture. */
function edgesBeyond(tree: Tree, item: Item): Line[] {
  const isBeyond = (other: Item) => !tree.leafOf.has(other) && !tree.rows.hosts.has(other);
  const inputs = item.inputs.filter((edge) => isBeyond(edge.from)).length;
  const uses = item.uses.filter((edge) => isBeyond(edge.to)).length;
  const notes = [
    inputs > 0 && counted(inputs, "more input"),
    uses > 0 && counted(uses, "more use"),
  ];
  return notes.flatMap((name) => (name ? { name, value: "", style: "faint" } : []));
}

function faceOfNode(tree: Tree, box: Box, item: Item): Face {
  const rows = [...rowLines(rowsIn(tree, box)), ...(tree.centre ? edgesBeyond(tree, item) : [])];
  if (item.role !== "op" && rows.length === 0) {
    const title =
      item.role === "undefined" ? `${item.name} (not defined)` : (item.alias ?? box.label);
    return { style: "pill", title, lines: [], stripes: [] };
  }
  const { op, value } = item.type;
  const lines: Line[] = box.label === op ? [] : [{ name: box.label, value: "", style: "name" }];
  if (value !== "") lines.push({ name: "value", value: `= ${value}` });
  return { style: familyOf(op), title: op, lines: [...lines, ...rows], stripes: [] };
}

function faceOfGroup(tree: Tree, box: Box): Face {
  const items = itemsIn(tree, box);
  const ops = opsOf(tree, items);
  const main = box.item?.isSeenThrough === false ? box.item.type.op : mainOf(ops);
  const family = familyOf(main);
  const rows = rowsIn(tree, box);
  const layers = items.filter(({ type }) => familyOf(type.op) === "layer").length;
  const isLayer =
    layers <= 1 &&
    rows.length <= MOST_ROWS &&
    items.length <= MOST_NODES_IN_LAYER &&
    family !== "control";
  if (box.kind !== "fold" && (isLayer || main === box.item?.type.op)) {
    const telling = ops.filter((op) => !["shape", "plain"].includes(familyOf(op))).join(" + ");
    let title = telling.length > LONGEST_TITLE || !isLayer ? main : telling || main;
    if (main === "Rsqrt") title = "Normalization";
    const name = { name: box.label, value: counted(items.length, "node"), style: "name" };
    return { style: family, title, lines: [name, ...rowLines(rows)], stripes: [] };
  }
  const summary = [
    counted(items.length, "node"),
    rows.length > 0 && counted(rows.length, "weight"),
  ];
  const lines = [{ name: summary.filter(Boolean).join(", "), value: "", style: "name" }];
  const families = box.children.map((child) => familyOf(mainOf(opsOf(tree, itemsIn(tree, child)))));
  const step = Math.ceil(families.length / MOST_STRIPES);
  return {
    style: "group",
    title: box.label,
    lines,
    stripes: families.filter((_, i) => i % step === 0),
  };
}

export function faceOf(tree: Tree, box: Box): Face {
  const face =
    box.kind === "node" && box.item ? faceOfNode(tree, box, box.item) : faceOfGroup(tree, box);
  // The code is written out for readers who cannot tell the colours apart.
  const mark = mostUrgent(tree.marks.get(box) ?? []);
  if (mark && face.style !== "pill")
    face.lines.push({ name: mark.code || mark.kind, value: "", style: mark.kind });
  return face;
}

/** Describes the tensors on arrows from one box. Most are float, so that dtype goes unsaid. */
export function labelOfArrows(tree: Tree, arrows: Arrow[]): string {
  const edges = arrows.flatMap(({ links }) => links.map(({ edge }) => edge)).filter(isData);
  const labels = new Set<string>();
  for (const { from, port } of edges) {
    const [dtype, shape] = tensorOf(tree.graph.data, from, port);
    labels.add(dtype === "float" ? shape : `${dtype} ${shape}`.trim());
  }
  labels.delete("");
  return labels.size > 2 ? counted(labels.size, "shape") : [...labels].join(", ");
}
