// Opens a function's body as a graph in a tab of its own, and writes the edited graph back.
import * as vscode from "vscode";

import { askText, nameAtCursor, splitList } from "./prompts";
import type { Server } from "./server";

/** For each document that `openFunctionBody` opened, the function whose body it shows. */
const origins = new WeakMap<vscode.TextDocument, { document: vscode.TextDocument; name: string }>();

export async function openFunctionBody(server: Server, editor: vscode.TextEditor): Promise<void> {
  const title = "Open a Function's Body as a Graph";
  const name = await askText(title, {
    prompt: "The name of the function",
    value: nameAtCursor(editor),
  });
  if (name === undefined) return;
  const attrs = await askText(title, {
    prompt: "Values for its attrs, if it has any, such as T=DT_FLOAT",
    optional: true,
  });
  if (attrs === undefined) return;
  const { text } = await server.execute<{ text: string }>(
    "graphdef.functionBody",
    editor.document,
    { function: name, attrs: splitList(attrs) },
  );
  const body = await vscode.workspace.openTextDocument({ language: "pbtxt", content: text });
  origins.set(body, { document: editor.document, name });
  await vscode.window.showTextDocument(body);
}

export async function swapFunctionBody(server: Server, editor: vscode.TextEditor): Promise<void> {
  const origin = origins.get(editor.document);
  if (!origin) {
    throw new Error('This command works only in a tab from "Open a Function\'s Body as a Graph".');
  }
  const { document } = await vscode.window.showTextDocument(origin.document.uri);
  await server.execute("graphdef.edit.swapBody", document, {
    function: origin.name,
    body: editor.document.getText(),
  });
}
