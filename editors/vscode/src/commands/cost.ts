// Shows what a model costs to run, and asks for the input sizes that the count depends on.
import * as vscode from "vscode";

import { inert } from "../notifications";
import type { Context } from "./context";
import { fileNameOf } from "./parameter";

interface Cost {
  text: string;
  inputs: { name: string; shape: (number | null)[] | null }[];
  /** What could not be counted. `shape_of` names the input whose sizes would help. */
  unknown: { shape_of: string | null }[];
}

export async function showCost({ server, editor, reports }: Context): Promise<void> {
  const title = "Show the Cost";
  const costWith = (shapes: string[]) =>
    server.execute<Cost>(title, "graphdef.cost", editor.document, { shapes });
  let cost = await costWith([]);
  const shapes: string[] = [];
  for (const { name, shape } of cost.inputs) {
    if (!cost.unknown.some(({ shape_of }) => shape_of === name)) continue;
    const sizes = await vscode.window.showInputBox({
      title,
      prompt: inert(`The sizes of "${name}", such as 1,224,224,3, or nothing to leave them open`),
      value: shape?.map((size) => size ?? "?").join(","),
      ignoreFocusOut: true,
      validateInput: (text) =>
        /^[\d,\s]*$/.test(text) ? undefined : "Give a number for each size.",
    });
    if (sizes === undefined) return;
    if (sizes.trim() !== "") shapes.push(`${name}=${sizes.replace(/\s/g, "")}`);
  }
  if (shapes.length > 0) cost = await costWith(shapes);
  await reports.show(editor, `cost of ${fileNameOf(editor.document)}.txt`, cost.text);
}
