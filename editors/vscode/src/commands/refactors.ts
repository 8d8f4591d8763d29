// Runs the refactors that the server declares. The prompts come from each declaration, so a new
// refactor needs no code here.
import * as vscode from "vscode";

import { titleOf } from "../command_titles";
import { applyRefactor } from "./apply_refactor";
import type { Context } from "./context";
import { attempt, runForm } from "./form";
import { type Answers, besideDocument, fileNameOf, type Parameter } from "./parameter";

/** An entry of the server's capability `experimental.refactors`. */
interface Refactor {
  name: string;
  oldNames: string[];
  /** The LSP commands that run the refactor: the current one first, then those of `oldNames`. */
  commands: [string, ...string[]];
  summary: string;
  result: "edits" | "file" | "folder";
  parameters: Parameter[];
}

const PREFIX = "graphdef.edit.";

async function refactorsOf({ server }: Context): Promise<Refactor[]> {
  return (await server.experimentalCapabilities<{ refactors?: Refactor[] }>()).refactors ?? [];
}

/** `name` is "fix-ref-ops" or "fixRefOps", for example. Without it, the user picks from a list. */
export async function runRefactor(context: Context, name?: string): Promise<void> {
  const refactors = await refactorsOf(context);
  const refactor = name === undefined ? await pickRefactor(refactors) : named(refactors, name);
  if (!refactor) return;
  const title = titleOfRefactor(context, refactor);
  await runForm(context, {
    title,
    parameters: [...refactor.parameters, ...commonParameters(context, refactor)],
    skipsOptions: name !== undefined && refactor.parameters.length === 0,
    run: (answers) => applyRefactor(context, title, refactor.commands[0], answers),
  });
}

/** Runs the command of a code action, such as `graphdef.edit.strip.devices`, with its argument. */
export async function runCodeAction(
  context: Context,
  command: string,
  argument: Answers,
): Promise<void> {
  const [name = ""] = command.slice(PREFIX.length).split(".");
  const title = titleOfRefactor(context, named(await refactorsOf(context), name));
  const run = (answers: Answers) => applyRefactor(context, title, command, answers);
  await attempt({ title, parameters: [], run }, argument);
}

function titleOfRefactor({ extension }: Context, { commands, summary }: Refactor): string {
  return titleOf(extension, commands[0].slice(PREFIX.length)) ?? summary;
}

/** The options that every `edit` command has. Without them, a refactor edits the open text. */
function commonParameters({ editor }: Context, { name, result }: Refactor): Parameter[] {
  const force: Parameter = {
    key: "force",
    type: "flag",
    usage: "--force",
    help: "Go on even if the result has new errors",
  };
  const output: Parameter = {
    key: "output",
    type: "output",
    usage: "--output OUT",
    help: result === "folder" ? "The folder to write" : "The file to write",
    suggestion: besideDocument(
      editor.document,
      (stem, extension) =>
        `${stem}-${name}${{ edits: extension, file: ".pb", folder: "" }[result]}`,
    ),
  };
  // A SavedModel takes a new signature in its own text.
  const isSavedModel = fileNameOf(editor.document).startsWith("saved_model.");
  if (result === "file" || (result === "folder" && !isSavedModel))
    return [{ ...output, required: true, prompt: output.help }, force];
  return [
    { key: "diff", type: "flag", usage: "--diff", help: "Show the changes before making them" },
    { ...output, help: "Write the result elsewhere, and leave this file as it is" },
    force,
  ];
}

function named(refactors: Refactor[], name: string): Refactor {
  const found = refactors.find(
    (each) => [each.name, ...each.oldNames].includes(name) || each.commands.includes(PREFIX + name),
  );
  if (found) return found;
  throw new Error(`The server has no refactor "${name}". It may be older than the extension.`);
}

async function pickRefactor(refactors: Refactor[]): Promise<Refactor | undefined> {
  const items = refactors.map((each) => ({ label: each.name, description: each.summary, each }));
  const options = { title: "Refactor the Graph", matchOnDescription: true };
  return (await vscode.window.showQuickPick(items, options))?.each;
}
