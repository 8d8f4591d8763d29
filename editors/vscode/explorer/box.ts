// The tree of boxes. A leaf draws one node; every other box opens to show its children.
import type { Edge, Item } from "./graph";

export interface Box {
  /** Stays the same when the graph is edited, so that the reader keeps their place. */
  id: string;
  label: string;
  kind: "node" | "scope" | "call" | "fold";
  /** A leaf's node, or the node that makes a call. */
  item?: Item;
  parent?: Box;
  depth: number;
  /** Producers come before their consumers, unless they are on a cycle. */
  children: Box[];
  /** The box holds the leaves from `first` up to, but not including, `end`. */
  first: number;
  end: number;
  opensByDefault: boolean;
}

/** An edge between two leaves. */
export interface Link {
  from: Box;
  to: Box;
  edge: Edge;
}

export function newBox(kind: Box["kind"], id: string, label: string, item?: Item): Box {
  const place = { parent: undefined, depth: 0, first: 0, end: 0 };
  return { id, label, kind, item, children: [], opensByDefault: false, ...place };
}

/** Returns the boxes from the root's child down to `box`. */
export function pathTo(box: Box): Box[] {
  const path = [];
  for (let step = box; step.parent; step = step.parent) path.push(step);
  return path.reverse();
}

/** Returns the two children of one box that are or hold `a` and `b`. */
export function siblingsAround(a: Box, b: Box): [Box, Box] {
  while (a.parent && b.parent && a.parent !== b.parent) {
    if (a.depth >= b.depth) a = a.parent;
    else b = b.parent;
  }
  return [a, b];
}

export function isTerminal({ kind, item }: Box): boolean {
  return kind === "node" && (item?.role === "input" || item?.role === "output");
}
