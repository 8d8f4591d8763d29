// The reader's place in a model, and the moves that change it. It knows nothing of the page.
import { pathTo, type Box } from "./box";
import type { Data, NodeName, Settings } from "./data";
import { idOf, type Item } from "./graph";
import { firstPlace, History, type Place } from "./place";
import { buildScene, type Scene } from "./scene";
import { buildTree, itemsNamed, leavesOf, standIn, type Subject, type Tree } from "./tree";

/** "Open a level" stops at this many boxes for each of `maxBoxes`. */
const BOXES_PER_LIMIT = 6;

export class Navigator {
  readonly history = new History();
  private built?: { tree: Tree; data: Data; settings: Settings; subject: string };

  constructor(
    public data: Data,
    public settings: Settings,
    public place: Place = firstPlace(),
  ) {}

  get tree(): Tree {
    const { data, settings, built } = this;
    const subject = JSON.stringify(this.place.subject);
    if (built?.data === data && built.settings === settings && built.subject === subject)
      return built.tree;
    this.built = { tree: buildTree(data, this.place.subject, settings), data, settings, subject };
    return this.built.tree;
  }

  scene(): Scene {
    return buildScene(this.tree, (box) => this.isOpen(box));
  }

  isOpen(box: Box): boolean {
    return this.place.open[box.id] ?? box.opensByDefault;
  }

  /** The selected box. If a row is selected, `item` is its node and `box` shows the row. */
  selection(): { box: Box; item?: Item } | undefined {
    const { tree } = this;
    const { selected } = this.place;
    if (selected === null) return undefined;
    const box = tree.byId.get(selected);
    if (box) return { box, item: box.kind === "node" ? box.item : undefined };
    const item = tree.graph.items.find((candidate) => idOf(candidate) === selected);
    const hosts = item ? leavesOf(tree, item) : [];
    const host = hosts.find(({ id }) => id === this.place.current) ?? hosts[0];
    return host && { box: host, item };
  }

  change(change: Partial<Place>): void {
    this.place = { ...this.place, ...change };
  }

  changeSubject(change: Partial<Subject>): void {
    const isNewPicture = Object.keys(change).some((key) => key !== "parts");
    this.change({ subject: { ...this.place.subject, ...change } });
    if (isNewPicture) this.change({ camera: null, selected: null, current: null });
  }

  setOpen(boxes: Box[], isOpen: boolean): void {
    const changes = Object.fromEntries(boxes.map(({ id }) => [id, isOpen]));
    this.change({ open: { ...this.place.open, ...changes } });
  }

  toggle(box: Box): void {
    this.setOpen([box], !this.isOpen(box));
    this.change({ current: box.id });
  }

  /** Puts everything inside `box` back as it was at first. */
  closeDownTo(box: Box): void {
    const isOutside = ([id]: [string, boolean]) => {
      const other = this.tree.byId.get(id);
      return box !== this.tree.root && !(other && other !== box && pathTo(other).includes(box));
    };
    const open = Object.fromEntries(Object.entries(this.place.open).filter(isOutside));
    this.change({ open, current: box.id, selected: null });
  }

  /** Opens folds if any are closed, and otherwise the other closed boxes, as far as they fit. */
  openLevel(): void {
    const { boxes, open } = this.scene();
    const closed = boxes.filter((box) => box.kind !== "node" && !open.has(box));
    const folds = closed.filter((box) => box.kind === "fold");
    let room = BOXES_PER_LIMIT * this.settings.maxBoxes - boxes.length;
    this.setOpen(
      (folds.length > 0 ? folds : closed).filter((box) => (room -= box.children.length) >= 0),
      true,
    );
  }

  /** Selects a node, and opens the boxes and switches that hide it. */
  goToNode(name: NodeName, frameId?: string): void {
    const find = () => {
      const copies = itemsNamed(this.tree.graph, name);
      const isDrawn = (item: Item) => leavesOf(this.tree, item).length > 0;
      return copies.find(({ frame }) => frame.id === frameId) ?? copies.find(isDrawn) ?? copies[0];
    };
    const isHidden = (item?: Item) => !item || leavesOf(this.tree, item).length === 0;
    if (this.place.subject.around && isHidden(find())) this.changeSubject({ around: name });
    if (!find()) this.changeSubject({ function: null });
    let item = find();
    // An argument that the function never uses is drawn only with the function by itself.
    if (!item || standIn(item).isSeenThrough) this.changeSubject({ function: name.function });
    item = find();
    const part = item && standIn(item).part;
    if (part && isHidden(item)) this.changeSubject({ parts: [...this.place.subject.parts, part] });
    item = find();
    const [leaf] = item ? leavesOf(this.tree, item) : [];
    if (!item || !leaf) return;
    this.setOpen(pathTo(leaf).slice(0, -1), true);
    this.change({ selected: leaf.item === item ? leaf.id : idOf(item), current: leaf.id });
  }

  /** Opens a name scope of the graph or function that is drawn, and returns its box. */
  goToNameScope(name: string): Box | undefined {
    const isInside = (item: Item) => `${item.name}/`.startsWith(`${name}/`);
    const { items, body } = this.tree.graph.root;
    const first =
      items.find((item) => isInside(item) && item.part === "model") ?? items.find(isInside);
    if (!first) return undefined;
    this.goToNode({ function: body.function, node: first.name });
    const box = this.tree.byId.get(`scope:${name}`) ?? this.selection()?.box;
    if (box) this.closeDownTo(box);
    if (box) this.setOpen(pathTo(box), true);
    return box;
  }
}
