// Runs the refactors that the server declares. The prompts come from each declaration, so a new
// refactor needs no code here.
import * as vscode from "vscode";

import { askText, nameAtCursor, splitList } from "./prompts";
import type { Server } from "./server";

/** An entry of the server's capability `experimental.refactors`. */
interface Refactor {
  name: string;
  oldNames: string[];
  /** The LSP commands that run the refactor: the current one first, then those of `oldNames`. */
  commands: [string, ...string[]];
  summary: string;
  parameters: Parameter[];
}

interface Parameter {
  key: string;
  type: "text" | "list" | "flag" | "choice" | "choices" | "graph";
  required: boolean;
  choices: { name: string; help: string }[];
  /** Empty if the user is not asked for this parameter. */
  prompt: string;
  prefill: "" | "name" | "nameScope";
  /** If not empty, the user is asked only after picking this choice in an earlier parameter. */
  promptIf: string;
}

type Answer = string | string[] | boolean | { uri: string };

/** The refactors that also have a VS Code command of their own, `graphdef-ls.NAME`. */
export const REFACTOR_COMMANDS = [
  "bypass",
  "extract",
  "fixRefOps",
  "mendRefOps",
  "removeOutputs",
  "renameScope",
  "replaceInput",
  "retarget",
  "sort",
  "strip",
];

/** `name` is "fix-ref-ops" or "fixRefOps", for example. Without it, the user picks from a list. */
export async function runRefactor(
  server: Server,
  editor: vscode.TextEditor,
  name?: string,
): Promise<void> {
  const { refactors = [] } = await server.experimentalCapabilities<{ refactors?: Refactor[] }>();
  const refactor = name === undefined ? await pickRefactor(refactors) : named(refactors, name);
  if (!refactor) return;

  const answers: Record<string, Answer> = {};
  for (const parameter of refactor.parameters) {
    const { key, prompt, promptIf } = parameter;
    if (prompt === "") continue;
    if (promptIf !== "" && !Object.values(answers).flat().includes(promptIf)) continue;
    const answer = await askFor(parameter, refactor.summary, editor);
    if (answer === undefined) return;
    if (answer !== "") answers[key] = answer;
  }
  await server.execute(refactor.commands[0], editor.document, answers);
}

function named(refactors: Refactor[], name: string): Refactor {
  const found = refactors.find(
    (each) =>
      [each.name, ...each.oldNames].includes(name) ||
      each.commands.includes(`graphdef.edit.${name}`),
  );
  if (found) return found;
  throw new Error(`The server has no refactor "${name}". It may be older than the extension.`);
}

async function pickRefactor(refactors: Refactor[]): Promise<Refactor | undefined> {
  const items = refactors.map((each) => ({ label: each.name, description: each.summary, each }));
  const options = { title: "Refactor the Graph", matchOnDescription: true };
  return (await vscode.window.showQuickPick(items, options))?.each;
}

/** Returns undefined if the user cancels, and "" if they leave an optional text empty. */
async function askFor(
  parameter: Parameter,
  title: string,
  editor: vscode.TextEditor,
): Promise<Answer | undefined> {
  const { type, prompt, required } = parameter;
  const items = parameter.choices.map(({ name, help }) => ({ label: name, description: help }));
  const options = { title, placeHolder: prompt, ignoreFocusOut: true };
  switch (type) {
    case "choice":
      return (await vscode.window.showQuickPick(items, options))?.label;
    case "choices": {
      const picked = await vscode.window.showQuickPick(items, { ...options, canPickMany: true });
      return required && picked?.length === 0 ? undefined : picked?.map((item) => item.label);
    }
    case "flag": {
      const picked = await vscode.window.showQuickPick(["No", "Yes"], options);
      return picked === undefined ? undefined : picked === "Yes";
    }
    case "graph": {
      const [file] = (await vscode.window.showOpenDialog({ title: prompt })) ?? [];
      return file && { uri: file.toString() };
    }
    case "text":
    case "list": {
      const value = prefillOf(parameter, editor);
      const text = await askText(title, { prompt, value, optional: !required });
      return text && type === "list" ? splitList(text) : text;
    }
  }
}

function prefillOf({ prefill }: Parameter, editor: vscode.TextEditor): string {
  const name = prefill === "" ? "" : nameAtCursor(editor);
  return prefill === "nameScope" ? name.replace(/\/[^/]*$/, "") : name;
}
