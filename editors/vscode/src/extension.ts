import * as vscode from "vscode";

import { ActiveGraph } from "./commands/active_graph";
import { applyChanges } from "./commands/apply_refactor";
import { convert, exportPicture, inspect } from "./commands/command_line";
import type { Context } from "./commands/context";
import { showCost } from "./commands/cost";
import { openFunctionBody, swapFunctionBody } from "./commands/function_body";
import { Notes } from "./commands/notes";
import type { Answers } from "./commands/parameter";
import { runCodeAction, runRefactor } from "./commands/refactors";
import { Reports } from "./commands/reports";
import { locate, query } from "./commands/search";
import { Comparer } from "./compare";
import { DiskLinter } from "./disk_linter";
import { paletteTitles } from "./command_titles";
import { showError } from "./notifications";
import { Opener } from "./opener";
import { Preview } from "./preview/preview";
import { BINARY_SCHEME, isGraph, Server } from "./server";
import { showServerStatus } from "./server_status";
import { TargetStatus } from "./target_status";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context));
  const preview = new Preview(context.extensionUri, server);
  const comparer = new Comparer(server, preview);
  const linter = new DiskLinter(context, server);
  const opener = new Opener(server);
  const targetStatus = new TargetStatus(server);
  const activeGraph = new ActiveGraph();
  const notes = new Notes();
  const reports = new Reports();
  const unregistered = new Set([...paletteTitles(context).keys(), "mendRefOps"]);

  function command(name: string, run: (...args: unknown[]) => Promise<void> | void): void {
    const guarded = async (...args: unknown[]) => {
      try {
        await run(...args);
      } catch (error) {
        showError(error);
      }
    };
    unregistered.delete(name);
    context.subscriptions.push(vscode.commands.registerCommand(`graphdef-ls.${name}`, guarded));
  }

  function graphCommand(
    name: string,
    run: (graph: Context, ...args: unknown[]) => Promise<void> | void,
  ): void {
    command(name, async (...args) => {
      const editor = await activeGraph.editor();
      await run({ extension: context, server, editor, notes, reports }, ...args);
    });
  }

  // The extension is active in every window, but the server runs only where a graph is open.
  function startForGraph(document: vscode.TextDocument): void {
    if (isGraph(document)) void server.startOnce();
  }

  command("restartServer", () => server.restart());
  command("applyChanges", applyChanges);
  graphCommand("compare", ({ editor }) => comparer.compare(editor));
  command("refreshComparison", () => comparer.refresh());
  command("closeComparison", () => comparer.close());
  command("revealChange", (change) => comparer.reveal(change, "new"));
  command("revealOldPlace", (change) => comparer.reveal(change, "old"));
  command("lintOnDisk", (uri) => linter.lint(uri instanceof vscode.Uri ? uri : activeFile()));
  command("openAsText", async (uri) => {
    const options = { title: "Open a Model as Text", canSelectFiles: true };
    const [chosen] =
      uri instanceof vscode.Uri ? [uri] : ((await vscode.window.showOpenDialog(options)) ?? []);
    if (chosen) await opener.open(chosen);
  });
  graphCommand("selectTarget", ({ editor }) => targetStatus.select(editor.document));
  graphCommand("showPreview", ({ editor }) => {
    preview.show(editor);
  });
  const plain = {
    query,
    locate,
    inspect,
    showCost,
    convert,
    exportPicture,
    openFunctionBody,
    swapFunctionBody,
  };
  for (const [name, run] of Object.entries(plain)) graphCommand(name, run);
  graphCommand("codeAction", (graph, name, argument) =>
    runCodeAction(graph, name as string, argument as Answers),
  );
  graphCommand("refactor", (graph, name) =>
    runRefactor(graph, typeof name === "string" ? name : undefined),
  );
  // Every other command of the palette is the refactor of the same name, so this comes last.
  for (const name of unregistered) graphCommand(name, (graph) => runRefactor(graph, name));

  context.subscriptions.push(
    preview,
    comparer,
    linter,
    opener,
    targetStatus,
    activeGraph,
    notes,
    reports,
    showServerStatus(server),
    vscode.workspace.onDidOpenTextDocument(startForGraph),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (!server.wasStarted) return;
      if (change.affectsConfiguration("graphdef.server.path")) void server.restart();
      else if (change.affectsConfiguration("graphdef")) server.settingsChanged().catch(showError);
    }),
  );
  vscode.workspace.textDocuments.forEach(startForGraph);
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** Reads the URI from the active tab, because `activeTextEditor` is unset for a file over 50 MB. */
function activeFile(): vscode.Uri {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  if (input instanceof vscode.TabInputText && ["file", BINARY_SCHEME].includes(input.uri.scheme)) {
    return input.uri;
  }
  throw new Error("Open a saved graph file first, or right-click one in the Explorer.");
}
