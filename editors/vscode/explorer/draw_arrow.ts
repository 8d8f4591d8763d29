// Draws an arrow along its route.
import { at } from "./collections";
import { svg } from "./dom";
import type { Point } from "./layers";
import { pointsUp, type Layout, type Rectangle } from "./layout";
import type { Arrow } from "./scene";

const HEAD_LENGTH = 7;

function curveThrough(points: Point[]): string {
  return points
    .map(({ x, y }, i) => {
      const previous = points[i - 1];
      if (!previous) return `M${x},${y}`;
      if (Math.abs(previous.x - x) < 0.01) return points[i + 1]?.x === x ? "" : `L${x},${y}`;
      const middle = (previous.y + y) / 2;
      return `C${previous.x},${middle} ${x},${middle} ${x},${y}`;
    })
    .join("");
}

/** Moves the end of a route towards where it comes from, so that arrowheads do not coincide. */
function spreadEnd(route: Point[], box: Rectangle): Point[] {
  const [before, end] = [at(route, route.length - 2), at(route, route.length - 1)];
  const reach = Math.max(0, box.width / 2 - 14);
  const shift = Math.max(-reach, Math.min(reach, (before.x - end.x) / 3));
  return [...route.slice(0, -1), { x: end.x + shift, y: end.y }];
}

export function drawArrow(arrow: Arrow, { places, routes }: Layout): SVGGElement {
  const element = svg("g", { class: arrow.isControl ? "arrow control-edge" : "arrow" });
  const isUp = pointsUp(arrow);
  const lower = places.get(isUp ? arrow.from : arrow.to);
  const route = routes.get(arrow);
  if (!lower) return element;
  if (!route) {
    const [x, y] = [lower.x + lower.width, lower.y + lower.height / 2];
    element.append(svg("path", { d: `M${x},${y + 6}c24,10 24,-22 0,-12` }));
    return element;
  }
  let points = spreadEnd(route, lower);
  // An arrow that points up runs beside any that leaves the same box downwards.
  if (isUp) points = points.map((p, i) => (i < 2 ? { x: p.x - 14, y: p.y } : p)).reverse();
  const tip = at(points, points.length - 1);
  const base = { x: tip.x, y: tip.y + (isUp ? HEAD_LENGTH : -HEAD_LENGTH) };
  element.append(
    svg("path", { d: curveThrough([...points.slice(0, -1), base]) }),
    svg("path", { class: "head", d: `M${tip.x},${tip.y}L${base.x - 3.5},${base.y}h7z` }),
  );
  return element;
}
