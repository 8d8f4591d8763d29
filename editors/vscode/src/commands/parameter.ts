// The parameters of a command, as the server's capabilities describe them.
import * as path from "node:path";
import * as vscode from "vscode";

export interface Parameter {
  key: string;
  /** "output" is the name of a file or a folder to write. Only the extension declares those. */
  type: "text" | "list" | "flag" | "choice" | "choices" | "graph" | "output";
  /** The command line's spelling: "OLD", "--function NAME" or "--body". */
  usage: string;
  help: string;
  required?: boolean;
  choices?: { name: string; help: string }[];
  /** Without a prompt, the parameter is only listed among the options. */
  prompt?: string;
  /** If set, the answer starts as the name at the cursor. */
  prefill?: string;
  /** If set, the user is asked only after picking this choice in an earlier parameter. */
  promptIf?: string;
  /** If set, the user is asked only after leaving the parameter with this key empty. */
  promptUnless?: string;
  /** The kind of names that the answer is picked from. */
  names?: string;
  /** For an output, the path that its dialog starts with. */
  suggestion?: vscode.Uri;
}

export type Answer = string | string[] | boolean | vscode.Uri;
export type Answers = Record<string, Answer | undefined>;

export function isEmpty(answer: Answer | undefined): boolean {
  return !answer || (Array.isArray(answer) && answer.length === 0);
}

/** Returns "function" for the usage "--function NAME". The server's messages use the same word. */
export function labelOf({ usage, key }: Parameter): string {
  return /^--(\S+)/.exec(usage)?.[1] ?? key.toLowerCase();
}

export function fileNameOf({ uri }: vscode.TextDocument): string {
  return path.posix.basename(uri.path);
}

/** Returns a path beside the document, in which `name` stands for its name without extension. */
export function besideDocument(
  document: vscode.TextDocument,
  name: (stem: string, extension: string) => string,
): vscode.Uri | undefined {
  if (document.isUntitled) return undefined;
  const { dir, name: stem, ext } = path.parse(document.uri.fsPath);
  // A SavedModel's folder holds nothing else, and its name is the model's.
  const model = stem === "saved_model" ? path.parse(dir) : { dir, base: stem };
  return vscode.Uri.file(path.join(model.dir, name(model.base, ext)));
}
