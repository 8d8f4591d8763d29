// Where the reader is. It is plain data, which Back and Forward keep and a reload restores.
import type { Point } from "./layers";
import type { Subject } from "./tree";

const LONGEST_HISTORY = 100;

/** A point of the drawing is shown at `k` times its coordinates, plus `x` and `y`. */
export interface Camera extends Point {
  k: number;
}

export interface Place {
  subject: Subject;
  /** By id, the boxes that the reader has opened (true) or closed (false). */
  open: Record<string, boolean>;
  /** The id of a box, or of an item that is drawn as a row. */
  selected: string | null;
  /** The id of the box that the breadcrumb leads to. */
  current: string | null;
  measure: string | null;
  /** Null if the picture is new. */
  camera: Camera | null;
}

export function firstPlace(): Place {
  const subject = { function: null, signature: null, parts: [], around: null };
  return { subject, open: {}, selected: null, current: null, measure: null, camera: null };
}

export class History {
  readonly past: Place[] = [];
  readonly future: Place[] = [];

  leave(place: Place): void {
    this.past.push(place);
    if (this.past.length > LONGEST_HISTORY) this.past.shift();
    this.future.length = 0;
  }

  step(direction: "back" | "forward", from: Place): Place | undefined {
    const [source, target] =
      direction === "back" ? [this.past, this.future] : [this.future, this.past];
    const place = source.pop();
    if (place) target.push(from);
    return place;
  }
}
