// Tells the model from the nodes around it, which the explorer sets aside behind switches.
import { closure } from "./collections";
import { isData, type Edge, type Graph, type Item, type Part } from "./graph";

export const SWITCHES: { part: Part; label: string; help: string }[] = [
  { part: "setup", label: "Setup", help: "the saver and the initialisers" },
  { part: "training", label: "Training", help: "the gradients and the optimizer" },
  { part: "other", label: "Other", help: "side effects, and nodes that no output needs" },
];

const GRADIENT_NAME = /(^|\/)(gradients(_\d+)?|gradient_tape)\//;
const OPTIMIZER_OP = /^(Resource)?(Sparse)?Apply/;
const DATA_SOURCE_OP = /Dequeue|^IteratorGetNext|Dataset(V\d)?$|^Reader/;

const producers = (item: Item) => item.inputs.filter(isData).map((edge) => edge.from);
const consumers = (item: Item) => item.uses.filter(isData).map((edge) => edge.to);

const hasOutputs = ({ signature }: Graph) => !!signature?.outputs.length;

function isTraining(item: Item): boolean {
  if (GRADIENT_NAME.test(item.name) || OPTIMIZER_OP.test(item.type.op)) return true;
  return !!item.frame.call && isTraining(item.frame.call.item);
}

function obviousPart(item: Item): Part | undefined {
  const { name, type, uses } = item;
  if (uses.length === 0 && /\/(read|Read\/ReadVariableOp)$/.test(name)) return "setup";
  if (isTraining(item)) return "training";
  // The gradient of a loop leaves these behind.
  if (uses.length === 0 && /^zeros(_like)?(_\d+)?$/.test(name)) return "other";
  // tf.function orders side effects with NoOps of this name, and freezing leaves these inputs.
  if (type.op === "NoOp" && /(^|\/)NoOp(_\d+)?$/.test(name)) return "other";
  return name.startsWith("unused_control_flow_input") ? "other" : undefined;
}

// A gradient adds accumulators and control edges to the loop that it is taken of, but that loop
// stays in the model.
function spreadsTraining(edge: Edge): boolean {
  const { from, to } = edge;
  if (to.part || to.callees) return false;
  return isData(edge) || to.type.op === "NoOp" || from.name.split("/")[0] === to.name.split("/")[0];
}

function markNeededByOutputs(graph: Graph, items: Item[]): void {
  const outputs = items.filter((item) => item.role === "output");
  let needed = closure(outputs, producers);
  const inputs = items.filter((item) => item.alias !== undefined);
  // A mistyped input cuts the model in two, and the reader needs the upper half to correct it.
  if ([...needed].some((item) => item.role === "undefined")) {
    const fed = closure(inputs, (item) => consumers(item).filter((user) => !user.part));
    needed = closure([...needed, ...fed], producers);
  }
  for (const item of needed) item.part = "model";
  if (hasOutputs(graph)) for (const item of inputs) item.part = "model";
}

/** Sets aside each node that only nodes aside use, apart from what computes a loss from data. */
function markHelpers(graph: Graph, items: Item[]): void {
  const sources = items.filter((i) => i.role === "input" || DATA_SOURCE_OP.test(i.type.op));
  const fed = closure(hasOutputs(graph) ? [] : sources, (item) =>
    consumers(item).filter(({ part }) => part !== "training"),
  );
  const usesAside = new Map<Item, number>();
  const pending = items.filter((item) => item.part && item.part !== "model");
  for (const item of pending) {
    for (const { from } of item.inputs) {
      if (from.part) continue;
      const count = (usesAside.get(from) ?? 0) + 1;
      usesAside.set(from, count);
      if (count < from.uses.length) continue;
      const has = (part: Part) => from.uses.some((use) => use.to.part === part);
      const part = has("training") ? "training" : has("other") ? "other" : "setup";
      if (fed.has(from) && (part !== "other" || from.role === "input")) continue;
      from.part = part;
      pending.push(from);
    }
  }
}

/** Gives every item its part. */
export function assignParts(graph: Graph): void {
  const items = graph.items.filter((item) => !item.isSeenThrough);
  for (const item of items) item.part ??= obviousPart(item);
  const training = items.filter((item) => item.part === "training");
  for (const item of training) {
    for (const use of item.uses) {
      if (!spreadsTraining(use)) continue;
      use.to.part = "training";
      training.push(use.to);
    }
  }
  for (const item of items) {
    if (/^(Assign|Assert$)/.test(item.type.op) && !item.uses.some(isData)) item.part ??= "other";
  }
  markNeededByOutputs(graph, items);
  markHelpers(graph, items);
  for (const item of items) item.part ??= hasOutputs(graph) ? "other" : "model";
  // A graph that only updates variables, for example, has no other model to show.
  if (!items.some((item) => item.part === "model" && item.role !== "input")) {
    for (const item of items) item.part = "model";
  }
}
