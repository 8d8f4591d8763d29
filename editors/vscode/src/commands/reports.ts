// Read-only tabs for the answers of commands. Unlike an untitled tab, they close without a question.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";

export const REPORT_SCHEME = "graphdef-report";

export class Reports implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(REPORT_SCHEME, {
      provideTextDocumentContent: ({ query }) =>
        this.texts.get(query) ?? "The window was reloaded. Run the command again.",
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => {
      if (uri.scheme === REPORT_SCHEME) this.texts.delete(uri.query);
    }),
  );

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** Shows `text` in the editor group to the right of `editor`. */
  async show(editor: vscode.TextEditor, name: string, text: string): Promise<void> {
    const groups = vscode.window.tabGroups.all.map((group) => group.viewColumn);
    const next = groups[groups.indexOf(editor.viewColumn ?? vscode.ViewColumn.One) + 1];
    const viewColumn = next ?? vscode.ViewColumn.Beside;
    await vscode.window.showTextDocument(this.add(name, text), { viewColumn });
  }

  /** Returns the URI of a tab that holds `text`. The extension of `name` decides its language. */
  add(name: string, text: string): vscode.Uri {
    const query = randomUUID();
    this.texts.set(query, text);
    return vscode.Uri.from({ scheme: REPORT_SCHEME, path: `/${name}`, query });
  }
}
