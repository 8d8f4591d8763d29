// Puts the leaves in a box for each name scope, call, loop body and branch.
import { isTerminal, newBox, type Box } from "./box";
import { getOrAdd } from "./collections";
import type { Frame, Item } from "./graph";

const DEEPEST_NAME_SCOPE = 12;

/** A call that TensorFlow named has a meaningless name, so its box takes that of the function. */
function labelOfCall(label: string, callee: string): string {
  if (!/^(Stateful)?PartitionedCall(_\d+)?$/.test(label)) return label;
  return callee.replace(/^__inference_+(.+)_\d+$/, "$1");
}

/** Inlining puts the inputs and outputs of the call `a/b` in the name scope `Func/a/b`. */
function scopedName({ name }: Item): string {
  return name.replace(/^Func\/(?=.+\/_\d+$)/, "");
}

class Scopes {
  private readonly byId = new Map<string, Box>();
  private readonly byFrame = new Map<Frame, Box>();

  constructor(private readonly root: Box) {}

  ofFrame(frame: Frame): Box {
    const { call } = frame;
    if (!call) return this.root;
    return getOrAdd(this.byFrame, frame, () => {
      const callee = frame.body.function ?? "";
      const outer = this.named(call.item.frame, call.item.name);
      outer.kind = "call";
      outer.item = call.item;
      outer.label = labelOfCall(outer.label, callee);
      if (call.direct) return outer;
      const isListed = call.item.type.callees.filter(({ attr }) => attr === call.attr).length > 1;
      const box = newBox("scope", `body:${frame.id}`, isListed ? callee : call.attr);
      outer.children.push(box);
      return box;
    });
  }

  named(frame: Frame, name: string): Box {
    return getOrAdd(this.byId, frame.id + name, () => {
      const [outer, label] = this.around(frame, name);
      const box = newBox("scope", `scope:${frame.id}${name}`, label);
      outer.children.push(box);
      return box;
    });
  }

  /** Returns the box that holds `name`, and the rest of the name. */
  around(frame: Frame, name: string): [Box, string] {
    let slash = -1;
    for (let depth = 0; depth < DEEPEST_NAME_SCOPE; depth++) {
      const next = name.indexOf("/", slash + 1);
      if (next < 0) break;
      slash = next;
    }
    if (slash <= 0) return [this.ofFrame(frame), name];
    return [this.named(frame, name.slice(0, slash)), name.slice(slash + 1)];
  }

  /** Returns the scope or call that has the item's own name, as `w/read` is in the scope `w`. */
  sameAs(item: Item): Box | undefined {
    return this.byId.get(item.frame.id + item.name);
  }
}

/** Replaces each box that has one child with that child. */
function withoutSingletons(box: Box): Box {
  box.children = box.children.map(withoutSingletons);
  const [only] = box.children;
  if (!only || box.children.length > 1) return box;
  const isOwnName =
    only.kind === "node" && only.id.slice("node".length) === box.id.slice("scope".length);
  // The op is on the box anyway, so `relu_1/Relu` is labelled `relu_1`.
  if (only.label === only.item?.type.op || isOwnName) only.label = box.label;
  else if (box.kind === "scope") only.label = `${box.label}/${only.label}`;
  return only;
}

/** Moves the contents of a scope or call that holds the whole model into the root. */
function unwrap(root: Box): void {
  const [only, ...others] = root.children.filter((box) => !isTerminal(box));
  if (!only || only.kind === "node" || others.length > 0) return;
  if (only.item && !only.item.isSeenThrough) return;
  root.children = root.children.filter(isTerminal).concat(only.children);
  if (only.kind === "scope") root.label = only.label;
}

export function groupByScope(root: Box, leaves: Box[]): void {
  const scopes = new Scopes(root);
  const places = leaves.map((leaf): [Box, string] => {
    const { item, label } = leaf;
    if (!item || isTerminal(leaf)) return [root, label];
    // A mistyped name must not hide in the scope that it happens to spell.
    return item.role === "undefined"
      ? [scopes.ofFrame(item.frame), label]
      : scopes.around(item.frame, scopedName(item));
  });
  places.forEach(([outer, label], index) => {
    const leaf = leaves[index];
    if (!leaf?.item) return;
    leaf.label = label;
    ((isTerminal(leaf) ? undefined : scopes.sameAs(leaf.item)) ?? outer).children.push(leaf);
  });
  root.children = root.children.map(withoutSingletons);
  unwrap(root);
}
