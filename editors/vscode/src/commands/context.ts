// What the commands on a graph work with.
import type * as vscode from "vscode";

import type { Server } from "../server";
import type { Notes } from "./notes";
import type { Reports } from "./reports";

export interface Context {
  extension: vscode.ExtensionContext;
  server: Server;
  editor: vscode.TextEditor;
  notes: Notes;
  reports: Reports;
}
