// The window onto the drawing. d3-zoom handles dragging, the wheel and pinching.
import { select } from "d3-selection";
import { zoom, zoomIdentity, zoomTransform } from "d3-zoom";

import { svg } from "./dom";
import type { Rectangle } from "./layout";
import type { Camera } from "./place";

const SMALLEST_READABLE_SCALE = 0.8;
const MARGIN = 24;

export class Viewport {
  private readonly content = svg("g");
  readonly element = svg("svg", { tabindex: 0, "aria-label": "The graph" }, this.content);
  private readonly behaviour = zoom<SVGSVGElement, unknown>()
    .scaleExtent([0.005, 4])
    .clickDistance(4);

  constructor(onMoved: () => void) {
    this.behaviour
      .on("zoom", () => {
        this.content.setAttribute("transform", zoomTransform(this.element).toString());
      })
      .on("end", onMoved);
    const scroll = (event: WheelEvent) => {
      if (!event.shiftKey) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      this.pan(0, event.deltaY || event.deltaX);
    };
    this.element.addEventListener("wheel", scroll, { passive: false });
    select(this.element).call(this.behaviour).on("dblclick.zoom", null);
  }

  get camera(): Camera {
    const { x, y, k } = zoomTransform(this.element);
    return { x, y, k };
  }

  set camera({ x, y, k }: Camera) {
    this.behaviour.transform(select(this.element), zoomIdentity.translate(x, y).scale(k));
  }

  /** The part of the drawing that is in view. */
  get window(): Rectangle {
    const { x, y, k } = this.camera;
    const { clientWidth, clientHeight } = this.element;
    return { x: -x / k, y: -y / k, width: clientWidth / k, height: clientHeight / k };
  }

  show(drawing: SVGElement): void {
    this.content.replaceChildren(drawing);
  }

  /** Moves the window by this many pixels. */
  pan(right: number, down: number): void {
    const { x, y, k } = this.camera;
    this.camera = { x: x - right, y: y - down, k };
  }

  zoomBy(factor: number): void {
    this.behaviour.scaleBy(select(this.element), factor);
  }

  fit(area: Rectangle): void {
    this.centre(area, this.fittingScale(area));
  }

  /** Shows all of `area` if that leaves the text readable, and otherwise starts at `first`. */
  start(area: Rectangle, first: Rectangle): void {
    const { clientWidth: width, clientHeight: height } = this.element;
    const fitting = this.fittingScale(area);
    const k = Math.max(
      fitting >= SMALLEST_READABLE_SCALE ? fitting : Math.min(1, width / area.width),
      SMALLEST_READABLE_SCALE,
    );
    const offset = (size: number, start: number, length: number, wanted: number) =>
      length * k <= size
        ? size / 2 - (start + length / 2) * k
        : Math.min(-start * k, Math.max(size - (start + length) * k, size / 2 - wanted * k));
    const x = offset(width, area.x, area.width, first.x + first.width / 2);
    this.camera = { x, y: offset(height, area.y, area.height, first.y + first.height / 2), k };
  }

  /** Pans as little as brings `area`, or the top of it, into view. */
  reveal(area: Rectangle): void {
    const { x, y, width, height } = this.window;
    const { k } = this.camera;
    const margin = MARGIN / k;
    const shift = (start: number, end: number, size: number) =>
      Math.min(start - margin, Math.max(0, end + margin - size));
    const isWide = area.width > width;
    const right = isWide ? 0 : shift(area.x - x, area.x + area.width - x, width);
    this.pan(k * right, k * shift(area.y - y, area.y + area.height - y, height));
  }

  /** Centres `area` at a readable scale. Of a tall area, the top is shown. */
  jumpTo(area: Rectangle): void {
    this.centre(area, this.camera.k < SMALLEST_READABLE_SCALE ? 1 : this.camera.k);
    this.reveal(area);
  }

  private fittingScale({ width, height }: Rectangle): number {
    const { clientWidth, clientHeight } = this.element;
    return Math.max(0.005, Math.min(1, clientWidth / width, clientHeight / height));
  }

  private centre({ x, y, width, height }: Rectangle, k: number): void {
    const { clientWidth, clientHeight } = this.element;
    this.camera = {
      x: clientWidth / 2 - (x + width / 2) * k,
      y: clientHeight / 2 - (y + height / 2) * k,
      k,
    };
  }
}
