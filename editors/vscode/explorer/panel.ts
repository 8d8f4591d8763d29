// The contents of the side panel.
import type { Box } from "./box";
import { counted } from "./collections";
import type { Mark, NodeName } from "./data";
import { button, html } from "./dom";
import { itemsIn, rowsIn } from "./face";
import { isData, tensorOf, type Item } from "./graph";
import { measuresOf, shareText, sharesOf } from "./shares";
import type { Tree } from "./tree";

const MOST_ENTRIES = 100;

export interface PanelActions {
  goToItem(item: Item): void;
  goToNode(name: NodeName): void;
  showAround(item: Item): void;
  showFunction(name: string): void;
}

type Entry = [term: string | Node, description: string | Node];

function section<T>(title: string, items: T[], entryOf: (item: T) => Entry): HTMLElement | false {
  const rows = items.slice(0, MOST_ENTRIES).map(entryOf);
  const list = html(
    "dl",
    {},
    ...rows.flatMap(([term, text]) => [html("dt", {}, term), html("dd", {}, text)]),
  );
  const rest =
    items.length > rows.length && html("p", {}, `and ${items.length - rows.length} more`);
  return rows.length > 0 && html("section", {}, html("h3", {}, title), list, rest);
}

const pairs = (title: string, entries: Entry[]) =>
  section(
    title,
    entries.filter(([, text]) => text !== ""),
    (entry) => entry,
  );
const link = (text: string, go: () => void) => button({ class: "link" }, go, text);

function tensorText(tree: Tree, item: Item, port: number): string {
  return tensorOf(tree.graph.data, item, port).join(" ").trim();
}

function itemLink(tree: Tree, item: Item, port: number, actions: PanelActions): HTMLElement {
  const go = link(port > 0 ? `${item.name}:${port}` : item.name, () => {
    actions.goToItem(item);
  });
  return html("span", {}, go, html("small", {}, tensorText(tree, item, port)));
}

export function markList(marks: Mark[], actions?: PanelActions): HTMLElement | false {
  const entries = marks.slice(0, MOST_ENTRIES).map((mark) =>
    html(
      "div",
      { class: `mark ${mark.kind}` },
      html("b", {}, [mark.kind, mark.code].filter(Boolean).join(": ")),
      actions &&
        mark.node !== "" &&
        link(mark.node, () => {
          actions.goToNode(mark);
        }),
      html("p", {}, mark.message),
    ),
  );
  const rest =
    marks.length > entries.length && html("p", {}, `and ${marks.length - entries.length} more`);
  return entries.length > 0 && html("section", {}, ...entries, rest);
}

function costs(tree: Tree, box: Box | undefined): HTMLElement | false {
  const measures = box ? measuresOf(tree.graph) : [];
  return pairs(
    "Cost",
    measures.map((m) => [m.name, (box && shareText(sharesOf(tree, m), box)) ?? ""]),
  );
}

function callees(tree: Tree, item: Item | undefined, actions: PanelActions): HTMLElement | false {
  return section("Calls", item?.type.callees ?? [], ({ attr, scope }) => {
    const name = tree.graph.data.scopes[scope]?.function ?? "";
    return [
      attr || "op",
      link(name, () => {
        actions.showFunction(name);
      }),
    ];
  });
}

export function describeItem(tree: Tree, item: Item, hasLines: boolean, actions: PanelActions) {
  const { type, frame } = item;
  const leaf = tree.leafOf.get(item);
  const rows = new Map(tree.rows.of.get(item)?.map(({ chain }) => [chain.at(-1), chain[0]]));
  return [
    html("h2", {}, type.op),
    markList([...((leaf && tree.marks.get(leaf)) ?? item.marks)]),
    pairs("Node", [
      ["name", item.name],
      ["signature key", item.alias ?? ""],
      ["function", frame.body.function ?? ""],
      ["device", type.device],
      ["line", hasLines && item.line > 0 ? String(item.line) : ""],
      ["value", type.value],
    ]),
    costs(tree, leaf),
    section("Inputs", item.inputs, (edge) => {
      const weight = rows.get(edge.from);
      const source = itemLink(tree, weight ?? edge.from, weight ? 0 : edge.port, actions);
      return [isData(edge) ? edge.label : "control", source];
    }),
    section("Outputs", [...item.outputs.keys()], (port) => [
      String(port),
      tensorText(tree, item, port) || "unknown",
    ]),
    pairs("Attrs", type.attrs),
    callees(tree, item, actions),
    section("Used by", item.uses, (edge) => [
      edge.to.type.op,
      itemLink(tree, edge.to, -1, actions),
    ]),
    item.role !== "output" &&
      link("Show only its neighbourhood", () => {
        actions.showAround(item);
      }),
  ];
}

export function describeGroup(tree: Tree, box: Box, actions: PanelActions) {
  const items = itemsIn(tree, box);
  const counts = new Map<string, number>();
  for (const { type } of items) counts.set(type.op, (counts.get(type.op) ?? 0) + 1);
  const ops = [...counts].sort((a, b) => b[1] - a[1]);
  return [
    html("h2", {}, box.label),
    markList([...(tree.marks.get(box) ?? [])], actions),
    costs(tree, box),
    callees(tree, box.item, actions),
    section("Weights", rowsIn(tree, box), ({ name, chain: [source] }) => [
      name,
      source ? itemLink(tree, source, 0, actions) : "",
    ]),
    section(counted(items.length, "node"), ops, ([op, count]) => [op, String(count)]),
  ];
}
