// The status bar item that says when no server is running.
import * as vscode from "vscode";

import type { Server } from "./server";

export function showServerStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("server", vscode.StatusBarAlignment.Right, 101);
  item.name = "GraphDef Server";
  item.text = "$(error) Graphs are not being checked";
  item.tooltip = "graphdef-ls is not running. Click to restart it.";
  item.command = "graphdef-ls.restartServer";
  item.backgroundColor = new vscode.ThemeColor("statusBarItem.errorBackground");
  return vscode.Disposable.from(
    item,
    server.onDidGiveUp(() => {
      item.show();
    }),
    server.onDidStart(() => {
      item.hide();
    }),
  );
}
