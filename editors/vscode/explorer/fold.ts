// Folds the children of a crowded box into boxes that open. A fold holds neighbours in the
// topological order, so folding never makes a cycle.
import { isTerminal, newBox, type Box } from "./box";
import { at } from "./collections";

/** The number of boxes that reads best as the outline of a network. */
const OUTLINE_SIZE = 30;
const LONG_RUN = 12;

/** How many edges pass from the siblings before a box to the box itself or those after it. */
export type Crossings = Map<Box, number>;

function leadingWords(label: string, count: number): string {
  return label.split(/(?=[_/])/, count).join("");
}

const withoutNumbers = (label: string) => label.replace(/_?\d+/g, "");

/** Each gives the same text for like layers, such as `block_3_expand` and `block_3_project`. */
const LIKENESSES: ((label: string) => string)[] = [
  ...[1, 2, 3, 4].map((count) => (label: string) => leadingWords(label, count)),
  withoutNumbers,
];

function runsOf(boxes: Box[], likeness: (box: Box) => string): Box[][] {
  const runs: Box[][] = [];
  let previous;
  for (const box of boxes) {
    const key = likeness(box);
    if (key === previous) runs.at(-1)?.push(box);
    else runs.push([box]);
    previous = key;
  }
  return runs;
}

/** Cuts `boxes` into at most `most` runs of similar length, where few edges cross. */
function evenRuns(boxes: Box[], most: number, crossings: Crossings): Box[][] {
  const count = Math.min(most, OUTLINE_SIZE, Math.ceil(Math.sqrt(boxes.length)));
  const length = boxes.length / count;
  const cost = (index: number) => crossings.get(at(boxes, index)) ?? 0;
  const cuts = [0];
  for (let i = 1; i < count; i++) {
    const even = Math.round(i * length);
    let best = even;
    for (let step = 1; step < length / 3; step++) {
      for (const cut of [even - step, even + step]) if (cost(cut) < cost(best)) best = cut;
    }
    cuts.push(best);
  }
  return cuts.map((cut, i) => boxes.slice(cut, cuts[i + 1])).filter((run) => run.length > 0);
}

function labelOfRun(run: Box[]): string {
  const [first, last] = [at(run, 0).label, at(run, run.length - 1).label];
  for (let count = 4; count > 0; count--) {
    const words = leadingWords(first, count);
    if (run.every(({ label }) => leadingWords(label, count) === words)) return words;
  }
  return `${first} … ${last}`;
}

function newFold(run: Box[], children: Box[]): Box {
  return { ...newBox("fold", `fold:${at(children, 0).id}`, labelOfRun(run)), children };
}

function foldToFit(boxes: Box[], room: number, limit: number, crossings: Crossings): Box[] {
  if (boxes.length <= room) return boxes;
  const distance = (runs: Box[][]) => Math.abs(Math.log(runs.length / OUTLINE_SIZE));
  const [like] = LIKENESSES.map((likeness) => runsOf(boxes, ({ label }) => likeness(label)))
    .filter((runs) => runs.length <= room && runs.every((run) => run.length < boxes.length * 0.75))
    .sort((a, b) => distance(a) - distance(b));
  return (like ?? evenRuns(boxes, room, crossings)).map((run) => {
    return run.length === 1 ? at(run, 0) : newFold(run, foldToFit(run, limit, limit, crossings));
  });
}

/** Folds long runs of like nodes outside the model, such as the sums of a gradient, even if they fit. */
export function foldRunsAside(box: Box): void {
  const likeness = ({ kind, item, label, id }: Box) =>
    kind === "node" && item?.part !== "model" ? withoutNumbers(label) : id;
  box.children = runsOf(box.children, likeness).flatMap((run) =>
    run.length < LONG_RUN || run.length === box.children.length ? run : newFold(run, run),
  );
}

/** Leaves `box` with at most `limit` children, or 2 if that is more. */
export function foldChildren(box: Box, limit: number, crossings: Crossings): void {
  limit = Math.max(limit, 2);
  if (box.children.length <= limit) return;
  const terminals = box.children.filter(isTerminal);
  const kept = new Set(terminals.length <= limit / 4 ? terminals : []);
  const middle = box.children.filter((child) => !kept.has(child));
  box.children = [
    ...[...kept].filter((child) => child.item?.role === "input"),
    ...foldToFit(middle, limit - kept.size, limit, crossings),
    ...[...kept].filter((child) => child.item?.role === "output"),
  ];
}
