// The commands that find nodes, either by a pattern or by the names in an error log.
import * as vscode from "vscode";

import { inert, messageOf } from "../notifications";
import { jumpTo, type Range, toRange } from "../ranges";
import type { Context } from "./context";

interface Match {
  node: string | null;
  function: string | null;
  summary: string;
  location: { range: Range };
  /** Only `locate` gives these: why the node is listed, and the line of Python that made it. */
  remark?: string | null;
  source?: { file: string; line: number; location: { uri: string; range: Range } | null } | null;
}

interface Matches {
  matches: Match[];
  omitted: number;
  warnings: string[];
}

interface Item extends vscode.QuickPickItem {
  range: Range;
  /** If set, the item leads to this place in another file. */
  source?: { uri: string; range: Range };
}

let lastPattern = "";

export function findNodes({ server, editor }: Context, pattern: string): Promise<Matches> {
  return server.execute<Matches>("Finding nodes", "graphdef.query", editor.document, { pattern });
}

/** Asks again, with the reason, while the pattern is wrong or finds nothing. */
export async function query(context: Context): Promise<void> {
  for (let problem = ""; ;) {
    const pattern = await vscode.window.showInputBox({
      title: "Find Nodes by Name or Pattern",
      prompt: problem === "" ? "A node's name, a part of one, or a pattern" : inert(problem),
      placeHolder: "Relu(BiasAdd(Conv2D, _))",
      value: lastPattern,
      ignoreFocusOut: true,
    });
    if (!pattern?.trim()) return;
    lastPattern = pattern.trim();
    try {
      const result = await findNodes(context, lastPattern);
      if (result.matches.length > 0) {
        await pick(context, "Find Nodes", result);
        return;
      }
      problem = ["No node matches", ...result.warnings].join("; ");
    } catch (error) {
      if (error instanceof vscode.CancellationError) return;
      // The other lines of a pattern's error repeat the pattern and underline it.
      problem = messageOf(error).replace(/\n.*/s, "");
    }
  }
}

/** Reads the error log from the clipboard, because an input box takes only one line. */
export async function locate(context: Context): Promise<void> {
  const { server, editor, notes } = context;
  const title = "Locate the Nodes";
  const log = await vscode.env.clipboard.readText();
  const result = await server.execute<Matches>(title, "graphdef.locate", editor.document, { log });
  const none =
    "The text in the clipboard names no node of this file. Copy the whole error message.";
  if (result.matches.length > 0) await pick(context, title, result);
  else notes.show(title, [...result.warnings, none]);
}

async function pick({ editor, notes }: Context, title: string, result: Matches): Promise<void> {
  const { matches, omitted, warnings } = result;
  notes.show(title, warnings);
  const items = matches.flatMap<Item>(
    ({ node, function: owner, remark, summary, source, location }) => {
      const context = [node !== null && owner !== null && `in ${owner}`, remark].filter(Boolean);
      const item = {
        label: inert(node ?? owner ?? ""),
        description: inert(context.join(", ")),
        detail: inert(summary),
        range: location.range,
      };
      if (!source?.location) return [item];
      const label = `$(file-code) ${inert(`${source.file}:${source.line}`)}`;
      return [
        item,
        { label, description: `made ${item.label}`, range: item.range, source: source.location },
      ];
    },
  );
  const chosen = await vscode.window.showQuickPick(items, {
    title:
      `${matches.length} found` + (omitted > 0 ? `, and ${omitted} more that are not listed` : ""),
    matchOnDescription: true,
    matchOnDetail: true,
    onDidSelectItem: (item: Item) => {
      editor.revealRange(
        toRange(item.range),
        vscode.TextEditorRevealType.InCenterIfOutsideViewport,
      );
    },
  });
  if (chosen?.source) {
    const { uri, range } = chosen.source;
    await jumpTo(await vscode.workspace.openTextDocument(vscode.Uri.parse(uri)), range);
  } else if (chosen) {
    await jumpTo(editor.document, chosen.range);
  }
}
