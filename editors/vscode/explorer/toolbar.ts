// The buttons above the picture, and the breadcrumb.
import { pathTo, type Box } from "./box";
import { counted } from "./collections";
import { button, html, svg } from "./dom";
import { mostUrgent } from "./face";
import type { Item, Part } from "./graph";
import { SWITCHES } from "./parts";
import type { History, Place } from "./place";
import { measuresOf } from "./shares";
import type { Subject, Tree } from "./tree";

const ICONS = {
  Back: "M10 3 5 8l5 5",
  Forward: "m6 3 5 5-5 5",
  "Zoom in": "M3 8h10M8 3v10",
  "Zoom out": "M3 8h10",
  Fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  "Open a level": "m4.5 6 3.5-3.5L11.5 6M4.5 10l3.5 3.5 3.5-3.5",
  "Close all": "m4.5 2.5 3.5 3.5 3.5-3.5M4.5 13.5 8 10l3.5 3.5",
  "Go to the cursor": "M8 1v3M8 12v3M1 8h3M12 8h3M8 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8",
  "Close the panel": "m4 4 8 8M12 4l-8 8",
};

export function iconButton(name: keyof typeof ICONS, key: string, run: () => void) {
  const icon = svg("svg", { viewBox: "0 0 16 16" }, svg("path", { d: ICONS[name] }));
  return button({ class: "icon", "aria-label": name, title: `${name} (${key})` }, run, icon);
}

export interface ToolbarActions {
  step(direction: "back" | "forward"): void;
  changeSubject(change: Partial<Subject>): void;
  changeMeasure(name: string | null): void;
  closeDownTo(box: Box): void;
  listMarks(): void;
  toggleAround(): void;
}

export interface ToolbarState {
  title: string;
  tree: Tree;
  place: Place;
  history: History;
  /** The copies of the cursor's node. Undefined outside an editor. */
  cursor?: Item[];
}

function menu(
  label: string,
  options: string[],
  chosen: string | null,
  choose: (option: string) => void,
) {
  const entries = options.map((option) => new Option(option, option, false, option === chosen));
  const element = html("select", { "aria-label": label, title: label }, ...entries);
  element.onchange = () => {
    choose(element.value);
  };
  return element;
}

/** A switch that is off is marked like a closed box. */
function switches({ tree, place, cursor }: ToolbarState, actions: ToolbarActions): HTMLElement[] {
  const { parts } = place.subject;
  return SWITCHES.flatMap(({ part, label, help }) => {
    const items = tree.graph.items.filter((item) => item.part === part);
    if (items.length === 0) return [];
    const isOn = parts.includes(part);
    const mark = isOn ? undefined : mostUrgent(items.flatMap((item) => item.marks));
    const hasCursor = !isOn && cursor?.length && cursor.every((item) => item.part === part);
    const others: Part[] = parts.filter((other) => other !== part);
    const attributes = {
      class: ["switch", mark?.kind, hasCursor && "cursor"].filter(Boolean).join(" "),
      "aria-label": label,
      "aria-pressed": String(isOn),
      title: `${isOn ? "Hide" : "Show"} ${help}: ${counted(items.length, "node")}`,
    };
    const toggle = () => {
      actions.changeSubject({ parts: isOn ? others : [...others, part] });
    };
    return button(attributes, toggle, label, html("small", {}, items.length.toLocaleString("en")));
  });
}

function markSummary({ tree }: ToolbarState, actions: ToolbarActions): HTMLElement[] {
  const { marks } = tree.graph.data;
  const worst = mostUrgent(marks);
  if (!worst) return [];
  const count = (...kinds: string[]) => marks.filter(({ kind }) => kinds.includes(kind)).length;
  const counts = {
    error: count("error"),
    warning: count("warning"),
    note: count("info"),
    change: count("added", "changed", "removed"),
  };
  const text = Object.entries(counts).flatMap(([noun, n]) => (n > 0 ? counted(n, noun) : []));
  const list = () => {
    actions.listMarks();
  };
  return [
    button(
      { class: `switch ${worst.kind}`, "aria-label": "List the findings" },
      list,
      text.join(", "),
    ),
  ];
}

export function controls(state: ToolbarState, actions: ToolbarActions): HTMLElement[] {
  const { tree, place, cursor } = state;
  const { signatures } = tree.graph.data;
  const measures = measuresOf(tree.graph);
  const elements = [...markSummary(state, actions), ...switches(state, actions)];
  if (cursor) {
    const label = "Around the cursor";
    const attributes = {
      class: "switch",
      "aria-label": label,
      "aria-pressed": String(!!place.subject.around),
    };
    elements.push(
      button(
        attributes,
        () => {
          actions.toggleAround();
        },
        label,
      ),
    );
  }
  if (signatures.length > 1 && tree.graph.root.scope === 0) {
    const names = signatures.map(({ name }) => name);
    elements.push(
      menu("Signature", names, place.subject.signature, (signature) => {
        actions.changeSubject({ signature });
      }),
    );
  }
  if (measures.length > 0) {
    const names = ["no cost", ...measures.map(({ name }) => name)];
    elements.push(
      menu("Cost", names, place.measure, (name) => {
        actions.changeMeasure(name === names[0] ? null : name);
      }),
    );
  }
  return elements;
}

export function breadcrumb(
  { title, tree, place, history }: ToolbarState,
  actions: ToolbarActions,
): HTMLElement[] {
  const back = iconButton("Back", "Alt+Left", () => {
    actions.step("back");
  });
  const forward = iconButton("Forward", "Alt+Right", () => {
    actions.step("forward");
  });
  back.disabled = history.past.length === 0;
  forward.disabled = history.future.length === 0;

  const crumb = (label: string, go: () => void) =>
    button({ class: "crumb", title: label }, go, label);
  const { subject } = place;
  const home = () => {
    if (subject.function === null && !subject.around) actions.closeDownTo(tree.root);
    else actions.changeSubject({ function: null, around: null });
  };
  const crumbs = [crumb(title, home)];
  const drawn = tree.graph.root.body.function;
  if (drawn !== null)
    crumbs.push(
      crumb(drawn, () => {
        actions.changeSubject({ around: null });
      }),
    );
  if (tree.centre)
    crumbs.push(
      crumb(`around ${tree.centre.name}`, () => {
        actions.closeDownTo(tree.root);
      }),
    );
  const current = tree.byId.get(place.current ?? "") ?? tree.root;
  for (const box of [...(tree.root.label ? [tree.root] : []), ...pathTo(current)]) {
    crumbs.push(
      crumb(box.label, () => {
        actions.closeDownTo(box);
      }),
    );
  }
  return [
    back,
    forward,
    html("div", { class: "crumbs", role: "navigation", "aria-label": "Breadcrumb" }, ...crumbs),
  ];
}
