// The commands that find nodes, either by a pattern or by the names in an error log.
import * as vscode from "vscode";

import { inert } from "./notifications";
import type { Range } from "./ranges";
import { jumpTo, toRange } from "./ranges";
import type { Server } from "./server";

interface Match {
  node: string | null;
  function: string | null;
  summary: string;
  location: { range: Range };
}

interface Matches {
  matches: Match[];
  omitted: number;
  warnings: string[];
}

let lastPattern = "";

export async function query(server: Server, editor: vscode.TextEditor): Promise<void> {
  const pattern = await vscode.window.showInputBox({
    title: "Find Nodes by Pattern",
    placeHolder: "Relu(BiasAdd(Conv2D, _))",
    value: lastPattern,
  });
  if (!pattern) return;
  lastPattern = pattern;
  const result = await server.execute<Matches>("graphdef.query", editor.document, { pattern });
  await pick(editor, result, "No node matches the pattern.");
}

/** Reads the error log from the clipboard, because an input box takes only one line. */
export async function locate(server: Server, editor: vscode.TextEditor): Promise<void> {
  const log = await vscode.env.clipboard.readText();
  const result = await server.execute<Matches>("graphdef.locate", editor.document, { log });
  await pick(
    editor,
    result,
    "The text in the clipboard names no node of this file. Copy the whole error message.",
  );
}

async function pick(editor: vscode.TextEditor, result: Matches, ifNone: string): Promise<void> {
  const { matches, omitted, warnings } = result;
  if (warnings.length > 0) void vscode.window.showWarningMessage(inert(warnings.join(" ")));
  if (matches.length === 0) {
    void vscode.window.showInformationMessage(ifNone);
    return;
  }
  const items = matches.map((match) => ({
    label: inert(match.node ?? match.function ?? ""),
    description:
      match.node === null || match.function === null ? "" : inert(`in ${match.function}`),
    detail: inert(match.summary),
    range: match.location.range,
  }));
  const chosen = await vscode.window.showQuickPick(items, {
    title:
      `${items.length} found` + (omitted > 0 ? `, and ${omitted} more that are not listed` : ""),
    matchOnDescription: true,
    matchOnDetail: true,
    onDidSelectItem: (item: (typeof items)[number]) => {
      editor.revealRange(
        toRange(item.range),
        vscode.TextEditorRevealType.InCenterIfOutsideViewport,
      );
    },
  });
  if (chosen) await jumpTo(editor.document, chosen.range);
}
