// The status bar item that shows where the active graph is to run, and the list that changes it.
import * as vscode from "vscode";

import type { Server, Targets } from "./server";

/** Picking it sets `graphdef.KEY`. An undefined value leaves the choice to graphdef-ls.toml. */
interface Choice extends vscode.QuickPickItem {
  setting?: { key: "target" | "device"; value: string | string[] | undefined };
}

export class TargetStatus implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    "target",
    vscode.StatusBarAlignment.Right,
    100,
  );
  private readonly byUri = new Map<string, Targets>();
  private readonly subscriptions: vscode.Disposable;

  constructor(server: Server) {
    this.item.name = "GraphDef Target";
    this.item.command = "graphdef-ls.selectTarget";
    this.subscriptions = vscode.Disposable.from(
      this.item,
      server.onDidSetTargets((targets) => {
        this.byUri.set(vscode.Uri.parse(targets.uri).toString(), targets);
        this.show();
      }),
      server.onDidGiveUp(() => {
        this.byUri.clear();
        this.show();
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.byUri.delete(uri.toString())),
      vscode.window.onDidChangeActiveTextEditor(() => {
        this.show();
      }),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  async select(document: vscode.TextDocument): Promise<void> {
    const current = this.byUri.get(document.uri.toString());
    if (!current) throw new Error("The server has not reported this file's target yet.");
    const options = { title: "Select the Target", placeHolder: "Where is the model to run?" };
    const setting = (await vscode.window.showQuickPick(choicesFor(current), options))?.setting;
    if (!setting) return;
    // A binary model is open under another scheme, which belongs to no workspace folder.
    const file = document.uri.with({ scheme: "file" });
    const settings = vscode.workspace.getConfiguration("graphdef", file);
    await settings.update(setting.key, setting.value, settingsLevelOf(file));
  }

  private show(): void {
    const current = this.byUri.get(vscode.window.activeTextEditor?.document.uri.toString() ?? "");
    if (!current) {
      this.item.hide();
      return;
    }
    const { targets, device, builtin } = current;
    const [oldest = `TensorFlow ${builtin}`, ...others] = targets;
    // A label may hold a file's name, in which `$(` would start an icon.
    this.item.text =
      oldest.replaceAll("$(", "\\$(") +
      (others.length > 0 ? ` +${others.length}` : "") +
      (device ? `, ${device.toUpperCase()}` : "");
    this.item.tooltip =
      targets.length > 0
        ? `The graph is checked for ${targets.join(", ")}. Click to change that.`
        : "No target is set, so the built-in TensorFlow decides. Click to set one.";
    this.item.show();
  }
}

function choicesFor({ releases, targets, device }: Targets): Choice[] {
  const separator = (label: string) => ({ label, kind: vscode.QuickPickItemKind.Separator });
  const machines = { cpu: "CPU only", gpu: "CPU and GPU" };
  const unset = "as in graphdef-ls.toml, if it sets one";
  return [
    separator("Device"),
    { label: "Default device", description: unset, setting: { key: "device", value: undefined } },
    ...Object.entries(machines).map<Choice>(([value, label]) => ({
      label,
      description: value === device ? "current" : "",
      setting: { key: "device", value },
    })),
    separator("Release"),
    { label: "Default release", description: unset, setting: { key: "target", value: undefined } },
    ...[...releases].reverse().map<Choice>((version) => ({
      label: `TensorFlow ${version}`,
      description: targets.includes(`TensorFlow ${version}`) ? "current" : "",
      setting: { key: "target", value: [`tensorflow@${version}`] },
    })),
  ];
}

/** An untrusted folder's `graphdef.target` is ignored, since a target may name a file. */
function settingsLevelOf(file: vscode.Uri): vscode.ConfigurationTarget {
  return vscode.workspace.isTrusted && vscode.workspace.getWorkspaceFolder(file)
    ? vscode.ConfigurationTarget.WorkspaceFolder
    : vscode.ConfigurationTarget.Global;
}
