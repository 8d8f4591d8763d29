// Helpers that ask the user for the arguments of a command.
import * as vscode from "vscode";

interface Question {
  prompt: string;
  value?: string;
  optional?: boolean;
}

/** Returns the answer without surrounding spaces, or undefined if the user cancels. */
export async function askText(
  title: string,
  { prompt, value, optional }: Question,
): Promise<string | undefined> {
  const answer = await vscode.window.showInputBox({
    title,
    prompt,
    value,
    ignoreFocusOut: true,
    validateInput: (text) => (optional || text.trim() ? undefined : "This cannot be empty."),
  });
  return answer?.trim();
}

/** Splits at the commas that are outside brackets, so that `T=[DT_INT32,DT_BOOL]` is one item. */
export function splitList(text: string): string[] {
  return text
    .split(/,(?![^[]*\])/)
    .map((item) => item.trim())
    .filter((item) => item !== "");
}

/** Returns the quoted name under the cursor, without `^` or a port, or "" if there is none. */
export function nameAtCursor({ document, selection }: vscode.TextEditor): string {
  const range = document.getWordRangeAtPosition(selection.active, /"\^?[\w./>-]+[\w:]*"/);
  return range ? (/[\w./>-]+/.exec(document.getText(range))?.[0] ?? "") : "";
}
