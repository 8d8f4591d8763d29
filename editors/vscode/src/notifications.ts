// Showing text that may quote a stranger's file.
import * as vscode from "vscode";

const ZERO_WIDTH_SPACE = "\u200b";

/**
 * Notifications make a link of `[label](command:...)`, and quick picks an icon of `$(name)`.
 * This breaks both patterns without changing how the text reads.
 */
export function inert(text: string): string {
  return text.replace(/([\]$])\(/g, `$1${ZERO_WIDTH_SPACE}(`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function showError(error: unknown): void {
  void vscode.window.showErrorMessage(inert(messageOf(error)));
}

/** For requests whose failure VS Code shows by itself. */
export async function withInertErrors<T>(result: T | Thenable<T>): Promise<T> {
  try {
    return await result;
  } catch (error) {
    if (error instanceof Error) error.message = inert(error.message);
    throw error;
  }
}
