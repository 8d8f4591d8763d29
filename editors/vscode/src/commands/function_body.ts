// Opens a function's body as a graph in a tab of its own, and writes the edited graph back.
import * as vscode from "vscode";

import { applyRefactor } from "./apply_refactor";
import type { Context } from "./context";
import { attempt, runForm } from "./form";

interface Origin {
  function: string;
  uri: string;
}

// The tab's first line says where the body is from. VS Code restores an untitled tab's text after a
// reload, but may give its name to another tab.
const HEADER = "# The body of ";
/** Keeps a tab's origin if the user replaces all of its text. */
const origins = new WeakMap<vscode.TextDocument, Origin>();

export function isFunctionBody(document: vscode.TextDocument): boolean {
  return document.isUntitled && document.lineAt(0).text.startsWith(HEADER);
}

export function openFunctionBody(context: Context): Promise<void> {
  const title = "Open a Function's Body as a Graph";
  const { document } = context.editor;
  const prompt = "The name of the function";
  return runForm(context, {
    title,
    parameters: [
      {
        key: "function",
        type: "text",
        usage: "FUNCTION",
        help: prompt,
        prompt,
        required: true,
        prefill: "name",
        names: "functions",
      },
      {
        key: "attrs",
        type: "list",
        usage: "--attr VALUES",
        help: "Values for its attrs, such as T=DT_FLOAT",
      },
    ],
    async run(answers) {
      const { text } = await context.server.execute<{ text: string }>(
        title,
        "graphdef.functionBody",
        document,
        answers,
      );
      const origin = { function: answers.function as string, uri: document.uri.toString() };
      const content = `${HEADER}${JSON.stringify(origin.function)} in ${origin.uri}\n${text}`;
      const body = await vscode.workspace.openTextDocument({ language: "pbtxt", content });
      origins.set(body, origin);
      await vscode.window.showTextDocument(body);
    },
  });
}

export async function swapFunctionBody(context: Context): Promise<void> {
  const { document } = context.editor;
  const text = document.getText();
  const header = new RegExp(`^${HEADER}(".*") in (\\S+)\r?\n`).exec(text);
  const [line = "", name, uri] = (isFunctionBody(document) ? header : null) ?? [];
  const origin =
    origins.get(document) ??
    (name && uri ? { function: JSON.parse(name) as string, uri } : undefined);
  if (!origin) {
    throw new Error('This command works only in a tab from "Open a Function\'s Body as a Graph".');
  }
  const editor = await vscode.window.showTextDocument(vscode.Uri.parse(origin.uri));
  const title = "Write This Graph Back";
  await attempt(
    {
      title,
      parameters: [],
      run: (answers) =>
        applyRefactor({ ...context, editor }, title, "graphdef.edit.swapBody", answers),
    },
    // An empty line in place of the header keeps the line numbers in messages right.
    { function: origin.function, body: line === "" ? text : "\n" + text.slice(line.length) },
  );
}
