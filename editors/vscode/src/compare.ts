// "Compare with...": lists what changed since another model, and colours it in the picture.
import * as vscode from "vscode";

import type { Mark, NodeName } from "../explorer/data";
import { hasBinaryName } from "./binary_files";
import { inert } from "./notifications";
import type { Preview } from "./preview/preview";
import { jumpTo, type Range } from "./ranges";
import { BINARY_SCHEME, type Server } from "./server";

const VIEW = "graphdef.changes";
/** The URI scheme of the old model's text, if that comes from git. */
const OLD_SCHEME = "graphdef-old";
const MODELS = "**/*.{pb,pbtxt,meta,binpb,txtpb}";
const MOST_LISTED_MODELS = 200;
const AREAS = { signature: "Signature", graph: "Graph", weights: "Weights", other: "Other" };
const STYLES = {
  added: { icon: "diff-added", color: "charts.green" },
  removed: { icon: "diff-removed", color: "charts.red" },
  changed: { icon: "diff-modified", color: "charts.yellow" },
};

type Area = keyof typeof AREAS;
type OldModel = { revision: string } | { oldUri: string };

interface Place {
  range: Range;
  node: string | null;
  function: string | null;
  nodes: NodeName[];
}

interface Change {
  area: Area;
  kind: string;
  message: string;
  layer: string | null;
  breaking: boolean;
  old: Place | null;
  new: Place | null;
}

interface Result {
  changes: Change[];
  notes: string[];
  oldUri?: string;
  oldText?: string;
}

interface Comparison extends Result {
  uri: vscode.Uri;
  old: OldModel;
  title: string;
}

export class Comparer implements vscode.TreeDataProvider<Area | Change>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView(VIEW, { treeDataProvider: this });
  private readonly oldTexts = vscode.workspace.registerTextDocumentContentProvider(OLD_SCHEME, {
    provideTextDocumentContent: () => this.comparison?.oldText,
  });
  private comparison: Comparison | undefined;
  /** Counts the comparisons, because VS Code keeps the text of a URI that it has seen. */
  private count = 0;

  constructor(
    private readonly server: Server,
    private readonly preview: Preview,
  ) {}

  dispose(): void {
    for (const owned of [this.changed, this.view, this.oldTexts]) owned.dispose();
  }

  async compare({ document }: vscode.TextEditor): Promise<void> {
    const chosen = await chooseOldModel(document);
    if (chosen) await this.run(document.uri, chosen.old, chosen.title);
  }

  async refresh(): Promise<void> {
    if (!this.comparison) return;
    await this.run(this.comparison.uri, this.comparison.old, this.comparison.title);
  }

  async close(): Promise<void> {
    this.comparison = undefined;
    this.preview.clearMarks();
    await vscode.commands.executeCommand("setContext", "graphdef.hasComparison", false);
  }

  /** Jumps to the change in the new model, or in the old one if only that has a place for it. */
  async reveal(argument: unknown, side: "old" | "new"): Promise<void> {
    const { comparison } = this;
    const change = comparison?.changes.find((each) => each === argument);
    if (!comparison || !change) return;
    const place = change[side] ?? change.old;
    if (!place) return;
    const uri = place === change.new ? comparison.uri : this.oldUri(comparison);
    await jumpTo(await vscode.workspace.openTextDocument(uri), place.range);
  }

  getChildren(parent?: Area | Change): (Area | Change)[] {
    const changes = this.comparison?.changes ?? [];
    if (parent === undefined) return [...new Set(changes.map(({ area }) => area))];
    return changes.filter(({ area }) => area === parent);
  }

  getTreeItem(element: Area | Change): vscode.TreeItem {
    if (typeof element === "string") {
      const item = new vscode.TreeItem(AREAS[element], vscode.TreeItemCollapsibleState.Expanded);
      item.description = String(this.getChildren(element).length);
      return item;
    }
    const item = new vscode.TreeItem(inert(element.message));
    const { icon, color } = element.breaking
      ? { icon: "error", color: "errorForeground" }
      : STYLES[styleOf(element)];
    item.iconPath = new vscode.ThemeIcon(icon, new vscode.ThemeColor(color));
    item.description = element.breaking ? "breaks clients" : "";
    item.contextValue = element.old ? "hasOldPlace" : "";
    item.command = { command: "graphdef-ls.revealChange", title: "Reveal", arguments: [element] };
    return item;
  }

  private async run(uri: vscode.Uri, old: OldModel, title: string): Promise<void> {
    if ("revision" in old && !vscode.workspace.isTrusted) {
      throw new Error(
        "Trust this workspace first: git may run programs that the repository names.",
      );
    }
    const document = await vscode.workspace.openTextDocument(uri);
    const result = await this.server.requestWithProgress<Result>(
      "Comparing the models",
      "graphdef/diff",
      document,
      old,
    );
    this.comparison = { ...result, uri, old, title };
    this.count += 1;
    this.view.description = `since ${title}`;
    const notes = result.notes.map((note) => `Note: ${note}.`);
    this.view.message = [...(result.changes.length > 0 ? [] : ["No changes."]), ...notes].join(" ");
    this.changed.fire(undefined);
    await vscode.commands.executeCommand("setContext", "graphdef.hasComparison", true);
    await vscode.commands.executeCommand(`${VIEW}.focus`);
    const marks = result.changes.flatMap(marksOf);
    this.preview.clearMarks();
    if (marks.length === 0) return;
    const showing = vscode.window.visibleTextEditors.find((each) => each.document === document);
    // The old model would replace a tab in preview mode, and the picture would go with it.
    const kept = { viewColumn: showing?.viewColumn, preview: false, preserveFocus: true };
    this.preview.show(await vscode.window.showTextDocument(document, kept), marks);
  }

  private oldUri({ uri, oldUri, title }: Comparison): vscode.Uri {
    if (oldUri === undefined) {
      const path = `${uri.path} (${title}).pbtxt`;
      return vscode.Uri.from({ scheme: OLD_SCHEME, path, query: String(this.count) });
    }
    const file = vscode.Uri.parse(oldUri);
    return hasBinaryName(file) ? file.with({ scheme: BINARY_SCHEME }) : file;
  }
}

