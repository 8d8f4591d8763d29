// Runs `inspect`, `query`, `locate`, `convert` and `view` as processes. The server describes their
// options, so a new one needs no code here.
import * as vscode from "vscode";

import { titleOf } from "../command_titles";
import { inert } from "../notifications";
import { runProgram, settingsAsFlags } from "../process";
import { BINARY_SCHEME } from "../server";
import type { Context } from "./context";
import { runForm } from "./form";
import { type Answers, besideDocument, fileNameOf, isEmpty, type Parameter } from "./parameter";

/** An entry of the server's capability `experimental.commandLine`. */
interface Command {
  name: string;
  summary: string;
  parameters: Parameter[];
  /** The options that it shares with other commands, which come from the settings. */
  settings: string[];
}

const INPUTS = ["FILE", "IN"];
const OUTPUTS = ["OUT", "--output"];
const WRITERS = ["convert", "view"];

async function commandsOf({ server }: Context): Promise<Command[]> {
  return (await server.experimentalCapabilities<{ commandLine?: Command[] }>()).commandLine ?? [];
}

export async function inspect(context: Context): Promise<void> {
  const items = (await commandsOf(context))
    .filter(({ name }) => !WRITERS.includes(name))
    .map((command) => ({
      label: command.name.replace(/^inspect /, ""),
      description: command.summary.replace("read from stdin", "in the clipboard"),
      command,
    }));
  const options = { title: "Inspect the Graph", matchOnDescription: true };
  const picked = await vscode.window.showQuickPick(items, options);
  if (!picked) return;
  const { label, command } = picked;
  await askAndRun(context, `Inspect: ${label}`, command, undefined, async (answers, stdout) => {
    if (stdout === "") return;
    const extension = answers["--body"] ? "pbtxt" : answers["--format"] === "json" ? "json" : "txt";
    await context.reports.show(
      context.editor,
      `${label} of ${fileNameOf(context.editor.document)}.${extension}`,
      stdout,
    );
  });
}

export function convert(context: Context): Promise<void> {
  const extension = context.editor.document.uri.scheme === BINARY_SCHEME ? ".pbtxt" : ".pb";
  return write(context, "convert", "convert", extension);
}

export function exportPicture(context: Context): Promise<void> {
  return write(context, "exportPicture", "view", ".html");
}

async function write(context: Context, id: string, name: string, extension: string): Promise<void> {
  const command = (await commandsOf(context)).find((each) => each.name === name);
  if (!command) throw new Error("The server is older than the extension, and lacks this command.");
  const title = titleOf(context.extension, id) ?? command.summary;
  const suggestion = besideDocument(context.editor.document, (stem) => stem + extension);
  await askAndRun(context, title, command, suggestion, (answers) => {
    const file = Object.values(answers).find((answer) => answer instanceof vscode.Uri);
    if (file) void offerToOpen(file);
  });
}

async function offerToOpen(file: vscode.Uri): Promise<void> {
  const message = inert(`Wrote ${vscode.workspace.asRelativePath(file)}.`);
  if (!(await vscode.window.showInformationMessage(message, "Open"))) return;
  // Only a local file can go to the browser.
  if (file.path.endsWith(".html") && !vscode.env.remoteName) await vscode.env.openExternal(file);
  else await vscode.commands.executeCommand("vscode.open", file);
}

function askAndRun(
  context: Context,
  title: string,
  command: Command,
  suggestion: vscode.Uri | undefined,
  deliver: (answers: Answers, stdout: string) => Promise<void> | void,
): Promise<void> {
  const help = "The file to write";
  const output = { type: "output", required: true, help, prompt: help, suggestion } as const;
  const parameters = command.parameters
    .filter(({ key }) => !INPUTS.includes(key))
    .map((parameter) =>
      OUTPUTS.includes(parameter.key) ? { ...parameter, ...output } : parameter,
    );
  return runForm(context, {
    title,
    parameters,
    async run(answers) {
      const { document } = context.editor;
      const isSaved = !document.isDirty && !document.isUntitled;
      const readsLog = command.name === "locate";
      // The weights of a binary graph are not in its text, and a log takes the place of the text.
      if (!isSaved && (readsLog || document.uri.scheme === BINARY_SCHEME)) {
        throw new Error(`Save ${fileNameOf(document)} first.`);
      }
      const stdin = readsLog
        ? await vscode.env.clipboard.readText()
        : isSaved
          ? ""
          : document.getText();
      const args = argumentsFor(command, answers, document, isSaved);
      const { stdout, stderr } = await runProgram(
        context.extension,
        title,
        document.uri,
        args,
        stdin,
      );
      await deliver(answers, stdout);
      context.notes.show(title, stderr === "" ? [] : [stderr]);
    },
  });
}

function argumentsFor(
  command: Command,
  answers: Answers,
  { uri, isUntitled }: vscode.TextDocument,
  isSaved: boolean,
): string[] {
  const takesFetches = command.parameters.some(({ key }) => key === "--fetch");
  const fromSettings = [
    ...command.settings,
    ...(takesFetches && isEmpty(answers["--fetch"]) ? ["--fetch"] : []),
  ];
  const options = settingsAsFlags(uri).filter((flag) =>
    fromSettings.includes(flag.replace(/=.*/s, "")),
  );
  if (!isSaved && !isUntitled && command.settings.includes("--stdin-filename")) {
    options.push(`--stdin-filename=${uri.fsPath}`);
  }
  const positionals: string[] = [];
  for (const { key } of command.parameters) {
    const answer = INPUTS.includes(key) ? (isSaved ? uri : "-") : answers[key];
    if (answer === undefined || isEmpty(answer)) continue;
    for (const value of [answer].flat()) {
      const text = value instanceof vscode.Uri ? value.fsPath : String(value);
      if (key.startsWith("--")) options.push(value === true ? key : `${key}=${text}`);
      else positionals.push(text);
    }
  }
  return [...command.name.split(" "), ...options, "--", ...positionals];
}
