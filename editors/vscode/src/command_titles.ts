// The titles that package.json gives the commands, for prompts and for the server's messages.
import type * as vscode from "vscode";

interface Manifest {
  contributes: { commands: { command: string; title: string }[] };
}

/** The commands of the command line whose counterpart here has another name. */
const COMMAND_LINES: Record<string, string> = {
  showPreview: "view",
  lintOnDisk: "lint",
  refactor: "edit",
  inspect: "inspect",
  showCost: "inspect cost",
  convert: "convert",
  query: "query",
  locate: "locate",
};

/** Returns the palette's titles, without "...", by the command's id after `graphdef-ls.`. */
export function paletteTitles({ extension }: vscode.ExtensionContext): Map<string, string> {
  const { commands } = (extension.packageJSON as Manifest).contributes;
  return new Map(
    commands.map(({ command, title }) => [
      command.replace(/^graphdef-ls\./, ""),
      title.replace(/\.\.\.$/, ""),
    ]),
  );
}

export function titleOf(context: vscode.ExtensionContext, id: string): string | undefined {
  return paletteTitles(context).get(id);
}

/** Returns the capability `graphdefCommands`. The command `fixRefOps` is `edit fix-ref-ops`. */
export function commandTitles(context: vscode.ExtensionContext): Record<string, string> {
  return Object.fromEntries(
    [...paletteTitles(context)].map(([name, title]) => {
      const refactor = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
      return [COMMAND_LINES[name] ?? `edit ${refactor}`, `GraphDef: ${title}`];
    }),
  );
}
