// The page: it draws the navigator's place, and turns clicks and keys into moves.
import { pathTo, type Box } from "./box";
import { MARK_KINDS, type Data, type NodeName, type Settings } from "./data";
import { html } from "./dom";
import { Drawing } from "./drawing";
import { idOf, type Item } from "./graph";
import { listenToKeys, ZOOM_STEP } from "./keys";
import type { Rectangle } from "./layout";
import { Navigator } from "./navigator";
import { describeGroup, describeItem, markList, type PanelActions } from "./panel";
import type { Place } from "./place";
import { pathsFrom } from "./scene";
import { findNodes, Search } from "./search";
import { measuresOf, sharesOf } from "./shares";
import { breadcrumb, controls, iconButton, type ToolbarActions } from "./toolbar";
import { itemsNamed, leavesOf, type Subject } from "./tree";
import { Viewport } from "./viewport";

/** The editor that shows the page, if there is one. */
export interface Editor {
  reveal(name: NodeName): void;
  save(place: Place): void;
}

const nameOf = (item: Item): NodeName => ({ function: item.frame.body.function, node: item.name });

export class Explorer implements PanelActions, ToolbarActions {
  private readonly viewport = new Viewport(() => {
    this.savePlace();
  });
  private readonly trail = html("div", { class: "trail" });
  private readonly controls = html("div", { class: "controls" });
  private readonly panel = html("aside", { hidden: "" });
  private readonly notice = html("p", { class: "notice", role: "status" }, "Drawing…");
  private readonly search = new Search(
    (query) => (this.navigator ? findNodes(this.navigator.data, query, this.drawnNodes()) : []),
    (name) => {
      this.goToNode(name);
    },
  );
  private title = "";
  private navigator?: Navigator;
  private drawing?: Drawing;
  private cursor: NodeName | null = null;
  private isListingMarks = false;

  constructor(private readonly editor?: Editor) {
    const { viewport } = this;
    const commands = {
      f: () => {
        this.fit();
      },
      "0": () => {
        viewport.zoomBy(1 / viewport.camera.k);
      },
      Home: () => {
        this.startReadable();
      },
      o: () => {
        this.move((navigator) => {
          navigator.openLevel();
        });
      },
      c: () => {
        if (this.navigator) this.closeDownTo(this.navigator.tree.root);
      },
      g: () => {
        if (this.cursor) this.goToNode(this.cursor, false);
      },
      "/": () => {
        this.search.field.select();
        this.search.field.focus();
      },
      Escape: () => {
        this.select(undefined);
        viewport.element.focus();
      },
      "Alt+ArrowLeft": () => {
        this.step("back");
      },
      "Alt+ArrowRight": () => {
        this.step("forward");
      },
    };
    listenToKeys(viewport, { ...commands, "Ctrl+f": commands["/"] });
    const tools = html(
      "div",
      { class: "tools" },
      iconButton("Zoom in", "+", () => {
        viewport.zoomBy(ZOOM_STEP);
      }),
      iconButton("Zoom out", "-", () => {
        viewport.zoomBy(1 / ZOOM_STEP);
      }),
      iconButton("Fit", "F", commands.f),
      iconButton("Open a level", "O", commands.o),
      iconButton("Close all", "C", commands.c),
      editor && iconButton("Go to the cursor", "G", commands.g),
    );
    document.body.append(
      html("header", {}, this.trail, this.search.element, this.controls),
      html(
        "main",
        {},
        html("div", { class: "canvas" }, viewport.element, tools, this.notice),
        this.panel,
      ),
    );
    this.listenToPicture();
  }

  /** Shows a model from the start, or at a place that was saved. */
  open(title: string, data: Data, settings: Settings, place?: Place): void {
    this.title = title;
    this.navigator = new Navigator(data, settings, place);
    this.draw(false);
  }

  /** Shows the same model after an edit, without moving what the reader is looking at. */
  update(data: Data, settings: Settings): void {
    if (!this.navigator) return;
    Object.assign(this.navigator, { data, settings });
    this.draw(true);
  }

  /** Covers the picture with a message. The place is kept for when the model is back. */
  showNotice(text: string): void {
    this.notice.textContent = text;
    this.notice.hidden = text === "";
  }

  /** `follow` brings the node's box into view. */
  setCursor(cursor: NodeName | null, follow: boolean): void {
    const hasMoved = JSON.stringify(cursor) !== JSON.stringify(this.cursor);
    this.cursor = cursor;
    const { navigator } = this;
    if (!navigator) return;
    if (cursor && follow && hasMoved && navigator.place.subject.around) {
      this.aim(navigator, cursor);
      this.draw(false);
    }
    this.decorate();
    if (follow && hasMoved) this.reveal(this.cursorBoxes()[0]);
  }

  goToNode(name: NodeName, inText = true, frameId?: string): void {
    const node = { function: name.function, node: name.node };
    this.isListingMarks = false;
    this.move((navigator) => {
      navigator.goToNode(node, frameId);
    });
    this.jumpTo(this.navigator?.selection()?.box);
    this.viewport.element.focus();
    if (inText) this.editor?.reveal(node);
  }

