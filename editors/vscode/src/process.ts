// Runs a command of the command line, with the editor's settings.
import { execFile } from "node:child_process";
import * as vscode from "vscode";

import { findProgram } from "./program";
import { withProgress } from "./progress";

const MOST_OUTPUT_BYTES = 256 * 1024 * 1024;

/** Runs in the workspace folder of `file`. The status 1 is an answer; a higher one throws. */
export function runProgram(
  context: vscode.ExtensionContext,
  title: string,
  file: vscode.Uri,
  args: string[],
  stdin = "",
): Promise<{ stdout: string; stderr: string }> {
  const program = findProgram(context);
  const folder =
    vscode.workspace.getWorkspaceFolder(file.with({ scheme: "file" })) ??
    vscode.workspace.workspaceFolders?.[0];
  const options = { cwd: folder?.uri.fsPath, maxBuffer: MOST_OUTPUT_BYTES };
  return withProgress(
    title,
    (token) =>
      new Promise((resolve, reject) => {
        const child = execFile(program, args, options, (error, stdout, written) => {
          const stderr = written.replace(/^graphdef-ls: (error: )?/gm, "").trim();
          if (!error || error.code === 1) resolve({ stdout, stderr });
          else reject(new Error(stderr || error.message));
        });
        // A command that refuses its arguments reads nothing, and its own message says why.
        child.stdin?.on("error", () => undefined).end(stdin);
        token.onCancellationRequested(() => child.kill());
      }),
  );
}

export function settingsAsFlags(uri: vscode.Uri): string[] {
  const settings = vscode.workspace.getConfiguration("graphdef", uri.with({ scheme: "file" }));
  const flags: string[] = [];
  for (const key of [
    "kind",
    "dialect",
    "weights",
    "target",
    "ops",
    "external",
    "fetch",
    "tags",
    "signature",
    "device",
  ]) {
    const values = [settings.get<string | string[] | null>(key) ?? []].flat();
    flags.push(...values.filter((value) => value !== "").map((value) => `--${key}=${value}`));
  }
  for (const key of [
    "soft-placement",
    "ignore-colocation",
    "ignore-user-placement",
    "verify-data",
  ]) {
    if (settings.get(key) === true) flags.push(`--${key}`);
  }
  if (settings.get("builtin-ops") === false) flags.push("--no-builtin-ops");
  for (const [code, level] of Object.entries(
    settings.get<Record<string, string>>("severity", {}),
  )) {
    flags.push(`--severity=${code}=${level}`);
  }
  return flags;
}
