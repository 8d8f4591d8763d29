// Adds up a measure, such as multiply-adds, for every box.
import { pathTo, type Box } from "./box";
import { at } from "./collections";
import type { Measure, Visit } from "./data";
import type { Graph, Item } from "./graph";
import { leavesOf, type Tree } from "./tree";

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export interface Shares {
  name: string;
  total: number;
  of: Map<Box, number>;
  /** The boxes whose share is a lower bound. */
  partial: Set<Box>;
}

/** The measures are those of one signature, and say nothing of a function by itself. */
export function measuresOf({ data, root, signature }: Graph): Measure[] {
  return root.scope === 0 && signature === data.signatures[0] ? data.measures : [];
}

/** Returns the visited node's item, or the call around it if that was not opened. */
function itemOf(
  graph: Graph,
  callers: (Item | undefined)[],
  [call, scope, node]: Visit,
): Item | undefined {
  if (call === 0) return graph.root.items[node];
  const caller = callers[call];
  return caller?.callees?.find((frame) => frame.scope === scope)?.items[node] ?? caller;
}

export function sharesOf(tree: Tree, { name, amounts }: Measure): Shares {
  const { graph } = tree;
  const callers: (Item | undefined)[] = [];
  for (const visit of graph.data.calls) callers.push(itemOf(graph, callers, visit));
  const shares: Shares = { name, total: 0, of: new Map(), partial: new Set() };
  for (const [visit, value, isPartial] of amounts) {
    shares.total += value;
    const item = itemOf(graph, callers, visit);
    const leaves = item ? leavesOf(tree, item) : [];
    for (const box of leaves.length > 0 ? pathTo(at(leaves, 0)) : []) {
      shares.of.set(box, (shares.of.get(box) ?? 0) + value);
      if (isPartial) shares.partial.add(box);
    }
  }
  return shares;
}

/** Returns text such as "1.2M (3.4%)", or undefined if the box has no share. */
export function shareText({ of, total, partial }: Shares, box: Box): string | undefined {
  const value = of.get(box);
  if (!value) return partial.has(box) ? "unknown" : undefined;
  const text = `${COMPACT.format(value)} (${((100 * value) / total).toFixed(1)}%)`;
  return partial.has(box) ? `at least ${text}` : text;
}
