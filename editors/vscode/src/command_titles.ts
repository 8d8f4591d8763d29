// The palette's titles for the commands that the server's messages name.
import type * as vscode from "vscode";

interface Manifest {
  contributes: { commands: { command: string; category: string; title: string }[] };
}

/** The commands of the command line whose counterpart here has another name. */
const COMMAND_LINES: Record<string, string> = {
  showPreview: "view",
  lintOnDisk: "lint",
  refactor: "edit",
};

/** Returns the capability `graphdefCommands`. The command `fixRefOps` is `edit fix-ref-ops`. */
export function commandTitles(extension: vscode.Extension<unknown>): Record<string, string> {
  const { commands } = (extension.packageJSON as Manifest).contributes;
  return Object.fromEntries(
    commands.map(({ command, category, title }) => {
      const name = command.slice(command.indexOf(".") + 1);
      const refactor = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
      const line = COMMAND_LINES[name] ?? `edit ${refactor}`;
      return [line, `${category}: ${title.replace(/\.\.\.$/, "")}`];
    }),
  );
}
