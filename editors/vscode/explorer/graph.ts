// Builds one graph from the server's scopes, with a copy of a function's body for each call.
import { at, getOrAdd } from "./collections";
import {
  CONTROL_PORT,
  type Body,
  type Data,
  type Mark,
  type NodeType,
  type Signature,
  type Tensor,
} from "./data";

// A small file can call functions exponentially often. Calls beyond these limits stay closed.
const MOST_COPIED_NODES = 300_000;
const DEEPEST_CALL = 32;

const NO_MARKS: readonly Mark[] = [];
const OUTPUT_TYPE: NodeType = {
  op: "(output)",
  device: "",
  attrs: [],
  inputNames: [],
  callees: [],
  value: "",
};

export type Part = "model" | "setup" | "training" | "other";

/** The graph or function that is drawn, or one call's copy of a function. */
export interface Frame {
  id: string;
  scope: number;
  body: Body;
  depth: number;
  call?: { item: Item; attr: string; direct: boolean };
  /** By the node's index in `body`. */
  items: Item[];
}

export interface Item {
  name: string;
  type: NodeType;
  frame: Frame;
  line: number;
  outputs: number[];
  role: "op" | "input" | "output" | "argument" | "undefined";
  /** The name under which a signature lists this input. */
  alias?: string;
  inputs: Edge[];
  uses: Edge[];
  marks: readonly Mark[];
  part?: Part;
  /** The item only hands tensors on, and its edges have been joined around it. */
  isSeenThrough: boolean;
  /** The function bodies that were copied for this item. */
  callees?: Frame[];
}

export interface Edge {
  from: Item;
  to: Item;
  port: number;
  /** The name that the consumer's op has for this input. */
  label: string;
  closesLoop: boolean;
}

export interface Graph {
  data: Data;
  root: Frame;
  frames: Frame[];
  items: Item[];
  signature?: Signature;
}

export const isData = (edge: Edge): boolean => edge.port !== CONTROL_PORT;

export function idOf(item: Item): string {
  return `${item.role === "output" ? "out" : "node"}:${item.frame.id}${item.name}`;
}

export function tensorOf(data: Data, item: Item, port = 0): Tensor {
  return data.tensors[item.outputs[port] ?? -1] ?? ["", ""];
}

function connect(from: Item, port: number, to: Item, label = "", closesLoop = false): void {
  const edge = { from, to, port, label, closesLoop };
  to.inputs.push(edge);
  from.uses.push(edge);
}

function newItem(frame: Frame, name: string, type: NodeType, role: Item["role"]): Item {
  return {
    name,
    type,
    frame,
    role,
    line: 0,
    outputs: [],
    inputs: [],
    uses: [],
    marks: NO_MARKS,
    part: undefined,
    isSeenThrough: false,
  };
}

function roleOf(data: Data, { op }: NodeType, outputs: number[], isRoot: boolean): Item["role"] {
  if (op === "(undefined)") return "undefined";
  const isFed = op === "(argument)" || op === "Placeholder" || op === "_Arg";
  // A traced function is given its variables as inputs, but they are weights to the reader.
  if (isRoot && isFed && data.tensors[outputs[0] ?? -1]?.[0] !== "resource") return "input";
  return op === "(argument)" ? "argument" : "op";
}

function addFrame(graph: Graph, frame: Frame, marks: Map<string, Mark[]> | undefined): void {
  const { data } = graph;
  graph.frames.push(frame);
  for (const [name, typeIndex, line, , outputs] of frame.body.nodes) {
    const type = at(data.types, typeIndex);
    const item = newItem(frame, name, type, roleOf(data, type, outputs, !frame.call));
    item.line = line;
    item.outputs = outputs;
    item.marks = marks?.get(name) ?? item.marks;
    if (frame.call?.item.part === "setup") item.part = "setup";
    frame.items.push(item);
    graph.items.push(item);
  }
  for (const index of frame.body.setup) at(frame.items, index).part = "setup";
  frame.body.nodes.forEach(([, , , inputs], index) => {
    const to = at(frame.items, index);
    for (let i = 0; i < inputs.length; i += 2) {
      const from = at(frame.items, at(inputs, i));
      const closesLoop = from.type.op.endsWith("NextIteration") && to.type.op.endsWith("Merge");
      connect(from, at(inputs, i + 1), to, to.type.inputNames[i / 2], closesLoop);
    }
  });
}

/** Returns how many of a call's inputs its functions do not get, or undefined if that is unknown. */
function skippedInputs(call: Item): number | undefined {
  if (/^(Stateless)?(If|Case)$/.test(call.type.op)) return 1;
  const passesAll = /^(Stateless)?While$/.test(call.type.op) || call.type.callees[0]?.direct;
  return passesAll ? 0 : undefined;
}

