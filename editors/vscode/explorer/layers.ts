// Lays out an acyclic graph in layers, by Sugiyama's method. Edges that carry the same tensors
// share one trunk, which bounds the work however dense the graph is.
import { assignColumns, type Cell, type Wire } from "./columns";
import { at, getOrAdd } from "./collections";

const LAYER_GAP = 44;
// Edges leave a box straight down for this far, beside their label, before they fork.
const STEM = 15;
const PORT_GAP = 26;
const MOST_BOXES_IN_LAYER = 10;
const SWEEPS = 4;

export interface Point {
  x: number;
  y: number;
}

/** `x` is the centre and `y` the top. A port, where an edge enters an open box, has no size. */
export interface Vertex extends Point {
  width: number;
  height: number;
  pin?: "top" | "bottom";
}

export interface Segment {
  from: Vertex;
  to: Vertex;
  /** Segments from one vertex share a trunk if they have the same number here. */
  trunk: number;
  /** From the centre of each vertex to where the segment touches it. */
  fromOffset: number;
  toOffset: number;
  route: Point[];
}

function assignLayers(vertices: Vertex[], segments: Segment[]): Map<Vertex, number> {
  const ends = new Map(vertices.map((v) => [v, { above: [] as Vertex[], below: [] as Vertex[] }]));
  for (const { from, to } of segments) {
    ends.get(from)?.below.push(to);
    ends.get(to)?.above.push(from);
  }
  const layers = new Map<Vertex, number>();
  const layerOf = (vertex: Vertex) => layers.get(vertex) ?? 0;
  const sizes = new Map<number, number>();
  const isFull = (layer: number) => (sizes.get(layer) ?? 0) >= MOST_BOXES_IN_LAYER;
  const count = (layer: number, change: number) =>
    sizes.set(layer, (sizes.get(layer) ?? 0) + change);

  const first = vertices.some(({ pin }) => pin === "top") ? 1 : 0;
  let last = first;
  for (const [vertex, { above }] of ends) {
    if (vertex.pin) continue;
    let layer = above.reduce((least, other) => Math.max(least, layerOf(other) + 1), first);
    while (isFull(layer)) layer++;
    layers.set(vertex, layer);
    count(layer, 1);
    last = Math.max(last, layer);
  }
  for (const vertex of vertices)
    if (vertex.pin) layers.set(vertex, vertex.pin === "top" ? 0 : last + 1);
  // A vertex with more uses than inputs moves down to its first use, which shortens the edges.
  for (const [vertex, { above, below }] of [...ends].reverse()) {
    if (vertex.pin || below.length <= above.length) continue;
    let layer = below.reduce((most, other) => Math.min(most, layerOf(other) - 1), last);
    while (layer > layerOf(vertex) && isFull(layer)) layer--;
    count(layerOf(vertex), -1);
    count(layer, 1);
    layers.set(vertex, layer);
  }
  return layers;
}

/** Sorts a layer by the mean position of each cell's neighbours. Cells without any stay put. */
function sortLayer(layer: Cell[], side: "above" | "below"): void {
  const position = ({ cell, farOffset }: Wire) => cell.index + farOffset / (cell.width + 1);
  const movable = layer.filter((cell) => cell[side].length > 0);
  const slots = movable.map((cell) => cell.index);
  const mean = (wires: Wire[]) =>
    wires.reduce((sum, wire) => sum + position(wire), 0) / wires.length;
  movable
    .map((cell) => ({ cell, key: mean(cell[side]) }))
    .sort((a, b) => a.key - b.key)
    .forEach(({ cell }, i) => (layer[(cell.index = at(slots, i))] = cell));
}

/** Places `vertices`, which must be in topological order, and routes `segments`. */
export function layOutLayers(vertices: Vertex[], segments: Segment[], deadline: number) {
  const layerOf = assignLayers(vertices, segments);
  const layers: Cell[][] = [];
  const addCell = (layer: number, width: number, isBend: boolean): Cell => {
    while (layers.length <= layer) layers.push([]);
    const cells = at(layers, layer);
    const cell = { layer, index: cells.length, width, isBend, above: [], below: [], x: 0 };
    cells.push(cell);
    return cell;
  };
  const join = (upper: Cell, upperOffset: number, lower: Cell, lowerOffset: number) => {
    upper.below.push({ cell: lower, nearOffset: upperOffset, farOffset: lowerOffset });
    lower.above.push({ cell: upper, nearOffset: lowerOffset, farOffset: upperOffset });
  };
  const cells = new Map<Vertex, Cell>();
  const cellOf = (vertex: Vertex) =>
    getOrAdd(cells, vertex, () => addCell(layerOf.get(vertex) ?? 0, vertex.width, false));
  vertices.forEach(cellOf);

  const trunks = new Map<number, Cell[]>();
  const bendsOf = segments.map(({ from, to, trunk, fromOffset, toOffset }) => {
    const [upper, lower] = [cellOf(from), cellOf(to)];
    const bends = getOrAdd(trunks, trunk, () => []);
    const length = lower.layer - upper.layer - 1;
    while (bends.length < length) {
      const bend = addCell(upper.layer + bends.length + 1, 0, true);
      join(bends.at(-1) ?? upper, bends.length > 0 ? 0 : fromOffset, bend, 0);
      bends.push(bend);
    }
    join(bends[length - 1] ?? upper, length > 0 ? 0 : fromOffset, lower, toOffset);
    return bends.slice(0, length);
  });

  for (let sweep = 0; sweep < SWEEPS && performance.now() < deadline; sweep++) {
    if (sweep > 0) for (const layer of layers.slice().reverse()) sortLayer(layer, "below");
    for (const layer of layers) sortLayer(layer, "above");
  }
  const width = assignColumns(layers);

  const heights = layers.map(() => 0);
  for (const [{ height }, { layer }] of cells)
    heights[layer] = Math.max(at(heights, layer), height);
  const tops: number[] = [];
  let bottom = 0;
  heights.forEach((height, layer) => {
    const isAtPorts = height === 0 || heights[layer - 1] === 0;
    tops.push(layer === 0 ? 0 : bottom + (isAtPorts ? PORT_GAP : LAYER_GAP));
    bottom = at(tops, layer) + height;
  });
  for (const [vertex, { x, layer }] of cells) Object.assign(vertex, { x, y: at(tops, layer) });

  const through = (x: number, layer: number) => [
    { x, y: at(tops, layer) },
    { x, y: at(tops, layer) + at(heights, layer) },
  ];
  segments.forEach((segment, index) => {
    const { from, to } = segment;
    const [x, { layer }] = [from.x + segment.fromOffset, cellOf(from)];
    const stem = from.height > 0 ? STEM : 0;
    segment.route = [
      { x, y: from.y + from.height },
      { x, y: Math.max(at(tops, layer) + at(heights, layer), from.y + from.height + stem) },
      ...at(bendsOf, index).flatMap((bend) => through(bend.x, bend.layer)),
      { x: to.x + segment.toOffset, y: to.y },
    ];
  });
  return { width, height: bottom };
}
