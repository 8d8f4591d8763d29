// Runs `graphdef-ls lint` on a saved file and lists the findings in the Problems panel. This is for
// files over 50 MB, whose text VS Code does not give to extensions.
import * as path from "node:path";
import * as vscode from "vscode";

import { onDisk } from "./binary_files";
import { inert } from "./notifications";
import { runProgram, settingsAsFlags } from "./process";
import { isGraph, type Server } from "./server";

const MOST_LISTED = 1000; // the Problems panel's limit for one file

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

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    // Drop the listed findings when the server starts to check the file, or a save outdates them.
    context.subscriptions.push(
      vscode.workspace.onDidOpenTextDocument((document) => {
        if (isGraph(document)) this.problems.delete(onDisk(document.uri));
      }),
      vscode.workspace.onDidSaveTextDocument((document) => {
        this.problems.delete(onDisk(document.uri));
      }),
    );
  }

  dispose(): void {
    this.problems.dispose();
  }

  async lint(uri: vscode.Uri): Promise<void> {
    const name = path.basename(uri.fsPath);
    // The server reports on every open graph, whether its tab is visible or not.
    const isChecked = () =>
      vscode.workspace.textDocuments.some(
        (each) => each.uri.fsPath === uri.fsPath && isGraph(each),
      );
    const findings = isChecked() ? [] : await this.findingsIn(uri);
    const listed = await this.reworded(findings.slice(0, MOST_LISTED));
    // The user may have opened the file during the run.
    if (isChecked()) {
      void vscode.window.showInformationMessage(`${inert(name)} is already checked as you type.`);
      await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
      return;
    }

    this.problems.set(onDisk(uri), listed.map(toDiagnostic));
    if (findings.length === 0) {
      void vscode.window.showInformationMessage(`${inert(name)} has no problems.`);
      return;
    }
    if (findings.length > MOST_LISTED) {
      void vscode.window.showWarningMessage(
        `${inert(name)} has ${findings.length} problems; the ${MOST_LISTED} most severe are listed.`,
      );
    }
    await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
  }

  /** Returns the most severe first. */
  private async findingsIn(uri: vscode.Uri): Promise<Finding[]> {
    const args = ["lint", "--format=json", ...settingsAsFlags(uri), uri.fsPath];
    const title = `Linting ${path.basename(uri.fsPath)}`;
    const { stdout } = await runProgram(this.context, title, uri, args);
    const findings = JSON.parse(stdout) as Finding[];
    return findings.sort((a, b) => SEVERITIES[a.severity] - SEVERITIES[b.severity]);
  }

  private async reworded(findings: Finding[]): Promise<Finding[]> {
    if (findings.length === 0) return [];
    const messages = await this.server.reword(findings.map(({ message }) => message));
    return findings.map((finding, i) => ({ ...finding, message: messages[i] ?? finding.message }));
  }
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
