// The types of the messages between the server, the extension and the preview's page.

export interface Range {
  start: { line: number; character: number };
  end: { line: number; character: number };
}

export type Mode = "neighbourhood" | "overview";

export interface Box {
  kind: "op" | "name-scope" | "argument" | "undefined" | "more";
  name: string;
  message: string;
  range: Range;
}

/** The result of the request `graphdef/view`. `boxes[3]` has the id `box3` in `dot`. */
export interface Picture {
  dot: string;
  caption: string;
  boxes: Box[];
  focus: number | null;
}

/** Everything that the page shows. If there is no drawing, the caption gives the reason. */
export interface PageState {
  mode: Mode;
  canGoBack: boolean;
  caption: string;
  drawing?: { svg: string; boxes: Box[]; focus: number | null };
}

export type PageEvent =
  { type: "ready" } | { type: "mode"; mode: Mode } | { type: "back" } | { type: "click"; box: Box };
