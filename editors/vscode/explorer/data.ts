// What the server sends. core/view/explorer_data.h explains each field.

export const CONTROL_PORT = -1;

export interface NodeType {
  op: string;
  device: string;
  attrs: [name: string, value: string][];
  inputNames: string[];
  callees: { attr: string; scope: number; direct: boolean }[];
  value: string;
}

export type Vertex = [
  name: string,
  type: number,
  line: number,
  inputs: number[],
  outputs: number[],
];

export interface Terminal {
  name: string;
  node: number;
  port: number;
}

export interface Body {
  function: string | null;
  nodes: Vertex[];
  arguments: number[];
  results: Terminal[];
  setup: number[];
}

export interface Signature {
  name: string;
  inputs: Terminal[];
  outputs: Terminal[];
}

export interface NodeName {
  function: string | null;
  node: string;
}

/** From the most urgent to the least. A closed box takes the colour of its most urgent mark. */
export const MARK_KINDS = ["error", "warning", "removed", "added", "changed", "info"] as const;

export interface Mark extends NodeName {
  kind: (typeof MARK_KINDS)[number];
  code: string;
  message: string;
}

export type Visit = [call: number, scope: number, node: number];

export interface Measure {
  name: string;
  amounts: [visit: Visit, value: number, isPartial: boolean][];
}

export type Tensor = [dtype: string, shape: string];

export interface Data {
  scopes: Body[];
  types: NodeType[];
  tensors: Tensor[];
  signatures: Signature[];
  marks: Mark[];
  measures: Measure[];
  calls: Visit[];
}

export interface Settings {
  /** How many edges a neighbourhood follows each way. */
  depth: number;
  /** How many boxes one scope may show before some are folded. */
  maxBoxes: number;
  /** The seconds after which a layout stops reducing crossings. */
  timeLimit?: number;
  hasLines: boolean;
}
