// Gives the cells of ordered layers their x, by the method of Brandes and Köpf: it lines cells up
// with a median neighbour in four directions, and takes the middle of the four results.
import { at } from "./collections";

const BOX_GAP = 28;
const EDGE_GAP = 12;

/** A box, a port, or a bend: the place where a long edge passes through a layer. */
export interface Cell {
  layer: number;
  index: number;
  width: number;
  isBend: boolean;
  above: Wire[];
  below: Wire[];
  x: number;
}

export interface Wire {
  cell: Cell;
  /** From the centre of each cell to where the wire touches it. */
  nearOffset: number;
  farOffset: number;
}

/** Cells that are lined up, and so move together. */
interface Block {
  x: number;
  next: { block: Block; distance: number }[];
  unplacedBefore: number;
}

interface Member {
  block: Block;
  shift: number;
}

function gapBetween(a: Cell, b: Cell): number {
  const gap = (cell: Cell) => (cell.width > 0 ? BOX_GAP : EDGE_GAP);
  return (a.width + gap(a) + b.width + gap(b)) / 2;
}

/** `sign` is -1 if each of `layers` runs from right to left. */
function lineUp(layers: Cell[][], side: "above" | "below", sign: number): Map<Cell, Member> {
  const members = new Map<Cell, Member>();
  const rank = (wire: Wire) => sign * wire.cell.index;
  const longEdge = (cell: Cell) =>
    cell.isBend ? cell[side].find((w) => w.cell.isBend) : undefined;
  for (const layer of layers) {
    // Long edges stay straight, so no cell may line up across the next of them.
    const limits = layer.map(() => Infinity);
    for (let i = layer.length - 1; i > 0; i--) {
      const wire = longEdge(at(layer, i));
      limits[i - 1] = wire ? rank(wire) : at(limits, i);
    }
    let taken = -Infinity;
    layer.forEach((cell, i) => {
      const wires = cell[side].slice().sort((a, b) => rank(a) - rank(b));
      const long = longEdge(cell);
      const medians = wires.slice((wires.length - 1) >> 1, (wires.length >> 1) + 1);
      const wire = (long ? [long] : medians).find(
        (w) => rank(w) > taken && rank(w) < at(limits, i),
      );
      const other = wire && members.get(wire.cell);
      if (wire && other) {
        taken = rank(wire);
        const shift = other.shift + sign * (wire.farOffset - wire.nearOffset);
        members.set(cell, { block: other.block, shift });
      } else {
        members.set(cell, { block: { x: 0, next: [], unplacedBefore: 0 }, shift: 0 });
      }
    });
  }
  return members;
}

/** Packs the blocks towards the start of the layers, and then closes the gaps that this leaves. */
function pack(layers: Cell[][], members: Map<Cell, Member>): void {
  for (const layer of layers) {
    for (let i = 1; i < layer.length; i++) {
      const [a, b] = [at(layer, i - 1), at(layer, i)];
      const [first, second] = [members.get(a), members.get(b)];
      if (!first || !second) continue;
      const distance = gapBetween(a, b) + first.shift - second.shift;
      first.block.next.push({ block: second.block, distance });
      second.block.unplacedBefore++;
    }
  }
  const blocks = new Set([...members.values()].map(({ block }) => block));
  const placed = [...blocks].filter((block) => block.unplacedBefore === 0);
  for (const { x, next } of placed) {
    for (const { block, distance } of next) {
      block.x = Math.max(block.x, x + distance);
      if (--block.unplacedBefore === 0) placed.push(block);
    }
  }
  for (const block of placed.reverse()) {
    const room = block.next.reduce((x, n) => Math.min(x, n.block.x - n.distance), Infinity);
    if (room < Infinity) block.x = room;
  }
}

function extent(cells: Cell[], xs: number[]): { left: number; right: number } {
  let [left, right] = [Infinity, -Infinity];
  cells.forEach(({ width }, i) => {
    left = Math.min(left, at(xs, i) - width / 2);
    right = Math.max(right, at(xs, i) + width / 2);
  });
  return { left, right };
}

/** Returns the width of the result, whose left edge is at 0. */
export function assignColumns(layers: Cell[][]): number {
  const cells = layers.flat();
  if (cells.length === 0) return 0;
  const results = (["above", "below"] as const).flatMap((side) =>
    [1, -1].map((sign) => {
      const turned = layers.map((layer) => (sign > 0 ? layer : layer.slice().reverse()));
      if (side === "below") turned.reverse();
      const members = lineUp(turned, side, sign);
      pack(turned, members);
      const xs = cells.map((cell) => {
        const member = members.get(cell);
        return member ? sign * (member.block.x + member.shift) : 0;
      });
      return { xs, sign, ...extent(cells, xs) };
    }),
  );
  const narrowest = results.reduce((a, b) => (b.right - b.left < a.right - a.left ? b : a));
  const xs = cells.map((_, i) => {
    const choices = results
      .map((r) => at(r.xs, i) + (r.sign > 0 ? narrowest.left - r.left : narrowest.right - r.right))
      .sort((a, b) => a - b);
    return (at(choices, 1) + at(choices, 2)) / 2;
  });
  const { left, right } = extent(cells, xs);
  cells.forEach((cell, i) => (cell.x = at(xs, i) - left));
  return right - left;
}
