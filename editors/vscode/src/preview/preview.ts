// The preview panel. It redraws when the active graph editor, its cursor or its text changes.
import * as vscode from "vscode";

import { messageOf, showError } from "../notifications";
import { jumpTo } from "../ranges";
import { isGraph, type Server } from "../server";
import { Layout } from "./layout";
import type { Box, Mode, PageEvent, PageState, Picture } from "./messages";
import { pageHtml } from "./page";

const QUIET_MILLISECONDS = 150;

export class Preview implements vscode.Disposable {
  private readonly layout: Layout;
  private readonly listeners: vscode.Disposable[];
  private panel: vscode.WebviewPanel | undefined;
  private source: { document: vscode.TextDocument; cursor: vscode.Position } | undefined;
  private mode: Mode = "neighbourhood";
  private openedNameScopes: string[] = [];
  private timer: NodeJS.Timeout | undefined;
  /** Incremented on every change, so that a drawing requested before the change is discarded. */
  private generation = 0;

  constructor(
    private readonly extension: vscode.Uri,
    private readonly server: Server,
  ) {
    this.layout = new Layout(vscode.Uri.joinPath(extension, "dist", "layout_worker.js").fsPath);
    this.listeners = [
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        if (editor) this.follow(editor);
      }),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        if (textEditor === vscode.window.activeTextEditor) this.follow(textEditor);
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document === this.source?.document) this.refreshSoon();
      }),
      vscode.workspace.onDidCloseTextDocument((document) => {
        if (document === this.source?.document) this.refreshSoon();
      }),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (!change.affectsConfiguration("graphdef")) return;
        this.layout.forget();
        this.refreshSoon();
      }),
      server.onDidStart(() => {
        this.refreshSoon();
      }),
    ];
  }

  dispose(): void {
    this.panel?.dispose();
    for (const listener of this.listeners) listener.dispose();
  }

  show(editor: vscode.TextEditor): void {
    if (this.panel) this.panel.reveal(undefined, true);
    else this.panel = this.createPanel();
    this.follow(editor);
  }

  private createPanel(): vscode.WebviewPanel {
    const assets = vscode.Uri.joinPath(this.extension, "dist", "webview");
    const panel = vscode.window.createWebviewPanel(
      "graphdef.preview",
      "Graph",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, enableForms: false, localResourceRoots: [assets] },
    );
    panel.webview.onDidReceiveMessage((event: PageEvent) => {
      this.handle(event);
    });
    panel.onDidDispose(() => {
      this.panel = this.source = undefined;
      this.generation++;
      this.layout.dispose();
    });
    panel.webview.html = pageHtml(panel.webview, assets);
    return panel;
  }

  private follow({ document, selection }: vscode.TextEditor): void {
    if (!this.panel || !isGraph(document)) return;
    if (document !== this.source?.document) {
      this.openedNameScopes = [];
      this.panel.title = `Graph of ${document.uri.path.split("/").at(-1) ?? ""}`;
    }
    this.source = { document, cursor: selection.active };
    this.refreshSoon();
  }

  private handle(event: PageEvent): void {
    if (event.type === "click") this.open(event.box);
    if (event.type === "back") this.openedNameScopes.pop();
    if (event.type === "mode") {
      this.mode = event.mode;
      this.openedNameScopes = [];
    }
    this.refreshSoon();
  }

  private open(box: Box): void {
    if (box.kind === "name-scope") {
      this.mode = "overview";
      this.openedNameScopes.push(box.name);
    }
    if (this.source) jumpTo(this.source.document, box.range).catch(showError);
  }

  private refreshSoon(): void {
    const generation = ++this.generation;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.refresh(generation), QUIET_MILLISECONDS);
  }

  private async refresh(generation: number): Promise<void> {
    if (!this.panel?.visible) return; // the page sends "ready" when it becomes visible again
    const content = await this.draw(generation).catch((error: unknown) => ({
      caption: messageOf(error),
    }));
    if (!content || generation !== this.generation) return;
    const canGoBack = this.openedNameScopes.length > 0;
    const state: PageState = { mode: this.mode, canGoBack, ...content };
    await this.panel.webview.postMessage(state);
  }

  /** Returns undefined if `generation` became outdated while the server was answering. */
  private async draw(
    generation: number,
  ): Promise<Pick<PageState, "caption" | "drawing"> | undefined> {
    if (!this.source || this.source.document.isClosed) return { caption: "No graph is open." };
    const { document, cursor } = this.source;
    const settings = vscode.workspace.getConfiguration("graphdef.preview");
    const picture = await this.server.request<Picture | null>("graphdef/view", document, {
      position: { line: cursor.line, character: cursor.character },
      mode: this.mode,
      nameScope: this.openedNameScopes.at(-1),
      depth: settings.get("depth"),
      maxBoxes: settings.get("max-boxes"),
    });
    if (generation !== this.generation) return undefined;
    if (!picture) return { caption: "This file holds no TensorFlow graph." };
    const { dot, caption, boxes, focus } = picture;
    if (boxes.length === 0) {
      // An edit removed the open name scope, or the cursor moved into another function.
      return this.openedNameScopes.pop() === undefined ? { caption } : this.draw(generation);
    }
    const svg = await this.layout.toSvg(dot, settings.get("time-limit", 15));
    return { caption, drawing: { svg, boxes, focus } };
  }
}
