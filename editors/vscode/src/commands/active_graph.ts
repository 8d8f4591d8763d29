// Finds the graph that a command is about, and tells the palette whether there is one.
import * as vscode from "vscode";

import { isGraph } from "../server";
import { REPORT_SCHEME } from "./reports";

export class ActiveGraph implements vscode.Disposable {
  private last: vscode.TextEditor | undefined;
  private readonly listeners: vscode.Disposable;

  constructor() {
    const update = () => {
      const editor = vscode.window.activeTextEditor;
      if (editor && isGraph(editor.document)) this.last = editor;
      void vscode.commands.executeCommand("setContext", "graphdef.hasGraph", !!this.find());
    };
    this.listeners = vscode.Disposable.from(
      vscode.window.onDidChangeActiveTextEditor(update),
      vscode.window.onDidChangeVisibleTextEditors(update),
      vscode.window.tabGroups.onDidChangeTabs(update),
      vscode.window.tabGroups.onDidChangeTabGroups(update),
      vscode.workspace.onDidOpenTextDocument(update), // also fires when the language changes
    );
    update();
  }

  dispose(): void {
    this.listeners.dispose();
  }

  async editor(): Promise<vscode.TextEditor> {
    const editor = this.find();
    if (!editor) {
      throw new Error(
        "Put the cursor in a graph first. VS Code hides files over 50 MB from extensions; " +
          'for those, run "GraphDef: Lint the File on Disk".',
      );
    }
    const visible = vscode.window.visibleTextEditors;
    if (visible.includes(editor)) return editor;
    return vscode.window.showTextDocument(editor.document, editor.viewColumn);
  }

  /** If the focus is in the preview, a report or the notes, this is the graph that had it last. */
  private find(): vscode.TextEditor | undefined {
    const active = vscode.window.activeTextEditor;
    if (active && isGraph(active.document)) return active;
    const last = this.last?.document.isClosed ? undefined : this.last;
    const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
    const belongsToGraph =
      input instanceof vscode.TabInputWebview
        ? input.viewType.includes("graphdef.")
        : input instanceof vscode.TabInputText &&
          (input.uri.scheme === REPORT_SCHEME ||
            input.uri.toString() === last?.document.uri.toString());
    if (!belongsToGraph) return undefined;
    return last ?? vscode.window.visibleTextEditors.find(({ document }) => isGraph(document));
  }
}
