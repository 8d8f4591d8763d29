// Sorts the children of a box so that edges point downwards.
import { at } from "./collections";

/** Visits each vertex after all that it leads to. `onCycle` gets each edge that closes a cycle. */
function postorder(
  next: number[][],
  roots: number[],
  onCycle: (from: number, to: number) => void = () => undefined,
): number[] {
  const [entered, left] = [1, 2];
  const state = new Uint8Array(next.length);
  const order = [];
  for (const root of roots) {
    if (state[root]) continue;
    state[root] = entered;
    const stack = [{ vertex: root, taken: 0 }];
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const target = at(next, top.vertex)[top.taken++];
      if (target === undefined) {
        state[top.vertex] = left;
        order.push(top.vertex);
        stack.pop();
      } else if (state[target] === entered) {
        onCycle(top.vertex, target);
      } else if (!state[target]) {
        state[target] = entered;
        stack.push({ vertex: target, taken: 0 });
      }
    }
  }
  return order;
}

/** Returns the vertices below `count` in a topological order that is close to their numbering. */
export function sortVertices(count: number, edges: [from: number, to: number][]): number[] {
  const vertices = Array.from({ length: count }, (_, index) => index);
  const successors = vertices.map((): number[] => []);
  for (const [from, to] of edges) at(successors, from).push(to);
  const backEdges = new Set<number>();
  postorder(successors, vertices, (from, to) => backEdges.add(from * count + to));

  const predecessors = vertices.map((): number[] => []);
  successors.forEach((targets, from) => {
    for (const to of targets)
      if (!backEdges.has(from * count + to)) at(predecessors, to).push(from);
  });
  return postorder(predecessors, vertices);
}
