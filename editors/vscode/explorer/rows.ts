// Finds the weights and constants that are drawn as rows inside the boxes that use them.
import { at, getOrAdd } from "./collections";
import type { Data } from "./data";
import { isData, tensorOf, type Edge, type Item } from "./graph";

const LONGEST_CHAIN = 6;
// Every box that shows a row repeats the row's control inputs.
const MOST_USES_WITH_CONTROL_INPUTS = 16;

const SOURCE_OP = /^(Const|HostConst|VarHandleOp|Variable|VariableV2)$/;
const READ_OP = /^(ReadVariableOp|Identity|Enter|RefEnter|\(argument\))$/;
const VAGUE_INPUT = /^(x|y|a|b|inputs?|tensor|values?|resource|args|data|)$/;

export interface Row {
  name: string;
  value: string;
  /** False for a small constant, such as an axis. A closed box lists only its weights. */
  isWeight: boolean;
  /** The variable or constant, and then the reads that lead from it to the box. */
  chain: Item[];
}

export interface Rows {
  of: Map<Item, Row[]>;
  /** For each item that is drawn as a row, the items that show it. */
  hosts: Map<Item, Item[]>;
}

function isSource(item: Item): boolean {
  if (item.role === "input" || item.inputs.some(isData)) return false;
  // Any other placeholder or argument of the graph that is drawn has the role of an input.
  const isHandle = !item.frame.call && /^(Placeholder|_Arg|\(argument\))$/.test(item.type.op);
  return isHandle || SOURCE_OP.test(item.type.op);
}

function fitsInRow({ inputs, uses }: Item): boolean {
  if (uses.length > MOST_USES_WITH_CONTROL_INPUTS && !inputs.every(isData)) return false;
  return uses.length > 0 && uses.every((use) => isData(use) && use.to.role !== "output");
}

function describe(data: Data, chain: Item[], edge: Edge): Row {
  const source = at(chain, 0);
  const tensors = chain.map((item) => tensorOf(data, item));
  const [dtype, shape] = tensors.filter(([, shape]) => shape !== "").at(-1) ?? [
    "",
    "unknown shape",
  ];
  const isConstant = source.type.op.endsWith("Const");
  const isRead = chain.length > 1 && shape !== "scalar";
  const isWeight =
    !isConstant || isRead || (/float|half|double|^q/.test(dtype) && shape !== "scalar");

  const own = (source.name.split("/").at(-1) ?? "").replace(/_\d+$/, "");
  const hasName = !/resource$|^(Const|Variable|ReadVariableOp|unknown|[xy]|\d*)$/.test(own);
  const role = VAGUE_INPUT.test(edge.label) && isWeight ? "weight" : edge.label;
  const name = (isWeight || VAGUE_INPUT.test(role)) && hasName ? own : role || own;
  const { value } = source.type;
  return { name, value: !isWeight && value !== "" ? `= ${value}` : shape, isWeight, chain };
}

export function findRows(data: Data, items: Item[]): Rows {
  const chains = new Map<Item, Item[]>();
  for (const item of items) if (isSource(item) && fitsInRow(item)) chains.set(item, [item]);
  for (const [item, chain] of chains) {
    if (chain.length >= LONGEST_CHAIN) continue;
    for (const { to } of item.uses) {
      const isRead = READ_OP.test(to.type.op) && to.inputs.filter(isData).length === 1;
      if (isRead && fitsInRow(to)) chains.set(to, [...chain, to]);
    }
  }
  const rows: Rows = { of: new Map(), hosts: new Map() };
  for (const item of items) {
    if (chains.has(item)) continue;
    for (const edge of item.inputs) {
      const chain = chains.get(edge.from);
      if (!chain) continue;
      getOrAdd(rows.of, item, () => []).push(describe(data, chain, edge));
      for (const member of chain) getOrAdd(rows.hosts, member, () => []).push(item);
    }
  }
  return rows;
}
