// The boxes that are visible when some are open, and the arrows between them.
import type { Box, Link } from "./box";
import { at, closure, getOrAdd } from "./collections";
import { isData } from "./graph";
import type { Tree } from "./tree";

/** All the data edges, or all the control edges, from one closed box or leaf to another. */
export interface Arrow {
  from: Box;
  to: Box;
  isControl: boolean;
  links: Link[];
}

export interface Scene {
  tree: Tree;
  /** Each box comes before its children. The root is the first. */
  boxes: Box[];
  open: Set<Box>;
  arrows: Arrow[];
  /** For each of the tree's leaves, the leaf itself or the closed box around it. */
  covers: Box[];
}

export function buildScene(tree: Tree, isOpen: (box: Box) => boolean): Scene {
  const covers = tree.leaves.slice();
  const scene: Scene = { tree, boxes: [], open: new Set(), arrows: [], covers };
  const visit = (box: Box) => {
    scene.boxes.push(box);
    if (box === tree.root || (box.kind !== "node" && isOpen(box))) {
      scene.open.add(box);
      box.children.forEach(visit);
    } else {
      covers.fill(box, box.first, box.end);
    }
  };
  visit(tree.root);

  const arrows = new Map<number, Arrow>();
  for (const link of tree.links) {
    const [from, to] = [at(covers, link.from.first), at(covers, link.to.first)];
    if (from === to && from.kind !== "node") continue;
    const isControl = !isData(link.edge);
    const key = 2 * (from.first * covers.length + to.first) + Number(isControl);
    getOrAdd(arrows, key, () => ({ from, to, isControl, links: [] })).links.push(link);
  }
  scene.arrows = [...arrows.values()];
  return scene;
}

/** Follows the edges of nodes, not those of closed boxes, which would suggest paths that are not there. */
export function pathsFrom(scene: Scene, box: Box, direction: "up" | "down"): Set<Box | Arrow> {
  const [near, far] = direction === "up" ? (["to", "from"] as const) : (["from", "to"] as const);
  const next = new Map<Box, Box[]>();
  for (const link of scene.tree.links) getOrAdd(next, link[near], () => []).push(link[far]);
  const reached = closure(
    scene.tree.leaves.slice(box.first, box.end),
    (leaf) => next.get(leaf) ?? [],
  );
  const arrows = scene.arrows.filter(({ links }) => links.some((link) => reached.has(link[near])));
  return new Set([...arrows, ...arrows.map((arrow) => arrow[far])]);
}
