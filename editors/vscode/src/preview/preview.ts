// The preview panel. It gives the explorer the active graph, and keeps it up with edits and the cursor.
import * as vscode from "vscode";

import type { Data, Mark, NodeName } from "../../explorer/data";
import type { FromPage, SavedSource, ToPage } from "../../explorer/messages";
import { messageOf, showError } from "../notifications";
import { jumpTo, type Range } from "../ranges";
import { isGraph, type Server } from "../server";
import { pageHtml } from "./page";

const VIEW_TYPE = "graphdef.preview";
const QUIET_MILLISECONDS = 150;

interface Source {
  document: vscode.TextDocument;
  cursor?: vscode.Position;
  /** The index of the meta graph that the cursor was last in. */
  graph?: number;
  marks: Mark[];
}

export class Preview implements vscode.Disposable {
  private readonly listeners: vscode.Disposable[];
  private panel: vscode.WebviewPanel | undefined;
  private source: Source | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isModelStale = true;
  private isPageReady = false;
  /** Refreshes run in turn, so a slow model is never requested twice at once. */
  private refreshing = Promise.resolve();

  constructor(
    private readonly extension: vscode.Uri,
    private readonly server: Server,
  ) {
    const redraw = () => {
      this.redraw();
    };
    this.listeners = [
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        if (editor) this.follow(editor.document, editor.selection.active);
      }),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        const { document, selection } = textEditor;
        if (document === this.source?.document) this.follow(document, selection.active);
      }),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document === this.source?.document && contentChanges.length > 0) redraw();
      }),
      vscode.workspace.onDidCloseTextDocument((document) => {
        if (document === this.source?.document) redraw();
      }),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration("graphdef")) redraw();
      }),
      server.onDidStart(redraw),
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (panel, saved?: SavedSource) => this.restore(panel, saved),
      }),
    ];
  }

  dispose(): void {
    clearTimeout(this.timer);
    for (const listener of this.listeners) listener.dispose();
  }

  /** `marks` colour nodes beside the findings, until the preview is shown again or moves to another file. */
  show({ document, selection }: vscode.TextEditor, marks: Mark[] = []): void {
    const column = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    if (this.panel) this.panel.reveal(undefined, true);
    else this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, "Graph", column));
    this.follow(document, selection.active);
    if (this.source) this.source.marks = marks;
    this.redraw();
  }

  clearMarks(): void {
    if (this.source) this.source.marks = [];
    this.redraw();
  }

  private adopt(panel: vscode.WebviewPanel): void {
    // VS Code restores a hidden panel only once it is shown, and there may be a new one by then.
    this.panel?.dispose();
    this.panel = panel;
    this.isPageReady = false;
    const assets = vscode.Uri.joinPath(this.extension, "dist", "explorer");
    panel.webview.options = {
      enableScripts: true,
      enableForms: false,
      localResourceRoots: [assets],
    };
    panel.webview.onDidReceiveMessage((message: FromPage) => {
      if (message.type === "reveal") {
        this.reveal(message.name).catch(showError);
      } else {
        this.isPageReady = true;
        this.redraw();
      }
    });
    panel.onDidDispose(() => {
      if (this.panel === panel) this.panel = this.source = undefined;
    });
    panel.webview.html = pageHtml(panel.webview, assets);
  }

  private async restore(panel: vscode.WebviewPanel, saved: SavedSource | undefined): Promise<void> {
    this.adopt(panel);
    if (!saved) return;
    try {
      this.follow(await vscode.workspace.openTextDocument(vscode.Uri.parse(saved.uri)));
    } catch {
      // The file is gone, so the page says that no graph is open.
    }
  }

  private follow(document: vscode.TextDocument, cursor?: vscode.Position): void {
    if (!this.panel || !isGraph(document)) return;
    if (document !== this.source?.document) {
      this.source = { document, marks: [] };
      this.isModelStale = true;
      this.panel.title = `Graph of ${titleOf(document)}`;
    }
    this.source.cursor = cursor;
    this.refreshSoon();
  }

  private async reveal(name: NodeName): Promise<void> {
    if (!this.source) return;
    const { document, graph } = this.source;
    const range = await this.server.request<Range | null>("graphdef/nodeRange", document, {
      ...name,
      graph,
    });
    if (range) await jumpTo(document, range, { preserveFocus: true });
  }

  private redraw(): void {
    this.isModelStale = true;
    this.refreshSoon();
  }

  private refreshSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.refreshing = this.refreshing
        .then(() => this.refresh())
        .catch((error: unknown) => {
          this.isModelStale = true;
          this.post({ type: "notice", text: messageOf(error) });
        });
    }, QUIET_MILLISECONDS);
  }

  private post(message: ToPage): void {
    void this.panel?.webview.postMessage(message);
  }

  private async refresh(): Promise<void> {
    // The page sends "ready" when it becomes visible again.
    if (!this.panel?.visible || !this.isPageReady) return;
    const { source } = this;
    if (!source || source.document.isClosed) {
      this.post({ type: "notice", text: "No graph is open." });
      return;
    }
    const position = source.cursor && {
      line: source.cursor.line,
      character: source.cursor.character,
    };
    const found =
      position &&
      (await this.server.request<(NodeName & { graph: number }) | null>(
        "graphdef/nodeAt",
        source.document,
        { position },
      ));
    if (found && found.graph !== source.graph) {
      source.graph = found.graph;
      this.isModelStale = true;
    }
    if (this.isModelStale) await this.sendModel(source);
    if (source !== this.source) return;
    const cursor = found ? { function: found.function, node: found.node } : null;
    this.post({ type: "cursor", cursor, follow: !this.panel.active });
  }

  private async sendModel(source: Source): Promise<void> {
    const { document, graph } = source;
    this.isModelStale = false;
    const data = await this.server.request<Data | null>("graphdef/explorer", document, { graph });
    if (source !== this.source) return;
    if (!data) {
      this.post({ type: "notice", text: "This file holds no TensorFlow graph." });
      return;
    }
    data.marks = data.marks.concat(source.marks);
    const configuration = vscode.workspace.getConfiguration("graphdef.preview");
    const settings = {
      depth: configuration.get("depth", 2),
      maxBoxes: configuration.get("max-boxes", 150),
      timeLimit: configuration.get("time-limit", 15),
      hasLines: true,
    };
    this.post({
      type: "model",
      uri: document.uri.toString(),
      title: titleOf(document),
      data,
      settings,
    });
  }
}

function titleOf(document: vscode.TextDocument): string {
  return document.uri.path.split("/").at(-1) ?? "";
}
