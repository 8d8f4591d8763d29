// Shows messages safely. A message may quote text from an untrusted file.
import * as vscode from "vscode";

const ZERO_WIDTH_SPACE = "\u200b";

/**
 * VS Code renders `[label](command:...)` in a notification as a link, and `$(name)` in a quick pick
 * as an icon. This inserts an invisible character into both patterns, so that they stay plain text.
 */
export function inert(text: string): string {
  return text.replace(/([\]$])\(/g, `$1${ZERO_WIDTH_SPACE}(`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function showError(error: unknown): void {
  if (error instanceof vscode.CancellationError) return;
  void vscode.window.showErrorMessage(inert(messageOf(error)));
}

/** Applies `inert` to the error of a request whose failure VS Code itself shows to the user. */
export async function withInertErrors<T>(result: T | Thenable<T>): Promise<T> {
  try {
    return await result;
  } catch (error) {
    if (error instanceof Error) error.message = inert(error.message);
    throw error;
  }
}
