// Measures and draws one box, in coordinates whose origin is its top left corner.
import type { Box } from "./box";
import { svg } from "./dom";
import { mostUrgent, type Face, type Line } from "./face";
import { HEADER_HEIGHT, type Size } from "./layout";
import type { Tree } from "./tree";

const LINE_HEIGHT = 16;
const MARGIN = 9;
const RADIUS = 6;
const OPENER_WIDTH = 22;
const STRIPE_HEIGHT = 12;
const LONGEST_TEXT = 44;

const ruler = document.createElement("canvas").getContext("2d");

function widthOf(text: string, font: string): number {
  if (!ruler) return 8 * text.length;
  ruler.font = `${font} system-ui, sans-serif`;
  return Math.ceil(ruler.measureText(shortened(text)).width);
}

function shortened(text: string): string {
  if (text.length <= LONGEST_TEXT) return text;
  return `${text.slice(0, LONGEST_TEXT / 2 - 4)}…${text.slice(-LONGEST_TEXT / 2 - 3)}`;
}

/** An open box shows only the title, and `face` is not needed. */
export function sizeOf(box: Box, face?: Face): Size {
  const opener = box.kind === "node" ? 0 : OPENER_WIDTH;
  const title = widthOf(face?.title ?? box.label, "600 12px") + opener + 2 * MARGIN;
  if (!face) return { width: title, height: HEADER_HEIGHT };
  if (face.style === "pill") return { width: Math.max(title + 12, 56), height: HEADER_HEIGHT + 2 };
  const lines = face.lines.map(
    ({ name, value }) =>
      widthOf(name, "11px") + (value ? widthOf(value, "11px") + 12 : 0) + 2 * MARGIN,
  );
  const body = lines.length * LINE_HEIGHT + (face.stripes.length > 0 ? STRIPE_HEIGHT : 0);
  const least = face.style === "group" ? 170 : 64;
  return {
    width: Math.max(least, title, ...lines),
    height: HEADER_HEIGHT + (body > 0 ? body + 7 : 0),
  };
}

function header({ width, height }: Size): SVGElement {
  if (height === HEADER_HEIGHT) return svg("rect", { class: "header", width, height, rx: RADIUS });
  const r = RADIUS;
  const d = `M0,${HEADER_HEIGHT}V${r}a${r},${r} 0 0 1 ${r},${-r}H${width - r}a${r},${r} 0 0 1 ${r},${r}V${HEADER_HEIGHT}z`;
  return svg("path", { class: "header", d });
}

function opener(width: number, isOpen: boolean): SVGElement {
  return svg(
    "g",
    { class: "opener", transform: `translate(${width - 14},${HEADER_HEIGHT / 2})` },
    svg("title", {}, isOpen ? "Close" : "Open"),
    svg("rect", { x: -9, y: -9, width: 18, height: 18, rx: 4 }),
    svg("path", { d: isOpen ? "M-4,0h8" : "M-4,0h8M0,-4v8" }),
  );
}

function drawLine({ name, value, style }: Line, index: number, width: number): SVGElement {
  const top = HEADER_HEIGHT + 3 + index * LINE_HEIGHT;
  return svg(
    "g",
    { class: `line ${style ?? ""}`, "data-line": index },
    svg("rect", { x: 2, y: top, width: width - 4, height: LINE_HEIGHT, rx: 3 }),
    svg("text", { x: MARGIN, y: top + 12 }, shortened(name)),
    value && svg("text", { class: "value", x: width - MARGIN, y: top + 12 }, shortened(value)),
  );
}

function drawStripes({ stripes }: Face, { width, height }: Size): SVGElement[] {
  const step = (width - 2 * MARGIN + 2) / stripes.length;
  return stripes.map((family, i) => {
    const place = {
      x: MARGIN + i * step,
      y: height - STRIPE_HEIGHT - 1,
      width: step - 2,
      height: 6,
    };
    return svg("rect", { class: `stripe ${family}`, rx: 2, ...place });
  });
}

function badge(count: number, width: number): SVGElement {
  return svg(
    "g",
    { class: "badge", transform: `translate(${width + 2},-2)` },
    svg("circle", { r: 9 }),
    svg("text", { y: 3.5 }, count > 99 ? "99+" : String(count)),
  );
}

/** `share` is the box's part of a measure, from 0 to 1. */
export function drawClosed(
  tree: Tree,
  box: Box,
  face: Face,
  size: Size,
  share: number,
): SVGGElement {
  const { width, height } = size;
  const isPill = face.style === "pill";
  const isGroup = box.kind !== "node";
  const rx = isPill ? height / 2 : RADIUS;
  const marks = tree.marks.get(box) ?? new Set();
  const classes = ["box", face.style, mostUrgent(marks)?.kind, isGroup ? "closed" : box.item?.role];
  return svg(
    "g",
    { class: classes.filter(Boolean).join(" ") },
    svg(
      "title",
      {},
      [box.item?.name ?? box.label, ...[...marks].slice(0, 5).map((m) => m.message)].join("\n"),
    ),
    svg("rect", { class: "halo", x: -4, y: -4, width: width + 8, height: height + 8, rx: rx + 4 }),
    isGroup && svg("rect", { class: "stack", x: 3, y: 3, width, height, rx }),
    svg("rect", { class: "body", width, height, rx }),
    !isPill && header(size),
    svg(
      "text",
      { class: "title", x: isPill ? width / 2 : MARGIN, y: isPill ? 17 : 16 },
      shortened(face.title),
    ),
    ...face.lines.map((line, index) => drawLine(line, index, width)),
    ...drawStripes(face, size),
    share > 0 &&
      svg("rect", {
        class: "share",
        y: HEADER_HEIGHT,
        width: Math.max(2, share * width),
        height: 3,
      }),
    svg("rect", { class: "outline", width, height, rx }),
    isGroup && opener(width, false),
    marks.size > 0 && badge(marks.size, width),
  );
}

export function drawOpen(box: Box, { width, height }: Size): SVGGElement {
  return svg(
    "g",
    { class: "box open" },
    svg("rect", { class: "body", width, height, rx: RADIUS + 2 }),
    svg("rect", { class: "header", width, height: HEADER_HEIGHT, rx: RADIUS + 2 }),
    svg("text", { class: "title", x: MARGIN, y: 16 }, shortened(box.label)),
    svg("rect", { class: "outline", width, height, rx: RADIUS + 2 }),
    opener(width, true),
  );
}
