// Has the server compute a refactor, and then applies, previews or opens its result.
import * as vscode from "vscode";

import { inert } from "../notifications";
import { type Range, toRange } from "../ranges";
import type { Context } from "./context";
import { namesOf } from "./names";
import { type Answers, fileNameOf, isEmpty } from "./parameter";
import { findNodes } from "./search";

interface Edit {
  range: Range;
  newText: string;
}

interface Result {
  notes: string[];
  warnings: string[];
  /** Unset if the server wrote the result to `output`. */
  edits?: Edit[];
}

/** Throws if the server refuses, if the user cancels, or if the text changes in the meantime. */
export async function applyRefactor(
  context: Context,
  title: string,
  command: string,
  { diff, ...answers }: Answers,
): Promise<void> {
  const { server, editor, notes } = context;
  const { document } = editor;
  const { version } = document;
  const given = Object.entries(answers)
    .filter(([, answer]) => !isEmpty(answer))
    .map(([key, answer]): [string, unknown] => [
      key,
      answer instanceof vscode.Uri ? { uri: answer.toString() } : answer,
    ]);
  const argument = { ...Object.fromEntries(given), apply: false };
  const result = await server.execute<Result>(title, command, document, argument);

  const { edits, warnings } = result;
  if (!edits) {
    if (answers.output instanceof vscode.Uri) {
      await vscode.commands.executeCommand("graphdef-ls.openAsText", answers.output);
    }
    notes.show(title, [...warnings, ...result.notes]);
    return;
  }
  if (edits.length === 0) {
    notes.show(title, result.notes.length > 0 ? result.notes : ["There is nothing to change."]);
    return;
  }
  const isConfirmed = diff
    ? await confirmDiff(context, title, result, edits)
    : warnings.length === 0 || (await confirmWarnings(title, warnings));
  if (!isConfirmed) throw new vscode.CancellationError();
  // A TextEditor dies when another tab covers it, as the comparison does.
  const shown = diff ? await vscode.window.showTextDocument(document, editor.viewColumn) : editor;
  await applyAndFollow({ ...context, editor: shown }, edits, version);
  notes.show(title, result.notes);
}

async function confirmWarnings(title: string, warnings: string[]): Promise<boolean> {
  const options = { modal: true, detail: inert(warnings.join("\n\n")) };
  return (await vscode.window.showWarningMessage(title, options, "Apply")) !== undefined;
}

/** For each open comparison, by its report's query, the function that accepts it. */
const comparisons = new Map<string, () => void>();

function comparisonIn(tab: vscode.Tab | undefined): string | undefined {
  return tab?.input instanceof vscode.TabInputTextDiff ? tab.input.modified.query : undefined;
}

/** The command behind the button in a comparison's title. */
export function applyChanges(): void {
  const accept = comparisons.get(
    comparisonIn(vscode.window.tabGroups.activeTabGroup.activeTab) ?? "",
  );
  if (!accept) throw new Error("These changes are out of date. Run the command again.");
  accept();
}

/** Shows the edits as a comparison. Returns false if the user closes it without applying them. */
async function confirmDiff(
  context: Context,
  title: string,
  { notes, warnings }: Result,
  edits: Edit[],
): Promise<boolean> {
  const { tabGroups } = vscode.window;
  const { document } = context.editor;
  const name = fileNameOf(document);
  const after = context.reports.add(`${name}.pbtxt`, editedText(document, edits));
  const tabs = () =>
    tabGroups.all.flatMap((group) => group.tabs).filter((tab) => comparisonIn(tab) === after.query);
  let listener: vscode.Disposable | undefined;
  const decision = new Promise<boolean>((resolve) => {
    comparisons.set(after.query, () => {
      resolve(true);
    });
    listener = tabGroups.onDidChangeTabs(({ closed }) => {
      if (closed.some((tab) => comparisonIn(tab) === after.query) && tabs().length === 0)
        resolve(false);
    });
  });
  // A preview tab would replace the graph's own, if that is one too.
  await vscode.commands.executeCommand("vscode.diff", document.uri, after, `${name}: ${title}`, {
    preview: false,
  });
  context.notes.show(title, [...warnings, ...notes]);
  const isAccepted = await decision;
  listener?.dispose();
  comparisons.delete(after.query);
  await tabGroups.close(tabs());
  return isAccepted;
}

function editedText(document: vscode.TextDocument, edits: Edit[]): string {
  const text = document.getText();
  let edited = "";
  let done = 0;
  for (const { range, newText } of edits) {
    const { start, end } = toRange(range);
    edited += text.slice(done, document.offsetAt(start)) + newText;
    done = document.offsetAt(end);
  }
  return edited + text.slice(done);
}

/** Applies the edits, and keeps the cursor in view and, if its node is still there, in that node. */
async function applyAndFollow(context: Context, edits: Edit[], version: number): Promise<void> {
  const { editor } = context;
  const { document } = editor;
  const { line } = editor.selection.active;
  const before = await namesOf(context);
  const edit = new vscode.WorkspaceEdit();
  edit.set(
    document.uri,
    edits.map(({ range, newText }) => new vscode.TextEdit(toRange(range), newText)),
  );
  if (
    document.isClosed ||
    document.version !== version ||
    !(await vscode.workspace.applyEdit(edit))
  ) {
    throw new Error("The text has changed since the edit was prepared. Run the command again.");
  }
  // The edit is made, so a failure from here on must not be reported as a refusal.
  const moved = await newPlaceOf(context, before).catch(() => undefined);
  if (moved) editor.selection = new vscode.Selection(moved, moved);
  const cursor = editor.selection.active;
  const { InCenter, InCenterIfOutsideViewport } = vscode.TextEditorRevealType;
  editor.revealRange(
    new vscode.Range(cursor, cursor),
    cursor.line === line ? InCenterIfOutsideViewport : InCenter,
  );
}

/** Returns where the node is now, unless it is gone or the cursor is still in it. */
async function newPlaceOf(context: Context, old: { node: string | null; function: string | null }) {
  const isOld = (place: typeof old) => place.node === old.node && place.function === old.function;
  if (old.node === null || isOld(await namesOf(context))) return undefined;
  const match = (await findNodes(context, old.node)).matches.find(isOld);
  return match && toRange(match.location.range).start;
}