  goToItem(item: Item): void {
    const leaf = item.role === "output" ? this.navigator?.tree.leafOf.get(item) : undefined;
    if (leaf) this.select(leaf);
    if (leaf) this.jumpTo(leaf);
    else this.goToNode(nameOf(item), true, item.frame.id);
  }

  goToNameScope(name: string): void {
    let box: Box | undefined;
    this.move((navigator) => (box = navigator.goToNameScope(name)));
    this.jumpTo(box);
  }

  showAround(item: Item): void {
    this.changeSubject({ around: nameOf(item) });
  }

  toggleAround(): void {
    this.move((navigator) => {
      const first = navigator.tree.leaves[0]?.item;
      const centre = this.cursor ?? (first && nameOf(first));
      if (navigator.place.subject.around) navigator.changeSubject({ around: null, function: null });
      else if (centre) this.aim(navigator, centre);
    });
  }

  showFunction(name: string): void {
    this.changeSubject({ function: name, around: null });
  }

  changeSubject(change: Partial<Subject>): void {
    this.move((navigator) => {
      navigator.changeSubject(change);
    });
  }

  changeMeasure(measure: string | null): void {
    this.move((navigator) => {
      navigator.change({ measure });
    });
  }

  closeDownTo(box: Box): void {
    this.move((navigator) => {
      navigator.closeDownTo(box);
    });
    if (box.parent) this.jumpTo(box);
    else this.startReadable();
  }

  step(direction: "back" | "forward"): void {
    const { navigator } = this;
    const place = navigator?.history.step(direction, navigator.place);
    if (!navigator || !place) return;
    navigator.place = place;
    this.draw(false);
  }

  listMarks(): void {
    this.isListingMarks = !this.isListingMarks;
    this.decorate();
  }

  /** Centres the neighbourhood on a node, which may be in a function that the graph never calls. */
  private aim(navigator: Navigator, around: NodeName): void {
    const isInPicture = itemsNamed(navigator.tree.graph, around).length > 0;
    navigator.changeSubject(isInPicture ? { around } : { around, function: around.function });
  }

  private listenToPicture(): void {
    const { element } = this.viewport;
    const toggle = (box: Box) => {
      this.move((navigator) => {
        navigator.toggle(box);
      }, box);
      this.drawing?.elementOf(box)?.focus({ preventScroll: true });
      this.reveal(box);
    };
    element.onclick = ({ target, detail }) => {
      const hit = this.drawing?.hit(target);
      if (detail > 1) return;
      if (hit?.isOnOpener) toggle(hit.box);
      else this.select(hit?.box, hit?.row);
    };
    element.ondblclick = ({ target }) => {
      const hit = this.drawing?.hit(target);
      if (hit && !hit.isOnOpener && hit.box.kind !== "node") toggle(hit.box);
      else if (hit?.box.item && this.navigator?.tree.centre) this.showAround(hit.box.item);
    };
    element.onkeydown = ({ target, key }) => {
      const box = this.drawing?.hit(target)?.box;
      if (box && key === "Enter" && box.kind !== "node") toggle(box);
      else if (box && (key === "Enter" || key === " ")) this.select(box);
    };
    element.onkeyup = ({ target, key }) => {
      if (key === "Tab") this.reveal(this.drawing?.hit(target)?.box);
    };
  }

  /** Makes a move that Back undoes. `anchor` stays where it is on the screen. */
  private move(change: (navigator: Navigator) => unknown, anchor?: Box): void {
    const { navigator } = this;
    if (!navigator) return;
    navigator.history.leave(navigator.place);
    change(navigator);
    this.draw(true, anchor);
  }

  private select(box: Box | undefined, row?: Item): void {
    this.isListingMarks = false;
    this.navigator?.change({
      selected: row ? idOf(row) : (box?.id ?? null),
      current: box?.id ?? null,
    });
    this.decorate();
    this.savePlace();
    const item = row ?? box?.item;
    const inText = item?.role === "output" ? item.inputs[0]?.from : item;
    if (inText) this.editor?.reveal(nameOf(inText));
    // A closed box stays put for a second click, which opens it.
    if (box?.kind === "node") this.reveal(box);
  }

  private draw(keepsAnchor: boolean, anchor?: Box): void {
    const { navigator, viewport } = this;
    if (!navigator) return;
    const { camera, measure } = navigator.place;
    const anchors = keepsAnchor ? this.anchors(anchor) : [];
    const { tree } = navigator;
    const chosen = measuresOf(tree.graph).find(({ name }) => name === measure);
    const shares = chosen && sharesOf(tree, chosen);
    this.drawing = new Drawing(navigator.scene(), shares, navigator.settings.timeLimit);
    viewport.show(this.drawing.element);
    this.showNotice(tree.leaves.length === 0 ? "There are no nodes to draw." : "");
    this.decorate();

    const [shift] = anchors.flatMap(([id, before]) => {
      const box = tree.byId.get(id);
      const after = box && this.drawing?.layout.places.get(box);
      if (!after) return [];
      return { x: after.x + after.width / 2 - before.x - before.width / 2, y: after.y - before.y };
    });
    if (!camera || (keepsAnchor && !shift)) {
      this.startReadable();
    } else {
      viewport.camera = camera;
      if (shift) viewport.pan(shift.x * camera.k, shift.y * camera.k);
    }
  }