function styleOf({ kind }: Change): keyof typeof STYLES {
  return kind === "added" || kind === "removed" ? kind : "changed";
}

/** A removed node is marked on the node that read it. */
function marksOf(change: Change): Mark[] {
  const place = change.new;
  if (!place?.node) return [];
  const names =
    place.nodes.length > 0 ? place.nodes : [{ function: place.function, node: place.node }];
  return names.map((name) => ({
    ...name,
    kind: styleOf(change),
    code: "",
    message: change.message,
  }));
}

async function chooseOldModel(
  document: vscode.TextDocument,
): Promise<{ old: OldModel; title: string } | undefined> {
  const own = document.uri.with({ scheme: "file" });
  const models = (await vscode.workspace.findFiles(MODELS, undefined, MOST_LISTED_MODELS))
    .filter(({ path }) => path !== own.path && !/\/(fingerprint|keras_metadata)\.pb$/.test(path))
    .sort((a, b) => a.path.localeCompare(b.path));
  const items: (vscode.QuickPickItem & { from: vscode.Uri | "HEAD" | "dialog" })[] = [];
  if (!document.isUntitled) {
    items.push({ label: "$(git-commit) HEAD", description: "the last commit", from: "HEAD" });
    if (document.isDirty) items.push({ label: "$(save) The saved file", from: own });
  }
  items.push({ label: "$(folder-opened) Browse...", from: "dialog" });
  items.push(
    ...models.map((from) => ({ label: inert(vscode.workspace.asRelativePath(from)), from })),
  );
  const from = (await vscode.window.showQuickPick(items, { title: "Compare with the Old Model" }))
    ?.from;
  if (from === "HEAD") return { old: { revision: from }, title: from };
  const [uri] =
    from === "dialog"
      ? ((await vscode.window.showOpenDialog({ title: "The Old Model" })) ?? [])
      : [from];
  return uri && { old: { oldUri: uri.toString() }, title: vscode.workspace.asRelativePath(uri) };
}
