// A scene, laid out and drawn as SVG.
import type { Box } from "./box";
import { getOrAdd } from "./collections";
import { svg } from "./dom";
import { drawArrow } from "./draw_arrow";
import { drawClosed, drawOpen, sizeOf } from "./draw_box";
import { faceOf, labelOfArrows, type Face } from "./face";
import type { Item } from "./graph";
import { layOut, type Layout } from "./layout";
import type { Arrow, Scene } from "./scene";
import { shareText, type Shares } from "./shares";

export interface Hit {
  box: Box;
  /** The weight or constant, if the hit is on its row. */
  row?: Item;
  isOnOpener: boolean;
}

export class Drawing {
  readonly element = svg("g");
  readonly layout: Layout;
  private readonly faces = new Map<Box, Face>();
  private readonly elements = new Map<Box | Arrow, SVGGElement>();
  private readonly boxes = new Map<Element, Box>();

  constructor(
    readonly scene: Scene,
    shares: Shares | undefined,
    timeLimit: number | undefined,
  ) {
    const { tree, open } = scene;
    for (const box of scene.boxes) {
      if (open.has(box)) continue;
      const face = faceOf(tree, box);
      const value = shares && shareText(shares, box);
      if (value && face.style !== "pill")
        face.lines.push({ name: shares.name, value, style: "measure" });
      this.faces.set(box, face);
    }
    this.layout = layOut(scene, (box) => sizeOf(box, this.faces.get(box)), timeLimit);

    // Bars are scaled to the largest, since no layer of a deep network has a large share.
    const amountOf = (box: Box) => shares?.of.get(box) ?? 0;
    const largest = [...this.faces.keys()].reduce((most, box) => Math.max(most, amountOf(box)), 1);
    for (const box of open) if (box !== tree.root) this.addBox(box, 0);
    this.addArrows();
    for (const box of this.faces.keys()) this.addBox(box, amountOf(box) / largest);
  }

  private addBox(box: Box, share: number): void {
    const [place, face] = [this.layout.places.get(box), this.faces.get(box)];
    if (!place) return;
    const element = face
      ? drawClosed(this.scene.tree, box, face, place, share)
      : drawOpen(box, place);
    element.setAttribute("transform", `translate(${place.x},${place.y})`);
    element.tabIndex = 0;
    element.role = "button";
    element.ariaLabel = box.label;
    if (box.kind !== "node") element.ariaExpanded = String(!face);
    this.elements.set(box, element);
    this.boxes.set(element, box);
    this.element.append(element);
  }

  private addArrows(): void {
    const bySource = new Map<Box, Arrow[]>();
    for (const arrow of this.scene.arrows) {
      const element = drawArrow(arrow, this.layout);
      this.elements.set(arrow, element);
      this.element.append(element);
      getOrAdd(bySource, arrow.from, () => []).push(arrow);
    }
    for (const [box, arrows] of bySource) {
      const [place, label] = [this.layout.places.get(box), labelOfArrows(this.scene.tree, arrows)];
      if (!place || label === "") continue;
      const [x, y] = [place.x + place.width / 2 + 7, place.y + place.height + 14];
      this.element.append(svg("text", { class: "tensor", x, y }, label));
    }
  }

  elementOf(box: Box): SVGGElement | undefined {
    return this.elements.get(box);
  }

  /** Gives the class `name` to exactly these boxes and arrows. */
  highlight(name: string, targets: Iterable<Box | Arrow>): void {
    for (const element of this.element.querySelectorAll(`.${name}`)) element.classList.remove(name);
    for (const target of targets) this.elements.get(target)?.classList.add(name);
  }

  hit(target: EventTarget | null): Hit | undefined {
    if (!(target instanceof Element)) return undefined;
    const box = this.boxes.get(target.closest(".box") ?? target);
    // The inside of an open box is background.
    if (!box || target.matches(".open > .body")) return undefined;
    const line = Number(target.closest(".line")?.getAttribute("data-line") ?? -1);
    const row = this.faces.get(box)?.lines[line]?.row?.chain[0];
    return { box, row, isOnOpener: target.closest(".opener") !== null };
  }
}
