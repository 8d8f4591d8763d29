// Lays out a scene. Each open box is laid out by itself and is then one vertex of its parent, so
// opening a box rearranges nothing inside the others.
import { isTerminal, siblingsAround, type Box } from "./box";
import { getOrAdd } from "./collections";
import { layOutLayers, type Point, type Segment, type Vertex } from "./layers";
import type { Arrow, Scene } from "./scene";

export const HEADER_HEIGHT = 24;
const PADDING = 16;
// More inputs and outputs than this would make a strip of the first or last layer.
const MOST_PINNED_BOXES = 12;

export interface Size {
  width: number;
  height: number;
}

export interface Rectangle extends Point, Size {}

export interface Layout {
  places: Map<Box, Rectangle>;
  /** Each route runs downwards, so that of an arrow that points up starts at its head. */
  routes: Map<Arrow, Point[]>;
}

/** The inside of an open box. Its ports are keyed by trunk. */
interface Interior {
  entries: Map<number, Vertex>;
  exits: Map<number, Vertex>;
  segments: Map<string, Segment & { fromPort?: Vertex; toPort?: Vertex }>;
  /** From the top left corner of the box to that of its contents. */
  inset: Point;
}

export const pointsUp = ({ from, to }: Arrow): boolean => from.first > to.first;

class Nesting {
  private readonly vertices = new Map<Box, Vertex>();
  private readonly interiors = new Map<Box, Interior>();

  vertex(box: Box): Vertex {
    return getOrAdd(this.vertices, box, () => ({ x: 0, y: 0, width: 0, height: 0 }));
  }

  interior(box: Box): Interior {
    return getOrAdd(this.interiors, box, () => {
      const inset = { x: 0, y: 0 };
      return { entries: new Map(), exits: new Map(), segments: new Map(), inset };
    });
  }

  /** Splits an arrow at the outline of each open box that it leaves or enters. */
  split(arrow: Arrow): [Box, Segment][] {
    const [upper, lower] = pointsUp(arrow) ? [arrow.to, arrow.from] : [arrow.from, arrow.to];
    const trunk = 4 * upper.first + 2 * Number(pointsUp(arrow)) + Number(arrow.isControl);
    const [outerUpper, outerLower] = siblingsAround(upper, lower);
    const port = (box: Box, pin: "top" | "bottom") =>
      getOrAdd(this.interior(box)[pin === "top" ? "entries" : "exits"], trunk, () => {
        return { x: 0, y: 0, width: 0, height: 0, pin };
      });
    // A segment whose `from` or `to` is `inside` starts or ends at a port of that box.
    const segment = (inside: Box, from: Box, to: Box): [Box, Segment] => [
      inside,
      getOrAdd(this.interior(inside).segments, `${trunk} ${to === inside ? "" : to.first}`, () => ({
        from: from === inside ? port(inside, "top") : this.vertex(from),
        to: to === inside ? port(inside, "bottom") : this.vertex(to),
        fromPort: from === inside || from === upper ? undefined : port(from, "bottom"),
        toPort: to === inside || to === lower ? undefined : port(to, "top"),
        ...{ trunk, fromOffset: 0, toOffset: 0, route: [] },
      })),
    ];
    const [leaving, entering]: [[Box, Segment][], [Box, Segment][]] = [[], []];
    for (let box = upper; box !== outerUpper && box.parent; box = box.parent) {
      leaving.push(segment(box.parent, box, box.parent));
    }
    for (let box = lower; box !== outerLower && box.parent; box = box.parent) {
      entering.unshift(segment(box.parent, box.parent, box));
    }
    if (outerUpper.parent) leaving.push(segment(outerUpper.parent, outerUpper, outerLower));
    return [...leaving, ...entering];
  }

  /** Lays out the children of an open box, whose own sizes must be known, and sizes the box. */
  arrange(box: Box, leastWidth: number, deadline: number): void {
    const interior = this.interior(box);
    const { entries, exits } = interior;
    const segments = [...interior.segments.values()];
    for (const segment of segments) {
      segment.fromOffset = segment.fromPort?.x ?? 0;
      segment.toOffset = segment.toPort?.x ?? 0;
    }
    const ports = [...entries.values(), ...exits.values()];
    const children = box.children.map((child) => this.vertex(child));
    const size = layOutLayers([...children, ...ports], segments, deadline);
    const width = Math.max(size.width + 2 * PADDING, leastWidth);
    interior.inset = {
      x: (width - size.width) / 2,
      y: HEADER_HEIGHT + (entries.size ? 0 : PADDING),
    };
    const height = interior.inset.y + size.height + (exits.size ? 0 : PADDING);
    Object.assign(this.vertex(box), { width, height });
    // The parent measures a port from the centre of this box.
    for (const port of ports) port.x -= size.width / 2;
  }
}

/** For an open box, `sizeOf` gives the width that its header needs. */
export function layOut(scene: Scene, sizeOf: (box: Box) => Size, seconds = Infinity): Layout {
  const deadline = performance.now() + seconds * 1000;
  const { root } = scene.tree;
  const nesting = new Nesting();
  const arrows = scene.arrows.filter(({ from, to }) => from !== to);
  const pieces = new Map(arrows.map((arrow) => [arrow, nesting.split(arrow)]));
  const uppers = new Set(arrows.map((arrow) => (pointsUp(arrow) ? arrow.to : arrow.from)));
  const lowers = new Set(arrows.map((arrow) => (pointsUp(arrow) ? arrow.from : arrow.to)));
  const terminals = root.children.filter(isTerminal);
  for (const box of terminals.length <= MOST_PINNED_BOXES ? terminals : []) {
    const isInput = box.item?.role === "input";
    if (!(isInput ? lowers : uppers).has(box)) nesting.vertex(box).pin = isInput ? "top" : "bottom";
  }
  for (const box of scene.boxes.slice().reverse()) {
    const { width, height } = sizeOf(box);
    if (scene.open.has(box)) nesting.arrange(box, width, deadline);
    else Object.assign(nesting.vertex(box), { width, height });
  }

  const places = new Map<Box, Rectangle>();
  const absolute = (inside: Box | undefined, { x, y }: Point): Point => {
    const corner = inside && places.get(inside);
    if (!corner) return { x: 0, y: 0 };
    const { inset } = nesting.interior(inside);
    return { x: corner.x + inset.x + x, y: corner.y + inset.y + y };
  };
  for (const box of scene.boxes) {
    const { x, y, width, height } = nesting.vertex(box);
    places.set(box, { ...absolute(box.parent, { x: x - width / 2, y }), width, height });
  }
  const routes = new Map<Arrow, Point[]>();
  for (const [arrow, segments] of pieces) {
    routes.set(
      arrow,
      segments.flatMap(([inside, { route }]) => route.map((p) => absolute(inside, p))),
    );
  }
  return { places, routes };
}