/** Leads a call's inputs to the arguments of its functions, and their results back to the call. */
function wireCall(call: Item, callees: Frame[]): void {
  const given = call.inputs.filter(isData);
  const skipped = skippedInputs(call) ?? NaN;
  const fits = callees.every(({ body }) => body.arguments.length === given.length - skipped);
  const isDirect = callees.every((frame) => frame.call?.direct);
  const loop = callees.find((frame) => frame.call?.attr === "body");
  const passed = new Set<Edge>();
  for (const frame of callees) {
    const { body, items } = frame;
    for (const { node, port, name } of body.results) connect(at(items, node), port, call, name);
    if (!fits) continue;
    body.arguments.forEach((node, position) => {
      const argument = at(items, node);
      const edge = at(given, skipped + position);
      if (argument.uses.length === 0 && !isDirect) {
        argument.isSeenThrough = true;
        return;
      }
      passed.add(edge);
      connect(edge.from, edge.port, argument);
      if (loop) closeLoop(loop, position, argument);
    });
  }
  call.inputs = call.inputs.filter((edge) => !passed.has(edge));
  if (!fits || !isDirect) return;

  for (const { body, items } of callees)
    for (const node of body.arguments) seeThrough(at(items, node));
  seeThrough(call);
}

/** Leads a result of a loop's body to the next iteration's argument, unless it never changes. */
function closeLoop({ body, items }: Frame, position: number, argument: Item): void {
  const result = body.results[position];
  if (!result) return;
  const [from, start] = [at(items, result.node), items[at(body.arguments, position)]];
  const isUnchanged =
    from === start || (from.type.op === "Identity" && from.inputs[0]?.from === start);
  if (!isUnchanged) connect(from, result.port, argument, "", true);
}

/**
 * Joins the edges around an item whose n-th output is its n-th input, unless that would hide a
 * mark, a control input or a cycle. `uses` are stale until the next call of `relink`.
 */
export function seeThrough(item: Item): void {
  const { inputs, uses } = item;
  if (item.marks.length > 0 || inputs.length === 0) return;
  if (inputs.some((edge) => !isData(edge) || edge.from === item)) return;
  if (uses.some((use) => use.port >= inputs.length)) return;
  for (const use of uses) {
    if (use.from !== item) continue;
    const source = at(inputs, Math.max(use.port, 0));
    use.from = source.from;
    use.from.uses.push(use);
    if (isData(use)) use.port = source.port;
    else for (const { from } of inputs.slice(1)) connect(from, CONTROL_PORT, use.to);
  }
  item.isSeenThrough = true;
}

/** Returns the items to keep, after dropping their edges to all others and rebuilding their uses. */
export function relink(items: Item[], isKept: (item: Item) => boolean): Item[] {
  const kept = items.filter(isKept);
  const isFromKept = (edge: Edge) => isKept(edge.from);
  for (const item of kept) item.uses = [];
  for (const item of kept) {
    if (!item.inputs.every(isFromKept)) item.inputs = item.inputs.filter(isFromKept);
    for (const edge of item.inputs) edge.from.uses.push(edge);
  }
  return kept;
}

function isRecursive(frame: Frame, scope: number): boolean {
  return frame.scope === scope || (!!frame.call && isRecursive(frame.call.item.frame, scope));
}

function addTerminals(graph: Graph, signatureName: string | null): void {
  const { root, data } = graph;
  const signatures = root.scope === 0 ? data.signatures : [];
  const signature = signatures.find(({ name }) => name === signatureName) ?? signatures[0];
  graph.signature = signature;
  for (const { name, node } of signature?.inputs ?? []) {
    const item = at(root.items, node);
    if (item.inputs.length === 0 && item.role !== "undefined") item.role = "input";
    item.alias = name;
  }
  for (const { name, node, port } of signature?.outputs ?? root.body.results) {
    const output = newItem(root, name, OUTPUT_TYPE, "output");
    const source = at(root.items, node);
    output.outputs = source.outputs.slice(port, port + 1);
    connect(source, port, output);
    graph.items.push(output);
  }
}

/** `scope` is the graph or function to draw. */
export function buildGraph(data: Data, scope: number, signature: string | null): Graph {
  const marks = new Map<string | null, Map<string, Mark[]>>();
  for (const mark of data.marks) {
    const byNode = getOrAdd(marks, mark.function, () => new Map<string, Mark[]>());
    getOrAdd(byNode, mark.node, () => []).push(mark);
  }
  const root: Frame = { id: "", scope, body: at(data.scopes, scope), depth: 0, items: [] };
  const graph: Graph = { data, root, frames: [], items: [] };
  addFrame(graph, root, marks.get(root.body.function));
  addTerminals(graph, signature);

  let room = MOST_COPIED_NODES;
  // The loop also visits the items that it adds, so outer calls are opened first.
  for (const item of graph.items) {
    const { frame, type } = item;
    if (type.callees.length === 0 || frame.depth >= DEEPEST_CALL) continue;
    const size = type.callees.reduce((sum, c) => sum + at(data.scopes, c.scope).nodes.length, 0);
    if (size > room || type.callees.some((callee) => isRecursive(frame, callee.scope))) continue;
    room -= size;
    item.callees = type.callees.map(({ attr, scope, direct }, index) => {
      const body = at(data.scopes, scope);
      const id = `${frame.id}${item.name}\n${index}\n`;
      const call = { item, attr, direct };
      const callee: Frame = { id, scope, body, depth: frame.depth + 1, call, items: [] };
      addFrame(graph, callee, marks.get(body.function));
      return callee;
    });
    wireCall(item, item.callees);
  }
  if (graph.frames.length > 1) relink(graph.items, (item) => !item.isSeenThrough);
  return graph;
}
