import * as vscode from "vscode";

export interface Range {
  start: { line: number; character: number };
  end: { line: number; character: number };
}

export function toRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

/** Puts the cursor at the start of `range`, in the editor group that already shows the document. */
export async function jumpTo(
  document: vscode.TextDocument,
  range: Range,
  options: vscode.TextDocumentShowOptions = {},
): Promise<void> {
  const { start } = toRange(range);
  const showing = vscode.window.visibleTextEditors.find((editor) => editor.document === document);
  await vscode.window.showTextDocument(document, {
    viewColumn: showing?.viewColumn ?? vscode.ViewColumn.One,
    selection: new vscode.Range(start, start),
    ...options,
  });
}
