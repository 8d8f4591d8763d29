// Runs `graphdef-ls lint` on a saved file and lists the findings in the Problems panel. This is for
// files over 50 MB, whose text VS Code does not give to extensions.
import { execFile } from "node:child_process";
import * as path from "node:path";
import * as vscode from "vscode";

import { inert } from "./notifications";
import { findProgram } from "./program";
import { isGraph } from "./server";

const MOST_LISTED = 1000; // the Problems panel's limit for one file
const MOST_OUTPUT_BYTES = 256 * 1024 * 1024;

const SEVERITIES = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  info: vscode.DiagnosticSeverity.Information,
  hint: vscode.DiagnosticSeverity.Hint,
};

interface Finding {
  line: number;
  column: number;
  end_line: number;
  end_column: number;
  severity: keyof typeof SEVERITIES;
  code: string;
  message: string;
  node: string | null;
  binary: boolean;
}

export class DiskLinter implements vscode.Disposable {
  private readonly problems = vscode.languages.createDiagnosticCollection("graphdef-on-disk");

  constructor(private readonly context: vscode.ExtensionContext) {
    // Drop the listed findings when the server starts to check the file, or a save outdates them.
    context.subscriptions.push(
      vscode.workspace.onDidOpenTextDocument((document) => {
        if (isGraph(document)) this.problems.delete(document.uri);
      }),
      vscode.workspace.onDidSaveTextDocument((document) => {
        this.problems.delete(document.uri);
      }),
    );
  }

  dispose(): void {
    this.problems.dispose();
  }

  async lint(uri: vscode.Uri): Promise<void> {
    const name = inert(path.basename(uri.fsPath));
    const open = vscode.window.visibleTextEditors.map((editor) => editor.document);
    if (open.some((document) => document.uri.fsPath === uri.fsPath && isGraph(document))) {
      void vscode.window.showInformationMessage(`${name} is already checked as you type.`);
      return;
    }
    const findings = await vscode.window.withProgress(
      {
        location: vscode.ProgressLocation.Notification,
        title: `Linting ${name}`,
        cancellable: true,
      },
      (_, token) => runLint(findProgram(this.context), uri, token),
    );
    if (!findings) return;

    findings.sort((a, b) => SEVERITIES[a.severity] - SEVERITIES[b.severity]);
    this.problems.set(uri, findings.slice(0, MOST_LISTED).map(toDiagnostic));
    if (findings.length === 0) {
      void vscode.window.showInformationMessage(`${name} has no problems.`);
      return;
    }
    if (findings.length > MOST_LISTED) {
      void vscode.window.showWarningMessage(
        `${name} has ${findings.length} problems; the ${MOST_LISTED} most severe are listed.`,
      );
    }
    await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
  }
}

/** Returns undefined if the user cancels the run. */
function runLint(
  program: string,
  uri: vscode.Uri,
  token: vscode.CancellationToken,
): Promise<Finding[] | undefined> {
  const args = ["lint", "--format=json", ...settingsAsFlags(uri), uri.fsPath];
  const folder = vscode.workspace.getWorkspaceFolder(uri) ?? vscode.workspace.workspaceFolders?.[0];
  const options = { cwd: folder?.uri.fsPath, maxBuffer: MOST_OUTPUT_BYTES };
  return new Promise<string | undefined>((resolve, reject) => {
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      if (token.isCancellationRequested) resolve(undefined);
      else if (!error || error.code === 1) resolve(stdout);
      else reject(new Error(stderr.trim() || error.message));
    });
    token.onCancellationRequested(() => child.kill());
  }).then((json) => (json === undefined ? undefined : (JSON.parse(json) as Finding[])));
}

function settingsAsFlags(uri: vscode.Uri): string[] {
  const settings = vscode.workspace.getConfiguration("graphdef", uri);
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

function toDiagnostic(finding: Finding): vscode.Diagnostic {
  const { line, column, end_line, end_column, node, binary } = finding;
  // A binary file has no lines, so the message names the node that has the problem.
  const range = binary
    ? new vscode.Range(0, 0, 0, 0)
    : new vscode.Range(line - 1, column - 1, end_line - 1, end_column - 1);
  const message = binary && node !== null ? `${node}: ${finding.message}` : finding.message;
  const diagnostic = new vscode.Diagnostic(range, message, SEVERITIES[finding.severity]);
  diagnostic.source = "graphdef-ls (on disk)";
  diagnostic.code = finding.code;
  return diagnostic;
}
