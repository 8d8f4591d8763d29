// Asking for the arguments of a command.
import * as vscode from "vscode";

export interface Question {
  prompt: string;
  value?: string;
  optional?: boolean;
}

/** Asks each question in turn. Undefined if the user cancels one. */
export async function ask<Key extends string>(
  title: string,
  questions: Record<Key, Question>,
): Promise<Record<Key, string> | undefined> {
  const answers: Record<string, string> = {};
  for (const [key, { prompt, value, optional }] of Object.entries<Question>(questions)) {
    const answer = await vscode.window.showInputBox({
      title,
      prompt,
      value,
      ignoreFocusOut: true,
      validateInput: (text) => (optional || text.trim() ? undefined : "This cannot be empty."),
    });
    if (answer === undefined) return undefined;
    answers[key] = answer.trim();
  }
  return answers;
}

/** Splits at the commas that are outside brackets, so that `T=[DT_INT32,DT_BOOL]` is one item. */
export function splitList(text: string): string[] {
  return text
    .split(/,(?![^[]*\])/)
    .map((item) => item.trim())
    .filter((item) => item !== "");
}

/** The name in the string under the cursor, without `^` or a port; else empty. */
export function nameAtCursor({ document, selection }: vscode.TextEditor): string {
  const range = document.getWordRangeAtPosition(selection.active, /"\^?[\w./>-]+[\w:]*"/);
  return range ? (/[\w./>-]+/.exec(document.getText(range))?.[0] ?? "") : "";
}
