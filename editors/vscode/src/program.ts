// Finds the graphdef-ls program. Files and settings in the open folder cannot change which one runs.
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

const NAME = "graphdef-ls";

/** Returns the program's path. Throws an error for the user if the program is not found. */
export function findProgram(context: vscode.ExtensionContext): string {
  const setting = vscode.workspace.getConfiguration("graphdef").get<string>("server.path", "");
  if (setting !== "") {
    const configured = setting.replace(/^~(?=\/)/, () => os.homedir());
    if (isProgram(configured)) return configured;
    throw new Error(
      `The setting graphdef.server.path is "${setting}", which is not the absolute path of a ` +
        `program. Correct it, or clear it to use the bundled ${NAME} or the one on PATH.`,
    );
  }
  const folders = [
    context.asAbsolutePath("dist"),
    ...(process.env.PATH ?? "").split(path.delimiter),
  ];
  const found = folders.map((folder) => path.join(folder, NAME)).find(isProgram);
  if (found !== undefined) return found;
  throw new Error(
    `The ${NAME} program is not on PATH. Install its .deb or .tar.gz, or build it, and then ` +
      "restart the server; or put its location in the setting graphdef.server.path.",
  );
}

/** Rejects a relative path, because it could name a file in the open folder. */
function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return path.isAbsolute(file) && fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
