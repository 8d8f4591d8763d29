// Decides how a file opens: a binary graph as its text, and a text-format file as `pbtxt`.
//
// The extension registers neither a custom editor for `.pb` and `.meta` nor a language for `.txtpb`
// and `.textproto`, because those would take every such file from other extensions.
import * as vscode from "vscode";

import { BinaryFiles, hasBinaryName } from "./binary_files";
import { isFunctionBody } from "./commands/function_body";
import { inert, messageOf, showError } from "./notifications";
import { BINARY_SCHEME, type Server } from "./server";

export class Opener implements vscode.Disposable {
  private readonly files: BinaryFiles;
  private readonly listeners: vscode.Disposable[];
  /** The tabs that were examined. Each is examined once, when it first shows. */
  private readonly examined = new WeakSet<vscode.Tab>();
  /** Runs the examinations in turn, so that two never replace the same tab. */
  private replacements = Promise.resolve();
  /** The documents that were given a language, so that the user can choose plain text again. */
  private readonly assigned = new WeakSet<vscode.TextDocument>();
  /** The binary files that were saved since the server started. */
  private readonly saved = new Set<vscode.TextDocument>();

  constructor(server: Server) {
    this.files = new BinaryFiles(server);
    this.listeners = [
      vscode.workspace.registerFileSystemProvider(BINARY_SCHEME, this.files, {
        isCaseSensitive: true,
      }),
      vscode.window.tabGroups.onDidChangeTabs(() => {
        this.examineTabs();
      }),
      vscode.workspace.onDidOpenTextDocument((document) => {
        this.assignLanguage(document);
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.isUntitled) this.assignLanguage(document); // its text may be restored late
      }),
      vscode.workspace.onDidSaveTextDocument((document) => {
        if (document.uri.scheme === BINARY_SCHEME) this.saved.add(document);
      }),
      vscode.workspace.onDidCloseTextDocument((document) => this.saved.delete(document)),
      // After a save, only the old server still had the file that the text's handles name.
      server.onDidStart(() => {
        for (const { uri, isDirty } of this.saved) if (!isDirty) this.files.reload(uri);
        this.saved.clear();
      }),
    ];
    for (const document of vscode.workspace.textDocuments) this.assignLanguage(document);
    this.examineTabs();
  }

  dispose(): void {
    for (const listener of this.listeners) listener.dispose();
  }

  /** Opens a graph file as text, or the graph of a SavedModel or checkpoint folder. */
  async open(uri: vscode.Uri): Promise<void> {
    const { type } = await vscode.workspace.fs.stat(uri);
    const file = type & vscode.FileType.Directory ? await graphInFolder(uri) : uri;
    if (!file) return;
    if (await this.files.isBinaryGraph(file)) {
      await vscode.commands.executeCommand("vscode.open", file.with({ scheme: BINARY_SCHEME }));
    } else if (hasBinaryName(file)) {
      throw new Error(`${vscode.workspace.asRelativePath(file)} is not a binary TensorFlow graph.`);
    } else {
      await vscode.commands.executeCommand("vscode.open", file);
    }
  }

  private examineTabs(): void {
    for (const { activeTab: tab, viewColumn } of vscode.window.tabGroups.all) {
      if (!(tab?.input instanceof vscode.TabInputText) || this.examined.has(tab)) continue;
      this.examined.add(tab);
      const { uri } = tab.input;
      if (uri.scheme !== "file" || !hasBinaryName(uri) || tab.isDirty) continue;
      this.replacements = this.replacements
        .then(() => this.replaceIfGraph(uri, viewColumn))
        .catch((error: unknown) => void vscode.window.showWarningMessage(inert(messageOf(error))));
    }
  }

  private async replaceIfGraph(uri: vscode.Uri, viewColumn: vscode.ViewColumn): Promise<void> {
    // The tab is looked up after each wait: the user may close it, and VS Code renews Tab objects.
    const findTab = () =>
      vscode.window.tabGroups.all
        .find((group) => group.viewColumn === viewColumn)
        ?.tabs.find(
          ({ input }) =>
            input instanceof vscode.TabInputText && input.uri.toString() === uri.toString(),
        );
    if (!findTab() || !(await this.files.isBinaryGraph(uri))) return;
    const tab = findTab();
    if (!tab) return;
    await vscode.commands.executeCommand("vscode.open", uri.with({ scheme: BINARY_SCHEME }), {
      viewColumn,
      preview: tab.isPreview,
      background: !tab.isActive,
    });
    const remaining = findTab(); // a preview tab has already been replaced
    if (remaining) await vscode.window.tabGroups.close(remaining, true);
  }

  private assignLanguage(document: vscode.TextDocument): void {
    const { uri, languageId } = document;
    // A reload makes an untitled tab plain text.
    const isUnclaimed =
      languageId === "plaintext" &&
      (/\.(txtpb|textpb|textproto)$/i.test(uri.path) || isFunctionBody(document));
    if (languageId === "pbtxt" || this.assigned.has(document)) return;
    if (!isUnclaimed && uri.scheme !== BINARY_SCHEME) return;
    this.assigned.add(document);
    vscode.languages.setTextDocumentLanguage(document, "pbtxt").then(undefined, showError);
  }
}

/** Returns undefined if the folder has several checkpoints and the user picks none. */
async function graphInFolder(folder: vscode.Uri): Promise<vscode.Uri | undefined> {
  const names = (await vscode.workspace.fs.readDirectory(folder)).map(([name]) => name);
  const savedModel = ["saved_model.pb", "saved_model.pbtxt"].find((name) => names.includes(name));
  const graphs = savedModel ? [savedModel] : names.filter((name) => name.endsWith(".meta"));
  if (graphs.length === 0) {
    const name = vscode.workspace.asRelativePath(folder);
    throw new Error(`${name} has no saved_model.pb, saved_model.pbtxt or .meta file.`);
  }
  const items = graphs.map((name) => ({ label: inert(name), name }));
  const chosen =
    items.length === 1
      ? items[0]
      : await vscode.window.showQuickPick(items, { title: "Open a Checkpoint's Graph" });
  return chosen && vscode.Uri.joinPath(folder, chosen.name);
}
