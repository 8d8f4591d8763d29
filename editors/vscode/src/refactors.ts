// Each export is the command `graphdef-ls.NAME`. It asks for the arguments, and the server makes
// the edit or refuses it.
import * as vscode from "vscode";

import { ask, nameAtCursor, type Question, splitList } from "./prompts";
import type { Server } from "./server";

const STRIPPABLE = {
  devices: "the device of each node",
  colocations: "_class constraints",
  "output-shapes": "_output_shapes attrs",
  "debug-info": "debug info",
  "default-attrs": "attrs at their default value",
  "unused-nodes": "nodes that the outputs do not need",
  "unused-functions": "functions that nothing calls",
};

/** The function that each buffer of `openFunctionBody` came from. */
const origins = new WeakMap<vscode.TextDocument, { document: vscode.TextDocument; name: string }>();

function whichFunction(editor: vscode.TextEditor): Question {
  return { prompt: "The name of the function", value: nameAtCursor(editor) };
}

export async function renameScope(server: Server, editor: vscode.TextEditor): Promise<void> {
  const answers = await ask("Rename a Name Scope", {
    from: { prompt: "The name scope", value: nameAtCursor(editor).replace(/\/[^/]*$/, "") },
    to: { prompt: "Its new name" },
  });
  if (answers) await server.execute("graphdef.edit.renameScope", editor.document, answers);
}

export async function extract(server: Server, editor: vscode.TextEditor): Promise<void> {
  const answers = await ask("Extract a Subgraph", {
    outputs: { prompt: "The outputs to keep, with commas between", value: nameAtCursor(editor) },
    inputs: { prompt: "The tensors that become Placeholders, if any", optional: true },
  });
  if (!answers) return;
  await server.execute("graphdef.edit.extract", editor.document, {
    outputs: splitList(answers.outputs),
    inputs: splitList(answers.inputs),
  });
}

export async function bypass(server: Server, editor: vscode.TextEditor): Promise<void> {
  const answers = await ask("Bypass Nodes", {
    pattern: { prompt: "A pattern that the nodes match, such as Identity" },
  });
  if (answers) await server.execute("graphdef.edit.bypass", editor.document, answers);
}

export async function strip(server: Server, editor: vscode.TextEditor): Promise<void> {
  const chosen = await vscode.window.showQuickPick(
    Object.entries(STRIPPABLE).map(([label, description]) => ({ label, description })),
    { title: "Strip", canPickMany: true },
  );
  if (!chosen?.length) return;
  const what = chosen.map((item) => item.label);
  const answers = what.includes("unused-nodes")
    ? await ask("Strip", {
        outputs: { prompt: "The outputs, unless the file's signatures name them", optional: true },
      })
    : { outputs: "" };
  if (!answers) return;
  await server.execute("graphdef.edit.strip", editor.document, {
    what,
    outputs: splitList(answers.outputs),
  });
}

export async function sort(server: Server, editor: vscode.TextEditor): Promise<void> {
  await server.execute("graphdef.edit.sort", editor.document, {});
}

export async function mendRefOps(server: Server, editor: vscode.TextEditor): Promise<void> {
  await server.execute("graphdef.edit.mendRefOps", editor.document, {});
}

export async function replaceInput(server: Server, editor: vscode.TextEditor): Promise<void> {
  const answers = await ask("Replace a Function's Input with a Constant", {
    function: whichFunction(editor),
    input: { prompt: "The name or index of the input" },
    value: { prompt: "The constant, such as 2.5, true or [1, 2, 3]" },
  });
  if (answers) await server.execute("graphdef.edit.replaceInput", editor.document, answers);
}

export async function removeOutputs(server: Server, editor: vscode.TextEditor): Promise<void> {
  const answers = await ask("Remove a Function's Outputs", {
    function: whichFunction(editor),
    outputs: { prompt: "The names or indices of the outputs, with commas between" },
  });
  if (!answers) return;
  await server.execute("graphdef.edit.removeOutputs", editor.document, {
    function: answers.function,
    outputs: splitList(answers.outputs),
  });
}

export async function openFunctionBody(server: Server, editor: vscode.TextEditor): Promise<void> {
  const answers = await ask("Open a Function's Body as a Graph", {
    function: whichFunction(editor),
    attrs: { prompt: "Values for its attrs, if it has any, such as T=DT_FLOAT", optional: true },
  });
  if (!answers) return;
  const { text } = await server.execute<{ text: string }>(
    "graphdef.functionBody",
    editor.document,
    {
      function: answers.function,
      attrs: splitList(answers.attrs),
    },
  );
  const body = await vscode.workspace.openTextDocument({ language: "pbtxt", content: text });
  origins.set(body, { document: editor.document, name: answers.function });
  await vscode.window.showTextDocument(body);
}

export async function swapFunctionBody(server: Server, editor: vscode.TextEditor): Promise<void> {
  const origin = origins.get(editor.document);
  if (!origin) {
    throw new Error('This works in a tab that "Open a Function\'s Body as a Graph" opened.');
  }
  const { document } = await vscode.window.showTextDocument(origin.document.uri);
  await server.execute("graphdef.edit.swapBody", document, {
    function: origin.name,
    body: editor.document.getText(),
  });
}
