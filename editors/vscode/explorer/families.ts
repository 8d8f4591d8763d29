// Sorts ops into the families that give boxes their colours.

/** The first match counts. A closed box takes the colour of its earliest family. */
const FAMILIES = [
  [
    "control",
    /^(Stateless)?(While|If|Case)$|^(Ref)?(Switch|Merge|Enter|Exit|NextIteration)$|^LoopCond$/,
  ],
  ["layer", /Conv[23]D|Conv2d|^Conv$|MatMul|Einsum|LSTM|GRU|RNN|^ResourceGather$/],
  ["normalization", /Norm|^LRN$|^Rsqrt$/],
  ["pool", /Pool/],
  ["activation", /Relu|^(Elu|Selu|Sigmoid|Tanh|Soft(max|plus|sign)|LogSoftmax|Erfc?)$/],
  ["random", /Random|Dropout|^TruncatedNormal$|^Multinomial$/],
  ["state", /Variable|^Var[A-Z]|Assign|Apply|Scatter|^(Save|Restore)|Table|Queue|Iterator|Dataset/],
  [
    "math",
    /^(Add|Sub$|Mul|BiasAdd|Mean|Sum|Max|Min|Prod|Pow|Sq(rt|uare)|Exp$|Log|Neg|Abs|Arg)|Div|Entropy/,
  ],
  [
    "shape",
    /Reshape|Squeeze|ExpandDims|Transpose|Concat|Split|Slice|Pad|ack$|Tile|Gather|Resize|Broadcast/,
  ],
  ["math", /^(?!(Const|IdentityN?|NoOp|Cast|StopGradient|Shape|Placeholder.*|\(.*\))$)/],
  ["plain", /^/],
] as const;

export type Family = (typeof FAMILIES)[number][0];

const ranks = new Map<string, number>();

/** A lower rank says more about what a layer does. */
export function rankOf(op: string): number {
  let rank = ranks.get(op);
  if (rank === undefined) {
    rank = FAMILIES.findIndex(([, pattern]) => pattern.test(op));
    ranks.set(op, rank);
  }
  return rank;
}

export function familyOf(op: string): Family {
  return FAMILIES[rankOf(op)]?.[0] ?? "plain";
}