  /** Returns the ids and places of the boxes that could hold still, the best first. */
  private anchors(preferred?: Box): [string, Rectangle][] {
    const view = this.viewport.window;
    const distance = ([box, { x, y, width }]: [Box, Rectangle]) =>
      box === preferred
        ? -1
        : Math.hypot(x + width / 2 - view.x - view.width / 2, y - view.y - view.height / 3);
    const places = [...(this.drawing?.layout.places ?? [])].filter(([box]) => box.parent);
    return places.sort((a, b) => distance(a) - distance(b)).map(([box, place]) => [box.id, place]);
  }

  /** Redraws all that depends on the selection or the cursor. */
  private decorate(): void {
    const { navigator, drawing } = this;
    if (!navigator || !drawing) return;
    const { tree, place, history } = navigator;
    const selection = navigator.selection();
    const selected = selection && this.cover(selection.box);
    drawing.highlight("selected", selected ? [selected] : []);
    drawing.highlight("upstream", selection ? pathsFrom(drawing.scene, selection.box, "up") : []);
    drawing.highlight(
      "downstream",
      selection ? pathsFrom(drawing.scene, selection.box, "down") : [],
    );
    drawing.highlight("cursor", this.cursorBoxes());
    drawing.element.classList.toggle(
      "has-selection",
      !!selected && !drawing.scene.open.has(selected),
    );

    const cursor = this.editor && (this.cursor ? itemsNamed(tree.graph, this.cursor) : []);
    const state = { title: this.title, tree, place, history, cursor };
    const focused = document.activeElement?.closest("header [aria-label]")?.ariaLabel;
    this.trail.replaceChildren(...breadcrumb(state, this));
    this.controls.replaceChildren(...controls(state, this));
    const buttons = document.querySelectorAll<HTMLElement>("header [aria-label]");
    [...buttons].find(({ ariaLabel }) => ariaLabel === focused)?.focus();

    let details;
    if (this.isListingMarks) {
      const marks = MARK_KINDS.flatMap((kind) =>
        navigator.data.marks.filter((mark) => mark.kind === kind),
      );
      details = [html("h2", {}, "Findings"), markList(marks, this)];
    } else if (selection?.item) {
      details = describeItem(tree, selection.item, navigator.settings.hasLines, this);
    } else if (selection) {
      details = describeGroup(tree, selection.box, this);
    }
    const close = iconButton("Close the panel", "Escape", () => {
      this.select(undefined);
    });
    this.panel.hidden = !details;
    this.panel.replaceChildren(close, ...(details ?? []).filter((part) => part !== false));
  }

  /** Returns `box` if it is visible, and otherwise the closed box around it. */
  private cover(box: Box): Box {
    return pathTo(box).find((outer) => !this.drawing?.scene.open.has(outer)) ?? box;
  }

  private cursorBoxes(): Box[] {
    const tree = this.navigator?.tree;
    if (!tree) return [];
    const items = this.cursor
      ? itemsNamed(tree.graph, this.cursor)
      : tree.centre
        ? [tree.centre]
        : [];
    return items.flatMap((item) => leavesOf(tree, item)).map((leaf) => this.cover(leaf));
  }

  private drawnNodes(): (scope: number, node: number) => boolean {
    const tree = this.navigator?.tree;
    const frames = new Map(
      tree?.graph.frames.map((frame) => [frame.scope, frame] as const).reverse(),
    );
    return (scope, node) => {
      const item = frames.get(scope)?.items[node];
      return !!item && !!tree?.leafOf.has(item);
    };
  }

  private placeOf(box: Box | undefined): Rectangle | undefined {
    return box && this.drawing?.layout.places.get(this.cover(box));
  }

  private reveal(box: Box | undefined): void {
    const place = this.placeOf(box);
    if (place) this.viewport.reveal(place);
  }

  private jumpTo(box: Box | undefined): void {
    const place = this.placeOf(box);
    if (place) this.viewport.jumpTo(place);
  }

  private fit(): void {
    const whole = this.placeOf(this.navigator?.tree.root);
    if (whole) this.viewport.fit(whole);
  }

  private startReadable(): void {
    const tree = this.navigator?.tree;
    const whole = this.placeOf(tree?.root);
    if (!tree || !whole) return;
    const first = tree.centre ? leavesOf(tree, tree.centre)[0] : tree.leaves[0];
    this.viewport.start(whole, this.placeOf(first) ?? whole);
  }

  private savePlace(): void {
    this.navigator?.change({ camera: this.viewport.camera });
    if (this.navigator) this.editor?.save(this.navigator.place);
  }
}
