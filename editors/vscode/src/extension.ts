import * as vscode from "vscode";

import { DiskLinter } from "./disk_linter";
import { openFunctionBody, swapFunctionBody } from "./function_body";
import { showError } from "./notifications";
import { Opener } from "./opener";
import { Preview } from "./preview/preview";
import { REFACTOR_COMMANDS, runRefactor } from "./refactors";
import { locate, query } from "./search";
import { BINARY_SCHEME, isGraph, Server } from "./server";
import { TargetStatus } from "./target_status";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context));
  const preview = new Preview(context.extensionUri, server);
  const linter = new DiskLinter(context);
  const opener = new Opener(server);
  const targetStatus = new TargetStatus(server);

  function command(name: string, run: (argument: unknown) => Promise<void> | void): void {
    const guarded = async (argument: unknown) => {
      try {
        await run(argument);
      } catch (error) {
        showError(error);
      }
    };
    context.subscriptions.push(vscode.commands.registerCommand(`graphdef-ls.${name}`, guarded));
  }

  // The extension is active in every window, but the server runs only where a graph is open.
  function startForGraph(document: vscode.TextDocument): void {
    if (isGraph(document)) void server.startOnce();
  }

  command("restartServer", () => server.restart());
  command("lintOnDisk", (uri) => linter.lint(uri instanceof vscode.Uri ? uri : activeFile()));
  command("openAsText", async (uri) => {
    const options = { title: "Open a Model as Text", canSelectFiles: true };
    const [chosen] =
      uri instanceof vscode.Uri ? [uri] : ((await vscode.window.showOpenDialog(options)) ?? []);
    if (chosen) await opener.open(chosen);
  });
  command("selectTarget", () => targetStatus.select(activeGraphEditor().document));
  command("showPreview", () => {
    preview.show(activeGraphEditor());
  });
  for (const [name, run] of Object.entries({ query, locate, openFunctionBody, swapFunctionBody })) {
    command(name, () => run(server, activeGraphEditor()));
  }
  command("refactor", (name) =>
    runRefactor(server, activeGraphEditor(), typeof name === "string" ? name : undefined),
  );
  for (const name of REFACTOR_COMMANDS) {
    command(name, () => runRefactor(server, activeGraphEditor(), name));
  }

  context.subscriptions.push(
    preview,
    linter,
    opener,
    targetStatus,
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

function activeGraphEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (editor && isGraph(editor.document)) return editor;
  throw new Error(
    "Put the cursor in a graph first. VS Code hides files over 50 MB from extensions; " +
      'for those, run "GraphDef: Lint the File on Disk".',
  );
}

/** Reads the URI from the active tab, because `activeTextEditor` is unset for a file over 50 MB. */
function activeFile(): vscode.Uri {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  if (input instanceof vscode.TabInputText && ["file", BINARY_SCHEME].includes(input.uri.scheme)) {
    return input.uri;
  }
  throw new Error("Open a saved graph file first, or right-click one in the Explorer.");
}
